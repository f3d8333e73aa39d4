//! Works parts of later statements out early, where that lets the engine forget more, sooner.
//!
//! A part may move even out of a branch that is not taken, so only what cannot fail is moved.

mod counts;
mod maps;
mod reductions;

use self::reductions::Origins;
use super::numeric::Numeric;
use super::{Id, Op, Plan, Variable};
use crate::error::Result;
use crate::odds::atom::Atoms;
use crate::odds::meter::Meter;

/// How many statements are searched for parts to move. Without a bound the search would be quadratic.
const LOOK_AHEAD: usize = 200;

/// What one move did.
struct Hoisted {
    /// The new statements, which go before the first that was searched.
    statements: Vec<Id>,
    /// The nodes that now read the results of those.
    changed: Vec<Id>,
}

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn hoist(&mut self, atoms: &Atoms, meter: &mut Meter<'_>) -> Result<bool> {
        let has_pools = self.nodes.iter().any(counts::needs_whole_pool);
        let has_reductions = self.nodes.iter().any(reductions::may_join_variables);
        if !has_pools && !has_reductions {
            return Ok(false);
        }
        let (numeric, origins) = (Numeric::of(self, atoms), Origins::of(self));
        let counted =
            has_pools && self.hoist_all(meter, |plan, rest| plan.count_first(rest, &numeric, atoms))?;
        let interleaved = has_reductions
            && self.hoist_all(meter, |plan, rest| plan.interleave(rest, &numeric, &origins))?;
        Ok(counted || interleaved)
    }

    /// Offers `hoist` each statement of every sequence, with those that follow it.
    fn hoist_all(
        &mut self,
        meter: &mut Meter<'_>,
        hoist: impl Fn(&mut Self, &[Id]) -> Option<Hoisted>,
    ) -> Result<bool> {
        let mut spent = Ok(());
        let has_changed = self.rewrite(&mut |plan, sequence| {
            if !matches!(plan[sequence].op, Op::Sequence) || spent.is_err() {
                return false;
            }
            let old = plan[sequence].operands.clone();
            let mut new = Vec::with_capacity(old.len());
            for (start, &statement) in old.iter().enumerate() {
                let rest = &old[start..old.len().min(start + LOOK_AHEAD)];
                spent = meter.spend(rest.iter().map(|&later| plan[later].touches.len() as u64).sum());
                if spent.is_err() {
                    return false;
                }
                if let Some(Hoisted { statements, changed }) = hoist(plan, rest) {
                    new.extend(statements);
                    for &later in rest {
                        plan.rewrite_below(later, &mut |_, id| changed.contains(&id), 0);
                    }
                }
                new.push(statement);
            }
            plan[sequence].operands = new.into();
            plan[sequence].operands.len() > old.len()
        });
        spent.map(|()| has_changed)
    }

    /// The first of `statements`, up to one that assigns any of `variables`.
    fn while_unchanged<'a>(&self, statements: &'a [Id], variables: &[Variable]) -> &'a [Id] {
        let assigns = |&statement: &Id| self[statement].writes.iter().any(|it| variables.contains(it));
        &statements[..statements.iter().position(assigns).unwrap_or(statements.len())]
    }

    /// Goes through `roots` in the order written. `visit` gives the nodes to go on to, which are
    /// usually those that a node runs once.
    fn search(&self, roots: &[Id], mut visit: impl FnMut(Id) -> Vec<Id>) {
        let mut waiting: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(id) = waiting.pop() {
            if !self[id].touches.is_empty() {
                waiting.extend(visit(id).into_iter().rev());
            }
        }
    }
}
