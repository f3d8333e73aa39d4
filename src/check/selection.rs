//! Keeps, drops and limits whose number was most likely meant for something else.

use super::kind::Kind;
use super::shape::Types;
use super::{Checker, Want, refusal};
use crate::ir::{Modifier, Node, NodeId, Pool, PoolSource};
use crate::pool::Measure;
use crate::source::Span;
use crate::spelling::Spelling;
use crate::value::{Comparison, End, Test};

impl Checker<'_> {
    /// `sum keep 3 4d6` and `sum drop 1 4d6`, whose number is a face, though it reads as a number of dice.
    pub(super) fn refuse_face_as_count(
        &mut self,
        id: NodeId,
        pool: &Pool,
        (list, dice): (NodeId, &Kind),
        want: Want,
    ) {
        let (face, is_keep) = match pool.modifiers[..] {
            // Where the dice are kept for later, only a plain number misleads.
            [Modifier::Keep(Test::Compare(_, face)) | Modifier::Drop(Test::Compare(_, face))]
                if want != Want::Total && self.literal(face).is_none() =>
            {
                return;
            }
            [Modifier::Keep(Test::Among(_)) | Modifier::Drop(Test::Among(_)) | Modifier::Remove(_)]
                if want != Want::Total =>
            {
                return;
            }
            [Modifier::Keep(Test::Compare(Comparison::Equal, face) | Test::Among(face))] => (face, true),
            [Modifier::Drop(Test::Compare(Comparison::Equal, face)) | Modifier::Remove(face)] => {
                (face, false)
            }
            [Modifier::Drop(Test::Among(face))] => {
                self.refuse_ties(id, "drop", face, list);
                (face, false)
            }
            _ => return,
        };
        // Of a parameter's dice only the sides are known, and their top face is plainly a face.
        let size = dice.size.map(i128::from).or(dice.fewest_dice()).or(dice.sides.map(i128::from));
        let reads_as_count = match self.whole_literal(face) {
            Some(number) => size.is_some_and(|size| (1..size).contains(&number.into())),
            // A name is a face where a loop tries each on one hand, or where a procedure scores a given hand.
            None => {
                let name = self.early_operand(face);
                let is_scoring = self.is_loop_variable(name) || self.parameter_read_by(list).is_some();
                (self.is_dice_term(list) || !is_scoring && self.is_variable(list))
                    && self.kind_read_by(name).is_some_and(|it| !it.is_list())
            }
        };
        if !reads_as_count || !(dice.has_dice() || dice.is_rolled) {
            return;
        }
        self.refuse(face, |this| {
            let (span, number) = (this.span(id), this.text(face));
            let text = if this.is_implicit(list) { String::new() } else { this.operand_text(list) };
            let is_term = this.is_dice_term(list) && !text.contains(['+', '-', '(', '{']);
            let error = refusal(format!("this {number} could be a face, or a number of dice"));
            let (kept, dropped) =
                (format!("to keep the highest {number}"), format!("to drop the lowest {number}"));
            let error = match (is_keep, this.whole_literal(face)) {
                (true, Some(_)) if is_term => error.with_fix(span, format!("{text}kh{number}"), kept),
                (false, Some(_)) if is_term => error.with_fix(span, format!("{text}dl{number}"), dropped),
                (true, _) => error.with_fix(span, format!("highest {number} {text}").trim_end(), kept),
                (false, Some(count)) if !text.is_empty() => {
                    let sorted = text.trim_start_matches("sort ");
                    error.with_fix(span, format!("(sort {sorted})[{}..-1]", count + 1), dropped)
                }
                (false, _) => error.with_help("`4d6dl1` drops the lowest die, and `highest 3` keeps three"),
            };
            error.with_fix(
                span,
                this.text_with(span, [(this.span(face), format!("[{number}]"))]),
                "for the face",
            )
        });
    }

    /// `sum drop min($p) $p`, which acts on every die that shows the lowest face.
    pub(super) fn refuse_ties(&mut self, id: NodeId, verb: &str, face: NodeId, list: NodeId) {
        let (program, face) = (&self.frame.program, self.early_operand(face));
        let as_faces = match &program[self.bare(face)] {
            Node::Pool(pool) if pool.selects() => format!("(unique {})", self.text(face)),
            Node::Measure(Measure::Extreme(_), _) | Node::Element(..) => format!("[{}]", self.text(face)),
            _ => return,
        };
        let is_list = |part| self.is_variable(list) && self.place_read_by(part) == self.place_read_by(list);
        if program.children(self.bare(face)).into_iter().any(is_list) {
            self.refuse(id, |this| {
                let (face, list) = (this.text(face), this.text(list));
                let others = format!("remove ({face}) {list}");
                let error = refusal(format!("this could {verb} one die, or all that show that face"));
                let error = match verb {
                    "drop" => error.with_fix(this.span(id), others, "for one"),
                    _ => error.with_help(format!("for one, `append` a new die to `{others}`")),
                };
                error.with_fix(this.span(id), format!("{verb} {as_faces} {list}"), "for all")
            });
        }
    }

    /// `{2d8, 1d6}kh2`, and `highest 1d20 1d20`, whose first die would be the number to keep.
    pub(super) fn refuse_keeping_all(
        &mut self,
        id: NodeId,
        (list, kind): (NodeId, &Kind),
        (number, kept): (NodeId, &Kind),
    ) {
        // An exploding die is one die, as far as this goes.
        let size =
            kind.size.map(i128::from).or(kind.fewest_dice().filter(|&it| it == 1 && self.is_dice_term(list)));
        let Some((size, (least, most))) = size.zip(kept.totals) else { return };
        if least == most
            && !kind.has_dice()
            && (most == size && list == id || most >= size && kind.sides.is_some())
        {
            self.refuse_totals_as_dice(id, list, "this keeps every entry, so it drops nothing", false);
        } else if least == most && most > size && self.is_lone_die_after_count(id, list) {
            self.refuse(number, |this| {
                let both = this.span(number).to(this.span(list));
                refusal(format!("this keeps {most} of one die")).with_fix(
                    both,
                    format!("{most}{}", this.text(list)),
                    "for one of so many",
                )
            });
        } else if kept.has_dice() && most > size && list != id {
            self.refuse(number, |this| {
                let (span, both) = (this.span(id), this.span(number).to(this.span(list)));
                let (first, second) = (this.text(number), this.text(list));
                let with = |part, text| this.text_with(span, [(part, text)]);
                refusal(format!("`{first}` would be the number to keep, and the list has only {size}"))
                    .with_fix(span, with(both, format!("{{{first}, {second}}}")), "for one of the two rolls")
                    .with_fix(span, with(this.span(number), format!("(sum {first})")), "to keep so many")
            });
        }
    }

    /// Whether the list of a verb is a die without a count, to which no more dice are added.
    fn is_lone_die_after_count(&self, verb: NodeId, list: NodeId) -> bool {
        let rest = self
            .slice(Span::new(self.span(verb).end(), self.frame.program.source.text.len()))
            .trim_start_matches([')', ' ', '+']);
        list != verb && Spelling::PLAIN.starts_die(self.text(list)) && !Spelling::PLAIN.starts_dice(rest)
    }

    /// `sort 4d6[2..4]`, which picks the dice before they are in order.
    pub(super) fn refuse_slice_before_sort(&mut self, id: NodeId, list: NodeId) {
        let program = &self.frame.program;
        let Node::Pool(Pool { source: PoolSource::Elements(dice), modifiers, .. }) =
            &program[self.bare(list)]
        else {
            return;
        };
        let (dice, verb) = (dice[0], self.span(id));
        if matches!(modifiers[..], [Modifier::Slice(..)])
            && self.is_dice_term(dice)
            && self.span(list).end() == verb.end()
        {
            self.refuse(list, |this| {
                let sorted = verb.to(this.span(dice));
                refusal("these positions are taken before the sort").with_fix(
                    sorted,
                    format!("({})", this.slice(sorted)),
                    "for positions in the result",
                )
            });
        }
    }

    /// `highest 1 2#.pbta.move(1)`, which would take "miss" over "hit" for its place in the alphabet.
    pub(super) fn refuse_rank_of_texts(&mut self, list: NodeId, kind: &Kind) {
        if kind.types == Types::TEXT && kind.is_rolled {
            self.refuse(list, |_| {
                refusal("these are texts, and none is higher than another")
                    .with_help("keep the best of the numbers behind them; `sort` puts texts in the order of the alphabet")
            });
        }
    }

    /// `3d6min8` and `3d6max12`, whose limit is for each die, though it only fits their total.
    pub(super) fn refuse_limit_of_total(&mut self, id: NodeId, end: End, limit: i64, top: i64) {
        let (modifier, function) = if end == End::Lowest { ("min", "max") } else { ("max", "min") };
        self.refuse(id, |this| {
            let dice = this.text(id).replacen(&format!("{modifier}{limit}"), "", 1);
            refusal(format!("`{modifier}` limits each die, and a d{top} never shows {limit}")).with_fix(
                this.span(id),
                format!("{function}({limit}, {dice})"),
                "to limit the total",
            )
        });
    }
}
