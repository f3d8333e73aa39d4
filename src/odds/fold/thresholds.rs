//! The sum of the best of some like dice, which is quicker found without dealing each face.

use super::supply::rests;
use crate::error::Result;
use crate::odds::meter::{Meter, Pace};
use crate::odds::weight::{Count, Row};

/// The sums of the first `kept` of `dice` dice, when they are sorted as `counts` and `scores` are.
///
/// It goes by the face of the last die kept: the dice before that face are a plain sum. That takes
/// the square of the dice kept, where a fold takes their cube.
pub(in crate::odds) fn sum_of_first<C: Count>(
    kept: u64,
    dice: u64,
    counts: &[C],
    scores: &[i64],
    meter: &mut Meter<'_>,
) -> Result<Row<C>> {
    let (mut all, rests) = (Row::default(), rests(counts));
    let cell_bytes = rests[0].bytes_of_power(dice);
    let mut pace = Pace::new(scores.len(), meter);
    for (step, &score) in scores.iter().enumerate() {
        pace.check(step, meter)?;
        let mut better = counts[..step].to_vec();
        let ways = C::deal(dice, &C::condition(&mut better), &rests[step], meter)?;
        let differences: Vec<_> = scores[..step].iter().map(|earlier| earlier - score).collect();
        let (die, worse) = (Row::gather(&differences, &better), C::undealt(&rests[step + 1]));
        let mut sums = Row::default();
        for before in (0..if step == 0 { 1 } else { kept }).rev() {
            // Enough dice show this face to fill the keep, and the others are worse.
            let exactly = C::deal(dice - before, &counts[step], &rests[step + 1], meter)?;
            let enough = exactly[(kept - before) as usize..].iter().fold(C::zero(), |sum, ways| {
                let mut sum = sum.times(&worse);
                sum.add(ways);
                sum
            });
            meter.fits((3 * sums.len()).saturating_mul(cell_bytes))?;
            sums = sums.convolve(&die, meter)?;
            sums.add_scaled(&Row::single(0, enough), 0, &ways[before as usize]);
        }
        meter.spend(all.add_scaled(&sums, kept as i64 * score, &C::one()))?;
    }
    Ok(all)
}
