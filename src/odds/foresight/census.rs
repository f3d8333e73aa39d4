//! Estimates how many states there are, from some random walks through them.
//!
//! The more seldom two walks come to the same state, the more states there must be. The bound is that of Chao,
//! "Estimating the population size for capture-recapture data with unequal catchability", Biometrics 1987. It errs
//! low, however unevenly the walks are spread.

use rustc_hash::FxHashMap;

/// Allows for luck: so many more pairs of walks are taken to have shared all their states.
const MISSED_MEETINGS: f64 = 2.0;

#[derive(Clone, Default)]
pub(super) struct Census {
    /// By the hash of a state: the latest walk that came to it, and how many have.
    seen: FxHashMap<u64, (u32, u32)>,
    walks: u32,
    /// The states that each walk came to, added up.
    visits: usize,
    /// The states that just one walk came to, and just two.
    seen_once: usize,
    seen_twice: usize,
}

impl Census {
    pub(super) fn start_walk(&mut self) {
        self.walks += 1;
    }

    /// Notes the hash of a state that the present walk has come to.
    pub(super) fn visit(&mut self, state: u64) {
        let (latest, walks) = self.seen.entry(state).or_default();
        if std::mem::replace(latest, self.walks) != self.walks {
            (*walks, self.visits) = (*walks + 1, self.visits + 1);
            match *walks {
                1 => self.seen_once += 1,
                2 => (self.seen_once, self.seen_twice) = (self.seen_once - 1, self.seen_twice + 1),
                3 => self.seen_twice -= 1,
                _ => {}
            }
        }
    }

    pub(super) fn seen(&self) -> usize {
        self.seen.len()
    }

    /// There are at least about so many states.
    pub(super) fn states(&self) -> usize {
        let (once, twice) = (self.seen_once as f64, self.seen_twice as f64);
        (self.seen.len() as f64 + once * once / (2.0 * (twice + self.missed()))) as usize
    }

    /// Whether walks have met so often that more of them raise the bound only slowly.
    pub(super) fn has_settled(&self) -> bool {
        self.seen_twice as f64 > 10.0 * self.missed()
    }

    /// How many states two walks might well have shared, but by luck did not.
    fn missed(&self) -> f64 {
        MISSED_MEETINGS * (1.0 + self.visits as f64 / f64::from(self.walks.max(1)))
    }
}
