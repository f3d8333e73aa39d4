//! What a piece of work may spend: steps, time and memory, and whether it is still wanted.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::error::{Code, Error, Result};
use crate::host::{self, SharedHost};
use crate::limits;

/// Steps between looks at the clock and the cancel flag.
const STEPS_PER_LOOK: u64 = 1 << 12;

/// Stops running work from another thread. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(pub(crate) Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not yet raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the work end with [`Code::Interrupted`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone)]
pub(crate) struct Budget {
    /// `None` stands for the system, which a single roll need not set up.
    host: Option<SharedHost>,
    cancel: Option<Cancel>,
    /// Whether `cancel` and the host can stop the work.
    pub(crate) is_interruptible: bool,
    /// When to stop by the host's clock, and how long that allowed.
    deadline: Option<(Duration, Duration)>,
    steps: u64,
    step_limit: u64,
    next_look: u64,
    bytes: usize,
    byte_limit: usize,
}

impl Default for Budget {
    /// The limits of one rolled statement.
    fn default() -> Self {
        Self::within(limits::MEMORY_BYTES)
    }
}

impl Budget {
    /// The limits of one rolled statement that has `bytes` of memory to itself.
    pub(crate) fn within(bytes: usize) -> Self {
        Self {
            host: None,
            cancel: None,
            is_interruptible: true,
            deadline: None,
            steps: 0,
            step_limit: limits::STEPS,
            next_look: STEPS_PER_LOOK,
            bytes: 0,
            // Estimates leave out the allocator's slack and growing tables' old copies.
            byte_limit: bytes / 4 * 3,
        }
    }

    /// Takes the time, interruptions and threads from `host`. It comes before any timeout.
    pub(crate) fn hosted_by(self, host: &SharedHost) -> Self {
        Self { host: Some(host.clone()), ..self }
    }

    pub(crate) fn host(&self) -> SharedHost {
        self.host.clone().unwrap_or_else(host::system)
    }

    /// How many threads the work may use.
    pub(crate) fn threads(&self) -> usize {
        self.host().threads().max(1)
    }

    pub(crate) fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    /// Starts the clock.
    pub(crate) fn with_timeout(self, timeout: Option<Duration>) -> Self {
        match timeout {
            Some(_) => {
                let now = self.host().elapsed();
                self.with_timeout_from(now, timeout)
            }
            None => Self { deadline: None, ..self },
        }
    }

    /// The same, for a clock that started at `began` by the host's time.
    pub(crate) fn with_timeout_from(self, began: Duration, timeout: Option<Duration>) -> Self {
        Self { deadline: timeout.and_then(|allowed| Some((began.checked_add(allowed)?, allowed))), ..self }
    }

    /// The time until the timeout, if there is one, and its whole length.
    pub(crate) fn time_left(&self) -> Option<(Duration, Duration)> {
        self.deadline.map(|(deadline, allowed)| (deadline.saturating_sub(self.host().elapsed()), allowed))
    }

    pub(crate) fn with_step_limit(self, step_limit: u64) -> Self {
        Self { step_limit, next_look: self.next_look.min(step_limit), ..self }
    }

    pub(crate) fn with_byte_limit(self, byte_limit: usize) -> Self {
        Self { byte_limit, ..self }
    }

    /// Starts the count of steps and memory again, for the next of many rolls. The clock runs on.
    pub(crate) fn renew(&mut self) {
        self.next_look = self.next_look.saturating_sub(std::mem::take(&mut self.steps));
        self.bytes = 0;
    }

    /// Counts work. A step is worth some tens of nanoseconds.
    #[inline]
    pub(crate) fn spend(&mut self, steps: u64) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.next_look { self.look() } else { Ok(()) }
    }

    /// Fails if the work is cancelled, late or out of steps.
    #[cold]
    pub(crate) fn look(&mut self) -> Result<()> {
        let is_stopped = self.cancel.as_ref().is_some_and(Cancel::is_cancelled)
            || self.host.as_ref().is_some_and(|host| host.is_interrupted());
        if is_stopped && self.is_interruptible {
            return Err(Error::new(Code::Interrupted, "interrupted"));
        }
        if let Some((_, allowed)) = self.deadline.filter(|&(deadline, _)| self.host().elapsed() >= deadline) {
            let seconds = allowed.as_secs_f64();
            return Err(Error::new(Code::Interrupted, format!("stopped at the timeout of {seconds} s")));
        }
        if self.steps > self.step_limit {
            let limit = crate::error::with_commas(self.step_limit);
            return Err(Error::new(Code::Limit, format!("more than {limit} steps in one statement")));
        }
        self.next_look = self.steps.saturating_add(STEPS_PER_LOOK).min(self.step_limit);
        Ok(())
    }

    /// Counts memory that is about to be taken.
    #[inline]
    pub(crate) fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > self.byte_limit {
            return Err(Error::new(Code::Limit, "this needs more than the 2 GiB of memory allowed"));
        }
        Ok(())
    }

    /// Gives back memory counted by [`Self::reserve`].
    pub(crate) fn release(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_sub(bytes);
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget")
            .field("steps", &self.steps)
            .field("bytes", &self.bytes)
            .finish_non_exhaustive()
    }
}
