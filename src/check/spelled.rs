//! A short way to write the nodes that spell out what was meant.

use std::cell::RefCell;

use super::Checker;
use crate::error::Error;
use crate::ir::{Binding, For, Modifier, Node, NodeId, Pool, Program, Slot};
use crate::name::Name;
use crate::pool::Measure;
use crate::source::Span;
use crate::value::{BinaryOp, Comparison};

/// Adds nodes that all have one place in the source. It is shared, so that its calls can nest as the nodes do.
pub(super) struct Spelled<'a> {
    program: RefCell<&'a mut Program>,
    span: Span,
}

impl Checker<'_> {
    /// For new nodes that have the place of `like`.
    pub(super) fn spelled(&mut self, like: NodeId) -> Spelled<'_> {
        Spelled { span: self.span(like), program: RefCell::new(self.edited()) }
    }
}

impl Spelled<'_> {
    pub(super) fn add(&self, node: Node) -> NodeId {
        self.program.borrow_mut().add(node, self.span)
    }

    pub(super) fn number(&self, number: i64) -> NodeId {
        self.add(Node::Constant(number.into()))
    }

    pub(super) fn chain(&self, first: NodeId, links: &[(BinaryOp, NodeId)]) -> NodeId {
        self.add(Node::Chain(first, links.to_vec()))
    }

    pub(super) fn sequence(&self, steps: impl Into<Vec<NodeId>>) -> NodeId {
        self.add(Node::Sequence(steps.into()))
    }

    pub(super) fn field(&self, record: NodeId, name: &Name) -> NodeId {
        self.add(Node::Field(record, name.clone()))
    }

    /// A record with one field.
    pub(super) fn record(&self, name: &Name, value: NodeId) -> NodeId {
        self.add(Node::Record(vec![(name.clone(), value)]))
    }

    pub(super) fn size(&self, list: NodeId) -> NodeId {
        self.add(Node::Measure(Measure::Size, list))
    }

    pub(super) fn modified(&self, list: NodeId, modifier: Modifier) -> NodeId {
        self.add(Node::Pool(Pool::modified(list, modifier)))
    }

    /// A `for` over a list. `body` is given the slot of the element.
    pub(super) fn each(&self, list: NodeId, body: impl FnOnce(Slot) -> NodeId) -> Node {
        let slot = self.slot();
        Node::For(Box::new(For { lists: vec![list], binding: Binding::Element(slot), body: body(slot) }))
    }

    fn slot(&self) -> Slot {
        self.program.borrow_mut().unnamed_slot()
    }

    /// A new variable, and the node that sets it to `value`.
    pub(super) fn bind(&self, value: NodeId) -> (Slot, NodeId) {
        let slot = self.slot();
        (slot, self.add(Node::SetLocal(slot, value)))
    }

    pub(super) fn read(&self, slot: Slot) -> NodeId {
        self.add(Node::Local(slot))
    }

    pub(super) fn test(&self, slot: Slot, comparison: Comparison, bound: i64) -> NodeId {
        self.chain(self.read(slot), &[(BinaryOp::Compare(comparison), self.number(bound))])
    }

    /// Yields `value`, unless one of the conditions holds, which fails with its error.
    pub(super) fn unless(&self, faults: impl IntoIterator<Item = (NodeId, Error)>, value: NodeId) -> NodeId {
        let branches = faults.into_iter().map(|(condition, error)| (condition, self.add(Node::Fail(error))));
        self.add(Node::If { branches: branches.collect(), otherwise: value })
    }
}
