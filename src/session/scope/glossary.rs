//! What the reader of a line and the checker ask of the session.

use std::sync::Arc;

use super::Scope;
use crate::check::{self, StackTop};
use crate::error::Result;
use crate::games;
use crate::ir::{Callee, Definition, Global, Names, Namespaces, Program, as_field};
use crate::name::Name;
use crate::session::{SettingInfo, sheets};
use crate::spelling::Spelling;
use crate::syntax::dialects::Dialect;
use crate::syntax::shell::{Glossary, Meanings, purposes, vocabulary};
use crate::value::Value;

impl Glossary for Scope<'_> {
    fn dialect(&self) -> Option<Dialect> {
        self.settings.dialect
    }

    fn meanings(&self, words: &str) -> Meanings {
        let is_statistic = matches!(sheets::statistic(&self.draft, words), Ok(Some(_)));
        let Some(name) = Name::parse(words) else { return Meanings { is_statistic, ..Meanings::default() } };
        let procedure = self.real_procedure(&name);
        let real = self.real_name(&name);
        let is_procedure = self.has_stored_procedure(&procedure)
            || !self.is_readable(&real) && self.inherited(&name).is_some()
            || games::definition(&name).is_some()
            || (!is_statistic
                && matches!(sheets::procedure(&self.draft, &name, self.settings.limits), Ok(Some(_))));
        let is_stored = self.has_stored_variable(&real);
        // A statistic has a variable of the same name, and a namespace of variables may also have a procedure.
        let is_variable =
            self.has_variable(&real) || (!is_statistic && !is_procedure && self.has_value(name));
        let is_counter = is_stored && self.full_value(&real.child("full")).is_some();
        Meanings { is_variable, is_stored, is_counter, is_procedure, is_statistic }
    }

    fn meanings_for(&self, owner: &Name, word: &Name) -> Meanings {
        let member = self.group(owner).and_then(|members| members.into_iter().next());
        let own = member.map_or_else(|| owner.clone(), |it| it.name).child(word.key());
        let is_own = self.owner_of(&own).is_some() || self.is_variable_or_full(&own);
        let meanings = if is_own { self.meanings(own.key()) } else { Meanings::default() };
        // Any other word may be a value that the owner gets later, but not one of the language, such as `d20`.
        let is_of_language =
            Spelling::PLAIN.starts_die(word.key()) || vocabulary::words().any(|it| it == word.key());
        Meanings {
            is_variable: meanings.is_variable && (!is_of_language || self.is_readable(&own)),
            ..meanings
        }
    }

    fn is_field(&self, name: &str) -> bool {
        Name::parse(name).is_some_and(|name| {
            let is_of_creature = name.owner().is_some_and(|it| {
                self.is_creature(&it) || self.group(&it).is_some() || self.held_creature(&it).is_some()
            });
            !self.has_variable(&name) && !is_of_creature && self.is_of_record(&name)
        })
    }

    fn saved_as(&self, name: Name) -> Result<Name> {
        self.refuse_if_taken(&name)?;
        Ok(self.alias(&name).filter(|own| self.has_variable(own)).unwrap_or(name))
    }

    fn may_take_arguments(&self, procedure: &str) -> bool {
        let program = self.clone().program(&Callee::Procedure(Name::new(procedure.trim_start_matches('.'))));
        !program.is_ok_and(|program| program.parameters.is_empty())
    }

    fn likely(&self, word: &str) -> Option<String> {
        if word == "_" {
            return Some("$_".to_owned());
        }
        let word = Name::parse(word)?;
        let key = word.key();
        let game = || games::names().find(|game| game.split('.').next() == Some(key));
        match SettingInfo::named(key) {
            Some(setting) => Some(format!("set {}", setting.name)),
            None => game().map(|game| format!(".{game}")).or_else(|| {
                // `damage` is more likely about hit points than a slip for `.dnd.damage`.
                let is_game = |name: &String| games::definition(&Name::new(&name[1..])).is_some();
                self.likely_name('$', key)
                    .or_else(|| self.likely_name('.', key))
                    .filter(|name| name[1..] != *key && (!is_game(name) || purposes::find(key).is_none()))
            }),
        }
    }
}

impl Scope<'_> {
    /// Whether `$name` can be read, if only as a field.
    fn has_value(&self, name: Name) -> bool {
        self.is_of_record(&name) || self.clone().find(&Global::Variable(name)).is_some()
    }

    /// Whether what stands before the last dot of `name` holds a record, or a list of them.
    fn is_of_record(&self, name: &Name) -> bool {
        let record = as_field(name).and_then(|(record, _)| self.clone().find(&Global::Variable(record)));
        record.is_some_and(|it| matches!(it.into_list().iter().next(), None | Some(Value::Record(_))))
    }
}

impl check::Context for Scope<'_> {
    fn compile(&mut self, definition: &Definition) -> Result<Arc<Program>> {
        Scope::compile(self, definition.clone()).map(Arc::new)
    }

    fn stack(&self) -> Option<StackTop> {
        let stack = &self.memory.stack;
        let (above, list) = stack.top_list().unzip();
        Some(StackTop {
            top: stack.entries().next().map(|entry| entry.value.clone()),
            list: list.cloned(),
            has_roll_above_list: stack.entries().take(above.unwrap_or(0)).any(|entry| entry.is_roll),
        })
    }
}
