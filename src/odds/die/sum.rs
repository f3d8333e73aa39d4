//! Sums of independent dice: as the engine's dense rows where those suit, and else pair by pair.

use dashu_int::ops::Gcd;

use super::{Die, Mixture, Precision, check_length};
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::foresight::Pace;
use crate::odds::meter::Meter;
use crate::odds::spread::{self, Spread};

impl<W: Precision> Die<W> {
    /// The die as a dense row, if that suits it.
    fn spread(&self) -> Option<Spread<W>> {
        let is_small = |face: &i64| face.unsigned_abs() <= Atom::SMALL as u64;
        (is_small(self.faces.first()?) && is_small(self.faces.last()?) && spread::is_dense(&self.faces))
            .then(|| Spread::of_counts(&self.faces, &self.counts, self.denominator.clone()))
    }

    fn from_spread(spread: Spread<W>) -> Self {
        let (entries, denominator) = spread.into_counts();
        let most = entries.size_hint().1.unwrap_or(0);
        let mut columns = (Vec::with_capacity(most), Vec::with_capacity(most));
        columns.extend(entries);
        Self { faces: columns.0, counts: columns.1, denominator }
    }

    pub(crate) fn plus(&self, other: &Self, meter: &mut Meter<'_>) -> Result<Self> {
        if self.faces.len().min(other.faces.len()) > 1
            && let Some(own) = self.spread()
            && let Some(added) = other.spread()
        {
            check_length(self.count_bytes(1) + other.count_bytes(1))?;
            return own.plus(&added, meter).map(Self::from_spread);
        }
        self.pairs(other, i64::checked_add, meter)
    }

    pub(crate) fn negated(&self, meter: &mut Meter<'_>) -> Result<Self> {
        self.map(i64::checked_neg, meter)
    }

    /// The sum of `dice` of these, of which there are at most `limits::DICE`.
    pub(crate) fn repeated(&self, dice: u64, meter: &mut Meter<'_>) -> Result<Self> {
        if dice == 0 {
            return Ok(Self::certain(0));
        }
        if dice == 1 || self.faces.len() <= 1 {
            return self.map(|face| face.checked_mul(dice as i64), meter);
        }
        check_length(self.count_bytes(dice))?;
        if let Some(spread) = self.spread() {
            return spread.repeated(dice, meter).map(Self::from_spread);
        }
        // Faces such as 1000, 2000 and 3000 are dense when they are counted in strides from the least.
        let least = self.faces[0];
        let stride = self.faces[1..].iter().fold(0, |stride, face| face.abs_diff(least).gcd(stride));
        let strides = self.map(|face| i64::try_from(face.abs_diff(least) / stride).ok(), meter)?;
        if let Some(spread) = strides.spread() {
            let start = i128::from(least) * i128::from(dice);
            let total = |strides: i64| (start + i128::from(strides) * i128::from(stride)).try_into().ok();
            return Self::from_spread(spread.repeated(dice, meter)?).map(total, meter);
        }
        let mut pace = Pace::growing(dice as usize, meter);
        (1..dice as usize).try_fold(self.clone(), |sum, done| {
            pace.check(done, meter)?;
            sum.plus(self, meter)
        })
    }

    /// The sum of as many of these as `dice` shows, which is at most `limits::DICE`. Where it shows a
    /// negative number, the sum is negated. Both have faces.
    pub(crate) fn repeated_by(&self, dice: &Self, meter: &mut Meter<'_>) -> Result<Self> {
        let counts: Result<Vec<u64>, _> = dice.faces.iter().map(|&count| count.try_into()).collect();
        // The row of all the sums starts at 0, wherever the faces lie.
        if let (Ok(counts), Some(spread)) = (counts, self.spread())
            && spread::is_dense(&[&self.faces[..], &[0]].concat())
        {
            check_length(self.count_bytes(counts[counts.len() - 1]).saturating_add(dice.count_bytes(1)))?;
            let weight = |count: &W::Count| W::from_count(count.clone(), &dice.denominator);
            let weights: Vec<_> = dice.counts.iter().map(weight).collect();
            return spread.mixed(&counts, &weights, meter).map(Self::from_spread);
        }
        let mut by_size: Vec<_> = dice.entries().collect();
        by_size.sort_by_cached_key(|(count, _)| count.unsigned_abs());
        let (mut sums, mut sum, mut summed) = (Mixture::new(), Self::certain(0), 0);
        for (count, weight) in by_size {
            sum = sum.plus(&self.repeated(count.unsigned_abs() - summed, meter)?, meter)?;
            summed = count.unsigned_abs();
            sums.add_die(&sum.map(|total| total.checked_mul(count.signum()), meter)?, weight, meter)?;
        }
        sums.finish()
    }
}
