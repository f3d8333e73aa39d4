//! Finds the loops whose body is several processes that never meet, such as players on a track.

use super::{Id, Node, Op, Plan};
use crate::ir::LoopStart;
use crate::odds::atom::Atom;
use crate::value::{BinaryOp, Comparison};

/// Longer bodies are left as they are, since grouping takes the square of their length.
const MOST_STATEMENTS: usize = 200;

/// One part of a loop's condition, such as `$a < 100`. The loop goes on only while every part has its `truth`.
#[derive(Clone, Debug)]
pub(in crate::odds) struct Hurdle {
    pub(in crate::odds) node: Id,
    /// What the node's value is compared with, if it is not a condition itself.
    pub(in crate::odds) bound: Option<(BinaryOp, Atom)>,
    pub(in crate::odds) truth: bool,
}

impl Plan {
    pub(super) fn may_be_race(&self, node: &Node) -> bool {
        matches!(node.op, Op::Loop(_)) && self.processes(node.operands[1]).len() > 1
    }

    fn meet(&self, a: Id, b: Id) -> bool {
        [(a, b), (b, a)].iter().any(|&(a, b)| self[a].writes.iter().any(|it| self[b].touches.contains(it)))
    }

    /// The statements of a body in groups, of which none changes what another touches, and each rolls dice.
    pub(super) fn processes(&self, body: Id) -> Vec<Vec<Id>> {
        let statements = self.statements(&body);
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (index, &statement) in
            statements.iter().enumerate().filter(|_| statements.len() <= MOST_STATEMENTS)
        {
            let met = groups
                .extract_if(.., |group| group.iter().any(|&other| self.meet(statement, statements[other])));
            let group = met.flatten().chain([index]).collect();
            groups.push(group);
        }
        let rolls = |index: &usize| {
            !self[statements[*index]].is_certain && !self[statements[*index]].outputs.is_empty()
        };
        let (mut groups, others): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| group.iter().any(rolls));
        if let Some(first) = groups.first_mut() {
            first.extend(others.concat());
        }
        groups.iter_mut().for_each(|group| group.sort());
        groups.iter().map(|group| group.iter().map(|&index| statements[index]).collect()).collect()
    }

    /// For each stage of a loop, its part of the condition. `None` unless the stages never meet, there or elsewhere.
    pub(super) fn race(&self, id: Id) -> Option<Vec<Vec<Hurdle>>> {
        let (details, (&condition, stages)) = (self.as_loop(id)?, self[id].operands.split_first()?);
        let are_apart =
            (1..stages.len()).all(|at| stages[..at].iter().all(|&other| !self.meet(stages[at], other)));
        let is_plain = details.starts_with == LoopStart::Condition
            && details.lazy.is_empty()
            && self[condition].is_pure();
        if stages.len() < 2 || !are_apart || !is_plain {
            return None;
        }
        let mut hurdles = vec![Vec::new(); stages.len()];
        for hurdle in self.hurdles(condition) {
            let mut owners = (0..stages.len()).filter(|&stage| self.meet(stages[stage], hurdle.node));
            let (owner, None) = (owners.next(), owners.next()) else { return None };
            hurdles[owner.unwrap_or(0)].push(hurdle);
        }
        Some(hurdles)
    }

    /// Takes apart `and`, a negated `or`, and bounds on a `max` or a `min`.
    fn hurdles(&self, condition: Id) -> Vec<Hurdle> {
        let (mut found, mut waiting) =
            (Vec::new(), vec![Hurdle { node: condition, bound: None, truth: true }]);
        while let Some(hurdle @ Hurdle { node, bound, truth }) = waiting.pop() {
            let part = |node, truth| Hurdle { node, bound, truth };
            match (&self[node].op, &*self[node].operands, bound) {
                (_, _, None) if let Some((tested, is_negated)) = self.as_truth_test(node) => {
                    waiting.push(part(tested, truth != is_negated));
                }
                (Op::If, &[test, then, rest], None)
                    if self.as_constant(then) == Some(Atom::truth(!truth)) =>
                {
                    waiting.extend([part(test, false), part(rest, truth)]);
                }
                (Op::Chain(operators), [earlier @ .., last], None)
                    if let [before @ .., comparison @ BinaryOp::Compare(_)] = &operators[..]
                        && let Some(constant) =
                            self.as_constant(*last).filter(|it| it.inline().is_some())
                        && bounds_each(before, *comparison, truth) =>
                {
                    waiting.extend(earlier.iter().map(|&node| Hurdle {
                        node,
                        bound: Some((*comparison, constant)),
                        truth,
                    }));
                }
                (Op::Chain(operators), operands, Some((comparison, _)))
                    if bounds_each(operators, comparison, truth) =>
                {
                    waiting.extend(operands.iter().map(|&node| part(node, truth)));
                }
                _ => found.push(hurdle),
            }
        }
        found
    }
}

/// Whether the result of `operators` compares with the given truth just when each of their operands does.
fn bounds_each(operators: &[BinaryOp], comparison: BinaryOp, truth: bool) -> bool {
    let extreme = match (comparison, truth) {
        (BinaryOp::Compare(Comparison::Less | Comparison::AtMost), true)
        | (BinaryOp::Compare(Comparison::Greater | Comparison::AtLeast), false) => BinaryOp::Max,
        (BinaryOp::Compare(Comparison::Equal | Comparison::Unequal), _) => return operators.is_empty(),
        _ => BinaryOp::Min,
    };
    operators.iter().all(|&operator| operator == extreme)
}
