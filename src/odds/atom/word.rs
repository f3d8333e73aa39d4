//! The word that stands for a value, and the arithmetic that needs nothing else.

use crate::value::{BinaryOp, UnaryOp};

/// A whole number of moderate size as itself, or else the number of an object in [`Atoms`](super::Atoms).
/// Its order is only good for bringing equal ones together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::odds) struct Atom(pub(super) i64);

impl Atom {
    pub(in crate::odds) const ZERO: Self = Self(0);
    pub(in crate::odds) const FALSE: Self = Self::object(0);
    pub(in crate::odds) const TRUE: Self = Self::object(1);
    /// What a variable holds before it is bound.
    pub(in crate::odds) const UNSET: Self = Self::object(2);

    pub(super) const LEAST_INLINE: i64 = -(1 << 62);
    /// Millions of numbers within this bound can be added without overflow.
    pub(in crate::odds) const SMALL: i64 = 1 << 38;

    pub(super) const fn object(number: usize) -> Self {
        Self(i64::MIN + number as i64)
    }

    /// For an atom that is not inline, the number of its object.
    #[inline]
    pub(super) fn number(self) -> usize {
        self.0.abs_diff(i64::MIN) as usize
    }

    /// For a number that is known not to be huge.
    #[inline]
    pub(in crate::odds) fn whole(number: i64) -> Self {
        debug_assert!(number >= Self::LEAST_INLINE);
        Self(number)
    }

    #[inline]
    pub(in crate::odds) fn truth(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }

    #[inline]
    pub(in crate::odds) fn inline(self) -> Option<i64> {
        (self.0 >= Self::LEAST_INLINE).then_some(self.0)
    }

    /// Whether it is an inline number or a truth, of which there is nothing to forget.
    #[inline]
    pub(in crate::odds) fn is_simple(self) -> bool {
        !(Self::UNSET.0..Self::LEAST_INLINE).contains(&self.0)
    }

    #[inline]
    pub(in crate::odds) fn small(self) -> Option<i64> {
        (-Self::SMALL..=Self::SMALL).contains(&self.0).then_some(self.0)
    }

    /// A small number, or a truth as 0 or 1.
    #[inline]
    pub(in crate::odds) fn as_small_number(self) -> Option<i64> {
        match self {
            Self::FALSE => Some(0),
            Self::TRUE => Some(1),
            _ => self.small(),
        }
    }

    /// The result of an operator on a small number or a truth.
    #[inline]
    pub(in crate::odds) fn quick_unary(self, operator: UnaryOp) -> Option<Self> {
        let number = self.as_small_number()?;
        Some(match operator {
            UnaryOp::Total | UnaryOp::LowerCase => self,
            UnaryOp::Plus | UnaryOp::Round(_) => Self(number),
            UnaryOp::Negate => Self(-number),
            UnaryOp::Abs => Self(number.abs()),
            UnaryOp::Sign => Self(number.signum()),
            UnaryOp::IsTrue => Self::truth(number != 0),
            UnaryOp::Not => Self::truth(number == 0),
        })
    }

    /// The result of an operator, in the usual cases where that takes no `Value`.
    #[inline(always)]
    pub(in crate::odds) fn quick_binary(self, operator: BinaryOp, right: Self) -> Option<Self> {
        let (Some(a), Some(b)) = (self.small(), right.small()) else {
            let truth = |atom| matches!(atom, Self::TRUE | Self::FALSE).then_some(atom == Self::TRUE);
            return match operator {
                BinaryOp::BitAnd => Some(Self::truth(truth(self)? & truth(right)?)),
                BinaryOp::BitOr => Some(Self::truth(truth(self)? | truth(right)?)),
                _ => None,
            };
        };
        Some(match operator {
            BinaryOp::Add | BinaryOp::Increase => Self(a + b),
            BinaryOp::Subtract => Self(a - b),
            BinaryOp::Min => Self(a.min(b)),
            BinaryOp::Max => Self(a.max(b)),
            BinaryOp::Multiply => Self(Self(a.checked_mul(b)?).small()?),
            BinaryOp::Divide if b > 0 && a % b == 0 => Self(a / b),
            BinaryOp::FloorDivide if b > 0 => Self(a.div_euclid(b)),
            BinaryOp::Modulo if b > 0 => Self(a.rem_euclid(b)),
            BinaryOp::Compare(comparison) | BinaryOp::Match(comparison) => {
                Self::truth(comparison.accepts(a.cmp(&b)))
            }
            _ => return None,
        })
    }
}
