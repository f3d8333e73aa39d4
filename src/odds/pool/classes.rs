//! Deciding only how many elements fall in each class of faces, such as the suits of a deck.
//!
//! Which face each shows within its class stays unrolled. Five cards fall among the suits in 56 ways,
//! where there are over two million hands.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::group::{Division, Group};
use super::ranks::as_keep;
use super::shape::{Mixture, Shape};
use super::split::Case;
use crate::error::Result;
use crate::limits;
use crate::name::Name;
use crate::odds::atom::{Atom, Element, Kind};
use crate::odds::engine::Engine;
use crate::odds::interner::Interner;
use crate::odds::meter::too_many_outcomes;
use crate::odds::plan::Sight;
use crate::odds::query::Demand;
use crate::odds::weight::{Weight, multisets};
use crate::pool::rules;
use crate::pool::{order_from, sort_key};
use crate::value::{End, Selection};

/// The number of the class of each face, on each kind of die.
type Classes = FxHashMap<(Option<Kind>, Atom), usize>;

/// One way that elements may fall among the classes: its chance, and the groups, each with its class.
type Partition<W> = (W, Vec<(usize, Group<W>)>);

/// A group cut in two, with the elements of its front part known.
struct Cut<W> {
    chance: W,
    elements: Vec<Element>,
    /// Those elements in any order, which is a deck that is drawn whole.
    front: Group<W>,
    rest: Group<W>,
}

impl<W: Weight> Engine<'_, '_, W> {
    /// `sort by` on an unchanged pool. Says whether it could be done, which takes a key on every face.
    pub(super) fn sort_by(
        &mut self,
        shape: &Shape<W>,
        field: &Name,
        first: End,
        demand: &Demand,
        after: &mut Mixture<W>,
    ) -> Result<bool> {
        let keyed = shape.faces().map(|face| Ok((face, sort_key(self.atoms.item(&face), field)?)));
        let Ok(mut keyed) = keyed.collect::<Result<Vec<_>>>() else { return Ok(false) };
        keyed.sort_by(|a, b| order_from(first, &a.1, &b.1));
        let mut classes = Classes::default();
        for (class, alike) in keyed.chunk_by(|a, b| a.1.rank(&b.1).is_eq()).enumerate() {
            classes.extend(alike.iter().map(|(face, _)| ((face.kind, face.value), class)));
        }
        if let Some(ends) = self.ends_read(shape, demand) {
            return self
                .sort_ends(shape, ends, |face| classes[&(face.kind, face.value)], after)
                .map(|()| true);
        }
        for (chance, groups) in self.partitions(shape, &classes)? {
            let sorted = Shape::of(groups.into_iter().map(|(_, group)| group));
            self.add_shape(
                after,
                Shape { weight: shape.weight.times(&chance), thrown: shape.thrown, ..sorted },
            )?;
        }
        Ok(true)
    }

    /// Splits off all that a loop can tell of a pool. Each answer is a list in which one face stands for its class.
    /// `None` if the loop tells every face from every other.
    pub(super) fn by_class(&mut self, shape: &Shape<W>, sight: &Sight) -> Result<Option<Vec<Case<W>>>> {
        let (mut faces, mut classes) = (Interner::new(1), Classes::default());
        for face in shape.faces() {
            classes.insert((face.kind, face.value), faces.intern(&[self.stand_in(face.value, sight)?]));
        }
        if faces.len() == classes.len() {
            return Ok(None);
        }
        let mut cases = Vec::new();
        for (chance, groups) in self.partitions(shape, &classes)? {
            let shown = groups.iter().flat_map(|(class, group)| {
                std::iter::repeat_n(Element::plain(faces.get(*class)[0]), group.most() as usize)
            });
            let answer = self.atoms.list(shown.collect(), false);
            cases.push((answer, chance, Shape::of(groups.into_iter().map(|(_, group)| group))));
        }
        Ok(Some(cases))
    }

    /// Splits off which elements lie from one position to another, but not their order.
    /// `None` if the pool's size is in doubt, or the positions are not in it.
    pub(super) fn by_slice(&mut self, shape: &Shape<W>, from: i64, to: i64) -> Result<Option<Vec<Case<W>>>> {
        let Some(Ok(slice)) = shape.fixed_size().map(|size| rules::slice(from, to, size)) else {
            return Ok(None);
        };
        let (mut cases, mut start) = (vec![(Vec::new(), W::one(), Shape::of([].into_iter()))], 0);
        for group in &shape.groups {
            let [before, end] =
                [slice.start, slice.end].map(|place| place.saturating_sub(start).min(group.most()));
            start += group.most();
            if before == end {
                cases.iter_mut().for_each(|(.., shape)| shape.push(group.clone()));
                continue;
            }
            // Earlier dice tell nothing of these, but earlier cards are gone from the deck.
            let starts = match group.deck_size {
                Some(_) => self.cuts(group, before)?,
                None => vec![Cut {
                    chance: W::one(),
                    front: group.with_count(before),
                    rest: group.with_count(group.most() - before),
                    elements: Vec::new(),
                }],
            };
            let mut finer = Vec::new();
            for skipped in starts {
                for cut in self.cuts(&skipped.rest, end - before)? {
                    self.check_partitions(finer.len() + cases.len(), shape.most())?;
                    for (elements, reach, known) in &cases {
                        self.meter.spend(4 * reach.cost() + end)?;
                        let groups =
                            known.groups.iter().chain([&skipped.front, &cut.front, &cut.rest]).cloned();
                        let chance = reach.times(&skipped.chance).times(&cut.chance);
                        finer.push(([&**elements, &cut.elements].concat(), chance, Shape::of(groups)));
                    }
                }
            }
            cases = finer;
        }
        Ok(Some(
            cases
                .into_iter()
                .map(|(elements, chance, shape)| (self.atoms.list(elements, false), chance, shape))
                .collect(),
        ))
    }

    /// Splits off which elements a keep or a drop leaves, and leaves the others unrolled.
    /// `None` if it leaves so many that the whole pool may as well be listed.
    pub(super) fn by_kept(
        &mut self,
        shape: &Shape<W>,
        selection: Selection,
        count: u64,
    ) -> Result<Option<Vec<Case<W>>>> {
        let keep =
            as_keep(shape, selection, count).filter(|(_, count)| (1..=shape.most() / 2).contains(count));
        let Some(((end, count), kind)) = keep.zip(shape.kind_if_ranked()) else { return Ok(None) };
        let faces: Vec<_> = shape.faces().map(|face| face.value).collect();
        let classes = faces.iter().enumerate().map(|(class, &face)| ((kind, face), class)).collect();
        let mut cases = Vec::new();
        for (last, reach, parted) in self.by_rank(shape, end, count, &[])? {
            let (before, others): (Vec<_>, _) =
                parted.groups.into_iter().partition(|it| self.is_before(it, end, last));
            for (chance, groups) in self.partitions(&Shape::new(W::one(), before), &classes)? {
                let shown = groups
                    .iter()
                    .flat_map(|(class, it)| std::iter::repeat_n(faces[*class], it.most() as usize));
                let kept = shown.chain(last.into_iter().cycle()).take(count as usize);
                let kept = self.atoms.list(kept.map(|value| Element { value, kind }).collect(), false);
                let groups = groups.into_iter().map(|(_, group)| group).chain(others.iter().cloned());
                cases.push((kept, reach.times(&chance), Shape::of(groups)));
            }
            self.check_partitions(cases.len(), count)?;
        }
        Ok(Some(cases))
    }

    /// Each way that the first `count` elements of a group may fall, order aside.
    fn cuts(&mut self, group: &Group<W>, count: u64) -> Result<Vec<Cut<W>>> {
        let faces: Vec<_> = group.die.values().map(|(face, _)| face).collect();
        let classes = faces.iter().enumerate().map(|(class, &face)| ((group.kind, face), class)).collect();
        let cut = |(chance, groups): Partition<W>| {
            let copies: Vec<_> = groups.iter().map(|(class, group)| (faces[*class], group.most())).collect();
            let elements = copies.iter().flat_map(|&(value, copies)| {
                std::iter::repeat_n(Element { value, kind: group.kind }, copies as usize)
            });
            let front = Group::drawn(count, &copies, group.kind);
            Cut { chance, elements: elements.collect(), front, rest: group.without(&copies) }
        };
        Ok(self.partitions_of_group(&group.with_count(count), &classes)?.into_iter().map(cut).collect())
    }

    /// Every way that a pool's elements may fall among the classes. The groups come in order of class,
    /// and within a class as they did before, so that this is a stable sort.
    fn partitions(&mut self, shape: &Shape<W>, classes: &Classes) -> Result<Vec<Partition<W>>> {
        let mut all = vec![(W::one(), Vec::new())];
        for group in &shape.groups {
            let own = self.partitions_of_group(group, classes)?;
            self.check_partitions(all.len().saturating_mul(own.len()), shape.most())?;
            let mut finer = Vec::with_capacity(all.len() * own.len());
            for ((reach, before), (chance, groups)) in
                all.iter().flat_map(|it| own.iter().map(move |own| (it, own)))
            {
                self.meter.spend(4 * chance.cost() + (before.len() + groups.len()) as u64)?;
                finer.push((reach.times(chance), [&**before, groups].concat()));
            }
            all = finer;
        }
        all.iter_mut().for_each(|(_, groups)| groups.sort_by_cached_key(|&(class, _)| class));
        Ok(all)
    }

    /// Divides one class after another from the rest.
    fn partitions_of_group(&mut self, group: &Group<W>, classes: &Classes) -> Result<Vec<Partition<W>>> {
        let class_of = |face| classes[&(group.kind, face)];
        let mut present: Vec<_> = group.die.values().map(|(face, _)| class_of(face)).collect();
        present.sort();
        present.dedup();
        // A small deck has fewer than this, but at least as many as if no two cards shared a class.
        let taken = group.deck_size.map_or(0, |_| group.most().saturating_sub(1) as usize);
        self.check_partitions(
            multisets(present.len().saturating_sub(taken), group.most()) as usize,
            group.most(),
        )?;

        let mut done = Vec::new();
        let mut open: Vec<_> =
            group.counts.iter().map(|(left, chance)| (*left, chance.clone(), Vec::new())).collect();
        let mut rest = group.clone();
        for class in present {
            let mut by_count: FxHashMap<u64, Rc<[Division<W>]>> = FxHashMap::default();
            let (mut next, mut others) = (Vec::new(), None);
            for (left, reach, groups) in open {
                if left == 0 {
                    done.push((reach, groups));
                    continue;
                }
                let divisions = match by_count.get(&left) {
                    Some(known) => known.clone(),
                    None => {
                        rest.with_count(left).divide(|face| class_of(face) == class, &mut self.meter)?.into()
                    }
                };
                for Division { chance, passing, others: remaining } in &*divisions {
                    self.meter.spend(4 * chance.cost() + groups.len() as u64)?;
                    let passing = (passing.most() > 0).then(|| (class, passing.clone()));
                    let groups = groups.iter().cloned().chain(passing).collect();
                    next.push((remaining.most(), reach.times(chance), groups));
                    others.get_or_insert_with(|| remaining.clone());
                }
                by_count.insert(left, divisions);
                self.check_partitions(next.len() + done.len(), group.most())?;
            }
            (open, rest) = (next, others.unwrap_or(rest));
        }
        done.extend(open.into_iter().map(|(_, chance, groups)| (chance, groups)));
        Ok(done)
    }

    fn check_partitions(&mut self, count: usize, elements: u64) -> Result<()> {
        if count > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        self.meter.fits(count.saturating_mul(2 * elements.min(16) as usize * size_of::<Group<W>>()))
    }
}
