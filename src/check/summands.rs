//! The rolls that a value has been added up from, as far as some rule asks. Like the rest of a kind, they follow it
//! through variables and calls.

use super::Checker;
use super::arithmetic::Operation;
use super::kind::Kind;
use crate::ir::{NodeId, Slot};
use crate::value::BinaryOp;

/// A set of rolls. Most bits stand for an argument that was given as dice, by its depth of calls and its position.
pub(super) type Rolls = u64;

/// Dice that a `crit` is in force for, other than a roll to hit.
pub(super) const DAMAGE: Rolls = 1;
/// Those of them that it doubles.
pub(super) const DOUBLED: Rolls = 2;
/// Those of them that are written as one die.
pub(super) const ONE_DIE: Rolls = 4;
/// What a block gives after a roll to hit that it only printed.
pub(super) const AFTER_CHECK: Rolls = 8;
/// The greater or the lesser of some values, which may be only a part of a roll.
const CLAMPED: Rolls = 16;
/// The test of a d20 with an edge. It counts as subtracted if the test holds on a low roll.
pub(super) const EDGE_TEST: Rolls = 32;
/// One of several d20s, which something other than their own term has picked.
pub(super) const PICKED_D20: Rolls = 64;
/// The bits that stand for arguments given as dice.
const ARGUMENTS: Rolls = Rolls::MAX << ARGUMENTS_PER_CALL;
/// Later arguments are not followed.
const ARGUMENTS_PER_CALL: usize = 8;

/// The bit of an argument of a call that is made so many calls deep, or none if there are too few bits.
pub(super) fn argument(depth: usize, parameter: Slot) -> Rolls {
    if parameter.index() < ARGUMENTS_PER_CALL { first_argument(depth) << parameter.index() } else { 0 }
}

fn first_argument(depth: usize) -> Rolls {
    Rolls::from(1u8).unbounded_shl(((depth + 1) * ARGUMENTS_PER_CALL) as u32)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Summands {
    pub(super) added: Rolls,
    pub(super) subtracted: Rolls,
}

impl Summands {
    pub(super) fn of(added: Rolls) -> Self {
        Self { added, subtracted: 0 }
    }

    pub(super) fn with(self, other: Self) -> Self {
        Self { added: self.added | other.added, subtracted: self.subtracted | other.subtracted }
    }

    /// An argument that is both added and subtracted cancels out.
    fn plus(self, other: Self) -> Self {
        self.with(other).keeping(!(self.added & other.subtracted | self.subtracted & other.added))
    }

    pub(super) fn negated(self) -> Self {
        Self { added: self.subtracted, subtracted: self.added }
    }

    pub(super) fn arguments(self) -> Rolls {
        (self.added | self.subtracted) & ARGUMENTS
    }

    /// The same rolls, but of the arguments only these.
    pub(super) fn keeping(self, arguments: Rolls) -> Self {
        let kept = arguments | !ARGUMENTS;
        Self { added: self.added & kept, subtracted: self.subtracted & kept }
    }

    /// As a caller at this depth gets it back, for whom each call rolls its arguments anew.
    pub(super) fn returned_to(self, depth: usize) -> Self {
        self.keeping(first_argument(depth).wrapping_sub(1))
    }

    /// Of the result of an operator. A multiple or a share of an argument is plainly that of one roll, so it is not followed.
    pub(super) fn combined(left: &Kind, operator: BinaryOp, right: &Kind) -> Self {
        let (first, second) = (left.summands, right.summands);
        let is_fresh = |kind: &Kind| kind.is_rolled && kind.summands.arguments() == 0;
        match operator {
            // What is added to other dice is their bonus, which may well stay the same.
            BinaryOp::Add if is_fresh(left) || is_fresh(right) => first.with(second).keeping(0),
            BinaryOp::Add | BinaryOp::Increase => first.plus(second),
            BinaryOp::Subtract => first.plus(second.negated()),
            BinaryOp::Min | BinaryOp::Max => first.with(second).with(Self::of(CLAMPED)),
            BinaryOp::Multiply if left.is_truth || right.is_truth => first.with(second),
            _ => first.with(second).keeping(0),
        }
    }
}

impl Checker<'_> {
    /// For an operator, a `+=` or a `-=`: refuses an argument that is on both sides, and notes dice that a `crit` spares.
    pub(super) fn check_summands(
        &mut self,
        left: &Kind,
        operator: BinaryOp,
        (operand, right): (NodeId, &Kind),
    ) {
        let alike =
            |own: Summands, other: Summands| own.added & other.added | own.subtracted & other.subtracted;
        let twice = match operator {
            BinaryOp::Add if (left.summands.added | right.summands.added) & CLAMPED != 0 => 0,
            BinaryOp::Add | BinaryOp::Increase => alike(left.summands, right.summands),
            BinaryOp::Subtract => alike(left.summands, right.summands.negated()),
            BinaryOp::Min | BinaryOp::Max if left.is_rolled_argument && right.is_rolled_argument => {
                alike(left.summands, right.summands)
            }
            _ => 0,
        };
        self.refuse_arguments_as_rolls(operand, twice & ARGUMENTS);
        // The armour of `1d8 + 3 - 1d4` is no damage, and nor is the multiplier of `1d8 * 1d3`.
        let lessening = match operator {
            BinaryOp::Add | BinaryOp::Increase => right.summands.subtracted & !right.summands.added,
            BinaryOp::Min | BinaryOp::Max => 0,
            _ => right.summands.added,
        };
        if left.summands.added & lessening & DAMAGE != 0 {
            self.frame.amounts.deciding.insert(operand);
        }
    }

    /// Notes the dice that a sum takes off before its damage comes, as `3 - 1d4 + 1d8` does.
    pub(super) fn note_dice_taken_off(&mut self, operands: &[Operation], kinds: &[Kind]) {
        let signed = || {
            operands.iter().zip(kinds).map(|(&(operator, operand), kind)| {
                (
                    operand,
                    if operator == BinaryOp::Subtract { kind.summands.negated() } else { kind.summands },
                )
            })
        };
        let is_sum = operands.iter().all(|it| matches!(it.0, BinaryOp::Add | BinaryOp::Subtract));
        if is_sum && signed().any(|(_, it)| it.added & DAMAGE != 0) {
            let taken_off = signed().filter(|(_, it)| it.subtracted & !it.added & DAMAGE != 0);
            self.frame.amounts.deciding.extend(taken_off.map(|(operand, _)| operand));
        }
    }
}
