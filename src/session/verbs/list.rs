//! `list`.

use rustc_hash::FxHashSet;

use super::brief;
use crate::error::{Result, excerpt};
use crate::ir::{Global, Names};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::session::sheets;
use crate::session::stage::Stage;
use crate::store::Section;
use crate::tracker::Variable;
use crate::{check, games};

/// More of the characters' names than this would bury the user's own in a plain `list`.
const MOST_OF_SHEETS: usize = 60;

impl Stage<'_> {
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
        let is_stored = self.scope.has_stored_variable(&name);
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
}
