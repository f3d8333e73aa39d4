//! The verbs of templates and characters, and the names that characters answer to.

mod character;
mod csv;
mod form;
mod stored;
mod template;
mod view;

use serde_json::Value as Json;

use crate::budget::Budget;
use crate::error::{Code, Error, Result, excerpt};
use crate::host::files::Files;
use crate::ir::{Program, Word};
use crate::limits::Limits;
use crate::name::Name;
use crate::random::Dice;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::sheet::Rules;
use crate::source::{Origin, Source, Span};
use crate::store::{Draft, Section};
use crate::syntax::shell::{self, Output};
use crate::value::Value;
use form::Misplaced;
use stored::Character;
pub(crate) use stored::{activate, active_key};

/// What the verbs need of the statement that runs them.
pub(crate) trait Statement {
    fn draft(&self) -> &Draft;

    fn draft_mut(&mut self) -> &mut Draft;

    /// Every variable and procedure, with its sigil.
    fn all_names(&self) -> Vec<String>;

    /// The way to files, unless `verb` may not touch them here.
    fn files(&self, verb: &str) -> Result<&Files>;

    /// The stored variables and procedures below a character's name, for its export.
    fn own_names(&self, character: &Name) -> Json;

    /// Stores the [`own_names`](Self::own_names) of the character `from` as those of `to`, and says how that went.
    fn take_own_names(&mut self, names: &Json, from: &Name, to: &Name) -> Result<Styled>;

    fn budget(&self) -> Budget;

    fn dice(&mut self) -> &mut Dice;

    /// A line from the user, if there is one to ask.
    fn ask(&mut self, prompt: &str) -> Option<String>;

    /// The value of the shell's expression at `span`.
    fn evaluate(&mut self, span: Span, site: &Site<'_>) -> Result<Value>;
}

pub(crate) struct Sheets<'a>(pub(crate) &'a mut dyn Statement);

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
        Ok(view::character(&stored::require_character(self.0.draft(), key)?, self.0.draft()))
    }

    /// Stores the outcome of `$mira.might += 1`. `None` if `name` is no statistic.
    pub(crate) fn set_statistic(&mut self, name: &Name, value: &Value) -> Result<Option<Styled>> {
        let Some((character, own)) = owner(self.0.draft(), name)? else { return Ok(None) };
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
        Character { sheet: choices.finish(&mut self.0.budget())?, ..character }.write(self.0.draft_mut());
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

/// The character whose name `name` would be, and the rest of it.
fn owner<'a>(draft: &Draft, name: &'a Name) -> Result<Option<(Character, &'a str)>> {
    Ok(match name.key().rsplit_once('.') {
        Some((owner, own)) => stored::character(draft, owner)?.zip(Some(own)),
        None => stored::active(draft)?.zip(Some(name.key())),
    })
}

/// `$mira.force`, or `$force` of the active character.
pub(crate) fn variable(draft: &Draft, name: &Name) -> Result<Option<Value>> {
    Ok(owner(draft, name)?.and_then(|(character, own)| character.sheet.statistic(own)).map(Value::from))
}

/// Bare words inside `roll`.
pub(crate) fn statistic(draft: &Draft, words: &str) -> Result<Option<Value>> {
    Ok(stored::active(draft)?.and_then(|character| character.sheet.statistic(words)).map(Value::from))
}

/// `.mira.drain`, or `.drain` of the active character.
pub(crate) fn procedure(draft: &Draft, name: &Name, limits: Limits) -> Result<Option<Program>> {
    let Some((Character { sheet, .. }, own)) = owner(draft, name)? else { return Ok(None) };
    sheet.rules.find_roll(own).map(|roll| sheet.roll(roll, limits)).transpose()
}

/// `check mira.force +2`, or `check force +2` of the active character.
pub(crate) fn check(draft: &Draft, words: &[Word], limits: Limits) -> Result<Program> {
    let typed = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let has_bare_check =
        |it: &Character| it.sheet.rules.statistics.is_empty() && it.sheet.rules.check.is_some();
    if typed.chars().all(|c| !c.is_alphabetic())
        && !stored::active(draft).ok().flatten().as_ref().is_some_and(has_bare_check)
    {
        // Without a statistic, `check` is the shortcut for a d20.
        return shell::expression(
            &Source::new(Origin::Typed, format!("roll 1d20 {typed}")),
            Output::Working,
            &shell::NoGlossary,
        );
    }
    let (Character { sheet, .. }, own) = match typed.split_once('.') {
        Some((owner, own)) if let Some(owner) = stored::character(draft, Name::new(owner).key())? => {
            (owner, own)
        }
        _ => (stored::require_active(draft)?, &*typed),
    };
    let owner = &typed[..typed.len() - own.len()];
    let compile = |text: &str| {
        let (statistic, bonus) = form::statistic_and_bonus(&sheet.rules, text)?;
        sheet.check(&statistic, bonus, limits)
    };
    let advice = |check: &str, target: &str| match target {
        "" => format!("write it as in `check {owner}{}`", excerpt(check)),
        _ if !sheet.checks_yield_totals() => "this template's checks have their own target".to_owned(),
        _ => format!("a target follows `>=`, as in `check {owner}{} >= {}`", excerpt(check), excerpt(target)),
    };
    let program = compile(own).map_err(|error| match form::misplaced_words(own) {
        Some(Misplaced { word, plain, boosts, target }) if compile(&plain).is_ok() => {
            Error::new(Code::Arguments, format!("`{word}` was not expected here in a check"))
                .with_help(advice(&(plain + &boosts), target))
        }
        _ => error,
    })?;
    // Where the template has no target of its own, the 15 of `check str 15` may well be meant as one.
    let is_open = sheet.checks_yield_totals() && !sheet.rules.spells_statistic(own);
    if let Some((check, number)) = form::ending_number(own).filter(|_| is_open) {
        let (check, number) = (format!("check {owner}{}", excerpt(check)), excerpt(number));
        return Err(Error::new(Code::Ambiguous, format!("{number} could be a bonus or a target")).with_help(
            format!("write `{check} +{number}` to add it, or `{check} >= {number}` to test against it"),
        ));
    }
    Ok(program)
}

/// Refuses a `save`, `let` or `define` over a character's name.
pub(crate) fn refuse_if_taken(draft: &Draft, name: &Name) -> Result<()> {
    let Some((owner, own)) = name.key().rsplit_once('.') else { return Ok(()) };
    if stored::rules_of(draft, owner).is_none_or(|rules| !has_name(&rules, own)) {
        return Ok(());
    }
    let (name, owner) = (excerpt(name.key()), excerpt(owner));
    Err(Error::new(Code::NameTaken, format!("{name} belongs to the character {owner}"))
        .with_help(format!("choose another name, or change a statistic with `character set {owner} NAME=N`")))
}

fn has_name(rules: &Rules, own: &str) -> bool {
    rules.find_statistic(own).is_some() || rules.find_roll(own).is_some()
}

/// The names of a character's statistics, or none if there is no such character.
pub(crate) fn statistics_of(draft: &Draft, character: &Name) -> Vec<String> {
    let rules = stored::rules_of(draft, character.key());
    rules
        .iter()
        .flat_map(|rules| &rules.statistics)
        .map(|statistic| statistic.label.key().to_owned())
        .collect()
}

/// Every `$statistic` and `.roll`, with its sigil.
pub(crate) fn names(draft: &Draft) -> Vec<String> {
    let (mut names, active) = (Vec::new(), stored::active_key(draft));
    for key in draft.keys(Section::Characters) {
        let Some(rules) = stored::rules_of(draft, &key) else { continue };
        let statistics = rules.statistics.iter().map(|statistic| ('$', statistic.label.key()));
        for (sigil, own) in statistics.chain(rules.rolls.iter().map(|roll| ('.', roll.label.key()))) {
            names.push(format!("{sigil}{key}.{own}"));
            if active.as_ref() == Some(&key) && Name::parse(own).is_some() {
                names.push(format!("{sigil}{own}"));
            }
        }
    }
    names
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
