//! Values and the arithmetic on them, shared by both back ends.

mod die;
mod list;
mod number;
mod operator;
mod record;
mod test;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

pub(crate) use self::die::{CustomFaces, Die, Faces};
pub use self::list::List;
pub(crate) use self::list::{End, Item, Meaning, Selection, Traits};
pub use self::number::Number;
pub(crate) use self::number::{overflow, parse_float};
pub(crate) use self::operator::{BinaryOp, Comparison, Rounding, UnaryOp};
pub use self::record::Record;
pub(crate) use self::record::{card_is_no_number, records_have_no_order};
pub(crate) use self::test::{MapOperand, ReadAs, Test};
use crate::error::{Code, Error, Result, excerpt};
use crate::limits;
use crate::name::Name;

/// What a statement yields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Value {
    /// An exact number.
    Number(Number),
    /// A truth, which counts as 1 or 0 in arithmetic.
    Truth(bool),
    /// A text.
    Text(Arc<str>),
    /// Dice or other values, which count as their sum where a number is needed.
    List(List),
    /// Named fields.
    Record(Record),
}

impl Value {
    pub(crate) const ZERO: Self = Self::Number(Number::ZERO);

    /// A text, refused if it is over the limit.
    pub(crate) fn text(text: &str) -> Result<Self> {
        limits::check_text("a text", text.len())?;
        Ok(Self::Text(text.into()))
    }

    /// A list's sum; any other value as it is.
    #[inline]
    pub(crate) fn total(&self) -> Result<Self> {
        match self {
            Self::List(list) => list.sum(),
            other => Ok(other.clone()),
        }
    }

    /// The value as a number: a list as its sum, a truth as 1 or 0.
    ///
    /// # Errors
    /// If it is text or a record, or if the sum overflows.
    #[inline]
    pub fn to_number(&self) -> Result<Number> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Truth(truth) => Ok(Number::whole((*truth).into())),
            Self::List(list) => list.sum()?.to_number(),
            Self::Record(_) if let Some(creature) = self.as_creature() => {
                let creature = excerpt(creature.key());
                Err(Error::new(
                    Code::Calculation,
                    format!("a number is needed here, not the creature {creature}"),
                )
                .with_help(format!("write one of its names, which `show {creature}` lists; hit points would be `${creature}.hp`")))
            }
            Self::Record(record) => {
                let error = Error::new(
                    Code::Calculation,
                    format!("a number is needed here, not the record {}", excerpt(&record.to_string())),
                );
                Err(match record.iter().next() {
                    Some((field, _)) => {
                        error.with_help(format!("name it and read a field, as in `$r.{}`", excerpt(field)))
                    }
                    None => error,
                })
            }
            Self::Text(text) => Err(Error::new(
                Code::Calculation,
                format!("a number is needed here, not the text \"{}\"", excerpt(text)),
            )),
        }
    }

    /// The value as a whole number; `role` says what it is for, as in "a number of dice".
    pub(crate) fn to_whole(&self, role: &str) -> Result<i64> {
        let number = self.to_number()?;
        number.to_integer().ok_or_else(|| {
            Error::new(Code::Calculation, format!("{role} must be a whole number, not {number}"))
                .with_help("round it with floor(…), ceil(…) or round(…)")
        })
    }

    /// The value as a whole number that is not negative.
    pub(crate) fn to_count(&self, role: &str) -> Result<u64> {
        let whole = self.to_whole(role)?;
        u64::try_from(whole).map_err(|_| {
            Error::new(Code::BadCount, format!("{role} cannot be negative, and this is {whole}"))
        })
    }

    /// The value as a condition.
    #[inline]
    pub(crate) fn is_true(&self) -> Result<bool> {
        match self {
            Self::Truth(truth) => Ok(*truth),
            Self::Text(text) => {
                Err(Error::new(Code::Calculation, "a condition is a truth or a number, not text").with_help(
                    format!(
                        "compare it with the text that you are after, as in `… == \"yes\"`; it gave \"{}\"",
                        excerpt(text)
                    ),
                ))
            }
            other => Ok(other.to_number()? != Number::ZERO),
        }
    }

    /// The number that a value other than a list counts as.
    #[inline]
    pub(crate) fn scalar_number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Truth(truth) => Some(Number::whole((*truth).into())),
            Self::Text(_) | Self::List(_) | Self::Record(_) => None,
        }
    }

    /// The length of a text, or the size of a record; 0 for any other value.
    #[inline]
    pub(crate) fn text_bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Record(record) => record.bytes(),
            _ => 0,
        }
    }

    /// A field of a record, or of a list's sum. The number 0 is the sum of no records, so its fields are all 0.
    pub(crate) fn field(&self, name: &Name) -> Result<Self> {
        match self.total()? {
            Self::Record(record) => record.field(name),
            zero if zero == Self::ZERO => Ok(zero),
            other => {
                let value = other.to_string();
                let field = excerpt(name.key());
                let message = match self.has_creature() {
                    true => {
                        format!("`{}` are several creatures, and `{field}` belongs to one", excerpt(&value))
                    }
                    false => format!("`{}` is not a record, so it has no field `{field}`", excerpt(&value)),
                };
                // A hand of cards totals to a text that lists them.
                let help = value.contains(", ").then(|| match self.has_creature() {
                    true => format!("take each in turn with `for who in LIST do who.{field} end`; in their own procedure, `{field}` alone is each one's"),
                    false => format!("for the field of each element of a list, write `for x in LIST do $x.{field} end`"),
                });
                Err(help.into_iter().fold(Error::new(Code::UnknownName, message), Error::with_help))
            }
        }
    }

    /// The field that `name`, a text, names.
    pub(crate) fn field_named(&self, name: &Self) -> Result<Self> {
        let refuse = |message: String| Err(Error::new(Code::Calculation, message));
        match name {
            _ if self.has_creature() => {
                refuse("a creature's value is named in full, as in `$who.hp`".to_owned())
            }
            Self::Text(name) => self.field(&Name::new(name)),
            _ => refuse(format!("a field is named by a text, not by {}", excerpt(&name.to_string()))),
        }
    }

    /// The order of a list's elements: numbers and truths by size, then texts, then records.
    #[inline]
    pub(crate) fn rank(&self, other: &Self) -> Ordering {
        if let (Some(a), Some(b)) = (self.scalar_number(), other.scalar_number()) {
            return a.cmp(&b);
        }
        let class = |value: &Self| match value {
            Self::Number(_) | Self::Truth(_) => 0,
            Self::Text(_) => 1,
            Self::Record(_) => 2,
            Self::List(_) => 3,
        };
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Record(a), Self::Record(b)) => a.rank(b),
            (Self::List(a), Self::List(b)) => {
                let mut orders = a.iter().zip(b.iter()).map(|(a, b)| a.listing_order(b));
                orders.find(|order| order.is_ne()).unwrap_or(a.iter().len().cmp(&b.iter().len()))
            }
            _ => class(self).cmp(&class(other)),
        }
    }

    /// Equality as a program tests it: a card is also the text that it prints as. A creature prints in
    /// lower case, and is that text in any case.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Record(card), Self::Text(text)) | (Self::Text(text), Self::Record(card)) => {
                card.label().is_some_and(|label| {
                    label == &**text || text.chars().flat_map(char::to_lowercase).eq(label.chars())
                })
            }
            _ => self.rank(other).is_eq(),
        }
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// What a card or a creature prints as.
    #[inline]
    pub(crate) fn label(&self) -> Option<&str> {
        if let Self::Record(record) = self { record.label() } else { None }
    }

    #[inline]
    pub(crate) fn is_card(&self) -> bool {
        self.label().is_some()
    }

    /// The order of outcomes: numbers ascending, then `false` and `true`, then texts, then records.
    #[inline]
    pub(crate) fn listing_order(&self, other: &Self) -> Ordering {
        let is_word = |value: &Self| !matches!(value, Self::Number(_));
        is_word(self).cmp(&is_word(other)).then_with(|| self.rank(other))
    }

    /// A list as it is; any other value as a list of one.
    pub(crate) fn into_list(self) -> List {
        match self {
            Self::List(list) => list,
            value => List::new(vec![Item { value, die: None }]),
        }
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(whole: i64) -> Self {
        Self::Number(Number::whole(whole))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Self {
        Self::Record(record)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Truth(truth)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Truth(truth) => truth.fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::List(list) => list.fmt(f),
            Self::Record(record) => record.fmt(f),
        }
    }
}
