//! Where the elements of a pool come from.

use super::rules;
use crate::error::Result;
use crate::limits::{self, Limits};
use crate::value::{Faces, MapOperand, ReadAs, Value};

/// `T` is an operand: a node of a program, or its value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source<T> {
    /// `bonus` goes on each die, and is 0 if there are modifiers.
    Dice { count: T, sides: Sides<T>, bonus: i64 },
    /// One plain element for each operand: its total.
    Totals(Vec<T>),
    /// Every element of every operand; an operand that is not a list is one element.
    Elements(Vec<T>),
    /// Plain elements, with ranges and copies.
    Entries(Vec<Entry<T>>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sides<T> {
    Numbered(T),
    FromZero(T),
    Fate,
    /// One face for each operand: its total.
    Custom(Vec<T>),
    Entries(Vec<Entry<T>>),
    /// One face for each element of a list.
    Elements(T),
}

/// `5`, `1..13` or `1..13: 4`, in a list or among a die's faces.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry<T> {
    pub(crate) value: T,
    pub(crate) extent: Extent<T>,
    pub(crate) copies: Option<T>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Extent<T> {
    One,
    /// Every whole number from the value to this one, upward or downward.
    To(T),
    /// The same, but only upward: there are none if this is less.
    UpTo(T),
}

impl<T> Entry<T> {
    pub(crate) fn try_map<U, E>(entries: &[Self], map: MapOperand<'_, T, U, E>) -> Result<Vec<Entry<U>>, E> {
        let mut total = |operand| map(operand, ReadAs::Total);
        let mut mapped = Vec::with_capacity(entries.len());
        for Self { value, extent, copies } in entries {
            let value = total(value)?;
            let extent = match extent {
                Extent::One => Extent::One,
                Extent::To(last) => Extent::To(total(last)?),
                Extent::UpTo(last) => Extent::UpTo(total(last)?),
            };
            mapped.push(Entry { value, extent, copies: copies.as_ref().map(&mut total).transpose()? });
        }
        Ok(mapped)
    }
}

impl<T> Sides<T> {
    pub(crate) fn try_map<U, E>(&self, map: MapOperand<'_, T, U, E>) -> Result<Sides<U>, E> {
        Ok(match self {
            Self::Numbered(top) => Sides::Numbered(map(top, ReadAs::Total)?),
            Self::FromZero(top) => Sides::FromZero(map(top, ReadAs::Total)?),
            Self::Fate => Sides::Fate,
            Self::Custom(faces) => {
                Sides::Custom(faces.iter().map(|face| map(face, ReadAs::Total)).collect::<Result<_, _>>()?)
            }
            Self::Entries(entries) => Sides::Entries(Entry::try_map(entries, map)?),
            Self::Elements(list) => Sides::Elements(map(list, ReadAs::Elements)?),
        })
    }

    /// The operand that an error in the sides is blamed on, if there is only one.
    pub(crate) fn only_operand(&self) -> Option<&T> {
        match self {
            Self::Numbered(operand) | Self::FromZero(operand) | Self::Elements(operand) => Some(operand),
            Self::Fate | Self::Custom(_) | Self::Entries(_) => None,
        }
    }
}

impl Sides<Value> {
    #[inline]
    pub(crate) fn faces(self, limits: Limits) -> Result<Faces> {
        let once = |face| (face, 1);
        match self {
            Self::Numbered(top) => rules::sides(&top, limits).map(Faces::Numbered),
            Self::FromZero(top) => rules::sides(&top, limits).map(Faces::FromZero),
            Self::Fate => Ok(Faces::Fate),
            Self::Custom(faces) => rules::custom_faces(faces.into_iter().map(once).collect(), limits),
            Self::Entries(entries) => rules::custom_faces(runs(&entries)?, limits),
            Self::Elements(list) => {
                rules::custom_faces(list.into_list().iter().cloned().map(once).collect(), limits)
            }
        }
    }
}

/// Each value of some entries, with its number of copies. A range past the limit is refused before it is built.
fn runs(entries: &[Entry<Value>]) -> Result<Vec<(Value, u64)>> {
    let mut runs = Vec::with_capacity(entries.len());
    for Entry { value, extent, copies } in entries {
        let copies = copies.as_ref().map_or(Ok(1), copies_of)?;
        let (Extent::To(last) | Extent::UpTo(last)) = extent else {
            runs.push((value.clone(), copies));
            continue;
        };
        let (first, last) = (value.to_whole("the start of a range")?, last.to_whole("the end of a range")?);
        if first > last && matches!(extent, Extent::UpTo(_)) {
            continue;
        }
        let span = first.abs_diff(last);
        if span.saturating_add(runs.len() as u64) >= limits::DICE {
            return Err(limits::too_many_dice());
        }
        let step = if first <= last { 1 } else { -1 };
        runs.extend((0..=span as i64).map(|distance| ((first + step * distance).into(), copies)));
    }
    Ok(runs)
}

fn copies_of(number: &Value) -> Result<u64> {
    number.to_count("a number of copies").map_err(|error| match number.scalar_number() {
        Some(share) if share.floor() == 0 => {
            error.with_help("write 65% and 35% as in `[\"hit\": 65, \"miss\": 35]`")
        }
        _ => error,
    })
}

/// The elements that some entries stand for.
pub(crate) fn expand(entries: &[Entry<Value>]) -> Result<impl Iterator<Item = Value> + use<>> {
    let runs = runs(entries)?;
    if runs.iter().fold(0u64, |size, (_, copies)| size.saturating_add(*copies)) > limits::DICE {
        return Err(limits::too_many_dice());
    }
    Ok(runs.into_iter().flat_map(|(value, copies)| std::iter::repeat_n(value, copies as usize)))
}
