//! Ways to go through a plan, and to change it on the way.

use super::{Id, Op, Plan, Variable};
use crate::limits;

impl Plan {
    /// The question, then the bodies of each function.
    pub(super) fn roots(&self) -> Vec<Id> {
        let mut roots = vec![self.root];
        roots.extend(self.functions.iter().flat_map(|function| [function.body, function.recursive_body]));
        roots.dedup();
        roots
    }

    /// Some nodes and all below them.
    pub(super) fn below(&self, roots: &[Id]) -> Vec<Id> {
        let (mut nodes, mut next) = (roots.to_vec(), 0);
        while let Some(&node) = nodes.get(next) {
            nodes.extend_from_slice(&self[node].operands);
            next += 1;
        }
        nodes
    }

    /// A node and all below it that touch `variable`.
    pub(super) fn touching(&self, root: Id, variable: Variable) -> Vec<Id> {
        let (mut found, mut waiting) = (Vec::new(), vec![root]);
        while let Some(id) = waiting.pop() {
            if self[id].touches.contains(&variable) {
                found.push(id);
                waiting.extend(&self[id].operands);
            }
        }
        found
    }

    pub(super) fn is_set_outside(&self, variable: Variable) -> bool {
        self.globals.contains(&variable) || self.arguments().any(|argument| argument == variable)
    }

    pub(super) fn all_touching(&self, variable: Variable) -> impl Iterator<Item = Id> {
        self.roots().into_iter().flat_map(move |root| self.touching(root, variable))
    }

    /// Whether a node changes a variable, other than through its operands.
    pub(super) fn changes_itself(&self, id: Id, variable: Variable) -> bool {
        match &self[id].op {
            Op::For(details) => details.bound.contains(&variable),
            Op::Call { .. } | Op::Choice(_) => self[id].writes.contains(&variable),
            op => matches!(op, Op::Set(own) | Op::Split(own, ..) if *own == variable),
        }
    }

    /// Whether a node, or one below it, changes a variable. That includes changes that are then lost, as in a `mean`.
    pub(super) fn changes_within(&self, id: Id, variable: Variable) -> bool {
        self.touching(id, variable).into_iter().any(|node| self.changes_itself(node, variable))
    }

    /// Whether two nodes are the same arithmetic on the same variables.
    pub(super) fn are_same(&self, a: Id, b: Id) -> bool {
        let [own, others] = [a, b].map(|id| self.below(&[id]));
        own.len() == others.len() && own.iter().zip(&others).all(|(&a, &b)| self[a].op.is_like(&self[b].op))
    }

    /// Offers each node to `change`, operands first, and says whether it changed any.
    pub(super) fn rewrite(&mut self, change: &mut dyn FnMut(&mut Self, Id) -> bool) -> bool {
        self.roots()
            .into_iter()
            .fold(false, |has_changed, root| self.rewrite_below(root, change, 0) | has_changed)
    }

    pub(super) fn rewrite_below(
        &mut self,
        id: Id,
        change: &mut dyn FnMut(&mut Self, Id) -> bool,
        depth: usize,
    ) -> bool {
        if self[id].touches.is_empty() {
            return false;
        }
        let mut has_changed = false;
        for index in 0..self[id].operands.len() {
            let operand = self[id].operands[index];
            has_changed |= limits::with_stack(depth, || self.rewrite_below(operand, change, depth + 1));
        }
        has_changed |= change(self, id);
        if has_changed {
            self.derive_effects(id);
        }
        has_changed
    }

    /// Works out again what a node and all below it do.
    pub(super) fn derive_all_effects(&mut self, id: Id) {
        self.rewrite_below(id, &mut |_, _| true, 0);
    }

    /// Works out again what some nodes and those above them do, and says whether there were any.
    pub(super) fn refresh(&mut self, changed: &[Id]) -> bool {
        changed.iter().for_each(|&id| self.derive_effects(id));
        !changed.is_empty()
            && self.rewrite(&mut |plan, id| {
                changed.contains(&id) || plan[id].operands.iter().any(|operand| changed.contains(operand))
            })
    }
}
