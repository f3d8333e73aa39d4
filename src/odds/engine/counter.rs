//! Steps that only add to a variable, such as `$sum += (count $face $pool) ^ 2`, whether a statement or a pass of a `for`.
//!
//! Rows that differ only in the sum so far become one dense row. The step is worked out once for
//! them all, and each of its outcomes shifts the whole row. A greatest or a least value so far is kept in the same
//! way, and there an outcome moves the part of the row that it beats.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Engine;
use super::flow::Gathering;
use super::sequence::Factor;
use crate::error::Result;
use crate::limits;
use crate::odds::atom::Atom;
use crate::odds::distribution::Distribution;
use crate::odds::interner::Interner;
use crate::odds::meter::too_many_outcomes;
use crate::odds::plan::{Counter, Id, Live};
use crate::odds::pool::Scale;
use crate::odds::query::Demand;
use crate::odds::spread;
use crate::odds::weight::{Count, Row, Semiring, Weight};
use crate::value::{BinaryOp, End, Value};

/// With fewer rows than this, they are as quickly taken one by one.
const FEWEST_ROWS: usize = 128;
/// A dense row may have this many cells for each that is in use.
const MOST_GAPS: u64 = 512;

/// Where one row leads, if that is known.
type Step<'a, E, W> = &'a mut dyn FnMut(&mut E, &[Atom]) -> Result<Option<Distribution<W>>>;

/// The rows of a distribution, by what they hold apart from the counter.
struct Grouped {
    keys: Interner<Atom>,
    /// For each row, the number of its key and that of its count.
    rows: Vec<(usize, usize)>,
}

impl Grouped {
    fn of<'a>(
        rows: impl Iterator<Item = &'a [Atom]>,
        width: usize,
        (column, start): (usize, Atom),
        counts: &mut Interner<Atom>,
    ) -> Self {
        let mut keys = Interner::new(width);
        let number = |row: &[Atom]| {
            let mut key = SmallVec::<[Atom; 8]>::from_slice(row);
            let count = std::mem::replace(&mut key[column], start);
            (keys.intern(&key), counts.intern(&[count]))
        };
        Self { rows: rows.map(number).collect(), keys }
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    /// The state after the statement `id`, which has `columns`. `None` if dense rows do not suit it.
    pub(super) fn add_to_counter(
        &mut self,
        state: &Factor<W>,
        id: Id,
        columns: &Live,
    ) -> Result<Option<Distribution<W>>> {
        let Some(Counter { variable, operator }) = self.plan[id].counter else { return Ok(None) };
        let places = state.columns.position(variable).zip(columns.position(variable));
        let Some((before, after)) = places.filter(|_| state.distribution.len() >= FEWEST_ROWS) else {
            return Ok(None);
        };
        self.shift_rows(
            &state.distribution,
            operator,
            [1 + before, 1 + after],
            1 + columns.len(),
            &mut |engine, row| {
                let mut step = Gathering::new(&Demand::Nothing, columns);
                engine.load(state.columns.variables(), &row[1..]);
                engine.repeatedly(|engine| engine.gather_node(&mut step, id, &W::one()))?;
                Ok(Some(step.rows.finish()))
            },
        )
    }

    /// `state` after a step that changes the column `before` only by `operator`. That becomes the column `after` of rows
    /// of `width`. `step` gives where one row leads. `None` if `step` gives that, or if dense rows do not suit.
    pub(super) fn shift_rows(
        &mut self,
        state: &Distribution<W>,
        operator: BinaryOp,
        [before, after]: [usize; 2],
        width: usize,
        step: Step<'_, Self, W>,
    ) -> Result<Option<Distribution<W>>> {
        // The step is taken from a value that leaves every count as it is. A row for a least value is stored negated.
        let (first, sign) = if operator == BinaryOp::Min { (End::Highest, -1) } else { (End::Lowest, 1) };
        let start = match operator {
            BinaryOp::Add => Some(Atom::ZERO),
            _ if !state.column(before).all(|count| self.atoms.is_number_or_truth(count)) => None,
            _ => state.column(before).min_by(|&a, &b| self.atoms.rank_from(first, a, b)),
        };
        let Some(start) = start else { return Ok(None) };
        let mut counts = Interner::new(1);
        self.meter.spend(state.len() as u64)?;
        let old = Grouped::of(state.rows().map(|(row, _)| row), state.width(), (before, start), &mut counts);
        if 4 * old.keys.len() > old.rows.len() {
            return Ok(None);
        }
        let steps = (0..old.keys.len()).map(|number| step(self, old.keys.get(number)));
        let Some(steps) = steps.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        let new = Grouped::of(
            steps.iter().flat_map(|step| step.rows().map(|(row, _)| row)),
            width,
            (after, start),
            &mut counts,
        );
        let number = |count| {
            self.atoms
                .scalar(counts.get(count)[0])
                .ok()
                .filter(|it| matches!(it, Value::Number(_)))?
                .scalar_number()
        };
        let Some(scale) = Scale::of((0..counts.len()).map(number)) else { return Ok(None) };
        let cells = spread::range(&scale.scores).saturating_mul(new.keys.len().max(old.keys.len()) as u64);
        if cells > MOST_GAPS * old.rows.len().max(new.rows.len()) as u64
            || cells > 2 * limits::OUTCOMES as u64
        {
            return Ok(None);
        }

        let (weights, old_denominator) = W::to_counts(&state.weights);
        let (chances, denominator) =
            W::to_counts(&steps.iter().flat_map(|step| step.weights.clone()).collect::<Vec<_>>());
        let denominator = denominator.times(&old_denominator);
        self.meter.fits((cells as usize).saturating_mul(3 * denominator.bytes_of_power(1)))?;
        let mut members = vec![(Vec::new(), Vec::new(), 0.0); old.keys.len()];
        for ((&(key, count), weight), chance) in old.rows.iter().zip(weights).zip(&state.weights) {
            let (scores, weights, reach) = &mut members[key];
            scores.push(sign * scale.scores[count]);
            weights.push(weight);
            *reach += chance.to_f64();
        }
        let mut result = Distribution::empty(width);
        result.lost_mass = state.lost_mass.clone();
        let (mut sums, mut moves) = (vec![Row::default(); new.keys.len()], new.rows.iter().zip(&chances));
        for ((scores, weights, reach), step) in members.into_iter().zip(&steps) {
            let row = Row::gather(&scores, &weights);
            result.lost_mass.add(&step.lost_mass, || reach);
            for (&(key, count), chance) in moves.by_ref().take(step.len()) {
                let add = if operator == BinaryOp::Add { Row::add_scaled } else { Row::add_raised };
                self.meter.spend(add(&mut sums[key], &row, sign * scale.scores[count], chance))?;
            }
        }

        let mut totals = FxHashMap::default();
        for (number, sum) in sums.into_iter().enumerate() {
            let mut row = new.keys.get(number).to_vec();
            self.meter.spend(sum.len() as u64 / 4)?;
            for (score, count) in sum.into_entries() {
                row[after] =
                    *totals.entry(score).or_insert_with(|| scale.total(sign * score, &mut self.atoms));
                result.push(&row, W::from_count(count, &denominator));
            }
            if result.len() > limits::OUTCOMES {
                return Err(too_many_outcomes());
            }
        }
        Ok(Some(result))
    }
}
