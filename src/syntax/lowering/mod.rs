//! What the shell and the dialects share on the way from a syntax tree to the IR: nesting, numbers, dice
//! terms, and the layout of the working. Each adds its own methods to [`Lowering`], in its `lower` module.

pub(super) mod term;
mod working;

use std::borrow::Cow;
use std::sync::Arc;

use self::working::Working;
use super::clean;
use super::tree::{Id, Tree};
use crate::error::{Code, Error, Result};
use crate::ir::{Builder, Node, NodeId, Slot};
use crate::limits::{self, Limits};
use crate::source::{Source, Span};
use crate::value::Number;

/// A language, as the state that it keeps while it is lowered.
pub(super) trait Language<'a>: Sized {
    type Syntax;
    /// The tree, and whatever else the parser leaves.
    type Parsed;

    fn tree(parsed: &Self::Parsed) -> &Tree<Self::Syntax>;

    /// Lowers an expression, and adds it to any working that is being laid out.
    fn expression(lowering: &mut Lowering<'a, Self>, id: Id) -> Result<NodeId>;
}

pub(super) struct Lowering<'a, L: Language<'a>> {
    pub(super) parsed: &'a L::Parsed,
    pub(super) tree: &'a Tree<L::Syntax>,
    pub(super) source: &'a Arc<Source>,
    pub(super) limits: Limits,
    pub(super) builder: &'a mut Builder,
    pub(super) working: Working,
    pub(super) depth: usize,
    pub(super) state: L,
}

impl<'a, L: Language<'a>> Lowering<'a, L> {
    pub(super) fn new(
        state: L,
        parsed: &'a L::Parsed,
        source: &'a Arc<Source>,
        limits: Limits,
        builder: &'a mut Builder,
    ) -> Self {
        Self {
            parsed,
            tree: L::tree(parsed),
            source,
            limits,
            builder,
            working: Working::Hidden,
            depth: 0,
            state,
        }
    }

    pub(super) fn span(&self, id: Id) -> Span {
        self.tree.span(id)
    }

    /// The text at `span` as it was scanned. Meaning has to come from this, and not from what was typed.
    pub(super) fn text(&self, span: Span) -> Cow<'a, str> {
        clean(self.source.slice(span))
    }

    pub(super) fn text_of(&self, id: Id) -> Cow<'a, str> {
        self.text(self.span(id))
    }

    pub(super) fn add(&mut self, node: Node, id: Id) -> NodeId {
        self.builder.add(node, self.span(id))
    }

    pub(super) fn blame(&self, id: Id, error: Error) -> Error {
        error.at(self.source, self.span(id))
    }

    /// Lowers something one level of nesting down.
    pub(super) fn nested<T>(&mut self, id: Id, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::DEPTH {
            let start = self.span(id).start();
            return Err(limits::too_deep().at(self.source, Span::new(start, start + 1)));
        }
        self.depth += 1;
        let lowered = limits::with_stack(self.depth, || lower(self));
        self.depth -= 1;
        lowered
    }

    /// A slot for `value`, and the node that fills it.
    pub(super) fn temporary(&mut self, value: NodeId) -> (Slot, NodeId) {
        let slot = self.builder.slot(None);
        (slot, self.builder.add(Node::SetLocal(slot, value), self.builder.span(value)))
    }

    /// A node that takes the `steps`, and then has the value of `last`.
    pub(super) fn sequence(&mut self, id: Id, mut steps: Vec<NodeId>, last: NodeId) -> NodeId {
        if steps.is_empty() {
            return last;
        }
        steps.push(last);
        self.add(Node::Sequence(steps), id)
    }

    /// Checks a number that stands in the text. `None` is one too large to hold.
    pub(super) fn written(&self, number: Option<Number>, id: Id) -> Result<Number> {
        let chat = Number::whole(-limits::CHAT_NUMBER)..=Number::whole(limits::CHAT_NUMBER);
        let problem = match number {
            None => "this number does not fit in 64 bits",
            Some(number) if self.limits == Limits::Chat && !chat.contains(&number) => {
                "this number is beyond 1,000,000, the chat limit"
            }
            Some(number) => return Ok(number),
        };
        Err(self.blame(id, Error::new(Code::NumberTooLarge, problem)))
    }
}
