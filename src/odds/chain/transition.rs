//! Where one state of a loop leads.
//!
//! A state is a phase, then the variables that the loop writes, with 0 for those not live there.

use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::error::Result;
use crate::ir::LoopStart;
use crate::odds::atom::Atom;
use crate::odds::distribution::Distribution;
use crate::odds::engine::{Engine, Stop, Ways};
use crate::odds::interner::Interner;
use crate::odds::lost_track;
use crate::odds::meter::Meter;
use crate::odds::plan::{Id, Live, Loop, Node, Plan, Variable};
use crate::odds::query::Demand;
use crate::odds::weight::Weight;

/// A phase is the index of the loop's operand that comes next, or one past the last for its exit.
const TEST: usize = 0;
const FIRST_STAGE: usize = 1;
/// The first distribution is for an edge that is certain.
const CERTAIN: usize = 0;
/// Once the cache is full, each new distribution is put here, over the one before.
const SCRATCH: usize = 1;

/// The distributions of one stage, by what it depends on.
struct Cache {
    keys: Interner<Atom>,
    /// A distribution's number, and what the counters were when it was worked out.
    entries: Vec<(usize, Vec<i64>)>,
    outputs: Vec<Output>,
}

/// A variable that a stage changes.
struct Output {
    /// Its place in a state, and among the counters if it is one.
    place: usize,
    counter: Option<usize>,
    range: RangeInclusive<i64>,
}

pub(super) struct Transitions<'p, W> {
    node: &'p Node,
    pub(super) details: &'p Loop,
    pub(super) columns: Vec<Variable>,
    /// Whether the body does without something that is live at the condition. A loop that carries
    /// nothing else from pass to pass then has a single state.
    tests_early: bool,
    /// The places that the condition reads, and those of which less is wanted after it: in the body, and at the exit.
    tested: Vec<(usize, Variable)>,
    narrowed: [Vec<(usize, &'p Demand)>; 2],
    /// For each phase, what is wanted of each column.
    demands: Vec<Vec<&'p Demand>>,
    caches: Vec<Cache>,
    /// For the state at hand: the key of its stage, and how far each counter is from what the stage's distribution assumed.
    pub(super) key: Vec<Atom>,
    shifts: Vec<i64>,
    pub(super) distributions: Vec<Rc<Distribution<W>>>,
    /// What it has reserved, and the most that it may. Only a scout has such a limit, since it keeps no edges.
    pub(super) bytes: usize,
    pub(super) room: usize,
    /// How many distributions of stages have been worked out, and the steps that this took.
    pub(super) worked_out: usize,
    pub(super) working_steps: u64,
}

pub(super) fn columns(node: &Node, details: &Loop) -> Vec<Variable> {
    let is_live =
        |&variable: &Variable| details.live_before.iter().any(|live| live.position(variable).is_some());
    node.writes.iter().copied().filter(is_live).collect()
}

fn demands<'p>(columns: &[Variable], live: &'p Live) -> Vec<&'p Demand> {
    columns.iter().map(|&variable| live.demand(variable).unwrap_or(&Demand::Nothing)).collect()
}

impl<'p, W: Weight> Transitions<'p, W> {
    pub(super) fn new(plan: &'p Plan, id: Id) -> Result<Self> {
        let (node, details) = (&plan[id], plan.as_loop(id).ok_or_else(lost_track)?);
        let certain = Rc::new(Distribution::certain(&[Atom::ZERO]));
        let distributions = vec![certain; SCRATCH + 1];
        let columns = columns(node, details);
        let is_dropped = |&variable: &Variable| {
            [TEST, FIRST_STAGE].map(|phase| details.live_before[phase].position(variable).is_some())
                == [true, false]
        };
        let tests_early = plan[node.operands[TEST]].is_pure() && columns.iter().any(is_dropped);
        let (caches, key, shifts) = Default::default();
        let demands: Vec<_> =
            details.live_before.iter().chain([&node.outputs]).map(|live| demands(&columns, live)).collect();
        let is_tested =
            |(_, variable): &(usize, Variable)| plan[node.operands[TEST]].touches.contains(variable);
        let tested = (1..).zip(columns.iter().copied()).filter(is_tested).collect();
        let narrowed = [FIRST_STAGE, node.operands.len()].map(|phase| {
            let own = (1..).zip(demands[phase].iter().copied());
            own.filter(|&(place, demand)| demand != demands[TEST][place - 1]).collect()
        });
        let mut new = Self {
            node,
            details,
            columns,
            tests_early,
            tested,
            narrowed,
            demands,
            caches,
            key,
            shifts,
            distributions,
            bytes: 0,
            room: usize::MAX,
            worked_out: 0,
            working_steps: 0,
        };
        for (stage, &body) in details.stages.iter().zip(&node.operands[FIRST_STAGE..]) {
            let output = |variable| {
                let cap = details.caps.iter().find(|cap| cap.0 == variable);
                Some(Output {
                    place: new.place(variable)?,
                    counter: stage.counters.iter().position(|&counter| counter == variable),
                    range: cap.map_or(i64::MIN..=i64::MAX, |cap| cap.1.clone()),
                })
            };
            let outputs =
                plan[body].outputs.variables().map(output).collect::<Option<_>>().ok_or_else(lost_track)?;
            new.caches.push(Cache {
                keys: Interner::new(stage.probes.len() + stage.pinned.len()),
                entries: Vec::new(),
                outputs,
            });
        }
        Ok(new)
    }

    pub(super) fn width(&self) -> usize {
        1 + self.columns.len()
    }

    /// Where a variable is in a state.
    pub(super) fn place(&self, variable: Variable) -> Option<usize> {
        self.columns.binary_search(&variable).ok().map(|column| 1 + column)
    }

    fn exit(&self) -> usize {
        self.node.operands.len()
    }

    pub(super) fn is_exit(&self, state: &[Atom]) -> bool {
        state[0] == Atom::whole(self.exit() as i64)
    }

    /// The loop's own row, for a state at its exit.
    pub(super) fn outputs(&self, state: &[Atom]) -> Option<Vec<Atom>> {
        let outputs = self.node.outputs.variables().filter_map(|variable| Some(state[self.place(variable)?]));
        self.is_exit(state).then(|| [Atom::ZERO].into_iter().chain(outputs).collect())
    }

    pub(super) fn forget_distributions(&mut self, meter: &mut Meter<'_>) {
        meter.release(std::mem::take(&mut self.bytes));
        self.distributions.truncate(SCRATCH + 1);
        for cache in &mut self.caches {
            cache.keys.clear();
            cache.entries.clear();
        }
    }

    pub(super) fn keep(&mut self, distribution: Rc<Distribution<W>>, meter: &mut Meter<'_>) -> Result<usize> {
        if self.bytes > self.room {
            self.distributions[SCRATCH] = distribution;
            return Ok(SCRATCH);
        }
        let bytes = distribution.bytes() + 64;
        self.bytes += bytes;
        self.distributions.push(distribution);
        meter.reserve(bytes).map(|()| self.distributions.len() - 1)
    }
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// The state in which the loop would be entered now.
    pub(in crate::odds) fn loop_entry(&mut self, id: Id) -> Vec<Atom> {
        let mut state = Vec::new();
        if let Some(details) = self.plan.as_loop(id) {
            let phase = if details.starts_with == LoopStart::Body { FIRST_STAGE } else { TEST };
            let columns = columns(&self.plan[id], details);
            self.push_state(phase, &columns, &demands(&columns, &details.live_before[phase]), &mut state);
        }
        state
    }

    #[inline]
    fn push_state(
        &mut self,
        phase: usize,
        columns: &[Variable],
        demands: &[&Demand],
        states: &mut Vec<Atom>,
    ) {
        states.push(Atom::whole(phase as i64));
        for (variable, demand) in columns.iter().zip(demands) {
            states.push(self.atoms.project(self.variables[variable.0], demand));
        }
    }

    /// Fills `successors` with one state for each row of the distribution whose number is given.
    pub(super) fn successors(
        &mut self,
        transitions: &mut Transitions<'p, W>,
        state: &[Atom],
        successors: &mut Vec<Atom>,
    ) -> Result<usize> {
        successors.clear();
        self.load(transitions.columns.iter().copied(), &state[1..]);
        let phase = state[0].inline().ok_or_else(lost_track)? as usize;
        if phase != TEST {
            return self.run_stage(transitions, phase, successors);
        }
        let (condition, exit) = (transitions.node.operands[TEST], transitions.exit());
        if self.plan[condition].is_pure() {
            match self.holds(condition) {
                Ok(true) => return self.run_stage(transitions, FIRST_STAGE, successors),
                Ok(false) => {
                    self.push_state(exit, &transitions.columns, &transitions.demands[exit], successors);
                    return Ok(CERTAIN);
                }
                Err(Stop::Fault(_)) => {}
                Err(Stop::Halt(error)) => return Err(error),
            }
        }
        let Ways { chances, lost_mass } = self.ways(transitions.node)?;
        let ways = [FIRST_STAGE, exit].into_iter().zip(chances).filter(|(_, weight)| !weight.is_zero());
        let mut distribution = Distribution::of_distinct(ways.map(|(phase, weight)| {
            self.push_state(phase, &transitions.columns, &transitions.demands[phase], successors);
            (Atom::whole(phase as i64), weight)
        }));
        distribution.lost_mass = lost_mass;
        transitions.keep(Rc::new(distribution), &mut self.meter)
    }

    fn run_stage(
        &mut self,
        transitions: &mut Transitions<'p, W>,
        phase: usize,
        successors: &mut Vec<Atom>,
    ) -> Result<usize> {
        let number = self.stage_distribution(transitions, phase)?;
        let next = if phase + 1 == transitions.exit() { TEST } else { phase + 1 };
        self.push_state(next, &transitions.columns, &transitions.demands[next], successors);
        let (distribution, width) = (&transitions.distributions[number], transitions.width());
        // Each successor starts as a copy of the variables that the stage leaves alone.
        while successors.len() < distribution.len() * width {
            successors.extend_from_within(..);
        }
        successors.truncate(distribution.len() * width);
        let cache = &transitions.caches[phase - FIRST_STAGE];
        for (column, Output { place, counter, range }) in
            (1..).zip(&cache.outputs).filter(|_| distribution.len() > 0)
        {
            let shift = counter.and_then(|counter| transitions.shifts.get(counter)).copied().unwrap_or(0);
            let (least, greatest) = (*range.start(), *range.end());
            let cells = successors[*place..].iter_mut().step_by(width).zip(distribution.column(column));
            if (shift, least, greatest) == (0, i64::MIN, i64::MAX) {
                cells.for_each(|(own, cell)| *own = cell);
                continue;
            }
            for (own, cell) in cells {
                *own =
                    cell.inline().map_or(cell, |value| Atom::whole((value + shift).max(least).min(greatest)));
            }
        }
        if transitions.tests_early && next == TEST {
            successors.chunks_exact_mut(width).try_for_each(|state| self.test_early(transitions, state))?;
        }
        Ok(number)
    }

    /// Takes a state past the loop's condition at once, where that makes many states one.
    pub(super) fn test_early(&mut self, transitions: &Transitions<'p, W>, state: &mut [Atom]) -> Result<()> {
        if !transitions.tests_early || state[0] != Atom::whole(TEST as i64) {
            return Ok(());
        }
        transitions.tested.iter().for_each(|&(place, variable)| self.variables[variable.0] = state[place]);
        let phase = match self.holds(transitions.node.operands[TEST]) {
            Ok(true) => FIRST_STAGE,
            Ok(false) => transitions.exit(),
            Err(Stop::Fault(_)) => return Ok(()),
            Err(Stop::Halt(error)) => return Err(error),
        };
        state[0] = Atom::whole(phase as i64);
        for &(place, demand) in &transitions.narrowed[usize::from(phase != FIRST_STAGE)] {
            state[place] = self.atoms.project(state[place], demand);
        }
        Ok(())
    }

    /// The stage that runs next from a state, unless the loop is sure to end there. Sets the `key` to go with it.
    pub(super) fn next_stage(
        &mut self,
        transitions: &mut Transitions<'p, W>,
        state: &[Atom],
    ) -> Result<Option<usize>> {
        if transitions.is_exit(state) {
            return Ok(None);
        }
        self.load(transitions.columns.iter().copied(), &state[1..]);
        let (phase, condition) =
            (state[0].inline().ok_or_else(lost_track)? as usize, transitions.node.operands[TEST]);
        if phase == TEST && self.plan[condition].is_pure() {
            match self.holds(condition) {
                Ok(true) => {}
                Ok(false) | Err(Stop::Fault(_)) => return Ok(None),
                Err(Stop::Halt(error)) => return Err(error),
            }
        }
        self.set_key(transitions, phase.max(FIRST_STAGE))?;
        Ok(Some(phase.max(FIRST_STAGE)))
    }

    #[inline]
    fn set_key(&mut self, transitions: &mut Transitions<'p, W>, phase: usize) -> Result<()> {
        let stage = &transitions.details.stages[phase - FIRST_STAGE];
        transitions.key.clear();
        transitions.key.extend(stage.pinned.iter().map(|variable| self.variables[variable.0]));
        for &probe in &stage.probes {
            transitions.key.push(self.probe(probe)?);
        }
        Ok(())
    }

    /// The number of the stage's distribution. Sets the `shifts` to go with it.
    fn stage_distribution(&mut self, transitions: &mut Transitions<'p, W>, phase: usize) -> Result<usize> {
        let stage = &transitions.details.stages[phase - FIRST_STAGE];
        self.set_key(transitions, phase)?;
        transitions.shifts.clear();
        transitions
            .shifts
            .extend(stage.counters.iter().map_while(|counter| self.variables[counter.0].small()));
        let are_small = transitions.shifts.len() == stage.counters.len();
        let cache = &transitions.caches[phase - FIRST_STAGE];
        if let Some(known) = cache.keys.find(&transitions.key).filter(|_| are_small) {
            let (number, then) = &cache.entries[known];
            transitions.shifts.iter_mut().zip(then).for_each(|(now, then)| *now -= then);
            return Ok(*number);
        }

        let (counters, started) = (std::mem::take(&mut transitions.shifts), self.meter.steps());
        let distribution = self.distribution(transitions.node.operands[phase])?;
        let distribution = self.roll_outputs(
            distribution,
            &self.plan[transitions.node.operands[phase]].outputs,
            &transitions.details.lazy,
        )?;
        let counted = || (1..).zip(&cache.outputs).filter(|(_, output)| output.counter.is_some());
        // Text and overflow are not the same for every value of a counter.
        let can_shift = stage.counters.is_empty()
            || distribution.lost_mass.faults.is_empty()
                && distribution
                    .rows()
                    .all(|(row, _)| counted().all(|(column, _)| row[column].small().is_some()));
        transitions.worked_out += 1;
        transitions.working_steps += self.meter.steps() - started;
        let number = transitions.keep(distribution, &mut self.meter)?;
        if are_small && can_shift && number != SCRATCH {
            let cache = &mut transitions.caches[phase - FIRST_STAGE];
            cache.keys.intern(&transitions.key);
            cache.entries.push((number, counters));
        }
        Ok(number)
    }
}
