//! Looks ahead in a slow chain, by walking through it as rolls would go.

use super::Chain;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::engine::Engine;
use crate::odds::foresight::{Pace, Scout, Stopwatch};
use crate::odds::meter::Meter;
use crate::odds::weight::Weight;

/// A chain leaves unlikely states unexplored, so a scout counts none that it comes to with less than this chance.
const LEAST_CHANCE: f64 = 1e-4;
/// A loop may be endless, and many short walks tell more of its states than a few long ones.
const SHORT_WALK: usize = 200;
/// A variable drifts if it goes further than ever in most stretches of a walk, and in at least so many.
const LEAST_STRETCHES: usize = 8;

/// What a scout counts: whichever has taken most of the work. Many states may share the distribution of a stage,
/// so a loop that is slow at first may be quick once it has them all.
#[derive(Clone, Copy)]
enum Counted {
    States,
    Distributions,
}

/// A variable that moves steadily one way, as a count of rounds or a long life does. The chain has to follow it as far
/// as a walk has, so it measures the chain's progress.
struct Drift {
    /// Its place in a state, its value where the walk began, and 1 or -1 for its direction.
    place: usize,
    start: i64,
    sign: i64,
    /// How far the chain has followed it.
    furthest: i64,
    pace: Pace,
}

/// Times a chain.
pub(super) struct Watch {
    /// How many states have been explored, with those that were shed.
    explored: usize,
    of_states: Stopwatch,
    of_distributions: Stopwatch,
    drift: Option<Drift>,
}

impl Watch {
    pub(super) fn new(meter: &Meter<'_>) -> Self {
        let [of_states, of_distributions] = [(); 2].map(|()| Stopwatch::new(meter));
        Self { explored: 0, of_states, of_distributions, drift: None }
    }

    /// Starts timing afresh, after work that was not the chain's own.
    pub(super) fn restart(&mut self, meter: &Meter<'_>) {
        *self = Self { explored: self.explored, ..Self::new(meter) };
    }
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// Counts one more explored state, and refuses the chain if it shows that it cannot end in time.
    #[inline]
    pub(super) fn note_expansion(&mut self, chain: &mut Chain<'p, W>, state: u32) -> Result<()> {
        let Chain { watch, transitions, started, graph, .. } = chain;
        watch.explored += 1;
        if let Some(Drift { place, start, sign, furthest, pace }) = &mut watch.drift
            && let Some(value) = graph.state(state)[*place].small()
        {
            *furthest = (*furthest).max((value - *start) * *sign);
            pace.check(*furthest as usize, &mut self.meter)?;
        }
        let (counted, stopwatch, done) = if 2 * transitions.working_steps > self.meter.steps() - *started {
            (Counted::Distributions, &mut watch.of_distributions, transitions.worked_out)
        } else {
            (Counted::States, &mut watch.of_states, watch.explored)
        };
        let Some(mut scout) = Scout::if_due(stopwatch, done, &self.meter) else { return Ok(()) };
        let drift = match counted {
            Counted::States => self.find_drift(&mut scout, chain, state)?,
            Counted::Distributions => None,
        };
        self.count_states(scout, counted, chain)?;
        if let Some((place, start, distance)) = drift {
            let pace = Pace::new(distance.unsigned_abs() as usize, &self.meter);
            chain.watch.drift = Some(Drift { place, start, sign: distance.signum(), furthest: 0, pace });
        }
        Ok(())
    }

    /// Takes one long walk from a state. If a variable drifts, gives its place, its first value and how far it moved.
    fn find_drift(
        &mut self,
        scout: &mut Scout,
        chain: &mut Chain<'p, W>,
        from: u32,
    ) -> Result<Option<(usize, i64, i64)>> {
        let (mut state, mut successors) = (chain.graph.state(from).to_vec(), Vec::new());
        let (mut stretches, steps_kept) = (vec![state.clone()], scout.steps_left(&self.meter) * 2 / 3);
        for step in 1.. {
            if scout.steps_left(&self.meter) <= steps_kept
                || self.walk_on(scout, chain, &mut state, &mut successors)?.is_none()
            {
                break;
            }
            stretches.extend((step % SHORT_WALK == 0).then(|| state.clone()));
        }
        let drift = |place: usize| {
            let values: Vec<_> = stretches.iter().map(|state| state[place].small()).collect::<Option<_>>()?;
            let (start, distance) = (values[0], values[values.len() - 1] - values[0]);
            let (mut furthest, mut records) = (0, 0);
            for moved in values.iter().map(|value| (value - start) * distance.signum()) {
                records += usize::from(moved > furthest);
                furthest = furthest.max(moved);
            }
            (records >= LEAST_STRETCHES.max(values.len() * 3 / 4)).then_some((place, start, distance))
        };
        Ok((0..state.len()).find_map(drift))
    }

    /// Takes short walks, from where the chances stood at the latest update.
    fn count_states(&mut self, mut scout: Scout, counted: Counted, chain: &mut Chain<'p, W>) -> Result<()> {
        let (mut left, mut running_totals) = (0.0, Vec::new());
        for (state, chance) in (0..).zip(&chain.flow.arrivals) {
            left += if chain.transitions.is_exit(chain.graph.state(state)) { 0.0 } else { *chance };
            running_totals.push(left);
        }
        let (mut successors, width) = (Vec::new(), chain.transitions.width());
        while left > LEAST_CHANCE && scout.next_walk(&mut self.meter)? {
            let share = scout.share() * left;
            let mut state =
                chain.graph.state(running_totals.partition_point(|&total| total < share) as u32).to_vec();
            for _ in 0..SHORT_WALK {
                if !scout.has_time(&self.meter) {
                    break;
                }
                let Some(number) = self.walk_on(&mut scout, chain, &mut state, &mut successors)? else {
                    break;
                };
                let distribution = chain.transitions.distributions[number].clone();
                self.meter.spend(distribution.len() as u64)?;
                // Working out the successors is the dear part, so the walk sees them all.
                for (successor, chance) in successors.chunks_exact(width).zip(&distribution.weights) {
                    if chance.to_f64() > LEAST_CHANCE
                        && let Some(stage) = self.next_stage(&mut chain.transitions, successor)?
                    {
                        match counted {
                            Counted::States => scout.visit(successor),
                            Counted::Distributions => scout.visit((stage, &chain.transitions.key)),
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Moves `state` to one of its `successors` at random, and gives the number of their distribution.
    /// `None` if the loop has ended there, or if the roll fails or is among the unexplored.
    fn walk_on(
        &mut self,
        scout: &mut Scout,
        chain: &mut Chain<'p, W>,
        state: &mut [Atom],
        successors: &mut Vec<Atom>,
    ) -> Result<Option<usize>> {
        if chain.transitions.is_exit(state) {
            return Ok(None);
        }
        let number = self.successors(&mut chain.transitions, state, successors)?;
        let (weights, mut share) = (&chain.transitions.distributions[number].weights, scout.share());
        self.meter.spend(1 + weights.len() as u64)?;
        let taken = weights.iter().position(|chance| {
            share -= chance.to_f64();
            share < 0.0
        });
        let Some(taken) = taken else { return Ok(None) };
        state.copy_from_slice(&successors[taken * state.len()..][..state.len()]);
        Ok(Some(number))
    }
}
