//! A lower bound on a number, which shows that an amount of damage never heals.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::{Id, ListReading, Op, Plan, Variable};
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::{ListChange, Reader};
use crate::pool::{Measure, Modifier, Sides};
use crate::value::{BinaryOp, UnaryOp};

/// An amount is followed through so many operators and names.
const DEEPEST: usize = 32;

struct Bounds<'a> {
    plan: &'a Plan,
    atoms: &'a Atoms,
    /// For each variable that has been met, the bound on all its values. It has none while that is being found.
    variables: FxHashMap<Variable, Option<i64>>,
    /// Whether no element of a list may be below 0, which a test of its total does not show.
    is_of_elements: bool,
}

impl Plan {
    /// Whether an amount is certainly a number that is not below 0.
    pub(super) fn is_never_negative(&self, id: Id, atoms: &Atoms) -> bool {
        Bounds { plan: self, atoms, variables: FxHashMap::default(), is_of_elements: false }.least(id, 0)
            >= Some(0)
    }
}

impl Bounds<'_> {
    /// A bound on the total of a node. What may be no number has none.
    fn least(&mut self, id: Id, depth: usize) -> Option<i64> {
        let (plan, depth) = (self.plan, Some(depth + 1).filter(|&it| it < DEEPEST)?);
        let operands = &plan[id].operands;
        match &plan[id].op {
            Op::Constant(atom) => atom.small(),
            Op::Dice(Sides::Numbered(_), 0..) => {
                let has_no_blank = self.least(operands[1], depth) >= Some(1);
                Some(self.least(operands[0], depth).filter(|_| has_no_blank).unwrap_or(0).max(0))
            }
            Op::Unary(UnaryOp::Total) => self.least(operands[0], depth),
            Op::Modify(Modifier::Select(..) | Modifier::Explode(..)) => self.of_part(operands[0], depth),
            Op::If | Op::Case(_) => (1..operands.len())
                .map(|arm| self.of_guarded_arm(id, arm).or_else(|| self.least(operands[arm], depth)))
                .min()?,
            Op::Sequence | Op::Set(_) => self.least(plan.path_to_result(id).last()?, depth),
            Op::Read(ListReading::Known(query)) => match &self.atoms.query(*query).reader {
                Reader::Tally(tally) => (query.only_counts && tally.failure.is_none()).then_some(0),
                Reader::Measure(Measure::Sum | Measure::Extreme(_)) => {
                    self.atoms.query(*query).changes.iter().all(ListChange::leaves_a_window).then_some(())?;
                    self.of_part(operands[0], depth)
                }
                _ => None,
            },
            Op::Chain(operators) if matches!(operators.last(), Some(BinaryOp::Compare(_))) => Some(0),
            Op::Chain(_) => {
                // A `max` has a bound even if the terms before it have none.
                let mut least = Some(0);
                for (operator, term) in plan.terms(id) {
                    least = self.of_operation(least, operator, term, depth);
                }
                least
            }
            &Op::Get(variable) => self.of_variable(variable, depth),
            _ => None,
        }
    }

    /// Of some of the elements of a list.
    fn of_part(&mut self, list: Id, depth: usize) -> Option<i64> {
        let mut own = Self { variables: FxHashMap::default(), is_of_elements: true, ..*self };
        let bounds = if self.is_of_elements { self } else { &mut own };
        (bounds.least(list, depth)? >= 0).then_some(0)
    }

    fn of_operation(&mut self, left: Option<i64>, operator: BinaryOp, term: Id, depth: usize) -> Option<i64> {
        let right = self.least(term, depth);
        match operator {
            BinaryOp::Add => left?.checked_add(right?),
            BinaryOp::Subtract => left?.checked_sub(self.plan.as_constant(term)?.small()?),
            BinaryOp::Max => left.max(right),
            BinaryOp::Min => left.min(right),
            BinaryOp::Multiply | BinaryOp::FloorDivide => (left.min(right)? >= 0).then_some(0),
            _ => None,
        }
    }

    /// Of an arm that gives the variable which its condition has just tested, as the `else` of
    /// `if $damage < 0 then 0 else $damage end` does.
    fn of_guarded_arm(&self, id: Id, arm: usize) -> Option<i64> {
        let (plan, operands) = (self.plan, &self.plan[id].operands);
        (matches!(plan[id].op, Op::If) && !self.is_of_elements).then_some(())?;
        let (side, comparison, target) = plan.as_test(operands[0])?;
        let tested = plan.as_variable(plan[operands[0]].operands[side])?;
        let is_kept = |node: Id| match plan[node].op {
            Op::Set(_) if plan.as_variable(plan[node].operands[0]) == Some(tested) => true,
            _ => !plan.changes_itself(node, tested),
        };
        let gives_it = plan.as_variable(plan.path_to_result(operands[arm]).last()?) == Some(tested)
            && plan.touching(operands[arm], tested).into_iter().all(is_kept);
        (gives_it && comparison.accepts(Ordering::Less) != (arm == 1)).then_some(target)
    }

    fn of_variable(&mut self, variable: Variable, depth: usize) -> Option<i64> {
        let plan = self.plan;
        if plan.is_set_outside(variable) || self.variables.contains_key(&variable) {
            return *self.variables.get(&variable)?;
        }
        self.variables.insert(variable, None);
        let changes = plan.all_touching(variable).filter(|&it| plan.changes_itself(it, variable));
        // A variable starts unset, and is never read so.
        let least = changes
            .filter(|&it| plan[it].operands.first().and_then(|&it| plan.as_constant(it)) != Some(Atom::UNSET))
            .map(|it| self.least(it, depth).filter(|_| matches!(plan[it].op, Op::Set(_))))
            .min()?;
        self.variables.insert(variable, least);
        least
    }
}
