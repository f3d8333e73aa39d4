//! What a node is as it was written, for the rules that its kind is not enough for.

use super::Checker;
use crate::ir::{Modifier, Node, NodeId, Pool, PoolSource};
use crate::pool::Measure;
use crate::value::{BinaryOp, List, Value};

impl Checker<'_> {
    pub(super) fn bare(&self, id: NodeId) -> NodeId {
        self.frame.program.bare(id)
    }

    pub(super) fn bare_node(&self, id: NodeId) -> &Node {
        &self.frame.program[self.bare(id)]
    }

    pub(super) fn is_dice_term(&self, id: NodeId) -> bool {
        self.bare_node(id).is_dice()
    }

    pub(super) fn literal(&self, id: NodeId) -> Option<&Value> {
        self.frame.program.as_constant(self.bare(id))
    }

    /// A literal, or a list of literals.
    pub(super) fn written_value(&self, id: NodeId) -> Option<Value> {
        match self.bare_node(id) {
            Node::Pool(Pool { source: PoolSource::Totals(entries), modifiers, tally: None })
                if modifiers.is_empty() =>
            {
                let values: Option<Vec<_>> =
                    entries.iter().map(|&entry| self.literal(entry).cloned()).collect();
                Some(Value::List(List::of(values?)))
            }
            _ => self.literal(id).cloned(),
        }
    }

    pub(super) fn whole_literal(&self, id: NodeId) -> Option<i64> {
        if let Some(Value::Number(number)) = self.literal(id) { number.to_integer() } else { None }
    }

    pub(super) fn written_size(&self, count: NodeId) -> Option<u64> {
        self.whole_literal(count)?.try_into().ok()
    }

    /// What was written for an operand, which lowering may have put into a slot so as to evaluate it early.
    pub(super) fn early_operand(&self, id: NodeId) -> NodeId {
        let Node::Local(slot) = *self.bare_node(id) else { return id };
        self.frame.early_operands.get(&slot).copied().unwrap_or(id)
    }

    pub(super) fn first_operand(&self, id: NodeId) -> NodeId {
        if let Node::Chain(first, _) = *self.bare_node(id) { first } else { id }
    }

    /// Whether it starts with `sum`, which says that one roll is meant.
    pub(super) fn is_written_as_sum(&self, id: NodeId) -> bool {
        matches!(self.bare_node(self.first_operand(id)), Node::Measure(Measure::Sum, _))
    }

    /// The two sides of a comparison.
    pub(super) fn sides_of(&self, id: NodeId) -> Option<(NodeId, NodeId)> {
        let Node::Chain(left, links) = self.bare_node(id) else { return None };
        if let [(BinaryOp::Compare(_), right)] = links[..] { Some((*left, right)) } else { None }
    }

    /// The one part of a roll that its verbs and arithmetic act on, and whether there is any arithmetic.
    pub(super) fn dice_within(&self, mut id: NodeId) -> (NodeId, bool) {
        let (program, mut has_arithmetic) = (&self.frame.program, false);
        loop {
            let node = &program[self.bare(id)];
            let acts_on_part = matches!(
                node,
                Node::Chain(..) | Node::Unary(..) | Node::Measure(..) | Node::Pool(_) | Node::Boosted(..)
            );
            let mut parts = program.children(self.bare(id));
            parts.retain(|&mut part| {
                self.written_value(part).is_none() && !self.is_variable(part) && !self.is_implicit(part)
            });
            match parts[..] {
                [part]
                    if acts_on_part
                        && !node.is_dice()
                        && !is_draw(node)
                        && self.span(part) != self.span(id) =>
                {
                    id = part
                }
                _ => return (id, has_arithmetic || matches!(node, Node::Chain(..))),
            }
            has_arithmetic |= matches!(node, Node::Chain(..));
        }
    }
}

pub(super) fn is_draw(node: &Node) -> bool {
    match node {
        Node::Pool(pool) => matches!(pool.modifiers[..], [Modifier::Draw(_)]),
        _ => matches!(node, Node::Deal(..)),
    }
}
