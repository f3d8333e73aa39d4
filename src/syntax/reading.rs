//! What the readers of all the languages share: numbers, plain dice, tokens, and their common errors.

use std::sync::Arc;

use lalrpop_util::ParseError;

use crate::error::{Code, Error, Result, excerpt, with_commas};
use crate::ir::rules;
use crate::limits::{self, Limits};
use crate::source::{Source, Span};
use crate::value::Number;

/// An error in a text whose source the caller knows.
pub(crate) struct Fault(pub(crate) Error, pub(crate) Span);

impl Fault {
    pub(crate) fn located(self, source: &Arc<Source>) -> Error {
        self.0.at(source, self.1)
    }
}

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

/// Collects the tokens of a text, and checks that its brackets match.
pub(crate) struct Tokens<T> {
    tokens: Vec<(T, Span)>,
    open_brackets: Vec<(char, Span)>,
    /// What an error calls the text.
    subject: &'static str,
    most: usize,
}

impl<T> Tokens<T> {
    pub(crate) fn at_most(most: usize, subject: &'static str) -> Self {
        Self { tokens: Vec::new(), open_brackets: Vec::new(), subject, most }
    }

    pub(crate) fn last(&self) -> Option<&T> {
        self.tokens.last().map(|(token, _)| token)
    }

    /// `text` is the token's, once cleaned.
    pub(crate) fn push(&mut self, token: T, text: &str, span: Span) -> Result<(), Fault> {
        self.match_bracket(text, span).map_err(|error| Fault(error, span))?;
        if self.tokens.len() == self.most {
            let cause =
                format!("{} has at most {} words and signs", self.subject, with_commas(self.most as u64));
            return Err(Fault(Error::new(Code::Limit, cause), span));
        }
        self.tokens.push((token, span));
        Ok(())
    }

    fn match_bracket(&mut self, token: &str, span: Span) -> Result<()> {
        let opening = match token {
            "(" | "[" | "{" if self.open_brackets.len() == limits::DEPTH => return Err(limits::too_deep()),
            "(" | "[" | "{" => {
                self.open_brackets.extend(token.chars().map(|bracket| (bracket, span)));
                return Ok(());
            }
            ")" => '(',
            "]" => '[',
            "}" => '{',
            _ => return Ok(()),
        };
        match self.open_brackets.pop() {
            Some((open, _)) if open == opening => Ok(()),
            Some((open, _)) => Err(syntax_error(format!("`{token}` cannot close the `{open}` before it"))),
            None => Err(closes_nothing(token)),
        }
    }

    pub(crate) fn finish(self) -> Result<Vec<(T, Span)>, Fault> {
        match self.open_brackets.last() {
            Some(&(open, span)) => Err(Fault(syntax_error(format!("this `{open}` is never closed")), span)),
            None => Ok(self.tokens),
        }
    }
}

/// Tokens in the form that a generated parser takes.
pub(crate) fn for_parser<T: Clone>(tokens: &[(T, Span)]) -> impl Iterator<Item = (usize, T, usize)> {
    tokens.iter().map(|(token, span)| (span.start(), token.clone(), span.end()))
}

/// Where a parser could not go on.
pub(crate) struct Stuck<'a, T> {
    /// `None` at the end of the text.
    pub(crate) found: Option<T>,
    pub(crate) span: Span,
    pub(crate) typed: &'a str,
    /// The grammar's names for the tokens that could stand there.
    expected: Vec<String>,
}

impl<T> Stuck<'_, T> {
    pub(crate) fn allows(&self, name: &str) -> bool {
        self.expected.iter().any(|allowed| allowed.trim_matches('"') == name)
    }

    pub(crate) fn allows_only(&self, name: &str) -> bool {
        self.expected.len() == 1 && self.allows(name)
    }

    /// What a message calls the place.
    pub(crate) fn here(&self) -> String {
        match self.found {
            Some(_) => format!("`{}`", excerpt(self.typed)),
            None => "the end of the program".to_owned(),
        }
    }

    pub(crate) fn missing(&self, what: &str) -> Error {
        syntax_error(format!("{what} should come before {}", self.here()))
    }

    pub(crate) fn misplaced(&self) -> Error {
        syntax_error(format!("{} cannot stand here", self.here()))
    }
}

/// The error for a parse that failed. Unless an action of the grammar refused, `explain` puts it in words.
pub(crate) fn parse_error<T>(
    error: ParseError<usize, T, Error>,
    source: &Arc<Source>,
    explain: impl FnOnce(&Stuck<'_, T>) -> Error,
) -> Error {
    let (found, span, expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token: (start, token, end), expected } => {
            (Some(token), Span::new(start, end), expected)
        }
        ParseError::ExtraToken { token: (start, token, end) } => {
            (Some(token), Span::new(start, end), Vec::new())
        }
        ParseError::UnrecognizedEof { location, expected } => (None, Span::new(location, location), expected),
        ParseError::InvalidToken { location } => (None, Span::new(location, location), Vec::new()),
    };
    explain(&Stuck { found, span, typed: source.slice(span), expected }).at(source, span)
}
