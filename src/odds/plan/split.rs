//! Finds the readings of a named pool that can be split off it, so that the rest stays unrolled.

use super::{Id, Op, Plan, Probes, Reading, Variable, Variables};
use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::{Demand, Query, Reader};
use crate::pool::{Measure, Modifier};

impl Plan {
    /// Lets a count, an extreme, an element, a slice or what a loop sees be split off a pool that is wanted later.
    /// Once a count is not wanted any more, pools that differ only in it are one again.
    pub(super) fn split_pools(&mut self, atoms: &Atoms) -> bool {
        let mut rolled_by_loops = Variables::new();
        let mut splits = Vec::new();
        for root in self.roots() {
            self.find_splits(root, atoms, &mut rolled_by_loops, &mut splits, 0);
        }
        let has_splits = !splits.is_empty();
        for (id, split) in splits {
            let list = self[id].operands[0];
            match self[id].op {
                Op::For(_) => self[id].operands[0] = self.add(split, &[list], self[id].site),
                Op::Modify(_) => (self[id].op, self[id].operands) = (split, [list][..].into()),
                _ => self[id].op = split,
            }
        }
        has_splits && self.rewrite(&mut |plan, id| matches!(plan[id].op, Op::Split(..)))
    }

    /// `rolled` holds the variables that enclosing loops have had to roll already.
    fn find_splits(
        &self,
        id: Id,
        atoms: &Atoms,
        rolled: &mut Variables,
        splits: &mut Vec<(Id, Op)>,
        depth: usize,
    ) {
        let (node, outside) = (&self[id], rolled.len());
        if node.touches.is_empty() {
            return;
        }
        if let Some((variable, probes)) = self.as_loop_over_classes(id).filter(|(it, _)| !rolled.contains(it))
        {
            splits.push((id, Op::Split(variable, Reading::Classes(Box::new(probes)))));
        }
        if matches!(node.op, Op::Loop(_) | Op::For(_) | Op::Repeat | Op::Attempt | Op::Statistic(_)) {
            rolled.extend_from_slice(&node.shared);
        }
        if let Op::Read(reading) = &node.op
            && let Some(variable) = self.as_variable(node.operands[0])
            && node.after.demand(variable).is_some_and(|later| is_worth_splitting(reading, later, atoms))
            && node.writes.is_empty()
            && !rolled.contains(&variable)
            && node.operands[1..].iter().all(|&operand| !self[operand].touches.contains(&variable))
        {
            splits.push((id, Op::Split(variable, reading.clone())));
        }
        if let (Op::Modify(Modifier::Slice(..)), &[list, from, to]) = (&node.op, &*node.operands)
            && let Some(variable) = self.as_variable(list).filter(|it| !rolled.contains(it))
            && let [Some(from), Some(to)] = [from, to].map(|end| self.as_constant(end).and_then(Atom::small))
            && node.after.position(variable).is_some()
            && !node.demand.needs_order()
        {
            splits.push((id, Op::Split(variable, Reading::Slice(from, to))));
        }
        for &operand in &node.operands {
            limits::with_stack(depth, || self.find_splits(operand, atoms, rolled, splits, depth + 1));
        }
        rolled.truncate(outside);
    }

    /// For a `for` over a named pool that is read again: the pool, and the parts of the body that read
    /// nothing but the element. `None` if the order matters, or the body takes the element as it is.
    fn as_loop_over_classes(&self, id: Id) -> Option<(Variable, Probes)> {
        let (Op::For(details), &[list, body]) = (&self[id].op, &*self[id].operands) else { return None };
        let pool = self.as_variable(list).filter(|pool| !self[body].touches.contains(pool))?;
        if details.faces_from.is_some()
            || self[list].demand.needs_order()
            || self[id].after.demand(pool)?.needs_order()
        {
            return None;
        }
        let Probes { element, nodes: mut waiting } = self.probes_of_element(id)?;
        let mut nodes = Vec::new();
        while let Some(part) = waiting.pop() {
            match *self[part].touches {
                _ if self.as_variable(part) == Some(element) => return None,
                [only] if only == element => nodes.push(part),
                _ => waiting
                    .extend(self[part].operands.iter().filter(|&&it| self[it].touches.contains(&element))),
            }
        }
        Some((pool, Probes { element, nodes }))
    }
}

fn is_worth_splitting(reading: &Reading, later: &Demand, atoms: &Atoms) -> bool {
    let Reading::Known(id) = reading else { return true };
    match atoms.query(*id) {
        Query { changes, .. } if !changes.is_empty() => false,
        Query { reader: Reader::Measure(Measure::Extreme(_)), .. } => later.keeps_elements(),
        Query { reader, .. } => (id.only_counts || matches!(reader, Reader::Element(_))) && later.is_rich(),
    }
}
