//! `$d20.natural` is the latest d20 that its own term kept. After a pick among several d20s, that may be the wrong one.

use super::frame::Counts;
use super::kind::Kind;
use super::summands::PICKED_D20;
use super::{Checker, refusal};
use crate::ir::{Node, NodeId};
use crate::pool::Measure;
use crate::value::BinaryOp;

impl Checker<'_> {
    /// Notes whether the node `id` picks among d20s. `before` are the counts at its start.
    pub(super) fn note_natural(&mut self, id: NodeId, kind: &mut Kind, before: Counts) {
        let (node, counts) = (&self.frame.program[id], &mut self.frame.counts);
        if matches!(node, Node::Repeat { .. }) && counts.d20s > before.d20s {
            counts.d20s += 1;
        }
        let picks = match node {
            Node::Chain(_, links) => matches!(links.first(), Some((BinaryOp::Min | BinaryOp::Max, _))),
            Node::Pool(pool) => pool.selects() && !node.is_dice(),
            _ => matches!(node, Node::Measure(Measure::Extreme(_), _)),
        };
        if picks && counts.d20s > before.d20s + 1 {
            kind.summands.added |= PICKED_D20;
        }
        let is_picked = kind.summands.added & PICKED_D20 != 0;
        if counts.rolls > before.rolls && (is_picked || kind.is_check()) {
            self.frame.has_picked_d20 = is_picked;
        }
    }

    pub(super) fn refuse_natural_after_pick(&mut self, id: NodeId) {
        if self.frame.has_picked_d20 {
            self.refuse(id, |_| {
                refusal("the natural d20 would be the last one rolled, and not the one picked")
                    .with_help("write `1d20 adv` or `2d20kh1`")
            });
        }
    }
}
