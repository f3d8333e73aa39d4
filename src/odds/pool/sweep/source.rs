//! The groups of one pool in a sweep: how many of their elements show each face in turn.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::State;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::Collector;
use crate::odds::interner::Interner;
use crate::odds::meter::Meter;
use crate::odds::pool::group::{Group, binomial, hypergeometric};
use crate::odds::weight::Weight;

/// For each state: how many elements may show a face, the state that leaves, and the ways for that to happen.
type Moves<C> = Vec<Vec<(u64, usize, C)>>;

/// One group of a source, with the chance of each face and of all later ones, in the order of the sweep.
struct Supply<W> {
    group: Group<W>,
    chances: Vec<W>,
    later: Vec<W>,
}

/// The groups of one pool. A state is how many elements of each are still to come.
pub(super) struct Source<W> {
    supplies: Vec<Supply<W>>,
    states: Interner<i64>,
}

/// Each of `states` with each of some numbers at its end.
pub(super) fn extended<'a, W: Weight>(
    states: &[(State, W)],
    numbers: impl Iterator<Item = (i64, &'a W)> + Clone,
    meter: &mut Meter<'_>,
) -> Result<Vec<(State, W)>> {
    let mut longer = Vec::new();
    for ((state, reach), (number, chance)) in
        states.iter().flat_map(|state| numbers.clone().map(move |it| (state, it)))
    {
        meter.spend(chance.cost())?;
        meter.fits(longer.len() * size_of::<(State, W)>())?;
        longer.push((state.iter().copied().chain([number]).collect(), reach.times(chance)));
    }
    Ok(longer)
}

impl<W: Weight> Supply<W> {
    fn new(group: Group<W>, faces: &[Atom]) -> Self {
        let own: FxHashMap<_, _> = group.die.values().collect();
        let chances: Vec<_> =
            faces.iter().map(|face| own.get(face).map_or_else(W::zero, |&chance| chance.clone())).collect();
        let mut later = vec![W::zero(); faces.len()];
        for step in (1..faces.len()).rev() {
            later[step - 1] = W::sum([&later[step], &chances[step]]);
        }
        Self { group, chances, later }
    }

    /// The chances that 0, 1, 2… of `left` elements show the face of this step.
    fn showing(&self, left: u64, step: usize, meter: &mut Meter<'_>) -> Result<Vec<W>> {
        let (here, later) = (&self.chances[step], &self.later[step]);
        match self.group.cards(here).zip(self.group.cards(later)) {
            _ if left == 0 || step > 0 && here.is_zero() => Ok(vec![W::one()]),
            Some((here, later)) => hypergeometric(left, here, later, meter),
            // The first step takes in any chance that a die shows nothing.
            None if step == 0 => binomial(left, here, later, meter),
            None => {
                let before = &self.later[step - 1];
                binomial(left, &here.over(before).reduced(), &later.over(before).reduced(), meter)
            }
        }
    }

    /// Whether these are dice that are as likely to show any face after this step as another.
    fn is_even_after(&self, step: usize) -> bool {
        let rest = &self.chances[step + 1..];
        self.group.deck_size.is_none() && rest.iter().all(|chance| !chance.is_zero() && *chance == rest[0])
    }
}

impl<W: Weight> Source<W> {
    pub(super) fn new(
        groups: Vec<Group<W>>,
        faces: &[Atom],
        meter: &mut Meter<'_>,
    ) -> Result<(Self, Vec<W>)> {
        let mut starts = vec![(State::new(), W::one())];
        for group in &groups {
            starts =
                extended(&starts, group.counts.iter().map(|(count, chance)| (*count as i64, chance)), meter)?;
        }
        let mut states = Interner::new(groups.len());
        let chances = starts.into_iter().map(|(state, chance)| (states.intern(&state), chance).1).collect();
        Ok((
            Self { supplies: groups.into_iter().map(|group| Supply::new(group, faces)).collect(), states },
            chances,
        ))
    }

    /// For each state, each number that may show the face of this step. Gives the denominator too.
    pub(super) fn advance(
        &mut self,
        step: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(Moves<W::Count>, W::Count)> {
        let width = self.supplies.len();
        // A d12 that shows no more than 10 is a d10, and from there on is counted with those.
        let even: Vec<_> =
            (0..width).filter(|&index| width > 1 && self.supplies[index].is_even_after(step)).collect();
        let before = std::mem::replace(&mut self.states, Interner::new(width));
        let mut moves = Vec::with_capacity(before.len());
        let mut chances = Vec::new();
        let mut distributions = FxHashMap::default();
        for state in (0..before.len()).map(|number| before.get(number)) {
            let mut own = Vec::new();
            if let ([supply], &[left]) = (&*self.supplies, state) {
                for (shown, chance) in (0..).zip(supply.showing(left as u64, step, meter)?) {
                    if !chance.is_zero() {
                        own.push((shown as u64, self.states.intern(&[left - shown])));
                        chances.push(chance);
                    }
                }
            } else {
                for (row, chance) in self.ways_from(state, step, &even, &mut distributions, meter)?.rows() {
                    own.push((row[0] as u64, self.states.intern(&row[1..])));
                    chances.push(chance.clone());
                }
            }
            moves.push(own);
            let each = 4 * size_of::<W>() + chances.first().map_or(0, W::heap_bytes);
            meter.fits(chances.len() * each)?;
        }
        let (counts, denominator) = W::to_counts(&chances);
        let mut counts = counts.into_iter();
        let with_ways = |moves: Vec<(u64, usize)>| {
            moves.into_iter().zip(counts.by_ref()).map(|((shown, next), ways)| (shown, next, ways)).collect()
        };
        Ok((moves.into_iter().map(with_ways).collect(), denominator))
    }

    /// For several groups: rows of the number that show the face, then the state that is left.
    /// `distributions` remembers what each group shows, by how many elements it has left.
    fn ways_from(
        &self,
        state: &[i64],
        step: usize,
        even: &[usize],
        distributions: &mut FxHashMap<(usize, i64), Vec<W>>,
        meter: &mut Meter<'_>,
    ) -> Result<Collector<W, i64>> {
        let mut ways = Collector::new(1 + state.len());
        ways.add(&[&[0], state].concat(), W::one(), meter)?;
        for (index, supply) in self.supplies.iter().enumerate().filter(|&(index, _)| state[index] > 0) {
            let chances = match distributions.entry((index, state[index])) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(entry) => entry.insert(supply.showing(state[index] as u64, step, meter)?),
            };
            let mut next = Collector::new(1 + state.len());
            let into = if even.contains(&index) { even[0] } else { index };
            for (row, reach) in ways.rows() {
                for (shown, chance) in (0..).zip(&*chances).filter(|(_, chance)| !chance.is_zero()) {
                    let mut row = State::from_slice(row);
                    (row[0], row[1 + index]) = (row[0] + shown, 0);
                    row[1 + into] += state[index] - shown;
                    next.add(&row, reach.times(chance), meter)?;
                }
            }
            ways = next;
        }
        Ok(ways)
    }
}
