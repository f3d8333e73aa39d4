//! The record of what a [`Composer`](super::Composer) was asked to do.

use crate::value::{BinaryOp, UnaryOp, Value};

#[derive(Clone, Copy, Debug)]
pub(super) struct RollId(pub(super) usize);

#[derive(Clone, Copy, Debug)]
pub(super) struct VariableId(pub(super) usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Composition {
    /// Operands come before what uses them.
    pub(super) rolls: Vec<Roll>,
    pub(super) variables: Vec<String>,
}

/// What a handle stands for.
#[derive(Clone, Debug)]
pub(super) struct Roll {
    pub(super) operation: Operation,
    pub(super) usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Usage {
    Unused,
    /// Once, in the block that made it: it can be rolled where it is used, and needs no slot.
    Once,
    /// It is rolled where it was made, and kept.
    Kept,
}

#[derive(Clone, Debug)]
pub(super) enum Operation {
    Constant(Value),
    Input {
        name: String,
        default: Value,
    },
    Dice {
        count: RollId,
        sides: RollId,
    },
    /// At least one value, and no weight is 0.
    Weighted(Vec<(Value, i64)>),
    Unary(UnaryOp, RollId),
    Binary(RollId, BinaryOp, RollId),
    Read(VariableId),
    If {
        condition: RollId,
        then: Block,
        otherwise: Block,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) steps: Vec<Step>,
    /// The value of a branch or of the whole mechanic, or the condition of a loop.
    pub(super) result: RollId,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Roll(RollId),
    Assign(VariableId, RollId),
    DoWhile(Block),
}
