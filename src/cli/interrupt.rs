//! Ctrl-C, which stops the work in hand rather than the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::budget::Cancel;

pub(super) struct Interrupt {
    cancel: Cancel,
    is_caught: bool,
    /// While this is raised, Ctrl-C ends the process as it does any other.
    is_fatal: Arc<AtomicBool>,
}

impl Interrupt {
    pub(super) fn new(cancel: Cancel) -> Self {
        Self { cancel, is_caught: false, is_fatal: Arc::default() }
    }

    /// From now on, Ctrl-C cancels.
    pub(super) fn catch(&mut self) {
        self.is_fatal.store(false, Ordering::Relaxed);
        if !std::mem::replace(&mut self.is_caught, true) {
            // Without the handlers Ctrl-C ends the process, which loses nothing that was stored.
            let _ = flag::register_conditional_default(SIGINT, self.is_fatal.clone())
                .and_then(|_| flag::register(SIGINT, self.cancel.0.clone()));
        }
    }

    /// From now on, Ctrl-C ends the process.
    pub(super) fn release(&self) {
        self.is_fatal.store(true, Ordering::Relaxed);
    }

    pub(super) fn cancel(&self) -> &Cancel {
        &self.cancel
    }
}
