//! Reading and changing variables.

use super::host::Change;
use super::{Frame, Roller, cost};
use crate::error::{Code, Error, Result};
use crate::ir::{Global, Holding, Lifetime, Node, NodeId, Slot, as_field, is_natural, rules};
use crate::name::Name;
use crate::pool::{Modifier, Pairing, Tray};
use crate::reply::Thrown;
use crate::value::{BinaryOp, Faces, List, Value};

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
        if is_natural(global) && self.is_recording {
            return latest_d20(&self.transcript.dice);
        }
        let found = self.host.global(global);
        if let Ok(Value::List(list)) = &found
            && list.iter().next().is_some_and(Value::has_creature)
        {
            self.budget.spend(cost::MEMBER * list.items().len() as u64)?;
        }
        found.or_else(|unknown| {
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
                None => match self.host.global(&Global::Variable(record)) {
                    Ok(record) if record.as_creature().is_none() => record.field(&field),
                    _ => Err(unknown),
                },
            }
        })
    }

    /// A field of a record, or a creature's variable.
    pub(super) fn field(&mut self, frame: &mut Frame<'_>, record: NodeId, name: &Name) -> Result<Value> {
        let record = self.whole(frame, record)?;
        match record.as_creature() {
            Some(creature) => self.global(frame, &Global::Variable(creature.child(name.key()))),
            None => record.field(name),
        }
    }

    /// Reads or changes `$who.hp`, where the local `$who` may be a creature.
    pub(super) fn through(&mut self, frame: &mut Frame<'_>, owner: NodeId, inner: NodeId) -> Result<Value> {
        let Some(creature) = self.whole(frame, owner)?.as_creature() else { return self.whole(frame, inner) };
        let program = frame.program;
        match &program[inner] {
            Node::Global(Global::Variable(name)) => {
                self.global(frame, &Global::Variable(name.owned_by(&creature)))
            }
            Node::SetGlobal(name, lifetime, value) => {
                self.save(frame, &name.owned_by(&creature), *lifetime, *value)
            }
            Node::Update(name, operator, amount) => {
                self.update(frame, &name.owned_by(&creature), *operator, *amount)
            }
            Node::Deal(name, count) => self.deal(frame, &name.owned_by(&creature), *count),
            _ => self.whole(frame, inner),
        }
    }

    /// `save x X`
    pub(super) fn save(
        &mut self,
        frame: &mut Frame<'_>,
        name: &Name,
        lifetime: Lifetime,
        operand: NodeId,
    ) -> Result<Value> {
        self.effects += 1;
        let mut value = self.lasting(frame, operand)?;
        self.budget.spend(2 * cost::LOOKUP)?;
        if lifetime == Lifetime::Unchanged {
            match self.host.holding(name) {
                Holding::Deck => return Err(rules::replaces_deck(name)),
                Holding::Counter(bounds) => value = rules::counter_level(name, bounds, &value)?.into(),
                Holding::Plain => {}
            }
            return self.change(name, Change::Set, &value).map(|()| value);
        }
        let assigned = self.host.assign(name, lifetime, &value)?;
        self.record_change(assigned, &value, false)?;
        if lifetime == Lifetime::Persistent && matches!(self.host.holding(name), Holding::Counter(_)) {
            value = rules::COUNTER_ROUNDING.apply(&value)?;
        }
        Ok(value)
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
        self.effects += 1;
        let keeps_sign = rules::is_written_number(frame.program, amount);
        let traits = frame.program.list_traits.get(&amount).copied();
        let amount = self.whole(frame, amount)?;
        let old = self.host.global(&Global::Variable(name.clone()))?;
        let mut is_miss = false;
        let new = match (self.host.holding(name), old) {
            (Holding::Counter(bounds), old) => {
                let mut whole = rules::COUNTER_ROUNDING.apply(&amount)?;
                if !keeps_sign {
                    whole = BinaryOp::Max.apply(&whole, &Value::ZERO)?;
                }
                let unbounded = operator.apply(&old, &whole)?;
                rules::counter_bounds(bounds)
                    .iter()
                    .try_fold(unbounded, |value, (clamp, bound)| clamp.apply(&value, bound))?
            }
            (Holding::Deck, old) => Value::List(self.paired(
                &old.into_list(),
                rules::deck_change(operator),
                &amount.clone().into_list(),
            )?),
            (Holding::Plain, Value::List(list))
                if let Some(pairing) =
                    rules::list_change(operator, &list, amount.scalar_number().is_some()) =>
            {
                let new = self.paired(&list, pairing, &amount.clone().into_list())?;
                is_miss = operator == BinaryOp::Subtract && new.items().len() == list.items().len();
                Value::List(new.with_traits(traits))
            }
            (Holding::Plain, old) => operator.apply(&old, &amount)?,
        };
        self.budget.spend(cost::text(&new))?;
        self.change(name, if is_miss { Change::Miss } else { Change::By(operator, amount) }, &new)?;
        Ok(new)
    }

    fn change(&mut self, name: &Name, change: Change, value: &Value) -> Result<()> {
        let assigned = self.host.change(name, &change, value)?;
        self.record_change(assigned, value, matches!(change, Change::Miss))
    }

    /// `list` with `others` put in or taken out.
    fn paired(&mut self, list: &List, pairing: Pairing, others: &List) -> Result<List> {
        let mut tray = Tray::of(list);
        self.budget.spend(cost::ELEMENT * (tray.elements.len() + others.items().len()) as u64)?;
        pairing.apply(&mut tray, others)?;
        rules::list_size(tray.elements.len())?;
        Ok(tray.to_list())
    }

    /// `draw N $name`, which spends the cards of a deck.
    pub(super) fn deal(&mut self, frame: &mut Frame<'_>, name: &Name, count: NodeId) -> Result<Value> {
        self.effects += 1;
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
        if is_deck {
            let mut left: Vec<_> = cards.iter().map(Some).collect();
            places.iter().for_each(|&place| left[place] = None);
            let left = Value::List(List::new(left.into_iter().flatten().cloned().collect()));
            self.change(name, Change::Drawn(places), &left)?;
            self.record_cards(&hand)?;
        }
        Ok(Value::List(hand))
    }
}

/// `$d20.natural`
fn latest_d20(dice: &[Thrown]) -> Result<Value> {
    let d20 = |thrown: &Thrown| {
        let die = thrown.die.as_ref().filter(|die| die.faces == Faces::Numbered(20))?;
        (thrown.is_fresh && thrown.is_kept)
            .then(|| BinaryOp::Subtract.apply(&thrown.value, &die.bonus.into()))
    };
    dice.iter().rev().find_map(d20).unwrap_or(Ok(Value::ZERO))
}
