//! Forgets what splits have told of a pool but will not be asked again, so that pools which differ only in that are one.

use super::group::Group;
use super::shape::Shape;
use crate::error::Result;
use crate::odds::atom::{Atom, Element};
use crate::odds::engine::Engine;
use crate::odds::plan::ListReading;
use crate::odds::query::{Demand, ListChange, Query};
use crate::odds::weight::Weight;
use crate::pool::{Step, rules};
use crate::value::End;

impl<W: Weight> Engine<'_, '_, W> {
    /// Forgets what lies behind a cursor that moves away from `first`. The latest reading, at `targets`, gave `answer`,
    /// and others are up to `lead` behind it.
    pub(super) fn without_passed(
        &self,
        mut shape: Shape<W>,
        reading: &ListReading,
        targets: &[Atom],
        answer: Atom,
        (first, lead): (End, i64),
    ) -> Result<Shape<W>> {
        let Some(cursor) = targets.last().and_then(|cursor| cursor.small()) else { return Ok(shape) };
        // A position below 1 counts from the back.
        let position = (cursor > lead && first == End::Lowest).then(|| (cursor - lead) as u64);
        Ok(match (reading, position, &*shape.changes) {
            (ListReading::Tally(..), _, []) => {
                let is_passed = |it: &mut Group<W>| {
                    let are_numbers = it.die.values().all(|(face, _)| face.inline().is_some());
                    it.fixed_count().is_some()
                        && are_numbers
                        && self.is_before(it, first, Some(Atom::whole(cursor)))
                };
                let passed = shape.groups.extract_if(.., is_passed).map(|group| group.most()).sum();
                let behind = Atom::whole(if first == End::Lowest { cursor - 1 } else { cursor + 1 });
                shape.push(Group::showing(passed, Element::plain(behind)));
                shape
            }
            (ListReading::Element, Some(position), []) => shape.with_blank_front(position - 1),
            (ListReading::Element, Some(position), &[ListChange::Step(Step::Sort(first))]) => {
                self.with_level_front(shape, first, position)
            }
            // Every later slice holds this one, so the order within it no longer matters.
            (ListReading::Slice, Some(end), []) => {
                let front = Shape::rolled(W::one(), &self.atoms.elements(answer)?).groups;
                Shape::of(front.into_iter().chain(shape.stretch(end..u64::MAX).groups))
            }
            _ => shape,
        })
    }

    /// For a pool of numbers that is sorted from `first`, and read only from `position` on: lets the elements before a
    /// known face show that face too.
    pub(super) fn with_level_front(&self, mut shape: Shape<W>, first: End, position: u64) -> Shape<W> {
        let before = |face: Atom| {
            let is_before = |own| self.atoms.rank_from(first, own, face).is_lt();
            shape.groups.iter().try_fold(0, |count, group| {
                match group.die.values().filter(|&(own, _)| is_before(own)).count() {
                    0 => Some(count),
                    faces => Some(count + group.fixed_count().filter(|_| faces == group.die.len())?),
                }
            })
        };
        let known = shape.groups.iter().filter_map(|group| Some(group.as_rolled()?.0));
        let known = known.filter(|it| before(it.value).is_some_and(|count| count < position));
        let Some(level) = known.max_by(|a, b| self.atoms.rank_from(first, a.value, b.value)) else {
            return shape;
        };
        let is_in_front = |group: &mut Group<W>| {
            self.is_before(group, first, Some(level.value))
                || group.as_rolled().is_some_and(|(own, _)| own.value == level.value)
        };
        let count = shape.groups.extract_if(.., is_in_front).map(|group| group.most()).sum();
        let groups = Shape::of([Group::showing(count, level)].into_iter().chain(shape.groups)).groups;
        Shape { groups, ..shape }
    }

    /// For an unchanged pool, of which `later` is still wanted.
    pub(super) fn forget(&self, mut shape: Shape<W>, later: &Demand) -> Shape<W> {
        if !later.needs_order() {
            // Only between kinds of die can the order matter then.
            let place =
                |group: &Group<W>| (group.die.len(), group.die.fingerprint(), group.deck_size, group.most());
            shape.groups.chunk_by_mut(|a, b| a.kind == b.kind).for_each(|run| run.sort_by_cached_key(place));
            shape = Shape::of(shape.groups.into_iter());
        }
        let Demand::Summary(ids) = later else { return shape };
        let queries: Vec<_> = ids.iter().map(|&id| self.atoms.query(id)).collect();
        let groups = std::mem::take(&mut shape.groups);
        if queries.iter().all(|query| query.adds_counts()) {
            let scores = |face| queries.iter().map(move |query| self.score(query, face));
            for group in groups {
                let first = group.die.row(0)[0];
                let is_settled = |group: &Group<W>| {
                    group.fixed_count().is_some()
                        && group.die.values().all(|(face, _)| face == first || scores(face).eq(scores(first)))
                };
                if !is_settled(&group) {
                    shape.groups.push(group);
                } else if let Some(alike) =
                    shape.groups.iter_mut().find(|it| it.deck_size.is_none() && is_settled(it))
                {
                    alike.counts[0].0 += group.most();
                } else if scores(first).any(|score| score != 0) {
                    shape.groups.push(Group::showing(group.most(), Element::plain(first)));
                }
            }
            return shape;
        }
        let size = groups.iter().map(Group::most).sum();
        let is_fixed = groups.iter().all(|group| group.fixed_count().is_some());
        let stretch =
            |query: &Query| query.stretch().and_then(|(from, to)| rules::slice(from, to, size).ok());
        let Some(asked) = queries
            .iter()
            .flat_map(|it| it.parts())
            .map(stretch)
            .collect::<Option<Vec<_>>>()
            .filter(|_| is_fixed)
        else {
            return Shape { groups, ..shape };
        };
        for group in groups {
            let places = shape.most()..shape.most() + group.most();
            let is_asked = asked.iter().any(|asked| asked.start < places.end && places.start < asked.end);
            shape.push(if is_asked {
                group
            } else {
                Group::showing(group.most(), Element::plain(Atom::ZERO))
            });
        }
        shape
    }
}

impl<W: Weight> Shape<W> {
    /// The same pool, with zeros for its first `count` elements. Cards that nobody has seen stay, as part of their deck.
    fn with_blank_front(&self, mut count: u64) -> Self {
        let blank = |group: &Group<W>| {
            let passed = group.most().min(count);
            count -= passed;
            match group.fixed_count().filter(|_| group.deck_size.is_none() || group.as_rolled().is_some()) {
                Some(own) => {
                    vec![Group::showing(passed, Element::plain(Atom::ZERO)), group.with_count(own - passed)]
                }
                None => vec![group.clone()],
            }
        };
        Self::of(self.groups.iter().flat_map(blank))
    }
}
