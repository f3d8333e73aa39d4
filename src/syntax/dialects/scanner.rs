//! Turns a formula into tokens. It keeps the place within a dice term and the open brackets, and asks
//! the dialect what the text at each place is.

use std::sync::Arc;

use super::Semantics;
use super::token::{Bracket, Function, Leaf, Lexeme, Token, first, sign_at, word_at};
use super::vocabulary::Vocabulary;
use crate::error::{Code, Error, Result, excerpt};
use crate::limits::{self, Limits};
use crate::source::{Source, Span};
use crate::spelling::Sides;
use crate::syntax::Cleaned;
use crate::syntax::reading::{self, closes_nothing, never_closed, no_number, no_sides};
use crate::value::{BinaryOp, Comparison};

/// A formula's tokens, and the text that is set aside from them.
#[derive(Default)]
pub(super) struct Scanned {
    pub(super) tokens: Vec<(Token, Span)>,
    pub(super) comments: Vec<Span>,
    /// What acts on the whole roll wherever it stands: Avrae's `adv`, a template's `{cs:>18}`.
    pub(super) options: Vec<Span>,
}

impl Scanned {
    pub(super) fn tokens_in(&self, span: Span) -> impl Iterator<Item = (Token, Span)> {
        let start = self.tokens.partition_point(|(_, own)| own.start() < span.start());
        self.tokens[start..].iter().copied().take_while(move |(_, own)| own.start() < span.end())
    }
}

/// What may come next.
#[derive(Clone, Copy, PartialEq)]
enum Expecting {
    Arithmetic,
    Sides,
    /// The number of a modifier.
    Argument,
    Modifiers,
}

/// An open bracket.
#[derive(Clone, Copy)]
pub(super) struct OpenBracket {
    pub(super) bracket: Bracket,
    span: Span,
    /// It holds a number within a dice term, which goes on after it.
    is_in_term: bool,
    pub(super) has_comma: bool,
    pub(super) has_dice: bool,
    /// So far it holds an operator, or the `#` of a repeat.
    pub(super) has_operator: bool,
}

pub(super) struct Scanner<'a> {
    semantics: &'a dyn Semantics,
    vocabulary: &'static Vocabulary,
    source: &'a Arc<Source>,
    cleaned: &'a Cleaned<'a>,
    /// Where the cleaned text starts in the source.
    start: usize,
    at: usize,
    token_end: usize,
    expecting: Expecting,
    open_brackets: Vec<OpenBracket>,
    /// The bracket that the last token closed, unless that was a number within a term.
    closed: Option<OpenBracket>,
    scanned: Scanned,
}

pub(super) fn scan(semantics: &dyn Semantics, source: &Arc<Source>, span: Span) -> Result<Scanned> {
    // A formula is one line, whatever line ends a template's JSON string holds.
    let typed = source.slice(span).replace('\r', " ");
    let mut scanner = Scanner {
        semantics,
        vocabulary: semantics.vocabulary(),
        source,
        cleaned: &Cleaned::new(&typed),
        start: span.start(),
        at: 0,
        token_end: 0,
        expecting: Expecting::Arithmetic,
        open_brackets: Vec::new(),
        closed: None,
        scanned: Scanned::default(),
    };
    while !scanner.rest().is_empty() || scanner.expecting == Expecting::Sides {
        match scanner.expecting {
            Expecting::Arithmetic | Expecting::Argument => semantics.scan_token(&mut scanner)?,
            Expecting::Sides => semantics.scan_sides(&mut scanner)?,
            Expecting::Modifiers => {
                if !semantics.scan_modifier(&mut scanner)? {
                    scanner.expecting = Expecting::Arithmetic;
                }
            }
        }
    }
    match scanner.open_brackets.last() {
        Some(open) => Err(never_closed(open.bracket.closer()).at(source, open.span)),
        None => Ok(scanner.scanned),
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn rest(&self) -> &'a str {
        &self.cleaned.text()[self.at..]
    }

    /// The distance in bytes to `later`, which is a suffix of [`Self::rest`].
    pub(super) fn length_to(&self, later: &str) -> usize {
        self.rest().len() - later.len()
    }

    pub(super) fn tokens(&self) -> &[(Token, Span)] {
        &self.scanned.tokens
    }

    pub(super) fn last(&self) -> Option<Token> {
        self.scanned.tokens.last().map(|&(token, _)| token)
    }

    pub(super) fn follows_operand(&self) -> bool {
        self.last().is_some_and(Token::ends_operand)
    }

    /// Whether an operand ends right here, without a space.
    pub(super) fn touches_operand(&self) -> bool {
        self.token_end == self.at && self.follows_operand()
    }

    pub(super) fn open_brackets(&self) -> &[OpenBracket] {
        &self.open_brackets
    }

    pub(super) fn tool(&self) -> &'static str {
        self.vocabulary.tool
    }

    /// The bracket that the modifiers here would follow.
    pub(super) fn closed(&self) -> Option<OpenBracket> {
        self.closed
    }

    /// The place in the source of the next `length` bytes.
    fn span(&self, length: usize) -> Span {
        let typed = self.cleaned.span(self.at..self.at + length);
        Span::new(self.start + typed.start(), self.start + typed.end())
    }

    /// Points `error` at the next `length` bytes.
    pub(super) fn blame(&self, length: usize, error: Error) -> Error {
        error.at(self.source, self.span(length))
    }

    pub(super) fn skip(&mut self, length: usize) {
        self.at += length;
    }

    /// Sets the next `length` bytes aside as a comment.
    pub(super) fn comment(&mut self, length: usize) {
        self.scanned.comments.push(self.span(length));
        self.skip(length);
    }

    /// Sets the next `length` bytes aside as an option of the whole roll.
    pub(super) fn option(&mut self, length: usize) {
        self.scanned.options.push(self.span(length));
        self.skip(length);
    }

    /// Adds the next `length` bytes as a token.
    pub(super) fn take(&mut self, token: Token, length: usize) -> Result<()> {
        let (span, is_in_term) =
            (self.span(length), matches!(self.expecting, Expecting::Sides | Expecting::Argument));
        if let Some(open) = self.open_brackets.last_mut() {
            open.has_comma |= token == Token::Comma;
            open.has_dice |= token.rolls_dice();
            open.has_operator |=
                matches!(token, Token::Plus | Token::Minus | Token::Product(_) | Token::Power | Token::Hash);
        }
        self.closed = None;
        self.expecting = match token {
            Token::Die | Token::Dice => Expecting::Sides,
            Token::Modifier(..) => Expecting::Argument,
            Token::Flag(_) | Token::NamedDie(_) => Expecting::Modifiers,
            Token::Leaf(_) if is_in_term => Expecting::Modifiers,
            Token::Open(_) if self.open_brackets.len() == limits::DEPTH => {
                return Err(self.blame(length, limits::too_deep()));
            }
            Token::Open(bracket) => {
                self.open_brackets.push(OpenBracket {
                    bracket,
                    span,
                    is_in_term,
                    has_comma: false,
                    has_dice: false,
                    has_operator: false,
                });
                Expecting::Arithmetic
            }
            Token::Close(bracket) => self.close(bracket, length)?,
            _ => Expecting::Arithmetic,
        };
        self.scanned.tokens.push((token, span));
        self.at += length;
        self.token_end = self.at;
        Ok(())
    }

    fn close(&mut self, bracket: Bracket, length: usize) -> Result<Expecting> {
        let Some(open) = self.open_brackets.pop() else {
            return Err(self.blame(length, closes_nothing(bracket.closer())));
        };
        if open.bracket != bracket {
            return Err(never_closed(open.bracket.closer()).at(self.source, open.span));
        }
        if let Some(outer) = self.open_brackets.last_mut() {
            outer.has_dice |= open.has_dice;
        }
        self.closed = Some(open).filter(|open| !open.is_in_term);
        Ok(Expecting::Modifiers)
    }

    /// Takes a space, a number, a symbol or a function's name, as far as the dialect has it.
    pub(super) fn plain_token(&mut self) -> Result<()> {
        let Some((lexeme, length)) = first(self.rest()) else { return self.function() };
        match lexeme {
            _ if self.vocabulary.lacks.contains(&&self.rest()[..length]) => Err(self.unknown_symbol()),
            Lexeme::Space => {
                self.skip(length);
                Ok(())
            }
            Lexeme::Number => self.number(0, length),
            Lexeme::Symbol(Token::Product(BinaryOp::Modulo)) => {
                self.take(Token::Product(self.vocabulary.percent), length)
            }
            Lexeme::Symbol(token) => self.take(token, length),
            Lexeme::Sign(sign) => self.take(Token::Compare(sign), length),
        }
    }

    fn function(&mut self) -> Result<()> {
        let word = word_at(self.rest());
        match Function::of_math(word).filter(|_| self.vocabulary.functions.contains(&word)) {
            Some(function) => self.take(Token::Function(function), word.len()),
            None if word.is_empty() => Err(self.unknown_symbol()),
            None => Err(self.unknown_word(word)),
        }
    }

    /// `minus` is the length of the minus sign before the digits, if there is one.
    fn number(&mut self, minus: usize, digits: usize) -> Result<()> {
        let number = reading::number(&self.rest()[minus..minus + digits], Limits::Default)
            .and_then(|number| if minus == 0 { Ok(number) } else { number.negated() });
        let number = number.map_err(|error| self.blame(minus + digits, error))?;
        self.take(Token::Leaf(Leaf::Number(number)), minus + digits)
    }

    /// Takes the letter that starts a dice term.
    pub(super) fn die(&mut self) -> Result<()> {
        self.take(if self.touches_operand() { Token::Dice } else { Token::Die }, 1)
    }

    /// Whether a `d` and its sides come next.
    pub(super) fn is_at_die(&self) -> bool {
        self.vocabulary.dice.starts_die(self.rest())
    }

    /// Takes the sides of a die, or the first token of computed ones.
    pub(super) fn sides(&mut self) -> Result<()> {
        match self.vocabulary.dice.sides_at(self.rest()) {
            Some(Sides::Named(die, length)) => self.take(Token::NamedDie(die), length),
            Some(Sides::Computed) if self.rest().starts_with('%') => {
                let cause = format!("{} does not say what `d%` rolls", self.tool());
                Err(self.blame(1, Error::new(Code::Ambiguous, cause).with_help("write `d100`")))
            }
            Some(Sides::Number | Sides::Computed) => self.semantics.scan_token(self),
            None => Err(no_sides().at(self.source, self.tokens().last().map(|it| it.1).unwrap_or_default())),
        }
    }

    /// Takes a modifier that is a name, a sign or both, and then perhaps a number.
    pub(super) fn named_modifier(&mut self) -> Result<bool> {
        if self.closed.is_some_and(|group| group.bracket != Bracket::Curly) {
            return Ok(false);
        }
        let (name, length) = self.vocabulary.modifier_at(self.rest()).unzip();
        let length = length.unwrap_or(0);
        let after = &self.rest()[length..];
        let sign = sign_at(after).filter(|&(sign, _)| sign != Comparison::Unequal);
        match sign.and_then(|(sign, more)| Some((self.semantics.sign_of_modifier(self, name, sign)?, more))) {
            Some((sign, more)) => self.modifier(length + more, Some(sign)),
            None if length > 0 => self.modifier(length, None),
            None if after.starts_with(|c: char| c.is_alphabetic() || c == '!') => {
                Err(self.unknown_modifier())
            }
            None => Ok(false),
        }
    }

    /// Takes a modifier's name and sign, which are the next `length` bytes. Its number may be negative only
    /// after a sign.
    pub(super) fn modifier(&mut self, length: usize, sign: Option<Comparison>) -> Result<bool> {
        let (head, after) = self.rest().split_at(length);
        let name = self.vocabulary.modifier_at(head).map(|(name, _)| name);
        let negative = after.strip_prefix('-').filter(|_| sign.is_some()).and_then(first::<Lexeme>);
        if let Some((Lexeme::Number, digits)) = negative {
            self.take(Token::Modifier(name, sign), length)?;
            self.number(1, digits)?;
        } else if self.semantics.starts_number(after, sign.is_some()) {
            self.take(Token::Modifier(name, sign), length)?;
        } else if sign.is_none() {
            self.take(Token::Flag(name), length)?;
        } else {
            return Err(self.blame(length, no_number(head.trim_end(), "1")));
        }
        Ok(true)
    }

    /// The length of the `[label]` that starts here.
    pub(super) fn label_length(&self) -> Result<usize> {
        self.rest().find(']').map(|end| end + 1).ok_or_else(|| self.blame(1, never_closed("]")))
    }

    /// The error for what touches a dice term and is none of its modifiers.
    pub(super) fn unknown_modifier(&self) -> Error {
        let (rest, tool) = (self.rest(), self.tool());
        let length = rest.find(|c: char| !c.is_alphabetic() && c != '!').unwrap_or(rest.len());
        let cause = format!("`{}` is not a modifier in {tool}", excerpt(&rest[..length]));
        self.blame(length, Error::new(Code::UnknownOperator, cause))
    }

    pub(super) fn unknown_word(&self, word: &str) -> Error {
        let tool = self.tool();
        let error = Error::new(Code::Syntax, format!("`{}` is no part of a roll in {tool}", excerpt(word)));
        self.blame(word.len(), error)
    }

    /// The error for a symbol that the dialect does not have.
    pub(super) fn unknown_symbol(&self) -> Error {
        let (rest, tool) = (self.rest(), self.tool());
        let length = first::<Lexeme>(rest).map_or(rest.ceil_char_boundary(1), |(_, length)| length);
        let cause = format!("`{}` is not an operator in {tool}", rest[..length].escape_debug());
        self.blame(length, Error::new(Code::UnknownOperator, cause))
    }
}
