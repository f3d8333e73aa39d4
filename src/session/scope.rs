//! The names that a statement sees, with the changes that it has staged.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::macros::Answers;
use super::memory::{FileAccess, Memory};
use super::settings::Settings;
use super::{games, sheets};
use crate::budget::{Budget, Cancel};
use crate::error::{Code, Error, Result, excerpt, nearest};
use crate::files::Files;
use crate::host::SharedHost;
use crate::ir::{
    Callee, Command, CommandVerb, Definition, Global, Holding, Names, NoNames, Program, Reading,
};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::sort::Sort;
use crate::source::{Origin, Source};
use crate::store::{Draft, Section, Writes, decode_definition, encode_definition};
use crate::syntax::shell;
use crate::tracker::Variable;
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
    /// What has been looked up in the store or compiled, until a command may have changed it.
    values: FxHashMap<Global, Result<Value>>,
    holdings: FxHashMap<Name, Holding>,
    programs: FxHashMap<Callee, Arc<Program>>,
}

/// The changes that a scope had staged at some moment.
pub(super) struct Checkpoint {
    variables: FxHashMap<Name, Option<Value>>,
    unwritten: FxHashMap<Name, Variable>,
    writes: Writes,
}

impl<'a> Scope<'a> {
    pub(super) fn new(memory: &'a Memory, draft: Draft) -> Self {
        let settings = memory.settings(&draft);
        Self {
            memory,
            draft,
            settings,
            variables: FxHashMap::default(),
            answers: Answers::default(),
            values: FxHashMap::default(),
            unwritten: FxHashMap::default(),
            holdings: FxHashMap::default(),
            programs: FxHashMap::default(),
        }
    }

    pub(super) fn options(&self) -> shell::Options {
        shell::Options { reading: self.settings.reading, limits: self.settings.limits }
    }

    pub(super) fn forget_lookups(&mut self) {
        self.values.clear();
        self.holdings.clear();
        self.programs.clear();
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

    pub(super) fn stored_definition(&self, name: &Name) -> Result<Option<Definition>> {
        self.draft
            .get(Section::Procedures, name.key())
            .map(|entry| decode_definition(name, &entry))
            .transpose()
    }

    pub(super) fn define(&mut self, definition: &Definition) -> Result<()> {
        sheets::refuse_if_taken(&self.draft, &definition.name)?;
        self.draft.set(Section::Procedures, definition.name.key(), Some(encode_definition(definition)));
        Ok(())
    }

    /// One statement of a line. Words after a roll are its comment, unless they name a statistic.
    pub(super) fn lower(
        &self,
        line: &shell::Parsed,
        index: usize,
        source: &Arc<Source>,
    ) -> Result<shell::Statement> {
        let is_statistic = |words: &str| matches!(sheets::statistic(&self.draft, words), Ok(Some(_)));
        let has_character = self.draft.get(Section::State, "character").is_some();
        line.statement(index, source, self.options(), has_character.then_some(&is_statistic as _))
    }

    pub(super) fn compile(&self, definition: Definition) -> Result<Program> {
        let source = Source::new(Origin::Procedure(definition.name.to_string()), definition.source);
        shell::procedure(
            &source,
            shell::Options { reading: definition.reading, limits: self.settings.limits },
        )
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
        names.order();
        names.dedup();
        names
    }

    /// The name that a slip, a wrong sigil or a missing part most likely stands for.
    pub(super) fn likely_name(&self, sigil: char, key: &str) -> Option<String> {
        let names = self.all_names();
        let in_namespace = format!(".{key}");
        let found = names
            .iter()
            .find(|name| name[1..] == *key)
            .or_else(|| names.iter().find(|name| name.ends_with(&in_namespace)))
            .or_else(|| {
                let mut inside = names.iter().filter(|name| name.starts_with(&format!("{sigil}{key}.")));
                inside.next().filter(|_| inside.next().is_none())
            });
        found.or_else(|| nearest(&format!("{sigil}{key}"), &names)).map(|name| excerpt(name).into_owned())
    }

    pub(super) fn unknown(&self, sigil: char, name: &Name) -> Error {
        let kind = if sigil == '$' { "variable" } else { "procedure" };
        let error = Error::new(
            Code::UnknownName,
            format!("there is no {kind} {sigil}{}", excerpt(&name.to_string())),
        );
        match (self.draft.fault(), self.likely_name(sigil, name.key())) {
            (Some(fault), _) => {
                error.with_help(format!("the stored names are out of reach: {}", fault.message()))
            }
            (None, _) if let Some(game) = games::saver_of(name).filter(|_| sigil == '$') => {
                error.with_help(format!("`.{game}` saves it, so roll that first"))
            }
            (None, Some(meant)) => error.with_help(format!("did you mean `{meant}`?")),
            (None, None)
                if let Some((count, sides)) = name.key().rsplit_once('d')
                    && sigil == '$'
                    && !count.is_empty()
                    && sides.parse::<u32>().is_ok() =>
            {
                error.with_help(format!(
                    "for a number of dice in a variable, write `(${})d{sides}`",
                    excerpt(count)
                ))
            }
            (None, None) => error.with_help("`list` shows the names"),
        }
    }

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
    pub(super) fn budget(&self, cancel: &Cancel) -> Budget {
        let room = limits::MEMORY_BYTES.saturating_sub(self.memory.retained.total());
        Budget::within(room).hosted_by(self.host()).cancelled_by(cancel)
    }

    pub(super) fn host(&self) -> &'a SharedHost {
        self.memory.files.host()
    }

    /// The limits of `odds` and `simulate`. The `timeout` runs from now.
    pub(super) fn timed_budget(&self, cancel: &Cancel) -> Budget {
        self.budget(cancel).with_timeout(self.settings.timeout)
    }

    pub(super) fn script_options(&self) -> shell::Options {
        shell::Options { reading: Reading::Each, ..self.options() }
    }

    /// A persistent variable, a statistic or a built-in list.
    fn lasting_value(&self, name: &Name) -> Result<Option<Value>> {
        match self.persistent(name)? {
            Some(variable) => Ok(Some(variable.value())),
            None => Ok(sheets::variable(&self.draft, name)?.or_else(|| games::variable(name))),
        }
    }

    fn look_up(&self, global: &Global) -> Result<Value> {
        match global {
            Global::Variable(name) => self.lasting_value(name)?.ok_or_else(|| self.unknown('$', name)),
            Global::Statistic(words) => match sheets::statistic(&self.draft, words)? {
                Some(value) => Ok(value),
                None => NoNames.global(global).map_err(|error| {
                    match self.likely_name('$', Name::new(words).key()) {
                        Some(meant) => error.with_help(format!("did you mean `{meant}`?")),
                        None => error
                            .with_help("a roll looks like `2d6+3`; `help` shows more")
                            .suggesting(words, shell::vocabulary::words()),
                    }
                }),
            },
        }
    }

    fn procedure(&self, name: &Name) -> Result<Program> {
        if let Some(definition) = self.stored_definition(name)? {
            return self.compile(definition);
        }
        if let Some(program) = sheets::procedure(&self.draft, name, self.settings.limits)? {
            return Ok(program);
        }
        self.compile(games::definition(name).ok_or_else(|| self.unknown('.', name))?)
            .map(games::refusing_dice)
    }
}

impl Names for Scope<'_> {
    fn global(&mut self, global: &Global) -> Result<Value> {
        if let Global::Variable(name) = global {
            let own = self.session_variable(name).cloned();
            if let Some(value) = own.or_else(|| self.unwritten.get(name).map(Variable::value)) {
                return Ok(value);
            }
        }
        // A failure is kept too: `$r.hits` fails as a variable each time before it is read as a field.
        self.values.get(global).cloned().unwrap_or_else(|| {
            let found = self.look_up(global);
            self.values.insert(global.clone(), found.clone());
            found
        })
    }

    fn find(&mut self, global: &Global) -> Option<Value> {
        match global {
            Global::Variable(name)
                if self.session_variable(name).is_none() && !self.values.contains_key(global) =>
            {
                self.lasting_value(name).ok()?
            }
            _ => self.global(global).ok(),
        }
    }

    fn holding(&mut self, name: &Name) -> Holding {
        if self.session_variable(name).is_some() {
            return Holding::Plain;
        }
        self.unwritten.get(name).map(Variable::holding).unwrap_or_else(|| {
            let read = || {
                Variable::read(&self.draft, name)
                    .unwrap_or_default()
                    .map_or(Holding::Plain, |it| it.holding())
            };
            *self.holdings.entry(name.clone()).or_insert_with(read)
        })
    }

    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>> {
        if let Some(program) = self.programs.get(callee) {
            return Ok(program.clone());
        }
        let program = Arc::new(match callee {
            // Its attributes may change from one call to the next.
            Callee::Macro(line) => return self.expand(line, None),
            Callee::Procedure(name) => self.procedure(name)?,
            Callee::Check(words) => sheets::check(&self.draft, words, self.settings.limits)?,
            Callee::File(words) => self.file_as_program(words)?,
        });
        self.programs.insert(callee.clone(), program.clone());
        Ok(program)
    }

    fn dry_run(&mut self, command: &Command) -> Result<()> {
        let refuse =
            |what: &str| Err(Error::new(Code::NoOdds, format!("there are no odds of a roll that {what}")));
        match command {
            Command::Define(definition) => {
                let is_in_use = self.programs.get(&Callee::Procedure(definition.name.clone()));
                if is_in_use.is_some_and(|program| program.source.text != definition.source) {
                    return refuse("defines a procedure again after calling it");
                }
                self.define(definition)
            }
            Command::Verb(CommandVerb("list" | "show" | "help" | "stack" | "counter" | "deck"), _) => Ok(()),
            // Only `modifier` changes what a text means, and a script's own is read as it is compiled.
            Command::Verb(CommandVerb("set"), words)
                if words.iter().all(|word| !word.text.eq_ignore_ascii_case("modifier")) =>
            {
                Ok(())
            }
            Command::Verb(..) | Command::Rolling(..) => {
                refuse("changes names, characters or files on the way")
            }
        }
    }
}
