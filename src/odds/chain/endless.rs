//! Recognises loops that count without end, whose states could never all be listed.

use std::rc::Rc;

use super::transition::Transitions;
use super::{Chain, never_ends};
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::Distribution;
use crate::odds::engine::Engine;
use crate::odds::interner::Interner;
use crate::odds::weight::Weight;

/// A search for a way out is given up after this many states, and all searches after this many.
const MOST_SEARCHED: usize = 4096;
const MOST_FAILURES: usize = 4;

/// The counters that are only compared with constants: the place of each in a state, and its bounds.
fn counters<W: Weight>(transitions: &Transitions<'_, W>) -> Vec<(usize, Option<(i64, i64)>)> {
    transitions
        .details
        .counters
        .iter()
        .filter_map(|counter| Some((transitions.place(counter.variable)?, counter.bounds)))
        .collect()
}

/// A state that takes the same branches, with each counter as near to its bounds as that allows.
fn representative(state: &[Atom], counters: &[(usize, Option<(i64, i64)>)]) -> Vec<Atom> {
    let mut representative = state.to_vec();
    for &(place, bounds) in counters {
        if let Some(count) = state[place].small() {
            representative[place] =
                Atom::whole(bounds.map_or(0, |(low, high)| count.clamp(low - 1, high + 1)));
        }
    }
    representative
}

/// How far beyond its bounds each counter is that has any, on average over some states with their chances.
/// `None` if the loop has other variables than counters.
pub(super) fn distances<'a, W: Weight>(
    transitions: &Transitions<'_, W>,
    states: impl Iterator<Item = (&'a [Atom], f64)> + Clone,
) -> Option<Vec<f64>> {
    let (counters, all) = (counters(transitions), states.clone().map(|(_, chance)| chance).sum::<f64>());
    let distance = |(place, (low, high)): (usize, (i64, i64))| {
        states.clone().try_fold(0.0, |sum, (state, chance)| {
            let count = state[place].small()?;
            Some(sum + chance / all * count.abs_diff(count.clamp(low, high)) as f64)
        })
    };
    (counters.len() == transitions.columns.len()).then_some(())?;
    counters.into_iter().filter_map(|(place, bounds)| Some((place, bounds?))).map(distance).collect()
}

impl<W: Weight> Chain<'_, W> {
    /// Whether the way to `state` has a cycle that moved only counters that nothing looks at. It
    /// can be gone round any number of times, so there is no end of states.
    pub(super) fn counts_for_ever(&self, state: u32) -> bool {
        let mut unread = counters(&self.transitions);
        unread.retain(|(_, bounds)| bounds.is_none());
        let mut seen = Interner::new(self.transitions.width());
        let mut lineage = self.graph.lineage(state).enumerate();
        !unread.is_empty()
            && lineage
                .any(|(step, state)| seen.intern(&representative(self.graph.state(state), &unread)) < step)
    }
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// Makes those of `states` fail from which the loop certainly never ends.
    pub(super) fn mark_endless(&mut self, chain: &mut Chain<'p, W>, states: &[u32]) -> Result<()> {
        let counters = counters(&chain.transitions);
        let (mut traps, mut failures) = (Interner::new(chain.transitions.width()), 0);
        for &state in states {
            if counters.is_empty() || failures == MOST_FAILURES {
                break;
            }
            let start = representative(chain.graph.state(state), &counters);
            if traps.find(&start).is_none() {
                let Some(trap) = self.trap(&mut chain.transitions, &start, &counters)? else {
                    failures += 1;
                    continue;
                };
                (0..trap.len()).for_each(|number| _ = traps.intern(trap.get(number)));
            }
            let failing = Distribution::failing(
                self.faults.number(self.plan[chain.id].site, never_ends(self.plan, chain.id)),
            );
            let distribution = chain.transitions.keep(Rc::new(failing), &mut self.meter)?;
            chain.graph.expand(state, distribution, &[], &mut self.meter)?;
        }
        Ok(())
    }

    /// The representatives that `start` leads to, if they lead to nothing else.
    fn trap(
        &mut self,
        transitions: &mut Transitions<'p, W>,
        start: &[Atom],
        counters: &[(usize, Option<(i64, i64)>)],
    ) -> Result<Option<Interner<Atom>>> {
        let (mut trap, mut successors) = (Interner::new(start.len()), Vec::new());
        // Depth first, since a way out usually lies at the far end of a count.
        let mut waiting = vec![trap.intern(start)];
        while let Some(number) = waiting.pop() {
            let state = trap.get(number).to_vec();
            let distribution = self.successors(transitions, &state, &mut successors)?;
            if !transitions.distributions[distribution].lost_mass.is_empty() || trap.len() > MOST_SEARCHED {
                return Ok(None);
            }
            for successor in successors.chunks_exact(state.len()) {
                self.meter.spend(4)?;
                // A count beyond its bounds stands for all that are, unless it can turn back.
                let turns_back = counters.iter().any(|&(place, bounds)| {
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
                trap.intern(&representative(successor, counters));
                waiting.extend(known..trap.len());
            }
        }
        Ok(Some(trap))
    }
}
