//! Numbers, and the dice terms that they may start. A term may hold brackets, and goes on when they close.

use super::brackets::closer_of;
use super::word::starts_operand;
use super::{NestKind, Tokenizer};
use crate::source::Span;
use crate::syntax::reading::{no_number, no_sides};
use crate::syntax::shell::modifiers::{Argument, Form, Modifier};
use crate::syntax::shell::scanner::{AfterModifier, Kind, Lexeme};
use crate::syntax::shell::token::Token;
use crate::value::{BinaryOp, Comparison};

/// Whether more modifiers may follow at once.
#[derive(PartialEq)]
enum Modifiers {
    MayFollow,
    /// The term is over, or waits for a bracket to close.
    Ended,
}

impl Tokenizer<'_> {
    pub(super) fn number(&mut self) {
        let (number, sign) = (self.next, self.next.next());
        if self.is_percent_sign(sign) {
            return self.take(Token::Percentage, number.to(sign));
        }
        if let Some(expansion) = number.expansion() {
            return self.attach(Token::Unknown, expansion);
        }
        self.mark_set();
        self.take(if number.kind == Kind::Decimal { Token::Decimal } else { number.integer().0 }, number);
        self.dice_after_count();
    }

    /// Whether this is a `%` that no operand follows, so that it is no remainder.
    fn is_percent_sign(&self, sign: Lexeme<'_>) -> bool {
        if !sign.touches || sign.kind != Kind::Symbol(Token::Product(BinaryOp::Modulo)) {
            return false;
        }
        let after = sign.next();
        let operand = if after.is_sign() && after.next().touches { after.next() } else { after };
        let is_name =
            operand.starts_with_letter() && self.keyword_at(operand).is_none() && !operand.is_times();
        !starts_operand(operand) && !is_name
    }

    fn mark_set(&mut self) {
        if self.next.starts_set() {
            self.take(Token::Set, self.next.cut(0));
        }
    }

    /// Goes on with a term if a `d` follows what may be its count.
    pub(super) fn dice_after_count(&mut self) {
        let (it, Some(letter)) = (self.next, self.next.die_letter()) else { return };
        let sides = letter.next();
        let is_spaced = matches!(self.last(), Some(Token::Integer(_)))
            && !sides.touches
            && matches!(sides.kind, Kind::Digits | Kind::Decimal);
        let is_word = it.kind == Kind::Word && sides.touches && sides.starts_with_letter();
        // In `(4d6)dl1` the letters are a misplaced modifier, not a die named by a statistic.
        let is_die = it.touches && !it.starts_selection() && (!is_word || self.context.reads_statistics);
        if is_spaced || is_die {
            self.attach(Token::Dice, letter);
            if is_spaced || sides.touches {
                self.sides()
            } else {
                self.note_fault(no_sides(), self.last_span())
            }
        }
    }

    /// A term without a count.
    pub(super) fn die(&mut self) {
        self.mark_set();
        self.take(Token::Die, self.next);
        self.sides();
    }

    fn sides(&mut self) {
        let it = self.next;
        if let Some((token, name)) = it.named_sides() {
            self.attach(token, name);
        } else if let Some(statistic) = self.statistic_at(it) {
            self.attach(Token::Word { is_in_roll: true }, statistic);
        } else if !it.starts_number(false) && it.kind != Kind::Open(Token::BracketOpen) {
            return self.note_fault(no_sides(), self.last_span());
        } else if self.number_in_term() == Modifiers::Ended {
            return;
        }
        self.modifiers();
    }

    fn number_in_term(&mut self) -> Modifiers {
        let it = self.next;
        let (token, number) = match it.kind {
            Kind::Open(opener) => {
                self.attach(opener, it);
                self.open(NestKind::InTerm(closer_of(opener)));
                return Modifiers::Ended;
            }
            Kind::Variable => (Token::Variable, it),
            Kind::Decimal => (Token::Decimal, it),
            Kind::Other => (Token::Unknown, it),
            _ => it.integer(),
        };
        self.attach(token, number);
        Modifiers::MayFollow
    }

    pub(super) fn modifiers(&mut self) {
        while self.next.touches || self.next.starts_selection() {
            let more = match self.next.modifier() {
                Some((token, spelling, after)) => {
                    self.attach(token, spelling);
                    if token == Token::UnknownModifier {
                        Modifiers::Ended
                    } else {
                        self.after_modifier(after)
                    }
                }
                None if self.starts_end_of_range() => {
                    self.attach(Token::ModifierRange, self.next);
                    self.number_in_term()
                }
                None => Modifiers::Ended,
            };
            if more == Modifiers::Ended {
                return;
            }
        }
    }

    /// Whether the `..5` of `r2..5` is next.
    fn starts_end_of_range(&self) -> bool {
        let is_tested = |token| {
            matches!(token, Token::Modifier(Modifier { form: Form::Tested(..), .. }, Comparison::Equal))
        };
        let mut earlier = self.line.tokens.iter().rev().map(|it| it.token);
        self.next.kind == Kind::Symbol(Token::Range)
            && Some(self.next.next()).is_some_and(|high| high.touches && high.starts_number(true))
            && earlier.find(|token| token.precedes_number_of_term()).is_some_and(is_tested)
    }

    fn after_modifier(&mut self, after: AfterModifier) -> Modifiers {
        let it = self.next;
        match after {
            AfterModifier::Nothing => {}
            AfterModifier::NumberAndEnd => self.attach(it.integer().0, it.cut(it.text().len() + 1)),
            AfterModifier::Number(modifier, number) => return self.number_of(modifier, number, it.touches),
            AfterModifier::Target(modifier) => match (self.statistic_at(it), it.name()) {
                (Some(statistic), _) => self.attach(Token::Word { is_in_roll: true }, statistic),
                (_, Some(name)) if it.kind == Kind::Word && self.keyword_at(it).is_none() => {
                    self.attach(Token::Word { is_in_roll: false }, name)
                }
                _ => return self.number_of(modifier, Argument::Signed, true),
            },
        }
        Modifiers::MayFollow
    }

    /// `may_be_next` is false if a space has ended the term.
    fn number_of(&mut self, modifier: &Modifier, number: Argument, may_be_next: bool) -> Modifiers {
        let takes_faces = matches!(modifier.form, Form::Tested(..)) && self.next.starts_faces();
        if may_be_next && (takes_faces || self.next.starts_number(number == Argument::Signed)) {
            return self.number_in_term();
        }
        let span = self.last_span();
        if number == Argument::OrOne {
            self.attach_typed(Token::Integer(1), Span::new(span.end(), span.end()));
            return Modifiers::MayFollow;
        }
        let spelled = &self.typed[span.range()];
        let example = if modifier.spelling == "cs" && spelled.len() == 2 { ">=8" } else { "1" };
        self.note_fault(no_number(spelled, example), span);
        Modifiers::Ended
    }
}
