//! An `x`, which multiplies here, and repeats a roll in chat bots and some books.

use super::{Joint, Lowering};
use crate::error::Result;
use crate::source::Span;
use crate::syntax::shell::tree::{Id, Syntax};
use crate::value::BinaryOp;

impl Lowering<'_> {
    /// `4d6dl1 x6`, as chat bots repeat a roll. Books write scores and treasure with `x5` and `x10`.
    pub(super) fn refuse_times_as_repeat(&self, joint: &Joint) -> Result<()> {
        if let (Some(count), Syntax::Term(_) | Syntax::Call(..)) =
            (self.written_integer(joint.left), &self.tree[joint.right])
            && self.text(joint.sign).eq_ignore_ascii_case("x")
        {
            let (span, roll) =
                (self.span(joint.left).to(joint.whole), self.span(joint.right).to(joint.whole));
            let factor = if roll == self.span(joint.right) {
                self.text(roll)
            } else {
                format!("({})", self.text(roll)).into()
            };
            let roll = self.text(roll);
            return Err(self
                .ambiguity(joint.left, "this `x` could repeat a roll, multiply it, or add several")
                .with_fix(span, format!("{count}#{roll}"), "to repeat it")
                .with_fix(span, format!("{count} * {factor}"), "to multiply it")
                .with_fix(span, format!("sum ({count}#{roll})"), "to add them"));
        }
        let Some(count) = self.repeats_after(joint).filter(|_| self.may_roll_dice(joint.left)) else {
            return Ok(());
        };
        let (span, roll) = (self.span_from(joint.left, joint.right), self.text_of(joint.left));
        Err(self
            .ambiguity(joint.right, "this `x` could multiply the roll, or repeat it")
            .with_fix(span, format!("{roll} * {count}"), "to multiply")
            .with_fix(span, format!("({count}#{roll})"), "to repeat"))
    }

    /// The 6 of ` x6`, if that could be a number of repeats.
    fn repeats_after(&self, joint: &Joint) -> Option<i64> {
        let is_cross =
            self.text(joint.sign).eq_ignore_ascii_case("x") && !joint.touches_left && joint.touches_right;
        self.written_integer(joint.right).filter(|count| is_cross && matches!(count, 2..=4 | 6..=9))
    }

    /// `1d20 + 5 >= 15 x2` and `1d20 + 5 >= 15 adv + 1d4`, whose ends would act on the target alone.
    pub(super) fn refuse_end_of_target(&self, id: Id, roll: Id, target: Id) -> Result<()> {
        let (Syntax::Chain(first, links), true) = (&self.tree[target], self.may_roll_dice(roll)) else {
            return Ok(());
        };
        let (whole, test) = (self.span(id), self.text(self.span_from(id, *first)));
        if let [(BinaryOp::Multiply, factor)] = links[..]
            && !self.may_roll_dice(*first)
            && let Some(count) =
                self.joint(target, *first, BinaryOp::Multiply, factor).and_then(|it| self.repeats_after(&it))
        {
            return Err(self
                .ambiguity(factor, "this `x` could multiply the target, or repeat the roll")
                .with_fix(whole, format!("{test} * {count}"), "to multiply")
                .with_fix(whole, format!("{count}#{test}"), "to repeat"));
        }
        let Syntax::Boosted(number, _) = self.tree[*first] else { return Ok(()) };
        if self.may_roll_dice(number) {
            return Ok(());
        }
        let between = |left: Id, end: usize| self.text(Span::new(self.span(left).end(), end));
        let (sign, boost, bonus) = (
            between(roll, self.span(number).end()),
            between(number, self.span(*first).end()),
            between(*first, whole.end()),
        );
        let roll = self.text_of(roll);
        Err(self
            .ambiguity(target, format!("`{}` could be for the roll, or for its target", bonus.trim()))
            .with_fix(whole, format!("{roll}{bonus}{sign}{boost}"), "for the roll")
            .with_fix(whole, format!("{roll}{sign}{bonus}{boost}"), "for the target"))
    }
}
