//! Running one statement so that it changes everything or nothing, whatever other shells do meanwhile.

use std::sync::Arc;
use std::time::Duration;

use super::macros::Answers;
use super::memory::Change;
use super::scope::Scope;
use super::settings::{Logging, Setting, Settings};
use super::stage::{Stage, Staged};
use super::{Flow, Listener, Session};
use crate::error::{Code, Error, Result};
use crate::ir::{Lifetime, Program};
use crate::reply::{Message, Note, Reply, Role, Styled, Topic};
use crate::store::{Draft, Section, Written};
use crate::tracker::log::Entry;

/// A statement quicker than this may run again while other shells are locked out.
const QUICK: Duration = Duration::from_millis(200);
const ATTEMPTS: usize = 5;

impl Session {
    pub(super) fn statement(
        &mut self,
        program: Arc<Program>,
        mut notes: Vec<Note>,
        draft: Draft,
        listener: &mut dyn Listener,
    ) -> Result<Flow> {
        notes.extend(
            draft
                .fault()
                .map(|fault| Note::new(Topic::Store, format!("{}; dice still roll", fault.message()))),
        );
        let settings = self.memory.settings(&draft);
        if settings.seed.is_some() && !settings.generator.takes_seed() {
            notes.push(Note::new(Topic::UnusedSeed, "this `rng` takes no seed, so the dice will not repeat"));
        }
        let (mut staged, stored) =
            self.transact(&program, draft, listener).map_err(|error| program.blame(program.root, error))?;
        if staged.effects.wants_repair {
            staged.replies = vec![Reply::Message(Message(Styled::of(Role::Text, self.store.repair()?)))];
        }
        notes.append(&mut staged.effects.notes);
        let (replies, flow) = (std::mem::take(&mut staged.replies), std::mem::take(&mut staged.effects.flow));
        let entry =
            staged.effects.has_rolled.then(|| self.log_entry(&program, &replies, &settings)).flatten();
        self.commit(staged, stored, &mut notes);
        replies.into_iter().for_each(|reply| listener.reply(reply, &settings));
        if let Some(Err(fault)) = entry.map(|entry| self.memory.log.add(entry)) {
            notes.push(Note::new(Topic::Store, fault.message()));
        }
        for note in notes {
            if note.topic == Topic::Always || !self.noted.contains(&note.topic) {
                self.noted.extend(Some(note.topic).filter(|&topic| topic != Topic::Always));
                listener.note(&note.text);
            }
        }
        Ok(flow)
    }

    /// What the log should keep of a statement that rolled dice, if anything.
    fn log_entry(&self, program: &Program, replies: &[Reply], settings: &Settings) -> Option<Entry> {
        if settings.log == Logging::Off || (settings.log == Logging::Shell && !self.memory.is_interactive) {
            return None;
        }
        let last = replies.last()?;
        let roll = if let Reply::Result(roll) = last { Some(roll) } else { None };
        let printed = matches!(last, Reply::Result(_) | Reply::Message(_)).then(|| last.to_string())?;
        let time = self.files().host().local_time().unwrap_or_default();
        Some(Entry::new(time, program.source.slice(program.span(program.root)), &printed, roll))
    }

    /// Runs the statement and writes what it stores. If another shell has changed what it read,
    /// it runs again, with the same dice where they can be rewound.
    fn transact(
        &mut self,
        program: &Arc<Program>,
        mut draft: Draft,
        listener: &mut dyn Listener,
    ) -> Result<(Staged, Vec<Written>)> {
        let Self { store, memory, sources, .. } = self;
        let start = sources.checkpoint();
        let host = memory.files.host();
        let mut answers = Answers::default();
        let mut attempt = |draft, is_again: bool| {
            if let Some(start) = start.as_ref().filter(|_| is_again).and_then(|start| start.checkpoint()) {
                *sources = start;
            }
            let mut scope = Scope::new(memory, draft);
            scope.answers = std::mem::take(&mut answers);
            let staged = Stage::new(scope, sources, listener, &memory.cancel).perform(program);
            staged.inspect(|staged| answers.clone_from(&staged.answers))
        };
        for number in 0..ATTEMPTS {
            let began = host.elapsed();
            let staged = attempt(draft, number > 0)?;
            if !staged.draft.has_writes() {
                return Ok((staged, Vec::new()));
            }
            let is_quick = host.elapsed().saturating_sub(began) < QUICK;
            let written = store.update(|latest| {
                let staged = match staged.draft.is_valid_for(latest) {
                    true => staged,
                    false if is_quick => attempt(Draft::new(Ok(Arc::new(latest.clone()))), true)?,
                    false => return Ok(None),
                };
                let written = staged.draft.write_to(latest);
                Ok(Some((staged, written)))
            })?;
            if let Some(done) = written {
                return Ok(done);
            }
            draft = Draft::new(store.read());
        }
        Err(Error::new(
            Code::Store,
            "another shell keeps changing what this statement reads, so nothing was saved",
        ))
    }

    fn commit(&mut self, staged: Staged, mut stored: Vec<Written>, notes: &mut Vec<Note>) {
        let memory = &mut self.memory;
        if memory.set_stack(staged.stack) {
            notes.push(Note::new(Topic::Always, "older results have left the stack, to save memory"));
        }
        let variables = memory.set_variables(staged.variables, staged.variable_bytes);
        stored.retain(|written| written.section != Section::Settings);
        if staged.effects.undone > 0 {
            memory.forget_steps(staged.effects.undone);
        } else if !variables.is_empty() || !stored.is_empty() {
            memory.remember(Change { variables, stored });
        }
        for (choice, lifetime) in staged.effects.choices {
            match (&choice.setting, &mut memory.script_reading) {
                (Setting::Modifier(reading), Some(own)) if lifetime == Lifetime::Run => *own = *reading,
                (setting, own) => {
                    if let (Setting::Modifier(reading), Some(own)) = (setting, own) {
                        *own = *reading;
                    }
                    memory.choose(choice);
                }
            }
        }
    }
}
