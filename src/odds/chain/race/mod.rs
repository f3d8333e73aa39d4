//! Large loops whose variables fall into processes that at most test each other, such as players on a track.
//!
//! Three players on a hundred squares have a million states together, but three hundred apart. So each is followed
//! by itself, pass by pass. A test cuts a term in two, and the race works as long as the terms stay few.

mod action;
mod term;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::action::{Classes, Looks, Moves};
use self::term::{Places, Term, merged};
use super::transition::columns;
use crate::error::{Error, Result};
use crate::ir::LoopStart;
use crate::odds::atom::Atom;
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::interner::Interner;
use crate::odds::meter::Meter;
use crate::odds::plan::{Id, Live, Variable, Variables};
use crate::odds::weight::{Weight, product};

/// The most terms between two passes, and within one.
const MOST_LASTING_TERMS: usize = 16;
const MOST_TERMS: usize = 256;
const MOST_EDGES: usize = 4_000_000;
/// A race that lasts longer may never end, which a chain can find out.
const MOST_PASSES: usize = 20_000;
/// A race may take so many steps for each joint state that it spares a chain, within these bounds.
const STEPS_PER_STATE: f64 = 10.0;
const FEWEST_STEPS: u64 = 500_000;
const MOST_STEPS: u64 = 50_000_000;
/// A state is given up if its chance is below this share of the tolerance.
const NEGLIGIBLE: f64 = 1e-9;
/// If a term leaves the loop in more ways than this, its variables stay lazy.
const MOST_EXITS: usize = 256;

/// Variables that change together, and the values that they have had.
struct Process {
    variables: Variables,
    states: Interner<Atom>,
    /// How many states it had when the latest pass began.
    old_states: usize,
}

struct Race {
    id: Id,
    processes: Vec<Process>,
    /// By a node and a process that it reads.
    classes: FxHashMap<(Id, usize), Classes>,
    /// By an action and how the other processes look to it: the moves from each state of its own.
    moves: FxHashMap<(Id, Looks), Vec<Option<Moves>>>,
    edges: usize,
    /// A chain would have had at least so many states by now.
    spared: f64,
    /// The meter's reading at the start.
    started: u64,
    negligible: f64,
    unexplored: f64,
    /// Scratch space for adding up chances by state. It is all zeros between uses.
    room: Vec<f64>,
}

/// Why a race was not run to its end.
enum Quit {
    /// It may fail, or is no quicker than a chain.
    Unsuited,
    Halt(Error),
}

impl Quit {
    fn unless(is_suited: bool) -> Result<(), Self> {
        if is_suited { Ok(()) } else { Err(Self::Unsuited) }
    }
}

impl From<Error> for Quit {
    fn from(error: Error) -> Self {
        Self::Halt(error)
    }
}

impl Race {
    fn process_of(&self, variable: Variable) -> Option<usize> {
        self.processes.iter().position(|process| process.variables.contains(&variable))
    }

    /// Raises the count of states that a chain would have had. A joint state is new if any process in it is in a new state.
    fn count_spared(&mut self, terms: &[Term]) {
        let count = |is_counted: fn(&Process, usize) -> bool| -> f64 {
            let own = |(process, places): (&Process, &Places)| {
                places.iter().filter(|&&(state, _)| is_counted(process, state)).count() as f64
            };
            terms.iter().map(|term| self.processes.iter().zip(&term.places).map(own).product::<f64>()).sum()
        };
        let (all, old) = (count(|_, _| true), count(|process, state| state < process.old_states));
        self.spared = all.max(self.spared + all - old);
        self.processes.iter_mut().for_each(|process| process.old_states = process.states.len());
    }

    fn is_worth_it(&self, meter: &Meter<'_>) -> bool {
        let allowed = ((self.spared * STEPS_PER_STATE) as u64).clamp(FEWEST_STEPS, MOST_STEPS);
        meter.steps() - self.started < allowed && self.edges <= MOST_EDGES
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    /// The loop's outputs, unless it has to be solved as one chain.
    pub(super) fn race(&mut self, id: Id, entries: &[(Vec<Atom>, W)]) -> Result<Option<Distribution<W>>> {
        let process = |variables: Variables| Process {
            states: Interner::new(variables.len()),
            variables,
            old_states: 0,
        };
        let mut race = Race {
            id,
            processes: self.plan.processes(id, &self.atoms).into_iter().map(process).collect(),
            classes: FxHashMap::default(),
            moves: FxHashMap::default(),
            edges: 0,
            spared: 0.0,
            started: self.meter.steps(),
            negligible: self.horizon.tolerance * NEGLIGIBLE,
            unexplored: 0.0,
            room: Vec::new(),
        };
        let writes = &self.plan[id].writes;
        match self
            .repeatedly(|engine| engine.preserving(writes, |engine| engine.run_race(&mut race, entries)))
        {
            Ok(exits) => Ok(Some(exits)),
            Err(Quit::Unsuited) => Ok(None),
            Err(Quit::Halt(error)) => Err(error),
        }
    }

    fn run_race(&mut self, race: &mut Race, entries: &[(Vec<Atom>, W)]) -> Result<Distribution<W>, Quit> {
        let (node, details) = (&self.plan[race.id], self.plan.as_loop(race.id).ok_or(Quit::Unsuited)?);
        let is_plain = !W::IS_EXACT && details.lazy.is_empty();
        Quit::unless(is_plain && race.processes.len() > 1 && entries.len() <= MOST_TERMS)?;
        let columns = columns(node, details);
        let term = |(entry, reach): &(Vec<Atom>, W)| {
            let value = |variable| columns.binary_search(variable).map_or(Atom::ZERO, |it| entry[1 + it]);
            let places = race.processes.iter_mut().map(|Process { variables, states, .. }| {
                [(states.intern(&variables.iter().map(value).collect::<Vec<_>>()), 1.0)].into()
            });
            Term { weight: reach.to_f64(), places: places.collect() }
        };
        let mut terms: Vec<_> = entries.iter().map(term).collect();
        let mut exits = Collector::new(1 + node.outputs.len());
        for pass in 0..MOST_PASSES {
            if pass > 0 || details.starts_with == LoopStart::Condition {
                let mut ways = self.branch(race, race.id, terms)?.into_iter();
                terms = ways.next().unwrap_or_default();
                ways.flatten().try_for_each(|term| self.leave(race, &term, &node.outputs, &mut exits))?;
            }
            let left: f64 = terms.iter().map(Term::mass).sum();
            if left < self.horizon.tolerance {
                exits.lost_mass.unexplored = left + race.unexplored;
                return Ok(exits.finish());
            }
            terms = merged(terms, &mut race.room);
            race.count_spared(&terms);
            Quit::unless(terms.len() <= MOST_LASTING_TERMS && race.is_worth_it(&self.meter))?;
            for action in self.plan.actions(race.id) {
                terms = self.act(race, action, terms)?;
            }
        }
        Err(Quit::Unsuited)
    }

    /// Adds the loop's own rows for a term that ends it.
    fn leave(&mut self, race: &Race, term: &Term, outputs: &Live, exits: &mut Collector<W>) -> Result<()> {
        let weight = |chance| W::from_f64(chance).unwrap_or_else(W::zero);
        let mut rows = vec![(SmallVec::<[Atom; 8]>::from_elem(Atom::ZERO, 1 + outputs.len()), term.mass())];
        for (process, places) in race.processes.iter().zip(&term.places) {
            // For each of its outputs: the place in its states, the column of the loop's rows, and the demand.
            let own: Vec<_> = (1..)
                .zip(outputs.iter())
                .filter_map(|(column, (it, demand))| {
                    Some((process.variables.iter().position(|&own| own == it)?, column, demand))
                })
                .collect();
            if own.is_empty() {
                continue;
            }
            let (mut values, mass) = (Collector::new(own.len()), term::mass(places));
            for &(state, chance) in places.iter() {
                let cells = process.states.get(state);
                let row = own.iter().map(|&(place, _, demand)| self.atoms.project(cells[place], demand));
                values.add(&row.collect::<SmallVec<[_; 4]>>(), weight(chance / mass), &mut self.meter)?;
            }
            let mut values = values.finish();
            if own.len() == 1 && rows.len() > 1 && rows.len() * values.len() > MOST_EXITS {
                values = Distribution::certain(&[self.lazy_draw(&values)?]);
            }
            self.meter.fits(rows.len().saturating_mul(values.len()).saturating_mul(128))?;
            let mut longer = Vec::with_capacity(rows.len() * values.len());
            for (mut row, reach) in rows {
                for (cells, chance) in values.rows() {
                    own.iter().zip(cells).for_each(|(&(_, column, _), &cell)| row[column] = cell);
                    longer.push((row.clone(), product(reach, chance.to_f64())));
                }
            }
            rows = longer;
        }
        rows.into_iter().try_for_each(|(row, chance)| exits.add(&row, weight(chance), &mut self.meter))
    }
}
