//! Finds the loops whose passes may come in any order, because they only accumulate.

use super::numeric::Numeric;
use super::{Id, Op, Plan, Variable};
use crate::odds::atom::Atom;
use crate::odds::query::Demand;
use crate::value::BinaryOp;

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
        let (mut way, mut waiting) = (None, vec![body]);
        while let Some(id) = waiting.pop() {
            let node = &self[id];
            match &node.op {
                _ if !node.touches.contains(&variable) => continue,
                Op::Set(own) if *own == variable => {
                    let Some(own) = self.accumulation(id, variable, numeric) else { return false };
                    if *way.get_or_insert(own) != own {
                        return false;
                    }
                    continue;
                }
                Op::Get(_) | Op::Call { .. } | Op::Statistic(_) => return false,
                Op::Split(own, _) if *own == variable => return false,
                Op::For(details) if details.bound.contains(&variable) => return false,
                _ => waiting.extend_from_slice(&node.operands),
            }
        }
        true
    }

    fn accumulation(&self, assignment: Id, variable: Variable, numeric: &Numeric) -> Option<Accumulation> {
        let value = self[assignment].operands[0];
        if let Some(constant) = self.as_constant(value) {
            return Some(Accumulation::Flag(constant));
        }
        let Op::Chain(operators) = &self[value].op else { return None };
        let mut reads = self[value].operands.iter().filter(|&&term| self[term].touches.contains(&variable));
        let is_read_once = self.as_variable(*reads.next()?).is_some() && reads.next().is_none();
        let operator = match operators[0] {
            extreme @ (BinaryOp::Min | BinaryOp::Max) => {
                operators.iter().all(|&it| it == extreme).then_some(extreme)?
            }
            // A sum of texts, or of numbers near overflow, depends on its order.
            _ => self.as_update(assignment).filter(|_| numeric.has(value)).map(|_| BinaryOp::Add)?,
        };
        (is_read_once && self[assignment].demand == Demand::Nothing).then_some(Accumulation::By(operator))
    }
}
