//! Refuses work early, once it shows that it cannot end within the timeout or the memory.
//!
//! Work on a known number of items is judged by its [`Pace`]. A loop whose states are not known gets a [`Scout`],
//! and one that has no last state is judged by its [`Tail`]. Arithmetic has its [`outcomes`] sampled.

mod census;
mod growth;
mod outcomes;
mod pace;
mod scout;
mod tail;

use std::time::Duration;

use self::census::Census;
pub(super) use self::growth::Growth;
pub(super) use self::outcomes::{check_formula, operators_to_sample};
pub(super) use self::pace::Pace;
pub(super) use self::scout::Scout;
pub(super) use self::tail::Tail;
use super::meter::Meter;
use crate::error::{Code, Error, with_commas};

/// Until some work has taken so many steps and done so many items, the clock is not read.
const LEAST_STEPS: u64 = 100_000;
const LEAST_ITEMS: usize = 2;

/// Times some work in laps. Each lap has as many steps as all before it, so the clock is seldom read.
pub(super) struct Stopwatch {
    /// The meter's steps at the start.
    started: u64,
    next_look: u64,
    latest: Option<Reading>,
}

/// How things stood at the end of a lap.
#[derive(Clone, Copy)]
struct Reading {
    done: usize,
    steps: u64,
    bytes: usize,
    time_left: Duration,
}

/// What one lap did, and what it took.
#[derive(Clone, Copy)]
struct Lap {
    items: usize,
    steps: u64,
    /// The memory that it reserved and still holds.
    bytes: usize,
    seconds: f64,
    time_left: Duration,
    timeout: Duration,
}

impl Stopwatch {
    pub(super) fn new(meter: &Meter<'_>) -> Self {
        Self { started: meter.steps(), next_look: meter.steps() + LEAST_STEPS, latest: None }
    }

    /// The lap that ends here, if one does. `done` counts the items so far. Without a timeout there are no laps.
    #[inline]
    fn lap(&mut self, done: usize, meter: &Meter<'_>) -> Option<Lap> {
        if self.is_due(meter) { self.look(done, meter) } else { None }
    }

    #[inline]
    fn is_due(&self, meter: &Meter<'_>) -> bool {
        meter.steps() >= self.next_look
    }

    fn look(&mut self, done: usize, meter: &Meter<'_>) -> Option<Lap> {
        if done < LEAST_ITEMS || self.latest.is_some_and(|latest| latest.done >= done) {
            return None;
        }
        let (steps, bytes) = (meter.steps(), meter.reserved());
        self.next_look = steps.saturating_add(steps - self.started);
        let (time_left, timeout) = meter.time_left()?;
        let before = self.latest.replace(Reading { done, steps, bytes, time_left })?;
        Some(Lap {
            items: done - before.done,
            steps: steps - before.steps,
            bytes: bytes.saturating_sub(before.bytes),
            seconds: before.time_left.saturating_sub(time_left).as_secs_f64(),
            time_left,
            timeout,
        })
    }

    fn stop(&mut self) {
        self.next_look = u64::MAX;
    }
}

fn too_slow(about: &str, seconds: f64, timeout: Duration) -> Error {
    let (unit, length) = [("days", 86_400.0), ("hours", 3_600.0), ("minutes", 60.0)]
        .into_iter()
        .find(|(_, length)| seconds >= 2.0 * length)
        .unwrap_or(("seconds", 1.0));
    let (count, timeout) = (with_commas((seconds / length).max(2.0) as u64), timeout.as_secs_f64());
    Error::new(
        Code::NoOdds,
        format!("the odds would take {about} {count} {unit} more, beyond the timeout of {timeout} s"),
    )
}
