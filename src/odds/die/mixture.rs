//! One die made of many results, each with its own weight.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Die, Precision, check_length};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::weight::{Count, Semiring, Weight};
use crate::value::overflow;

/// Floats hold no chance below 1e-300, so a total under this says too little about its parts.
const LEAST_FLOAT_TOTAL: f64 = 1e-260;

/// The sum of the counts met so far for each face.
#[derive(Default)]
pub(super) struct Histogram<C>(FxHashMap<i64, C>);

impl<C: Count> Histogram<C> {
    #[inline]
    pub(super) fn add(&mut self, face: i64, count: C, meter: &mut Meter<'_>) -> Result<()> {
        let faces = self.0.len();
        match self.0.entry(face) {
            Entry::Occupied(known) => known.into_mut().add(&count),
            Entry::Vacant(_) if faces == limits::OUTCOMES => return Err(too_many_outcomes()),
            Entry::Vacant(new) => {
                check_length(count.bytes_of_power(1))?;
                // Three times the entries: the map itself, its spare capacity, and the die that is made from it.
                meter.fits((3 * faces).saturating_mul(size_of::<i64>() + count.bytes_of_power(1)))?;
                new.insert(count);
            }
        }
        Ok(())
    }

    pub(super) fn into_entries(self) -> Vec<(i64, C)> {
        self.0.into_iter().collect()
    }
}

/// Weights need only be in proportion. An empty die adds nothing, so the others share its chance.
pub(crate) struct Mixture<W: Weight> {
    histogram: Histogram<W::Count>,
    /// A common multiple of the denominators of the dice so far.
    denominator: W::Count,
}

impl<W: Precision> Mixture<W> {
    pub(crate) fn new() -> Self {
        Self { histogram: Histogram::default(), denominator: W::Count::one() }
    }

    #[inline]
    pub(crate) fn add_number(&mut self, number: i64, weight: &W::Count, meter: &mut Meter<'_>) -> Result<()> {
        self.histogram.add(number, weight.times(&self.denominator), meter)
    }

    pub(crate) fn add_die(&mut self, die: &Die<W>, weight: &W::Count, meter: &mut Meter<'_>) -> Result<()> {
        meter.spend(die.cost())?;
        let factor = if die.denominator == self.denominator {
            weight.clone()
        } else {
            weight.times(&self.extend_denominator(&die.denominator, meter)?)
        };
        die.entries().try_for_each(|(face, count)| self.histogram.add(face, count.times(&factor), meter))
    }

    /// Makes the denominator a multiple of `other` too, and gives how many times `other` it is.
    fn extend_denominator(&mut self, other: &W::Count, meter: &mut Meter<'_>) -> Result<W::Count> {
        let units = [&self.denominator, other].map(|denominator| W::from_count(W::Count::one(), denominator));
        let (mut factors, common) = W::to_counts(&units);
        if common != self.denominator {
            check_length(common.bytes_of_power(1))?;
            let bytes = self.histogram.0.len().saturating_mul(common.bytes_of_power(1));
            meter.fits(bytes.saturating_mul(3))?;
            meter.spend(bytes as u64 / 64)?;
            self.histogram.0.values_mut().for_each(|count| *count = count.times(&factors[0]));
            self.denominator = common;
        }
        Ok(factors.swap_remove(1))
    }

    pub(crate) fn finish(self) -> Result<Die<W>> {
        let entries = self.histogram.into_entries();
        let is_too_unlikely =
            |count: &W::Count| W::from_count(count.clone(), &self.denominator).to_f64() < LEAST_FLOAT_TOTAL;
        if !W::IS_EXACT && !entries.is_empty() && entries.iter().all(|(_, count)| is_too_unlikely(count)) {
            return Err(Error::new(
                Code::NoOdds,
                "the results that remain are too unlikely for floats to compare",
            )
            .with_help("use fractions, with `--exact` or `set exact on`"));
        }
        Ok(Die::from_entries(entries))
    }
}

impl<W: Precision> Die<W> {
    /// While it shows its greatest face it is rolled again and added, up to `depth` times.
    pub(crate) fn exploded(&self, depth: u64, meter: &mut Meter<'_>) -> Result<Self> {
        let Some((top, top_count)) = self.entries().next_back() else { return Ok(Self::empty()) };
        let most_faces = depth.saturating_mul(self.faces.len() as u64);
        if most_faces > limits::OUTCOMES as u64 {
            return Err(too_many_outcomes());
        }
        check_length(self.count_bytes(depth))?;
        meter.fits(self.count_bytes(depth).saturating_mul(3 * most_faces as usize))?;
        let mut totals = Histogram::default();
        for explosions in 0..=depth {
            let weight = top_count.pow(explosions).times(&self.denominator.pow(depth - explosions));
            let before = top.checked_mul(explosions as i64).ok_or_else(overflow)?;
            for (face, count) in self.entries().filter(|&(face, _)| face != top || explosions == depth) {
                meter.spend(1 + weight.bytes_of_power(1) as u64 / 16)?;
                totals.add(before.checked_add(face).ok_or_else(overflow)?, count.times(&weight), meter)?;
            }
        }
        Ok(Self::from_entries(totals.into_entries()))
    }
}
