//! Changing variables: `save`, `let`, `+=`, `-=`, and drawing from a deck.

use super::sheets;
use super::stage::Stage;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Lifetime, rules};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Change;
use crate::store::Section;
use crate::tracker::Variable;
use crate::value::Value;

impl Stage<'_> {
    pub(super) fn save(&mut self, name: &Name, lifetime: Lifetime, value: &Value) -> Result<()> {
        if !self.scope.variables.contains_key(name) {
            sheets::refuse_if_taken(&self.scope.draft, name)?;
            if self.scope.session_variable(name).is_none() {
                self.effects.hidden.extend(self.what_is_hidden(name, lifetime));
            }
        }
        if lifetime == Lifetime::Persistent {
            let variable = match self.scope.take_persistent(name).unwrap_or_default() {
                Some(tracked @ (Variable::Counter(_) | Variable::Deck(_))) => set_to(name, &tracked, value)?,
                _ => Variable::Plain(value.clone()),
            };
            self.scope.unwritten.insert(name.clone(), variable);
        }
        self.scope.variables.insert(name.clone(), (lifetime == Lifetime::Run).then(|| value.clone()));
        Ok(())
    }

    /// What saving `name` puts out of sight, and how to change that instead.
    fn what_is_hidden(&self, name: &Name, lifetime: Lifetime) -> Option<String> {
        let stored = self.scope.draft.get(Section::Variables, name.key());
        match stored.filter(|_| lifetime == Lifetime::Run).map(|entry| Variable::decode(&entry)) {
            Some(Ok(Variable::Counter(_))) => {
                Some(format!("this hides the counter ${name} until you leave; `save persist` sets that one"))
            }
            Some(Ok(Variable::Deck(_))) => {
                Some(format!("this hides the deck ${name} until you leave; `undo` brings it back"))
            }
            // Outside the interactive shell the reply stays bare, since a program may be matching its words.
            Some(_) if !self.scope.memory.is_interactive => None,
            Some(_) => Some(format!(
                "this hides the persistent ${name} until you leave; `save persist` changes that one"
            )),
            None => sheets::variable(&self.scope.draft, name).ok()?.map(|_| {
                format!("this hides the character's statistic ${name}; `character set` changes that one")
            }),
        }
    }

    /// Stores the outcome of `+=`, `-=` or a draw where the variable lives. Gives what to print after it.
    pub(super) fn apply_change(&mut self, name: &Name, change: &Change, value: &Value) -> Result<Styled> {
        if self.scope.session_variable(name).is_some() {
            self.scope.variables.insert(name.clone(), Some(value.clone()));
            return Ok(Styled::default());
        }
        let Some(mut variable) = self.scope.take_persistent(name)? else {
            return self.update_statistic(name, value);
        };
        let remark = variable.change(change, value)?;
        let mut said = Styled::default();
        if variable.level().is_some() {
            said.append(&self.status(name, &variable)).push(Role::Faint, remark);
        }
        self.scope.unwritten.insert(name.clone(), variable);
        Ok(said)
    }

    fn update_statistic(&mut self, name: &Name, value: &Value) -> Result<Styled> {
        let changed = self.set_statistic(name, value)?;
        self.scope.forget_lookups();
        changed.ok_or_else(|| {
            let name = excerpt(name.key());
            Error::new(Code::NameTaken, format!("${name} is built in, and cannot change"))
                .with_help(format!("`deck NAME ${name}` makes a deck of your own from it"))
        })
    }

    /// Writes a persistent variable into the draft.
    pub(super) fn store(&mut self, name: &Name, variable: &Variable) -> Result<()> {
        self.storing.reserve(variable.bytes_to_store())?;
        self.scope.draft.set(Section::Variables, name.key(), Some(variable.encode()));
        Ok(())
    }

    /// `hp 36/44`. A JSON reply gets it as a field.
    pub(super) fn status(&mut self, name: &Name, variable: &Variable) -> Styled {
        self.effects.tracked.insert(name.key().to_owned(), variable.status_as_json(name));
        variable.status(name)
    }
}

/// `save persist` sets a counter within its range, so that it stays a counter.
fn set_to(name: &Name, tracked: &Variable, value: &Value) -> Result<Variable> {
    let Variable::Counter(counter) = tracked else { return Err(rules::replaces_deck(name)) };
    let wanted = value.to_number().ok().filter(|&wanted| counter.nearest(wanted).left == wanted);
    wanted
        .map(|wanted| Variable::Counter(counter.nearest(wanted)))
        .ok_or_else(|| rules::outside_counter(name, counter.full))
}
