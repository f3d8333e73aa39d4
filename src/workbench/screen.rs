//! Takes over the terminal, and gives it back however the workbench ends.

use std::io::{self, BufWriter, Stdout};
use std::sync::atomic::{AtomicBool, Ordering};

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute, style};
use ratatui::{Frame, Terminal};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub(super) struct Screen(Terminal<CrosstermBackend<BufWriter<Stdout>>>);

impl Screen {
    pub(super) fn enter(has_color: bool) -> io::Result<Self> {
        // The `color` setting has taken `NO_COLOR` into account, and may overrule it.
        style::force_color_output(has_color);
        let screen = Self(Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?);
        #[cfg(unix)]
        crate::repl::on_signal(Some(restore_from_other_thread));
        IS_TAKEN.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All))?;
        // Older Windows consoles lack this, and deliver a paste as keys.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        Ok(screen)
    }

    pub(super) fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        self.0.draw(draw).map(drop)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Else the terminal's own drop tries again, and complains to a terminal that may be gone.
        let _ = self.0.show_cursor();
        restore();
        #[cfg(unix)]
        crate::repl::on_signal(None);
    }
}

/// Each step is tried even if the one before failed; there is nowhere to report that.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

/// The process is about to end by a signal.
#[cfg(unix)]
fn restore_from_other_thread() {
    // What was typed last is saved meanwhile.
    std::thread::sleep(super::app::SAVING_DELAY * 2);
    // The lock is never given up, so that nothing is drawn on the restored screen.
    std::mem::forget(io::stdout().lock());
    restore();
}
