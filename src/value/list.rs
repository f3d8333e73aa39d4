//! Lists, and what can be read from them.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{BinaryOp, Die, Number, Record, Value};
use crate::error::{Code, Error, Result};
use crate::limits;

/// A flat list of values. Those that are dice remember their kind.
#[derive(Clone, Debug, Default)]
pub struct List {
    items: Arc<Vec<Item>>,
    /// These only guide how a later statement is read, so they make no two lists differ.
    traits: Option<Traits>,
}

/// What the checker knew of a list, and its elements do not show: the totals of `6#4d6` look like a written list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Traits {
    pub(crate) stands_for: Meaning,
    /// Whether it is dice that were collected with `+=`, and not rolled as a pool.
    pub(crate) is_collected: bool,
    /// Whether it may have a 0 that a missing `else` left.
    pub(crate) has_filler: bool,
}

impl Traits {
    pub(crate) fn usual(has_dice: bool) -> Self {
        let stands_for = if has_dice { Meaning::Sum } else { Meaning::Elements };
        Self { stands_for, is_collected: false, has_filler: false }
    }
}

/// What a list means where either its sum or its elements would make sense.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    /// Dice, and the totals of rolls.
    Sum,
    /// Numbers that were drawn, or collected with `+=`. They add up as in blackjack, but a text lists them.
    Hand,
    /// Rolls that were sorted or written in a list. They are their elements, except in arithmetic.
    Results,
    /// A written list or a range.
    Elements,
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items.hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    /// Never a list.
    pub(crate) value: Value,
    pub(crate) die: Option<Arc<Die>>,
}

impl List {
    pub(crate) fn new(items: Vec<Item>) -> Self {
        Self { items: Arc::new(items), traits: None }
    }

    pub(crate) fn items(&self) -> &[Item] {
        &self.items
    }

    pub(crate) fn has_dice(&self) -> bool {
        self.items.iter().any(|item| item.die.is_some())
    }

    /// `None` if they are the usual ones for its elements.
    pub(crate) fn traits(&self) -> Option<Traits> {
        self.traits
    }

    pub(crate) fn with_traits(self, traits: Option<Traits>) -> Self {
        Self { traits, ..self }
    }

    /// The elements, in order. None is a list.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Value> + Clone {
        self.items.iter().map(|item| &item.value)
    }

    /// A list of plain values, none of which is a list.
    pub(crate) fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self::new(values.into_iter().map(|value| Item { value, die: None }).collect())
    }

    /// The sum of symbol dice has every field that their faces have, whether or not it came up.
    pub(crate) fn sum(&self) -> Result<Value> {
        let sum = Self::sum_of(self.iter())?;
        if sum != Value::ZERO && !matches!(&sum, Value::Record(record) if record.label().is_none()) {
            return Ok(sum);
        }
        let kinds = self.items.chunk_by(|a, b| a.die == b.die).filter_map(|run| run[0].die.as_ref());
        match Record::blank(kinds.filter_map(|die| die.faces.blank()))? {
            Some(blank) => BinaryOp::Add.apply(&blank.into(), &sum),
            None => Ok(sum),
        }
    }

    /// Where the element at `position` is. Positions count from 1, or from -1 at the end.
    pub(crate) fn index(position: i64, size: u64) -> Result<u64> {
        match position.unsigned_abs() {
            distance if (1..=size).contains(&distance) => {
                Ok(if position > 0 { distance - 1 } else { size - distance })
            }
            _ => {
                let error = Error::new(
                    Code::Calculation,
                    format!("there is no element {position} in a list of {size}"),
                );
                Err(if position == 0 {
                    error.with_help("the first element is 1, and the last -1")
                } else {
                    error
                })
            }
        }
    }

    /// The list with another element at `position`.
    pub(crate) fn replaced(&self, position: i64, value: Value) -> Result<Self> {
        let mut items = self.items.to_vec();
        items[Self::index(position, self.items.len() as u64)? as usize] = Item { value, die: None };
        Ok(Self::new(items))
    }

    /// The sum of values that are not lists. If there is text among them, they are joined
    /// instead, in sorted order so that the result does not depend on which die came first.
    pub(crate) fn sum_of<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Result<Value> {
        // Wholes are added wide, so that only the sum has to fit, whatever the order.
        let (mut wholes, mut fractions) = (0i128, Number::ZERO);
        for value in values.clone() {
            let Some(number) = value.scalar_number() else { return sum_of_others(values.collect()) };
            match number.to_integer() {
                Some(whole) => wholes += i128::from(whole),
                None => fractions = fractions.plus(number)?,
            }
        }
        let wholes = i64::try_from(wholes).map_err(|_| super::overflow())?;
        Ok(fractions.plus(wholes.into())?.into())
    }
}

/// Records add up, but texts and cards are joined.
fn sum_of_others(mut sorted: Vec<&Value>) -> Result<Value> {
    sorted.sort_by(|a, b| a.rank(b));
    let is_word = |value: &&Value| value.is_card() || value.as_text().is_some();
    match sorted[..] {
        [only] => Ok(only.clone()),
        _ if sorted.iter().any(is_word) => join(sorted),
        _ => sorted.into_iter().try_fold(Value::ZERO, |sum, value| BinaryOp::Add.apply(&sum, value)),
    }
}

fn join(values: Vec<&Value>) -> Result<Value> {
    let mut text = String::new();
    for (index, value) in values.into_iter().enumerate() {
        let _ = write!(text, "{}{value}", if index == 0 { "" } else { ", " });
        if text.len() > limits::TEXT_BYTES {
            break;
        }
    }
    Value::text(&text)
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[")?;
        for (index, value) in self.iter().enumerate() {
            write!(f, "{}{value}", if index == 0 { "" } else { ", " })?;
        }
        f.write_str("]")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    Lowest,
    Highest,
}

impl End {
    pub(crate) fn opposite(self) -> Self {
        if self == Self::Lowest { Self::Highest } else { Self::Lowest }
    }
}

/// Which elements a keep or drop names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Selection {
    Keep(End),
    Drop(End),
}

impl Selection {
    /// The end that loses elements, and how many of `size` it loses when `count` are named.
    pub(crate) fn dropped(self, count: u64, size: u64) -> (End, u64) {
        match self {
            Self::Keep(End::Highest) => (End::Lowest, size.saturating_sub(count)),
            Self::Keep(End::Lowest) => (End::Highest, size.saturating_sub(count)),
            Self::Drop(end) => (end, count.min(size)),
        }
    }
}
