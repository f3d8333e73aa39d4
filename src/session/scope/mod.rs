//! The names that a statement sees, with the changes that it has staged.

mod glossary;
mod hidden;
mod lookup;
mod namespaces;
mod owner;
mod rival;

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use self::owner::is_short_statistic;
use super::macros::Answers;
use super::memory::{FileAccess, Memory};
use super::settings::{Logging, Settings};
use super::sheets;
use crate::budget::Budget;
use crate::error::{Code, Error, Result};
use crate::games;
use crate::host::SharedHost;
use crate::host::files::Files;
use crate::ir::{Callee, Definition, Global, Holding, Program, Reading};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::source::{Origin, Source};
use crate::store::{Draft, Section, Writes, decode_definition, encode_definition};
use crate::syntax::shell;
use crate::tracker::Variable;
use crate::tracker::initiative::Initiative;
use crate::value::Value;

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub(super) memory: &'a Memory,
    pub(super) draft: Draft,
    pub(super) settings: Settings,
    /// `None` forgets a variable.
    pub(super) variables: FxHashMap<Name, Option<Value>>,
    /// Persistent variables that have changed. They go into the draft later, since a loop may change one many times.
    pub(super) unwritten: FxHashMap<Name, Variable>,
    pub(super) answers: Answers,
    /// The variables that the statement sweeps, which no creature's own variable takes the place of.
    pub(super) swept: Vec<Name>,
    cache: Cache,
}

/// What has been looked up in the store or compiled, until a command may have changed it.
#[derive(Clone, Default)]
struct Cache {
    values: FxHashMap<Name, Result<Option<Value>>>,
    looked_up: FxHashMap<Global, Result<Value>>,
    holdings: FxHashMap<Name, Holding>,
    programs: FxHashMap<Callee, Arc<Program>>,
    active_character: OnceCell<Option<Name>>,
    is_statistic: RefCell<FxHashMap<Name, bool>>,
    /// `None` inside if the order cannot be read.
    initiative: OnceCell<Option<Arc<Initiative>>>,
}

/// The changes that a scope had staged at some moment.
#[derive(Clone, PartialEq)]
pub(super) struct Checkpoint {
    variables: FxHashMap<Name, Option<Value>>,
    unwritten: FxHashMap<Name, Variable>,
    writes: Writes,
}

impl<'a> Scope<'a> {
    pub(super) fn new(memory: &'a Memory, draft: Draft) -> Self {
        let settings = memory.settings(&draft);
        let (variables, unwritten, answers, swept, cache) = Default::default();
        Self { memory, draft, settings, variables, unwritten, answers, swept, cache }
    }

    /// The settings that decide how a text is read.
    pub(super) fn options(&self) -> shell::Options {
        shell::Options { reading: self.settings.reading, limits: self.settings.limits }
    }

    pub(super) fn is_logging(&self) -> bool {
        self.settings.log != Logging::Off
            && (self.settings.log != Logging::Shell || self.memory.is_interactive)
    }

    pub(super) fn forget_lookups(&mut self) {
        self.cache = Cache::default();
    }

    /// A new variable, or a creature in an old one, may give a meaning to a name that had none, or hide a statistic.
    pub(super) fn forget_meanings(&mut self) {
        self.cache.values.retain(|name, _| name.owner().is_some());
        self.cache.looked_up.clear();
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        let (variables, unwritten) = (self.variables.clone(), self.unwritten.clone());
        Checkpoint { variables, unwritten, writes: self.draft.checkpoint() }
    }

    pub(super) fn roll_back(&mut self, Checkpoint { variables, unwritten, writes }: Checkpoint) {
        if self.draft.has_writes() {
            self.forget_lookups();
        }
        (self.variables, self.unwritten) = (variables, unwritten);
        self.draft.roll_back(writes);
    }

    pub(super) fn session_variable(&self, name: &Name) -> Option<&Value> {
        self.variables.get(name).map_or_else(|| self.memory.variables.get(name), Option::as_ref)
    }

    pub(super) fn session_variables(&self) -> impl Iterator<Item = &Name> {
        let added = self.variables.keys().filter(|name| !self.memory.variables.contains_key(name));
        self.memory.variables.keys().chain(added).filter(|name| self.session_variable(name).is_some())
    }

    pub(super) fn persistent(&self, name: &Name) -> Result<Option<Variable>> {
        self.unwritten.get(name).map_or_else(|| Variable::read(&self.draft, name), |it| Ok(Some(it.clone())))
    }

    /// A persistent variable that is about to be changed, and put back into `unwritten`.
    pub(super) fn take_persistent(&mut self, name: &Name) -> Result<Option<Variable>> {
        self.unwritten.remove(name).map_or_else(|| Variable::read(&self.draft, name), |it| Ok(Some(it)))
    }

    pub(super) fn has_stored_variable(&self, name: &Name) -> bool {
        self.draft.has(Section::Variables, name.key())
    }

    pub(super) fn has_stored_procedure(&self, name: &Name) -> bool {
        self.draft.has(Section::Procedures, name.key())
    }

    pub(super) fn stored_definition(&self, name: &Name) -> Result<Option<Definition>> {
        self.draft
            .get(Section::Procedures, name.key())
            .map(|entry| decode_definition(name, &entry))
            .transpose()
    }

    /// Gives whether that replaced a different procedure.
    pub(super) fn define(&mut self, definition: &Definition) -> Result<bool> {
        sheets::refuse_if_taken(&self.draft, &definition.name)?;
        let (key, entry) = (definition.name.key(), encode_definition(definition));
        let replaces = self.draft.get(Section::Procedures, key).is_some_and(|earlier| earlier != entry);
        self.draft.set(Section::Procedures, key, Some(entry));
        Ok(replaces)
    }

    pub(super) fn compile(&self, definition: Definition) -> Result<Program> {
        let source = Source::new(Origin::Procedure(definition.name.to_string()), definition.source);
        shell::procedure(&source, shell::Options { reading: definition.reading, ..self.options() }, None)
    }

    /// The program of a stored procedure, unless there is none or it cannot be compiled.
    pub(super) fn stored_program(&self, name: &Name) -> Option<Program> {
        self.compile_once(self.stored_definition(name).ok()??).ok()
    }

    /// Every `$variable` and `.procedure`, with its sigil.
    pub(super) fn all_names(&self) -> Vec<String> {
        let stored =
            |section, sigil| self.draft.keys(section).into_iter().map(move |key| format!("{sigil}{key}"));
        let mut names: Vec<_> =
            stored(Section::Variables, '$').chain(stored(Section::Procedures, '.')).collect();
        names.extend(self.session_variables().map(|name| format!("${}", name.key())));
        names.extend(games::names().map(|name| format!(".{name}")));
        names.extend(sheets::names(&self.draft));
        names.sort();
        names.dedup();
        names
    }

    /// Fails if `verb`, which touches a file or a setting, is refused here.
    pub(super) fn allow_files(&self, verb: &str) -> Result<()> {
        let refuse = |why| Err(Error::new(Code::Forbidden, format!("`{verb}` is refused {why}")));
        match (self.settings.limits, self.memory.file_access) {
            (Limits::Chat, _) => refuse("under the chat limits, since it touches a file or a setting"),
            (_, FileAccess::Refused) => refuse("here, where nothing touches a file or a setting"),
            _ => Ok(()),
        }
    }

    /// The way to files for `verb`, unless it is refused here.
    pub(super) fn files(&self, verb: &str) -> Result<&'a Files> {
        self.allow_files(verb).map(|()| &self.memory.files)
    }

    /// The limits of one rolled statement.
    pub(super) fn budget(&self) -> Budget {
        let room = limits::MEMORY_BYTES.saturating_sub(self.memory.bytes_held());
        let budget = Budget::within(room).hosted_by(self.host()).cancelled_by(&self.memory.cancel);
        match self.chat_clock() {
            Some(began) => budget.with_timeout_from(began, self.settings.timeout),
            None => budget,
        }
    }

    /// Under the chat limits, all the statements of one input share one `timeout`, which runs from this time.
    fn chat_clock(&self) -> Option<std::time::Duration> {
        self.memory.input_began.filter(|_| self.settings.limits == Limits::Chat)
    }

    pub(super) fn host(&self) -> &'a SharedHost {
        self.memory.files.host()
    }

    /// The limits of `odds` and `simulate`. The `timeout` runs from now.
    pub(super) fn timed_budget(&self) -> Budget {
        let budget = self.budget();
        if self.chat_clock().is_some() { budget } else { budget.with_timeout(self.settings.timeout) }
    }

    /// A script starts under `modifier each`, whatever the session has set.
    pub(super) fn script_options(&self) -> shell::Options {
        shell::Options { reading: Reading::Each, ..self.options() }
    }
}
