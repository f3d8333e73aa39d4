//! What a calculation has spent, and reports of its progress.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use crate::budget::Budget;
use crate::distribution::{Odds, Progress};
use crate::error::{Code, Error, Result, with_commas};

/// Steps between reports that say only that the work goes on.
const STEPS_PER_REPORT: u64 = 1 << 20;

/// Estimates are capped here, well over any budget, so that adding them cannot overflow.
const MOST_BYTES: usize = usize::MAX / 2;

/// Memory and steps taken by code that cannot fail, which the meter charges at its next step.
#[derive(Clone, Default)]
pub(super) struct Unbilled(Rc<Cell<(usize, u64)>>);

impl Unbilled {
    pub(super) fn add_bytes(&self, bytes: usize) {
        self.0.update(|(taken, steps)| (taken + bytes, steps + 1 + bytes as u64 / 32));
    }

    pub(super) fn add_steps(&self, steps: u64) {
        self.0.update(|(bytes, spent)| (bytes, spent + steps));
    }
}

/// An error from a meter ends the whole calculation, unlike the failure of some rolls.
pub(crate) struct Meter<'a> {
    budget: &'a mut Budget,
    listener: &'a mut dyn FnMut(Progress<'_>),
    unbilled: Unbilled,
    steps: u64,
    next_report: u64,
    reserved: usize,
    settled: f64,
    positions: usize,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(budget: &'a mut Budget, listener: &'a mut dyn FnMut(Progress<'_>)) -> Self {
        let unbilled = Unbilled::default();
        Self {
            budget,
            listener,
            unbilled,
            steps: 0,
            next_report: STEPS_PER_REPORT,
            reserved: 0,
            settled: 0.0,
            positions: 0,
        }
    }

    pub(super) fn unbilled(&self) -> Unbilled {
        self.unbilled.clone()
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    /// The time until the timeout, if there is one, and its whole length.
    pub(super) fn time_left(&self) -> Option<(Duration, Duration)> {
        self.budget.time_left()
    }

    #[inline]
    pub(crate) fn spend(&mut self, steps: u64) -> Result<()> {
        self.steps += steps;
        if self.steps > self.next_report || self.unbilled.0.get().1 > 0 {
            self.catch_up()?;
        }
        self.budget.spend(steps)
    }

    /// Sends a report if one is due, and charges what is unbilled.
    #[cold]
    fn catch_up(&mut self) -> Result<()> {
        if self.steps > self.next_report {
            self.next_report = self.steps + STEPS_PER_REPORT;
            (self.listener)(Progress { settled: self.settled, found: None, positions: self.positions });
        }
        let (bytes, steps) = self.unbilled.0.take();
        self.reserve(bytes)?;
        self.spend(steps)
    }

    pub(super) fn report(&mut self, found: &Odds) {
        self.settled = (1.0 - found.unexplored).clamp(self.settled, 1.0);
        (self.listener)(Progress { settled: self.settled, found: Some(found), positions: self.positions });
    }

    /// Sets the share of the work that the next reports give as done.
    #[inline]
    pub(crate) fn set_settled(&mut self, share: f64) {
        self.settled = share;
    }

    /// Sets how many positions of choices the next reports give as found.
    pub(super) fn set_positions(&mut self, positions: usize) {
        self.positions = positions;
    }

    pub(crate) fn reserve(&mut self, bytes: usize) -> Result<()> {
        let bytes = bytes.min(MOST_BYTES);
        self.reserved += bytes;
        self.budget.reserve(bytes)
    }

    pub(super) fn release(&mut self, bytes: usize) {
        let bytes = bytes.min(self.reserved);
        self.reserved -= bytes;
        self.budget.release(bytes);
    }

    /// Checks that there is room for short-lived memory.
    #[inline]
    pub(crate) fn fits(&mut self, bytes: usize) -> Result<()> {
        let verdict = self.budget.reserve(bytes.min(MOST_BYTES));
        self.budget.release(bytes.min(MOST_BYTES));
        verdict
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.budget.release(self.reserved);
    }
}

/// Watches a loop over a known number of items, and refuses it once it is sure to end beyond the timeout.
///
/// It looks each time that its steps have doubled. Early items are often the dearest, since they fill the
/// memos, so it waits until a lap has gone no faster than the one before.
pub(super) struct Pace {
    total: usize,
    /// The share of the items to come that are taken to cost as much as the latest.
    share: f64,
    /// The meter's reading at the start.
    started: u64,
    next_look: u64,
    lap: Option<Lap>,
}

/// How things stood at the latest look.
struct Lap {
    done: usize,
    time_left: Duration,
    steps: u64,
    steps_per_item: Option<f64>,
}

impl Pace {
    /// Until a loop has taken so many steps and done so many items, the clock is not read.
    const LEAST_ITEMS: usize = 2;
    const LEAST_STEPS: u64 = 100_000;
    /// A shorter lap tells too little.
    const LEAST_SECONDS: f64 = 0.2;
    /// A loop is refused if it would need this many times what is left of the timeout, at a pace that is steady or that slows.
    const STEADY_MARGIN: f64 = 3.0;
    const SLOWING_MARGIN: f64 = 1.25;

    pub(super) fn new(total: usize, meter: &Meter<'_>) -> Self {
        Self {
            total,
            share: 1.0,
            started: meter.steps,
            next_look: meter.steps + Self::LEAST_STEPS,
            lap: None,
        }
    }

    /// For items whose costs may rise to a peak and fall again, as those of dealing a whole deck do.
    pub(super) fn uneven(total: usize, meter: &Meter<'_>) -> Self {
        Self { share: 0.25, ..Self::new(total, meter) }
    }

    /// For the states of one step of a loop that has `steps_left` after it. States grow fewer towards the end of a
    /// loop, so only half of those steps are taken to be as long as this.
    pub(super) fn of_step(states: usize, steps_left: usize, meter: &Meter<'_>) -> Self {
        Self::new(states.saturating_mul(1 + steps_left / 2), meter)
    }

    #[inline]
    pub(super) fn check(&mut self, done: usize, meter: &Meter<'_>) -> Result<()> {
        if meter.steps < self.next_look { Ok(()) } else { self.look(done, meter) }
    }

    fn look(&mut self, done: usize, meter: &Meter<'_>) -> Result<()> {
        if done < Self::LEAST_ITEMS || self.lap.as_ref().is_some_and(|lap| lap.done >= done) {
            return Ok(());
        }
        self.next_look = meter.steps.saturating_add(meter.steps - self.started);
        let Some((time_left, timeout)) = meter.time_left() else { return Ok(()) };
        let mut lap = Lap { done, time_left, steps: meter.steps, steps_per_item: None };
        if let Some(previous) = &self.lap {
            let items = (done - previous.done) as f64;
            let steps_per_item = (lap.steps - previous.steps) as f64 / items;
            let seconds = previous.time_left.saturating_sub(time_left).as_secs_f64();
            let to_go = seconds / items * self.total.saturating_sub(done) as f64 * self.share;
            let margin = match previous.steps_per_item.map(|before| steps_per_item / before) {
                Some(1.25..) => Self::SLOWING_MARGIN,
                Some(0.75..) => Self::STEADY_MARGIN,
                _ => f64::INFINITY,
            };
            if seconds > Self::LEAST_SECONDS && to_go > margin * time_left.as_secs_f64() {
                return Err(too_slow("some", to_go, timeout));
            }
            lap.steps_per_item = Some(steps_per_item);
        }
        self.lap = Some(lap);
        Ok(())
    }
}

pub(super) fn too_slow(about: &str, seconds: f64, timeout: Duration) -> Error {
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

pub(super) fn too_many_outcomes() -> Error {
    Error::new(Code::NoOdds, "the odds would have to tell more than 10,000,000 outcomes apart")
}
