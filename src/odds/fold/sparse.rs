//! A fold for one sum whose answers lie too far apart for a dense row.
//!
//! Each state of the dealer keeps its sums in ascending order. A move shifts them all alike, so they are merged and
//! never looked up. That takes a small part of the time and the memory of a key for each sum.

use super::{Accumulator, Dealer, FINISHED, Folded, Gain, Move, Moves, Start};
use crate::error::Result;
use crate::limits;
use crate::odds::foresight::Pace;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::weight::Count;

/// Different sums in ascending order, each with its count.
type Run<C> = Vec<(i64, C)>;

/// The sums of one state. Each run is over twice as long as the next, so that a short one is not merged into a long one.
#[derive(Clone)]
struct Sums<C>(Vec<Run<C>>);

impl<C: Count> Sums<C> {
    /// There are at least so many different sums, and the runs hold at most twice as many.
    fn least(&self) -> usize {
        self.0.first().map_or(0, Vec::len)
    }

    fn add(&mut self, mut run: Run<C>, meter: &mut Meter<'_>) -> Result<()> {
        while let Some(last) = self.0.pop_if(|last| last.len() <= 2 * run.len()) {
            run = merged(last, run, meter)?;
        }
        self.0.push(run);
        Ok(())
    }

    fn take(&mut self, meter: &mut Meter<'_>) -> Result<Run<C>> {
        let shortest = self.0.pop().unwrap_or_default();
        self.0.drain(..).rev().try_fold(shortest, |run, longer| merged(longer, run, meter))
    }
}

fn merged<C: Count>(one: Run<C>, other: Run<C>, meter: &mut Meter<'_>) -> Result<Run<C>> {
    meter.spend(1 + (one.len() + other.len()) as u64 / 4)?;
    let (mut both, mut other) = (Vec::with_capacity(one.len() + other.len()), other.into_iter().peekable());
    for (sum, mut count) in one {
        while let Some(entry) = other.next_if(|entry| entry.0 <= sum) {
            if entry.0 == sum { count.add(&entry.1) } else { both.push(entry) }
        }
        both.push((sum, count));
    }
    both.extend(other);
    Ok(both)
}

/// `cell_bytes` is the size of the largest count.
pub(super) fn add_up<C: Count>(
    mut dealer: Dealer<C>,
    sum: &mut Accumulator,
    starts: &[Start<C>],
    cell_bytes: usize,
    meter: &mut Meter<'_>,
) -> Result<Folded<C>> {
    let mut states = vec![Sums(Vec::new())];
    for (sizes, count) in starts {
        let state = dealer.start(sizes);
        states.resize(dealer.states(), Sums(Vec::new()));
        states[state].add(vec![(0, count.clone())], meter)?;
    }
    let (mut moves, mut pace) = (Moves::of(&dealer), Pace::growing(dealer.faces(), meter));
    while dealer.deal(&mut moves, meter)? {
        let earlier = states[FINISHED + 1..].iter_mut().map(|sums| sums.take(meter));
        let earlier = earlier.collect::<Result<Vec<_>>>()?;
        states.resize(dealer.states(), Sums(Vec::new()));
        let faces_left = dealer.faces() - dealer.faces_dealt();
        let mut turn_pace = Pace::of_step(earlier.iter().map(Vec::len).sum(), faces_left, meter);
        let (mut done, mut unfinished) = (0, 0);
        for (state, run) in (FINISHED + 1..).zip(earlier) {
            turn_pace.check(done, meter)?;
            done += run.len();
            for &Move { next, shown, ref ways } in moves.from(state) {
                let Gain::Add(gain) = sum.see(&moves, &mut moves.shown.get(shown), 0, &mut &mut [][..])
                else {
                    return Err(crate::odds::lost_track());
                };
                let (mut shifted, before) = (Vec::with_capacity(run.len()), states[next].least());
                for (sum, count) in &run {
                    let mut product = C::zero();
                    meter.spend(product.add_product(count, ways))?;
                    shifted.push((sum + gain, product));
                }
                states[next].add(shifted, meter)?;
                unfinished += if next == FINISHED { 0 } else { states[next].least() - before };
                let most = states[FINISHED].least().max(unfinished);
                if most > limits::OUTCOMES {
                    return Err(too_many_outcomes());
                }
                // Those before the turn, those after it, and the finished.
                meter.fits(most.saturating_mul(3 * (size_of::<(i64, C)>() + cell_bytes)))?;
            }
        }
        pace.check(dealer.faces_dealt(), meter)?;
    }
    // Only a pool without faces can still be waiting.
    let mut all = Sums(Vec::new());
    states.iter_mut().try_for_each(|sums| all.add(sums.take(meter)?, meter))?;
    let (answers, counts) = all.take(meter)?.into_iter().filter(|entry| !entry.1.is_zero()).unzip();
    Ok(Folded { answers, counts })
}
