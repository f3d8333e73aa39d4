//! Percentages, which are fractions of 1, where they meet dice or an amount such as a price.

use super::kind::Kind;
use super::scale::{Scale, is_sum};
use super::{Checker, refusal};
use crate::error::excerpt;
use crate::ir::NodeId;
use crate::source::Span;
use crate::value::{BinaryOp, parse_float};

impl Checker<'_> {
    /// `1d100 <= 65%` would compare the dice with 0.65, and `$hp < 50%` the hit points with 0.5.
    pub(super) fn refuse_fraction_against_dice(&mut self, (operand, kind): (NodeId, &Kind), dice: &Kind) {
        let is_below_every_roll = match kind.scale {
            Scale::Percentage => dice.is_rolled_whole() || dice.scale.is_amount(),
            Scale::Fraction => dice.is_rolled && dice.totals.is_some_and(|(least, _)| least > 0),
            Scale::Total | Scale::Amount | Scale::Rank | Scale::Suit | Scale::Note | Scale::Unknown => false,
        };
        if is_below_every_roll {
            self.refuse(operand, |this| {
                let text = excerpt(this.text(operand));
                refusal(format!("`{text}` is a fraction of 1, and is compared with a whole amount"))
                    .with_fix(this.span(operand), this.hundredfold(operand), "for the number of percent")
                    .with_help("a share is a product, as in `$hp < 50% * $hp.full`")
            });
        }
    }

    /// `counter sanity 65%`, and `.loot + 10%` on a table.
    pub(super) fn refuse_percentage_as_amount(&mut self, operand: NodeId, kind: &Kind) {
        if kind.scale == Scale::Percentage {
            self.refuse(operand, |this| {
                refusal(format!(
                    "`{}` is a fraction of 1, and a whole number is needed here",
                    excerpt(this.text(operand))
                ))
                .with_fix(
                    this.span(operand),
                    this.hundredfold(operand),
                    "for the number of percent",
                )
            });
        }
    }

    /// `$price + 10%` and `$hp -= 25%` would go by 0.1 and 0.25. `id` is the sum or the change that has `operand`.
    pub(super) fn refuse_percentage_of(
        &mut self,
        id: NodeId,
        amount: &Kind,
        operator: BinaryOp,
        (operand, kind): (NodeId, &Kind),
    ) {
        if !is_sum(operator) || !amount.scale.is_amount() || kind.scale != Scale::Percentage {
            return;
        }
        self.refuse(operand, |this| {
            let (percent, span) = (this.operand_text(operand), this.span(operand));
            let before = Span::new(this.span(id).start(), span.start());
            let error =
                refusal(format!("`{percent}` is a fraction of 1, and no share of what it is added to"));
            let error = match this.slice(before).trim_end().rsplit_once(['+', '-']) {
                Some((variable, "=")) => {
                    error.with_fix(span, format!("{} * {percent}", variable.trim()), "for a share")
                }
                Some((left, "")) => {
                    let sign = this.slice(before)[left.len()..].trim();
                    let share = format!("({}) * (100% {sign} {percent})", left.trim());
                    error.with_fix(before.to(span), share, "for a share")
                }
                _ => error,
            };
            error.with_fix(span, this.hundredfold(operand), "for the number of percent")
        });
    }

    fn hundredfold(&self, fraction: NodeId) -> String {
        match self.text(fraction).strip_suffix('%').filter(|number| parse_float(number).is_some()) {
            Some(number) => number.to_owned(),
            None => format!("100 * {}", self.operand_text(fraction)),
        }
    }
}
