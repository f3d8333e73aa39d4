//! Turns a loop over a pool that counts the dice like its own, as `for x in $p do count $x $p end` does, into a loop
//! over faces. That is given the count with each face, so the pool need not be listed.

use super::numeric::Numeric;
use super::{Id, ListReading, Op, Plan, Variable};
use crate::odds::atom::Atoms;
use crate::odds::query::{ListChange, QueryId};
use crate::pool::{Pairing, Step};
use crate::value::{BinaryOp, Comparison, End, UnaryOp};

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn loop_over_faces(&mut self, atoms: &Atoms) -> bool {
        self.rewrite(&mut |plan, id| plan.bind_count(id, atoms).is_some())
    }

    fn bind_count(&mut self, id: Id, atoms: &Atoms) -> Option<()> {
        let (Op::For(details), &[list, body]) = (&self[id].op, &*self[id].operands) else { return None };
        let is_unique = matches!(self[list].op, Op::View(ListChange::Step(Step::FirstOfEach)));
        let whole = if is_unique { self[list].operands[0] } else { list };
        let (pool, face) = (self.as_variable(whole)?, details.bound[0]);
        (details.is_by_element() && !self[list].demand.needs_order()).then_some(())?;
        let mut counts = self.touching(body, pool);
        counts.retain(|&node| self.as_count(node) == Some([pool, face]));
        let is_changed = |variable| self.changes_within(body, variable);
        if counts.is_empty() || is_changed(pool) || is_changed(face) || !Numeric::of(self, atoms).has(whole) {
            return None;
        }
        // A pool that a `while` carries is listed anyway, and its faces may be peers only while their order is not seen.
        let carries = |node| {
            self.as_loop(node)
                .is_some_and(|it| it.live_before.iter().any(|live| live.position(pool).is_some()))
        };
        self.all_touching(pool).all(|node| !carries(node)).then_some(())?;
        let count = self.variable();
        for node in counts {
            let operands = [face, count].map(|variable| self.get(variable, self[node].site));
            if matches!(self[node].op, Op::Read(_)) {
                self.make_leaf(node, Op::Get(count));
            } else {
                self[node].op = Op::Chain(vec![BinaryOp::Multiply]);
                self[node].operands = operands.into();
            }
        }
        self.derive_all_effects(body);
        self[id].operands[0] = whole;
        let Op::For(details) = &mut self[id].op else { return None };
        details.bound.push(count);
        (details.faces_from, details.repeats_faces) = (Some(End::Lowest), !is_unique);
        Some(())
    }

    /// For `count $x $p`, and for the `size` or the `sum` of `keep $x $p`: `p` and `x`.
    fn as_count(&self, id: Id) -> Option<[Variable; 2]> {
        let first = &self[*self[id].operands.first()?];
        let operands = match (&self[id].op, &first.op) {
            (Op::Read(reading @ ListReading::Tally(filters, _)), _)
                if filters.is_empty() && reading.comparison() == Some(Comparison::Equal) =>
            {
                &self[id].operands
            }
            (
                Op::Read(ListReading::Known(QueryId::SIZE)) | Op::Unary(UnaryOp::Total),
                Op::Pair(Pairing::KeepFaces),
            ) => &first.operands,
            _ => return None,
        };
        Some([self.as_variable(operands[0])?, self.as_variable(operands[1])?])
    }
}
