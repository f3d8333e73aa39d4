//! Linking loops. A short one is unrolled where that lets a named pool stay lazy.

use super::{Frame, Known, Linker, MOST_NODES};
use crate::error::Result;
use crate::ir::{self, Binding, LoopStart, Node, NodeId, Pool, PoolSource, Program};
use crate::odds::atom::Atom;
use crate::odds::plan::{For, Id, Live, Op, Site, Variable};

/// A loop with more passes than this is not unrolled.
pub(super) const MOST_UNROLLED: usize = 128;

impl Linker<'_, '_> {
    /// The body of a `repeat` or a `for`.
    fn repeated(&mut self, frame: &Frame, body: NodeId, site: Site) -> Result<Id> {
        self.forget_assigned(frame, body);
        let before = self.known.clone();
        let body = self.with_own_stack(site, |linker| linker.node(frame, body))?;
        self.restore(&before);
        Ok(body)
    }

    pub(super) fn looping(
        &mut self,
        frame: &Frame,
        id: NodeId,
        condition: NodeId,
        body: NodeId,
        start: LoopStart,
    ) -> Result<Id> {
        let site = frame.site(id);
        let reads = has_varying_reading(&frame.program, id);
        if start == LoopStart::Condition && (reads || modifies_named_list(&frame.program, id)) {
            let known = self.known.clone();
            match self.unrolled(frame, condition, body, reads, site)? {
                Some(unrolled) => return Ok(unrolled),
                None => self.restore(&known),
            }
        }
        self.forget_assigned(frame, id);
        self.stack.clone().into_iter().for_each(|variable| self.forget(variable));
        let operands = if start == LoopStart::Body {
            let body = self.node(frame, body)?;
            [self.node(frame, condition)?, body]
        } else {
            [self.node(frame, condition)?, self.arm(frame, body, &mut None)?]
        };
        Ok(self.plan.add(Op::looping(start), &operands, site))
    }

    /// A `while` as one pass after another, if its condition is sure to fail after a few. Unless it
    /// `may_stop_early`, the condition has to be certain each time.
    fn unrolled(
        &mut self,
        frame: &Frame,
        condition: NodeId,
        body: NodeId,
        may_stop_early: bool,
        site: Site,
    ) -> Result<Option<Id>> {
        let (mut passes, mut after) = (Vec::new(), None);
        let last_test = loop {
            if passes.len() == MOST_UNROLLED || self.plan.len() > MOST_NODES {
                return Ok(None);
            }
            let test = self.node(frame, condition)?;
            let is_sure = self.constant_truth(test) == Some(true);
            if !is_sure {
                self.note_path(&mut after)?;
            }
            if self.always_fails(test) {
                break test;
            }
            if !is_sure && !may_stop_early {
                return Ok(None);
            }
            passes.push(((!is_sure).then_some(test), self.node(frame, body)?));
        };
        self.restore(&after.unwrap_or_default());
        let mut backward = vec![self.plan.constant(Atom::ZERO, site), last_test];
        for (test, body) in passes.into_iter().rev() {
            backward.push(body);
            if let Some(test) = test {
                backward.reverse();
                let choice =
                    [test, self.plan.sequence(&backward, site), self.plan.constant(Atom::ZERO, site)];
                backward = vec![self.plan.add(Op::If, &choice, site)];
            }
        }
        backward.reverse();
        Ok(Some(self.plan.sequence(&backward, site)))
    }

    /// Whether a condition is false on every path, though it may roll dice on the way.
    fn always_fails(&mut self, mut test: Id) -> bool {
        while let (Op::If, &[_, first, otherwise]) = (&self.plan[test].op, &*self.plan[test].operands) {
            if self.constant_truth(first) != Some(false) {
                return false;
            }
            test = otherwise;
        }
        self.constant_truth(test) == Some(false)
    }

    /// A `for` or a `repeat` as one pass after another. A pass may first give a variable a value.
    fn unrolled_passes(
        &mut self,
        frame: &Frame,
        passes: impl Iterator<Item = Option<(Variable, Atom)>>,
        body: NodeId,
        site: Site,
    ) -> Result<Id> {
        let results = self.variable();
        let empty = self.atoms.list(Vec::new(), false);
        let mut statements = vec![self.set_constant(results, empty, site)];
        for binding in passes {
            statements.extend(binding.map(|(variable, value)| self.set_constant(variable, value, site)));
            let result = self.variable();
            let pass = self.with_own_stack(site, |linker| linker.node(frame, body))?;
            let value = self.plan.get(result, site);
            statements.extend([self.plan.assign(result, pass), self.plan.push_total(results, value)]);
        }
        statements.push(self.plan.get(results, site));
        Ok(self.plan.sequence(&statements, site))
    }

    pub(super) fn repeat(&mut self, frame: &Frame, count: NodeId, body: NodeId, site: Site) -> Result<Id> {
        let count = self.total(frame, count)?;
        let program = &frame.program;
        let assigns = || {
            program
                .descendants(body)
                .into_iter()
                .any(|id| matches!(program[id], Node::SetLocal(..) | Node::SetGlobal(..)))
        };
        match self.plan.as_constant(count).and_then(|count| usize::try_from(count.inline()?).ok()) {
            Some(passes @ ..=MOST_UNROLLED)
                if self.plan.len() < MOST_NODES && modifies_named_list(program, body) && assigns() =>
            {
                self.unrolled_passes(frame, std::iter::repeat_n(None, passes), body, site)
            }
            _ => {
                let body = self.repeated(frame, body, site)?;
                Ok(self.plan.add(Op::Repeat, &[count, body], site))
            }
        }
    }

    pub(super) fn for_each(&mut self, frame: &Frame, each: &ir::For, site: Site) -> Result<Id> {
        let mut operands = self.nodes(frame, &each.lists)?;
        let faces_from = if let Binding::Face { first, .. } = each.binding { Some(first) } else { None };
        let bound: Vec<_> = each.binding.slots().into_iter().map(|slot| frame.slots[slot.index()]).collect();
        if faces_from.is_none()
            && let Some(elements) =
                self.plan.as_constant(operands[0]).and_then(|list| self.atoms.elements(list).ok())
            && elements.len() <= MOST_UNROLLED
            && self.plan.len() < MOST_NODES
            && (has_varying_reading(&frame.program, each.body)
                || modifies_named_list(&frame.program, each.body)
                || loops_over_named_list(&frame.program, each.body))
        {
            let passes = elements.iter().map(|element| Some((bound[0], element.value)));
            return self.unrolled_passes(frame, passes, each.body, site);
        }
        self.forget_assigned(frame, each.body);
        bound.iter().for_each(|&variable| self.forget(variable));
        let before = self.known.clone();
        bound.iter().for_each(|variable| self.known[variable.0] = Known::Bound);
        operands.push(self.repeated(frame, each.body, site)?);
        self.restore(&before);
        Ok(self.plan.add(
            Op::For(Box::new(For { bound, faces_from, carried: Live::default(), probes: None })),
            &operands,
            site,
        ))
    }
}

/// Whether a named list is counted or indexed with a computed number, as in `count $face $pool`.
/// Unrolling the loop round it makes that a constant, so that the list need not be known whole.
pub(super) fn has_varying_reading(program: &Program, root: NodeId) -> bool {
    program.descendants(root).into_iter().any(|id| {
        let is_reading = matches!(
            program[id],
            Node::Element(..) | Node::Pool(Pool { source: PoolSource::Elements(_), tally: Some(_), .. })
        );
        let unmarked = |id: NodeId| {
            if let Node::Marked(_, inner) = program[id] { &program[inner] } else { &program[id] }
        };
        is_reading
            && program.children(id).split_first().is_some_and(|(&list, others)| {
                matches!(unmarked(list), Node::Local(_) | Node::Global(_))
                    && others.iter().any(|&it| !matches!(unmarked(it), Node::Constant(_)))
            })
    })
}

/// Whether a named list is rerolled or the like. A pool stays lazy from pass to pass only in an unrolled loop.
pub(super) fn modifies_named_list(program: &Program, root: NodeId) -> bool {
    program.descendants(root).into_iter().any(|id| match &program[id] {
        Node::Pool(Pool { source: PoolSource::Elements(lists), modifiers, .. }) => {
            modifiers.iter().any(|modifier| modifier.rolls())
                && lists.iter().any(|&list| !matches!(program[list], Node::Pool(_)))
        }
        _ => false,
    })
}

/// Whether a `for` goes through a named list. Only outside any loop can it split a pool and leave it lazy.
fn loops_over_named_list(program: &Program, root: NodeId) -> bool {
    let is_named = |&list: &NodeId| matches!(program[list], Node::Local(_) | Node::Global(_));
    program
        .descendants(root)
        .into_iter()
        .any(|id| matches!(&program[id], Node::For(each) if each.lists.iter().any(is_named)))
}
