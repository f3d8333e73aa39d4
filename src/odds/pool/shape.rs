//! Lists whose dice are not yet rolled.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::group::Group;
use crate::error::Result;
use crate::odds::atom::{Atom, Element, Kind};
use crate::odds::distribution::LostMass;
use crate::odds::meter::Meter;
use crate::odds::query::ListChange;
use crate::odds::weight::{Weight, product};

/// What a shape takes, apart from its dice.
const SHAPE_BYTES: usize = 160;
const GROUP_BYTES: usize = 256;

/// Independent groups in a row, then changes that are still to be made.
///
/// The dice are in their true order only if that was demanded of whatever made the shape.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::odds) struct Shape<W> {
    pub(super) weight: W,
    pub(in crate::odds) groups: Vec<Group<W>>,
    pub(in crate::odds) changes: Vec<ListChange>,
    /// The lists, rolled or lazy, that changes pair it with.
    pub(super) partners: Vec<Atom>,
    /// If this is a dice term, the kind of die that an explosion or a reroll throws.
    pub(super) thrown: Option<Kind>,
}

/// Some neighbouring elements of one group.
pub(super) struct Part<W> {
    /// Where it starts in the pool. After a group of uncertain size, that is only a bound.
    pub(super) place: u64,
    pub(super) group: Group<W>,
    /// Whether these are cards from the same deck as the part before.
    pub(super) shares_deck: bool,
}

impl<W: Weight> Shape<W> {
    /// The places of all its elements, however many they are.
    pub(super) const ALL: Range<u64> = 0..u64::MAX;

    pub(in crate::odds) fn new(weight: W, groups: Vec<Group<W>>) -> Self {
        Self { weight, groups, changes: Vec::new(), partners: Vec::new(), thrown: None }
    }

    /// These groups in a row, with the weight 1.
    pub(super) fn of(groups: impl Iterator<Item = Group<W>>) -> Self {
        let mut shape = Self::new(W::one(), Vec::new());
        groups.for_each(|group| shape.push(group));
        shape
    }

    pub(super) fn rolled(weight: W, elements: &[Element]) -> Self {
        let group = |run: &[Element]| Group::showing(run.len() as u64, run[0]);
        Self::new(weight, elements.chunk_by(|a, b| a == b).map(group).collect())
    }

    /// What each of its groups may show, with repeats.
    pub(super) fn faces(&self) -> impl Iterator<Item = Element> + Clone {
        self.groups
            .iter()
            .flat_map(|group| group.die.values().map(|(value, _)| Element { value, kind: group.kind }))
    }

    /// Whether it is only its groups.
    pub(super) fn is_unchanged(&self) -> bool {
        self.changes.is_empty() && self.partners.is_empty()
    }

    /// Whether each die can be changed or counted without regard to the others.
    pub(in crate::odds) fn is_plain(&self) -> bool {
        self.is_unchanged() && self.groups.iter().all(|group| group.deck_size.is_none())
    }

    /// Its elements, if there is no doubt about them.
    pub(super) fn as_rolled(&self) -> Option<Vec<Element>> {
        let runs = self
            .groups
            .iter()
            .map(Group::as_rolled)
            .collect::<Option<Vec<_>>>()
            .filter(|_| self.is_unchanged())?;
        Some(
            runs.into_iter()
                .flat_map(|(element, count)| std::iter::repeat_n(element, count as usize))
                .collect(),
        )
    }

    /// Adds a group at the end, as part of the last if the two are alike.
    pub(in crate::odds) fn push(&mut self, group: Group<W>) {
        if let Some(last) = self.groups.last_mut()
            && (last.kind, last.deck_size, group.deck_size) == (group.kind, None, None)
            && let (Some(before), Some(more)) = (last.fixed_count(), group.fixed_count())
            && (Rc::ptr_eq(&last.die, &group.die) || last.die == group.die)
        {
            last.counts[0].0 = before + more;
        } else if group.fixed_count() != Some(0) {
            self.groups.push(group);
        }
    }

    /// The most dice that its groups may have.
    pub(in crate::odds) fn most(&self) -> u64 {
        self.groups.iter().map(Group::most).sum()
    }

    /// Its length after the changes, if that is certain.
    pub(super) fn fixed_size(&self) -> Option<u64> {
        let dice = self.groups.iter().map(Group::fixed_count).sum::<Option<u64>>()?;
        ListChange::size_after(&self.changes, dice)
    }

    /// Its groups, cut into parts. `next_cut` gives the first cut after a place. A group of uncertain size stays whole.
    pub(super) fn parts(&self, next_cut: impl Fn(u64) -> Option<u64>) -> Vec<Part<W>> {
        let (mut parts, mut place) = (Vec::with_capacity(self.groups.len()), 0);
        for group in &self.groups {
            let (start, end) = (place, place + group.most());
            while let Some(cut) = next_cut(place).filter(|&cut| cut < end && group.fixed_count().is_some()) {
                let shares_deck = place > start && group.deck_size.is_some();
                parts.push(Part { place, group: group.with_count(cut - place), shares_deck });
                place = cut;
            }
            let shares_deck = place > start && group.deck_size.is_some();
            let last = if place > start { group.with_count(end - place) } else { group.clone() };
            parts.push(Part { place, group: last, shares_deck });
            place = end;
        }
        parts
    }

    /// The elements at some places of an unchanged pool, up to which all its groups have fixed counts.
    pub(super) fn stretch(&self, places: Range<u64>) -> Self {
        let mut stretch =
            Self { partners: self.partners.clone(), ..Self::new(self.weight.clone(), Vec::new()) };
        stretch.thrown = self.thrown;
        for part in self.parts(|place| [places.start, places.end].into_iter().find(|&cut| cut > place)) {
            if places.contains(&part.place) {
                stretch.push(part.group);
            } else {
                stretch.weight = stretch.weight.times(&part.group.reach());
            }
        }
        stretch
    }

    /// The same groups with each number of dice that they may have, and the chance of that.
    pub(in crate::odds) fn with_fixed_counts(&self, meter: &mut Meter<'_>) -> Result<Vec<(Self, W)>> {
        let mut shapes = vec![(Self::new(W::one(), Vec::new()), W::one())];
        for group in &self.groups {
            meter.fits((shapes.len() * group.counts.len()).saturating_mul(self.bytes()))?;
            let mut longer = Vec::new();
            for ((shape, reach), (count, weight)) in
                shapes.iter().flat_map(|it| group.counts.iter().map(move |count| (it, count)))
            {
                meter.spend(1 + shape.groups.len() as u64)?;
                let mut shape = shape.clone();
                shape.push(group.with_count(*count));
                longer.push((shape, reach.times(weight)));
            }
            shapes = longer;
        }
        Ok(shapes)
    }

    /// For groups with fixed counts: each face that the first die may show, its chance, and the rest.
    /// With no dice there is one way, without a face.
    pub(in crate::odds) fn without_first(&self) -> Vec<(Option<Atom>, W, Self)> {
        let Some(first) = self.groups.first() else { return vec![(None, W::one(), self.clone())] };
        first
            .die
            .values()
            .map(|(face, chance)| (Some(face), chance.clone(), self.after_first(face)))
            .collect()
    }

    /// For groups with fixed counts: the other dice, once the first is known to show `face`.
    pub(in crate::odds) fn after_first(&self, face: Atom) -> Self {
        let rest = Some(self.groups[0].without(&[(face, 1)])).filter(|rest| rest.most() > 0);
        Self::new(W::one(), rest.into_iter().chain(self.groups[1..].iter().cloned()).collect())
    }

    pub(super) fn mass(&self) -> f64 {
        self.groups.iter().fold(self.weight.to_f64(), |mass, group| product(mass, group.kept_and_lost().0))
    }

    pub(in crate::odds) fn bytes(&self) -> usize {
        let dice =
            self.groups.iter().map(|group| GROUP_BYTES + group.die.bytes() / Rc::strong_count(&group.die));
        SHAPE_BYTES + self.weight.heap_bytes() + dice.sum::<usize>()
    }

    /// The same for equal shapes, and seldom for others.
    pub(in crate::odds) fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        (&self.changes, &self.partners).hash(&mut hasher);
        for group in &self.groups {
            (group.most(), group.kind, group.die.fingerprint()).hash(&mut hasher);
            // What is left of one deck mostly has the same faces, and differs only in their copies.
            group
                .die
                .weights
                .iter()
                .map_while(|share| group.cards(share))
                .for_each(|it| it.hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Moves the lost mass of its dice into `lost_mass`.
    fn drain(&mut self, lost_mass: &mut LostMass) {
        let chances: Vec<_> = self.groups.iter().map(Group::kept_and_lost).collect();
        let mut reach =
            chances.iter().fold(self.weight.to_f64(), |reach, (kept, lost)| product(reach, kept + lost));
        for (group, (kept, lost)) in self.groups.iter_mut().zip(chances) {
            if !group.die.lost_mass.is_empty() && reach > 0.0 {
                let own = std::mem::take(&mut Rc::make_mut(&mut group.die).lost_mass);
                lost_mass.add(&own, || product(reach, lost / (kept + lost) / own.total()));
                reach = product(reach, kept / (kept + lost));
            }
        }
    }
}

/// The shapes that a list may have. None of their dice has lost mass of its own.
pub(in crate::odds) struct Mixture<W> {
    pub(super) shapes: Vec<Shape<W>>,
    pub(super) lost_mass: LostMass,
}

impl<W: Weight> Mixture<W> {
    pub(super) fn new(lost_mass: LostMass) -> Self {
        Self { shapes: Vec::new(), lost_mass }
    }

    pub(in crate::odds) fn of(shape: Shape<W>) -> Self {
        let mut mixture = Self::new(LostMass::default());
        mixture.add(shape);
        mixture
    }

    pub(super) fn add(&mut self, mut shape: Shape<W>) {
        if shape.groups.iter().any(|group| !group.die.lost_mass.is_empty()) {
            shape.drain(&mut self.lost_mass);
        }
        for group in shape.groups.iter_mut().filter(|group| group.die.len() == 0) {
            group.counts.retain(|(count, _)| *count == 0);
        }
        if shape.groups.iter().all(|group| !group.counts.is_empty()) {
            self.shapes.push(shape);
        }
    }

    pub(super) fn mass(&self) -> f64 {
        self.shapes.iter().map(Shape::mass).sum()
    }
}
