//! Explains what the grammar cannot read. `repairs` and `slips` propose edits, of which only those that make the
//! line readable are offered. Where there is none, `advice` has a sentence for the tokens at the fault.

mod advice;
mod pattern;
mod repairs;
mod slips;

use std::sync::Arc;

use self::repairs::REPAIRS;
use self::slips::{SLIPS, Slip};
use super::glossary::{Glossary, Meanings};
use super::parse::is_valid;
use super::signs::name_or_word;
use super::token::{Spanned, Token};
use super::{other_tools, purposes, vocabulary};
use crate::error::{Code, Error, excerpt};
use crate::name::Name;
use crate::source::{Source, Span};
use crate::syntax::clean;

/// A token that the grammar cannot take, or the end of the line if `at` is past the last.
pub(super) struct Diagnosis<'a> {
    source: &'a Arc<Source>,
    glossary: &'a dyn Glossary,
    tokens: &'a [Spanned],
    at: usize,
}

/// A text to put in the place of a span, and what that would mean.
type Edit = (Span, String, &'static str);

impl<'a> Diagnosis<'a> {
    pub(super) fn new(
        source: &'a Arc<Source>,
        glossary: &'a dyn Glossary,
        tokens: &'a [Spanned],
        at: usize,
    ) -> Self {
        // A gap has no text, so the fault is what follows it.
        let is_gap = tokens.get(at).is_some_and(|it| it.token == Token::Gap);
        Self { source, glossary, tokens, at: at + usize::from(is_gap) }
    }

    fn text(&self, span: Span) -> &'a str {
        self.source.slice(span)
    }

    fn stuck(&self) -> Option<Spanned> {
        self.tokens.get(self.at).copied()
    }

    fn is_at(&self, token: Token) -> bool {
        self.stuck().is_some_and(|it| it.token == token)
    }

    /// The text of the faulty token, in lower case.
    fn word(&self) -> String {
        self.stuck().map(|it| excerpt(&clean(self.text(it.span))).to_lowercase()).unwrap_or_default()
    }

    fn previous(&self) -> Option<Spanned> {
        self.before().iter().rfind(|it| it.token != Token::Gap).copied()
    }

    /// The tokens of the statement before the fault.
    fn before(&self) -> &'a [Spanned] {
        let before = &self.tokens[..self.at];
        &before[before.iter().rposition(|it| it.token.precedes_statement()).map_or(0, |index| index + 1)..]
    }

    /// The tokens from the fault to the end of its statement.
    fn rest(&self) -> &'a [Spanned] {
        let rest = &self.tokens[self.at..];
        &rest[..rest.iter().position(|it| it.token == Token::Separator).unwrap_or(rest.len())]
    }

    /// Whether the statement has `token` before the fault.
    fn follows(&self, token: Token) -> bool {
        self.before().iter().any(|it| it.token == token)
    }

    fn follows_operand(&self) -> bool {
        self.previous().is_some_and(|it| it.token.ends_operand())
    }

    fn follows_call_with_arguments(&self) -> bool {
        self.previous().is_some_and(|it| {
            it.token == Token::Procedure && self.glossary.may_take_arguments(self.text(it.span))
        })
    }

    /// Whether the fault is where a name or a value of `init add` starts.
    fn is_in_stat_line(&self) -> bool {
        let [Spanned { token: Token::Command(verb), .. }, action, .., last] = self.before() else {
            return false;
        };
        verb.has_stat_line(self.text(action.span))
            && (self.follows_operand() || matches!(last.token, Token::CommandValue(_)))
    }

    fn is_in_header(&self) -> bool {
        let mut open = self.before().iter().rev().take_while(|it| it.token != Token::End);
        open.any(|it| matches!(it.token, Token::If | Token::Elif | Token::While | Token::When | Token::In))
    }

    /// The tokens of the expression that ends at the fault.
    fn subject(&self) -> &'a [Spanned] {
        use Token::*;
        let before = match self.before() {
            [before @ .., Spanned { token: Gap, .. }] | before => before,
        };
        let starts = |it: &Spanned| {
            matches!(it.token, Roll | Gap | Odds | Versus | If | Elif | While | And | Or | Assign | Given)
        };
        &before[before.iter().rposition(starts).map_or(0, |index| index + 1)..]
    }

    /// That expression, if it is whole and rolls dice.
    fn roll(&self) -> Option<Span> {
        let subject = self.subject();
        let is_roll = subject.iter().any(|it| it.token.rolls_dice() || it.token == Token::Procedure);
        span_of(subject).filter(|_| is_roll && subject[subject.len() - 1].token.ends_operand())
    }

    /// Whether the line can be read once an edit is made.
    fn mends(&self, (span, text, _): &Edit) -> bool {
        let line = span_of(self.tokens).unwrap_or_default();
        is_valid(
            &self
                .source
                .edited(line.to(if span.end() > line.end() { *span } else { line }), [(*span, text.clone())]),
            self.glossary,
        )
    }

    fn likely_edits(&self) -> Option<Vec<Edit>> {
        let slips = SLIPS.iter().filter_map(|slip| self.edits_for(slip));
        let repairs = REPAIRS.iter().map(|repair| Vec::from_iter(repair(self)));
        repairs.chain(slips).find_map(|mut edits| {
            edits.retain(|edit| self.mends(edit));
            (!edits.is_empty()).then_some(edits)
        })
    }

    fn edits_for(&self, Slip { typed, meant, applies }: &Slip) -> Option<Vec<Edit>> {
        let found = self.find(typed).filter(|_| applies(self))?;
        let span = found.span()?;
        Some(
            meant
                .iter()
                .map(|&(replacement, purpose)| (span, self.filled(replacement, &found), purpose))
                .collect(),
        )
    }

    /// The error for a word of the language that is one of the user's names too, if the line can be read with that name.
    pub(super) fn word_meant_as_name(&self) -> Option<Error> {
        /// Each try reads the whole line again.
        const MOST_TRIED: usize = 3;
        let is_word = |it: &&Spanned| {
            // `w(10, 3)` starts as a die does.
            let is_die = it.token == Token::Die && self.source.text[it.span.end()..].starts_with('(');
            (is_die || vocabulary::token_of(self.text(it.span)).is_some())
                && !matches!(
                    it.token,
                    Token::Name | Token::Key | Token::TextPiece | Token::CommandWord | Token::RawWord
                )
        };
        let words = self.tokens.iter().take(self.at + 1).rev().filter(is_word).take(MOST_TRIED);
        words.filter_map(|it| Some((it.span, self.sign_of(self.text(it.span))?))).find_map(|(span, sign)| {
            let (word, signed) = (self.text(span), format!("{sign}{}", self.text(span)));
            let uses = Vec::from_iter(
                self.tokens.iter().filter(is_word).filter(|it| self.text(it.span) == word).copied(),
            );
            let all = span_of(&uses)?;
            let everywhere = self.source.edited(all, uses.iter().map(|it| (it.span, signed.clone())));
            let (place, text, _) =
                [(span, signed, ""), (all, everywhere, "")].into_iter().find(|edit| self.mends(edit))?;
            Some(name_or_word(word).with_fix(place, text, "for the name").at(self.source, span))
        })
    }

    /// The `$` or `.` of a word that names something of the session's, or of the line's own.
    fn sign_of(&self, word: &str) -> Option<char> {
        let binds = |pair: &&[Spanned]| {
            pair[1].token == Token::Name && self.text(pair[1].span).eq_ignore_ascii_case(word)
        };
        match (self.tokens[..self.at].windows(2).rfind(binds), self.glossary.meanings(word)) {
            (Some([Spanned { token: Token::Define, .. }, _]), _) => Some('.'),
            (Some(_), _) | (_, Meanings { is_variable: true, .. } | Meanings { is_statistic: true, .. }) => {
                Some('$')
            }
            (None, meanings) => meanings.is_procedure.then_some('.'),
        }
    }

    /// The error for a word that names nothing, with better help if its place shows what was meant.
    pub(super) fn improve(&self, unknown: Error) -> Error {
        let is_known_slip = || {
            self.word_meant_as_name().is_some()
                || self.likely_edits().is_some()
                || advice::for_fault(self).is_some()
        };
        if unknown.code() != Code::Ambiguous && is_known_slip() { self.explain() } else { unknown }
    }

    pub(super) fn explain(&self) -> Error {
        if let Some(error) = self.word_meant_as_name() {
            return error;
        }
        let (error, span) = self.cause();
        let mut edits = self.likely_edits();
        let advice = edits.is_none().then(|| advice::for_fault(self)).flatten();
        let statement =
            span_of(&self.tokens[self.at - self.before().len()..self.at + self.rest().len()]).unwrap_or(span);
        let mut error = error.at(self.source, span);
        let theirs = if edits.is_none() { other_tools::readings(self.source, statement) } else { Vec::new() };
        if edits.is_none() && advice.is_none() && theirs.is_empty() {
            edits = Some(
                repairs::last_resort(self).into_iter().filter(|edit| self.mends(edit)).take(1).collect(),
            );
        }
        for (span, text, purpose) in edits.into_iter().flatten() {
            // An edit within a dice term is shown with the start of that term, so that it can be typed as it is.
            let before = self.text(Span::new(0, span.start()));
            let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
            error =
                error.with_fix(Span::new(start, span.end()), format!("{}{text}", &before[start..]), purpose);
        }
        error = other_tools::with_readings(error, statement, theirs);
        match advice {
            Some(advice) => error.with_help(advice),
            None if error.help().is_none() => self.with_general_help(error),
            None => error,
        }
    }

    /// The error without its help, and the span to point at.
    fn cause(&self) -> (Error, Span) {
        let syntax = |message: String, span| (Error::new(Code::Syntax, message), span);
        let (stuck, previous) = match (self.stuck(), self.previous()) {
            (Some(Spanned { token: Token::Define, span, .. }), _) => {
                return syntax(
                    "`define` works only at the top level, and takes the rest of its line".into(),
                    span,
                );
            }
            (_, Some(Spanned { token: Token::Roll, span, .. })) if self.is_cut_short() => {
                return (Error::new(Code::EmptyRoll, "there is nothing to roll"), span);
            }
            (_, Some(last)) if self.is_cut_short() => {
                return syntax(
                    format!("something is missing after `{}`", excerpt(self.text(last.span))),
                    last.span,
                );
            }
            (Some(stuck), previous) => (stuck, previous),
            (None, _) => {
                return syntax(
                    "the line ends too soon".into(),
                    self.tokens.last().map(|it| it.span).unwrap_or_default(),
                );
            }
        };
        let text = clean(self.text(stuck.span));
        let word = excerpt(&text);
        let (code, message) = match stuck.token {
            Token::UnknownModifier if word == "!=" => {
                (Code::Ambiguous, "`!=` on dice could explode or compare".into())
            }
            Token::UnknownModifier => (Code::UnknownOperator, format!("`{word}` is not a modifier")),
            Token::Unknown if word.starts_with(|c: char| c.is_ascii_digit()) => {
                (Code::Syntax, "an expansion goes only with dice, numbers and + - * /".into())
            }
            Token::Unknown if !word.starts_with(|c| Name::is_letter(c) || c == '$') => {
                (Code::UnknownOperator, format!("`{}` is not an operator", word.escape_debug()))
            }
            _ if !self.is_unknown_word() => (Code::Syntax, format!("`{word}` was not expected here")),
            _ if previous.is_some() && self.follows(Token::Roll) => {
                (Code::NotARoll, format!("`{word}` is not a roll"))
            }
            _ => (Code::UnknownName, format!("`{word}` means nothing here")),
        };
        (Error::new(code, message), stuck.span)
    }

    /// Whether the statement ends before it is whole.
    fn is_cut_short(&self) -> bool {
        self.stuck().is_none_or(|it| match it.token {
            Token::Comma | Token::Versus => self.previous().is_some_and(|it| !it.token.ends_operand()),
            Token::Separator | Token::End | Token::HoleClose => true,
            closer => matches!(closer, Token::ParenClose | Token::BraceClose | Token::BracketClose),
        })
    }

    /// Whether the fault is a word that stands where a name could, and is neither that nor a verb.
    fn is_unknown_word(&self) -> bool {
        self.is_at(Token::Unknown)
            && vocabulary::find_verb(&self.word()).is_none()
            && !self.is_name()
            && self.roll().is_none()
            && !(self.follows_operand() && self.is_in_header())
    }

    fn is_name(&self) -> bool {
        self.sign_of(&self.word()).is_some()
    }

    fn with_general_help(&self, error: Error) -> Error {
        let usage = |verb: &vocabulary::Verb| format!("the form is `{}`", verb.usage);
        let (Some(stuck), false) = (self.stuck(), self.is_cut_short()) else {
            let is_verb = |it: &Spanned| {
                vocabulary::find_verb(self.text(it.span)).filter(|verb| verb.token == it.token)
            };
            let verb = self
                .before()
                .iter()
                .rev()
                .find_map(is_verb)
                .filter(|_| self.previous().is_some_and(|it| !it.token.is_operator()));
            return verb.map(usage).into_iter().fold(error, Error::with_help);
        };

        match vocabulary::find_verb(&self.word()) {
            _ if self.is_unknown_word() => {
                let statement = span_of(self.rest()).unwrap_or(stuck.span);
                purposes::with_help(error, self.text(stuck.span), self.text(statement), self.glossary)
            }
            Some(verb) if matches!(verb.token, Token::Command(_) | Token::Odds | Token::Simulate) => {
                error.with_help(format!("`{}` starts a statement of its own", self.word()))
            }
            Some(verb) if stuck.token == Token::Unknown => error.with_help(usage(verb)),
            _ if self.follows_operand() && self.is_in_header() => {
                error.with_help("a condition ends with `then`, or with `do` after `while` and `for`")
            }
            _ if let Some(purpose) =
                purposes::find(&self.word()).filter(|_| stuck.token == Token::Unknown) =>
            {
                error.with_help(purpose.advice)
            }
            _ if stuck.token == Token::Unknown
                && !self.is_name()
                && self.roll().is_some()
                && self.word().starts_with(char::is_alphabetic) =>
            {
                error.with_help(format!("a label goes in square brackets, as in `1d6 [{}]`", self.word()))
            }
            _ if self.follows_operand() && (stuck.token.starts_operand() || self.is_name()) => {
                error.with_help("put an operator or `;` before it")
            }
            _ => error,
        }
    }
}

fn span_of(tokens: &[Spanned]) -> Option<Span> {
    Some(tokens.first()?.span.to(tokens.last()?.span))
}
