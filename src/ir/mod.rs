//! The one form that every language is lowered to, and that both back ends run.
//!
//! A program is an arena of nodes, each with the span that it came from. The nodes form a tree:
//! evaluating a node rolls its dice anew, so a roll that is needed twice is bound to a variable.
//! Operands are evaluated left to right.

mod boost;
mod call;
mod case;
mod command;
mod editing;
mod fixed_names;
mod inquiry;
mod names;
mod node;
mod output;
mod pool;
pub(crate) mod rules;
mod statistic;
mod walk;

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use self::boost::{Boost, Boosts, Targets};
pub(crate) use self::call::{Closure, Parameter, Passing};
pub(crate) use self::case::Lookup;
pub(crate) use self::command::*;
pub(crate) use self::editing::{CheckedCall, CheckedCopy, Label, Written};
pub(crate) use self::fixed_names::{Effect, FixedNames, Levels, Start, Subject, is_natural};
pub(crate) use self::inquiry::*;
pub(crate) use self::names::*;
pub(crate) use self::node::{Binding, Choice, For, LoopStart, Node, StackOp};
pub(crate) use self::output::*;
pub(crate) use self::pool::{Entry, Modifier, Pool, PoolSource, Sides, Tally};
pub(crate) use self::statistic::Statistic;
pub(crate) use self::walk::as_field;
use crate::error::Error;
use crate::name::Name;
pub(crate) use crate::pool::{Action, Explosion, Extent, Selector, TallyUse};
use crate::source::{Source, Span};
use crate::value::{BinaryOp, Traits, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

impl NodeId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A variable of one run of one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot(u32);

impl Slot {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(crate) source: Arc<Source>,
    pub(crate) root: NodeId,
    pub(crate) parameters: Vec<Parameter>,
    /// Each slot's name. One without is always bound before it is read.
    pub(crate) slots: Vec<Option<Name>>,
    /// Only such a program is checked. The other languages have rules of their own.
    pub(crate) is_in_shell_language: bool,
    /// Of a checked statement: the copies that its calls are linked to.
    pub(crate) copies: Vec<CheckedCopy>,
    /// Of a checked program: the lists that are stored or pushed, and do not show what they stand for.
    pub(crate) list_traits: FxHashMap<NodeId, Traits>,
    written: Option<Arc<FxHashMap<NodeId, Written>>>,
    /// The names of the loops' variables, which hold only inside their loops.
    loop_names: Vec<(Slot, Name)>,
    nodes: Arc<Vec<(Node, Span)>>,
    last_calls: Vec<NodeId>,
    closures: Vec<(Slot, Arc<Closure>)>,
}

impl Program {
    pub(crate) fn unnamed_slot(&mut self) -> Slot {
        self.slots.push(None);
        Slot(self.slots.len() as u32 - 1)
    }

    /// The slots that have a name, the latest first.
    pub(crate) fn slots_named(&self, name: &Name) -> impl Iterator<Item = Slot> {
        (0..self.slots.len() as u32)
            .rev()
            .map(Slot)
            .filter(move |slot| self.slots[slot.index()].as_ref() == Some(name))
    }

    /// The local variables that a verb's raw word at `place` can name, the innermost last.
    pub(crate) fn locals_at(&self, place: Span) -> Vec<(&Name, Slot)> {
        let named = (0..).map(Slot).zip(&self.slots).filter_map(|(slot, name)| Some((name.as_ref()?, slot)));
        let is_inside = |slot: Slot| {
            self.nodes.iter().any(|(node, span)| {
                matches!(node, Node::For(each) if each.binding.slots().contains(&slot))
                    && span.range().contains(&place.start())
            })
        };
        let of_loops = self.loop_names.iter().filter(|&&(slot, _)| is_inside(slot));
        named.chain(of_loops.map(|(slot, name)| (name, *slot))).collect()
    }

    pub(crate) fn loop_name(&self, slot: Slot) -> Option<&Name> {
        let index = self.loop_names.binary_search_by_key(&slot.0, |(own, _)| own.0).ok()?;
        Some(&self.loop_names[index].1)
    }

    pub(crate) fn span(&self, id: NodeId) -> Span {
        self.nodes[id.index()].1
    }

    pub(crate) fn as_constant(&self, id: NodeId) -> Option<&Value> {
        if let Node::Constant(value) = &self[id] { Some(value) } else { None }
    }

    /// Every node. In a checked program, some may be out of use.
    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = &Node> {
        self.nodes.iter().map(|(node, _)| node)
    }

    /// Every node's id.
    pub(crate) fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The same program, but it leaves its value on the stack.
    pub(crate) fn pushing(mut self) -> Self {
        Self { root: self.add(Node::Push(self.root), self.span(self.root)), ..self }
    }

    /// Points `error` at a node, unless it already has a place.
    pub(crate) fn blame(&self, id: NodeId, error: Error) -> Error {
        error.at(&self.source, self.span(id))
    }
}

impl Index<NodeId> for Program {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()].0
    }
}

/// A program under construction.
#[derive(Clone, Debug, Default)]
pub(crate) struct Builder {
    nodes: Vec<(Node, Span)>,
    slots: Vec<Option<Name>>,
    loop_names: Vec<(Slot, Name)>,
    parameters: Vec<Parameter>,
    written: FxHashMap<NodeId, Written>,
    marks: u32,
}

impl Builder {
    pub(crate) fn with_capacity(nodes: usize) -> Self {
        Self { nodes: Vec::with_capacity(nodes), ..Self::default() }
    }

    pub(crate) fn add(&mut self, node: Node, span: Span) -> NodeId {
        self.nodes.push((node, span));
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn constant(&mut self, value: impl Into<Value>, span: Span) -> NodeId {
        self.add(Node::Constant(value.into()), span)
    }

    pub(crate) fn binary(&mut self, left: NodeId, operator: BinaryOp, right: NodeId, span: Span) -> NodeId {
        self.add(Node::Chain(left, vec![(operator, right)]), span)
    }

    pub(crate) fn slot(&mut self, name: Option<Name>) -> Slot {
        self.slots.push(name);
        Slot(self.slots.len() as u32 - 1)
    }

    pub(crate) fn loop_slot(&mut self, name: Name) -> Slot {
        let slot = self.slot(None);
        self.loop_names.push((slot, name));
        slot
    }

    pub(crate) fn parameter(&mut self, slot: Slot, default: Option<NodeId>) {
        self.parameters.push(Parameter { slot, default, passing: Passing::Value });
    }

    /// A parameter whose argument is rolled afresh each time that its slot is read.
    pub(crate) fn roll_parameter(&mut self, slot: Slot, default: Option<NodeId>) {
        self.parameters.push(Parameter { slot, default, passing: Passing::Roll });
    }

    /// Wraps `operand` so that a [`Piece`] can show its value or its dice.
    pub(crate) fn marked(&mut self, operand: NodeId) -> (NodeId, MarkId) {
        let mark = MarkId(self.marks);
        self.marks += 1;
        (self.add(Node::Marked(mark, operand), self.span(operand)), mark)
    }

    pub(crate) fn span(&self, id: NodeId) -> Span {
        self.nodes[id.index()].1
    }

    pub(crate) fn finish(self, source: Arc<Source>, root: NodeId) -> Program {
        let Self { nodes, slots, loop_names, parameters, written, .. } = self;
        let mut program = Program {
            source,
            root,
            parameters,
            slots,
            is_in_shell_language: false,
            copies: Vec::new(),
            list_traits: FxHashMap::default(),
            written: (!written.is_empty()).then(|| Arc::new(written)),
            loop_names,
            nodes: Arc::new(nodes),
            last_calls: Vec::new(),
            closures: Vec::new(),
        };
        program.last_calls = program.find_last_calls();
        program
    }
}

impl Index<NodeId> for Builder {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()].0
    }
}
