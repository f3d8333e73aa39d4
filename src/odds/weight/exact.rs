//! Chances as fractions of big integers.

use std::sync::Arc;

use dashu_int::ops::{BitTest, Gcd};
use dashu_int::{DoubleWord, UBig};

use super::{Count, Natural, Semiring, Weight};
use crate::distribution::{Fraction, Outcome, cofactors};
use crate::error::Result;
use crate::odds::meter::Meter;

/// The most bits that a [`Weight::shortened`] denominator keeps as they are.
const LONGEST_BOUND: usize = 2048;

/// Not kept in lowest terms: chances that are added tend to have much the same denominator, which
/// makes their common multiple cheap to find, whereas reducing is always dear.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Exact {
    numerator: UBig,
    denominator: UBig,
}

impl Semiring for Exact {
    fn zero() -> Self {
        Self::ratio(0, 1)
    }

    fn one() -> Self {
        Self::ratio(1, 1)
    }

    fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    fn add(&mut self, other: &Self) {
        if self.denominator == other.denominator {
            self.numerator += &other.numerator;
        } else if self.is_zero() {
            self.clone_from(other);
        } else {
            let (own_factor, other_factor) = cofactors(&self.denominator, &other.denominator);
            if !own_factor.is_one() {
                self.numerator *= &own_factor;
                self.denominator *= own_factor;
            }
            if other_factor.is_one() {
                self.numerator += &other.numerator;
            } else {
                self.numerator += other_factor * &other.numerator;
            }
        }
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        Self {
            numerator: product(&self.numerator, &other.numerator),
            denominator: product(&self.denominator, &other.denominator),
        }
    }
}

impl Weight for Exact {
    type Count = Natural;

    const IS_EXACT: bool = true;

    fn ratio(numerator: u64, denominator: u64) -> Self {
        Self { numerator: numerator.into(), denominator: denominator.into() }
    }

    fn over(&self, other: &Self) -> Self {
        Self {
            numerator: &self.numerator * &other.denominator,
            denominator: &self.denominator * &other.numerator,
        }
    }

    fn leaving(staying: &Self, _: f64) -> Self {
        Self {
            numerator: &staying.denominator - &staying.numerator,
            denominator: staying.denominator.clone(),
        }
    }

    fn reduced(self) -> Self {
        let common = (&self.numerator).gcd(&self.denominator);
        Self { numerator: self.numerator / &common, denominator: self.denominator / common }
    }

    fn shortened(self) -> Self {
        if self.denominator.bit_len() <= LONGEST_BOUND {
            return self;
        }
        let reduced = self.reduced();
        if reduced.denominator.bit_len() <= LONGEST_BOUND {
            return reduced;
        }
        let bits = LONGEST_BOUND / 2;
        Self { numerator: (reduced.numerator << bits) / reduced.denominator, denominator: UBig::ONE << bits }
    }

    fn to_f64(&self) -> f64 {
        if self.is_zero() {
            return 0.0;
        }
        let ((above, above_shift), (below, below_shift)) =
            (leading(&self.numerator), leading(&self.denominator));
        let shift = (above_shift - below_shift).clamp(-2000, 2000) as i32;
        libm::scalbn(above / below, shift).max(f64::MIN_POSITIVE)
    }

    fn from_f64(_: f64) -> Option<Self> {
        None
    }

    fn of_outcome(outcome: &Outcome) -> Option<Self> {
        let Fraction { numerator, denominator } = outcome.exact.as_ref()?;
        Some(Self { numerator: numerator.clone(), denominator: UBig::clone(denominator) })
    }

    fn heap_bytes(&self) -> usize {
        size_of_val(self.numerator.as_words()) + size_of_val(self.denominator.as_words())
    }

    fn to_counts(weights: &[Self]) -> (Vec<Natural>, Natural) {
        let mut common = UBig::ONE;
        for weight in weights {
            if weight.denominator != common {
                common *= cofactors(&common, &weight.denominator).0;
            }
        }
        let count = |weight: &Self| match &weight.denominator {
            own if *own == common => Natural::from(&weight.numerator),
            own => Natural::from(&(&common / own * &weight.numerator)),
        };
        (weights.iter().map(count).collect(), Natural::from(&common))
    }

    fn from_count(count: Natural, denominator: &Natural) -> Self {
        Self { numerator: count.to_big(), denominator: denominator.to_big() }
    }

    fn explosions(dice: u64, goes_on: &Self, floats: Vec<f64>, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        let Self { numerator: exploding, denominator: faces } = goes_on.clone().reduced();
        let bytes = Natural::from(&faces).bytes_of_power(dice + floats.len() as u64);
        meter.fits(bytes.saturating_mul(2 * floats.len()))?;
        let mut chance = Self {
            numerator: (&faces - &exploding).pow(dice as usize),
            denominator: faces.pow(dice as usize),
        };
        let mut chances = Vec::with_capacity(floats.len());
        for exploded in 0..floats.len() as u64 {
            meter.spend(chance.cost())?;
            let numerator = &chance.numerator * (dice + exploded) / (exploded + 1) * &exploding;
            let next = Self { numerator, denominator: &chance.denominator * &faces };
            chances.push(std::mem::replace(&mut chance, next));
        }
        Ok(chances)
    }

    fn into_fraction(self, previous: Option<&Fraction>) -> Option<Fraction> {
        let denominator = match previous {
            Some(previous) if *previous.denominator == self.denominator => previous.denominator.clone(),
            _ => Arc::new(self.denominator),
        };
        Some(Fraction { numerator: self.numerator, denominator })
    }
}

/// Most factors are single words, which are quicker multiplied here than by a call of the library.
#[inline]
fn product(a: &UBig, b: &UBig) -> UBig {
    match (a.as_words(), b.as_words()) {
        (&[a], &[b]) => UBig::from(DoubleWord::from(a) * DoubleWord::from(b)),
        _ => a * b,
    }
}

/// The number as a float and a power of two.
fn leading(number: &UBig) -> (f64, i64) {
    let words = number.as_words();
    let skipped = words.len().saturating_sub((128 / dashu_int::Word::BITS) as usize);
    let top =
        words[skipped..].iter().rev().fold(0, |top, &word| top << dashu_int::Word::BITS | u128::from(word));
    (top as f64, skipped as i64 * i64::from(dashu_int::Word::BITS))
}
