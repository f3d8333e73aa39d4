//! Runs the body of a `for`, merging the states after each step.
//!
//! A row is the results so far, then the variables that are carried from pass to pass. A state is a row together
//! with a state of the items. Many states share a row, and the body runs once for them all.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Cells;
use super::items::{Binding, Branches, Items, ItemsAtStart};
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Element};
use crate::odds::distribution::{Collector, Distribution, LostMass};
use crate::odds::engine::{Engine, Stop};
use crate::odds::foresight::{Pace, Scout, Stopwatch};
use crate::odds::interner::{Interner, Pairs};
use crate::odds::meter::too_many_outcomes;
use crate::odds::plan::{For, Id, Node};
use crate::odds::pool::Shape;
use crate::odds::query::{Demand, QueryId, Reader};
use crate::odds::weight::Weight;
use crate::pool::Measure;
use crate::value::BinaryOp;

/// Dense rows pay only with so many states, and so many ways on from each.
const FEWEST_STATES: usize = 256;
const FEWEST_BRANCHES: usize = 4;

/// The numbers of a row and of a state of the items, and their weight.
type State<W> = ((u32, u32), W);

/// What is kept of the totals of the passes.
enum Results {
    Nothing,
    Sum(QueryId),
    Summary(Demand),
    List { needs_order: bool },
}

struct Body<'p> {
    id: Id,
    details: &'p For,
    results: Results,
}

/// One step of a loop.
struct Step<'a, W> {
    body: &'a Body<'a>,
    branches: &'a Branches<W>,
    /// The rows that it starts from.
    before: &'a Interner<Atom>,
    /// How many steps follow, unless those have ever fewer states.
    steps_as_wide: usize,
}

/// Where some passes lead: the numbers of rows, with their chances.
#[derive(Clone)]
struct Ends<W> {
    rows: SmallVec<[(usize, W); 1]>,
    lost_mass: LostMass,
}

impl<W: Weight> Ends<W> {
    fn at(row: usize) -> Self {
        Self { rows: smallvec![(row, W::one())], lost_mass: LostMass::default() }
    }
}

/// The rows that one step leads to.
struct Reached<W> {
    numbers: Interner<Atom>,
    /// Where the step makes several passes with one face: where 0, 1, 2… of them lead from each row. The keys also
    /// have the last value that is bound, which is the face or its count.
    series: FxHashMap<(usize, Atom), Vec<Ends<W>>>,
    single: FxHashMap<(usize, Atom), Ends<W>>,
}

impl<W> Reached<W> {
    fn new(width: usize) -> Self {
        Self { numbers: Interner::new(width), series: FxHashMap::default(), single: FxHashMap::default() }
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    /// `carried` are the values of the carried variables at the start.
    pub(super) fn passes(
        &mut self,
        node: &Node,
        details: &For,
        (mut items, starts): ItemsAtStart<W>,
        carried: &[Atom],
    ) -> Result<Distribution<W>> {
        let results = self.results_wanted(&node.demand);
        let body = Body { id: node.operands[node.operands.len() - 1], details, results };
        let none = match body.results {
            Results::Nothing | Results::Sum(_) => Atom::ZERO,
            Results::Summary(_) | Results::List { .. } => self.atoms.list(Vec::new(), false),
        };
        let mut rows = Reached::new(1 + carried.len());
        let first = rows.numbers.intern(&[&[none], carried].concat()) as u32;
        let mut states: Vec<_> =
            starts.into_iter().map(|(state, weight)| ((first, state as u32), weight)).collect();
        let (mut lost, steps) = (LostMass::default(), items.steps_left());
        let is_even = !items.runs_out();
        let mut whole_pace =
            if is_even { Pace::new(steps, &self.meter) } else { Pace::uneven(steps, &self.meter) };
        let (mut stopwatch, mut explored) = (Stopwatch::new(&self.meter), 0);
        while let Some(branches) = self.next_branches(&mut items)? {
            let before = std::mem::replace(&mut rows, Reached::new(1 + carried.len())).numbers;
            let steps_as_wide = if is_even { items.steps_left() } else { 0 };
            explored += states.len();
            let step = Step { body: &body, branches: &branches, before: &before, steps_as_wide };
            states = match self.step_by_dense_rows(&step, &states, &mut rows)? {
                Some(states) => states,
                None => self.step_state_by_state(&step, states, &mut items, &mut rows, &mut lost)?,
            };
            whole_pace.check(steps - items.steps_left(), &mut self.meter)?;
            if let Items::Elements(shapes) = &items
                && let Some(scout) = Scout::if_due(&mut stopwatch, explored, &self.meter)
            {
                self.scout_elements(scout, &body, &states, &rows.numbers, shapes)?;
            }
        }
        let mut outcomes = Collector::with_lost_mass(1 + node.outputs.len(), lost);
        for ((row, _), weight) in states {
            let row = rows.numbers.get(row as usize);
            self.load(details.carried.variables(), &row[1..]);
            let value = match body.results {
                Results::Sum(query) if node.demand != Demand::Total => {
                    self.atoms.summary(&[query], &row[..1])
                }
                Results::Summary(_) => self.atoms.joined(&row[..1], &node.demand),
                _ => self.atoms.project(row[0], &node.demand),
            };
            let outputs =
                node.outputs.iter().map(|(it, demand)| self.atoms.project(self.variables[it.0], demand));
            outcomes.add(&[value].into_iter().chain(outputs).collect::<Cells>(), weight, &mut self.meter)?;
        }
        Ok(outcomes.finish())
    }

    fn step_state_by_state(
        &mut self,
        &Step { body, branches, before, steps_as_wide }: &Step<'_, W>,
        states: Vec<State<W>>,
        items: &mut Items<W>,
        reached: &mut Reached<W>,
        lost: &mut LostMass,
    ) -> Result<Vec<State<W>>> {
        let (mut runs, mut ends) = (Pairs::new(branches.bindings.len()), Vec::new());
        let (mut next, mut weights) = (Pairs::new(branches.next_states()), Vec::<W>::new());
        let (mut pace, mut end_rows) = (Pace::of_step(states.len(), steps_as_wide, &self.meter), 0);
        for (done, ((row, state), reach)) in states.into_iter().enumerate() {
            pace.check(done, &mut self.meter)?;
            for branch in branches.from(state as usize) {
                let run = runs.intern(row as usize, branch.binding);
                if run == ends.len() {
                    ends.push(self.run(
                        body,
                        before.get(row as usize),
                        &branches.bindings[branch.binding],
                        reached,
                    )?);
                    end_rows += ends[run].rows.len();
                }
                let (Ends { rows, lost_mass }, reach) = (&ends[run], reach.times(&branch.chance));
                self.meter.spend(reach.cost() * rows.len() as u64)?;
                if !lost_mass.is_empty() {
                    let reach = reach.times(&items.ways_on(branch.next, &mut self.meter)?);
                    lost.add(lost_mass, || reach.to_f64());
                }
                let mut add = |row, weight: W| match weights.get_mut(next.intern(row, branch.next)) {
                    Some(known) => known.add(&weight),
                    None => weights.push(weight),
                };
                match &**rows {
                    [(row, _)] if lost_mass.is_empty() => add(*row, reach),
                    rows => rows.iter().for_each(|(row, weight)| add(*row, weight.times(&reach))),
                }
            }
            if weights.len() > limits::OUTCOMES {
                return Err(too_many_outcomes());
            }
            let per_weight = 2 * (size_of::<W>() + 24 + reach.heap_bytes());
            let held = ends.len() * (size_of::<Ends<W>>() + 32) + reached.numbers.bytes();
            self.meter.fits((weights.len() + end_rows) * per_weight + held)?;
        }
        Ok(next.pairs.into_iter().zip(weights).collect())
    }

    /// Takes together the states that differ only in a counter. `None` if there is none, or if a pass may fail.
    fn step_by_dense_rows(
        &mut self,
        &Step { body, branches, before, .. }: &Step<'_, W>,
        states: &[State<W>],
        reached: &mut Reached<W>,
    ) -> Result<Option<Vec<State<W>>>> {
        let counter = body
            .details
            .counter
            .and_then(|it| Some((1 + body.details.carried.position(it.variable)?, it.operator)));
        let results = matches!(body.results, Results::Sum(_)).then_some((0, BinaryOp::Add));
        let column = counter.filter(|it| it.1 == BinaryOp::Add).or(results).or(counter);
        let ways_on =
            || states.iter().map(|&((_, state), _)| branches.from(state as usize).len()).sum::<usize>();
        let Some((column, operator)) =
            column.filter(|_| states.len() >= FEWEST_STATES && ways_on() >= FEWEST_BRANCHES * states.len())
        else {
            return Ok(None);
        };
        // Here the state of the items is the last column of a row.
        let width = before.get(0).len();
        let whole = |row: &[Atom], state: usize| {
            Cells::from_iter(row.iter().copied().chain([Atom::whole(state as i64)]))
        };
        let state_of = |row: &[Atom]| row[width].inline().unwrap_or(0) as usize;
        let mut all = Distribution::empty(width + 1);
        for ((row, state), weight) in states {
            all.push(&whole(before.get(*row as usize), *state as usize), weight.clone());
        }
        let (mut runs, mut all_ends) = (Pairs::new(branches.bindings.len()), Vec::new());
        let next = self.shift_rows(&all, operator, [column; 2], width + 1, &mut |engine, row| {
            let (mut next, start) = (Collector::new(width + 1), reached.numbers.intern(&row[..width]));
            for branch in branches.from(state_of(row)) {
                let run = runs.intern(start, branch.binding);
                if run == all_ends.len() {
                    all_ends.push(engine.run(
                        body,
                        &row[..width],
                        &branches.bindings[branch.binding],
                        reached,
                    )?);
                }
                let ends = &all_ends[run];
                if !ends.lost_mass.is_empty() {
                    return Ok(None);
                }
                for (end, chance) in &ends.rows {
                    let end = whole(reached.numbers.get(*end), branch.next);
                    next.add(&end, chance.times(&branch.chance), &mut engine.meter)?;
                }
            }
            Ok(Some(next.finish_part()))
        })?;
        let Some(next) = next else { return Ok(None) };
        self.meter.spend(2 * next.len() as u64)?;
        let state = |(row, weight): (&[Atom], &W)| {
            ((reached.numbers.intern(&row[..width]) as u32, state_of(row) as u32), weight.clone())
        };
        Ok(Some(next.rows().map(state).collect()))
    }

    /// Walks on from `states`. All that they lead to will be explored, however unlikely, so any way is as good as another.
    fn scout_elements(
        &mut self,
        mut scout: Scout,
        body: &Body<'_>,
        states: &[State<W>],
        rows: &Interner<Atom>,
        shapes: &[Shape<W>],
    ) -> Result<()> {
        while scout.next_walk(&mut self.meter)?
            && let Some(&((row, state), _)) = scout.any(states)
        {
            let (mut row, mut shape) =
                (Cells::from_slice(rows.get(row as usize)), shapes[state as usize].clone());
            let mut reached = Interner::new(row.len());
            while let Some(first) = shape.groups.first()
                && scout.has_time(&self.meter)
            {
                scout.visit((&row, shape.fingerprint()));
                self.meter.spend(16)?;
                let face = first.die.row((scout.share() * first.die.len() as f64) as usize)[0];
                let ends = self.pass(body, &row, &[face], &mut reached)?;
                let Some(&(end, _)) = scout.any(&ends.rows) else { break };
                (row, shape) = (Cells::from_slice(reached.get(end)), shape.after_first(face));
            }
        }
        Ok(())
    }

    fn results_wanted(&mut self, demand: &Demand) -> Results {
        // A sum of texts depends on their order.
        let may_join_texts = |id: &QueryId| {
            !self.atoms.are_numeric()
                && matches!(
                    self.atoms.query(*id).reader,
                    Reader::Measure(Measure::Sum) | Reader::Combination(_)
                )
        };
        let list = Results::List { needs_order: demand.needs_order() };
        match *demand.queries() {
            _ if *demand == Demand::Nothing => Results::Nothing,
            _ if demand.keeps_elements() || demand.queries().iter().any(may_join_texts) => list,
            [query] if query.only_counts || query == QueryId::SUM => Results::Sum(query),
            _ => self.atoms.demand_on_parts(demand).map_or(list, Results::Summary),
        }
    }

    /// Makes the passes of one binding from `row`.
    fn run(
        &mut self,
        body: &Body<'_>,
        row: &[Atom],
        binding: &Binding,
        rows: &mut Reached<W>,
    ) -> Result<Ends<W>> {
        if binding.passes == 1 {
            return self.pass(body, row, &binding.values, &mut rows.numbers);
        }
        let start = rows.numbers.intern(row);
        if binding.passes == 0 {
            return Ok(Ends::at(start));
        }
        let bound = binding.values[body.details.bound.len() - 1];
        let series = rows.series.entry((start, bound)).or_insert_with(|| vec![Ends::at(start)]);
        for made in series.len() - 1..binding.passes {
            let mut next = Collector::with_lost_mass(1, series[made].lost_mass.clone());
            for (row, reach) in &series[made].rows {
                let single = match rows.single.entry((*row, bound)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(entry) => {
                        let row = Cells::from_slice(rows.numbers.get(*row));
                        entry.insert(self.pass(body, &row, &binding.values, &mut rows.numbers)?)
                    }
                };
                next.lost_mass.add(&single.lost_mass, || reach.to_f64());
                single
                    .rows
                    .iter()
                    .try_for_each(|(end, chance)| next.add(&[*end], reach.times(chance), &mut self.meter))?;
            }
            let ends = next.rows().map(|(end, chance)| (end[0], chance.clone())).collect();
            series.push(Ends { rows: ends, lost_mass: next.lost_mass });
        }
        Ok(series[binding.passes].clone())
    }

    /// Runs the body once from `row`, and numbers the rows that it leads to.
    fn pass(
        &mut self,
        body: &Body<'_>,
        row: &[Atom],
        bound: &[Atom],
        rows: &mut Interner<Atom>,
    ) -> Result<Ends<W>> {
        let (node, details) = (&self.plan[body.id], body.details);
        let mut ends = Ends { rows: SmallVec::new(), lost_mass: LostMass::default() };
        self.load(details.carried.variables(), &row[1..]);
        self.load(details.bound.iter().copied(), bound);
        let mut add = |engine: &mut Self, total: Result<Atom, Stop>, weight: W| {
            let longer = total.and_then(|total| {
                let longer = engine.with_result(&body.results, row[0], total);
                engine.at(node.site, longer)
            });
            match longer {
                Ok(results) => {
                    engine.scratch.clear();
                    engine.scratch.push(results);
                    for (variable, demand) in details.carried.iter() {
                        engine.scratch.push(engine.atoms.project(engine.variables[variable.0], demand));
                    }
                    ends.rows.push((rows.intern(&engine.scratch), weight));
                }
                Err(Stop::Fault(fault)) => ends.lost_mass.fail(fault, weight.to_f64()),
                Err(Stop::Halt(error)) => return Err(error),
            }
            Ok(())
        };
        if node.is_certain {
            let total = self.value(body.id);
            add(self, total, W::one())?;
            return Ok(ends);
        }
        let distribution = self.distribution(body.id)?;
        let distribution = self.roll_outputs(distribution, &node.outputs, &[])?;
        for (found, weight) in distribution.rows() {
            self.load(node.outputs.variables(), &found[1..]);
            add(self, Ok(found[0]), weight.clone())?;
        }
        ends.lost_mass.add(&distribution.lost_mass, || 1.0);
        Ok(ends)
    }

    /// The results so far, with the total of one more pass.
    fn with_result(&mut self, results: &Results, so_far: Atom, total: Atom) -> Result<Atom> {
        let total = self.atoms.checked(total)?;
        match results {
            Results::Nothing => Ok(so_far),
            &Results::Sum(query) => {
                let answer = self.atoms.answer(total, query);
                self.atoms.binary(so_far, BinaryOp::Add, answer)
            }
            Results::Summary(demand) => Ok(self.atoms.joined(&[so_far, total], demand)),
            &Results::List { needs_order } => {
                let elements = [&*self.atoms.elements(so_far)?, &[Element::plain(total)]].concat();
                Ok(self.atoms.list(elements, needs_order))
            }
        }
    }
}
