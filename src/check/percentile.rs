//! The percentage that a percentile is asked with, and the percentiles of a list.

use super::kind::Kind;
use super::scale::Scale;
use super::spelled::Spelled;
use super::{Checker, refusal};
use crate::ir::{Modifier, Node, NodeId, Slot, Written, rules};
use crate::value::BinaryOp::{Add, Divide, Multiply, Subtract};
use crate::value::{Comparison, End, Rounding, UnaryOp, Value};

const FRACTION_OR_PERCENTAGE: &str = "this could be a fraction of 1, or a percentage";

impl Checker<'_> {
    /// The node for the number of percent that `percent` means: 90 and `90%` are alike, and 0.9 is refused.
    pub(super) fn number_of_percent(&mut self, percent: NodeId, kind: &Kind) -> NodeId {
        if kind.scale == Scale::Fraction {
            self.refuse(percent, |this| {
                let (span, text) = (this.span(percent), this.operand_text(percent));
                let [fraction, percentage] = match this.literal(percent) {
                    Some(Value::Number(it)) if let Ok(hundredfold) = it.times(100.into()) => {
                        [format!("{hundredfold}%"), format!("{it}%")]
                    }
                    _ => [format!("{text} * 100%"), format!("{text} * 1%")],
                };
                refusal(FRACTION_OR_PERCENTAGE).with_fix(span, fraction, "for the fraction").with_fix(
                    span,
                    percentage,
                    "for the percentage",
                )
            });
        }
        let is_percentage = kind.scale == Scale::Percentage || self.is_share(percent);
        if !is_percentage && self.literal(percent).is_some() {
            return percent;
        }
        let it = self.spelled(percent);
        if is_percentage {
            return it.chain(percent, &[(Multiply, it.number(100))]);
        }
        let (number, set) = it.bind(it.add(Node::Unary(UnaryOp::Plus, percent)));
        let operands = vec![it.test(number, Comparison::Greater, 0), it.test(number, Comparison::Less, 1)];
        let error = refusal(FRACTION_OR_PERCENTAGE)
            .with_help("multiply it by `100%` for the fraction, or by `1%` for the percentage");
        let is_fraction = it.add(Node::Logic { stops_at: false, operands });
        it.sequence([set, it.unless([(is_fraction, error)], it.read(number))])
    }

    /// Whether it ends as `$p * 1%` does.
    fn is_share(&self, id: NodeId) -> bool {
        matches!(self.bare_node(id), Node::Chain(_, links)
            if matches!(links.last(), Some(&(Multiply, last)) if matches!(self.frame.program.written(self.bare(last)), Some(Written::Percentage))))
    }
}

impl Spelled<'_> {
    /// A spreadsheet's rule: the sorted elements stand evenly from 0 to 100, with straight lines between them.
    pub(super) fn percentile(&self, list: Slot, percent: NodeId) -> NodeId {
        let (sorted, sort) = self.bind(self.modified(self.read(list), Modifier::Sort(End::Lowest)));
        let (percent, set_percent) = self.bind(self.add(Node::Unary(UnaryOp::Plus, percent)));
        let (size, one) = (self.size(self.read(sorted)), || self.number(1));
        let along =
            [(Subtract, one()), (Multiply, self.read(percent)), (Divide, self.number(100)), (Add, one())];
        let (place, find) = self.bind(self.chain(size, &along));

        let rounded = |rounding| self.add(Node::Unary(UnaryOp::Round(rounding), self.read(place)));
        let element = |rounding| self.add(Node::Element(self.read(sorted), rounded(rounding)));
        let rise = self.chain(element(Rounding::Ceil), &[(Subtract, element(Rounding::Floor))]);
        let between =
            [(Subtract, rounded(Rounding::Floor)), (Multiply, rise), (Add, element(Rounding::Floor))];
        let outside = [(Comparison::Less, 0), (Comparison::Greater, 100)]
            .map(|(comparison, bound)| (self.test(percent, comparison, bound), rules::percentile_range()));
        let value = self.unless(outside, self.chain(self.read(place), &between));
        self.sequence([sort, set_percent, find, value])
    }
}
