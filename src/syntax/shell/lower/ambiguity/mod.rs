//! Spellings whose meaning hangs on a space, or that other tools read another way. Each is refused, with a
//! spelling for each reading. What only kinds can tell is refused by the checker.

mod brackets;
mod dashes;
mod grouping;
mod rolls;
mod targets;
mod times;
mod verbs;

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::source::Span;
use crate::syntax::shell::tree::{Id, Syntax};
use crate::value::BinaryOp;

/// An operator with its operands, and the spaces on each side of it.
struct Joint {
    whole: Span,
    left: Id,
    right: Id,
    operator: BinaryOp,
    sign: Span,
    touches_left: bool,
    touches_right: bool,
}

impl Joint {
    /// Whether there is no space on either side of it.
    fn is_tight(&self) -> bool {
        self.touches_left && self.touches_right
    }

    fn is_sum(&self) -> bool {
        matches!(self.operator, BinaryOp::Add | BinaryOp::Subtract)
    }
}

impl Lowering<'_> {
    pub(super) fn ambiguity(&self, id: Id, cause: impl Into<String>) -> Error {
        self.blame(id, Error::new(Code::Ambiguous, cause))
    }

    /// The text of `whole` with `new` in the place of its `part`.
    fn text_with(&self, whole: Span, part: Span, new: &str) -> String {
        let [before, after] = [(whole.start(), part.start()), (part.end(), whole.end())]
            .map(|(from, to)| self.text(Span::new(from, to)));
        format!("{before}{new}{after}")
    }

    fn joint(&self, whole: Id, left: Id, operator: BinaryOp, right: Id) -> Option<Joint> {
        let gap = Span::new(self.span(left).end(), self.span(right).start());
        let [sign, ..] = *self.parsed.tokens_in(gap) else { return None };
        let (touches_left, touches_right) =
            (sign.touches, self.parsed.tokens_in(self.span(right)).first()?.touches);
        let sign = sign.span;
        Some(Joint { whole: self.span(whole), left, right, operator, sign, touches_left, touches_right })
    }

    fn is_cross(&self, joint: &Joint) -> bool {
        matches!(&*self.text(joint.sign), "x" | "X" | "×")
    }

    /// Looks at each operator of a chain or a comparison.
    pub(super) fn refuse_misread_operators(&self, id: Id, first: Id, links: &[(BinaryOp, Id)]) -> Result<()> {
        let lefts = [first].into_iter().chain(links.iter().map(|&(_, operand)| operand));
        for (left, &(operator, right)) in lefts.zip(links) {
            let is_suspect =
                matches!(self.tree[left], Syntax::Term(_) | Syntax::Group(..) | Syntax::ListVerb(..))
                    || operator == BinaryOp::Multiply;
            let Some(joint) = is_suspect.then(|| self.joint(id, left, operator, right)).flatten() else {
                continue;
            };
            match (&self.tree[left], operator) {
                (_, BinaryOp::Multiply) => self.refuse_times_as_repeat(&joint)?,
                (Syntax::Term(term), BinaryOp::Add | BinaryOp::Subtract) => {
                    self.refuse_sum_after_test(term, &joint)?
                }
                (Syntax::ListVerb(..), BinaryOp::Compare(comparison)) => {
                    self.refuse_test_after_list(id, left, comparison, right)?
                }
                (_, BinaryOp::Compare(comparison)) => {
                    self.refuse_spaced_test_of_reroll(comparison, &joint)?;
                    self.refuse_test_of_pool(comparison, &joint)?
                }
                (Syntax::ListVerb(..), BinaryOp::Add | BinaryOp::Subtract) => {
                    self.refuse_sign_after_face(left, &joint)?;
                    self.refuse_bonus_after_counted_dice(&joint)?
                }
                _ => {}
            }
        }
        match *links {
            [(BinaryOp::Compare(comparison), right)] => {
                if self.has_dice(first) {
                    self.refuse_dashed_target(id, first, comparison, right)?;
                }
                self.refuse_end_of_target(id, first, right)
            }
            _ => {
                self.refuse_product_of_last_term(id, first, links)?;
                self.refuse_operator_of_first_term(id, first, links)
            }
        }
    }
}
