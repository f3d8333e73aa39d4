//! Turns a function that calls itself last into a loop, which has no limit on depth and can be solved exactly.
//!
//! A call that is only added to, as in `1 + .uses($s)`, counts as last: the loop carries the sum so far.

use super::{Id, Op, Plan, Site, Variable};
use crate::ir::LoopStart;
use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::value::BinaryOp;

/// The loop that one function is being turned into.
struct Rewriting {
    function: usize,
    goes_on: Variable,
    /// The sum so far and whether anything was added to it, if calls may be added to.
    sum: Option<(Variable, Variable)>,
    calls: usize,
    has_added: bool,
}

impl Plan {
    pub(super) fn make_loops_of_last_calls(&mut self, atoms: &Atoms) {
        for function in 0..self.functions.len() {
            // Adding in another order would change a text. Where calls remain, they share their work better as they are.
            let adding = self.as_loop_of(function, atoms.are_numeric()).filter(|&body| !self[body].has_call);
            if let Some(body) = adding.or_else(|| self.as_loop_of(function, false)) {
                self.functions[function].body = body;
            }
        }
    }

    fn as_loop_of(&mut self, function: usize, may_add: bool) -> Option<Id> {
        let body = self.functions[function].body;
        let site = self[body].site;
        let goes_on = self.variable();
        let result = self.variable();
        let sum = may_add.then(|| (self.variable(), self.variable()));
        let mut rewriting = Rewriting { function, goes_on, sum, calls: 0, has_added: false };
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
        let Some((sum, has_added)) = sum.filter(|_| rewriting.has_added) else {
            return Some(self.sequence(&[looping, value], site));
        };
        let terms = [self.get(sum, site), self.get(result, site)];
        let choice =
            [self.get(has_added, site), self.add(Op::Chain(vec![BinaryOp::Add]), &terms, site), value];
        let statements = [
            self.assign_constant(sum, Atom::ZERO, site),
            self.assign_constant(has_added, Atom::FALSE, site),
            looping,
            self.add(Op::If, &choice, site),
        ];
        Some(self.sequence(&statements, site))
    }

    fn assign_constant(&mut self, variable: Variable, atom: Atom, site: Site) -> Id {
        let constant = self.constant(atom, site);
        self.assign(variable, constant)
    }

    /// The node with each call in last place replaced by what starts the next pass.
    fn in_last_place(&mut self, id: Id, rewriting: &mut Rewriting, depth: usize) -> Id {
        let op = self[id].op.clone();
        let mut operands = self[id].operands.clone();
        let site = self[id].site;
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
            Op::Chain(operators) => {
                return self.added_to_last_call(id, operators, rewriting, depth).unwrap_or(id);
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

    /// For a sum of which one term is a call: adds the others to the sum so far, then goes on to the call.
    fn added_to_last_call(
        &mut self,
        id: Id,
        operators: &[BinaryOp],
        rewriting: &mut Rewriting,
        depth: usize,
    ) -> Option<Id> {
        let ((sum, has_added), site) = (rewriting.sum?, self[id].site);
        let mut terms: Vec<_> = [BinaryOp::Add]
            .into_iter()
            .chain(operators.iter().copied())
            .zip(self[id].operands.clone())
            .collect();
        let place = terms.iter().position(|&(_, term)| self[term].has_call)?;
        let (sign, call) = terms.remove(place);
        let is_sum = terms.iter().all(|(operator, _)| matches!(operator, BinaryOp::Add | BinaryOp::Subtract));
        let is_movable = |&(_, term): &(_, Id)| {
            self[term].writes.is_empty()
                && self[term].touches.iter().all(|variable| !self[call].writes.contains(variable))
        };
        if sign != BinaryOp::Add || !is_sum || !terms[place..].iter().all(is_movable) {
            return None;
        }
        let (operators, others): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
        let operands = [&[self.get(sum, site)], &*others].concat();
        let longer = self.add(Op::Chain(operators), &operands, site);
        rewriting.has_added = true;
        let statements = [
            self.assign(sum, longer),
            self.assign_constant(has_added, Atom::TRUE, site),
            limits::with_stack(depth, || self.in_last_place(call, rewriting, depth + 1)),
        ];
        Some(self.sequence(&statements, site))
    }
}
