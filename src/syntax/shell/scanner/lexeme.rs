//! The pieces of cleaned text, before their neighbours give them a meaning.

use logos::Logos;

use crate::spelling::{split_digits, strip_prefix_any_case};
use crate::syntax::shell::token::Token;
use crate::value::{BinaryOp, Comparison};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
pub(super) enum Lexeme {
    #[regex(r"[ \t\x0B\x0C]+")]
    Space,
    #[token("\n")]
    Newline,
    #[regex("[0-9]+")]
    Digits,
    #[regex(r"[0-9]*\.[0-9]+")]
    Decimal,
    #[regex("[a-zA-Z_]")]
    Letter,
    #[token("$")]
    Dollar,
    #[token(".")]
    Dot,
    #[token("#")]
    Hash,
    #[regex("[\"“”„]")]
    Quote,
    #[token("=")]
    SingleEquals,
    #[token("(", |_| Token::ParenOpen)]
    #[token("{", |_| Token::BraceOpen)]
    #[token("[", |_| Token::BracketOpen)]
    Open(Token),
    #[token(")", |_| Token::ParenClose)]
    #[token("}", |_| Token::BraceClose)]
    #[token("]", |_| Token::BracketClose)]
    Close(Token),
    #[token("×")]
    Cross,
    #[token(";")]
    Semicolon,
    #[token(":", |_| Token::Colon)]
    #[token("+=", |_| Token::Update(BinaryOp::Increase))]
    #[token("-=", |_| Token::Update(BinaryOp::Subtract))]
    #[token("+", |_| Token::Plus)]
    #[token("-", |_| Token::Minus)]
    #[token("*", |_| Token::Product(BinaryOp::Multiply))]
    #[token("/", |_| Token::Product(BinaryOp::Divide))]
    #[token("//", |_| Token::Product(BinaryOp::FloorDivide))]
    #[token("%", |_| Token::Product(BinaryOp::Modulo))]
    #[regex(r"\^|\*\*", |_| Token::Power)]
    #[token("<", |_| Token::Compare(Comparison::Less))]
    #[regex("<=|=<", |_| Token::Compare(Comparison::AtMost))]
    #[token(">", |_| Token::Compare(Comparison::Greater))]
    #[regex(">=|=>", |_| Token::Compare(Comparison::AtLeast))]
    #[token("==", |_| Token::Compare(Comparison::Equal))]
    #[token("!=", |_| Token::Compare(Comparison::Unequal))]
    #[token("..", |_| Token::Range)]
    #[token(",", |_| Token::Comma)]
    Symbol(Token),
}

/// The lexeme at the start of `text`, and its length.
#[inline]
pub(super) fn first(text: &str) -> Option<(Lexeme, usize)> {
    let mut lexer = Lexeme::lexer(text);
    let lexeme = lexer.next()?.ok()?;
    Some((lexeme, lexer.span().end))
}

pub(super) fn digits_at_start(text: &str) -> usize {
    split_digits(text).0.len()
}

pub(super) fn word_at_start(text: &str) -> &str {
    &text[..text.find(|c| !crate::name::Name::is_letter(c)).unwrap_or(text.len())]
}

pub(super) fn skip_spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

/// `text` after any spaces and the whole of `word`, in any case.
pub(super) fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    strip_prefix_any_case(skip_spaces(text), word).filter(|after| word_at_start(after).is_empty())
}
