//! The languages that are read, each lowered to the IR.

mod clean;

pub(crate) use clean::Cleaned;
