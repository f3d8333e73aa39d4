//! Counts for a stretch of consecutive whole numbers.

use super::Count;
use crate::error::Result;
use crate::limits;
use crate::odds::meter::{Meter, too_many_outcomes};

/// `counts[i]` is the count of the number `low + i`.
#[derive(Clone, Debug, Default)]
pub(in crate::odds) struct Row<C> {
    low: i64,
    counts: Vec<C>,
}

impl<C: Count> Row<C> {
    pub(in crate::odds) fn single(number: i64, count: C) -> Self {
        Self { low: number, counts: vec![count] }
    }

    /// The row with each count at its number. Numbers may repeat. The caller has checked that their range is small.
    pub(in crate::odds) fn gather(numbers: &[i64], counts: &[C]) -> Self {
        let mut row = Self::default();
        if let (Some(&low), Some(&high)) = (numbers.iter().min(), numbers.iter().max()) {
            row.cover(low, (high - low) as usize + 1);
            numbers
                .iter()
                .zip(counts)
                .for_each(|(number, count)| row.counts[(number - low) as usize].add(count));
        }
        row
    }

    pub(in crate::odds) fn len(&self) -> usize {
        self.counts.len()
    }

    /// The numbers that are possible, ascending.
    pub(in crate::odds) fn into_entries(self) -> impl Iterator<Item = (i64, C)> {
        (self.low..).zip(self.counts).filter(|(_, count)| !count.is_zero())
    }

    /// Grows to hold `length` numbers from `low`, and gives where they start.
    #[inline]
    fn cover(&mut self, low: i64, length: usize) -> usize {
        if low < self.low || (low - self.low) as usize + length > self.counts.len() {
            self.grow(low, length);
        }
        (low - self.low) as usize
    }

    fn grow(&mut self, low: i64, length: usize) {
        if self.counts.is_empty() {
            self.low = low;
        }
        let (old, in_front) = (self.len(), (self.low - low).max(0) as usize);
        self.low = self.low.min(low);
        self.counts.resize_with((in_front + old).max((low - self.low) as usize + length), C::zero);
        self.counts[..in_front + old].rotate_right(in_front);
    }

    /// Adds `factor` times `other`, moved up by `shift`, and gives the steps spent.
    pub(in crate::odds) fn add_scaled(&mut self, other: &Self, shift: i64, factor: &C) -> u64 {
        self.add_counts(other.low + shift, &other.counts, factor)
    }

    /// Adds `factor` times `other`, in which each number below `least` counts as that.
    pub(in crate::odds) fn add_raised(&mut self, other: &Self, least: i64, factor: &C) -> u64 {
        let (lower, others) =
            other.counts.split_at((least - other.low).clamp(0, other.len() as i64) as usize);
        let raised = if lower.is_empty() { 0 } else { self.add_counts(least, &[C::sum(lower)], factor) };
        raised + lower.len() as u64 / 16 + self.add_counts(other.low + lower.len() as i64, others, factor)
    }

    /// Adds `factor` times the counts of the numbers from `low` on, and gives the steps spent.
    pub(in crate::odds) fn add_counts(&mut self, low: i64, counts: &[C], factor: &C) -> u64 {
        if counts.is_empty() {
            return 1;
        }
        let start = self.cover(low, counts.len());
        C::add_scaled(&mut self.counts[start..], counts, factor)
    }

    /// Becomes the counts for the sum of a number from each. A run of sums that shares one `spare` seldom allocates.
    pub(in crate::odds) fn convolve(
        &mut self,
        other: &Self,
        spare: &mut Vec<C>,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        if self.counts.is_empty() || other.counts.is_empty() {
            self.counts.clear();
            return Ok(());
        }
        if self.len() + other.len() - 1 > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        std::mem::swap(&mut self.counts, spare);
        self.low += other.low;
        C::convolve(&mut self.counts, spare, &other.counts, meter)
    }

    /// The counts for the sum of `exponent` numbers.
    pub(in crate::odds) fn power(&self, exponent: u64, meter: &mut Meter<'_>) -> Result<Self> {
        if exponent == 0 {
            return Ok(Self::single(0, C::one()));
        }
        if exponent == 1 || self.counts.is_empty() {
            return Ok(self.clone());
        }
        let counts = C::convolution_power(&self.counts, exponent, meter)?;
        Ok(Self { low: self.low * exponent as i64, counts })
    }
}
