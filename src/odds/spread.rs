//! Sums of independent whole numbers, as dense rows over one denominator.

use super::foresight::Pace;
use super::meter::{Meter, too_many_outcomes};
use super::weight::{Count, Row, Semiring, Weight};
use crate::error::Result;
use crate::limits;

/// Up to this many dice are added one at a time, rather than summed first.
const FEW_DICE: u64 = 16;

pub(super) struct Spread<W: Weight> {
    row: Row<W::Count>,
    denominator: W::Count,
}

/// The distance from the least number to the greatest.
pub(super) fn range(numbers: &[i64]) -> u64 {
    numbers.iter().max().zip(numbers.iter().min()).map_or(0, |(high, low)| high.abs_diff(*low))
}

/// Whether a row for these numbers would be mostly in use.
pub(super) fn is_dense(numbers: &[i64]) -> bool {
    range(numbers) <= 8 * numbers.len() as u64 + 32
}

impl<W: Weight> Spread<W> {
    pub(super) fn of(numbers: &[i64], weights: &[W]) -> Self {
        let (counts, denominator) = W::to_counts(weights);
        Self::of_counts(numbers, &counts, denominator)
    }

    pub(super) fn of_counts(numbers: &[i64], counts: &[W::Count], denominator: W::Count) -> Self {
        Self { row: Row::gather(numbers, counts), denominator }
    }

    /// The possible numbers with their counts, and the denominator of those.
    pub(super) fn into_counts(self) -> (impl Iterator<Item = (i64, W::Count)>, W::Count) {
        (self.row.into_entries(), self.denominator)
    }

    pub(super) fn into_entries(self) -> impl Iterator<Item = (i64, W)> {
        self.row.into_entries().map(move |(number, count)| (number, W::from_count(count, &self.denominator)))
    }

    pub(super) fn plus(mut self, other: &Self, meter: &mut Meter<'_>) -> Result<Self> {
        self.add(other, &mut Vec::new(), meter).map(|()| self)
    }

    fn add(&mut self, other: &Self, spare: &mut Vec<W::Count>, meter: &mut Meter<'_>) -> Result<()> {
        self.denominator = self.denominator.times(&other.denominator);
        meter.fits(
            self.denominator.bytes_of_power(1).saturating_mul(3 * (self.row.len() + other.row.len())),
        )?;
        self.row.convolve(&other.row, spare, meter)
    }

    /// Refuses at once a sum of `dice` of these that would be too large.
    fn check_size(&self, dice: u64, meter: &mut Meter<'_>) -> Result<()> {
        let length = self.row.len().saturating_sub(1).saturating_mul(dice as usize).saturating_add(1);
        if length > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        meter.fits(self.denominator.bytes_of_power(dice).saturating_mul(2 * length))
    }

    /// The sum of `dice` of these.
    pub(super) fn repeated(self, dice: u64, meter: &mut Meter<'_>) -> Result<Self> {
        if dice == 1 { Ok(self) } else { self.power(dice, meter) }
    }

    fn power(&self, dice: u64, meter: &mut Meter<'_>) -> Result<Self> {
        self.check_size(dice, meter)?;
        Ok(Self { row: self.row.power(dice, meter)?, denominator: self.denominator.pow(dice) })
    }

    /// The sum of a random number of these, by Horner's rule. `counts` ascend.
    pub(super) fn mixed(&self, counts: &[u64], weights: &[W], meter: &mut Meter<'_>) -> Result<Self> {
        self.check_size(counts.last().copied().unwrap_or(0), meter)?;
        let (weights, shared) = W::to_counts(weights);
        let mut sum = Self { row: Row::default(), denominator: W::Count::one() };
        let (mut pace, mut spare) = (Pace::growing(counts.len(), meter), Vec::new());
        for (index, weight) in weights.into_iter().enumerate().rev() {
            pace.check(counts.len() - 1 - index, meter)?;
            sum.row.add_counts(0, &[weight], &sum.denominator);
            match counts[index] - index.checked_sub(1).map_or(0, |below| counts[below]) {
                few @ ..=FEW_DICE => {
                    for _ in 0..few {
                        sum.add(self, &mut spare, meter)?;
                    }
                }
                many => sum.add(&self.power(many, meter)?, &mut spare, meter)?,
            }
        }
        Ok(Self { row: sum.row, denominator: sum.denominator.times(&shared) })
    }
}
