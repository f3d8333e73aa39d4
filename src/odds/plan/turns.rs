//! Copies the code that reads a short list at a variable, as in `$at[$turn]`, once for each position. The list can
//! then be taken apart, and the players in it are seen to be apart.

use std::sync::Arc;

use super::{Id, ListReading, MOST_NODES, Op, Plan, Variable};
use crate::ir::Lookup;
use crate::limits;
use crate::odds::atom::Atom;
use crate::value::{Comparison, Test};

/// A list of a known length, and a variable that holds a position in it.
struct Indexing {
    list: Variable,
    length: usize,
    position: Variable,
    /// An arm for each element, which takes its position from the front and from the back.
    lookup: Arc<Lookup>,
}

impl Plan {
    /// Whether the plan can hold a copy of itself for each position.
    pub(super) fn has_room_for_copies(&self, length: usize) -> bool {
        self.len() * (length + 2) < MOST_NODES
    }

    /// Leaves no element that is read or replaced at the variable.
    pub(super) fn fix_positions(&mut self, list: Variable, length: usize, position: Variable) -> Option<()> {
        let patterns = |place: i64| {
            [place, place - length as i64 - 1].map(|it| Test::Compare(Comparison::Equal, it.into())).to_vec()
        };
        let lookup = Arc::new(Lookup::new(&Vec::from_iter((1..=length as i64).map(patterns)))?);
        let indexing = Indexing { list, length, position, lookup };
        self.roots().into_iter().for_each(|root| self.fix_positions_below(root, &indexing, 0));
        Some(())
    }

    /// Whether a node, or one below it, changes a variable. That includes changes that are then lost, as in a `mean`.
    pub(super) fn changes_within(&self, id: Id, variable: Variable) -> bool {
        self.touching(id, variable).into_iter().any(|node| self.changes_itself(node, variable))
    }

    /// The nodes that read or replace an element at the variable.
    fn accesses(&self, id: Id, &Indexing { list, position, .. }: &Indexing) -> Vec<Id> {
        let mut nodes = self.touching(id, list);
        nodes.retain(|&node| {
            matches!(self[node].op, Op::Read(ListReading::Element) | Op::Replace)
                && self.as_variable(self[node].operands[0]) == Some(list)
                && self.as_variable(self[node].operands[1]) == Some(position)
        });
        nodes
    }

    /// Copies the longest stretches in which the position stays the same, so that their temporaries are copied too.
    fn fix_positions_below(&mut self, id: Id, indexing: &Indexing, depth: usize) {
        if self.accesses(id, indexing).is_empty() {
            return;
        } else if !self.changes_within(id, indexing.position) {
            return self.copy_for_each_position(id, indexing);
        }
        if let Op::Sequence = self[id].op {
            let (statements, site) = (self[id].operands.clone(), self[id].site);
            let is_steady = |&statement: &Id| !self.changes_within(statement, indexing.position);
            let runs = Vec::from_iter(statements.chunk_by(|a, b| is_steady(a) && is_steady(b)));
            let mut grouped = Vec::new();
            for run in runs {
                if run.iter().all(|&statement| self.accesses(statement, indexing).is_empty()) {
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
    }

    /// Turns a node into a `Case` with a copy of it for each position, and one for a position that the list lacks.
    fn copy_for_each_position(&mut self, id: Id, indexing: &Indexing) {
        let site = self[id].site;
        let mut operands = vec![self.get(indexing.position, site)];
        for position in (1..=indexing.length as i64).map(Some).chain([None]) {
            let arm = self.copy(id, 0);
            for access in self.accesses(arm, indexing) {
                match position {
                    Some(position) => self[access].operands[1] = self.constant(Atom::whole(position), site),
                    None => self.make_fail(access, indexing),
                }
            }
            self.derive_all_effects(arm);
            operands.push(arm);
        }
        let case = self.add(Op::Case(indexing.lookup.clone()), &operands, site);
        self[id] = self[case].clone();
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
            self[access] = self[failure].clone();
        }
    }
}
