//! The dice that a modifier acts on, and where it gets more.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::{Code, Error, Result};
use crate::reply::Thrown;
use crate::value::{Die, End, Faces, Item, List, Value, records_have_no_order};

/// Gives random faces: the roller's from its generator, and the odds' by trying each in turn.
pub(crate) trait Thrower {
    /// The index of the side that comes up.
    fn draw(&mut self, faces: &Faces) -> Result<u64>;

    /// Counts work against the limit on steps.
    fn spend(&mut self, steps: u64) -> Result<()>;

    fn throw(&mut self, die: &Die) -> Result<Value> {
        let face = die.shown(self.draw(&die.faces)?)?;
        self.spend(face.text_bytes() as u64 / 8)?;
        Ok(face)
    }

    /// Throws until a face `is_clear`, and adds those before it to `struck_out`.
    fn throw_until(
        &mut self,
        die: &Die,
        is_clear: &dyn Fn(&Value) -> bool,
        cost: u64,
        struck_out: &mut Vec<Thrown>,
    ) -> Result<Value> {
        loop {
            self.spend(cost)?;
            match self.throw(die)? {
                face if is_clear(&face) => return Ok(face),
                face => struck_out.push(Thrown { is_kept: false, ..Thrown::rolled(face) }),
            }
        }
    }
}

/// For a modifier that rolls nothing.
pub(crate) struct NoDice;

impl Thrower for NoDice {
    fn draw(&mut self, _: &Faces) -> Result<u64> {
        Err(Error::new(Code::Internal, "a modifier rolled a die that it had not declared"))
    }

    fn spend(&mut self, _: u64) -> Result<()> {
        Ok(())
    }
}

/// The elements of a pool, standing or not, while its modifiers act on them.
#[derive(Clone, Default)]
pub(crate) struct Tray {
    pub(crate) elements: Vec<Thrown>,
    /// The kind of a dice term. It is copied to the elements only if somebody will look at them.
    pub(crate) die: Option<Die>,
}

impl Tray {
    pub(crate) fn of(list: &List) -> Self {
        Self { elements: list.items().iter().cloned().map(Thrown::recalled).collect(), die: None }
    }

    pub(crate) fn copy_kind_to_elements(&mut self) {
        if let Some(die) = self.die.take().map(Arc::new) {
            self.elements.iter_mut().for_each(|thrown| thrown.die = Some(die.clone()));
        }
    }

    pub(crate) fn standing(&self) -> impl Iterator<Item = &Thrown> + Clone {
        self.elements.iter().filter(|thrown| thrown.is_kept)
    }

    pub(super) fn standing_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Thrown> {
        self.elements.iter_mut().filter(|thrown| thrown.is_kept)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> + Clone {
        self.standing().map(|thrown| &thrown.value)
    }

    /// The standing elements.
    pub(crate) fn to_list(&self) -> List {
        let mut items = Vec::with_capacity(self.standing().count());
        items.extend(
            self.standing().map(|thrown| Item { value: thrown.value.clone(), die: thrown.die.clone() }),
        );
        List::new(items)
    }

    /// Drops each standing element that `stays` refuses, from first to last.
    pub(super) fn retain(&mut self, mut stays: impl FnMut(&Value) -> bool) {
        self.standing_mut().for_each(|thrown| thrown.is_kept = stays(&thrown.value));
    }

    pub(super) fn term_die(&self) -> Result<Die> {
        self.die.clone().ok_or_else(|| Error::new(Code::Internal, "a modifier of dice was put on a group"))
    }
}

pub(super) fn check_ordered<'a>(mut values: impl Iterator<Item = &'a Value>) -> Result<()> {
    if values.any(|value| matches!(value, Value::Record(_))) { Err(records_have_no_order()) } else { Ok(()) }
}

/// The order that starts at `first`.
#[inline]
pub(crate) fn order_from(first: End, a: &Value, b: &Value) -> Ordering {
    if first == End::Lowest { a.rank(b) } else { b.rank(a) }
}

/// A value as a key of a sorted map, where `1` and `true` are the same face.
#[derive(Clone)]
pub(crate) struct Face(pub(crate) Value);

impl Ord for Face {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.rank(&other.0)
    }
}

impl PartialOrd for Face {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Face {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Face {}

/// How many of `values` show each face.
pub(crate) fn count_faces<'a>(values: impl Iterator<Item = &'a Value>) -> BTreeMap<Face, u64> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(Face(value.clone())).or_default() += 1);
    counts
}
