//! Changing variables: `save`, `let`, `+=`, `-=`, and drawing from a deck.

use super::sheets;
use super::stage::Stage;
use super::verbs::brief;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Lifetime, Namespaces, rules};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::{Assigned, Change};
use crate::tracker::Variable;
use crate::transcript::words_of_change;
use crate::value::Value;

/// A longer list is cut short in the line that tells of its change.
const MOST_SHOWN: usize = 100;

impl Stage<'_> {
    pub(super) fn save(&mut self, name: &Name, lifetime: Lifetime, value: &Value) -> Result<Assigned> {
        let mut remark = Styled::default();
        let name = &self.scope.through_variable(name).unwrap_or_else(|| name.clone());
        let is_first = !self.scope.variables.contains_key(name);
        if is_first || value.as_creature().is_some() {
            self.scope.forget_meanings();
        }
        if is_first {
            self.scope.refuse_if_taken(name)?;
            if self.scope.session_variable(name).is_none() {
                self.effects.hidden.extend(self.what_is_hidden(name, lifetime));
            }
        }
        if lifetime == Lifetime::Persistent {
            let variable = match self.scope.take_persistent(name).unwrap_or_default() {
                Some(Variable::Counter(counter)) => {
                    let level = rules::counter_level(name, counter.bounds, value)?;
                    if value.to_number()? != level {
                        remark.push(Role::Faint, format_args!(" ({} rounded down)", value.total()?));
                    }
                    Variable::Counter(counter.nearest(level))
                }
                Some(Variable::Deck(_)) => return Err(rules::replaces_deck(name)),
                Some(Variable::Plain(earlier)) if earlier != *value => {
                    remark.push(Role::Faint, format_args!(" (replaced {})", brief(&earlier)));
                    Variable::Plain(value.clone())
                }
                _ => Variable::Plain(value.clone()),
            };
            if variable.level().is_some() {
                self.status(name, &variable);
            }
            self.scope.unwritten.insert(name.clone(), variable);
        }
        self.scope.variables.insert(name.clone(), (lifetime == Lifetime::Run).then(|| value.clone()));
        Ok(Assigned { name: name.clone(), report: (lifetime == Lifetime::Persistent).then_some(remark) })
    }

    /// What saving `name` puts out of sight, and how to change that instead.
    fn what_is_hidden(&self, name: &Name, lifetime: Lifetime) -> Option<String> {
        if lifetime != Lifetime::Run || !self.scope.has_stored_variable(name) {
            return self.what_a_new_name_hides(name);
        }
        // Outside the interactive shell the reply stays bare, since a program may be matching its words.
        self.scope.memory.is_interactive.then(|| {
            format!("this hides the persistent ${name} until you leave; `save persist` changes that one")
        })
    }

    /// The active character's statistic or variable that `name` has stood for so far.
    pub(super) fn what_a_new_name_hides(&self, name: &Name) -> Option<String> {
        if let Some(real) = self.scope.alias(name) {
            return Some(format!("this hides ${real}; write that name to change it"));
        }
        let statistic = sheets::variable(&self.scope.draft, name).ok()?;
        statistic.map(|_| {
            format!("this hides the character's statistic ${name}; `character set` changes that one")
        })
    }

    /// Puts the outcome of `+=`, `-=` or a draw where the variable lives.
    pub(super) fn apply_change(&mut self, name: &Name, change: &Change, value: &Value) -> Result<Assigned> {
        let name = self.scope.real_name(name);
        if self.scope.session_variable(&name).is_some() {
            self.scope.variables.insert(name.clone(), Some(value.clone()));
            return Ok(Assigned::unstored(name));
        }
        let report = match self.scope.take_persistent(&name)? {
            Some(variable) => self.update_persistent(&name, variable, change, value)?,
            None => self.update_statistic(&name, value)?,
        };
        Ok(Assigned { name, report: Some(report) })
    }

    fn update_persistent(
        &mut self,
        name: &Name,
        mut variable: Variable,
        change: &Change,
        value: &Value,
    ) -> Result<Styled> {
        let remark = variable.change(change, value)?;
        let mut said;
        if variable.level().is_some() {
            said = self.status(name, &variable);
            said.push(Role::Faint, remark);
        } else {
            said = words_of_change(name, matches!(change, Change::Miss));
            match value {
                Value::List(list) if list.iter().len() > MOST_SHOWN => said.push(Role::Total, brief(value)),
                _ => said.push(Role::Total, value),
            };
        }
        self.scope.unwritten.insert(name.clone(), variable);
        Ok(said)
    }

    fn update_statistic(&mut self, name: &Name, value: &Value) -> Result<Styled> {
        let changed = self.sheets().set_statistic(name, value)?;
        self.scope.forget_lookups();
        changed.ok_or_else(|| {
            let is_derived = self.scope.derived_value(name).is_some();
            let name = excerpt(name.key());
            if is_derived {
                return Error::new(Code::NameTaken, format!("${name} is no variable, so it cannot change"))
                    .with_help(match name.strip_suffix(".full") {
                        Some(counter) => format!("`counter {counter} N` changes the full value"),
                        None => "name one of a creature's variables, as in `$goblin1.hp -= 3`".to_owned(),
                    });
            }
            Error::new(Code::NameTaken, format!("${name} is built in, and cannot change"))
                .with_help(format!("`deck NAME ${name}` makes a deck of your own from it"))
        })
    }

    /// Writes a persistent variable into the draft.
    pub(super) fn store(&mut self, name: &Name, variable: &Variable) -> Result<()> {
        self.storing.reserve(variable.bytes_to_store())?;
        variable.write(&mut self.scope.draft, name);
        Ok(())
    }

    /// `hp 36/44`. A JSON reply gets it as a field.
    pub(super) fn status(&mut self, name: &Name, variable: &Variable) -> Styled {
        self.effects.tracked.insert(name.key().to_owned(), variable.status_as_json(name));
        variable.status(name)
    }
}
