//! The counts for the sum of two numbers, from the counts for each. Nothing here subtracts.

use super::Count;
use crate::error::Result;
use crate::odds::foresight::Pace;
use crate::odds::meter::Meter;

/// The most counts that are worked on between two checks of the budget.
const STRETCH: usize = 1024;
/// A fair die with fewer faces gains nothing from [`by_window`].
const NARROWEST_WINDOW: usize = 8;

/// Adds to `sums`, which may stop short of the greatest sum.
pub(super) type Method<C> = fn(sums: &mut [C], a: &[C], b: &[C], meter: &mut Meter<'_>) -> Result<()>;

/// Fills `sums`, which starts as zeros. `general` is used unless a side is a fair die. If both sides are
/// symmetric so is the result, and only its first half is computed.
pub(super) fn convolve_into<C: Count>(
    sums: &mut [C],
    [a, b]: [&[C]; 2],
    general: Method<C>,
    meter: &mut Meter<'_>,
) -> Result<()> {
    let mirrored = if is_symmetric(a) && is_symmetric(b) { sums.len() / 2 } else { 0 };
    let (front, back) = sums.split_at_mut(sums.len() - mirrored);
    match (is_fair(a), is_fair(b)) {
        (_, true) => by_window(front, a, b, meter),
        (true, _) => by_window(front, b, a, meter),
        _ => general(front, a, b, meter),
    }?;
    back.iter_mut().rev().zip(front).for_each(|(sum, twin)| sum.clone_from(twin));
    Ok(())
}

pub(super) fn is_symmetric<C: Count>(counts: &[C]) -> bool {
    let (front, back) = counts.split_at(counts.len() / 2);
    // Within a chunk nothing stops early, so that floats are compared several at once.
    let is_mirrored = |(front, back): (&[C], &[C])| {
        front.iter().zip(back.iter().rev()).fold(true, |all, (a, b)| all & (a == b))
    };
    front.first() == counts.last().filter(|_| !front.is_empty())
        && front.chunks(64).zip(back.rchunks(64)).all(is_mirrored)
}

/// Whether these are many faces that are all equally likely.
pub(super) fn is_fair<C: Count>(counts: &[C]) -> bool {
    counts.len() >= NARROWEST_WINDOW && counts.iter().all(|count| *count == counts[0])
}

/// One pass over one side for each term of the other.
pub(super) fn by_terms<C: Count>(sums: &mut [C], a: &[C], b: &[C], meter: &mut Meter<'_>) -> Result<()> {
    let work =
        |terms: &[C], passed: &[C]| terms.iter().filter(|term| !term.is_zero()).count() * (passed.len() + 16);
    let (terms, passed) = if work(a, b) <= work(b, a) { (a, b) } else { (b, a) };
    let mut pace = Pace::new(passed.len().min(sums.len()), meter);
    for (start, passed) in (0..sums.len()).step_by(STRETCH).zip(passed.chunks(STRETCH)) {
        pace.check(start, meter)?;
        for (first, term) in (start..sums.len()).zip(terms).filter(|(_, term)| !term.is_zero()) {
            meter.spend(C::add_scaled(&mut sums[first..], passed, term))?;
        }
    }
    Ok(())
}

/// Adds a fair die, for which each sum is that of a sliding window on `counts`. With `counts` cut into
/// pieces as wide as the die, a window is the end of one piece and the start of the next, so nothing is subtracted.
fn by_window<C: Count>(sums: &mut [C], counts: &[C], die: &[C], meter: &mut Meter<'_>) -> Result<()> {
    let (width, cost) = (die.len(), counts[counts.len() / 2].bytes_of_power(1) as u64 / 8);
    let mut pieces = counts.chunks(width);
    let mut earlier: &[C] = &[];
    for sums in sums.chunks_mut(width) {
        meter.spend(1 + cost * sums.len() as u64 / 8)?;
        let ends = earlier.get(1..).unwrap_or_default();
        let (ends, beyond) = ends.split_at(ends.len().min(sums.len()));
        let mut end = C::sum(beyond);
        for (sum, count) in sums[..ends.len()].iter_mut().zip(ends).rev() {
            end.add(count);
            sum.clone_from(&end);
        }
        let (piece, mut start) = (pieces.next().unwrap_or_default(), C::zero());
        let (within, past) = sums.split_at_mut(piece.len().min(sums.len()));
        for (sum, count) in within.iter_mut().zip(piece) {
            start.add(count);
            sum.add(&start);
        }
        past.iter_mut().for_each(|sum| sum.add(&start));
        earlier = piece;
    }
    C::scale(sums, &die[0]);
    Ok(())
}
