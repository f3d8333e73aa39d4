//! What rustyline asks while a statement is typed.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustyline::Context;
use rustyline::completion::{Completer, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::validate::Validator;

use super::{colors, paths};
use crate::render::printable;
use crate::session::Session;

/// A hint that takes longer than this is slow, and is skipped while more keys are waiting.
const SLOW_HINT: Duration = Duration::from_millis(5);
/// A key that comes this soon after the last was already waiting.
const BURST_GAP: Duration = Duration::from_millis(2);

pub(super) struct Helper {
    session: Rc<RefCell<Session>>,
    has_color: bool,
    /// When the latest key was dealt with, if hints are slow on this line.
    slow_since: Cell<Option<Instant>>,
}

impl Helper {
    pub(super) fn new(session: Rc<RefCell<Session>>, has_color: bool) -> Self {
        Self { session, has_color, slow_since: Cell::new(None) }
    }
}

impl rustyline::Helper for Helper {}

impl Validator for Helper {}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let found = self.session.borrow_mut().completions(line, cursor);
        let words =
            found.candidates.into_iter().map(|word| Pair { display: word.clone(), replacement: word });
        let mut candidates: Vec<_> = words.collect();
        if found.wants_file {
            candidates.extend(paths::complete(&line[found.start..cursor]));
        }
        candidates.retain(|candidate| printable(&candidate.replacement) == candidate.replacement);
        Ok((found.start, candidates))
    }
}

/// A hint to read, which the right arrow does not insert.
pub(super) struct Remark(String);

impl Hint for Remark {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Helper {
    type Hint = Remark;

    fn hint(&self, line: &str, _: usize, _: &Context<'_>) -> Option<Remark> {
        let started = Instant::now();
        if self.slow_since.get().is_some_and(|since| started - since < BURST_GAP) {
            self.slow_since.set(Some(started));
            return None;
        }
        let hint = self.session.borrow_mut().hint(line);
        self.slow_since.set((started.elapsed() > SLOW_HINT).then(Instant::now));
        // As a comment, it cannot be mistaken for input where there is no colour.
        Some(Remark(format!("  # {}", printable(&hint?))))
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let line = printable(line);
        if self.has_color { colors::line(&line).into() } else { line }
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        if self.has_color { colors::hint(hint).into() } else { hint.into() }
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.has_color && kind != CmdKind::MoveCursor
    }
}
