//! Dice terms, which are written without spaces: `4d6kh3`, `(1d4)d$sides!>=5`.

use super::brackets::closer_of;
use super::lexeme::{self, Lexeme, digits_at_start, skip_spaces};
use super::word::is_times;
use super::{NestKind, Scanner, integer};
use crate::error::{Code, Error};
use crate::name::Name;
use crate::spelling::{NamedDie, Sides, Spelling};
use crate::syntax::shell::modifiers::{self, Form, Modifier, Number};
use crate::syntax::shell::token::Token;
use crate::value::Comparison;

const SPELLING: Spelling = Spelling {
    letters: &['d', 'D', 'w', 'W'],
    named_sides: &[("%", NamedDie::Percentile), ("00", NamedDie::Percentile), ("f", NamedDie::Fate)],
    sides_openers: &["(", "{", "[", "$"],
    number_openers: &["(", "{", "$"],
    modifier_length: |text| modifiers::at_start(text).map(|modifier| modifier.spelling.len()),
    starts_operator: |text| text.starts_with(['x', 'X']),
};

/// Whether `text` starts with a `d` and its sides.
pub(crate) fn starts_die(text: &str) -> bool {
    SPELLING.starts_die(text)
}

/// Whether `text` starts with a whole word of the form `[N]dS+M`.
fn starts_set(text: &str) -> bool {
    /// What follows a number that fits in 64 bits.
    fn after_number(text: &str) -> Option<&str> {
        let (digits, rest) = text.split_at(digits_at_start(text));
        digits.parse::<i64>().is_ok().then_some(rest)
    }
    let after = after_number(text)
        .unwrap_or(text)
        .strip_prefix(SPELLING.letters)
        .and_then(after_number)
        .and_then(|sign| sign.strip_prefix(['+', '-']))
        .and_then(after_number);
    after.map(|after| after.strip_prefix('.').unwrap_or(after)).is_some_and(|after| {
        after.is_empty() || after.starts_with(|c: char| c.is_whitespace() || ";,)]}".contains(c))
    })
}

/// Whether `text` starts with `kh`, `dl` or the like, and not with a word.
fn starts_selection(text: &str) -> bool {
    modifiers::at_start(text)
        .is_some_and(|it| it.names_an_end() && !text[2..].starts_with(char::is_alphabetic))
}

/// Tells the `r` of `khr1` from the `ttack` of `attack`.
fn may_follow_modifier(mut text: &str) -> bool {
    // A few letters are enough, and looking further would be quadratic.
    for _ in 0..4 {
        if !text.starts_with(char::is_alphabetic) || is_times(text) {
            return true;
        }
        let Some(modifier) = modifiers::at_start(text) else { return false };
        text = &text[modifier.spelling.len()..];
    }
    true
}

impl Scanner<'_> {
    pub(super) fn mark_set(&mut self) {
        if starts_set(self.rest()) {
            self.take(Token::Set, 0);
        }
    }

    /// Goes on with a term if a `d` follows what may be its count.
    pub(super) fn dice_after_count(&mut self) {
        let spaced = skip_spaces(self.rest());
        let Some(sides) = spaced.strip_prefix(SPELLING.letters) else { return };
        let is_lone = matches!(self.last(), Some(Token::Integer(_)))
            && sides.starts_with([' ', '\t'])
            && digits_at_start(skip_spaces(sides)) > 0;
        let touches = spaced.len() == self.rest().len()
            && (starts_die(spaced) || !sides.starts_with(char::is_alphabetic) || self.statistic_in(sides).is_some())
            // In `(4d6)dl1` the letters are a misplaced modifier, not a die named by a statistic.
            && !starts_selection(spaced);
        if is_lone || touches {
            self.skip_spaces();
            self.attach(Token::Dice, 1);
            if is_lone {
                self.skip_spaces();
            }
            self.sides();
        }
    }

    /// A term without a count.
    pub(super) fn die(&mut self) {
        self.mark_set();
        self.take(Token::Die, 1);
        self.sides();
    }

    fn sides(&mut self) {
        let rest = self.rest();
        if let Some(Sides::Named(die, length)) = SPELLING.sides_at(rest) {
            self.attach(if die == NamedDie::Fate { Token::Fate } else { Token::Integer(100) }, length);
        } else if rest.starts_with('[') {
            self.attach(Token::BracketOpen, 1);
            return self.open(NestKind::InTerm(Token::BracketClose));
        } else if let Some(length) = self.statistic_in(rest) {
            self.attach(Token::Word { is_in_roll: true }, length);
        } else if !starts_number(rest, false) {
            let error = Error::new(Code::TooFewSides, "this die has no sides")
                .with_help("write them after the `d`: `2d6`");
            return self.problem(error, self.at - 1..self.at);
        } else if self.number_in_term() == Term::Stops {
            return;
        }
        self.modifiers();
    }

    /// Scans a number within a term. If that opens a bracket, the term resumes when it closes.
    fn number_in_term(&mut self) -> Term {
        let rest = self.rest();
        let (token, length) = match lexeme::first(rest) {
            Some((Lexeme::Open(opener), length)) => {
                self.attach(opener, length);
                self.open(NestKind::InTerm(closer_of(opener)));
                return Term::Stops;
            }
            Some((Lexeme::Dollar, _)) => self.variable_here(),
            Some((Lexeme::Decimal, length)) => (Token::Decimal, length),
            _ => {
                let length = 1 + digits_at_start(&rest[1..]);
                (integer(&rest[..length]), length)
            }
        };
        self.attach(token, length);
        Term::GoesOn
    }

    pub(super) fn modifiers(&mut self) {
        loop {
            if starts_selection(skip_spaces(self.rest())) {
                self.skip_spaces();
            }
            let rest = self.rest();
            let term = match modifiers::at_start(rest) {
                Some(modifier) if may_follow_modifier(&rest[modifier.spelling.len()..]) => {
                    self.modifier(modifier)
                }
                None if self.starts_end_of_range() => {
                    self.attach(Token::ModifierRange, 2);
                    self.number_in_term()
                }
                None if !rest.starts_with(char::is_alphabetic) || is_times(rest) => Term::Stops,
                _ => {
                    let length = rest.find(|c: char| !c.is_alphabetic() && c != '!').unwrap_or(rest.len());
                    return self.attach(Token::UnknownModifier, length);
                }
            };
            if term == Term::Stops {
                return;
            }
        }
    }

    /// Whether the `..5` of `r2..5` starts here.
    fn starts_end_of_range(&self) -> bool {
        let is_tested = || {
            let mut of_term = self.line.tokens.iter().rev().filter(|it| it.token.precedes_number_of_term());
            of_term.next().is_some_and(|it| {
                matches!(
                    it.token,
                    Token::Modifier(Modifier { form: Form::Tested(..), .. }, Comparison::Equal)
                )
            })
        };
        self.rest().strip_prefix("..").is_some_and(|high| starts_number(high, true)) && is_tested()
    }

    fn modifier(&mut self, modifier: &'static Modifier) -> Term {
        let length = modifier.spelling.len();
        let after = &self.rest()[length..];
        match (modifier.form, lexeme::first(after)) {
            (Form::Flag(_), _) => {
                self.attach(Token::Flag(modifier), length);
                Term::GoesOn
            }
            (Form::Numbered(Number::Required, _), _) => self.selection(modifier),
            (
                Form::Tested(..),
                Some((Lexeme::SingleEquals | Lexeme::Symbol(Token::Compare(Comparison::Equal)), _)),
            ) if modifier.spelling == "!" => {
                self.attach(Token::UnknownModifier, "!=".len());
                Term::Stops
            }
            (Form::Tested(..), Some((Lexeme::SingleEquals, sign))) => {
                self.compared(modifier, Comparison::Equal, sign)
            }
            (Form::Tested(..), Some((Lexeme::Symbol(Token::Compare(comparison)), sign)))
                if comparison != Comparison::Unequal =>
            {
                self.compared(modifier, comparison, sign)
            }
            (Form::Numbered(number, _) | Form::Tested(number, _), _) => {
                self.attach(Token::Modifier(modifier, Comparison::Equal), length);
                self.number_of(modifier, number)
            }
        }
    }

    /// `k3` and `d1`, which may name their end after the number: `k3l`.
    fn selection(&mut self, modifier: &'static Modifier) -> Term {
        let length = modifier.spelling.len();
        let after = &self.rest()[length..];
        let letter = after[digits_at_start(after)..].chars().next().filter(|_| digits_at_start(after) > 0);
        let spelled_out =
            letter.and_then(|letter| modifiers::at_start(&format!("{}{letter}", modifier.spelling)));
        let spelled_out = spelled_out.filter(|it| it.names_an_end());
        self.attach(Token::Modifier(spelled_out.unwrap_or(modifier), Comparison::Equal), length);
        if spelled_out.is_none() {
            return self.number_of(modifier, Number::Required);
        }
        self.attach(integer(&after[..digits_at_start(after)]), digits_at_start(after) + 1);
        Term::GoesOn
    }

    /// A modifier with a comparison sign, which is `sign` bytes long.
    fn compared(&mut self, modifier: &'static Modifier, comparison: Comparison, sign: usize) -> Term {
        self.attach(Token::Modifier(modifier, comparison), modifier.spelling.len() + sign);
        // Once the sign touches its modifier, a space before the target can mean nothing else.
        self.skip_spaces();
        let rest = self.rest();
        match self.statistic_in(rest) {
            Some(length) => self.attach(Token::Word { is_in_roll: true }, length),
            None if rest.starts_with(char::is_alphabetic)
                && !starts_die(rest)
                && self.keyword_at(rest).is_none() =>
            {
                self.attach(Token::Word { is_in_roll: false }, Name::length_at_start(rest))
            }
            None => return self.number_of(modifier, Number::Signed),
        }
        Term::GoesOn
    }

    fn number_of(&mut self, modifier: &Modifier, number: Number) -> Term {
        let takes_faces = matches!(modifier.form, Form::Tested(..)) && modifiers::starts_faces(self.rest());
        if takes_faces || starts_number(self.rest(), number == Number::Signed) {
            return self.number_in_term();
        }
        if number == Number::OrOne {
            self.attach(Token::Integer(1), 0);
            return Term::GoesOn;
        }
        let span = self.line.tokens.last().map(|it| it.span).unwrap_or_default();
        let spelled = &self.typed[span.range()];
        let example = if modifier.spelling == "cs" && spelled.len() == 2 { ">=8" } else { "1" };
        let error =
            Error::new(Code::UnknownOperator, format!("`{spelled}` needs a number straight after it"))
                .with_help(format!("for example `{spelled}{example}`"));
        self.problem_at(error, span);
        Term::Stops
    }
}

fn starts_number(text: &str, may_be_negative: bool) -> bool {
    let unsigned = text.strip_prefix('-').filter(|_| may_be_negative).unwrap_or(text);
    digits_at_start(unsigned) > 0 || SPELLING.starts_number(text)
}

/// Whether more modifiers may follow at once.
#[derive(PartialEq)]
enum Term {
    GoesOn,
    Stops,
}
