//! Recognises loops that count without end, whose states could never all be listed.

use std::rc::Rc;

use super::transition::Transitions;
use super::{Chain, never_ends};
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::engine::Engine;
use crate::odds::interner::Interner;
use crate::odds::table::Table;
use crate::odds::weight::Weight;

/// A search for a way out is given up after this many states, and all searches after this many.
const MOST_SEARCHED: usize = 4096;
const MOST_FAILURES: usize = 4;

/// The drifting counters: the place of each in a state, and its bounds.
fn drifts<W: Weight>(transitions: &Transitions<'_, W>) -> Vec<(usize, Option<(i64, i64)>)> {
    transitions
        .details
        .drifts
        .iter()
        .filter_map(|drift| Some((transitions.place(drift.variable)?, drift.bounds)))
        .collect()
}

/// A state that takes the same branches, with each counter as near to its bounds as that allows.
fn likeness(state: &[Atom], drifts: &[(usize, Option<(i64, i64)>)]) -> Vec<Atom> {
    let mut likeness = state.to_vec();
    for &(place, bounds) in drifts {
        if let Some(count) = state[place].small() {
            likeness[place] = Atom::whole(bounds.map_or(0, |(low, high)| count.clamp(low - 1, high + 1)));
        }
    }
    likeness
}

impl<W: Weight> Chain<'_, W> {
    /// Whether the way to `state` has a cycle that moved only counters that nothing looks at. It
    /// can be gone round any number of times, so there is no end of states.
    pub(super) fn counts_for_ever(&self, state: u32) -> bool {
        let mut unread = drifts(&self.transitions);
        unread.retain(|(_, bounds)| bounds.is_none());
        let mut seen = Interner::new(self.transitions.width());
        let mut lineage = self.graph.lineage(state).enumerate();
        !unread.is_empty()
            && lineage.any(|(step, state)| seen.intern(&likeness(self.graph.state(state), &unread)) < step)
    }
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// Makes those of `states` fail from which the loop certainly never ends.
    pub(super) fn mark_endless(&mut self, chain: &mut Chain<'p, W>, states: &[u32]) -> Result<()> {
        let drifts = drifts(&chain.transitions);
        let (mut traps, mut failures) = (Interner::new(chain.transitions.width()), 0);
        for &state in states {
            if drifts.is_empty() || failures == MOST_FAILURES {
                break;
            }
            let start = likeness(chain.graph.state(state), &drifts);
            if traps.find(&start).is_none() {
                let Some(trap) = self.trap(&mut chain.transitions, &start, &drifts)? else {
                    failures += 1;
                    continue;
                };
                (0..trap.len()).for_each(|number| _ = traps.intern(trap.get(number)));
            }
            let failing = Table::failing(self.fault(self.plan[chain.id].site, never_ends()));
            let table = chain.transitions.keep(Rc::new(failing), &mut self.meter)?;
            chain.graph.expand(state, table, &[], &mut self.meter)?;
        }
        Ok(())
    }

    /// The likenesses that `start` leads to, if they lead to nothing else.
    fn trap(
        &mut self,
        transitions: &mut Transitions<'p, W>,
        start: &[Atom],
        drifts: &[(usize, Option<(i64, i64)>)],
    ) -> Result<Option<Interner<Atom>>> {
        let (mut trap, mut successors) = (Interner::new(start.len()), Vec::new());
        // Depth first, since a way out usually lies at the far end of a count.
        let mut waiting = vec![trap.intern(start)];
        while let Some(number) = waiting.pop() {
            let state = trap.get(number).to_vec();
            let table = self.successors(transitions, &state, &mut successors)?;
            if !transitions.tables[table].leaks.is_empty() || trap.len() > MOST_SEARCHED {
                return Ok(None);
            }
            for successor in successors.chunks_exact(state.len()) {
                self.meter.spend(4)?;
                // A count beyond its bounds stands for all that are, unless it can turn back.
                let turns_back = drifts.iter().any(|&(place, bounds)| {
                    match (state[place].small(), successor[place].small()) {
                        (Some(now), Some(next)) => bounds
                            .is_some_and(|(low, high)| now > high && next < now || now < low && next > now),
                        _ => true,
                    }
                });
                if turns_back || transitions.is_exit(successor) {
                    return Ok(None);
                }
                let known = trap.len();
                trap.intern(&likeness(successor, drifts));
                waiting.extend(known..trap.len());
            }
        }
        Ok(Some(trap))
    }
}
