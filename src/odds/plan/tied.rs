//! Finds the lists that are built, outside a loop, from values that are already rolled.
//!
//! Independent dice that are added to a list stay unrolled, which is cheapest. But values that depend on each other,
//! or that are also read elsewhere, would make a state for every way that the list can be. Such a list is kept as a
//! summary, like one that a loop builds.

use super::{Id, Node, Op, Plan, merge_into};
use crate::limits;
use crate::odds::query::Demand;

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn find_tied_lists(&mut self) -> bool {
        let needs_elements = |node: &Node| {
            matches!((&node.op, &node.demand, node.adds_up), (Op::Elements, Demand::Summary(_), None))
        };
        if !self.nodes.iter().any(needs_elements) {
            return false;
        }
        let mut is_tied = vec![false; self.variables];
        self.roots().into_iter().for_each(|root| self.note_ties(root, &mut is_tied, 0));
        !self.tied_lists.is_empty()
    }

    /// What a statement leaves is tied if it leaves more, or if it reads what is tied or is read again.
    fn note_ties(&mut self, id: Id, is_tied: &mut [bool], depth: usize) {
        let node = &self[id];
        node.read_again().for_each(|variable| is_tied[variable.0] = true);
        let ties = node.outputs.len() > 1 || node.inputs.variables().any(|input| is_tied[input.0]);
        if let Op::Set(list) = node.op
            && let value @ Node { op: Op::Elements, touches, shared, .. } = &self[node.operands[0]]
            && value.is_pure()
            && touches.contains(&list)
            && touches.iter().any(|other| *other != list && (is_tied[other.0] || shared.contains(other)))
        {
            merge_into(&mut self.tied_lists, &[list]);
        } else if !node.writes.is_empty() {
            for operand in node.operands.clone() {
                limits::with_stack(depth, || self.note_ties(operand, is_tied, depth + 1));
            }
        }
        self[id].outputs.variables().for_each(|output| is_tied[output.0] = ties);
    }
}
