//! Chances, as floats or as exact fractions.

mod convolution;
mod exact;
mod float;
mod laws;
mod natural;
mod row;
mod tiles;
mod whole;

use std::fmt::Debug;

pub(crate) use self::exact::Exact;
pub(super) use self::float::{product, reported};
pub(super) use self::laws::{binomial, contest, hypergeometric, multisets};
pub(super) use self::natural::Natural;
pub(super) use self::row::Row;
use super::meter::Meter;
use crate::distribution::{Fraction, Outcome};
use crate::error::Result;

/// Arithmetic without subtraction, so that floats keep their relative accuracy in the far tails.
pub(crate) trait Semiring: Clone + Debug + Default + PartialEq + 'static {
    #[inline]
    fn zero() -> Self {
        Self::default()
    }

    fn one() -> Self;

    fn is_zero(&self) -> bool;

    fn add(&mut self, other: &Self);

    fn times(&self, other: &Self) -> Self;

    fn sum<'a>(weights: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::zero();
        weights.into_iter().for_each(|weight| sum.add(weight));
        sum
    }
}

/// A chance.
pub(crate) trait Weight: Semiring {
    type Count: Count;

    const IS_EXACT: bool;

    fn ratio(numerator: u64, denominator: u64) -> Self;

    fn over(&self, other: &Self) -> Self;

    /// The chance of leaving a state, given that of staying and, as a float, that of all else.
    fn leaving(staying: &Self, all_else: f64) -> Self;

    /// The same chance in its smallest form.
    fn reduced(self) -> Self;

    /// Gives chances the least denominator that they can share, where that is cheap to find.
    fn simplify(_weights: &mut [Self]) {}

    /// A chance that is no larger and of bounded size, for one that is only a lower bound anyway.
    fn shortened(self) -> Self;

    fn to_f64(&self) -> f64;

    /// The same chance, if a float is accurate enough to be one.
    fn from_f64(chance: f64) -> Option<Self>;

    /// The chance of an outcome, if that was found in this precision.
    fn of_outcome(outcome: &Outcome) -> Option<Self>;

    /// The memory that it takes beyond its own size.
    fn heap_bytes(&self) -> usize;

    /// The steps that arithmetic on it is worth.
    #[inline]
    fn cost(&self) -> u64 {
        let words = self.heap_bytes() as u64 / 64;
        1 + words + words * words / 16
    }

    /// The chances as counts over one denominator.
    fn to_counts(weights: &[Self]) -> (Vec<Self::Count>, Self::Count);

    fn from_count(count: Self::Count, denominator: &Self::Count) -> Self;

    /// The chances that 0, 1, 2… dice explode before `dice` have not, given the same as floats.
    fn explosions(dice: u64, goes_on: &Self, floats: Vec<f64>, meter: &mut Meter<'_>) -> Result<Vec<Self>>;

    /// Shares its denominator with `previous` if it can.
    fn into_fraction(self, previous: Option<&Fraction>) -> Option<Fraction>;
}

/// A chance whose denominator is kept elsewhere. For floats that denominator is always 1.
pub(crate) trait Count: Semiring {
    fn pow(&self, exponent: u64) -> Self;

    /// The memory that this to the power of `exponent` takes.
    fn bytes_of_power(&self, exponent: u64) -> usize;

    /// Multiplies each of `counts` by `factor`, which is not zero.
    fn scale(counts: &mut [Self], factor: &Self);

    /// Adds `factor` times each of `source` to its place in `target`, and gives the steps spent.
    fn add_scaled(target: &mut [Self], source: &[Self], factor: &Self) -> u64;

    /// Makes `counts` so many zeros, and keeps what memory it can.
    fn reset(counts: &mut Vec<Self>, length: usize);

    /// Replaces `sums` by the counts for the sum of a number from each.
    fn convolve(sums: &mut Vec<Self>, a: &[Self], b: &[Self], meter: &mut Meter<'_>) -> Result<()>;

    /// The sum of `exponent` dice, at least one, whose first face is possible.
    fn convolution_power(die: &[Self], exponent: u64, meter: &mut Meter<'_>) -> Result<Vec<Self>>;

    /// Turns some faces' counts into those of a die that is known to show one of them, and gives
    /// the count to deal it with.
    fn condition(counts: &mut [Self]) -> Self;

    /// What dealing out `dice` dice, whose faces add up to `total`, starts from.
    fn before_dealing(total: &Self, dice: u64) -> Self;

    /// For each number up to `dice`, the factor for that many showing a face rather than the rest.
    fn deal(dice: u64, face: &Self, rest: &Self, meter: &mut Meter<'_>) -> Result<Vec<Self>>;

    /// The factor for each die that is never dealt, and may show any of the rest.
    fn undealt(rest: &Self) -> Self;

    /// The same as [`Self::deal`] for cards, from a deck with `copies` of a face and `rest` others.
    fn draw(cards: u64, copies: u64, rest: u64, meter: &mut Meter<'_>) -> Result<Vec<Self>>;

    /// For each number up to `most`, the factor for that many cards of a deck that are never dealt.
    fn hands(deck: u64, most: u64, meter: &mut Meter<'_>) -> Result<Vec<Self>>;

    /// Adds `a` times `b`, and gives the steps spent.
    #[inline]
    fn add_product(&mut self, a: &Self, b: &Self) -> u64 {
        Self::add_scaled(std::slice::from_mut(self), std::slice::from_ref(a), b)
    }
}
