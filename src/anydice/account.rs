//! What a program has spent: the engine's meter, and the memory of the values that are still alive.

use std::any::Any;
use std::rc::{Rc, Weak};

use crate::error::Result;
use crate::odds::die::Meter;

/// Smaller values are not worth tracking.
const LEAST_BYTES: usize = 1 << 10;
/// New values may take this much before the living ones are counted again.
const BYTES_PER_COUNT: usize = 32 << 20;

pub(super) struct Account<'a> {
    pub(super) meter: Meter<'a>,
    values: Vec<(Weak<dyn Any>, usize)>,
    /// The bytes of the values that were made since the last count.
    uncounted: usize,
}

impl<'a> Account<'a> {
    pub(super) fn new(meter: Meter<'a>) -> Self {
        Self { meter, values: Vec::new(), uncounted: 0 }
    }

    /// Makes a value shareable. Its `bytes` count against the memory limit while it lives.
    pub(super) fn share<T: 'static>(&mut self, value: T, bytes: usize) -> Result<Rc<T>> {
        let shared = Rc::new(value);
        if bytes >= LEAST_BYTES {
            self.values.push((Rc::<T>::downgrade(&shared), bytes));
            self.uncounted += bytes;
            if self.uncounted > BYTES_PER_COUNT {
                self.uncounted = 0;
                self.values.retain(|(value, _)| value.strong_count() > 0);
                self.meter.fits(self.values.iter().map(|(_, bytes)| bytes).sum())?;
            }
        }
        Ok(shared)
    }
}
