//! Reads short slices element by element where many of them overlap, as `$flips[$i..$i + 4]` does for each `i`.
//!
//! Each element is then forgotten after its last slice. Read together, the slices would keep an answer each.

use super::slices::is_summary;
use super::{Id, Op, Plan, Variable};
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::QueryId;

const LONGEST_WINDOW: i64 = 8;
/// Fewer slices than this are as quickly read together.
const FEWEST_WINDOWS: usize = 5;

/// A short slice of a named pool, of which only some answers are wanted.
struct Window {
    id: Id,
    pool: Variable,
    from: i64,
    to: i64,
}

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn list_windows(&mut self, atoms: &mut Atoms) -> bool {
        let mut windows = Vec::from_iter((0..self.len()).filter_map(|id| self.as_window(Id(id))));
        windows.sort_by_key(|window| (window.pool, window.from));
        // The sum of symbol dice has every field of their die, which the elements alone do not know.
        let has_symbol_dice =
            !atoms.are_numeric() && self.nodes.iter().any(|it| matches!(it.op, Op::Dice(..)));
        let needs_kinds =
            |it: &Window| has_symbol_dice && self[it.id].demand.queries().contains(&QueryId::SUM);
        let runs = windows.chunk_by(|a, b| a.pool == b.pool && b.from <= a.to).filter(|run| {
            run.len() >= FEWEST_WINDOWS
                && run[0].from < run[run.len() - 1].from
                && self.always_holds_list(run[0].pool)
                && !run.iter().any(needs_kinds)
        });
        let listed = Vec::from_iter(runs.flatten());
        for &&Window { id, pool, from, to } in &listed {
            let site = self[id].site;
            let element = |position| {
                let list = self.get(pool, site);
                self.read(atoms.element_query(position), list, site)
            };
            let elements = (from..=to).map(element).collect();
            (self[id].op, self[id].operands) = (Op::Totals, elements);
        }
        !listed.is_empty()
    }

    fn as_window(&self, id: Id) -> Option<Window> {
        let (pool, from, to) = self.as_fixed_slice(id)?;
        let is_short = from > 0 && (0..LONGEST_WINDOW).contains(&(to - from));
        (is_short && is_summary(&self[id].demand)).then_some(Window { id, pool, from, to })
    }

    /// A value that is no list cannot be sliced, so its slices cannot become elements.
    pub(super) fn always_holds_list(&self, pool: Variable) -> bool {
        let gives_list = |change: Id| {
            let value = self.path_to_result(change).last().map(|value| &self[value].op);
            value.is_some_and(|op| op.is_pool() || matches!(op, Op::For(_) | Op::Constant(Atom::UNSET)))
        };
        let mut changes = self.all_touching(pool).filter(|&it| self.changes_itself(it, pool));
        !self.is_set_outside(pool) && changes.all(|it| matches!(self[it].op, Op::Set(_)) && gives_list(it))
    }
}
