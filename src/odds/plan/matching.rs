//! Recognises the simple forms that the passes look for, such as a constant or an update.

use super::{Id, ListReading, Loop, Op, Plan, Variable, in_turn, is_sum};
use crate::odds::atom::{Atom, Atoms};
use crate::pool::Modifier;
use crate::value::{BinaryOp, Comparison, Test, UnaryOp};

impl Plan {
    pub(in crate::odds) fn as_loop(&self, id: Id) -> Option<&Loop> {
        match &self[id].op {
            Op::Loop(details) => Some(details),
            _ => None,
        }
    }

    pub(super) fn as_constant(&self, id: Id) -> Option<Atom> {
        if let Op::Constant(atom) = self[id].op { Some(atom) } else { None }
    }

    pub(super) fn as_constants(&self, ids: &[Id]) -> Option<Vec<Atom>> {
        ids.iter().map(|&id| self.as_constant(id)).collect()
    }

    pub(super) fn as_variable(&self, id: Id) -> Option<Variable> {
        if let Op::Get(variable) = self[id].op { Some(variable) } else { None }
    }

    /// For the verb `reroll` with constant targets: its test.
    pub(super) fn as_reroll(&self, id: Id, atoms: &Atoms) -> Option<Test> {
        let Op::Modify(Modifier::RerollInPlace(test)) = &self[id].op else { return None };
        test.try_map(&mut in_turn(atoms, &self.as_constants(&self[id].operands[1..])?)).ok()
    }

    /// For a slice of a named list between constant positions: the list, and those positions.
    pub(super) fn as_fixed_slice(&self, id: Id) -> Option<(Variable, i64, i64)> {
        let (Op::Modify(Modifier::Slice(..)), &[list, from, to]) = (&self[id].op, &*self[id].operands) else {
            return None;
        };
        Some((self.as_variable(list)?, self.as_constant(from)?.small()?, self.as_constant(to)?.small()?))
    }

    /// For an element of a named list at a constant position: the list, and that position.
    pub(super) fn as_fixed_element(&self, id: Id, atoms: &Atoms) -> Option<(Variable, i64)> {
        let position = match self[id].op {
            Op::Read(ListReading::Known(query)) => atoms.query(query).position()?,
            Op::Read(ListReading::Element) => self.as_constant(self[id].operands[1])?.small()?,
            _ => return None,
        };
        Some((self.as_variable(self[id].operands[0])?, position))
    }

    /// The operands of a sequence; any other node as a sequence of one.
    pub(super) fn statements<'a>(&'a self, id: &'a Id) -> &'a [Id] {
        if matches!(self[*id].op, Op::Sequence) { &self[*id].operands } else { std::slice::from_ref(id) }
    }

    /// A node, then each that hands it its value through an assignment or a sequence.
    pub(super) fn path_to_result(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| {
            self[id].operands.last().copied().filter(|_| matches!(self[id].op, Op::Set(_) | Op::Sequence))
        })
    }

    /// For `x = x + a - b` or `x = a + x`: the variable, and the node that reads its old value.
    pub(super) fn as_update(&self, id: Id) -> Option<(Variable, Id)> {
        let Op::Set(variable) = self[id].op else { return None };
        Some((variable, self.term_that_reads(self[id].operands[0], variable)?))
    }

    /// Each operand of a chain, with the operator before it. The first counts as added.
    pub(super) fn terms(&self, id: Id) -> impl Iterator<Item = (BinaryOp, Id)> {
        let operators = if let Op::Chain(operators) = &self[id].op { &operators[..] } else { &[] };
        [BinaryOp::Add].into_iter().chain(operators.iter().copied()).zip(self[id].operands.iter().copied())
    }

    /// If `id` is a sum, a term that is added and is just `variable`.
    pub(super) fn term_that_reads(&self, id: Id, variable: Variable) -> Option<Id> {
        matches!(&self[id].op, Op::Chain(operators) if is_sum(operators)).then_some(())?;
        let mut added = self.terms(id).filter(|&(sign, _)| sign == BinaryOp::Add).map(|(_, term)| term);
        added.find(|&term| self.as_variable(term) == Some(variable))
    }

    /// For `not x`, and for `x` as a condition: `x`, and whether it is negated.
    pub(in crate::odds) fn as_truth_test(&self, id: Id) -> Option<(Id, bool)> {
        match (&self[id].op, &*self[id].operands) {
            (Op::Unary(operator @ (UnaryOp::Not | UnaryOp::IsTrue)), &[tested]) => {
                Some((tested, *operator == UnaryOp::Not))
            }
            (Op::If, &[tested, then, otherwise]) => {
                match [self.as_constant(then)?, self.as_constant(otherwise)?] {
                    [Atom::TRUE, Atom::FALSE] => Some((tested, false)),
                    [Atom::FALSE, Atom::TRUE] => Some((tested, true)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// For a comparison with a whole number: which operand is compared, how, and with what.
    pub(super) fn as_test(&self, id: Id) -> Option<(usize, Comparison, i64)> {
        let (Op::Chain(operators), &[left, right]) = (&self[id].op, &*self[id].operands) else {
            return None;
        };
        let (BinaryOp::Compare(comparison) | BinaryOp::Match(comparison)) = operators[0] else { return None };
        let whole = |id| self.as_constant(id).and_then(Atom::small);
        whole(right)
            .map(|it| (0, comparison, it))
            .or_else(|| whole(left).map(|it| (1, comparison.mirrored(), it)))
    }
}
