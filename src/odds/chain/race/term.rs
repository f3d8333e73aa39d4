//! The state of a race, as a sum of terms. Within one term the processes are independent.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::odds::weight::product;

/// The share by which one chance may differ from itself, when it is added up in another order.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The chances of some of a process's states, by their numbers in ascending order. They need not add up to 1.
pub(super) type Places = Rc<[(usize, f64)]>;

/// The chance of a joint state is the weight times the chance of each process's own state.
#[derive(Clone)]
pub(super) struct Term {
    pub(super) weight: f64,
    pub(super) places: SmallVec<[Places; 4]>,
}

pub(super) fn mass(places: &[(usize, f64)]) -> f64 {
    places.iter().map(|&(_, chance)| chance).sum()
}

fn are_equal(own: &Places, other: &Places) -> bool {
    let is_close = |(a, b): (&(usize, f64), &(usize, f64))| a.0 == b.0 && (a.1 - b.1).abs() <= ROUNDING * a.1;
    own.len() == other.len() && own.iter().zip(other.iter()).all(is_close)
}

/// Adds up the chances of each state.
pub(super) fn gathered(entries: impl Iterator<Item = (usize, f64)>, room: &mut Vec<f64>) -> Places {
    let mut states = Vec::new();
    for (state, chance) in entries {
        room.resize(room.len().max(state + 1), 0.0);
        states.extend((room[state] == 0.0).then_some(state));
        room[state] += chance;
    }
    states.sort_unstable();
    states.into_iter().map(|state| (state, std::mem::take(&mut room[state]))).collect()
}

impl Term {
    pub(super) fn mass(&self) -> f64 {
        self.places.iter().map(|places| mass(places)).fold(self.weight, product)
    }

    pub(super) fn with(&self, process: usize, places: Places) -> Self {
        let mut term = self.clone();
        term.places[process] = places;
        term
    }

    fn differs_only_in(&self, process: usize, other: &Self) -> bool {
        let mut pairs = self.places.iter().zip(&other.places).enumerate();
        pairs.all(|(index, (own, other))| index == process || are_equal(own, other))
    }

    fn weighted(&self, process: usize) -> impl Iterator<Item = (usize, f64)> {
        self.places[process].iter().map(|&(state, chance)| (state, product(chance, self.weight)))
    }
}

/// Makes one term of those that differ in only one process.
pub(super) fn merged(mut terms: Vec<Term>, room: &mut Vec<f64>) -> Vec<Term> {
    for process in 0..terms.first().map_or(0, |term| term.places.len()) {
        for term in std::mem::take(&mut terms) {
            match terms.iter_mut().find(|known| known.differs_only_in(process, &term)) {
                Some(known) => {
                    let sum = gathered(known.weighted(process).chain(term.weighted(process)), room);
                    (known.weight, known.places[process]) = (1.0, sum);
                }
                None => terms.push(term),
            }
        }
    }
    terms
}
