//! Looks ahead in a slow chain, by walking through it as rolls would go.

use super::Chain;
use super::endless::distances;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::engine::Engine;
use crate::odds::foresight::{Pace, Scout, Stopwatch, Tail};
use crate::odds::meter::Meter;
use crate::odds::weight::Weight;

/// A chain leaves unlikely states unexplored, so a scout counts none that it comes to with less than this chance.
const LEAST_CHANCE: f64 = 1e-4;
/// A loop may be endless, and many short walks tell more of its states than a few long ones.
const SHORT_WALK: usize = 200;
/// A variable drifts if it goes further than ever in most stretches of a walk, and in at least so many.
const LEAST_STRETCHES: usize = 8;
/// Each such stretch is taken to have this share of the states that short walks find in the first.
const SHARE_OF_FIRST: f64 = 0.25;
/// A scout keeps this much of the distributions that it works out.
const SCOUTED_BYTES: usize = 64 << 20;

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
    /// The stretches of the walk in which it went further than ever.
    stretches: usize,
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
    tail: Tail,
}

impl Watch {
    pub(super) fn new(meter: &Meter<'_>) -> Self {
        let [of_states, of_distributions] = [(); 2].map(|()| Stopwatch::new(meter));
        Self { explored: 0, of_states, of_distributions, drift: None, tail: Tail::new(meter) }
    }

    /// Starts timing afresh, after work that was not the chain's own.
    pub(super) fn restart(&mut self, meter: &Meter<'_>) {
        (self.of_states, self.of_distributions) = (Stopwatch::new(meter), Stopwatch::new(meter));
        self.drift = None;
        self.tail.restart(meter);
    }
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// Refuses the chain if the chance `left` at its `frontier` is wandering off for good.
    pub(super) fn note_update(&self, chain: &mut Chain<'p, W>, frontier: &[u32], left: f64) -> Result<()> {
        let Chain { watch, transitions, graph, flow, .. } = chain;
        let states = frontier.iter().map(|&state| (graph.state(state), flow.arrivals[state as usize]));
        let chances = [left, self.horizon.tolerance];
        watch.tail.check(watch.explored, chances, || distances(transitions, states), &self.meter)
    }

    /// Counts one more explored state, and refuses the chain if it shows that it cannot end in time.
    #[inline]
    pub(super) fn note_expansion(&mut self, chain: &mut Chain<'p, W>, state: u32) -> Result<()> {
        let Chain { watch, transitions, started, graph, .. } = chain;
        watch.explored += 1;
        if let Some(Drift { place, start, sign, furthest, pace, .. }) = &mut watch.drift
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
        let Some(scout) = Scout::if_due(stopwatch, done, &self.meter) else { return Ok(()) };
        transitions.room = transitions.bytes + SCOUTED_BYTES;
        let verdict = self.look_ahead(scout, counted, chain, state);
        chain.transitions.room = usize::MAX;
        verdict
    }

    #[cold]
    fn look_ahead(
        &mut self,
        mut scout: Scout,
        counted: Counted,
        chain: &mut Chain<'p, W>,
        from: u32,
    ) -> Result<()> {
        // The scout knows the time of what is counted. This is the share of that which a state takes.
        let share = match counted {
            Counted::States => 1.0,
            Counted::Distributions => {
                let (working, worked_out) = (chain.transitions.working_steps, chain.transitions.worked_out);
                let all = self.meter.steps() - chain.started;
                ((all - working) as f64 / chain.watch.explored as f64) / (all as f64 / worked_out as f64)
            }
        };
        let Some(drift) = self.find_drift(&mut scout, chain, from)? else {
            return self.count_states(scout, counted, chain);
        };
        let factor = share * SHARE_OF_FIRST * drift.stretches as f64;
        if let Counted::Distributions = counted {
            self.count_states(scout.forerunner(&self.meter).weighted(factor), Counted::States, chain)?;
            return self.count_states(scout, counted, chain);
        }
        self.count_states(scout.weighted(factor), counted, chain)?;
        chain.watch.drift = Some(Drift { pace: drift.pace.restarted(&self.meter), ..drift });
        Ok(())
    }

    /// Takes one long walk from a state, to see whether a variable drifts.
    fn find_drift(
        &mut self,
        scout: &mut Scout,
        chain: &mut Chain<'p, W>,
        from: u32,
    ) -> Result<Option<Drift>> {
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
            let pace = Pace::new(distance.unsigned_abs() as usize, &self.meter);
            let drift =
                Drift { place, start, sign: distance.signum(), stretches: records, furthest: 0, pace };
            (records >= LEAST_STRETCHES.max(values.len() * 3 / 4)).then_some(drift)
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
                self.meter.spend(2 * distribution.len() as u64)?;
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
        let weights = &chain.transitions.distributions[number].weights;
        self.meter.spend(1 + weights.len() as u64)?;
        let Some(taken) = scout.pick(weights.iter().map(W::to_f64)) else { return Ok(None) };
        state.copy_from_slice(&successors[taken * state.len()..][..state.len()]);
        Ok(Some(number))
    }
}
