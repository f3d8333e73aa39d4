//! Finds the values that are single: never a list, or always a list of one. The total of such a value is a face.

use super::{Id, ListReading, Op, Plan};
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::meter::Meter;
use crate::pool::Modifier;

/// For each node and each variable, whether it is single.
pub(super) struct Singles {
    pub(super) nodes: Vec<bool>,
    pub(super) variables: Vec<bool>,
}

impl Plan {
    pub(super) fn singles(&self, atoms: &Atoms, meter: &mut Meter<'_>) -> Result<Singles> {
        let (mut nodes, mut variables) = (vec![true; self.len()], vec![true; self.variables]);
        self.arguments().for_each(|it| variables[it.0] = false);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            meter.spend(self.len() as u64 / 4)?;
            for (index, node) in self.nodes.iter().enumerate() {
                let are_single = |operands: &[Id]| operands.iter().all(|operand| nodes[operand.0]);
                let is_single = match &node.op {
                    &Op::Constant(atom) => {
                        !atoms.is_list(atom) || atoms.elements(atom).is_ok_and(|it| it.len() == 1)
                    }
                    Op::Get(variable) => variables[variable.0],
                    Op::Set(_) | Op::Sequence | Op::Attempt => {
                        are_single(&node.operands[node.operands.len() - 1..])
                    }
                    Op::If | Op::Case(_) | Op::Choice(_) => are_single(&node.operands[1..]),
                    Op::Modify(Modifier::Draw(_)) | Op::Split(_, ListReading::Deal, _) => {
                        self.as_constant(node.operands[1]) == Some(Atom::whole(1))
                    }
                    Op::Dice(..) => self.as_constant(node.operands[0]) == Some(Atom::whole(1)),
                    Op::Split(_, reading, _) => {
                        matches!(
                            reading,
                            ListReading::Known(_) | ListReading::Tally(..) | ListReading::Element
                        )
                    }
                    Op::Totals => node.operands.len() == 1,
                    op => matches!(
                        op,
                        Op::Unary(_)
                            | Op::Chain(_)
                            | Op::Field(_)
                            | Op::Record(_)
                            | Op::Read(_)
                            | Op::Fail(_)
                    ),
                };
                let plural = match &node.op {
                    Op::Set(variable) if !is_single => Some(variable),
                    Op::Split(variable, ListReading::Deal, _) => Some(variable),
                    Op::For(details) if details.is_subsets => details.bound.first(),
                    Op::Choice(choice) if choice.is_subsets => Some(&choice.variable),
                    _ => None,
                };
                has_changed |= plural.is_some_and(|variable| std::mem::take(&mut variables[variable.0]));
                has_changed |= !is_single && std::mem::take(&mut nodes[index]);
            }
        }
        Ok(Singles { nodes, variables })
    }
}
