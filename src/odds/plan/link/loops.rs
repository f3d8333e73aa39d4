//! Linking loops. A short one is unrolled, so that it costs what its passes would cost if they were written out.

use super::{Frame, Known, Linker, Loops, MOST_NODES};
use crate::error::Result;
use crate::ir::{self, Binding, Global, Holding, LoopStart, Node, NodeId, Pool, PoolSource, Program};
use crate::odds::atom::Atom;
use crate::odds::plan::hiding::runs_once;
use crate::odds::plan::{For, Id, Op, Site, Variable};
use crate::value::Value;

/// A `while` with more passes than this is not unrolled. Other loops are, as long as the plan has room.
pub(super) const MOST_UNROLLED: usize = 128;
/// So few rounds are always unrolled.
const FEW_ROUNDS: usize = 2;

impl Linker<'_, '_> {
    /// The body of a `repeat` or a `for`.
    pub(super) fn repeated(&mut self, frame: &Frame, body: NodeId, site: Site) -> Result<Id> {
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
        if start == LoopStart::Condition && uses_named_list(&frame.program, id) {
            let (known, nodes) = (self.known.clone(), self.plan.len());
            if let Some(unrolled) = self.unrolled(frame, condition, body, site)? {
                return Ok(unrolled);
            }
            self.known.fill(Known::Nothing);
            self.restore(&known);
            self.plan.nodes.truncate(nodes);
            self.plan.assembled.retain(|record| record.0 < nodes);
            self.known_results.retain(|node, _| node.0 < nodes);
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

    /// A `while` as one pass after another, if its condition is certain each time, and fails after a few.
    fn unrolled(&mut self, frame: &Frame, condition: NodeId, body: NodeId, site: Site) -> Result<Option<Id>> {
        let (mut passes, changes_list) = (Vec::new(), may_change_list(&frame.program, body));
        loop {
            let (constants, test) = (self.constants_of(frame), self.node(frame, condition)?);
            match self.constant_truth(test) {
                Some(true) if passes.len() < MOST_UNROLLED && self.plan.len() < MOST_NODES => {}
                Some(false) => break,
                _ => return Ok(None),
            }
            passes.push(self.node(frame, body)?);
            // A pass that changes no constant brings the end no nearer.
            let is_stuck = self.constants_of(frame) == constants;
            if is_stuck || (changes_list && !self.may_unroll_rounds(passes.len())) {
                return Ok(None);
            }
        }
        passes.push(self.plan.constant(Atom::ZERO, site));
        Ok(Some(self.plan.sequence(&passes, site)))
    }

    /// What is known of each global and each variable of a frame, if that is its value or its length.
    fn constants_of(&self, frame: &Frame) -> Vec<Option<Known>> {
        let known = frame.slots.iter().chain(self.globals.values()).map(|variable| self.known[variable.0]);
        known.map(|it| matches!(it, Known::Constant(_) | Known::List(Some(_))).then_some(it)).collect()
    }

    fn has_room_for(&self, passes: usize, frame: &Frame, body: NodeId) -> bool {
        self.plan.len() + 2 * passes * frame.program.descendants(body).len() < MOST_NODES / 2
    }

    /// A `for` or a `repeat` as one pass after another. A pass may first give a variable a value.
    fn unrolled_passes(
        &mut self,
        frame: &Frame,
        passes: impl ExactSizeIterator<Item = Option<(Variable, Atom)>>,
        body: NodeId,
        site: Site,
    ) -> Result<Id> {
        let results = self.variable();
        let empty = self.atoms.list(Vec::new(), false);
        let mut statements = vec![self.set_constant(results, empty, site)];
        self.assume(results, Known::List(Some(passes.len() as u64)));
        self.plan.pass_results.push(results);
        // A pass that takes from a list is kept whole, so that it is worked out once for each state of that list.
        // Otherwise its statements stand among the others, and equal states merge after each.
        let stays_whole = uses_named_list(&frame.program, body);
        for binding in passes {
            statements.extend(binding.map(|(variable, value)| self.set_constant(variable, value, site)));
            let result = self.variable();
            let mut pass = self.with_own_stack(site, |linker| linker.node(frame, body))?;
            if !stays_whole && let [earlier @ .., last] = self.plan.statements(&pass) {
                statements.extend(earlier);
                pass = *last;
            }
            let value = self.plan.get(result, site);
            statements.extend([self.plan.assign(result, pass), self.plan.push_total(results, value)]);
        }
        statements.push(self.get(results, site));
        Ok(self.plan.sequence(&statements, site))
    }

    pub(super) fn repeat(&mut self, frame: &Frame, count: NodeId, body: NodeId, site: Site) -> Result<Id> {
        let count = self.total(frame, count)?;
        self.repeat_times(frame, count, body, site)
    }

    pub(super) fn repeat_times(&mut self, frame: &Frame, count: Id, body: NodeId, site: Site) -> Result<Id> {
        let program = &frame.program;
        let passes = self.plan.as_constant(count).and_then(|count| usize::try_from(count.inline()?).ok());
        if let Some(dealt) =
            passes.map(|passes| self.over_hand(frame, passes, body, site)).transpose()?.flatten()
        {
            return Ok(dealt);
        }
        match passes {
            Some(passes)
                if may_change_list(program, body)
                    && self.has_room_for(passes, frame, body)
                    && self.may_unroll_rounds(passes) =>
            {
                self.unrolled_passes(frame, std::iter::repeat_n(None, passes), body, site)
            }
            _ => {
                let body = self.repeated(frame, body, site)?;
                Ok(self.plan.add(Op::Repeat, &[count, body], site))
            }
        }
    }

    fn may_unroll_rounds(&mut self, passes: usize) -> bool {
        let is_kept = self.loops == Loops::Kept && passes > FEW_ROUNDS;
        self.plan.has_kept_rounds |= is_kept;
        !is_kept
    }

    /// Passes that each draw one card, as a loop over a hand of so many cards. `None` if the body does anything else with the deck.
    fn over_hand(&mut self, frame: &Frame, passes: usize, body: NodeId, site: Site) -> Result<Option<Id>> {
        let program = &frame.program;
        let nodes = program.descendants(body);
        let Some(&draw) = nodes.iter().find(|&&id| matches!(program[id], Node::Deal(..))) else {
            return Ok(None);
        };
        let Node::Deal(deck, count) = &program[draw] else { return Ok(None) };
        let may_use_deck = |&id: &NodeId| match &program[id] {
            Node::Call(..) | Node::Given(_) => true,
            Node::Local(slot) => {
                program.roll_parameter(*slot).is_some() || program.slots[slot.index()].as_ref() == Some(deck)
            }
            node => id != draw && node.variable() == Some(deck),
        };
        // The loop's variable would not remember what kind of die a card was.
        let has_dice = |cards: Value| cards.into_list().items().iter().any(|card| card.die.is_some());
        if self.loops == Loops::Unrolled
            || program.as_constant(*count) != Some(&1.into())
            || self.survey.hiding.holding(deck, self.names) != Holding::Deck
            || nodes.iter().any(may_use_deck)
            || !runs_once(program, body, draw)
            || self.names.find(&Global::Variable(deck.clone())).is_some_and(has_dice)
        {
            return Ok(None);
        }
        let (card, count) = (self.variable(), self.plan.constant(Atom::whole(passes as i64), site));
        let hand = self.deal_count(frame, deck, count, frame.site(draw))?;
        self.plan.spared_deals += passes.saturating_sub(1);
        self.dealt.push((&program[draw], card));
        let looping = self.each(frame, For::binding(vec![card]), vec![hand], body, site);
        self.dealt.pop();
        looping.map(Some)
    }

    pub(super) fn for_each(&mut self, frame: &Frame, each: &ir::For, site: Site) -> Result<Id> {
        let lists = self.nodes(frame, &each.lists)?;
        self.for_each_of(frame, each, lists, site)
    }

    pub(super) fn for_each_of(
        &mut self,
        frame: &Frame,
        each: &ir::For,
        lists: Vec<Id>,
        site: Site,
    ) -> Result<Id> {
        let mut details =
            For::binding(each.binding.slots().into_iter().map(|slot| frame.slots[slot.index()]).collect());
        if let Binding::Face { first, .. } = each.binding {
            details.faces_from = Some(first);
        } else if let Binding::Subset(_) = each.binding {
            details.is_subsets = true;
        } else if let Some(elements) =
            self.plan.as_constant(lists[0]).and_then(|list| self.atoms.elements(list).ok())
        {
            let slots = frame.program.slots_read(each.body);
            // Such a `for` only counts its passes, as a `repeat` does.
            if each.binding.slots().iter().all(|slot| !slots.contains(slot))
                && may_change_list(&frame.program, each.body)
            {
                let count = self.plan.constant(Atom::whole(elements.len() as i64), site);
                return self.repeat_times(frame, count, each.body, site);
            }
            if self.has_room_for(elements.len(), frame, each.body) {
                let passes = elements.iter().map(|element| Some((details.bound[0], element.value)));
                return self.unrolled_passes(frame, passes, each.body, site);
            }
        }
        self.each(frame, details, lists, each.body, site)
    }

    fn each(
        &mut self,
        frame: &Frame,
        details: For,
        mut operands: Vec<Id>,
        body: NodeId,
        site: Site,
    ) -> Result<Id> {
        self.forget_assigned(frame, body);
        details.bound.iter().for_each(|&variable| self.forget(variable));
        let before = self.known.clone();
        details.bound.iter().for_each(|&variable| self.assume(variable, Known::Bound));
        operands.push(self.repeated(frame, body, site)?);
        self.restore(&before);
        Ok(self.plan.add(Op::For(Box::new(details)), &operands, site))
    }
}

/// Whether something uses a named list and assigns.
fn may_change_list(program: &Program, root: NodeId) -> bool {
    let assigns = |id| {
        matches!(program[id], Node::SetLocal(..) | Node::SetGlobal(..) | Node::Update(..) | Node::Deal(..))
    };
    uses_named_list(program, root) && program.descendants(root).into_iter().any(assigns)
}

/// Whether a list that has a name is read, changed or drawn from.
fn uses_named_list(program: &Program, root: NodeId) -> bool {
    program.descendants(root).into_iter().any(|id| match &program[id] {
        Node::Pool(Pool { source: PoolSource::Elements(lists), .. }) => {
            lists.iter().any(|&list| is_named(program, list))
        }
        Node::For(each) => is_named(program, each.lists[0]),
        Node::Element(list, _) => is_named(program, *list),
        node => matches!(node, Node::Deal(..)),
    })
}

fn is_named(program: &Program, id: NodeId) -> bool {
    matches!(unmarked(program, id), Node::Local(_) | Node::Global(_))
}

fn unmarked(program: &Program, id: NodeId) -> &Node {
    if let Node::Marked(_, inner) = program[id] { &program[inner] } else { &program[id] }
}

/// Whether a named list is counted or indexed with a computed number, as in `count $face $pool`.
/// Inlining the recursion round it makes that a constant, so that the list need not be known whole.
pub(super) fn has_varying_reading(program: &Program, root: NodeId) -> bool {
    reading_operands(program, root).any(|it| !matches!(unmarked(program, it), Node::Constant(_)))
}

/// The positions at which named lists are read, and the targets that they are counted against.
pub(super) fn reading_operands(program: &Program, root: NodeId) -> impl Iterator<Item = NodeId> {
    let is_reading = |&id: &NodeId| {
        matches!(
            program[id],
            Node::Element(..) | Node::Pool(Pool { source: PoolSource::Elements(_), tally: Some(_), .. })
        )
    };
    let readings = program.descendants(root).into_iter().filter(is_reading).map(|id| program.children(id));
    readings
        .filter(|children| children.first().is_some_and(|&list| is_named(program, list)))
        .flat_map(|children| children.into_iter().skip(1))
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
