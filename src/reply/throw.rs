//! The record of one dice term or group: every element, and what became of it.

use std::sync::Arc;

use crate::value::{Die, Value};

#[derive(Clone, Debug)]
pub(crate) struct Throw {
    /// In the order rolled, unless they were sorted.
    pub(crate) elements: Vec<Thrown>,
}

#[derive(Clone, Debug)]
pub(crate) struct Thrown {
    /// What it shows, after any bonus, clamp, compounding or penetration.
    pub(crate) value: Value,
    /// `None` for a plain number in a list or group.
    pub(crate) die: Option<Arc<Die>>,
    pub(crate) is_kept: bool,
    pub(crate) has_exploded: bool,
    pub(crate) is_success: bool,
    pub(crate) is_failure: bool,
}
