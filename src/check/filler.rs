//! A filler is the 0 that a missing `else` leaves. In a list it does no harm to a sum, but it is an element like
//! any other.

use super::kind::Kind;
use super::{Checker, refusal};
use crate::ir::{Modifier, NodeId, Tally};
use crate::pool::Measure;
use crate::value::{Comparison, End, Selection, Test};

impl Checker<'_> {
    /// Whether `arm` is the missing `else` of the `if` or `case` at `id`. Lowering gives it the place of the whole.
    pub(super) fn is_missing_else(&self, id: NodeId, arm: NodeId) -> bool {
        self.span(arm) == self.span(id) && self.whole_literal(arm) == Some(0)
    }

    /// Refuses `reader`, which would take the fillers of its list for results.
    pub(super) fn refuse_fillers(&mut self, reader: NodeId, list: &Kind) {
        if list.has_filler && list.is_list() {
            self.refuse(reader, |_| {
                refusal("this list has a 0 wherever it comes to a missing `else`").with_help(
                    "put `drop 0` before the list to leave out every 0, or write `else 0` if they count",
                )
            });
        }
    }
}

pub(super) fn measure_notices_zeros(measure: Measure) -> bool {
    !matches!(measure, Measure::Sum | Measure::Extreme(End::Highest) | Measure::Text)
}

pub(super) fn modifier_notices_zeros(modifier: &Modifier) -> bool {
    match modifier {
        Modifier::Select(Selection::Keep(end) | Selection::Drop(end), _) => *end == End::Lowest,
        Modifier::Keep(test) => passes_zeros_unasked(test),
        Modifier::Matched | Modifier::Beaten(_) => true,
        _ => false,
    }
}

pub(super) fn tally_notices_zeros(tally: &Tally) -> bool {
    tally.success.iter().chain(&tally.failure).any(passes_zeros_unasked)
}

/// `count 0` asks for the zeros, but `count below 3` does not.
fn passes_zeros_unasked(test: &Test<NodeId>) -> bool {
    matches!(test, Test::Compare(Comparison::Less | Comparison::AtMost, _))
}
