//! Sums over dice that are independent, and counts of cards, which need no fold.

use super::group::Group;
use super::scale::Scale;
use super::shape::Shape;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::foresight::Pace;
use crate::odds::lost_track;
use crate::odds::query::{Query, QueryId, Reader};
use crate::odds::spread::Spread;
use crate::odds::weight::{Weight, hypergeometric};
use crate::pool::Measure;
use crate::value::{BinaryOp, Value};

impl<W: Weight> Engine<'_, '_, W> {
    /// The answer as a sum over the dice, if it is one and a dense row suits it.
    pub(super) fn add_up(&mut self, shape: &Shape<W>, query: QueryId) -> Result<Option<Distribution<W>>> {
        let asked = self.atoms.query(query);
        let asked =
            Query { changes: [&*shape.changes, &asked.changes].concat(), reader: asked.reader.clone() };
        if !asked.is_by_die() {
            return Ok(None);
        }
        let has_cards = shape.groups.iter().any(|it| it.deck_size.is_some());
        if asked.reader == Reader::Measure(Measure::Sum) && self.has_records(shape)? {
            return if asked.changes.is_empty() && !has_cards {
                self.add_up_records(shape)
            } else {
                Ok(None)
            };
        }
        if let ([group], QueryId::SUM) = (&*shape.groups, query)
            && group.fixed_count() == Some(1)
            && shape.weight == W::one()
            && shape.is_unchanged()
            && group.die.values().all(|(face, _)| face.inline().is_some())
        {
            return Ok(Some(Distribution::clone(&group.die)));
        }
        let faces: Vec<_> =
            shape.groups.iter().flat_map(|group| group.die.values()).map(|(face, _)| face).collect();
        self.meter.spend(faces.len() as u64)?;
        let Some(scale) = Scale::of(faces.iter().map(|&face| asked.addend(&self.atoms.element(face)))) else {
            return Ok(None);
        };
        let (mut scores, mut scores_by_group) = (&*scale.scores, Vec::new());
        for group in &shape.groups {
            let own = scores.split_off(..group.die.len()).ok_or_else(lost_track)?;
            if group.deck_size.is_some() && own.iter().any(|score| !(0..=1).contains(score)) {
                return Ok(None);
            }
            let varies = group.counts.len() > 1;
            if !Scale::suits_a_row(&[own, if varies { &[0] } else { &[] }].concat(), group.most()) {
                return Ok(None);
            }
            scores_by_group.push(own);
        }
        let mut sum =
            (shape.weight != W::one()).then(|| Spread::of(&[0], std::slice::from_ref(&shape.weight)));
        for (group, scores) in shape.groups.iter().zip(scores_by_group) {
            let die = || Spread::of(scores, &group.die.weights);
            let part = match group.fixed_count() {
                _ if group.deck_size.is_some() => self.count_cards(group, scores)?,
                Some(count) => die().repeated(count, &mut self.meter)?,
                None => {
                    let (counts, weights): (Vec<_>, Vec<_>) = group.counts.iter().cloned().unzip();
                    die().mixed(&counts, &weights, &mut self.meter)?
                }
            };
            sum = Some(match sum {
                Some(sum) => sum.plus(&part, &mut self.meter)?,
                None => part,
            });
        }
        let sums = sum.unwrap_or_else(|| Spread::of(&[0], &[W::one()])).into_entries();
        if scale.is_plain() {
            return Ok(Some(Distribution::of_distinct(sums.map(|(sum, weight)| (Atom::whole(sum), weight)))));
        }
        let mut totals = Collector::new(1);
        for (sum, weight) in sums {
            totals.add(&[scale.total(sum, &mut self.atoms)], weight, &mut self.meter)?;
        }
        Ok(Some(totals.finish_part()))
    }

    /// How many of some cards pass, where each face has a score of 1 or 0.
    fn count_cards(&mut self, cards: &Group<W>, scores: &[i64]) -> Result<Spread<W>> {
        let copies = cards.copies().ok_or_else(lost_track)?;
        let with_score = |score| copies.iter().zip(scores).filter(|it| *it.1 == score).map(|it| it.0.1).sum();
        let (mut counts, mut chances) = (Vec::new(), Vec::new());
        for (drawn, reach) in &cards.counts {
            let each = hypergeometric::<W>(*drawn, with_score(1), with_score(0), &mut self.meter)?;
            counts.extend(0..each.len() as i64);
            chances.extend(each.iter().map(|chance| chance.times(reach)));
        }
        Ok(Spread::of(&counts, &chances))
    }

    /// The sum of symbol dice, one die at a time. `None` if anything but records and zeros may be added.
    fn add_up_records(&mut self, shape: &Shape<W>) -> Result<Option<Distribution<W>>> {
        let mut sums = Distribution::of_distinct([(Atom::ZERO, shape.weight.clone())].into_iter());
        for group in &shape.groups {
            let is_symbol = |(face, _)| match self.atoms.element(face) {
                Value::Record(record) => {
                    record.label().is_none()
                        && record.iter().all(|(_, field)| matches!(field, Value::Number(_)))
                }
                other => other == Value::ZERO,
            };
            let Some(count) = group.fixed_count().filter(|_| group.die.values().all(is_symbol)) else {
                return Ok(None);
            };
            let blank =
                group.kind.and_then(|kind| self.atoms.die(kind).faces.blank().cloned()).filter(|_| count > 0);
            if let Some(blank) = blank {
                let blank = Distribution::certain(&[self.atoms.intern(&blank.into())]);
                sums = self.add_one_by_one(sums, &blank, 1)?;
            }
            sums = self.add_one_by_one(sums, &group.die, count)?;
        }
        Ok(Some(sums))
    }

    /// `sums` with so many of a die added, column by column. A sum that fails is deferred.
    pub(super) fn add_one_by_one(
        &mut self,
        mut sums: Distribution<W>,
        die: &Distribution<W>,
        dice: u64,
    ) -> Result<Distribution<W>> {
        let mut pace = Pace::growing(dice as usize, &self.meter);
        let mut row = vec![Atom::ZERO; sums.width()];
        for done in 0..dice as usize {
            pace.check(done, &mut self.meter)?;
            let mut longer = Collector::new(row.len());
            for (sum, reach) in sums.rows() {
                for (face, chance) in die.rows() {
                    for (cell, (&a, &b)) in row.iter_mut().zip(sum.iter().zip(face)) {
                        let sum = self.atoms.binary(a, BinaryOp::Add, b);
                        *cell = sum.unwrap_or_else(|error| self.atoms.defer(Err(error)));
                    }
                    longer.add(&row, reach.times(chance), &mut self.meter)?;
                }
            }
            sums = longer.finish_part();
        }
        Ok(sums)
    }
}
