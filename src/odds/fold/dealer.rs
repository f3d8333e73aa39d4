//! Goes through the faces of some pools, and tells how many elements of each list may show each face.
//!
//! A state is how many elements each supply has still to deal, and then one word for each list that has to remember
//! something. It is finished as soon as no list that is read can get another element.

use std::ops::Range;

use super::TELLING_BYTES;
use super::derivation::{Derivation, can_take_turns};
use super::leads::{Lead, Leads};
use super::supply::{Supply, Taken};
use crate::error::Result;
use crate::limits;
use crate::odds::foresight::Pace;
use crate::odds::interner::Interner;
use crate::odds::meter::Meter;
use crate::odds::weight::Count;
use crate::pool::Pairing;
use crate::value::End;

/// The number of the state in which nothing is left to deal. It has no moves.
pub(in crate::odds) const FINISHED: usize = 0;

/// All that may happen in one turn: some of the supplies deal one face.
pub(in crate::odds) struct Moves<C> {
    /// The places of this face and of the one before it, in ascending order.
    pub(in crate::odds) face: usize,
    pub(super) previous_face: Option<usize>,
    /// Where the moves of each state start, and where the last state's end.
    starts: Vec<usize>,
    moves: Vec<Move<C>>,
    /// The different things that moves have shown so far: how many elements of each output have the face.
    pub(in crate::odds) shown: Interner<i64>,
}

pub(in crate::odds) struct Move<C> {
    /// The number of the state that it leads to, and that of what it shows.
    pub(in crate::odds) next: usize,
    pub(in crate::odds) shown: usize,
    pub(in crate::odds) ways: C,
}

impl<C> Moves<C> {
    pub(in crate::odds) fn of(dealer: &Dealer<C>) -> Self {
        let shown = Interner::new(dealer.outputs.len());
        Self { face: 0, previous_face: None, starts: Vec::new(), moves: Vec::new(), shown }
    }

    /// How many states there were before the turn.
    pub(in crate::odds) fn states(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(in crate::odds) fn from(&self, state: usize) -> &[Move<C>] {
        &self.moves[self.starts[state]..self.starts[state + 1]]
    }
}

pub(in crate::odds) struct Dealer<C> {
    first: End,
    faces: usize,
    supplies: Vec<Supply<C>>,
    lists: Vec<Derivation>,
    /// The lists that are read.
    outputs: Vec<usize>,
    /// Whether each supply deals a face in a turn of its own, which makes far fewer moves.
    takes_turns: bool,
    /// For each supply, the step from which another deals its dice too.
    mergers: Vec<Option<(usize, usize)>>,
    /// How many faces have been begun, and the supplies that have still to deal the latest.
    step: usize,
    waiting: Vec<usize>,
    /// A state keeps its number from turn to turn.
    states: Interner<i64>,
    /// For each state, whether the latest turn led to it, and whether the one before did.
    is_reached: Vec<bool>,
    was_reached: Vec<bool>,
    leads: Leads,
    turn: Turn<C>,
}

/// The move that is being worked out.
struct Turn<C> {
    supplies: Vec<usize>,
    before: Vec<i64>,
    after: Vec<i64>,
    /// For each list: how many of its elements show the face, and whether it can get no more.
    lists: Vec<(i64, bool)>,
    /// The counts of those that are read.
    shown: Vec<i64>,
    /// What the supplies have dealt so far in this turn, by the supply and all that its deal depends on.
    asked: Interner<u64>,
    deals: Vec<Vec<C>>,
    /// The size of the counts in those and in the moves so far. Exact ones differ widely, so no one stands for the rest.
    count_bytes: usize,
}

impl<C: Count> Dealer<C> {
    /// If the reader `needs_whole_faces`, there is just one turn for each face.
    pub(in crate::odds) fn new(
        (first, faces): (End, usize),
        mut supplies: Vec<Supply<C>>,
        lists: Vec<Derivation>,
        outputs: Vec<usize>,
        needs_whole_faces: bool,
    ) -> Self {
        supplies.iter_mut().for_each(|supply| supply.start_from(first));
        let takes_turns =
            !needs_whole_faces && can_take_turns(&lists) && !supplies.iter().any(Supply::shares_deck);
        let width = supplies.len() + lists.iter().filter(|list| list.remembers()).count();
        let turn = Turn {
            supplies: Vec::new(),
            before: vec![0; width],
            after: vec![0; width],
            lists: vec![(0, false); lists.len()],
            shown: vec![0; outputs.len()],
            asked: Interner::new(4),
            deals: Vec::new(),
            count_bytes: 0,
        };
        // No real state has this key.
        let mut states = Interner::new(width);
        states.intern(&vec![-1; width]);
        Self {
            first,
            faces,
            mergers: mergers(&supplies, &lists),
            supplies,
            lists,
            outputs,
            takes_turns,
            step: 0,
            waiting: Vec::new(),
            states,
            is_reached: vec![false],
            was_reached: Vec::new(),
            leads: Leads::new(),
            turn,
        }
    }

    pub(super) fn first(&self) -> End {
        self.first
    }

    /// Every state so far has a lower number than this.
    pub(in crate::odds) fn states(&self) -> usize {
        self.states.len()
    }

    pub(in crate::odds) fn faces(&self) -> usize {
        self.faces
    }

    pub(in crate::odds) fn faces_dealt(&self) -> usize {
        self.step
    }

    /// The number of the state in which each supply has so many elements to deal.
    pub(in crate::odds) fn start(&mut self, sizes: &[u64]) -> usize {
        let Turn { after: state, lists, .. } = &mut self.turn;
        state.clear();
        state.extend(sizes.iter().map(|&size| size as i64));
        for (index, list) in self.lists.iter().enumerate() {
            let most = |list: usize| lists[list].0;
            let (size, memory) = match *list {
                Derivation::Dealt(ref supplies) => (state[supplies.clone()].iter().sum(), 0),
                Derivation::Skip(of, length) | Derivation::Take(of, length) => {
                    let length = length.within(most(of) as u64) as i64;
                    (if let Derivation::Take(..) = list { length } else { most(of) - length }, length)
                }
                Derivation::Pair(Pairing::Append, own, other) => (most(own) + most(other), 0),
                Derivation::Filter(of, _)
                | Derivation::Unique(of)
                | Derivation::Matched(of)
                | Derivation::Pair(_, of, _) => (most(of), 0),
            };
            lists[index].0 = size;
            state.extend(list.remembers().then_some(memory));
        }
        let number = self.states.intern(state);
        self.is_reached.resize(self.states.len(), false);
        self.is_reached[number] = true;
        number
    }

    /// Fills `moves` with those of the next turn, if there is one.
    pub(in crate::odds) fn deal(&mut self, moves: &mut Moves<C>, meter: &mut Meter<'_>) -> Result<bool> {
        if !self.is_reached.contains(&true) || self.waiting.is_empty() && self.step == self.faces {
            return Ok(false);
        }
        let turn = self.begin_turn(moves);
        meter.spend(self.was_reached.len() as u64 / 16)?;
        let mut pace = Pace::of_step(self.was_reached.len(), self.faces - self.step, meter);
        let (mut done, reached) = (0, self.was_reached.iter().filter(|&&it| it).count());
        for state in 0..self.was_reached.len() {
            pace.check(state, meter)?;
            moves.starts.push(moves.moves.len());
            if !self.was_reached[state] {
                continue;
            }
            self.turn.before.copy_from_slice(self.states.get(state));
            for (supply, merger) in self.mergers.iter().enumerate() {
                if let Some((_, into)) = merger.filter(|&(step, _)| step < self.step) {
                    self.turn.before[into] += std::mem::take(&mut self.turn.before[supply]);
                }
            }
            self.turn.after.copy_from_slice(&self.turn.before);
            let path = self.leads.extended(turn, state);
            self.branch(0, path, None, moves, meter)?;
            done += 1;
            // The states with the most dice come first, but the average one has over a quarter of their counts.
            if self.turn.count_bytes > TELLING_BYTES {
                meter.fits((self.turn.count_bytes / done / 4).saturating_mul(reached))?;
            }
        }
        moves.starts.push(moves.moves.len());
        Ok(true)
    }

    /// Gives a path that is the same for turns whose moves lead to the same states.
    fn begin_turn(&mut self, moves: &mut Moves<C>) -> usize {
        if self.waiting.is_empty() {
            let step = self.step;
            let is_merged = |supply: usize| self.mergers[supply].is_some_and(|(from, _)| from <= step);
            let showing =
                (0..self.supplies.len()).filter(|&it| self.supplies[it].can_show(step) && !is_merged(it));
            self.waiting.extend(showing);
            moves.previous_face = (step > 0).then_some(moves.face);
            moves.face = if self.first == End::Lowest { step } else { self.faces - 1 - step };
            self.step += 1;
        }
        let count = if self.takes_turns { self.waiting.len().min(1) } else { self.waiting.len() };
        self.turn.supplies.clear();
        self.turn.supplies.extend(self.waiting.drain(..count));
        self.turn.supplies.iter().for_each(|&supply| self.supplies[supply].turn_to(self.step - 1));
        self.turn.asked.clear();
        self.turn.deals.clear();
        self.turn.count_bytes = 0;
        self.was_reached.clone_from(&self.is_reached);
        self.is_reached.fill(false);
        moves.moves.clear();
        moves.starts.clear();
        self.leads.forget_if_many();
        let merged = self.mergers.iter().flatten().filter(|&&(step, _)| step < self.step).count();
        let passes = self.lists.iter().filter_map(|list| match list {
            Derivation::Filter(_, passes) => Some(usize::from(passes[moves.face])),
            _ => None,
        });
        let words = passes.chain([merged, count]).chain(self.turn.supplies.iter().copied());
        words.fold(Leads::EMPTY_PATH, |path, word| self.leads.extended(path, word))
    }

    /// Adds a move for each way that the turn's supplies may deal, from the one at `index` on.
    /// `path` ends in what the earlier ones have dealt, and `ways` is the factor for that.
    fn branch(
        &mut self,
        index: usize,
        path: usize,
        ways: Option<&C>,
        moves: &mut Moves<C>,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let mut dealing =
            (index..self.turn.supplies.len()).filter(|&it| self.turn.before[self.turn.supplies[it]] > 0);
        let (Some(index), is_last) = (dealing.next(), dealing.next().is_none()) else {
            meter.spend(1 + self.turn.after.len() as u64 / 8)?;
            let lead = self.lead(moves);
            return self.add_move(lead, ways.map_or_else(C::one, C::clone), moves, meter);
        };
        let supply = self.turn.supplies[index];
        let (left, taken) = (self.turn.before[supply], self.taken(supply));
        let deal =
            self.turn.asked.intern(&[supply as u64, left as u64, taken.of_this_face, taken.of_later_faces]);
        if deal == self.turn.deals.len() {
            self.turn.deals.push(self.supplies[supply].deal(left as u64, taken, meter)?);
            self.turn.count_bytes +=
                self.turn.deals[deal].iter().map(|it| it.bytes_of_power(1)).sum::<usize>();
        }
        // No later supply has the same deal, so it can be lent out.
        let factors = std::mem::take(&mut self.turn.deals[deal]);
        let ways_of = |factor: &C| ways.map_or_else(|| factor.clone(), |ways| ways.times(factor));
        let mut options = factors.iter().enumerate().filter(|(_, factor)| !factor.is_zero());
        if is_last {
            let leads = self.leads.start(path, left as usize + 1);
            moves.moves.reserve(factors.len());
            while let Some((shown, factor)) = options.next() {
                self.turn.after[supply] = left - shown as i64;
                let lead = self.leads.all[leads + shown].unwrap_or_else(|| {
                    let lead = self.lead(moves);
                    *self.leads.all[leads + shown].insert(lead)
                });
                self.add_move(lead, ways_of(factor), moves, meter)?;
                if lead.next as usize == FINISHED && self.takes_turns && shown + 1 < factors.len() {
                    // Every list that is read is full, so any greater number is the same move.
                    let mut more = C::zero();
                    for (shown, factor) in options.by_ref() {
                        let rest =
                            self.supplies[supply].ways_left(left as u64 - shown as u64, taken, meter)?;
                        meter.spend(more.add_product(factor, rest))?;
                    }
                    self.turn.after[supply] = 0;
                    let more = self.with_ways_left(more, meter)?;
                    moves.moves.last_mut().into_iter().for_each(|last| last.ways.add(&more));
                }
            }
        } else {
            for (shown, factor) in options {
                self.turn.after[supply] = left - shown as i64;
                let (path, ways) = (self.leads.extended(path, shown), ways_of(factor));
                limits::with_stack(index, || self.branch(index + 1, path, Some(&ways), moves, meter))?;
            }
        }
        self.turn.after[supply] = left;
        meter.spend(factors.len() as u64 * (1 + self.turn.after.len() as u64 / 8))?;
        self.turn.deals[deal] = factors;
        meter.fits(self.turn.count_bytes)?;
        let move_bytes = moves.moves.last().map_or(0, |last| 16 + last.ways.bytes_of_power(1));
        meter.fits(
            3 * (moves.moves.len() * move_bytes + moves.shown.bytes() + self.states.bytes())
                + self.leads.bytes(),
        )
    }

    /// What the hands before a supply have taken from its deck, in the move at hand.
    #[inline]
    fn taken(&self, mut supply: usize) -> Taken {
        let mut taken = Taken::default();
        while self.supplies[supply].shares_deck() {
            supply -= 1;
            taken.of_this_face += (self.turn.before[supply] - self.turn.after[supply]) as u64;
            taken.of_later_faces += self.turn.after[supply] as u64;
        }
        taken
    }

    #[inline(always)]
    fn add_move(
        &mut self,
        lead: Lead,
        mut ways: C,
        moves: &mut Moves<C>,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        match lead.next as usize {
            FINISHED => ways = self.with_ways_left(ways, meter)?,
            next => self.is_reached[next] = true,
        }
        self.turn.count_bytes += ways.bytes_of_power(1);
        moves.moves.push(Move { next: lead.next as usize, shown: lead.shown as usize, ways });
        Ok(())
    }

    /// Passes what the supplies have dealt on through the lists.
    #[inline(never)]
    fn lead(&mut self, moves: &mut Moves<C>) -> Lead {
        let Turn { before, after, lists, shown, .. } = &mut self.turn;
        let (lists, (were_left, were_remembered)) = (&mut lists[..], before.split_at(self.supplies.len()));
        let (left, memories) = after.split_at_mut(were_left.len());
        let mut memories = were_remembered.iter().zip(memories);
        // Takes up to `count` off the next memory, and gives how many that was and how many remain.
        let count_down = |memory: Option<(&i64, &mut i64)>, count: i64| {
            let Some((&before, after)) = memory else { return (0, 0) };
            *after = before - count.min(before);
            (before - *after, *after)
        };
        for (index, list) in self.lists.iter().enumerate() {
            lists[index] = match *list {
                Derivation::Dealt(Range { start, end }) if end == start + 1 => {
                    (were_left[start] - left[start], left[start] == 0)
                }
                Derivation::Dealt(Range { start, end }) => {
                    let [before, after] =
                        [&were_left[start..end], &left[start..end]].map(|it| it.iter().sum::<i64>());
                    (before - after, after == 0)
                }
                Derivation::Filter(of, ref passes) => {
                    (lists[of].0 * i64::from(passes[moves.face]), lists[of].1)
                }
                Derivation::Unique(of) => (lists[of].0.min(1), lists[of].1),
                Derivation::Matched(of) => (if lists[of].0 > 1 { lists[of].0 } else { 0 }, lists[of].1),
                Derivation::Skip(of, _) => {
                    (lists[of].0 - count_down(memories.next(), lists[of].0).0, lists[of].1)
                }
                Derivation::Take(of, _) => {
                    let (taken, to_take) = count_down(memories.next(), lists[of].0);
                    (taken, lists[of].1 || to_take == 0)
                }
                Derivation::Pair(pairing, own, other) => {
                    let memory = list.remembers().then(|| memories.next()).flatten();
                    let mut lead = memory.as_ref().map_or(0, |(before, _)| **before);
                    let count = pairing.survivors(&mut lead, lists[own].0 as u64, lists[other].0 as u64);
                    memory.into_iter().for_each(|(_, after)| *after = lead);
                    (count as i64, lists[own].1 && (pairing != Pairing::Append || lists[other].1))
                }
            };
        }
        let mut is_finished = true;
        for (count, &output) in shown.iter_mut().zip(&self.outputs) {
            *count = lists[output].0;
            is_finished &= lists[output].1;
        }
        let next = if is_finished { FINISHED } else { self.states.intern(after) };
        self.is_reached.extend((next == self.is_reached.len()).then_some(false));
        Lead { next: next as u32, shown: moves.shown.intern(shown) as u32 }
    }

    /// `ways`, times those for all that the move at hand leaves undealt.
    fn with_ways_left(&mut self, mut ways: C, meter: &mut Meter<'_>) -> Result<C> {
        for supply in 0..self.supplies.len() {
            if let left @ 1.. = self.turn.after[supply] {
                let taken = self.taken(supply);
                ways = ways.times(self.supplies[supply].ways_left(left as u64, taken, meter)?);
            }
        }
        Ok(ways)
    }

    /// The sum of the factors of all the ways to go on from a state that the latest turn led to.
    pub(in crate::odds) fn ways_on(&mut self, state: usize, meter: &mut Meter<'_>) -> Result<C> {
        self.turn.after.copy_from_slice(self.states.get(state));
        self.turn.before.copy_from_slice(&self.turn.after);
        self.with_ways_left(C::one(), meter)
    }
}

/// A d12 that shows no more than 10 is a d10, and from there on can be dealt with those.
/// For each supply, gives the step from which that holds and the supply that it joins.
fn mergers<C: Count>(supplies: &[Supply<C>], lists: &[Derivation]) -> Vec<Option<(usize, usize)>> {
    let mut mergers = vec![None; supplies.len()];
    if supplies.len() < 2 {
        return mergers;
    }
    let are_in_same_lists = |a: usize, b: usize| {
        lists
            .iter()
            .all(|list| !matches!(list, Derivation::Dealt(own) if own.contains(&a) != own.contains(&b)))
    };
    let mut even: Vec<_> =
        (0..supplies.len()).filter_map(|it| Some((supplies[it].even_from()?, it))).collect();
    even.sort();
    let mut unmerged = Vec::new();
    for (step, own) in even {
        let suits =
            |&other: &usize| supplies[own].counts_like(&supplies[other]) && are_in_same_lists(own, other);
        match unmerged.iter().copied().find(suits) {
            Some(into) => mergers[own] = Some((step, into)),
            None => unmerged.push(own),
        }
    }
    mergers
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::budget::Budget;
    use crate::error::Code;
    use crate::odds::weight::{Natural, Semiring};

    /// The second turn has a million moves, whose counts take over 300 MB though each state's last is 1.
    #[test]
    fn long_counts_of_moves_are_held_to_the_limit_on_memory() {
        let second_turn = |bytes| {
            let (mut budget, mut listener) =
                (Budget::within(bytes), |_: crate::distribution::Progress<'_>| {});
            let meter = &mut Meter::new(&mut budget, &mut listener);
            let (dice, lists) = (Supply::dice(vec![Natural::one(); 3]), vec![Derivation::Dealt(0..1)]);
            let mut dealer = Dealer::new((End::Lowest, 3), vec![dice], lists, vec![0], true);
            dealer.start(&[1500]);
            let moves = &mut Moves::of(&dealer);
            dealer.deal(moves, meter).and_then(|_| dealer.deal(moves, meter)).map_err(|error| error.code())
        };
        assert_eq!([280 << 20, 400 << 20].map(second_turn), [Err(Code::Limit), Ok(true)]);
    }
}
