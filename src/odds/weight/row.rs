//! Counts for a stretch of consecutive whole numbers.

use smallvec::{SmallVec, smallvec};

use super::Count;
use crate::error::Result;
use crate::limits;
use crate::odds::meter::{Meter, too_many_outcomes};

/// `counts[i]` is the count of the number `low + i`.
#[derive(Clone, Debug)]
pub(in crate::odds) struct Row<C> {
    low: i64,
    counts: SmallVec<[C; 2]>,
}

impl<C> Default for Row<C> {
    fn default() -> Self {
        Self { low: 0, counts: SmallVec::new() }
    }
}

impl<C: Count> Row<C> {
    pub(in crate::odds) fn single(number: i64, count: C) -> Self {
        Self { low: number, counts: smallvec![count] }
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

    /// No lower number is possible.
    pub(in crate::odds) fn low(&self) -> i64 {
        self.low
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
            if length <= 2 {
                return (0..length).for_each(|_| self.counts.push(C::zero()));
            }
        }
        // A `Vec` grows in bulk, where a `SmallVec` would take the zeros one by one.
        let mut counts = std::mem::take(&mut self.counts).into_vec();
        if low < self.low {
            counts.splice(..0, std::iter::repeat_n(C::zero(), (self.low - low) as usize));
            self.low = low;
        }
        counts.resize_with(counts.len().max((low - self.low) as usize + length), C::zero);
        self.counts = counts.into();
    }

    /// Adds `factor` times `other`, moved up by `shift`, and gives the steps spent.
    #[inline]
    pub(in crate::odds) fn add_scaled(&mut self, other: &Self, shift: i64, factor: &C) -> u64 {
        if other.counts.is_empty() {
            return 1;
        }
        let start = self.cover(other.low + shift, other.len());
        C::add_scaled(&mut self.counts[start..], &other.counts, factor)
    }

    /// [`Self::add_scaled`], unless the row would have to grow.
    #[inline(always)]
    pub(in crate::odds) fn add_within(&mut self, other: &Self, shift: i64, factor: &C) -> Option<u64> {
        let (start, source) = (usize::try_from(other.low + shift - self.low).ok()?, &*other.counts);
        Some(C::add_scaled(self.counts.get_mut(start..)?.get_mut(..source.len())?, source, factor))
    }

    /// Keeps the memory.
    pub(in crate::odds) fn clear(&mut self) {
        self.counts.clear();
    }

    /// Moves the counts of all numbers below `least` onto `least`.
    pub(in crate::odds) fn raise_to(&mut self, least: i64) {
        if least <= self.low || self.counts.is_empty() {
            return;
        }
        let below = ((least - self.low) as usize).min(self.len() - 1);
        if below > 0 {
            let (lower, others) = self.counts.split_at_mut(below);
            lower.iter().for_each(|count| others[0].add(count));
            self.counts.drain(..below);
        }
        self.low = least;
    }

    /// The counts for the sum of a number from each.
    pub(in crate::odds) fn convolve(&self, other: &Self, meter: &mut Meter<'_>) -> Result<Self> {
        if self.counts.is_empty() || other.counts.is_empty() {
            return Ok(Self::default());
        }
        if self.len() + other.len() - 1 > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        let counts = C::convolve(&self.counts, &other.counts, meter)?;
        Ok(Self { low: self.low + other.low, counts: SmallVec::from_vec(counts) })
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
        Ok(Self { low: self.low * exponent as i64, counts: SmallVec::from_vec(counts) })
    }
}
