//! Brackets and blocks: which are open, and what follows when one closes.

use super::word::starts_operand;
use super::{Context, Tokenizer};
use crate::error::Error;
use crate::limits;
use crate::name::Name;
use crate::source::Span;
use crate::syntax::reading::{closes_nothing, never_closed};
use crate::syntax::shell::scanner::{Kind, Lexeme, Quote};
use crate::syntax::shell::token::Token;
use crate::value::BinaryOp;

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
        let error = never_closed(closer);
        if self.has_else_if {
            error.with_help(format!("add `{closer}`, or write `elif` for `else if`"))
        } else {
            error
        }
    }
}

pub(super) fn closer_of(opener: Token) -> Token {
    match opener {
        Token::BraceOpen => Token::BraceClose,
        Token::BracketOpen | Token::IndexOpen => Token::BracketClose,
        _ => Token::ParenClose,
    }
}

impl<'a> Tokenizer<'a> {
    pub(super) fn innermost(&self) -> Option<NestKind> {
        self.nests.last().map(|nest| nest.kind)
    }

    pub(super) fn is_in_brackets(&self) -> bool {
        self.innermost().is_some_and(|kind| kind.closer() != Token::End)
    }

    /// Opens a nest at the latest token.
    pub(super) fn open(&mut self, kind: NestKind) {
        let span = self.last_span();
        if let ([.., before, last], Some(outer)) = (&*self.line.tokens, self.nests.last_mut()) {
            outer.has_else_if |= (before.token, last.token) == (Token::Else, Token::If);
        }
        if self.nests.len() == limits::DEPTH {
            self.note_fault(limits::too_deep(), span);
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

    pub(super) fn start_loop_body(&mut self, word: Lexeme<'a>) {
        self.attach(Token::LoopDo, word);
        if let Some(nest) = self.nests.last_mut() {
            nest.kind = NestKind::Block;
        }
    }

    /// Closes the innermost nest. A wrong closer also does, so that a slip does not swallow the
    /// lines after it.
    pub(super) fn close(&mut self, closer: Token, lexeme: Lexeme<'a>) -> Option<NestKind> {
        let Some(nest) = self.nests.pop() else {
            self.refuse(closes_nothing(lexeme.text()), lexeme);
            return None;
        };
        if nest.kind.closer() != closer || nest.kind == NestKind::LoopHeader {
            self.note_fault(nest.never_closed(), nest.span);
        }
        self.context =
            Context { roll_has_dice: nest.outer.roll_has_dice || self.context.roll_has_dice, ..nest.outer };
        self.statement_start = nest.outer_statement_start;
        self.own_names.close(self.nests.len());
        self.attach(closer, lexeme);
        Some(nest.kind)
    }

    pub(super) fn open_bracket(&mut self, opener: Token) {
        let it = self.next;
        match (opener, self.last()) {
            (Token::BracketOpen, _) if self.starts_index() => self.attach(Token::IndexOpen, it),
            (Token::BracketOpen, _) if let Some(label) = self.label() => {
                return self.attach(Token::Label, label);
            }
            (Token::ParenOpen, Some(Token::Function(_))) => self.attach(Token::CallOpen, it),
            (Token::ParenOpen, Some(Token::Procedure)) if self.touches_last() => {
                self.attach(Token::CallOpen, it)
            }
            _ => self.take(opener, it),
        }
        self.open(NestKind::Bracket(closer_of(opener)));
    }

    pub(super) fn close_bracket(&mut self, closer: Token) {
        let it = self.next;
        if let Some(NestKind::Hole(quote)) = self.innermost() {
            match it.to(it.next()) {
                double if double.text() == "}}" => self.close(Token::HoleClose, double),
                _ => self.close(closer, it),
            };
            return self.text_body(quote);
        }
        match self.close(closer, it) {
            Some(NestKind::InTerm(_)) => self.modifiers(),
            Some(NestKind::Parameters) => {
                self.start_statement();
                self.table();
            }
            Some(NestKind::Bracket(Token::BraceClose)) if self.next.kind != Kind::Die => self.modifiers(),
            Some(NestKind::Bracket(Token::ParenClose | Token::BraceClose)) => self.dice_after_count(),
            _ => {}
        }
    }

    pub(super) fn comma(&mut self) {
        self.context.awaits_range = false;
        self.take(Token::Comma, self.next);
        if self.innermost() == Some(NestKind::Parameters) {
            self.parameter();
        }
    }

    /// The `[label]` that is next, if it is one and not a list.
    fn label(&self) -> Option<Lexeme<'a>> {
        let brackets = self.follows_operand().then(|| self.next.square_brackets())??;
        let (text, first) = (inside(brackets), Lexeme::first(inside(brackets)));
        let is_plain = text.chars().all(|c| c == ' ' || Name::is_letter(c));
        let is_words = is_plain && !text.is_empty() && !text.contains(char::is_numeric);
        let is_label = match self.context.awaits_operand {
            true => {
                let is_element = first.keyword().is_some_and(|it| it.starts_operand() || it == Token::Not);
                is_words && !is_element && first.kind != Kind::Die && !self.own_names.has(text)
            }
            // Words with numbers, such as `[round 2]` or `[level 3 slot]`, cannot be a list, so they are a label.
            false => is_words || self.touches_last() || is_plain && first.kind == Kind::Word,
        };
        is_label.then_some(brackets)
    }

    /// Whether a position in square brackets is next, touching what may be a list.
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
                Some(
                    Variable
                        | Procedure
                        | Word { .. }
                        | Field
                        | TextClose
                        | ParenClose
                        | BracketClose
                        | BraceClose
                        | End
                )
            );
        may_be_list
            && self.touches_last()
            && self.next.square_brackets().is_none_or(|brackets| {
                // In `append 1d6[3]` the bracket is the verb's second operand.
                let after = brackets.next();
                let has_second =
                    starts_operand(after) || after.kind == Kind::Word && after.keyword().is_none();
                let is_operand = self.context.awaits_operand
                    && !matches!(last, Some(Variable | Word { .. }))
                    && !has_second;
                // A label cannot be assigned to.
                let is_assigned =
                    self.context.awaits_assign || matches!(brackets.next().kind, Kind::Symbol(Update(_)));
                is_assigned || is_position(inside(brackets), ends_term) && !is_operand
            })
    }
}

fn inside(brackets: Lexeme<'_>) -> &str {
    let text = brackets.text();
    text[1..text.len() - 1].trim()
}

/// Tells `2`, `-1` and `$i + 1` from labels such as `fire`, `+1`, `round 2` and `1/2`, and from the list `5, 6`.
///
/// Dice and texts are a position, as in `$names[1d6]` and `$price["axe"]`, but not straight `after_dice`: `8d6[d6]` has a label.
fn is_position(text: &str, after_dice: bool) -> bool {
    if text.starts_with('+') || text.ends_with(['+', '-', '*', '/', '%']) {
        return false;
    }
    let mut it = Lexeme::first(text);
    if it.kind == Kind::Quote {
        return !after_dice;
    }
    let is_computed = it.onward().any(|it| it.kind == Kind::Variable || it.kind == Kind::Die && !after_dice);
    let may_have_names = !after_dice
        && !text.contains("...")
        && it.onward().any(|it| matches!(it.kind, Kind::Variable | Kind::Symbol(Token::Range)));
    let (mut depth, mut has_operand) = (0, false);
    while it.kind != Kind::End {
        let may_stand = match it.kind {
            Kind::Digits | Kind::Decimal | Kind::Variable | Kind::Dotted => true,
            Kind::Die => is_computed,
            Kind::Word if may_have_names => true,
            Kind::Word => it
                .keyword()
                .is_some_and(|word| is_computed || matches!(word, Token::Function(_)) && it.is_called()),
            Kind::Symbol(Token::Comma) => depth > 0,
            Kind::Symbol(
                Token::Plus | Token::Minus | Token::Product(BinaryOp::Multiply) | Token::Power | Token::Range,
            ) => true,
            Kind::Symbol(Token::Product(_)) => is_computed || depth > 0,
            kind => matches!(kind, Kind::Open(Token::ParenOpen) | Kind::Close(Token::ParenClose)),
        };
        if !may_stand {
            return false;
        }
        depth += i32::from(matches!(it.kind, Kind::Open(_))) - i32::from(matches!(it.kind, Kind::Close(_)));
        has_operand |=
            matches!(it.kind, Kind::Digits | Kind::Decimal | Kind::Variable | Kind::Dotted | Kind::Die);
        // A die is passed with its sides and its modifiers.
        it = if it.kind == Kind::Die { it.before(|c| !Name::is_letter(c)).next() } else { it.next() };
    }
    has_operand || may_have_names
}
