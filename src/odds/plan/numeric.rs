//! Which nodes yield only numbers, and which of those cannot fail.

use super::{Id, ListReading, Op, Plan};
use crate::odds::atom::{Atom, Atoms, Element};
use crate::value::BinaryOp;

/// If text is still spreading after this many passes, nothing counts as numeric. Going on could take quadratic time.
const MOST_PASSES: usize = 16;

/// For each node, whether it yields only numbers, truths or lists of them. Nodes added later count as not.
pub(super) struct Numeric(Vec<bool>);

impl Numeric {
    pub(super) fn of(plan: &Plan, atoms: &Atoms) -> Self {
        // Near overflow, a sum depends on the order of its terms.
        let mut numeric = Self(vec![!atoms.has_huge_number(); plan.len()]);
        let mut variables = vec![true; plan.variables];
        plan.arguments().for_each(|it| variables[it.0] = false);
        let mut text_fields = atoms.text_fields().clone();
        // Everything starts as numeric, and text and records spread until they reach nothing new.
        let mut is_spreading = !atoms.are_numeric();
        for _ in 0..MOST_PASSES {
            if !std::mem::take(&mut is_spreading) {
                return numeric;
            }
            for (index, node) in plan.nodes.iter().enumerate() {
                let are_numeric = |operands: &[Id]| operands.iter().all(|&operand| numeric.has(operand));
                let is_numeric = match &node.op {
                    Op::Constant(Atom::UNSET) => true,
                    Op::Constant(atom) => atoms.elements(*atom).is_ok_and(|elements| {
                        let is_plain = |it: &Element| it.kind.is_none() && atoms.is_number_or_truth(it.value);
                        elements.iter().all(is_plain)
                    }),
                    Op::Get(variable) => variables[variable.0],
                    Op::Field(name) => {
                        let record = &plan[node.operands[0]];
                        !text_fields.contains(name)
                            || matches!(record.op, Op::Record(_)) && are_numeric(&record.operands)
                    }
                    Op::Sequence => node.operands.last().is_some_and(|&last| numeric.has(last)),
                    Op::Relabel(_, index) => numeric.has(node.operands[*index]),
                    Op::If | Op::Case(_) => are_numeric(&node.operands[1..]),
                    Op::For(details) => {
                        let (lists, body) = node.operands.split_at(node.operands.len() - 1);
                        is_spreading |=
                            !are_numeric(lists) && std::mem::take(&mut variables[details.bound[0].0]);
                        are_numeric(body)
                    }
                    Op::Record(names) => {
                        for (name, _) in
                            names.iter().zip(&node.operands).filter(|&(_, &value)| !numeric.has(value))
                        {
                            is_spreading |= text_fields.insert(name.clone());
                        }
                        false
                    }
                    Op::Choice(choice) => {
                        is_spreading |= !are_numeric(&node.operands[..1])
                            && std::mem::take(&mut variables[choice.variable.0]);
                        are_numeric(&node.operands[1..])
                    }
                    Op::Read(ListReading::Known(query)) | Op::Split(_, ListReading::Known(query), _)
                        if query.only_counts =>
                    {
                        true
                    }
                    Op::Solved(_) | Op::Stack(_) | Op::Call { .. } | Op::Pick => false,
                    Op::Chain(operators) if matches!(operators.last(), Some(BinaryOp::Compare(_))) => true,
                    _ => are_numeric(&node.operands),
                };
                if !is_numeric && std::mem::take(&mut numeric.0[index]) {
                    is_spreading = true;
                    if let Op::Set(variable) = node.op {
                        variables[variable.0] = false;
                    }
                }
            }
        }
        Self(Vec::new())
    }

    pub(super) fn has(&self, id: Id) -> bool {
        self.0.get(id.0) == Some(&true)
    }

    /// Whether a node is arithmetic on variables that has a value for any numbers in them, short of overflow.
    pub(super) fn cannot_fail(&self, plan: &Plan, root: Id) -> bool {
        use BinaryOp::*;
        let always_works = |(operator, &right): (&BinaryOp, &Id)| match operator {
            Add | Subtract | Multiply | Min | Max | Compare(_) | Match(_) => true,
            Divide | FloorDivide | Modulo => plan.as_constant(right).and_then(Atom::small) > Some(0),
            _ => false,
        };
        let is_safe = |id: Id| match &plan[id].op {
            Op::Constant(_) | Op::Get(_) | Op::Unary(_) | Op::If | Op::Case(_) => true,
            Op::Chain(operators) => operators.iter().zip(&plan[id].operands[1..]).all(always_works),
            _ => false,
        };
        plan[root].is_pure() && plan.below(&[root]).into_iter().all(|id| is_safe(id) && self.has(id))
    }
}
