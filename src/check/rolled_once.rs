//! One roll, held by a variable or a parameter, that is read as if each read rolled it again.

use super::flow::Place;
use super::kind::Kind;
use super::{Checker, refusal};
use crate::error::Error;
use crate::ir::{Node, NodeId};
use crate::value::BinaryOp;

impl Checker<'_> {
    /// `while $hp > 0 do $hp -= $damage end`, where the parameter was given dice, which were rolled before the call.
    pub(super) fn refuse_one_roll_each_round(&mut self, amount: NodeId) {
        let first = self.first_operand(amount);
        if self.frame.is_in_rounds && self.holds_rolled_argument(first) {
            self.refuse(first, |this| this.rolled_once(first));
        }
    }

    /// `let total = $total + $damage`, which is that change in other words.
    pub(super) fn refuse_one_roll_added_to(&mut self, variable: &Place, value: NodeId) {
        for (term, other) in self.terms(value) {
            if self.place_read_by(other).as_ref() == Some(variable) {
                self.refuse_one_roll_each_round(term);
            }
        }
    }

    /// `$damage + .volley($n - 1, $damage)` and `.fight($hp - $damage, $damage)`, where `sum` is that sum,
    /// and `call` passes the one roll on to the procedure that it stands in.
    pub(super) fn refuse_one_roll_each_call(&mut self, call: NodeId, sum: NodeId) {
        let program = self.frame.program.clone();
        let Node::Call(callee, arguments) = &program[self.bare(call)] else { return };
        for (term, other) in self.terms(sum) {
            if (other == call || self.is_variable(other))
                && self.holds_rolled_argument(term)
                && arguments.iter().any(|&argument| self.place_read_by(argument) == self.place_read_by(term))
                && self.load(callee).is_some_and(|called| self.is_being_checked(&called))
            {
                self.refuse(term, |this| this.rolled_once(term));
            }
        }
    }

    /// Each term of a sum or a difference of two, with the other.
    fn terms(&self, id: NodeId) -> Vec<(NodeId, NodeId)> {
        match &self.frame.program[self.bare(id)] {
            &Node::Chain(first, ref links)
                if let [(BinaryOp::Add | BinaryOp::Subtract, second)] = links[..] =>
            {
                vec![(first, second), (second, first)]
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn first_operand(&self, id: NodeId) -> NodeId {
        if let Node::Chain(first, _) = self.frame.program[self.bare(id)] { first } else { id }
    }

    fn holds_rolled_argument(&mut self, id: NodeId) -> bool {
        self.parameter_read_by(id).is_some()
            && self.kind_read_by(id).is_some_and(|kind| kind.is_rolled_argument)
    }

    /// `3#$damage`, where nothing in the `body` rolls, and the variable holds one roll.
    pub(super) fn refuse_repeat_of_one_roll(&mut self, body: NodeId) {
        let first = self.first_operand(body);
        if self.kind_read_by(first).is_some_and(|kind| kind.is_rolled || kind.has_dice()) {
            self.refuse(first, |this| this.rolled_once(first));
        }
    }

    /// `mean($damage)` or `chance($x >= 7)`, where nothing is rolled, and the variable holds what this statement has rolled.
    pub(super) fn refuse_odds_of_one_roll(&mut self, asked: NodeId) {
        let first = self.first_operand(asked);
        let is_one_roll = |kind: Kind| kind.is_rolled && !kind.is_list();
        if self.holds_rolled_argument(first) || self.kind_read_by(first).is_some_and(is_one_roll) {
            self.refuse(first, |this| this.rolled_once(first));
        }
    }

    /// `max($attack, $attack)` or `$damage + $damage`, where the parameter was given dice.
    pub(super) fn refuse_parameter_against_itself(&mut self, first: NodeId, second: NodeId) {
        if self.place_read_by(first) == self.place_read_by(second) && self.holds_rolled_argument(second) {
            self.refuse(second, |this| this.rolled_once(second));
        }
    }

    pub(super) fn kind_read_by(&mut self, id: NodeId) -> Option<Kind> {
        self.place_read_by(id).map(|place| self.get(&place))
    }

    fn rolled_once(&self, variable: NodeId) -> Error {
        let name = self.text(variable).trim_start_matches('$');
        refusal(format!("${name} holds one roll, and reading it again rolls nothing")).with_help(
            match self.parameter_read_by(variable).is_some() {
                true => format!("write `roll {name}` among the parameters, and its argument is rolled at each read; for one roll, name it with `let` before the call"),
                false => format!("a procedure such as `define {name} 1d6` is rolled at each use; `[${name}: 3]` is three copies"),
            },
        )
    }
}
