//! Chances as floats.
//!
//! Nothing possible falls below [`FLOOR`]. So zero means impossible however long the odds, and
//! the processor never meets a subnormal number, which would slow it a hundredfold.

use super::convolution::{convolve_into, is_fair};
use super::tiles::by_tiles;
use super::{Count, Semiring, Weight};
use crate::distribution::{Fraction, Outcome};
use crate::error::Result;
use crate::odds::meter::Meter;

pub(super) const FLOOR: f64 = 1e-300;
/// A chance below this may be too large, from having been raised to [`FLOOR`].
const TRUSTED: f64 = 1e-280;
/// Below this a term changes no trusted chance.
const NEGLIGIBLE: f64 = 1e-295;

/// The product of two chances, raised to [`FLOOR`] unless one is zero.
#[inline]
pub(in crate::odds) fn product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { greater(FLOOR, a * b) }
}

/// Quicker than `f64::max`, which has to allow for NaN.
#[inline]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}

/// A chance as it is shown: 0 if it is too small to trust, and never over 1.
pub(in crate::odds) fn reported(chance: f64) -> f64 {
    if chance < TRUSTED { 0.0 } else { chance.min(1.0) }
}

impl Semiring for f64 {
    fn one() -> Self {
        1.0
    }

    #[inline]
    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        *self += other;
    }

    #[inline]
    fn times(&self, other: &Self) -> Self {
        product(*self, *other)
    }
}

impl Weight for f64 {
    type Count = Self;

    const IS_EXACT: bool = false;

    #[inline]
    fn ratio(numerator: u64, denominator: u64) -> Self {
        numerator as f64 / denominator as f64
    }

    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn leaving(_: &Self, all_else: f64) -> Self {
        all_else
    }

    fn reduced(self) -> Self {
        self
    }

    fn shortened(self) -> Self {
        self
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        *self
    }

    fn from_f64(chance: f64) -> Option<Self> {
        Some(chance)
    }

    fn of_outcome(outcome: &Outcome) -> Option<Self> {
        Some(greater(FLOOR, outcome.chance))
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        0
    }

    fn to_counts(weights: &[Self]) -> (Vec<Self>, Self) {
        (weights.to_vec(), 1.0)
    }

    fn from_count(count: Self, _: &Self) -> Self {
        count
    }

    fn explosions(_: u64, _: &Self, floats: Vec<f64>, _: &mut Meter<'_>) -> Result<Vec<Self>> {
        Ok(floats)
    }

    fn into_fraction(self, _: Option<&Fraction>) -> Option<Fraction> {
        None
    }
}

impl Count for f64 {
    fn pow(&self, exponent: u64) -> Self {
        if *self == 1.0 { 1.0 } else { libm::pow(*self, exponent as f64).max(self.min(FLOOR)) }
    }

    fn bytes_of_power(&self, _: u64) -> usize {
        size_of::<Self>()
    }

    fn scale(counts: &mut [Self], &factor: &Self) {
        let least = FLOOR / factor;
        counts
            .iter_mut()
            .for_each(|count| *count = factor * if *count > 0.0 { greater(least, *count) } else { 0.0 });
    }

    #[inline]
    fn add_scaled(target: &mut [Self], source: &[Self], &factor: &Self) -> u64 {
        if let ([sum, ..], [term]) = (&mut *target, source) {
            *sum += product(*term, factor);
            return 1;
        }
        let least = FLOOR / factor.max(FLOOR);
        for (sum, &term) in target.iter_mut().zip(source) {
            let raised = if term > least { term } else { least };
            *sum += factor * if term > 0.0 { raised } else { 0.0 };
        }
        1 + source.len() as u64 / 32
    }

    fn reset(counts: &mut Vec<Self>, length: usize) {
        counts.clear();
        counts.resize(length, 0.0);
    }

    fn convolve(sums: &mut Vec<Self>, a: &[Self], b: &[Self], meter: &mut Meter<'_>) -> Result<()> {
        Self::reset(sums, a.len() + b.len() - 1);
        meter.spend(sums.len() as u64 / 32)?;
        if has_zero(a) || has_zero(b) {
            return convolve_into(sums, [a, b], by_tiles, meter);
        }
        // Every sum is possible, so the tails that lie on the floor need no arithmetic.
        if let (Some((a_start, a)), Some((b_start, b))) = (without_tails(a), without_tails(b)) {
            let sums = &mut sums[a_start + b_start..][..a.len() + b.len() - 1];
            convolve_into(sums, [a, b], by_tiles, meter)?;
        }
        sums.iter_mut().for_each(|chance| *chance = greater(*chance, FLOOR));
        Ok(())
    }

    fn convolution_power(die: &[Self], exponent: u64, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        // Fair dice are quicker added one at a time, until there are many for their faces.
        let singly = if is_fair(die) { (die.len() as u64 / 10).pow(2).max(1) } else { 1 };
        let doublings = (exponent / singly).checked_ilog2().unwrap_or(0);
        let length = (die.len() - 1) * exponent as usize + 1;
        let [mut result, mut spare] = [(); 2].map(|()| Vec::with_capacity(length));
        result.extend_from_slice(die);
        // Adds a die to the sum so far, or else that sum to itself.
        let mut add = |die: Option<&[Self]>| {
            std::mem::swap(&mut result, &mut spare);
            Self::convolve(&mut result, &spare, die.unwrap_or(&spare), meter)
        };
        for _ in 1..exponent >> doublings {
            add(Some(die))?;
        }
        for bit in (0..doublings).rev() {
            add(None)?;
            if exponent >> bit & 1 == 1 {
                add(Some(die))?;
            }
        }
        Ok(result)
    }

    fn condition(counts: &mut [Self]) -> Self {
        let total: f64 = counts.iter().sum();
        counts.iter_mut().for_each(|count| *count /= total);
        total
    }

    fn before_dealing(total: &Self, dice: u64) -> Self {
        total.pow(dice)
    }

    /// The binomial distribution, built outward from its mode so that nothing overflows.
    fn deal(dice: u64, face: &Self, rest: &Self, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        meter.spend(1 + dice / 4)?;
        let dice = dice as usize;
        let mut row = vec![0.0; dice + 1];
        if *rest == 0.0 || *face == 0.0 {
            row[if *rest == 0.0 { dice } else { 0 }] = 1.0;
            return Ok(row);
        }
        let mode = (((dice + 1) as f64 * face / (face + rest)) as usize).min(dice);
        let (upward, downward) = (face / rest, rest / face);
        let (below, above) = row.split_at_mut(mode);
        above[0] = 1.0;
        let mut total = 1.0;
        for (side, odds, mut leaving, mut arrived) in [
            (&mut above[1..], upward, (dice - mode) as f64, mode as f64),
            (&mut *below, downward, mode as f64, (dice - mode) as f64),
        ] {
            let mut chance = 1.0;
            for cell in side {
                arrived += 1.0;
                chance = greater(FLOOR, chance * (odds * leaving / arrived));
                leaving -= 1.0;
                total += chance;
                *cell = chance;
            }
        }
        below.reverse();
        row.iter_mut().for_each(|chance| *chance = greater(FLOOR, *chance / total));
        Ok(row)
    }

    fn undealt(_: &Self) -> Self {
        1.0
    }

    fn draw(cards: u64, copies: u64, rest: u64, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        super::hypergeometric(cards, copies, rest, meter)
    }

    fn hands(_: u64, most: u64, _: &mut Meter<'_>) -> Result<Vec<Self>> {
        Ok(vec![1.0; most as usize + 1])
    }
}

/// Does not stop at the first zero, so that the compiler can vectorise the loop.
fn has_zero(chances: &[f64]) -> bool {
    chances.iter().fold(false, |found, &chance| found | (chance == 0.0))
}

/// What lies between the negligible tails, and where it starts.
fn without_tails(chances: &[f64]) -> Option<(usize, &[f64])> {
    let start = chances.iter().position(|&chance| chance > NEGLIGIBLE)?;
    let last = chances.iter().rposition(|&chance| chance > NEGLIGIBLE)?;
    Some((start, &chances[start..=last]))
}
