//! Answers queries about a pool with a fold.

use std::ops::Range;

use smallvec::SmallVec;

use super::layout::{FaceCounts, Layout, Size, SortedFaces};
use super::ranks::too_short;
use super::scale::Scale;
use super::shape::Shape;
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms, Element};
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::fold::{Accumulator, Fold, Folded, Start, sum_of_first};
use crate::odds::meter::Meter;
use crate::odds::query::{ListChange, Query, Reader};
use crate::odds::spread;
use crate::odds::weight::{Count, Weight};
use crate::pool::{Measure, Step};
use crate::value::{End, List, Number, Selection, Value};

/// One list that a query reads. A combination has several.
struct Term<'a> {
    factor: i64,
    /// The places in the pool that it starts from.
    stretch: Range<u64>,
    /// All that is done to those. Where one element is read, they leave just that.
    changes: Vec<ListChange>,
    reader: &'a Reader,
}

/// How a query's answer is accumulated.
struct Column {
    accumulator: Accumulator,
    /// For a sum, what each 1 of it stands for.
    unit: Option<Number>,
    /// How many answers there may be, if they are dense enough for a row.
    width: Option<u64>,
}

impl<'a> Term<'a> {
    /// `None` if the query needs an order that a fold cannot follow.
    fn all_of<W: Weight>(query: &'a Query, shape: &Shape<W>) -> Option<SmallVec<[Self; 1]>> {
        let before = [&*shape.changes, &query.changes].concat();
        match &query.reader {
            Reader::Combination(parts) if !query.reader.is_additive() => parts
                .iter()
                .map(|(factor, part)| {
                    Self::new::<W>(*factor, [&*before, &part.changes].concat(), &part.reader)
                })
                .collect(),
            reader => Self::new::<W>(1, before, reader).map(|term| [term].into()),
        }
    }

    fn new<W: Weight>(factor: i64, mut changes: Vec<ListChange>, reader: &'a Reader) -> Option<Self> {
        let mut stretch = Shape::<W>::ALL;
        if let Some(&ListChange::Slice(from @ 1.., to @ 0..)) = changes.first() {
            stretch = from as u64 - 1..to as u64;
            changes.remove(0);
        }
        let select = |selection, count| ListChange::Step(Step::Select(selection, count));
        match *reader {
            Reader::Measure(Measure::Text) => return None,
            Reader::Measure(Measure::Extreme(end)) => changes.push(select(Selection::Keep(end), 1)),
            Reader::Element(1) if stretch.end - stretch.start == 1 && changes.is_empty() => {}
            Reader::Element(position) => {
                let first = ListChange::sorted_from(&changes).filter(|_| position != 0)?;
                let end = if position > 0 { first } else { first.opposite() };
                changes.push(select(Selection::Drop(end), position.unsigned_abs() - 1));
                changes.push(select(Selection::Keep(end), 1));
            }
            _ => {}
        }
        Some(Self { factor, stretch, changes, reader })
    }

    fn picks_one(&self) -> bool {
        matches!(self.reader, Reader::Measure(Measure::Extreme(_)) | Reader::Element(_))
    }

    fn fails_on_records(&self) -> bool {
        self.changes.iter().any(ListChange::compares) || *self.reader == Reader::Measure(Measure::Sum)
    }

    /// The places that it reads among `size` sorted elements, counted from `first`, if nothing but keeps and drops mattered.
    fn window(&self, size: u64, first: End) -> Range<u64> {
        let mut window = 0..size;
        for change in &self.changes {
            if let ListChange::Step(Step::Select(selection, count)) = *change {
                match selection.dropped(count, window.end - window.start) {
                    (end, dropped) if end == first => window.start += dropped,
                    (_, dropped) => window.end -= dropped,
                }
            }
        }
        window
    }

    /// What an element of its list adds to a sum. One that is picked adds itself, provided that there always is one.
    fn addend(&self, face: &Value, size: Size) -> Option<Number> {
        let addend = match self.picks_one() {
            true => face.scalar_number().filter(|_| size.is_certain && size.most > 0),
            false => self.reader.addend(face),
        }?;
        if self.factor == 1 { Some(addend) } else { addend.times(self.factor.into()).ok() }
    }
}

impl Column {
    /// `sizes` are those of the terms' lists. `None` if the faces do not suit the query.
    fn new(query: &Query, terms: &[Term<'_>], sizes: &[Size], faces: &[Atom], atoms: &Atoms) -> Option<Self> {
        let (most, places) = (sizes.iter().map(|size| size.most).sum::<u64>(), faces.len() as u64);
        let column = |accumulator, width| Some(Self { accumulator, unit: None, width });
        match query.reader {
            Reader::Elements(..) => column(Accumulator::list(), None),
            Reader::Measure(Measure::Matches) => column(Accumulator::Matches, Some(most)),
            Reader::Measure(Measure::Straight) => {
                let numbers = faces.iter().map(|face| face.small()).collect::<Option<Vec<_>>>()?;
                let follows = numbers.windows(2).map(|pair| pair[0] + 1 == pair[1]).collect();
                column(Accumulator::Straight(follows), Some(most.min(places)))
            }
            // One element is left by now. Adding up the number of its face, from 1, tells which it shows, and 0 that there is none.
            Reader::Measure(Measure::Extreme(_)) | Reader::Element(_) => {
                column(Accumulator::Sum(vec![(1..=places as i64).collect()]), Some(places))
            }
            _ => {
                let addends = terms.iter().zip(sizes).flat_map(|(term, &size)| {
                    faces.iter().map(move |&face| term.addend(&atoms.element(face), size))
                });
                let Scale { unit, scores } = Scale::of(addends)?;
                let width =
                    Scale::suits_a_row(&scores, most).then(|| spread::range(&scores).saturating_mul(most));
                let lists = (0..terms.len()).map(|term| scores[term * faces.len()..][..faces.len()].to_vec());
                Some(Self { accumulator: Accumulator::Sum(lists.collect()), unit: Some(unit), width })
            }
        }
    }
}

/// The value that an accumulator's `answer` stands for.
fn value_of(
    answer: i64,
    (reader, accumulator, unit): (&Reader, &Accumulator, Option<Number>),
    faces: &[Atom],
    atoms: &mut Atoms,
) -> Atom {
    let picked = || usize::try_from(answer - 1).ok().map(|place| faces[place]);
    match *reader {
        Reader::Measure(Measure::Extreme(end)) => match picked() {
            Some(face) if face.inline().is_some() => face,
            face => atoms.defer(
                Measure::Extreme(end)
                    .of(&face.map_or_else(List::default, |it| atoms.element(it).into_list())),
            ),
        },
        Reader::Element(position) => picked().unwrap_or_else(|| atoms.defer(Err(too_short(position)))),
        Reader::Elements(kind, first) => {
            let copies = |(place, count)| std::iter::repeat_n(Element { value: faces[place], kind }, count);
            let mut elements: Vec<_> = accumulator.elements(answer).flat_map(copies).collect();
            if first == End::Highest {
                atoms.sort_from(first, &mut elements);
            }
            atoms.list(elements, first == End::Highest)
        }
        _ => match unit.filter(|&unit| unit != Number::ONE) {
            Some(unit) => atoms.defer(unit.times(answer.into()).map(Value::Number)),
            None => Atom::whole(answer),
        },
    }
}

/// Whether a query gives the same if one element shows `a` in the place of `b`, and keeps its rank.
fn are_alike(query: &Query, a: &Value, b: &Value) -> bool {
    let passes_alike = |change: &ListChange| match change {
        ListChange::Step(Step::Filter(test)) => test.passes(a) == test.passes(b),
        _ => true,
    };
    query.reader != Reader::Measure(Measure::Sum)
        && query.reader.addend(a).is_some_and(|addend| Some(addend) == query.reader.addend(b))
        && query.changes.iter().all(passes_alike)
}

impl<W: Weight> Engine<'_, '_, W> {
    /// One column for each of `queries`, or `None` if a fold cannot give them. A face may stand for its neighbour
    /// unless `telling`, which are usually the same queries, tell them apart.
    pub(super) fn fold(
        &mut self,
        shape: &Shape<W>,
        queries: &[Query],
        telling: &[Query],
    ) -> Result<Option<Distribution<W>>> {
        let terms = queries.iter().map(|query| Term::all_of(query, shape));
        let Some(terms) = terms.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let all: Vec<_> = terms.iter().flatten().collect();
        if all.iter().any(|term| term.fails_on_records()) && self.has_records(shape)? {
            return Ok(None);
        }
        // Dealing stops once nothing more is read, so it starts from the end that gets there sooner.
        let depth = |first| all.iter().map(|term| term.window(shape.most(), first).end).max();
        let better = if depth(End::Lowest) < depth(End::Highest) { End::Lowest } else { End::Highest };
        for first in [better, better.opposite()] {
            let mut layout = Layout::new(first);
            let stretches: SmallVec<[_; 4]> = all.iter().map(|term| term.stretch.clone()).collect();
            let sources = layout.add_stretches(shape, &stretches);
            let Some(partners) = self.lay_out(&mut layout, &shape.partners)? else { continue };
            let outputs =
                all.iter().zip(sources).map(|(term, list)| layout.changed(list, &term.changes, &partners));
            let Some(outputs) = outputs.collect::<Option<Vec<_>>>() else { continue };

            let merge =
                |a: &Value, b: &Value| !telling.is_empty() && telling.iter().all(|it| are_alike(it, a, b));
            let faces = layout.faces(merge, &self.atoms, &mut self.meter)?;
            let sizes: SmallVec<[_; 4]> = outputs.iter().map(|&list| layout.size(list)).collect();
            let mut sizes = &sizes[..];
            let column = |(query, terms): (_, &SmallVec<[_; 1]>)| {
                Column::new(query, terms, sizes.split_off(..terms.len())?, &faces.ascending, &self.atoms)
            };
            let Some(columns) = queries.iter().zip(&terms).map(column).collect() else { break };
            let only = if let [only] = all[..] { Some(only) } else { None };
            let kept = only.filter(|term| term.changes.iter().all(ListChange::leaves_a_window));
            let kept = kept.map(|term| (first, term.window(shape.most(), first)));
            let kept = kept.filter(|_| stretches[0] == Shape::<W>::ALL);
            return self.run_fold(layout, faces, outputs, columns, kept, queries);
        }
        Ok(None)
    }

    /// `kept` is the end that is dealt first and the places that are read from there, if the one list is no more than that.
    fn run_fold(
        &mut self,
        layout: Layout<W>,
        faces: SortedFaces<W::Count>,
        outputs: Vec<usize>,
        columns: Vec<Column>,
        kept: Option<(End, Range<u64>)>,
        queries: &[Query],
    ) -> Result<Option<Distribution<W>>> {
        let (sizes, chances): (Vec<_>, Vec<_>) = layout.starts(&faces, &mut self.meter)?.into_iter().unzip();
        let (counts, denominator) = W::to_counts(&chances);
        let starts: Vec<Start<W::Count>> = sizes.into_iter().zip(counts).collect();
        let quick = kept.map(|kept| by_thresholds(kept, &starts, &faces, &columns[0], &mut self.meter));
        let in_rows = (0..columns.len()).filter(|&it| columns[it].width.is_some());
        let in_rows = in_rows.max_by_key(|&it| columns[it].width);
        let (mut accumulators, units): (Vec<_>, SmallVec<[_; 4]>) =
            columns.into_iter().map(|column| (column.accumulator, column.unit)).unzip();
        let (folded, faces) = match quick.transpose()?.flatten() {
            Some(folded) => (folded, faces.ascending),
            None => {
                let needs_whole_faces = accumulators.iter().any(Accumulator::needs_whole_faces);
                let Some((dealer, faces)) = layout.dealer(faces, outputs, needs_whole_faces, &self.atoms)
                else {
                    return Ok(None);
                };
                let fold = Fold::new(dealer, &mut accumulators, in_rows, denominator.bytes_of_power(1));
                (fold.run(&starts, &mut self.meter)?, faces)
            }
        };
        let (mut rows, mut row) = (Collector::new(queries.len()), SmallVec::<[Atom; 4]>::new());
        rows.expect(folded.counts.len());
        for (answers, count) in folded.answers.chunks_exact(queries.len()).zip(folded.counts) {
            row.clear();
            for (index, &answer) in answers.iter().enumerate() {
                let column = (&queries[index].reader, &accumulators[index], units[index]);
                row.push(value_of(answer, column, &faces, &mut self.atoms));
            }
            rows.add(&row, W::from_count(count, &denominator), &mut self.meter)?;
        }
        Ok(Some(rows.finish_part()))
    }
}

/// The sums of the `kept` dice from the end `first`, if they are the best of some like dice and many for their faces.
fn by_thresholds<C: Count>(
    (first, kept): (End, Range<u64>),
    starts: &[Start<C>],
    faces: &SortedFaces<C>,
    column: &Column,
    meter: &mut Meter<'_>,
) -> Result<Option<Folded<C>>> {
    let ([(sizes, start)], [FaceCounts::Dice(counts, _)], Accumulator::Sum(scores), Some(_)) =
        (starts, &*faces.counts, &column.accumulator, column.width)
    else {
        return Ok(None);
    };
    if kept.start > 0 || kept.end < (counts.len() as u64 / 2).max(1) {
        return Ok(None);
    }
    let (mut counts, mut scores) = (counts.clone(), scores[0].clone());
    // A row is quicker to lengthen at its end, so sums that only fall are stored negated.
    let sign = if first == End::Highest { -1 } else { 1 };
    if first == End::Highest {
        counts.reverse();
        scores.reverse();
        scores.iter_mut().for_each(|score| *score = -*score);
    }
    let sums = sum_of_first(kept.end, sizes[0], &counts, &scores, meter)?.into_entries();
    let (mut answers, mut counts): (Vec<_>, Vec<_>) =
        sums.map(|(sum, count)| (sign * sum, count.times(start))).unzip();
    // Outcomes that already ascend need no sorting.
    if first == End::Highest {
        answers.reverse();
        counts.reverse();
    }
    Ok(Some(Folded { answers, counts }))
}
