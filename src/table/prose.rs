//! Finds the rolls in a sentence.

use std::ops::Range;

use super::dice::PlainDice;
use super::faces::{is_dash, number, strip_word};
use crate::name::Name;
use crate::spelling::Spelling;

/// Foundry's commands that roll.
const ROLL_COMMANDS: [&str; 8] = ["/r", "/roll", "/gmr", "/gmroll", "/br", "/blindroll", "/pr", "/sr"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prose {
    /// A table's row. It may have come from a file, so `[[…]]` rolls nothing but plain dice.
    Row,
    /// What follows `read`.
    Read,
    /// A line in which only `[[…]]` is rolled.
    Inline,
}

pub(super) enum Part {
    Words,
    /// `\{`, or all of `\{{…}}`, in which nothing is rolled.
    Escaped,
    Dice(PlainDice),
    /// `+4 to hit`
    Attack(i64),
    /// `[[/r 5d4]]`, in a row.
    InlineDice(PlainDice),
    /// `[[…]]`, with the place of its expression.
    InlineRoll(Range<usize>),
    /// `{{…}}`, likewise.
    Insertion(Range<usize>),
    /// A `{{` without its `}}`.
    Unclosed,
    /// The `d6` of `{{$level}}d6`, which would print as several dice and roll one.
    DieAfterInsertion,
}

/// Cuts all of `text` into parts.
pub(super) fn parts(text: &str, prose: Prose) -> Vec<(Part, Range<usize>)> {
    let mut parts = Vec::new();
    let (mut words, mut at) = (0, 0);
    while let Some(next) = text[at..].chars().next() {
        let may_start = next.is_ascii_digit() || "[{\\dD+".contains(next) || is_dash(next);
        let Some((part, length)) = may_start.then(|| part_at(text, at, prose)).flatten() else {
            at += next.len_utf8();
            continue;
        };
        parts.extend((words < at).then_some((Part::Words, words..at)));
        let is_counted = matches!((parts.last(), &part), (Some((Part::Insertion(_), _)), Part::Dice(_)))
            && !next.is_ascii_digit();
        parts.push((if is_counted { Part::DieAfterInsertion } else { part }, at..at + length));
        at += length;
        words = at;
    }
    parts.extend((words < at).then_some((Part::Words, words..at)));
    parts
}

/// Where the expression of each `{{…}}` is in some lines.
pub(crate) fn insertions(lines: &str) -> Vec<Range<usize>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for line in lines.split_inclusive('\n') {
        for (part, _) in if line.contains("{{") { parts(line, Prose::Row) } else { Vec::new() } {
            if let Part::Insertion(at) = part {
                found.push(start + at.start..start + at.end);
            }
        }
        start += line.len();
    }
    found
}

/// The procedure whose rows a `{{…}}` yields, if it holds only `.name`, `.name[Column]`, `2#.name` or `draw 2 .name`.
pub(super) fn called_by(expression: &str) -> Option<Name> {
    let (before, call) = expression.trim().split_once('.')?;
    let (name, after) = call.split_at(Name::length_at_start(call));
    let is_plain = before.is_empty() || before.ends_with('#') || strip_word(before, "draw").is_some();
    Name::parse(name)
        .filter(|_| is_plain && (after.is_empty() || (after.starts_with('[') && after.ends_with(']'))))
}

/// Whether a row is nothing but one roll on the table `name`, which in that table means "roll again".
pub(super) fn is_only_call_of(row: &str, name: &Name) -> bool {
    let call = row.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).map(str::trim);
    call.is_some_and(|call| {
        call.starts_with('.') && !call.contains("}}") && called_by(call).as_ref() == Some(name)
    })
}

/// What stands between `[[` and `]]`, without a command such as `/r`.
pub(super) fn without_command(inside: &str) -> &str {
    let inside = inside.trim_start();
    ROLL_COMMANDS.iter().find_map(|command| strip_word(inside, command)).unwrap_or(inside).trim_start()
}

/// How long the bracket is that `text` starts with, up to the one that closes it.
pub(super) fn bracket_length(text: &str, open: char, close: char) -> Option<usize> {
    // Without a bound, a line of opening brackets would be searched once for each.
    const DEEPEST: usize = 16;
    let mut depth = 0;
    for (at, c) in text.char_indices().filter(|&(_, c)| c == open || c == close) {
        depth = if c == open { depth + 1 } else { depth - 1 };
        if depth == 0 || depth > DEEPEST {
            return (depth == 0).then_some(at + 1);
        }
    }
    None
}

/// The part that starts at `at` with its length, unless only words do.
fn part_at(text: &str, at: usize, prose: Prose) -> Option<(Part, usize)> {
    let (before, rest) = text.split_at(at);
    if rest.starts_with("[[") {
        let length = bracket_length(rest, '[', ']').filter(|&length| rest[..length].ends_with("]]"))?;
        let roll = without_command(&rest[2..length - 2]);
        // In a stat block, `[[Room 12]]` is a link.
        let is_link = roll.contains(char::is_alphabetic)
            && !roll.starts_with('.')
            && !roll.contains('$')
            && PlainDice::all_in(roll).next().is_none()
            && !roll.split(|c: char| !c.is_alphanumeric()).any(|word| Spelling::PLAIN.starts_dice(word));
        return match prose {
            Prose::Row => Some((Part::InlineDice(PlainDice::parse(roll.trim_end())?), length)),
            Prose::Read if is_link => None,
            // Another of Foundry's commands, such as `/check dex 15`.
            _ if roll.starts_with('/') => None,
            _ if roll.trim().is_empty() => None,
            _ => Some((Part::InlineRoll(at + length - 2 - roll.len()..at + length - 2), length)),
        };
    }
    if prose == Prose::Inline {
        return None;
    }
    if let Some(inside) = rest.strip_prefix("\\{") {
        let is_double = inside.trim_start_matches('\\').starts_with('{');
        let length = bracket_length(&rest[1..], '{', '}').filter(|_| is_double).unwrap_or(1);
        return Some((Part::Escaped, 1 + length));
    }
    if rest.starts_with("{{") {
        return Some(match bracket_length(rest, '{', '}').filter(|&length| rest[..length].ends_with("}}")) {
            Some(length) => (Part::Insertion(at + 2..at + length - 2), length),
            None => (Part::Unclosed, 2),
        });
    }
    if before.ends_with(char::is_alphanumeric) {
        return None;
    }
    if let Some((dice, after)) = PlainDice::at_start(rest) {
        return Some((Part::Dice(dice), rest.len() - after.len()));
    }
    let (bonus, after) = attack_bonus(before, rest).filter(|_| prose == Prose::Read)?;
    Some((Part::Attack(bonus), rest.len() - after.len()))
}

/// The bonus of `+4 to hit`, or of the newer `Attack Roll: +4`, and what follows it.
fn attack_bonus<'a>(before: &str, text: &'a str) -> Option<(i64, &'a str)> {
    let (bonus, rest) = number(text.strip_prefix(|c| c == '+' || is_dash(c))?)?;
    let bonus = if text.starts_with('+') { bonus } else { -bonus };
    let lead = Vec::from_iter(before.split_whitespace().rev().take(2)).concat();
    let after = strip_word(rest.trim_start(), "to hit");
    Some((bonus, after.or_else(|| lead.eq_ignore_ascii_case("roll:attack").then_some(rest))?))
}
