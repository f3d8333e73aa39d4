//! Cuts cleaned text into lexemes. It has no state, so the same text always gives the same lexeme.
//! What that means in its place is for the tokenizer to say.

mod term;
mod text;

use logos::Logos;

use self::term::starts_die;
pub(super) use self::term::{AfterModifier, starts_dice};
pub(super) use self::text::{Quote, TextPiece, raw_word, text_piece, unescape, unquote};
use super::token::Token;
use super::vocabulary;
use crate::name::Name;
use crate::spelling::{self, strip_prefix_any_case};
use crate::value::{BinaryOp, Comparison};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    #[token("\n")]
    Newline,
    #[token(";")]
    Semicolon,
    #[regex("[0-9]+")]
    Digits,
    #[regex(r"[0-9]*\.[0-9]+")]
    Decimal,
    /// Letters, digits and `_`.
    #[regex("[a-zA-Z_]")]
    Word,
    /// A `d` that has sides after it.
    Die,
    /// `$name`
    #[token("$", with_name)]
    Variable,
    /// `.name`
    Dotted,
    #[token(".")]
    Dot,
    #[token("#")]
    Hash,
    #[regex("[\"“”„]")]
    Quote,
    #[token("=")]
    Equals,
    #[token("×")]
    Cross,
    #[token("(", |_| Token::ParenOpen)]
    #[token("{", |_| Token::BraceOpen)]
    #[token("[", |_| Token::BracketOpen)]
    Open(Token),
    #[token(")", |_| Token::ParenClose)]
    #[token("}", |_| Token::BraceClose)]
    #[token("]", |_| Token::BracketClose)]
    Close(Token),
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
    /// Any other character, or a stretch of text that was cut to a length.
    Other,
    /// The end of the text, which has no length.
    End,
}

fn with_name(lexer: &mut logos::Lexer<'_, Kind>) -> bool {
    let length = Name::length_at_start(lexer.remainder());
    lexer.bump(length);
    length > 0
}

/// A piece of text, from which the pieces after it can be reached.
#[derive(Clone, Copy)]
pub(super) struct Lexeme<'a> {
    pub(super) kind: Kind,
    /// Whether no space stands before it.
    pub(super) touches: bool,
    /// From its start to the end of the text.
    rest: &'a str,
    /// Unused for a word, which [`Self::text`] measures. Measuring `kh3kh2kh1` at each modifier would be quadratic.
    length: usize,
}

impl<'a> Lexeme<'a> {
    #[inline]
    pub(super) fn first(text: &'a str) -> Self {
        let spaces = text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | 0x0B | 0x0C)).count();
        let rest = &text[spaces..];
        let mut lexer = Kind::lexer(rest);
        let (kind, length) = match lexer.next() {
            Some(Ok(Kind::Word)) if starts_die(rest) => (Kind::Die, 1),
            Some(Ok(Kind::Dot)) if with_name(&mut lexer) => (Kind::Dotted, lexer.span().end),
            Some(Ok(kind)) => (kind, lexer.span().end),
            Some(Err(())) if rest.starts_with(char::is_alphabetic) => (Kind::Word, 0),
            Some(Err(())) => (Kind::Other, rest.ceil_char_boundary(1)),
            None => (Kind::End, 0),
        };
        Self { kind, touches: spaces == 0, rest, length }
    }

    pub(super) fn text(self) -> &'a str {
        match self.kind {
            Kind::Word => &self.rest[..self.rest.find(|c| !Name::is_letter(c)).unwrap_or(self.rest.len())],
            _ => &self.rest[..self.length],
        }
    }

    /// How many bytes there are from its start to the end of the text.
    pub(super) fn remaining(self) -> usize {
        self.rest.len()
    }

    pub(super) fn next(self) -> Self {
        Self::first(&self.rest[self.text().len()..])
    }

    /// This lexeme and all those after it.
    pub(super) fn onward(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| Some(it.next())).take_while(|it| it.kind != Kind::End)
    }

    /// The first `length` bytes from its start.
    pub(super) fn cut(self, length: usize) -> Self {
        Self { kind: Kind::Other, length, ..self }
    }

    /// The text from its start to the end of `last`.
    pub(super) fn to(self, last: Self) -> Self {
        self.cut(self.rest.len() - last.rest.len() + last.text().len())
    }

    pub(super) fn starts_with_letter(self) -> bool {
        self.rest.starts_with(char::is_alphabetic)
    }

    pub(super) fn is_sign(self) -> bool {
        matches!(self.kind, Kind::Symbol(Token::Plus | Token::Minus))
    }

    /// Whether it is this word, in any case.
    pub(super) fn is(self, word: &str) -> bool {
        self.kind == Kind::Word && self.text().eq_ignore_ascii_case(word)
    }

    /// These words in any case, with or without spaces between them, if they start here.
    pub(super) fn phrase(self, words: &[&str]) -> Option<Self> {
        let after = words.iter().try_fold(self.rest, |rest, word| {
            strip_prefix_any_case(rest.trim_start_matches([' ', '\t']), word)
        })?;
        (!after.starts_with(Name::is_letter)).then(|| self.cut(self.rest.len() - after.len()))
    }

    /// The word of the language that it spells, wherever it stands.
    pub(super) fn keyword(self) -> Option<Token> {
        (self.kind == Kind::Word).then(|| vocabulary::token_of(self.text())).flatten()
    }

    /// The name that starts here, with all its dots and without any `$` or `.` before it. It may look like a die.
    pub(super) fn name(self) -> Option<Self> {
        match self.kind {
            Kind::Word | Kind::Die => Some(self.cut(Name::length_at_start(self.rest))),
            Kind::Variable | Kind::Dotted => {
                Some(Self { rest: &self.rest[1..], ..self.cut(self.length - 1) })
            }
            _ => None,
        }
    }

    /// Whether a `(` touches its end.
    pub(super) fn is_called(self) -> bool {
        self.rest[self.text().len()..].starts_with('(')
    }

    /// The number that starts here if it has commas, as in `1,000`.
    pub(super) fn number_with_commas(self) -> Option<(i64, Self)> {
        spelling::number_with_commas(self.rest).map(|(value, length)| (value, self.cut(length)))
    }

    /// The `/r`, `/roll`, `!r` or `!roll` that starts here, as chat bots are addressed.
    pub(super) fn chat_command(self) -> Option<Self> {
        let verb = self.rest.strip_prefix(['/', '!'])?;
        let after = strip_prefix_any_case(verb, "roll").or_else(|| strip_prefix_any_case(verb, "r"))?;
        (!after.starts_with(char::is_alphabetic)).then(|| self.cut(self.rest.len() - after.len()))
    }

    /// The square brackets that start here, if they close on this line and hold no others.
    pub(super) fn square_brackets(self) -> Option<Self> {
        let inside = self.rest.strip_prefix('[')?;
        let end = inside.find(['[', ']', '\n']).filter(|&end| inside[end..].starts_with(']'))?;
        Some(self.cut(end + 2))
    }

    /// The text from here up to the first of some characters.
    pub(super) fn before(self, is_end: impl Fn(char) -> bool) -> Self {
        self.cut(self.rest.find(is_end).unwrap_or(self.rest.len()))
    }

    pub(super) fn rest_of_line(self) -> Self {
        self.cut(self.before(|c| c == '\n').text().trim_end().len())
    }

    /// The lines from here up to one whose first statement is only `word`, or else to the end of the text.
    pub(super) fn lines_before(self, word: &str) -> Self {
        let is_last =
            |line: &str| line.split([';', '#']).next().is_some_and(|it| it.trim().eq_ignore_ascii_case(word));
        let lines = self.rest.split_inclusive('\n').take_while(|line| !is_last(line));
        self.cut(lines.map(str::len).sum())
    }

    /// The text from here up to the end of the line, or to a lexeme that `ends` it.
    /// `ends` is also told whether that lexeme lies within brackets that opened since here.
    pub(super) fn up_to(self, mut ends: impl FnMut(Self, bool) -> bool) -> Self {
        let (mut text, mut depth) = (self.cut(0), 0usize);
        for it in self.onward() {
            if it.kind == Kind::Newline || ends(it, depth > 0) {
                break;
            }
            depth += usize::from(matches!(it.kind, Kind::Open(_)));
            depth = depth.saturating_sub(usize::from(matches!(it.kind, Kind::Close(_))));
            text = self.to(it);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lexemes_know_whether_they_touch() {
        let found = Lexeme::first("r  2d6+ $char.str .été ? 1.5").onward();
        let found = Vec::from_iter(found.map(|it| (it.kind, it.text(), it.touches)));
        let expected = [
            (Kind::Word, "r", true),
            (Kind::Digits, "2", false),
            (Kind::Die, "d", true),
            (Kind::Digits, "6", true),
            (Kind::Symbol(Token::Plus), "+", true),
            (Kind::Variable, "$char.str", false),
            (Kind::Dotted, ".été", false),
            (Kind::Other, "?", false),
            (Kind::Decimal, "1.5", false),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn raw_text_goes_on_through_its_own_brackets() {
        let ends = |it: Lexeme<'_>, is_inside: bool| !is_inside && it.kind == Kind::Semicolon;
        assert_eq!(Lexeme::first("a (b; c) d ; e").up_to(ends).text(), "a (b; c) d");
        assert_eq!(Lexeme::first("a (b\nc)").up_to(ends).text(), "a (b");
    }
}
