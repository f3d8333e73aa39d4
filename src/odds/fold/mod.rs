//! Reads pools by going through their faces in order, and deciding how many elements show each.
//!
//! After Liu, "Icepool: Efficient Computation of Dice Pool Probabilities", AIIDE 2022. The [`Dealer`] says what may
//! happen at each face, and [`Accumulator`]s turn that into answers. Faces are known here only by their places
//! in ascending order, so the engine and AnyDice's dice share this.

mod accumulator;
mod dealer;
mod derivation;
mod leads;
mod states;
mod supply;
mod thresholds;

pub(super) use self::accumulator::Accumulator;
use self::accumulator::Gain;
pub(super) use self::dealer::{Dealer, FINISHED, Move, Moves};
pub(super) use self::derivation::{Derivation, Length};
use self::states::StateRows;
pub(super) use self::supply::Supply;
pub(super) use self::thresholds::sum_of_first;
use super::foresight::{Growth, Pace};
use super::interner::{Interner, Pairs};
use super::meter::Meter;
use super::weight::{Count, Row};
use crate::error::Result;
use crate::value::End;

/// Moves are too quick to tell the meter of each.
const STEPS_PER_CHARGE: u64 = 4096;
/// The growth of the states is followed from the first of these sizes, and trusted from the second.
const SAMPLED_BYTES: usize = 512 << 10;
const TELLING_BYTES: usize = 32 << 20;

/// The ways that a fold can end.
pub(super) struct Folded<C> {
    /// For each way in turn, every accumulator's answer.
    pub(super) answers: Vec<i64>,
    pub(super) counts: Vec<C>,
}

/// The states between two turns. A state is a key and a state of the dealer. A key is each accumulator's answer so
/// far, then the runs of those that follow one.
struct States<C> {
    keys: Interner<i64>,
    numbers: Pairs,
    rows: StateRows<C>,
}

pub(super) struct Fold<'a, C> {
    dealer: Dealer<C>,
    /// They read the dealer's outputs in turn.
    accumulators: &'a mut [Accumulator],
    /// The accumulator whose answers are left out of the keys. Each state has a dense row of them instead.
    in_rows: Option<usize>,
    /// 1, or -1 for a sum that is dealt from the highest face. Such sums only fall, and a row is quicker
    /// to lengthen at its end, so they are stored negated.
    sign: i64,
    states: States<C>,
    earlier: States<C>,
    /// The answers that are final, and their rows.
    finished: (Interner<i64>, StateRows<C>),
    /// A memo for the current face. Many states share a key and are dealt the same counts, so this has, for each
    /// such pair, the next key and the change to the row.
    seen: (Pairs, Vec<(usize, Gain)>),
    key: Vec<i64>,
}

impl<'a, C: Count> Fold<'a, C> {
    /// `cell_bytes` is the size of the largest count.
    pub(super) fn new(
        dealer: Dealer<C>,
        accumulators: &'a mut [Accumulator],
        in_rows: Option<usize>,
        cell_bytes: usize,
    ) -> Self {
        let width = accumulators.len() + accumulators.iter().filter(|it| it.has_run()).count();
        let is_sum = in_rows.is_some_and(|index| matches!(accumulators[index], Accumulator::Sum(_)));
        let sign = if is_sum && dealer.first() == End::Highest { -1 } else { 1 };
        let rows = || StateRows::new(cell_bytes, 64 + 12 * width);
        let states = || States { keys: Interner::new(width), numbers: Pairs::new(1), rows: rows() };
        let (finished, seen) = ((Interner::new(accumulators.len()), rows()), (Pairs::new(0), Vec::new()));
        let (mut states, earlier, key) = (states(), states(), vec![0; width]);
        states.keys.intern(&key);
        Self { dealer, accumulators, in_rows, sign, states, earlier, finished, seen, key }
    }

    /// Adds a way to start: so many elements from each of the dealer's supplies.
    pub(super) fn start(&mut self, sizes: &[u64], count: C, meter: &mut Meter<'_>) -> Result<()> {
        // There is only one key so far, so the dealer's state alone tells the pairs apart.
        let state = self.states.numbers.intern(0, self.dealer.start(sizes));
        self.states.rows.add(state, &Row::single(0, count), 0, &C::one(), meter).map(drop)
    }

    pub(super) fn run(mut self, meter: &mut Meter<'_>) -> Result<Folded<C>> {
        let (mut moves, faces) = (Moves::of(&self.dealer), self.dealer.faces());
        let (mut pace, mut growth) = (Pace::growing(faces, meter), Growth::default());
        while self.dealer.deal(&mut moves, meter)? {
            self.follow(&moves, meter)?;
            let (bytes, dealt) = (self.states.rows.bytes(), self.dealer.faces_dealt());
            if bytes >= SAMPLED_BYTES {
                let factor = growth.foresee(bytes as f64, dealt as f64, faces as f64 / 2.0);
                meter.fits(if bytes < TELLING_BYTES { bytes } else { (bytes as f64 * factor) as usize })?;
            }
            pace.check(dealt, meter)?;
        }
        let (mut answers, mut rows) = self.finished;
        // Only a pool without faces can still be waiting.
        for (&(key, _), row) in self.states.numbers.pairs.iter().zip(&self.states.rows.rows) {
            let number = answers.intern(&self.states.keys.get(key as usize)[..self.accumulators.len()]);
            rows.add(number, row, 0, &C::one(), meter)?;
        }
        let mut folded = Folded { answers: Vec::new(), counts: Vec::new() };
        for (number, row) in rows.rows.into_iter().enumerate() {
            folded.answers.reserve(row.len() * self.accumulators.len());
            folded.counts.reserve(row.len());
            for (answer, count) in row.into_entries() {
                let start = folded.answers.len();
                folded.answers.extend_from_slice(answers.get(number));
                if let Some(index) = self.in_rows {
                    folded.answers[start + index] = self.sign * answer;
                }
                folded.counts.push(count);
            }
        }
        Ok(folded)
    }

    /// Takes every state along each of its moves.
    fn follow(&mut self, moves: &Moves<C>, meter: &mut Meter<'_>) -> Result<()> {
        std::mem::swap(&mut self.states, &mut self.earlier);
        let Self { states, earlier, finished, seen: (seen, effects), accumulators, key: after, .. } = self;
        states.keys.clear();
        states.numbers.reset(self.dealer.states());
        states.rows.clear();
        seen.reset(moves.shown.len());
        effects.clear();
        let faces_left = self.dealer.faces() - self.dealer.faces_dealt();
        let mut pace = Pace::of_step(earlier.numbers.pairs.len(), faces_left, meter);
        let mut raised = Row::default();
        for (done, (&(key, state), row)) in earlier.numbers.pairs.iter().zip(&earlier.rows.rows).enumerate() {
            pace.check(done, meter)?;
            // `raised` is the row with all answers raised to this one, which seldom falls from one move to the next.
            let (mut raised_to, mut steps) = (i64::MAX, 0);
            for Move { next, shown, ways } in moves.from(state as usize) {
                let effect = seen.intern(key as usize, *shown);
                if effect == effects.len() {
                    after.copy_from_slice(earlier.keys.get(key as usize));
                    let of_row = show(accumulators, self.in_rows, moves, *shown, after);
                    effects.push((states.keys.intern(after), of_row));
                }
                let (key, of_row) = effects[effect];
                let (row, shift) = match of_row {
                    Gain::Add(more) => (row, self.sign * more),
                    Gain::AtLeast(least) if least <= row.low() => (row, 0),
                    Gain::AtLeast(least) => {
                        if std::mem::replace(&mut raised_to, least) > least {
                            raised.clear();
                            raised.add_scaled(row, 0, &C::one());
                        }
                        raised.raise_to(least);
                        (&raised, 0)
                    }
                };
                let (rows, number) = match *next {
                    FINISHED => {
                        (&mut finished.1, finished.0.intern(&states.keys.get(key)[..accumulators.len()]))
                    }
                    next => (&mut states.rows, states.numbers.intern(key, next)),
                };
                steps += rows.add(number, row, shift, ways, meter)?;
                if steps > STEPS_PER_CHARGE {
                    meter.spend(std::mem::take(&mut steps))?;
                }
            }
            meter.spend(steps)?;
        }
        Ok(())
    }
}

/// Moves a key on by what a move has `shown`, and gives the gain of the accumulator that is `in_rows`.
fn show<C>(
    accumulators: &mut [Accumulator],
    in_rows: Option<usize>,
    moves: &Moves<C>,
    shown: usize,
    key: &mut [i64],
) -> Gain {
    let (answers, mut runs) = key.split_at_mut(accumulators.len());
    let (mut counts, mut of_row) = (moves.shown.get(shown), Gain::Add(0));
    for (index, (accumulator, answer)) in accumulators.iter_mut().zip(answers).enumerate() {
        match accumulator.see(moves, &mut counts, *answer, &mut runs) {
            gain if in_rows == Some(index) => of_row = gain,
            Gain::Add(more) => *answer += more,
            Gain::AtLeast(least) => *answer = least.max(*answer),
        }
    }
    of_row
}
