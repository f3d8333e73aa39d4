//! Modifiers, as changes to the dice of a shape. One that has no method here is replayed.

use std::ops::Range;
use std::rc::Rc;

use super::group::{Group, given};
use super::shape::{Mixture, Shape};
use crate::error::Result;
use crate::odds::atom::{Atom, Element, Kind};
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::{Engine, Stop};
use crate::odds::lost_track;
use crate::odds::plan::{Node, Site, in_turn};
use crate::odds::query::{Demand, ListChange};
use crate::odds::weight::Weight;
use crate::pool::rules;
use crate::pool::{Modifier, NamedCards, Pairing, Step, Transform};
use crate::value::{BinaryOp, List, ReadAs, Selection, Test, Value};

/// A die's faces, parted by a test.
pub(super) struct Parted<W> {
    pub(super) passing: Distribution<W>,
    pub(super) others: Distribution<W>,
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn modified(&mut self, node: &Node, modifier: &Modifier<ReadAs>) -> Result<Mixture<W>> {
        let before = self.mixture(node.operands[0])?;
        let operands = self.combinations(&node.operands[1..])?;
        let mut after = Mixture::new(before.lost_mass.clone());
        after.lost_mass.add(&operands.lost_mass, || before.mass());
        let culprit = self.plan[node.operands[node.operands.len() - 1]].site;
        for (operands, weight) in &operands.rows {
            let transform =
                modifier.try_map(&mut in_turn(&self.atoms, operands)).and_then(Modifier::transform);
            for shape in &before.shapes {
                let shape = Shape { weight: shape.weight.times(weight), ..shape.clone() };
                let mass = shape.mass();
                match self
                    .at(culprit, transform.clone())
                    .and_then(|transform| self.transform(shape, &transform, node, &mut after))
                {
                    Ok(()) => {}
                    Err(Stop::Fault(fault)) => after.lost_mass.fail(fault, mass),
                    Err(Stop::Halt(error)) => return Err(error),
                }
            }
        }
        Ok(after)
    }

    pub(super) fn paired(&mut self, node: &Node, pairing: Pairing) -> Result<Mixture<W>> {
        let (before, others) = (self.mixture(node.operands[0])?, self.distribution(node.operands[1])?);
        let mut after = Mixture::new(before.lost_mass.clone());
        after.lost_mass.add(&others.lost_mass, || before.mass());
        for (shape, (other, weight)) in
            before.shapes.iter().flat_map(|shape| others.values().map(move |it| (shape, it)))
        {
            let shape = Shape { weight: shape.weight.times(weight), ..shape.clone() };
            let paired = shape.clone().paired_with(pairing, other);
            if pairing == Pairing::Append || !self.has_records(&paired)? {
                self.add_shape(&mut after, paired)?;
                continue;
            }
            let cards = NamedCards::among(self.all_faces(&paired)?.iter());
            if pairing != Pairing::Beaten && cards.is_empty() {
                self.add_shape(&mut after, paired)?;
                continue;
            }
            // Records cannot be ordered, so some ways fail. And a fold would not see that a text is a card.
            let has_names = self.all_faces(&shape)?.iter().any(|face| cards.resolve(face) != face);
            for (other, chance) in self.rolled(other, &Demand::Unordered)?.values() {
                let shape = Shape { weight: shape.weight.times(chance), ..shape.clone() };
                let other = self.atoms.value(other)?.into_list();
                if pairing == Pairing::Beaten || has_names {
                    self.replay(&shape, &Transform::Pair(pairing, other), node, &mut after)?;
                } else {
                    let other = List::of(other.iter().map(|value| cards.resolve(value).clone()));
                    let other = self.atoms.intern(&Value::List(other));
                    self.add_shape(&mut after, shape.paired_with(pairing, other))?;
                }
            }
        }
        Ok(after)
    }

    /// What the elements of a pool and of all its partners may be.
    fn all_faces(&self, shape: &Shape<W>) -> Result<Vec<Value>> {
        let groups = self.all_groups(shape)?;
        Ok(groups
            .iter()
            .flat_map(|group| group.die.values())
            .map(|(face, _)| self.atoms.element(face))
            .collect())
    }

    pub(super) fn transform(
        &mut self,
        mut shape: Shape<W>,
        transform: &Transform,
        node: &Node,
        after: &mut Mixture<W>,
    ) -> Result<(), Stop> {
        let (site, needs_order) = (node.site, node.demand.needs_order());
        let changed = match transform {
            Transform::Step(step @ (Step::Select(..) | Step::Sort(_))) if self.has_records(&shape)? => {
                self.at(site, self.check_order(&shape, step))?;
                None
            }
            // Unless it is read, order matters only between dice of different kinds.
            Transform::Step(Step::Sort(_) | Step::Reverse)
                if !needs_order
                    && shape.partners.is_empty()
                    && shape.groups.windows(2).all(|pair| pair[0].kind == pair[1].kind) =>
            {
                Some(shape.clone())
            }
            Transform::Step(step) => {
                shape.changes.push(ListChange::Step(step.clone()));
                // One die is sorted, so the order in which the others fell need not be listed.
                if needs_order && let Step::Select(Selection::Keep(end), 1) = *step {
                    shape.changes.push(ListChange::Step(Step::Sort(end)));
                }
                return Ok(self.add_shape(after, shape)?);
            }
            Transform::Slice(from, to) if let Some(size) = shape.fixed_size() => {
                let kept = self.at(site, rules::slice(*from, *to, size))?;
                shape.sliced(kept)
            }
            Transform::Clamp(operator, bound)
                if shape.changes.iter().all(|it| it.leaves_a_window() && !needs_order) =>
            {
                self.clamped(&shape, *operator, bound)?
            }
            Transform::SortBy(field, first) if shape.is_unchanged() => {
                match self.sort_by(&shape, field, *first, &node.demand, after)? {
                    true => return Ok(()),
                    false => None,
                }
            }
            Transform::Unique => self.unique(&shape, site)?,
            // This puts new dice at the end, where a shape would lose track of them.
            Transform::Reroll { .. } if needs_order => None,
            Transform::Draw(_)
                if shape.groups.windows(2).any(|pair| pair[0].kind != pair[1].kind)
                    || !shape.partners.is_empty() =>
            {
                None
            }
            Transform::Draw(count) => return self.draw(shape, *count, site, after),
            Transform::Reroll { .. } | Transform::RerollInPlace(_) | Transform::Explode(..) => {
                self.check_stops(&shape, transform, site)?;
                for shape in self.made_plain(shape, needs_order)? {
                    self.throw_again(shape, transform, node, after)?;
                }
                return Ok(());
            }
            _ => None,
        };
        Ok(match changed {
            Some(changed) => self.add_shape(after, changed),
            None => self.replay(&shape, transform, node, after),
        }?)
    }

    /// Gives the error of sorting or keeping records at once, where listing the hands would be refused as too many.
    fn check_order(&self, shape: &Shape<W>, step: &Step) -> Result<()> {
        let mut faces = shape.faces().map(|face| face.value);
        match (faces.clone().next(), shape.fixed_size()) {
            (Some(first), Some(size))
                if shape.is_unchanged() && faces.all(|face| self.atoms.is_record(face)) =>
            {
                step.apply(&mut self.atoms.tray(&vec![Element::plain(first); size as usize]))
            }
            _ => Ok(()),
        }
    }

    fn check_stops(&mut self, shape: &Shape<W>, transform: &Transform, site: Site) -> Result<(), Stop> {
        let check = shape.thrown.map_or(Ok(()), |kind| transform.check_stops(&self.atoms.die(kind).faces));
        self.at(site, check)
    }

    /// Rerolls and explosions, on a plain shape.
    fn throw_again(
        &mut self,
        mut shape: Shape<W>,
        transform: &Transform,
        node: &Node,
        after: &mut Mixture<W>,
    ) -> Result<()> {
        let (test, until_clear) = match transform {
            Transform::Explode(style, test) => return self.explode(shape, *style, test.clone(), node, after),
            Transform::Reroll { test, until_clear } => (test, *until_clear),
            Transform::RerollInPlace(test) => (test, false),
            _ => return Err(lost_track()),
        };
        self.change_dice(&mut shape, |engine, die, kind| {
            let fresh = engine.fresh(kind, node.site)?;
            let replacement = if until_clear { given(engine.part(&fresh, test)?.others).0 } else { fresh };
            engine.replace(die, test, &replacement)
        })?;
        self.add_shape(after, shape)
    }

    /// A clamp keeps the dice in their order, so it may as well come before any keep or drop.
    fn clamped(&mut self, shape: &Shape<W>, operator: BinaryOp, bound: &Value) -> Result<Option<Shape<W>>> {
        let mut shape = shape.clone();
        let bound = self.atoms.intern(bound);
        for group in &mut shape.groups {
            let mut faces = Collector::new(1);
            for (face, chance) in group.die.values() {
                let Ok(face) = self.atoms.binary(face, operator, bound) else { return Ok(None) };
                faces.add(&[face], chance.clone(), &mut self.meter)?;
            }
            group.die = Rc::new(faces.finish_part());
        }
        Ok(Some(shape))
    }

    /// Fair dice that are rerolled until they all differ are a hand from a deck of their faces.
    fn unique(&mut self, shape: &Shape<W>, site: Site) -> Result<Option<Shape<W>>> {
        let kind = shape.thrown.ok_or_else(lost_track)?;
        let fresh = self.fresh(kind, site)?;
        let faces = &self.atoms.die(kind).faces;
        Ok(match &*shape.groups {
            [group]
                if shape.is_plain()
                    && group.die == fresh
                    && faces.distinct() == faces.len()
                    && group.most() <= faces.len() =>
            {
                Some(Shape {
                    groups: vec![Group { deck_size: Some(faces.len()), ..group.clone() }],
                    ..shape.clone()
                })
            }
            _ => None,
        })
    }

    /// Draws from a pool whose elements are all of one kind.
    fn draw(
        &mut self,
        shape: Shape<W>,
        count: Option<u64>,
        site: Site,
        after: &mut Mixture<W>,
    ) -> Result<(), Stop> {
        // Dice picked at random from one group are a smaller group of the same dice.
        if let ([group], Some(size)) = (&*shape.groups, shape.fixed_size().filter(|_| shape.is_unchanged())) {
            let groups = vec![group.with_count(self.at(site, rules::cards(count, size))?)];
            return Ok(self.add_shape(after, Shape { groups, ..shape })?);
        }
        for (list, weight) in self.lists(&shape, false)?.into_values() {
            let cards = self.atoms.elements(list)?;
            self.meter.spend(cards.len() as u64)?;
            match rules::cards(count, cards.len() as u64) {
                Ok(count) => {
                    let mut copies = Collector::<f64>::new(1);
                    cards.iter().try_for_each(|card| copies.add(&[card.value], 1.0, &mut self.meter))?;
                    let copies: Vec<(Atom, u64)> =
                        copies.rows().map(|(row, &copies)| (row[0], copies as u64)).collect();
                    let mut hand = Shape { thrown: shape.thrown, ..Shape::new(weight, Vec::new()) };
                    hand.push(Group::drawn(count, &copies, cards.first().and_then(|card| card.kind)));
                    self.add_shape(after, hand)?;
                }
                Err(error) => after.lost_mass.fail(self.faults.number(site, error), weight.to_f64()),
            }
        }
        Ok(())
    }

    /// Gives each group that is dice, rather than plain values, a new die.
    pub(super) fn change_dice(
        &mut self,
        shape: &mut Shape<W>,
        mut change: impl FnMut(&mut Self, &Rc<Distribution<W>>, Kind) -> Result<Rc<Distribution<W>>>,
    ) -> Result<()> {
        for mut group in std::mem::take(&mut shape.groups) {
            if let Some(kind) = group.kind {
                group.die = change(self, &group.die, kind)?;
            }
            shape.push(group);
        }
        Ok(())
    }

    pub(super) fn part(&mut self, die: &Distribution<W>, test: &Test) -> Result<Parted<W>> {
        self.meter.spend(die.len() as u64 * (1 + test.cost()))?;
        let [passing, others] =
            [true, false].map(|side| die.filtered(|face| test.passes(&self.atoms.element(face)) == side));
        Ok(Parted { passing, others })
    }

    /// The die with each face that passes a test replaced by a throw of `replacement`.
    fn replace(
        &mut self,
        die: &Rc<Distribution<W>>,
        test: &Test,
        replacement: &Distribution<W>,
    ) -> Result<Rc<Distribution<W>>> {
        let Parted { passing, others } = self.part(die, test)?;
        if passing.len() == 0 {
            return Ok(die.clone());
        }
        let mut faces = Collector::new(1);
        faces.mix(replacement, &W::sum(&passing.weights), &mut self.meter)?;
        faces.mix(&others, &W::one(), &mut self.meter)?;
        Ok(Rc::new(faces.finish_part()))
    }
}

impl<W: Weight> Shape<W> {
    pub(super) fn paired_with(mut self, pairing: Pairing, other: Atom) -> Self {
        self.changes.push(ListChange::With(pairing, self.partners.len(), Vec::new()));
        self.partners.push(other);
        self
    }

    /// The elements at some places of a pool whose size is fixed, if it is sorted or unchanged.
    fn sliced(&self, places: Range<u64>) -> Option<Self> {
        let Some(first) = ListChange::sorted_from(&self.changes) else {
            return self.is_unchanged().then(|| self.stretch(places));
        };
        let mut sliced = self.clone();
        sliced.changes.extend(ListChange::of_sorted_slice(first, places));
        Some(sliced)
    }
}
