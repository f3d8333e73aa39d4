//! The words after a formula, which Roll20 and Avrae take as a comment whatever they look like.

use super::chat_line::inline_length;
use super::scanner::Scanner;
use super::token::{Bracket, Lexeme, Token, first};
use crate::error::Result;
use crate::spelling::{Spelling, starts_with_digit};

/// Letters that go with a number in ordinary words: `2nd`, `dc15`, `30ft`.
const WITH_NUMBERS: [&str; 11] = ["st", "nd", "rd", "th", "dc", "ac", "hp", "ft", "vs", "lv", "lvl"];

/// The length of the comment that starts here. One that looks like more of the roll is refused,
/// where the tool would leave it out in silence.
pub(super) fn length(scanner: &Scanner<'_>) -> Result<usize> {
    let (rest, tool) = (scanner.rest(), scanner.tool());
    let length = match scanner.open_brackets().last() {
        None => Some(rest.len()),
        Some(open) if open.bracket == Bracket::Inline => inline_length(rest),
        Some(_) => None,
    };
    let words = Vec::from_iter(rest[..length.unwrap_or(rest.len())].split_whitespace());
    let word = words.first().copied().unwrap_or_default();
    let is_glued = scanner.touches_operand() && word.contains(|c: char| c.is_ascii_digit());
    match length {
        Some(length) if length > 0 && !is_glued && !is_notation(word) && !is_rule(&words) => Ok(length),
        Some(_) => Err(scanner
            .unknown_word(word)
            .with_help(format!("{tool} would take it as a comment, and leave it out of the total"))),
        None => Err(scanner.unknown_word(word)),
    }
}

/// Whether a comment starts here, and not more of the formula.
pub(super) fn starts(scanner: &Scanner<'_>) -> bool {
    scanner.follows_operand()
        && match first(scanner.rest()) {
            None | Some((Lexeme::Number | Lexeme::Symbol(Token::Open(_)), _)) => true,
            Some((Lexeme::Symbol(Token::Comma), _)) => scanner.open_brackets().is_empty(),
            Some(_) => starts_emphasis(scanner),
        }
}

/// Whether a comment starts here with Markdown's `*` or `**`, which are not operators then.
fn starts_emphasis(scanner: &Scanner<'_>) -> bool {
    let word =
        scanner.rest().strip_prefix("**").or(scanner.rest().strip_prefix('*')).unwrap_or(scanner.rest());
    let is_word = || {
        let after = word.trim_start_matches(char::is_alphabetic);
        word.len() - after.len() > 2 && !after.starts_with('(')
    };
    word.len() < scanner.rest().len() && !scanner.touches_operand() && is_word()
}

/// Whether the words of a comment would change the roll in the shell: `adv`, `x 10` or `slashing + 2d6`.
fn is_rule(words: &[&str]) -> bool {
    let adds_dice = |pair: &[&str]| match pair[1].strip_prefix('+') {
        Some(dice) => Spelling::PLAIN.starts_dice(dice),
        None => pair[0] == "+" && Spelling::PLAIN.starts_dice(pair[1]),
    };
    match words {
        [only] => ["adv", "dis", "crit"].contains(only),
        ["x", factor] => starts_with_digit(factor),
        _ => {
            !words.first().is_some_and(|first| first.starts_with(['#', '\\']))
                && !words.iter().any(|word| word.contains("[["))
                && words.windows(2).any(adds_dice)
        }
    }
}

/// Whether a word looks like a number, dice or a modifier.
fn is_notation(word: &str) -> bool {
    let mut runs = word.split(|c: char| !c.is_alphabetic()).filter(|run| !run.is_empty());
    let is_short = |run: &str| {
        run.len() <= 3 && run.bytes().all(|byte| byte.is_ascii_lowercase()) && !WITH_NUMBERS.contains(&run)
    };
    let has_number = word.contains(|c: char| c.is_ascii_digit()) && !word.starts_with(['#', '[']);
    word.starts_with(['!', '<', '>', '=', '^', '×', ']'])
        || word.starts_with("@{")
        || ["kh", "kl", "dh", "dl"].contains(&word)
        || (has_number && runs.all(is_short))
}
