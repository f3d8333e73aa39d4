//! What the faces of a pool add to a sum, as whole numbers.

use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::spread;
use crate::odds::weight::multisets;
use crate::value::{Number, Value};

/// Faces as whole multiples of one unit, so that fractions and round numbers add as densely as any.
#[derive(Clone)]
pub(in crate::odds) struct Scale {
    pub(super) unit: Number,
    pub(in crate::odds) scores: Vec<i64>,
}

impl Scale {
    /// For what each face adds. `None` if one adds no number, or a huge one.
    pub(in crate::odds) fn of(addends: impl Iterator<Item = Option<Number>>) -> Option<Self> {
        let numbers: Vec<_> =
            addends.map(|addend| addend.filter(|it| it.is_exact())).collect::<Option<_>>()?;
        let (mut above, mut below) = (0u64, 1u64);
        for number in &numbers {
            let numerator = number.numerator().unsigned_abs();
            let denominator = number.denominator() as u64;
            above = gcd(above, numerator);
            below = if denominator == 1 {
                below
            } else {
                below.checked_mul(denominator / gcd(below, denominator))?
            };
        }
        let unit = Number::fraction(above.max(1).into(), below.into()).ok()?;
        let score = |number: Number| {
            let multiple = if unit == Number::ONE { number } else { number.over(unit).ok()? };
            multiple.to_integer().filter(|score| score.unsigned_abs() <= Atom::SMALL as u64)
        };
        Some(Self { unit, scores: numbers.into_iter().map(score).collect::<Option<_>>()? })
    }

    pub(super) fn is_plain(&self) -> bool {
        self.unit == Number::ONE
    }

    pub(in crate::odds) fn total(&self, score: i64, atoms: &mut Atoms) -> Atom {
        atoms.defer(self.unit.times(score.into()).map(Value::Number))
    }

    /// Whether the sums of `dice` such scores leave few enough gaps to be kept in a dense row.
    pub(super) fn suits_a_row(scores: &[i64], dice: u64) -> bool {
        let range = spread::range(scores);
        let fills_span = || multisets(scores.len(), dice) >= range as f64 * dice as f64;
        spread::is_dense(scores) || (1..limits::OUTCOMES as u64).contains(&range) && dice > 0 && fills_span()
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if a == 1 || b == 0 { a } else { gcd(b, a % b) }
}

/// How many different hands of `size` a deck has, given the copies of each face. Above 64 cards it is a lower bound.
pub(super) fn hands(copies: &[(Atom, u64)], size: u64) -> f64 {
    // A hand and the cards it leaves have as many forms, and that number grows up to half of the deck.
    let size =
        size.min(copies.iter().map(|&(_, copies)| copies).sum::<u64>().saturating_sub(size)).min(64) as usize;
    let mut ways = [vec![1.0], vec![0.0; size]].concat();
    for &(_, copies) in copies {
        for cards in (1..=size).rev() {
            ways[cards] += ways[cards.saturating_sub(copies as usize)..cards].iter().sum::<f64>();
        }
    }
    ways[size]
}
