//! The tokens of a formula. Any word may be a statistic, so statistics are looked for first.

use super::Formula;
use super::lookahead::{
    Symbol, argument_at, bracketed_length, critical_at, critical_within, function_at, has_comparison,
    has_failures, operator_at, sign_at,
};
use crate::error::{Code, Error, Result};
use crate::ir::Explosion;
use crate::source::{Source, Span};
use crate::spelling::{Sides, number_with_commas, starts_with_digit};
use crate::syntax::clean;
use crate::syntax::dialects::scanner::{OpenBracket, Scanner};
use crate::syntax::dialects::token::{Bracket, Leaf, Lexeme, Token, first, word_at};
use crate::syntax::dialects::vocabulary::{Keyword, TEMPLATE};
use crate::syntax::reading::never_closed;
use crate::value::{BinaryOp, Comparison};

const BARE_EXPLOSION: Token = Token::Flag(Some(Keyword::Explode(Explosion::Add)));
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// The doubled signs of `3d6!>>4`, which explodes and then counts. Each is given without its first `!`.
const COUNTING_SIGNS: [(&str, Comparison); 6] = [
    (">>=", Comparison::AtLeast),
    ("<<=", Comparison::AtMost),
    (">>", Comparison::Greater),
    ("<<", Comparison::Less),
    ("==", Comparison::Unequal),
    ("!==", Comparison::Equal),
];

impl Formula<'_> {
    pub(super) fn statistic_at(&self, text: &str) -> Option<(usize, usize)> {
        self.context.statistics.at_start(text).filter(|&(length, _)| length > 0)
    }

    pub(super) fn next_token(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        let rest = scanner.rest();
        if let Some(length) = self.comment_length(scanner) {
            scanner.comment(length);
            return Ok(());
        }
        if critical_at(rest).is_some() {
            let length = bracketed_length(rest).ok_or_else(|| scanner.blame(1, never_closed("}")))?;
            if critical_within(&rest[1..length]) {
                return Err(scanner.blame(length, Error::new(Code::Syntax, "a critical cannot hold another")));
            }
            scanner.option(length);
            return Ok(());
        }
        if let Some((default, length)) = argument_at(rest) {
            return scanner.take(Token::Leaf(Leaf::Argument(default)), length);
        }
        let is_factor =
            scanner.open_brackets().is_empty() && matches!(scanner.last(), Some(Token::Product(_)));
        if is_factor && let Some((number, length)) = number_with_commas(rest) {
            return scanner.take(Token::Leaf(Leaf::Number(number.into())), length);
        }
        match (first(rest), first::<Lexeme>(rest)) {
            _ if rest.starts_with('[') && scanner.follows_operand() => {
                scanner.take(Token::Label, scanner.label_length()?)
            }
            _ if rest.starts_with('#') => scanner.take(Token::Hash, 1),
            _ if rest.starts_with('$') => self.dollar(scanner),
            _ if rest.starts_with(QUOTES) => {
                let opening = rest.ceil_char_boundary(1);
                let end =
                    rest[opening..].find(QUOTES).ok_or_else(|| scanner.blame(opening, never_closed("\"")))?;
                scanner.take(Token::Leaf(Leaf::Text), rest.ceil_char_boundary(opening + end + 1))
            }
            (Some((Symbol::Token(token), length)), _) => scanner.take(token, length),
            (_, Some(_)) => scanner.plain_token(),
            // A full stop may close a formula, as it would a sentence.
            _ if rest
                .strip_prefix('.')
                .is_some_and(|after| after.trim_start().chars().take(1).all(|c| ";#".contains(c))) =>
            {
                scanner.skip(1);
                Ok(())
            }
            _ if !word_at(rest).is_empty() || self.statistic_at(rest).is_some() => self.word(scanner),
            _ => Err(scanner.unknown_symbol()),
        }
    }

    /// The length of the comment that starts here. It leaves a later part that reads `&` alone.
    fn comment_length(&self, scanner: &Scanner<'_>) -> Option<usize> {
        let rest = scanner.rest();
        if let Some(comment) = rest.strip_prefix("/*") {
            return Some(comment.find("*/").map_or(rest.len(), |end| end + 4));
        }
        let is_comment = match rest.strip_prefix("//") {
            Some(after) => !self.starts_divisor(after.trim_start()),
            None => rest.starts_with('#') && !follows_count_of_repeats(scanner),
        };
        let next_part = || rest.find(';').filter(|&end| rest[end..].contains('&'));
        is_comment.then(|| next_part().unwrap_or(rest.len()))
    }

    /// Tells the division `might // 2` from the comment `1d20 // might check`.
    fn starts_divisor(&self, text: &str) -> bool {
        let word = word_at(text);
        let length = match self.statistic_at(text) {
            Some((length, _)) => length,
            None if starts_with_digit(word) && !word.contains(char::is_alphabetic) => word.len(),
            None if TEMPLATE.dice.starts_dice(text) => word.len(),
            None => return text.starts_with(['(', '{', '$', '&', '-']) || function_at(text).is_some(),
        };
        !text[length..].trim_start().starts_with(char::is_alphabetic)
    }

    fn dollar(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        let name = &scanner.rest()[1..];
        match self.statistic_at(name) {
            Some((length, index)) => scanner.take(Token::Leaf(Leaf::Statistic(index)), 1 + length),
            None if !name.starts_with(char::is_alphabetic) || TEMPLATE.dice.starts_die(name) => {
                scanner.take(Token::Leaf(Leaf::Subject), 1)
            }
            // `2d$kh1`
            None if TEMPLATE.modifier_at(name).is_some_and(|(_, end)| {
                starts_with_digit(&name[end..]) || sign_at(&name[end..]).is_some()
            }) =>
            {
                scanner.take(Token::Leaf(Leaf::Subject), 1)
            }
            None => Err(scanner.blame(1 + word_at(name).len(), self.unknown_statistic(word_at(name)))),
        }
    }

    fn word(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        let rest = scanner.rest();
        let (word, statistic) = (word_at(rest), self.statistic_at(rest));
        let sides = TEMPLATE.dice.after_letter(rest);
        let is_die =
            TEMPLATE.dice.starts_die(rest) || sides.is_some_and(|sides| self.statistic_at(sides).is_some());
        if scanner.follows_operand() {
            if let Some((operator, length)) = operator_at(rest) {
                return scanner.take(operator, length);
            }
            // `2 d 6`
            if let Some(sides) =
                sides.filter(|sides| word.len() == 1 && starts_with_digit(sides.trim_start()))
            {
                scanner.take(Token::Dice, 1)?;
                scanner.skip(scanner.length_to(sides.trim_start()));
                return Ok(());
            }
            if scanner.touches_operand() && (is_die || (sides.is_some() && word.len() == 1)) {
                return scanner.die();
            }
        }
        match (function_at(rest), statistic, word.to_ascii_lowercase().as_str()) {
            (Some(function), ..) => scanner.take(Token::Function(function), word.len()),
            (_, Some((length, index)), _) => scanner.take(Token::Leaf(Leaf::Statistic(index)), length),
            (.., "not") => scanner.take(Token::Not, word.len()),
            (.., truth @ ("true" | "false")) => {
                scanner.take(Token::Leaf(Leaf::Truth(truth == "true")), word.len())
            }
            _ if is_die => scanner.die(),
            _ => Err(scanner.blame(word.len(), self.unknown_statistic(word))),
        }
    }

    pub(super) fn next_sides(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        let rest = scanner.rest();
        match (self.statistic_at(rest), TEMPLATE.dice.sides_at(rest)) {
            // A statistic called `F` does not hide Fate dice.
            (Some((1, _)), Some(Sides::Named(..))) | (None, _) => scanner.sides(),
            _ if starts_with_digit(rest) => scanner.sides(),
            (Some((length, index)), _) => scanner.take(Token::Leaf(Leaf::Statistic(index)), length),
        }
    }

    pub(super) fn next_modifier(&self, scanner: &mut Scanner<'_>) -> Result<bool> {
        let spaced = scanner.rest().trim_start();
        if !scanner
            .closed()
            .is_none_or(|group| group.bracket == Bracket::Curly && (group.has_dice || group.has_comma))
            || (scanner.closed().is_some() && counts_dice(scanner))
        {
            return Ok(false);
        }
        if let Some((Keyword::Select(_), length)) = TEMPLATE.modifier_at(spaced)
            && !spaced[length..].starts_with(char::is_alphabetic)
        {
            scanner.skip(scanner.length_to(spaced));
        }
        let rest = scanner.rest();
        if let Some((sign, length)) = sign_at(rest).filter(|_| !rest.starts_with('!')) {
            let counts =
                scanner.closed().is_some_and(|group| group.has_comma) || has_failures(&rest[length..]);
            return if counts { scanner.modifier(length, Some(sign)) } else { Ok(false) };
        }
        if let Some(after) = rest.strip_prefix('!') {
            if let Some(&(spelling, sign)) = COUNTING_SIGNS.iter().find(|(sign, _)| after.starts_with(sign)) {
                scanner.take(BARE_EXPLOSION, 1)?;
                scanner.skip(usize::from(spelling.starts_with('!')));
                return scanner.modifier(spelling.trim_start_matches('!').len(), Some(sign));
            }
            match (sign_at(after), after.starts_with("!=")) {
                _ if is_in_braced_dice(scanner) => {}
                (Some((Comparison::Equal, _)), _) => return Ok(false),
                (_, true) => return scanner.take(BARE_EXPLOSION, 1).map(|()| true),
                _ => {}
            }
        }
        match TEMPLATE.modifier_at(rest) {
            _ if operator_at(rest).is_some() => Ok(false),
            Some((name, length)) => match sign_at(&rest[length..]) {
                Some((sign, more)) if keeps_sign(scanner, name, sign, &rest[length + more..]) => {
                    let target = rest[length + more..].trim_start();
                    scanner.modifier(scanner.length_to(target), Some(sign))
                }
                None if matches!(name, Keyword::Clamp(_) | Keyword::Highlight { .. })
                    && rest[length..].starts_with('-') =>
                {
                    scanner.modifier(length, Some(Comparison::Equal))
                }
                _ => scanner.modifier(length, None),
            },
            None if rest.starts_with(char::is_alphabetic) => Err(scanner.unknown_modifier()),
            None => Ok(false),
        }
    }
}

/// Dicelette takes a formula's first sign for its comparison, even where a modifier could take it.
/// The modifier keeps it inside brackets, after `!`, and where the formula has another comparison.
fn keeps_sign(scanner: &Scanner<'_>, name: Keyword, sign: Comparison, after: &str) -> bool {
    let was_compared = || {
        let part = scanner.tokens().iter().rev().take_while(|(token, _)| *token != Token::Semicolon);
        part.into_iter().any(|(token, _)| matches!(token, Token::Compare(_)))
    };
    sign != Comparison::Unequal
        && name.takes_test()
        && (name.always_takes_sign()
            || !scanner.open_brackets().is_empty()
            || has_comparison(after)
            || was_compared())
}

/// Whether this is within braces that hold dice and no arithmetic. The bot hands those whole to its dice
/// library, for which `4d6!=6` explodes on a 6 and is no comparison.
fn is_in_braced_dice(scanner: &Scanner<'_>) -> bool {
    let is_curly = |open: &OpenBracket| open.bracket == Bracket::Curly;
    let target = scanner.rest().trim_start_matches(['!', '=']);
    let after = &target[bracketed_length(target).unwrap_or(word_at(target).len())..];
    match scanner.open_brackets() {
        [.., outer, _] if is_curly(outer) => false,
        [.., open] => {
            is_curly(open)
                && !open.has_operator
                && !after.trim_start().starts_with(['+', '-', '*', '/', '%', '^'])
        }
        [] => false,
    }
}

/// The bot has two readings of `%`. In a roll it takes the sign of its left side. Within `{{…}}`, and in what
/// rolls no dice, it takes that of its right side.
pub(super) fn mark_remainders(tokens: &mut [(Token, Span)], source: &Source) {
    let (mut brackets, mut formulas) = (Vec::new(), 0);
    let (mut found, mut has_dice) = (Vec::new(), false);
    for index in 0..=tokens.len() {
        let token_at = |index: usize| tokens.get(index).map(|&(token, _)| token);
        match token_at(index) {
            Some(opener @ Token::Open(bracket)) => {
                let is_formula = bracket == Bracket::Curly && token_at(index + 1) == Some(opener);
                brackets.push(is_formula);
                formulas += usize::from(is_formula);
            }
            Some(Token::Close(_)) => formulas -= usize::from(brackets.pop() == Some(true)),
            Some(Token::Product(_)) if formulas == 0 && clean(source.slice(tokens[index].1)) == "%" => {
                found.push(index)
            }
            None | Some(Token::Semicolon | Token::Compare(_)) if brackets.is_empty() => {
                for at in found.drain(..).filter(|_| has_dice) {
                    tokens[at].0 = Token::Product(BinaryOp::Remainder);
                }
                has_dice = false;
            }
            token => has_dice |= token.is_some_and(Token::rolls_dice),
        }
    }
}

/// Whether the braces just closed are the count of a dice term, as in `{{1d4}}d6`, and not a group.
fn counts_dice(scanner: &Scanner<'_>) -> bool {
    let is_doubled = matches!(scanner.tokens(), [.., (Token::Close(Bracket::Curly), _), _]);
    let rest = scanner.rest();
    TEMPLATE.dice.starts_die(rest) && (is_doubled || !starts_with_digit(&rest[1..]))
}

/// Whether a `#` here would repeat a roll: one token or bracket touches it, at the start of a part.
fn follows_count_of_repeats(scanner: &Scanner<'_>) -> bool {
    let before = scanner.tokens().iter().rev().skip(1).map(|&(token, _)| token).next();
    scanner.touches_operand()
        && matches!(scanner.last(), Some(Token::Leaf(_)))
        && matches!(before, None | Some(Token::Semicolon | Token::Open(Bracket::Curly)))
}
