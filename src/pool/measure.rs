//! What can be read from a list as a whole.

use super::tray::{check_ordered, count_faces};
use crate::error::{Code, Error, Result};
use crate::value::{End, List, Number, Value};

/// One value read from a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Measure {
    Sum,
    Size,
    /// The size of the largest group of equal values.
    Matches,
    /// The length of the longest run of consecutive values.
    Straight,
    /// The least or greatest element; a truth counts as its number.
    Extreme(End),
    /// The elements in order, joined by commas.
    Text,
}

impl Measure {
    pub(crate) fn reads_order(self) -> bool {
        self == Self::Text
    }

    pub(crate) fn of(self, list: &List) -> Result<Value> {
        let count = match self {
            Self::Sum => return list.sum(),
            Self::Text => {
                return Value::text(&list.iter().map(Value::to_string).collect::<Vec<_>>().join(", "));
            }
            Self::Extreme(end) => return extreme(list, end),
            Self::Size => list.items().len(),
            Self::Matches => match sorted_wholes(list) {
                Some(wholes) => longest(&wholes, |a, b| a == b),
                None => count_faces(list.iter()).into_values().max().unwrap_or(0) as usize,
            },
            Self::Straight => longest_run(list)?,
        };
        Ok((count as i64).into())
    }
}

fn extreme(list: &List, end: End) -> Result<Value> {
    check_ordered(list.iter())?;
    let found = match end {
        End::Lowest => list.iter().min_by(|a, b| a.rank(b)),
        End::Highest => list.iter().max_by(|a, b| a.rank(b)),
    };
    let found = found
        .ok_or_else(|| Error::new(Code::Calculation, "an empty list has no least or greatest element"))?;
    Ok(found.scalar_number().map_or_else(|| found.clone(), Value::Number))
}

/// The elements in order, if all are whole numbers, which are much quicker to sort.
fn sorted_wholes(list: &List) -> Option<Vec<i64>> {
    let mut wholes =
        list.iter().map(|value| value.scalar_number()?.to_integer()).collect::<Option<Vec<_>>>()?;
    wholes.sort_unstable();
    Some(wholes)
}

/// The length of the longest stretch in which each element `follows` the one before.
fn longest<T>(elements: &[T], follows: impl Fn(&T, &T) -> bool) -> usize {
    elements.chunk_by(follows).map(<[_]>::len).max().unwrap_or(0)
}

fn longest_run(list: &List) -> Result<usize> {
    if let Some(mut wholes) = sorted_wholes(list) {
        wholes.dedup();
        return Ok(longest(&wholes, |a, b| a + 1 == *b));
    }
    let mut numbers = list.iter().map(Value::to_number).collect::<Result<Vec<_>>>()?;
    // Numbers one apart share a denominator and a remainder.
    numbers.sort_by_key(|n| (n.denominator(), n.numerator().rem_euclid(n.denominator()), n.numerator()));
    numbers.dedup();
    Ok(longest(&numbers, |a, b| a.plus(Number::ONE).is_ok_and(|next| next == *b)))
}
