//! Links a `for` or a `repeat` that has a `break` as the `while` that it stands for.
//!
//! A `break` only sets a flag, after which the passes do nothing. Taken as it is written, such a loop would carry
//! every state that has left it through all its other passes.

use super::loops::{modifies_named_list, reading_operands};
use super::{Frame, Known, Linker};
use crate::error::Result;
use crate::ir::{self, Binding, Node, NodeId, Program};
use crate::odds::atom::Atom;
use crate::odds::plan::hiding::runs_once;
use crate::odds::plan::{Id, ListReading, Op, Sight, Site, Variable};
use crate::pool::Modifier;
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
                self.for_until_break(frame, id, each, breakable)
            }
            _ => self.node(frame, id),
        }
    }

    fn for_until_break(&mut self, frame: &Frame, id: NodeId, each: &ir::For, body: Breakable) -> Result<Id> {
        let (program, site, lists) = (&frame.program, frame.site(id), self.nodes(frame, &each.lists)?);
        let source = self.only_named_for(frame, id, each.lists[0]).unwrap_or(lists[0]);
        if let (Binding::Element(slot), Some((cards, count))) = (&each.binding, self.as_long_deal(source)) {
            return self.deal_until_break(frame, body, frame.slots[slot.index()], (cards, count), site);
        }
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

    /// The value of the variable that `list` reads, if that is set once for the loop `id` and read by nothing else.
    fn only_named_for(&self, frame: &Frame, id: NodeId, list: NodeId) -> Option<Id> {
        let (program, variable) = (&frame.program, self.variable_read_by(frame, list)?);
        let is_use = |&node: &NodeId| match (&program[node], &program[list]) {
            (Node::Local(slot) | Node::SetLocal(slot, _), Node::Local(own)) => slot == own,
            (node, own) => node
                .variable()
                .zip(own.variable())
                .is_some_and(|(name, own)| name.key().split('.').next() == own.key().split('.').next()),
        };
        let uses = Vec::from_iter(program.ids().filter(is_use).filter(|&it| it != list));
        let is_own = !self.plan.globals.contains(&variable)
            && (frame.levels == 0 || program[list].variable().is_none());
        let (&[set], Known::List(Some(_)), true) = (&uses[..], self.known[variable.0], is_own) else {
            return None;
        };
        // A `given` may run the loop again over the same cards.
        program.nodes().all(|it| !matches!(it, Node::Given(_))).then_some(())?;
        let has_both = |block| [set, id].iter().all(|&it| runs_once(program, block, it));
        program.ids().any(|it| matches!(program[it], Node::Sequence(_)) && has_both(it)).then_some(())?;
        let set = self.plan.nodes.iter().rfind(|node| matches!(node.op, Op::Set(own) if own == variable))?;
        Some(set.operands[0])
    }

    /// For a shuffle of a constant list, or a draw from one, that gives more than a few cards: the list, and their number.
    fn as_long_deal(&self, list: Id) -> Option<(Id, i64)> {
        let (&cards, others) = self.plan[list].operands.split_first()?;
        let size = self.atoms.elements(self.plan.as_constant(cards)?).ok()?.len() as i64;
        let count = match self.plan[list].op {
            Op::Modify(Modifier::Shuffle) => size,
            Op::Modify(Modifier::Draw(_)) => self.plan.as_constant(others[0])?.small()?,
            _ => return None,
        };
        (FEW_PASSES + 1..=size).contains(&count).then_some((cards, count))
    }

    /// Makes a deck of the `cards`, and deals one to the `variable` in each pass.
    fn deal_until_break(
        &mut self,
        frame: &Frame,
        body: Breakable,
        variable: Variable,
        (cards, count): (Id, i64),
        site: Site,
    ) -> Result<Id> {
        let (deck, left, cards) = (self.variable(), self.variable(), self.plan.copy(cards, 0));
        let operands = [self.plan.get(deck, site), self.plan.constant(Atom::whole(1), site)];
        let hand = self.plan.add(Op::Split(deck, ListReading::Deal, Sight::WHOLE), &operands, site);
        let card = self.plan.read(self.atoms.element_query(1), hand, site);
        let (binding, count) =
            (self.plan.assign(variable, card), self.plan.constant(Atom::whole(count), site));
        self.assume(variable, Known::Bound);
        let statements = [
            self.plan.assign(deck, cards),
            self.until_break(frame, body, (left, count), Some(binding), site)?,
        ];
        Ok(self.plan.sequence(&statements, site))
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
