//! A whole number that stays within a range: hit points, spell slots, a clock, momentum.

use crate::error::{Code, Error, Result};
use crate::ir::{Bounds, Levels};
use crate::value::Number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Counter {
    pub(crate) left: Number,
    pub(crate) bounds: Bounds,
    /// What `reset` sets it to.
    pub(crate) start: Number,
}

impl Counter {
    /// One that runs down from `full` to 0.
    pub(crate) fn new(full: Number) -> Result<Self> {
        if full < Number::ZERO {
            return Err(Error::new(Code::BadCount, format!("a counter cannot be full at {full}, below 0")));
        }
        Ok(Self { left: full, bounds: Bounds { least: Number::ZERO, full }, start: full })
    }

    /// What `counter NAME …` makes, in place of any `old` one.
    pub(crate) fn declared(least: Option<Number>, levels: Levels<Number>, old: Option<Self>) -> Result<Self> {
        match levels {
            Levels::Full(full) => match old {
                Some(old) if full >= old.bounds.least => old.with_full(full),
                _ => Self::new(full),
            },
            Levels::Part { left, full, start } => {
                // `0/6` is a clock, which resets to empty, and stays one. Any other counter resets to full.
                let was_clock =
                    old.filter(|old| old.bounds.full != Number::ZERO).map(|old| old.start == Number::ZERO);
                if was_clock == Some(false) && left == Number::ZERO && start.is_none() {
                    return Err(Levels::empty_or_clock());
                }
                let is_clock = left == Number::ZERO || was_clock == Some(true);
                let usual = if is_clock { Number::ZERO } else { full };
                Self::ranging(Self::new(full)?.bounds, start.unwrap_or(usual))?.at(left)
            }
            Levels::Range { full, start } => {
                Self::ranging(Bounds { least: least.unwrap_or(Number::ZERO), full }, start.unwrap_or(full))
            }
        }
    }

    pub(super) fn ranging(bounds: Bounds, start: Number) -> Result<Self> {
        let Bounds { least, full } = bounds;
        if least > full {
            return Err(Error::new(Code::BadCount, format!("the range {least}..{full} runs backward"))
                .with_help(format!("write `{full}..{least} from {start}`")));
        }
        Self { left: start, bounds, start }.at(start)
    }

    /// The same counter with `left` left, which has to be within its range.
    pub(super) fn at(self, left: Number) -> Result<Self> {
        let Bounds { least, full } = self.bounds;
        if !self.bounds.holds(left) {
            return Err(Error::new(
                Code::BadCount,
                format!("{left} is outside the range from {least} to {full}"),
            ));
        }
        Ok(Self { left, ..self })
    }

    /// The same counter with another top. One that resets to its top keeps what has been spent of it,
    /// and any other, such as a clock, keeps its level.
    fn with_full(self, full: Number) -> Result<Self> {
        let bounds = Bounds { full, ..self.bounds };
        let (wanted, start) = match self.start == self.bounds.full {
            true => (full.minus(self.bounds.full.minus(self.left)?)?, full),
            false => (self.left, self.start.min(full)),
        };
        Ok(Self::ranging(bounds, start)?.nearest(wanted))
    }

    /// The same counter, as near to `wanted` as it can go.
    pub(crate) fn nearest(self, wanted: Number) -> Self {
        Self { left: wanted.clamp(self.bounds.least, self.bounds.full), ..self }
    }
}
