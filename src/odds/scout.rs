//! Finds out early that a loop has more states than can be explored in time.
//!
//! How the states have grown so far says little, since they may stop growing at any step. So a scout walks through
//! the rest of the loop at random, many times. The more seldom two walks come to the same state, the more states there
//! must be. The bound is that of Chao, "Estimating the population size for capture-recapture data with unequal
//! catchability", Biometrics 1987. It errs low, however unevenly the walks are spread.

use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::meter::{Meter, too_slow};
use crate::error::Result;

/// Until a loop has taken so many steps, the clock is not read.
const LEAST_STEPS: u64 = 100_000;
/// A loop is scouted once, after the first lap that takes this long. Each lap has as many steps as all before it.
const LEAST_SECONDS: f64 = 0.3;
/// The walks may take as many steps as this many such laps.
const LAPS: u64 = 3;

const MOST_SEEN: usize = 3_000_000;
/// By luck, so many pairs of walks may have missed each other that could have met all the way.
const MISSED_MEETINGS: f64 = 2.0;
/// A loop is refused if it would need this many times what is left of the timeout.
const MARGIN: f64 = 2.0;

/// Times a loop, and says when it is worth scouting.
pub(super) struct Lookout {
    /// The meter's reading at the start.
    started: u64,
    next_look: u64,
    /// At the latest look: the states that were explored, the meter's reading, and the time that was left.
    lap: Option<(usize, u64, Duration)>,
}

impl Lookout {
    pub(super) fn new(meter: &Meter<'_>) -> Self {
        Self { started: meter.steps(), next_look: meter.steps() + LEAST_STEPS, lap: None }
    }

    /// `explored` counts the states so far. Without a timeout there is never a scout.
    #[inline]
    pub(super) fn scout(&mut self, explored: usize, meter: &Meter<'_>) -> Option<Scout> {
        if meter.steps() < self.next_look { None } else { self.look(explored, meter) }
    }

    fn look(&mut self, explored: usize, meter: &Meter<'_>) -> Option<Scout> {
        let steps = meter.steps();
        self.next_look = steps.saturating_add(steps - self.started);
        let (time_left, timeout) = meter.time_left()?;
        let (explored_then, steps_then, time_left_then) = self.lap.replace((explored, steps, time_left))?;
        let seconds = time_left_then.saturating_sub(time_left).as_secs_f64();
        if seconds < LEAST_SECONDS || explored == explored_then {
            return None;
        }
        self.next_look = u64::MAX;
        Some(Scout {
            random: Xoshiro256PlusPlus::seed_from_u64(0),
            seen: FxHashMap::default(),
            walks: 0,
            visits: 0,
            seen_once: 0,
            seen_twice: 0,
            explored,
            seconds_per_state: seconds / (explored - explored_then) as f64,
            time_left,
            timeout,
            last_step: steps + LAPS * (steps - steps_then),
        })
    }
}

pub(super) struct Scout {
    random: Xoshiro256PlusPlus,
    /// By the hash of a state: the latest walk that came to it, and how many have.
    seen: FxHashMap<u64, (u32, u32)>,
    walks: u32,
    /// The states that each walk came to, added up.
    visits: usize,
    /// The states that just one walk came to, and just two.
    seen_once: usize,
    seen_twice: usize,
    explored: usize,
    seconds_per_state: f64,
    time_left: Duration,
    timeout: Duration,
    /// The meter's reading at which it gives up.
    last_step: u64,
}

impl Scout {
    /// Starts another walk, if that may tell more. Refuses the loop once the walks show that it cannot end in time.
    pub(super) fn next_walk(&mut self, meter: &mut Meter<'_>) -> Result<bool> {
        meter.spend(1)?;
        let missed = MISSED_MEETINGS * (1.0 + self.visits as f64 / f64::from(self.walks.max(1)));
        let (once, twice) = (self.seen_once as f64, self.seen_twice as f64);
        let unseen = once * once / (2.0 * (twice + missed));
        let seconds = (self.seen.len() as f64 + unseen - self.explored as f64) * self.seconds_per_state;
        if seconds > MARGIN * self.time_left.as_secs_f64() {
            return Err(too_slow("at least", seconds, self.timeout));
        }
        self.walks += 1;
        // Once walks have often met, more of them raise the bound only slowly.
        let is_harmless = twice > 10.0 * missed && 8.0 * seconds < self.time_left.as_secs_f64();
        Ok(!is_harmless && self.has_time(meter))
    }

    /// A walk that is cut short has seen fewer states, which only lowers the bound.
    pub(super) fn has_time(&self, meter: &Meter<'_>) -> bool {
        meter.steps() < self.last_step && self.seen.len() < MOST_SEEN
    }

    /// Notes a state that the present walk has come to.
    pub(super) fn visit(&mut self, state: impl Hash) {
        let (latest, walks) = self.seen.entry(FxBuildHasher.hash_one(state)).or_default();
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

    /// One of `items`, each as likely as another.
    pub(super) fn any<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get((self.share() * items.len() as f64) as usize)
    }

    /// A number from 0 up to 1.
    pub(super) fn share(&mut self) -> f64 {
        self.random.random()
    }
}
