//! Linking `adv`, `dis` and `crit`, which change the dice terms below them.

use super::{Frame, Linker};
use crate::error::Result;
use crate::ir::{Boost, NodeId, Pool, Targets};
use crate::odds::atom::Atom;
use crate::odds::plan::{Id, Site};
use crate::pool::{Modifier, Sides};
use crate::value::{BinaryOp, Comparison, ReadAs, Selection};

impl Linker<'_, '_> {
    pub(super) fn boosted(&mut self, frame: &Frame, boost: Boost, body: NodeId, site: Site) -> Result<Id> {
        let boosts = self.boosts;
        let outside = std::mem::take(&mut self.boosted);
        self.boosts = boosts.with(boost);
        let linked = self.node(frame, body)?;
        let mut found = self.boosted;
        if boost.unused(found).is_some() {
            found.include(frame.program.boost_targets(body, self.names, &self.boosted_terms)?);
        }
        (self.boosts, self.boosted) = (boosts, outside);
        self.boosted.include(found);
        Ok(boost.unused(found).map_or(linked, |error| self.fail(error, site)))
    }

    /// Changes the count among a term's `operands` for the boosts in force. Gives the modifier that
    /// then keeps one of two d20s, with its operand.
    pub(super) fn boost_term(
        &mut self,
        term: &Pool,
        sides: &Sides<ReadAs>,
        operands: &mut [Id],
        statements: &mut Vec<Id>,
        site: Site,
    ) -> Option<(Modifier<ReadAs>, Id)> {
        // The count and the sides are read several times here, but rolled once.
        let numbers = if matches!(sides, Sides::Numbered(_)) { 2 } else { 1 };
        let variables: Vec<_> = (0..numbers).map(|_| self.variable()).collect();
        for (operand, &variable) in operands.iter_mut().zip(&variables) {
            let binding = self.set(variable, *operand, site);
            statements.extend(self.plan.as_constant(*operand).is_none().then_some(binding));
            *operand = self.get(variable, site);
        }
        let equals = |linker: &mut Self, index: usize, number: i64| {
            let Some(&variable) = variables.get(index) else {
                return linker.plan.constant(Atom::FALSE, site);
            };
            let value = linker.get(variable, site);
            linker.with_number(value, BinaryOp::Match(Comparison::Equal), number, site)
        };
        let lone_d20 = |linker: &mut Self| {
            let (is_one, is_d20) = (equals(linker, 0, 1), equals(linker, 1, 20));
            linker.folded_chain(is_one, BinaryOp::BitAnd, is_d20, site)
        };
        let [is_one, is_d20] = [(0, 1), (1, 20)].map(|(index, number)| {
            let test = equals(self, index, number);
            self.plan.as_constant(test).map(|truth| truth == Atom::TRUE)
        });
        let targets = Targets::of(term, is_one, is_d20);
        self.boosted.include(targets);
        self.boosted_terms.insert(term);
        // The factor on the count, as a sum of truths.
        let mut factor = self.plan.constant(Atom::whole(1), site);
        let edge = self.boosts.edge().filter(|_| targets.lone_d20);
        if edge.is_some() {
            let is_lone = lone_d20(self);
            factor = self.folded_chain(factor, BinaryOp::Add, is_lone, site);
        }
        if self.boosts.is_critical && targets.damage {
            let is_check = if term.selects() { equals(self, 1, 20) } else { lone_d20(self) };
            let is_damage = self.with_number(is_check, BinaryOp::Match(Comparison::Equal), 0, site);
            factor = self.folded_chain(factor, BinaryOp::Add, is_damage, site);
        }
        operands[0] = self.folded_chain(operands[0], BinaryOp::Multiply, factor, site);
        edge.map(|end| (Modifier::Select(Selection::Drop(end.opposite()), ReadAs::Total), lone_d20(self)))
    }

    pub(super) fn with_number(&mut self, left: Id, operator: BinaryOp, right: i64, site: Site) -> Id {
        let right = self.plan.constant(Atom::whole(right), site);
        self.folded_chain(left, operator, right, site)
    }
}
