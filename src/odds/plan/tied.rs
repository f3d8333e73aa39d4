//! Finds the lists that are built, outside a loop, from values that are already rolled.
//!
//! Independent dice that are added to a list stay unrolled, which is cheapest. But values that depend on each other,
//! or that are also read elsewhere, would make a state for every way that the list can be. Such a list is kept as a
//! summary, like one that a loop builds.

use super::{Op, Plan, merge_into};
use crate::odds::query::Demand;

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn find_tied_lists(&mut self) -> bool {
        let needs_elements = |node: &super::Node| {
            matches!((&node.op, &node.demand, node.adds_up), (Op::Elements, Demand::Summary(_), None))
        };
        if !self.nodes.iter().any(needs_elements) {
            return false;
        }
        let mut is_tied = vec![false; self.variables];
        self.rewrite(&mut |plan, id| {
            let node = &plan[id];
            match node.op {
                Op::Get(variable) => is_tied[variable.0] |= !node.after.is_empty(),
                Op::Set(list) => {
                    let value = &plan[node.operands[0]];
                    let grows =
                        matches!(value.op, Op::Elements) && value.is_pure() && value.touches.contains(&list);
                    let adds_tied =
                        grows && value.touches.iter().any(|&other| other != list && is_tied[other.0]);
                    is_tied[list.0] = !node.inputs.is_empty() || node.outputs.len() > 1;
                    if adds_tied {
                        merge_into(&mut plan.tied_lists, &[list]);
                    }
                }
                _ => {}
            }
            false
        });
        !self.tied_lists.is_empty()
    }
}
