//! What a name stands for, and the error if it stands for nothing.

use std::sync::Arc;

use super::Scope;
use crate::error::{Code, Error, Result, excerpt, nearest};
use crate::games;
use crate::ir::{
    Callee, Command, CommandVerb, Global, Holding, Names, Namespaces, NoNames, Program, TableView,
};
use crate::name::Name;
use crate::session::sheets;
use crate::store::Draft;
use crate::syntax::shell;
use crate::tracker::Variable;
use crate::value::Value;

impl Scope<'_> {
    /// A persistent variable, a statistic or a built-in list.
    fn lasting_value(&self, name: &Name) -> Result<Option<Value>> {
        match self.persistent(name)? {
            Some(variable) => Ok(Some(variable.value())),
            None if name.owner().is_none() => self.statistic(|draft| sheets::variable(draft, name)),
            None => Ok(sheets::variable(&self.draft, name)?.or_else(|| games::variable(name))),
        }
    }

    /// The value of a variable, or of whatever else its name stands for.
    fn variable(&mut self, name: &Name) -> Result<Option<Value>> {
        if let Some(value) = self.own_value(name)? {
            return Ok(Some(value));
        }
        if self.cache.looked_up.contains_key(&Global::Variable(name.clone())) {
            return Ok(None);
        }
        Ok(match self.alias(name) {
            Some(real) => self.own_value(&real)?.or_else(|| self.derived_value(&real)),
            None => self.derived_value(name),
        })
    }

    /// The value under this very name.
    fn own_value(&mut self, name: &Name) -> Result<Option<Value>> {
        let own = self.session_variable(name).cloned();
        if let Some(value) = own.or_else(|| self.unwritten.get(name).map(Variable::value)) {
            return Ok(Some(value));
        }
        self.cache.values.get(name).cloned().unwrap_or_else(|| {
            let found = self.lasting_value(name);
            self.cache.values.insert(name.clone(), found.clone());
            found
        })
    }

    /// A statistic, or the error for a variable that is not there.
    fn look_up(&self, global: &Global) -> Result<Value> {
        match global {
            Global::Variable(name) => Err(self.unknown('$', &self.real_name(name))),
            Global::Statistic(words) => match self.statistic(|draft| sheets::statistic(draft, words))? {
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
            return self.with_names_of_owner(name, self.compile_once(definition)?);
        }
        let read = |draft: &Draft| sheets::procedure(draft, name, self.settings.limits);
        if let Some(roll) = read(&self.draft)? {
            return self.sheet_roll(roll, |draft| read(draft).ok().filter(|_| name.owner().is_none())?);
        }
        if let Some(program) = self.inherited(name) {
            return self.with_names_of_owner(name, program);
        }
        self.compile_once(games::definition(name).ok_or_else(|| self.unknown('.', name))?)
            .map(games::refusing_dice)
    }

    /// The name that a slip, a wrong sigil or a missing part most likely stands for.
    pub(super) fn likely_name(&self, sigil: char, key: &str) -> Option<String> {
        if let Some((counter, "max" | "maximum")) = key.rsplit_once('.')
            && self.derived_value(&Name::new(counter).child("full")).is_some()
        {
            return Some(format!("${}.full", excerpt(counter)));
        }
        let built_in = games::variable_names().map(|name| format!("${name}"));
        let names = Vec::from_iter(self.all_names().into_iter().chain(built_in));
        let in_namespace = format!(".{key}");
        let found = names
            .iter()
            .find(|name| name[1..] == *key)
            .or_else(|| names.iter().find(|name| name.ends_with(&in_namespace)))
            .or_else(|| {
                let mut inside = names.iter().filter(|name| name.starts_with(&format!("{sigil}{key}.")));
                inside.next().filter(|_| inside.next().is_none())
            });
        // A whole word comes before part of one: `wis` is more likely `wis_mod` than `wisdom`.
        let longer = names
            .iter()
            .filter(|name| key.len() >= 3 && name[1..].starts_with(key) && !name[1..].contains('.'))
            .min_by_key(|name| (!name[1 + key.len()..].starts_with('_'), name.len()));
        found
            .or_else(|| nearest(&format!("{sigil}{key}"), &names))
            .or(longer.filter(|name| name.starts_with(sigil)))
            .map(|name| excerpt(name).into_owned())
    }

    pub(in crate::session) fn unknown(&self, sigil: char, name: &Name) -> Error {
        if let Some(error) = self.unknown_of_creature(name).filter(|_| sigil == '$') {
            return error;
        }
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
            (None, Some(meant)) if meant.strip_prefix('.') == Some(name.key()) && sigil == '$' => error.with_help(format!(
                "did you mean `{meant}`? That is a procedure; `save persist` and `counter` make a value that can change"
            )),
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
}

impl Names for Scope<'_> {
    fn global(&mut self, global: &Global) -> Result<Value> {
        if let Global::Variable(name) = global
            && let Some(value) = self.variable(name)?
        {
            return Ok(value);
        }
        // A failure is kept too: `$r.hits` fails as a variable each time before it is read as a field.
        self.cache.looked_up.get(global).cloned().unwrap_or_else(|| {
            let found = self.look_up(global);
            self.cache.looked_up.insert(global.clone(), found.clone());
            found
        })
    }

    fn find(&mut self, global: &Global) -> Option<Value> {
        match global {
            Global::Variable(name) => self.variable(name).ok()?,
            Global::Statistic(_) => self.global(global).ok(),
        }
    }

    fn namespaces(&self) -> Option<&dyn Namespaces> {
        Some(self)
    }

    fn holding(&mut self, name: &Name) -> Holding {
        let name = &self.real_name(name);
        if self.session_variable(name).is_some() {
            return Holding::Plain;
        }
        self.unwritten.get(name).map(Variable::holding).unwrap_or_else(|| {
            let read = || {
                Variable::read(&self.draft, name)
                    .unwrap_or_default()
                    .map_or(Holding::Plain, |it| it.holding())
            };
            *self.cache.holdings.entry(name.clone()).or_insert_with(read)
        })
    }

    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>> {
        if let Some(program) = self.cache.programs.get(callee) {
            return Ok(program.clone());
        }
        let program = match callee {
            // Its attributes may change from one call to the next.
            Callee::Macro(line) => return self.expand(line, None),
            Callee::Checked(link) => link.resolve(self.program(&link.callee)?),
            Callee::Procedure(name) => self.procedure(&self.real_procedure(name))?.into(),
            Callee::Check(words) => {
                let read = |draft: &Draft| sheets::check(draft, words, self.settings.limits);
                self.sheet_roll(read(&self.draft)?, |draft| read(draft).ok())?.into()
            }
            Callee::Table(view) => self
                .table_view(&TableView { table: self.real_procedure(&view.table), ..TableView::clone(view) })?
                .into(),
            Callee::File(words) => self.file_as_program(words)?.into(),
        };
        self.cache.programs.insert(callee.clone(), program.clone());
        Ok(program)
    }

    fn dry_run(&mut self, command: &Command) -> Result<()> {
        let refuse =
            |what: &str| Err(Error::new(Code::NoOdds, format!("there are no odds of a roll that {what}")));
        match command {
            Command::Define(definition) => {
                let is_in_use = self.cache.programs.get(&Callee::Procedure(definition.name.clone()));
                if is_in_use.is_some_and(|program| program.source.text != definition.source) {
                    return refuse("defines a procedure again after calling it");
                }
                self.define(definition).map(drop)
            }
            Command::Verb(CommandVerb("list" | "show" | "help" | "stack" | "counter" | "deck"), ..) => Ok(()),
            // Only `modifier` changes what a text means, and a script's own is read as it is compiled.
            Command::Verb(CommandVerb("set"), words, _)
                if words.iter().all(|word| !word.text.eq_ignore_ascii_case("modifier")) =>
            {
                Ok(())
            }
            Command::Verb(..) => refuse("changes names, characters or files on the way"),
        }
    }
}
