//! Chances as fractions of big integers.

use std::borrow::Cow;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, Gcd};

use super::{Count, Natural, Semiring, Weight};
use crate::distribution::{Fraction, Outcome, cofactors};
use crate::error::Result;
use crate::odds::meter::Meter;

/// The most bits that a [`Weight::shortened`] denominator keeps as they are.
const LONGEST_BOUND: usize = 2048;

/// A numerator and a denominator, not kept in lowest terms: chances that are added tend to have much the same
/// denominator, which makes their common multiple cheap to find, whereas reducing is always dear.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Exact {
    /// Most chances are these, and the processor's own arithmetic is several times quicker than the library's.
    Short(u64, u64),
    /// Only for what does not fit in the other.
    Long(UBig, UBig),
}

impl Exact {
    fn new(numerator: UBig, denominator: UBig) -> Self {
        match (u64::try_from(&denominator), u64::try_from(&numerator)) {
            (Ok(denominator), Ok(numerator)) => Self::Short(numerator, denominator),
            _ => Self::Long(numerator, denominator),
        }
    }

    #[inline]
    fn of_u128(numerator: u128, denominator: u128) -> Self {
        match (numerator.try_into(), denominator.try_into()) {
            (Ok(numerator), Ok(denominator)) => Self::Short(numerator, denominator),
            _ => Self::Long(numerator.into(), denominator.into()),
        }
    }

    fn to_u128(&self) -> Option<(u128, u128)> {
        match self {
            &Self::Short(numerator, denominator) => Some((numerator.into(), denominator.into())),
            Self::Long(numerator, denominator) => numerator.try_into().ok().zip(denominator.try_into().ok()),
        }
    }

    fn parts(&self) -> (Cow<'_, UBig>, Cow<'_, UBig>) {
        match self {
            &Self::Short(numerator, denominator) => {
                (Cow::Owned(numerator.into()), Cow::Owned(denominator.into()))
            }
            Self::Long(numerator, denominator) => (Cow::Borrowed(numerator), Cow::Borrowed(denominator)),
        }
    }

    fn into_parts(self) -> (UBig, UBig) {
        match self {
            Self::Short(numerator, denominator) => (numerator.into(), denominator.into()),
            Self::Long(numerator, denominator) => (numerator, denominator),
        }
    }

    fn add_unlike(&mut self, other: &Self) {
        if self.is_zero() {
            return self.clone_from(other);
        }
        if let (&Self::Short(a, b), &Self::Short(c, d)) = (&*self, other) {
            // As a rule one denominator divides the other.
            let common = if b.max(d) % b.min(d) == 0 { b.min(d) } else { b.gcd(d) };
            if let Some(sum) = wide(a, d / common).checked_add(wide(c, b / common)) {
                return *self = Self::of_u128(sum, wide(b, d / common));
            }
        }
        let (mut numerator, mut denominator) = std::mem::replace(self, Self::zero()).into_parts();
        let (mut added, other_denominator) = other.parts();
        if denominator != *other_denominator {
            let (own_factor, other_factor) = cofactors(&denominator, &other_denominator);
            if !own_factor.is_one() {
                numerator *= &own_factor;
                denominator *= own_factor;
            }
            if !other_factor.is_one() {
                added = Cow::Owned(other_factor * &*added);
            }
        }
        *self = Self::new(numerator + &*added, denominator);
    }

    fn times_long(&self, other: &Self) -> Self {
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        Self::new(&*a * &*c, &*b * &*d)
    }
}

impl Default for Exact {
    fn default() -> Self {
        Self::ratio(0, 1)
    }
}

impl Semiring for Exact {
    fn one() -> Self {
        Self::ratio(1, 1)
    }

    #[inline]
    fn is_zero(&self) -> bool {
        match self {
            Self::Short(numerator, _) => *numerator == 0,
            Self::Long(numerator, _) => numerator.is_zero(),
        }
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        match (&mut *self, other) {
            (Self::Short(a, b), Self::Short(c, d)) if b == d && a.checked_add(*c).is_some() => *a += c,
            _ => self.add_unlike(other),
        }
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        match (self, other) {
            (&Self::Short(a, b), &Self::Short(c, d)) => Self::of_u128(wide(a, c), wide(b, d)),
            _ => self.times_long(other),
        }
    }
}

impl Weight for Exact {
    type Count = Natural;

    const IS_EXACT: bool = true;

    #[inline]
    fn ratio(numerator: u64, denominator: u64) -> Self {
        Self::Short(numerator, denominator)
    }

    fn over(&self, other: &Self) -> Self {
        if let (&Self::Short(a, b), &Self::Short(c, d)) = (self, other) {
            return Self::of_u128(wide(a, d), wide(b, c));
        }
        let ((a, b), (c, d)) = (self.parts(), other.parts());
        Self::new(&*a * &*d, &*b * &*c)
    }

    fn leaving(staying: &Self, _: f64) -> Self {
        let (numerator, denominator) = staying.parts();
        Self::new(&*denominator - &*numerator, denominator.into_owned())
    }

    fn reduced(self) -> Self {
        if let Self::Short(numerator, denominator) = self {
            let common = numerator.gcd(denominator);
            return Self::Short(numerator / common, denominator / common);
        }
        let (numerator, denominator) = self.into_parts();
        let common = (&numerator).gcd(&denominator);
        Self::new(numerator / &common, denominator / common)
    }

    fn simplify(weights: &mut [Self]) {
        if weights
            .iter()
            .all(|weight| matches!(*weight, Self::Short(_, denominator) if denominator < 1 << 32))
        {
            return;
        }
        if let Some((numerators, denominator)) = over_least_denominator(weights) {
            for (weight, numerator) in weights.iter_mut().zip(numerators) {
                *weight = Self::of_u128(numerator, denominator);
            }
        }
    }

    fn shortened(self) -> Self {
        let is_short = |chance: &Self| chance.parts().1.bit_len() <= LONGEST_BOUND;
        if is_short(&self) {
            return self;
        }
        let reduced = self.reduced();
        if is_short(&reduced) {
            return reduced;
        }
        let ((numerator, denominator), bits) = (reduced.into_parts(), LONGEST_BOUND / 2);
        Self::new((numerator << bits) / denominator, UBig::ONE << bits)
    }

    fn to_f64(&self) -> f64 {
        match self {
            _ if self.is_zero() => 0.0,
            &Self::Short(numerator, denominator) => numerator as f64 / denominator as f64,
            Self::Long(numerator, denominator) => {
                let ((above, above_shift), (below, below_shift)) = (leading(numerator), leading(denominator));
                let shift = (above_shift - below_shift).clamp(-2000, 2000) as i32;
                libm::scalbn(above / below, shift).max(f64::MIN_POSITIVE)
            }
        }
    }

    fn from_f64(_: f64) -> Option<Self> {
        None
    }

    fn of_outcome(outcome: &Outcome) -> Option<Self> {
        let Fraction { numerator, denominator } = outcome.exact.as_ref()?;
        Some(Self::new(numerator.clone(), UBig::clone(denominator)))
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        match self {
            Self::Short(..) => 0,
            Self::Long(numerator, denominator) => {
                size_of_val(numerator.as_words()) + size_of_val(denominator.as_words())
            }
        }
    }

    fn to_counts(weights: &[Self]) -> (Vec<Natural>, Natural) {
        let mut common = UBig::ONE;
        for (_, denominator) in weights.iter().map(Self::parts) {
            if *denominator != common {
                common *= cofactors(&common, &denominator).0;
            }
        }
        let count = |weight: &Self| match weight.parts() {
            (numerator, own) if *own == common => Natural::from(&*numerator),
            (numerator, own) => Natural::from(&(&common / &*own * &*numerator)),
        };
        (weights.iter().map(count).collect(), Natural::from(&common))
    }

    fn from_count(count: Natural, denominator: &Natural) -> Self {
        match (count.words(), denominator.words()) {
            (&[count], &[denominator]) => Self::of_u128(count.into(), denominator.into()),
            _ => Self::new(count.to_big(), denominator.to_big()),
        }
    }

    fn explosions(dice: u64, goes_on: &Self, floats: Vec<f64>, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        let (exploding, faces) = goes_on.clone().reduced().into_parts();
        let bytes = Natural::from(&faces).bytes_of_power(dice + floats.len() as u64);
        meter.fits(bytes.saturating_mul(2 * floats.len()))?;
        let mut chance = Self::new((&faces - &exploding).pow(dice as usize), faces.pow(dice as usize));
        let mut chances = Vec::with_capacity(floats.len());
        for exploded in 0..floats.len() as u64 {
            meter.spend(chance.cost())?;
            let (numerator, denominator) = chance.parts();
            let numerator = &*numerator * (dice + exploded) / (exploded + 1) * &exploding;
            let next = Self::new(numerator, &*denominator * &faces);
            chances.push(std::mem::replace(&mut chance, next));
        }
        Ok(chances)
    }

    fn into_fraction(self, previous: Option<&Fraction>) -> Option<Fraction> {
        let (numerator, denominator) = self.into_parts();
        let denominator = match previous {
            Some(previous) if *previous.denominator == denominator => previous.denominator.clone(),
            _ => Arc::new(denominator),
        };
        Some(Fraction { numerator, denominator })
    }
}

#[inline]
fn wide(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}

/// The numerators over the least denominator that suits them all, and that denominator. `None` if a number gets too long.
fn over_least_denominator(weights: &[Exact]) -> Option<(Vec<u128>, u128)> {
    let mut common = 1u128;
    for weight in weights {
        let (_, own) = weight.to_u128()?;
        if !common.is_multiple_of(own) {
            common = common.checked_mul(own / common.gcd(own))?;
        }
    }
    let (mut numerators, mut divisor) = (Vec::with_capacity(weights.len()), common);
    for weight in weights {
        let (numerator, own) = weight.to_u128()?;
        let numerator = numerator.checked_mul(common / own)?;
        if numerator % divisor != 0 {
            divisor = divisor.gcd(numerator);
        }
        numerators.push(numerator);
    }
    numerators.iter_mut().for_each(|numerator| *numerator /= divisor);
    Some((numerators, common / divisor))
}

/// The number as a float and a power of two.
fn leading(number: &UBig) -> (f64, i64) {
    let words = number.as_words();
    let skipped = words.len().saturating_sub((128 / dashu_int::Word::BITS) as usize);
    let top =
        words[skipped..].iter().rev().fold(0, |top, &word| top << dashu_int::Word::BITS | u128::from(word));
    (top as f64, skipped as i64 * i64::from(dashu_int::Word::BITS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is(chance: &Exact, numerator: UBig, denominator: UBig) -> bool {
        chance.clone().reduced() == Exact::new(numerator, denominator).reduced()
    }

    #[test]
    fn short_and_long_fractions_agree_with_the_library() {
        let numbers = [1, 6, 1 << 33, u64::MAX as u128 - 1, u64::MAX as u128, 1 << 64, 3 << 100, u128::MAX];
        let chances = numbers.map(|above| numbers.map(|below| Exact::of_u128(above - 1, below)));
        for left in chances.as_flattened() {
            for right in chances.as_flattened() {
                let ((a, b), (c, d)) = (left.clone().into_parts(), right.clone().into_parts());
                assert!(is(&left.times(right), &a * &c, &b * &d), "{left:?} {right:?}");
                assert!(is(&Exact::sum([left, right]), &a * &d + &c * &b, &b * &d), "{left:?} {right:?}");
                let mut both = [left.clone(), right.clone()];
                Exact::simplify(&mut both);
                assert!(is(&both[0], a, b) && is(&both[1], c, d), "{left:?} {right:?}");
            }
        }
    }
}
