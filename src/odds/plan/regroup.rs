//! Reorders long sums, so that the terms which read one variable stand together.
//!
//! In `($a > 3) + ($b > 3) + ($a == 6) + ($b == 6)` each variable can then be rolled by itself.

use super::{Id, Op, Plan, Variables, is_sum};
use crate::odds::atom::{Atom, Atoms};
use crate::value::BinaryOp;

/// Longer sums are left as they are, since grouping takes the square of their length.
const MOST_TERMS: usize = 1_000;

impl Plan {
    pub(super) fn regroup_sums(&mut self, atoms: &Atoms) -> bool {
        atoms.sums_are_safe() && self.rewrite(&mut Self::regroup)
    }

    fn regroup(&mut self, id: Id) -> bool {
        let (node, site) = (&self[id], self[id].site);
        let Op::Chain(operators) = &node.op else { return false };
        if !is_sum(operators)
            || !node.writes.is_empty()
            || node.touches.len() < 3
            || operators.len() > MOST_TERMS
        {
            return false;
        }
        let mut groups: Vec<(Variables, Vec<(BinaryOp, Id)>)> = Vec::new();
        for (operator, term) in self.terms(id) {
            let mut own = (self[term].touches.clone(), Vec::new());
            for (variables, terms) in
                groups.extract_if(.., |(read, _)| read.iter().any(|it| self[term].touches.contains(it)))
            {
                own.0.extend(variables);
                own.1.extend(terms);
            }
            own.1.push((operator, term));
            groups.push(own);
        }
        if groups.iter().filter(|(_, terms)| terms.len() > 1).count() < 2 {
            return false;
        }
        let sum = |(_, terms): (_, Vec<_>)| {
            let (operators, terms): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
            let operands = [vec![self.constant(Atom::ZERO, site)], terms].concat();
            self.add(Op::Chain(operators), &operands, site)
        };
        let sums: Vec<_> = groups.into_iter().map(sum).collect();
        (self[id].op, self[id].operands) = (Op::Chain(vec![BinaryOp::Add; sums.len() - 1]), sums.into());
        true
    }
}
