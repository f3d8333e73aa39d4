//! One attempt at one statement. Nothing that it does counts until the session commits it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::macros::Answers;
use super::memory::EntryParts;
use super::operand::DEEPEST_OPERAND;
use super::scope::{Checkpoint, Scope};
use super::settings::Chosen;
use super::sources::Sources;
use super::{Flow, Listener};
use crate::budget::Budget;
use crate::check::{self, Want};
use crate::error::{Code, Error, Result};
use crate::games;
use crate::ir::{Callee, Command, Global, Holding, Inquiry, Lifetime, Names, Namespaces, Node, Program};
use crate::name::Name;
use crate::random::Dice;
use crate::reply::{Message, Note, Reply, Role, Roll, Styled, Topic};
use crate::roller::{Assigned, Change, Finished, Host, Roller, Site, Stack};
use crate::source::Origin;
use crate::store::{Draft, Section, StepId};
use crate::tracker::initiative::Initiative;
use crate::transcript::{Page, Reader, Transcript};
use crate::value::Value;

pub(super) struct Stage<'a> {
    pub(super) scope: Scope<'a>,
    pub(super) sources: &'a mut Sources,
    pub(super) listener: &'a mut dyn Listener,
    pub(super) effects: Effects,
    /// Counts the memory that writing persistent variables takes.
    pub(super) storing: Budget,
    /// A budget for each depth at which verbs roll their operands. All the operands of one depth share it, so that a
    /// loop of verbs stays within the limits. It is taken out while one of them runs.
    pub(super) operand_budgets: Vec<Budget>,
    /// What the running verb's operands have rolled, and the lines of what they have changed.
    pub(super) operands: Message,
    /// What `odds` and `simulate` may spend, whose clock starts with the first of them.
    pub(super) inquiring: Option<Budget>,
    /// One for each open block that a `given` may take back.
    attempts: Vec<Attempt>,
}

/// How things stood at the start of a block. Of the [`Effects`] that only grow, it has the lengths.
struct Attempt {
    scope: Checkpoint,
    undone: Undone,
    tracked: BTreeMap<String, Json>,
    fields: BTreeMap<&'static str, Json>,
    journal: usize,
    answers: usize,
    hidden: usize,
}

/// What a statement asks of the session, or has to tell, besides its changes to names.
#[derive(Default)]
pub(super) struct Effects {
    pub(super) choices: Vec<(Chosen, Lifetime)>,
    pub(super) undone: Undone,
    pub(super) errand: Option<Errand>,
    /// The procedure that `edit` hands to the user, with its entry.
    pub(super) editing: Option<(Name, Option<Json>)>,
    pub(super) entry_parts: Option<EntryParts>,
    /// The lines that `note` puts in the log.
    pub(super) journal: Vec<String>,
    pub(super) flow: Flow,
    pub(super) notes: Vec<Note>,
    /// Whether dice were drawn, which puts the statement in the log.
    pub(super) has_rolled: bool,
    /// The odds that verbs gave.
    pub(super) answers: Vec<Reply>,
    /// A remark for each name that was hidden.
    pub(super) hidden: Vec<String>,
    /// For a JSON reply: the counters and decks that were shown, by name, and any other fields.
    pub(super) tracked: BTreeMap<String, Json>,
    fields: BTreeMap<&'static str, Json>,
}

/// What `undo` has taken back or passed over.
#[derive(Clone, Default)]
pub(super) struct Undone {
    /// How many of the latest changes of this run.
    pub(super) of_this_run: usize,
    /// The steps that no shell is to take back again.
    pub(super) steps: Vec<StepId>,
    /// All that the statement had staged after its latest `undo`.
    pub(super) staged: Option<Checkpoint>,
}

impl Undone {
    pub(super) fn is_empty(&self) -> bool {
        self.staged.is_none()
    }
}

/// Work on whole stores, which the session does once the statement is over.
pub(super) enum Errand {
    Repair,
    ListCampaigns,
    OpenCampaign(String),
}

/// A statement that ran to its end.
pub(super) struct Staged {
    pub(super) replies: Vec<Reply>,
    /// What the log keeps of it.
    pub(super) logged: Option<Page>,
    pub(super) stack: Stack,
    pub(super) variables: FxHashMap<Name, Option<Value>>,
    /// What all the session's variables will hold.
    pub(super) variable_bytes: usize,
    pub(super) draft: Draft,
    pub(super) answers: Answers,
    pub(super) effects: Effects,
}

impl<'a> Stage<'a> {
    pub(super) fn new(scope: Scope<'a>, sources: &'a mut Sources, listener: &'a mut dyn Listener) -> Self {
        let (storing, operand_budgets) = (scope.budget(), vec![scope.budget(); DEEPEST_OPERAND]);
        Self {
            scope,
            sources,
            listener,
            effects: Effects::default(),
            storing,
            operand_budgets,
            operands: Message::default(),
            inquiring: None,
            attempts: Vec::new(),
        }
    }

    pub(super) fn perform(mut self, program: &Arc<Program>) -> Result<Staged> {
        let limits = self.scope.settings.limits;
        let stack = self.scope.memory.stack.clone();
        let mut budget = self.scope.budget();
        if let Node::Inquiry(inquiry) = program.unprinted(program.root) {
            self.scope.swept = inquiry.sweep.iter().map(|variable| Name::new(&variable.name)).collect();
            // A simulation has a budget of its own, and gives what it has when that is stopped.
            budget.is_interruptible = inquiry.trials.is_none();
        }
        self.scope.refuse_name_of_active(program)?;
        let checked = check::statement(Program::clone(program), Want::Whole, &mut self.scope).map(Arc::new);
        let finished = checked.and_then(|checked| {
            Roller::new(&mut self, &mut budget, limits, stack).perform(&checked, checked.root, &[])
        });
        let Finished { value, transcript, stack } =
            finished.map_err(|error| self.outside_games(error, program))?;
        self.write_variables()?;
        if !self.effects.undone.is_empty() {
            self.refuse_change_beside_undo()?;
        }
        let mut logged = self.log_page(&transcript, &mut budget)?;
        let (mut replies, mut roll) = transcript.into_replies(value, &mut budget)?;
        if let Some(page) = logged.as_mut().filter(|page| page.text.is_empty()) {
            page.text = Styled::of(Role::Total, &roll.value);
        }
        self.annotate(program, &mut roll);
        replies.append(&mut self.effects.answers);
        match program.unprinted(program.root) {
            // A statement that only asks for odds replies with those, and with no value of its own.
            _ if !replies.is_empty() && roll.text.is_empty() => {}
            Node::Command(_) => {
                replies.push(Reply::Message(Message { text: roll.text, thrown: roll.thrown }))
            }
            _ => replies.push(Reply::Result(roll)),
        }
        budget.look()?;
        let Scope { memory, variables, draft, answers, .. } = self.scope;
        let variable_bytes = memory.room_for(&variables)?;
        Ok(Staged {
            replies,
            logged,
            stack,
            variables,
            variable_bytes,
            draft,
            answers,
            effects: self.effects,
        })
    }

    /// What the log keeps of the statement, if it rolled, changed or commented on anything.
    fn log_page(&self, transcript: &Transcript, budget: &mut Budget) -> Result<Option<Page>> {
        let is_noteworthy = self.effects.has_rolled
            || transcript.is_noteworthy()
            || self.scope.draft.has_writes_in(Section::Variables)
            || self.scope.draft.has_writes_in(Section::State);
        (is_noteworthy && self.scope.is_logging()).then(|| transcript.page(Reader::Log, budget)).transpose()
    }

    /// The user cannot mend a built-in game, so an error inside one is shown at the statement, without its edits.
    fn outside_games(&self, error: Error, statement: &Program) -> Error {
        let Some(Origin::Procedure(name)) = error.place().map(|place| &place.source.origin) else {
            return error;
        };
        let name = &Name::new(name);
        if games::definition(name).is_none() || self.scope.has_stored_procedure(name) {
            return error;
        }
        let is_about_its_code =
            !error.fixes().is_empty() || matches!(error.code(), Code::Ambiguous | Code::Calculation);
        let error = error.moved_to(&statement.source, statement.span(statement.root));
        let game = name.key().split('.').next().unwrap_or_default();
        if is_about_its_code {
            error.with_help(format!("`help {game}` shows what the arguments are"))
        } else {
            error
        }
    }

    /// Adds the session's own remarks and fields to what the statement printed.
    fn annotate(&mut self, program: &Program, roll: &mut Roll) {
        let announces_save = |node: &Node| matches!(node, Node::Print(print) if matches!(program[print.value], Node::SetGlobal(..)));
        for remark in std::mem::take(&mut self.effects.hidden) {
            if !roll.text.is_empty() && program.nodes().any(announces_save) {
                for text in [&mut roll.text].into_iter().chain(&mut roll.for_person) {
                    text.push(Role::Faint, format_args!(" ({remark})"));
                }
            } else {
                self.effects.notes.push(Note::new(Topic::Hidden, remark));
            }
        }
        let tracked = std::mem::take(&mut self.effects.tracked);
        if !tracked.is_empty() {
            self.report("counters", tracked.into_values().collect());
        }
        std::mem::take(&mut self.effects.fields)
            .into_iter()
            .for_each(|(name, value)| roll.text.set_field(name, value));
    }

    /// Gives the statement's JSON reply a further field.
    pub(super) fn report(&mut self, field: &'static str, value: Json) {
        self.effects.fields.insert(field, value);
    }

    pub(super) fn write_variables(&mut self) -> Result<()> {
        for (name, variable) in std::mem::take(&mut self.scope.unwritten) {
            if !self.scope.has_stored_variable(&name) {
                Initiative::adopt(&mut self.scope.draft, &name, &variable, false);
            }
            self.store(&name, &variable)?;
        }
        self.scope.forget_lookups();
        Ok(())
    }
}

impl Names for Stage<'_> {
    fn global(&mut self, global: &Global) -> Result<Value> {
        self.scope.global(global)
    }

    fn find(&mut self, global: &Global) -> Option<Value> {
        self.scope.find(global)
    }

    fn holding(&mut self, name: &Name) -> Holding {
        self.scope.holding(name)
    }

    fn namespaces(&self) -> Option<&dyn Namespaces> {
        Some(&self.scope)
    }

    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>> {
        match callee {
            Callee::Macro(line) => self.scope.expand(line, Some(self.listener)),
            _ => self.scope.program(callee),
        }
    }

    fn dry_run(&mut self, command: &Command) -> Result<()> {
        self.scope.dry_run(command)
    }
}

impl Host for Stage<'_> {
    fn dice(&mut self) -> &mut Dice {
        self.effects.has_rolled = true;
        self.sources.dice(&self.scope.settings)
    }

    fn assign(&mut self, name: &Name, lifetime: Lifetime, value: &Value) -> Result<Assigned> {
        self.save(name, lifetime, value)
    }

    fn change(&mut self, name: &Name, change: &Change, value: &Value) -> Result<Assigned> {
        self.apply_change(name, change, value)
    }

    fn begin_attempt(&mut self) {
        let Effects { undone, tracked, fields, journal, answers, hidden, .. } = &self.effects;
        self.attempts.push(Attempt {
            scope: self.scope.checkpoint(),
            undone: undone.clone(),
            tracked: tracked.clone(),
            fields: fields.clone(),
            journal: journal.len(),
            answers: answers.len(),
            hidden: hidden.len(),
        });
    }

    fn end_attempt(&mut self, is_kept: bool) {
        let Some(start) = self.attempts.pop().filter(|_| !is_kept) else { return };
        self.scope.roll_back(start.scope);
        self.effects.undone = start.undone;
        (self.effects.tracked, self.effects.fields) = (start.tracked, start.fields);
        self.effects.journal.truncate(start.journal);
        self.effects.answers.truncate(start.answers);
        self.effects.hidden.truncate(start.hidden);
    }

    fn command(&mut self, command: &Command, site: &Site<'_>) -> Result<Message> {
        self.write_variables()?;
        let outer = std::mem::take(&mut self.operands);
        let said = self.carry_out(command, site);
        self.scope.forget_lookups();
        let mut answer = std::mem::replace(&mut self.operands, outer);
        match said? {
            said if said.is_empty() => answer.text.append(&said),
            said => answer.text.new_line().append(&said),
        };
        Ok(answer)
    }

    fn inquire(&mut self, inquiry: &Inquiry, trials: Option<Value>, site: &Site<'_>) -> Result<Reply> {
        self.write_variables()?;
        // The back ends cannot reach the user, so a macro's queries are asked now, by loading all that is called.
        if self.listener.can_ask() {
            for series in &inquiry.series {
                site.program.walk(series.root, self, &mut |_, _, _| Ok(()))?;
            }
            self.scope.forget_lookups();
        }
        self.answer(inquiry, trials, site)
    }
}
