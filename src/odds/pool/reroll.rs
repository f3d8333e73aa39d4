//! A pool that is summed or counted both before and after a reroll. Each die adds to all the sums at once.

use smallvec::SmallVec;

use super::group::Group;
use super::shape::Shape;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::lost_track;
use crate::odds::plan::Node;
use crate::odds::query::{Demand, QueryId};
use crate::odds::weight::Weight;
use crate::value::Test;

type Sums = SmallVec<[Atom; 4]>;

impl<W: Weight> Engine<'_, '_, W> {
    /// The rows are what is wanted of the rerolled pool, and what `later` wants of the pool as it was.
    pub(super) fn with_reroll(
        &mut self,
        node: &Node,
        pool: Atom,
        test: &Test,
        later: &Demand,
    ) -> Result<Distribution<W>> {
        let (new, old) = (node.demand.queries(), later.queries());
        let mut rows = Collector::new(2);
        for plain in self.made_plain(Shape::clone(&*self.shape_of(pool)?), false)? {
            for (shape, reach) in plain.with_fixed_counts(&mut self.meter)? {
                let mut sums = Distribution::certain(&vec![Atom::ZERO; new.len() + old.len()]);
                for group in &shape.groups {
                    let die = self.addends(group, test, node, old)?;
                    sums = self.add_one_by_one(sums, &die, group.most())?;
                }
                for (row, weight) in sums.rows() {
                    let parts = [(&node.demand, &row[..new.len()]), (later, &row[new.len()..])];
                    let row = parts.map(|(demand, answers)| match demand {
                        Demand::Total => answers[0],
                        Demand::Nothing => Atom::ZERO,
                        _ => self.atoms.summary(demand.queries(), answers),
                    });
                    rows.add(&row, weight.times(&reach).times(&plain.weight), &mut self.meter)?;
                }
            }
        }
        Ok(rows.finish_part())
    }

    /// What one die of a group adds to each answer after the reroll, and then to each of `old` before it.
    fn addends(
        &mut self,
        group: &Group<W>,
        test: &Test,
        node: &Node,
        old: &[QueryId],
    ) -> Result<Distribution<W>> {
        let new = node.demand.queries();
        let mut addends = Collector::new(new.len() + old.len());
        for (face, chance) in group.die.values() {
            let results = match group.kind.filter(|_| test.passes(&self.atoms.element(face))) {
                Some(kind) => self.fresh(kind, node.site)?,
                None => Distribution::certain(&[face]).into(),
            };
            for (result, again) in results.values() {
                let asked =
                    new.iter().map(|&query| (query, result)).chain(old.iter().map(|&query| (query, face)));
                let addend = |(query, face)| {
                    let addend = self.atoms.query(query).addend(&self.atoms.element(face));
                    Ok(self.atoms.intern(&addend.ok_or_else(lost_track)?.into()))
                };
                addends.add(
                    &asked.map(addend).collect::<Result<Sums>>()?,
                    chance.times(again),
                    &mut self.meter,
                )?;
            }
        }
        Ok(addends.finish_part())
    }
}
