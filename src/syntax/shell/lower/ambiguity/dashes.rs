//! A dash between two numbers, which is a range in a rule book and a subtraction here.

use super::Lowering;
use crate::error::{Error, Result};
use crate::syntax::shell::tree::{Id, Syntax};
use crate::value::{BinaryOp, Comparison};

impl Lowering<'_> {
    pub(super) fn range_or_subtraction(&self, id: Id) -> Error {
        self.ambiguity(id, "this could be a range or a subtraction")
    }

    /// The ends of `1-3`.
    fn dashed_range(&self, id: Id) -> Option<(i64, i64)> {
        let Syntax::Chain(left, links) = &self.tree[id] else { return None };
        let [(BinaryOp::Subtract, right)] = links[..] else { return None };
        self.written_integer(*left).zip(self.written_integer(right))
    }

    /// `1-3` where only a range or a value makes sense.
    pub(crate) fn refuse_dashed_range(&self, id: Id) -> Result<()> {
        let Some((low, high)) = self.dashed_range(id) else { return Ok(()) };
        Err(self
            .range_or_subtraction(id)
            .with_fix(self.span(id), format!("{low}..{high}"), "for the range")
            .with_help(format!("for the difference, write `{}`", low - high)))
    }

    /// Whether it has no spaces and runs upward, as a printed range does.
    pub(super) fn is_printed_range(&self, id: Id) -> bool {
        self.dashed_range(id).is_some_and(|(low, high)| low < high) && !self.text_of(id).contains(' ')
    }

    /// `2d6 = 7-9`
    pub(super) fn refuse_dashed_target(
        &self,
        id: Id,
        roll: Id,
        comparison: Comparison,
        target: Id,
    ) -> Result<()> {
        let Some((low, high)) = self.dashed_range(target).filter(|_| self.is_printed_range(target)) else {
            return Ok(());
        };
        let (span, roll) = (self.span(id), self.text_of(roll));
        let within = if comparison == Comparison::Unequal { "not in" } else { "in" };
        Err(self
            .range_or_subtraction(target)
            .with_fix(span, format!("{roll} {within} {low}..{high}"), "for the range")
            .with_fix(span, format!("{roll} {} {}", comparison.symbol(), low - high), "for the difference"))
    }
}
