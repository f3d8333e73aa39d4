//! Whether a value is a list, and of what types.

use std::ops::BitOr;

use crate::value::{Meaning, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Shape {
    /// There is no such value, as for a variable that is not yet set.
    Never,
    /// Not a list.
    One,
    /// The list `[]`, which takes on the shape of what is added to it.
    Empty,
    List {
        has_dice: bool,
        stands_for: Meaning,
    },
    /// One value in some branches, and a list that stands for its elements in others.
    OneOrElements,
    #[default]
    Unknown,
}

impl Shape {
    pub(super) const DICE: Self = Self::List { has_dice: true, stands_for: Meaning::Sum };
    pub(super) const TOTALS: Self = Self::List { has_dice: false, stands_for: Meaning::Sum };
    pub(super) const HAND: Self = Self::List { has_dice: false, stands_for: Meaning::Hand };
    pub(super) const WRITTEN: Self = Self::List { has_dice: false, stands_for: Meaning::Elements };

    pub(super) fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, shape) | (shape, Self::Never) => shape,
            (Self::Empty, list @ Self::List { .. }) | (list @ Self::List { .. }, Self::Empty) => list,
            (
                Self::List { has_dice: a, stands_for: first },
                Self::List { has_dice: b, stands_for: second },
            ) => Self::List {
                has_dice: a || b,
                stands_for: match (first, second) {
                    _ if first == second => first,
                    (Meaning::Results, Meaning::Elements) | (Meaning::Elements, Meaning::Results) => {
                        Meaning::Results
                    }
                    (Meaning::Hand, _) | (_, Meaning::Hand) if !(a || b) => Meaning::Hand,
                    _ => Meaning::Sum,
                },
            },
            _ if self == other => self,
            _ if self.is_one_or_elements() && other.is_one_or_elements() => Self::OneOrElements,
            _ => Self::Unknown,
        }
    }

    pub(super) fn stands_for_elements(self) -> bool {
        matches!(self, Self::Empty | Self::List { stands_for: Meaning::Elements | Meaning::Results, .. })
    }

    fn is_one_or_elements(self) -> bool {
        matches!(self, Self::One | Self::OneOrElements) || self.stands_for_elements()
    }
}

/// A set of types of value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Types(u8);

impl Types {
    pub(super) const NONE: Self = Self(0);
    /// Truths count as numbers.
    pub(super) const NUMBER: Self = Self(1);
    pub(super) const TEXT: Self = Self(2);
    pub(super) const CARD: Self = Self(4);
    pub(super) const RECORD: Self = Self(8);
    /// A creature is a record that also reads as its name.
    pub(super) const CREATURE: Self = Self(Self::RECORD.0 | Self::TEXT.0);
    pub(super) const ANY: Self = Self(15);

    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Text(_) => Self::TEXT,
            Value::Record(_) if value.is_card() && value.as_creature().is_none() => Self::CARD,
            // A creature equals its name, so it may pass for any text.
            Value::Record(_) if value.is_card() => Self::CREATURE,
            Value::Record(_) => Self::RECORD,
            _ => Self::NUMBER,
        }
    }

    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for Types {
    fn default() -> Self {
        Self::ANY
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
