//! Loops, as Markov chains over the variables that they change.

mod endless;
mod graph;
mod race;
mod solve;
mod transition;
mod walk;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use self::graph::Graph;
use self::solve::Flow;
use self::transition::Transitions;
use self::walk::Watch;
use super::atom::Atom;
use super::distribution::{Collector, Distribution};
use super::engine::Engine;
use super::meter::Meter;
use super::plan::{Id, Plan};
use super::weight::Weight;
use crate::error::{Code, Error, Result};

/// The fewest states that are explored between two updates of the flow.
const LEAST_BATCH: usize = 128;
/// Once little enough is left, a chain is followed this many steps more in the hope that it ends,
/// so that nothing need be left out.
const CLOSING_STEPS: u64 = 100_000;
const EXACT_CLOSING_STEPS: u64 = 10_000_000;

/// A race leaves a tiny share unexplored, which a finite chain does not. So a loop is tried as a race only after so many steps.
const STEPS_BEFORE_RACE: u64 = 1_000_000;

/// How many explored states a chain may hold before it first sheds them.
const FIRST_CAPACITY: usize = 150_000;

/// Past this much, the distributions of its stages are shed with the states.
const MOST_DISTRIBUTION_BYTES: usize = 512 << 20;
/// While more than this share is still in the loop, a report of progress would be nearly empty.
const NOTHING_TO_SHOW: f64 = 0.99;

/// One loop being explored.
struct Chain<'p, W> {
    id: Id,
    graph: Graph,
    transitions: Transitions<'p, W>,
    entries: Vec<(u32, W)>,
    /// Where the chances stood at the latest update.
    flow: Flow<f64>,
    /// The meter's reading at the start.
    started: u64,
    /// How many explored states it may hold before it drops them.
    capacity: usize,
    watch: Watch,
}

/// What is remembered of the plan's loops from one round to the next.
#[derive(Default)]
pub(super) struct Loops<'p, W> {
    /// Those that proved too large to explore to their last state, so that it is not tried again.
    too_large: Vec<Id>,
    /// For those that have been tried as a race, whether that worked.
    is_race: FxHashMap<Id, bool>,
    paused: Option<Paused<'p, W>>,
}

impl<W> Loops<'_, W> {
    pub(super) fn has_paused(&self) -> bool {
        self.paused.is_some()
    }
}

/// A loop that was stopped only to report its progress, for the next round to go on with.
struct Paused<'p, W> {
    inputs: Inputs<W>,
    chain: Chain<'p, W>,
}

/// All that a chain depends on.
#[derive(PartialEq)]
struct Inputs<W> {
    id: Id,
    entries: Vec<(Vec<Atom>, W)>,
    variables: Vec<Atom>,
    tolerance: f64,
}

/// Why exploring stopped.
#[derive(Clone, Copy)]
enum Ending {
    /// No state is left to explore, or only some that are very unlikely.
    Settled,
    OutOfSteps,
    /// It is worth trying as a race.
    Large,
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// The loop's outputs, given the states that it may be entered in.
    pub(super) fn run_loop(&mut self, id: Id, entries: Vec<(Vec<Atom>, W)>) -> Result<Distribution<W>> {
        self.encounters.loop_or_call = true;
        if self.loops.is_race.get(&id) == Some(&true)
            && let Some(exits) = self.race(id, &entries)?
        {
            return Ok(exits);
        }
        let variables = self.plan[id].inputs.variables().map(|input| self.variables[input.0]).collect();
        let inputs = Inputs { id, entries, variables, tolerance: self.horizon.tolerance };
        let mut chain = match self.loops.paused.take_if(|paused| paused.inputs == inputs) {
            Some(paused) => paused.chain,
            None => self.start_chain(&inputs)?,
        };
        let writes = &self.plan[id].writes;
        let ending = loop {
            let ending =
                self.repeatedly(|engine| engine.preserving(writes, |engine| engine.explore(&mut chain)));
            let is_large = match &ending {
                Ok(ending) => matches!(ending, Ending::Large),
                Err(error) => error.code() == Code::NoOdds && !self.loops.is_race.contains_key(&id),
            };
            if is_large {
                let exits = self.race(id, &inputs.entries)?;
                self.loops.is_race.insert(id, exits.is_some());
                if let Some(exits) = exits {
                    self.meter.release(chain.bytes());
                    return Ok(exits);
                }
                chain.watch.restart(&self.meter);
            }
            if !matches!(ending, Ok(Ending::Large)) {
                break ending;
            }
        };
        let distribution = ending.clone().and_then(|_| self.exits(&chain));

        let mut finished = Some(chain);
        if matches!(ending, Ok(Ending::OutOfSteps)) {
            // A chain can be resumed only if no loop or call inside it may have been cut short.
            let is_whole = !self.encounters.end_of_loop_steps && !self.plan[id].has_call;
            self.encounters.end_of_loop_steps = true;
            let paused = finished.take_if(|_| is_whole).map(|chain| Paused { inputs, chain });
            let earlier = std::mem::replace(&mut self.loops.paused, paused);
            self.meter.release(earlier.map_or(0, |earlier| earlier.chain.bytes()));
        }
        self.meter.release(finished.map_or(0, |chain| chain.bytes()));
        distribution
    }

    fn start_chain(&mut self, Inputs { id, entries, .. }: &Inputs<W>) -> Result<Chain<'p, W>> {
        let transitions = Transitions::new(self.plan, *id)?;
        let (mut graph, mut numbered) = (Graph::new(transitions.width()), Vec::new());
        for (state, weight) in entries {
            let mut state = state.clone();
            self.preserving(&transitions.columns, |engine| engine.test_early(&transitions, &mut state))?;
            numbered.push((graph.entry(&state), weight.clone()));
        }
        let entering = numbered.iter().map(|(state, weight)| (*state, weight.to_f64()));
        let flow = Flow::entering(&graph, entering, self.horizon.tolerance);
        let (started, watch) = (self.meter.steps(), Watch::new(&self.meter));
        let capacity = FIRST_CAPACITY;
        Ok(Chain { id: *id, graph, transitions, entries: numbered, flow, started, capacity, watch })
    }

    /// Explores states in batches, the likeliest first, until little enough of the chance is still in the loop.
    fn explore(&mut self, chain: &mut Chain<'p, W>) -> Result<Ending> {
        let mut waiting = VecDeque::from(chain.frontier());
        let mut batch = LEAST_BATCH.max(chain.graph.expanded() / 4) + waiting.len();
        loop {
            let before = chain.graph.expanded();
            self.expand_while(chain, &mut waiting, |_, graph| graph.expanded() < before + batch)?;
            let mut frontier = chain.frontier();
            if frontier.is_empty() {
                return Ok(Ending::Settled);
            }
            let solved = chain.update_flow(&mut self.meter)?;
            let solved_again = solved.saturating_sub(chain.graph.expanded() - before);
            let left: f64 = frontier.iter().map(|&state| chain.chance_at(state)).sum();
            self.note_update(chain, &frontier, left)?;

            let negligible = self.horizon.tolerance / (2 * frontier.len()) as f64;

            if left >= self.horizon.tolerance && chain.should_shed(solved_again) {
                chain.shed(&frontier, negligible, &mut self.meter)?;
                frontier = chain.frontier();
                batch = chain.capacity;
            } else {
                batch = chain.next_batch(solved_again, left);
            }

            // The order of discovery keeps neighbours together in memory, so it stays if all will get a turn.
            if batch < 2 * frontier.len() || left < self.horizon.tolerance {
                // The bits of a float that is not negative rise with it.
                frontier.sort_by_cached_key(|&state| !chain.chance_at(state).to_bits());
            }
            if left < self.horizon.tolerance {
                return self.try_to_close(chain, frontier).map(|()| Ending::Settled);
            }
            if self.meter.steps() - chain.started > STEPS_BEFORE_RACE
                && !self.loops.is_race.contains_key(&chain.id)
            {
                return Ok(Ending::Large);
            }
            if left < NOTHING_TO_SHOW && self.meter.steps() - chain.started > self.horizon.loop_steps {
                return Ok(Ending::OutOfSteps);
            }
            frontier.retain(|&state| chain.chance_at(state) >= negligible);
            self.mark_endless(chain, &frontier)?;
            waiting = frontier.into();
        }
    }

    /// Breadth first, from the waiting states.
    fn expand_while(
        &mut self,
        chain: &mut Chain<'p, W>,
        waiting: &mut VecDeque<u32>,
        goes_on: impl Fn(&Self, &Graph) -> bool,
    ) -> Result<()> {
        let mut successors = Vec::new();
        while goes_on(self, &chain.graph)
            && let Some(state) = waiting.pop_front()
        {
            if chain.is_open(state) {
                let distribution =
                    self.successors(&mut chain.transitions, chain.graph.state(state), &mut successors)?;
                let known = chain.graph.len();
                chain.graph.expand(state, distribution, &successors, &mut self.meter)?;
                waiting.extend(known..chain.graph.len());
                self.note_expansion(chain, state)?;
            }
        }
        Ok(())
    }

    /// Explores the rest of the chain if there is not too much of it, and otherwise none.
    fn try_to_close(&mut self, chain: &mut Chain<'p, W>, frontier: Vec<u32>) -> Result<()> {
        if chain.has_shed() || self.loops.too_large.contains(&chain.id) || chain.counts_for_ever(frontier[0])
        {
            return Ok(());
        }
        let (now, expanded) = (self.meter.steps(), chain.graph.expanded());
        let end =
            now + 2 * (now - chain.started) + if W::IS_EXACT { EXACT_CLOSING_STEPS } else { CLOSING_STEPS };
        self.expand_while(chain, &mut frontier.into(), |engine, _| engine.meter.steps() < end)?;
        if !chain.frontier().is_empty() {
            chain.graph.forget_after(expanded);
            self.loops.too_large.push(chain.id);
        }
        Ok(())
    }

    /// The loop's outputs, from the chances that have come to rest.
    fn exits(&mut self, chain: &Chain<'p, W>) -> Result<Distribution<W>> {
        let Flow { arrivals, lost_mass, endless, .. } = chain.solve(&mut self.meter)?;
        let mut exits = Collector::with_lost_mass(1 + self.plan[chain.id].outputs.len(), lost_mass);
        if endless > 0.0 {
            exits
                .lost_mass
                .fail(self.faults.number(self.plan[chain.id].site, never_ends(self.plan, chain.id)), endless);
        }
        for (state, weight) in (0..).zip(arrivals).filter(|(_, weight)| !weight.is_zero()) {
            match chain.transitions.outputs(chain.graph.state(state)) {
                Some(row) => exits.add(&row, weight, &mut self.meter)?,
                None => exits.lost_mass.unexplored += weight.to_f64(),
            }
        }
        let distribution = exits.finish();
        Ok(if distribution.lost_mass.unexplored > 0.0 {
            distribution.pruned(self.horizon.tolerance)
        } else {
            distribution
        })
    }
}

impl<W: Weight> Chain<'_, W> {
    /// What it has reserved.
    fn bytes(&self) -> usize {
        self.graph.bytes + self.transitions.bytes
    }

    /// The chance that waited at `state` when the flow was last updated.
    fn chance_at(&self, state: u32) -> f64 {
        self.flow.arrivals[state as usize]
    }

    /// How many states to explore before the flow is updated again. The latest update went through
    /// `solved_again` old states, and found the chance `left` still in the loop.
    fn next_batch(&self, solved_again: usize, left: f64) -> usize {
        let expanded = self.graph.expanded();
        // Where chances flow back, each update solves old states again, so updates have to be few.
        let batch = LEAST_BATCH.max(expanded / 4).max(4 * solved_again);
        if left >= NOTHING_TO_SHOW {
            batch.max(expanded.min(self.capacity.saturating_sub(expanded)))
        } else {
            batch
        }
    }

    /// Whether it is full, and its chances seldom flow back. Fractions are solved from the entries at the
    /// end, so they need every state.
    fn should_shed(&self, solved_again: usize) -> bool {
        let expanded = self.graph.expanded();
        !W::IS_EXACT && expanded >= self.capacity && 4 * solved_again < expanded
    }

    /// Sends the chances on through the newly explored states, and gives how many states they passed through.
    fn update_flow(&mut self, meter: &mut Meter<'_>) -> Result<usize> {
        self.flow.advance(&self.graph, &self.transitions.distributions, W::to_f64, meter)
    }

    /// Drops the explored states to save memory, and keeps those where a chance waits. A dropped state
    /// that is reached again is explored again, so the capacity grows until a chain that returns fits whole.
    fn shed(&mut self, frontier: &[u32], negligible: f64, meter: &mut Meter<'_>) -> Result<()> {
        // Following a negligible chance could mean exploring all the dropped states again.
        for &state in frontier {
            let chance = &mut self.flow.arrivals[state as usize];
            if *chance < negligible {
                self.flow.lost_mass.unexplored += std::mem::take(chance);
            }
        }
        if self.transitions.bytes > MOST_DISTRIBUTION_BYTES {
            self.transitions.forget_distributions(meter);
            self.flow.chances.clear();
        }
        let waiting = (0..).zip(&self.flow.arrivals).filter(|&(_, &chance)| chance > 0.0);
        self.graph.restart(waiting.map(|(state, _)| state), meter)?;
        self.flow.arrivals.retain(|&chance| chance > 0.0);
        self.flow.known = 0;
        self.capacity += self.capacity / 8;
        Ok(())
    }

    fn has_shed(&self) -> bool {
        self.capacity > FIRST_CAPACITY
    }

    /// Floats go on from the latest update; fractions have to start from the entries.
    fn solve(&self, meter: &mut Meter<'_>) -> Result<Flow<W>> {
        let mut flow = match self.flow.arrivals.iter().copied().map(W::from_f64).collect() {
            Some(arrivals) => {
                let Flow { endless, known, tolerance, .. } = self.flow;
                Flow {
                    arrivals,
                    lost_mass: self.flow.lost_mass.clone(),
                    endless,
                    known,
                    tolerance,
                    chances: Vec::new(),
                }
            }
            None => Flow::entering(&self.graph, self.entries.iter().cloned(), self.flow.tolerance),
        };
        flow.advance(&self.graph, &self.transitions.distributions, W::clone, meter)?;
        Ok(flow)
    }

    /// Whether the loop goes on from a state, in ways not yet explored.
    fn is_open(&self, state: u32) -> bool {
        self.graph.edges(state).is_none() && !self.transitions.is_exit(self.graph.state(state))
    }

    /// The states that are still to be explored.
    fn frontier(&self) -> Vec<u32> {
        (0..self.graph.len()).filter(|&state| self.is_open(state)).collect()
    }
}

fn never_ends(plan: &Plan, id: Id) -> Error {
    if plan.as_loop(id).is_some_and(|details| details.is_recursion) {
        return Error::new(Code::Limit, "these calls never end")
            .with_help("give the procedure a way to stop");
    }
    Error::new(Code::NeverStops, "this loop never ends").with_help("give every state of the loop a way out")
}
