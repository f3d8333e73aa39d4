//! Turns a function that calls itself last into a loop, which has no limit on depth and can be solved exactly.
//!
//! A call also counts as last if it is only added to, subtracted or negated, as in `1 + .uses($s)` or
//! `not .turn($you, $me)`. The loop then carries what is still to be done to the result.

use super::{Id, Op, Plan, Site, Variable, is_sum};
use crate::ir::LoopStart;
use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::value::{BinaryOp, UnaryOp};

/// What may stand round a last call. The simplest that fits is taken, since it makes the fewest states.
#[derive(Clone, Copy, PartialEq)]
enum Wrapping {
    Nothing,
    Added,
    AddedOrSubtracted,
    Tested,
}

/// The loop that one function is being turned into.
struct Rewriting {
    function: usize,
    wrapping: Wrapping,
    goes_on: Variable,
    /// Whether anything has stood round a call so far. Until then the result may be of any kind.
    is_wrapped: Variable,
    sum: Variable,
    /// 1 or -1, which says whether the result is to be subtracted or negated.
    sign: Variable,
    calls: usize,
}

impl Plan {
    pub(super) fn make_loops_of_last_calls(&mut self, atoms: &Atoms) {
        self.find_functions_of_truths();
        for function in 0..self.functions.len() {
            let body = self.functions[function].body;
            // Adding in another order would change a text. Where calls remain, they share their work better as they are.
            let wrappings =
                [Wrapping::Nothing, Wrapping::Tested, Wrapping::Added, Wrapping::AddedOrSubtracted];
            let whole = wrappings[..if atoms.are_numeric() { 4 } else { 2 }]
                .iter()
                .find_map(|&wrapping| self.as_loop_of(function, wrapping).filter(|&it| !self[it].has_call));
            if let Some(looping) = whole.or_else(|| self.as_loop_of(function, Wrapping::Nothing)) {
                let recursive_body = if self.has_choice { self.copy(body, 0) } else { looping };
                (self.functions[function].body, self.functions[function].recursive_body) =
                    (looping, recursive_body);
            }
        }
    }

    /// Every function is taken to yield truths until it shows otherwise.
    fn find_functions_of_truths(&mut self) {
        self.functions.iter_mut().for_each(|function| function.yields_truth = true);
        while let Some(other) =
            self.functions.iter().position(|it| it.yields_truth && !self.yields_truth(it.body))
        {
            self.functions[other].yields_truth = false;
        }
    }

    /// Whether it is plain to see that a node yields only truths.
    pub(in crate::odds) fn yields_truth(&self, id: Id) -> bool {
        let mut waiting = smallvec::SmallVec::<[Id; 8]>::from_elem(id, 1);
        while let Some(node) = waiting.pop().map(|id| &self[id]) {
            match &node.op {
                Op::Constant(Atom::TRUE | Atom::FALSE)
                | Op::Unary(UnaryOp::Not | UnaryOp::IsTrue)
                | Op::Fail(_) => {}
                Op::Chain(operators) if matches!(operators.last(), Some(BinaryOp::Compare(_))) => {}
                Op::Call { function, .. } if self.functions[*function].yields_truth => {}
                Op::If | Op::Case(_) => waiting.extend_from_slice(&node.operands[1..]),
                Op::Sequence | Op::Set(_) | Op::Choice(_) => waiting.extend(node.operands.last().copied()),
                _ => return false,
            }
        }
        true
    }

    fn as_loop_of(&mut self, function: usize, wrapping: Wrapping) -> Option<Id> {
        let body = self.functions[function].body;
        let site = self[body].site;
        let [goes_on, is_wrapped, sum, sign, result] = [(); 5].map(|()| self.variable());
        let mut rewriting = Rewriting { function, wrapping, goes_on, is_wrapped, sum, sign, calls: 0 };
        let pass = self.in_last_place(body, &mut rewriting, 0);
        if rewriting.calls == 0 {
            return None;
        }
        let pass = [self.assign_constant(goes_on, Atom::FALSE, site), self.assign(result, pass)];
        let operands = [self.get(goes_on, site), self.sequence(&pass, site)];
        let looping = self.add(Op::looping(LoopStart::Body), &operands, site);
        if let Op::Loop(details) = &mut self[looping].op {
            details.is_recursion = true;
        }
        let value = self.get(result, site);
        let wrapped = match wrapping {
            Wrapping::Nothing => return Some(self.sequence(&[looping, value], site)),
            Wrapping::Tested => {
                let [kept, negated] = [UnaryOp::IsTrue, UnaryOp::Not].map(|test| {
                    let result = self.get(result, site);
                    self.add(Op::Unary(test), &[result], site)
                });
                let minus_one = self.constant(Atom::whole(-1), site);
                let operands = [self.with_variable(sign, BinaryOp::Subtract, minus_one), kept, negated];
                self.add(Op::If, &operands, site)
            }
            _ => {
                let term = self.get(result, site);
                let term = self.signed(term, &rewriting);
                self.with_variable(sum, BinaryOp::Add, term)
            }
        };
        let branch = [self.get(is_wrapped, site), wrapped, value];
        let statements = [
            self.assign_constant(sum, Atom::ZERO, site),
            self.assign_constant(sign, Atom::whole(1), site),
            self.assign_constant(is_wrapped, Atom::FALSE, site),
            looping,
            self.add(Op::If, &branch, site),
        ];
        Some(self.sequence(&statements, site))
    }

    fn assign_constant(&mut self, variable: Variable, atom: Atom, site: Site) -> Id {
        let constant = self.constant(atom, site);
        self.assign(variable, constant)
    }

    fn with_variable(&mut self, variable: Variable, operator: BinaryOp, operand: Id) -> Id {
        let operands = [self.get(variable, self[operand].site), operand];
        self.binary(operator, &operands, self[operand].site)
    }

    fn signed(&mut self, term: Id, rewriting: &Rewriting) -> Id {
        match rewriting.wrapping {
            Wrapping::AddedOrSubtracted => self.with_variable(rewriting.sign, BinaryOp::Multiply, term),
            _ => term,
        }
    }

    /// The node with each call in last place replaced by what starts the next pass.
    fn in_last_place(&mut self, id: Id, rewriting: &mut Rewriting, depth: usize) -> Id {
        let (op, mut operands, site) = (self[id].op.clone(), self[id].operands.clone(), self[id].site);
        let last_places = match &op {
            _ if !self[id].has_call => return id,
            Op::Call { function, .. } if *function == rewriting.function => {
                rewriting.calls += 1;
                let parameters = self.functions[*function].parameters.clone();
                let mut statements: Vec<_> =
                    parameters.into_iter().zip(operands).map(|(to, from)| self.assign(to, from)).collect();
                statements.extend([
                    self.assign_constant(rewriting.goes_on, Atom::TRUE, site),
                    self.constant(Atom::ZERO, site),
                ]);
                return self.sequence(&statements, site);
            }
            _ if let Some((mut statements, call, is_negated)) = self.unwrapped(id, rewriting) => {
                if is_negated {
                    let minus_one = self.constant(Atom::whole(-1), site);
                    let opposite = self.with_variable(rewriting.sign, BinaryOp::Multiply, minus_one);
                    statements.push(self.assign(rewriting.sign, opposite));
                }
                statements.push(self.assign_constant(rewriting.is_wrapped, Atom::TRUE, site));
                statements.push(limits::with_stack(depth, || self.in_last_place(call, rewriting, depth + 1)));
                return self.sequence(&statements, site);
            }
            // The option is picked by the means of the body as it was written.
            Op::Choice(choice) => {
                let original = self.copy(id, 0);
                let option = self.add(Op::Pick, &[original], site);
                let body =
                    limits::with_stack(depth, || self.in_last_place(operands[1], rewriting, depth + 1));
                let statements = [self.assign(choice.variable, option), body];
                return self.sequence(&statements, site);
            }
            Op::Sequence => operands.len() - 1..operands.len(),
            Op::If | Op::Case(_) => 1..operands.len(),
            _ => return id,
        };
        for operand in &mut operands[last_places] {
            *operand = limits::with_stack(depth, || self.in_last_place(*operand, rewriting, depth + 1));
        }
        if matches!(op, Op::Sequence) {
            self.sequence(&operands, site)
        } else {
            self.add(op, &operands, site)
        }
    }

    /// If the node wraps a call as the rewriting allows: what adds its other terms to the sum so far,
    /// the operand with the call, and whether that is negated.
    fn unwrapped(&mut self, id: Id, rewriting: &Rewriting) -> Option<(Vec<Id>, Id, bool)> {
        let site = match (&self[id].op, rewriting.wrapping) {
            (_, Wrapping::Nothing) => return None,
            (_, Wrapping::Tested) => {
                return self.as_truth_test(id).map(|(call, is_negated)| (Vec::new(), call, is_negated));
            }
            (Op::Unary(UnaryOp::Negate), Wrapping::AddedOrSubtracted) => {
                return Some((Vec::new(), self[id].operands[0], true));
            }
            (Op::Chain(operators), _) if is_sum(operators) => self[id].site,
            _ => return None,
        };
        let mut terms: Vec<_> = self.terms(id).collect();
        let place = terms.iter().position(|&(_, term)| self[term].has_call)?;
        let (sign, call) = terms.remove(place);
        let is_movable = |&(_, term): &(_, Id)| {
            self[term].writes.is_empty()
                && self[term].touches.iter().all(|variable| !self[call].writes.contains(variable))
        };
        if sign != BinaryOp::Add && rewriting.wrapping == Wrapping::Added
            || !terms[place..].iter().all(is_movable)
        {
            return None;
        }
        let (operators, others): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
        let mut operands = vec![self.get(rewriting.sum, site)];
        operands.extend(others.into_iter().map(|term| self.signed(term, rewriting)));
        let longer = self.add(Op::Chain(operators), &operands, site);
        Some((vec![self.assign(rewriting.sum, longer)], call, sign != BinaryOp::Add))
    }
}
