//! Turns one line into tokens, and settles what depends on spaces: what touches a dice term, whether
//! a bracket is a label, where a line ends. What the tokens make is left to the grammar.
//!
//! Scanning never stops at a problem. It keeps the first one and goes on, so that the end of a
//! faulty block is still found, and a half-typed line can still be coloured.

mod brackets;
mod equation;
mod lexeme;
mod name;
mod raw;
mod term;
mod text;
mod word;

use std::ops::Range;

use self::brackets::{Nest, NestKind};
use self::lexeme::{Lexeme, skip_spaces};
pub(super) use self::raw::unquote;
pub(super) use self::term::starts_die;
pub(super) use self::text::unescape;
use super::housekeeping::CommandWord;
use super::token::{Spanned, Token};
use crate::error::Error;
use crate::limits;
use crate::source::Span;
use crate::spelling::{self, strip_prefix_any_case};
use crate::syntax::Cleaned;
use crate::value::{BinaryOp, Comparison};

/// A line: the text up to a newline that is outside every bracket and block.
#[derive(Default)]
pub(super) struct Line {
    pub(super) tokens: Vec<Spanned>,
    /// Those after `#`, and the trailing words of rolls.
    pub(super) comments: Vec<Span>,
    pub(super) problem: Option<(Error, Span)>,
}

/// The brackets and blocks that are open between two lines of a terminal or pipe.
#[derive(Default)]
pub(super) struct Unclosed(Vec<Nest>);

impl Unclosed {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What the statement so far makes of a space or a bare word. Each bracket starts afresh.
#[derive(Clone, Copy, Default)]
struct Context {
    /// After a verb of two operands, until its second starts. A space there ends nothing.
    awaits_operand: bool,
    /// Directly inside `roll`, where a space may start another roll, or a comment.
    is_roll: bool,
    roll_has_dice: bool,
    /// Anywhere inside `roll`, where a bare word is a statistic.
    reads_statistics: bool,
    is_inquiry: bool,
    /// After the operator `in`, until its `..` or the end of its operand.
    awaits_range: bool,
    /// The verb whose operands these are.
    command: Option<CommandWord>,
}

pub(super) struct Scanner<'a> {
    typed: &'a str,
    cleaned: &'a Cleaned<'a>,
    text: &'a str,
    /// An offset in `text`.
    at: usize,
    /// Where the latest token ended.
    token_end: usize,
    /// The number of tokens before the current statement.
    statement_start: usize,
    /// No equation starts before this offset.
    no_equation_until: usize,
    /// The words before this offset were found to be no comment.
    no_comment_until: usize,
    line: Line,
    nests: Vec<Nest>,
    context: Context,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(typed: &'a str, cleaned: &'a Cleaned<'a>) -> Self {
        let text = cleaned.text();
        Self {
            typed,
            cleaned,
            text,
            at: 0,
            token_end: 0,
            statement_start: 0,
            no_equation_until: if equation::has_expansion(text) { 0 } else { text.len() },
            no_comment_until: 0,
            line: Line::default(),
            nests: Vec::new(),
            context: Context::default(),
        }
    }

    pub(super) fn next_line(&mut self) -> Option<Line> {
        if self.at == self.text.len() {
            return None;
        }
        let start = self.at;
        self.scan_line();
        if let Some(nest) = self.nests.pop() {
            self.problem_at(nest.never_closed(), nest.span);
            self.nests.clear();
        }
        let span = self.cleaned.span(start..self.at);
        if self.last() != Some(Token::TableEnd)
            && let Err(error) = limits::check_text("a line", self.typed[span.range()].trim_end().len())
        {
            self.line.problem = Some((error, span));
        }
        Some(std::mem::take(&mut self.line))
    }

    /// The text up to the next newline, as typed.
    pub(super) fn peek_line(&self) -> Span {
        let line = self.rest_of_line();
        self.cleaned.span(self.at + line.len() - line.trim_start().len()..self.at + line.len())
    }

    pub(super) fn skip_line(&mut self) {
        self.at += self.rest().split_inclusive('\n').next().map_or(0, str::len);
    }

    /// Scans the text as a continuation of lines that left `unclosed` open.
    pub(super) fn continue_from(mut self, unclosed: Unclosed) -> Unclosed {
        self.nests = unclosed.0;
        while self.at < self.text.len() {
            self.line = Line::default();
            self.scan_line();
        }
        Unclosed(self.nests)
    }

    fn scan_line(&mut self) {
        self.line.tokens.reserve(16);
        self.start_statement();
        while self.at < self.text.len() {
            match lexeme::first(self.rest()) {
                _ if self.innermost() == Some(NestKind::Table) => self.table_rows(),
                Some((Lexeme::Newline, length)) if self.nests.is_empty() => {
                    self.at += length;
                    break;
                }
                Some((Lexeme::Space, length)) => self.at += length,
                _ if self.starts_equation() => self.equation(),
                Some((lexeme, length)) => self.lexeme(lexeme, length),
                None if self.rest().starts_with(char::is_alphabetic) => self.word(),
                None if self.chat_prefix() => {}
                None => self.unknown_symbol(),
            }
        }
        self.drop_separator();
    }

    fn lexeme(&mut self, lexeme: Lexeme, length: usize) {
        match lexeme {
            Lexeme::Space => self.at += length,
            Lexeme::Newline if self.is_in_brackets() || self.last().is_some_and(Token::is_operator) => {
                self.at += length
            }
            Lexeme::Newline | Lexeme::Semicolon => self.separator(length),
            Lexeme::Digits | Lexeme::Decimal if self.is_percentage(length) => {
                self.take(Token::Percentage, length + 1)
            }
            Lexeme::Digits => self.number(length),
            Lexeme::Decimal => {
                self.take(Token::Decimal, length);
                self.dice_after_count();
            }
            Lexeme::Letter => self.word(),
            Lexeme::Dollar if self.loop_variables() => {}
            Lexeme::Dollar => self.variable(),
            Lexeme::Dot => self.dot(),
            Lexeme::Hash => self.hash(),
            Lexeme::Quote => self.open_text(length),
            Lexeme::SingleEquals => self.take(Token::Compare(Comparison::Equal), length),
            Lexeme::Open(token) => self.open_bracket(token),
            Lexeme::Close(token) => self.close_bracket(token),
            Lexeme::Cross => self.cross(length),
            Lexeme::Symbol(_) if self.chat_prefix() => {}
            Lexeme::Symbol(Token::Comma) => self.comma(),
            Lexeme::Symbol(Token::Range) if self.context.awaits_operand => {
                self.attach(Token::FaceRange, length)
            }
            Lexeme::Symbol(Token::Range) if std::mem::take(&mut self.context.awaits_range) => {
                self.take(Token::WithinRange, length)
            }
            Lexeme::Symbol(token) => self.take(token, length),
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn rest_of_line(&self) -> &'a str {
        self.rest().split('\n').next().unwrap_or_default().trim_end()
    }

    /// The offset of `rest`, which is an end of the text.
    fn offset_of(&self, rest: &str) -> usize {
        self.text.len() - rest.len()
    }

    fn skip_spaces(&mut self) {
        self.at = self.offset_of(skip_spaces(self.rest()));
    }

    fn last(&self) -> Option<Token> {
        self.line.tokens.last().map(|spanned| spanned.token)
    }

    fn statement(&self) -> &[Spanned] {
        self.line.tokens.get(self.statement_start..).unwrap_or_default()
    }

    fn follows_operand(&self) -> bool {
        self.statement().last().is_some_and(|last| last.token.ends_operand())
    }

    /// Whether an operand has just ended, and no verb waits for another.
    fn follows_expression(&self) -> bool {
        self.follows_operand() && !self.context.awaits_operand
    }

    fn touches_last(&self) -> bool {
        self.token_end == self.at && !self.line.tokens.is_empty()
    }

    fn start_statement(&mut self) {
        self.statement_start = self.line.tokens.len();
        self.context = Context::default();
    }

    /// Adds the next `length` bytes as a token that may be an operator, or begin an operand.
    fn take(&mut self, token: Token, length: usize) {
        use Token::*;
        if self.follows_operand() && (token.starts_operand() || token.is_operator()) {
            self.context.awaits_operand = false;
            let may_be_roll = matches!(
                token,
                Integer(_) | Set | Die | ParenOpen | BraceOpen | Function(_) | Variable | Equation
            );
            if self.context.is_roll && self.context.roll_has_dice && may_be_roll && !self.touches_last() {
                // The token after the gap does not touch the one before it.
                let token_end = self.token_end;
                self.attach(Gap, 0);
                self.token_end = token_end;
            }
        }
        self.attach(token, length);
    }

    /// Adds the next `length` bytes as a token within the current operand.
    fn attach(&mut self, token: Token, length: usize) {
        let (span, touches) = (self.cleaned.span(self.at..self.at + length), self.touches_last());
        self.at += length;
        self.add(Spanned { token, span, touches });
    }

    /// Adds a token that was read from the text as typed, and goes on after it.
    fn attach_typed(&mut self, token: Token, span: Span) {
        let touches = self.touches_last();
        self.at = self.cleaned.offset(span.end());
        self.add(Spanned { token, span, touches });
    }

    fn add(&mut self, spanned: Spanned) {
        self.line.tokens.push(spanned);
        self.token_end = self.at;
        self.context.roll_has_dice |= spanned.token.rolls_dice();
    }

    fn problem(&mut self, error: Error, range: Range<usize>) {
        self.problem_at(error, self.cleaned.span(range));
    }

    fn problem_at(&mut self, error: Error, span: Span) {
        self.line.problem.get_or_insert((error, span));
    }

    /// Reports the next `length` bytes, and goes on after them.
    fn refuse(&mut self, error: Error, length: usize) {
        self.problem(error, self.at..self.at + length);
        self.attach(Token::Unknown, length);
    }

    fn comment(&mut self, length: usize) {
        self.line.comments.push(self.cleaned.span(self.at..self.at + length));
        self.at += length;
    }

    fn separator(&mut self, length: usize) {
        if self.statement().is_empty() {
            self.at += length;
        } else {
            self.attach(Token::Separator, length);
        }
        self.start_statement();
    }

    /// A separator means nothing before a keyword that ends a body, or at the end of the line.
    fn drop_separator(&mut self) {
        if self.last() == Some(Token::Separator) {
            self.line.tokens.pop();
            self.statement_start = 0;
        }
    }

    fn unknown_symbol(&mut self) {
        self.attach(Token::Unknown, self.rest().chars().next().map_or(0, char::len_utf8));
    }

    /// Whether the number of this `length` has a `%` that no operand follows, so that it is no remainder.
    fn is_percentage(&self, length: usize) -> bool {
        self.rest()[length..].strip_prefix('%').map(skip_spaces).is_some_and(|after| {
            let operand = after.strip_prefix(['+', '-']).unwrap_or(after);
            let is_name = operand.starts_with(char::is_alphabetic) && self.keyword_at(operand).is_none();
            !(word::starts_operand(operand) || is_name && !word::is_times(operand))
        })
    }

    fn number(&mut self, length: usize) {
        if equation::starts_expansion(self.rest()) {
            return self.attach(Token::Unknown, length + "x".len());
        }
        self.mark_set();
        self.take(integer(&self.rest()[..length]), length);
        self.dice_after_count();
    }

    /// `×` or `x`. Treasure tables write `× 1,000`, so commas in the number after it are ignored.
    fn cross(&mut self, length: usize) {
        self.take(Token::Product(BinaryOp::Multiply), length);
        let number = skip_spaces(self.rest());
        if let Some((value, length)) = spelling::number_with_commas(number) {
            self.at = self.offset_of(number);
            self.take(Token::Integer(value), length);
        }
    }

    fn hash(&mut self) {
        if self.touches_last() && self.follows_operand() {
            self.context.is_roll = false;
            self.context.reads_statistics = true;
            return self.attach(Token::Hash, 1);
        }
        let length = self.rest().find('\n').unwrap_or(self.rest().len());
        self.comment(length);
    }

    /// `/r`, `/roll`, `!r` and `!roll`, as chat bots are addressed.
    fn chat_prefix(&mut self) -> bool {
        let Some(verb) = self.rest().strip_prefix(['/', '!']) else { return false };
        let after = strip_prefix_any_case(verb, "roll").or_else(|| strip_prefix_any_case(verb, "r"));
        let is_prefix = after.is_some_and(|after| !after.starts_with(char::is_alphabetic))
            && matches!(self.statement(), [] | [Spanned { token: Token::Roll, .. }]);
        if let Some(after) = after.filter(|_| is_prefix) {
            self.keyword(Token::Roll, self.offset_of(after) - self.at);
        }
        is_prefix
    }
}

fn integer(digits: &str) -> Token {
    digits.parse().map_or(Token::Decimal, Token::Integer)
}
