//! Conditions and branches, and those of them that decide nothing.

use super::comparison::Tested;
use super::flow::Place;
use super::kind::{D20, Kind};
use super::scale::Scale;
use super::shape::Types;
use super::{Checker, Want, refusal};
use crate::error::{Error, excerpt};
use crate::ir::{Holding, Lookup, Node, NodeId, Statistic};
use crate::name::Name;
use crate::value::{BinaryOp, Comparison, Value};

/// Where a condition stands in an `and` or an `or`.
#[derive(Clone, Copy)]
struct InLogic<'a> {
    logic: NodeId,
    operands: &'a [NodeId],
    index: usize,
}

impl Checker<'_> {
    pub(super) fn condition(&mut self, id: NodeId) -> Kind {
        self.condition_among(id, None)
    }

    fn condition_among(&mut self, id: NodeId, logic: Option<InLogic<'_>>) -> Kind {
        let given = self.summed(id);
        if given.is_list() && given.is_creatures() {
            self.refuse(id, |this| {
                let test = format!("size {} > 0", this.operand_text(id));
                refusal("a group is no condition").with_fix(
                    this.span(id),
                    test,
                    "to ask whether any of them stands",
                )
            });
        }
        if let Some(name) = self.global_read_by(id)
            && let Some(counter) = name.key().strip_suffix(".full")
            && matches!(self.context.holding(&Name::new(counter)), Holding::Counter(_))
        {
            self.refuse(id, |this| {
                refusal(format!("${name} is the most that the counter holds, and no test")).with_fix(
                    this.span(id),
                    format!("${counter} == ${name}"),
                    "to ask whether it is full",
                )
            });
        }
        let kind = given.total();
        let is_never_zero = kind.totals.is_some_and(|(least, greatest)| least > 0 || greatest < 0);
        // `while 1 do` is plain enough, but the 1 of `$x == 6 or 1` is not.
        let is_written = match self.literal(id) {
            None | Some(Value::Truth(_)) => false,
            Some(one) if *one == 1.into() => {
                logic.is_some_and(|it| it.operands.iter().take(2).any(|&it| self.literal(it).is_none()))
            }
            Some(other) => *other != Value::ZERO,
        };
        if is_written || is_never_zero && kind.is_rolled {
            self.refuse(id, |this| this.always_holds(id, &kind, logic));
        }
        if (kind.is_result && kind.scale == Scale::Total || kind.is_check())
            && kind.totals.is_none_or(|(least, _)| least != 0)
        {
            self.refuse(id, |this| {
                let (span, text) = (this.span(id), this.text(id));
                refusal(format!(
                    "`{}` is a total, which as a condition fails only on exactly 0",
                    excerpt(text)
                ))
                .with_fix(
                    span,
                    format!("{text} >= 0"),
                    "to test it, with your target in place of the 0",
                )
            });
        }
        if kind.scale == Scale::Amount && !kind.is_rolled && self.is_variable(id) {
            logic.into_iter().for_each(|logic| self.refuse_second_target(logic));
        }
        // `if $resistance then` asks whether an argument was given.
        let is_optional = self.parameter_read_by(id).is_some_and(|parameter| parameter.default.is_some());
        if matches!(kind.scale, Scale::Percentage | Scale::Fraction) && !is_optional
            || matches!(self.bare_node(id), Node::Statistic(Statistic::Chance, ..))
        {
            self.refuse(id, |this| {
                let (span, chance) = (this.span(id), this.operand_text(id));
                refusal("as a condition, a chance is true unless it is 0")
                    .with_help(format!(
                        "test the roll itself, or roll for a whole percentage with `1d100 <= 100 * {chance}`"
                    ))
                    .with_fix(span, format!("{chance} > 0"), "if that is meant")
            });
        }
        Kind {
            is_out_of_reach: kind.is_out_of_reach,
            summands: kind.summands.keeping(0),
            ..Kind::truth(kind.is_rolled)
        }
    }

    fn always_holds(&self, id: NodeId, kind: &Kind, logic: Option<InLogic<'_>>) -> Error {
        let (span, text) = (self.span(id), self.text(id));
        if let Some(error) = logic.filter(|_| !kind.is_rolled).and_then(|logic| self.uncompared(logic)) {
            return error;
        }
        let mut error = refusal(format!("as a condition, `{}` is always true", excerpt(text)));
        let Some((least, greatest)) = kind.totals.filter(|_| kind.is_rolled) else {
            if let Some(percent) = text.strip_suffix('%') {
                return error.with_fix(span, format!("1d100 <= {percent}"), "for that chance");
            }
            if logic.is_some() && self.literal(id).is_some() {
                return error.with_help("each test needs its own subject; several values go in a list, as in `2d6 in [7, 11]` or `count [1, 6] 3d6`");
            }
            return error.with_fix(span, "true", "if that is meant");
        };
        let is_bounded = greatest < i64::MAX.into();
        let text =
            if matches!(self.bare_node(id), Node::Repeat { .. }) { &self.operand_text(id) } else { text };
        let tested = format!("{text} > {}", if is_bounded { least.midpoint(greatest) } else { least });
        let Some(InLogic { logic, operands, .. }) = logic else {
            return error.with_fix(span, tested, "to test it");
        };
        if operands.iter().all(|&operand| self.test_at(operand).is_none()) {
            let rolls: Vec<_> = operands.iter().map(|&operand| self.text(operand)).collect();
            error = error.with_fix(self.span(logic), rolls.join(" + "), "to add the rolls");
        }
        error.with_help(format!("a test looks like `{tested}`, and `;` separates rolls"))
    }

    /// The `$b` of `2d6 == $a or $b`.
    fn refuse_second_target(&mut self, InLogic { logic, operands, index }: InLogic<'_>) {
        let test = operands[..index].last().and_then(|&before| self.test_at(before));
        if let Some(&Tested { subject, comparison: Comparison::Equal, target, .. }) = test
            && matches!(self.frame.program[logic], Node::Logic { stops_at: true, .. })
            && self.is_variable(target)
        {
            let id = operands[index];
            self.refuse(id, |this| {
                let (span, second) = (this.span(operands[index - 1]).to(this.span(id)), this.text(id));
                let among = format!("{} in [{}, {second}]", this.operand_text(subject), this.text(target));
                refusal(format!("nothing is compared with `{second}`"))
                    .with_fix(span, among, "to test for both")
                    .with_fix(this.span(id), format!("{second} != 0"), "to test it alone")
            });
        }
    }

    /// The `11` of `2d6 == 7 or 11`, or the `6` of `count 5 or 6`.
    fn uncompared(&self, InLogic { operands, index, .. }: InLogic<'_>) -> Option<Error> {
        let (id, from_here) = (operands[index], &operands[index..]);
        let before = operands[..index].last().filter(|&&before| self.literal(before).is_none())?;
        let others: Vec<_> =
            from_here.iter().copied().take_while(|&other| self.literal(other).is_some()).collect();
        let (mut test, last) = (self.bare(*before), self.span(*others.last()?));
        while let Node::Logic { operands, .. } = &self.frame.program[test] {
            test = self.bare(*operands.last()?);
        }
        let values =
            |first| Vec::from_iter([first].iter().chain(&others).map(|&value| self.text(value))).join(", ");
        let (error, span) =
            (refusal(format!("nothing is compared with `{}`", self.text(id))), self.span(test).to(last));
        if let Node::Chain(roll, links) = &self.frame.program[test]
            && let [(BinaryOp::Compare(comparison @ (Comparison::Equal | Comparison::Unequal)), first)] =
                links[..]
        {
            let word = if comparison == Comparison::Equal { "in" } else { "not in" };
            let test = format!("{} {word} [{}]", self.operand_text(*roll), values(first));
            return Some(error.with_fix(span, test, "to test one value for each"));
        }
        let face = *self.frame.program.children(test).last().filter(|_| self.takes_from_stack(test))?;
        let faces = [(self.span(face).to(last), format!("[{}]", values(face)))];
        Some(error.with_fix(span, self.text_with(span, faces), "for several faces"))
    }

    pub(super) fn logic(&mut self, id: NodeId, stops_at: bool, operands: &[NodeId]) -> Kind {
        let check = |this: &mut Self, index| {
            this.condition_among(operands[index], Some(InLogic { logic: id, operands, index }))
        };
        let mut all = check(self, 0);
        for (index, &operand) in operands.iter().enumerate().skip(1) {
            let edges = self.frame.counts.edges;
            let next = self.maybe(|this| check(this, index));
            if !stops_at && all.is_hit() && next.is_miss() {
                self.refuse_edge_after_hit(operands[0], operand, edges);
            }
            all = all.join(&next);
        }
        self.refuse_dice_tested_twice(id, operands);
        self.refuse_certain_logic(id, stops_at, operands);
        self.refuse_one_roll_as_two_tries(operands);
        Kind { summands: all.summands, ..Kind::truth(all.is_rolled) }
    }

    pub(super) fn branches(
        &mut self,
        id: NodeId,
        branches: &[(NodeId, NodeId)],
        otherwise: NodeId,
        want: Want,
    ) -> Kind {
        let (mut kind, mut changes, mut is_rolled) = (Kind::never(), Vec::new(), false);
        let mut ruled_out_miss = None;
        // `if $x == 1 then 0 end; 1d6` does not leave the block early.
        let mut bodies = branches.iter().map(|&(_, body)| body).chain([otherwise]);
        if want == Want::Nothing && self.frame.is_in_body && bodies.all(|it| self.whole_literal(it).is_some())
        {
            self.frame.reads.write(id, Place::Top);
        }
        for (condition, body) in
            branches.iter().map(|&(condition, body)| (Some(condition), body)).chain([(None, otherwise)])
        {
            let edges = self.frame.counts.edges;
            let test = condition.map(|it| self.condition(it)).unwrap_or_default();
            is_rolled |= test.is_rolled;
            if let Some((miss, later)) = ruled_out_miss.zip(condition) {
                self.refuse_edge_after_hit(miss, later, edges);
            }
            let (edges, writes) = (self.frame.counts.edges, self.frame.reads.writes());
            let (own, changed) = self.apart(|this| this.node(body, want));
            if let Some(hit) = condition.filter(|_| test.is_hit()).or(ruled_out_miss) {
                self.refuse_edge_after_hit(hit, body, edges);
            }
            // A success that gives nothing is an opponent's save.
            let is_save = test.is_hit() && self.whole_literal(body) == Some(0);
            ruled_out_miss = ruled_out_miss.or(condition.filter(|_| test.is_miss() || is_save));
            // Like the literals above, a value in a lone branch was most likely meant to end the block.
            if matches!(self.frame.program[body], Node::Push(_)) && self.is_missing_else(id, otherwise) {
                self.frame.reads.blame_values(writes, id);
            }
            kind = kind.join(&own);
            changes.push(changed);
        }
        self.merge(changes);
        let conditions = self.conditions_in_turn(id);
        self.refuse_dice_tested_twice(id, &conditions);
        self.refuse_shadowed_branch(id, branches, &conditions);
        if let [(condition, body)] = *branches {
            self.refuse_tested_roll_in_branch(condition, [body, otherwise]);
        }
        // Several branches may well cover every case.
        let has_filler = kind.has_filler || branches.len() == 1 && self.is_missing_else(id, otherwise);
        Kind { is_rolled: kind.is_rolled || is_rolled, has_filler, ..kind }
    }

    /// The conditions of an `if`, and those of any `if` that is the whole of its `else`.
    fn conditions_in_turn(&self, mut id: NodeId) -> Vec<NodeId> {
        let mut conditions = Vec::new();
        while let Node::If { branches, otherwise } = self.bare_node(id) {
            conditions.extend(branches.iter().map(|&(condition, _)| condition));
            id = *otherwise;
        }
        conditions
    }

    pub(super) fn case(
        &mut self,
        id: NodeId,
        subject: NodeId,
        lookup: &Lookup,
        arms: &[NodeId],
        want: Want,
    ) -> Kind {
        let given = self.summed(subject);
        let tested = given.total();
        if self.is_variable(subject)
            && let Some(face) = lookup.bounds().first()
        {
            self.refuse_face_of_doubled_die(subject, &given, &Kind::of_literal(face));
        }
        if let Some(text) =
            lookup.bounds().iter().find(|it| it.as_text().is_some_and(|text| !text.contains(", ")))
        {
            self.refuse_several_as_one(subject, (subject, &given), text);
        }
        if let Some(greatest) = lookup.bounds().last().and_then(|it| it.scalar_number()?.to_integer()) {
            self.refuse_elements_as_total((subject, &given), Comparison::Equal, greatest);
        }
        for value in lookup.bounds() {
            self.look_for_value(value, subject, None, &tested, subject);
        }
        if let Some(totals @ (least, greatest)) = tested.totals.filter(|_| tested.is_rolled)
            && let Some(arm) = lookup.arm_outside(totals, self.dice_within(subject).1)
        {
            self.refuse(arms[arm], |this| {
                let range = if greatest >= i64::MAX.into() {
                    format!("{least} or more")
                } else {
                    format!("{least}..{greatest}")
                };
                // The one arm of an `in` has the place of the whole test.
                let is_test = this.span(arms[arm]).start() <= this.span(subject).start();
                refusal(if is_test { "this test never matches" } else { "this branch is never taken" })
                    .with_help(format!("`{}` gives {range}", excerpt(this.text(subject))))
            });
        }
        let (mut kind, mut changes) = (Kind::never(), Vec::new());
        for (index, &arm) in arms.iter().enumerate() {
            let edges = self.frame.counts.edges;
            let (own, changed) = self.apart(|this| this.node(arm, want));
            // An arm for a 1 may well roll again, and the last arm is the miss.
            if given.d20 == D20::WithEdge && index + 1 < arms.len() && !lookup.bounds().contains(&1.into()) {
                self.refuse_edge_after_hit(subject, arm, edges);
            }
            // The 0 of a missing `else` is no outcome of a `case` that covers every roll.
            if index + 1 < arms.len() || !tested.totals.is_some_and(|totals| lookup.covers(totals)) {
                kind = kind.join(&own);
            }
            changes.push(changed);
        }
        self.merge(changes);
        let conditions = [vec![id], self.conditions_in_turn(arms[arms.len() - 1])].concat();
        self.refuse_dice_tested_twice(id, &conditions);
        let has_filler =
            kind.has_filler || matches!(*arms, [_, otherwise] if self.is_missing_else(id, otherwise));
        Kind { is_rolled: kind.is_rolled || tested.is_rolled, has_filler, ..kind }
    }

    /// Where nothing prints, the "crit" of `if … then "crit" end; if … then "hit" end` is lost.
    pub(super) fn refuse_overruled_verdict(&mut self, statements: &[NodeId], kinds: &[Kind]) {
        let is_word = |text: &std::sync::Arc<str>| {
            text.starts_with(char::is_alphanumeric) && text.ends_with(char::is_alphanumeric)
        };
        let ([.., first, last], [.., overruled, result]) = (statements, kinds) else { return };
        let (first, last) = (self.bare(*first), self.bare(*last));
        let is_verdict = |kind: &Kind| {
            kind.types.has(Types::TEXT) && kind.texts.as_ref().is_some_and(|texts| texts.iter().any(is_word))
        };
        let program = self.frame.program.clone();
        let is_branch = |id| matches!(program[id], Node::If { .. } | Node::Case { .. });
        // In a procedure, the text before a number may be a message for when it is rolled.
        let is_overruled = self.frame.is_in_question
            || is_verdict(result) && (is_branch(last) || self.literal(last).is_some());
        if !(is_branch(first) && is_verdict(overruled) && !overruled.is_assigned && is_overruled) {
            return;
        }
        self.refuse(first, |this| {
            let error = refusal("the text of this branch is lost, since a block gives only its last value");
            let lacks_else = matches!(program[first], Node::If { otherwise, .. } if this.span(otherwise) == this.span(first));
            let Some(opening) = this.text(first).get(..this.text(first).len().saturating_sub("end".len())).filter(|_| lacks_else) else {
                return error.with_help("make one `if … elif … else … end` of them");
            };
            let joined = match program[last] {
                Node::If { .. } => format!("{opening}el{}", this.text(last)),
                _ => format!("{opening}else {} end", this.text(last)),
            };
            error.with_fix(this.span(first).to(this.span(last)), joined, "")
        });
    }
}
