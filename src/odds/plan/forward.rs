//! Hands a pool unrolled to the next statement, if that is all that reads it.
//!
//! So `40d10; reroll 1; sum` costs what `sum reroll 1 40d10` does, and no list is ever made.

use super::{Change, Id, Op, Plan, Variable};
use crate::odds::atom::Atom;
use crate::odds::query::Step;

impl Plan {
    /// Says whether any pool was moved.
    pub(super) fn forward_pools(&mut self) -> bool {
        let mut has_moved = false;
        for sequence in (0..self.len()).map(Id) {
            if !matches!(self[sequence].op, Op::Sequence) {
                continue;
            }
            // The latest statement that is more than a message, and the variable that it fills.
            let mut giver: Option<(usize, Variable)> = None;
            for index in 0..self[sequence].operands.len() {
                let statement = self[sequence].operands[index];
                if self.as_constant(statement).is_some() {
                    continue;
                }
                let filled = self.only_listed_output(statement);
                if let Some((earlier, variable)) = giver
                    && let Some(pool) = self.bound_pool(self[sequence].operands[earlier])
                    && let Some(taker) = self.with_pool(statement, variable, pool)
                {
                    self[sequence].operands[earlier] = self.constant(Atom::ZERO, self[pool].site);
                    self[sequence].operands[index] = taker;
                    has_moved = true;
                }
                giver = filled.map(|variable| (index, variable));
            }
        }
        has_moved
    }

    fn only_listed_output(&self, statement: Id) -> Option<Variable> {
        let mut outputs = self[statement].outputs.iter();
        match (outputs.next(), outputs.next()) {
            (Some((variable, demand)), None) if demand.keeps_elements() => Some(variable),
            _ => None,
        }
    }

    /// The pool that a statement does nothing but bind.
    fn bound_pool(&self, mut id: Id) -> Option<Id> {
        while let Op::Set(_) = self[id].op {
            id = self[id].operands[0];
        }
        (self[id].op.is_pool() && self[id].writes.is_empty()).then_some(id)
    }

    /// The statement with `pool` in place of the variable, if reading that for the last time is
    /// the first thing that it does.
    fn with_pool(&mut self, statement: Id, variable: Variable, pool: Id) -> Option<Id> {
        let (mut path, mut id) = (Vec::new(), statement);
        loop {
            match self[id].op {
                Op::Get(read) if read == variable && self[id].is_last_use => break,
                Op::Set(_)
                | Op::Unary(_)
                | Op::Chain(_)
                | Op::Elements
                | Op::Modify(_)
                | Op::View(_)
                | Op::Read(_)
                | Op::Tally { .. } => path.push(id),
                _ => return None,
            }
            id = *self[id].operands.first()?;
        }
        Some(path.into_iter().rev().fold(pool, |first, id| {
            let (mut operands, site) = (self[id].operands.clone(), self[id].site);
            operands[0] = first;
            let op = match self[id].op.clone() {
                op if !self[first].op.is_pool() => op,
                Op::View(Step::Sort(end)) => Op::Modify(Change::Sort(end)),
                Op::View(Step::Select(selection, count)) => {
                    operands.push(self.constant(Atom::whole(count as i64), site));
                    Op::Modify(Change::Select(selection))
                }
                op => op,
            };
            self.add(op, &operands, site)
        }))
    }
}
