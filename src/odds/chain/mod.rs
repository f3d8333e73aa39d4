//! Loops, as Markov chains over the variables that they change.

mod endless;
mod graph;
mod solve;
mod transition;

use std::collections::VecDeque;

use self::graph::Graph;
use self::solve::Flow;
use self::transition::Transitions;
use super::atom::Atom;
use super::engine::Engine;
use super::plan::Id;
use super::table::{Collector, Table};
use super::weight::Weight;
use crate::error::{Code, Error, Result};

/// The states explored before the first look at how much is left, and the growth from look to look.
const FIRST_BATCH: usize = 128;
const GROWTH: usize = 2;
/// Once little enough is left, a chain is followed this many steps more in the hope that it ends,
/// so that nothing need be left out.
const CLOSING_STEPS: u64 = 100_000;
const EXACT_CLOSING_STEPS: u64 = 10_000_000;

/// With more than this share still in the loop, stopping to report would tell nobody anything.
const NOTHING_TO_SHOW: f64 = 0.99;

/// One loop being explored.
struct Chain<'p, W> {
    id: Id,
    graph: Graph,
    transitions: Transitions<'p, W>,
    entries: Vec<(u32, W)>,
    /// The meter's reading at the start.
    started: u64,
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// The loop's outputs, given the states that it may be entered in.
    pub(super) fn run_loop(&mut self, id: Id, entries: Vec<(Vec<Atom>, W)>) -> Result<Table<W>> {
        let transitions = Transitions::new(self.plan, id)?;
        let (mut graph, columns) = (Graph::new(transitions.width()), transitions.columns.clone());
        let entries = entries.into_iter().map(|(state, weight)| (graph.entry(&state), weight)).collect();
        let mut chain = Chain { id, graph, transitions, entries, started: self.meter.steps() };
        self.encounters.loop_or_call = true;
        self.repeaters += 1;
        let explored = self.preserving(&columns, |engine| engine.explore(&mut chain));
        self.repeaters -= 1;
        let table = explored.and_then(|()| self.exits(&chain));
        self.meter.release(chain.graph.bytes + chain.transitions.bytes);
        table
    }

    /// Expands states until the chain is closed, or those that are left hardly matter.
    fn explore(&mut self, chain: &mut Chain<'p, W>) -> Result<()> {
        let mut waiting: VecDeque<_> = chain.entries.iter().map(|&(state, _)| state).collect();
        let mut batch = FIRST_BATCH + waiting.len();
        loop {
            let target = chain.graph.expanded() + batch;
            self.expand_while(chain, &mut waiting, |_, graph| graph.expanded() < target)?;
            batch = GROWTH * chain.graph.expanded();
            let mut frontier = chain.frontier();
            if frontier.is_empty() {
                return Ok(());
            }
            let flow = solve::solve(
                &chain.graph,
                &chain.transitions.tables,
                &chain.entries,
                W::to_f64,
                &mut self.meter,
            )?;
            let chance = |state: u32| flow.arrivals[state as usize];
            let left: f64 = frontier.iter().map(|&state| chance(state)).sum();
            frontier.sort_by(|&a, &b| chance(b).total_cmp(&chance(a)));
            if left < self.reach.tolerance {
                return self.try_to_close(chain, frontier);
            }
            if left < NOTHING_TO_SHOW && self.meter.steps() - chain.started > self.reach.loop_steps {
                self.encounters.end_of_loop_steps = true;
                return Ok(());
            }
            let least = self.reach.tolerance / (2 * frontier.len()) as f64;
            frontier.retain(|&state| chance(state) >= least);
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
                let table =
                    self.successors(&mut chain.transitions, chain.graph.state(state), &mut successors)?;
                let known = chain.graph.len();
                chain.graph.expand(state, table, &successors, &mut self.meter)?;
                waiting.extend(known..chain.graph.len());
            }
        }
        Ok(())
    }

    /// Explores the rest of the chain if there is not too much of it, and otherwise none.
    fn try_to_close(&mut self, chain: &mut Chain<'p, W>, frontier: Vec<u32>) -> Result<()> {
        if self.open_loops.contains(&chain.id) || chain.counts_for_ever(frontier[0]) {
            return Ok(());
        }
        let (now, expanded) = (self.meter.steps(), chain.graph.expanded());
        let end =
            now + 2 * (now - chain.started) + if W::IS_EXACT { EXACT_CLOSING_STEPS } else { CLOSING_STEPS };
        self.expand_while(chain, &mut frontier.into(), |engine, _| engine.meter.steps() < end)?;
        if !chain.frontier().is_empty() {
            chain.graph.forget_after(expanded);
            self.open_loops.push(chain.id);
        }
        Ok(())
    }

    fn exits(&mut self, chain: &Chain<'p, W>) -> Result<Table<W>> {
        let Flow { arrivals, leaks, endless } =
            solve::solve(&chain.graph, &chain.transitions.tables, &chain.entries, W::clone, &mut self.meter)?;
        let mut exits = Collector::with_leaks(1 + self.plan[chain.id].outputs.len(), leaks);
        if endless > 0.0 {
            exits.leaks.fail(self.fault(self.plan[chain.id].site, never_ends()), endless);
        }
        for (state, weight) in (0..).zip(arrivals).filter(|(_, weight)| !weight.is_zero()) {
            match chain.transitions.outputs(chain.graph.state(state)) {
                Some(row) => exits.add(&row, weight, &mut self.meter)?,
                None => exits.leaks.unexplored += weight.to_f64(),
            }
        }
        let table = exits.finish();
        Ok(if table.leaks.unexplored > 0.0 { table.pruned(self.reach.tolerance) } else { table })
    }
}

impl<W: Weight> Chain<'_, W> {
    /// Whether the loop goes on from a state, in ways not yet explored.
    fn is_open(&self, state: u32) -> bool {
        self.graph.edges(state).is_none() && !self.transitions.is_exit(self.graph.state(state))
    }

    fn frontier(&self) -> Vec<u32> {
        (0..self.graph.len()).filter(|&state| self.is_open(state)).collect()
    }
}

fn never_ends() -> Error {
    Error::new(Code::NeverStops, "this loop never ends").with_help("give every state of the loop a way out")
}
