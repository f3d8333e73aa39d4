//! `list`, `show`, `edit` and `forget`.

use rustc_hash::FxHashSet;

use super::brief;
use crate::check;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Global, Names, Namespaces, Word, as_field};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::session::stage::Stage;
use crate::session::{Flow, games, sheets};
use crate::store::Section;
use crate::tracker::Variable;
use crate::tracker::initiative::Initiative;
use crate::value::Value;

/// More of the characters' names than this would bury the user's own in a plain `list`.
const MOST_OF_SHEETS: usize = 60;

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

    pub(super) fn list(&mut self, namespace: Option<Name>) -> Result<Styled> {
        self.scope.draft.readable()?;
        let mut names = self.scope.all_names();
        let mut of_sheets = FxHashSet::from_iter(sheets::names(&self.scope.draft));
        of_sheets.retain(|spelled| !self.is_own_name(spelled));
        let folds_sheets = namespace.is_none() && of_sheets.len() > MOST_OF_SHEETS;
        names.retain(|spelled| !(folds_sheets && of_sheets.contains(spelled)));
        let mut rows = Vec::new();
        for spelled in names {
            let name = Name::new(&spelled[1..]);
            if namespace.as_ref().is_some_and(|namespace| !name.is_within(namespace)) {
                continue;
            }
            let description = match spelled.starts_with('$') {
                true => Some(self.describe_variable(name)),
                false => self.describe_procedure(&name, namespace.is_some()),
            };
            rows.extend(description.map(|description| (spelled, description)));
        }
        let width = rows.iter().map(|(name, _)| name.chars().count().min(30)).max().unwrap_or(0);
        let mut listing = Styled::default();
        for (name, (text, remark)) in rows {
            listing
                .new_line()
                .push(Role::Name, format_args!("{name:width$}"))
                .plain("  ")
                .push(Role::Text, text)
                .push(Role::Faint, remark);
        }
        if folds_sheets {
            let lists =
                self.scope.draft.keys(Section::Characters).into_iter().map(|key| format!("`list {key}`"));
            let lists = Vec::from_iter(lists).join(", ");
            listing.new_line().push(Role::Faint, format_args!("Characters' statistics and rolls: {lists}"));
        }
        Ok(match namespace {
            _ if !listing.is_empty() => listing,
            Some(namespace) => Styled::of(Role::Text, format_args!("There are no names in {namespace}")),
            None => Styled::of(
                Role::Plain,
                "There are no names yet: `save` and `define` make them, and `help games` lists the built-in ones",
            ),
        })
    }

    /// Whether the user has saved or defined a name, given with its sigil.
    fn is_own_name(&self, spelled: &str) -> bool {
        let is_stored = |section| self.scope.draft.has(section, &spelled[1..]);
        match spelled.strip_prefix('$') {
            Some(key) => {
                is_stored(Section::Variables) || self.scope.session_variable(&Name::new(key)).is_some()
            }
            None => is_stored(Section::Procedures),
        }
    }

    fn describe_variable(&mut self, name: Name) -> (String, &'static str) {
        let is_stored = self.scope.draft.has(Section::Variables, name.key());
        let remark = match (self.scope.session_variable(&name).is_some(), is_stored) {
            (true, true) => "  (hides a persistent one)",
            (true, false) => "",
            (false, true)
                if let Ok(Some(variable)) = self.scope.persistent(&name)
                    && let Some((left, full)) = variable.level() =>
            {
                let is_deck = matches!(variable, Variable::Deck(_));
                return (format!("{left} of {full}"), if is_deck { "  (deck)" } else { "  (counter)" });
            }
            (false, true) => "  (persistent)",
            (false, false) => "  (character)",
        };
        self.scope
            .global(&Global::Variable(name))
            .map_or((String::new(), "(cannot be read)"), |value| (brief(&value), remark))
    }

    fn describe_procedure(&self, name: &Name, with_games: bool) -> Option<(String, &'static str)> {
        match self.scope.stored_definition(name) {
            Ok(Some(definition)) => {
                let words: Vec<_> = definition.source.split_whitespace().skip(1).take(80).collect();
                let text = words.join(" ");
                let body = text.trim_start_matches(|c| Name::is_letter(c) || "$.".contains(c)).trim_start();
                let is_refused =
                    self.scope.compile_once(definition.clone()).and_then(check::procedure).is_err();
                Some((
                    excerpt(body).into_owned(),
                    if is_refused { "  (needs a fix: call it to see which)" } else { "" },
                ))
            }
            Ok(None) if games::definition(name).is_some() => {
                with_games.then_some((String::new(), "(built in)"))
            }
            Ok(None) => {
                let roll =
                    sheets::procedure(&self.scope.draft, name, self.scope.settings.limits).ok().flatten();
                Some((
                    roll.map(|roll| excerpt(&roll.source.text).into_owned()).unwrap_or_default(),
                    "  (character)",
                ))
            }
            Err(_) => Some((String::new(), "(cannot be read)")),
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
        let mut shown = match self.scope.draft.has(Section::Characters, name.key()) {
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
        } else if self.scope.draft.has(Section::Characters, creature.key()) {
            format!("`character forget {who}` removes the character")
        } else {
            format!("`list {who}` shows the names in it, which `forget` takes")
        };
        Error::new(Code::UnknownName, format!("${who} is a namespace, and no variable")).with_help(help)
    }
}
