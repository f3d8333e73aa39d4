//! Turns a `for` that only adds to a variable into the sum of its passes. Those then depend on no earlier pass, so
//! the loop maps each face once.

use super::numeric::Numeric;
use super::{Id, Live, Op, Plan, Variable, is_sum};
use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::Demand;
use crate::value::{BinaryOp, UnaryOp};

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn make_sums_of_loops(&mut self, atoms: &Atoms) -> bool {
        let carries_one = |id: &Id| matches!(&self[*id].op, Op::For(details) if details.carried.len() == 1);
        let mut loops = Vec::from_iter(self.below(&self.roots()).into_iter().filter(carries_one));
        if loops.is_empty() {
            return false;
        }
        let numeric = Numeric::of(self, atoms);
        let mut changed = Vec::new();
        // An outer loop comes first, and takes along those within it.
        while let Some(id) = (!loops.is_empty()).then(|| loops.remove(0)) {
            let Some(total) = self.only_total_of(id, &numeric) else { continue };
            let (site, within) = (self[id].site, self.touching(id, total));
            loops.retain(|inner| !within.contains(inner));
            let passes = self.add(self[id].op.clone(), &self[id].operands.clone(), site);
            let operands = [self.get(total, site), self.addend(passes, total, 0)];
            let sum = self.binary(BinaryOp::Add, &operands, site);
            let assignment = self.assign(total, sum);
            self.overwrite(id, assignment);
            changed.push(id);
        }
        self.refresh(&changed)
    }

    /// The variable that a `for` adds to, if that is all that the loop is run for.
    fn only_total_of(&self, id: Id, numeric: &Numeric) -> Option<Variable> {
        let counter = self.counter_of_passes(id, numeric).filter(|it| it.operator == BinaryOp::Add)?;
        // Adding 0 would turn a truth into a number.
        let is_number = |set: Id| match &self[self[set].operands[0]].op {
            Op::Constant(value) => value.inline().is_some() || *value == Atom::UNSET,
            op => matches!(op, Op::Chain(operators) if is_sum(operators)),
        };
        let mut changes =
            self.all_touching(counter.variable).filter(|&it| self.changes_itself(it, counter.variable));
        (self.is_statement_loop(id, counter.variable)
            && !self.is_set_outside(counter.variable)
            && changes.all(|it| matches!(self[it].op, Op::Set(_)) && is_number(it)))
        .then_some(counter.variable)
    }

    /// Whether it is a `for` whose list of results is not read, and whose own lists have nothing to do with `total`.
    fn is_statement_loop(&self, id: Id, total: Variable) -> bool {
        matches!(self[id].op, Op::For(_))
            && self[id].demand == Demand::Nothing
            && self[id].run_once().iter().all(|&list| !self[list].touches.contains(&total))
    }

    /// A node that does all else that the statement `id` does, and yields what that would add to `total`.
    fn addend(&mut self, id: Id, total: Variable, depth: usize) -> Id {
        let (op, mut operands, site) = (self[id].op.clone(), self[id].operands.to_vec(), self[id].site);
        let touches = |it: &Id| self[*it].touches.contains(&total);
        let first_arm = match op {
            Op::Constant(_) => return self.constant(Atom::ZERO, site),
            _ if !touches(&id) => {
                let zero = self.constant(Atom::ZERO, site);
                return self.sequence(&[id, zero], site);
            }
            Op::Set(_) if let Some((_, old)) = self.as_update(id).filter(|it| it.0 == total) => {
                self.make_leaf(old, Op::Constant(Atom::ZERO));
                [old, operands[0]].into_iter().for_each(|node| self.derive_effects(node));
                return operands[0];
            }
            Op::If | Op::Case(_) if !touches(&operands[0]) => 1,
            Op::Sequence if !operands.iter().rev().skip(1).any(touches) => operands.len() - 1,
            Op::For(_) if self.is_statement_loop(id, total) => operands.len() - 1,
            _ => return self.with_own_total(id, total),
        };
        for arm in &mut operands[first_arm..] {
            *arm = limits::with_stack(depth, || self.addend(*arm, total, depth + 1));
        }
        match op {
            Op::For(mut details) => {
                details.carried = Live::default();
                let passes = self.add(Op::For(details), &operands, site);
                self.add(Op::Unary(UnaryOp::Total), &[passes], site)
            }
            Op::Sequence => self.sequence(&operands, site),
            op => self.add(op, &operands, site),
        }
    }

    /// The same for any statement: it adds to a new variable, which starts at 0.
    fn with_own_total(&mut self, id: Id, total: Variable) -> Id {
        let (own, site) = (self.variable_like(total), self[id].site);
        self.rename(&self.touching(id, total), total, own);
        let zero = self.constant(Atom::ZERO, site);
        let statements = [self.assign(own, zero), id, self.get(own, site)];
        self.sequence(&statements, site)
    }
}
