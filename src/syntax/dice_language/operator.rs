//! Operators, and the types that they take and give.

use super::Type;
use crate::value::{BinaryOp, Comparison, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    Negate,
    Not,
}

impl Prefix {
    /// The operation, and the type that it both takes and gives.
    pub(super) fn meaning(self) -> (UnaryOp, Type) {
        match self {
            Self::Negate => (UnaryOp::Negate, Type::Int),
            Self::Not => (UnaryOp::Not, Type::Bool),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Infix {
    Binary(BinaryOp),
    And,
    Or,
}

impl From<Comparison> for Infix {
    fn from(comparison: Comparison) -> Self {
        Self::Binary(BinaryOp::Compare(comparison))
    }
}

impl Infix {
    /// The type of the result, or else what the operator takes.
    pub(super) fn result(self, left: Type, right: Type) -> Result<Type, &'static str> {
        let both = |kind| left == kind && right == kind;
        let (result, fits, takes) = match self {
            Self::And | Self::Or => (Type::Bool, both(Type::Bool), "two bools"),
            Self::Binary(BinaryOp::Add) if left == Type::String || right == Type::String => {
                return Ok(Type::String);
            }
            Self::Binary(BinaryOp::Add) => (Type::Int, both(Type::Int), "two ints, or a string"),
            Self::Binary(BinaryOp::Compare(Comparison::Equal | Comparison::Unequal)) => {
                (Type::Bool, left == right, "two values of one type")
            }
            Self::Binary(BinaryOp::Compare(_)) => (Type::Bool, both(Type::Int), "two ints"),
            Self::Binary(BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor) => {
                (left, both(Type::Int) || both(Type::Bool), "two ints or two bools")
            }
            Self::Binary(_) => (Type::Int, both(Type::Int), "two ints"),
        };
        if fits { Ok(result) } else { Err(takes) }
    }
}
