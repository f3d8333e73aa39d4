//! Foresees how large the states of a fold or of a sum will grow.
//!
//! A loop's body can do anything to its states, but these only count and add. Their states grow as a power of the
//! faces or the dice that are done, at least until half of those are.

/// A supply that joins late makes one spurt, so the power is the least between so many samples in a row.
const SAMPLES: usize = 4;
/// The share of that power which is taken to last.
const LASTING: f64 = 0.75;

#[derive(Default)]
pub(in crate::odds) struct Growth {
    /// How many items were done, and the size then.
    samples: Vec<(f64, f64)>,
}

impl Growth {
    /// Notes the size after `done` items. Gives about the least factor by which it will have grown after `until`.
    pub(in crate::odds) fn foresee(&mut self, size: f64, done: f64, until: f64) -> f64 {
        if self.samples.last().is_some_and(|&(latest, _)| latest >= done) {
            return 1.0;
        }
        self.samples.push((done, size));
        let Some(latest) = self.samples.last_chunk::<SAMPLES>().filter(|_| done < until) else { return 1.0 };
        let power = |[a, b]: &[(f64, f64); 2]| libm::log(b.1 / a.1) / libm::log(b.0 / a.0);
        let power = latest.array_windows().map(power).fold(f64::INFINITY, f64::min);
        libm::pow(until / done, LASTING * power.max(0.0))
    }
}
