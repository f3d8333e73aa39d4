//! Finds the variables that are only accumulated into. Passes of a loop may then come in any order,
//! and a statement does the same whatever the sum, or the greatest or least value, so far.

use super::numeric::Numeric;
use super::{Id, Op, Plan, Variable, Variables};
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::Demand;
use crate::value::BinaryOp;

/// How many statements are searched for the one that adds to a counter.
const LONGEST_ADDITION: usize = 8;

/// A variable that some code changes only by one operator, which is `Add`, `Min` or `Max`, and does not read otherwise.
#[derive(Clone, Copy, Debug)]
pub(in crate::odds) struct Counter {
    pub(in crate::odds) variable: Variable,
    pub(in crate::odds) operator: BinaryOp,
}

/// A way of changing a variable that gives the same in any order.
#[derive(Clone, Copy, PartialEq)]
enum Accumulation {
    /// `Add`, which stands for subtraction too, `Min` or `Max`.
    By(BinaryOp),
    /// As in `let found = true`.
    Flag(Atom),
}

impl Plan {
    /// Whether `body` changes `variable` in only one such way, and does not read it otherwise.
    pub(super) fn only_accumulates(&self, body: Id, variable: Variable, numeric: &Numeric) -> bool {
        self.way_of_accumulating(body, variable, numeric).is_some()
    }

    /// The first of `variables` that `body` only adds to, or else one that it only raises or only lowers.
    fn counter_among(&self, variables: &Variables, body: Id, numeric: &Numeric) -> Option<Counter> {
        let counter = |&variable| match self.way_of_accumulating(body, variable, numeric)?? {
            Accumulation::By(operator) => Some(Counter { variable, operator }),
            Accumulation::Flag(_) => None,
        };
        variables.iter().filter_map(counter).min_by_key(|counter| counter.operator != BinaryOp::Add)
    }

    /// `Some(None)` if the body does not touch the variable.
    fn way_of_accumulating(
        &self,
        body: Id,
        variable: Variable,
        numeric: &Numeric,
    ) -> Option<Option<Accumulation>> {
        let (mut way, mut waiting) = (None, vec![body]);
        while let Some(id) = waiting.pop() {
            let node = &self[id];
            match &node.op {
                _ if !node.touches.contains(&variable) => continue,
                Op::Set(own) if *own == variable => {
                    let own = self.accumulation(id, variable, numeric)?;
                    if *way.get_or_insert(own) != own {
                        return None;
                    }
                    continue;
                }
                Op::Get(_) | Op::Call { .. } | Op::Statistic(_) | Op::Choice(_) | Op::Pick => return None,
                Op::Split(own, ..) if *own == variable => return None,
                Op::For(details) if details.bound.contains(&variable) => return None,
                _ => waiting.extend_from_slice(&node.operands),
            }
        }
        Some(way)
    }

    fn accumulation(&self, assignment: Id, variable: Variable, numeric: &Numeric) -> Option<Accumulation> {
        let (&value, earlier) = self.statements(&self[assignment].operands[0]).split_last()?;
        if earlier.iter().any(|&statement| self[statement].touches.contains(&variable)) {
            return None;
        }
        if let Some(constant) = self.as_constant(value) {
            return Some(Accumulation::Flag(constant));
        }
        let mut reads = self[value].operands.iter().filter(|&&term| self[term].touches.contains(&variable));
        let is_read_once = self.as_variable(*reads.next()?).is_some() && reads.next().is_none();
        let operator = match &self[value].op {
            Op::Chain(operators) if let extreme @ (BinaryOp::Min | BinaryOp::Max) = operators[0] => {
                operators.iter().all(|&it| it == extreme).then_some(extreme)?
            }
            // A sum of texts, or of numbers near overflow, depends on its order.
            _ => {
                self.term_that_reads(value, variable).filter(|_| numeric.has(value)).map(|_| BinaryOp::Add)?
            }
        };
        (is_read_once && self[assignment].demand == Demand::Nothing).then_some(Accumulation::By(operator))
    }

    /// A counter of a statement that is read later.
    fn counter_of(&self, statement: Id, numeric: &Numeric) -> Option<Counter> {
        let node = &self[statement];
        let is_total = |&output: &Variable| {
            [&node.inputs, &node.outputs].iter().all(|live| live.demand(output) == Some(&Demand::Total))
        };
        self.counter_among(&node.outputs.variables().filter(is_total).collect(), statement, numeric)
    }

    /// Whether a statement reads a named list.
    fn takes_from_pool(&self, statement: Id) -> bool {
        self[statement].inputs.iter().any(|(_, demand)| *demand != Demand::Total)
    }

    fn has_splits(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.op, Op::Split(..)))
    }

    /// Makes one statement of `let n = count 6 $p; $sum += $n * $n`, so that `n` never joins the sum so far.
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn gather_additions(&mut self, atoms: &Atoms) -> bool {
        let Some(numeric) = self.has_splits().then(|| Numeric::of(self, atoms)) else { return false };
        self.rewrite(&mut |plan, id| {
            if !matches!(plan[id].op, Op::Sequence) {
                return false;
            }
            let old = plan[id].operands.clone();
            let (mut waiting, mut new) = (&old[..], Vec::new());
            while let Some(&first) = waiting.first() {
                let length = plan.addition_at_start(waiting, &numeric).filter(|&length| length < old.len());
                let run = waiting.split_off(..length.unwrap_or(1)).unwrap_or_default();
                new.push(if run.len() > 1 { plan.add(Op::Sequence, run, plan[first].site) } else { first });
            }
            plan[id].operands = new.into();
            plan[id].operands.len() < old.len()
        })
    }

    /// How many of `statements` it takes to add to a counter something that depends only on what the first takes from a pool.
    fn addition_at_start(&self, statements: &[Id], numeric: &Numeric) -> Option<usize> {
        let mut written =
            Some(self[statements[0]].writes.to_vec()).filter(|_| self.takes_from_pool(statements[0]))?;
        for (length, &statement) in (2..).zip(&statements[1..]).take(LONGEST_ADDITION) {
            let node = Some(&self[statement]).filter(|node| node.is_certain)?;
            let mut others = node.inputs.variables().filter(|input| !written.contains(input));
            match (others.next(), others.next()) {
                (None, _) => written.extend_from_slice(&node.writes),
                (Some(other), None)
                    if self.counter_of(statement, numeric).is_some_and(|it| it.variable == other) =>
                {
                    return (!self[statements[0]].touches.contains(&other)).then_some(length);
                }
                // A variable that is only updated from the pool, such as the length of a run, joins it anyway.
                (Some(other), None) if node.writes.contains(&other) && !self.takes_from_pool(statement) => {
                    written.extend_from_slice(&node.writes)
                }
                _ => return None,
            }
        }
        None
    }

    /// Marks the statements that take from a pool, and the `for`s, with their counters.
    pub(super) fn find_counters(&mut self, atoms: &Atoms) {
        let has_splits = self.has_splits();
        if !has_splits && !self.nodes.iter().any(|node| matches!(node.op, Op::For(_))) {
            return;
        }
        let numeric = Numeric::of(self, atoms);
        for id in (0..self.len()).map(Id) {
            if has_splits && self[id].demand == Demand::Nothing && self.takes_from_pool(id) {
                self[id].counter = self.counter_of(id, &numeric);
            }
            let counter = self.counter_of_passes(id, &numeric);
            if let Op::For(details) = &mut self[id].op {
                details.counter = counter;
            }
        }
    }

    pub(super) fn counter_of_passes(&self, id: Id, numeric: &Numeric) -> Option<Counter> {
        let (Op::For(details), &[.., body]) = (&self[id].op, &*self[id].operands) else { return None };
        let totals = details
            .carried
            .iter()
            .filter(|&(it, demand)| *demand == Demand::Total && !details.bound.contains(&it));
        self.counter_among(&totals.map(|(it, _)| it).collect(), body, numeric)
    }
}
