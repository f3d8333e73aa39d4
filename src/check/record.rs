//! Records, and the changes to their fields.

use std::sync::Arc;

use super::flow::Place;
use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::error::{Code, Error, excerpt};
use crate::ir::{Global, Node, NodeId, Slot, as_field};
use crate::name::Name;
use crate::value::{BinaryOp, List, Value};

/// Fields by name, each with whether it was given as dice.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Fields(Option<Arc<[(Name, bool)]>>);

impl Fields {
    /// Only so many are followed, so that checking stays linear.
    const MOST: usize = 32;

    fn new(fields: impl Iterator<Item = (Name, bool)>) -> Self {
        Self(Some(fields.take(Self::MOST).collect()))
    }

    /// Those that all the records of a list have.
    pub(super) fn of_each(list: &List) -> Self {
        let Some(Value::Record(first)) = list.iter().next() else { return Self::default() };
        let all_have = |name: &&str| {
            list.iter()
                .all(|it| matches!(it, Value::Record(record) if record.iter().any(|(own, _)| own == *name)))
        };
        Self::new(
            first
                .iter()
                .map(|(name, _)| name)
                .take(Self::MOST)
                .filter(all_have)
                .map(|name| (Name::new(name), false)),
        )
    }

    pub(super) fn shared_with(&self, other: &Self) -> Self {
        let Some(fields) = self.0.as_ref().filter(|_| other.0.is_some()) else { return Self::default() };
        Self::new(
            fields.iter().filter_map(|(name, is_dice)| Some((name.clone(), *is_dice & other.is_dice(name)?))),
        )
    }

    /// `None` if it is not among them.
    pub(super) fn is_dice(&self, name: &Name) -> Option<bool> {
        self.0.as_ref()?.iter().find(|(own, _)| own == name).map(|&(_, is_dice)| is_dice)
    }
}

impl Checker<'_> {
    pub(super) fn record(&mut self, fields: &[(Name, NodeId)]) -> Kind {
        let (mut is_rolled, mut known) = (false, Vec::new());
        for (name, value) in fields {
            let rolls = self.frame.counts.rolls;
            is_rolled |= self.summed(*value).is_rolled;
            known.push((name.clone(), self.frame.counts.rolls > rolls && !self.is_written_as_sum(*value)));
        }
        Kind { is_rolled, fields: Fields::new(known.into_iter()), ..Kind::one(Types::RECORD) }
    }

    /// The `$who` of `$who.hp`. To read a record's field is not to read the whole record, and to change one reads nothing.
    pub(super) fn owner_of_field(&mut self, id: NodeId, owner: NodeId, usage: NodeId, want: Want) -> Kind {
        if matches!(self.frame.program[usage], Node::Update(..)) && self.early_operand(owner) != owner {
            self.refuse_change_of_no_creature(owner, usage);
        }
        let kind = match (self.place_read_by(owner), self.kind_read_by(owner)) {
            (Some(place), Some(kind)) if (kind.shape, kind.types) == (Shape::One, Types::RECORD) => {
                if matches!(self.frame.program[usage], Node::Update(..)) { kind } else { self.read(place) }
            }
            _ => self.node(owner, want),
        };
        // Otherwise this would be 0, as the sum of no records is.
        if kind.shape == Shape::Empty && kind.group.is_some() {
            let error = Error::new(Code::Arguments, "this is of a group in which nobody is standing");
            self.replace(id, Node::Fail(error.with_help("one who has fallen has a number, as in `goblin2`")));
        }
        kind
    }

    /// `$units[1].hp -= 3`, where the list holds records.
    fn refuse_change_of_no_creature(&mut self, owner: NodeId, update: NodeId) {
        let Node::Update(name, operator, amount) = self.frame.program[update].clone() else { return };
        let Some((_, field)) = as_field(&name) else { return };
        if self.kind_read_by(owner).is_some_and(|kind| !kind.may_be_creature()) {
            self.refuse(update, |this| {
                let (record, sign) =
                    (this.text(owner), if operator == BinaryOp::Subtract { '-' } else { '+' });
                let error = refusal(format!("`{}` is not one creature, and no variable", excerpt(record)));
                match this.frame.program[this.bare(this.early_operand(owner))] {
                    Node::Element(list, _) if this.is_variable(list) => {
                        let change = format!("{record} {sign}= {{{field}: {}}}", this.text(amount));
                        error.with_fix(this.span(update), change, "to change that record")
                    }
                    _ => error.with_help("name a record with `let` first; for several creatures, write `for who in … do who.hp -= 3 end`"),
                }
            });
        }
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
        let slot =
            self.local_named(&owner).filter(|&slot| self.get(&self.place_of(slot)).shape != Shape::Never);
        let place = slot.map_or_else(|| Place::Global(owner.clone()), |slot| self.place_of(slot));
        let old = Some(self.get(&place)).filter(|it| (it.shape, it.types) == (Shape::One, Types::RECORD))?;
        let read = slot.map_or_else(|| Node::Global(Global::Variable(owner.clone())), Node::Local);
        let [before, record, after] = [(); 3].map(|()| self.add(read.clone(), id));
        let change = self.add(Node::Record(vec![(field.clone(), amount)]), id);
        let change = match slot {
            Some(slot) => Node::SetLocal(slot, self.add(Node::Chain(record, vec![(operator, change)]), id)),
            None => Node::Update(owner, operator, change),
        };
        // Reading the field first fails on a misspelt one, which the sum of two records would add.
        let steps = [Node::Field(before, field.clone()), change, Node::Field(after, field)];
        let steps = steps.map(|step| self.add(step, id));
        self.replace(id, Node::Sequence(steps.into()));
        self.note_write(id, &place, slot.is_some());
        let is_copy = |&slot: &Slot| {
            self.frame.program.loop_name(slot).is_some()
                || self.frame.program.parameters.iter().any(|it| it.slot == slot)
        };
        if let Some(slot) = slot.filter(is_copy) {
            self.frame.reads.write(id, Place::Whole(slot));
        }
        let is_rolled =
            self.assign(place, Kind { is_rolled: old.is_rolled || by.is_rolled, ..old }).is_rolled;
        Some(Kind { is_rolled, is_assigned: true, ..Kind::number() })
    }
}
