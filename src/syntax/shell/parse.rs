//! Runs the grammar over a scanned line, and explains what it cannot read.

use std::sync::Arc;

use lalrpop_util::{ParseError, lalrpop_mod};

use super::scanner::Line;
use super::token::{Shortcut, Spanned, Token};
use super::tree::{Body, Tree};
use super::vocabulary::{self, VERBS};
use crate::error::{Code, Error, Result, excerpt};
use crate::source::{Source, Span};
use crate::value::End;

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub, unused_imports)]
    grammar,
    "/shell.rs"
);

pub(crate) struct Parsed {
    pub(super) tree: Tree,
    pub(super) statements: Body,
    pub(super) tokens: Vec<Spanned>,
    pub(super) comments: Vec<Span>,
}

impl Parsed {
    pub(super) fn tokens_in(&self, span: Span) -> impl Iterator<Item = Token> {
        let first = self.tokens.partition_point(|it| it.span.start() < span.start());
        self.tokens[first..].iter().take_while(move |it| it.span.start() < span.end()).map(|it| it.token)
    }

    /// The comment that directly follows `span`, without its `#`.
    pub(super) fn comment_after<'a>(&self, span: Span, source: &'a Source) -> Option<&'a str> {
        let comment = *self.comments.get(self.comments.partition_point(|it| it.start() < span.end()))?;
        let between = source.slice(Span::new(span.end(), comment.start()));
        let text = source.slice(comment).trim_start_matches(['#', '＃']).trim();
        (!text.is_empty() && between.chars().all(|c| c != '\n' && (c.is_whitespace() || ".])".contains(c))))
            .then_some(text)
    }
}

pub(super) fn parse(line: Line, source: &Arc<Source>) -> Result<Parsed> {
    let Line { tokens, comments, problem } = line;
    if let Some((error, span)) = problem.as_ref().filter(|(error, _)| error.code() == Code::Limit) {
        return Err(error.clone().at(source, *span));
    }
    let mut tree = Tree::with_capacity(tokens.len() + 1);
    let stream = tokens.iter().map(|it| Ok((it.span.start() as u32, it.token, it.span.end() as u32)));
    let stuck_at = match grammar::LineParser::new().parse(&mut tree, stream) {
        Ok(statements) if problem.is_none() => return Ok(Parsed { tree, statements, tokens, comments }),
        Err(
            ParseError::UnrecognizedToken { token: (start, token, _), .. }
            | ParseError::ExtraToken { token: (start, token, _) },
        ) => tokens.iter().position(|it| it.span.start() == start as usize && it.token == token),
        _ => None,
    };
    // Of two faults the earlier is reported, but an unclosed bracket is only a guess at the cause.
    let is_earlier = |span: Span| {
        stuck_at.is_some_and(|index| {
            tokens[index].span.end() <= span.start() && !tokens[index].span.range().is_empty()
        })
    };
    let (error, span) = match problem {
        Some((error, span)) if !is_earlier(span) => (error, span),
        _ => Misreading { source, tokens: &tokens, at: stuck_at.unwrap_or(tokens.len()) }.explain(),
    };
    Err(error.at(source, span))
}

/// A token that the grammar cannot take, or the end of the line if `at` is past the last.
struct Misreading<'a> {
    source: &'a Source,
    tokens: &'a [Spanned],
    at: usize,
}

impl Misreading<'_> {
    fn text(&self, span: Span) -> String {
        excerpt(self.source.slice(span)).into_owned()
    }

    /// The tokens of the statement before the fault.
    fn before(&self) -> &[Spanned] {
        let before = &self.tokens[..self.at];
        &before[before.iter().rposition(|it| it.token.precedes_statement()).map_or(0, |index| index + 1)..]
    }

    /// The text from the fault to the end of its statement.
    fn after(&self) -> String {
        let mut rest =
            self.tokens[self.at..].iter().take_while(|it| it.token != Token::Separator).map(|it| it.span);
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

    fn explain(&self) -> (Error, Span) {
        let previous = self.before().last().copied();
        let stuck = self.tokens.get(self.at).copied();
        let is_cut_short = stuck.is_none_or(|it| match it.token {
            Token::Comma | Token::Versus => previous.is_some_and(|it| !it.token.ends_operand()),
            Token::Separator | Token::End | Token::HoleClose => true,
            closer => matches!(closer, Token::ParenClose | Token::BraceClose | Token::BracketClose),
        });
        match (previous, stuck) {
            (Some(previous), _) if is_cut_short => (self.missing(previous), previous.span),
            (_, Some(stuck)) => (self.unexpected(stuck, previous), stuck.span),
            (_, None) => (
                Error::new(Code::Syntax, "the line ends too soon"),
                self.tokens.last().map(|it| it.span).unwrap_or_default(),
            ),
        }
    }

    fn missing(&self, previous: Spanned) -> Error {
        if previous.token == Token::Roll {
            return Error::new(Code::EmptyRoll, "there is nothing to roll")
                .with_help("for example `roll 2d6+3`");
        }
        let verb = self.before().iter().rev().find_map(|it| VERBS.iter().find(|verb| verb.token == it.token));
        let error =
            Error::new(Code::Syntax, format!("something is missing after `{}`", self.text(previous.span)));
        match (previous.token, verb) {
            (Token::Function(_), _) => error.with_help(format!("write `{}(…)`", self.text(previous.span))),
            (token, Some(verb)) if !token.is_operator() => {
                error.with_help(format!("the form is `{}`", verb.usage))
            }
            _ => error,
        }
    }

    fn unexpected(&self, stuck: Spanned, previous: Option<Spanned>) -> Error {
        let word = self.text(stuck.span);
        let is_word = word.starts_with(char::is_alphabetic);
        let error = Error::new(Code::Syntax, format!("`{word}` was not expected here"));
        let follows_operand = previous.is_some_and(|it| it.token.ends_operand());
        let is_in_header = self
            .before()
            .iter()
            .any(|it| matches!(it.token, Token::If | Token::Elif | Token::While | Token::When));
        let help = match (stuck.token, previous.map(|it| it.token), self.roll().filter(|_| !is_in_header)) {
            (Token::Shortcut(Shortcut::Edge(keep)), _, Some(roll)) => with_edge(&roll, keep),
            (Token::Unknown, _, None) if !follows_operand || !is_in_header => {
                return self.unknown_word(&word);
            }
            (Token::Unknown, Some(Token::Integer(_)), _) if is_failure_count(&word) => {
                "to count successes less failures, write `10d10cs>=8cf1`".to_owned()
            }
            (Token::Die, Some(Token::Integer(count)), _) => {
                format!("a space ends a term: write `{count}{}`", self.after())
            }
            (Token::ParenOpen, Some(Token::Integer(_)), None) => {
                let after = self.after();
                format!(
                    "write only the roll, `{}`, or put `*` between to multiply",
                    after.trim_matches(['(', ')'])
                )
            }
            (Token::ParenOpen, Some(Token::Procedure), _) => {
                "the `(` has to touch the procedure's name".to_owned()
            }
            (Token::Unknown, Some(Token::ParenClose), _)
                if previous.is_some_and(|it| it.span.end() == stuck.span.start()) =>
            {
                "modifiers go straight after dice or a `{group}`, not after parentheses".to_owned()
            }
            (Token::Compare(_), Some(Token::Name), _) => {
                "`save` takes no `=`: write `save gold 10` or `let gold = 10`".to_owned()
            }
            (Token::Compare(_), _, _) if follows_operand => "join two comparisons with `and`".to_owned(),
            (Token::Odds | Token::Simulate | Token::Command(_), _, None) => {
                format!("`{word}` starts a statement of its own")
            }
            (Token::Versus, ..) => "`vs` goes with `odds`: `odds 2d6 vs 1d12`".to_owned(),
            (Token::Comma, ..) => "write numbers without commas, and separate statements with `;`".to_owned(),
            (_, Some(Token::Name), _) => "write `let NAME = …`".to_owned(),
            _ if is_in_header && follows_operand => {
                "a condition ends with `then`, or with `do` after `while`".to_owned()
            }
            (_, _, Some(roll)) if is_word && stuck.token != Token::Die => {
                format!("words after a roll are a comment only after `#`: `{roll} # {}`", self.after())
            }
            _ if follows_operand && stuck.token.starts_operand() => {
                "put an operator or `;` before it".to_owned()
            }
            _ => return error,
        };
        error.with_help(help)
    }

    fn unknown_word(&self, word: &str) -> Error {
        let is_formula = matches!(self.source.origin, crate::source::Origin::Formula(_));
        let error = Error::new(Code::UnknownName, format!("`{word}` means nothing here"));
        if is_formula {
            return error;
        }
        error
            .with_help(format!(
                "a variable is `${word}`, a procedure `.{word}`, a text `\"{word}\"`; `help` lists the verbs"
            ))
            .suggesting(word, vocabulary::words())
    }
}

/// How to write `1d20+5 adv`.
fn with_edge(roll: &str, keep: End) -> String {
    let dice = if keep == End::Highest { "2d20a" } else { "2d20d" };
    let lower = roll.to_ascii_lowercase();
    let bonus = lower.strip_prefix('1').unwrap_or(&lower).strip_prefix("d20");
    let bonus = bonus.filter(|bonus| !bonus.starts_with(char::is_alphanumeric)).unwrap_or_default();
    format!("put it on the dice: `{dice}{}`", &roll[roll.len() - bonus.len()..])
}

/// The `f1` of Roll20's `10d10>8f1`.
fn is_failure_count(word: &str) -> bool {
    word.strip_prefix(['f', 'F']).is_some_and(|target| target.bytes().all(|byte| byte.is_ascii_digit()))
}
