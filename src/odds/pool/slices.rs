//! Reads slices and single elements of a pool, such as several hands from one shuffle, without listing them.

use std::ops::Range;

use smallvec::SmallVec;

use super::shape::Shape;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::query::{ListChange, Query, QueryId, Reader};
use crate::odds::weight::Weight;
use crate::pool::{Measure, Step, rules};
use crate::value::List;

/// The front of a pool in which every element has a fixed place.
#[derive(Clone, Copy)]
struct Front {
    length: u64,
    is_whole_pool: bool,
}

/// The query in the form that a fold takes: at most one slice, which comes first and counts from the front.
/// It is put to a pool that has had the changes `before`. `None` if it has no such form.
fn placed(query: &Query, before: &[ListChange], front: Front) -> Option<Result<Query>> {
    let all = [before, &query.changes].concat();
    if let Reader::Combination(parts) = &query.reader {
        let part =
            |(factor, part): &(i64, Query)| Some(placed(part, &all, front)?.map(|part| (*factor, part)));
        let parts = parts.iter().map(part).collect::<Option<Result<_>>>()?;
        return Some(parts.map(|parts| Query::of(Reader::Combination(parts))));
    }
    let moves = all
        .iter()
        .take_while(|it| matches!(it, ListChange::Slice(..) | ListChange::Step(Step::Reverse)))
        .count();
    let (mut stretch, mut is_reversed, mut is_sliced) = (0..front.length, false, false);
    let picked = match query.reader {
        Reader::Element(position) if moves == all.len() => Some(position),
        _ => None,
    };
    for change in all[..moves].iter().cloned().map(Some).chain(picked.map(|_| None)) {
        let length = stretch.end - stretch.start;
        let (kept, least) = match (change, picked) {
            (Some(ListChange::Slice(from, to)), _) => (rules::slice(from, to, length), from.min(to + 1)),
            (None, Some(position)) => (List::index(position, length).map(|it| it..it + 1), position),
            _ => {
                is_reversed = !is_reversed;
                continue;
            }
        };
        if !front.is_whole_pool && !is_sliced && (is_reversed || least < 1 || kept.is_err()) {
            return None;
        }
        (stretch, is_sliced) = match kept {
            Ok(kept) if is_reversed => (stretch.end - kept.end..stretch.end - kept.start, true),
            Ok(kept) => (stretch.start + kept.start..stretch.start + kept.end, true),
            Err(error) => return Some(Err(error)),
        };
    }
    let mut changes = Vec::from_iter(is_sliced.then(|| slice_of(&stretch)));
    for change in &all[moves..] {
        let &ListChange::Slice(from, to) = change else {
            changes.push(change.clone());
            continue;
        };
        let size =
            ListChange::size_after(&changes, front.length).filter(|_| front.is_whole_pool || is_sliced)?;
        match rules::slice(from, to, size) {
            Ok(kept) => changes.extend(ListChange::of_sorted_slice(ListChange::sorted_from(&changes)?, kept)),
            Err(error) => return Some(Err(error)),
        }
    }
    Some(Ok(Query {
        changes,
        reader: if picked.is_some() { Reader::Element(1) } else { query.reader.clone() },
    }))
}

fn slice_of(stretch: &Range<u64>) -> ListChange {
    ListChange::Slice(stretch.start as i64 + 1, stretch.end as i64)
}

impl<W: Weight> Engine<'_, '_, W> {
    /// One column for each query. `None` if the pool has to be listed.
    pub(super) fn read_slices(
        &mut self,
        shape: &Shape<W>,
        queries: &[Query],
    ) -> Result<Option<Distribution<W>>> {
        let fixed: Vec<_> = shape.groups.iter().map_while(|group| group.fixed_count()).collect();
        let front = Front { length: fixed.iter().sum(), is_whole_pool: fixed.len() == shape.groups.len() };
        let placed = queries.iter().map(|query| placed(query, &shape.changes, front));
        let Some(placed) = placed.collect::<Option<Vec<_>>>() else {
            return if front.is_whole_pool { Ok(None) } else { self.read_slices_by_size(shape, queries) };
        };
        // A slice that is not there, and the size of one that is, need no dice.
        let (mut known, mut open) = (SmallVec::<[Option<Atom>; 4]>::new(), Vec::new());
        for query in placed {
            known.push(match query {
                Err(error) => Some(self.atoms.defer(Err(error))),
                Ok(Query { changes, reader: Reader::Measure(Measure::Size) })
                    if (front.is_whole_pool || matches!(changes[..], [ListChange::Slice(..), ..]))
                        && let Some(size) = ListChange::size_after(&changes, front.length) =>
                {
                    Some(Atom::whole(size as i64))
                }
                Ok(query) => {
                    open.push(query);
                    None
                }
            });
        }
        let shape = Shape { changes: Vec::new(), ..shape.clone() };
        let answers = match &open[..] {
            [] => self.read_shape(&shape.stretch(0..0), &[QueryId::SIZE])?,
            [Query { changes, reader }]
                if let [ListChange::Slice(from, to), rest @ ..] = &changes[..]
                    && !matches!(reader, Reader::Element(_)) =>
            {
                let rest = self.atoms.query_id(Query { changes: rest.to_vec(), reader: reader.clone() });
                self.read_shape(&shape.stretch(*from as u64 - 1..*to as u64), &[rest])?
            }
            _ if let Some(answers) = self.fold(&shape, &open, &open)? => answers,
            _ => return Ok(None),
        };
        let mut rows = Collector::new(queries.len());
        for (found, weight) in answers.rows() {
            let mut found = found.iter().copied();
            let row: SmallVec<[_; 4]> =
                known.iter().filter_map(|known| known.or_else(|| found.next())).collect();
            rows.add(&row, weight.clone(), &mut self.meter)?;
        }
        Ok(Some(rows.finish_part()))
    }

    /// The same, for each size that the pool may have.
    fn read_slices_by_size(
        &mut self,
        shape: &Shape<W>,
        queries: &[Query],
    ) -> Result<Option<Distribution<W>>> {
        let mut rows = Collector::new(queries.len());
        for (Shape { groups, .. }, chance) in shape.with_fixed_counts(&mut self.meter)? {
            let Some(own) = self.read_slices(&Shape { groups, ..shape.clone() }, queries)? else {
                return Ok(None);
            };
            rows.mix(&own, &chance, &mut self.meter)?;
        }
        Ok(Some(rows.finish_part()))
    }
}
