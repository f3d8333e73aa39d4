//! Stable sorting that is compiled once.
//!
//! The standard sorts are compiled anew for every comparison, at several kilobytes each, which adds up in the time
//! to build and in the browser page's download. Only what sorts many dice or whole numbers uses them directly.

use std::cmp::Ordering;

use smallvec::SmallVec;

pub(crate) trait Sort<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if !self.is_sorted_by(|a, b| compare(a, b).is_le()) {
            let swaps = swaps(self.len(), &mut |a, b| compare(&self[a], &self[b]));
            swaps.into_iter().enumerate().for_each(|(place, other)| self.swap(place, other));
        }
    }
}

/// For each place in turn, the place to swap it with.
fn swaps(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> SmallVec<[usize; 16]> {
    let mut sources: SmallVec<[usize; 16]> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..length {
        // An item that started at an earlier place has been swapped away since, so follow its moves.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for length in 0..200 {
            let mut ours: Vec<_> = (0..length).map(|place| (random.random_range(0..9), place)).collect();
            let mut standard = ours.clone();
            ours.order_by_key(|&(key, _)| key);
            standard.sort_by_key(|&(key, _)| key);
            assert_eq!(ours, standard);
        }
    }
}
