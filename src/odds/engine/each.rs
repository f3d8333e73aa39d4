//! `for`: runs the body for one element or face after another, merging the states after each.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Engine, Stop};
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Element};
use crate::odds::distribution::{Collector, Distribution, LostMass};
use crate::odds::fold::{FINISHED, Moves};
use crate::odds::interner::{Interner, Pairs};
use crate::odds::meter::{Meter, Pace, too_many_outcomes};
use crate::odds::plan::{For, Id, Node, Site};
use crate::odds::pool::{Dealing, Group, Mixture, Shape};
use crate::odds::query::{Demand, QueryId};
use crate::odds::weight::{Semiring, Weight};
use crate::value::{BinaryOp, End};

type Row = SmallVec<[Atom; 8]>;

/// What the loop goes through, and how far it has come.
enum Items<W: Weight> {
    /// Rolled lists: what is bound in each pass.
    Known(std::vec::IntoIter<Row>),
    /// For each state, the dice of an unrolled pool that are still to come.
    Elements(Vec<Shape<W>>),
    Faces(Box<(Dealing<W>, Moves<W::Count>)>),
}

impl<W: Weight> Items<W> {
    /// What turns a state's weight into its chance. A dealer leaves out the ways of what it has not yet dealt.
    fn ways_on(&mut self, state: usize, meter: &mut Meter<'_>) -> Result<W> {
        let Self::Faces(faces) = self else { return Ok(W::one()) };
        Ok(W::from_count(faces.0.dealer.ways_on(state, meter)?, &W::Count::one()))
    }
}

/// One way that a pass may go. With nothing to bind, the body is skipped.
struct Turn<W> {
    bound: Row,
    next: usize,
    chance: W,
}

/// Where one run of the body leads: the numbers of rows, with their chances.
struct Ends<W> {
    rows: SmallVec<[(usize, W); 1]>,
    lost_mass: LostMass,
}

/// What is kept of the totals of the passes.
#[derive(Clone, Copy, PartialEq)]
enum Results {
    Nothing,
    Sum(QueryId),
    List { needs_order: bool },
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn for_each(&mut self, node: &Node, details: &For) -> Result<Rc<Distribution<W>>> {
        let lists = &node.operands[..node.operands.len() - 1];
        let mut all = Collector::new(1 + node.outputs.len());
        let lists = self.lazy_combinations(lists)?;
        all.lost_mass = lists.lost_mass;
        self.repeatedly(|engine| {
            engine.preserving(&node.writes, |engine| {
                let start: Row = details
                    .carried
                    .iter()
                    .map(|(it, demand)| engine.atoms.project(engine.variables[it.0], demand))
                    .collect();
                let mut pace = Pace::new(lists.rows.len(), &engine.meter);
                lists.rows.iter().enumerate().try_for_each(|(done, (lists, reach))| {
                    pace.check(done, &engine.meter)?;
                    engine.go_through(node, details, lists, &start, reach, &mut all)
                })
            })
        })?;
        Ok(Rc::new(all.finish()))
    }

    /// Adds to `all` the outcomes of the loop over one choice of `lists`, which has the chance `reach`.
    fn go_through(
        &mut self,
        node: &Node,
        details: &For,
        lists: &[Atom],
        start: &[Atom],
        reach: &W,
        all: &mut Collector<W>,
    ) -> Result<()> {
        let unrolled = lists.iter().position(|&list| self.is_lazy(list));
        let items = match (unrolled, details.faces_from) {
            (None, _) if details.is_subsets => match self.subsets(lists[0], node.site) {
                Ok(subsets) => {
                    let passes: Vec<_> =
                        subsets.iter().map(|subset| Row::from_elem(subset.value, 1)).collect();
                    Some((Items::Known(passes.into_iter()), vec![(0, W::one())]))
                }
                Err(stop) => return all.mix(&stop.into_distribution()?, reach, &mut self.meter),
            },
            (Some(_), _) if details.is_subsets => None,
            (None, first) => {
                Some((Items::Known(self.known_passes(lists, first)?.into_iter()), vec![(0, W::one())]))
            }
            (Some(_), Some(first)) => self.dealing(lists, first)?.map(|mut dealing| {
                let starts = std::mem::take(&mut dealing.starts);
                (Items::Faces(Box::new((dealing, Moves::default()))), starts)
            }),
            (Some(_), None) => match self.as_pool(lists[0]).filter(|shape| shape.changes.is_empty()) {
                Some(shape)
                    if details.carried.is_empty()
                        && let Some(mapped) = self.mapped(node, details, &shape)? =>
                {
                    return all.mix(&*self.deliver(&mapped, &node.demand)?, reach, &mut self.meter);
                }
                Some(shape) => {
                    let shape = self.as_seen(Shape::clone(&shape), &details.sight)?;
                    let (shapes, starts): (_, Vec<_>) =
                        shape.with_fixed_counts(&mut self.meter)?.into_iter().unzip();
                    Some((Items::Elements(shapes), starts.into_iter().enumerate().collect()))
                }
                None => None,
            },
        };
        if let Some((items, starts)) = items {
            let distribution = self.passes(node, details, items, starts, start)?;
            return all.mix(&distribution, reach, &mut self.meter);
        }
        // A pool that cannot be gone through as it is gets rolled.
        let place = unrolled.unwrap_or(0);
        let mut lists = Row::from_slice(lists);
        for (list, weight) in self.rolled(lists[place], &self.plan[node.operands[place]].demand)?.values() {
            lists[place] = list;
            self.go_through(node, details, &lists, start, &reach.times(weight), all)?;
        }
        Ok(())
    }

    /// A loop that carries no variable from pass to pass only maps each face, so the result is a pool again.
    /// For a deck that needs a body without chance.
    fn mapped(&mut self, node: &Node, details: &For, shape: &Shape<W>) -> Result<Option<Mixture<W>>> {
        let mut mapped = Shape::new(W::one(), Vec::new());
        for group in &shape.groups {
            let mut faces = Collector::new(1);
            for (face, weight) in group.die.values() {
                self.variables[details.bound[0].0] = face;
                let totals = self.totals(node.operands[1], node.site)?;
                if group.deck_size.is_some() && !totals.is_certain() {
                    return Ok(None);
                }
                faces.mix(&totals, weight, &mut self.meter)?;
            }
            mapped.push(Group { die: Rc::new(faces.finish_part()), kind: None, ..group.clone() });
        }
        // Hands that differ only in the order of their groups then come out the same.
        if !node.demand.needs_order() {
            mapped.groups.sort_by_key(Group::most);
        }
        Ok(Some(Mixture::of(mapped)))
    }

    /// What each pass binds, for lists that are already rolled.
    fn known_passes(&mut self, lists: &[Atom], faces_from: Option<End>) -> Result<Vec<Row>> {
        let mut elements = Vec::new();
        for (index, &list) in lists.iter().enumerate() {
            elements.extend(self.atoms.elements(list)?.iter().map(|element| (element.value, index)));
        }
        self.meter.spend(elements.len() as u64)?;
        let Some(first) = faces_from else {
            return Ok(elements.iter().map(|&(value, _)| Row::from_elem(value, 1)).collect());
        };
        elements.sort_by(|a, b| self.atoms.rank_from(first, a.0, b.0));
        let pass = |equal: &[(Atom, usize)]| {
            let count = |list| Atom::whole(equal.iter().filter(|&&(_, own)| own == list).count() as i64);
            [equal[0].0].into_iter().chain((0..lists.len()).map(count)).collect()
        };
        Ok(elements.chunk_by(|a, b| self.atoms.rank(a.0, b.0).is_eq()).map(pass).collect())
    }

    /// For each state, the ways that the next pass may go; `None` once there is none.
    fn turns(&mut self, items: &mut Items<W>) -> Result<Option<Vec<Vec<Turn<W>>>>> {
        Ok(match items {
            Items::Known(passes) => {
                passes.next().map(|bound| vec![vec![Turn { bound, next: 0, chance: W::one() }]])
            }
            Items::Faces(faces) => {
                let (Dealing { dealer, faces, .. }, moves) = &mut **faces;
                if !dealer.deal(moves, &mut self.meter)? {
                    return Ok(None);
                }
                let turn = |(next, ways, counts): (usize, &W::Count, &[i64])| {
                    let mut bound = Row::new();
                    if counts.iter().any(|&count| count > 0) {
                        bound.push(faces[moves.face]);
                        bound.extend(counts.iter().map(|&count| Atom::whole(count)));
                    }
                    Turn { bound, next, chance: W::from_count(ways.clone(), &W::Count::one()) }
                };
                let mut turns: Vec<Vec<_>> =
                    (0..moves.states()).map(|state| moves.from(state).map(turn).collect()).collect();
                turns[FINISHED].push(Turn { bound: Row::new(), next: FINISHED, chance: W::one() });
                Some(turns)
            }
            Items::Elements(shapes) if shapes.iter().all(|shape| shape.most() == 0) => None,
            Items::Elements(shapes) => {
                let (mut numbers, mut turns) = (Interner::new(1), Vec::new());
                for shape in std::mem::take(shapes) {
                    let mut own = Vec::new();
                    for (first, chance, rest) in shape.without_first() {
                        let next = numbers.intern(&[self.lazy_pool(rest.clone())?]);
                        shapes.extend((next == shapes.len()).then_some(rest));
                        own.push(Turn { bound: first.into_iter().collect(), next, chance });
                    }
                    turns.push(own);
                }
                Some(turns)
            }
        })
    }

    /// A state is the number of a row and that of the items' state. A row has the results so far, then the variables
    /// that are carried. Many states share a row, and the body runs once for them all.
    fn passes(
        &mut self,
        node: &Node,
        details: &For,
        mut items: Items<W>,
        starts: Vec<(usize, W)>,
        start: &[Atom],
    ) -> Result<Distribution<W>> {
        let results = self.results_wanted(&node.demand);
        let none = if matches!(results, Results::List { .. }) {
            self.atoms.list(Vec::new(), false)
        } else {
            Atom::ZERO
        };
        let body = node.operands[node.operands.len() - 1];
        let mut rows = Interner::new(1 + start.len());
        let first = rows.intern(&[&[none], start].concat());
        let mut states: Vec<_> =
            starts.into_iter().map(|(state, weight)| ((first as u32, state as u32), weight)).collect();
        let mut lost = LostMass::default();
        while let Some(turns) = self.turns(&mut items)? {
            let before = std::mem::replace(&mut rows, Interner::new(1 + start.len()));
            let mut bindings = FxHashMap::default();
            let mut number = |turn: &Turn<W>| {
                let known = bindings.len();
                *bindings.entry(turn.bound.clone()).or_insert(known)
            };
            let numbers: Vec<Vec<_>> =
                turns.iter().map(|turns| turns.iter().map(&mut number).collect()).collect();
            let (mut runs, mut ends) = (Pairs::new(bindings.len()), Vec::new());
            let mut next = Pairs::new(turns.iter().flatten().map(|turn| turn.next + 1).max().unwrap_or(0));
            let mut weights = Vec::<W>::new();
            let mut pace = Pace::new(states.len(), &self.meter);
            for (done, ((row, state), reach)) in states.into_iter().enumerate() {
                pace.check(done, &self.meter)?;
                let (turns, numbers) = (&turns[state as usize], &numbers[state as usize]);
                for (turn, &binding) in turns.iter().zip(numbers) {
                    let run = runs.intern(row as usize, binding);
                    if run == ends.len() {
                        ends.push(self.pass(
                            body,
                            details,
                            results,
                            before.get(row as usize),
                            &turn.bound,
                            &mut rows,
                        )?);
                    }
                    let (Ends { rows, lost_mass }, reach) = (&ends[run], reach.times(&turn.chance));
                    self.meter.spend(reach.cost() * rows.len() as u64)?;
                    if !lost_mass.is_empty() {
                        let reach = reach.times(&items.ways_on(turn.next, &mut self.meter)?);
                        lost.add(lost_mass, || reach.to_f64());
                    }
                    let mut add = |row, weight: W| match weights.get_mut(next.intern(row, turn.next)) {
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
                let per_state = 2 * (size_of::<W>() + 24 + reach.heap_bytes());
                self.meter.fits(
                    weights.len() * per_state
                        + ends.len() * (size_of::<Ends<W>>() + 32)
                        + rows.len() * rows.bytes_per_row(),
                )?;
            }
            states = next.pairs.into_iter().zip(weights).collect();
        }
        let mut ends = Collector::with_lost_mass(1 + node.outputs.len(), lost);
        for (row, weight) in states.into_iter().map(|((row, _), weight)| (rows.get(row as usize), weight)) {
            self.load(details.carried.variables(), &row[1..]);
            let value = match results {
                Results::Sum(query) if node.demand != Demand::Total => {
                    self.atoms.summary(&[query], &row[..1])
                }
                _ => self.atoms.project(row[0], &node.demand),
            };
            let outputs = node
                .outputs
                .iter()
                .map(|(variable, demand)| self.atoms.project(self.variables[variable.0], demand));
            ends.add(&[value].into_iter().chain(outputs).collect::<Row>(), weight, &mut self.meter)?;
        }
        Ok(ends.finish())
    }

    fn results_wanted(&self, demand: &Demand) -> Results {
        let adds_up = |id: QueryId| id.only_counts || id == QueryId::SUM && self.atoms.are_numeric();
        match *demand.queries() {
            _ if *demand == Demand::Nothing => Results::Nothing,
            [query] if !demand.keeps_elements() && adds_up(query) => Results::Sum(query),
            _ => Results::List { needs_order: demand.needs_order() },
        }
    }

    /// Runs the body once from `row`, and numbers the rows that it leads to.
    fn pass(
        &mut self,
        body: Id,
        details: &For,
        results: Results,
        row: &[Atom],
        bound: &[Atom],
        rows: &mut Interner<Atom>,
    ) -> Result<Ends<W>> {
        let node = &self.plan[body];
        let mut ends = Ends { rows: SmallVec::new(), lost_mass: LostMass::default() };
        if bound.is_empty() {
            ends.rows.push((rows.intern(row), W::one()));
            return Ok(ends);
        }
        self.load(details.carried.variables(), &row[1..]);
        self.load(details.bound.iter().copied(), bound);
        let mut add = |engine: &mut Self, total: Result<Atom, Stop>, weight: W| {
            match total.and_then(|total| engine.with_result(results, row[0], total, node.site)) {
                Ok(so_far) => {
                    engine.scratch.clear();
                    engine.scratch.push(so_far);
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
            let total = self.value(body);
            add(self, total, W::one())?;
            return Ok(ends);
        }
        let distribution = self.distribution(body)?;
        let distribution = self.roll_outputs(distribution, &node.outputs, &[])?;
        for (found, weight) in distribution.rows() {
            self.load(node.outputs.variables(), &found[1..]);
            add(self, Ok(found[0]), weight.clone())?;
        }
        ends.lost_mass.add(&distribution.lost_mass, || 1.0);
        Ok(ends)
    }

    /// The results so far, with the total of one more pass.
    fn with_result(&mut self, results: Results, so_far: Atom, total: Atom, site: Site) -> Result<Atom, Stop> {
        let longer = self.atoms.checked(total).and_then(|total| match results {
            Results::Nothing => Ok(so_far),
            Results::Sum(query) => {
                let answer = self.atoms.answer(total, query);
                self.atoms.binary(so_far, BinaryOp::Add, answer)
            }
            Results::List { needs_order } => {
                let elements = [&*self.atoms.elements(so_far)?, &[Element::plain(total)]].concat();
                Ok(self.atoms.list(elements, needs_order))
            }
        });
        self.at(site, longer)
    }
}
