//! Divides a loop's variables into processes that at most test each other, such as players on a track.

use super::{Id, ListReading, Op, Plan, Variable, Variables};
use crate::odds::atom::Atoms;
use crate::value::{BinaryOp, Comparison};

/// A loop with more variables is left whole, since grouping takes the square of their number.
const MOST_VARIABLES: usize = 200;

/// A node of a loop's body, and the variable that takes its value.
#[derive(Clone, Copy)]
pub(in crate::odds) struct Action {
    pub(in crate::odds) node: Id,
    pub(in crate::odds) target: Option<Variable>,
}

/// A pure node through which one process is read.
pub(in crate::odds) struct Probe {
    pub(in crate::odds) node: Id,
    /// If there is one, it only matters how the node's value stands to this node's, as far as the comparison tells.
    pub(in crate::odds) bound: Option<(Comparison, Id)>,
}

impl Plan {
    /// The stages of a loop.
    pub(in crate::odds) fn actions(&self, id: Id) -> impl Iterator<Item = Action> {
        self[id].operands[1..].iter().map(|&node| Action { node, target: None })
    }

    /// The statements or the arms of an action. `None` if it cannot be taken apart.
    pub(in crate::odds) fn parts(&self, Action { node, target }: Action) -> Option<Vec<Action>> {
        let operands = &self[node].operands;
        let part = |&node: &Id| Action { node, target };
        match self[node].op {
            _ if self[node].writes.is_empty() => None,
            Op::If | Op::Case(_) => Some(operands[1..].iter().map(part).collect()),
            Op::Sequence => {
                let (last, earlier) = operands.split_last()?;
                Some(earlier.iter().map(|&node| Action { node, target: None }).chain([part(last)]).collect())
            }
            Op::Set(variable) if target.is_none() => {
                Some(vec![Action { node: operands[0], target: Some(variable) }])
            }
            _ => None,
        }
    }

    /// The variables that a loop writes, in groups. An action without parts changes only one group, and at most tests
    /// the others.
    pub(in crate::odds) fn processes(&self, id: Id, atoms: &Atoms) -> Vec<Variables> {
        let written = &self[id].writes;
        if written.len() > MOST_VARIABLES {
            return vec![written.clone()];
        }
        let mut groups: Vec<_> = written.iter().map(|&variable| Variables::from_elem(variable, 1)).collect();
        let mut waiting: Vec<_> = self.actions(id).collect();
        while let Some(action @ Action { node, target }) = waiting.pop() {
            if let Some(parts) = self.parts(action) {
                waiting.extend(parts);
            } else if target.is_some() || !self[node].writes.is_empty() {
                let is_test = |probe: &Probe| probe.bound.is_some() || self.yields_truth(probe.node);
                let is_used = |&variable: &Variable| {
                    let probes = self.probes(id, node, &[variable], atoms);
                    target == Some(variable) || !probes.is_some_and(|probes| probes.iter().all(is_test))
                };
                let joined = groups.extract_if(.., |group| group.iter().any(is_used)).flatten().collect();
                groups.push(joined);
            }
        }
        groups
    }

    /// All that a node within the loop `id` can tell of one of its processes. `None` if that may be anything.
    pub(in crate::odds) fn probes(
        &self,
        id: Id,
        node: Id,
        process: &[Variable],
        atoms: &Atoms,
    ) -> Option<Vec<Probe>> {
        if self[node].writes.iter().any(|variable| process.contains(variable)) {
            return None;
        }
        // Whether a node is pure, and reads nothing that the loop writes but for these.
        let reads_only = |node: Id, variables: &[Variable]| {
            let mut written = self[node].touches.iter().filter(|it| self[id].writes.contains(it));
            self[node].is_pure() && written.all(|it| variables.contains(it))
        };
        let (mut probes, mut waiting) = (Vec::new(), vec![Probe { node, bound: None }]);
        while let Some(Probe { node, bound }) = waiting.pop() {
            let (operands, bound) = match (&self[node].op, &*self[node].operands) {
                _ if !self[node].touches.iter().any(|variable| process.contains(variable)) => continue,
                _ if reads_only(node, process) => {
                    probes.push(Probe { node, bound });
                    continue;
                }
                (Op::Call { .. } | Op::Statistic(_) | Op::Pick, _) => return None,
                // How the greatest or the least of some numbers compares follows from how each does.
                (Op::Chain(operators), [earlier @ .., last])
                    if let [before @ .., BinaryOp::Compare(comparison)] = &operators[..]
                        && are_extremes(before)
                        && reads_only(*last, &[]) =>
                {
                    (earlier, Some((*comparison, *last)))
                }
                (Op::Chain(operators), [first, later @ ..])
                    if let [BinaryOp::Compare(comparison)] = operators[..]
                        && reads_only(*first, &[]) =>
                {
                    (later, Some((comparison.mirrored(), *first)))
                }
                (Op::Chain(operators), operands) if are_extremes(operators) => (operands, bound),
                (&Op::Read(ListReading::Known(query)), &[list])
                    if atoms.query(query).extreme().is_some() && matches!(self[list].op, Op::Totals) =>
                {
                    (&*self[list].operands, bound)
                }
                (_, operands) => (operands, None),
            };
            waiting.extend(operands.iter().map(|&node| Probe { node, bound }));
        }
        Some(probes)
    }
}

fn are_extremes(operators: &[BinaryOp]) -> bool {
    operators.iter().all(|operator| matches!(operator, BinaryOp::Max | BinaryOp::Min))
}
