//! What a running program may not do. Both back ends ask here, so that they fail alike.

use super::{Bounds, Node, NodeId, Program};
use crate::error::{Code, Error, Result, excerpt};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::pool::Pairing;
use crate::value::{BinaryOp, List, Meaning, Number, Rounding, UnaryOp, Value};

#[inline]
pub(crate) fn dice_count(count: &Value, limits: Limits) -> Result<u64> {
    match count.to_count("a number of dice")? {
        count if limits == Limits::Chat && count > limits::CHAT_DICE => {
            Err(Error::new(Code::TooManyDice, "more than 100 dice in one term, the chat limit"))
        }
        count if count > limits::DICE => Err(limits::too_many_dice()),
        count => Ok(count),
    }
}

pub(crate) fn list_size(size: usize) -> Result<()> {
    if size as u64 > limits::DICE { Err(limits::too_many_dice()) } else { Ok(()) }
}

/// Rewords the error of [`cards`](crate::pool::rules::cards) for a deck.
pub(crate) fn deck_is_short(deck: &Name, error: Error) -> Error {
    if error.code() != Code::KeepsTooMany {
        return error;
    }
    let message = format!(
        "too few cards are left: {}; `reset {}` puts them back",
        error.message(),
        excerpt(deck.key())
    );
    error.with_message(message)
}

/// What `+=` or `-=` does to a deck.
pub(crate) fn deck_change(operator: BinaryOp) -> Pairing {
    if operator == BinaryOp::Increase { Pairing::Append } else { Pairing::Remove }
}

/// What `+=` or `-=` does to a variable that holds a list, unless it works on the total. A pool of dice stands for
/// its sum, so it only takes more dice, and any other list takes or loses elements.
pub(crate) fn list_change(operator: BinaryOp, list: &List, is_number: bool) -> Option<Pairing> {
    let is_dice = !list.items().is_empty() && list.items().iter().all(|item| item.die.is_some());
    let is_pool = list.traits().is_none_or(|it| it.stands_for == Meaning::Sum && !it.is_collected);
    let is_appended = operator == BinaryOp::Increase && !(is_number && is_pool);
    (!is_dice || is_appended).then(|| deck_change(operator))
}

/// Whether a node is a number as it was typed, such as `-3`. Only that can turn a counter's `+=` or `-=`
/// round: any other amount below 0 counts as 0, so that damage never heals.
pub(crate) fn is_written_number(program: &Program, id: NodeId) -> bool {
    match &program[id] {
        Node::Constant(_) => true,
        Node::Unary(UnaryOp::Negate, operand) | Node::Marked(_, operand) => {
            is_written_number(program, *operand)
        }
        _ => false,
    }
}

/// A counter takes whole numbers only.
pub(crate) const COUNTER_ROUNDING: UnaryOp = UnaryOp::Round(Rounding::Floor);

/// The operations that keep a counter within its bounds.
pub(crate) fn counter_bounds(Bounds { least, full }: Bounds) -> [(BinaryOp, Value); 2] {
    [(BinaryOp::Max, least.into()), (BinaryOp::Min, full.into())]
}

/// What `save persist` sets a counter to.
pub(crate) fn counter_level(name: &Name, bounds: Bounds, value: &Value) -> Result<Number> {
    let level = COUNTER_ROUNDING.apply(value).and_then(|level| level.to_number());
    level.ok().filter(|&level| bounds.holds(level)).ok_or_else(|| outside_counter(name, bounds))
}

/// `save persist` on a counter, with a value that it cannot hold.
pub(crate) fn outside_counter(name: &Name, Bounds { least, full }: Bounds) -> Error {
    let name = excerpt(name.key());
    Error::new(Code::Arguments, format!("${name} is a counter, which holds a number from {least} to {full}"))
        .with_help(format!(
            "`${name} -= N` and `${name} += N` stop at its ends; `counter {name} N` changes its full value"
        ))
}

/// `save persist` on a deck.
pub(crate) fn replaces_deck(name: &Name) -> Error {
    let name = excerpt(name.key());
    Error::new(Code::NameTaken, format!("${name} is a deck"))
        .with_help(format!("`deck {name} LIST` gives it other cards, and `forget ${name}` removes it"))
}

pub(crate) fn percentile_range() -> Error {
    Error::new(Code::Calculation, "a percentile is from 0 to 100")
}

pub(crate) fn never_holds() -> Error {
    Error::new(Code::NeverStops, "the condition of `given` can never hold")
}

pub(crate) fn repeat_count(count: &Value) -> Result<u64> {
    match count.to_count("a number of repeats")? {
        count if count > limits::DICE => Err(limits::too_many_dice()),
        count => Ok(count),
    }
}

pub(crate) fn empty_stack() -> Error {
    Error::new(Code::EmptyStack, "there is no earlier result to work on")
        .with_help("roll something first, or give the dice here, as in `sum 3d6`")
}
