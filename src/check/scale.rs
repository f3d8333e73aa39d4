//! What sort of quantity a number is, so that one is not taken for another.

use crate::games;
use crate::value::{BinaryOp, Number, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Scale {
    /// Dice, a counter, or a number above 1.
    Amount,
    /// Between 0 and 1.
    Fraction,
    /// Written with `%`.
    Percentage,
    /// A card of the standard pack, or its rank. An ace is 14.
    Rank,
    #[default]
    Unknown,
}

impl Scale {
    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Number(number) if *number > Number::ONE => Self::Amount,
            Value::Number(number) if Number::ZERO < *number && *number < Number::ONE => Self::Fraction,
            Value::Record(card) if value.is_card() && games::has_high_aces(card) => Self::Rank,
            _ => Self::Unknown,
        }
    }

    /// What may be an amount counts as one, since the 0 or the 1 beside it is then an amount too.
    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Amount, _) | (_, Self::Amount) => Self::Amount,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }

    pub(super) fn combined(self, operator: BinaryOp, right: Self) -> Self {
        match operator {
            _ if is_sum(operator) && [self, right].contains(&Self::Amount) => Self::Amount,
            _ if is_sum(operator) && [self, right] == [Self::Percentage; 2] => Self::Percentage,
            BinaryOp::Multiply if [self, right] == [Self::Amount; 2] => Self::Amount,
            _ => Self::Unknown,
        }
    }
}

pub(super) fn is_sum(operator: BinaryOp) -> bool {
    matches!(operator, BinaryOp::Add | BinaryOp::Increase | BinaryOp::Subtract)
}
