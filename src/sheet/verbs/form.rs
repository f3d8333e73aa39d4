//! What a player types about a character, in one line or in answer to questions.

use std::sync::Arc;

use super::Statement;
use super::stored::{Character, whole};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Word;
use crate::name::Name;
use crate::roller::Site;
use crate::sheet::{Choices, Rules};
use crate::source::{Source, Span};
use crate::spelling::Spelling;
use crate::syntax::Cleaned;
use crate::value::Number;

pub(super) const LONGEST_NAME: usize = 80;

/// `force=12`
pub(super) struct Assignment {
    statistic: String,
    value: i64,
    /// The `+` of `level=+1`.
    sign: Option<char>,
    span: Span,
}

impl Assignment {
    /// `level=+1` sets a statistic to 1. In case it was meant to add, this says what became of the old value.
    pub(super) fn remark(&self, before: &Character) -> Option<String> {
        let (sign, rules) = (self.sign?, &before.sheet.rules);
        let index = rules.find_typed(&self.statistic)?;
        let (key, old) = (rules.statistics[index].label.key(), before.sheet.values[index]);
        let (owner, new) = (&before.name, self.value);
        (old != Number::ZERO).then(|| {
            format!("{key} {old} → {new} (`=` sets it; `${owner}.{key} {sign}= …` changes it by an amount)")
        })
    }
}

/// The name of a template or character, with `_` for its spaces and hyphens.
pub(super) fn name_of(typed: &str) -> Name {
    let words: Vec<_> =
        typed.split(|c: char| c.is_whitespace() || c == '-').filter(|word| !word.is_empty()).collect();
    Name::new(&words.join("_"))
}

/// Unlike a character's, it may start with a digit, as in `5e`.
pub(super) fn template_name(typed: &str) -> Result<Name> {
    let name = name_of(typed);
    let is_sound = name.key().chars().all(|c| Name::is_letter(c) || c == '.');
    validated(Some(name).filter(|_| is_sound), typed, "a name is letters, digits and `_`")
}

pub(super) fn character_name(typed: &str) -> Result<Name> {
    let name = Name::parse(&name_of(typed).to_string());
    validated(name, typed, "a name is letters, digits and `_`, with no digit first")
}

fn validated(name: Option<Name>, typed: &str, rule: &str) -> Result<Name> {
    name.filter(|name| (1..=LONGEST_NAME).contains(&name.key().chars().count())).ok_or_else(|| {
        Error::new(Code::Syntax, format!("`{}` is not a name", excerpt(typed)))
            .with_help(format!("{rule}, and at most {LONGEST_NAME} of them"))
    })
}

/// Takes `as NAME` from the start or the end of `words`.
pub(super) fn given_name(words: &[Word]) -> (Option<&Word>, &[Word]) {
    let is_naming =
        |first: &Word, name: &Word| first.text.eq_ignore_ascii_case("as") && !name.text.contains('=');
    match words {
        [first, name, rest @ ..] if is_naming(first, name) => (Some(name), rest),
        [rest @ .., first, name] if is_naming(first, name) => (Some(name), rest),
        _ => (None, words),
    }
}

/// Reads `force=12 force mentale = 9, or=$gold + 2d6`, and works out the values that are not plain numbers.
pub(super) fn assignments(
    statement: &mut dyn Statement,
    words: &[Word],
    site: &Site<'_>,
) -> Result<Vec<Assignment>> {
    const OPERATORS: [char; 4] = ['+', '-', '*', '/'];
    let source = &site.program.source;
    let mut assignments = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(first) = words.next() {
        let (mut text, mut span) = (first.text.clone(), first.span);
        let mut depth = open_brackets(&text);
        let mut has_sign = text.contains('=');
        while let Some(next) = words.next_if(|next| {
            !has_sign
                || depth > 0
                || text.ends_with('=')
                || text.ends_with(OPERATORS)
                || next.text.starts_with(OPERATORS)
        }) {
            (depth, has_sign) = (depth + open_brackets(&next.text), has_sign || next.text.contains('='));
            text.extend([" ", &next.text]);
            span = span.to(next.span);
        }
        let Some((statistic, value)) =
            text.split_once('=').filter(|(name, _)| !name.trim_end().ends_with(OPERATORS))
        else {
            let error =
                Error::new(Code::Arguments, format!("`{}` is not of the form NAME=N", excerpt(&text)));
            return Err(error
                .with_help("write each statistic as in `force=12`, and a new character's name as `as NAME`")
                .at(source, span));
        };
        let mut value = value.trim().trim_end_matches(',').to_owned();
        let sign = Cleaned::new(&value).text().chars().next().filter(|c| matches!(c, '+' | '-'));
        let typed = source.slice(span).trim_end_matches(',');
        if let Some(sign) = typed.find('=').filter(|_| is_computed(&value)) {
            let computed = Span::new(span.start() + sign + 1, span.start() + typed.len());
            value = statement.evaluate(computed, site)?.to_string();
        }
        let value = whole(statistic, &value).map_err(|error| error.at(source, span))?;
        assignments.push(Assignment { statistic: statistic.trim().to_owned(), value, sign, span });
    }
    Ok(assignments)
}

fn open_brackets(text: &str) -> isize {
    text.matches(['(', '[', '{']).count() as isize - text.matches([')', ']', '}']).count() as isize
}

/// Whether a value is more than a number or a word: it has a variable, a call, dice or arithmetic.
fn is_computed(value: &str) -> bool {
    let has_dice = value.char_indices().any(|(at, _)| Spelling::PLAIN.starts_die(&value[at..]));
    let is_call = value.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic));
    is_call || has_dice || value.trim_start_matches(['+', '-']).contains(['$', '(', '+', '-', '*', '/'])
}

pub(super) fn assign(choices: &mut Choices, assignments: &[Assignment], source: &Arc<Source>) -> Result<()> {
    let mut given = Vec::new();
    for Assignment { statistic, value, span, .. } in assignments {
        let index = choices.choose_typed(statistic, *value).map_err(|error| error.at(source, *span))?;
        if given.contains(&index) {
            let error = Error::new(Code::Arguments, format!("{} is given twice", excerpt(statistic)));
            return Err(error.at(source, *span));
        }
        given.push(index);
    }
    Ok(())
}

/// Asks until `accept` takes an answer. `None` if there is nobody to ask, or they give up.
pub(super) fn ask<T>(
    statement: &mut dyn Statement,
    question: &str,
    accept: impl Fn(&dyn Statement, &str) -> Result<T>,
) -> Option<T> {
    let mut prompt = format!("{question}: ");
    loop {
        let answer = statement.ask(&prompt.replace(char::is_control, " "))?;
        match accept(statement, answer.trim()) {
            Ok(answer) => return Some(answer),
            Err(error) => prompt = format!("Try again or press Ctrl-C: {}. {question}: ", error.message()),
        }
    }
}

/// Asks for the statistics that are missing, and for the same ones again while they miss the total.
pub(super) fn ask_statistics(
    statement: &mut dyn Statement,
    rules: &Rules,
    choices: &mut Choices,
) -> Result<()> {
    let missing: Vec<_> = rules.base().filter(|&(index, ..)| choices.get(index).is_none()).collect();
    let mut preface = String::new();
    while !missing.is_empty() {
        for &(index, label, bounds) in &missing {
            let earlier = choices.get(index);
            let spent = choices.spent() - i128::from(earlier.unwrap_or(0));
            let points =
                rules.total.map(|total| format!(", {} points left", i128::from(total.points()) - spent));
            let kept = earlier.map(|value| format!(" [{value}]")).unwrap_or_default();
            let question = format!(
                "{}{label} ({bounds}{}){kept}",
                std::mem::take(&mut preface),
                points.unwrap_or_default()
            );
            let accept = |_: &dyn Statement, answer: &str| match earlier
                .filter(|_| answer.is_empty())
                .map_or_else(|| whole("it", answer), Ok)?
            {
                value if bounds.contains(value) => Ok(value),
                value => Err(Error::new(Code::Character, format!("{value} is out of bounds"))),
            };
            let Some(value) = ask(statement, &question, accept) else { return Ok(()) };
            choices.choose(label.spelling(), value)?;
        }
        let spent = choices.spent();
        let Some(total) = rules.total.filter(|total| total.shortfall(spent) != 0) else { break };
        preface = format!("That makes {spent}, and the total must be {total}. ");
    }
    Ok(())
}
