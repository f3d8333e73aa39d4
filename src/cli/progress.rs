//! The bar that a terminal shows during long work.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::console::terminal_width;
use crate::distribution::Progress;
use crate::error::with_commas;

/// Quicker work shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(200);
const FRAME: Duration = Duration::from_millis(100);
const CELLS: usize = 25;

/// Painted by a thread of its own, so that it stays alive through long steps. Dropping it wipes it.
pub(super) struct ProgressLine {
    /// The percentage that is settled, and the positions that are found.
    figures: Arc<[AtomicUsize; 2]>,
    stop: Sender<()>,
    painter: Option<JoinHandle<()>>,
}

impl ProgressLine {
    /// A bar on standard error, for work that began at `started`.
    pub(super) fn new(started: Instant) -> Self {
        let (figures, (stop, stopped)) = (Arc::<[AtomicUsize; 2]>::default(), mpsc::channel());
        let shown = figures.clone();
        let paint = move || {
            let (mut pause, mut width) = (DELAY.saturating_sub(started.elapsed()), 0);
            // The terminal echoes `^C` at the cursor, where it must not wrap.
            let room = terminal_width().saturating_sub("^C ".len());
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let [percent, positions] = shown.each_ref().map(|figure| figure.load(Ordering::Relaxed));
                let line = frame(percent, positions, started.elapsed());
                (pause, width) = (FRAME, line.chars().count().min(room).max(width));
                draw(&format!("\r{line:width$.width$}"));
            }
            if width > 0 {
                draw(&format!("\r{:1$}\r", "", width + "^C".len()));
            }
        };
        Self { figures, stop, painter: thread::Builder::new().spawn(paint).ok() }
    }

    pub(super) fn show(&self, progress: Progress<'_>) {
        self.figures[0].store(((progress.settled * 100.0) as usize).min(100), Ordering::Relaxed);
        self.figures[1].store(progress.positions, Ordering::Relaxed);
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        if let Some(painter) = self.painter.take() {
            let _ = painter.join();
        }
    }
}

fn frame(percent: usize, positions: usize, elapsed: Duration) -> String {
    if percent == 0 && positions > 0 {
        let positions = with_commas(positions as u64);
        return format!("Choosing among {positions} positions, {} s. Ctrl-C stops", elapsed.as_secs());
    }
    let bar = "█".repeat(percent * CELLS / 100);
    format!("{bar:░<CELLS$} {percent:>3}% settled, {} s. Ctrl-C stops", elapsed.as_secs())
}

fn draw(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
