//! What sort of quantity a value is, so that one is not taken for another.

use super::cards::SUITS;
use crate::games;
use crate::value::{BinaryOp, Number, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Scale {
    /// The sum of some dice, with any bonuses, whatever branch was taken.
    Total,
    /// A counter, a number above 1, or what may be a total.
    Amount,
    /// Between 0 and 1.
    Fraction,
    /// Written with `%`.
    Percentage,
    /// A card of the standard pack, or its rank. An ace is 14.
    Rank,
    /// The name of a suit, which no whole card equals.
    Suit,
    /// A creature's note, which is always in lower case.
    Note,
    #[default]
    Unknown,
}

impl Scale {
    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Number(number) if *number > Number::ONE => Self::Amount,
            Value::Number(number) if Number::ZERO < *number && *number < Number::ONE => Self::Fraction,
            Value::Record(card) if value.is_card() && games::has_high_aces(card) => Self::Rank,
            Value::Text(text) if SUITS.contains(text) => Self::Suit,
            _ => Self::Unknown,
        }
    }

    pub(super) fn is_amount(self) -> bool {
        matches!(self, Self::Total | Self::Amount)
    }

    /// What may be an amount counts as one, since the 0 or the 1 beside it is then an amount too.
    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            _ if self.is_amount() || other.is_amount() => Self::Amount,
            _ => Self::Unknown,
        }
    }

    pub(super) fn combined(self, operator: BinaryOp, right: Self) -> Self {
        match operator {
            BinaryOp::Add | BinaryOp::Subtract if [self, right].contains(&Self::Total) => Self::Total,
            _ if is_sum(operator) && (self.is_amount() || right.is_amount()) => Self::Amount,
            _ if is_sum(operator) && [self, right] == [Self::Percentage; 2] => Self::Percentage,
            BinaryOp::Multiply if self.is_amount() && right.is_amount() => Self::Amount,
            BinaryOp::Min if [self, right].contains(&Self::Percentage) => Self::Percentage,
            _ => Self::Unknown,
        }
    }
}

pub(super) fn is_sum(operator: BinaryOp) -> bool {
    matches!(operator, BinaryOp::Add | BinaryOp::Increase | BinaryOp::Subtract)
}
