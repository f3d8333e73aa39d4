//! Spaces that seem to group a roll, as in `2d6+3 / 2`, though precedence takes it apart.

use super::{Joint, Lowering};
use crate::error::{Error, Result};
use crate::source::Span;
use crate::syntax::shell::tree::{Id, Syntax};
use crate::value::BinaryOp;

impl Lowering<'_> {
    /// `2d6+3 / 2` and `1d4+1 x 10`. The roll reads as one operand, but the product takes only its last term.
    pub(super) fn refuse_product_of_last_term(
        &self,
        id: Id,
        first: Id,
        links: &[(BinaryOp, Id)],
    ) -> Result<()> {
        for (index, &(_, product)) in links.iter().enumerate() {
            let Syntax::Chain(term, factors) = &self.tree[product] else { continue };
            let Some(times) = self.joint(id, *term, factors[0].0, factors[0].1) else { continue };
            // Books multiply a whole roll with `x`, however it is spaced.
            let is_of_whole_roll = self.is_cross(&times) && self.written_integer(*term).is_some();
            if times.is_tight() && !self.is_cross(&times) {
                continue;
            }
            let signs = (0..=index).rev().map_while(|at| self.joint_at(id, first, links, at));
            // The search stops at an earlier product, whose own search has covered the rest. That keeps it linear.
            let is_part = |it: &Joint| {
                let is_earlier_product =
                    it.right != product && matches!(self.tree[it.right], Syntax::Chain(..));
                it.is_sum() && !is_earlier_product && (it.is_tight() || is_of_whole_roll)
            };
            let mut signs = Vec::from_iter(signs.take_while(is_part));
            signs.reverse();
            if signs.iter().any(|it| self.has_dice(it.left))
                || !signs.is_empty() && !self.is_cross(&times) && self.has_dice(*term)
            {
                return Err(self.product_of_part(&signs, &times));
            }
        }
        Ok(())
    }

    /// `$hp - 2d6+3` and `$hit * 1d8+3`. Here too the roll reads as one operand, but its 3 would be added to the result.
    pub(super) fn refuse_operator_of_first_term(
        &self,
        id: Id,
        first: Id,
        links: &[(BinaryOp, Id)],
    ) -> Result<()> {
        let joint = |at| self.joint_at(id, first, links, at);
        for at in 0..links.len() {
            let Some(sign) = joint(at).filter(|it| it.is_tight() && it.is_sum()) else { continue };
            let before = match &self.tree[sign.left] {
                Syntax::Chain(factor, factors) => self.joint_at(id, *factor, factors, factors.len() - 1),
                _ => at.checked_sub(1).and_then(joint).filter(|it| it.operator != BinaryOp::Add),
            };
            // `2 * 1d8+3` is how doubled dice are written.
            let is_doubling = |it: &Joint| !it.is_sum() && self.written_integer(it.left).is_some();
            let Some(before) = before.filter(|it| !it.touches_right && !is_doubling(it)) else { continue };
            let signs = Vec::from_iter(
                (at..links.len()).map_while(joint).take_while(|it| it.is_tight() && it.is_sum()),
            );
            if !self.has_dice(before.right) && !signs.iter().any(|it| self.has_dice(it.right)) {
                continue;
            }
            let (whole, span) = (before.whole, self.span_from(before.right, signs[signs.len() - 1].right));
            let (roll, operator, term) =
                (self.text(span), self.text(before.sign), self.text_of(before.right));
            return Err(self
                .ambiguity(before.right, format!("the `{operator}` would take only the `{term}` of `{roll}`"))
                .with_fix(whole, self.text_with(whole, span, &format!("({roll})")), "for the whole roll")
                .with_fix(whole, self.with_spaces(whole, &signs), "for that part"));
        }
        Ok(())
    }

    /// The text of `whole`, with spaces round some of its `signs`.
    fn with_spaces(&self, whole: Span, signs: &[Joint]) -> String {
        self.source.edited(whole, signs.iter().map(|it| (it.sign, format!(" {} ", self.text(it.sign)))))
    }

    /// The refusal of a product, `times`, that takes the end of a sum with these `signs`.
    fn product_of_part(&self, signs: &[Joint], times: &Joint) -> Error {
        let (whole, span) = (times.whole, self.span_from(signs[0].left, times.left));
        let (roll, sign) = (self.text(span), self.text(times.sign));
        let enclosed = format!("({roll}) {} ", if self.is_cross(times) { "*" } else { &sign });
        let enclosed =
            self.text_with(whole, Span::new(span.start(), self.span(times.right).start()), &enclosed);
        let cause = format!("this `{sign}` would take only the `{}` of `{roll}`", self.text_of(times.left));
        let error = self.ambiguity(times.right, cause).with_fix(whole, enclosed, "for the whole roll");
        match (self.is_cross(times), self.written_integer(times.right)) {
            (true, Some(count)) => {
                error.with_fix(span.to(self.span(times.right)), format!("({count}#{roll})"), "to repeat it")
            }
            (true, None) => error,
            (false, _) => error.with_fix(whole, self.with_spaces(whole, signs), "for that part"),
        }
    }

    /// The operator of link `at` in the chain `id`.
    fn joint_at(&self, id: Id, first: Id, links: &[(BinaryOp, Id)], at: usize) -> Option<Joint> {
        let left = at.checked_sub(1).map_or(first, |before| links[before].1);
        self.joint(id, left, links[at].0, links[at].1)
    }
}
