//! Finds the pools that a loop goes through in one direction, as `$pack[$n]`, `$pack[1..$n]` and `count $n $pool` do
//! while `n` only grows. What the loop has passed can then be forgotten, as it is with a deck.

use std::mem::{Discriminant, discriminant};

use super::{Id, ListReading, Op, Plan, Variable};
use crate::odds::atom::Atom;
use crate::pool::Modifier;
use crate::value::{BinaryOp, Comparison, End, UnaryOp};

/// How and where a node reads a pool: at a multiple of a variable plus a constant.
struct Cursor {
    reading: Discriminant<ListReading>,
    variable: Variable,
    /// At least 1.
    factor: i64,
    offset: i64,
}

impl Plan {
    /// Marks the splits of `pool` in the loop `id`, if all that still reads it does so at one cursor that never turns back.
    pub(super) fn mark_cursor(&mut self, id: Id, pool: Variable) -> Option<()> {
        let within = self.below(&[id]);
        let later = if self[id].after.position(pool).is_some() {
            self.below(&self.statements_after(id)?)
        } else {
            Vec::new()
        };
        let nodes = || within.iter().chain(&later).copied();
        let splits = Vec::from_iter(within.iter().copied().filter(|&it| self.changes_itself(it, pool)));
        let cursor = self.cursor(*splits.first()?)?;
        let direction = |change: Id| {
            let (variable, factor, step) =
                self.as_update(change).and_then(|_| self.as_linear(self[change].operands[0]))?;
            ((variable, factor) == (cursor.variable, 1)).then_some(if step < 0 {
                End::Highest
            } else {
                End::Lowest
            })
        };
        let mut moves = nodes().filter(|&it| self.changes_itself(it, cursor.variable));
        let first = direction(moves.next()?)?;
        let is_one_way = moves.all(|change| direction(change) == Some(first));
        // Only elements may be read side by side, as in `$p[$n] == $p[$n + 1]`.
        let may_differ = cursor.reading == discriminant(&ListReading::Element);
        let offset_of = |node: Id| {
            let own = self.cursor(node).filter(|it| {
                (it.reading, it.variable, it.factor) == (cursor.reading, cursor.variable, cursor.factor)
            })?;
            (may_differ || own.offset == cursor.offset).then_some(own.offset)
        };
        let readings = Vec::from_iter(nodes().filter(|&node| offset_of(node).is_some()));
        let is_other_use = |node: Id| match self[node].op {
            Op::Get(variable) => variable == pool && readings.iter().all(|&it| self[it].operands[0] != node),
            Op::Call { .. } => self[node].touches.contains(&pool),
            _ => self.changes_itself(node, pool) && !readings.contains(&node),
        };
        if is_one_way && !nodes().any(is_other_use) {
            let least = readings.iter().filter_map(|&it| offset_of(it)).min()?;
            let leads =
                Vec::from_iter(splits.into_iter().filter_map(|it| Some((it, offset_of(it)? - least))));
            leads.into_iter().for_each(|(split, lead)| self[split].moves_from = Some((first, lead)));
        }
        Some(())
    }

    /// The statements that run after `id`, if only sequences and assignments lie between it and the question.
    fn statements_after(&self, id: Id) -> Option<Vec<Id>> {
        let mut waiting = vec![self.root];
        while let Some(next) = waiting.pop() {
            match self[next].op {
                _ if next == id => return Some(waiting),
                Op::Sequence | Op::Set(_) => waiting.extend(self[next].operands.iter().rev()),
                _ => {}
            }
        }
        None
    }

    fn cursor(&self, id: Id) -> Option<Cursor> {
        let reading = match &self[id].op {
            Op::Split(_, reading, _) | Op::Read(reading) => reading,
            Op::Modify(Modifier::Slice(..)) if !self[id].demand.needs_order() => &ListReading::Slice,
            _ => return None,
        };
        let place = match (reading, &self[id].operands[1..]) {
            (ListReading::Element, &[position]) => position,
            (ListReading::Slice, &[from, to]) if self.as_constant(from) == Some(Atom::whole(1)) => to,
            // What has been passed counts as one face, which a filter might treat otherwise than those that it stands for.
            (ListReading::Tally(filters, _), &[face])
                if filters.is_empty() || reading.comparison() == Some(Comparison::Equal) =>
            {
                reading.comparison().and(Some(face))?
            }
            _ => return None,
        };
        let (variable, factor, offset) = self.as_linear(place)?;
        Some(Cursor { reading: discriminant(reading), variable, factor, offset })
    }

    /// A node as a variable, times a positive whole number, plus another.
    fn as_linear(&self, id: Id) -> Option<(Variable, i64, i64)> {
        let is_constant = |it: Id| self.as_constant(it).is_some();
        let number = |it: Id| self.as_constant(it)?.small();
        let mut terms = Vec::from_iter(self.terms(id));
        match self[id].op {
            Op::Get(variable) => return Some((variable, 1, 0)),
            Op::Unary(UnaryOp::Total) => return Some((self.as_variable(self[id].operands[0])?, 1, 0)),
            // In `7 + $n` and `2 * $n` the order does not matter.
            Op::Chain(_)
                if is_constant(terms[0].1) && matches!(terms[1].0, BinaryOp::Add | BinaryOp::Multiply) =>
            {
                (terms[0].1, terms[1].1) = (terms[1].1, terms[0].1)
            }
            Op::Chain(_) => {}
            _ => return None,
        }
        terms[1..].iter().try_fold(
            self.as_linear(terms[0].1)?,
            |(variable, factor, offset), &(operator, term)| {
                let number = number(term)?;
                Some(match operator {
                    BinaryOp::Add => (variable, factor, offset.checked_add(number)?),
                    BinaryOp::Subtract => (variable, factor, offset.checked_sub(number)?),
                    BinaryOp::Multiply if number > 0 => {
                        (variable, factor.checked_mul(number)?, offset.checked_mul(number)?)
                    }
                    _ => return None,
                })
            },
        )
    }
}
