//! Takes several reductions over the same names in step, one name at a time.
//!
//! `max($a, $b, $c) - min($a, $b, $c)`, as written, needs every way that the three can fall together.
//! With a running maximum and a running minimum, each name is forgotten before the next is rolled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Hoisted, Numeric};
use crate::odds::atom::Atom;
use crate::odds::plan::{Id, Node, Op, Plan, Variable, Variables};
use crate::odds::query::Demand;
use crate::value::{BinaryOp, UnaryOp};

/// With fewer names than this, there is nothing to forget early.
const FEWEST_NAMES: usize = 3;
/// A term that reads more names than this is searched for reductions of its own.
const MOST_NAMES_IN_TERM: usize = 3;

/// A sum, a maximum, a minimum, or a run of `and` or of `or`: its terms can be taken in any order.
struct Reduction {
    id: Id,
    /// The terms that can be moved, each with the operator that takes it in.
    terms: Vec<(BinaryOp, Id)>,
    /// The operands that stay. For a run of conditions, what follows it.
    others: Vec<(BinaryOp, Id)>,
}

pub(super) fn may_join_variables(node: &Node) -> bool {
    matches!(node.op, Op::Chain(_) | Op::If) && node.touches.len() >= FEWEST_NAMES
}

/// For each variable, the roll that it follows from: after `let bonus = $str // 2`, both have `str`.
/// This only guides the order of the work, so a wrong guess changes no result.
pub(super) struct Origins(Vec<Variable>);

impl Origins {
    pub(super) fn of(plan: &Plan) -> Self {
        let mut origins: Vec<_> = (0..plan.variables).map(Variable).collect();
        for node in &plan.nodes {
            if let Op::Set(variable) = node.op
                && let value = &plan[node.operands[0]]
                && let [only] = *value.touches
                && value.is_pure()
            {
                origins[variable.0] = origins[only.0];
            }
        }
        Self(origins)
    }

    fn get(&self, name: Variable) -> Variable {
        self.0.get(name.0).copied().unwrap_or(name)
    }
}

impl Plan {
    /// Moves reductions out of `statements`, if the first of them has one whose rolls are read again.
    pub(super) fn interleave(
        &mut self,
        statements: &[Id],
        numeric: &Numeric,
        origins: &Origins,
    ) -> Option<Hoisted> {
        let names = self
            .reductions(&statements[..1], numeric, |_| true)
            .iter()
            .map(|reduction| self.names_read_again(reduction, statements, origins))
            .find(|names| names.len() >= FEWEST_NAMES)?;
        // These would be rolled together anyway, so running totals of them alone can have no more states.
        let statements = self.while_unchanged(statements, &names);
        let reductions = self.reductions(statements, numeric, |name| names.binary_search(name).is_ok());
        let order = self.order_of_finished_rolls(statements, &reductions, origins);
        if order.len() < FEWEST_NAMES {
            return None;
        }

        let mut steps = Vec::new();
        for (index, reduction) in reductions.iter().enumerate() {
            for &(operator, term) in &reduction.terms {
                let place = self[term].touches.iter().filter_map(|&name| order.get(&origins.get(name))).max();
                steps.push((*place.unwrap_or(&order.len()), index, operator, term));
            }
        }
        // They are in the order of their reductions already.
        steps.sort_by_cached_key(|&(place, ..)| place);
        let mut totals = vec![None; reductions.len()];
        let step = |(_, index, operator, term)| self.take_in(&mut totals[index], operator, term);
        let statements = steps.into_iter().map(step).collect();
        for (reduction, total) in reductions.iter().zip(totals) {
            self.read_total(reduction, total?);
        }
        Some(Hoisted { statements, changed: reductions.iter().map(|it| it.id).collect() })
    }

    /// The names in a reduction whose rolls are read again. If that is through another name, as `bonus`
    /// reads the roll of `str`, both are given.
    fn names_read_again(&self, reduction: &Reduction, statements: &[Id], origins: &Origins) -> Variables {
        let terms = || reduction.terms.iter().map(|&(_, term)| &self[term]);
        let own: FxHashMap<_, _> =
            terms().flat_map(|term| &term.touches).map(|&name| (origins.get(name), name)).collect();
        let mut names: Variables = terms().flat_map(Node::read_again).collect();
        let mut written = FxHashSet::default();
        for statement in statements.iter().map(|&statement| &self[statement]) {
            written.extend(statement.writes.iter().copied());
            for &other in statement.touches.iter().filter(|&other| !written.contains(other)) {
                if let Some(&name) = own.get(&origins.get(other)).filter(|&&name| name != other) {
                    names.extend([name, other]);
                }
            }
        }
        names.sort();
        names.dedup();
        names
    }

    /// The reductions with two or more terms that read only the totals of names which `may_move`.
    fn reductions(
        &self,
        statements: &[Id],
        numeric: &Numeric,
        may_move: impl Fn(&Variable) -> bool,
    ) -> Vec<Reduction> {
        let mut found = Vec::new();
        self.search(statements, |id| {
            if self[id].touches.len() < FEWEST_NAMES {
                return Vec::new();
            }
            let most = MOST_NAMES_IN_TERM.min(self[id].touches.len() / 2);
            let is_term = |term: Id| {
                let Node { touches, inputs, .. } = &self[term];
                (1..=most).contains(&touches.len())
                    && touches.iter().all(|it| may_move(it) && inputs.demand(*it) == Some(&Demand::Total))
                    && numeric.cannot_fail(self, term)
            };
            let reduction = match &self[id].op {
                Op::Chain(operators) if numeric.has(id) => self.as_arithmetic(id, operators, is_term),
                Op::If => self.as_conditions(id, is_term),
                _ => None,
            };
            let Some(reduction) = reduction.filter(|it| it.terms.len() > 1) else {
                return self[id].run_once().to_vec();
            };
            let others = reduction.others.iter().map(|&(_, other)| other).collect();
            found.push(reduction);
            others
        });
        found
    }

    fn as_arithmetic(
        &self,
        id: Id,
        operators: &[BinaryOp],
        is_term: impl Fn(Id) -> bool,
    ) -> Option<Reduction> {
        let family =
            |&operator: &BinaryOp| if operator == BinaryOp::Subtract { BinaryOp::Add } else { operator };
        let first = family(operators.first()?);
        let commutes = matches!(first, BinaryOp::Add | BinaryOp::Min | BinaryOp::Max)
            && operators.iter().all(|operator| family(operator) == first);
        let operands = [first].into_iter().chain(operators.iter().copied()).zip(self[id].operands.clone());
        let (terms, others) = commutes.then(|| operands.partition(|&(_, operand)| is_term(operand)))?;
        Some(Reduction { id, terms, others })
    }

    /// `and` and `or` are nested `If`s, each of which gives the same constant if its condition holds.
    fn as_conditions(&self, id: Id, is_term: impl Fn(Id) -> bool) -> Option<Reduction> {
        let result = self.as_constant(self[id].operands[1])?;
        let (mut terms, mut rest) = (Vec::new(), id);
        while let (Op::If, &[condition, then, otherwise]) = (&self[rest].op, &*self[rest].operands)
            && self.as_constant(then) == Some(result)
            && is_term(condition)
        {
            terms.push((BinaryOp::BitOr, condition));
            rest = otherwise;
        }
        Some(Reduction { id, terms, others: vec![(BinaryOp::BitOr, rest)] })
    }

    /// Numbers the origins of the names that nothing but the terms of `reductions` will read, in the order written.
    fn order_of_finished_rolls(
        &self,
        statements: &[Id],
        reductions: &[Reduction],
        origins: &Origins,
    ) -> FxHashMap<Variable, usize> {
        let terms = reductions.iter().flat_map(|it| &it.terms).map(|&(_, term)| term);
        let all_terms: FxHashSet<_> = terms.clone().collect();
        let mut is_needed = FxHashMap::default();
        for &statement in statements {
            let node = &self[statement];
            is_needed.extend(node.touches.iter().map(|&name| (name, node.after.position(name).is_some())));
        }
        self.search(statements, |id| {
            if all_terms.contains(&id) {
                return Vec::new();
            }
            is_needed.extend(self.as_variable(id).map(|name| (name, true)));
            self[id].operands.to_vec()
        });
        let mut order = FxHashMap::default();
        for &name in terms.flat_map(|term| &self[term].touches) {
            if is_needed.get(&name) == Some(&false) {
                let next = order.len();
                order.entry(origins.get(name)).or_insert(next);
            }
        }
        order
    }

    /// The statement that takes one term into a running total, which it starts if there is none.
    fn take_in(&mut self, total: &mut Option<Variable>, operator: BinaryOp, mut term: Id) -> Id {
        let site = self[term].site;
        if operator == BinaryOp::BitOr {
            term = self.add(Op::Unary(UnaryOp::IsTrue), &[term], site);
        }
        let so_far = match *total {
            Some(total) => Some(self.get(total, site)),
            None => (operator == BinaryOp::Subtract).then(|| self.constant(Atom::ZERO, site)),
        };
        let value = so_far.map_or(term, |so_far| self.binary(operator, &[so_far, term], site));
        let total = *total.get_or_insert_with(|| self.variable());
        self.assign(total, value)
    }

    /// Puts the running total in the place of a reduction's terms.
    fn read_total(&mut self, Reduction { id, others, .. }: &Reduction, total: Variable) {
        let first = self.get(total, self[*id].site);
        let (operators, others): (Vec<_>, Vec<_>) = others.iter().copied().unzip();
        let node = &mut self[*id];
        match node.op {
            Op::If => node.operands = [first, node.operands[1], others[0]][..].into(),
            _ if others.is_empty() => (node.op, node.operands) = (Op::Get(total), Default::default()),
            _ => (node.op, node.operands) = (Op::Chain(operators), [vec![first], others].concat().into()),
        }
    }
}
