//! Stable sorts that share their machine code.
//!
//! Each use of the standard library's sorts is compiled anew, at some kilobytes, which the browser page has to download.
//! So only sorts that run very often call those directly.

use std::cmp::Ordering;

pub(crate) fn ascending<T: Ord>(items: &mut [T]) {
    by(items, T::cmp);
}

pub(crate) fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// Quicker than [`by_key`] for many items.
pub(crate) fn by_number<T>(items: &mut [T], number: impl FnMut(&T) -> u64) {
    items.sort_by_cached_key(number);
}

pub(crate) fn by<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    for (place, other) in swaps(items.len(), &|a, b| order(&items[a], &items[b])).into_iter().enumerate() {
        items.swap(place, other);
    }
}

/// For each place in turn, the place to swap it with.
fn swaps(length: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<_> = (0..length).collect();
    places.sort_by(|&a, &b| order(a, b));
    for place in 0..length {
        // An item from an earlier place has been swapped away from it by now.
        while places[place] < place {
            places[place] = places[places[place]];
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn it_agrees_with_the_standard_library() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for length in 0..100 {
            let mut found: Vec<(u8, usize)> =
                (0..length).map(|place| (random.random_range(0..9), place)).collect();
            let mut expected = found.clone();
            super::by_key(&mut found, |item| item.0);
            expected.sort_by_key(|item| item.0);
            assert_eq!(found, expected);
        }
    }
}
