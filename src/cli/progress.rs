//! The bar that a terminal shows during long work.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// Quicker work shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(200);
const STEPS: u64 = 1_000;

pub(super) struct ProgressLine {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl ProgressLine {
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), bar: None }
    }

    /// `share` is from 0 to 1.
    pub(super) fn show(&mut self, share: f64) {
        let elapsed = self.started.elapsed();
        if elapsed >= DELAY {
            let bar = self.bar.get_or_insert_with(|| new_bar().with_elapsed(elapsed));
            bar.set_position((share * STEPS as f64) as u64);
        }
    }

    /// Wipes the bar, and starts the delay again for the next piece of work.
    pub(super) fn restart(&mut self) {
        *self = Self::start();
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

fn new_bar() -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% settled, {elapsed}. Ctrl-C stops");
    ProgressBar::new(STEPS).with_style(style.expect("the template is valid"))
}
