//! The kinds of node.

use std::sync::Arc;

use super::{
    Boost, Callee, Command, Global, Inquiry, Lifetime, Lookup, MarkId, NodeId, Pool, PoolSource, Print, Slot,
    Statistic,
};
use crate::error::Error;
use crate::name::Name;
use crate::pool::Measure;
use crate::value::{BinaryOp, End, UnaryOp, Value};

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Constant(Value),
    Unary(UnaryOp, NodeId),
    /// The first operand, then each operator applied to the result so far. Being flat, a sum of
    /// any length needs no recursion.
    Chain(NodeId, Vec<(BinaryOp, NodeId)>),
    /// Tests each operand until one has the truth `stops_at`, and yields the last truth found:
    /// `or` stops at true, `and` at false.
    Logic {
        stops_at: bool,
        operands: Vec<NodeId>,
    },
    Pool(Pool),
    /// A value that is not a list is its own sum, and is otherwise measured as a list of one.
    Measure(Measure, NodeId),
    /// The element of a list at a position. Any other value is a list of one.
    Element(NodeId, NodeId),
    /// The list, with the total of `value` in the place of the element at `position`.
    Replace {
        list: NodeId,
        position: NodeId,
        value: NodeId,
    },
    Record(Vec<(Name, NodeId)>),
    Field(NodeId, Name),

    /// A slot that holds nothing yet reads as the global of its name.
    Local(Slot),
    Global(Global),
    /// Assignments yield the value that they assign.
    SetLocal(Slot, NodeId),
    SetGlobal(Name, Lifetime, NodeId),
    /// `$x += X` on a global, which yields the new value. See [`Holding`](super::Holding).
    Update(Name, BinaryOp, NodeId),
    /// `draw N $x` on a global. If that is a deck, the cards leave it.
    Deal(Name, NodeId),
    /// A local `$who`, and a `Global`, `SetGlobal`, `Update` or `Deal` of a name such as `who.hp`. If the local
    /// holds a creature, that acts on the creature's own `hp`. Otherwise it runs as it is.
    Through(NodeId, NodeId),

    /// Puts its operand on the stack of results, and yields it.
    Push(NodeId),
    Stack(StackOp),

    /// Yields the last value, or 0 if there is none.
    Sequence(Vec<NodeId>),
    /// Runs the body paired with the first condition that holds, or else `otherwise`.
    If {
        branches: Vec<(NodeId, NodeId)>,
        otherwise: NodeId,
    },
    /// Runs the arm that `lookup` finds for the subject's total. The last arm is for when none matches.
    Case {
        subject: NodeId,
        lookup: Arc<Lookup>,
        arms: Vec<NodeId>,
    },
    /// Yields 0.
    Loop {
        condition: NodeId,
        body: NodeId,
        starts_with: LoopStart,
    },
    /// The list of the totals of `count` runs of `body`. The stack is put back after each.
    Repeat {
        count: NodeId,
        body: NodeId,
    },
    /// The same, with a run for each element or face of some lists.
    For(Box<For>),
    /// Yields its body under the option that gives the highest mean, or the lowest. The stack is put back after it.
    Choice(Box<Choice>),
    /// Runs its operand again and again, taking back what it did, until no `Given` in it fails.
    Attempt(NodeId),
    /// Yields 0 if the condition holds.
    Given(NodeId),
    /// A number worked out from the odds of its operand, which is not rolled. A percentile has its percentage too.
    Statistic(Statistic, NodeId, Option<NodeId>),
    Boosted(Boost, NodeId),
    /// Runs another program with its own slots, then puts the stack back.
    Call(Callee, Vec<NodeId>),
    /// An argument of a call, with the name of its parameter.
    Named(Name, NodeId),
    /// A block or call used as an operand: it prints nothing, and the stack is put back after it.
    Operand(NodeId),
    /// Fails when it is reached.
    Fail(Error),

    /// Yields its operand, and prints it.
    Print(Print),
    /// Several statements: only messages, displays and announced tallies print, on one line.
    Body(NodeId),
    /// `display`: the operand prints as it would on a line of its own, even in a body.
    Display(NodeId),
    /// Yields its operand, and remembers it for a [`Piece`](super::Piece).
    Marked(MarkId, NodeId),

    /// A printed roll runs `shown`. The odds and simulations run `plain`, which leaves out what is only for show.
    Annotated {
        shown: NodeId,
        plain: NodeId,
    },
    /// Commands and inquiries are carried out by the session, and yield 0.
    Command(Box<Command>),
    Inquiry(Box<Inquiry>),
}

impl Node {
    /// Whether it is a dice term, with or without modifiers.
    pub(crate) fn is_dice(&self) -> bool {
        matches!(self, Self::Pool(Pool { source: PoolSource::Dice { .. }, .. }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopStart {
    Condition,
    Body,
}

/// Each fails with [`empty_stack`](super::rules::empty_stack) if the results that it needs are not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StackOp {
    /// Yields the top result.
    Top,
    /// Yields the topmost list, or the top result if there is no list.
    TopList,
    /// Removes the top result, and yields it.
    Pop,
    /// Exchanges the two top results, and yields the new top.
    Swap,
    /// Empties the stack, and yields 0.
    Clear,
}

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub(crate) lists: Vec<NodeId>,
    pub(crate) binding: Binding,
    pub(crate) body: NodeId,
}

#[derive(Clone, Debug)]
pub(crate) struct Choice {
    /// `Highest` for `best`.
    pub(crate) end: End,
    /// The variable that holds the option, and its slot.
    pub(crate) name: Name,
    pub(crate) slot: Slot,
    /// A list, which is evaluated once.
    pub(crate) options: NodeId,
    /// Whether the options are the subsets of that list, and not its elements.
    pub(crate) is_subsets: bool,
    pub(crate) body: NodeId,
}

#[derive(Clone, Debug)]
pub(crate) enum Binding {
    /// Each element of the one list, in order.
    Element(Slot),
    /// Each different choice of the one list's elements, from none to all.
    Subset(Slot),
    /// Each face that any of the lists shows, starting at the end `first`, and how many of each list show it.
    Face { face: Slot, counts: Vec<Slot>, first: End },
}

impl Binding {
    pub(crate) fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Element(slot) | Self::Subset(slot) => vec![*slot],
            Self::Face { face, counts, .. } => [&[*face], &**counts].concat(),
        }
    }
}
