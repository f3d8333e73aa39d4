//! What the readers of all the languages share: numbers, plain dice, brackets, and their common errors.

use lalrpop_util::ParseError;

use crate::error::{Code, Error, Result, excerpt};
use crate::ir::rules;
use crate::limits::{self, Limits};
use crate::source::Span;
use crate::value::Number;

/// An error in a text whose source the caller knows.
pub(crate) struct Fault(pub(crate) Error, pub(crate) Span);

pub(crate) fn syntax_error(message: impl Into<String>) -> Error {
    Error::new(Code::Syntax, message)
}

pub(crate) fn never_closed(closer: &str) -> Error {
    syntax_error("this is never closed").with_help(format!("add `{closer}`"))
}

pub(crate) fn closes_nothing(closer: &str) -> Error {
    syntax_error(format!("this `{closer}` closes nothing"))
}

pub(crate) fn no_sides() -> Error {
    Error::new(Code::TooFewSides, "this die has no sides").with_help("write them after the `d`: `2d6`")
}

/// `example` is a number or a test that could follow the modifier.
pub(crate) fn no_number(modifier: &str, example: &str) -> Error {
    Error::new(Code::UnknownOperator, format!("`{modifier}` needs a number straight after it"))
        .with_help(format!("for example `{modifier}{example}`"))
}

/// `digits` may have a decimal point.
pub(crate) fn number(digits: &str, limits: Limits) -> Result<Number> {
    let refuse = |why| Err(Error::new(Code::NumberTooLarge, format!("{} {why}", excerpt(digits))));
    match Number::parse(digits) {
        None => refuse("does not fit in 64 bits"),
        Some(number) if limits == Limits::Chat && number > limits::CHAT_NUMBER.into() => {
            refuse("is beyond 1,000,000, the chat limit")
        }
        Some(number) => Ok(number),
    }
}

/// The number before a `d`, which is 1 if there is none.
pub(crate) fn dice_count(digits: &str, limits: Limits) -> Result<i64> {
    let count = if digits.is_empty() { Number::ONE } else { number(digits, Limits::Default)? };
    match rules::dice_count(&count.into(), limits)? {
        0 => Err(Error::new(Code::BadCount, "a written count must be at least 1")),
        count => Ok(count as i64),
    }
}

pub(crate) fn sides(digits: &str, limits: Limits) -> Result<i64> {
    crate::pool::rules::sides(&number(digits, Limits::Default)?.into(), limits)
}

/// The brackets that are open so far.
#[derive(Default)]
pub(crate) struct Brackets(Vec<(char, Span)>);

impl Brackets {
    /// Takes note of a token, if it is a bracket.
    pub(crate) fn pass(&mut self, token: &str, span: Span) -> Result<()> {
        let opening = match token {
            "(" | "[" | "{" if self.0.len() == limits::DEPTH => return Err(limits::too_deep()),
            "(" | "[" | "{" => {
                self.0.extend(token.chars().map(|bracket| (bracket, span)));
                return Ok(());
            }
            ")" => '(',
            "]" => '[',
            "}" => '{',
            _ => return Ok(()),
        };
        match self.0.pop() {
            Some((open, _)) if open == opening => Ok(()),
            Some((open, _)) => Err(syntax_error(format!("`{token}` cannot close the `{open}` before it"))),
            None => Err(closes_nothing(token)),
        }
    }

    pub(crate) fn finish(&self) -> Result<(), Fault> {
        match self.0.last() {
            Some(&(open, span)) => Err(Fault(syntax_error(format!("this `{open}` is never closed")), span)),
            None => Ok(()),
        }
    }
}

/// Where a parser stopped.
pub(crate) enum Stop<T> {
    /// At a token that cannot stand there, and the grammar's names for those that could.
    Token(T, Span, Vec<String>),
    /// At the end of the text, too early.
    End(Span, Vec<String>),
    /// An action refused what it read.
    Refused(Error),
}

impl<T> From<ParseError<usize, T, Error>> for Stop<T> {
    fn from(error: ParseError<usize, T, Error>) -> Self {
        match error {
            ParseError::UnrecognizedToken { token: (start, token, end), expected } => {
                Self::Token(token, Span::new(start, end), expected)
            }
            ParseError::ExtraToken { token: (start, token, end) } => {
                Self::Token(token, Span::new(start, end), Vec::new())
            }
            ParseError::UnrecognizedEof { location, expected } => {
                Self::End(Span::new(location, location), expected)
            }
            ParseError::InvalidToken { location } => Self::End(Span::new(location, location), Vec::new()),
            ParseError::User { error } => Self::Refused(error),
        }
    }
}
