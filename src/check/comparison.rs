//! Comparisons, and those whose sides are not the amounts that they seem to be.

use super::edge::edge_test;
use super::kind::{D20, Kind};
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::summands::AFTER_CHECK;
use super::{Checker, Want, refusal};
use crate::error::excerpt;
use crate::ir::{Node, NodeId};
use crate::value::{BinaryOp, Comparison};

/// A comparison, written with the side that varies first.
#[derive(Clone, Copy)]
pub(super) struct Tested {
    pub(super) subject: NodeId,
    pub(super) comparison: Comparison,
    pub(super) target: NodeId,
    /// Whether the subject rolls dice. If not, it is the same each time, and so is the target.
    pub(super) rolls: bool,
    /// Whether the subject is several dice, whose total is tested.
    pub(super) is_pool: bool,
}

impl Checker<'_> {
    /// `operator` is `Match` for a pattern of `case`, and otherwise `Compare`.
    pub(super) fn comparison(
        &mut self,
        id: NodeId,
        left: NodeId,
        operator: BinaryOp,
        comparison: Comparison,
        right: NodeId,
    ) -> Kind {
        let (before, mut sides_with_edge) = (self.frame.counts, 0);
        let [(first, left_rolls), (second, right_rolls)] = [left, right].map(|side| {
            let (counts, kind) = (self.frame.counts, self.node(side, Want::Total));
            sides_with_edge += u8::from(kind.d20 == D20::WithEdge || self.frame.counts.edges > counts.edges);
            // From now on, `-=` on that hand could be meant for its total.
            if let Some(place) = self.place_read_by(side).filter(|_| kind.shape == Shape::HAND) {
                let hand = self.get(&place);
                self.set(place, Kind { is_total: true, ..hand });
            }
            (kind, self.frame.counts.rolls > counts.rolls)
        });
        self.refuse_fraction_against_dice((left, &first), &second);
        self.refuse_fraction_against_dice((right, &second), &first);
        for (list, other, comparison) in
            [((left, &first), right, comparison), ((right, &second), left, comparison.mirrored())]
        {
            if let Some(target) = self.whole_literal(other) {
                self.refuse_elements_as_total(list, comparison, target);
            }
        }
        self.refuse_count_as_truth(id, (left, &first), right);
        self.refuse_truth_as_total((left, &first), comparison, (right, &second));
        self.refuse_truth_as_total((right, &second), comparison, (left, &first));
        if sides_with_edge == 2 {
            self.refuse_edge_for_both(id, self.span(left), self.span(right));
        }
        self.refuse_edge_on_roll_under(id, (left, &first), comparison);
        if !first.is_rolled {
            self.refuse_edge_on_roll_under(id, (right, &second), comparison.mirrored());
        }
        self.refuse_damage_as_check(left, &first);
        self.refuse_damage_as_check(right, &second);
        let (rolls, is_pattern) = (left_rolls || right_rolls, matches!(operator, BinaryOp::Match(_)));
        if !rolls {
            self.refuse_one_check_each_round(id, left);
        }
        if self.is_variable(left) {
            self.refuse_face_of_doubled_die(id, &first, &second);
        }
        if first.is_percentile() && first.is_dice() && self.text(right) == "00" {
            self.refuse(right, |this| {
                refusal("a d100 counts its 00 as 100").with_fix(this.span(right), "100", "")
            });
        }
        if first.is_percentile() {
            self.frame.amounts.deciding.insert(left);
        }
        // A parameter that is tested for its range, as in a table of costs, is meant to be one roll.
        if let Some(place) = self
            .place_read_by(left)
            .filter(|_| first.is_rolled_argument && self.literal(right).is_some() && !self.frame.is_in_rounds)
        {
            let held = self.get(&place);
            self.set(place, Kind { summands: held.summands.keeping(0), ..held });
        }
        let is_pure = self.frame.counts == before && !is_pattern;
        let is_pool = |kind: &Kind| kind.is_dice() && kind.size != Some(1);
        let is_mirrored = if rolls { !left_rolls } else { self.literal(left).is_some() };
        let tested = match is_mirrored {
            false => Tested { subject: left, comparison, target: right, rolls, is_pool: is_pool(&first) },
            true => Tested {
                subject: right,
                comparison: comparison.mirrored(),
                target: left,
                rolls,
                is_pool: is_pool(&second),
            },
        };
        if rolls || is_pure {
            self.frame.tests.insert(id, tested);
        }
        if matches!(comparison, Comparison::Equal | Comparison::Unequal) {
            self.equality(id, (left, &first), operator, comparison, (right, &second));
        } else if is_pattern {
            for (side, kind, other) in [(left, &first, &second), (right, &second, &first)] {
                if kind.is_written_numbers() && other.types == Types::NUMBER {
                    self.refuse_list_as_number(side);
                }
            }
        } else {
            self.refuse_order_of_texts(left, &first);
            self.refuse_arithmetic_on_list(id, left, &first, &second);
            self.refuse_arithmetic_on_list(id, right, &second, &first);
        }
        let are_apart = first.totals.zip(second.totals).is_some_and(|(roll, target)| {
            roll.1 < target.0 || roll.1 == target.0 && comparison == Comparison::Greater
        });
        let summands = edge_test(&first, comparison, &second);
        Kind { is_out_of_reach: are_apart, summands, ..Kind::truth(first.is_rolled || second.is_rolled) }
    }

    /// `.pf2.check(7, 18) >= "success"`
    fn refuse_order_of_texts(&mut self, call: NodeId, kind: &Kind) {
        if let Some(texts) = kind.texts.clone().filter(|_| kind.is_text() && kind.is_result) {
            self.refuse(call, |this| {
                let (call, texts) =
                    (excerpt(this.text(call)), Vec::from_iter(texts.iter().map(|text| format!("{text:?}"))));
                refusal(format!("`{call}` gives a text, and none is above another"))
                    .with_help(format!("list those that count, out of `{call} in [{}]`", texts.join(", ")))
            });
        }
    }

    /// `.sword >= 15`, where the procedure rolls to hit and then gives its damage.
    fn refuse_damage_as_check(&mut self, mut call: NodeId, kind: &Kind) {
        while let Node::Boosted(_, first) | Node::Chain(first, _) = *self.bare_node(call) {
            call = first;
        }
        if kind.summands.added & AFTER_CHECK != 0 && matches!(self.bare_node(call), Node::Call(..)) {
            self.refuse(call, |this| {
                refusal(format!("`{}` gives its last roll, and not its d20", excerpt(this.text(call))))
                    .with_fix(this.span(call), format!("(sum {})", this.text(call)), "to test that")
                    .with_help("to test the d20, give it a procedure of its own")
            });
        }
    }

    /// `keep [5, 6] 5d6 >= 2` and `$hand.rank == 14`, which test a sum against a number that fits a count or one card.
    pub(super) fn refuse_elements_as_total(
        &mut self,
        (list, kind): (NodeId, &Kind),
        comparison: Comparison,
        target: i64,
    ) {
        // Whether there are any is the same question for their number and for their sum.
        let asks_for_any = target == 1 && matches!(comparison, Comparison::AtLeast | Comparison::Less);
        let fits_count =
            kind.size_before_filter.is_some_and(|size| (1..=size as i64).contains(&target)) && !asks_for_any;
        let is_ranks = kind.size > Some(1) && (kind.scale, kind.types) == (Scale::Rank, Types::NUMBER);
        // Written out, `3#1d20 >= 15` tests each roll, and a procedure's name must not change that silently.
        let fits_one_roll = kind.is_result
            && kind.shape == Shape::TOTALS
            && kind.totals.zip(kind.size.map(i128::from)).is_some_and(|((least, most), size)| {
                size > 1 && (least / size + 1..=most / size).contains(&target.into())
            });
        let (cause, verb, purpose) = match kind.types {
            Types::NUMBER if fits_one_roll => {
                ("this could test each roll, or their sum", "max", "for the highest")
            }
            Types::NUMBER if fits_count => {
                ("this could test how many there are, or their sum", "size", "for how many")
            }
            _ if is_ranks && (2..=14).contains(&target) => {
                ("this could test each card's rank, or their sum", "max", "for the highest")
            }
            _ => return,
        };
        self.refuse(list, |this| {
            let (span, text) = (this.span(list), this.text(list));
            let error = refusal(cause).with_fix(span, format!("{verb}({text})"), purpose).with_fix(
                span,
                format!("sum({text})"),
                "for the sum",
            );
            match is_ranks || fits_one_roll {
                true => {
                    error.with_help(format!("`count {} {target} …` tells how many pass", comparison.symbol()))
                }
                false => error,
            }
        });
    }

    /// The comparison that a node has been checked as, if it is one.
    pub(super) fn test_at(&self, id: NodeId) -> Option<&Tested> {
        self.frame.tests.get(&self.bare(id))
    }
}
