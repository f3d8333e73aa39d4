//! What a calculation has spent, and reports of its progress.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use crate::budget::Budget;
use crate::distribution::{Odds, Progress};
use crate::error::{Code, Error, Result};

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

    pub(super) fn reserved(&self) -> usize {
        self.reserved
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

pub(super) fn too_many_outcomes() -> Error {
    Error::new(Code::NoOdds, "the odds would have to tell more than 10,000,000 outcomes apart")
}
