//! Pools of dice, which stay unrolled until it is known what will be read from them.

mod classes;
mod deck;
mod ends;
mod explode;
mod folding;
mod forget;
mod group;
mod layout;
mod lists;
mod modify;
mod ranks;
mod read;
mod replay;
mod reroll;
mod scale;
mod shape;
mod slices;
mod split;
mod sum;

use std::rc::Rc;
use std::sync::Arc;

pub(super) use self::group::Group;
pub(super) use self::layout::Dealing;
pub(super) use self::scale::Scale;
pub(super) use self::shape::{Mixture, Shape};
use super::atom::{Atom, Kind};
use super::distribution::{Collector, Distribution, LostMass};
use super::engine::Engine;
use super::meter::too_many_outcomes;
use super::plan::{Id, Node, Op, Site, in_turn};
use super::query::ListChange;
use super::weight::{Weight, product};
use crate::error::Result;
use crate::ir::rules;
use crate::limits;
use crate::pool::{Pairing, Sides};
use crate::value::{Die, ReadAs, Value};

impl<W: Weight> Engine<'_, '_, W> {
    /// Whether a node makes a pool with chance in it, which is read as a shape instead of being evaluated.
    fn is_read_as_shape(&self, node: &Node) -> bool {
        node.op.is_pool()
            && (!node.is_certain || self.has_lazy_input(node))
            && !self.plan.joins_summaries(node)
    }

    /// The shapes that the list of a node may have.
    fn mixture(&mut self, id: Id) -> Result<Mixture<W>> {
        let node = &self.plan[id];
        self.meter.spend(8)?;
        self.descend(|engine| match &node.op {
            Op::Dice(sides, bonus) => engine.dice(node, sides, *bonus),
            Op::Repeat => engine.repetition(node),
            Op::Together => {
                let pools = engine.lazy_combinations(&node.operands)?;
                let together = |pools: &[Atom], weight: &W| Shape {
                    partners: pools.to_vec(),
                    ..Shape::new(weight.clone(), Vec::new())
                };
                Ok(Mixture {
                    shapes: pools.rows.iter().map(|(pools, weight)| together(pools, weight)).collect(),
                    lost_mass: pools.lost_mass,
                })
            }
            Op::Totals if engine.is_read_as_shape(node) => engine.group_of_totals(node),
            Op::Elements if engine.is_read_as_shape(node) => engine.concatenation(node),
            Op::Modify(modifier) if engine.is_read_as_shape(node) => engine.modified(node, modifier),
            Op::Pair(pairing) if engine.is_read_as_shape(node) => engine.paired(node, *pairing),
            _ => {
                let lists = engine.distribution(id)?;
                // A roll that gives no lists is like one die, whatever it is made of.
                if lists.len() > 1 && lists.values().all(|(value, _)| engine.atoms.scalar(value).is_ok()) {
                    return Ok(Mixture::of(Shape::new(W::one(), vec![Group::of(1, lists, None)])));
                }
                let mut mixture = Mixture::new(lists.lost_mass.clone());
                engine.add_lists(&lists, None, &mut mixture)?;
                Ok(mixture)
            }
        })
    }

    /// A change to named lists of which every element is wanted. A lazy pool stays lazy.
    pub(super) fn view(&mut self, node: &Node, change: &ListChange) -> Result<Rc<Distribution<W>>> {
        let lists = self.distribution(node.operands[0])?;
        let mut results = Collector::with_lost_mass(1, lists.lost_mass.clone());
        for (list, reach) in lists.values() {
            if let (Some(shape), ListChange::Step(_)) = (self.as_pool(list), change)
                && !self.has_records(&shape)?
            {
                let mut shape = Shape::clone(&shape);
                shape.changes.push(change.clone());
                results.mix(&*self.deliver(&Mixture::of(shape), &node.demand)?, reach, &mut self.meter)?;
                continue;
            }
            for (list, weight) in self.rolled(list, &self.plan[node.operands[0]].demand)?.values() {
                let result = self.atoms.view(list, change, &node.demand);
                self.collect(&mut results, node.site, result, weight.times(reach))?;
            }
        }
        Ok(Rc::new(results.finish()))
    }

    fn add_shape(&mut self, mixture: &mut Mixture<W>, shape: Shape<W>) -> Result<()> {
        let bytes = shape.bytes();
        self.meter.spend(2 + 4 * shape.groups.len() as u64)?;
        self.meter.fits(2 * bytes.min(4096 * (1 + shape.groups.len())) * mixture.shapes.len())?;
        mixture.add(shape);
        Ok(())
    }

    /// The shape of a list, rolled or lazy.
    fn shape_of(&self, list: Atom) -> Result<Rc<Shape<W>>> {
        self.as_pool(list)
            .map_or_else(|| Ok(Rc::new(Shape::rolled(W::one(), &self.atoms.elements(list)?))), Ok)
    }

    fn add_lists(
        &mut self,
        lists: &Distribution<W>,
        thrown: Option<Kind>,
        mixture: &mut Mixture<W>,
    ) -> Result<()> {
        lists.values().try_for_each(|(list, weight)| {
            self.add_shape(
                mixture,
                Shape { weight: weight.clone(), thrown, ..Rc::unwrap_or_clone(self.shape_of(list)?) },
            )
        })
    }

    /// The groups of a pool and of all its partners.
    fn all_groups(&self, shape: &Shape<W>) -> Result<Vec<Group<W>>> {
        let (mut groups, mut waiting) = (shape.groups.clone(), shape.partners.clone());
        while let Some(partner) = waiting.pop() {
            let partner = self.shape_of(partner)?;
            groups.extend_from_slice(&partner.groups);
            waiting.extend_from_slice(&partner.partners);
        }
        Ok(groups)
    }

    /// Whether any element may be a record, or is a die that could show one.
    fn has_records(&self, shape: &Shape<W>) -> Result<bool> {
        let has_any = |group: &Group<W>| {
            group.kind.is_some_and(|kind| self.atoms.die(kind).faces.blank().is_some())
                || group.die.values().any(|(face, _)| self.atoms.is_record(face))
        };
        Ok(!self.atoms.are_numeric() && self.all_groups(shape)?.iter().any(has_any))
    }

    /// The same chances, as plain shapes.
    fn made_plain(&mut self, shape: Shape<W>, needs_order: bool) -> Result<Vec<Shape<W>>> {
        let shape = self.without_filters(shape)?;
        if shape.is_plain() {
            return Ok(vec![shape]);
        }
        let has_cards = shape.groups.iter().any(|group| group.deck_size.is_some());
        if !needs_order
            && !has_cards
            && let Some(shapes) = self.without_keeps(&shape)?
        {
            return Ok(shapes);
        }
        let mut mixture = Mixture::new(LostMass::default());
        let lists = self.lists(&shape, needs_order)?;
        self.add_lists(&lists, shape.thrown, &mut mixture)?;
        Ok(mixture.shapes)
    }

    /// The distribution of one throw of a die.
    fn fresh(&mut self, kind: Kind, site: Site) -> Result<Rc<Distribution<W>>> {
        if let Some(die) = self.fresh_dice.get(&kind) {
            return Ok(die.clone());
        }
        let die = self.atoms.die(kind).clone();
        let (faces, chance) = (die.faces.written(), W::ratio(1, die.faces.len()));
        if faces > limits::OUTCOMES as u64 {
            return Err(self.plan.blame(site, too_many_outcomes()));
        }
        self.meter.reserve(faces as usize * (size_of::<Atom>() + size_of::<W>()))?;
        self.meter.spend(faces / 8)?;
        let distribution =
            Rc::new(match die.faces.run().filter(|_| die.bonus.unsigned_abs() < Atom::SMALL as u64) {
                Some((low, high)) => Distribution::of_distinct(
                    (low..=high).map(|face| (Atom::whole(face + die.bonus), chance.clone())),
                ),
                None => {
                    let mut shown = Collector::new(1);
                    for sides in (0..faces).map(|number| die.faces.sides_of(number)) {
                        let face = die.shown(sides.start).map(|face| self.atoms.intern(&face));
                        self.collect(
                            &mut shown,
                            site,
                            face,
                            W::ratio(sides.end - sides.start, die.faces.len()),
                        )?;
                    }
                    shown.finish()
                }
            });
        self.fresh_dice.insert(kind, distribution.clone());
        Ok(distribution)
    }

    /// A group without its die yet. Its counts are the values of the node's first operand, checked by `rule`.
    fn counted(&mut self, node: &Node, rule: impl Fn(&Value) -> Result<u64>) -> Result<(Group<W>, LostMass)> {
        let distribution = self.distribution(node.operands[0])?;
        let mut distribution =
            self.map(&distribution, self.plan[node.operands[0]].site, |atoms, count| {
                Ok(Atom::whole(rule(&atoms.scalar(count)?)? as i64))
            })?;
        let lost_mass = std::mem::take(&mut distribution.lost_mass);
        let counts =
            distribution.into_values().filter_map(|(count, weight)| Some((count.inline()? as u64, weight)));
        let mut group = Group {
            die: Rc::new(Distribution::all_lost(LostMass::default())),
            counts: counts.collect(),
            kind: None,
            deck_size: None,
        };
        group.counts.sort_by_cached_key(|&(count, _)| count);
        Ok((group, lost_mass))
    }

    fn dice(&mut self, node: &Node, sides: &Sides<ReadAs>, bonus: i64) -> Result<Mixture<W>> {
        let limits = self.plan.limits;
        let (group, lost_mass) = self.counted(node, |count| rules::dice_count(count, limits))?;
        let mut mixture = Mixture::new(lost_mass);
        let reach: f64 = group.counts.iter().map(|(_, weight)| weight.to_f64()).sum();
        let operands = self.combinations(&node.operands[1..])?;
        mixture.lost_mass.add(&operands.lost_mass, || reach);
        for (operands, weight) in operands.rows {
            let known = sides.try_map(&mut in_turn(&self.atoms, &operands));
            match known.and_then(|sides| sides.faces(limits)) {
                Ok(faces) => {
                    let kind = self.atoms.kind(&Arc::new(Die { faces, bonus }));
                    let group =
                        Group { die: self.fresh(kind, node.site)?, kind: Some(kind), ..group.clone() };
                    self.add_shape(
                        &mut mixture,
                        Shape { thrown: Some(kind), ..Shape::new(weight, vec![group]) },
                    )?;
                }
                Err(error) => {
                    let culprit = if let [_, sides] = *node.operands { &self.plan[sides] } else { node };
                    mixture
                        .lost_mass
                        .fail(self.faults.number(culprit.site, error), product(reach, weight.to_f64()));
                }
            }
        }
        Ok(mixture)
    }

    fn group_of_totals(&mut self, node: &Node) -> Result<Mixture<W>> {
        let mut shape = Shape::new(W::one(), Vec::new());
        for &operand in &node.operands {
            shape.push(Group::of(1, self.totals(operand, node.site)?, None));
        }
        Ok(Mixture::of(shape))
    }

    fn repetition(&mut self, node: &Node) -> Result<Mixture<W>> {
        let (mut group, lost_mass) = self.counted(node, rules::repeat_count)?;
        if group.most() > 0 {
            group.die = self.totals(node.operands[1], node.site)?;
        }
        let mut mixture = Mixture::new(lost_mass);
        mixture.add(Shape::new(W::one(), vec![group]));
        Ok(mixture)
    }

    fn concatenation(&mut self, node: &Node) -> Result<Mixture<W>> {
        let mut so_far = Mixture::of(Shape::new(W::one(), Vec::new()));
        for &operand in &node.operands {
            let next = self.mixture(operand)?;
            let mut longer = Mixture::new(so_far.lost_mass.clone());
            longer.lost_mass.add(&next.lost_mass, || so_far.mass());
            for (back, front) in
                next.shapes.iter().flat_map(|back| so_far.shapes.iter().map(move |front| (back, front)))
            {
                let mut whole = Shape { weight: front.weight.times(&back.weight), ..front.clone() };
                if front.is_unchanged() && back.is_unchanged() {
                    back.groups.iter().for_each(|group| whole.push(group.clone()));
                } else {
                    let back = self.lazy_pool(Shape { weight: W::one(), thrown: None, ..back.clone() })?;
                    whole = whole.paired_with(Pairing::Append, back);
                }
                self.add_shape(&mut longer, whole)?;
            }
            so_far = longer;
        }
        Ok(so_far)
    }
}
