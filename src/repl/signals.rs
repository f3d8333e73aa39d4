//! Gives the terminal back when a signal ends the process, at the prompt or in the workbench.

use std::io::{self, IsTerminal};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::{Handle, Signals};

const END_BRACKETED_PASTE: &[u8] = b"\x1b[?2004l\n";

static WATCHER: LazyLock<Option<Handle>> = LazyLock::new(start_watching);
/// How to leave the full screen, while something has it.
static LEAVE_SCREEN: Mutex<Option<fn()>> = Mutex::new(None);

/// Call it before the terminal's mode is changed, since that is the mode to go back to.
pub(super) fn watch() {
    LazyLock::force(&WATCHER);
}

/// From now on a signal, Ctrl-C included, calls `leave` before it ends the process. `None` is for the prompt again.
pub(crate) fn on_signal(leave: Option<fn()>) {
    if let Some(watcher) = &*WATCHER {
        let _ = watcher.add_signal(SIGINT);
    }
    *LEAVE_SCREEN.lock().unwrap_or_else(PoisonError::into_inner) = leave;
}

fn start_watching() -> Option<Handle> {
    let usual_mode = tcgetattr(io::stdin()).ok()?;
    let mut signals = Signals::new([SIGHUP, SIGQUIT, SIGTERM]).ok()?;
    let handle = signals.handle();
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let leave_screen = *LEAVE_SCREEN.lock().unwrap_or_else(PoisonError::into_inner);
            match leave_screen {
                Some(leave) => leave(),
                // In the shell, Ctrl-C stops the work in hand and not the process.
                None if signal == SIGINT => continue,
                None => leave_prompt(&usual_mode),
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Some(handle)
}

/// Undoes what the line editor has done to the terminal. There is nowhere to report a failure.
fn leave_prompt(usual_mode: &Termios) {
    let _ = tcsetattr(io::stdin(), OptionalActions::Now, usual_mode);
    // Written past the locks of the standard streams, which another thread may hold.
    if io::stdout().is_terminal() {
        let _ = rustix::io::write(io::stdout(), END_BRACKETED_PASTE);
    } else if io::stderr().is_terminal() {
        let _ = rustix::io::write(io::stderr(), END_BRACKETED_PASTE);
    }
}
