//! Keeps, drops and limits whose number was most likely meant for something else.

use super::kind::{Kind, Types};
use super::{Checker, refusal};
use crate::ir::{Modifier, NodeId, Pool};
use crate::value::{Comparison, End, Test};

impl Checker<'_> {
    /// `sum keep 3 4d6` and `sum drop 1 4d6`, whose number is a face, though it reads as a number of dice.
    pub(super) fn refuse_face_as_count(&mut self, id: NodeId, pool: &Pool, list: NodeId, dice: &Kind) {
        let (face, modifier, purpose) = match pool.modifiers[..] {
            [Modifier::Keep(Test::Compare(Comparison::Equal, face))] => (face, "kh", "keep the highest"),
            [Modifier::Drop(Test::Compare(Comparison::Equal, face))] => (face, "dl", "drop the lowest"),
            [Modifier::Remove(face)] => (face, "dl", "drop the lowest"),
            _ => return,
        };
        let is_count = |number: &i64| u64::try_from(*number).is_ok_and(|it| dice.size > Some(it));
        let is_term =
            self.frame.program[self.bare(list)].is_dice() && !self.text(list).contains(['+', '-', '(', '{']);
        let Some(number) = self.whole_literal(face).filter(is_count).filter(|_| is_term) else { return };
        self.refuse(face, |this| {
            let span = this.span(id);
            refusal(format!("this {number} could be a face, or a number of dice"))
                .with_fix(
                    span,
                    format!("{}{modifier}{number}", this.text(list)),
                    format!("to {purpose} {number}"),
                )
                .with_fix(
                    span,
                    this.text_with(span, [(this.span(face), format!("[{number}]"))]),
                    "for the face",
                )
        });
    }

    /// `{2d8, 1d6}kh2`, and `highest 1d20 1d20`, whose first die would be the number to keep.
    pub(super) fn refuse_keeping_all(
        &mut self,
        id: NodeId,
        (list, kind): (NodeId, &Kind),
        (number, kept): (NodeId, &Kind),
    ) {
        let Some((size, (least, most))) = kind.size.map(i128::from).zip(kept.totals) else { return };
        if least == most && most == size && !kind.has_dice() && (list == id || kind.sides.is_some()) {
            self.refuse_totals_as_dice(id, list, "this keeps every entry, so it drops nothing", false);
        } else if kept.has_dice() && most > size && list != id {
            self.refuse(number, |this| {
                let (span, both) = (this.span(id), this.span(number).to(this.span(list)));
                let (first, second) = (this.text(number), this.text(list));
                let with = |part, text| this.text_with(span, [(part, text)]);
                refusal(format!("`{first}` would be the number to keep, and there are only {size}"))
                    .with_fix(span, with(both, format!("{{{first}, {second}}}")), "for one of the two rolls")
                    .with_fix(span, with(this.span(number), format!("(sum {first})")), "to keep so many")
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
