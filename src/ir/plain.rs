//! The commonest dice terms, in a form that can be rolled with whole numbers alone.

use crate::value::{Comparison, Selection};

/// Numbered dice that may explode on the top face, then be selected, then be counted.
pub(crate) struct PlainTerm {
    pub(crate) count: usize,
    pub(crate) sides: u32,
    pub(crate) explodes: bool,
    pub(crate) selection: Option<(Selection, u64)>,
    pub(crate) success: Option<(Comparison, i64)>,
}

/// A constant, and terms that are each multiplied by 1 or -1. It is too small to reach any limit.
#[derive(Default)]
pub(crate) struct PlainSum {
    pub(crate) constant: i64,
    pub(crate) terms: smallvec::SmallVec<[(i64, PlainTerm); 2]>,
}
