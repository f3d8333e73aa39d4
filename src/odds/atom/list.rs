//! Lists as atoms.

use std::sync::Arc;

use super::{Atom, Atoms, Object};
use crate::error::Result;
use crate::pool::Tray;
use crate::reply::Thrown;
use crate::value::{Die, End, Item, List, Value};

/// A kind of die.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::odds) struct Kind(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::odds) struct Element {
    pub(in crate::odds) value: Atom,
    pub(in crate::odds) kind: Option<Kind>,
}

impl Element {
    pub(in crate::odds) fn plain(value: Atom) -> Self {
        Self { value, kind: None }
    }
}

impl Atoms {
    pub(in crate::odds) fn kind(&mut self, die: &Arc<Die>) -> Kind {
        let (number, is_new) = self.dice.insert_full(die.clone());
        // A die may show a number now and a text when it is rolled again.
        if is_new && die.faces.run().is_none() {
            die.faces.iter().for_each(|face| self.note(&face));
        }
        Kind(number as u32)
    }

    pub(in crate::odds) fn die(&self, kind: Kind) -> &Arc<Die> {
        &self.dice[kind.0 as usize]
    }

    pub(super) fn intern_list(&mut self, list: &List) -> Atom {
        let elements = self.elements_of(list.items().iter().map(|item| (&item.value, &item.die)));
        self.list(elements, true)
    }

    fn elements_of<'a>(
        &mut self,
        items: impl Iterator<Item = (&'a Value, &'a Option<Arc<Die>>)>,
    ) -> Vec<Element> {
        let mut latest: Option<(&Arc<Die>, Kind)> = None;
        let element = |(value, die): (&'a Value, &'a Option<Arc<Die>>)| {
            let kind = die.as_ref().map(|die| match latest {
                Some((known, kind)) if Arc::ptr_eq(known, die) => kind,
                _ => latest.insert((die, self.kind(die))).1,
            });
            Element { value: self.intern(value), kind }
        };
        items.map(element).collect()
    }

    /// Where nothing reads the order, it only decides which of two equal dice is dropped, and that
    /// matters only if they are of different kinds. So each run of one kind is then sorted, which
    /// merges lists that act alike.
    pub(in crate::odds) fn list(&mut self, mut elements: Vec<Element>, needs_order: bool) -> Atom {
        for run in elements.chunk_by_mut(|a, b| a.kind == b.kind) {
            if !needs_order {
                self.sort_from(End::Lowest, run);
            } else if !run.is_sorted_by(|a, b| self.rank(a.value, b.value).is_le()) {
                return self.store(Object::Shuffled(elements.into()));
            }
        }
        self.store(Object::List(elements.into()))
    }

    pub(in crate::odds) fn sort_from(&self, first: End, elements: &mut [Element]) {
        elements.sort_by(|a, b| self.rank_from(first, a.value, b.value));
    }

    /// A list whose elements are plain values; any other value as it is.
    pub(in crate::odds) fn without_kinds(&mut self, atom: Atom) -> Result<Atom> {
        if !self.is_list(atom) {
            return Ok(atom);
        }
        Ok(self.list(self.elements(atom)?.iter().map(|it| Element::plain(it.value)).collect(), true))
    }

    pub(in crate::odds) fn is_list(&self, atom: Atom) -> bool {
        matches!(self.object(atom), Some(Object::List(_) | Object::Shuffled(_) | Object::Summary(_)))
    }

    /// The elements of a whole list; any other value as a list of one.
    pub(in crate::odds) fn elements(&self, atom: Atom) -> Result<Arc<[Element]>> {
        match self.object(atom) {
            Some(Object::List(elements) | Object::Shuffled(elements)) => Ok(elements.clone()),
            _ => self.scalar(atom).map(|_| [Element::plain(atom)].into()),
        }
    }

    pub(in crate::odds) fn item(&self, element: &Element) -> Item {
        Item { value: self.element(element.value), die: element.kind.map(|kind| self.die(kind).clone()) }
    }

    /// The value of a whole list or a scalar.
    pub(in crate::odds) fn value(&self, atom: Atom) -> Result<Value> {
        if !self.is_list(atom) {
            return self.scalar(atom);
        }
        Ok(Value::List(List::new(self.elements(atom)?.iter().map(|element| self.item(element)).collect())))
    }

    /// The elements as the roller has them, for the operations that both back ends share.
    pub(in crate::odds) fn tray(&self, elements: &[Element]) -> Tray {
        Tray {
            elements: elements.iter().map(|element| Thrown::recalled(self.item(element))).collect(),
            die: None,
        }
    }

    /// The list of what stands on a tray.
    pub(in crate::odds) fn standing(&mut self, tray: &Tray, needs_order: bool) -> Atom {
        let elements = self.elements_of(tray.standing().map(|thrown| (&thrown.value, &thrown.die)));
        self.list(elements, needs_order)
    }
}
