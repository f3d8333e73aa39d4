//! The pieces of dice terms, which are written without spaces: `4d6kh3`, `(1d4)d$sides!>=5`.

use super::{Kind, Lexeme};
use crate::spelling::{NamedDie, Sides, Spelling, split_digits, starts_with_digit, strip_prefix_any_case};
use crate::syntax::shell::modifiers::{self, Argument, Form, Modifier};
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
pub(super) fn starts_die(text: &str) -> bool {
    SPELLING.starts_die(text)
}

/// The same, after any count in digits.
pub(crate) fn starts_dice(text: &str) -> bool {
    SPELLING.starts_dice(text)
}

/// What a modifier needs after it.
pub(crate) enum AfterModifier {
    Nothing,
    Number(&'static Modifier, Argument),
    /// After a comparison sign: a number or a name, which need not touch it.
    Target(&'static Modifier),
    /// The `3l` of `k3l`.
    NumberAndEnd,
}

impl Lexeme<'_> {
    /// The `d` that starts here, whether or not sides follow it.
    pub(crate) fn die_letter(self) -> Option<Self> {
        SPELLING.after_letter(self.rest).map(|_| self.cut(1))
    }

    /// The `F` or the `%` that starts here.
    pub(crate) fn named_sides(self) -> Option<(Token, Self)> {
        let Some(Sides::Named(die, length)) = SPELLING.sides_at(self.rest) else { return None };
        Some((if die == NamedDie::Fate { Token::Fate } else { Token::Integer(100) }, self.cut(length)))
    }

    pub(crate) fn starts_number(self, may_be_negative: bool) -> bool {
        SPELLING.starts_number(self.rest)
            || may_be_negative && self.rest.strip_prefix('-').is_some_and(starts_with_digit)
    }

    pub(crate) fn starts_faces(self) -> bool {
        modifiers::starts_faces(self.rest)
    }

    /// The digits that start here, with any minus sign.
    pub(crate) fn integer(self) -> (Token, Self) {
        let digits = self.cut(1 + split_digits(&self.rest[1..]).0.len());
        (digits.text().parse().map_or(Token::Decimal, Token::Integer), digits)
    }

    /// Whether a whole word of the form `[N]dS+M` starts here.
    pub(crate) fn starts_set(self) -> bool {
        /// What follows a number that fits in 64 bits.
        fn after_number(text: &str) -> Option<&str> {
            let (digits, rest) = split_digits(text);
            digits.parse::<i64>().is_ok().then_some(rest)
        }
        let after = SPELLING
            .after_letter(after_number(self.rest).unwrap_or(self.rest))
            .and_then(after_number)
            .and_then(|sign| sign.strip_prefix(['+', '-']))
            .and_then(after_number);
        after.map(|after| after.strip_prefix('.').unwrap_or(after)).is_some_and(|after| {
            after.is_empty() || after.starts_with(|c: char| c.is_whitespace() || ";,)]}".contains(c))
        })
    }

    /// The `3x` of `3x2d6`, if that starts here.
    pub(crate) fn expansion(self) -> Option<Self> {
        let term =
            strip_prefix_any_case(&self.rest[self.length..], "x").filter(|_| self.kind == Kind::Digits)?;
        SPELLING.starts_dice(term).then(|| self.cut(self.length + 1))
    }

    /// Whether an `x` starts here that has an operand after it, and so may multiply.
    pub(crate) fn is_times(self) -> bool {
        is_times(self.rest)
    }

    /// Whether `kh`, `dl` or the like starts here, and not a word.
    pub(crate) fn starts_selection(self) -> bool {
        modifiers::at_start(self.rest)
            .is_some_and(|it| it.names_an_end() && !self.rest[2..].starts_with(char::is_alphabetic))
    }

    /// The modifier that starts here, with any comparison sign. Other letters are an unknown one.
    pub(crate) fn modifier(self) -> Option<(Token, Self, AfterModifier)> {
        let known = modifiers::at_start(self.rest);
        let unknown = |letters| Some((Token::UnknownModifier, letters, AfterModifier::Nothing));
        let Some(modifier) = known.filter(|it| may_follow_modifier(&self.rest[it.spelling.len()..])) else {
            let has_letters = known.is_some() || self.starts_with_letter() && !self.is_times();
            return has_letters.then(|| self.before(|c| !c.is_alphabetic() && c != '!')).and_then(unknown);
        };
        let spelling = self.cut(modifier.spelling.len());
        let sign = spelling.next();
        let comparison = match sign.kind {
            Kind::Equals if sign.touches => Some(Comparison::Equal),
            Kind::Symbol(Token::Compare(it)) if sign.touches && it != Comparison::Unequal => Some(it),
            _ => None,
        };
        let plain = |modifier| Token::Modifier(modifier, Comparison::Equal);
        Some(match (modifier.form, comparison) {
            (Form::Flag(_), _) => (Token::Flag(modifier), spelling, AfterModifier::Nothing),
            (Form::Tested(..), Some(Comparison::Equal)) if modifier.spelling == "!" => {
                return unknown(self.cut("!=".len()));
            }
            (Form::Tested(..), Some(comparison)) => {
                (Token::Modifier(modifier, comparison), spelling.to(sign), AfterModifier::Target(modifier))
            }
            (Form::Numbered(Argument::Required, _), _) if let Some(whole) = with_end(modifier, sign) => {
                (plain(whole), spelling, AfterModifier::NumberAndEnd)
            }
            (Form::Numbered(number, _) | Form::Tested(number, _), _) => {
                (plain(modifier), spelling, AfterModifier::Number(modifier, number))
            }
        })
    }
}

/// `k3l` names its end after the `number`, and is `kl3`.
fn with_end(modifier: &Modifier, number: Lexeme<'_>) -> Option<&'static Modifier> {
    let letter = number.rest[number.length..].chars().next();
    let letter = letter.filter(|it| it.is_alphabetic() && number.touches && number.kind == Kind::Digits)?;
    modifiers::at_start(&format!("{}{letter}", modifier.spelling)).filter(|it| it.names_an_end())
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

fn is_times(text: &str) -> bool {
    strip_prefix_any_case(text, "x").map(Lexeme::first).is_some_and(|operand| match operand.kind {
        // In `count 6 x end`, nothing follows that could be multiplied, so `x` is a name.
        Kind::Word
            if operand.keyword().is_some_and(|word| {
                word.only_follows_operand() || matches!(word, Token::Do | Token::Given)
            }) =>
        {
            false
        }
        Kind::Word => !operand.touches && operand.starts_with_letter(),
        Kind::Die | Kind::Digits | Kind::Decimal | Kind::Variable | Kind::Dotted => true,
        kind => matches!(kind, Kind::Open(Token::ParenOpen | Token::BraceOpen)),
    })
}
