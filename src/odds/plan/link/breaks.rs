//! Links a `for` or a `repeat` that has a `break` as the `while` that it stands for.
//!
//! A `break` only sets a flag, after which the passes do nothing. Taken as it is written, such a loop would carry
//! every state that has left it through all its other passes.

use super::loops::{modifies_named_list, reading_operands};
use super::{Frame, Known, Linker};
use crate::error::Result;
use crate::ir::{self, Binding, Node, NodeId, Program};
use crate::odds::atom::Atom;
use crate::odds::plan::{Id, Op, Site, Variable};
use crate::value::BinaryOp;

/// A loop of no more passes, such as one over the players, is better unrolled.
const FEW_PASSES: i64 = 8;

/// A body that does nothing once a flag is set.
#[derive(Clone, Copy)]
struct Breakable {
    flag: NodeId,
    /// What it does until then.
    pass: NodeId,
}

impl Breakable {
    /// `None` too if the body rerolls a named pool, which stays lazy only where the loop is unrolled.
    fn of(program: &Program, body: NodeId) -> Option<Self> {
        let Node::If { branches, otherwise } = &program[body] else { return None };
        let &[(flag, idle)] = &branches[..] else { return None };
        let is_flag = matches!(program[flag], Node::Local(slot) if program.slots[slot.index()].is_none());
        (is_flag && program.as_constant(idle).is_some() && !modifies_named_list(program, body))
            .then_some(Self { flag, pass: *otherwise })
    }
}

impl Linker<'_, '_> {
    /// A node whose value is not used.
    pub(super) fn statement(&mut self, frame: &Frame, id: NodeId) -> Result<Id> {
        let site = frame.site(id);
        match &frame.program[id] {
            &Node::Repeat { count, body } if let Some(breakable) = Breakable::of(&frame.program, body) => {
                let count = self.total(frame, count)?;
                if self.plan.as_constant(count).and_then(Atom::small).is_some_and(|it| it <= FEW_PASSES) {
                    return self.repeat_times(frame, count, body, site);
                }
                let count = self.plan.add(Op::RepeatCount, &[count], self.plan[count].site);
                let left = self.variable();
                self.until_break(frame, breakable, (left, count), None, site)
            }
            Node::For(each) if let Some(breakable) = Breakable::of(&frame.program, each.body) => {
                self.for_until_break(frame, each, breakable, site)
            }
            _ => self.node(frame, id),
        }
    }

    fn for_until_break(&mut self, frame: &Frame, each: &ir::For, body: Breakable, site: Site) -> Result<Id> {
        let (program, lists) = (&frame.program, self.nodes(frame, &each.lists)?);
        let (Binding::Element(slot), Some((passes, last))) = (&each.binding, self.as_long_range(lists[0]))
        else {
            return self.for_each_of(frame, each, lists, site);
        };
        let is_read_in = |id| program.slots_read(id).contains(slot);
        // Unrolled, `$pack[$i]` is a constant position.
        if reading_operands(program, body.pass).any(is_read_in) {
            return self.for_each_of(frame, each, lists, site);
        }
        let (variable, left) = (frame.slots[slot.index()], self.variable());
        let binding = is_read_in(body.pass).then(|| {
            let operands = [self.plan.constant(Atom::whole(last + 1), site), self.plan.get(left, site)];
            let number = self.plan.binary(BinaryOp::Subtract, &operands, site);
            self.plan.assign(variable, number)
        });
        self.assume(variable, Known::Bound);
        let count = self.plan.constant(Atom::whole(passes), site);
        self.until_break(frame, body, (left, count), binding, site)
    }

    /// The length and the last number of a constant list that counts up by one, if it has more than a few.
    fn as_long_range(&self, list: Id) -> Option<(i64, i64)> {
        let elements = self.atoms.elements(self.plan.as_constant(list)?).ok()?;
        let (first, length) = (elements.first()?.value.small()?, elements.len() as i64);
        let counts_up = (first..).zip(&*elements).all(|(number, it)| it.value == Atom::whole(number));
        (counts_up && length > FEW_PASSES).then_some((length, first + length - 1))
    }

    /// At most `count` passes, which are counted down in `left`. Each starts with `binding`.
    fn until_break(
        &mut self,
        frame: &Frame,
        Breakable { flag, pass }: Breakable,
        (left, count): (Variable, Id),
        binding: Option<Id>,
        site: Site,
    ) -> Result<Id> {
        let start = self.plan.assign(left, count);
        let pass = binding.into_iter().chain([self.repeated(frame, pass, site)?]).collect();
        let has_left = self.node(frame, flag)?;
        let statements = [start, self.plan.counted_loop(left, Some(has_left), pass, site)];
        Ok(self.plan.sequence(&statements, site))
    }
}
