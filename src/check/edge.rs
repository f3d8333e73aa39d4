//! The d20s that an `adv` or a `dis` reaches, of which some may be an opponent's.

use super::kind::{D20, Kind};
use super::summands::{EDGE_TEST, Summands};
use super::{Checker, refusal};
use crate::error::excerpt;
use crate::games;
use crate::ir::NodeId;
use crate::name::Name;
use crate::source::{Origin, Span};
use crate::value::Comparison;

impl Kind {
    /// Whether it is a test that holds if a d20 with an edge is high enough.
    pub(super) fn is_hit(&self) -> bool {
        self.summands.added & EDGE_TEST != 0
    }

    /// Whether it is a test that holds only if such a d20 is too low.
    pub(super) fn is_miss(&self) -> bool {
        self.summands.subtracted & EDGE_TEST != 0 && !self.is_hit()
    }
}

/// What marks a comparison as a hit or a miss.
pub(super) fn edge_test(left: &Kind, comparison: Comparison, right: &Kind) -> Summands {
    let of = |side: &Kind| Summands::of(if side.d20 == D20::WithEdge { EDGE_TEST } else { 0 });
    let margin = of(left).with(of(right).negated());
    match comparison {
        Comparison::Greater | Comparison::AtLeast => margin,
        Comparison::Less | Comparison::AtMost => margin.negated(),
        Comparison::Equal | Comparison::Unequal => Summands::default(),
    }
}

impl Checker<'_> {
    /// The [`D20`] of a roll that is made here. `is_check` says whether it is a lone d20, which an edge then acts on.
    pub(super) fn d20(&mut self, is_check: bool) -> D20 {
        self.frame.counts.edges += u64::from(is_check && self.frame.setting.has_edge);
        match (is_check, self.frame.setting.has_edge) {
            (false, _) => D20::Absent,
            (true, false) => D20::Plain,
            (true, true) => D20::WithEdge,
        }
    }

    /// `1d20 + 5 > 1d20 + 3 adv`, and the same for the margin, with the places of the two sides.
    pub(super) fn refuse_edge_for_both(&mut self, id: NodeId, left: Span, right: Span) {
        self.refuse(id, |this| {
            let error = refusal("`adv` or `dis` would reach the d20 of both sides");
            let is_last =
                |&(whole, roll): &(Span, Span)| roll == left.to(right) && whole.start() == roll.start();
            let Some((whole, _)) = this.frame.boosted.filter(is_last) else {
                return error.with_help("give it to one side, as in `(1d20 + 5 adv) > 1d20 + 3`");
            };
            let boost = this.slice(Span::new(right.end(), whole.end()));
            let only =
                |side| this.text_with(left.to(right), [(side, format!("({}{boost})", this.slice(side)))]);
            error.with_fix(whole, only(left), "for the first").with_fix(whole, only(right), "for the second")
        });
    }

    /// `1d20 <= 12 adv`, as in a game where one rolls under, and where advantage is the lower die.
    pub(super) fn refuse_edge_on_roll_under(
        &mut self,
        test: NodeId,
        (roll, kind): (NodeId, &Kind),
        comparison: Comparison,
    ) {
        let is_bare = self.is_dice_term(roll) || kind.is_result && kind.totals == Some((1, 20));
        // Inside a larger roll, `1d20 + 5 <= 14` is more likely the test for a miss.
        let is_whole_roll = self.frame.boosted.is_some_and(|(_, boosted)| boosted == self.span(test));
        if comparison == Comparison::AtMost && kind.d20 == D20::WithEdge && (is_bare || is_whole_roll) {
            self.refuse(roll, |_| {
                refusal("a low roll passes here, so the edge could be the lower d20 or the higher")
                    .with_help("in the place of `adv` or `dis`, write `2d20kl1` for the lower or `2d20kh1` for the higher")
            });
        }
    }

    /// The save of `1d20 + 5 >= 13 and 1d20 + 2 < 11`, which is somebody else's. The node `later` is reached only after
    /// the `test` has hit, and `edges` is their count before it. The same test again is another attack.
    pub(super) fn refuse_edge_after_hit(&mut self, test: NodeId, later: NodeId, edges: u64) {
        if self.frame.counts.edges > edges
            && self.frame.refusal.is_none()
            // A game rolls its own second d20, as to confirm a critical hit.
            && !matches!(&self.frame.program.source.origin, Origin::Procedure(name) if games::definition(&Name::new(name)).is_some())
            && !self.spelling(later).contains(&self.spelling(test))
        {
            self.refuse(later, |this| {
                refusal(format!("`adv` or `dis` would reach this d20 as well as that of `{}`", excerpt(this.text(test))))
                .with_help("give it to one roll, as in `(1d20 + 5 adv) >= 13`; a procedure can take that as a `roll` parameter")
            });
        }
    }
}
