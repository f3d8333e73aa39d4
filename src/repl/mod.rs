//! The line editor: prompts, history, completion, colours and hints.

mod colors;
pub(crate) mod external;
mod helper;
mod history;
mod paths;
#[cfg(unix)]
mod signals;

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::rc::Rc;

use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{Behavior, ColorMode, CompletionType, Config};

use crate::error::{Code, Error, Result};
use crate::render::printable;
use crate::session::Session;
use helper::Helper;
use history::HistoryFile;
pub(crate) use paths::as_word;
#[cfg(unix)]
pub(crate) use signals::on_signal;

const HISTORY_ENTRIES: usize = 10_000;

pub(crate) struct Editor {
    lines: rustyline::Editor<Helper, MemHistory>,
    session: Rc<RefCell<Session>>,
    history: Option<HistoryFile>,
}

pub(crate) struct Prompt {
    /// What goes between the brackets.
    pub(crate) label: String,
    /// Whether a block or bracket of an earlier line is still open.
    pub(crate) is_continued: bool,
    pub(crate) has_color: bool,
    /// What stands on the line already.
    pub(crate) text: String,
}

pub(crate) enum Typed {
    Text(String),
    /// Ctrl-C.
    Interrupt,
    /// Ctrl-D.
    End,
}

impl Editor {
    pub(crate) fn new(session: Rc<RefCell<Session>>) -> Result<Self> {
        // With `roll | tee log`, the editing stays on the terminal.
        let behavior = if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
        let config = Config::builder()
            .max_history_size(HISTORY_ENTRIES)
            .map_err(failure)?
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .behavior(behavior)
            // The helper decides on colour, and must see every line to mask control characters.
            .color_mode(ColorMode::Forced)
            .build();
        #[cfg(unix)]
        signals::watch();
        let history = MemHistory::with_config(&config);
        let lines = rustyline::Editor::with_history(config, history).map_err(failure)?;
        Ok(Self { lines, session, history: None })
    }

    /// Gives a note if the history cannot be read.
    pub(crate) fn load_history(&mut self) -> Option<String> {
        self.history = self.session.borrow().home().map(HistoryFile::within);
        let (entries, note) = self.history.as_mut()?.entries();
        for entry in entries {
            let _ = self.lines.add_history_entry(entry);
        }
        note
    }

    /// Gives a note if the statement will not outlast the shell.
    pub(crate) fn remember(&mut self, statement: &str) -> Option<String> {
        let is_new = self.lines.add_history_entry(statement).unwrap_or(false);
        self.history.as_mut().filter(|_| is_new)?.add(statement)
    }

    pub(crate) fn read_statement(&mut self, prompt: &Prompt) -> Result<Typed> {
        self.lines.set_helper(Some(Helper::new(self.session.clone(), prompt.has_color)));
        let label = format!("[{}]", printable(&prompt.label));
        let (label, arrows) =
            if prompt.is_continued { (" ".repeat(label.chars().count()), "..") } else { (label, ">>") };
        let plain = format!("{label}{arrows} ");
        let styled = if prompt.has_color { colors::prompt(&label, arrows) } else { plain.clone() };
        typed(self.lines.readline_with_initial(&(&plain, &styled), (&prompt.text, "")))
    }

    /// Asks a question on behalf of a running statement.
    pub(crate) fn read_answer(&mut self, question: &str) -> Result<Typed> {
        self.lines.set_helper(None);
        typed(self.lines.readline(&*printable(question)))
    }
}

fn typed(read: rustyline::Result<String>) -> Result<Typed> {
    match read {
        Ok(text) => Ok(Typed::Text(text)),
        Err(ReadlineError::Interrupted) => Ok(Typed::Interrupt),
        Err(ReadlineError::Eof) => Ok(Typed::End),
        // A key that is not UTF-8 costs the line, not the shell.
        Err(ReadlineError::Io(fault)) if fault.kind() == io::ErrorKind::InvalidData => Ok(Typed::Interrupt),
        Err(fault) => Err(failure(fault)),
    }
}

fn failure(fault: ReadlineError) -> Error {
    Error::new(Code::File, format!("cannot read from the terminal: {fault}"))
}
