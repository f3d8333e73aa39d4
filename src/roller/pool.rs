//! Throws dice terms and gathers lists.

use std::sync::Arc;

use super::{Frame, Roller, Want, cost};
use crate::error::Result;
use crate::ir::{Node, NodeId, Pool, PoolSource, Sides, Tally, TallyUse, rules};
use crate::limits;
use crate::reply::Thrown;
use crate::value::{Die, Faces, Item, List, Test, Value};

/// The elements of a pool, standing or not, while its modifiers act on them.
pub(super) struct Table {
    pub(super) elements: Vec<Thrown>,
    /// The kind of a dice term. Its elements are told only if somebody will look at them.
    pub(super) die: Option<Die>,
}

impl Table {
    fn tell_kind(&mut self) {
        if let Some(die) = self.die.take().map(Arc::new) {
            self.elements.iter_mut().for_each(|thrown| thrown.die = Some(die.clone()));
        }
    }

    pub(super) fn standing(&self) -> impl Iterator<Item = &Thrown> + Clone {
        self.elements.iter().filter(|thrown| thrown.is_kept)
    }
}

impl Roller<'_> {
    pub(super) fn pool(&mut self, frame: &mut Frame<'_>, pool: &Pool, want: Want) -> Result<Value> {
        if let (PoolSource::Dice { count, sides, bonus: 0 }, [], None, Want::Total, None) =
            (&pool.source, &pool.modifiers[..], &pool.tally, want, &self.log)
            && !matches!(sides, Sides::Custom(_))
        {
            let (count, faces) = self.count_and_faces(frame, *count, sides)?;
            return self.plain_total(count, &faces);
        }
        self.budget.spend(cost::POOL)?;
        let mut table = self.throw(frame, pool)?;
        let count =
            pool.tally.as_ref().map(|tally| self.tally(frame, tally, &mut table)).transpose()?.flatten();
        if self.log.is_some() || (count.is_none() && want == Want::Whole) {
            table.tell_kind();
        }
        let value = match (count, want) {
            (Some(count), _) => count.into(),
            (None, Want::Total) => List::sum_of(table.standing().map(|thrown| &thrown.value))?,
            (None, Want::Whole) => {
                let mut items = Vec::with_capacity(table.standing().count());
                self.budget.spend(items.capacity() as u64 * cost::ELEMENT)?;
                items.extend(
                    table
                        .standing()
                        .map(|thrown| Item { value: thrown.value.clone(), die: thrown.die.clone() }),
                );
                Value::List(List::new(items))
            }
        };
        // Only what a working or the list of dice can show is worth keeping.
        let is_recalled =
            matches!(pool.source, PoolSource::Elements(_)) && !table.elements.iter().any(|it| it.is_fresh);
        self.record(if is_recalled { Vec::new() } else { table.elements })?;
        Ok(value)
    }

    /// The total of dice that nobody will look at.
    fn plain_total(&mut self, count: u64, faces: &Faces) -> Result<Value> {
        self.count_dice(count)?;
        let dice = self.host.dice();
        let mut indices = 0u64;
        for _ in 0..count {
            indices += dice.draw(faces)?;
        }
        let lowest = faces.run().map_or(0, |(lowest, _)| lowest);
        let total = i128::from(indices) + i128::from(lowest) * i128::from(count);
        Ok(i64::try_from(total).map_err(|_| crate::value::overflow())?.into())
    }

    fn record(&mut self, mut elements: Vec<Thrown>) -> Result<()> {
        let Some(log) = &mut self.log else { return Ok(()) };
        self.budget.reserve(2 * size_of_val(elements.as_slice()))?;
        self.latest = log.len()..log.len() + elements.len();
        if log.is_empty() {
            *log = elements
        } else {
            log.append(&mut elements)
        }
        Ok(())
    }

    /// The pool's elements after its modifiers.
    fn throw(&mut self, frame: &mut Frame<'_>, pool: &Pool) -> Result<Table> {
        let mut table = Table { elements: Vec::new(), die: None };
        // For each entry of a group, where its own dice lie in the log.
        let mut entries = Vec::new();
        match &pool.source {
            PoolSource::Dice { count, sides, bonus } => {
                let (count, faces) = self.count_and_faces(frame, *count, sides)?;
                let die = Die { faces, bonus: *bonus };
                self.count_dice(count)?;
                // A little room spares small terms a move when a modifier adds dice.
                table.elements.reserve_exact(count as usize + 8 * pool.modifiers.len().min(1));
                let dice = self.host.dice();
                for _ in 0..count {
                    table.elements.push(Thrown::rolled(die.shown(dice.draw(&die.faces)?)?));
                }
                table.die = Some(die);
            }
            PoolSource::Totals(operands) => {
                for &operand in operands {
                    let start = self.log.as_ref().map_or(0, Vec::len);
                    table
                        .elements
                        .push(Thrown::recalled(Item { value: self.total(frame, operand)?, die: None }));
                    entries.extend(self.log.as_ref().map(|log| start..log.len()));
                }
            }
            PoolSource::Elements(operands) => {
                for &operand in operands {
                    self.gather(frame, operand, &mut table.elements)?;
                }
            }
        }
        if table.die.as_ref().is_none_or(|die| die.faces.run().is_none()) {
            let texts = cost::texts(table.elements.iter().map(|thrown| &thrown.value));
            self.budget.spend(texts * (1 + pool.modifiers.len() as u64))?;
        }
        for modifier in &pool.modifiers {
            self.modify(frame, modifier, &mut table)?;
        }
        for (entry, _) in entries.into_iter().zip(&table.elements).filter(|(_, total)| !total.is_kept) {
            self.log
                .iter_mut()
                .flat_map(|log| &mut log[entry.clone()])
                .for_each(|thrown| thrown.is_kept = false);
        }
        Ok(table)
    }

    fn count_and_faces(
        &mut self,
        frame: &mut Frame<'_>,
        count: NodeId,
        sides: &Sides,
    ) -> Result<(u64, Faces)> {
        let (program, limits) = (frame.program, self.limits);
        let count = rules::dice_count(&self.total(frame, count)?, limits)
            .map_err(|error| program.blame(count, error))?;
        let mut top =
            |id| rules::sides(&self.total(frame, id)?, limits).map_err(|error| program.blame(id, error));
        let faces = match sides {
            Sides::Numbered(sides) => Faces::Numbered(top(*sides)?),
            Sides::FromZero(sides) => Faces::FromZero(top(*sides)?),
            Sides::Fate => Faces::Fate,
            Sides::Custom(faces) => {
                let faces = faces.iter().map(|&face| self.total(frame, face)).collect::<Result<Vec<_>>>()?;
                self.budget.spend(faces.len() as u64 * cost::ELEMENT + cost::texts(faces.iter()))?;
                rules::custom_faces(faces, limits)?
            }
        };
        Ok((count, faces))
    }

    /// Adds an operand's elements. Dice thrown on the spot bring their history, so that the record
    /// shows what became of them in the end.
    fn gather(&mut self, frame: &mut Frame<'_>, operand: NodeId, elements: &mut Vec<Thrown>) -> Result<()> {
        let program = frame.program;
        match &program[operand] {
            Node::Pool(pool @ Pool { tally: None, .. }) => {
                self.depth += 1;
                let table = limits::with_stack(self.depth, || self.throw(frame, pool));
                self.depth -= 1;
                let mut table = table.map_err(|error| program.blame(operand, error))?;
                table.tell_kind();
                if elements.is_empty() {
                    *elements = table.elements
                } else {
                    elements.append(&mut table.elements)
                }
            }
            _ => {
                let list = self.whole(frame, operand)?.into_list();
                self.budget.spend(list.items().len() as u64)?;
                if (elements.len() + list.items().len()) as u64 > limits::DICE {
                    return Err(limits::too_many_dice());
                }
                elements.extend(list.items().iter().cloned().map(Thrown::recalled));
            }
        }
        if elements.len() as u64 > limits::DICE { Err(limits::too_many_dice()) } else { Ok(()) }
    }

    pub(super) fn count_dice(&mut self, count: u64) -> Result<()> {
        self.dice_rolled += count;
        if self.dice_rolled > limits::DICE {
            return Err(limits::too_many_dice());
        }
        self.budget.spend(count)
    }

    pub(super) fn test(&mut self, frame: &mut Frame<'_>, test: &Test<NodeId>) -> Result<Test> {
        Ok(Test { comparison: test.comparison, target: self.total(frame, test.target)? })
    }

    /// Marks the successes and failures, and gives their count if that is the value.
    fn tally(&mut self, frame: &mut Frame<'_>, tally: &Tally, table: &mut Table) -> Result<Option<i64>> {
        let success = tally.success.as_ref().map(|test| self.test(frame, test)).transpose()?;
        let failure = tally.failure.as_ref().map(|test| self.test(frame, test)).transpose()?;
        let mut count = 0;
        for thrown in table.elements.iter_mut().filter(|thrown| thrown.is_kept) {
            thrown.is_success = success.as_ref().is_some_and(|test| test.passes(&thrown.value));
            thrown.is_failure = failure.as_ref().is_some_and(|test| test.passes(&thrown.value));
            count += i64::from(thrown.is_success) - i64::from(thrown.is_failure);
        }
        Ok((tally.usage == TallyUse::Count).then_some(if success.is_some() { count } else { -count }))
    }
}
