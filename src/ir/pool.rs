//! Dice terms, groups and list verbs: some elements, then modifiers, then perhaps a count.

use super::NodeId;
use crate::value::{End, Selection, Test};

/// Yields the list of the elements still standing, or the count that its tally asks for.
///
/// The source is evaluated first. Each modifier then evaluates its own operands, as totals, and
/// acts on the standing elements in order. It tests what they show by then, not their first face.
#[derive(Clone, Debug)]
pub(crate) struct Pool {
    pub(crate) source: PoolSource,
    pub(crate) modifiers: Vec<Modifier>,
    pub(crate) tally: Option<Tally>,
}

impl Pool {
    pub(crate) fn of(source: PoolSource) -> Self {
        Self { source, modifiers: Vec::new(), tally: None }
    }

    /// `count` dice with nothing else to them.
    pub(crate) fn dice(count: NodeId, sides: Sides) -> Self {
        Self::of(PoolSource::Dice { count, sides, bonus: 0 })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum PoolSource {
    /// `bonus` goes on each die, and is 0 if there are modifiers. See [`super::rules`] for what
    /// the count and sides may be.
    Dice { count: NodeId, sides: Sides, bonus: i64 },
    /// One plain element for each operand: its total.
    Totals(Vec<NodeId>),
    /// Every element of every operand; an operand that is not a list is one element.
    Elements(Vec<NodeId>),
}

#[derive(Clone, Debug)]
pub(crate) enum Sides {
    Numbered(NodeId),
    FromZero(NodeId),
    Fate,
    /// One face for each operand: its total.
    Custom(Vec<NodeId>),
}

/// `Explode`, `Reroll`, `RerollUntilClear`, `Clamp` and `Unique` follow only a `Dice` source.
#[derive(Clone, Debug)]
pub(crate) enum Modifier {
    /// Takes all there are if the count is larger. Among equals, the later one is dropped.
    Select(Selection, NodeId),
    /// Without a test, on the top face.
    Explode(Explosion, Option<Test<NodeId>>),
    /// Each match is struck out, and a new die joins the end.
    Reroll(Test<NodeId>),
    /// The same, again and again, until the new die passes none of the tests.
    RerollUntilClear(Vec<Test<NodeId>>),
    /// The `reroll` verb: each match that is a die is rolled once more in its place, with its bonus.
    RerollInPlace(Test<NodeId>),
    /// Moves each die that lies beyond the bound, at that end, to the bound.
    Clamp(End, NodeId),
    /// Each die equal to an earlier one is rerolled until it equals no other.
    Unique,
    /// A stable sort with this end first.
    Sort(End),
}

/// An added die is tested on its face, to see whether it explodes in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Explosion {
    Add,
    /// The added die does not explode.
    Once,
    /// The added faces go into the die that exploded.
    Compound,
    /// Each added die shows one less than its face.
    Penetrate,
}

/// Successes less failures; with only one of the tests, how many pass it.
#[derive(Clone, Debug)]
pub(crate) struct Tally {
    pub(crate) success: Option<Test<NodeId>>,
    pub(crate) failure: Option<Test<NodeId>>,
    pub(crate) usage: TallyUse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TallyUse {
    Count,
    /// The dice are marked in the working, and the value stays the list.
    MarkOnly,
}
