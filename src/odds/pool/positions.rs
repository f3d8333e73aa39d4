//! Reading single elements of a pool, and sums of several readings.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::group::Group;
use super::shape::Shape;
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Element};
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::meter::too_many_outcomes;
use crate::odds::query::{Query, QueryId, Reader};
use crate::odds::weight::Weight;
use crate::value::BinaryOp;

impl<W: Weight> Engine<'_, '_, W> {
    /// Reads the parts of each combination, and puts them together.
    pub(super) fn read_combinations(
        &mut self,
        shape: &Shape<W>,
        queries: &[Query],
    ) -> Result<Distribution<W>> {
        let mut sums = Vec::new();
        for query in queries {
            let parts = match &query.reader {
                Reader::Combination(parts) => parts.clone(),
                other => vec![(1, Query::of(other.clone()))],
            };
            let whole = |(factor, part): (_, Query)| {
                (
                    factor,
                    self.atoms.query_id(Query { changes: [&*query.changes, &part.changes].concat(), ..part }),
                )
            };
            sums.push(parts.into_iter().map(whole).collect::<Vec<_>>());
        }
        if let [parts] = &*sums
            && let Some(chosen) = self.added_elements(shape, parts)
        {
            return self.read_shape(&chosen, &[QueryId::SUM]);
        }
        let mut all = Collector::new(queries.len());
        for (answers, weight) in
            self.read_shape(shape, &sums.iter().flatten().map(|&(_, part)| part).collect::<Vec<_>>())?.rows()
        {
            let mut answers = answers.iter().copied();
            let mut row = SmallVec::<[Atom; 4]>::new();
            for (parts, query) in sums.iter().zip(queries) {
                if !matches!(query.reader, Reader::Combination(_)) {
                    row.extend(answers.next());
                    continue;
                }
                let terms: SmallVec<[_; 8]> = parts.iter().zip(answers.by_ref()).collect();
                let sum = terms.into_iter().try_fold(Atom::ZERO, |sum, (&(factor, _), answer)| {
                    let term = self.atoms.binary(answer, BinaryOp::Multiply, Atom::whole(factor))?;
                    self.atoms.binary(sum, BinaryOp::Add, term)
                });
                row.push(sum.unwrap_or_else(|error| self.atoms.defer(Err(error))));
            }
            all.add(&row, weight.clone(), &mut self.meter)?;
        }
        Ok(all.finish_part())
    }

    /// The smaller pool that a combination sums, if it only adds different elements of an unsorted one.
    fn added_elements(&self, shape: &Shape<W>, parts: &[(i64, QueryId)]) -> Option<Shape<W>> {
        if !shape.is_unchanged() {
            return None;
        }
        let mut counts = vec![0; shape.groups.len()];
        let mut seen = FxHashSet::default();
        for &(factor, part) in parts {
            let position = self.atoms.query(part).position().filter(|_| factor == 1)?;
            let index = shape.index(position)?.ok().filter(|&index| seen.insert(index))?;
            counts[shape.locate(index)?.0] += 1;
        }
        let groups = shape.groups.iter().zip(counts).map(|(group, count)| group.with_count(count));
        let reach =
            shape.groups.iter().fold(shape.weight.clone(), |reach, group| reach.times(&group.reach()));
        Some(Shape::new(reach, groups.collect()))
    }

    /// Reads single elements of an unsorted pool. Within a group one place is as good as another, so
    /// each is taken from its group in turn, and any other query is put to the rest beside them.
    pub(super) fn read_positions(
        &mut self,
        shape: &Shape<W>,
        ids: &[QueryId],
    ) -> Result<Option<Distribution<W>>> {
        if !shape.is_unchanged() {
            return Ok(None);
        }
        let (mut indices, mut others) = (Vec::new(), Vec::new());
        for &id in ids {
            match self.atoms.query(id).position().and_then(|position| shape.index(position)) {
                _ if !id.needs_order => others.push(id),
                Some(index) => indices.push(index),
                None => return Ok(None),
            }
        }
        let mut distinct: Vec<_> = indices.iter().flatten().copied().collect();
        distinct.sort();
        distinct.dedup();
        let places: Vec<_> = distinct.iter().filter_map(|&index| Some(shape.locate(index)?.0)).collect();
        if places.iter().fold(1usize, |ways, &group| ways.saturating_mul(shape.groups[group].die.len()))
            > limits::OUTCOMES
        {
            return Err(too_many_outcomes());
        }
        let mut all = Collector::new(ids.len());
        let mut open = vec![(shape.clone(), Vec::new())];
        while let Some((mut shape, faces)) = open.pop() {
            self.meter.spend(4 + shape.groups.len() as u64)?;
            if let Some(&group) = places.get(faces.len()) {
                // What is left of a deck takes long to work out, and after the last position nothing may read it.
                let (own, is_last) =
                    (&shape.groups[group], others.is_empty() && faces.len() + 1 == places.len());
                for (face, chance) in own.die.values() {
                    let rest = if is_last { own.with_count(0) } else { own.without(&[(face, 1)]) };
                    self.meter.spend(if is_last { 1 } else { own.die.len() as u64 / 4 })?;
                    let mut shape = Shape { weight: shape.weight.times(chance), ..shape.clone() };
                    shape.groups.push(Group::showing(1, Element { value: face, kind: rest.kind }));
                    shape.groups[group] = rest;
                    open.push((shape, [&*faces, &[face]].concat()));
                }
                continue;
            }
            shape.groups.retain(|group| group.most() > 0);
            let answers = if others.is_empty() {
                Distribution::of_distinct([(Atom::ZERO, shape.weight)].into_iter())
            } else {
                self.read_shape(&shape, &others)?
            };
            for (answers, weight) in answers.rows() {
                let mut answers = answers.iter().copied();
                let mut indices = indices.iter();
                let mut answer = |id: &QueryId| match id.needs_order.then(|| indices.next()).flatten() {
                    Some(Ok(index)) => faces[distinct.partition_point(|known| known < index)],
                    Some(Err(error)) => self.atoms.defer(Err(error.clone())),
                    None => answers.next().unwrap_or(Atom::ZERO),
                };
                all.add(
                    &ids.iter().map(&mut answer).collect::<SmallVec<[_; 4]>>(),
                    weight.clone(),
                    &mut self.meter,
                )?;
            }
        }
        Ok(Some(all.finish_part()))
    }
}
