//! Asks a lazy pool one question, and leaves a lazy pool that agrees with the answer.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::group::{Division, Group};
use super::shape::Shape;
use crate::error::Result;
use crate::odds::atom::{Atom, Element};
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::foresight::Pace;
use crate::odds::plan::{ListReading, Node, Sight, Variable};
use crate::odds::query::{Demand, ListChange, Query, Reader};
use crate::odds::weight::Weight;
use crate::pool::{Measure, Step};
use crate::value::{List, Number, Value};

/// An answer, its chance, and the pool that gives it.
pub(super) type Case<W> = (Atom, W, Shape<W>);

impl<W: Weight> Engine<'_, '_, W> {
    /// The rows are an answer and what is left in the variable.
    pub(in crate::odds) fn split(
        &mut self,
        node: &Node,
        variable: Variable,
        reading: &ListReading,
        sight: &Sight,
    ) -> Result<Distribution<W>> {
        let held = self.variables[variable.0];
        let later = node.outputs.demand(variable).unwrap_or(&Demand::Nothing);
        let pools = self.as_draw(held).unwrap_or_else(|| Rc::new(Distribution::certain(&[held])));
        let targets = self.combinations(&node.operands[1..])?;
        let mut rows = Collector::with_lost_mass(1 + node.outputs.len(), pools.lost_mass.clone());
        rows.lost_mass.add(&targets.lost_mass, || pools.mass());
        let pairs = pools.values().flat_map(|pool| targets.rows.iter().map(move |it| (pool, it)));
        let mut pace = Pace::new(pools.len().saturating_mul(targets.rows.len()), &self.meter);
        for (done, ((pool, reach), (targets, weight))) in pairs.enumerate() {
            pace.check(done, &mut self.meter)?;
            let reach = reach.times(weight);
            if let ListReading::Reroll(test) = reading {
                let both = self.with_reroll(node, pool, test, later)?;
                both.rows().try_for_each(|(row, weight)| {
                    rows.add(&row[..1 + node.outputs.len()], weight.times(&reach), &mut self.meter)
                })?;
                continue;
            }
            let cases = match self.as_pool(pool) {
                Some(shape) => self.cases(Rc::unwrap_or_clone(shape), reading, targets, later)?,
                None => None,
            };
            let mut answers = Vec::new();
            if let Some(cases) = cases {
                for (answer, weight, rest) in cases {
                    let rest = match node.moves_from {
                        Some(motion) => self.without_passed(rest, reading, targets, answer, motion)?,
                        None => rest,
                    };
                    let rest = self.as_seen(rest, sight)?;
                    let rest = if rest.is_unchanged() { self.forget(rest, later) } else { rest };
                    answers.push((self.atoms.checked(answer), weight, self.lazy_pool(rest)?));
                }
            } else {
                for (list, weight) in
                    self.rolled(pool, node.inputs.demand(variable).unwrap_or(later))?.values()
                {
                    let answer =
                        node.op.apply(&[&[list], &**targets].concat(), &node.demand, &mut self.atoms);
                    answers.push((answer, weight.clone(), self.atoms.project(list, later)));
                }
            }
            for (answer, weight, rest) in answers {
                let answer = answer.map(|answer| self.atoms.project(answer, &node.demand));
                let weight = weight.times(&reach);
                match answer {
                    Ok(answer) => {
                        rows.add(&[answer, rest][..1 + node.outputs.len()], weight, &mut self.meter)?
                    }
                    Err(error) => rows.lost_mass.fail(self.faults.number(node.site, error), weight.to_f64()),
                }
            }
        }
        Ok(rows.finish())
    }

    /// `None` if the pool has to be rolled instead.
    fn cases(
        &mut self,
        shape: Shape<W>,
        reading: &ListReading,
        targets: &[Atom],
        later: &Demand,
    ) -> Result<Option<Vec<Case<W>>>> {
        let mut shape = self.without_filters(shape)?;
        let reach = std::mem::replace(&mut shape.weight, W::one());
        let mut cases = if shape.is_unchanged() {
            self.cases_of_groups(&shape, reading, targets, later)?
        } else if later.keeps_elements() {
            self.cases_after_changes(shape, reading, targets, later)?
        } else {
            self.by_sorted_element(&shape, reading, targets, later)?
        };
        cases.iter_mut().flatten().for_each(|(_, chance, _)| *chance = chance.times(&reach));
        Ok(cases)
    }

    /// For a pool that has been sorted or kept from.
    fn cases_after_changes(
        &mut self,
        shape: Shape<W>,
        reading: &ListReading,
        targets: &[Atom],
        later: &Demand,
    ) -> Result<Option<Vec<Case<W>>>> {
        let first = ListChange::sorted_from(&shape.changes);
        let query = reading.query(targets, &mut self.atoms).ok();
        let position = first.zip(query.and_then(|id| self.atoms.query(id).position()));
        let reads_order = matches!(reading, ListReading::Slice) || query.is_some_and(|id| id.needs_order);
        if reads_order && position.is_none() || later.needs_order() && first.is_none() {
            return Ok(None);
        }
        // A position is found by rank among dice of any kinds, whereas a keep has to break their ties.
        let shapes = match (&*shape.changes, position) {
            ([ListChange::Step(Step::Sort(_))], Some(_)) => {
                Some(vec![Shape { changes: Vec::new(), ..shape }])
            }
            _ => self.without_keeps(&shape)?,
        };
        let Some(shapes) = shapes else { return Ok(None) };
        let sort = first.filter(|_| later.needs_order()).map(|first| ListChange::Step(Step::Sort(first)));
        let mut all = Vec::new();
        for shape in shapes {
            let cases = match position {
                Some((first, position)) => self.by_sorted_position(&shape, first, position)?,
                None => self.cases_of_groups(&shape, reading, targets, &Demand::Unordered)?,
            };
            let Some(cases) = cases else { return Ok(None) };
            for (answer, chance, rest) in cases {
                let mut rest = self.forget(rest, &Demand::Unordered);
                rest.changes.extend(sort.clone());
                all.push((answer, chance.times(&shape.weight), rest));
            }
        }
        Ok(Some(all))
    }

    /// For an unchanged pool, whose own weight is left out.
    fn cases_of_groups(
        &mut self,
        shape: &Shape<W>,
        reading: &ListReading,
        targets: &[Atom],
        later: &Demand,
    ) -> Result<Option<Vec<Case<W>>>> {
        match (reading, targets) {
            (ListReading::Classes(sight), _) => return self.by_class(shape, sight),
            (ListReading::Slice, &[from, to]) => {
                let (Ok(from), Ok(to)) = (self.atoms.position(from), self.atoms.position(to)) else {
                    return Ok(None);
                };
                return self.by_slice(shape, from, to);
            }
            (&ListReading::Kept(selection), &[count]) => {
                let Some(count) = count.small().and_then(|count| count.try_into().ok()) else {
                    return Ok(None);
                };
                return self.by_kept(shape, selection, count);
            }
            _ => {}
        }
        let Ok(id) = reading.query(targets, &mut self.atoms) else { return Ok(None) };
        let query = self.atoms.query(id).clone();
        match query.reader {
            Reader::Element(position) if query.changes.is_empty() => self.by_element(shape, position),
            // A count regroups the dice by what they show, which loses their order.
            _ if later.needs_order() => Ok(None),
            Reader::Measure(Measure::Extreme(end)) if self.atoms.are_numeric() => {
                self.by_extreme(shape, end, &query.changes).map(Some)
            }
            Reader::Element(position) if let [ListChange::Step(Step::Sort(first))] = query.changes[..] => {
                self.by_sorted_position(shape, first, position)
            }
            _ if id.only_counts => self.by_count(shape, &query).map(Some),
            _ => Ok(None),
        }
    }

    /// Filtered dice are fewer dice, with fewer faces. Other changes stay as they are.
    pub(super) fn without_filters(&mut self, mut shape: Shape<W>) -> Result<Shape<W>> {
        if shape.changes.is_empty() || !shape.changes.iter().all(ListChange::is_filter) {
            return Ok(shape);
        }
        let filters = std::mem::take(&mut shape.changes);
        for group in std::mem::take(&mut shape.groups) {
            let divisions =
                group.divide(|face| passes(&filters, &self.atoms.element(face)), &mut self.meter)?;
            let mut chances = vec![W::zero(); group.most() as usize + 1];
            divisions.iter().for_each(|it| chances[it.passing.most() as usize].add(&it.chance));
            let counts = (0..).zip(&chances).filter(|(_, chance)| !chance.is_zero());
            let counts = counts.map(|(count, chance)| (count, chance.clone())).collect();
            match divisions.into_iter().next().map(|it| it.passing).filter(|passing| passing.die.len() > 0) {
                Some(passing) => shape.push(Group { counts, ..passing }),
                None => shape.weight = shape.weight.times(&W::sum(&chances)),
            }
        }
        Ok(shape)
    }

    pub(super) fn score(&self, query: &Query, face: Atom) -> i64 {
        query.addend(&self.atoms.element(face)).and_then(Number::to_integer).unwrap_or(0)
    }

    fn by_count(&mut self, shape: &Shape<W>, query: &Query) -> Result<Vec<Case<W>>> {
        let mut cases = vec![(0, W::one(), Shape { weight: W::one(), ..shape.clone() })];
        let has_failures = matches!(&query.reader, Reader::Tally(tally) if tally.failure.is_some());
        for &score in &[1, -1][..1 + usize::from(has_failures)] {
            let mut finer = Vec::new();
            for (so_far, reach, shape) in cases {
                let scoring: Vec<_> = shape
                    .faces()
                    .map(|face| face.value)
                    .filter(|&face| self.score(query, face) == score)
                    .collect();
                for (count, weight, shape) in self.divided(&shape, &scoring, 0..u64::MAX)? {
                    finer.push((so_far + score * count as i64, reach.times(&weight), shape));
                }
            }
            cases = finer;
        }
        Ok(cases.into_iter().map(|(count, weight, shape)| (Atom::whole(count), weight, shape)).collect())
    }

    /// Each number `within` some range of elements that may show one of `faces`, its chance, and the pool with those set apart.
    pub(super) fn divided(
        &mut self,
        shape: &Shape<W>,
        faces: &[Atom],
        within: Range<u64>,
    ) -> Result<Vec<(u64, W, Shape<W>)>> {
        let faces: FxHashSet<_> = faces.iter().copied().collect();
        let mut cases = vec![(0, W::one(), Shape::new(W::one(), Vec::new()))];
        for group in &shape.groups {
            let passing = group.die.values().filter(|(face, _)| faces.contains(face)).count();
            if let Some(count) =
                group.fixed_count().filter(|_| passing == group.die.len()).or((passing == 0).then_some(0))
            {
                for (so_far, _, shape) in &mut cases {
                    *so_far += count;
                    shape.push(group.clone());
                }
                continue;
            }
            let divisions = group.divide(|face| faces.contains(&face), &mut self.meter)?;
            self.meter.fits((cases.len() * divisions.len()).saturating_mul(2 * shape.bytes()))?;
            let mut finer = Vec::with_capacity(cases.len() * divisions.len());
            for (so_far, reach, shape) in &cases {
                for Division { chance, passing, others } in
                    divisions.iter().filter(|it| so_far + it.passing.most() < within.end)
                {
                    self.meter.spend(4 * chance.cost())?;
                    let mut shape = shape.clone();
                    shape.push(passing.clone());
                    shape.push(others.clone());
                    finer.push((so_far + passing.most(), reach.times(chance), shape));
                }
            }
            cases = finer;
        }
        cases.retain(|(count, ..)| within.contains(count));
        Ok(cases)
    }

    fn by_element(&mut self, shape: &Shape<W>, position: i64) -> Result<Option<Vec<Case<W>>>> {
        let Some((group, before)) = shape.index(position).and_then(|index| shape.locate(index.ok()?)) else {
            return Ok(None);
        };
        let (own, after) = (&shape.groups[group], shape.groups[group].most() - before - 1);
        // The cards on either side of it would be two groups from one deck, so those before it are dealt as well.
        if own.deck_size.is_some() && before > 0 && after > 0 {
            let cases = self.by_slice(shape, position, position)?;
            let only =
                |(list, chance, rest): Case<W>| Ok((self.atoms.elements(list)?[0].value, chance, rest));
            return cases.map(|cases| cases.into_iter().map(only).collect()).transpose();
        }
        let case = |(value, chance, rest): (Atom, W, Group<W>)| {
            let middle = [
                rest.with_count(before),
                Group::showing(1, Element { value, kind: own.kind }),
                rest.with_count(after),
            ];
            let (earlier, later) =
                (shape.groups[..group].iter().cloned(), shape.groups[group + 1..].iter().cloned());
            (value, chance, Shape::of(earlier.chain(middle).chain(later)))
        };
        Ok(Some(own.without_one().map(case).collect()))
    }
}

pub(super) fn passes(filters: &[ListChange], face: &Value) -> bool {
    filters.iter().all(|filter| !matches!(filter, ListChange::Step(Step::Filter(test)) if !test.passes(face)))
}

impl<W: Weight> Shape<W> {
    /// Where the element at `position` is in an unchanged pool, unless that depends on how many dice there are.
    pub(super) fn index(&self, position: i64) -> Option<Result<u64>> {
        match self.fixed_size() {
            Some(size) => Some(List::index(position, size)),
            None => List::index(position, self.groups.iter().map_while(Group::fixed_count).sum())
                .ok()
                .filter(|_| position > 0)
                .map(Ok),
        }
    }

    /// For fixed counts: the group that holds the element at `index`, and how many of its own come before.
    pub(super) fn locate(&self, mut index: u64) -> Option<(usize, u64)> {
        let group = self
            .groups
            .iter()
            .position(|group| index.checked_sub(group.most()).map(|beyond| index = beyond).is_none())?;
        Some((group, index))
    }
}
