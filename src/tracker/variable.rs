//! A persistent variable, which may be a counter or a deck, and its entry in the store.
//!
//! A counter is `{"counter":36,"full":44}`, with a `least` and a `start` unless those are 0 and its full
//! value. A deck is `{"deck":[2,5],"full":[1,2,5],"added":["curse"]}`.

use serde_json::{Value as Json, json};

use super::{Counter, Deck};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Bounds, Holding};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Change;
use crate::store::{Draft, Section, bytes_to_store, decode_value, encode_value};
use crate::value::{BinaryOp, Item, List, Number, Value};

const FIELDS: [&str; 6] = ["counter", "full", "least", "start", "deck", "added"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Variable {
    Plain(Value),
    Counter(Counter),
    Deck(Deck),
}

impl Variable {
    pub(crate) fn read(draft: &Draft, name: &Name) -> Result<Option<Self>> {
        let unreadable = |error: Error| {
            let message =
                format!("the stored value of ${} cannot be read: {}", excerpt(name.key()), error.message());
            Error::new(Code::Store, message).with_help("save it again, or forget it")
        };
        draft
            .get(Section::Variables, name.key())
            .map(|entry| Self::decode(&entry).map_err(unreadable))
            .transpose()
    }

    /// All the counters and decks, in the order of their names.
    pub(crate) fn tracked(draft: &Draft) -> Vec<(Name, Self)> {
        Self::tracked_among(draft, draft.keys(Section::Variables).into_iter().map(|key| Name::new(&key)))
    }

    /// The counters and decks that are `namespace` or lie below it.
    pub(crate) fn tracked_within(draft: &Draft, namespace: &Name) -> Vec<(Name, Self)> {
        let below = draft.keys_below(Section::Variables, namespace).into_iter().map(|key| Name::new(&key));
        Self::tracked_among(draft, [Name::new(namespace.key())].into_iter().chain(below))
    }

    fn tracked_among(draft: &Draft, names: impl Iterator<Item = Name>) -> Vec<(Name, Self)> {
        let read = names.filter_map(|name| Self::read(draft, &name).ok()?.map(|variable| (name, variable)));
        read.filter(|(_, variable)| variable.holding() != Holding::Plain).collect()
    }

    /// Stores it. A counter or deck keeps any fields of its entry that this version does not know.
    pub(crate) fn write(&self, draft: &mut Draft, name: &Name) {
        let mut entry = self.encode();
        if let Some(fields) = entry.as_object_mut().filter(|_| self.level().is_some())
            && let Some(Json::Object(earlier)) = draft.get(Section::Variables, name.key())
            && earlier.contains_key(self.kind())
        {
            fields.extend(earlier.into_iter().filter(|(field, _)| !FIELDS.contains(&field.as_str())));
        }
        draft.set(Section::Variables, name.key(), Some(entry));
    }

    /// What `$name` gives.
    pub(crate) fn value(&self) -> Value {
        match self {
            Self::Plain(value) => value.clone(),
            Self::Counter(counter) => counter.left.into(),
            Self::Deck(deck) => Value::List(deck.cards()),
        }
    }

    pub(crate) fn holding(&self) -> Holding {
        match self {
            Self::Plain(_) => Holding::Plain,
            Self::Counter(counter) => Holding::Counter(counter.bounds),
            Self::Deck(_) => Holding::Deck,
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Plain(_) => "variable",
            Self::Counter(_) => "counter",
            Self::Deck(_) => "deck",
        }
    }

    /// Takes the `value` that `change` led to. Gives a remark on any part of the change that had no effect.
    pub(crate) fn change(&mut self, change: &Change, value: &Value) -> Result<String> {
        match (self, change) {
            (Self::Counter(counter), Change::By(operator, amount)) => {
                let before = std::mem::replace(&mut counter.left, value.to_number()?);
                return counter_remark(before, *operator, amount.to_number()?, counter.left);
            }
            (Self::Counter(counter), Change::Set) => counter.left = value.to_number()?,
            (Self::Deck(deck), Change::Drawn(positions)) => deck.take(positions),
            (Self::Deck(deck), Change::By(BinaryOp::Increase, cards)) => {
                deck.add(&cards.clone().into_list())?
            }
            (Self::Deck(deck), Change::By(_, cards)) => {
                let missing = deck.remove(&cards.clone().into_list());
                if !missing.is_empty() {
                    let missing = Vec::from_iter(missing.iter().map(Value::to_string)).join(", ");
                    return Ok(format!(" (not in it: {})", excerpt(&missing)));
                }
            }
            (variable, _) => *variable = Self::Plain(value.clone()),
        }
        Ok(String::new())
    }

    pub(crate) fn reset(&mut self) {
        match self {
            Self::Plain(_) => {}
            Self::Counter(counter) => counter.left = counter.start,
            Self::Deck(deck) => deck.reset(),
        }
    }

    /// How much is left of a counter or a deck, and of how much.
    pub(crate) fn level(&self) -> Option<(Number, Number)> {
        match self {
            Self::Plain(_) => None,
            Self::Counter(counter) => Some((counter.left, counter.bounds.full)),
            Self::Deck(deck) => Some(((deck.left() as i64).into(), (deck.size() as i64).into())),
        }
    }

    /// Whether it has run out. A clock at 0 has only not begun.
    fn is_spent(&self) -> bool {
        match self {
            Self::Plain(_) => false,
            Self::Counter(counter) => counter.left == counter.bounds.least && counter.left != counter.start,
            Self::Deck(deck) => deck.left() == 0,
        }
    }

    /// `hp 36/44`
    pub(crate) fn status(&self, name: impl std::fmt::Display) -> Styled {
        let mut status = Styled::of(Role::Name, name);
        if let Some((left, full)) = self.level() {
            // With a fraction, `2/3/5` could not be read, so it is `2/3 of 5`.
            let stroke = if left.is_decimal() && full.is_decimal() { "/" } else { " of " };
            let role = if self.is_spent() { Role::Failure } else { Role::Total };
            status.plain(' ').push(role, left).plain(stroke).plain(full);
        }
        status
    }

    /// [`Self::status`] for a JSON reply.
    pub(crate) fn status_as_json(&self, name: &Name) -> Json {
        let (left, full) = self.level().map(|(left, full)| (json_number(left), json_number(full))).unzip();
        let mut status = json!({ "name": name.key(), "kind": self.kind(), "left": left, "full": full });
        if let Self::Counter(counter) = self {
            unusual_fields(counter).for_each(|(field, value)| status[field] = json_number(value));
        }
        status
    }

    /// About the most memory that writing it takes.
    pub(crate) fn bytes_to_store(&self) -> usize {
        let full =
            if let Self::Deck(deck) = self { bytes_to_store(&Value::List(deck.full.clone())) } else { 0 };
        bytes_to_store(&self.value()).saturating_add(full)
    }

    pub(crate) fn encode(&self) -> Json {
        let cards = |cards: &[Item]| encode_value(&Value::List(List::new(cards.to_vec())));
        match self {
            Self::Plain(value) => encode_value(value),
            Self::Counter(counter) => {
                let fields = [("counter", counter.left), ("full", counter.bounds.full)].into_iter();
                fields
                    .chain(unusual_fields(counter))
                    .map(|(field, it)| (field, encode_value(&it.into())))
                    .collect()
            }
            Self::Deck(Deck { full, undrawn, added }) => {
                json!({ "deck": cards(undrawn), "full": cards(full.items()), "added": cards(added) })
            }
        }
    }

    pub(crate) fn decode(entry: &Json) -> Result<Self> {
        let number = |field: &str| decode_value(&entry[field])?.to_number();
        let cards = |field: &str| decode_value(&entry[field]).map(Value::into_list);
        if entry.get("counter").is_some() {
            let number_or = |field: &str, usual| entry.get(field).map_or(Ok(usual), |_| number(field));
            let bounds = Bounds { least: number_or("least", Number::ZERO)?, full: number("full")? };
            Counter::ranging(bounds, number_or("start", bounds.full)?)?
                .at(number("counter")?)
                .map(Self::Counter)
        } else if entry.get("deck").is_some() {
            let added = entry.get("added").map_or(Ok(List::default()), |_| cards("added"))?.items().to_vec();
            Ok(Self::Deck(Deck { full: cards("full")?, undrawn: cards("deck")?.items().to_vec(), added }))
        } else {
            decode_value(entry).map(Self::Plain)
        }
    }
}

/// A number for a JSON reply. Unlike the store's, it may be rounded.
pub(super) fn json_number(number: Number) -> Json {
    number.to_integer().map_or_else(|| json!(number.to_f64()), Json::from)
}

/// A counter's bottom and start, where they are not 0 and its full value.
fn unusual_fields(counter: &Counter) -> impl Iterator<Item = (&'static str, Number)> {
    let Bounds { least, full } = counter.bounds;
    let fields = [("least", least, Number::ZERO), ("start", counter.start, full)];
    fields.into_iter().filter(|(_, value, usual)| value != usual).map(|(field, value, _)| (field, value))
}

/// Says why a counter went from `before` to `after`, if that was not by all of `amount`.
fn counter_remark(before: Number, operator: BinaryOp, amount: Number, after: Number) -> Result<String> {
    if amount < Number::ZERO && after == before {
        return Ok(format!(" (no change: {amount} is below 0)"));
    }
    let whole = Number::from(amount.floor());
    let wanted = operator.apply(&before.into(), &whole.into())?.to_number()?;
    let over = wanted.max(after).minus(wanted.min(after))?;
    let remarks = [
        (whole != amount).then(|| format!("{amount} rounded down to {whole}")),
        (over != Number::ZERO).then(|| format!("{over} left over")),
    ];
    let remarks = Vec::from_iter(remarks.into_iter().flatten()).join("; ");
    Ok(if remarks.is_empty() { remarks } else { format!(" ({remarks})") })
}
