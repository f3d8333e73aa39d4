//! What each modifier does to the dice on the table.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::pool::Table;
use super::{Frame, Roller, cost};
use crate::error::{Code, Error, Result};
use crate::ir::{Explosion, Modifier, rules};
use crate::reply::Thrown;
use crate::value::{BinaryOp, Die, End, Selection, Test, Value};

impl Roller<'_> {
    pub(super) fn modify(
        &mut self,
        frame: &mut Frame<'_>,
        modifier: &Modifier,
        table: &mut Table,
    ) -> Result<()> {
        self.budget.spend(table.elements.len() as u64)?;
        let program = frame.program;
        match modifier {
            Modifier::Select(selection, count) => {
                let named = rules::selection_count(&self.total(frame, *count)?);
                select(table, *selection, named.map_err(|error| program.blame(*count, error))?);
            }
            Modifier::Explode(style, test) => {
                let die = die_of(table)?;
                let test = match test {
                    Some(test) => self.test(frame, test)?,
                    None => die.faces.shows_top(),
                };
                self.explode(table, &die, *style, &test)?;
            }
            Modifier::Reroll(test) => {
                let test = self.test(frame, test)?;
                self.reroll(table, 0, |_, value| test.passes(value), |_| false)?;
            }
            Modifier::RerollUntilClear(tests) => {
                let tests = tests.iter().map(|test| self.test(frame, test)).collect::<Result<Vec<_>>>()?;
                let (faces, steps) = (die_of(table)?.faces, tests.len() as u64 / 2);
                let tried = if faces.run().is_some() { tests.len() as u64 } else { faces.len() };
                self.budget.spend(steps * (table.elements.len() as u64 + tried))?;
                rules::reroll_stops(&faces, &tests)?;
                let matches = |value: &Value| tests.iter().any(|test| test.passes(value));
                self.reroll(table, steps, |_, value| matches(value), matches)?;
            }
            Modifier::RerollInPlace(test) => {
                let test = self.test(frame, test)?;
                self.reroll_in_place(table, &test)?;
            }
            Modifier::Clamp(end, bound) => {
                let bound = self.total(frame, *bound)?;
                let operator = if *end == End::Lowest { BinaryOp::Max } else { BinaryOp::Min };
                for thrown in table.elements.iter_mut().filter(|thrown| thrown.is_kept) {
                    thrown.value = operator.apply(&thrown.value, &bound)?;
                }
            }
            Modifier::Unique => {
                rules::unique_stops(&die_of(table)?.faces, table.standing().count() as u64)?;
                let key = |value: &Value| value.scalar_number().map_or_else(|| value.clone(), Value::Number);
                let mut seen = FxHashSet::default();
                let repeats: Vec<_> =
                    table.elements.iter().map(|it| it.is_kept && !seen.insert(key(&it.value))).collect();
                self.reroll(
                    table,
                    cost::UNIQUE_REROLL,
                    |index, _| repeats[index],
                    |value| !seen.insert(key(value)),
                )?;
            }
            Modifier::Sort(first) => {
                self.budget.spend(table.elements.len() as u64 * (1 + cost::ELEMENT))?;
                table.elements.sort_by(|a, b| {
                    if *first == End::Lowest { a.value.rank(&b.value) } else { b.value.rank(&a.value) }
                });
            }
        }
        Ok(())
    }

    fn one_more(&mut self, die: &Die) -> Result<Thrown> {
        self.count_dice(1)?;
        let face = die.shown(self.host.dice().draw(&die.faces)?)?;
        self.budget.spend(cost::text(&face))?;
        Ok(Thrown::rolled(face))
    }

    fn explode(&mut self, table: &mut Table, die: &Die, style: Explosion, test: &Test) -> Result<()> {
        if style != Explosion::Once {
            rules::explosion_stops(&die.faces, test)?;
        }
        for index in 0..table.elements.len() {
            let first = &mut table.elements[index];
            let mut goes_on = first.is_kept && test.passes(&first.value);
            first.has_exploded |= goes_on;
            while goes_on {
                let mut added = self.one_more(die)?;
                goes_on = style != Explosion::Once && test.passes(&added.value);
                added.has_exploded = goes_on;
                if style == Explosion::Penetrate {
                    added.value = added.value.to_number()?.minus(1.into())?.into();
                }
                if style == Explosion::Compound {
                    let first = &mut table.elements[index].value;
                    *first = first.to_number()?.plus(added.value.to_number()?)?.into();
                } else {
                    table.elements.push(added);
                }
            }
        }
        Ok(())
    }

    /// Strikes out each standing die that `is_due`, and adds new ones until one is not `is_due_again`.
    fn reroll(
        &mut self,
        table: &mut Table,
        steps_each: u64,
        is_due: impl Fn(usize, &Value) -> bool,
        mut is_due_again: impl FnMut(&Value) -> bool,
    ) -> Result<()> {
        let die = die_of(table)?;
        for index in 0..table.elements.len() {
            let first = &mut table.elements[index];
            let mut goes_on = first.is_kept && is_due(index, &first.value);
            first.is_kept &= !goes_on;
            while goes_on {
                self.budget.spend(steps_each)?;
                let added = self.one_more(&die)?;
                goes_on = is_due_again(&added.value);
                table.elements.push(Thrown { is_kept: !goes_on, ..added });
            }
        }
        Ok(())
    }

    /// The new die stands directly after the one that it replaces.
    fn reroll_in_place(&mut self, table: &mut Table, test: &Test) -> Result<()> {
        let before = std::mem::take(&mut table.elements);
        table.elements.reserve(before.len());
        for thrown in before {
            let due = thrown.die.as_ref().filter(|_| thrown.is_kept && test.passes(&thrown.value));
            let replacement = due.map(|die| self.one_more(die)).transpose()?;
            let replacement = replacement.map(|new| Thrown { die: thrown.die.clone(), ..new });
            table.elements.push(Thrown { is_kept: thrown.is_kept && replacement.is_none(), ..thrown });
            table.elements.extend(replacement);
        }
        Ok(())
    }
}

fn die_of(table: &Table) -> Result<Die> {
    table.die.clone().ok_or_else(|| Error::new(Code::Internal, "a modifier of dice was put on a group"))
}

/// Takes time in step with the dice: it finds the last value dropped, and never sorts.
fn select(table: &mut Table, selection: Selection, named: u64) {
    let (end, dropped) = selection.dropped(named, table.standing().count() as u64);
    let Some(last) = (dropped as usize).checked_sub(1) else { return };
    let from_end = |a: &Value, b: &Value| if end == End::Lowest { a.rank(b) } else { b.rank(a) };
    let values = || table.standing().map(|thrown| &thrown.value);
    // Copies of small faces stay in the cache, where following a pointer to each would not.
    let small = |value: &Value| i32::try_from(value.scalar_number()?.to_integer()?).ok();
    let (threshold, mut ties) = match values().map(small).collect::<Option<SmallVec<[_; 16]>>>() {
        Some(mut faces) => {
            let (face, ties) =
                nth(&mut faces, last, |a, b| if end == End::Lowest { a.cmp(&b) } else { b.cmp(&a) });
            (i64::from(face).into(), ties)
        }
        None => {
            let (value, ties) = nth(&mut values().collect::<Vec<_>>(), last, from_end);
            (value.clone(), ties)
        }
    };
    for thrown in table.elements.iter_mut().rev().filter(|thrown| thrown.is_kept) {
        let order = from_end(&thrown.value, &threshold);
        let is_dropped_tie = order.is_eq() && ties > 0;
        ties -= usize::from(is_dropped_tie);
        thrown.is_kept = !(order.is_lt() || is_dropped_tie);
    }
}

/// What would stand at `index` in sorted order, and how many up to there equal it.
fn nth<T: Copy>(values: &mut [T], index: usize, order: impl Fn(T, T) -> Ordering) -> (T, usize) {
    let (before, &mut found, _) = values.select_nth_unstable_by(index, |&a, &b| order(a, b));
    (found, 1 + before.iter().filter(|&&value| order(value, found).is_eq()).count())
}
