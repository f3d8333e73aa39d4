//! The exact odds of a program.

use std::sync::Arc;

use crate::budget::Budget;
use crate::distribution::{Odds, Progress};
use crate::error::{Code, Error, Result};
use crate::ir::{Names, NodeId, Program};
use crate::limits::Limits;
use crate::value::Value;

/// A node of a program, and what is already known when it is reached.
pub(crate) struct Question<'a> {
    pub(crate) program: &'a Arc<Program>,
    pub(crate) root: NodeId,
    /// May be shorter than the program's slots.
    pub(crate) locals: &'a [Option<Value>],
    /// The top result is the last.
    pub(crate) stack: &'a [Value],
    pub(crate) limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Accuracy {
    /// Whether to give fractions as well as floats.
    pub(crate) exact: bool,
    /// The most that may be left unexplored.
    pub(crate) epsilon: f64,
}

impl Default for Accuracy {
    fn default() -> Self {
        Self { exact: false, epsilon: 1e-12 }
    }
}

/// The odds of the question's total. The caller sets their title and remarks.
pub(crate) fn calculate(
    _: &Question<'_>,
    _: &mut dyn Names,
    _: Accuracy,
    _: &mut Budget,
    _: &mut dyn FnMut(Progress<'_>),
) -> Result<Odds> {
    Err(Error::new(Code::NoOdds, "odds cannot be calculated yet"))
}
