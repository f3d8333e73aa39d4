//! Throws dice terms and gathers lists.

use super::{Frame, Roller, Want, cost};
use crate::error::Result;
use crate::ir::{Entry, Modifier, Node, NodeId, Pool, PoolSource, Sides, TallyUse, rules};
use crate::limits;
use crate::pool::{Measure, Step, Thrower, Tray, expand};
use crate::reply::Thrown;
use crate::value::{Die, Faces, Item, List, ReadAs, Selection, Value};

impl Thrower for Roller<'_> {
    fn draw(&mut self, faces: &Faces) -> Result<u64> {
        self.count_dice(1)?;
        self.host.dice().draw(faces)
    }

    fn spend(&mut self, steps: u64) -> Result<()> {
        self.budget.spend(steps)
    }
}

impl Roller<'_> {
    /// `is_shown` says that a working will show the elements.
    pub(super) fn pool(
        &mut self,
        frame: &mut Frame<'_>,
        pool: &Pool,
        want: Want,
        is_shown: bool,
    ) -> Result<Value> {
        if let (
            PoolSource::Dice { count, sides: sides @ (Sides::Numbered(_) | Sides::Fate), bonus: 0 },
            [],
            None,
            Want::Total,
            false,
        ) = (&pool.source, &pool.modifiers[..], &pool.tally, want, self.is_recording)
            && self.boosting.boosts.is_empty()
        {
            let (count, faces) = self.count_and_faces(frame, *count, sides)?;
            return self.plain_total(count, &faces);
        }
        self.budget.spend(cost::POOL)?;
        let mut tray = self.throw(frame, pool)?;
        let count = self.tally(frame, pool, &mut tray)?;
        // Symbol dice add up to a record of all their fields, so their sum needs their kind.
        let adds_plainly =
            want == Want::Total && tray.die.as_ref().is_some_and(|die| die.faces.blank().is_none());
        if self.is_recording || (count.is_none() && !adds_plainly) {
            tray.copy_kind_to_elements();
        }
        let value = match count {
            Some(count) => count,
            None if adds_plainly => List::sum_of(tray.values())?,
            None if want == Want::Total => self.measure(Measure::Sum, &tray.to_list())?,
            None => {
                self.budget.spend(tray.standing().count() as u64 * cost::ELEMENT)?;
                Value::List(tray.to_list())
            }
        };
        // Only what a working or the list of dice can show is worth keeping.
        let is_worth_keeping = is_shown || tray.elements.iter().any(|thrown| thrown.is_fresh);
        self.record_dice(if is_worth_keeping { tray.elements } else { Vec::new() })?;
        Ok(value)
    }

    /// The total of dice that nobody will look at.
    fn plain_total(&mut self, count: u64, faces: &Faces) -> Result<Value> {
        self.count_dice(count)?;
        let indices = self.host.dice().draw_sum(count, faces)?;
        let lowest = faces.run().map_or(0, |(lowest, _)| lowest);
        let total = i128::from(indices) + i128::from(lowest) * i128::from(count);
        Ok(i64::try_from(total).map_err(|_| crate::value::overflow())?.into())
    }

    pub(super) fn record_dice(&mut self, mut elements: Vec<Thrown>) -> Result<()> {
        if !self.is_recording {
            return Ok(());
        }
        self.budget.reserve(2 * size_of_val(elements.as_slice()))?;
        let dice = &mut self.transcript.dice;
        self.latest_term = dice.len()..dice.len() + elements.len();
        if dice.is_empty() {
            *dice = elements
        } else {
            dice.append(&mut elements)
        }
        Ok(())
    }

    pub(super) fn operand(&mut self, frame: &mut Frame<'_>, id: NodeId, read_as: ReadAs) -> Result<Value> {
        if read_as == ReadAs::Total { self.total(frame, id) } else { self.whole(frame, id) }
    }

    /// The pool's elements after its modifiers.
    fn throw(&mut self, frame: &mut Frame<'_>, pool: &Pool) -> Result<Tray> {
        let (mut tray, mut edge) = (Tray::default(), None);
        let plain = |value| Thrown::recalled(Item { value, die: None });
        // For each entry of a group, where its own dice lie in the transcript.
        let mut entries = Vec::new();
        match &pool.source {
            PoolSource::Dice { count, sides, bonus } => {
                let (mut count, faces) = self.count_and_faces(frame, *count, sides)?;
                if !self.boosting.boosts.is_empty() {
                    (count, edge) = self.boosting.apply(pool, count, &faces);
                }
                let die = Die { faces, bonus: *bonus };
                self.count_dice(count)?;
                // With room for a few more dice, a modifier that adds some seldom has to reallocate.
                tray.elements.reserve_exact(count as usize + 8 * pool.modifiers.len().min(1));
                let dice = self.host.dice();
                for _ in 0..count {
                    tray.elements.push(Thrown::rolled(die.shown(dice.draw(&die.faces)?)?));
                }
                tray.die = Some(die);
            }
            PoolSource::Totals(operands) => {
                for &operand in operands {
                    let start = self.transcript.dice.len();
                    tray.elements.push(plain(self.total(frame, operand)?));
                    entries.extend(self.is_recording.then_some(start..self.transcript.dice.len()));
                }
            }
            PoolSource::Elements(operands) => {
                for &operand in operands {
                    self.gather(frame, operand, &mut tray.elements)?;
                }
            }
            PoolSource::Entries(entries) => {
                let entries = Entry::try_map(entries, &mut |&id, _| self.total(frame, id))?;
                tray.elements.extend(expand(&entries)?.map(plain));
                self.budget.spend(tray.elements.len() as u64)?;
            }
        }
        if tray.die.as_ref().is_none_or(|die| die.faces.run().is_none()) {
            self.budget.spend(cost::texts(tray.values()) * (1 + pool.modifiers.len() as u64))?;
        }
        let (rerolls, others) = pool.modifiers.split_at(pool.edge_position());
        self.modify(frame, rerolls, &mut tray)?;
        edge.map_or(Ok(()), |end| Step::Select(Selection::Keep(end), 1).apply(&mut tray))?;
        self.modify(frame, others, &mut tray)?;
        for (entry, _) in entries.into_iter().zip(&tray.elements).filter(|(_, total)| !total.is_kept) {
            self.transcript.dice[entry].iter_mut().for_each(|thrown| thrown.is_kept = false);
        }
        Ok(tray)
    }

    fn modify(&mut self, frame: &mut Frame<'_>, modifiers: &[Modifier], tray: &mut Tray) -> Result<()> {
        for modifier in modifiers {
            let mut last_operand = None;
            let known = modifier
                .try_map(&mut |&id, read_as| self.operand(frame, *last_operand.insert(id), read_as))?;
            let blame =
                |error| last_operand.into_iter().fold(error, |error, id| frame.program.blame(id, error));
            known.transform().map_err(blame)?.apply(tray, self)?;
        }
        Ok(())
    }

    fn count_and_faces(
        &mut self,
        frame: &mut Frame<'_>,
        count: NodeId,
        sides: &Sides,
    ) -> Result<(u64, Faces)> {
        let program = frame.program;
        let count = rules::dice_count(&self.total(frame, count)?, self.limits)
            .map_err(|error| program.blame(count, error))?;
        let faces = sides.try_map(&mut |&id, read_as| self.operand(frame, id, read_as))?.faces(self.limits);
        let faces = faces.map_err(|error| {
            sides.only_operand().into_iter().fold(error, |error, &id| program.blame(id, error))
        })?;
        if faces.run().is_none() {
            self.budget.spend(faces.iter().map(|face| cost::ELEMENT + cost::text(&face)).sum())?;
        }
        Ok((count, faces))
    }

    /// Adds an operand's elements. Dice thrown on the spot bring their history, so that the record
    /// shows what became of them in the end.
    fn gather(&mut self, frame: &mut Frame<'_>, operand: NodeId, elements: &mut Vec<Thrown>) -> Result<()> {
        let program = frame.program;
        match &program[operand] {
            Node::Pool(pool @ Pool { tally: None, .. }) => {
                let mut tray = self.descend(frame, operand, |roller, frame| roller.throw(frame, pool))?;
                tray.copy_kind_to_elements();
                if elements.is_empty() {
                    *elements = tray.elements
                } else {
                    elements.append(&mut tray.elements)
                }
            }
            _ => {
                let list = self.whole(frame, operand)?.into_list();
                self.budget.spend(list.items().len() as u64)?;
                rules::list_size(elements.len() + list.items().len())?;
                elements.extend(list.items().iter().cloned().map(Thrown::recalled));
            }
        }
        rules::list_size(elements.len())
    }

    fn count_dice(&mut self, count: u64) -> Result<()> {
        self.dice_rolled += count;
        if self.dice_rolled > limits::DICE {
            return Err(limits::too_many_dice());
        }
        self.budget.spend(count)
    }

    /// Marks the successes and failures, and gives their count if that is the value.
    fn tally(&mut self, frame: &mut Frame<'_>, pool: &Pool, tray: &mut Tray) -> Result<Option<Value>> {
        let Some(tally) = &pool.tally else { return Ok(None) };
        let tally = tally.try_map(&mut |&id, read_as| self.operand(frame, id, read_as))?;
        self.budget.spend(tally.cost() * tray.elements.len() as u64)?;
        if self.is_recording {
            tally.mark(tray);
        }
        (tally.usage != TallyUse::MarkOnly).then(|| tally.total(tray.values())).transpose()
    }
}
