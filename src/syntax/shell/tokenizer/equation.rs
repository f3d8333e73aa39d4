//! Finds the stretches of a line that are equations, which have a grammar of their own.

use super::Tokenizer;
use crate::syntax::shell::scanner::{Kind, Lexeme};
use crate::syntax::shell::token::Token;
use crate::value::{BinaryOp, Comparison};

/// A quick look at a whole text, which spares most of them the search for equations.
pub(super) fn may_have_expansion(text: &str) -> bool {
    let is_cross = |pair: &[u8]| pair[0].is_ascii_digit() && pair[1].eq_ignore_ascii_case(&b'x');
    text.as_bytes().windows(2).any(is_cross)
}

fn is_operator(it: Lexeme<'_>) -> bool {
    it.is_sign()
        || matches!(
            it.kind,
            Kind::Cross | Kind::Symbol(Token::Product(BinaryOp::Multiply | BinaryOp::Divide))
        )
}

/// The first lexeme after the dice, numbers, brackets and `+ - * /` that start here, or the first expansion among them.
fn end_of_arithmetic(mut it: Lexeme<'_>) -> Lexeme<'_> {
    let (mut depth, mut follows_operand) = (0usize, false);
    loop {
        let (passed, ends_operand) = match it.kind {
            _ if is_operator(it) => (it, false),
            Kind::Close(_) if depth > 0 => (it, true),
            _ if follows_operand && it.is_times() => (it.cut(1), false),
            _ if follows_operand && !it.touches => return it.cut(0),
            Kind::Open(_) => (it, false),
            // The sides of a die, as in `1d6x2d6`, are no count of an expansion.
            Kind::Die if it.next().kind == Kind::Digits || it.next().text() == "%" => (it.next(), true),
            Kind::Digits if it.expansion().is_some() => return it,
            Kind::Die | Kind::Digits | Kind::Decimal | Kind::Variable => (it, true),
            _ => return it,
        };
        depth = depth + usize::from(matches!(it.kind, Kind::Open(_)))
            - usize::from(matches!(it.kind, Kind::Close(_)));
        (it, follows_operand) = (passed.next(), ends_operand);
    }
}

impl Tokenizer<'_> {
    /// Whether an expression is next that is an equation without its `eq`, as `d4 + 3x2d6` is.
    pub(super) fn starts_equation(&mut self) -> bool {
        use Token::*;
        if self.offset(self.next) < self.no_equation_until {
            return false;
        }
        let starts_expression = self.statement().last().is_none_or(|last| match last.token {
            Roll | Display | Name | Assign | Update(_) | Compare(_) | Comma | Colon | Hash | And | Or => true,
            If | Elif | Case | While | Given | Odds | Simulate | Versus | CommandValue(_) => true,
            // Braces and square brackets would be part of an equation, so none starts inside them.
            ParenOpen | CallOpen | HoleOpen => true,
            last => last.ends_operand() && !self.touches_last() && !self.is_after_list_verb(),
        });
        if !starts_expression || self.follows_operand() && (is_operator(self.next) || self.next.is_times()) {
            return false;
        }
        let end = end_of_arithmetic(self.next);
        if end.expansion().is_none() {
            self.no_equation_until = self.offset(end);
        }
        end.expansion().is_some()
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
        let start = self.next;
        let text = start.up_to(|it, is_inside| match it.kind {
            Kind::Semicolon | Kind::Quote => true,
            Kind::Hash => !it.touches || it.remaining() == start.remaining(),
            Kind::Symbol(Token::Comma) => !is_inside && !self.separates_thousands(it),
            Kind::Symbol(Token::Compare(Comparison::Unequal)) => !is_inside && !it.touches,
            Kind::Close(_) | Kind::Equals | Kind::Symbol(Token::Compare(_)) => !is_inside,
            Kind::Word if !it.touches && it.remaining() < start.remaining() => {
                matches!(self.keyword_at(it), Some(Token::And | Token::Or | Token::Within | Token::Edge(_)))
                    || self.ends_raw_text(it)
            }
            _ => false,
        });
        let length = text.text().strip_suffix('.').unwrap_or(text.text()).len();
        if length > 0 {
            self.take(Token::Equation, text.cut(length));
        }
    }

    /// Whether a comma is that of `× 1,000`, and so the equation's own.
    fn separates_thousands(&self, comma: Lexeme<'_>) -> bool {
        let digits = comma.next();
        self.nests.is_empty() && digits.touches && digits.before(|c| !c.is_ascii_digit()).text().len() == 3
    }
}
