//! What a piece of a formula's text starts with, whatever its statistics.

use crate::spelling::strip_prefix_any_case;
use crate::syntax::dialects::token::{self, Bracket, Function, Leaf, Lexeme, Token, first, word_at};
use crate::syntax::dialects::vocabulary::TEMPLATE;
use crate::value::{BinaryOp, Comparison, Rounding, UnaryOp};
use logos::Logos;

/// The symbols that only formulas have.
#[derive(Logos)]
pub(super) enum Symbol {
    #[token("^", |_| Token::Power)]
    #[token("×", |_| Token::Product(BinaryOp::Multiply))]
    #[token("=>", |_| Token::Compare(Comparison::AtLeast))]
    #[token("=<", |_| Token::Compare(Comparison::AtMost))]
    #[token("?", |_| Token::Question)]
    #[token(":", |_| Token::Colon)]
    #[token(";", |_| Token::Semicolon)]
    #[token("&", |_| Token::Leaf(Leaf::FirstTotal))]
    #[token("[", |_| Token::Open(Bracket::Square))]
    #[token("]", |_| Token::Close(Bracket::Square))]
    Token(Token),
}

/// Whether the target at the start of `text` has an `f` and a test after it, as in `4d6>4f<3`.
pub(super) fn has_failures(text: &str) -> bool {
    let length = match first(text) {
        Some((Lexeme::Number, digits)) => digits,
        _ if text.starts_with('$') => 1,
        _ => bracketed_length(text).unwrap_or(0),
    };
    length > 0 && strip_prefix_any_case(&text[length..], "f").and_then(sign_at).is_some()
}

/// Whether what is left of a part has a sign outside its brackets and its comment.
pub(super) fn has_comparison(text: &str) -> bool {
    let mut depth = 0_usize;
    let mut outside = text.bytes().filter(|byte| {
        depth =
            (depth + usize::from(b"([{".contains(byte))).saturating_sub(usize::from(b")]}".contains(byte)));
        depth == 0
    });
    outside.find(|byte| b"<>=;#".contains(byte)).is_some_and(|byte| !b";#".contains(&byte))
}

/// The length of the bracket that `text` starts with, up to and with its closer.
pub(super) fn bracketed_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'{' => depth += 1,
            _ if depth == 0 => return None,
            b')' | b'}' if depth == 1 => return Some(index + 1),
            b')' | b'}' => depth -= 1,
            _ => {}
        }
    }
    None
}

pub(super) fn sign_at(text: &str) -> Option<(Comparison, usize)> {
    match first(text) {
        Some((Symbol::Token(Token::Compare(sign)), length)) => Some((sign, length)),
        _ => token::sign_at(text),
    }
}

/// The `{cs:>` of `{cs:>18}`.
#[derive(Clone, Copy)]
pub(super) struct CriticalHead {
    pub(super) is_success: bool,
    pub(super) tests_natural: bool,
    pub(super) comparison: Comparison,
    pub(super) length: usize,
}

pub(super) fn critical_at(text: &str) -> Option<CriticalHead> {
    let inside = text.strip_prefix('{')?;
    let kind = inside.strip_prefix('*').unwrap_or(inside);
    let test = strip_prefix_any_case(kind, "cs:").or_else(|| strip_prefix_any_case(kind, "cf:"))?;
    let (comparison, sign_length) = sign_at(test)?;
    Some(CriticalHead {
        is_success: strip_prefix_any_case(kind, "cs").is_some(),
        tests_natural: kind.len() < inside.len(),
        comparison,
        length: text.len() - test.len() + sign_length,
    })
}

pub(super) fn critical_within(text: &str) -> bool {
    text.match_indices('{').any(|(start, _)| critical_at(&text[start..]).is_some())
}

/// The default and the length of the `{exp}` or `{exp||N}` at the start of `text`.
pub(super) fn argument_at(text: &str) -> Option<(i64, usize)> {
    let rest = strip_prefix_any_case(text.strip_prefix('{')?.trim_start(), "exp")?.trim_start();
    let end = rest.find(['{', '}']).filter(|&end| rest[end..].starts_with('}'))?;
    let default = if end == 0 { 1 } else { rest[..end].strip_prefix("||")?.trim().parse().ok()? };
    Some((default, text.len() - rest.len() + end + 1))
}

/// The function whose name and `(` start `text`.
pub(super) fn function_at(text: &str) -> Option<Function> {
    let word = word_at(text);
    let function = match word.to_ascii_lowercase().as_str() {
        "round" => Function::Unary(UnaryOp::Round(Rounding::Nearest)),
        "mod" => Function::Modulo,
        "fix" => Function::Truncate,
        name => Function::of_math(name)?,
    };
    text[word.len()..].trim_start().starts_with('(').then_some(function)
}

/// The operator that is spelt with the letters at the start of `text`.
pub(super) fn operator_at(text: &str) -> Option<(Token, usize)> {
    let operators = [
        ("and", Token::And),
        ("or", Token::Or),
        ("mod", Token::Product(BinaryOp::Modulo)),
        ("x", Token::Product(BinaryOp::Multiply)),
    ];
    operators.into_iter().find_map(|(word, token)| {
        let after = strip_prefix_any_case(text, word)?;
        (!after.starts_with(char::is_alphabetic) || TEMPLATE.dice.starts_die(after))
            .then_some((token, word.len()))
    })
}

pub(crate) fn starts_operator(text: &str) -> bool {
    operator_at(text).is_some()
}
