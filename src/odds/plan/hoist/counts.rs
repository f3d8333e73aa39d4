//! Counts a named pool, and finds its extremes, before anything else reads it.
//!
//! Those are split off and leave the pool lazy, but most other readings can only come last. So
//! `let pushed = reroll below 4 $p; sum $pushed - count 1 $p` is run with its count first.

use super::{Hoisted, Numeric};
use crate::odds::atom::{Atom, Atoms};
use crate::odds::plan::{Id, ListReading, Node, Op, Plan, Variable};
use crate::odds::query::QueryId;
use crate::pool::TallyUse;

/// More readings than this tell so much of a pool that it may as well be listed.
const MOST_READINGS: usize = 4;

/// Whether this reads a named pool that is read again later, so that every one of its dice would have to be listed.
pub(super) fn needs_whole_pool(node: &Node) -> bool {
    matches!(node.op, Op::Get(pool) if node.inputs.demand(pool).is_some_and(|it| it.keeps_elements() && !it.needs_order()))
        && !node.after.is_empty()
}

impl Plan {
    /// Moves counts and extremes out of `statements`, if the first of them would have to list the pool.
    pub(super) fn count_first(
        &mut self,
        statements: &[Id],
        numeric: &Numeric,
        atoms: &Atoms,
    ) -> Option<Hoisted> {
        let mut pools = Vec::new();
        self.search(&statements[..1], |id| {
            pools.extend(self.as_variable(id).filter(|_| needs_whole_pool(&self[id])));
            if self.splittable_pool(id, atoms).is_some() || matches!(self[id].op, Op::Split(..)) {
                Vec::new()
            } else {
                self[id].run_once().to_vec()
            }
        });
        let mut hoisted = Hoisted { statements: Vec::new(), changed: Vec::new() };
        for pool in pools {
            for reading in self.early_readings(statements, pool, numeric, atoms) {
                hoisted.statements.push(self.read_early(reading, pool, atoms));
                hoisted.changed.push(reading);
            }
        }
        Some(hoisted).filter(|it| !it.changed.is_empty())
    }

    /// The statement that makes a reading early. In its old place, the answer is fetched.
    fn read_early(&mut self, reading: Id, pool: Variable, atoms: &Atoms) -> Id {
        let (answer, Node { op, operands, site, .. }) = (self.variable(), self[reading].clone());
        let (mut early, mut late) = (self.add(op.clone(), &operands, site), self.get(answer, site));
        // An empty pool has no extreme, and that must fail only where it was asked for.
        if is_extreme(&op, atoms) {
            let (whole, unset) = (self.get(pool, site), self.constant(Atom::UNSET, site));
            let size = self.read(QueryId::SIZE, whole, site);
            early = self.add(Op::If, &[size, early, unset], site);
            let (tested, empty) = (self.get(answer, site), self.add(Op::Totals, &[], site));
            let branch = [self.add(Op::IsUnset, &[tested], site), self.add(op, &[empty], site), late];
            late = self.add(Op::If, &branch, site);
        }
        (self[reading].op, self[reading].operands) = (self[late].op.clone(), self[late].operands.clone());
        self.assign(answer, early)
    }

    /// The pool that a node reads, if the answer can be split off it.
    fn splittable_pool(&self, id: Id, atoms: &Atoms) -> Option<Variable> {
        let can_split = match &self[id].op {
            Op::Read(ListReading::Known(query)) if query.only_counts => true,
            Op::Read(ListReading::Tally(_, tally)) => tally.usage == TallyUse::Count,
            op => is_extreme(op, atoms),
        };
        can_split.then(|| self.as_variable(self[id].operands[0])).flatten()
    }

    /// The readings of `pool` that can be split off, and would give the same before all of `statements`.
    fn early_readings(&self, statements: &[Id], pool: Variable, numeric: &Numeric, atoms: &Atoms) -> Vec<Id> {
        let mut readings = Vec::new();
        for (index, &statement) in self.while_unchanged(statements, &[pool]).iter().enumerate() {
            self.search(&[statement], |id| {
                let node = &self[id];
                if self.splittable_pool(id, atoms) != Some(pool) {
                    // What is the same in every pass of a `for` can be read before it.
                    return if let Op::For(_) = node.op {
                        node.operands.to_vec()
                    } else {
                        self[id].run_once().to_vec()
                    };
                }
                let is_settled = self.while_unchanged(statements, &node.touches).len() > index;
                if is_settled && node.operands.iter().all(|&operand| numeric.cannot_fail(self, operand)) {
                    readings.push(id);
                }
                Vec::new()
            });
        }
        if readings.len() > MOST_READINGS { Vec::new() } else { readings }
    }
}

fn is_extreme(op: &Op, atoms: &Atoms) -> bool {
    matches!(*op, Op::Read(ListReading::Known(id)) if atoms.query(id).extreme().is_some())
}
