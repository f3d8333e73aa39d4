//! What to tell somebody who types another tool's notation without naming it.

use super::chat_line::ChatLine;
use super::{Dialect, Surroundings, attributes, expand};
use crate::error::Result;
use crate::ir::{Builder, Macro};
use crate::limits::Limits;
use crate::name::Name;
use crate::source::{Origin, Source};
use crate::spelling::{starts_with_digit, strip_prefix_any_case};
use crate::value::Value;

/// Dice Maiden's modifiers in the shell's spelling, in the order that they act.
const DICE_MAIDEN: [(&str, &str); 9] = [
    ("ir", "rr<="),
    ("r", "r<="),
    ("ie", "!>="),
    ("e", "!o>="),
    ("kl", "kl"),
    ("k", "kh"),
    ("d", "dl"),
    ("t", "cs>="),
    ("f", "cf<="),
];

/// Knows no attributes, and takes every query's default.
struct Nobody;

impl Surroundings for Nobody {
    fn variable(&mut self, _: &Name) -> Option<Value> {
        None
    }

    fn ask(&mut self, _: &str) -> Result<Option<String>> {
        Ok(None)
    }
}

/// Reads `line` as `dialect` would, and gives what `judge` makes of that.
fn try_reading<T>(dialect: Dialect, line: &str, judge: impl FnOnce(&ChatLine<'_>) -> T) -> Option<T> {
    let (source, mut builder) = (Source::new(Origin::Typed, line), Builder::default());
    let mut chat_line = ChatLine::new(dialect, &source, Limits::Default, &mut builder);
    chat_line.read(source.whole()).ok()?;
    Some(judge(&chat_line))
}

/// Each tool that would read `line` differently from the shell, and how.
pub(crate) fn differences(line: &str) -> Vec<(Dialect, &'static str)> {
    let difference =
        |dialect| Some((dialect, try_reading(dialect, line, |chat_line| chat_line.difference)??));
    Dialect::ALL.into_iter().filter_map(difference).collect()
}

/// The dialects in which `line` rolls dice. Unless it starts with a command, all of it has to be
/// formula, since a word that became a comment might have been a rule.
pub(crate) fn readers_of(line: &str) -> Vec<Dialect> {
    let is_addressed = line.starts_with(['/', '!']) || line.contains("&{template:");
    let reads = |&dialect: &Dialect| match attributes::has_any(dialect, line) && line.contains(['@', '?']) {
        true => {
            let line = Macro { text: format!("{} {line}", dialect.name()), parameters: Vec::new() };
            expand(&line, Limits::Default, &mut Nobody).is_ok()
        }
        false => {
            try_reading(dialect, line, |it| it.has_dice && (is_addressed || !it.has_words)) == Some(true)
        }
    };
    Dialect::ALL.into_iter().filter(reads).collect()
}

/// The shell's spelling of dice with Dice Maiden's spaced modifiers, such as `6d10 t7 f1`.
pub(crate) fn dice_maiden(roll: &str) -> Option<String> {
    let mut words = roll.split_whitespace();
    let dice = words.next().filter(|dice| dice.contains(['d', 'D']))?;
    let (mut modifiers, mut arithmetic) = (DICE_MAIDEN.map(|_| String::new()), String::new());
    for word in words {
        let modifier = DICE_MAIDEN.iter().enumerate().find_map(|(index, &(theirs, ours))| {
            let number = strip_prefix_any_case(word, theirs)?;
            match number.bytes().all(|byte| byte.is_ascii_digit()) {
                true if !number.is_empty() => Some((index, format!("{ours}{number}"))),
                true if ours.starts_with('!') => Some((index, ours.trim_end_matches(">=").to_owned())),
                _ => None,
            }
        });
        match modifier {
            Some((index, spelling)) if arithmetic.is_empty() => modifiers[index] += &spelling,
            None if word.starts_with(['+', '-', '*', '/'])
                || (starts_with_digit(word) && !arithmetic.is_empty()) =>
            {
                arithmetic.extend([" ", word]);
            }
            _ => return None,
        }
    }
    let spelt = modifiers.concat();
    (!spelt.is_empty()).then(|| format!("{dice}{spelt}{arithmetic}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_a_tool_reads_otherwise_has_a_difference() {
        for (line, tools) in [
            ("/r 10d10>8", &["Roll20"][..]),
            ("/r 2d6ro<2", &["Roll20"]),
            ("/r 2d6r1", &["Roll20"]),
            ("/r 1d20cs>19", &["Roll20"]),
            ("/r 3d6x6", &["Foundry"]),
            ("/r 2d20d", &["Roll20", "Foundry"]),
            ("/r round(-5/2)", &["Roll20", "Foundry"]),
            ("/r {4d6}kh1", &["Foundry"]),
            ("!r 4d6k3", &["Avrae"]),
            ("/r 10d10cs>=8", &[]),
            ("/r 10d10cs≥8", &[]),
            ("!r 1d6/2", &["Avrae"]),
            ("/r 4d6kh3 + 2", &[]),
            ("!r 2d20kh1 + 2", &[]),
        ] {
            assert_eq!(Vec::from_iter(differences(line).iter().map(|(it, _)| it.tool())), tools, "{line}");
        }
    }

    #[test]
    fn a_dialect_is_not_offered_where_it_would_make_a_comment_of_a_word() {
        assert_eq!(readers_of("4d6 drop lowest"), []);
        assert_eq!(readers_of("3d6xo"), [Dialect::Foundry]);
    }

    #[test]
    fn nesting_is_limited_in_every_dialect() {
        for dialect in Dialect::ALL {
            for (open, close) in [("(", ")"), ("-", "")] {
                let line = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
                assert!(try_reading(dialect, &line(150), |_| ()).is_some());
                assert!(try_reading(dialect, &line(100_000), |_| ()).is_none());
            }
        }
    }
}
