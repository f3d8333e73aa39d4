//! A persistent variable, which may be a counter or a deck, and its entry in the store.
//!
//! A counter is `{"counter":36,"full":44}`, and a deck `{"deck":[2,5],"full":[1,2,5],"added":["curse"]}`.

use serde_json::{Value as Json, json};

use super::{Counter, Deck};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Holding;
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Change;
use crate::store::{Draft, Section, bytes_to_store, decode_value, encode_value};
use crate::value::{BinaryOp, Item, List, Number, Value};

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

    /// The counters and decks whose names `is_wanted` takes, in the order of their names.
    pub(crate) fn tracked(draft: &Draft, is_wanted: impl Fn(&Name) -> bool) -> Vec<(Name, Self)> {
        let names = draft.keys(Section::Variables).into_iter().map(|key| Name::new(&key)).filter(is_wanted);
        let read = names.filter_map(|name| Self::read(draft, &name).ok()?.map(|variable| (name, variable)));
        read.filter(|(_, variable)| variable.holding() != Holding::Plain).collect()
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
            Self::Counter(counter) => Holding::Counter { full: counter.full },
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
                let wanted = operator.apply(&counter.left.into(), amount)?.to_number()?;
                *counter = counter.nearest(wanted);
                let over = wanted.max(counter.left).minus(wanted.min(counter.left))?;
                if over != Number::ZERO {
                    return Ok(format!(" ({over} left over)"));
                }
            }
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
            Self::Counter(counter) => counter.left = counter.full,
            Self::Deck(deck) => deck.reset(),
        }
    }

    /// How much is left of a counter or a deck, and of how much.
    pub(crate) fn level(&self) -> Option<(Number, Number)> {
        match self {
            Self::Plain(_) => None,
            Self::Counter(counter) => Some((counter.left, counter.full)),
            Self::Deck(deck) => Some(((deck.left() as i64).into(), (deck.size() as i64).into())),
        }
    }

    /// `hp 36/44`
    pub(crate) fn status(&self, name: impl std::fmt::Display) -> Styled {
        let mut status = Styled::of(Role::Name, name);
        if let Some((left, full)) = self.level() {
            // With a fraction, `2/3/5` could not be read, so it is `2/3 of 5`.
            let stroke = if left.is_decimal() && full.is_decimal() { "/" } else { " of " };
            let role = if left == Number::ZERO { Role::Failure } else { Role::Total };
            status.plain(' ').push(role, left).plain(stroke).plain(full);
        }
        status
    }

    /// [`Self::status`] for a JSON reply.
    pub(crate) fn status_as_json(&self, name: &Name) -> Json {
        let number = |number: Number| number.to_integer().map_or_else(|| json!(number.to_f64()), Json::from);
        let (left, full) = self.level().map(|(left, full)| (number(left), number(full))).unzip();
        json!({ "name": name.key(), "kind": self.kind(), "left": left, "full": full })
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
            Self::Counter(Counter { left, full }) => {
                json!({ "counter": encode_value(&(*left).into()), "full": encode_value(&(*full).into()) })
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
            let (counter, left) = (Counter::new(number("full")?)?, number("counter")?);
            let outside = || Error::new(Code::Store, format!("{left} is not from 0 to {}", counter.full));
            Some(counter.nearest(left)).filter(|it| it.left == left).map(Self::Counter).ok_or_else(outside)
        } else if entry.get("deck").is_some() {
            let added = entry.get("added").map_or(Ok(List::default()), |_| cards("added"))?.items().to_vec();
            Ok(Self::Deck(Deck { full: cards("full")?, undrawn: cards("deck")?.items().to_vec(), added }))
        } else {
            decode_value(entry).map(Self::Plain)
        }
    }
}
