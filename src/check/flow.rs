//! The kinds that variables and the stack hold, followed through branches and loops.

use rustc_hash::FxHashMap;

use super::Checker;
use super::kind::Kind;
use super::origin::Origin;
use super::scale::Scale;
use super::shape::{Shape, Types};
use crate::ir::{Global, Holding, NodeId, Slot};
use crate::name::Name;
use crate::value::Value;

/// Something that holds a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// A slot of the program that is so many calls deep.
    Local(usize, Slot),
    Global(Name),
    /// Counts as read when a local variable is read whole, and not just for a field. It holds no kind.
    Whole(Slot),
    /// Counts as read when `+=` or `-=` changes this deck, as it must after a draw from a copy. It holds no kind.
    Spent(Name),
    /// The top result of the stack.
    Top,
    /// The topmost list of the stack.
    TopList,
    /// A rolled number that lies above that list. Its kind is unknown if there may be none.
    AboveList,
}

pub(super) const STACK: [Place; 3] = [Place::Top, Place::TopList, Place::AboveList];

/// What has been assigned so far. A trail of the changes lets a branch be taken back without a copy of it all.
#[derive(Default)]
pub(super) struct Assigned {
    /// Each with how many calls deep it was assigned.
    kinds: FxHashMap<Place, (Kind, usize)>,
    trail: Vec<(Place, Option<(Kind, usize)>)>,
    /// The globals as the statement finds them.
    initial: FxHashMap<Name, Kind>,
}

impl Assigned {
    pub(super) fn has(&self, place: &Place) -> bool {
        self.kinds.contains_key(place)
    }
}

/// The places that some code has assigned, with their kinds at its end.
pub(super) type Changes = FxHashMap<Place, Kind>;

impl Checker<'_> {
    /// The kind in a place, and how many calls deep it was assigned.
    pub(super) fn peek(&mut self, place: &Place) -> (Kind, usize) {
        if let Some(entry) = self.assigned.kinds.get(place) {
            return entry.clone();
        }
        let kind = match place {
            Place::Local(..) => Kind::never(),
            Place::Global(name) => {
                let context = &mut *self.context;
                let look_up = || match context.find(&Global::Variable(name.clone())) {
                    Some(value) => match context.holding(name) {
                        Holding::Plain if context.namespaces().is_some_and(|it| it.group(name).is_some()) => {
                            Kind {
                                types: Types::CREATURE,
                                origin: Origin::Group(name.clone()),
                                ..Kind::of_value(&value)
                            }
                        }
                        Holding::Plain if name.key().ends_with(".notes") && is_in_lower_case(&value) => {
                            Kind { scale: Scale::Note, ..Kind::of_value(&value) }
                        }
                        Holding::Plain => Kind::of_value(&value),
                        Holding::Counter(_) => Kind { scale: Scale::Amount, ..Kind::of_value(&value) },
                        Holding::Deck => {
                            Kind { origin: Origin::Deck(name.clone()), ..Kind::of_value(&value) }
                        }
                    },
                    None => Kind::never(),
                };
                self.assigned.initial.entry(name.clone()).or_insert_with(look_up).clone()
            }
            _ => self.on_first_stack(place),
        };
        (kind, 0)
    }

    fn on_first_stack(&self, place: &Place) -> Kind {
        match (place, self.context.stack()) {
            (Place::Top, Some(stack)) => stack.top.as_ref().map_or_else(Kind::never, Kind::of_value),
            (Place::TopList, Some(stack)) => stack.list.as_ref().map_or_else(Kind::never, Kind::of_value),
            (Place::AboveList, Some(stack)) if stack.has_roll_above_list => Kind::number(),
            _ => Kind::default(),
        }
    }

    /// The kind in a place. If a caller put it there, the check of this procedure holds only for that kind.
    pub(super) fn get(&mut self, place: &Place) -> Kind {
        let (kind, depth) = self.peek(place);
        if depth == self.frame.depth || matches!(place, Place::Local(..)) {
            return kind;
        }
        let kind = if self.frame.is_blind { Kind::default() } else { kind.as_argument() };
        self.frame.outer_reads.insert(place.clone(), kind.clone());
        kind
    }

    pub(super) fn set(&mut self, place: Place, kind: Kind) {
        let old = self.assigned.kinds.insert(place.clone(), (kind, self.frame.depth));
        self.assigned.trail.push((place, old));
    }

    /// Checks some code, takes back its assignments, and gives them.
    pub(super) fn apart<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, Changes) {
        let start = self.assigned.trail.len();
        let result = check(self);
        let (Assigned { kinds, trail, .. }, mut changes) = (&mut self.assigned, Changes::default());
        for (place, old) in trail.drain(start..).rev() {
            let new = match old {
                Some(old) => kinds.insert(place.clone(), old),
                None => kinds.remove(&place),
            };
            if let Some((kind, _)) = new {
                changes.entry(place).or_insert(kind);
            }
        }
        (result, changes)
    }

    /// Checks some code after which the stack is put back.
    pub(super) fn keeping_stack<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (result, changes) = self.apart(check);
        changes
            .into_iter()
            .filter(|(place, _)| !STACK.contains(place))
            .for_each(|(place, kind)| self.set(place, kind));
        result
    }

    /// Goes on after branches of which exactly one was taken.
    pub(super) fn merge(&mut self, branches: Vec<Changes>) {
        let (count, mut merged) = (branches.len(), FxHashMap::<Place, (Kind, usize)>::default());
        for (place, kind) in branches.into_iter().flatten() {
            let (joined, changers) = merged.entry(place).or_insert_with(|| (Kind::never(), 0));
            (*joined, *changers) = (joined.join(&kind), *changers + 1);
        }
        for (place, (kind, changers)) in merged {
            let kind = if changers < count { kind.join(&self.get(&place)) } else { kind };
            self.set(place, kind);
        }
    }

    /// Checks some code that may or may not run.
    pub(super) fn maybe<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (result, changes) = self.apart(check);
        self.merge(vec![changes, Changes::default()]);
        result
    }

    /// Checks the body of the loop `id`, once. If it ends with kinds that its start did not allow for, the
    /// whole program is checked again with those. So nested loops cost no more than loops in a row.
    pub(super) fn repeatedly<T>(
        &mut self,
        id: NodeId,
        is_rounds: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut carried = self.frame.carried.remove(&id).unwrap_or_default();
        for (place, kind) in &carried {
            let kind = self.get(place).join(kind);
            self.set(place.clone(), kind);
        }
        let outer = self.frame.reads.enter_loop();
        let was_in_rounds = std::mem::replace(&mut self.frame.is_in_rounds, is_rounds);
        let (result, changes) = self.apart(check);
        self.frame.is_in_rounds = was_in_rounds;
        self.frame.reads.leave_loop(outer);
        for (place, kind) in changes {
            let before = self.get(&place);
            let after = before.join(&kind);
            // One roll may well count for each target of a spell.
            let after = if is_rounds {
                after
            } else {
                Kind { summands: after.summands.keeping(before.summands.arguments()), ..after }
            };
            if after != before {
                let is_unsettled = self.frame.is_out_of_rounds && before.shape != Shape::Never;
                carried.insert(place.clone(), if is_unsettled { Kind::default() } else { after.clone() });
                self.frame.needs_another_round = true;
                self.set(place, after);
            }
        }
        self.frame.carried.insert(id, carried);
        result
    }
}

/// Whether it is a list of texts without capitals, as a creature's notes are. A variable of the user's may have their name.
fn is_in_lower_case(value: &Value) -> bool {
    matches!(value, Value::List(list) if list.iter().all(|it| it.as_text().is_some_and(|text| !text.contains(char::is_uppercase))))
}
