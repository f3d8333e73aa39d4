//! Sums of the dice at some positions of a sorted pool.

use dashu_int::ops::Gcd;

use super::{Die, Precision, check_length};
use crate::error::Result;
use crate::limits;
use crate::odds::fold::{Accumulator, Dealer, Derivation, Fold, Length, Supply, sum_of_first};
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::spread;
use crate::odds::weight::{Count, Semiring};
use crate::value::{End, overflow};

/// The sums where each face adds its score, times the multiplier of its position. A group is a number of dice and
/// the count of each face. Faces and positions are both in the order of dealing.
fn weighted_sums<C: Count>(
    groups: Vec<(u64, Vec<C>)>,
    scores: &[i64],
    multipliers: &[i64],
    cell_bytes: usize,
    meter: &mut Meter<'_>,
) -> Result<Vec<(i64, C)>> {
    let (sizes, supplies): (Vec<_>, Vec<_>) =
        groups.into_iter().map(|(dice, counts)| (dice, Supply::dice(counts))).unzip();
    // Each run of positions with one multiplier is a list.
    let (mut lists, mut outputs, mut terms) =
        (vec![Derivation::Dealt(0..sizes.len())], Vec::new(), Vec::new());
    let mut skipped = 0;
    for run in multipliers.chunk_by(|a, b| a == b) {
        if run[0] != 0 {
            lists.push(Derivation::Skip(0, Length::Of(skipped)));
            lists.push(Derivation::Take(lists.len() - 1, Length::Of(run.len() as u64)));
            outputs.push(lists.len() - 1);
            terms.push(scores.iter().map(|score| score * run[0]).collect());
        }
        skipped += run.len() as u64;
    }
    let dealer = Dealer::new((End::Lowest, scores.len()), supplies, lists, outputs, false);
    let mut sum = [Accumulator::Sum(terms)];
    let fold = Fold::new(dealer, &mut sum, spread::is_dense(scores).then_some(0), cell_bytes);
    let folded = fold.run(&[(sizes[..].into(), C::one())], meter)?;
    Ok(folded.answers.into_iter().zip(folded.counts).collect())
}

impl<W: Precision> Die<W> {
    /// Sorts all the dice of `pools` highest first, and adds each times the multiplier of its position.
    ///
    /// Each pool has at least one die with at least one face. There is a multiplier for every die,
    /// none is negative, and not all are 0.
    pub(crate) fn sum_of_positions(
        pools: &[(u64, &Self)],
        multipliers: &[i64],
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let cell_bytes =
            pools.iter().fold(0, |bytes, (dice, die)| die.count_bytes(*dice).saturating_add(bytes));
        check_length(cell_bytes)?;
        let mut faces: Vec<_> = pools.iter().flat_map(|(_, die)| die.faces.iter().copied()).collect();
        faces.sort();
        faces.dedup();
        // Dealing starts from the end that reaches the last position that counts sooner.
        let is_idle = |multiplier: &&i64| **multiplier == 0;
        let idle_above = multipliers.iter().take_while(is_idle).count();
        let idle_below = multipliers.iter().rev().take_while(is_idle).count();
        let (direction, multipliers): (i128, Vec<_>) = if idle_below >= idle_above {
            faces.reverse();
            (-1, multipliers[..multipliers.len() - idle_below].to_vec())
        } else {
            (1, multipliers[idle_above..].iter().rev().copied().collect())
        };
        let counted: i64 = multipliers.iter().sum();
        // A face's score is its distance from the first, in the longest strides that reach them all.
        let distances = || faces.iter().map(|face| face.abs_diff(faces[0]));
        let stride = distances().skip(1).reduce(|stride, distance| stride.gcd(distance)).unwrap_or(1);
        let scores = distances().map(|distance| i64::try_from(distance / stride).ok());
        let scores: Vec<_> = scores.collect::<Option<_>>().ok_or_else(overflow)?;
        let greatest = scores[scores.len() - 1].checked_mul(counted).ok_or_else(overflow)?;
        let is_dense = spread::is_dense(&scores);
        if is_dense && greatest >= limits::OUTCOMES as i64 {
            return Err(too_many_outcomes());
        }

        let group = |&(dice, die): &(u64, &Self)| {
            let count =
                |face| die.faces.binary_search(face).map_or(W::Count::zero(), |at| die.counts[at].clone());
            (dice, faces.iter().map(count).collect::<Vec<_>>())
        };
        let groups: Vec<_> = pools.iter().map(group).collect();
        let is_plain_keep = multipliers.iter().all(|&multiplier| multiplier == 1);
        let mut sums = match &groups[..] {
            [(dice, counts)] if is_dense && is_plain_keep && multipliers.len() > faces.len().max(8) / 2 => {
                sum_of_first(counted as u64, *dice, counts, &scores, meter)?.into_entries().collect()
            }
            _ => weighted_sums(groups, &scores, &multipliers, cell_bytes, meter)?,
        };
        for (sum, _) in &mut sums {
            let total = i128::from(faces[0]) * i128::from(counted)
                + direction * i128::from(*sum) * i128::from(stride);
            *sum = total.try_into().map_err(|_| overflow())?;
        }
        Ok(Self::from_entries(sums))
    }
}
