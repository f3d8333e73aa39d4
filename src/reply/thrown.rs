//! The record of one element of a dice term or group, and of what became of it.

use std::sync::Arc;

use crate::value::{Die, Item, Value};

#[derive(Clone, Debug)]
pub(crate) struct Thrown {
    /// What it shows, after any bonus, clamp, compounding or penetration.
    pub(crate) value: Value,
    /// `None` for a plain number in a list or group.
    pub(crate) die: Option<Arc<Die>>,
    /// A die rolled by this statement, and not one recalled from an earlier result.
    pub(crate) is_fresh: bool,
    pub(crate) is_kept: bool,
    pub(crate) has_exploded: bool,
    pub(crate) is_success: bool,
    pub(crate) is_failure: bool,
}

impl Thrown {
    pub(crate) fn recalled(Item { value, die }: Item) -> Self {
        Self {
            value,
            die,
            is_fresh: false,
            is_kept: true,
            has_exploded: false,
            is_success: false,
            is_failure: false,
        }
    }

    pub(crate) fn is_of_same_term(&self, other: &Self) -> bool {
        self.die.as_ref().map(Arc::as_ptr) == other.die.as_ref().map(Arc::as_ptr)
    }

    pub(crate) fn rolled(value: Value) -> Self {
        Self { is_fresh: true, ..Self::recalled(Item { value, die: None }) }
    }
}
