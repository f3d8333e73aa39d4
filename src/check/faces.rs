//! Tests of a list's faces, such as the `6` of `count 6` and the `>=8` of `cs>=8`.

use super::kind::Kind;
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::{Checker, refusal};
use crate::error::{Error, excerpt};
use crate::ir::{Node, NodeId, Pool, PoolSource};
use crate::source::Span;
use crate::value::{Comparison, Test, UnaryOp, Value};

impl Checker<'_> {
    /// Checks a test that the pool `id` makes of the elements of `list`, and says whether its target is rolled.
    pub(super) fn test(&mut self, id: NodeId, list: NodeId, kind: &Kind, test: &mut Test<NodeId>) -> bool {
        let mut targets = Vec::new();
        let _ = test.try_map(&mut |&target, read_as| {
            targets.push((target, self.node(target, read_as.into())));
            Ok::<_, ()>(())
        });
        if let (&Test::Compare(comparison, target), [(_, faces)]) = (&*test, &targets[..])
            && !comparison.needs_order()
        {
            let is_several = faces.is_list() && faces.size != Some(1);
            if faces.is_set_of_faces() || is_several && (faces.is_filtered || !faces.has_dice()) {
                *test = Test::in_list(comparison, target);
            } else if is_several && !faces.is_sum_of_dice && list != id && comparison == Comparison::Equal {
                self.refuse(target, |this| this.faces_or_total(id, list, kind.is_list(), target));
            }
        }
        if matches!(test, Test::Compare(..) | Test::Between(..))
            && let Some(&(bound, _)) = targets.iter().find(|(_, kind)| kind.is_written_numbers())
        {
            self.refuse_list_as_number(bound);
        }
        if let (&Test::Among(target), [(_, faces)]) = (&*test, &targets[..])
            && faces.is_list()
        {
            self.refuse_count_as_size(id, list, target);
        }
        if let (Test::Compare(Comparison::Equal | Comparison::Unequal, target), Scale::Note) =
            (&mut *test, kind.scale)
        {
            *target = self.add(Node::Unary(UnaryOp::LowerCase, *target), *target);
            return targets.iter().any(|(_, kind)| kind.is_rolled);
        }
        self.refuse_count_of_fallen((list, kind), test);
        let needs_order = matches!(test, Test::Compare(comparison, _) if comparison.needs_order());
        for &(target, ref sought) in &targets {
            self.refuse_part_as_record((list, kind), sought);
            self.refuse_suit_as_card((list, kind), sought);
            if sought.types == Types::NUMBER && (needs_order || self.whole_literal(target) != Some(0)) {
                self.refuse_record_as_number(list, kind);
            }
            if sought.is_text() && kind.shape == Shape::One {
                self.refuse_search_in_one(list, kind);
            }
            let bare = self.bare(target);
            let is_list =
                matches!(self.frame.program[bare], Node::Pool(Pool { source: PoolSource::Totals(_), .. }));
            for value in if is_list { self.frame.program.children(bare).to_vec() } else { vec![target] } {
                self.look_for(value, kind, list);
            }
            let fits_one_die =
                self.whole_literal(target).zip(kind.sides).is_some_and(|(number, sides)| number <= sides);
            if fits_one_die && !kind.has_dice() && kind.is_list() {
                self.refuse_totals_as_dice(
                    id,
                    list,
                    "this tests each entry's total, though it fits one die",
                    true,
                );
            }
        }
        if let (Some(faces), Some(written), Some(&(target, _))) =
            (kind.faces, self.written_test(test), targets.first())
        {
            if list != id && kind.sides.is_some_and(|sides| asks_for_plain_face(&written, sides, faces)) {
                self.refuse(id, |this| this.face_lost_to_bonus(id, list, faces));
            } else if faces.1 < i64::MAX && !written.passes_any(faces.0, faces.1) {
                self.refuse(target, |this| this.no_face_passes(id, list, test, faces, kind.sides));
            }
        }
        targets.iter().any(|(_, kind)| kind.is_rolled)
    }

    /// `"sword" in $item` and `"prone" in $orc`, which would only ask whether the two are equal.
    fn refuse_search_in_one(&mut self, list: NodeId, kind: &Kind) {
        if kind.is_creatures() {
            self.refuse(list, |this| {
                let who = this.text(list);
                refusal(format!("`{}` is one creature or namespace, and no list", excerpt(who)))
                    .with_fix(this.span(list), format!("{who}.names"), "for the names that it has")
                    .with_help(format!("in a fight, `{who}.notes` lists its conditions"))
            });
        }
        // One card or row that was just drawn is counted as several would be.
        if !kind.is_rolled || self.is_variable(list) {
            self.refuse_text_as_list(list, kind);
        }
    }

    /// `["rope", "axe"] in $bag`, which would look for the one text that they join to.
    pub(super) fn refuse_several_sought(&mut self, id: NodeId, value: NodeId) {
        let kind =
            self.kind_read_by(value).or_else(|| self.written_value(value).as_ref().map(Kind::of_value));
        if kind.is_some_and(|it| it.shape == Shape::WRITTEN && it.is_several_texts()) {
            self.refuse(id, |_| {
                refusal("this could ask for any of these texts, or for all of them").with_help(
                    "`count WANTED LIST > 0` asks for any, and `size remove LIST WANTED == 0` for all",
                )
            });
        }
    }

    /// `1d8!>=4`, a die that would explode on most of its faces, and so was more likely to be tested.
    pub(super) fn refuse_target_as_explosion(&mut self, id: NodeId, die: &Kind, test: &Test<NodeId>) {
        let (
            &Test::Compare(comparison @ (Comparison::AtLeast | Comparison::Greater), target),
            Some(sides),
            Some(1),
        ) = (test, die.sides, die.size)
        else {
            return;
        };
        let (span, at, sign) = (self.span(id), self.span(target), comparison.symbol());
        let first = self
            .whole_literal(target)
            .map(|it| it.saturating_add((comparison == Comparison::Greater).into()));
        let term = self.slice(Span::new(span.start(), at.start())).strip_suffix(sign).map(str::to_owned);
        if let Some(term) = term
            .filter(|_| at.end() == span.end() && sides > 3 && first.is_some_and(|it| it <= sides / 2 + 1))
        {
            self.refuse(id, |this| {
                let target = this.text(target);
                refusal("this could test the die, or make half of its faces or more explode")
                    .with_fix(span, format!("{term} {sign} {target}"), "to test it")
                    .with_fix(span, format!("{term}{sign}({target})"), "for the explosions")
            });
        }
    }

    /// `test`, if all its targets are written out and some are numbers.
    fn written_test(&self, test: &Test<NodeId>) -> Option<Test> {
        let test = match test.try_map(&mut |&target, _| self.written_value(target).ok_or(())).ok()? {
            Test::Compare(Comparison::Equal, faces) => Test::Among(faces),
            Test::Compare(comparison, bound) => Test::Compare(comparison, bound.total().ok()?),
            other => other,
        };
        test.targets().iter().any(|target| matches!(target, Value::Number(_))).then_some(test)
    }

    fn face_lost_to_bonus(&self, id: NodeId, list: NodeId, (least, greatest): (i64, i64)) -> Error {
        let error = refusal(format!(
            "the bonus is on each die, so these show {least} to {greatest}, and the test asks for another face"
        ));
        let (span, dice, bonus) = (self.span(id), self.text(list), least - 1);
        match dice.rfind(['+', '-', '−']).filter(|_| self.is_dice_term(list)) {
            Some(at) => {
                let spaced =
                    format!("{} {} {}", &dice[..at], if bonus < 0 { '-' } else { '+' }, bonus.unsigned_abs());
                error.with_fix(
                    span,
                    self.text_with(span, [(self.span(list), spaced)]),
                    "to test the plain dice",
                )
            }
            None => error
                .with_help("test the plain dice, and add the bonus after a space, as in `reroll 1 2d6 + 3`"),
        }
    }

    /// `4d6!!>=7`, `2d6cs>=7` and `count [7, 11] 2d6`, of which the test was most likely meant for the total.
    fn no_face_passes(
        &self,
        id: NodeId,
        list: NodeId,
        test: &Test<NodeId>,
        (least, top): (i64, i64),
        sides: Option<i64>,
    ) -> Error {
        let die = if sides == Some(top) { format!("a d{top}") } else { "such a die".to_owned() };
        let error = refusal(format!("no face of {die} passes this test"));
        let (span, faces) = (self.span(id), format!("its faces are `{least}..{top}`"));
        let (sign, target) = match *test {
            Test::Compare(_, target)
                if self.whole_literal(target).is_some_and(|it| it <= least) && list != id =>
            {
                return error.with_help(faces);
            }
            Test::Compare(Comparison::Equal, target) if self.literal(target).is_none() => ("in", target),
            Test::Compare(comparison, target) => (comparison.symbol(), target),
            Test::Among(target) => ("in", target),
            _ => return error.with_help(faces),
        };
        let of_total = |dice: &str| format!("{dice} {sign} {}", self.text(target));
        let before = self
            .slice(Span::new(span.start(), self.span(target).start()))
            .trim_end_matches(['<', '>', '=', ' ']);
        let ends_term = list == id && self.span(target).end() == span.end();
        match before.strip_suffix("cs") {
            Some(dice) if ends_term => error.with_fix(span, of_total(dice), "to test the total"),
            _ if ends_term && sign != "in" && before.trim_end_matches(['o', 'p']).ends_with('!') => {
                let counted = format!("{before}cs{}{}", sign.trim_start_matches("=="), self.text(target));
                let error = match before.ends_with("!!") {
                    true => error.with_fix(span, counted, "to count the dice that reach it"),
                    false => error,
                };
                error.with_fix(span, of_total(before), "to test the total")
            }
            _ if before.starts_with("count") => error.with_fix(
                span,
                format!(
                    "({})",
                    of_total(&if self.is_implicit(list) { "$_".into() } else { self.operand_text(list) })
                ),
                "to test the total",
            ),
            _ => error.with_help(faces),
        }
    }

    /// `count $goblin` and `count unique 5d6`, which would look for their elements among the latest dice.
    fn refuse_count_as_size(&mut self, id: NodeId, list: NodeId, target: NodeId) {
        let (span, written) = (self.span(id), self.early_operand(target));
        let reads_stack = match self.is_implicit(list) {
            true => !self.starts_with(target, &['[', '{']),
            false => self.list_of_verb(written).is_some_and(|its| self.is_implicit(its)),
        };
        if let Some(operands) =
            self.text(id).strip_prefix("count ").filter(|it| reads_stack && !it.starts_with('('))
        {
            let sized = format!("size {operands}");
            self.refuse(target, |_| {
                refusal("this could be the length of a list, or a count that uses the latest dice")
                    .with_fix(span, sized, "for the length")
                    .with_help("`$_` names the latest dice, as in `count $faces $_`")
            });
        }
    }

    /// `reroll (lowest 2 $p) $p`
    fn faces_or_total(&self, id: NodeId, list: NodeId, has_list: bool, target: NodeId) -> Error {
        let (span, dice) = (self.span(id), self.text(target));
        if self.is_implicit(list) && (!has_list || self.is_dice_term(target)) {
            let tested = self.text_with(span, [(self.span(target), format!("1 {dice}"))]);
            return refusal("this verb needs a test before its dice").with_fix(span, tested, "for the ones");
        }
        let read_by = |verb| self.text_with(span, [(self.span(target), format!("({verb} {dice})"))]);
        refusal(format!("as a test, `{}` could be its faces or its total", excerpt(dice)))
            .with_fix(span, read_by("unique"), "for its faces")
            .with_fix(span, read_by("sum"), "for its total")
    }

    /// `count 6 {3d6, 2d6}` and `{2d8, 1d6}kh2`
    pub(super) fn refuse_totals_as_dice(
        &mut self,
        id: NodeId,
        list: NodeId,
        cause: &str,
        may_mean_totals: bool,
    ) {
        self.refuse(id, |this| {
            let Node::Pool(Pool { source: PoolSource::Totals(entries), .. }) = this.bare_node(list) else {
                return refusal(cause)
                    .with_help("`+` makes one pool of dice, as in `3d6 + 2d6`, and `sum` one total");
            };
            let (span, inside) =
                (this.span(id), this.span(entries[0]).to(this.span(entries[entries.len() - 1])));
            let texts =
                |before| Vec::from_iter(entries.iter().map(|&entry| format!("{before}{}", this.text(entry))));
            let opener = Span::new(inside.start().saturating_sub(1), inside.end() + 1);
            let mut error = refusal(cause);
            if entries.iter().all(|&entry| this.is_dice_term(entry))
                && this.slice(opener).starts_with(['{', '['])
            {
                let pool = format!("{{{}}}", texts("").join(" + "));
                error = error.with_fix(
                    span,
                    this.text_with(span, [(opener, pool)]),
                    "for one pool of all the dice",
                );
            }
            match may_mean_totals {
                true => error.with_fix(
                    span,
                    this.text_with(span, [(inside, texts("sum ").join(", "))]),
                    "for the totals",
                ),
                false => error.with_fix(span, texts("").join(" + "), "for the sum of all"),
            }
        });
    }
}

/// Whether `test` asks for a face that the dice would show but for the bonus on each, as in `reroll [1, 2] 2d6+3`.
fn asks_for_plain_face(test: &Test, sides: i64, (least, greatest): (i64, i64)) -> bool {
    let is_lost = |part: &Test| part.passes_any(1, sides) && !part.passes_any(least, greatest);
    match test {
        Test::Among(Value::List(faces)) => faces.iter().any(|face| is_lost(&Test::Among(face.clone()))),
        other => is_lost(other),
    }
}
