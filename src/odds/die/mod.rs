//! Distributions over whole numbers as values, for a language that computes with them directly.
//!
//! The rest of the engine works out the odds of a whole program. This offers its weights, sums and
//! pool fold one operation at a time. Every use of a [`Die`] is an independent roll.

mod mixture;
mod rolls;
mod sorted;
mod sum;

use std::cmp::Ordering;

use dashu_int::UBig;
use dashu_int::ops::Gcd;

use self::mixture::Histogram;
pub(crate) use self::mixture::Mixture;
pub(crate) use self::rolls::Rolls;
use super::foresight::Pace;
pub(crate) use super::meter::Meter;
use super::meter::too_many_outcomes;
use super::weight::{Count, Natural, Weight, contest, reported};
pub(crate) use super::weight::{Exact, Semiring};
use crate::distribution::Outcome;
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::value::{End, overflow};

/// About 50,000 digits. Each operation may double a fraction's length, and arithmetic on much longer
/// numbers would keep Ctrl-C waiting.
const LONGEST_COUNT_BYTES: usize = 21_000;

/// Refuses a count that takes `bytes`, if that is too long.
#[inline]
fn check_length(bytes: usize) -> Result<()> {
    if bytes > LONGEST_COUNT_BYTES {
        return Err(Error::new(Code::Limit, "the exact fractions here could grow past 50,000 digits")
            .with_help("floats have no such limit: `anydice FILE` uses them while `exact` is off"));
    }
    Ok(())
}

/// Floats or exact fractions.
pub(crate) trait Precision: Weight {
    /// Rescales counts to stand for chances that add up to 1, and gives their denominator.
    fn normalise(counts: &mut [Self::Count]) -> Self::Count;
}

impl Precision for f64 {
    fn normalise(counts: &mut [Self]) -> Self {
        Self::condition(counts);
        1.0
    }
}

impl Precision for Exact {
    fn normalise(counts: &mut [Natural]) -> Natural {
        let mut common = UBig::ZERO;
        for count in counts.iter() {
            common = common.gcd(count.to_big());
            if common.is_one() {
                break;
            }
        }
        let (common, mut total) = (Natural::from(&common), Natural::zero());
        for count in counts {
            count.divide(&common);
            total.add(count);
        }
        total
    }
}

/// The faces of a die and their chances. It may have no faces at all.
#[derive(Clone, Debug)]
pub(crate) struct Die<W: Weight> {
    /// Distinct and ascending.
    faces: Vec<i64>,
    /// One for each face. None is zero, and they add up to the denominator.
    counts: Vec<W::Count>,
    denominator: W::Count,
}

impl<W: Precision> Die<W> {
    pub(crate) fn empty() -> Self {
        Self { faces: Vec::new(), counts: Vec::new(), denominator: W::Count::one() }
    }

    pub(crate) fn certain(face: i64) -> Self {
        Self { faces: vec![face], counts: vec![W::Count::one()], denominator: W::Count::one() }
    }

    /// Each listed face is as likely as any other, so repeats add weight.
    pub(crate) fn fair(faces: impl Iterator<Item = i64>, meter: &mut Meter<'_>) -> Result<Self> {
        let length = faces.size_hint().0;
        if length > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        meter.spend(length as u64 / 4)?;
        Ok(Self::from_entries(faces.map(|face| (face, W::Count::one())).collect()))
    }

    /// From faces in any order, which may repeat, with counts that are only in proportion.
    fn from_entries(mut entries: Vec<(i64, W::Count)>) -> Self {
        if entries.is_empty() {
            return Self::empty();
        }
        entries.sort_by_cached_key(|&(face, _)| face);
        entries.dedup_by(|later, kept| {
            let is_repeat = later.0 == kept.0;
            if is_repeat {
                kept.1.add(&later.1);
            }
            is_repeat
        });
        let (faces, mut counts): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        Self { denominator: W::normalise(&mut counts), faces, counts }
    }

    /// Distinct and ascending.
    #[inline]
    pub(crate) fn faces(&self) -> &[i64] {
        &self.faces
    }

    /// For each face, a number in proportion to its chance.
    #[inline]
    pub(crate) fn counts(&self) -> &[W::Count] {
        &self.counts
    }

    fn entries(&self) -> impl DoubleEndedIterator<Item = (i64, &W::Count)> {
        self.faces.iter().copied().zip(&self.counts)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.faces.is_empty()
    }

    /// The most memory that a count takes, for a roll of `dice` of these.
    fn count_bytes(&self, dice: u64) -> usize {
        self.denominator.bytes_of_power(dice)
    }

    /// The memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.faces.len() * (size_of::<i64>() + self.count_bytes(1))
    }

    /// The steps that one pass over its counts is worth.
    fn cost(&self) -> u64 {
        self.bytes() as u64 / 64
    }

    /// The die with each face changed. `change` gives `None` for an overflow.
    pub(crate) fn map(&self, change: impl Fn(i64) -> Option<i64>, meter: &mut Meter<'_>) -> Result<Self> {
        meter.spend(self.cost())?;
        let mut faces = self.faces.clone();
        for face in &mut faces {
            *face = change(*face).ok_or_else(overflow)?;
        }
        Ok(if faces.is_sorted_by(|a, b| a < b) {
            Self { faces, counts: self.counts.clone(), denominator: self.denominator.clone() }
        } else {
            Self::from_entries(faces.into_iter().zip(self.counts.iter().cloned()).collect())
        })
    }

    /// The results of `operate` on every pair of faces. It gives `None` for an overflow.
    pub(crate) fn pairs(
        &self,
        other: &Self,
        operate: impl Fn(i64, i64) -> Option<i64>,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        match (self.faces(), other.faces()) {
            (&[left], _) => other.map(|right| operate(left, right), meter),
            (_, &[right]) => self.map(|left| operate(left, right), meter),
            _ => {
                let (mut results, mut pace) = (Histogram::default(), Pace::new(self.faces.len(), meter));
                for (done, (left, weight)) in self.entries().enumerate() {
                    pace.check(done, meter)?;
                    meter.spend(other.cost())?;
                    for (right, count) in other.entries() {
                        results.add(
                            operate(left, right).ok_or_else(overflow)?,
                            weight.times(count),
                            meter,
                        )?;
                    }
                }
                Ok(Self::from_entries(results.into_entries()))
            }
        }
    }

    /// Like [`Self::pairs`] in a single pass, for a result that depends only on the face that lies
    /// nearer to `end` and on how this die's face compares with the other's.
    pub(crate) fn contest(
        &self,
        other: &Self,
        end: End,
        result: impl Fn(i64, Ordering) -> i64,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        meter.spend(self.cost() + other.cost())?;
        check_length(self.count_bytes(1) + other.count_bytes(1))?;
        let ways = contest([self, other].map(|die| (&*die.faces, &*die.counts)), end).into_iter();
        Ok(Self::from_entries(ways.map(|(face, order, count)| (result(face, order), count)).collect()))
    }

    /// The faces and their chances, as users are given them.
    pub(crate) fn outcomes(&self, meter: &mut Meter<'_>) -> Result<Vec<Outcome>> {
        meter.reserve(self.bytes() + self.faces.len() * size_of::<Outcome>())?;
        meter.spend(self.cost())?;
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(self.faces.len());
        for (face, count) in self.entries() {
            let weight = W::from_count(count.clone(), &self.denominator);
            let chance = reported(weight.to_f64());
            let exact = weight.into_fraction(outcomes.last().and_then(|previous| previous.exact.as_ref()));
            outcomes.push(Outcome { value: face.into(), chance, exact });
        }
        Ok(outcomes)
    }
}
