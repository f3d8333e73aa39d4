//! The pieces of cleaned text, before their neighbours give them a meaning.

use logos::Logos;

use crate::ir::Explosion;
use crate::syntax::shell::token::{Suffix, Token};
use crate::value::{BinaryOp, Comparison, End, Selection};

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
    #[token("?", |_| Token::Question)]
    #[token(":", |_| Token::Colon)]
    #[token("&", |_| Token::Shared)]
    FormulaSymbol(Token),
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

/// The start of a modifier, which touches its dice term.
#[derive(Logos, Clone, Copy, Debug, PartialEq)]
pub(super) enum ModifierLexeme {
    #[regex("[kK][hH]", |_| Selection::Keep(End::Highest))]
    #[regex("[kK][lL]", |_| Selection::Keep(End::Lowest))]
    #[regex("[dD][hH]", |_| Selection::Drop(End::Highest))]
    #[regex("[dD][lL]", |_| Selection::Drop(End::Lowest))]
    Select(Selection),
    #[regex("[kK]")]
    Keep,
    /// With a number it drops; without, it is disadvantage.
    #[regex("[dD]")]
    Drop,
    #[token("!", |_| Explosion::Add)]
    #[regex("![oO]", |_| Explosion::Once)]
    #[token("!!", |_| Explosion::Compound)]
    #[regex("![pP]", |_| Explosion::Penetrate)]
    Explode(Explosion),
    #[regex("[rR]")]
    Reroll,
    #[regex("[rR][oO]")]
    RerollOnce,
    #[regex("[rR][rR]")]
    RerollUntilClear,
    #[regex("[mM][iI][nN]", |_| End::Lowest)]
    #[regex("[mM][aA][xX]", |_| End::Highest)]
    Clamp(End),
    #[regex("[cC][sS]")]
    Success,
    #[regex("[cC][fF]")]
    Failure,
    #[regex("[aA]", |_| Suffix::Edge(End::Highest))]
    #[regex("[uU]", |_| Suffix::Unique)]
    #[regex("[sS][aA]", |_| Suffix::Sort(End::Lowest))]
    #[regex("[sS][dD]", |_| Suffix::Sort(End::Highest))]
    Flag(Suffix),
}

/// The lexeme at the start of `text`, and its length.
#[inline]
pub(super) fn first<'a, L: Logos<'a, Source = str, Extras = ()>>(text: &'a str) -> Option<(L, usize)> {
    let mut lexer = L::lexer(text);
    let lexeme = lexer.next()?.ok()?;
    Some((lexeme, lexer.span().end))
}

pub(super) fn digits_at_start(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

pub(super) fn word_at_start(text: &str) -> &str {
    &text[..text.find(|c| !crate::name::Name::is_letter(c)).unwrap_or(text.len())]
}

pub(super) fn skip_spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

/// `text` after `prefix`, in any case.
pub(super) fn strip_word<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.get(..prefix.len())?.eq_ignore_ascii_case(prefix).then(|| &text[prefix.len()..])
}
