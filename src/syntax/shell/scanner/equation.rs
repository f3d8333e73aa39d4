//! Finds the stretches of a line that are equations, which have a grammar of their own.

use super::lexeme::{digits_at_start, skip_spaces, strip_word, word_at_start};
use super::{Context, Scanner, starts_die};
use crate::error::{Code, Error};
use crate::syntax::shell::token::Token;
use crate::syntax::shell::vocabulary;
use crate::value::BinaryOp;

/// The start of an expression that so far could be an equation. Only an expansion later in it, as
/// in `(3x2d6) + 4`, shows that it is one.
#[derive(Clone, Copy)]
pub(super) struct Run {
    at: usize,
    tokens: usize,
    nests: usize,
    context: Context,
}

impl Scanner<'_> {
    pub(super) fn start_run(&mut self) {
        self.run = Some(Run {
            at: self.at,
            tokens: self.line.tokens.len(),
            nests: self.nests.len(),
            context: self.context,
        });
    }

    pub(super) fn extend_run(&mut self, token: Token) {
        use Token::*;
        match token {
            Integer(_) | Decimal | Variable | Die | Dice | Plus | Minus => {}
            Product(BinaryOp::Multiply | BinaryOp::Divide) | ParenOpen | BraceOpen | BracketOpen => {}
            ParenClose | BraceClose | BracketClose => {
                self.run = self.run.filter(|run| run.nests <= self.nests.len())
            }
            Roll | Display | Name | Assign | Compare(_) | Comma | Hash | And | Or | Elif => self.start_run(),
            _ => self.run = None,
        }
    }

    /// If the digits here start an expansion, scans the equation that it is part of.
    pub(super) fn expansion(&mut self, digits: usize) -> bool {
        let Some(term) = strip_word(&self.rest()[digits..], "x").filter(|_| !self.is_formula()) else {
            return false;
        };
        if !starts_die(&term[digits_at_start(term)..]) {
            return false;
        }
        if self.follows_operand() && self.context.wanted == 0 {
            self.start_run();
        }
        let Some(run) = self.run.take() else {
            let error = Error::new(Code::Syntax, "an expansion goes only with dice, numbers and + - * /")
                .with_help("put the equation in parentheses of its own");
            self.refuse(error, digits + 1);
            return true;
        };
        self.line.tokens.truncate(run.tokens);
        self.nests.truncate(run.nests);
        self.context = run.context;
        self.at = self.offset_of(self.text[run.at..].trim_start());
        self.equation();
        true
    }

    pub(super) fn equation_after_verb(&mut self, length: usize) {
        self.attach(Token::Eq, length);
        self.equation();
    }

    fn equation(&mut self) {
        self.at = self.offset_of(skip_spaces(self.rest()));
        let rest = self.rest();
        let mut depth = 0usize;
        let mut previous = ' ';
        let end = rest.char_indices().find(|&(index, c)| {
            let follows_space = std::mem::replace(&mut previous, c).is_whitespace();
            depth += usize::from("([{".contains(c));
            match c {
                '\n' | ';' | '"' => true,
                '#' => follows_space,
                ')' | ']' | '}' => depth.checked_sub(1).map(|outer| depth = outer).is_none(),
                // The comma of `× 1,000` is the equation's own.
                ',' => depth == 0 && !(self.nests.is_empty() && digits_at_start(&rest[index + 1..]) == 3),
                '<' | '>' | '=' => depth == 0,
                '!' => depth == 0 && follows_space,
                _ if follows_space => {
                    let word = vocabulary::token_of(word_at_start(&rest[index..]));
                    matches!(word, Some(Token::And | Token::Or)) || self.ends_raw_words(&rest[index..])
                }
                _ => false,
            }
        });
        let equation = rest[..end.map_or(rest.len(), |(index, _)| index)].trim_end();
        let length = equation.strip_suffix('.').unwrap_or(equation).len();
        if length > 0 {
            self.context.wanted = self.context.wanted.saturating_sub(1);
            self.attach(Token::Equation, length);
        }
    }
}
