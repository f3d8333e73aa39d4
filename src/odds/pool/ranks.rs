//! Splits a pool at the element of some rank, such as its highest or its median.
//!
//! Once that face is known, and how many dice lie on each side of it, those dice are plain groups again.

use super::group::Group;
use super::shape::Shape;
use super::split::{Case, passes};
use crate::error::{Code, Error, Result};
use crate::odds::atom::{Atom, Element, Kind};
use crate::odds::engine::Engine;
use crate::odds::plan::ListReading;
use crate::odds::query::{Demand, ListChange, QueryId};
use crate::odds::weight::Weight;
use crate::pool::{Measure, Step};
use crate::value::{End, List, Selection};

/// If no more positions than this are read after the first, it is quicker to work them all out together.
const FEW_POSITIONS: usize = 2;

/// The face of some rank, its chance, and a pool in which no group has faces on both sides of it.
/// There is no such face if the pool is too small.
type Ranked<W> = (Option<Atom>, W, Shape<W>);

pub(super) fn too_short(position: i64) -> Error {
    Error::new(Code::Calculation, format!("the list is too short to have an element {position}"))
}

impl<W: Weight> Shape<W> {
    /// The kind of its dice, if they are all of one kind and show whole numbers. Ties then need no breaking.
    pub(super) fn kind_if_ranked(&self) -> Option<Option<Kind>> {
        let kind = self.groups.first()?.kind;
        let is_plain = |face: Element| face.kind == kind && face.value.inline().is_some();
        (self.partners.is_empty() && self.faces().all(is_plain)).then_some(kind)
    }
}

/// A selection from an unchanged pool as the end and the number that it keeps, if those are certain.
pub(super) fn as_keep<W: Weight>(shape: &Shape<W>, selection: Selection, count: u64) -> Option<(End, u64)> {
    match selection {
        Selection::Keep(end) => Some((end, count)),
        Selection::Drop(end) => Some((end.opposite(), shape.fixed_size()?.saturating_sub(count))),
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    /// For an unchanged pool, and a `rank` that counts from 1 at `end`. Only the elements that pass `filters` count.
    pub(super) fn by_rank(
        &mut self,
        shape: &Shape<W>,
        end: End,
        rank: u64,
        filters: &[ListChange],
    ) -> Result<Vec<Ranked<W>>> {
        let mut faces: Vec<_> = shape.faces().collect();
        self.atoms.sort_from(end, &mut faces);
        let mut faces: Vec<_> = faces.iter().map(|face| face.value).collect();
        faces.dedup();
        faces.retain(|&face| passes(filters, &self.atoms.element(face)));
        let mut cases = Vec::new();
        for index in 0..=faces.len() {
            let parted = self.divided(shape, &faces[..index], 0..rank)?;
            if parted.is_empty() {
                break;
            }
            for (before, reach, parted) in parted {
                let Some(&face) = faces.get(index) else {
                    cases.push((None, reach, parted));
                    continue;
                };
                for (_, chance, parted) in self.divided(&parted, &[face], rank - before..u64::MAX)? {
                    cases.push((Some(face), reach.times(&chance), parted));
                }
            }
            self.meter.fits(cases.len() * cases.last().map_or(0, |(.., shape)| 2 * shape.bytes()))?;
        }
        Ok(cases)
    }

    pub(super) fn by_extreme(
        &mut self,
        shape: &Shape<W>,
        end: End,
        filters: &[ListChange],
    ) -> Result<Vec<Case<W>>> {
        let cases = self.by_rank(shape, end, 1, filters)?;
        let case = |(face, chance, rest): Ranked<W>| {
            let list = face.map_or_else(List::default, |face| self.atoms.element(face).into_list());
            (self.atoms.defer(Measure::Extreme(end).of(&list)), chance, rest)
        };
        Ok(cases.into_iter().map(case).collect())
    }

    /// Splits off the element that an unchanged pool would have at `position`, if it were sorted from `first`.
    pub(super) fn by_sorted_position(
        &mut self,
        shape: &Shape<W>,
        first: End,
        position: i64,
    ) -> Result<Option<Vec<Case<W>>>> {
        if position == 0 || !shape.faces().all(|face| face.value.inline().is_some()) {
            return Ok(None);
        }
        let cases = self.by_rank(
            shape,
            if position > 0 { first } else { first.opposite() },
            position.unsigned_abs(),
            &[],
        )?;
        let missing = self.atoms.defer(Err(too_short(position)));
        Ok(Some(
            cases.into_iter().map(|(face, chance, rest)| (face.unwrap_or(missing), chance, rest)).collect(),
        ))
    }

    /// Whether a group of a ranked pool comes before the face that it was split at.
    pub(super) fn is_before(&self, group: &Group<W>, end: End, face: Option<Atom>) -> bool {
        face.is_none_or(|face| {
            group.die.values().all(|(own, _)| self.atoms.rank_from(end, own, face).is_lt())
        })
    }

    /// The same chances, order aside, as unchanged pools. `None` if the pool has other changes than keeps and drops.
    pub(super) fn without_keeps(&mut self, shape: &Shape<W>) -> Result<Option<Vec<Shape<W>>>> {
        let Some(kind) =
            shape.kind_if_ranked().filter(|_| shape.changes.iter().all(ListChange::leaves_a_window))
        else {
            return Ok(None);
        };
        let mut shapes = vec![Shape { changes: Vec::new(), ..shape.clone() }];
        for change in &shape.changes {
            let &ListChange::Step(Step::Select(selection, count)) = change else { continue };
            for before in std::mem::take(&mut shapes) {
                let Some((end, count @ 1..)) = as_keep(&before, selection, count) else { return Ok(None) };
                for (face, chance, parted) in self.by_rank(&before, end, count, &[])? {
                    let mut kept = Shape {
                        thrown: shape.thrown,
                        ..Shape::new(before.weight.times(&chance), Vec::new())
                    };
                    for group in parted.groups {
                        if self.is_before(&group, end, face) {
                            kept.push(group);
                        } else {
                            kept.weight = kept.weight.times(&group.reach());
                        }
                    }
                    if let Some(value) = face {
                        kept.push(Group::showing(count - kept.most(), Element { value, kind }));
                    }
                    // Cases that differ only in how many ties were dropped come one after another.
                    match shapes.last_mut().filter(|last| last.groups == kept.groups) {
                        Some(last) => last.weight.add(&kept.weight),
                        None => shapes.push(kept),
                    }
                }
            }
        }
        Ok(Some(shapes))
    }

    /// Splits off an element of a sorted pool. `None` unless its positions are read about in order, from the first.
    /// Only the latest faces then have to be remembered, so two pools can be compared position by position.
    pub(super) fn by_sorted_element(
        &mut self,
        shape: &Shape<W>,
        reading: &ListReading,
        targets: &[Atom],
        later: &Demand,
    ) -> Result<Option<Vec<Case<W>>>> {
        let ([ListChange::Step(Step::Sort(first))], Demand::Summary(later), Some(size)) =
            (&*shape.changes, later, shape.fixed_size())
        else {
            return Ok(None);
        };
        let asked = reading.query(targets, &mut self.atoms).ok();
        let position =
            |id: QueryId| self.atoms.query(id).position().filter(|&it| it >= 1).map(|it| it as u64);
        let Some(asked) = asked.and_then(position).filter(|&asked| asked <= size) else { return Ok(None) };
        let Some(next) = later.iter().map(|&id| self.atoms.query(id).least_position()).min().flatten() else {
            return Ok(None);
        };
        let known: u64 = shape.groups.iter().filter_map(|group| Some(group.as_rolled()?.1)).sum();
        if asked > next.min(known + 1) + 1 || known == 0 && later.len() <= FEW_POSITIONS {
            return Ok(None);
        }
        let cases =
            self.by_sorted_position(&Shape::of(shape.groups.iter().cloned()), *first, asked as i64)?;
        let case = |(face, chance, rest): Case<W>| {
            (
                face,
                chance,
                self.with_level_front(Shape { changes: shape.changes.clone(), ..rest }, *first, next),
            )
        };
        Ok(cases.map(|cases| cases.into_iter().map(case).collect()))
    }
}
