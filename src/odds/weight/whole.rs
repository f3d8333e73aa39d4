//! Counts as whole numbers: the numerators of exact chances that share a denominator.

use dashu_int::Word;

use super::convolution::{by_terms, convolve_into, is_fair, is_symmetric};
use super::{Count, Natural, Semiring};
use crate::error::Result;
use crate::odds::foresight::Pace;
use crate::odds::meter::Meter;

/// The steps that multiplying two numbers is worth.
fn product_cost(a: &Natural, b: &Natural) -> u64 {
    1 + (a.words().len() * b.words().len()) as u64 / 16
}

impl Semiring for Natural {
    fn one() -> Self {
        1.into()
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.words().is_empty()
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.increase(other);
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::zero();
        product.add_product(self, other);
        product
    }
}

impl Count for Natural {
    fn pow(&self, exponent: u64) -> Self {
        if self.is_one() { Self::one() } else { Self::from(&self.to_big().pow(exponent as usize)) }
    }

    fn bytes_of_power(&self, exponent: u64) -> usize {
        let bits = match self.words() {
            [] | [1] => 0,
            [lower @ .., top] => lower.len() * Word::BITS as usize + top.ilog2() as usize + 1,
        };
        size_of::<Self>() + bits.saturating_mul(exponent as usize) / 8
    }

    fn scale(counts: &mut [Self], factor: &Self) {
        if factor.is_one() {
            return;
        }
        let mut spare = Self::zero();
        for count in counts {
            std::mem::swap(count, &mut spare);
            count.clear();
            count.add_product(&spare, factor);
        }
    }

    fn add_scaled(target: &mut [Self], source: &[Self], factor: &Self) -> u64 {
        if factor.is_one() {
            target.iter_mut().zip(source).for_each(|(sum, term)| sum.add(term));
        } else {
            target.iter_mut().zip(source).for_each(|(sum, term)| sum.add_product(term, factor));
        }
        source.get(source.len() / 2).map_or(1, |typical| source.len() as u64 * product_cost(typical, factor))
    }

    fn reset(counts: &mut Vec<Self>, length: usize) {
        counts.iter_mut().take(length).for_each(Self::clear);
        counts.resize_with(length, Self::zero);
    }

    fn convolve(sums: &mut Vec<Self>, a: &[Self], b: &[Self], meter: &mut Meter<'_>) -> Result<()> {
        Self::reset(sums, a.len() + b.len() - 1);
        convolve_into(sums, [a, b], by_terms, meter)
    }

    /// By J. C. P. Miller's recurrence, which needs only as many terms as the die has faces. For a
    /// fair die, whose polynomial is (1 - x^faces) / (1 - x), all but three of them cancel.
    fn convolution_power(die: &[Self], exponent: u64, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        let length = (die.len() - 1) * exponent as usize + 1;
        let (is_symmetric, is_fair) = (is_symmetric(die), is_fair(die));
        let (dice, faces) = (i128::from(exponent), die.len() as i128);
        let mut result = Vec::with_capacity(length);
        result.push(die[0].pow(exponent));
        // The terms that are added, and those that are subtracted.
        let mut sides = [Self::zero(), Self::zero()];
        let mut pace = Pace::new(if is_symmetric { length / 2 } else { length }, meter);
        for total in 1..length {
            pace.check(total, meter)?;
            if is_symmetric && total > length / 2 {
                result.push(result[length - 1 - total].clone());
                continue;
            }
            let here = total as i128;
            let mut add = |back: usize, factor: i128, count: &Self| {
                let Some(earlier) = total.checked_sub(back).map(|place| &result[place]) else {
                    return Ok(());
                };
                let size = Self::from(factor.unsigned_abs());
                let size = if count.is_one() { size } else { size.times(count) };
                sides[usize::from(factor < 0)].add_product(earlier, &size);
                meter.spend(product_cost(earlier, count))
            };
            if is_fair {
                add(1, here + dice - 1, &die[0])?;
                add(die.len(), here - (dice + 1) * faces, &die[0])?;
                add(die.len() + 1, (dice + 1) * (faces - 1) + 2 - here, &die[0])?;
            } else {
                for (face, count) in die.iter().enumerate().take(total + 1).skip(1) {
                    add(face, (dice + 1) * face as i128 - here, count)?;
                }
            }
            let [sum, subtracted] = &mut sides;
            sum.subtract(subtracted);
            sum.divide(&die[0].times(&(total as u128).into()));
            result.push(sum.clone());
            sides.iter_mut().for_each(Self::clear);
        }
        Ok(result)
    }

    fn condition(_: &mut [Self]) -> Self {
        Self::one()
    }

    fn before_dealing(_: &Self, _: u64) -> Self {
        Self::one()
    }

    fn deal(dice: u64, face: &Self, rest: &Self, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        let mut row = vec![Self::zero(); dice as usize + 1];
        if rest.is_zero() {
            row[dice as usize] = face.pow(dice);
            return Ok(row);
        }
        let bytes = face.bytes_of_power(dice).max(rest.bytes_of_power(dice)) + dice as usize / 8;
        meter.fits(bytes.saturating_mul(row.len()))?;
        row[0] = Self::one();
        for shown in 0..dice {
            let (previous, left) = (&row[shown as usize], Self::from(u128::from(dice - shown)));
            meter.spend(3 * product_cost(previous, face))?;
            let mut ways = previous.times(&if face.is_one() { left } else { left.times(face) });
            ways.divide(&u128::from(shown + 1).into());
            row[shown as usize + 1] = ways;
        }
        Ok(row)
    }

    fn undealt(rest: &Self) -> Self {
        rest.clone()
    }

    fn draw(cards: u64, copies: u64, rest: u64, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        let mut row = Self::hands(copies, cards.min(copies), meter)?;
        row[..cards.saturating_sub(rest) as usize].fill(Self::zero());
        Ok(row)
    }

    /// The binomial coefficients.
    fn hands(deck: u64, most: u64, meter: &mut Meter<'_>) -> Result<Vec<Self>> {
        meter.fits(Self::from(2).bytes_of_power(deck.min(8 * most)).saturating_mul(most as usize))?;
        let mut row = vec![Self::one()];
        for cards in 0..most {
            let mut ways = row[cards as usize].times(&u128::from(deck - cards).into());
            ways.divide(&u128::from(cards + 1).into());
            meter.spend(3 * product_cost(&ways, &row[0]))?;
            row.push(ways);
        }
        Ok(row)
    }
}
