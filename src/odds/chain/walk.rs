//! Takes a scout through a chain, as rolls would go.

use super::Chain;
use crate::error::Result;
use crate::odds::engine::Engine;
use crate::odds::meter::Meter;
use crate::odds::scout::{Lookout, Scout};
use crate::odds::weight::Weight;

/// A chain leaves unlikely states unexplored, so a scout counts none that it comes to with less than this chance.
const LEAST_CHANCE: f64 = 1e-4;
/// A loop may be endless, and many short walks tell more than a few long ones.
const LONGEST_WALK: usize = 200;

/// What a scout counts: whichever has taken most of the work. Many states may share the distribution of a stage,
/// so a loop that is slow at first may be quick once it has them all.
#[derive(Clone, Copy)]
enum Counted {
    States,
    Distributions,
}

pub(super) struct Watch {
    /// How many states have been explored, with those that were shed.
    explored: usize,
    of_states: Lookout,
    of_distributions: Lookout,
}

impl Watch {
    pub(super) fn new(meter: &Meter<'_>) -> Self {
        Self { explored: 0, of_states: Lookout::new(meter), of_distributions: Lookout::new(meter) }
    }

    /// Starts timing afresh, after work that was not the chain's own.
    pub(super) fn restart(&mut self, meter: &Meter<'_>) {
        *self = Self { explored: self.explored, ..Self::new(meter) };
    }
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// Counts one more explored state, and sends out a scout if one is due.
    #[inline]
    pub(super) fn note_expansion(&mut self, chain: &mut Chain<'p, W>) -> Result<()> {
        let Chain { watch, transitions, started, .. } = chain;
        watch.explored += 1;
        let (counted, scout) = if 2 * transitions.working_steps > self.meter.steps() - *started {
            (Counted::Distributions, watch.of_distributions.scout(transitions.worked_out, &self.meter))
        } else {
            (Counted::States, watch.of_states.scout(watch.explored, &self.meter))
        };
        scout.map_or(Ok(()), |scout| self.scout_chain(scout, counted, chain))
    }

    /// The walks start where the chances stood at the latest update.
    fn scout_chain(&mut self, mut scout: Scout, counted: Counted, chain: &mut Chain<'p, W>) -> Result<()> {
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
            for _ in 0..LONGEST_WALK {
                if chain.transitions.is_exit(&state) || !scout.has_time(&self.meter) {
                    break;
                }
                let number = self.successors(&mut chain.transitions, &state, &mut successors)?;
                let distribution = chain.transitions.distributions[number].clone();
                let (weights, mut share) = (&distribution.weights, scout.share());
                self.meter.spend(1 + 2 * weights.len() as u64)?;
                // Working out the successors is the dear part, so the walk sees them all.
                for (successor, chance) in successors.chunks_exact(width).zip(weights.iter().map(W::to_f64)) {
                    if chance > LEAST_CHANCE
                        && let Some(stage) = self.next_stage(&mut chain.transitions, successor)?
                    {
                        match counted {
                            Counted::States => scout.visit(successor),
                            Counted::Distributions => scout.visit((stage, &chain.transitions.key)),
                        }
                    }
                    if (0.0..chance).contains(&share) {
                        state.copy_from_slice(successor);
                    }
                    share -= chance;
                }
                // The roll has failed, or is among the unexplored.
                if share >= 0.0 {
                    break;
                }
            }
        }
        Ok(())
    }
}
