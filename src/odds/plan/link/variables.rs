//! Reading and binding variables, with what is known of their values.

use super::{Frame, Linker};
use crate::error::{Code, Error, Result};
use crate::ir::{Global, Holding, Lifetime, Node, NodeId, Slot, as_field, rules};
use crate::name::Name;
use crate::odds::atom::Atom;
use crate::odds::plan::survey::written_global;
use crate::odds::plan::{Id, Op, Site, Variable};
use crate::pool::Pairing;
use crate::value::{BinaryOp, Comparison, UnaryOp, Value};

/// What is certain about a variable at some point of the program.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known {
    Constant(Atom),
    /// It holds the record that this node put together, whose fields are still in their variables.
    Record(Id),
    /// It is a copy of another variable, perhaps filtered, which this node reads. That holds only while the other has
    /// had just this many changes.
    Copy(Id, usize),
    /// It holds some list, of this length if that is certain.
    List(Option<u64>),
    /// It holds some value.
    Bound,
    Nothing,
}

impl Known {
    /// What is still certain once it may have been bound anew.
    fn reassigned(self) -> Self {
        if matches!(self, Self::Constant(Atom::UNSET) | Self::Nothing) { Self::Nothing } else { Self::Bound }
    }

    fn either(self, other: Self) -> Self {
        match (self.reassigned(), other.reassigned()) {
            _ if self == other => self,
            _ if let (Self::List(_), Self::List(_)) = (self, other) => Self::List(None),
            (Self::Bound, Self::Bound) => Self::Bound,
            _ => Self::Nothing,
        }
    }
}

impl Linker<'_, '_> {
    pub(super) fn variable(&mut self) -> Variable {
        let variable = self.plan.variable();
        self.known.resize(self.plan.variables, Known::Nothing);
        self.changes.resize(self.plan.variables, 0);
        variable
    }

    /// Merges what is known here into `merged`, which keeps only what holds on every path so far.
    pub(super) fn note_path(&mut self, merged: &mut Option<Vec<Known>>) -> Result<()> {
        let merged = merged.get_or_insert_with(|| self.known.clone());
        merged.iter_mut().zip(&self.known).for_each(|(merged, here)| *merged = merged.either(*here));
        self.meter.spend(merged.len() as u64 / 8)
    }

    pub(super) fn restore(&mut self, known: &[Known]) {
        self.known[..known.len()].copy_from_slice(known);
    }

    /// Forgets the value of all that a node may bind.
    pub(super) fn forget_assigned(&mut self, frame: &Frame, root: NodeId) {
        // The list that a value has one element replaced in, as that of `$list[$i] += 1` has.
        let replaced = |value| match frame.program[*frame.program.children(value).last()?] {
            Node::Replace { list, .. } if matches!(frame.program[value], Node::Sequence(_)) => {
                Some(&frame.program[list])
            }
            _ => None,
        };
        for id in frame.program.descendants(root) {
            match &frame.program[id] {
                Node::SetLocal(slot, value)
                    if let Some(Node::Local(list)) = replaced(*value)
                        && list == slot =>
                {
                    self.forget_elements(frame.slots[slot.index()], frame.site(id))
                }
                Node::SetGlobal(name, _, value)
                    if let Some(Node::Global(Global::Variable(list))) = replaced(*value)
                        && list == name =>
                {
                    self.forget_elements(self.globals[name], frame.site(id))
                }
                Node::SetLocal(slot, _) => self.forget(frame.slots[slot.index()]),
                Node::Choice(choice) => self.forget(frame.slots[choice.slot.index()]),
                Node::For(each) => {
                    each.binding.slots().into_iter().for_each(|slot| self.forget(frame.slots[slot.index()]))
                }
                Node::Call(..) => self.forget_globals(),
                Node::Local(slot) if frame.program.roll_parameter(*slot).is_some() => self.forget_globals(),
                node => written_global(node, self.names)
                    .into_iter()
                    .for_each(|name| self.forget(self.globals[name])),
            }
        }
    }

    /// Forgets all of a list but its length.
    fn forget_elements(&mut self, variable: Variable, site: Site) {
        let read = self.get(variable, site);
        self.forget(variable);
        if self.yields_list(read) == Some(true) {
            self.known[variable.0] = Known::List(self.length(read, 0));
        }
    }

    /// Forgets the value of all that a call may bind.
    pub(super) fn forget_globals(&mut self) {
        self.plan.globals.clone().into_iter().for_each(|global| self.forget(global));
    }

    pub(super) fn forget(&mut self, variable: Variable) {
        self.assume(variable, self.known[variable.0].reassigned());
    }

    /// Notes that a variable has changed, and what is known of it now.
    pub(super) fn assume(&mut self, variable: Variable, known: Known) {
        self.known[variable.0] = known;
        self.changes[variable.0] += 1;
    }

    /// The variable that a node reads, if it does no more than filter or total that.
    fn original(&self, id: Id) -> Option<Variable> {
        match &self.plan[id].op {
            Op::View(change) if change.is_filter() => self.original(self.plan[id].operands[0]),
            Op::Unary(UnaryOp::Total) => self.original(self.plan[id].operands[0]),
            _ => self.plan.as_variable(id),
        }
    }

    /// A new node like one that has an [`Self::original`].
    fn read_again(&mut self, id: Id, site: Site) -> Id {
        match self.plan[id].op.clone() {
            Op::Get(variable) => self.get(variable, site),
            filter => {
                let list = self.read_again(self.plan[id].operands[0], site);
                self.plan.add(filter, &[list], site)
            }
        }
    }

    pub(super) fn set(&mut self, variable: Variable, value: Id, site: Site) -> Id {
        let mut origin = value;
        while let Op::Set(_) = self.plan[origin].op {
            origin = self.plan[origin].operands[0];
        }
        // Reading the original in the place of a copy lets a pool stay unrolled, whatever it is called.
        // A total with a name is worked out only once, so that its pool can be forgotten.
        let original = self
            .original(origin)
            .filter(|_| !matches!(self.plan[origin].op, Op::Unary(_)) || self.plan.name(variable).is_none())
            .filter(|&it| it != variable && matches!(self.known[it.0], Known::List(_) | Known::Bound));
        let known = match self.plan[origin].op {
            Op::Constant(atom) => Known::Constant(atom),
            _ if let Some(original) = original => Known::Copy(origin, self.changes[original.0]),
            _ if self.yields_list(value) == Some(true) => Known::List(self.length(value, 0)),
            _ => self.split_record(value).unwrap_or(Known::Bound),
        };
        self.assume(variable, known);
        self.plan.add(Op::Set(variable), &[value], site)
    }

    /// A pure node for the value of `id`. If that takes a statement, it is added to `statements`.
    pub(super) fn made_pure(&mut self, id: Id, statements: &mut Vec<Id>) -> Id {
        if self.plan[id].is_pure() {
            return id;
        }
        let variable = self.variable();
        statements.push(self.plan.assign(variable, id));
        self.plan.get(variable, self.plan[id].site)
    }

    pub(super) fn set_constant(&mut self, variable: Variable, atom: Atom, site: Site) -> Id {
        let constant = self.plan.constant(atom, site);
        self.set(variable, constant, site)
    }

    /// The statements that give variables their values, or leave them unset.
    pub(super) fn bind(
        &mut self,
        bindings: impl Iterator<Item = (Variable, Option<Value>)>,
        site: Site,
    ) -> Vec<Id> {
        let bind = |(variable, value): (Variable, Option<Value>)| {
            let atom = value.map_or(Atom::UNSET, |value| self.atoms.intern(&value));
            self.set_constant(variable, atom, site)
        };
        bindings.map(bind).collect()
    }

    /// Copies a variable that may be unset.
    pub(super) fn copy_variable(&mut self, from: Variable, to: Variable, site: Site) -> Id {
        let value = self.get(from, site);
        self.assume(to, self.known[from.0]);
        self.plan.add(Op::Set(to), &[value], site)
    }

    pub(super) fn get(&mut self, variable: Variable, site: Site) -> Id {
        match self.known[variable.0] {
            Known::Constant(atom) => self.plan.constant(atom, site),
            known @ (Known::Record(_) | Known::List(_)) => {
                let read = self.plan.get(variable, site);
                self.known_results.insert(read, known);
                read
            }
            Known::Copy(of, changes) if self.original(of).is_some_and(|it| self.changes[it.0] == changes) => {
                self.read_again(of, site)
            }
            Known::Copy(..) | Known::Bound | Known::Nothing => self.plan.get(variable, site),
        }
    }

    /// The variable, or if it is unset what `fallback` makes.
    pub(super) fn get_or(
        &mut self,
        variable: Variable,
        site: Site,
        fallback: impl FnOnce(&mut Self) -> Result<Id>,
    ) -> Result<Id> {
        match self.known[variable.0] {
            Known::Constant(Atom::UNSET) => fallback(self),
            Known::Constant(_) | Known::Record(_) | Known::Copy(..) | Known::List(_) | Known::Bound => {
                Ok(self.get(variable, site))
            }
            Known::Nothing => {
                let tested = self.plan.get(variable, site);
                let operands =
                    [self.plan.add(Op::IsUnset, &[tested], site), fallback(self)?, self.get(variable, site)];
                Ok(self.plan.add(Op::If, &operands, site))
            }
        }
    }

    pub(super) fn variable_read_by(&self, frame: &Frame, id: NodeId) -> Option<Variable> {
        match &frame.program[id] {
            Node::Local(slot) => Some(frame.slots[slot.index()]),
            Node::Global(Global::Variable(name)) => self.globals.get(name).copied(),
            _ => None,
        }
    }

    pub(super) fn local(&mut self, frame: &Frame, slot: Slot, site: Site) -> Result<Id> {
        let variable = frame.slots[slot.index()];
        let Some(name) = &frame.program.slots[slot.index()] else { return Ok(self.get(variable, site)) };
        self.get_or(variable, site, |linker| match linker.roll_parameter(frame, slot, site)? {
            Some(roll) => Ok(roll),
            None => linker.global(frame, &Global::Variable(name.clone()), site),
        })
    }

    pub(super) fn global(&mut self, frame: &Frame, global: &Global, site: Site) -> Result<Id> {
        self.global_or(global, site, |linker, unknown| {
            let (Global::Variable(name), Code::UnknownName) = (global, unknown.code()) else {
                return Ok(linker.fail(unknown, site));
            };
            let Some((record, field)) = as_field(name) else { return Ok(linker.fail(unknown, site)) };
            let missing = |linker: &mut Self| {
                linker.global_or(&Global::Variable(record.clone()), site, |linker, _| {
                    Ok(linker.fail(unknown, site))
                })
            };
            let local = frame.program.slots_named(&record).next();
            let record = match local {
                Some(slot) if frame.program.roll_parameter(slot).is_some() => {
                    linker.local(frame, slot, site)?
                }
                Some(slot) => linker.get_or(frame.slots[slot.index()], site, missing)?,
                None => missing(linker)?,
            };
            Ok(linker.field(record, &field, site))
        })
    }

    /// A global, or if there is none what `fallback` makes of the error.
    fn global_or(
        &mut self,
        global: &Global,
        site: Site,
        fallback: impl FnOnce(&mut Self, Error) -> Result<Id>,
    ) -> Result<Id> {
        let as_it_stands = |linker: &mut Self| match linker.names.global(global) {
            Ok(value) => Ok(linker.plan.constant(linker.atoms.intern(&value), site)),
            Err(error) => fallback(linker, error),
        };
        match global {
            Global::Variable(name) if let Some(&variable) = self.globals.get(name) => {
                self.get_or(variable, site, as_it_stands)
            }
            _ => as_it_stands(self),
        }
    }

    /// `save` or `let` of a global. A stored counter takes only what it can hold.
    pub(super) fn save(&mut self, name: &Name, lifetime: Lifetime, value: Id, site: Site) -> Id {
        let variable = self.globals[name];
        let bounds = match (lifetime, self.names.holding(name)) {
            (Lifetime::Run, _) | (_, Holding::Plain | Holding::Deck) => {
                return self.set(variable, value, site);
            }
            (_, Holding::Counter(bounds)) => bounds,
        };
        let total = self.folded(Op::Unary(rules::COUNTER_ROUNDING), &[value], site);
        let saved = self.set(variable, total, site);
        let ends = [(Comparison::AtLeast, bounds.least.into()), (Comparison::AtMost, bounds.full.into())];
        let [is_above, is_below] = ends.map(|(comparison, bound)| {
            let value = self.get(variable, site);
            let bound = self.plan.constant(self.atoms.intern(&bound), site);
            self.folded_chain(value, BinaryOp::Match(comparison), bound, site)
        });
        let fits = self.folded_chain(is_above, BinaryOp::BitAnd, is_below, site);
        let operands =
            [fits, self.get(variable, site), self.fail(rules::outside_counter(name, bounds), site)];
        let checked = self.plan.add(Op::If, &operands, site);
        self.plan.sequence(&[saved, checked], site)
    }

    /// `$name += X`
    pub(super) fn update(
        &mut self,
        frame: &Frame,
        name: &Name,
        operator: BinaryOp,
        amount: NodeId,
        site: Site,
    ) -> Result<Id> {
        let keeps_sign = rules::is_written_number(&frame.program, amount);
        let mut amount = self.node(frame, amount)?;
        let is_number = self.yields_list(amount) == Some(false);
        let variable = self.globals[name];
        let mut statements = Vec::new();
        // The old value is read after the amount.
        if self.plan[amount].writes.contains(&variable) {
            let kept = self.variable();
            statements.push(self.set(kept, amount, site));
            amount = self.get(kept, site);
        }
        let old = self.global_or(&Global::Variable(name.clone()), site, |linker, unknown| {
            Ok(linker.fail(unknown, site))
        })?;
        let holding = self.survey.hiding.holding(name, self.names);
        let pairing = match holding {
            Holding::Deck => Some(rules::deck_change(operator)),
            Holding::Counter(_) => None,
            Holding::Plain => self.list_change(name, old, operator, amount, is_number),
        };
        let new = match (pairing, holding) {
            (Some(Pairing::Append), _) => self.folded(Op::Elements, &[old, amount], site),
            (Some(pairing), _) => self.folded(Op::Pair(pairing), &[old, amount], site),
            (None, Holding::Counter(bounds)) => {
                let mut whole = self.folded(Op::Unary(rules::COUNTER_ROUNDING), &[amount], site);
                if !keeps_sign {
                    let zero = self.plan.constant(Atom::ZERO, site);
                    whole = self.folded_chain(whole, BinaryOp::Max, zero, site);
                }
                let unbounded = self.folded_chain(old, operator, whole, site);
                rules::counter_bounds(bounds).iter().fold(unbounded, |value, (clamp, bound)| {
                    let bound = self.plan.constant(self.atoms.intern(bound), site);
                    self.folded_chain(value, *clamp, bound, site)
                })
            }
            (None, _) => self.folded_chain(old, operator, amount, site),
        };
        statements.push(self.set(variable, new, site));
        Ok(self.plan.sequence(&statements, site))
    }

    /// What `+=` or `-=` does to a plain variable, if that holds a list. Where its value is no longer
    /// certain, it is taken to be of the kind that it started as.
    fn list_change(
        &mut self,
        name: &Name,
        old: Id,
        operator: BinaryOp,
        amount: Id,
        is_number: bool,
    ) -> Option<Pairing> {
        let constant = |linker: &Self, id| linker.atoms.value(linker.plan.as_constant(id)?).ok();
        let is_number = constant(self, amount).map_or(is_number, |amount| amount.scalar_number().is_some());
        let (known, stored) = (constant(self, old), self.names.find(&Global::Variable(name.clone())));
        // A constant has lost the traits of the stored list that it equals.
        match known.filter(|known| Some(known) != stored.as_ref()).or(stored) {
            Some(Value::List(list)) => rules::list_change(operator, &list, is_number),
            _ => (self.yields_list(old) == Some(true) && operator == BinaryOp::Increase && !is_number)
                .then_some(Pairing::Append),
        }
    }
}
