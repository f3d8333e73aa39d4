//! Questions about a roll: `odds` and `simulate`.

use super::{Node, NodeId, Program, Slot};

/// `odds` or `simulate`.
#[derive(Clone, Debug)]
pub(crate) struct Inquiry {
    /// How many times to roll; `None` asks for the exact odds.
    pub(crate) trials: Option<NodeId>,
    /// More than one with `vs`.
    pub(crate) series: Vec<Series>,
    /// None, one or two.
    pub(crate) sweep: Vec<SweepVariable>,
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// The name after `as`, or else the roll as it was typed.
    pub(crate) title: String,
    pub(crate) root: NodeId,
    /// Whether a list is an outcome as it stands, and not as its sum.
    pub(crate) is_listed: bool,
}

/// The `ac in 10..25` of a sweep, which asks the question once for each value.
#[derive(Clone, Debug)]
pub(crate) struct SweepVariable {
    /// As it was typed, without a `$`.
    pub(crate) name: String,
    /// Where the series read it.
    pub(crate) slot: Slot,
    pub(crate) values: SweepValues,
    /// Whether it names a statistic of the active character, so that the whole sheet depends on it.
    pub(crate) is_statistic: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SweepValues {
    /// Whole numbers, with both ends included.
    Range(NodeId, NodeId),
    List(NodeId),
}

impl Inquiry {
    /// Every node that it evaluates.
    pub(crate) fn parts_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let values = self.sweep.iter_mut().flat_map(|variable| match &mut variable.values {
            SweepValues::Range(first, last) => vec![first, last],
            SweepValues::List(list) => vec![list],
        });
        self.series.iter_mut().map(|series| &mut series.root).chain(&mut self.trials).chain(values)
    }
}

impl Program {
    /// The inquiry that ends a script, with the statements before it put in front of each of its parts.
    pub(crate) fn last_inquiry(&mut self) -> Option<Inquiry> {
        let Node::Sequence(statements) = &self[self.root] else { return None };
        let (&last, earlier) = statements.split_last()?;
        let Node::Inquiry(inquiry) = &self[last] else { return None };
        let mut inquiry = Inquiry::clone(inquiry);
        let earlier = earlier.to_vec();
        for part in inquiry.parts_mut().filter(|_| !earlier.is_empty()) {
            let statements = earlier.iter().copied().chain([*part]).collect();
            *part = self.add(Node::Sequence(statements), self.span(*part));
        }
        Some(inquiry)
    }
}
