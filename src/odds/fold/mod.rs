//! Reads pools by going through their faces in order, and deciding how many elements show each.
//!
//! After Liu, "Icepool: Efficient Computation of Dice Pool Probabilities", AIIDE 2022. The [`Dealer`] says what may
//! happen at each face, and [`Accumulator`]s turn that into answers. Faces are known here only by their places
//! in ascending order, so the engine and AnyDice's dice share this.

mod accumulator;
mod dealer;
mod states;
mod supply;
mod thresholds;

use smallvec::SmallVec;

pub(super) use self::accumulator::Accumulator;
use self::accumulator::Gain;
pub(super) use self::dealer::{Dealer, Derivation, FINISHED, Length, Moves};
use self::states::States;
pub(super) use self::supply::Supply;
pub(super) use self::thresholds::sum_of_first;
use super::meter::{Meter, Pace};
use super::weight::{Count, Row};
use crate::error::Result;
use crate::value::End;

/// The dealer's state, then each accumulator's answer so far, then the runs of those that follow one.
type Key = SmallVec<[i64; 8]>;

/// The ways that a fold can end.
pub(super) struct Folded<C> {
    /// For each way in turn, every accumulator's answer.
    pub(super) answers: Vec<i64>,
    pub(super) counts: Vec<C>,
}

pub(super) struct Fold<'a, C> {
    dealer: Dealer<C>,
    /// They read the dealer's outputs in turn.
    accumulators: &'a mut [Accumulator],
    /// The accumulator whose answers are left out of the keys. Each state has a dense row of them instead.
    in_rows: Option<usize>,
    /// Rows hold the answers times this, so that they grow at the back.
    sign: i64,
    states: States<C>,
    finished: States<C>,
}

impl<'a, C: Count> Fold<'a, C> {
    /// `cell_bytes` is the size of the largest count.
    pub(super) fn new(
        dealer: Dealer<C>,
        accumulators: &'a mut [Accumulator],
        in_rows: Option<usize>,
        cell_bytes: usize,
    ) -> Self {
        let width = 1 + accumulators.len() + accumulators.iter().filter(|it| it.has_run()).count();
        let is_sum = in_rows.is_some_and(|index| matches!(accumulators[index], Accumulator::Sum(_)));
        let sign = if is_sum && dealer.first() == End::Highest { -1 } else { 1 };
        let (states, finished) =
            (States::new(width, cell_bytes), States::new(accumulators.len(), cell_bytes));
        Self { dealer, accumulators, in_rows, sign, states, finished }
    }

    /// Adds a way to start: so many elements from each of the dealer's supplies.
    pub(super) fn start(&mut self, sizes: &[u64], count: C, meter: &mut Meter<'_>) -> Result<()> {
        let mut key = Key::from_elem(0, self.states.width());
        key[0] = self.dealer.start(sizes) as i64;
        self.states.add(&key, &Row::single(0, count), 0, &C::one(), meter)
    }

    pub(super) fn run(mut self, meter: &mut Meter<'_>) -> Result<Folded<C>> {
        let (mut moves, mut before) = (Moves::default(), self.states.emptied());
        let mut pace = Pace::new(self.dealer.faces(), meter);
        while self.dealer.deal(&mut moves, meter)? {
            std::mem::swap(&mut self.states, &mut before);
            self.states.clear();
            self.follow(&before, &moves, meter)?;
            pace.check(self.dealer.faces_dealt(), meter)?;
        }
        // Only a pool without faces can still be waiting.
        for (key, row) in self.states.iter() {
            self.finished.add(&key[1..=self.accumulators.len()], row, 0, &C::one(), meter)?;
        }
        let mut folded = Folded { answers: Vec::new(), counts: Vec::new() };
        for (number, row) in self.finished.rows.into_iter().enumerate() {
            for (answer, count) in row.into_entries() {
                let start = folded.answers.len();
                folded.answers.extend_from_slice(self.finished.keys.get(number));
                if let Some(index) = self.in_rows {
                    folded.answers[start + index] = self.sign * answer;
                }
                folded.counts.push(count);
            }
        }
        Ok(folded)
    }

    /// Takes every state along each of its moves.
    fn follow(&mut self, before: &States<C>, moves: &Moves<C>, meter: &mut Meter<'_>) -> Result<()> {
        let mut after = vec![0; before.width()];
        let mut pace = Pace::new(before.rows.len(), meter);
        for (done, (key, row)) in before.iter().enumerate() {
            pace.check(done, meter)?;
            // The row with all answers raised to some least one. That seldom falls from one move to the next.
            let mut raised: Option<(i64, Row<C>)> = None;
            for (next, ways, mut shown) in moves.from(key[0] as usize) {
                after.iter_mut().zip(key).for_each(|(word, old)| *word = *old);
                after[0] = next as i64;
                let (answers, mut runs) = after[1..].split_at_mut(self.accumulators.len());
                let mut of_row = Gain::Add(0);
                for (index, (accumulator, answer)) in
                    self.accumulators.iter_mut().zip(&mut *answers).enumerate()
                {
                    match accumulator.see(moves, &mut shown, *answer, &mut runs) {
                        gain if self.in_rows == Some(index) => of_row = gain,
                        Gain::Add(more) => *answer += more,
                        Gain::AtLeast(least) => *answer = least.max(*answer),
                    }
                }
                let (row, shift) = match of_row {
                    Gain::Add(more) => (row, self.sign * more),
                    Gain::AtLeast(least) if least <= row.low() => (row, 0),
                    Gain::AtLeast(least) => {
                        raised.take_if(|(earlier, _)| *earlier > least);
                        let (latest, raised) = raised.get_or_insert_with(|| (least, row.clone()));
                        *latest = least;
                        raised.raise_to(least);
                        (&*raised, 0)
                    }
                };
                if next == FINISHED {
                    self.finished.add(answers, row, shift, ways, meter)?;
                } else {
                    self.states.add(&after, row, shift, ways, meter)?;
                }
            }
        }
        Ok(())
    }
}
