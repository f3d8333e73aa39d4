//! `let`, `save`, `+=` and `-=` on a whole variable.

use super::flow::Place;
use super::kind::Kind;
use super::origin::Origin;
use super::shape::{Shape, Types};
use super::{Checker, Want};
use crate::ir::{Global, Holding, Lifetime, Modifier, Node, NodeId, Pool, PoolSource, Slot};
use crate::name::Name;
use crate::source;
use crate::value::{BinaryOp, Meaning, Traits};

impl Checker<'_> {
    pub(super) fn assign(&mut self, place: Place, kind: Kind) -> Kind {
        let kind = kind.into_copy();
        self.set(place, kind.clone());
        Kind { is_assigned: true, ..kind }
    }

    pub(super) fn set_local(&mut self, id: NodeId, slot: Slot, value: NodeId, want: Want) -> Kind {
        let (program, place, effects) =
            (self.frame.program.clone(), self.place_of(slot), self.frame.counts.effects);
        let is_new = self.get(&place).shape == Shape::Never && !self.frame.reads.used.contains(&place);
        let (kind, is_update) = match &program[value] {
            // `$x += X` has been lowered as `let x = $x + X`, all at one place in the text.
            Node::Chain(old, links)
                if let [(operator, amount)] = links[..]
                    && matches!(program[*old], Node::Local(read) if read == slot)
                    && self.span(value) == self.span(id) =>
            {
                let amount_kind = self.node(amount, Want::Whole);
                let mut old_kind = self.get(&place).into_variable();
                if let (Shape::Never, Some(name)) = (old_kind.shape, &program.slots[slot.index()]) {
                    old_kind = self.global(name);
                }
                self.refuse_change(id, &old_kind, operator, (amount, &amount_kind));
                // A deck that was passed is that deck.
                if let Some(deck) = old_kind.origin.deck().cloned().filter(|_| !old_kind.is_rolled) {
                    self.replace(id, Node::Update(deck.clone(), operator, amount));
                    return self.update_by(id, &deck, operator, (amount, amount_kind), want);
                }
                // A loop may count its own copy down, so only a change outside one seems meant for the counter.
                if old_kind.origin == Origin::Copy
                    && old_kind.types == Types::NUMBER
                    && !self.frame.setting.is_silent
                    && !self.frame.is_in_rounds
                {
                    self.refuse_change_of_passed_counter(id, *old);
                }
                let (kind, pool) = updated(&old_kind, operator, &amount_kind, [*old, amount]);
                pool.into_iter().for_each(|pool| self.replace(value, Node::Pool(pool)));
                (kind, true)
            }
            Node::Sequence(steps)
                if steps.last().is_some_and(|&it| matches!(program[it], Node::Replace { .. })) =>
            {
                (self.node(value, Want::Whole), true)
            }
            _ => (self.node(value, Want::Whole), false),
        };
        if let Some(name) = &program.slots[slot.index()] {
            if let Some(field) = self.set_field(id, name, (value, &kind)) {
                return field;
            }
            let is_parameter = is_update && program.parameters.iter().any(|parameter| parameter.slot == slot);
            let (is_literal, is_used) =
                (self.written_value(value).is_some(), self.frame.reads.used.contains(&place));
            // `let gold = $gold - 5` was meant for the stored name, even where its value is the procedure's result.
            let seems_stored = is_new
                && !is_update
                && (self.is_stored(name) || (is_literal || is_used) && self.has_namesake(name));
            if seems_stored && is_used && !self.is_variable(value) && !self.frame.setting.is_silent {
                self.refuse_copy_as_change(id, name, value);
            }
            let is_bookkeeping = is_update && is_used;
            let is_wasted = (want == Want::Nothing && !is_bookkeeping || is_parameter || seems_stored)
                && (is_update || effects == self.frame.counts.effects);
            // A constant that nothing reads does no harm, unless it was meant for a variable of the same name.
            self.note_write(id, &place, is_wasted && (self.literal(value).is_none() || seems_stored));
        } else if is_update && (want == Want::Nothing || !self.frame.setting.is_silent) {
            self.note_write(id, &place, true);
        } else if is_update {
            // The change of a loop's variable gives the value of its pass.
            self.frame.reads.read(place.clone());
        } else {
            self.frame.early_operands.insert(slot, value);
        }
        self.assign(place, kind)
    }

    pub(super) fn has_namesake(&mut self, name: &Name) -> bool {
        self.context.find(&Global::Variable(name.clone())).is_some()
    }

    /// Whether a name outlasts the run, or does so for the creature whose procedure this is.
    pub(super) fn is_stored(&mut self, name: &Name) -> bool {
        let owner = match &self.frame.program.source.origin {
            source::Origin::Procedure(procedure) => Name::new(procedure).owner(),
            _ => None,
        };
        let owner = owner.map(|owner| self.members(&owner).first().map_or(owner, |it| it.name.clone()));
        self.context.namespaces().is_some_and(|names| {
            names.is_persistent(name)
                || owner.is_some_and(|owner| names.is_persistent(&owner.child(name.key())))
        })
    }

    /// Counts an assignment as an effect. `needs_reader` if it is wasted unless its variable is read later.
    pub(super) fn note_write(&mut self, id: NodeId, place: &Place, needs_reader: bool) {
        if needs_reader {
            self.frame.reads.write(id, place.clone());
        } else {
            self.frame.reads.read(place.clone());
        }
        // A loop's variable ends with its pass.
        if matches!(place, &Place::Local(_, slot) if self.frame.program.loop_name(slot).is_some()) {
            return;
        }
        // A caller cannot tell that a local variable has changed.
        self.frame.counts.effects += 1;
        self.frame.counts.local_effects += u64::from(matches!(place, Place::Local(..)));
    }

    /// Has a list that outlasts the statement remember what it stands for, so that it means the same on the next line.
    pub(super) fn note_traits(&mut self, value: NodeId, kind: &Kind) {
        let Shape::List { has_dice, mut stands_for } = kind.shape else { return };
        if stands_for == Meaning::Elements && kind.is_rolled {
            stands_for = Meaning::Results;
        }
        let traits =
            Traits { stands_for, is_collected: has_dice && kind.is_sequence, has_filler: kind.has_filler };
        if traits != Traits::usual(has_dice) && kind.types.has(Types::NUMBER) && !self.frame.is_in_question {
            self.edited().list_traits.insert(value, traits);
        }
    }

    pub(super) fn set_global(
        &mut self,
        id: NodeId,
        name: &Name,
        lifetime: Lifetime,
        value: NodeId,
        want: Want,
    ) -> Kind {
        let (place, effects) = (Place::Global(name.clone()), self.frame.counts.effects);
        let (writes, start) = (self.frame.reads.writes(), self.frame.reads.now());
        let is_first = !self.assigned.has(&place);
        let kind = self.node(value, Want::Whole);
        // `save persist hp 25` sets the active character's counter, which it would otherwise hide for good.
        if lifetime == Lifetime::Persistent
            && let Some(own) = self.context.namespaces().and_then(|it| it.alias(name))
            && self.context.holding(&own) != Holding::Plain
        {
            self.replace(id, Node::SetGlobal(own, lifetime, value));
        }
        if let Some(field) = self.set_field(id, name, (value, &kind)) {
            return field;
        }
        if matches!(self.context.holding(name), Holding::Counter(_)) {
            self.add_bonus_once(value);
        }
        // A card that keeps a name can be taken out of its deck on a later line.
        self.frame.reads.excuse_draws(writes);
        self.note_traits(value, &kind);
        // Among texts or records, a 0 is never meant.
        if kind.types != Types::NUMBER && kind.types != Types::ANY && !self.frame.is_in_question {
            self.refuse_fillers(value, &kind);
        }
        self.frame.counts.changes += u64::from(lifetime != Lifetime::Run);
        let is_temporary = self.frame.is_in_question && lifetime == Lifetime::Run;
        if is_temporary {
            self.frame.temporaries.insert(name.clone());
        } else if lifetime == Lifetime::Run {
            self.refuse_hiding(id, name, value);
            if is_first
                && self.frame.reads.has_read_since(&place, start)
                && !self.is_variable(value)
                && !self.frame.setting.is_unrolled
            {
                self.refuse_copy_as_change(id, name, value);
            }
        }
        let is_wasted = is_temporary && want == Want::Nothing && effects == self.frame.counts.effects;
        let needs_reader = is_wasted && (self.literal(value).is_none() || self.has_namesake(name));
        self.note_write(id, &place, needs_reader);
        self.assign(place, kind)
    }

    pub(super) fn update(
        &mut self,
        id: NodeId,
        name: &Name,
        operator: BinaryOp,
        amount: NodeId,
        want: Want,
    ) -> Kind {
        let is_one = self.get(&Place::Global(name.clone())).shape == Shape::One;
        let kind = self.node(amount, if is_one { Want::Total } else { Want::Whole });
        self.update_by(id, name, operator, (amount, kind), want)
    }

    fn update_by(
        &mut self,
        id: NodeId,
        name: &Name,
        operator: BinaryOp,
        (amount, amount_kind): (NodeId, Kind),
        want: Want,
    ) -> Kind {
        let place = Place::Global(name.clone());
        let old = self.get(&place).into_variable();
        let is_listed = amount_kind.stands_for_elements()
            && !amount_kind.has_dice()
            && amount_kind.shape != Shape::Empty
            && amount_kind.size != Some(1);
        if old.shape == Shape::One && old.types == Types::NUMBER && is_listed {
            self.refuse_list_as_number(amount);
        }
        self.frame.counts.changes += 1;
        self.frame.reads.read(Place::Spent(name.clone()));
        self.refuse_change(id, &old, operator, (amount, &amount_kind));
        if old.shape == Shape::Never
            && let Some(kind) = self.update_field(id, name, operator, (amount, &amount_kind))
        {
            return kind;
        }
        if let Some(owner) = name.owner() {
            self.refuse_change_of_several(id, name, &owner);
            self.read(Place::Global(owner));
        }
        let is_temporary = self.frame.is_in_question && self.frame.temporaries.contains(name);
        // A last change to a variable that has been of use is only bookkeeping.
        let is_bookkeeping = self.frame.reads.used.contains(&place);
        self.note_write(id, &place, is_temporary && want == Want::Nothing && !is_bookkeeping);
        if operator == BinaryOp::Increase
            && old.origin.deck().is_some()
            && old.types.has(Types::CARD)
            && old.types != Types::ANY
        {
            self.name_cards(amount, &amount_kind);
        }
        match old.shape {
            // Only the roll can tell whose `$who.hp` is.
            Shape::Never if name.owner().is_some() => return Kind { is_assigned: true, ..Kind::default() },
            Shape::Never => return old,
            _ if old.origin.deck().is_some() => return Kind { is_assigned: true, ..old.into_copy() },
            _ => {}
        }
        let (kind, _) = updated(&old, operator, &amount_kind, [id, amount]);
        self.note_traits(amount, &kind);
        // The odds can follow a variable of their own better when they know beforehand what `+=` does to it.
        // And only the checker can tell a written list, which dice lose, from totals, which lower their sum.
        let loses_dice =
            operator == BinaryOp::Subtract && old.has_dice() && amount_kind.stands_for_elements();
        if is_temporary && old.is_list() || loses_dice {
            let read = self.add(Node::Global(Global::Variable(name.clone())), id);
            let new = match updated(&old, operator, &amount_kind, [read, amount]).1 {
                Some(pool) => Node::Pool(pool),
                None => Node::Chain(read, vec![(operator, amount)]),
            };
            let (new, lifetime) =
                (self.add(new, id), if is_temporary { Lifetime::Run } else { Lifetime::Unchanged });
            self.note_traits(new, &kind);
            self.replace(id, Node::SetGlobal(name.clone(), lifetime, new));
        }
        self.assign(place, kind)
    }
}

/// What `+=` or `-=` makes of a variable, with the pool that computes it if that is no arithmetic.
fn updated(
    old: &Kind,
    operator: BinaryOp,
    amount: &Kind,
    [variable, operand]: [NodeId; 2],
) -> (Kind, Option<Pool>) {
    let is_dice_and_number =
        old.is_dice() && !old.is_sequence && !amount.is_list() && amount.types == Types::NUMBER;
    match operator {
        BinaryOp::Increase if old.is_list() && !is_dice_and_number => {
            let kind =
                Kind { is_sum_of_dice: old.is_sum_of_dice && amount.is_dice(), ..old.appended(amount) };
            // A list of other things stays one when dice join it.
            let kind = if old.has_dice() || old.shape == Shape::Empty && !amount.is_several_dice() {
                kind
            } else if old.shape == Shape::Empty {
                Kind { shape: Shape::TOTALS, ..kind }
            } else {
                Kind { shape: old.shape, ..kind }
            };
            let is_sequence = old.is_sequence || old.shape == Shape::Empty;
            (Kind { is_sequence, ..kind }, Some(Pool::of(PoolSource::Elements(vec![variable, operand]))))
        }
        BinaryOp::Subtract if old.is_list() && (!old.has_dice() || amount.stands_for_elements()) => {
            (old.listed(old.shape, None), Some(Pool::modified(variable, Modifier::Remove(operand))))
        }
        _ if matches!(old.shape, Shape::OneOrElements | Shape::Unknown) => {
            (Kind { is_total: old.is_total, ..Kind::default() }, None)
        }
        _ => (old.total().combined(operator, &amount.total()), None),
    }
}
