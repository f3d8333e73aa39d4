//! The words after a roll, which are its comment unless they could be meant to change it.

use super::modifiers;

pub(super) const ROUNDING: &str = "write `floor(…)`, `ceil(…)` or `round(…)`";

const KEEPING: &str = "to keep the highest or the lowest dice, write `4d6kh3` or `4d6kl3`";

/// Why some words cannot be a comment.
pub(super) enum Objection {
    /// They hold a digit, a name or an operator.
    Notation,
    Advantage(&'static str),
    /// With the way to write it.
    Rule(&'static str),
}

pub(super) fn objection(text: &str) -> Option<Objection> {
    let text = text.to_lowercase().replace("w/ ", "with ");
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).collect();
    // `no advantage` and `without crit` change nothing, and so are comments.
    let is_negated = |at: usize| matches!(words[..at], [.., "no" | "without"]);
    let rule = (0..words.len())
        .filter(|&at| !is_negated(at))
        .find_map(|at| rule_in(words[at]))
        .or_else(|| rule_in_phrase(&words));
    let is_modifier = modifiers::at_start(&text).is_some_and(|it| it.spelling == text);
    let has_name = text
        .split(' ')
        .any(|word| word.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic)));
    let is_notation = is_modifier
        || text == "simple"
        || has_name
        || text.contains(|c: char| c.is_numeric() || "$+*/<>=^%×".contains(c));
    match rule {
        Some(Objection::Advantage(_)) | None if is_notation => Some(Objection::Notation),
        rule => rule,
    }
}

/// Words that are a rule only in some company: `round`, `high` and `odd` are none in `round one`, `high jump` and `odd job`.
fn rule_in_phrase(words: &[&str]) -> Option<Objection> {
    Some(Objection::Rule(match words {
        _ if words.windows(2).any(|pair| matches!(pair, ["round", "down" | "up"])) => ROUNDING,
        ["high" | "low"] | ["take", .., "high" | "low"] => KEEPING,
        ["even" | "odd"] | ["is", "even" | "odd"] => "to test for an even total, write `2d6 % 2 == 0`",
        _ => return None,
    }))
}

/// Rulebooks spell modifiers out, and as a comment such words would quietly do nothing.
fn rule_in(word: &str) -> Option<Objection> {
    Some(Objection::Rule(match word {
        "adv" | "advantage" => return Some(Objection::Advantage("adv")),
        "dis" | "disadv" | "disadvantage" => return Some(Objection::Advantage("dis")),
        "crit" | "critical" => "to double the dice, end the roll with `crit`",
        "drop" | "dropping" | "discard" | "discarding" => {
            "to drop the lowest or the highest die, write `4d6dl1` or `4d6dh1`"
        }
        "keep" | "keeping" | "best" | "worst" | "highest" | "lowest" | "higher" | "lower" => KEEPING,
        "explode" | "explodes" | "exploding" => "to explode, write `3d6!`",
        "compounding" | "penetrating" => "write `3d6!!` to compound, or `3d6!p` to penetrate",
        "reroll" | "rerolls" | "rerolling" => {
            "to reroll ones, write `4d6r1`, or use the verb as in `reroll 1 4d6`"
        }
        "plus" | "minus" | "times" | "twice" | "thrice" | "add" | "subtract" => {
            "write `+`, `-` or `*`; to repeat a roll, write `6#4d6`"
        }
        "half" | "halve" | "halved" | "divided" => "to halve a roll and round down, write `(2d6 + 3) // 2`",
        "double" | "doubled" | "triple" | "tripled" => {
            "write `(2d6 + 3) * 2` for the total, or `crit` for the dice"
        }
        "rounded" | "rounding" => ROUNDING,

        "min" | "minimum" | "max" | "maximum" | "maximised" | "maximized" => {
            "write `max(1, …)` for a least total, or `4d6min2` for a least die"
        }
        "sum" | "count" | "sort" | "sorted" | "successes" => {
            "a verb goes before its dice, as in `sort 4d6` or `count above 4 6d6`"
        }
        _ => return None,
    }))
}
