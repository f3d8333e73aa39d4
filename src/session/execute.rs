//! From text to statements.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::programs::{Runnable, is_anydice};
use super::scope::Scope;
use super::{Flow, Listener, Session, inquiry};
use crate::error::{Code, Error, Result};
use crate::ir::{Reading, Word};
use crate::limits;
use crate::reply::Reply;
use crate::source::{Origin, Source};
use crate::store::Draft;
use crate::syntax::shell::{Lines, Parsed, Statement};
use crate::syntax::{Cleaned, Pending, dice_language};

/// What to do after a statement fails.
#[derive(Clone, Copy, PartialEq)]
enum OnError {
    /// Report it, and go on with the next line.
    NextLine,
    Stop,
}

impl Session {
    /// Runs any number of lines. After an error it goes on with the next line.
    pub(crate) fn execute(&mut self, text: &str, listener: &mut dyn Listener) -> Flow {
        self.memory.cancel.reset();
        self.memory.input_began = Some(self.files().host().elapsed());
        let flow = self.input(text, listener);
        self.memory.input_began = None;
        flow
    }

    fn input(&mut self, text: &str, listener: &mut dyn Listener) -> Flow {
        if !text.lines().any(dice_language::starts_program) {
            return self.chunk(text, listener);
        }
        let mut pending = Pending::default();
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            pending.push(line);
            if !pending.is_open() || lines.peek().is_none() {
                let flow = self.chunk(&pending.take(), listener);
                if flow != Flow::Continue || self.memory.cancel.is_cancelled() {
                    return flow;
                }
            }
        }
        Flow::Continue
    }

    /// Runs lines of the shell's language, or one pasted program.
    fn chunk(&mut self, text: &str, listener: &mut dyn Listener) -> Flow {
        let ran = catch_unwind(AssertUnwindSafe(|| {
            if text.len() > limits::FILE_BYTES {
                return Err(Error::new(
                    Code::Limit,
                    "the input is over the limits of 1 MiB for a line and 16 MiB in all",
                ));
            }
            let source = Source::new(Origin::Typed, text);
            if is_anydice(text) {
                return self.anydice_program(&source, listener);
            }
            if text.lines().next().is_some_and(dice_language::starts_program) {
                return self.pasted_program(&source, listener);
            }
            self.lines(&source, OnError::NextLine, 0, listener)
        }));
        let internal =
            || Error::new(Code::Internal, "an internal fault stopped this statement; please report it");
        ran.unwrap_or_else(|_| Err(internal())).unwrap_or_else(|error| {
            self.memory.script_reading = None;
            self.report(error, listener);
            Flow::Continue
        })
    }

    fn report(&mut self, error: Error, listener: &mut dyn Listener) {
        self.save_piped(listener);
        listener.reply(Reply::Error(error), &self.scope().settings);
    }

    fn pasted_program(&mut self, source: &Arc<Source>, listener: &mut dyn Listener) -> Result<Flow> {
        self.save_piped(listener);
        let program = Arc::new(dice_language::compile(source, &[])?);
        let scope = self.scope();
        let settings = scope.settings.clone();
        let budget = scope.timed_budget();
        let odds = inquiry::calculate(scope, &program, program.root, &budget, &mut |progress| {
            listener.progress(progress)
        })?;
        listener.reply(Reply::Odds(odds), &settings);
        Ok(Flow::Continue)
    }

    fn anydice_program(&mut self, source: &Arc<Source>, listener: &mut dyn Listener) -> Result<Flow> {
        self.save_piped(listener);
        let scope = self.scope();
        let reply = scope.anydice_outputs(source, &mut |progress| listener.progress(progress))?;
        listener.reply(reply, &scope.settings);
        Ok(Flow::Continue)
    }

    /// `depth` counts the scripts that are running.
    fn lines(
        &mut self,
        source: &Arc<Source>,
        on_error: OnError,
        depth: usize,
        listener: &mut dyn Listener,
    ) -> Result<Flow> {
        let cleaned = Cleaned::new(&source.text);
        let mut lines = Lines::new(source, &cleaned);
        while let Some(line) = { lines.next_under(&self.scope()) } {
            match line.and_then(|line| self.line(&line, source, depth, listener)) {
                Ok(Flow::Continue) => {}
                Err(error) if on_error == OnError::NextLine && !self.memory.cancel.is_cancelled() => {
                    self.report(error, listener)
                }
                ending => return ending,
            }
        }
        Ok(Flow::Continue)
    }

    /// The statements of a line belong together, so an error ends it.
    fn line(
        &mut self,
        line: &Parsed,
        source: &Arc<Source>,
        depth: usize,
        listener: &mut dyn Listener,
    ) -> Result<Flow> {
        // The rest of a line runs only once its first statement is known to have been saved.
        self.may_batch_line &= line.statement_count() <= 1;
        for index in 0..line.statement_count() {
            let span = line.span(index);
            let flow = match line.script(index, source) {
                Some(words) => {
                    let run = |session: &mut Self, listener: &mut dyn Listener| {
                        session.file(&words, depth, listener)
                    };
                    self.as_one_change(source.slice(span), listener, run)
                        .map_err(|error| error.at(source, span))?
                }
                None => {
                    let draft = Draft::new(self.store.read());
                    let scope = Scope::new(&self.memory, draft.clone());
                    let lowered = line.statement(index, source, scope.options(), &scope);
                    // While a copy of the draft lives, a write has to copy the whole store.
                    drop(scope);
                    lowered
                        .and_then(|Statement { program, notes }| {
                            self.statement(Arc::new(program), notes, draft, listener)
                        })
                        .map_err(|error| error.in_statement(source, span))?
                }
            };
            if flow != Flow::Continue {
                return Ok(flow);
            }
        }
        Ok(Flow::Continue)
    }

    fn file(&mut self, words: &[Word], depth: usize, listener: &mut dyn Listener) -> Result<Flow> {
        match self.scope().runnable(words)? {
            Runnable::DiceLanguage(program) => {
                let draft = Draft::new(self.store.read());
                self.statement(Arc::new(program.pushing()), Vec::new(), draft, listener)
            }
            Runnable::AnyDice(source) => self.anydice_program(&source, listener),
            Runnable::Script(_) if depth == limits::DEPTH => Err(limits::too_deep()),
            Runnable::Script(source) => {
                let outer = self.memory.script_reading.replace(Reading::Each);
                let flow =
                    limits::with_stack(depth, || self.lines(&source, OnError::Stop, depth + 1, listener));
                self.memory.script_reading = outer;
                flow
            }
        }
    }
}
