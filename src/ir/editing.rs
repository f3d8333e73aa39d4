//! What the checker needs of a program: how some nodes were written, and a way to change a copy.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock, Weak};

use super::{Builder, Callee, Node, NodeId, Program, Slot};
use crate::error::Result;
use crate::name::Name;
use crate::source::Span;

/// What the text of a node says beyond what the node does.
#[derive(Clone, Debug)]
pub(crate) enum Written {
    /// In square brackets, and not as a group or as several rolls.
    List,
    /// As `X in …`, with the list if that is not written out.
    Within { value: NodeId, list: Option<NodeId> },
    /// As `65%`.
    Percentage,
    /// With `save`, and not `let`.
    Save,
    /// With a label after it, which is a column if the node calls a table.
    Labelled(Label),
    /// In another notation, which holds these expressions of the shell's.
    InOtherNotation { holes: Vec<NodeId> },
    /// A `define`, with its procedure as it stands in this text. An import stores it even if it is refused.
    Definition(Result<Program>),
}

#[derive(Clone, Debug)]
pub(crate) struct Label {
    /// With its brackets.
    pub(crate) span: Span,
    /// Whether no space stands before it.
    pub(crate) touches: bool,
    /// Those of its words that name a local variable.
    pub(crate) locals: Vec<Name>,
}

/// The place of a procedure's checked copy. It is filled last, since the copy may call itself.
pub(crate) type CheckedCopy = Arc<OnceLock<Arc<Program>>>;

/// From a call to the checked copy of what it calls. The statement owns the copies, so that recursion leaks nothing.
#[derive(Debug)]
pub(crate) struct CheckedCall {
    pub(crate) callee: Callee,
    pub(crate) copy: Weak<OnceLock<Arc<Program>>>,
}

impl CheckedCall {
    /// The copy, unless the statement has meanwhile put `current` in the place of its original.
    pub(crate) fn resolve(&self, current: Arc<Program>) -> Arc<Program> {
        let copy = self.copy.upgrade().and_then(|copy| copy.get().cloned());
        copy.filter(|copy| copy.source.text == current.source.text).unwrap_or(current)
    }
}

impl PartialEq for CheckedCall {
    fn eq(&self, other: &Self) -> bool {
        self.copy.ptr_eq(&other.copy)
    }
}

impl Eq for CheckedCall {}

impl Hash for CheckedCall {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.copy.as_ptr().hash(state);
    }
}

impl Builder {
    pub(crate) fn note_written(&mut self, node: NodeId, written: Written) {
        self.written.entry(node).or_insert(written);
    }
}

impl Program {
    pub(crate) fn written(&self, id: NodeId) -> Option<&Written> {
        self.written.as_ref()?.get(&id)
    }

    /// Whether the text of a node starts with a parenthesis, or follows one.
    pub(crate) fn is_in_parentheses(&self, id: NodeId) -> bool {
        let (before, rest) = self.source.text.split_at(self.span(id).start());
        before.trim_end().ends_with('(') || rest.starts_with('(')
    }

    pub(crate) fn named_slots(&self) -> impl Iterator<Item = (Name, Slot)> {
        (0..).map(Slot).zip(&self.slots).filter_map(|(slot, name)| Some((name.clone()?, slot)))
    }

    pub(crate) fn add(&mut self, node: Node, span: Span) -> NodeId {
        Arc::make_mut(&mut self.nodes).push((node, span));
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn replace(&mut self, id: NodeId, node: Node) {
        Arc::make_mut(&mut self.nodes)[id.index()].0 = node;
    }

    /// A node without what only prints it, or keeps the stack round it.
    pub(crate) fn bare(&self, mut id: NodeId) -> NodeId {
        loop {
            id = match &self[id] {
                Node::Marked(_, inner) | Node::Operand(inner) | Node::Push(inner) => *inner,
                Node::Print(print) => print.value,
                _ => return id,
            };
        }
    }

    /// What a statement does, without what only prints it.
    pub(crate) fn unprinted(&self, mut id: NodeId) -> &Node {
        while let Node::Print(print) = &self[id] {
            id = print.value;
        }
        &self[id]
    }
}
