//! Running a script as one change, and saving the brief statements of a script or a pipe together.
//!
//! Each save writes the whole store, so saving after each of thousands of `define`s would take time in
//! proportion to the square of their number. Their replies wait for the save, so that nothing is
//! confirmed before it is on disk.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use super::history::Undoable;
use super::memory::Snapshot;
use super::transaction::Confirmation;
use super::{Listener, Session};
use crate::error::Result;
use crate::ir::{Command, CommandVerb, Lifetime, Node, Program};
use crate::reply::Reply;
use crate::store::Step;

/// How long a batch keeps other shells from writing.
const LONGEST_BATCH: Duration = Duration::from_millis(500);
/// Long enough for a shell that is waiting for the lock to take it.
const PAUSE: Duration = Duration::from_millis(2);

/// Statements that have run, but whose changes are not yet on disk. The store is locked meanwhile.
pub(super) struct Batch {
    began: Duration,
    before: Snapshot,
    changes: Vec<Undoable>,
    confirmations: Vec<Confirmation>,
}

impl Session {
    /// Runs `script`, for which the user typed `statement`.
    pub(super) fn as_one_change<T>(
        &mut self,
        statement: &str,
        listener: &mut dyn Listener,
        script: impl FnOnce(&mut Self, &mut dyn Listener) -> Result<T>,
    ) -> Result<T> {
        self.save_batch(listener)?;
        let is_outermost = self.memory.script.is_none();
        if is_outermost {
            self.memory.script = Some(self.new_step(statement));
        }
        // The lock must not outlast even an internal fault.
        let ran = catch_unwind(AssertUnwindSafe(|| script(self, listener)));
        let saved = self.save_batch(listener);
        if is_outermost {
            self.memory.script = None;
            self.memory.history.join_latest_script();
        }
        saved.and(ran.unwrap_or_else(|fault| resume_unwind(fault)))
    }

    /// Runs a line from a pipe. If it only stores something, its reply may wait for [`Self::save_piped`].
    #[cfg(feature = "cli")]
    pub(crate) fn execute_piped(&mut self, text: &str, listener: &mut dyn Listener) -> super::Flow {
        self.may_batch_line = true;
        let flow = self.execute(text, listener);
        self.may_batch_line = false;
        flow
    }

    /// Saves and confirms the piped statements that are waiting.
    pub(crate) fn save_piped(&mut self, listener: &mut dyn Listener) {
        if self.memory.script.is_none() {
            // Outside a script, a failure goes to the listener.
            let _ = self.save_batch(listener);
        }
    }

    /// Whether a statement is part of a script or stores a piped name, and can neither take long nor ask the user anything.
    pub(super) fn may_join_batch(&self, program: &Program) -> bool {
        let is_brief = |node: &Node| match node {
            Node::Command(command) => match &**command {
                Command::Define(_) => true,
                Command::Verb(CommandVerb(verb), ..) => {
                    ["counter", "deck", "reset", "restore", "forget"].contains(verb)
                }
            },
            Node::Call(..) | Node::Inquiry(_) | Node::Statistic(..) | Node::Attempt(_) => false,
            _ => !matches!(node, Node::Loop { .. } | Node::Repeat { .. } | Node::For(_)),
        };
        // From a pipe, a plain roll never waits, so that it stands even if the store cannot be written.
        let stores = |node: &Node| match node {
            Node::SetGlobal(_, lifetime, _) => *lifetime != Lifetime::Run,
            _ => matches!(node, Node::Command(_) | Node::Update(..)),
        };
        let is_piped_write = self.may_batch_line && program.nodes().any(stores);
        (self.memory.script.is_some() || is_piped_write) && program.nodes().all(is_brief)
    }

    pub(super) fn open_batch(&mut self) {
        self.batch.get_or_insert_with(|| Batch {
            began: self.memory.files.host().elapsed(),
            before: self.memory.snapshot(),
            changes: Vec::new(),
            confirmations: Vec::new(),
        });
    }

    pub(super) fn add_to_batch(
        &mut self,
        change: Option<Undoable>,
        confirmation: Confirmation,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let Some(batch) = &mut self.batch else { return Ok(()) };
        batch.changes.extend(change);
        batch.confirmations.push(confirmation);
        if self.memory.files.host().elapsed().saturating_sub(batch.began) >= LONGEST_BATCH {
            self.save_batch(listener)?;
            if self.store.home().is_some() {
                std::thread::sleep(PAUSE);
            }
        }
        Ok(())
    }

    /// Saves and confirms the statements that are waiting. If that fails, none of them has happened: a
    /// script ends with the error, and piped statements each get it as their reply.
    pub(super) fn save_batch(&mut self, listener: &mut dyn Listener) -> Result<()> {
        let Some(Batch { before, changes, confirmations, .. }) = self.batch.take() else { return Ok(()) };
        let steps = changes.iter().filter_map(|change| change.step.clone());
        let is_script = self.memory.script.is_some();
        let steps = if is_script { Vec::from_iter(Step::joining(steps)) } else { steps.collect() };
        if let Err(error) = self.store.save(&steps, &[]) {
            self.memory.go_back_to(before);
            if is_script {
                return Err(error);
            }
            let settings = self.scope().settings;
            confirmations.iter().for_each(|_| listener.reply(Reply::Error(error.clone()), &settings));
            return Ok(());
        }
        changes.into_iter().for_each(|change| self.memory.history.remember(change));
        confirmations.into_iter().for_each(|confirmation| self.confirm(confirmation, listener));
        Ok(())
    }
}
