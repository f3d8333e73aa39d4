//! Drawing from a deck that stays drawn, and merging the cards that look alike.

use std::rc::Rc;

use super::group::Group;
use super::scale;
use super::shape::{Mixture, Shape};
use crate::error::Result;
use crate::odds::atom::Element;
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::plan::{Node, Sight, Variable};
use crate::odds::weight::Weight;
use crate::pool::rules;
use crate::pool::{Modifier, Transform};
use crate::value::ReadAs;

impl<W: Weight> Engine<'_, '_, W> {
    /// The rows are a hand, and what is left of the deck. If that is never read, the hand may stay undealt.
    pub(in crate::odds) fn deal(&mut self, node: &Node, deck: Variable) -> Result<Rc<Distribution<W>>> {
        let Some(later) = node.outputs.demand(deck) else {
            let hands = self.modified(node, &Modifier::Draw(ReadAs::Total))?;
            return self.deliver(&hands, &node.demand);
        };
        let draws = self.combinations(&node.operands)?;
        let mut rows = Collector::with_lost_mass(2, draws.lost_mass);
        for (operands, reach) in draws.rows {
            let cards = self.atoms.elements(operands[0])?;
            let count = self.atoms.scalar(operands[1]).and_then(|count| count.to_count("a number to draw"));
            let count = match count.and_then(|count| rules::cards(Some(count), cards.len() as u64)) {
                Ok(count) => count,
                Err(error) => {
                    rows.lost_mass.fail(self.faults.number(node.site, error), reach.to_f64());
                    continue;
                }
            };
            for (hand, chance) in self.hands(&cards, count, node)? {
                self.meter.spend(2 + cards.len() as u64 / 8)?;
                let mut left = cards.to_vec();
                for card in &hand {
                    left.iter().position(|own| own == card).map(|place| left.remove(place));
                }
                let left = self.atoms.list(left, true);
                let (left, reach) = (self.atoms.project(left, later), reach.times(&chance));
                if hand.len() < 2 || !node.demand.needs_order() {
                    let hand = self.atoms.list(hand, false);
                    rows.add(&[self.atoms.project(hand, &node.demand), left], reach, &mut self.meter)?;
                    continue;
                }
                let shuffled = self.drawn(&hand, None, node)?;
                for (hand, chance) in self.deliver(&shuffled, &node.demand)?.values() {
                    rows.add(&[hand, left], reach.times(chance), &mut self.meter)?;
                }
            }
        }
        Ok(Rc::new(rows.finish()))
    }

    /// Each hand of `count` of `cards`, order aside, with its chance.
    fn hands(&mut self, cards: &[Element], count: u64, node: &Node) -> Result<Vec<(Vec<Element>, W)>> {
        if count == 1 {
            let chance = |copies: &[Element]| W::ratio(copies.len() as u64, cards.len() as u64);
            return Ok(cards
                .chunk_by(|a, b| a == b)
                .map(|copies| (vec![copies[0]], chance(copies)))
                .collect());
        }
        let mut hands = Vec::new();
        for shape in self.drawn(cards, Some(count), node)?.shapes {
            // Each hand leaves another deck.
            let decks = shape
                .groups
                .first()
                .and_then(Group::copies)
                .map_or(1.0, |copies| scale::hands(&copies, count));
            self.meter.fits((decks as usize).saturating_mul(size_of_val(cards)))?;
            for (hand, chance) in self.lists(&shape, false)?.into_values() {
                hands.push((self.atoms.elements(hand)?.to_vec(), chance));
            }
        }
        Ok(hands)
    }

    /// For a `count` that is known to be there. Without one, all the cards are drawn.
    fn drawn(&mut self, cards: &[Element], count: Option<u64>, node: &Node) -> Result<Mixture<W>> {
        let mut hands = Mixture::new(Default::default());
        match self.transform(Shape::rolled(W::one(), cards), &Transform::Draw(count), node, &mut hands) {
            Err(stop) => stop.into_distribution::<W>().and(Err(crate::odds::lost_track())),
            Ok(()) => Ok(hands),
        }
    }

    /// Lets one face stand for all that look like it. A deck then has far fewer states.
    pub(in crate::odds) fn as_seen(&mut self, mut shape: Shape<W>, sight: &Sight) -> Result<Shape<W>> {
        if sight.is_whole() || !shape.is_unchanged() {
            return Ok(shape);
        }
        for group in std::mem::take(&mut shape.groups) {
            let mut faces = Collector::new(1);
            for (face, chance) in group.die.values() {
                faces.add(&[self.stand_in(face, sight)?], chance.clone(), &mut self.meter)?;
            }
            let mut group = Group { die: Rc::new(faces.finish_part()), ..group };
            // Sums of floats differ with their order, but the copies of each card do not.
            if let Some(mut copies) = group.copies() {
                copies.sort();
                group = Group { counts: group.counts, ..Group::drawn(0, &copies, group.kind) };
            }
            shape.push(group);
        }
        Ok(shape)
    }
}
