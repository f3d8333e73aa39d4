//! `sort by` where only the first or the last few elements are read, as in asking who has rolled highest.
//!
//! The dice are taken one after another, and only those that are at an end so far are remembered.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shape::{Mixture, Shape};
use crate::error::Result;
use crate::odds::atom::Element;
use crate::odds::engine::Engine;
use crate::odds::query::Demand;
use crate::odds::weight::Weight;

/// With more elements than this, the ways that they can fall are too many to gain by.
const MOST_READ: u64 = 3;

/// How many elements are read from the front, and how many from the back.
#[derive(Clone, Copy)]
pub(super) struct Ends(usize, usize);

/// Elements in their sorted order, each after the number of its key's class.
type Sorted = SmallVec<[(usize, Element); MOST_READ as usize + 1]>;

impl<W: Weight> Engine<'_, '_, W> {
    /// `None` unless `demand` is for a few elements at the ends of a pool of independent dice that has more.
    pub(super) fn ends_read(&self, shape: &Shape<W>, demand: &Demand) -> Option<Ends> {
        let Demand::Summary(queries) = demand else { return None };
        let (mut front, mut back) = (0, 0);
        for &query in queries.iter() {
            let position = self.atoms.query(query).position()?;
            let end = if position > 0 { &mut front } else { &mut back };
            *end = position.unsigned_abs().max(*end);
        }
        let read = front.saturating_add(back);
        let are_dice = shape.groups.iter().all(|group| group.deck_size.is_none());
        (are_dice && (1..=MOST_READ).contains(&read) && read < shape.fixed_size()?)
            .then_some(Ends(front as usize, back as usize))
    }

    /// Adds a pool for each way that the ends may fall. `class_of` ranks a face, and equal ones keep their order.
    pub(super) fn sort_ends(
        &mut self,
        shape: &Shape<W>,
        Ends(front, back): Ends,
        class_of: impl Fn(Element) -> usize,
        after: &mut Mixture<W>,
    ) -> Result<()> {
        let mut ways = vec![(Sorted::new(), shape.weight.clone())];
        for group in shape.groups.iter().flat_map(|group| std::iter::repeat_n(group, group.most() as usize)) {
            let (mut next, mut places) = (Vec::<(Sorted, W)>::new(), FxHashMap::default());
            for (value, chance) in group.die.values() {
                let face = Element { value, kind: group.kind };
                let class = class_of(face);
                for (sorted, reach) in &ways {
                    self.meter.spend(4 * reach.cost())?;
                    let (mut sorted, reach) = (sorted.clone(), reach.times(chance));
                    sorted.insert(sorted.partition_point(|it| it.0 <= class), (class, face));
                    if sorted.len() > front + back {
                        sorted.remove(front);
                    }
                    let place = *places.entry(sorted.clone()).or_insert(next.len());
                    match next.get_mut(place) {
                        Some((_, known)) => known.add(&reach),
                        None => next.push((sorted, reach)),
                    }
                }
                self.meter.fits(next.len() * 3 * size_of::<(Sorted, W)>())?;
            }
            ways = next;
        }
        ways.into_iter().try_for_each(|(sorted, chance)| {
            self.add_shape(after, Shape::rolled(chance, &Vec::from_iter(sorted.iter().map(|it| it.1))))
        })
    }
}
