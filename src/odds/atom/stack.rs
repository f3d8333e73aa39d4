//! The whole stack of results as one atom, for programs that may pop any number of them.

use super::{Atom, Atoms, Object};
use crate::error::Result;
use crate::ir::rules;
use crate::limits;
use crate::odds::lost_track;

/// Each takes the stack as its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::odds) enum StackFunction {
    Top,
    TopList,
    /// The stack with the second operand on top.
    Pushed,
    Popped,
    Swapped,
}

impl Atoms {
    pub(in crate::odds) fn stack(&mut self, results: &[Atom]) -> Atom {
        self.store(Object::Stack(results[results.len().saturating_sub(limits::STACK_RESULTS)..].into()))
    }

    pub(in crate::odds) fn on_stack(&mut self, function: StackFunction, operands: &[Atom]) -> Result<Atom> {
        let Some(Object::Stack(results)) = self.object(operands[0]) else { return Err(lost_track()) };
        let changed = match (function, &**results) {
            (StackFunction::Top, [.., top]) => return Ok(*top),
            (StackFunction::TopList, [.., top]) => {
                return Ok(*results.iter().rfind(|&&result| self.is_list(result)).unwrap_or(top));
            }
            (StackFunction::Pushed, below) => [below, &operands[1..]].concat(),
            (StackFunction::Popped, [below @ .., _]) => below.to_vec(),
            (StackFunction::Swapped, [below @ .., second, top]) => [below, &[*top, *second]].concat(),
            _ => return Err(rules::empty_stack()),
        };
        Ok(self.stack(&changed))
    }
}
