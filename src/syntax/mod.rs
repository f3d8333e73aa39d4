//! The languages that are read, each lowered to the IR.

mod clean;
pub(crate) mod dialects;
pub(crate) mod dice_language;
pub(crate) mod equation;
mod lowering;
pub(crate) mod reading;
pub(crate) mod shell;
mod tree;

pub(crate) use self::clean::{Cleaned, clean};
pub(crate) use self::shell::{Pending, Shade, highlight};
