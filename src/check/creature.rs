//! A creature's procedure that is called through a variable, as in `for who in $goblin do $who.bite end`.
//!
//! Only the roll can tell whose procedure that is. So the call becomes a branch for each creature that has one of
//! that name, which both back ends can run and the checker can follow.

use super::flow::Place;
use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, Want};
use crate::error::{Code, Error};
use crate::ir::{Callee, Entry, Extent, Global, Modifier, Node, NodeId, Pool, PoolSource};
use crate::name::Name;
use crate::value::{BinaryOp, Comparison, End, Value};

/// Such calls in each other's arguments multiply their branches, so a statement may have only so many in all.
const MOST_BRANCHES: usize = 20_000;

impl Checker<'_> {
    /// The kind of the variable or call `id`, which has the kind `written` unless its `name` starts with a variable
    /// that holds a creature.
    pub(super) fn or_call_through_variable(
        &mut self,
        id: NodeId,
        name: &Name,
        written: Kind,
        want: Want,
    ) -> Kind {
        let Some((owner, own)) = name.key().split_once('.').map(|(owner, own)| (Name::new(owner), own))
        else {
            return written;
        };
        let (place, holder) = match self.local_named(&owner) {
            Some(slot) if self.frame.program.roll_parameter(slot).is_some() => return written,
            Some(slot) => (self.place_of(slot), Node::Local(slot)),
            None => (Place::Global(owner.clone()), Node::Global(Global::Variable(owner))),
        };
        let (kind, _) = self.peek(&place);
        // A local variable hides other names, but a global one does not.
        if !kind.may_be_creature() || matches!(place, Place::Global(_)) && self.is_found(id, name) {
            return written;
        }
        self.read(place);
        let Some((branches, kind)) = self.branches_by_creature(id, &holder, own, want) else {
            return written;
        };
        let mut otherwise = self.current()[id].clone();
        // The `Through` that lowering put round the variable no longer stands right next to it.
        if let (Node::Global(_), Node::Local(_)) = (&otherwise, &holder) {
            otherwise = Node::Through(self.add(holder, id), self.add(otherwise, id));
        }
        let otherwise = self.add(otherwise, id);
        self.replace(id, Node::If { branches, otherwise });
        written.join(&kind)
    }

    /// The kind of the node `id`, which reads the `field` of a `record` of this kind, or calls its procedure.
    pub(super) fn field_or_call(
        &mut self,
        id: NodeId,
        (record, kind): (NodeId, &Kind),
        field: &Name,
        want: Want,
    ) -> Kind {
        let written = kind.field(field);
        if !kind.may_be_creature() || self.creatures_with(field.key()).is_empty() {
            return written;
        }
        let slot = self.edited().unnamed_slot();
        let Some((branches, kind)) = self.branches_by_creature(id, &Node::Local(slot), field.key(), want)
        else {
            return written;
        };
        let it = self.spelled(id);
        let otherwise = it.field(it.read(slot), field);
        let steps = vec![it.add(Node::SetLocal(slot, record)), it.add(Node::If { branches, otherwise })];
        self.replace(id, Node::Sequence(steps));
        written.join(&kind)
    }

    /// `sort by hp $goblin`. A creature does not hold its hit points, so this sorts records of them and of positions.
    pub(super) fn sort_creatures(&mut self, id: NodeId, list: NodeId, field: &Name, first: End) {
        let it = self.spelled(id);
        let (creatures, set) = it.bind(list);
        let (key, place) = (Name::new("key"), Name::new("place"));
        let creature_at = |position| it.add(Node::Element(it.read(creatures), position));
        let extent = Extent::UpTo(it.size(it.read(creatures)));
        let positions = PoolSource::Entries(vec![Entry { value: it.number(1), extent, copies: None }]);
        let records = it.each(it.add(Node::Pool(Pool::of(positions))), |position| {
            let value = it.field(creature_at(it.read(position)), field);
            it.add(Node::Record(vec![(key.clone(), value), (place.clone(), it.read(position))]))
        });
        let sorted = it.modified(it.add(records), Modifier::SortBy(key, first));
        let in_order = it.each(sorted, |record| creature_at(it.field(it.read(record), &place)));
        let sequence = it.sequence([set, it.add(in_order)]);
        self.replace(id, Node::Operand(sequence));
    }

    fn is_found(&mut self, id: NodeId, name: &Name) -> bool {
        match self.call_at(id) {
            Some((callee, _)) => self.defined.contains_key(name) || self.context.program(&callee).is_ok(),
            None => self.peek(&Place::Global(name.clone())).0.shape != Shape::Never,
        }
    }

    fn creatures_with(&mut self, procedure: &str) -> &[Name] {
        let context = &*self.context;
        let look_up = || context.namespaces().map_or_else(Vec::new, |it| it.creatures_with(procedure));
        self.creatures.entry(procedure.to_owned()).or_insert_with(look_up)
    }

    /// For each creature with the procedure `own`: the test whether `holder` reads it, and the call in the place of `id`.
    fn branches_by_creature(
        &mut self,
        id: NodeId,
        holder: &Node,
        own: &str,
        want: Want,
    ) -> Option<(Vec<(NodeId, NodeId)>, Kind)> {
        let creatures = Some(self.creatures_with(own).to_vec()).filter(|it| !it.is_empty())?;
        self.creature_branches += creatures.len();
        if self.creature_branches > MOST_BRANCHES {
            self.refuse(id, |_| {
                Error::new(Code::Limit, "too many creatures' procedures may be called here")
                    .with_help("where one such call is an argument of another, give it a `let` of its own")
            });
            return None;
        }
        let (mut branches, mut kind) = (Vec::new(), Kind::never());
        let mut outcomes = vec![Default::default()];
        for creature in &creatures {
            let callee = Callee::Procedure(creature.child(own));
            let ((call, result), changes) = self.apart(|this| this.call_in_place_of(id, callee, want));
            let it = self.spelled(id);
            let creature = it.add(Node::Constant(Value::creature(creature)));
            branches.push((
                it.chain(it.add(holder.clone()), &[(BinaryOp::Match(Comparison::Equal), creature)]),
                call,
            ));
            outcomes.push(changes);
            kind = kind.join(&result);
        }
        self.merge(outcomes);
        self.frame.calls_by_creature.insert(id);
        Some((branches, kind))
    }

    /// A new call, with the arguments of the node `id`. In the place of a value it prints nothing.
    fn call_in_place_of(&mut self, id: NodeId, callee: Callee, want: Want) -> (NodeId, Kind) {
        let program = self.frame.program.clone();
        let (arguments, is_operand) = match &program[id] {
            Node::Call(_, arguments) => (&arguments[..], false),
            _ => (&[][..], self.frame.printed != Some(id)),
        };
        let call = self.add(Node::Call(callee.clone(), arguments.to_vec()), id);
        let check = |this: &mut Self| match this.context.program(&callee) {
            Ok(_) => this.call_to(id, (call, &callee, arguments), want),
            // The fault is reported only if this creature's turn comes.
            Err(_) => Kind::never(),
        };
        if is_operand {
            (self.add(Node::Operand(call), id), self.silently(check))
        } else {
            (call, check(self))
        }
    }
}

impl Kind {
    pub(super) fn may_be_creature(&self) -> bool {
        !self.is_list() && self.types.has(Types::RECORD) && self.types.has(Types::TEXT)
    }
}
