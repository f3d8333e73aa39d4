//! Explains what the grammar cannot read, with what was probably meant.

mod help;
mod rewording;

use super::parse::is_valid;
use super::token::{Spanned, Token};
use super::vocabulary;
use crate::error::{Code, Error, excerpt, nearest};
use crate::source::{Source, Span};

/// A token that the grammar cannot take, or the end of the line if `at` is past the last.
pub(super) struct Diagnosis<'a> {
    source: &'a Source,
    tokens: &'a [Spanned],
    at: usize,
}

impl<'a> Diagnosis<'a> {
    pub(super) fn new(source: &'a Source, tokens: &'a [Spanned], at: usize) -> Self {
        // A gap has no text, so the fault is what follows it.
        let is_gap = tokens.get(at).is_some_and(|it| it.token == Token::Gap);
        Self { source, tokens, at: at + usize::from(is_gap) }
    }

    fn text(&self, span: Span) -> String {
        excerpt(self.source.slice(span)).into_owned()
    }

    /// The tokens of the statement before the fault.
    fn before(&self) -> &[Spanned] {
        let before = &self.tokens[..self.at];
        &before[before.iter().rposition(|it| it.token.precedes_statement()).map_or(0, |index| index + 1)..]
    }

    /// The tokens from the fault to the end of its statement.
    fn rest(&self) -> impl Iterator<Item = &Spanned> {
        self.tokens[self.at..].iter().take_while(|it| it.token != Token::Separator)
    }

    /// Whether the statement has `token` before the fault.
    fn follows(&self, token: Token) -> bool {
        self.before().iter().any(|it| it.token == token)
    }

    fn dice_follow(&self) -> bool {
        self.rest().any(|it| it.token.rolls_dice())
    }

    /// The text from the fault to the end of its statement.
    fn after(&self) -> String {
        let mut rest = self.rest().map(|it| it.span);
        rest.next().map(|first| self.text(first.to(rest.last().unwrap_or(first)))).unwrap_or_default()
    }

    /// The roll before the fault, without `roll`.
    fn roll(&self) -> Option<String> {
        let before = self.before();
        let roll = &before[before
            .iter()
            .rposition(|it| matches!(it.token, Token::Roll | Token::Gap))
            .map_or(0, |index| index + 1)..];
        let has_dice = roll.iter().any(|it| it.token.rolls_dice());
        let (first, last) = (roll.first()?, roll.last()?);
        (has_dice && last.token.ends_operand()).then(|| self.text(first.span.to(last.span)))
    }

    /// The error, and the span to point at.
    pub(super) fn explain(&self) -> (Error, Span) {
        let previous = self.before().iter().rfind(|it| it.token != Token::Gap).copied();
        let stuck = self.tokens.get(self.at).copied();
        let is_cut_short = stuck.is_none_or(|it| match it.token {
            Token::Comma | Token::Versus => previous.is_some_and(|it| !it.token.ends_operand()),
            Token::Separator | Token::End | Token::HoleClose => true,
            closer => matches!(closer, Token::ParenClose | Token::BraceClose | Token::BracketClose),
        });
        match (previous, stuck) {
            (_, Some(Spanned { token: Token::Define, span })) => {
                let message = "`define` works only at the top level, and takes the rest of its line";
                (Error::new(Code::Syntax, message), span)
            }
            (Some(previous), _) if is_cut_short => (self.missing(previous), previous.span),
            (_, Some(stuck)) => (self.unexpected(stuck, previous), stuck.span),
            (_, None) => (
                Error::new(Code::Syntax, "the line ends too soon"),
                self.tokens.last().map(|it| it.span).unwrap_or_default(),
            ),
        }
    }

    /// The error for a statement that ends too soon, after `previous`.
    fn missing(&self, previous: Spanned) -> Error {
        if previous.token == Token::Roll {
            return Error::new(Code::EmptyRoll, "there is nothing to roll")
                .with_help("for example `roll 2d6+3`");
        }
        let verb = self.before().iter().rev().find_map(|it| {
            vocabulary::find_verb(self.source.slice(it.span)).filter(|verb| verb.token == it.token)
        });
        let error =
            Error::new(Code::Syntax, format!("something is missing after `{}`", self.text(previous.span)));
        match (previous.token, verb) {
            (Token::Function(_), _) => error.with_help(format!("write `{}(…)`", self.text(previous.span))),
            (Token::Plus | Token::Product(_), _) if let Some(help) = self.help_after_number(previous) => {
                error.with_help(help)
            }
            (token, Some(verb)) if !token.is_operator() => {
                error.with_help(format!("the form is `{}`", verb.usage))
            }
            _ => error,
        }
    }

    /// The error for the token `stuck`, with the most specific help that applies.
    fn unexpected(&self, stuck: Spanned, previous: Option<Spanned>) -> Error {
        let word = self.text(stuck.span);
        let is_in_header =
            self.before().iter().rev().take_while(|it| it.token != Token::End).any(|it| {
                matches!(it.token, Token::If | Token::Elif | Token::While | Token::When | Token::In)
            });
        let follows_operand = previous.is_some_and(|it| it.token.ends_operand());
        let roll = self.roll().filter(|_| !is_in_header);
        let is_number = matches!(previous.map(|it| it.token), Some(Token::Integer(_) | Token::Decimal));
        let verb = vocabulary::find_verb(&word).filter(|_| stuck.token == Token::Unknown && roll.is_none());
        let help = match verb {
            _ if let Some(help) = self
                .reworded(stuck)
                .or_else(|| self.help_without_filler(stuck))
                .or_else(|| self.help_in_clause(stuck)) =>
            {
                Some(help)
            }
            _ if is_number && roll.is_none() && is_notation_of_number(&word) => {
                Some("write the number out in digits, as in `1000000`".to_owned())
            }
            Some(verb) if matches!(verb.token, Token::Command(_)) => {
                Some(format!("`{word}` starts a statement of its own"))
            }
            Some(verb) => Some(format!("the form is `{}`", verb.usage)),
            None if stuck.token == Token::Unknown && roll.is_none() && !(follows_operand && is_in_header) => {
                return self.unknown_word(stuck);
            }
            None => self
                .help_for_pair(stuck, previous, is_in_header)
                .or_else(|| {
                    (is_in_header && follows_operand).then(|| {
                        "a condition ends with `then`, or with `do` after `while` and `for`".to_owned()
                    })
                })
                .or_else(|| self.help_after_roll(&roll?, stuck))
                .or_else(|| {
                    (follows_operand && stuck.token.starts_operand())
                        .then(|| "put an operator or `;` before it".to_owned())
                }),
        };
        help.into_iter()
            .fold(Error::new(Code::Syntax, format!("`{word}` was not expected here")), Error::with_help)
    }

    fn unknown_word(&self, stuck: Spanned) -> Error {
        let word = self.text(stuck.span);
        let error = Error::new(Code::UnknownName, format!("`{word}` means nothing here"));
        if let Some(help) = self.help_for_foreign(&word) {
            return error.with_help(help);
        }
        // In a block the statement cannot be tried alone, so there the nearest word is taken on trust.
        let is_whole_line = self.before().len() + self.rest().count() == self.tokens.len();
        let fits = |meant: &&str| {
            let [first, last] = [0, self.tokens.len() - 1].map(|index| self.tokens[index].span);
            let before = self.source.slice(Span::new(first.start(), stuck.span.start()));
            let after = self.source.slice(Span::new(stuck.span.end(), last.end()));
            !meant.eq_ignore_ascii_case(&word)
                && (!is_whole_line || is_valid(&format!("{before}{meant}{after}")))
        };
        error.with_help(match nearest(&word, vocabulary::words()).filter(fits) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!(
                "a variable is `${word}`, a procedure `.{word}`, a text `\"{word}\"`; `help` lists the verbs"
            ),
        })
    }
}

/// The end of `1e6` or `1_000`.
fn is_notation_of_number(word: &str) -> bool {
    word.strip_prefix(['e', 'E', '_']).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
