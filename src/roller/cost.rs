//! What work is worth in steps. With these, the limit on steps also bounds a statement's time, and
//! the memory that it can fill.

use crate::pool::Measure;
use crate::value::{List, Value};

/// Making one element of a list.
pub(super) const ELEMENT: u64 = 3;
/// Setting up a dice term, a group or a list verb.
pub(super) const POOL: u64 = 14;
pub(super) const PUSH: u64 = 7;
pub(super) const LOOKUP: u64 = 1;
/// Finding out whether one of a group still stands.
pub(super) const MEMBER: u64 = 20;
/// Printing anything at all.
pub(super) const LINE: u64 = 10;
/// A housekeeping verb, `odds` or `simulate`.
pub(super) const COMMAND: u64 = 10_000;
/// Making or reading a field of a record.
pub(super) const FIELD: u64 = 8;
/// Starting a block again after a `given` has failed.
pub(super) const ATTEMPT: u64 = 30;
/// Copying a procedure's variables, in case a `given` fails.
pub(super) const LOCALS_PER_STEP: u64 = 8;
const TEXT_BYTES_PER_STEP: usize = 8;

/// What a value adds to any work on it by being a long text. Many elements can share one text, so
/// this is paid each time.
#[inline]
pub(super) fn text(value: &Value) -> u64 {
    (value.text_bytes() / TEXT_BYTES_PER_STEP) as u64
}

pub(super) fn texts<'a>(values: impl Iterator<Item = &'a Value>) -> u64 {
    values.map(text).sum()
}

/// An operator, given its right operand and what it gave.
#[inline]
pub(super) fn operator(operand: &Value, result: &Value) -> u64 {
    match result {
        Value::Number(number) if number.to_integer().is_none() => 4,
        Value::Text(_) | Value::Record(_) => 1 + text(result),
        _ => 1 + text(operand) / 8,
    }
}

pub(super) fn measure(measure: Measure, list: &List) -> u64 {
    let size = list.items().len() as u64;
    let awkward = |value: &Value| match value.scalar_number().and_then(|number| number.to_integer()) {
        Some(_) => 0,
        None => 3 * ELEMENT + text(value),
    };
    let each = match measure {
        Measure::Size => return 0,
        Measure::Sum | Measure::Extreme(_) => size / 2,
        Measure::Matches | Measure::Straight | Measure::Text => size * ELEMENT,
    };
    each + list.iter().map(awkward).sum::<u64>()
}
