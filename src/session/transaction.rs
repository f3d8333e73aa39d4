//! Running one statement so that it changes everything or nothing, whatever other shells do meanwhile.

use std::sync::Arc;
use std::time::Duration;

use super::history::Undoable;
use super::macros::Answers;
use super::scope::Scope;
use super::settings::Settings;
use super::stage::{Errand, Stage, Staged};
use super::{Flow, Listener, Session, chat};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Lifetime, Program, Reading};
use crate::reply::{Note, Reply, Role, Styled, Topic};
use crate::store::{Draft, Section, Step, StepId};
use crate::tracker::log::Entry;

/// A statement quicker than this may run again while other shells are locked out.
const QUICK: Duration = Duration::from_millis(200);
const ATTEMPTS: usize = 5;

/// What a statement has to tell once its changes are on disk.
pub(super) struct Confirmation {
    replies: Vec<Reply>,
    notes: Vec<Note>,
    entry: Option<Entry>,
    settings: Settings,
}

impl Session {
    pub(super) fn statement(
        &mut self,
        program: Arc<Program>,
        mut notes: Vec<Note>,
        mut draft: Draft,
        listener: &mut dyn Listener,
    ) -> Result<Flow> {
        let may_wait = self.may_join_batch(&program);
        if !may_wait && self.batch.is_some() {
            self.save_batch(listener)?;
            draft = Draft::new(self.store.read());
        }
        notes.extend(
            draft
                .fault()
                .map(|fault| Note::new(Topic::Store, format!("{}; dice still roll", fault.message()))),
        );
        let settings = self.memory.settings(&draft);
        if settings.seed.is_some() && !settings.generator.takes_seed() {
            notes.push(Note::new(Topic::UnusedSeed, "this `rng` takes no seed, so the dice will not repeat"));
        }
        self.sources.begin_statement();
        let (mut staged, step) = self
            .write(&program, draft, &settings, listener)
            .map_err(|error| self.abandon(&program, error))?;
        let waits = may_wait && (self.batch.is_some() || step.is_some());
        if waits {
            self.open_batch();
        } else {
            self.save(&staged, &step).map_err(|error| self.abandon(&program, error))?;
        }
        if let Some(errand) = staged.effects.errand.take() {
            let said = self.run_errand(errand).map_err(|error| program.blame(program.root, error))?;
            staged.replies = vec![Reply::message(said)];
        }
        notes.append(&mut staged.effects.notes);
        let (replies, flow) = (std::mem::take(&mut staged.replies), std::mem::take(&mut staged.effects.flow));
        let entry = staged.logged.take().map(|page| {
            let statement = program.source.slice(program.span(program.root));
            let working = Reply::message(page.text).to_string();
            Entry::new(self.local_time(), statement, &working, page.comment.as_deref())
        });
        let change = self.commit(staged, step, &mut notes);
        let confirmation = Confirmation { replies, notes, entry, settings };
        if waits {
            self.add_to_batch(change, confirmation, listener)?;
        } else {
            change.into_iter().for_each(|change| self.memory.history.remember(change));
            self.confirm(confirmation, listener);
        }
        Ok(flow)
    }

    /// Drops what a statement has done outside its stage before it failed with `error`.
    fn abandon(&mut self, program: &Program, error: Error) -> Error {
        self.sources.abandon_statement();
        if self.batch.is_none() {
            self.store.abandon();
        }
        program.blame(program.root, error)
    }

    pub(super) fn confirm(&mut self, confirmation: Confirmation, listener: &mut dyn Listener) {
        let Confirmation { replies, mut notes, entry, settings } = confirmation;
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
    }

    fn run_errand(&mut self, errand: Errand) -> Result<Styled> {
        match errand {
            Errand::Repair => self.store.repair().map(|outcome| Styled::of(Role::Text, outcome)),
            Errand::ListCampaigns => self.campaign_listing(),
            Errand::OpenCampaign(name) => self.switch_campaign(&name),
        }
    }

    pub(super) fn local_time(&self) -> String {
        self.files().host().local_time().unwrap_or_default()
    }

    /// Runs the statement, and writes what it stores to the locked store. Gives the step that takes that back.
    fn write(
        &mut self,
        program: &Arc<Program>,
        draft: Draft,
        settings: &Settings,
        listener: &mut dyn Listener,
    ) -> Result<(Staged, Option<Step>)> {
        let mut staged = self.transact(program, draft, listener)?;
        chat::check_output(settings, &staged.replies)?;
        let writes = staged.draft.take_writes();
        if !writes.is_empty() {
            let latest = self.store.lock()?;
            chat::check_store(settings, &latest, &writes)?;
            self.memory.check_edit(&latest, &writes)?;
        }
        for text in std::mem::take(&mut staged.effects.journal) {
            let entry = Entry::note(self.local_time(), text);
            self.memory.log.add(entry)?;
        }
        if writes.is_empty() {
            return Ok((staged, None));
        }
        let mut writes = self.store.write(writes)?;
        writes.retain(|written| written.section != Section::Settings);
        let step = self
            .memory
            .script
            .clone()
            .unwrap_or_else(|| self.new_step(program.source.slice(program.span(program.root))));
        Ok((staged, Some(Step { writes, ..step })))
    }

    pub(super) fn new_step(&self, statement: &str) -> Step {
        let statement = excerpt(statement).into_owned();
        Step { id: StepId::new(), statement, time: self.local_time(), writes: Vec::new() }
    }

    /// Runs the statement. If it has anything to store, that locks the store, and if another shell has
    /// changed what it read, it runs again, with the same dice where they can be rewound.
    fn transact(
        &mut self,
        program: &Arc<Program>,
        mut draft: Draft,
        listener: &mut dyn Listener,
    ) -> Result<Staged> {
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
            let staged = Stage::new(scope, sources, listener).perform(program);
            staged.inspect(|staged| answers.clone_from(&staged.answers))
        };
        for number in 0..ATTEMPTS {
            let began = host.elapsed();
            let staged = attempt(draft, number > 0)?;
            if !staged.draft.has_writes() && staged.effects.undone.steps.is_empty() {
                return Ok(staged);
            }
            let is_quick = host.elapsed().saturating_sub(began) < QUICK;
            let latest = store.lock()?;
            if staged.draft.is_valid_for(&latest) {
                return Ok(staged);
            } else if is_quick {
                return attempt(Draft::new(Ok(latest)), true);
            }
            store.abandon();
            draft = Draft::new(store.read());
        }
        Err(Error::new(
            Code::Store,
            "another shell keeps changing what this statement reads, so nothing was saved",
        ))
    }

    fn save(&mut self, staged: &Staged, step: &Option<Step>) -> Result<()> {
        // A script is one step, so an `undo` of one of its own statements is just another of its writes.
        let script = self.memory.script.as_ref().map(|script| script.id);
        let (own, undone): (Vec<_>, Vec<_>) =
            staged.effects.undone.steps.iter().partition(|&&id| Some(id) == script);
        let is_new = |step: &&Step| !step.writes.is_empty() && (undone.is_empty() || !own.is_empty());
        self.store.save(step.as_ref().filter(is_new).map_or(&[], std::slice::from_ref), &undone)
    }

    /// Takes over what the statement did to the stack, the variables and the settings of this run.
    /// Gives what `undo` needs, if it changed a name.
    fn commit(&mut self, staged: Staged, step: Option<Step>, notes: &mut Vec<Note>) -> Option<Undoable> {
        let Staged { stack, variables, variable_bytes, effects, .. } = staged;
        let memory = &mut self.memory;
        if memory.set_stack(stack) {
            notes.push(Note::new(Topic::Always, "older results have left the stack, to save memory"));
        }
        let variables = memory.set_variables(variables, variable_bytes);
        if let Some(parts) = effects.entry_parts {
            memory.entry_parts = parts;
        }
        if effects.editing.is_some() {
            memory.editing = effects.editing;
        }
        for (choice, lifetime) in effects.choices {
            // A script's `set modifier` lasts as long as the script, unless it has `persist`.
            let of_script = Reading::parse(&choice.text)
                .filter(|_| choice.name() == "modifier" && memory.script_reading.is_some());
            memory.script_reading = of_script.or(memory.script_reading);
            if of_script.is_none() || lifetime != Lifetime::Run {
                memory.choose(choice);
            }
        }
        memory.history.take_latest(effects.undone.of_this_run);
        let step = step.filter(|step| !step.writes.is_empty());
        let is_change = effects.undone.is_empty() && (step.is_some() || !variables.is_empty());
        is_change.then(|| Undoable {
            variables,
            step,
            script: memory.script.as_ref().map(|script| script.id),
        })
    }
}
