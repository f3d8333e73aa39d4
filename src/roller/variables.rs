//! Reading and changing variables.

use super::host::Change;
use super::{Frame, Roller, cost};
use crate::error::{Code, Error, Result};
use crate::ir::{Global, Holding, NodeId, Slot, as_field, rules};
use crate::name::Name;
use crate::pool::{Modifier, Tray};
use crate::value::{BinaryOp, List, Number, Value};

impl Roller<'_> {
    pub(super) fn local(&mut self, frame: &mut Frame<'_>, slot: Slot) -> Result<Value> {
        if let Some(value) = &frame.locals[slot.index()] {
            return Ok(value.clone());
        }
        self.roll_parameter(frame, slot).unwrap_or_else(|| match &frame.program.slots[slot.index()] {
            Some(name) => self.global(frame, &Global::Variable(name.clone())),
            None => Err(Error::new(Code::Internal, "a value was read before it was set")),
        })
    }

    pub(super) fn global(&mut self, frame: &mut Frame<'_>, global: &Global) -> Result<Value> {
        self.budget.spend(cost::LOOKUP)?;
        self.host.global(global).or_else(|unknown| {
            let (Global::Variable(name), Code::UnknownName) = (global, unknown.code()) else {
                return Err(unknown);
            };
            let Some((record, field)) = as_field(name) else { return Err(unknown) };
            self.budget.spend(cost::FIELD)?;
            let program = frame.program;
            let is_bound =
                |slot: &Slot| frame.locals[slot.index()].is_some() || program.roll_parameter(*slot).is_some();
            let local = program.slots_named(&record).find(is_bound);
            match local {
                Some(slot) => self.local(frame, slot)?.field(&field),
                None => self.host.global(&Global::Variable(record)).map_err(|_| unknown)?.field(&field),
            }
        })
    }

    /// `$x += X`
    pub(super) fn update(
        &mut self,
        frame: &mut Frame<'_>,
        name: &Name,
        operator: BinaryOp,
        amount: NodeId,
    ) -> Result<Value> {
        self.budget.spend(2 * cost::LOOKUP)?;
        let amount = self.whole(frame, amount)?;
        let old = self.host.global(&Global::Variable(name.clone()))?;
        let new = match self.host.holding(name) {
            Holding::Plain => operator.apply(&old, &amount)?,
            Holding::Counter { full } => {
                let unbounded = operator.apply(&old, &amount)?;
                self.is_overspent = unbounded.scalar_number().is_some_and(|left| left < Number::ZERO);
                rules::counter_bounds(full)
                    .iter()
                    .try_fold(unbounded, |value, (clamp, bound)| clamp.apply(&value, bound))?
            }
            Holding::Deck => {
                let (mut cards, others) = (Tray::of(&old.into_list()), amount.clone().into_list());
                self.budget.spend(cost::ELEMENT * (cards.elements.len() + others.items().len()) as u64)?;
                let before = cards.elements.len();
                rules::deck_change(operator).apply(&mut cards, &others)?;
                rules::list_size(cards.elements.len())?;
                let left = cards.to_list();
                self.is_overspent =
                    operator == BinaryOp::Subtract && left.items().len() + others.items().len() > before;
                Value::List(left)
            }
        };
        self.budget.spend(cost::text(&new))?;
        self.report = self.host.change(name, &Change::By(operator, amount), &new)?;
        Ok(new)
    }

    /// `draw N $name`, which spends the cards of a deck.
    pub(super) fn deal(&mut self, frame: &mut Frame<'_>, name: &Name, count: NodeId) -> Result<Value> {
        let count = self.total(frame, count)?;
        let cards = self.global(frame, &Global::Variable(name.clone()))?.into_list();
        let cards = cards.items();
        let is_deck = self.host.holding(name) == Holding::Deck;
        self.budget.spend(cost::POOL + cost::ELEMENT * cards.len() as u64)?;
        // Drawing the places tells the deck which of its equal cards went.
        let mut places = Tray::of(&List::of((0..cards.len() as i64).map(Value::from)));
        Modifier::Draw(count)
            .transform()?
            .apply(&mut places, self)
            .map_err(|error| if is_deck { rules::deck_is_short(name, error) } else { error })?;
        let places =
            places.values().map(|place| Ok(place.to_count("")? as usize)).collect::<Result<Vec<_>>>()?;
        let hand = List::new(places.iter().map(|&place| cards[place].clone()).collect());
        self.report = Default::default();
        if is_deck {
            let mut left: Vec<_> = cards.iter().map(Some).collect();
            places.iter().for_each(|&place| left[place] = None);
            let left = Value::List(List::new(left.into_iter().flatten().cloned().collect()));
            self.report = self.host.change(name, &Change::Drawn(places), &left)?;
        }
        Ok(Value::List(hand))
    }
}
