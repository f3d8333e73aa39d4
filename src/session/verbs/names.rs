//! `show`, `edit` and `forget`.

use crate::error::{Code, Error, Result, excerpt};
use crate::games;
use crate::ir::{Callee, Global, Names, Namespaces, Word, as_field};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::session::stage::Stage;
use crate::session::{Flow, sheets};
use crate::store::Section;
use crate::tracker::Variable;
use crate::tracker::initiative::Initiative;
use crate::value::Value;

pub(super) enum Target {
    Procedure(Name),
    Variable(Name),
}

impl Stage<'_> {
    /// What a word names. Without a sigil, it is whichever exists.
    pub(super) fn target(&self, word: &Word, name: Name) -> Result<Target> {
        let is_stored = |section| self.scope.draft.has(section, name.key());
        let is_variable = is_stored(Section::Variables) || self.scope.session_variable(&name).is_some();
        let stands_for_one =
            || self.scope.alias(&name).is_some() || self.scope.derived_value(&name).is_some();
        match word.text.chars().next() {
            Some('$') => Ok(Target::Variable(name)),
            Some('.') => Ok(Target::Procedure(name)),
            _ if is_variable && is_stored(Section::Procedures) => {
                let name = excerpt(name.key());
                Err(Error::new(Code::Ambiguous, format!("there are both .{name} and ${name}"))
                    .with_help("write the `.` or the `$`"))
            }
            _ if is_variable || (!is_stored(Section::Procedures) && stands_for_one()) => {
                Ok(Target::Variable(name))
            }
            _ => Ok(Target::Procedure(name)),
        }
    }

    pub(super) fn show(&mut self, target: Target) -> Result<Styled> {
        match target {
            Target::Variable(name) => {
                let name = self.scope.real_name(&name);
                let value = self.scope.global(&Global::Variable(name.clone())).or_else(|unknown| {
                    let (record, field) = as_field(&name).ok_or_else(|| unknown.clone())?;
                    match self.scope.global(&Global::Variable(record)) {
                        Ok(record @ Value::Record(_)) => record.field(&field),
                        _ => Err(unknown),
                    }
                })?;
                if value.as_creature().as_ref() == Some(&name) {
                    return self.show_creature(&name);
                }
                Ok(match self.scope.persistent(&name) {
                    _ if self.scope.session_variable(&name).is_some() => Styled::of(Role::Text, value),
                    Ok(Some(counter @ Variable::Counter(_))) => self.status(&name, &counter),
                    Ok(Some(deck @ Variable::Deck(_))) => {
                        let mut shown = self.status(&name, &deck);
                        shown.plain(": ").push(Role::Text, value);
                        shown
                    }
                    _ => Styled::of(Role::Text, value),
                })
            }
            Target::Procedure(name) => {
                match self.scope.stored_definition(&self.scope.real_procedure(&name))? {
                    Some(definition) if definition.reading != self.scope.settings.reading => {
                        let mut shown = Styled::of(
                            Role::Faint,
                            format_args!("# defined under `modifier {}`", definition.reading.name()),
                        );
                        shown.new_line().push(Role::Text, definition.source);
                        Ok(shown)
                    }
                    Some(definition) => Ok(Styled::of(Role::Text, definition.source)),
                    None => {
                        Ok(Styled::of(Role::Text, &self.scope.program(&Callee::Procedure(name))?.source.text))
                    }
                }
            }
        }
    }

    /// A character's sheet, or another creature's names and notes.
    fn show_creature(&mut self, name: &Name) -> Result<Styled> {
        let mut shown = match self.scope.is_character(name) {
            true => self.sheets().show(name.key())?,
            false => self.list(Some(name.clone()))?,
        };
        let order = Initiative::read(&self.scope.draft).unwrap_or_default();
        let notes = order.position(name).map(|position| order.order()[position].notes_as_text());
        if let Some(notes) = notes.ok().filter(|notes| !notes.is_empty()) {
            shown.new_line().push(Role::Heading, "Notes").plain("  ").push(Role::Text, notes);
        }
        Ok(shown)
    }

    /// A built-in game's source can be edited too, which makes a procedure of the user's own.
    pub(super) fn edit(&mut self, target: Target) -> Result<Styled> {
        let name = match target {
            Target::Procedure(name) => self.scope.real_procedure(&name),
            Target::Variable(name) => {
                return Err(Error::new(
                    Code::Arguments,
                    format!("${} is a variable, and `edit` takes a procedure", excerpt(name.key())),
                )
                .with_help("`save`, `+=` and `-=` change a variable"));
            }
        };
        let Some(definition) = self.scope.stored_definition(&name)?.or_else(|| games::definition(&name))
        else {
            self.scope.program(&Callee::Procedure(name.clone()))?;
            return Err(Error::new(
                Code::NameTaken,
                format!(".{} is a roll of a character's template", excerpt(name.key())),
            )
            .with_help("`template export` writes the template to a file that you can change"));
        };
        self.scope.allow_files("edit")?;
        if !self.listener.can_edit() {
            return Err(Error::new(Code::Forbidden, "`edit` needs the interactive shell")
                .with_help("`show` prints the source, and `define` stores it again"));
        }
        let (old, new) = (definition.reading, self.scope.settings.reading);
        self.effects.editing = Some((name.clone(), self.scope.draft.get(Section::Procedures, name.key())));
        self.effects.flow = Flow::Edit(definition.source);
        let warning = format!(
            "# defined under `modifier {}`; it will be stored under `modifier {}`",
            old.name(),
            new.name()
        );
        Ok(Styled::of(Role::Faint, if old == new { "" } else { &warning }))
    }

    pub(super) fn forget(&mut self, targets: Vec<Target>) -> Result<Styled> {
        let mut said = Styled::default();
        for target in targets {
            let (sigil, section, name) = match target {
                Target::Procedure(name) => ('.', Section::Procedures, name),
                Target::Variable(name) => ('$', Section::Variables, name),
            };
            let is_stored = self.scope.draft.has(section, name.key());
            let is_own = section == Section::Variables && self.scope.session_variable(&name).is_some();
            if !is_stored && !is_own {
                sheets::refuse_if_taken(&self.scope.draft, &name)?;
                return Err(match games::definition(&name).filter(|_| section == Section::Procedures) {
                    Some(_) => Error::new(Code::NameTaken, format!(".{name} is built in"))
                        .with_help("define your own in its place"),
                    None if sigil == '$' && self.scope.is_creature(&name) => {
                        self.no_variable_to_forget(&name)
                    }
                    None => self.scope.unknown(sigil, &name),
                });
            }
            if is_stored {
                self.scope.draft.set(section, name.key(), None);
            }
            if is_stored && section == Section::Variables {
                Initiative::release(&mut self.scope.draft, &name);
            }
            said.new_line().push(Role::Name, format_args!("{sigil}{name}")).plain(" forgotten");
            if is_own {
                said.plain(if is_stored { ", with the persistent one that it hid" } else { "" });
                self.scope.variables.insert(name, None);
            }
        }
        Ok(said)
    }

    fn no_variable_to_forget(&self, creature: &Name) -> Error {
        let who = excerpt(creature.key());
        let help = if Initiative::read(&self.scope.draft).is_ok_and(|order| order.has(creature)) {
            format!("`init remove {who}` takes it out of the order")
        } else if self.scope.is_character(creature) {
            format!("`character forget {who}` removes the character")
        } else {
            format!("`list {who}` shows the names in it, which `forget` takes")
        };
        Error::new(Code::UnknownName, format!("${who} is a namespace, and no variable")).with_help(help)
    }
}
