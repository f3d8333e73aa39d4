//! The bar that a terminal shows during long work.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Quicker work shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(200);
const FRAME: Duration = Duration::from_millis(100);
const STEPS: u64 = 1_000;

/// Dropping it wipes the bar.
pub(super) struct ProgressLine {
    bar: ProgressBar,
    /// The thread that keeps the bar alive through long steps, and the channel whose end stops it.
    painter: Option<(JoinHandle<()>, Sender<()>)>,
}

impl ProgressLine {
    pub(super) fn start() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}% settled, {elapsed}. Ctrl-C stops");
        let bar = ProgressBar::hidden().with_style(style.expect("the template is valid"));
        bar.set_length(STEPS);
        let painter = if io::stderr().is_terminal() { spawn_painter(bar.clone()) } else { None };
        Self { bar, painter }
    }

    /// `share` is from 0 to 1.
    pub(super) fn show(&self, share: f64) {
        self.bar.set_position((share * STEPS as f64) as u64);
    }
}

fn spawn_painter(bar: ProgressBar) -> Option<(JoinHandle<()>, Sender<()>)> {
    let (stop, stopped) = mpsc::channel();
    let paint = move || {
        let goes_on = |pause| stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
        if goes_on(DELAY) {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            bar.tick();
            while goes_on(FRAME) {
                bar.tick();
            }
            bar.finish_and_clear();
        }
    };
    Some((thread::Builder::new().spawn(paint).ok()?, stop))
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some((painter, stop)) = self.painter.take() {
            drop(stop);
            let _ = painter.join();
        }
    }
}
