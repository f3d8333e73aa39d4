//! Finds the readings of a named pool that can be split off it, so that the rest stays unrolled.

use rustc_hash::FxHashMap;

use super::{Id, ListReading, Op, Plan, Sight, Variable, Variables};
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::meter::Meter;
use crate::odds::query::{Demand, ListChange, Query, Reader};
use crate::pool::{Measure, Modifier, Step};

/// Up to this many counts of a pool are better split off it than worked out together with a reroll.
const FEW_COUNTS: usize = 2;
/// With more other queries than this, a slice is split off its pool instead of being read together with them.
const MANY_QUERIES: usize = 4;

struct Search<'a> {
    atoms: &'a Atoms,
    sights: FxHashMap<Id, Sight>,
    /// Options, and the variables that an enclosing loop rolls before it starts. They leave nothing to split.
    rolled: Variables,
    /// The pools that have been split so far.
    split: Variables,
    splits: Vec<(Id, Op)>,
}

impl Plan {
    /// Lets a count, an extreme, an element, a slice or what a loop sees be split off a pool that is wanted later.
    /// Once a count is not wanted any more, pools that differ only in it are one again.
    pub(super) fn split_pools(&mut self, atoms: &mut Atoms, meter: &mut Meter<'_>) -> Result<bool> {
        let sights = self.merge_cards(atoms, meter)?;
        let mut search =
            Search { atoms, sights, rolled: Variables::new(), split: Variables::new(), splits: Vec::new() };
        self.roots().into_iter().for_each(|root| self.find_splits(root, &mut search, 0));
        let has_splits = !search.splits.is_empty();
        for (id, split) in search.splits {
            match self[id].op {
                Op::For(_) => self[id].operands[0] = self.add(split, &[self[id].operands[0]], self[id].site),
                Op::View(ListChange::Step(Step::Select(_, count))) => {
                    let count = self.constant(Atom::whole(count.min(limits::DICE) as i64), self[id].site);
                    self[id].operands.push(count);
                    self[id].op = split;
                }
                _ => self[id].op = split,
            }
        }
        Ok(has_splits && self.rewrite(&mut |plan, id| matches!(plan[id].op, Op::Split(..))))
    }

    fn find_splits(&self, id: Id, search: &mut Search<'_>, depth: usize) {
        let (node, outside) = (&self[id], search.rolled.len());
        if node.touches.is_empty() {
            return;
        }
        if let Some((pool, reading)) = self.as_split(id, search).filter(|(it, _)| !search.rolled.contains(it))
        {
            let sight = search.sights.get(&id).cloned().unwrap_or_default();
            search.split.extend((!search.split.contains(&pool)).then_some(pool));
            search.splits.push((id, Op::Split(pool, reading, sight)));
        }
        let (once, others) =
            node.operands.split_at(if let Op::Attempt = node.op { 0 } else { node.run_once().len() });
        once.iter()
            .for_each(|&operand| limits::with_stack(depth, || self.find_splits(operand, search, depth + 1)));
        if node.op.repeats() {
            let is_split = |read| self.as_split(read, search).is_some();
            let rolled = node.shared.iter().filter(|&&pool| !self.may_stay_lazy(id, pool, is_split));
            search.rolled.extend(rolled.copied().collect::<Variables>());
        }
        // An option has no dice left to roll.
        if let (Op::Choice(choice), &[_, body]) = (&node.op, others)
            && !self[body].writes.contains(&choice.variable)
        {
            search.rolled.push(choice.variable);
        }
        for &operand in others {
            limits::with_stack(depth, || self.find_splits(operand, search, depth + 1));
        }
        search.rolled.truncate(outside);
    }

    /// The pool that a node reads and what it asks, if that is worth splitting off.
    fn as_split(&self, id: Id, search: &Search<'_>) -> Option<(Variable, ListReading)> {
        let node = &self[id];
        let (&list, others) = node.operands.split_first()?;
        let pool = self.as_variable(list)?;
        let later = node.after.demand(pool)?;
        let reading = match &node.op {
            _ if others.iter().any(|&operand| self[operand].touches.contains(&pool)) => return None,
            Op::For(details)
                if !details.sight.is_whole() && !self[list].demand.needs_order() && !later.needs_order() =>
            {
                ListReading::Classes(details.sight.clone())
            }
            _ if !node.writes.is_empty() => return None,
            Op::Read(reading)
                if is_worth_splitting(reading, later, search.split.contains(&pool), search.atoms) =>
            {
                reading.clone()
            }
            Op::Modify(Modifier::Slice(..)) if !node.demand.needs_order() => ListReading::Slice,
            &Op::Modify(Modifier::Select(selection, _))
            | &Op::View(ListChange::Step(Step::Select(selection, _)))
                if self[list].demand == Demand::Unordered && !later.needs_order() =>
            {
                ListReading::Kept(selection)
            }
            // What else is asked of the pool is too much to be read together with the slice.
            Op::View(ListChange::Slice(..))
                if !node.demand.needs_order()
                    && (later.keeps_elements()
                        || later.queries().iter().filter(|it| !it.needs_order).count() > MANY_QUERIES) =>
            {
                ListReading::Slice
            }
            _ => return None,
        };
        Some((pool, reading))
    }

    /// Whether `id` is a `while` that only splits `pool`, adds to it, shortens it or rolls it anew. It then has no more
    /// states with the pool unrolled than rolled. `is_split` tells the readings that are about to become splits.
    pub(super) fn may_stay_lazy(&self, id: Id, pool: Variable, is_split: impl Fn(Id) -> bool) -> bool {
        let wanted = self.as_loop(id).and_then(|details| details.live_before.first()?.demand(pool));
        if !wanted.is_some_and(Demand::keeps_elements) {
            return false;
        }
        let is_other = |operand: &Id| self.as_variable(*operand) != Some(pool);
        let mut waiting = self[id].operands.to_vec();
        while let Some(id) = waiting.pop() {
            let node = &self[id];
            match &node.op {
                _ if !node.touches.contains(&pool) => {}
                Op::Get(_)
                | Op::Call { .. }
                | Op::Split(_, ListReading::Deal | ListReading::Reroll(_), _) => {
                    return false;
                }
                Op::For(_)
                    if let [list, body] = *node.operands
                        && !self[body].touches.contains(&pool) =>
                {
                    waiting.push(list)
                }
                op if op.repeats() => return false,
                op if matches!(op, Op::Split(..)) || is_split(id) => {
                    waiting.extend(node.operands.iter().copied().filter(is_other))
                }
                &Op::Set(own)
                    if own == pool
                        && matches!(
                            self[node.operands[0]].op,
                            Op::Elements | Op::Modify(Modifier::Slice(..))
                        ) =>
                {
                    waiting.extend(self[node.operands[0]].operands.iter().copied().filter(is_other));
                }
                _ => waiting.extend_from_slice(&node.operands),
            }
        }
        true
    }

    /// Where only sums over the dice are wanted of a pool both before and after a reroll, lets each die add to all at once.
    pub(super) fn split_rerolls(&mut self, atoms: &Atoms) -> bool {
        let is_by_die = |demand: &Demand| {
            !demand.keeps_elements()
                && !demand.queries().is_empty()
                && demand.queries().iter().all(|&id| atoms.query(id).is_by_die())
        };
        let split = |plan: &mut Self, id| {
            let (test, node) = (plan.as_reroll(id, atoms)?, &plan[id]);
            let pool = plan.as_variable(node.operands[0])?;
            let later =
                node.after.demand(pool).filter(|later| is_by_die(later) && is_by_die(&node.demand))?;
            if later.queries().len() <= FEW_COUNTS && later.queries().iter().all(|query| query.only_counts) {
                return None;
            }
            plan[id].op = Op::Split(pool, ListReading::Reroll(test), Sight::WHOLE);
            plan[id].operands.truncate(1);
            Some(())
        };
        atoms.sums_are_safe() && self.rewrite(&mut |plan, id| split(plan, id).is_some())
    }
}

/// Whether to split a reading off its pool, of which `later` is still wanted. If only one more answer is, the two are
/// quicker found by one fold, unless earlier splits have left the pool in many states that would each need one.
fn is_worth_splitting(reading: &ListReading, later: &Demand, was_split: bool, atoms: &Atoms) -> bool {
    let ListReading::Known(id) = reading else { return true };
    match atoms.query(*id) {
        Query { changes, reader: Reader::Element(_) }
            if matches!(changes[..], [ListChange::Step(Step::Sort(_))]) =>
        {
            *later == Demand::Unordered
        }
        Query { changes, .. } if !changes.iter().all(ListChange::is_filter) => false,
        Query { reader: Reader::Measure(Measure::Extreme(_)), .. } => later.keeps_elements(),
        query => {
            (id.only_counts || query.position().is_some())
                && (later.is_rich() || was_split && later.queries() != [*id])
        }
    }
}
