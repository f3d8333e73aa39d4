//! Lists whose dice are not yet rolled.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::odds::atom::{Element, Kind};
use crate::odds::query::Step;
use crate::odds::table::{Leaks, Table};
use crate::odds::weight::{Count, Weight, product};

/// Some number of independent dice that are all alike.
#[derive(Clone, Debug)]
pub(super) struct Group<W> {
    /// What one die shows. Its chances may add up to less than 1, as may those of the counts.
    pub(super) die: Rc<Table<W>>,
    /// How many there may be, ascending.
    pub(super) counts: SmallVec<[(u64, W); 1]>,
    pub(super) kind: Option<Kind>,
}

impl<W: Weight> Group<W> {
    pub(super) fn of(count: u64, die: Rc<Table<W>>, kind: Option<Kind>) -> Self {
        Self { die, counts: smallvec![(count, W::one())], kind }
    }

    pub(super) fn most(&self) -> u64 {
        self.counts.last().map_or(0, |&(count, _)| count)
    }

    /// The count, if there is no doubt about it.
    pub(super) fn fixed_count(&self) -> Option<u64> {
        match &*self.counts {
            [(count, weight)] if *weight == W::one() => Some(*count),
            _ => None,
        }
    }

    /// The chances that every die shows a face, and that one leaks instead.
    fn kept_and_lost(&self) -> (f64, f64) {
        let (face, leak) = (self.die.mass(), self.die.leaks.total());
        let share_kept = libm::log1p(-leak / (face + leak));
        self.counts.iter().fold((0.0, 0.0), |(kept, lost), (count, weight)| {
            let weight = weight.to_f64();
            let share_lost =
                if *count == 0 || leak == 0.0 { 0.0 } else { -libm::expm1(share_kept * *count as f64) };
            (
                kept + product(weight, face.pow(*count)),
                lost + product(weight, product((face + leak).pow(*count), share_lost)),
            )
        })
    }
}

/// How the dice of a group bear on each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Draw {
    Independent,
    /// No two show the same face. There is one group, with a fixed count of fair dice.
    Distinct,
}

/// Independent groups in a row, then steps that are still to be taken.
#[derive(Clone, Debug)]
pub(super) struct Shape<W> {
    pub(super) weight: W,
    pub(super) groups: Vec<Group<W>>,
    pub(super) draw: Draw,
    pub(super) steps: Vec<Step>,
    /// The dice of the term, if this is a dice term.
    pub(super) thrown: Option<Kind>,
}

impl<W: Weight> Shape<W> {
    pub(super) fn new(weight: W, groups: Vec<Group<W>>) -> Self {
        Self { weight, groups, draw: Draw::Independent, steps: Vec::new(), thrown: None }
    }

    /// Whether each die can be changed or counted without regard to the others.
    pub(super) fn is_plain(&self) -> bool {
        self.draw == Draw::Independent && self.steps.is_empty()
    }

    pub(super) fn rolled(weight: W, elements: &[Element]) -> Self {
        let group = |run: &[Element]| {
            Group::of(run.len() as u64, Rc::new(Table::certain(&[run[0].value])), run[0].kind)
        };
        Self::new(weight, elements.chunk_by(|a, b| a == b).map(group).collect())
    }

    /// Adds a group at the end, as part of the last if the two are alike.
    pub(super) fn push(&mut self, group: Group<W>) {
        if let Some(last) = self.groups.last_mut()
            && last.kind == group.kind
            && let (Some(before), Some(more)) = (last.fixed_count(), group.fixed_count())
            && (Rc::ptr_eq(&last.die, &group.die) || last.die == group.die)
        {
            last.counts[0].0 = before + more;
        } else if group.fixed_count() != Some(0) {
            self.groups.push(group);
        }
    }

    pub(super) fn most(&self) -> u64 {
        self.groups.iter().map(Group::most).sum()
    }

    pub(super) fn mass(&self) -> f64 {
        self.groups.iter().fold(self.weight.to_f64(), |mass, group| product(mass, group.kept_and_lost().0))
    }

    /// Moves what its dice leak to `leaks`.
    fn drain(&mut self, leaks: &mut Leaks) {
        let chances: Vec<_> = self.groups.iter().map(Group::kept_and_lost).collect();
        let mut reach =
            chances.iter().fold(self.weight.to_f64(), |reach, (kept, lost)| product(reach, kept + lost));
        for (group, (kept, lost)) in self.groups.iter_mut().zip(chances) {
            if !group.die.leaks.is_empty() && reach > 0.0 {
                let own = std::mem::take(&mut Rc::make_mut(&mut group.die).leaks);
                leaks.add(&own, || product(reach, lost / (kept + lost) / own.total()));
                reach = product(reach, kept / (kept + lost));
            }
        }
    }
}

/// The shapes that a list may have. None of their dice has leaks of its own.
pub(super) struct Mixture<W> {
    pub(super) shapes: Vec<Shape<W>>,
    pub(super) leaks: Leaks,
}

impl<W: Weight> Mixture<W> {
    pub(super) fn new(leaks: Leaks) -> Self {
        Self { shapes: Vec::new(), leaks }
    }

    pub(super) fn add(&mut self, mut shape: Shape<W>) {
        if shape.groups.iter().any(|group| !group.die.leaks.is_empty()) {
            shape.drain(&mut self.leaks);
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
