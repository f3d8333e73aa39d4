//! One roll, held by a variable or a parameter, that is read as if each read rolled it again.

use super::shape::Shape;
use super::summands::Rolls;
use super::{Checker, refusal};
use crate::error::Error;
use crate::ir::{Holding, Node, NodeId};

impl Checker<'_> {
    /// Refuses the node `id` if any of these `arguments`, which were rolled before their calls, counts there once more.
    pub(super) fn refuse_arguments_as_rolls(&mut self, id: NodeId, arguments: Rolls) {
        if arguments != 0
            && let Some(name) = self.parameters.get(&(1 << arguments.trailing_zeros())).cloned()
        {
            self.refuse(id, |_| rolled_once(name.key(), true));
        }
    }

    /// `repeat 3 $attack >= 15`, where the parameter was given a d20, and nothing in the test `id` rolls.
    pub(super) fn refuse_one_check_each_round(&mut self, id: NodeId, subject: NodeId) {
        let held = self.kind_read_by(self.first_operand(subject)).filter(|_| self.frame.is_in_rounds);
        if let Some(check) = held.filter(|it| it.is_rolled_argument && it.is_check()) {
            self.refuse_arguments_as_rolls(id, check.summands.arguments());
        }
    }

    /// `$test or $test` and `$die >= 4 or $die >= 4`, whose second try is the first again.
    pub(super) fn refuse_one_roll_as_two_tries(&mut self, operands: &[NodeId]) {
        let [first, second, ..] = *operands else { return };
        let variable = self.first_operand(first);
        let rolls = self.test_at(first).is_none_or(|test| test.rolls) && variable != first;
        if !rolls
            && self.kind_read_by(variable).is_some_and(|kind| kind.is_rolled)
            && self.spelling(first) == self.spelling(second)
        {
            self.refuse(second, |this| this.rolled_once(variable));
        }
    }

    /// `3#$damage`, where nothing in the `body` rolls, and the variable holds one roll.
    pub(super) fn refuse_repeat_of_one_roll(&mut self, body: NodeId) {
        let first = self.first_operand(body);
        if self.kind_read_by(first).is_some_and(|kind| kind.is_rolled || kind.has_dice()) {
            self.refuse(first, |this| this.rolled_once(first));
        }
    }

    /// `[1d6: 3]`
    pub(super) fn refuse_copies_of_roll(&mut self, roll: NodeId, copies: NodeId) {
        if self.whole_literal(copies) != Some(1) && !self.is_written_as_sum(roll) {
            self.refuse(roll, |this| {
                let (roll, text) = (this.span(roll), this.operand_text(roll));
                refusal("this is rolled once, and then copied")
                    .with_fix(roll, format!("sum {text}"), "for copies of one roll")
                    .with_help(format!("`{}#{text}` is a list of separate rolls", this.operand_text(copies)))
            });
        }
    }

    /// `$damage crit` or `$attack adv`, where nothing in the `body` rolls.
    pub(super) fn refuse_boost_of_variable(&mut self, body: NodeId) {
        let first = self.first_operand(body);
        if self.is_variable(first) {
            self.refuse(first, |this| this.rolled_once(first));
        }
    }

    /// `1d8 + $sneak crit`, where the variable holds dice that have fallen, which cannot be doubled.
    pub(super) fn refuse_crit_on_fallen_dice(&mut self, body: NodeId) {
        let sum = self.bare(body);
        let Node::Chain(..) = self.frame.program[sum] else { return };
        let mut operands = self.frame.program.children(sum).into_iter();
        if let Some(dice) =
            operands.find(|&it| self.kind_read_by(it).is_some_and(|it| it.is_dice() && !it.is_check()))
        {
            self.refuse(dice, |this| this.rolled_once(dice));
        }
    }

    /// `mean($damage)` or `chance($x >= 7)`, where nothing is rolled, and the variable holds a roll that has been made.
    pub(super) fn refuse_odds_of_one_roll(&mut self, asked: NodeId) {
        let first = self.first_operand(asked);
        let global = self.global_read_by(first).filter(|_| !self.frame.is_in_question);
        let is_plain = global.is_some_and(|name| self.context.holding(&name) == Holding::Plain);
        let Some(kind) = self.kind_read_by(first) else { return };
        if kind.is_several_dice() && !kind.is_rolled_argument && !kind.is_sequence {
            self.refuse(first, |this| {
                let name = this.text(first);
                refusal(format!("`{name}` holds dice that have fallen, so this could only be of their faces"))
                    .with_fix(this.span(first), format!("draw {name}"), "for those")
                    .with_help("for all the ways that they can fall, write the dice here, or name them with `define`")
            });
        }
        let is_single = kind.shape == Shape::One || kind.has_dice() && kind.size == Some(1);
        if kind.is_rolled_argument || kind.is_rolled && !kind.is_list() || is_plain && is_single {
            self.refuse(first, |this| this.rolled_once(first));
        }
    }

    /// `mean(1d20 + $bonus)`, where the parameter was given dice, so that the mean would change from call to call.
    pub(super) fn refuse_rolled_argument_within(&mut self, asked: NodeId) {
        let mut parts = self.frame.program.descendants(asked).into_iter();
        if let Some(read) =
            parts.find(|&part| self.kind_read_by(part).is_some_and(|it| it.is_rolled_argument))
        {
            self.refuse(read, |this| this.rolled_once(read));
        }
    }

    fn rolled_once(&self, variable: NodeId) -> Error {
        rolled_once(self.text(variable).trim_start_matches('$'), self.parameter_read_by(variable).is_some())
    }
}

fn rolled_once(name: &str, is_parameter: bool) -> Error {
    refusal(format!("${name} holds one roll, and reading it again rolls nothing")).with_help(match is_parameter {
        true => format!("write `roll {name}` among the parameters, and its argument is rolled at each read; to pass one roll, put `sum` before the dice"),
        false => format!("a procedure such as `define {name} 1d6` is rolled at each use; `[${name}: 3]` is three copies"),
    })
}
