//! The binomial and hypergeometric distributions, how two numbers compare, and how many ways dice can fall.

use std::cmp::Ordering;

use super::{Count, Semiring, Weight};
use crate::error::Result;
use crate::odds::meter::Meter;
use crate::value::End;

/// The chances that 0, 1, 2… of `drawn` cards are among `some`, in a deck that also has `others`.
pub(in crate::odds) fn hypergeometric<W: Weight>(
    drawn: u64,
    some: u64,
    others: u64,
    meter: &mut Meter<'_>,
) -> Result<Vec<W>> {
    let (least, most) = (drawn.saturating_sub(others), drawn.min(some));
    // Built outward from the mode, so that no float overflows.
    let mode = ((drawn + 1) * (some + 1) / (some + others + 2)).clamp(least, most);
    let step = |count: u64| ((some - count) * (drawn - count), (count + 1) * (others + count + 1 - drawn));
    let mut chances = vec![W::zero(); most as usize + 1];
    chances[mode as usize] = W::one();
    for count in mode..most {
        let ((above, below), known) = (step(count), &chances[count as usize]);
        meter.spend(4 * known.cost())?;
        chances[count as usize + 1] = known.times(&W::ratio(above, below)).reduced();
    }
    for count in (least..mode).rev() {
        let (above, below) = step(count);
        let known = &chances[count as usize + 1];
        meter.spend(4 * known.cost())?;
        chances[count as usize] = known.times(&W::ratio(below, above)).reduced();
    }
    let (counts, _) = W::to_counts(&chances);
    let total = W::from_count(W::Count::sum(&counts), &W::Count::one());
    Ok(counts.into_iter().map(|count| W::from_count(count, &W::Count::one()).over(&total)).collect())
}

/// The chances that 0, 1, 2… of `dice` dice go one way and the rest the other.
pub(in crate::odds) fn binomial<W: Weight>(
    dice: u64,
    one_way: &W,
    other_way: &W,
    meter: &mut Meter<'_>,
) -> Result<Vec<W>> {
    let (counts, denominator) = W::to_counts(&[one_way.clone(), other_way.clone()]);
    let total = W::Count::sum(&counts);
    let ways = W::Count::deal(dice, &counts[0], &counts[1], meter)?;
    let mut factor = W::Count::before_dealing(&total, dice);
    let each = W::Count::undealt(&counts[1]);
    let denominator = denominator.pow(dice);
    let mut chances = Vec::with_capacity(ways.len());
    for ways in ways.iter().rev() {
        let chance = W::from_count(ways.times(&factor), &denominator);
        meter.spend(chance.cost())?;
        chances.push(chance);
        factor = factor.times(&each);
    }
    chances.reverse();
    Ok(chances)
}

/// Each way that two sides may compare: the number that lies nearer to `end`, how the first side's stands to the
/// second's, and the weight of that.
pub(in crate::odds) fn contest<S: Semiring>(sides: [(&[i64], &[S]); 2], end: End) -> Vec<(i64, Ordering, S)> {
    let mut entries = Vec::new();
    for (side, (numbers, weights)) in sides.into_iter().enumerate() {
        entries.extend(numbers.iter().zip(weights).map(|(&number, weight)| (number, side, weight)));
    }
    entries.sort_by_cached_key(|&(number, ..)| if end == End::Lowest { !number } else { number });
    // For each side, the weight of its numbers that lose to the one at hand.
    let (mut beaten, mut results) = ([S::zero(), S::zero()], Vec::with_capacity(2 * entries.len()));
    for tied in entries.chunk_by(|a, b| a.0 == b.0) {
        if let [(number, _, one), (_, _, other)] = *tied {
            results.push((number, Ordering::Equal, one.times(other)));
        }
        for &(number, side, weight) in tied.iter().filter(|(_, side, _)| !beaten[1 - side].is_zero()) {
            let order = if (side == 0) == (end == End::Highest) { Ordering::Greater } else { Ordering::Less };
            results.push((number, order, weight.times(&beaten[1 - side])));
        }
        tied.iter().for_each(|&(_, side, weight)| beaten[side].add(weight));
    }
    results
}

/// How many ways `dice` dice can show `faces` faces, order aside. It may be infinite.
pub(in crate::odds) fn multisets(faces: usize, dice: u64) -> f64 {
    let gaps = faces.saturating_sub(1) as u64;
    let (few, many) = (dice.min(gaps), dice.max(gaps));
    // The factors are 2 or more, so a float has overflowed long before this many.
    (1..=few.min(1100)).map(|step| (many + step) as f64 / step as f64).product::<f64>().round()
}
