//! A truth that is taken for a number or a list, and a number that is taken for a truth.

use super::comparison::Tested;
use super::kind::Kind;
use super::{Checker, refusal};
use crate::error::excerpt;
use crate::ir::{Node, NodeId};
use crate::value::{Comparison, Value};

impl Checker<'_> {
    /// `attack >= 15`, where `attack` has a test of its own. `3#attack >= 2` was meant to count the hits.
    pub(super) fn refuse_truth_as_total(
        &mut self,
        (truth, kind): (NodeId, &Kind),
        comparison: Comparison,
        (target, other): (NodeId, &Kind),
    ) {
        let is_amount = match self.literal(target) {
            Some(_) => self.whole_literal(target).is_some_and(|number| number > 1),
            None => comparison.needs_order() && !other.is_truth && !other.is_rolled,
        };
        if kind.is_truth && kind.is_rolled && is_amount {
            self.refuse(truth, |this| {
                refusal(format!("`{}` is true or false, and no total to compare with {}", excerpt(this.text(truth)), this.text(target)))
                    .with_help("it has a test already; to count how many of several pass, write `sum (3#1d20 >= 15) >= 2`")
            });
        }
    }

    /// `count 6 3d6 == true`, where `true` would stand for exactly 1.
    pub(super) fn refuse_count_as_truth(
        &mut self,
        id: NodeId,
        (count, kind): (NodeId, &Kind),
        target: NodeId,
    ) {
        let may_be_more = kind.is_rolled && kind.totals.is_some_and(|(_, greatest)| greatest > 1);
        if may_be_more && matches!(self.literal(target), Some(Value::Truth(true))) {
            self.refuse(id, |this| {
                refusal(format!("`{}` is a number, and only 1 equals `true`", excerpt(this.text(count))))
                    .with_help(format!(
                        "compare it with a number, as in `{} >= 1`",
                        excerpt(this.text(count))
                    ))
            });
        }
    }

    /// `sum (6d6 >= 5)`, as array languages count the dice that pass.
    pub(super) fn refuse_test_as_list(&mut self, verb: NodeId, list: NodeId) {
        if let Some(&Tested { subject, comparison, target, is_pool: true, .. }) = self.test_at(list) {
            self.refuse(list, |this| {
                let count = format!(
                    "count {} {} {}",
                    comparison.symbol(),
                    this.operand_text(target),
                    this.operand_text(subject)
                );
                refusal("this tests the total of the dice, and gives one truth").with_fix(
                    this.span(verb),
                    count,
                    "to count the dice that pass",
                )
            });
        }
    }

    /// `attack + 1d4`, where `attack` has made its test, so that the bonus comes too late.
    pub(super) fn refuse_bonus_to_truth(&mut self, call: NodeId, bonus: NodeId) {
        let program = &self.frame.program;
        let is_bonus = self.whole_literal(bonus).is_some() || self.is_dice_term(bonus);
        if is_bonus && matches!(program[self.bare(call)], Node::Call(..)) {
            self.refuse(call, |this| {
                let text = this.text(call);
                refusal(format!("`{text}` gives true or false, so this would add to 1 or 0, and not to its roll"))
                    .with_fix(this.span(call), format!("sum {text}"), "if that is meant")
                    .with_help("a bonus to the roll needs a parameter, as in `define attack(bonus = 0) 1d20 + bonus >= 15`")
            });
        }
    }
}
