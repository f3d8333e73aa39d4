//! Reads pools by going through their faces in order, and deciding how many elements show each.
//!
//! After Liu, "Icepool: Efficient Computation of Dice Pool Probabilities", AIIDE 2022. The [`Dealer`] says what may
//! happen at each face, and [`Accumulator`]s turn that into answers. Faces are known here only by their places
//! in ascending order, so the engine and AnyDice's dice share this.

mod accumulator;
mod dealer;
mod derivation;
mod leads;
mod sparse;
mod states;
mod supply;
mod thresholds;

use smallvec::SmallVec;

pub(super) use self::accumulator::Accumulator;
use self::accumulator::Gain;
pub(super) use self::dealer::{Dealer, FINISHED, Move, Moves};
pub(super) use self::derivation::{Derivation, Length};
use self::states::StateRows;
pub(super) use self::supply::Supply;
pub(super) use self::thresholds::sum_of_first;
use super::foresight::{Growth, Pace};
use super::interner::{Interner, Pairs};
use super::meter::{Meter, too_many_outcomes};
use super::weight::{Count, Row};
use crate::error::Result;
use crate::limits;
use crate::value::End;

/// Moves are too quick to tell the meter of each.
const STEPS_PER_CHARGE: u64 = 4096;
/// A turn remembers about so many edges, and finds any others again.
const MOST_EDGES: usize = 1 << 22;
/// The growth of the states is followed from the first of these sizes, and trusted from the second.
const SAMPLED_BYTES: usize = 512 << 10;
const TELLING_BYTES: usize = 32 << 20;

/// One way to start: so many elements from each of the dealer's supplies, and the weight of that.
pub(super) type Start<W> = (SmallVec<[u64; 4]>, W);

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

/// One move from one state: the numbers of the state that it leads to, and of its effect.
#[derive(Clone, Copy)]
struct Edge {
    target: u32,
    effect: u32,
}

/// What a move does: it leads to `key`, and each answer in the row gains `shift` and is then raised to `least`.
#[derive(Clone, Copy)]
struct Effect {
    key: usize,
    shift: i64,
    least: i64,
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
    /// The answers that are final, their rows, and the counts in all those.
    finished: Interner<i64>,
    finished_rows: Vec<Row<C>>,
    finished_cells: usize,
    /// A memo for the current face. Many states share a key and are dealt the same counts, so each such pair has
    /// the number of an effect.
    seen: Pairs,
    effects: Vec<Effect>,
    edges: Vec<Edge>,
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
        let rows = || StateRows::new(cell_bytes, 64 + 12 * width);
        let states = || States { keys: Interner::new(width), numbers: Pairs::new(1), rows: rows() };
        Self {
            sign: if is_sum && dealer.first() == End::Highest { -1 } else { 1 },
            finished: Interner::new(accumulators.len()),
            dealer,
            accumulators,
            in_rows,
            states: states(),
            earlier: states(),
            finished_rows: Vec::new(),
            finished_cells: 0,
            seen: Pairs::new(0),
            effects: Vec::new(),
            edges: Vec::new(),
            key: vec![0; width],
        }
    }

    pub(super) fn run(mut self, starts: &[Start<C>], meter: &mut Meter<'_>) -> Result<Folded<C>> {
        if let ([sum @ Accumulator::Sum(_)], None) = (&mut *self.accumulators, self.in_rows) {
            return sparse::add_up(self.dealer, sum, starts, self.states.rows.cell_bytes, meter);
        }
        self.start(starts, meter)?;
        let (mut moves, faces) = (Moves::of(&self.dealer), self.dealer.faces());
        let (mut pace, mut growth) = (Pace::growing(faces, meter), Growth::default());
        while self.dealer.deal(&mut moves, meter)? {
            self.finish(|state| state == FINISHED, meter)?;
            self.follow(&moves, meter)?;
            let (bytes, dealt) = (self.states.rows.bytes(), self.dealer.faces_dealt());
            if bytes >= SAMPLED_BYTES {
                let factor = growth.foresee(bytes as f64, dealt as f64, faces as f64 / 2.0);
                meter.fits(if bytes < TELLING_BYTES { bytes } else { (bytes as f64 * factor) as usize })?;
            }
            pace.check(dealt, meter)?;
        }
        // Only a pool without faces can still be waiting.
        self.finish(|_| true, meter)?;
        let mut folded = Folded { answers: Vec::new(), counts: Vec::new() };
        for (number, row) in self.finished_rows.into_iter().enumerate() {
            folded.answers.reserve(row.len() * self.accumulators.len());
            folded.counts.reserve(row.len());
            for (answer, count) in row.into_entries() {
                let start = folded.answers.len();
                folded.answers.extend_from_slice(self.finished.get(number));
                if let Some(index) = self.in_rows {
                    folded.answers[start + index] = self.sign * answer;
                }
                folded.counts.push(count);
            }
        }
        Ok(folded)
    }

    fn start(&mut self, starts: &[Start<C>], meter: &mut Meter<'_>) -> Result<()> {
        let States { keys, numbers, rows } = &mut self.states;
        let key = keys.intern(&self.key);
        let mut state = |sizes: &[u64]| numbers.intern(key, self.dealer.start(sizes));
        starts.iter().for_each(|(sizes, _)| rows.cover(state(sizes), 0, 0));
        rows.lay_out(meter)?;
        for (sizes, count) in starts {
            rows.add(state(sizes), 0, std::slice::from_ref(count), &C::one());
        }
        Ok(())
    }

    /// Adds to the final answers the states in which the dealer `is_over`.
    fn finish(&mut self, is_over: fn(usize) -> bool, meter: &mut Meter<'_>) -> Result<()> {
        let States { keys, numbers, rows } = &self.states;
        for (state, &(key, _)) in
            numbers.pairs.iter().enumerate().filter(|(_, pair)| is_over(pair.1 as usize))
        {
            let number = self.finished.intern(&keys.get(key as usize)[..self.accumulators.len()]);
            self.finished_rows.resize_with(self.finished.len(), Row::default);
            let ((low, counts), row) = (rows.row(state), &mut self.finished_rows[number]);
            self.finished_cells -= row.len();
            meter.spend(row.add_counts(low, counts, &C::one()))?;
            self.finished_cells += row.len();
            if row.len().max(number + 1) > limits::OUTCOMES {
                return Err(too_many_outcomes());
            }
            meter.fits(rows.bytes_for(self.finished.len(), self.finished_cells))?;
        }
        Ok(())
    }

    /// Takes every state along each of its moves.
    fn follow(&mut self, moves: &Moves<C>, meter: &mut Meter<'_>) -> Result<()> {
        std::mem::swap(&mut self.states, &mut self.earlier);
        self.states.keys.clear();
        self.states.numbers.reset(self.dealer.states());
        self.states.rows.clear();
        self.seen.reset(moves.shown.len());
        self.effects.clear();
        self.edges.clear();
        let (sources, faces_left) =
            (self.earlier.numbers.pairs.len(), self.dealer.faces() - self.dealer.faces_dealt());

        let mut pace = Pace::of_step(sources, faces_left, meter);
        for source in 0..sources {
            pace.check(source, meter)?;
            let known = self.edges.len();
            self.find_edges(source, moves);
            meter.spend((self.edges.len() - known) as u64 / 4)?;
            if known > MOST_EDGES {
                self.edges.truncate(known);
            }
            let states = self.states.numbers.pairs.len();
            if states > limits::OUTCOMES {
                return Err(too_many_outcomes());
            }
            meter.fits(self.states.rows.bytes_for(states, states))?;
        }
        self.states.rows.lay_out(meter)?;

        let (mut pace, mut next_edge, mut raised) =
            (Pace::of_step(sources, faces_left, meter), 0, Vec::new());
        for source in 0..sources {
            pace.check(source, meter)?;
            if next_edge == self.edges.len() {
                next_edge = 0;
                self.edges.clear();
                self.find_edges(source, moves);
            }
            let own = moves.from(self.earlier.numbers.pairs[source].1 as usize);
            self.send(source, own, next_edge, &mut raised, meter)?;
            next_edge += own.len();
        }
        Ok(())
    }

    /// Adds an edge for each move from one of the earlier states, and notes the answers that it leads to.
    fn find_edges(&mut self, source: usize, moves: &Moves<C>) {
        let Self { states, earlier, seen, effects, edges, .. } = self;
        let ((key, state), (low, counts)) = (earlier.numbers.pairs[source], earlier.rows.row(source));
        let high = low + counts.len() as i64 - 1;
        edges.extend(moves.from(state as usize).iter().map(|&Move { next, shown, .. }| {
            let effect = seen.intern(key as usize, shown);
            if effect == effects.len() {
                self.key.copy_from_slice(earlier.keys.get(key as usize));
                let (shift, least) = match show(self.accumulators, self.in_rows, moves, shown, &mut self.key)
                {
                    Gain::Add(more) => (self.sign * more, i64::MIN),
                    Gain::AtLeast(least) => (0, least),
                };
                effects.push(Effect { key: states.keys.intern(&self.key), shift, least });
            }
            let Effect { key, shift, least } = effects[effect];
            let target = states.numbers.intern(key, next);
            states.rows.cover(target, least.max(low + shift), least.max(high + shift));
            Edge { target: target as u32, effect: effect as u32 }
        }));
    }

    /// Adds the row of one of the earlier states to those that its `moves` lead to. `raised` is room for a copy of it.
    fn send(
        &mut self,
        source: usize,
        moves: &[Move<C>],
        first_edge: usize,
        raised: &mut Vec<C>,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let (low, counts) = self.earlier.rows.row(source);
        // In `raised`, all counts before this place have been moved onto it. It seldom falls from one move to the next.
        let (mut raised_to, mut steps) = (usize::MAX, 0);
        for (Move { ways, .. }, edge) in moves.iter().zip(&self.edges[first_edge..]) {
            let Effect { shift, least, .. } = self.effects[edge.effect as usize];
            let (low, counts) = if least <= low + shift {
                (low + shift, counts)
            } else {
                let place = ((least - low - shift) as usize).min(counts.len() - 1);
                if raised_to > place {
                    counts.clone_into(raised);
                    raised_to = 0;
                }
                let (lower, others) = raised.split_at_mut(place);
                lower[raised_to..].iter().for_each(|count| others[0].add(count));
                raised_to = place;
                (least, &*others)
            };
            steps += self.states.rows.add(edge.target as usize, low, counts, ways);
            if steps > STEPS_PER_CHARGE {
                meter.spend(std::mem::take(&mut steps))?;
            }
        }
        meter.spend(steps)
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
