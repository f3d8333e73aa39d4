//! `+=`, `-=` and `let` on one field of a record.

use super::flow::Place;
use super::kind::Kind;
use super::origin::Origin;
use super::shape::{Shape, Types};
use super::{Checker, refusal};
use crate::error::excerpt;
use crate::ir::{Global, Lifetime, Node, NodeId, Slot, Written, as_field};
use crate::name::Name;
use crate::value::BinaryOp;

impl Checker<'_> {
    /// The node `id` changes a field of an `owner` that was computed. If that is no creature, but a record in a list,
    /// then `$units[1].hp -= 3` is `$units[1] -= {hp: 3}`. `changed` is the kind that the change gives as it stands.
    pub(super) fn update_element(
        &mut self,
        id: NodeId,
        owner: NodeId,
        update: NodeId,
        changed: Kind,
    ) -> Kind {
        let (program, element) = (self.frame.program.clone(), self.bare(self.early_operand(owner)));
        if let Node::Update(name, BinaryOp::Subtract, _) | Node::SetGlobal(name, ..) = &program[update] {
            self.refuse_place_among_fallen(element, name);
        }
        let kind = self.kind_read_by(owner).filter(|it| it.types != Types::NONE && !it.may_be_creature());
        let (name, operator, amount) = match &program[update] {
            _ if kind.is_none() || element == owner => return changed,
            Node::Update(name, operator, amount) => (name, *operator, *amount),
            Node::SetGlobal(name, _, value) => (name, BinaryOp::Overlay, *value),
            _ => return changed,
        };
        let (&Node::Element(list, position), Some((_, field))) = (&program[element], as_field(name)) else {
            return self.refuse_change_of_no_creature(id, owner);
        };
        let Some(place) = self.place_read_by(list) else {
            return self.refuse_change_of_no_creature(id, owner);
        };
        let is_known = kind.is_some_and(|it| it.fields.get(&field).is_some());
        let slot = self.edited().unnamed_slot();
        let noted = self.add(Node::SetLocal(slot, position), position);
        self.replace(element, Node::Element(list, noted));
        let it = self.spelled(id);
        let record = || it.add(program[owner].clone());
        let value = it.chain(record(), &[(operator, it.record(&field, amount))]);
        let old = it.add(program[program.bare(list)].clone());
        let new = it.add(Node::Replace { list: old, position: it.read(slot), value });
        let store = match &place {
            Place::Global(name) => Node::SetGlobal(name.clone(), Lifetime::Unchanged, new),
            &Place::Local(_, slot) => Node::SetLocal(slot, new),
            _ => return changed,
        };
        // Reading the field first fails on a misspelt one, which the sum of two records would add.
        let probe = (operator != BinaryOp::Overlay && !is_known).then(|| it.field(record(), &field));
        let steps = probe.into_iter().chain([it.add(store)]).collect();
        self.replace(id, Node::Sequence(steps));
        self.note_write(id, &place, matches!(place, Place::Local(..)));
        let old = self.get(&place);
        self.assign(place, Kind { is_rolled: old.is_rolled || changed.is_rolled, ..old })
    }

    fn refuse_change_of_no_creature(&mut self, id: NodeId, owner: NodeId) -> Kind {
        self.refuse(id, |this| {
            refusal(format!("`{}` is not one creature, and no variable", excerpt(this.text(owner)))).with_help(
                "name a record with `let` first; for several creatures, write `for who in … do who.hp -= 3 end`",
            )
        });
        Kind::default()
    }

    /// `$party.hp += 3`, where a variable or a parameter holds several creatures, or a list of records.
    pub(super) fn refuse_change_of_several(&mut self, id: NodeId, name: &Name, owner: &Name) {
        let ((_, held), own) = (self.holder(owner), &name.key()[owner.key().len()..]);
        // The session has a better error for a group's own name.
        let is_group = held.origin == Origin::Group(owner.clone());
        if held.is_list() && held.is_creatures() && held.size != Some(1) && !is_group {
            self.refuse(id, |_| {
                refusal(format!("${owner} is several creatures, and this changes one")).with_help(format!(
                    "take each in turn, as in `for each in {owner} do each{own} -= 3 end`"
                ))
            });
        } else if held.is_list()
            && held.fields.get(&Name::new(&own[1..])).is_some()
            && !self.has_namesake(name)
        {
            self.refuse(id, |_| {
                refusal(format!("${owner} is a list of records, and this changes a field of one")).with_help(
                    format!("give its position, as in `{owner}[1]{own} -= 3` or `let {owner}[1]{own} = 0`"),
                )
            });
        }
    }

    /// The local variable of this name if it is set, and the kind of that or else of the global.
    fn holder(&mut self, name: &Name) -> (Option<Slot>, Kind) {
        let slot =
            self.local_named(name).filter(|&slot| self.get(&self.place_of(slot)).shape != Shape::Never);
        (slot, self.get(&self.place_of_variable(slot, name)))
    }

    /// That of the local variable in `slot`, or else of the global `name`.
    fn place_of_variable(&self, slot: Option<Slot>, name: &Name) -> Place {
        slot.map_or_else(|| Place::Global(name.clone()), |slot| self.place_of(slot))
    }

    /// `let hero.hp = 9` sets that field, if the variable `$hero` holds a record or a creature. A new variable of
    /// that name would only hide it.
    pub(super) fn set_field(
        &mut self,
        id: NodeId,
        name: &Name,
        (value, kind): (NodeId, &Kind),
    ) -> Option<Kind> {
        let (owner, field) = as_field(name)?;
        let ((slot, held), is_save) =
            (self.holder(&owner), matches!(self.frame.program.written(id), Some(Written::Save)));
        let is_namespace = |this: &mut Self| {
            this.context.find(&Global::Variable(owner.clone())).and_then(|it| it.as_creature()).as_ref()
                == Some(&owner)
        };
        if held.is_creatures() || held.may_be_creature() && slot.is_some() {
            let is_own = !is_save && (slot.is_some() || !is_namespace(self));
            return is_own.then(|| self.set_value_of_creature(id, name, slot, (value, kind)));
        }
        self.refuse_change_of_several(id, name, &owner);
        let (is_known, is_one) =
            (held.fields.get(&field).is_some(), !kind.stands_for_elements() && kind.types != Types::RECORD);
        let is_field = held.is_record() && (is_known || !is_save && is_one) && !self.has_namesake(name);
        if is_field && !is_one || !is_field && !is_save && slot.is_some() && held.types != Types::NONE {
            self.refuse(id, |_| {
                refusal(format!("this would set a field of ${owner}, but only a record has fields, and each holds one number, truth or text"))
                    .with_help(format!("for a variable of its own, leave out the dot, as in `{owner}_{field}`"))
            });
        } else if is_field && is_save {
            self.refuse(id, |this| {
                let value = if this.span(value) == this.span(id) { "$_" } else { this.text(value) };
                refusal(format!("this would make a new variable, and leave the record ${owner} as it is"))
                    .with_fix(this.span(id), format!("let {name} = {value}"), "to set its field")
            });
        }
        is_field.then(|| self.update_field(id, name, BinaryOp::Overlay, (value, kind)))?
    }

    /// `let who.hp = 0`, where the local variable in `slot`, or else the global `$who`, holds a creature.
    fn set_value_of_creature(
        &mut self,
        id: NodeId,
        name: &Name,
        slot: Option<Slot>,
        (value, kind): (NodeId, &Kind),
    ) -> Kind {
        let Some((owner, field)) = as_field(name) else { return Kind::default() };
        self.refuse_change_of_several(id, name, &owner);
        let holder = read_of_variable(slot, &owner);
        let mut set = Node::SetGlobal(name.clone(), Lifetime::Unchanged, value);
        if slot.is_some() {
            set = Node::Through(self.add(holder.clone(), id), self.add(set, id));
        }
        // Reading the value first fails on one that the creature lacks.
        let steps = [Node::Field(self.add(holder, id), field), set].map(|step| self.add(step, id));
        self.replace(id, Node::Sequence(steps.into()));
        self.note_write(id, &Place::Global(name.clone()), false);
        self.frame.counts.changes += 1;
        self.read(self.place_of_variable(slot, &owner));
        Kind { is_assigned: true, ..kind.total() }
    }

    /// `$hero.hp -= 3` is `$hero -= {hp: 3}`, if `$hero` is a record. It gives the field's new value.
    pub(super) fn update_field(
        &mut self,
        id: NodeId,
        name: &Name,
        operator: BinaryOp,
        (amount, by): (NodeId, &Kind),
    ) -> Option<Kind> {
        let (owner, field) = as_field(name)?;
        let (slot, old) = Some(self.holder(&owner)).filter(|(_, held)| held.is_record())?;
        let place = self.place_of_variable(slot, &owner);
        let it = self.spelled(id);
        let (record, change) = (|| it.add(read_of_variable(slot, &owner)), it.record(&field, amount));
        let change = it.add(match slot {
            Some(slot) => Node::SetLocal(slot, it.chain(record(), &[(operator, change)])),
            None => Node::Update(owner.clone(), operator, change),
        });
        // Reading the field first fails on a misspelt one, which the sum of two records would add.
        let probe = (operator != BinaryOp::Overlay).then(|| it.field(record(), &field));
        let steps = probe.into_iter().chain([change, it.field(record(), &field)]).collect();
        self.replace(id, Node::Sequence(steps));
        self.note_write(id, &place, slot.is_some());
        // A parameter that a loop wears down is plainly the procedure's own.
        let is_copy = |&slot: &Slot| {
            self.frame.program.loop_name(slot).is_some()
                || old.origin == Origin::Copy && !self.frame.is_in_rounds
        };
        if let Some(slot) = slot.filter(is_copy) {
            self.frame.reads.write(id, Place::Whole(slot));
        }
        let is_rolled =
            self.assign(place, Kind { is_rolled: old.is_rolled || by.is_rolled, ..old }).is_rolled;
        Some(Kind {
            is_rolled,
            is_assigned: true,
            ..if operator == BinaryOp::Overlay { by.total() } else { Kind::number() }
        })
    }
}

/// The node that reads the local variable in `slot`, or else the global `name`.
fn read_of_variable(slot: Option<Slot>, name: &Name) -> Node {
    slot.map_or_else(|| Node::Global(Global::Variable(name.clone())), Node::Local)
}
