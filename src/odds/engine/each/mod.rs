//! `for`: runs the body for one element or face after another, merging the states after each.

mod items;
mod passes;

use std::rc::Rc;

use smallvec::SmallVec;

use self::items::{Items, ItemsAtStart};
use super::Engine;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::foresight::Pace;
use crate::odds::plan::{For, Node};
use crate::odds::pool::{Group, Mixture, Shape};
use crate::odds::query::ListChange;
use crate::odds::weight::Weight;
use crate::value::End;

type Cells = SmallVec<[Atom; 8]>;

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn for_each(&mut self, node: &Node, details: &For) -> Result<Rc<Distribution<W>>> {
        let lists = &node.operands[..node.operands.len() - 1];
        let mut all = Collector::new(1 + node.outputs.len());
        let lists = self.lazy_combinations(lists)?;
        all.lost_mass = lists.lost_mass;
        self.repeatedly(|engine| {
            engine.preserving(&node.writes, |engine| {
                let start: Cells = details
                    .carried
                    .iter()
                    .map(|(it, demand)| engine.atoms.project(engine.variables[it.0], demand))
                    .collect();
                let mut pace = Pace::new(lists.rows.len(), &engine.meter);
                lists.rows.iter().enumerate().try_for_each(|(done, (lists, reach))| {
                    pace.check(done, &mut engine.meter)?;
                    engine.go_through(node, details, lists, &start, reach, &mut all)
                })
            })
        })?;
        Ok(Rc::new(all.finish()))
    }

    /// Adds to `all` the outcomes of the loop over one choice of `lists`, which has the chance `reach`.
    fn go_through(
        &mut self,
        node: &Node,
        details: &For,
        lists: &[Atom],
        start: &[Atom],
        reach: &W,
        all: &mut Collector<W>,
    ) -> Result<()> {
        let unrolled = lists.iter().position(|&list| self.is_lazy(list));
        let pool = self.as_pool(lists[0]).filter(|_| details.is_by_element());
        if let Some(shape) =
            pool.as_ref().filter(|shape| shape.changes.is_empty() && details.carried.is_empty())
            && let Some(mapped) = self.mapped(node, details, shape)?
        {
            return all.mix(&*self.deliver(&mapped, &node.demand)?, reach, &mut self.meter);
        }
        let items = match (unrolled, pool, details.faces_from) {
            (None, ..) if details.is_subsets => match self.subsets(lists[0], node.site) {
                Ok(subsets) => {
                    Some(Items::known(subsets.iter().map(|it| Cells::from_elem(it.value, 1)).collect()))
                }
                Err(stop) => return all.mix(&stop.into_distribution()?, reach, &mut self.meter),
            },
            (None, ..) => Some(Items::known(self.known_passes(lists, details)?)),
            (_, Some(shape), _) => self.elements_of(node, details, Shape::clone(&shape))?,
            (_, _, Some(first)) => {
                self.dealing(lists, first, true)?.map(|dealing| Items::faces(dealing, details.repeats_faces))
            }
            _ => None,
        };
        if let Some(items) = items {
            let distribution = self.passes(node, details, items, start)?;
            return all.mix(&distribution, reach, &mut self.meter);
        }
        // A pool that cannot be gone through as it is gets rolled.
        let place = unrolled.unwrap_or(0);
        let mut lists = Cells::from_slice(lists);
        let rolls = self.rolled(lists[place], &self.plan[node.operands[place]].demand)?;
        let mut pace = Pace::new(rolls.len(), &self.meter);
        for (done, (list, weight)) in rolls.values().enumerate() {
            pace.check(done, &mut self.meter)?;
            lists[place] = list;
            self.go_through(node, details, &lists, start, &reach.times(weight), all)?;
        }
        Ok(())
    }

    /// The elements of an unrolled pool. They come face by face if the pool is sorted, or if their order does not
    /// matter and they depend on each other, as cards and kept dice do.
    fn elements_of(
        &mut self,
        node: &Node,
        details: &For,
        shape: Shape<W>,
    ) -> Result<Option<ItemsAtStart<W>>> {
        let shape = self.as_seen(shape, &details.sight)?;
        let needs_order = self.plan[node.operands[0]].demand.needs_order();
        if shape.changes.is_empty() && (needs_order || shape.is_plain()) {
            let (shapes, starts): (_, Vec<_>) = shape.with_fixed_counts(&mut self.meter)?.into_iter().unzip();
            return Ok(Some((Items::Elements(shapes), starts.into_iter().enumerate().collect())));
        }
        let sorted_from = ListChange::sorted_from(&shape.changes);
        let pool = self.lazy_pool(shape)?;
        for first in
            [End::Highest, End::Lowest].into_iter().filter(|&it| !needs_order || sorted_from == Some(it))
        {
            if let Some(dealing) = self.dealing(&[pool], first, needs_order)? {
                return Ok(Some(Items::faces(dealing, true)));
            }
        }
        Ok(None)
    }

    /// A loop that carries no variable from pass to pass only maps each face, so the result is a pool again.
    /// For a deck that needs a body without chance.
    fn mapped(&mut self, node: &Node, details: &For, shape: &Shape<W>) -> Result<Option<Mixture<W>>> {
        let mut mapped = Shape::new(W::one(), Vec::new());
        for group in &shape.groups {
            let mut faces = Collector::new(1);
            for (face, weight) in group.die.values() {
                self.variables[details.bound[0].0] = face;
                let totals = self.totals(node.operands[1], node.site)?;
                if group.deck_size.is_some() && !totals.is_certain() {
                    return Ok(None);
                }
                faces.mix(&totals, weight, &mut self.meter)?;
            }
            mapped.push(Group { die: Rc::new(faces.finish_part()), kind: None, ..group.clone() });
        }
        // Hands that differ only in the order of their groups then come out the same.
        if !node.demand.needs_order() {
            mapped.groups.sort_by_cached_key(Group::most);
        }
        Ok(Some(Mixture::of(mapped)))
    }
}
