//! Copies the code that reads a short list at a position that varies, as in `$at[$turn]`, once for each position. The
//! list can then be taken apart.

use std::sync::Arc;

use crate::ir::Lookup;
use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::plan::numeric::Numeric;
use crate::odds::plan::{Id, ListReading, MOST_NODES, Op, Plan, Variable};
use crate::value::{Comparison, Test};

/// A list of a known length, and a pure node that gives a position in it.
struct Indexing {
    list: Variable,
    length: usize,
    position: Id,
    /// An arm for each element, which takes its position from the front and from the back.
    lookup: Arc<Lookup>,
}

impl Plan {
    /// Makes a constant of each position that is a variable or a simple formula, as far as the plan has room.
    pub(super) fn fix_positions(&mut self, list: Variable, length: usize, atoms: &Atoms) -> Option<()> {
        let patterns = |place: i64| {
            [place, place - length as i64 - 1].map(|it| Test::Compare(Comparison::Equal, it.into())).to_vec()
        };
        let lookup = Arc::new(Lookup::new(&Vec::from_iter((1..=length as i64).map(patterns)))?);
        let (numeric, mut positions) = (Numeric::of(self, atoms), Vec::new());
        for access in self.roots().into_iter().flat_map(|root| self.accesses(root, list)) {
            let position = self[access].operands[1];
            // It is worked out ahead of its place, so it must not fail.
            let is_simple = self.as_variable(position).is_some() || numeric.cannot_fail(self, position);
            let is_new = positions.iter().all(|&known| !self.are_same(known, position));
            positions.extend((is_simple && is_new && !self[position].touches.is_empty()).then_some(position));
        }
        // The positions are copied, since the rewriting overwrites the nodes that were found.
        for position in Vec::from_iter(positions.into_iter().map(|position| self.copy(position, 0))) {
            let indexing = Indexing { list, length, position, lookup: lookup.clone() };
            self.roots().into_iter().for_each(|root| self.fix_positions_below(root, &indexing, 0));
        }
        Some(())
    }

    /// Whether the position stays the same all through a node.
    fn is_steady(&self, id: Id, indexing: &Indexing) -> bool {
        self[indexing.position].touches.iter().all(|&variable| !self.changes_within(id, variable))
    }

    /// The nodes that read an element of a list at a position that varies, or replace one.
    fn accesses(&self, id: Id, list: Variable) -> Vec<Id> {
        let mut nodes = self.touching(id, list);
        nodes.retain(|&node| {
            matches!(self[node].op, Op::Read(ListReading::Element) | Op::Replace)
                && self.as_variable(self[node].operands[0]) == Some(list)
        });
        nodes
    }

    fn accesses_at(&self, id: Id, indexing: &Indexing) -> Vec<Id> {
        let mut nodes = self.accesses(id, indexing.list);
        nodes.retain(|&node| self.are_same(self[node].operands[1], indexing.position));
        nodes
    }

    /// Copies the longest stretches in which the position stays the same, so that their temporaries are copied too.
    fn fix_positions_below(&mut self, id: Id, indexing: &Indexing, depth: usize) {
        if self.accesses_at(id, indexing).is_empty() {
            return;
        } else if self.is_steady(id, indexing) {
            if self.len() + self.below(&[id]).len() * (indexing.length + 1) < MOST_NODES {
                self.copy_for_each_position(id, indexing);
            }
            return;
        }
        if let Op::Sequence = self[id].op {
            let (statements, site) = (self[id].operands.clone(), self[id].site);
            let is_steady = |&statement: &Id| self.is_steady(statement, indexing);
            let runs = Vec::from_iter(statements.chunk_by(|a, b| is_steady(a) && is_steady(b)));
            let mut grouped = Vec::new();
            for run in runs {
                if run.iter().all(|&statement| self.accesses_at(statement, indexing).is_empty()) {
                    grouped.extend_from_slice(run);
                } else {
                    grouped.push(self.sequence(run, site));
                }
            }
            self[id].operands = grouped.into();
        }
        for operand in self[id].operands.clone() {
            limits::with_stack(depth, || self.fix_positions_below(operand, indexing, depth + 1));
        }
        self.derive_effects(id);
    }

    /// Turns a node into a `Case` with a copy of it for each position, and one for a position that the list lacks.
    fn copy_for_each_position(&mut self, id: Id, indexing: &Indexing) {
        let site = self[id].site;
        let mut operands = vec![self.copy(indexing.position, 0)];
        for position in (1..=indexing.length as i64).map(Some).chain([None]) {
            let arm = self.copy(id, 0);
            for access in self.accesses_at(arm, indexing) {
                match position {
                    Some(position) => self[access].operands[1] = self.constant(Atom::whole(position), site),
                    None => self.make_fail(access, indexing),
                }
            }
            self.derive_all_effects(arm);
            operands.push(arm);
        }
        let case = self.add(Op::Case(indexing.lookup.clone()), &operands, site);
        self.overwrite(id, case);
    }

    /// Makes an access at a position that the list lacks give its error without reading the list.
    fn make_fail(&mut self, access: Id, indexing: &Indexing) {
        let site = self[access].site;
        let zeros = Vec::from_iter((0..indexing.length).map(|_| self.constant(Atom::ZERO, site)));
        let operands = [self.add(Op::Totals, &zeros, site), self[access].operands[1]];
        let failure = self.add(Op::Read(ListReading::Element), &operands, site);
        if let Op::Replace = self[access].op {
            (self[access].operands[1], self[access].operands[2]) =
                (self.constant(Atom::whole(1), site), failure);
        } else {
            self.overwrite(access, failure);
        }
    }
}
