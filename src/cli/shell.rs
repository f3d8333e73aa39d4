//! A session wired to the console: lines go in, and replies are printed.

use std::cell::{RefCell, RefMut};
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Instant;

use super::console::Console;
use super::interrupt::Interrupt;
use super::progress::ProgressLine;
use crate::distribution::Progress;
use crate::error::{Code, Error, Result};
use crate::repl::{Editor, Typed, external};
use crate::reply::Reply;
use crate::session::{Flow, Listener, Session, Settings, is_anydice};
use crate::syntax::Pending;
use crate::workbench;

pub(super) struct Shell {
    /// Shared with the editor, which asks it for completions and hints.
    session: Rc<RefCell<Session>>,
    pub(super) console: Console,
    pub(super) interrupt: Interrupt,
    pub(super) pending: Pending,
    editor: Option<Editor>,
    has_left: bool,
    /// Whether statements are typed at a prompt.
    pub(super) has_prompt: bool,
    /// What the next prompt starts with.
    pub(super) to_edit: Option<String>,
}

impl Shell {
    pub(super) fn new(session: Session) -> Self {
        Self {
            interrupt: Interrupt::new(session.cancel_handle()),
            session: Rc::new(RefCell::new(session)),
            console: Console::new(),
            pending: Pending::default(),
            editor: None,
            has_left: false,
            has_prompt: false,
            to_edit: None,
        }
    }

    pub(super) fn session(&self) -> RefMut<'_, Session> {
        self.session.borrow_mut()
    }

    pub(super) fn editor(&mut self) -> Result<&mut Editor> {
        let editor = self.editor.take().map_or_else(|| Editor::new(self.session.clone()), Ok)?;
        Ok(self.editor.insert(editor))
    }

    /// Takes the text of one `-e`, and runs each statement that it completes.
    pub(super) fn feed(&mut self, text: &str) {
        if !self.pending.is_open() && is_anydice(text) {
            return self.execute(text);
        }
        for line in text.split('\n') {
            self.pending.push(line);
            if !self.pending.is_open() {
                self.run_pending();
            }
        }
    }

    fn run_pending(&mut self) {
        let text = self.pending.take();
        self.execute(&text);
    }

    pub(super) fn execute(&mut self, text: &str) {
        self.execute_by(Session::execute, text);
    }

    /// Its reply may wait until [`Self::save_piped`].
    pub(super) fn execute_piped(&mut self, text: &str) {
        self.execute_by(Session::execute_piped, text);
    }

    pub(super) fn save_piped(&mut self) {
        self.session.clone().borrow_mut().save_piped(&mut Work::of(self));
    }

    fn execute_by(&mut self, execute: fn(&mut Session, &str, &mut dyn Listener) -> Flow, text: &str) {
        if self.is_done() {
            return;
        }
        let session = self.session.clone();
        let flow = execute(&mut session.borrow_mut(), text, &mut Work::of(self));
        match flow {
            Flow::Continue => {}
            Flow::Leave => self.has_left = true,
            Flow::Workbench(file) => {
                let ran = workbench::run(&mut self.session(), file.as_deref());
                ran.unwrap_or_else(|error| self.report(error));
            }
            Flow::Edit(source) => self.edit(source).unwrap_or_else(|error| self.report(error)),
        }
    }

    /// Lets the user change a procedure's source, at the prompt or in their editor.
    fn edit(&mut self, source: String) -> Result<()> {
        let editor = match external::chosen() {
            Some(editor) if source.contains('\n') || !self.has_prompt => editor,
            _ if self.has_prompt => {
                self.to_edit = Some(source);
                return Ok(());
            }
            _ => {
                let error = Error::new(Code::File, "`edit` needs the interactive shell, or an editor");
                return Err(error.with_help("name one in the environment variable EDITOR"));
            }
        };
        let edited = external::edit(&editor, &source)?.trim().to_owned();
        // Ctrl-C was meant for the editor.
        self.interrupt.cancel().reset();
        if edited.is_empty() || edited == source {
            self.console.note("note: nothing was changed");
            return Ok(());
        }
        let failures = self.console.failures();
        self.execute(&edited);
        if self.console.failures() > failures {
            // A slip must not cost the whole edit.
            if self.has_prompt {
                self.to_edit = Some(edited);
            } else {
                self.console.remark(&format!("This was not stored:\n{edited}"));
            }
        }
        Ok(())
    }

    /// Prints an error that did not come from a statement, as if it had.
    pub(super) fn report(&mut self, error: Error) {
        self.save_piped();
        self.follow_settings();
        self.console.show(Reply::Error(error));
    }

    pub(super) fn follow_settings(&mut self) {
        self.console.follow(&self.session.borrow_mut().settings());
    }

    /// Whether the input in hand is to be dropped: after `bye`, Ctrl-C, or the end of the output.
    pub(super) fn is_done(&self) -> bool {
        self.has_left || self.console.is_closed() || self.interrupt.cancel().is_cancelled()
    }

    /// Ends the input. A statement that is still open runs as it is, which reports what it lacks.
    pub(super) fn finish(mut self) -> ExitCode {
        if self.pending.is_open() {
            self.run_pending();
        }
        // A simulation that Ctrl-C stopped is no error, but the rest of the input has not run.
        let is_cut_short = self.interrupt.cancel().is_cancelled() && !self.console.is_closed();
        if is_cut_short { ExitCode::FAILURE } else { self.console.status() }
    }
}

/// The shell while a statement runs.
struct Work<'a> {
    shell: &'a mut Shell,
    /// When the current statement began.
    started: Instant,
    progress: Option<ProgressLine>,
}

impl<'a> Work<'a> {
    fn of(shell: &'a mut Shell) -> Self {
        Self { shell, started: Instant::now(), progress: None }
    }
}

impl Listener for Work<'_> {
    fn reply(&mut self, reply: Reply, settings: &Settings) {
        self.progress = None;
        // The work is being stopped because nobody reads it, which is no failure.
        if self.shell.console.is_closed() {
            return;
        }
        self.shell.console.follow(settings);
        if self.shell.interrupt.cancel().is_cancelled() {
            self.shell.console.overwrite_echo();
        }
        self.shell.console.show(reply);
        self.started = Instant::now();
        if self.shell.console.is_closed() {
            self.shell.interrupt.cancel().cancel();
        }
    }

    fn can_ask(&self) -> bool {
        io::stdin().is_terminal()
    }

    fn can_edit(&self) -> bool {
        true
    }

    fn note(&mut self, text: &str) {
        self.progress = None;
        self.shell.console.note(&format!("note: {text}"));
    }

    fn progress(&mut self, progress: Progress<'_>) {
        // Long work has findings to report when it is stopped, even outside the interactive shell.
        self.shell.interrupt.catch();
        if self.progress.is_some() || io::stderr().is_terminal() {
            self.progress.get_or_insert_with(|| ProgressLine::new(self.started)).show(progress);
        }
    }

    fn ask(&mut self, prompt: &str) -> Option<String> {
        if !self.can_ask() {
            return None;
        }
        self.progress = None;
        match self.shell.editor().ok()?.read_answer(prompt).ok()? {
            Typed::Text(answer) => Some(answer),
            Typed::Interrupt | Typed::End => {
                self.shell.interrupt.cancel().cancel();
                None
            }
        }
    }
}
