//! Brackets and blocks: which are open, and what follows when one closes.

use super::lexeme::{digits_at_start, skip_spaces, word_at_start};
use super::text::Quote;
use super::word::starts_operand;
use super::{Context, Scanner, starts_die};
use crate::error::{Code, Error};
use crate::name::Name;
use crate::source::Span;
use crate::syntax::shell::token::Token;
use crate::syntax::shell::vocabulary;

pub(super) struct Nest {
    pub(super) kind: NestKind,
    pub(super) span: Span,
    has_else_if: bool,
    outer: Context,
    outer_statement_start: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NestKind {
    /// Closed by this token.
    Bracket(Token),
    /// The same, holding a number within a dice term, which goes on after it.
    InTerm(Token),
    Parameters,
    /// `{{ }}` in a text.
    Hole(Quote),
    /// From `while`, `for`, `best` or `worst` to its `do`.
    LoopHeader,
    Block,
    Table,
}

impl NestKind {
    fn closer(self) -> Token {
        match self {
            Self::Bracket(closer) | Self::InTerm(closer) => closer,
            Self::Parameters => Token::ParenClose,
            Self::Hole(_) => Token::HoleClose,
            Self::LoopHeader | Self::Block | Self::Table => Token::End,
        }
    }
}

impl Nest {
    pub(super) fn never_closed(&self) -> Error {
        let closer = match self.kind.closer() {
            _ if self.kind == NestKind::LoopHeader => "do … end",
            Token::ParenClose => ")",
            Token::BraceClose => "}",
            Token::BracketClose => "]",
            Token::HoleClose => "}}",
            _ => "end",
        };
        let advice = if self.has_else_if { ", or write `elif` for `else if`" } else { "" };
        Error::new(Code::Syntax, "this is never closed").with_help(format!("add `{closer}`{advice}"))
    }
}

pub(super) fn closer_of(opener: Token) -> Token {
    match opener {
        Token::BraceOpen => Token::BraceClose,
        Token::BracketOpen | Token::IndexOpen => Token::BracketClose,
        _ => Token::ParenClose,
    }
}

impl Scanner<'_> {
    pub(super) fn innermost(&self) -> Option<NestKind> {
        self.nests.last().map(|nest| nest.kind)
    }

    pub(super) fn is_in_brackets(&self) -> bool {
        self.innermost().is_some_and(|kind| kind.closer() != Token::End)
    }

    /// Opens a nest at the latest token.
    pub(super) fn open(&mut self, kind: NestKind) {
        let span = self.line.tokens.last().map(|opener| opener.span).unwrap_or_default();
        if let ([.., before, last], Some(outer)) = (&*self.line.tokens, self.nests.last_mut()) {
            outer.has_else_if |= (before.token, last.token) == (Token::Else, Token::If);
        }
        self.nests.push(Nest {
            kind,
            span,
            has_else_if: false,
            outer: self.context,
            outer_statement_start: self.statement_start,
        });
        self.context = Context { reads_statistics: self.context.reads_statistics, ..Context::default() };
    }

    pub(super) fn start_loop_body(&mut self, length: usize) {
        self.attach(Token::LoopDo, length);
        if let Some(nest) = self.nests.last_mut() {
            nest.kind = NestKind::Block;
        }
    }

    /// Closes the innermost nest. A wrong closer also does, so that a slip does not swallow the
    /// lines after it.
    pub(super) fn close(&mut self, closer: Token, length: usize) -> Option<NestKind> {
        let Some(nest) = self.nests.pop() else {
            let closer = &self.rest()[..length];
            self.refuse(Error::new(Code::Syntax, format!("this `{closer}` closes nothing")), length);
            return None;
        };
        if nest.kind.closer() != closer || nest.kind == NestKind::LoopHeader {
            self.problem_at(nest.never_closed(), nest.span);
        }
        self.context =
            Context { roll_has_dice: nest.outer.roll_has_dice || self.context.roll_has_dice, ..nest.outer };
        self.statement_start = nest.outer_statement_start;
        self.attach(closer, length);
        Some(nest.kind)
    }

    pub(super) fn open_bracket(&mut self, opener: Token) {
        match (opener, self.last()) {
            (Token::BracketOpen, _) if self.starts_index() => self.attach(Token::IndexOpen, 1),
            (Token::BracketOpen, _) if let Some(length) = self.label() => {
                return self.attach(Token::Label, length);
            }
            (Token::ParenOpen, Some(Token::Function(_))) => self.attach(Token::CallOpen, 1),
            (Token::ParenOpen, Some(Token::Procedure)) if self.touches_last() => {
                self.attach(Token::CallOpen, 1)
            }
            _ => self.take(opener, 1),
        }
        self.open(NestKind::Bracket(closer_of(opener)));
    }

    pub(super) fn close_bracket(&mut self, closer: Token) {
        if let Some(NestKind::Hole(quote)) = self.innermost() {
            let is_double = self.rest().starts_with("}}");
            self.close(if is_double { Token::HoleClose } else { closer }, 1 + usize::from(is_double));
            return self.text_body(quote);
        }
        match self.close(closer, 1) {
            Some(NestKind::InTerm(_)) => self.modifiers(),
            Some(NestKind::Parameters) => self.start_statement(),
            Some(NestKind::Bracket(Token::BraceClose)) if !starts_die(self.rest()) => self.modifiers(),
            Some(NestKind::Bracket(Token::ParenClose | Token::BraceClose)) => self.dice_after_count(),
            _ => {}
        }
    }

    pub(super) fn comma(&mut self) {
        self.context.awaits_range = false;
        self.take(Token::Comma, 1);
        if self.innermost() == Some(NestKind::Parameters) {
            self.parameter();
        }
    }

    /// What the square brackets that start here hold, if that is on one line and has none of its own.
    fn bracketed(&self) -> Option<&str> {
        let inside = &self.rest()[1..];
        inside.find(['[', ']', '\n']).filter(|&end| inside[end..].starts_with(']')).map(|end| &inside[..end])
    }

    /// The length of the `[label]` that starts here, if it is one and not a list.
    fn label(&self) -> Option<usize> {
        let inside = self.bracketed().filter(|_| self.follows_operand())?;
        let label = inside.trim();
        let is_words =
            !label.is_empty() && label.chars().all(|c| c == ' ' || (Name::is_letter(c) && !c.is_numeric()));
        let is_label = match self.context.awaits_operand {
            true => {
                is_words
                    && !vocabulary::token_of(word_at_start(label))
                        .is_some_and(|it| it.starts_operand() || it == Token::Not)
                    && !starts_die(label)
            }
            false => is_words || self.touches_last() || is_word_and_numbers(label),
        };
        is_label.then_some(inside.len() + 2)
    }

    /// Whether a position in square brackets starts here, touching what may be a list.
    fn starts_index(&self) -> bool {
        use Token::*;
        let ends_term = match self.statement() {
            [.., before, last] if matches!(last.token, Integer(_)) => before.token.precedes_number_of_term(),
            _ => matches!(self.last(), Some(Fate | Flag(_))),
        };
        let last = self.statement().last().map(|it| it.token);
        let may_be_list = ends_term
            || matches!(
                last,
                Some(Variable | Procedure | Word { .. } | ParenClose | BracketClose | BraceClose | End)
            );
        may_be_list
            && self.touches_last()
            && self.bracketed().is_none_or(|inside| {
                // In `append 1d6[3]` the bracket is the verb's second operand.
                let is_operand = self.context.awaits_operand
                    && last != Some(Variable)
                    && !starts_operand(skip_spaces(&self.rest()[inside.len() + 2..]));
                is_position(inside, ends_term) && !is_operand
            })
    }
}

/// `round 2` or `level 3 slot`, which no list looks like.
fn is_word_and_numbers(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && !starts_die(text)
        && text.chars().all(|c| c == ' ' || Name::is_letter(c))
}

/// Tells `2`, `-1` and `$i + 1` from labels such as `fire`, `+1`, `round 2` and `1/2`, and from the list `5, 6`.
///
/// Dice are a position, as in `$names[1d6]`, but not straight `after_dice`: `8d6[d6]` has a label.
fn is_position(text: &str, after_dice: bool) -> bool {
    let (mut rest, mut depth, mut has_operand) = (text.trim(), 0, false);
    if rest.starts_with('+') || rest.ends_with(['+', '-', '*', '/', '%', '.']) {
        return false;
    }
    let has_dice = || text.split([' ', '(']).any(|word| starts_die(&word[digits_at_start(word)..]));
    let is_computed = text.contains('$') || !after_dice && has_dice();
    while let Some(next) = rest.chars().next() {
        let word = word_at_start(rest);
        let length = match (next, vocabulary::token_of(word)) {
            ('$' | '.', _) => 1 + Name::length_at_start(&rest[1..]),
            ('0'..='9', _) => digits_at_start(rest),
            _ if starts_die(rest) && (is_computed || !after_dice) => word.len(),
            (_, Some(Token::Function(_))) if rest[word.len()..].starts_with('(') => word.len(),
            (_, Some(_)) if is_computed => word.len(),
            (',', _) if depth > 0 => 1,
            ('/' | '%', _) if is_computed || depth > 0 => 1,
            (' ' | '+' | '-' | '*' | '(' | ')', _) => 1,
            _ => return false,
        };
        depth += i32::from(next == '(') - i32::from(next == ')');
        has_operand |=
            rest[..length].contains(|c: char| c.is_ascii_digit()) || ("$.".contains(next) && length > 1);
        rest = &rest[length..];
    }
    has_operand
}
