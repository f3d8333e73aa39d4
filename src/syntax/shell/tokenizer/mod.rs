//! Makes tokens of the scanner's lexemes, one line at a time. It settles what the grammar cannot with one token
//! of lookahead: whether a word is a keyword or a name, whether a bracket is a label, and where raw text and lines end.
//!
//! It never stops at a fault. It keeps the first one and goes on, so that the end of a faulty block
//! is still found, and a half-typed line can still be coloured.

mod brackets;
mod equation;
mod name;
mod own_names;
mod raw;
mod term;
mod word;

use self::brackets::{Nest, NestKind};
use self::own_names::OwnNames;
use super::housekeeping::HousekeepingVerb;
use super::scanner::{Kind, Lexeme};
use super::token::{Spanned, Token};
use crate::error::Error;
use crate::limits;
use crate::source::Span;
use crate::syntax::Cleaned;
use crate::syntax::reading::Fault;
use crate::value::{BinaryOp, Comparison};

/// A line: the text up to a newline that is outside every bracket and block.
#[derive(Default)]
pub(super) struct Line {
    pub(super) tokens: Vec<Spanned>,
    /// Those after `#`, and the trailing words of rolls.
    pub(super) comments: Vec<Span>,
    /// The first that was met.
    pub(super) fault: Option<Fault>,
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
    /// After the list of `let p[1] = 5`, until its `=`.
    awaits_assign: bool,
    /// The verb whose operands these are.
    command: Option<HousekeepingVerb>,
}

pub(super) struct Tokenizer<'a> {
    typed: &'a str,
    cleaned: &'a Cleaned<'a>,
    next: Lexeme<'a>,
    /// Where the latest token ended. This and the other offsets are in the cleaned text.
    token_end: usize,
    /// No equation starts before this offset.
    no_equation_until: usize,
    /// The words before this offset were found to be no comment.
    no_comment_until: usize,
    /// The number of tokens before the current statement.
    statement_start: usize,
    line: Line,
    nests: Vec<Nest>,
    context: Context,
    own_names: OwnNames,
}

impl<'a> Tokenizer<'a> {
    pub(super) fn new(typed: &'a str, cleaned: &'a Cleaned<'a>) -> Self {
        let text = cleaned.text();
        Self {
            typed,
            cleaned,
            next: Lexeme::first(text),
            token_end: 0,
            no_equation_until: if equation::may_have_expansion(text) { 0 } else { text.len() },
            no_comment_until: 0,
            statement_start: 0,
            line: Line::default(),
            nests: Vec::new(),
            context: Context::default(),
            own_names: OwnNames::default(),
        }
    }

    pub(super) fn next_line(&mut self) -> Option<Line> {
        if self.next.kind == Kind::End {
            return None;
        }
        let start = self.offset(self.next);
        self.read_line();
        if let Some(nest) = self.nests.pop() {
            let has = |token| self.line.tokens.iter().any(|it| it.token == token);
            let error = match has(Token::If) && !has(Token::Then) {
                true => nest.never_closed().with_help("the form is `if TEST then A else B end`"),
                false => nest.never_closed(),
            };
            self.note_fault(error, nest.span);
            self.nests.clear();
        }
        let span = self.cleaned.span(start..self.offset(self.next));
        if self.last() != Some(Token::TableEnd)
            && let Err(error) = limits::check_text("a line", self.typed[span.range()].trim_end().len())
        {
            self.line.fault = Some(Fault(error, span));
        }
        Some(std::mem::take(&mut self.line))
    }

    /// The text up to the next newline, as typed.
    pub(super) fn peek_line(&self) -> Span {
        self.span(self.next.rest_of_line())
    }

    pub(super) fn skip_line(&mut self) {
        let newline = self.next.rest_of_line().next();
        self.next = newline.next();
    }

    /// Reads the text as a continuation of lines that left `unclosed` open.
    pub(super) fn continue_from(mut self, unclosed: Unclosed) -> Unclosed {
        self.nests = unclosed.0;
        while self.next.kind != Kind::End {
            self.line = Line::default();
            self.read_line();
        }
        Unclosed(self.nests)
    }

    fn read_line(&mut self) {
        self.line.tokens.reserve(16);
        self.own_names.start_line();
        self.start_statement();
        loop {
            let kind = self.next.kind;
            match kind {
                Kind::End => break,
                _ if self.innermost() == Some(NestKind::Table) => self.table_rows(),
                Kind::Newline if self.nests.is_empty() => break self.skip(),
                _ if self.starts_equation() => self.equation(),
                _ => self.read_next(),
            }
        }
        self.drop_separator();
    }

    fn read_next(&mut self) {
        let it = self.next;
        match it.kind {
            Kind::Newline if self.is_in_brackets() || self.last().is_some_and(Token::is_operator) => {
                self.skip()
            }
            Kind::Newline | Kind::Semicolon => self.separator(),
            Kind::Digits | Kind::Decimal => self.number(),
            Kind::Word | Kind::Die => self.word(),
            Kind::Variable if self.loop_variables() => {}
            Kind::Variable => self.take(Token::Variable, it),
            Kind::Dotted => self.dotted(),
            Kind::Dot if self.is_full_stop() => self.skip(),
            Kind::Hash => self.hash(),
            Kind::Quote => self.open_text(),
            Kind::Equals if std::mem::take(&mut self.context.awaits_assign) => self.attach(Token::Assign, it),
            Kind::Equals => self.take(Token::Compare(Comparison::Equal), it),
            Kind::Open(token) => self.open_bracket(token),
            Kind::Close(token) => self.close_bracket(token),
            Kind::Cross => self.cross(it),
            _ if let Some(command) = it.chat_command()
                && matches!(self.statement(), [] | [Spanned { token: Token::Roll, .. }]) =>
            {
                self.keyword(Token::Roll, command)
            }
            Kind::Symbol(Token::Comma) if self.separates_values() => self.skip(),
            Kind::Symbol(Token::Comma) => self.comma(),
            Kind::Symbol(Token::Range) if self.context.awaits_operand => self.attach(Token::FaceRange, it),
            Kind::Symbol(Token::Range) if self.context.awaits_range => {
                self.context.awaits_range = false;
                self.take(Token::WithinRange, it)
            }
            Kind::Symbol(token) => self.take(token, it),
            Kind::Dot | Kind::Other | Kind::End => self.attach(Token::Unknown, it),
        }
    }

    fn offset(&self, lexeme: Lexeme<'_>) -> usize {
        self.cleaned.text().len() - lexeme.remaining()
    }

    fn span(&self, lexeme: Lexeme<'_>) -> Span {
        let start = self.offset(lexeme);
        self.cleaned.span(start..start + lexeme.text().len())
    }

    fn last(&self) -> Option<Token> {
        self.line.tokens.last().map(|spanned| spanned.token)
    }

    fn last_span(&self) -> Span {
        self.line.tokens.last().map(|spanned| spanned.span).unwrap_or_default()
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
        self.token_end == self.offset(self.next) && !self.line.tokens.is_empty()
    }

    fn start_statement(&mut self) {
        self.statement_start = self.line.tokens.len();
        self.context = Context::default();
    }

    fn skip(&mut self) {
        self.next = self.next.next();
    }

    /// Adds a token that may be an operator, or begin an operand.
    fn take(&mut self, token: Token, lexeme: Lexeme<'a>) {
        use Token::*;
        if self.follows_operand() && (token.starts_operand() || token.is_operator()) {
            self.context.awaits_operand = false;
            let may_be_roll = matches!(
                token,
                Integer(_) | Set | Die | ParenOpen | BraceOpen | Function(_) | Variable | Equation
            );
            if self.context.is_roll && self.context.roll_has_dice && may_be_roll && !self.touches_last() {
                self.line.tokens.push(Spanned { token: Gap, span: self.span(lexeme.cut(0)), touches: false });
            }
        }
        self.attach(token, lexeme);
    }

    /// Adds a token within the current operand, and goes on after it.
    fn attach(&mut self, token: Token, lexeme: Lexeme<'a>) {
        let (start, lexeme) = (self.offset(lexeme), lexeme.cut(lexeme.text().len()));
        let end = start + lexeme.text().len();
        self.add(token, self.cleaned.span(start..end), start..end);
        self.next = lexeme.next();
    }

    /// The same for a token that was read from the text as typed.
    fn attach_typed(&mut self, token: Token, span: Span) {
        let [start, end] = [span.start(), span.end()].map(|typed| self.cleaned.offset(typed));
        self.add(token, span, start..end);
        self.next = Lexeme::first(&self.cleaned.text()[end..]);
    }

    fn add(&mut self, token: Token, span: Span, cleaned: std::ops::Range<usize>) {
        let touches = self.token_end == cleaned.start && !self.line.tokens.is_empty();
        self.line.tokens.push(Spanned { token, span, touches });
        self.token_end = cleaned.end;
        self.context.roll_has_dice |= token.rolls_dice();
    }

    fn note_fault(&mut self, error: Error, span: Span) {
        self.line.fault.get_or_insert(Fault(error, span));
    }

    /// Reports a lexeme, and goes on after it.
    fn refuse(&mut self, error: Error, lexeme: Lexeme<'a>) {
        self.note_fault(error, self.span(lexeme));
        self.attach(Token::Unknown, lexeme);
    }

    fn comment(&mut self, text: Lexeme<'a>) {
        self.line.comments.push(self.span(text));
        self.next = text.next();
    }

    fn separator(&mut self) {
        self.own_names.end_statement(self.line.tokens.get(self.statement_start..).unwrap_or_default());
        if self.statement().is_empty() {
            self.skip();
        } else {
            self.attach(Token::Separator, self.next);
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

    /// Whether the dot that is next closes a statement, as it would a sentence.
    fn is_full_stop(&self) -> bool {
        let closes =
            matches!(self.next.next().kind, Kind::End | Kind::Newline | Kind::Semicolon | Kind::Hash);
        closes && !self.statement().is_empty()
    }

    /// `×` or `x`. Treasure tables write `× 1,000`, so commas in the number after it are ignored.
    fn cross(&mut self, sign: Lexeme<'a>) {
        self.take(Token::Product(BinaryOp::Multiply), sign);
        if let Some((value, number)) = self.next.number_with_commas() {
            self.take(Token::Integer(value), number);
        }
    }

    /// The `#` of `6#4d6`, or a comment.
    fn hash(&mut self) {
        if self.touches_last() && self.follows_operand() {
            self.context.is_roll = false;
            self.context.reads_statistics = true;
            return self.attach(Token::Hash, self.next);
        }
        self.comment(self.next.before(|c| c == '\n'));
    }
}
