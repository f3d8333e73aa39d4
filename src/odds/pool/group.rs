//! The source of every pool: some dice that are all alike, or some cards from one deck.
//!
//! All that the odds ask of a source is how many of its elements show some faces, and what is left.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::error::Result;
use crate::odds::atom::{Atom, Element, Kind};
use crate::odds::distribution::Distribution;
use crate::odds::meter::Meter;
use crate::odds::weight::{Count, Weight, binomial, hypergeometric, product};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::odds) struct Group<W> {
    /// What one die shows. Its chances may add up to less than 1, as may those of the counts.
    pub(in crate::odds) die: Rc<Distribution<W>>,
    /// How many there may be, ascending.
    pub(in crate::odds) counts: SmallVec<[(u64, W); 1]>,
    pub(in crate::odds) kind: Option<Kind>,
    /// If they are cards, the number in the deck that they are drawn from.
    pub(in crate::odds) deck_size: Option<u64>,
}

/// One way that a group's elements may fall between some faces and the others.
pub(super) struct Division<W> {
    pub(super) chance: W,
    pub(super) passing: Group<W>,
    pub(super) others: Group<W>,
}

impl<W: Weight> Group<W> {
    pub(super) fn of(count: u64, die: Rc<Distribution<W>>, kind: Option<Kind>) -> Self {
        Self { die, counts: smallvec![(count, W::one())], kind, deck_size: None }
    }

    pub(super) fn showing(count: u64, element: Element) -> Self {
        Self::of(count, Rc::new(Distribution::certain(&[element.value])), element.kind)
    }

    /// `count` cards from a deck with so many copies of each face.
    pub(super) fn drawn(count: u64, copies: &[(Atom, u64)], kind: Option<Kind>) -> Self {
        let size = copies.iter().map(|&(_, copies)| copies).sum();
        let faces = copies
            .iter()
            .filter(|&&(_, copies)| copies > 0)
            .map(|&(face, copies)| (face, W::ratio(copies, size)));
        let die = Distribution::of_distinct(faces);
        match die.len() {
            1 => Self::showing(count, Element { value: die.row(0)[0], kind }),
            _ => Self { deck_size: Some(size), ..Self::of(count, Rc::new(die), kind) },
        }
    }

    pub(super) fn with_count(&self, count: u64) -> Self {
        Self { counts: smallvec![(count, W::one())], die: self.die.clone(), ..*self }
    }

    pub(in crate::odds) fn most(&self) -> u64 {
        self.counts.last().map_or(0, |&(count, _)| count)
    }

    /// The chance that it has any of its counts.
    pub(super) fn reach(&self) -> W {
        W::sum(self.counts.iter().map(|(_, chance)| chance))
    }

    /// The count, if there is no doubt about it.
    pub(super) fn fixed_count(&self) -> Option<u64> {
        match &*self.counts {
            [(count, weight)] if *weight == W::one() => Some(*count),
            _ => None,
        }
    }

    /// What every element is and how many there are, if there is no doubt about either.
    pub(super) fn as_rolled(&self) -> Option<(Element, u64)> {
        let is_certain = self.die.len() == 1 && self.die.weights[0] == W::one();
        is_certain.then(|| Element { value: self.die.row(0)[0], kind: self.kind }).zip(self.fixed_count())
    }

    /// How many cards of a deck have this share of it.
    pub(super) fn cards(&self, share: &W) -> Option<u64> {
        self.deck_size.map(|size| (share.to_f64() * size as f64).round() as u64)
    }

    /// For a fixed count: each face that one element may show, its chance, and the other elements.
    pub(super) fn without_one(&self) -> impl Iterator<Item = (Atom, W, Self)> {
        self.die.values().map(|(face, chance)| (face, chance.clone(), self.without(&[(face, 1)])))
    }

    /// For a fixed count: the other elements, once so many are known to show each of some faces.
    pub(super) fn without(&self, shown: &[(Atom, u64)]) -> Self {
        let left = self.most() - shown.iter().map(|&(_, count)| count).sum::<u64>();
        let Some(mut copies) = self.copies() else { return self.with_count(left) };
        for (face, copies) in &mut copies {
            *copies -= shown.iter().find(|(own, _)| own == face).map_or(0, |&(_, count)| count);
        }
        Self::drawn(left, &copies, self.kind)
    }

    pub(super) fn copies(&self) -> Option<Vec<(Atom, u64)>> {
        self.die.values().map(|(face, share)| Some((face, self.cards(share)?))).collect()
    }

    /// An empty group whose elements can show only these faces, and the chance that one of this group shows such a face.
    fn among(&self, faces: Distribution<W>) -> (Self, W) {
        let among = Self { die: Rc::new(faces), ..self.with_count(0) };
        let chance = W::sum(&among.die.weights);
        match among.copies() {
            Some(copies) if among.deck_size.is_some() => (Self::drawn(0, &copies, self.kind), chance),
            _ => (Self::of(0, given(Rc::unwrap_or_clone(among.die)).0, self.kind), chance),
        }
    }

    /// Every way that the elements may fall between the faces that pass and the others.
    pub(super) fn divide(
        &self,
        passes: impl Fn(Atom) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Division<W>>> {
        meter.spend(self.die.len() as u64)?;
        let [(passing, some), (others, rest)] =
            [true, false].map(|side| self.among(self.die.filtered(|face| passes(face) == side)));
        let mut divisions = Vec::new();
        for (count, weight) in &self.counts {
            let chances = match self.cards(&some).zip(self.cards(&rest)) {
                Some((some, rest)) => hypergeometric(*count, some, rest, meter)?,
                None => binomial(*count, &some, &rest, meter)?,
            };
            for (passed, chance) in (0..).zip(chances).filter(|(_, chance)| !chance.is_zero()) {
                let (passing, others) = (passing.with_count(passed), others.with_count(count - passed));
                divisions.push(Division { chance: chance.times(weight), passing, others });
            }
            meter.fits(divisions.len() * size_of::<Division<W>>())?;
        }
        Ok(divisions)
    }

    /// The chances that every die shows a face, and that one is lost instead.
    pub(super) fn kept_and_lost(&self) -> (f64, f64) {
        let (face, none) = (self.die.mass(), self.die.lost_mass.total());
        let share_kept = libm::log1p(-none / (face + none));
        self.counts.iter().fold((0.0, 0.0), |(kept, lost), (count, weight)| {
            let weight = weight.to_f64();
            let share_lost =
                if *count == 0 || none == 0.0 { 0.0 } else { -libm::expm1(share_kept * *count as f64) };
            (
                kept + product(weight, face.pow(*count)),
                lost + product(weight, product((face + none).pow(*count), share_lost)),
            )
        })
    }
}

/// A die that is known to show one of some faces, and the chance that it does.
pub(super) fn given<W: Weight>(mut faces: Distribution<W>) -> (Rc<Distribution<W>>, W) {
    let chance = W::sum(&faces.weights);
    // Fair dice come out exactly alike, however they were arrived at.
    if faces.weights.iter().all(|weight| *weight == faces.weights[0]) {
        let each = W::ratio(1, faces.len().max(1) as u64);
        faces.weights.fill(each);
    } else {
        faces.weights.iter_mut().for_each(|weight| *weight = weight.over(&chance).reduced());
    }
    (Rc::new(faces), chance)
}
