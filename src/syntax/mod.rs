//! The languages that are read, each lowered to the IR.

mod clean;
pub(crate) mod dice_language;
pub(crate) mod equation;
mod reading;

pub(crate) use clean::Cleaned;
