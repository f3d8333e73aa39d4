//! Changes to one list that depend on a second.

use rustc_hash::FxHashMap;

use super::tray::{Face, Tray, check_ordered, count_faces};
use crate::error::Result;
use crate::reply::Thrown;
use crate::value::{End, List, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pairing {
    Append,
    /// Drops one equal element for each of the other list's.
    Remove,
    /// Keeps the elements whose face the other list has.
    KeepFaces,
    DropFaces,
    /// Sorts both lists, pairs them from the top, and keeps the elements that are the lower of their pair.
    Beaten,
}

impl Pairing {
    pub(crate) fn apply(self, tray: &mut Tray, other: &List) -> Result<()> {
        match self {
            Self::Append => tray.elements.extend(other.items().iter().cloned().map(Thrown::recalled)),
            Self::Remove | Self::KeepFaces | Self::DropFaces => {
                let cards = NamedCards::among(tray.values().chain(other.iter()));
                let mut counts = count_faces(other.iter().map(|value| cards.resolve(value)));
                tray.retain(|value| match (self, counts.get_mut(&Face(cards.resolve(value).clone()))) {
                    (Self::Remove, Some(unspent @ 1..)) => {
                        *unspent -= 1;
                        false
                    }
                    (Self::Remove, _) => true,
                    (_, found) => found.is_some() == (self == Self::KeepFaces),
                });
            }
            Self::Beaten => {
                check_ordered(tray.values().chain(other.iter()))?;
                let (mut own, mut rivals): (Vec<_>, Vec<_>) =
                    (tray.standing_mut().collect(), other.iter().collect());
                own.sort_by(|a, b| b.value.rank(&a.value));
                rivals.sort_by(|a, b| b.rank(a));
                for (place, thrown) in own.into_iter().enumerate() {
                    thrown.is_kept = rivals.get(place).is_some_and(|rival| rival.rank(&thrown.value).is_gt());
                }
            }
        }
        Ok(())
    }

    /// The end from which the odds have to meet the faces, if it matters.
    pub(crate) fn starts_at(self) -> Option<End> {
        (self == Self::Beaten).then_some(End::Highest)
    }

    /// For the odds: how many elements of one face are left, when `own` of this list and `other`
    /// of the second show it. `memory` starts at 0, and is carried from face to face.
    pub(crate) fn survivors(self, memory: &mut i64, own: u64, other: u64) -> u64 {
        match self {
            Self::Append => own + other,
            Self::Remove => own.saturating_sub(other),
            Self::KeepFaces if other == 0 => 0,
            Self::DropFaces if other > 0 => 0,
            Self::KeepFaces | Self::DropFaces => own,
            Self::Beaten => {
                // The memory is how many more of the other list's elements are higher than this face.
                let beaten = own.min((*memory).max(0) as u64);
                *memory += other as i64 - own as i64;
                beaten
            }
        }
    }
}

/// The cards that some texts name. Two lists are matched as `==` would match them, so `"A♠"` finds that card.
pub(crate) struct NamedCards(FxHashMap<String, Value>);

impl NamedCards {
    pub(crate) fn among<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Self {
        let cards: FxHashMap<_, _> = values.clone().filter_map(|card| Some((card.label()?, card))).collect();
        let named = |text: &str| {
            let card = cards.get(text).or_else(|| cards.get(&*text.to_lowercase()))?;
            Some((text.to_owned(), Value::clone(card)))
        };
        Self(values.filter_map(Value::as_text).filter(|_| !cards.is_empty()).filter_map(named).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The card that `value` names, or else `value`.
    pub(crate) fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        value.as_text().and_then(|text| self.0.get(text)).unwrap_or(value)
    }
}
