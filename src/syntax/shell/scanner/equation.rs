//! Finds the stretches of a line that are equations, which have a grammar of their own.

use super::lexeme::digits_at_start;
use super::word::is_times;
use super::{Scanner, starts_die};
use crate::name::Name;
use crate::spelling::strip_prefix_any_case;
use crate::syntax::shell::token::Token;

/// Whether `text` starts like `3x2d6`.
pub(super) fn starts_expansion(text: &str) -> bool {
    let digits = digits_at_start(text);
    digits > 0
        && strip_prefix_any_case(&text[digits..], "x")
            .is_some_and(|term| starts_die(&term[digits_at_start(term)..]))
}

pub(super) fn has_expansion(text: &str) -> bool {
    let is_cross = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1].eq_ignore_ascii_case(&b'x');
    text.as_bytes().windows(2).any(is_cross)
}

/// Whether only dice, numbers, brackets and `+ - * /` lie between the start of `text` and an
/// expansion, as in `(d4 + 3x2d6)`. If not, gives the length of those that do.
fn leads_to_expansion(text: &str) -> Result<(), usize> {
    let (mut rest, mut depth, mut follows_operand) = (text, 0usize, false);
    loop {
        let after_spaces = rest.trim_start_matches([' ', '\t']);
        let is_new_operand = follows_operand && after_spaces.len() < rest.len();
        rest = after_spaces;
        let next = rest.chars().next().unwrap_or(';');
        let (length, ends_operand) = match next {
            '+' | '-' | '×' => (next.len_utf8(), false),
            '*' | '/' if !rest[1..].starts_with(next) => (1, false),
            ')' | ']' | '}' if depth > 0 => (1, true),
            _ if follows_operand && is_times(rest) => (1, false),
            _ if is_new_operand => break,
            '(' | '[' | '{' => (1, false),
            // The sides of a die, as in `1d6x2d6`, are no count of an expansion.
            _ if starts_die(rest) => {
                (1 + digits_at_start(&rest[1..]).max(usize::from(rest[1..].starts_with('%'))), true)
            }
            _ if starts_expansion(rest) => return Ok(()),
            '0'..='9' => (digits_at_start(rest), true),
            '.' if digits_at_start(&rest[1..]) > 0 => (1 + digits_at_start(&rest[1..]), true),
            '$' => (1 + Name::length_at_start(&rest[1..]), true),
            _ => break,
        };
        depth = depth + usize::from("([{".contains(next)) - usize::from(")]}".contains(next));
        (rest, follows_operand) = (&rest[length..], ends_operand);
    }
    Err(text.len() - rest.len())
}

impl Scanner<'_> {
    /// Whether an expression starts here that is an equation without its `eq`.
    pub(super) fn starts_equation(&mut self) -> bool {
        use Token::*;
        if self.at < self.no_equation_until {
            return false;
        }
        let starts_expression = self.statement().last().is_none_or(|last| match last.token {
            Roll | Display | Name | Assign | Update(_) | Compare(_) | Comma | Colon | Hash | And | Or => true,
            If | Elif | Case | While | Given | Odds | Simulate | Versus | CommandValue(_) => true,
            // Braces and square brackets would be part of an equation, so none starts inside them.
            ParenOpen | CallOpen | HoleOpen => true,
            last => last.ends_operand() && !self.touches_last() && !self.is_after_list_verb(),
        });
        let is_operator = self.follows_operand()
            && (self.rest().starts_with(['+', '-', '*', '/', '×']) || is_times(self.rest()));
        starts_expression
            && !is_operator
            && leads_to_expansion(self.rest())
                .map_err(|length| self.no_equation_until = self.at + length)
                .is_ok()
    }

    fn is_after_list_verb(&self) -> bool {
        use Token::*;
        let mut verbs = self
            .statement()
            .iter()
            .rev()
            .filter(|it| matches!(it.token, TestVerb | BinaryVerb | Repeat | Simulate));
        self.context.awaits_operand
            && verbs.next().is_some_and(|it| matches!(it.token, TestVerb | BinaryVerb))
    }

    pub(super) fn equation(&mut self) {
        self.skip_spaces();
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
                _ if follows_space && index > 0 => {
                    let word = self.keyword_at(&rest[index..]);
                    matches!(word, Some(Token::And | Token::Or | Token::Within | Token::Edge(_)))
                        || self.ends_raw_text(&rest[index..])
                }
                _ => false,
            }
        });
        let equation = rest[..end.map_or(rest.len(), |(index, _)| index)].trim_end();
        let length = equation.strip_suffix('.').unwrap_or(equation).len();
        if length > 0 {
            self.take(Token::Equation, length);
        }
    }
}
