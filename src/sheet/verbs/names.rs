//! The variables and procedures that characters answer to.

use super::stored::{self, Character};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Program;
use crate::limits::Limits;
use crate::name::Name;
use crate::sheet::Rules;
use crate::store::{Draft, Section};
use crate::value::Value;

/// The character whose name `name` would be, and the rest of it.
pub(super) fn owner<'a>(draft: &Draft, name: &'a Name) -> Result<Option<(Character, &'a str)>> {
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

pub(super) fn has_name(rules: &Rules, own: &str) -> bool {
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
