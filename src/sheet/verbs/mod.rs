//! The verbs of templates and characters.

mod character;
mod check;
mod csv;
mod form;
mod names;
mod stored;
mod template;
mod view;

use serde_json::Value as Json;

use crate::budget::Budget;
use crate::error::{Code, Error, Result};
use crate::host::files::Files;
use crate::ir::Word;
use crate::name::Name;
use crate::random::Dice;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::sheet::Rules;
use crate::source::Span;
use crate::store::{Draft, Section};
use crate::value::Value;
pub(crate) use check::check;
use names::{has_name, owner};
pub(crate) use names::{names, procedure, refuse_if_taken, statistic, statistics_of, variable};
use stored::Character;
pub(crate) use stored::{activate, active_key, suppose};

/// What the verbs need of the statement that runs them.
pub(crate) trait Statement {
    fn draft(&self) -> &Draft;

    fn draft_mut(&mut self) -> &mut Draft;

    fn activate(&mut self, character: Option<&str>);

    /// Every variable and procedure, with its sigil.
    fn all_names(&self) -> Vec<String>;

    /// The way to files, unless `verb` may not touch them here.
    fn files(&self, verb: &str) -> Result<&Files>;

    /// The stored variables and procedures below a character's name, for its export.
    fn own_names(&self, character: &Name) -> Json;

    /// Says which other names those use.
    fn left_behind(&self, character: &Name) -> Styled;

    /// Stores the [`own_names`](Self::own_names) of the character `from` as those of `to`, and says how that went.
    fn take_own_names(&mut self, names: &Json, from: &Name, to: &Name) -> Result<Styled>;

    fn budget(&self) -> Budget;

    fn dice(&mut self) -> &mut Dice;

    /// A line from the user, if there is one to ask.
    fn ask(&mut self, prompt: &str) -> Option<String>;

    /// The value of the shell's expression at `span`.
    fn evaluate(&mut self, span: Span, site: &Site<'_>) -> Result<Value>;
}

/// Runs `work` with this `character` as the active one, and then goes back to the one before.
pub(crate) fn while_active<S: Statement + ?Sized, T>(
    statement: &mut S,
    character: Option<&str>,
    work: impl FnOnce(&mut S) -> T,
) -> T {
    let before = active_key(statement.draft());
    statement.activate(character);
    let result = work(statement);
    statement.activate(before.as_deref());
    result
}

/// The verbs, as one statement runs them.
pub(crate) struct Sheets<'a> {
    pub(crate) statement: &'a mut dyn Statement,
}

impl Sheets<'_> {
    /// `restore template|character NAME JSON`, as [`export`] writes it.
    pub(crate) fn restore(&mut self, kind: &str, name: &str, entry: &Json) -> Result<Styled> {
        if kind == "template" {
            self.restore_template(name, entry)
        } else {
            self.restore_character(name, entry)
        }
    }

    pub(crate) fn show(&mut self, key: &str) -> Result<Styled> {
        Ok(view::character(&stored::require_character(self.statement.draft(), key)?, self.statement.draft()))
    }

    /// Stores the outcome of `$mira.might += 1`. `None` if `name` is no statistic.
    pub(crate) fn set_statistic(&mut self, name: &Name, value: &Value) -> Result<Option<Styled>> {
        let Some((character, own)) = owner(self.statement.draft(), name)? else { return Ok(None) };
        let rules = &character.sheet.rules;
        let Some(index) = rules.find_statistic(own) else { return Ok(None) };
        let value = stored::whole(own, &value.total()?.to_string())?;
        let mut choices = self.carried_over(&character, rules)?;
        choices.choose(own, value)?;
        let mut said = Styled::of(
            Role::Name,
            format_args!("{}.{}", character.name, rules.statistics[index].label.key()),
        );
        said.plain(' ').push(Role::Total, value);
        Character { sheet: choices.finish(&mut self.statement.budget())?, ..character }
            .write(self.statement.draft_mut());
        Ok(Some(said))
    }
}

/// `Character mira created`
fn confirmation(kind: &str, name: impl std::fmt::Display, outcome: &str) -> Styled {
    let mut said = Styled::of(Role::Plain, format_args!("{kind} "));
    said.push(Role::Name, name).plain(format_args!(" {outcome}"));
    said
}

/// The action that `words` start with, and what follows it.
fn action(words: &[Word]) -> (String, &[Word]) {
    words.split_first().map_or((String::new(), words), |(first, rest)| (first.text.to_lowercase(), rest))
}

fn action_of(form: &str) -> &str {
    form.split(' ').next().unwrap_or_default()
}

fn usage_error(verb: &str, action: &str, forms: &[&str]) -> Error {
    let actions: Vec<_> = forms.iter().map(|form| action_of(form)).collect();
    match forms.iter().find(|form| action_of(form) == action) {
        Some(form) => Error::new(Code::Arguments, format!("`{verb} {action}` does not take these words"))
            .with_help(format!("the form is `{verb} {form}`; put what holds spaces in double quotes")),
        None => {
            Error::new(Code::Arguments, format!("`{verb}` is followed by one of: {}", actions.join(", ")))
                .suggesting(action, actions)
        }
    }
}

/// What may follow `words`, which start with `template` or `character`, or end with `check`.
pub(crate) fn completions(draft: &Draft, words: &[&str]) -> Vec<String> {
    let actions = |forms: &[&str]| forms.iter().map(|form| action_of(form).to_owned()).collect();
    let assignments = |rules: Option<std::sync::Arc<Rules>>| {
        rules.iter().flat_map(|rules| rules.base()).map(|(_, label, _)| format!("{}=", label.key())).collect()
    };
    match words {
        ["template"] => actions(&template::FORMS),
        ["character"] => actions(&character::FORMS),
        ["template", "load" | "show" | "export" | "forget"] | ["character", "new" | "random"] => {
            stored::template_keys(draft)
        }
        ["character", "set" | "use" | "show" | "export" | "forget"] => draft.keys(Section::Characters),
        ["character", .., "as"] => Vec::new(),
        ["character", "new", template, ..] => assignments(stored::template(draft, template).ok()),
        ["character", "set", name, ..] => assignments(stored::rules_of(draft, name)),
        [.., "check"] => {
            let rules = stored::active_key(draft).and_then(|key| stored::rules_of(draft, &key));
            let checked =
                rules.iter().flat_map(|rules| &rules.statistics).filter(|statistic| !statistic.is_excluded);
            checked.map(|statistic| statistic.label.key().to_owned()).collect()
        }
        _ => Vec::new(),
    }
}

/// The kind, name and JSON of each `restore` line for `export`, in order.
pub(crate) fn export(draft: &Draft, namespace: Option<&Name>) -> Result<Vec<(&'static str, String, Json)>> {
    let active = stored::active_key(draft);
    let mut lines = Vec::new();
    for (kind, section) in [("template", Section::Templates), ("character", Section::Characters)] {
        for key in draft.keys(section) {
            let is_wanted = namespace.is_none_or(|namespace| Name::new(&key).is_within(namespace));
            let Some(mut entry) = draft.get(section, &key).filter(|_| is_wanted) else { continue };
            if section == Section::Characters
                && active.as_ref() == Some(&key)
                && let Some(fields) = entry.as_object_mut()
            {
                fields.insert("active".to_owned(), true.into());
            }
            lines.push((kind, key, entry));
        }
    }
    Ok(lines)
}
