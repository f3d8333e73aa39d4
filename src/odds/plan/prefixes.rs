//! Reads ever longer starts of one pool, as `sum $steps[1..$i]` does for each `i`, by a running total.
//!
//! Each element is then forgotten once it is taken in. Read together, the slices would keep an answer each.

use rustc_hash::FxHashMap;

use super::{Id, ListReading, Op, Plan, Variable};
use crate::odds::atom::Atoms;
use crate::odds::query::QueryId;
use crate::pool::Modifier;
use crate::value::{BinaryOp, UnaryOp};

/// Fewer slices than this are as quickly read together.
const FEWEST_PREFIXES: usize = 4;

/// One question, put to slices of a pool that all start at one position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Series {
    pool: Variable,
    from: i64,
    query: QueryId,
    /// Takes the answer for one more element in.
    operator: BinaryOp,
}

/// A node that puts that question.
struct Prefix {
    id: Id,
    /// The place of its statement in the sequence.
    statement: usize,
    to: i64,
}

impl Plan {
    pub(super) fn run_along_prefixes(&mut self, atoms: &mut Atoms) {
        if !self.nodes.iter().any(|it| matches!(it.op, Op::Modify(Modifier::Slice(..)))) {
            return;
        }
        let has_given = self.nodes.iter().any(|node| matches!(node.op, Op::Reject));
        self.rewrite(&mut |plan, id| {
            let Op::Sequence = plan[id].op else { return false };
            let mut statements = Vec::from_iter(plan[id].operands.iter().map(|&it| vec![it]));
            let found = plan.prefixes(id, has_given, atoms);
            for (series, prefixes) in &found {
                let mut so_far = None;
                for (index, prefix) in prefixes.iter().enumerate() {
                    let first = if index == 0 { series.from } else { prefixes[index - 1].to + 1 };
                    for position in first..=prefix.to {
                        let step = plan.take_in_element(*series, position, &mut so_far, prefix.id, atoms);
                        let before = &mut statements[prefix.statement];
                        before.insert(before.len() - 1, step);
                    }
                    so_far.into_iter().for_each(|total| plan.make_leaf(prefix.id, Op::Get(total)));
                }
            }
            if !found.is_empty() {
                plan[id].operands = statements.concat().into();
                plan.derive_all_effects(id);
            }
            !found.is_empty()
        });
    }

    /// The statement that gives the answer up to `position` a new variable, which becomes `so_far`.
    fn take_in_element(
        &mut self,
        Series { pool, query, operator, .. }: Series,
        position: i64,
        so_far: &mut Option<Variable>,
        at: Id,
        atoms: &mut Atoms,
    ) -> Id {
        let (site, element) = (self[at].site, atoms.element_query(position));
        let mut value = self.get(pool, site);
        for query in [element, query] {
            value = self.read(query, value, site);
        }
        if let Some(earlier) = *so_far {
            let earlier = self.get(earlier, site);
            value = self.binary(operator, &[earlier, value], site);
        }
        let total = *so_far.insert(self.variable());
        self.assign(total, value)
    }

    /// The series in a sequence whose slices grow from one statement to the next, while their pool stays as it is.
    fn prefixes(&self, sequence: Id, has_given: bool, atoms: &Atoms) -> Vec<(Series, Vec<Prefix>)> {
        let statements = &self[sequence].operands;
        let mut found = FxHashMap::<_, Vec<_>>::default();
        for (statement, &root) in statements.iter().enumerate() {
            let mut waiting = vec![root];
            while let Some(id) = waiting.pop() {
                if let Some((series, to)) = self.as_prefix(id, atoms) {
                    found.entry(series).or_default().push(Prefix { id, statement, to });
                    continue;
                }
                // A slice after a branch or a `given` may lie beyond the pool, and must not fail unless it is reached.
                let operands = match self[id].op {
                    Op::If | Op::Case(_) => &self[id].operands[..1],
                    Op::Attempt | Op::Sequence if has_given => &[],
                    _ => self[id].run_once(),
                };
                waiting.extend(operands.iter().rev().filter(|&&it| !self[it].touches.is_empty()));
            }
        }
        let mut found = Vec::from_iter(found.into_iter().filter(|(Series { pool, .. }, prefixes)| {
            let span = &statements[prefixes[0].statement..=prefixes[prefixes.len() - 1].statement];
            prefixes.len() >= FEWEST_PREFIXES
                && prefixes.is_sorted_by_key(|prefix| prefix.to)
                && prefixes[prefixes.len() - 1].to <= self.len() as i64
                && self.always_holds_list(*pool)
                && span.iter().all(|&statement| !self.changes_within(statement, *pool))
        }));
        found.sort_by_cached_key(|(_, prefixes)| prefixes[0].id.0);
        found
    }

    fn as_prefix(&self, id: Id, atoms: &Atoms) -> Option<(Series, i64)> {
        let query = match self[id].op {
            Op::Read(ListReading::Known(query)) => query,
            Op::Unary(UnaryOp::Total) => QueryId::SUM,
            _ => return None,
        };
        let adds_up = query == QueryId::SUM || query.only_counts;
        let operator = if adds_up { BinaryOp::Add } else { atoms.query(query).extreme_operator()? };
        (query.only_counts || atoms.sums_are_safe()).then_some(())?;
        let (pool, from, to) = self.as_fixed_slice(self[id].operands[0])?;
        (1..=to).contains(&from).then_some((Series { pool, from, query, operator }, to))
    }
}
