//! Moves operands that bind variables into statements of their own, so that every other
//! operation can take its operands as independent.

use super::{Id, Op, Plan, Site, Variable};
use crate::ir::LoopStart;
use crate::limits;
use crate::odds::atom::Atom;
use crate::value::{BinaryOp, Comparison, UnaryOp};

impl Plan {
    /// Whether this is a modifier that needs to see the dice term that it follows.
    pub(super) fn continues_term(&self, id: Id) -> bool {
        matches!(self[id].op, Op::Modify(_))
            && matches!(self[self[id].operands[0]].op, Op::Modify(_) | Op::Dice(..))
    }

    /// Rewrites the node in place, as a sequence.
    pub(super) fn spill(&mut self, id: Id) {
        let operands = self[id].operands.clone();
        let site = self[id].site;
        let mut statements = Vec::new();
        let last = match self[id].op.clone() {
            Op::Chain(operators) => self.spill_chain(&operands, &operators, site, &mut statements),
            op @ (Op::If | Op::Case(_)) => {
                let subject = self.opened(operands[0], &mut statements);
                let subject = if matches!(op, Op::If) { self.truth(subject) } else { subject };
                let operands = [&[self.set_aside(subject, &mut statements)], &operands[1..]].concat();
                self.add(op, &operands, site)
            }
            Op::Loop(details) => self.spill_loop(&operands, details.starts_with, site, &mut statements),
            Op::Repeat => self.repeat_as_loop(operands[0], operands[1], site, &mut statements),
            _ => self.spill_operands(id, &mut statements, 0),
        };
        statements.push(last);
        let sequence = self.sequence(&statements, site);
        self.overwrite(id, sequence);
    }

    fn bind(&mut self, value: Id, statements: &mut Vec<Id>) -> Variable {
        let variable = self.variable();
        statements.push(self.assign(variable, value));
        variable
    }

    /// A node that reads what `value` yields, once that has run among the statements.
    fn set_aside(&mut self, value: Id, statements: &mut Vec<Id>) -> Id {
        if self.as_constant(value).is_some() {
            return value;
        }
        let value = self.opened(value, statements);
        let variable = self.bind(value, statements);
        self.get(variable, self[value].site)
    }

    /// The last statement of `value`, after the others have joined `statements`, if those are the first. A block
    /// that comes later stays whole, so that it is worked out once for all the states that agree on its inputs.
    fn opened(&mut self, value: Id, statements: &mut Vec<Id>) -> Id {
        match self.statements(&value) {
            [earlier @ .., last] if statements.is_empty() => {
                statements.extend(earlier);
                *last
            }
            _ => value,
        }
    }

    fn spill_operands(&mut self, id: Id, statements: &mut Vec<Id>, depth: usize) -> Id {
        let mut operands = self[id].operands.clone();
        let moved = match self[id].op {
            Op::For(_) => 0..operands.len() - 1,
            Op::Split(..) => 1..operands.len(),
            _ => 0..operands.len(),
        };
        for (index, operand) in moved.clone().zip(&mut operands[moved]) {
            *operand = if index == 0 && self.continues_term(id) {
                limits::with_stack(depth, || self.spill_operands(*operand, statements, depth + 1))
            } else {
                self.set_aside(*operand, statements)
            };
        }
        self.add(self[id].op.clone(), &operands, self[id].site)
    }

    fn spill_chain(
        &mut self,
        operands: &[Id],
        operators: &[BinaryOp],
        site: Site,
        statements: &mut Vec<Id>,
    ) -> Id {
        let (so_far, last) = (self.variable(), operands[operands.len() - 1]);
        let mut result = operands[0];
        for (&operator, &operand) in operators.iter().zip(&operands[1..]) {
            let stays_the_same = self.as_constant(result).is_some()
                || self.as_variable(result).is_some_and(|read| !self[operand].writes.contains(&read));
            if !stays_the_same {
                statements.push(self.assign(so_far, result));
                result = self.get(so_far, site);
            }
            // A last operand that binds nothing stays where it is, so that a call in it still comes last.
            let stays = operand == last && self[last].outputs.is_empty();
            let pair = [result, if stays { last } else { self.set_aside(operand, statements) }];
            result = self.binary(operator, &pair, site);
        }
        result
    }

    fn truth(&mut self, condition: Id) -> Id {
        self.add(Op::Unary(UnaryOp::IsTrue), &[condition], self[condition].site)
    }

    /// The condition moves into the body, and leaves its verdict in a variable.
    fn spill_loop(&mut self, operands: &[Id], start: LoopStart, site: Site, statements: &mut Vec<Id>) -> Id {
        let always = self.constant(Atom::TRUE, site);
        let goes_on = self.bind(always, statements);
        let (verdict, body) = (self.truth(operands[0]), self.sequence(&operands[1..], site));
        let test = self.assign(goes_on, verdict);
        let pass = if start == LoopStart::Body {
            [body, test]
        } else {
            let branch = [self.get(goes_on, site), body, self.constant(Atom::ZERO, site)];
            [test, self.add(Op::If, &branch, site)]
        };
        let operands = [self.get(goes_on, site), self.sequence(&pass, site)];
        self.add(Op::looping(LoopStart::Condition), &operands, site)
    }

    /// Runs that depend on each other are no pool of dice: they are counted down in a loop.
    fn repeat_as_loop(&mut self, count: Id, body: Id, site: Site, statements: &mut Vec<Id>) -> Id {
        let count = self.add(Op::RepeatCount, &[count], self[count].site);
        let empty = self.add(Op::Totals, &[], site);
        let (left, results) = (self.bind(count, statements), self.bind(empty, statements));
        let mut pass = Vec::new();
        // The body stays one statement, which `set_aside` would open.
        let result = self.bind(body, &mut pass);
        let result = self.get(result, self[body].site);
        pass.push(self.push_total(results, result));
        statements.push(self.counted_loop(left, None, pass, site));
        self.get(results, site)
    }

    /// A loop that makes as many passes as `left` holds, or fewer if the condition `stops` comes to hold.
    pub(super) fn counted_loop(
        &mut self,
        left: Variable,
        stops: Option<Id>,
        mut pass: Vec<Id>,
        site: Site,
    ) -> Id {
        let mut of_left = |operator, number| {
            let operands = [self.get(left, site), self.constant(Atom::whole(number), site)];
            self.binary(operator, &operands, site)
        };
        let fewer = of_left(BinaryOp::Subtract, 1);
        let mut condition = of_left(BinaryOp::Compare(Comparison::Greater), 0);
        if let Some(stops) = stops {
            let operands = [stops, self.constant(Atom::FALSE, site), condition];
            condition = self.add(Op::If, &operands, site);
        }
        pass.push(self.assign(left, fewer));
        let operands = [condition, self.sequence(&pass, site)];
        self.add(Op::looping(LoopStart::Condition), &operands, site)
    }
}
