//! The `check` verb: a statistic and a bonus, as a player types them.

use super::form::LONGEST_NAME;
use super::stored::{self, Character};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Program, Word};
use crate::limits::Limits;
use crate::name::Name;
use crate::sheet::{Bonus, Rules};
use crate::source::{Origin, Source};
use crate::store::Draft;
use crate::syntax::Cleaned;
use crate::syntax::dialects::formula::Statistics;
use crate::syntax::shell::{self, Output};
use crate::value::Number;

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
    let (Character { sheet, .. }, own) = owner_and_rest(draft, &typed)?;
    let owner = &typed[..typed.len() - own.len()];
    let compile = |text: &str| {
        let (statistic, bonus) = statistic_and_bonus(&sheet.rules, text)?;
        sheet.check(&statistic, bonus, limits)
    };
    let advice = |check: &str, target: &str| match target {
        "" => format!("write it as in `check {owner}{}`", excerpt(check)),
        _ if !sheet.checks_yield_totals() => "this template's checks have their own target".to_owned(),
        _ => format!("a target follows `>=`, as in `check {owner}{} >= {}`", excerpt(check), excerpt(target)),
    };
    let program = compile(own).map_err(|error| match misplaced_words(own) {
        Some(Misplaced { word, plain, boosts, target }) if compile(&plain).is_ok() => {
            Error::new(Code::Arguments, format!("`{word}` was not expected here in a check"))
                .with_help(advice(&(plain + &boosts), target))
        }
        _ => error,
    })?;
    // Where the template has no target of its own, the 15 of `check str 15` may well be meant as one.
    let is_open = sheet.checks_yield_totals() && !sheet.rules.spells_statistic(own);
    if let Some((check, number)) = ending_number(own).filter(|_| is_open) {
        let (check, number) = (format!("check {owner}{}", excerpt(check)), excerpt(number));
        return Err(Error::new(Code::Ambiguous, format!("{number} could be a bonus or a target")).with_help(
            format!("write `{check} +{number}` to add it, or `{check} >= {number}` to test against it"),
        ));
    }
    Ok(program)
}

/// The character whose name `typed` starts with, or else the active one, and the rest of `typed`.
fn owner_and_rest<'a>(draft: &Draft, typed: &'a str) -> Result<(Character, &'a str)> {
    // A name may have dots of its own, as in `npc.guard`.
    let dots = Vec::from_iter(typed.match_indices('.').map(|(dot, _)| dot).take(LONGEST_NAME));
    for dot in dots.into_iter().rev() {
        if let Some(character) = stored::character(draft, Name::new(&typed[..dot]).key())? {
            return Ok((character, &typed[dot + 1..]));
        }
    }
    Ok((stored::require_active(draft)?, typed))
}

/// Reads `force mentale +2`, or `force +1d4`.
fn statistic_and_bonus(rules: &Rules, typed: &str) -> Result<(String, Option<Bonus>)> {
    let cleaned = Cleaned::new(typed);
    let whole = cleaned.text().trim_end_matches('.');
    let (mut name, mut bonus) = (whole, None);
    while !rules.spells_statistic(name)
        && let Some((before, amount)) = split_amount(name)
    {
        (name, bonus) = (before, Some(amount.plus(bonus.unwrap_or(Number::ZERO))?));
    }
    if rules.spells_statistic(name) {
        return Ok((name.to_owned(), bonus.map(Bonus::Number)));
    }
    // A hyphen within a word may be part of a name.
    let named = rules.at_start(whole).map_or(0, |(length, _)| length);
    let is_sign = |&(at, sign): &(usize, char)| {
        let is_hyphen =
            at > named && !whole[..at].ends_with(' ') && whole[at + 1..].starts_with(char::is_alphabetic);
        at >= named && at < name.len() && (sign == '+' || (sign == '-' && !is_hyphen))
    };
    match whole.char_indices().find(is_sign) {
        Some((at, _)) if at + 1 < whole.len() => {
            Ok((whole[..at].trim().to_owned(), Some(Bonus::Formula(whole[at..].to_owned()))))
        }
        None if !name.contains(['*', '/']) => Ok((name.to_owned(), bonus.map(Bonus::Number))),
        _ => Err(Error::new(Code::Arguments, format!("`{}` is not a statistic and a bonus", excerpt(typed)))
            .with_help("the form is `check STAT +N`, where N is a number or dice")),
    }
}

/// `str dc 15` or `str adv +2`, taken apart.
struct Misplaced<'a> {
    /// The first word that is out of place.
    word: &'a str,
    /// The statistic and its bonus.
    plain: String,
    /// Each with a space before it.
    boosts: String,
    /// Empty if there is none.
    target: &'a str,
}

fn misplaced_words(typed: &str) -> Option<Misplaced<'_>> {
    let (mut first, mut plain, mut boosts, mut target) = (None, Vec::new(), String::new(), "");
    let mut words = typed.split(' ').peekable();
    while let Some(word) = words.next() {
        match &*word.to_lowercase() {
            "adv" | "dis" | "crit" => boosts.extend([" ", word]),
            "dc" | "ac" | "tn" | "vs" | "against" => {
                target = words.next_if(|next| next.parse::<u32>().is_ok()).unwrap_or(target);
            }
            _ => {
                plain.push(word);
                continue;
            }
        }
        first = first.or(Some(word));
    }
    Some(Misplaced { word: first?, plain: plain.join(" "), boosts, target })
}

/// The `str` and `15` of `str 15`, whose number has no sign.
fn ending_number(typed: &str) -> Option<(&str, &str)> {
    typed.rsplit_once(' ').filter(|(before, number)| {
        before.ends_with(Name::is_letter)
            && !number.is_empty()
            && number.bytes().all(|it| it.is_ascii_digit())
    })
}

/// A number at the end of `text`, after a sign or a space, and what comes before it.
fn split_amount(text: &str) -> Option<(&str, Number)> {
    let before = text.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let amount = Number::parse(&text[before.len()..])?;
    let name = before.trim_end_matches(['+', '-', ' ']);
    let is_negative = before[name.len()..].matches('-').count() % 2 == 1;
    (name.len() < before.len()).then_some((name, if is_negative { amount.negated().ok()? } else { amount }))
}
