//! Which rolls of a stat block are its damage.

use std::ops::Range;

use super::prose::Part;
use crate::spelling::grouped_number;

/// A roll before one of these, or before its plural, is a time or a distance.
const UNITS: [&str; 12] =
    ["round", "turn", "minute", "hour", "day", "week", "month", "year", "foot", "feet", "ft", "square"];

/// The damage of an attack or of a saving throw.
#[derive(Default)]
pub(super) struct Damage {
    /// Which of the parts are dice of damage.
    pub(super) dice: Vec<usize>,
    /// The damage that has no dice, as in `Hit: 1 piercing damage`.
    pub(super) flat: i64,
}

impl Damage {
    /// `None` if the text is no stat block, or deals no damage.
    ///
    /// An attack's damage is the first roll after it, and a saving throw's is the first that is called damage.
    /// Each roll or amount that follows "plus" or `+` is added. Others are alternatives or conditions.
    pub(super) fn of(text: &str, parts: &[(Part, Range<usize>)]) -> Option<Self> {
        let words = |at: Option<usize>| match at.and_then(|at| parts.get(at)) {
            Some((Part::Words, at)) => text[at.clone()].to_lowercase(),
            _ => String::new(),
        };
        // The sentence that deals an attack's damage starts after `Hit:`.
        let since_hit = |at: Option<usize>| {
            let (all, previous) = (words(at), at.and_then(|at| parts.get(at.checked_sub(1)?)));
            match (previous, all.split_once("hit:")) {
                (Some((Part::Attack(_), _)), Some((_, sentence))) => sentence.to_owned(),
                _ => all,
            }
        };
        let has_word =
            |words: &str, word: &str| words.split(|c: char| !c.is_alphanumeric()).any(|it| it == word);
        let has_save = has_word(text, "DC");
        let mut damage = Self::default();
        let (mut is_awaited, mut is_found) = (false, false);
        for (at, (part, _)) in parts.iter().enumerate() {
            let (before, after) = (since_hit(at.checked_sub(1)), words(Some(at + 1)));
            match part {
                Part::Attack(_) if let Some(flat) = flat_damage(&after, at + 2 == parts.len()) => {
                    (damage.flat, is_awaited, is_found) = (damage.flat + flat, false, true);
                }
                Part::Attack(_) => is_awaited = true,
                Part::Words if is_found => damage.flat += added_damage(&since_hit(Some(at))),
                Part::Dice(_) | Part::InlineRoll(_) if !starts_with_unit(&after) => {
                    let is_called_damage =
                        after.split_whitespace().take(4).any(|it| it.starts_with("damage"));
                    let is_added =
                        (has_word(&before, "plus") || before.contains(" + ")) && !before.contains(". ");
                    if is_awaited || (is_found && is_added) || (!is_found && has_save && is_called_damage) {
                        damage.dice.push(at);
                        (is_awaited, is_found) = (false, true);
                    }
                }
                _ => {}
            }
        }
        is_found.then_some(damage)
    }
}

/// The amount at the start of `text`, such as `1,000`, and what follows it. The bound keeps sums from overflowing.
fn number(text: &str) -> Option<(i64, &str)> {
    grouped_number(text, |mark, _| mark == ',').filter(|&(amount, _)| amount < 1_000_000_000_000)
}

/// The number after `Hit:`, unless it is the average of the dice that follow these words.
fn flat_damage(words: &str, is_last: bool) -> Option<i64> {
    let (amount, rest) = number(words.split_once("hit:")?.1.trim_start())?;
    (is_last || rest.contains(char::is_alphabetic)).then_some(amount)
}

/// The 2 of `plus 2 poison damage`, in the sentence that `words` start within.
fn added_damage(words: &str) -> i64 {
    let sentence = Vec::from_iter(words.split(". ").take(1).flat_map(str::split_whitespace));
    let amount = |at: usize| match sentence[at..] {
        ["plus" | "+", amount, ref after @ ..] if after.iter().take(2).any(|it| it.starts_with("damage")) => {
            number(amount).filter(|(_, rest)| rest.is_empty()).map(|(amount, _)| amount)
        }
        _ => None,
    };
    (0..sentence.len()).filter_map(amount).sum()
}

fn starts_with_unit(words: &str) -> bool {
    let first = words.trim_start_matches([' ', ')']).split(|c: char| !c.is_alphabetic()).next();
    first.is_some_and(|word| UNITS.contains(&word.strip_suffix('s').unwrap_or(word)))
}
