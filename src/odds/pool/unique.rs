//! The `u` modifier, which rerolls duplicates until all the dice differ.

use super::shape::{Draw, Group, Mixture, Shape};
use crate::error::Result;
use crate::ir::rules;
use crate::odds::atom::{Atom, Element, Kind};
use crate::odds::engine::Engine;
use crate::odds::lost_track;
use crate::odds::plan::Site;
use crate::odds::table::{Collector, Table};
use crate::odds::weight::Weight;

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn unique(&mut self, shape: &Shape<W>, site: Site, after: &mut Mixture<W>) -> Result<()> {
        let kind = shape.thrown.ok_or_else(lost_track)?;
        let (faces, fresh) = (self.atoms.die(kind).faces.clone(), self.fresh(kind, site)?);
        // If no two faces are alike, every set of them is as likely as any other.
        let counts = match &*shape.groups {
            [Group { die, counts, .. }] if *die == fresh && faces.distinct() == faces.len() => counts,
            _ => return self.unique_by_lists(shape, kind, &fresh, site, after),
        };
        for (count, weight) in counts {
            let weight = weight.times(&shape.weight);
            match rules::unique_stops(&faces, *count) {
                Ok(()) => {
                    let dice = Shape::new(weight, vec![Group::of(*count, fresh.clone(), Some(kind))]);
                    self.add_shape(after, Shape { draw: Draw::Distinct, thrown: Some(kind), ..dice })?;
                }
                Err(error) => after.leaks.fail(self.fault(site, error), weight.to_f64()),
            }
        }
        Ok(())
    }

    /// Whatever the order of rerolling, one die of each value stays, and the others are drawn in
    /// turn from the faces that no die shows.
    fn unique_by_lists(
        &mut self,
        shape: &Shape<W>,
        kind: Kind,
        fresh: &Table<W>,
        site: Site,
        after: &mut Mixture<W>,
    ) -> Result<()> {
        // For each number of dice that are still to be drawn, the lists that lack that many.
        let mut lacking: Vec<Collector<W>> = Vec::new();
        for (list, weight) in self.lists(shape)?.into_values() {
            let mut elements = self.atoms.elements(list)?;
            let size = elements.len();
            if let Err(error) = rules::unique_stops(&self.atoms.die(kind).faces, size as u64) {
                after.leaks.fail(self.fault(site, error), weight.to_f64());
                continue;
            }
            elements.dedup_by(|a, b| self.atoms.rank(a.value, b.value).is_eq());
            let missing = size - elements.len();
            lacking.resize_with(lacking.len().max(missing + 1), || Collector::new(1));
            lacking[missing].add(&[self.atoms.list(elements)], weight, &mut self.meter)?;
        }
        while let Some(lists) = lacking.pop().map(Collector::finish_part) {
            match lacking.last_mut() {
                Some(longer) => self.draw_unlike(&lists, fresh, kind, longer)?,
                None => self.add_rolled(&lists, Some(kind), after)?,
            }
        }
        Ok(())
    }

    fn draw_unlike(
        &mut self,
        lists: &Table<W>,
        fresh: &Table<W>,
        kind: Kind,
        longer: &mut Collector<W>,
    ) -> Result<()> {
        for (list, weight) in lists.values() {
            let elements = self.atoms.elements(list)?;
            let is_new = |face: Atom| elements.iter().all(|shown| self.atoms.rank(shown.value, face).is_ne());
            let unlike: Vec<_> = fresh.values().filter(|&(face, _)| is_new(face)).collect();
            let reach = weight.over(&W::sum(unlike.iter().map(|&(_, chance)| chance))).reduced();
            for (value, chance) in unlike {
                let list = self.atoms.list([&*elements, &[Element { value, kind: Some(kind) }]].concat());
                longer.add(&[list], reach.times(chance), &mut self.meter)?;
            }
        }
        Ok(())
    }
}
