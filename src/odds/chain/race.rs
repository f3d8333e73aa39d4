//! Loops whose stages never meet, such as players on a track.
//!
//! Three players on a hundred squares have a million states together, but three hundred apart. So each is
//! followed by itself, pass by pass, and their chances are multiplied only where the loop ends.

use super::transition::columns;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::{Collector, Distribution, LostMass};
use crate::odds::engine::{Engine, Stop};
use crate::odds::interner::Interner;
use crate::odds::plan::{Hurdle, Id, Live, Loop, Variable};
use crate::odds::weight::{Weight, product};

/// A loop with fewer states than this is solved as one chain, which leaves nothing unexplored.
const FEWEST_STATES: usize = 100_000;
/// So many states of each process are explored, to see whether the loop has that many.
const SURVEYED_STATES: usize = 400;
const MOST_ENTRIES: usize = 100;
/// A race that lasts longer may never end, which a chain can find out.
const MOST_PASSES: usize = 20_000;

/// One stage of the loop, with the variables that it changes.
struct Process<'p> {
    stage: Id,
    hurdles: &'p [Hurdle],
    variables: Vec<Variable>,
    states: Interner<Atom>,
    /// For each explored state: its number among the `leavings`, and its successors unless the loop ends there.
    explored: Vec<(usize, Option<Successors>)>,
    /// The different values that its variables may have after the loop, as far as the program can tell them apart.
    leavings: Interner<Atom>,
}

struct Successors {
    moves: Vec<(usize, f64)>,
    unexplored: f64,
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// The loop's outputs. `None` if it is no race, is small enough to be one chain, or may fail.
    pub(super) fn race(&mut self, id: Id, entries: &[(Vec<Atom>, W)]) -> Result<Option<Distribution<W>>> {
        let node = &self.plan[id];
        let details = self.plan.as_loop(id).filter(|_| !W::IS_EXACT && entries.len() <= MOST_ENTRIES);
        let Some((details, hurdles)) = details.and_then(|it| Some((it, it.race.as_ref()?))) else {
            return Ok(None);
        };
        let columns = columns(node, details);
        let process = |(&stage, hurdles): (&Id, &'p Vec<Hurdle>)| {
            let variables: Vec<_> =
                columns.iter().copied().filter(|it| self.plan[stage].writes.contains(it)).collect();
            let (states, leavings) = (Interner::new(variables.len()), Interner::new(node.outputs.len()));
            Process { stage, hurdles, variables, states, explored: Vec::new(), leavings }
        };
        let mut processes: Vec<_> = node.operands[1..].iter().zip(hurdles).map(process).collect();
        let mut exits = Collector::new(1 + node.outputs.len());
        for (entry, reach) in entries {
            self.load(columns.iter().copied(), &entry[1..]);
            let starts = processes.iter_mut().map(|process| self.present_state(process, details)).collect();
            match self.run_race(&mut processes, starts, details, &node.outputs) {
                Ok(Some(own)) => exits.mix(&own, reach, &mut self.meter)?,
                Ok(None) | Err(Stop::Fault(_)) => return Ok(None),
                Err(Stop::Halt(error)) => return Err(error),
            }
        }
        self.encounters.loop_or_call = true;
        Ok(Some(exits.finish()))
    }

    fn present_state(&mut self, process: &mut Process<'_>, details: &Loop) -> usize {
        let value = |&variable: &Variable| {
            let demand = details.live_before[0].demand(variable);
            demand.map_or(Atom::ZERO, |demand| self.atoms.project(self.variables[variable.0], demand))
        };
        process.states.intern(&process.variables.iter().map(value).collect::<Vec<_>>())
    }

    fn run_race(
        &mut self,
        processes: &mut [Process<'_>],
        starts: Vec<usize>,
        details: &Loop,
        outputs: &Live,
    ) -> Result<Option<Distribution<W>>, Stop> {
        for process in processes.iter_mut() {
            while process.explored.len() < process.states.len().min(SURVEYED_STATES) {
                self.explore_next(process, details, outputs)?;
            }
        }
        if processes.iter().fold(1, |all: usize, it| all.saturating_mul(it.states.len())) < FEWEST_STATES {
            return Ok(None);
        }
        let mut places: Vec<Vec<f64>> =
            starts.into_iter().map(|start| [vec![0.0; start], vec![1.0]].concat()).collect();
        let (mut exits, mut unexplored) = (Collector::<f64, usize>::new(processes.len()), 0.0);
        for _ in 0..MOST_PASSES {
            // For each process, the chance of each leaving where it would go on, and where it would stop.
            let (mut ways, mut left) = (Vec::new(), 1.0);
            for (process, places) in processes.iter_mut().zip(&mut places) {
                while process.explored.len() < places.len() {
                    self.explore_next(process, details, outputs)?;
                }
                let (mut next, mut own) =
                    (vec![0.0; process.states.len()], vec![[0.0; 2]; process.leavings.len()]);
                for (&reach, (leaving, step)) in
                    places.iter().zip(&process.explored).filter(|(reach, _)| **reach > 0.0)
                {
                    own[*leaving][usize::from(step.is_none())] += reach;
                    let Some(step) = step else { continue };
                    self.meter.spend(1 + step.moves.len() as u64 / 8)?;
                    step.moves.iter().for_each(|&(target, chance)| next[target] += product(reach, chance));
                    unexplored += reach * step.unexplored;
                }
                left = product(left, next.iter().sum());
                *places = next;
                ways.push(own);
            }
            for first in 0..processes.len() {
                self.add_exits(&ways, first, &mut Vec::new(), 1.0, &mut exits)?;
            }
            if left < self.horizon.tolerance {
                return Ok(Some(joined(&exits, processes, outputs, left + unexplored)));
            }
        }
        Ok(None)
    }

    /// Adds the ways in which the process `first` is the first that stops. `row` has the leavings of the earlier ones.
    fn add_exits(
        &mut self,
        ways: &[Vec<[f64; 2]>],
        first: usize,
        row: &mut Vec<usize>,
        reach: f64,
        exits: &mut Collector<f64, usize>,
    ) -> Result<()> {
        let Some(own) = ways.get(row.len()) else { return exits.add(row, reach, &mut self.meter) };
        for (leaving, &[goes_on, stops]) in own.iter().enumerate() {
            let chance = if row.len() < first {
                goes_on
            } else if row.len() == first {
                stops
            } else {
                goes_on + stops
            };
            if chance > 0.0 {
                row.push(leaving);
                self.add_exits(ways, first, row, product(reach, chance), exits)?;
                row.pop();
            }
        }
        Ok(())
    }

    fn explore_next(
        &mut self,
        process: &mut Process<'_>,
        details: &Loop,
        outputs: &Live,
    ) -> Result<(), Stop> {
        self.load(process.variables.iter().copied(), process.states.get(process.explored.len()));
        let mut leaving = vec![Atom::ZERO; outputs.len()];
        for (cell, (variable, demand)) in
            leaving.iter_mut().zip(outputs.iter()).filter(|(_, (it, _))| process.variables.contains(it))
        {
            *cell = self.atoms.project(self.variables[variable.0], demand);
            if let Some((_, sight)) = details.sights.iter().find(|(own, _)| *own == variable) {
                *cell = self.stand_in(*cell, sight)?;
            }
        }
        let mut goes_on = true;
        for &Hurdle { node, bound, truth } in process.hurdles {
            let value = self.value(node)?;
            let value =
                bound.map_or(Ok(value), |(comparison, bound)| self.atoms.binary(value, comparison, bound));
            goes_on &=
                self.at(self.plan[node].site, value.and_then(|value| self.atoms.is_true(value)))? == truth;
        }
        let step = goes_on.then(|| self.step(process, details)).transpose()?;
        process.explored.push((process.leavings.intern(&leaving), step));
        Ok(())
    }

    fn step(&mut self, process: &mut Process<'_>, details: &Loop) -> Result<Successors, Stop> {
        let (outputs, distribution) = (&self.plan[process.stage].outputs, self.distribution(process.stage)?);
        let distribution = self.roll_outputs(distribution, outputs, &[])?;
        if let Some(&(fault, _)) = distribution.lost_mass.faults.first() {
            return Err(Stop::Fault(fault));
        }
        self.meter.fits(process.states.len().saturating_mul(64 + 16 * distribution.len()))?;
        let moves = distribution.rows().map(|(row, chance)| {
            self.load(outputs.variables(), &row[1..]);
            (self.present_state(process, details), chance.to_f64())
        });
        Ok(Successors { moves: moves.collect(), unexplored: distribution.lost_mass.unexplored })
    }
}

/// The loop's own rows, from those of each process's leavings.
fn joined<W: Weight>(
    exits: &Collector<f64, usize>,
    processes: &[Process<'_>],
    outputs: &Live,
    unexplored: f64,
) -> Distribution<W> {
    let mut rows = Distribution::empty(1 + outputs.len());
    rows.lost_mass = LostMass { unexplored, faults: Vec::new() };
    for (leavings, &chance) in exits.rows() {
        let cell = |(column, variable)| {
            let owner = processes.iter().position(|process| process.variables.contains(&variable));
            owner.map_or(Atom::ZERO, |owner| processes[owner].leavings.get(leavings[owner])[column])
        };
        let row: Vec<_> = [Atom::ZERO].into_iter().chain(outputs.variables().enumerate().map(cell)).collect();
        rows.push(&row, W::from_f64(chance).unwrap_or_else(W::zero));
    }
    rows
}
