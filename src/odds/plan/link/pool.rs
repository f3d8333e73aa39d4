//! Linking pools: one node for the source, one for each modifier, and one for the reading.

use super::{Frame, Linker};
use crate::error::Result;
use crate::ir::{self, Modifier, Pool, PoolSource, Tally, TallyUse, rules};
use crate::odds::plan::survey::{modifier_operands, sides_operands};
use crate::odds::plan::{Change, Id, Op, Sides, Site};
use crate::odds::query::{Gauge, Query, Step};
use crate::value::{Measure, Value};

impl Linker<'_, '_> {
    pub(super) fn pool(&mut self, frame: &Frame, pool: &Pool, site: Site) -> Result<Id> {
        let (op, operands) = match &pool.source {
            PoolSource::Dice { count, sides, bonus } => {
                let kind = match sides {
                    ir::Sides::Numbered(_) => Sides::Numbered,
                    ir::Sides::FromZero(_) => Sides::FromZero,
                    ir::Sides::Fate => Sides::Fate,
                    ir::Sides::Custom(_) => Sides::Custom,
                };
                (Op::Dice(kind, *bonus), self.nodes(frame, &[&[*count], sides_operands(sides)].concat())?)
            }
            PoolSource::Totals(operands) => (Op::Totals, self.nodes(frame, operands)?),
            PoolSource::Elements(operands) => (Op::Elements, self.nodes(frame, operands)?),
        };
        // Whatever follows takes a lone value as a list of one.
        let is_followed = !pool.modifiers.is_empty()
            || pool.tally.as_ref().is_some_and(|tally| tally.usage == TallyUse::Count);
        let mut list = match (&op, &*operands) {
            (Op::Elements, &[only]) if is_followed || self.plan[only].op.is_pool() => only,
            _ => self.plan.add(op, &operands, site),
        };
        for modifier in &pool.modifiers {
            let operands = self.nodes(frame, &modifier_operands(modifier))?;
            list = match self.as_step(modifier, &operands) {
                Some(step) if !self.plan[list].op.is_pool() => self.plan.add(Op::View(step), &[list], site),
                _ => self.plan.add(Op::Modify(change(modifier)), &[&[list], &*operands].concat(), site),
            };
        }
        pool.tally.as_ref().map_or(Ok(list), |tally| self.tally(frame, list, tally, site))
    }

    fn constant_value(&mut self, id: Id) -> Option<Value> {
        self.constant_total(id).and_then(|total| self.atoms.scalar(total).ok())
    }

    fn as_step(&mut self, modifier: &Modifier, operands: &[Id]) -> Option<Step> {
        match *modifier {
            Modifier::Select(selection, _) => Some(Step::Select(
                selection,
                rules::selection_count(&self.constant_value(operands[0])?).ok()?,
            )),
            Modifier::Sort(end) => Some(Step::Sort(end)),
            _ => None,
        }
    }

    fn tally(&mut self, frame: &Frame, list: Id, tally: &Tally, site: Site) -> Result<Id> {
        let targets: Vec<_> =
            [tally.success, tally.failure].iter().flatten().map(|test| test.target).collect();
        let targets = self.nodes(frame, &targets)?;
        let constants: Option<Vec<_>> = targets.iter().map(|&target| self.constant_value(target)).collect();
        let [success, failure] = [tally.success, tally.failure].map(|test| test.map(|test| test.comparison));
        let op = match (tally.usage, constants) {
            (TallyUse::MarkOnly, Some(_)) => return Ok(list),
            (TallyUse::Count, Some(targets)) => {
                return Ok(self.read(Gauge::tally(success, failure, targets), list, site));
            }
            (TallyUse::MarkOnly, None) => Op::Modify(Change::Mark),
            (TallyUse::Count, None) => Op::Tally { success, failure },
        };
        Ok(self.plan.add(op, &[&[list], &*targets].concat(), site))
    }

    pub(super) fn measure(&mut self, measure: Measure, list: Id, site: Site) -> Id {
        self.read(Gauge::Measure(measure), list, site)
    }

    fn read(&mut self, gauge: Gauge, list: Id, site: Site) -> Id {
        let query = self.atoms.query_id(Query { steps: Vec::new(), gauge });
        let answer = self.plan.as_constant(list).map(|list| self.atoms.answer(list, query));
        match answer.and_then(|answer| self.atoms.checked(answer).ok()) {
            Some(folded) => self.plan.constant(folded, site),
            None => self.plan.add(Op::Read(query), &[list], site),
        }
    }
}

fn change(modifier: &Modifier) -> Change {
    match modifier {
        Modifier::Select(selection, _) => Change::Select(*selection),
        Modifier::Explode(explosion, test) => Change::Explode(*explosion, test.map(|test| test.comparison)),
        Modifier::Reroll(test) => Change::Reroll(test.comparison),
        Modifier::RerollUntilClear(tests) => {
            Change::RerollUntilClear(tests.iter().map(|test| test.comparison).collect())
        }
        Modifier::RerollInPlace(test) => Change::RerollInPlace(test.comparison),
        Modifier::Clamp(end, _) => Change::Clamp(*end),
        Modifier::Unique => Change::Unique,
        Modifier::Sort(end) => Change::Sort(*end),
    }
}
