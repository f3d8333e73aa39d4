//! Reading variables and parameters.

use super::flow::Place;
use super::kind::Kind;
use super::origin::Origin;
use super::scale::Scale;
use super::shape::Shape;
use super::{Checker, Want, summands};
use crate::ir::{Callee, Global, Node, NodeId, Parameter, Passing, Slot, as_field, is_natural};
use crate::name::Name;

impl Checker<'_> {
    pub(super) fn bind_parameters(&mut self, arguments: &[Option<Kind>]) {
        let program = self.frame.program.clone();
        for (parameter, argument) in program.parameters.iter().zip(arguments) {
            let default = parameter.default.filter(|_| argument.is_none());
            let kind = default.map(|default| self.node(default, Want::Whole).as_argument());
            self.set(self.place_of(parameter.slot), kind.or_else(|| argument.clone()).unwrap_or_default());
        }
    }

    pub(super) fn place_of(&self, slot: Slot) -> Place {
        Place::Local(self.frame.depth, slot)
    }

    /// The variable that a node reads, if that is all it does.
    pub(super) fn place_read_by(&self, id: NodeId) -> Option<Place> {
        match self.bare_node(id) {
            Node::Local(slot) if self.frame.program.roll_parameter(*slot).is_none() => {
                Some(self.place_of(*slot))
            }
            Node::Global(Global::Variable(name)) => Some(Place::Global(name.clone())),
            _ => None,
        }
    }

    pub(super) fn parameter_read_by(&self, id: NodeId) -> Option<&Parameter> {
        let Place::Local(_, slot) = self.place_read_by(id)? else { return None };
        self.frame.program.parameters.iter().find(|parameter| parameter.slot == slot)
    }

    pub(super) fn is_variable(&self, id: NodeId) -> bool {
        self.place_read_by(id).is_some()
    }

    pub(super) fn read(&mut self, place: Place) -> Kind {
        let kind = self.get(&place);
        let may_hold_roll = match &place {
            // Each read of a `roll` parameter is a new roll.
            &Place::Local(_, slot) => self.frame.program.roll_parameter(slot).is_none(),
            Place::Global(name) => self.assigned.has(&place) || is_natural(&Global::Variable(name.clone())),
            _ => true,
        };
        self.frame.reads.used.insert(place.clone());
        if may_hold_roll {
            self.frame.reads.read_roll();
        }
        self.frame.reads.read(place);
        Kind { is_drawn_from: false, ..kind.into_variable() }
    }

    pub(super) fn local(&mut self, id: NodeId, slot: Slot) -> Kind {
        self.frame.reads.read(Place::Whole(slot));
        let mut kind = self.read(self.place_of(slot));
        // A parameter that has changed, as a countdown does, no longer holds the roll that it was given.
        if !kind.is_rolled_argument && self.frame.depth > 0 {
            kind.summands = kind.summands.keeping(!summands::argument(self.frame.depth - 1, slot));
        }
        let program = self.frame.program.clone();
        if program.parameters.iter().any(|it| it.slot == slot && it.passing == Passing::Roll) {
            self.frame.counts.rolls += u64::from(kind.is_rolled);
            self.frame.counts.damage += u64::from(!kind.is_check());
            kind.d20 = self.d20(kind.is_check());
        }
        match (&kind.origin, &program.slots[slot.index()]) {
            // A deck or a group that was passed is itself, and not what it held then. A shuffle of it keeps its order.
            (Origin::Deck(name) | Origin::Group(name), _) if !kind.is_rolled => {
                self.replace(id, Node::Global(Global::Variable(name.clone())))
            }
            (_, Some(name)) if kind.shape == Shape::Never => return self.global(name),
            _ => {}
        }
        kind
    }

    pub(super) fn variable(&mut self, id: NodeId, name: &Name) -> Kind {
        let mut of_group = None;
        if let Some((owner, field)) = as_field(name)
            && self.get(&Place::Global(name.clone())).shape == Shape::Never
        {
            let kind = self.get(&Place::Global(owner.clone()));
            of_group = self.take_field(id, (Node::Global(Global::Variable(owner)), &kind), &field);
        }
        let kind = self.global(name);
        of_group.unwrap_or(kind)
    }

    /// Words without a sign are a statistic. In a table's rows, which are stored as typed, they may be any name.
    pub(super) fn bare_words(&mut self, id: NodeId, words: &str, want: Want) -> Kind {
        let is_statistic = self.context.find(&Global::Statistic(words.to_owned())).is_some();
        if let Some(name) = Name::parse(words).filter(|_| !is_statistic) {
            let callee = Callee::Procedure(name.clone());
            match (self.has_namesake(&name), self.context.program(&callee).is_ok()) {
                (true, false) => {
                    self.replace(id, Node::Global(Global::Variable(name.clone())));
                    return self.global(&name);
                }
                (false, true) => {
                    let call = self.add(Node::Call(callee.clone(), Vec::new()), id);
                    self.replace(id, Node::Operand(call));
                    return self.silently(|this| this.call_to(id, (call, &callee, &[]), want));
                }
                _ => {}
            }
        }
        Kind { scale: Scale::Amount, ..Kind::number() }
    }

    /// A variable, or else a field of the variable before its last dot.
    pub(super) fn global(&mut self, name: &Name) -> Kind {
        let kind = self.read(Place::Global(name.clone()));
        let Some((owner, field)) = as_field(name) else { return kind };
        let local = self.slot_named(&owner).map(|slot| self.read(self.place_of(slot)));
        if kind.shape != Shape::Never {
            return kind;
        }
        match local.filter(|local| local.shape != Shape::Never) {
            Some(record) => record.field(&field),
            None => self.global(&owner).field(&field),
        }
    }

    pub(super) fn slot_named(&mut self, name: &Name) -> Option<Slot> {
        let program = &self.frame.program;
        self.frame.slots_by_name.get_or_insert_with(|| program.named_slots().collect()).get(name).copied()
    }

    pub(super) fn slot_read_by(&self, id: NodeId) -> Option<Slot> {
        if let Node::Local(slot) = *self.bare_node(id) { Some(slot) } else { None }
    }

    /// Whether a node reads the variable of a loop or a choice round this point.
    pub(super) fn is_loop_variable(&self, id: NodeId) -> bool {
        self.frame.loop_variables.iter().any(|&(_, slot)| self.slot_read_by(id) == Some(slot))
    }

    pub(super) fn global_read_by(&self, id: NodeId) -> Option<Name> {
        if let Some(Place::Global(name)) = self.place_read_by(id) { Some(name) } else { None }
    }

    pub(super) fn kind_read_by(&mut self, id: NodeId) -> Option<Kind> {
        self.place_read_by(id).map(|place| self.get(&place))
    }

    /// The local variable that a name means here: that of a loop round this point, or else the procedure's.
    pub(super) fn local_named(&mut self, name: &Name) -> Option<Slot> {
        let of_loop = self.frame.loop_variables.iter().rfind(|(own, _)| own == name).map(|&(_, slot)| slot);
        of_loop.or_else(|| self.slot_named(name))
    }
}
