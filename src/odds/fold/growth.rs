//! Foresees how much memory a fold will need.
//!
//! A loop's body can do anything to its states, but a fold only counts and adds. Its states grow as a power of the
//! faces dealt, at least until half of those are.

/// Smaller folds are not watched.
const LEAST_BYTES: usize = 32 << 20;
/// A supply that joins late makes one spurt, so the power is the least of so many faces in a row.
const FACES: usize = 3;
/// The share of that power which is taken to last.
const LASTING: f64 = 0.75;

#[derive(Default)]
pub(super) struct Growth {
    /// The faces dealt and the bytes taken, after the first turn of each face.
    sizes: Vec<(usize, usize)>,
}

impl Growth {
    /// Notes that the states take `bytes`, and gives about the least that they will come to.
    pub(super) fn foresee(&mut self, bytes: usize, dealt: usize, faces: usize) -> usize {
        if bytes < LEAST_BYTES >> (2 * FACES) || self.sizes.last().is_some_and(|&(known, _)| known == dealt) {
            return bytes;
        }
        self.sizes.push((dealt, bytes));
        if bytes < LEAST_BYTES || self.sizes.len() <= FACES || 2 * dealt >= faces {
            return bytes;
        }
        let log_of_ratio = |before: usize, after: usize| libm::log(after as f64 / before as f64);
        let power = |[a, b]: &[(usize, usize); 2]| log_of_ratio(a.1, b.1) / log_of_ratio(a.0, b.0);
        let power = self.sizes.array_windows().rev().take(FACES).map(power).fold(f64::INFINITY, f64::min);
        (bytes as f64 * libm::exp(LASTING * power * log_of_ratio(2 * dealt, faces))) as usize
    }
}
