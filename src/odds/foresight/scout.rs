//! Finds out early that a loop, a recursion or a game has more states than can be explored in time.
//!
//! How the states have grown so far says little, since they may stop growing at any step. So a scout walks through
//! the rest of the loop at random, many times. A [`Census`] of the walks counts the states.

use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxBuildHasher;

use super::{Census, Stopwatch, too_slow};
use crate::error::Result;
use crate::odds::meter::Meter;

/// A loop is scouted once, after the first lap that takes this long or this much memory.
const LEAST_SECONDS: f64 = 0.3;
const LEAST_BYTES: usize = 192 << 20;
/// The walks may take as many steps as this many such laps.
const LAPS: u64 = 3;
/// Bounds the memory of a scout.
const MOST_SEEN: usize = 3_000_000;
/// A loop is refused if it would need this many times what is left of the timeout.
const MARGIN: f64 = 2.0;

#[derive(Clone)]
pub(in crate::odds) struct Scout {
    random: Xoshiro256PlusPlus,
    census: Census,
    explored: usize,
    seconds_per_state: f64,
    time_left: Duration,
    timeout: Duration,
    /// The meter's reading at which it gives up.
    last_step: u64,
}

impl Scout {
    /// A scout, if the loop that `stopwatch` times has just proved slow. `explored` counts its states so far.
    #[inline]
    pub(in crate::odds) fn if_due(
        stopwatch: &mut Stopwatch,
        explored: usize,
        meter: &Meter<'_>,
    ) -> Option<Self> {
        let lap = stopwatch.lap(explored, meter)?;
        (lap.seconds >= LEAST_SECONDS || lap.bytes >= LEAST_BYTES).then_some(())?;
        // A lap may hold few states and one long solving of them all.
        let on_average = (meter.steps() - stopwatch.started) as f64 / explored as f64;
        let steps_per_state = (lap.steps as f64 / lap.items as f64).min(2.0 * on_average);
        stopwatch.stop();
        Some(Self {
            random: Xoshiro256PlusPlus::seed_from_u64(0),
            census: Census::default(),
            explored,
            seconds_per_state: steps_per_state * lap.seconds / lap.steps as f64,
            time_left: lap.time_left,
            timeout: lap.timeout,
            last_step: meter.steps() + LAPS * lap.steps,
        })
    }

    /// The same scout, for which each state that it finds stands for `factor` times the work.
    pub(in crate::odds) fn weighted(self, factor: f64) -> Self {
        Self { seconds_per_state: self.seconds_per_state * factor, explored: 0, ..self }
    }

    /// Another scout, which takes the first half of the steps that are left.
    pub(in crate::odds) fn forerunner(&self, meter: &Meter<'_>) -> Self {
        Self { last_step: self.last_step - self.steps_left(meter) / 2, ..self.clone() }
    }

    /// There are at least about so many states.
    pub(in crate::odds) fn states(&self) -> usize {
        self.census.states()
    }

    /// Starts another walk, if that may tell more. Refuses the loop once the walks show that it cannot end in time.
    pub(in crate::odds) fn next_walk(&mut self, meter: &mut Meter<'_>) -> Result<bool> {
        meter.spend(1)?;
        let seconds = self.states().saturating_sub(self.explored) as f64 * self.seconds_per_state;
        if seconds > MARGIN * self.time_left.as_secs_f64() {
            return Err(too_slow("at least", seconds, self.timeout));
        }
        let is_harmless = self.census.has_settled() && 8.0 * seconds < self.time_left.as_secs_f64();
        self.census.start_walk();
        Ok(!is_harmless && self.has_time(meter))
    }

    /// A walk that is cut short has seen fewer states, which only lowers the bound.
    pub(in crate::odds) fn has_time(&self, meter: &Meter<'_>) -> bool {
        self.steps_left(meter) > 0 && self.census.seen() < MOST_SEEN
    }

    /// The steps that the walks may still take.
    pub(in crate::odds) fn steps_left(&self, meter: &Meter<'_>) -> u64 {
        self.last_step.saturating_sub(meter.steps())
    }

    /// Notes a state that the present walk has come to.
    pub(in crate::odds) fn visit(&mut self, state: impl Hash) {
        self.census.visit(FxBuildHasher.hash_one(state));
    }

    /// Notes the latter half of a walk. Walks from one start often meet near it, which would hide how seldom they do further on.
    pub(in crate::odds) fn visit_far_half(&mut self, walk: &[u64]) {
        walk[walk.len() / 2..].iter().for_each(|state| self.visit(state));
    }

    /// One of `items`, each as likely as another.
    pub(in crate::odds) fn any<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get((self.share() * items.len() as f64) as usize)
    }

    /// The index of one of `chances`, as likely as it says. `None` with the chance that they leave over.
    pub(in crate::odds) fn pick(&mut self, mut chances: impl Iterator<Item = f64>) -> Option<usize> {
        let mut share = self.share();
        chances.position(|chance| {
            share -= chance;
            share < 0.0
        })
    }

    /// A number from 0 up to 1.
    pub(in crate::odds) fn share(&mut self) -> f64 {
        self.random.random()
    }
}
