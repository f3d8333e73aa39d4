//! The sum of the best of some like dice, which is quicker found without dealing each face.

use super::supply::rests;
use crate::error::Result;
use crate::odds::foresight::Pace;
use crate::odds::meter::Meter;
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
    let (mut pace, mut spare) = (Pace::growing(scores.len(), meter), Vec::new());
    for (step, &score) in scores.iter().enumerate() {
        pace.check(step, meter)?;
        let mut better = counts[..step].to_vec();
        let ways = C::deal(dice, &C::condition(&mut better), &rests[step], meter)?;
        let differences: Vec<_> = scores[..step].iter().map(|earlier| earlier - score).collect();
        let die = Row::gather(&differences, &better);
        let mut keep = Keep::empty(dice - kept, &counts[step], &rests[step + 1], meter)?;
        let mut sums = Row::default();
        for before in (0..kept).rev() {
            let enough = keep.widen(meter)?;
            if step == 0 && before > 0 {
                continue;
            }
            meter.fits((3 * sums.len()).saturating_mul(cell_bytes))?;
            sums.convolve(&die, &mut spare, meter)?;
            sums.add_counts(0, std::slice::from_ref(enough), &ways[before as usize]);
        }
        meter.spend(all.add_scaled(&sums, kept as i64 * score, &C::one()))?;
    }
    Ok(all)
}

/// The ways to fill some places with one face, from dice that show that face or a worse one.
struct Keep<C> {
    face: C,
    worse: C,
    /// For 0, 1, 2… more dice than places.
    ways: Vec<C>,
}

impl<C: Count> Keep<C> {
    /// With no places, and up to `spare` dice.
    fn empty(spare: u64, face: &C, worse: &C, meter: &mut Meter<'_>) -> Result<Self> {
        let mut counts = [face.clone(), worse.clone()];
        C::condition(&mut counts);
        let either = C::undealt(&C::sum(&counts));
        let [face, worse] = counts;
        meter.fits(either.bytes_of_power(spare).saturating_mul(spare as usize))?;
        let powers = std::iter::successors(Some(C::one()), |power| Some(power.times(&either)));
        Ok(Self { face, worse, ways: powers.take(spare as usize + 1).collect() })
    }

    /// Adds a place and a die, and gives the ways with all the spare dice.
    fn widen(&mut self, meter: &mut Meter<'_>) -> Result<&C> {
        // The first die either takes the new place, or is worse and is one of the spare dice.
        C::scale(&mut self.ways, &self.face);
        let mut steps = 0;
        for spare in 1..self.ways.len() {
            let (fewer, own) = self.ways.split_at_mut(spare);
            steps += own[0].add_product(&fewer[spare - 1], &self.worse);
        }
        meter.spend(1 + steps / 4)?;
        Ok(&self.ways[self.ways.len() - 1])
    }
}
