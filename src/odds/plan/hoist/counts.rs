//! Counts a named pool before anything else reads it.
//!
//! A count is split off and leaves the pool lazy, but most other readings can only come last. So
//! `let pushed = reroll below 4 $p; sum $pushed - count 1 $p` is run with its count first.

use super::{Hoisted, Numeric};
use crate::odds::plan::{Id, Node, Op, Plan, Reading, Variable};
use crate::odds::query::Demand;
use crate::pool::TallyUse;

/// More counts than this tell so much of a pool that it may as well be listed.
const MOST_COUNTS: usize = 4;

/// Whether this reads a pool that is read again, where the two together need every one of its dice.
pub(super) fn lists_a_pool_in_use(node: &Node) -> bool {
    matches!(node.op, Op::Get(pool) if node.inputs.demand(pool) == Some(&Demand::Unordered))
        && !node.after.is_empty()
}

impl Plan {
    /// Moves counts out of `statements`, if the first of them would have to list the pool.
    pub(super) fn count_first(&mut self, statements: &[Id], numeric: &Numeric) -> Option<Hoisted> {
        let mut pools = Vec::new();
        self.search(&statements[..1], |id| {
            pools.extend(self.as_variable(id).filter(|_| lists_a_pool_in_use(&self[id])));
            if self.counted_pool(id).is_some() { Vec::new() } else { self.run_once(id) }
        });
        let mut hoisted = Hoisted { statements: Vec::new(), changed: Vec::new() };
        for pool in pools {
            for count in self.early_counts(statements, pool, numeric) {
                let (answer, Node { op, operands, site, .. }) = (self.variable(), self[count].clone());
                let early = self.add(op, &operands, site);
                hoisted.statements.push(self.assign(answer, early));
                (self[count].op, self[count].operands) = (Op::Get(answer), Default::default());
                hoisted.changed.push(count);
            }
        }
        Some(hoisted).filter(|it| !it.changed.is_empty())
    }

    fn counted_pool(&self, id: Id) -> Option<Variable> {
        let is_count = match &self[id].op {
            Op::Read(Reading::Known(query)) => query.only_counts,
            Op::Read(Reading::Tally(tally)) => tally.usage == TallyUse::Count,
            _ => false,
        };
        is_count.then(|| self.as_variable(self[id].operands[0])).flatten()
    }

    /// The counts of `pool` that would give the same before all of `statements`.
    fn early_counts(&self, statements: &[Id], pool: Variable, numeric: &Numeric) -> Vec<Id> {
        let mut counts = Vec::new();
        for (index, &statement) in self.while_unchanged(statements, &[pool]).iter().enumerate() {
            self.search(&[statement], |id| {
                let node = &self[id];
                if self.counted_pool(id) != Some(pool) {
                    return self.run_once(id);
                }
                let is_settled = self.while_unchanged(statements, &node.touches).len() > index;
                if is_settled && node.operands.iter().all(|&operand| numeric.cannot_fail(self, operand)) {
                    counts.push(id);
                }
                Vec::new()
            });
        }
        if counts.len() > MOST_COUNTS { Vec::new() } else { counts }
    }
}
