//! What a running program may not do. Both back ends ask here, so that they fail alike.

use super::Program;
use crate::error::{Code, Error, Result, excerpt};
use crate::limits::{self, Limits};
use crate::value::{Faces, Test, Value};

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

/// The top face of a numbered die.
#[inline]
pub(crate) fn sides(sides: &Value, limits: Limits) -> Result<i64> {
    let refuse = |code, message: &str| Err(Error::new(code, message));
    match (sides.to_whole("a number of sides")?, limits) {
        (sides @ ..1, _) => refuse(Code::TooFewSides, &format!("a die needs at least 1 side, not {sides}")),
        (1, Limits::Chat) => refuse(Code::TooFewSides, "a die needs at least 2 sides under the chat limits"),
        (sides, Limits::Chat) if sides > limits::CHAT_SIDES => {
            refuse(Code::TooManySides, "more than 1,000 sides, the chat limit")
        }
        (sides, _) if sides > limits::SIDES => refuse(Code::TooManySides, "more than 10^12 sides"),
        (sides, _) => Ok(sides),
    }
}

/// `faces` are totals.
pub(crate) fn custom_faces(faces: Vec<Value>, limits: Limits) -> Result<Faces> {
    sides(&(faces.len() as i64).into(), limits)?;
    Ok(Faces::Custom(faces.into()))
}

pub(crate) fn selection_count(count: &Value) -> Result<u64> {
    count.to_count("a number to keep or drop")
}

pub(crate) fn repeat_count(count: &Value) -> Result<u64> {
    match count.to_count("a number of repeats")? {
        count if count > limits::DICE => Err(limits::too_many_dice()),
        count => Ok(count),
    }
}

/// For every explosion but `!o`, whether or not any die shows a match.
pub(crate) fn explosion_stops(faces: &Faces, test: &Test) -> Result<()> {
    if faces.all_pass(std::slice::from_ref(test)) {
        return Err(never_stops(format!("every face of a {} explodes", excerpt(&faces.to_string()))));
    }
    Ok(())
}

pub(crate) fn reroll_stops(faces: &Faces, tests: &[Test]) -> Result<()> {
    if faces.all_pass(tests) {
        return Err(never_stops(format!("every face of a {} is rerolled", excerpt(&faces.to_string()))));
    }
    Ok(())
}

pub(crate) fn unique_stops(faces: &Faces, standing: u64) -> Result<()> {
    match faces.distinct() {
        distinct if standing > distinct => {
            Err(never_stops(format!("{standing} dice cannot all differ with {distinct} different faces")))
        }
        _ => Ok(()),
    }
}

fn never_stops(cause: String) -> Error {
    Error::new(Code::NeverStops, format!("{cause}, so this would never stop"))
}

pub(crate) fn empty_stack() -> Error {
    Error::new(Code::EmptyStack, "there is no earlier result to work on")
        .with_help("roll something first, or give the dice here, as in `sum 3d6`")
}

/// Checks that `given` arguments suit the program's parameters.
pub(crate) fn arguments(program: &Program, given: usize) -> Result<()> {
    let name_of =
        |slot: super::Slot| program.slots[slot.index()].as_ref().map(ToString::to_string).unwrap_or_default();
    let missing = program.parameters.iter().skip(given).find(|parameter| parameter.default.is_none());
    let problem = match (missing, program.parameters.len()) {
        (Some(parameter), _) => format!("needs a value for `{}`", excerpt(&name_of(parameter.slot))),
        (None, most) if given <= most => return Ok(()),
        (None, 0) => "takes no arguments".to_owned(),
        (None, 1) => format!("takes one argument, not {given}"),
        (None, most) => format!("takes {most} arguments, not {given}"),
    };
    let label = program.source.origin.label().unwrap_or_default();
    let callee = excerpt(&label);
    let error = Error::new(Code::Arguments, format!("{callee} {problem}"));
    let names: Vec<_> = program.parameters.iter().map(|parameter| name_of(parameter.slot)).collect();
    Err(if names.is_empty() {
        error
    } else {
        error.with_help(format!("call it as {callee}({})", excerpt(&names.join(", "))))
    })
}
