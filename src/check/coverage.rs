//! Several tests of one value, of which the earlier may leave nothing for a later one.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::comparison::Tested;
use super::{Checker, refusal};
use crate::error::excerpt;
use crate::ir::{Node, NodeId};
use crate::source::Span;
use crate::value::{BinaryOp, Comparison};

/// The least and the greatest of some numbers. Each is doubled, so that `> 3` starts at 7 and has 3.5 too.
type Stretch = (i128, i128);

/// Beyond every doubled number, with room to add 1.
const END: i128 = i128::MAX - 1;

/// The numbers that pass a comparison with `number`, or else those that fail it.
fn stretches(comparison: Comparison, number: i64, passes: bool) -> Vec<Stretch> {
    let at = 2 * i128::from(number);
    let sides = [(-END, at - 1), (at, at), (at + 1, END)];
    sides.into_iter().filter(|side| comparison.accepts(side.0.cmp(&at)) == passes).collect()
}

/// The numbers that some tests have taken: the end of each stretch, by its start.
#[derive(Default)]
struct Taken(BTreeMap<i128, i128>);

impl Taken {
    fn add(&mut self, (mut least, mut greatest): Stretch) {
        while let Some((&start, &end)) = self.0.range(..=greatest + 1).next_back()
            && end + 1 >= least
        {
            self.0.remove(&start);
            (least, greatest) = (least.min(start), greatest.max(end));
        }
        self.0.insert(least, greatest);
    }

    fn covers(&self, (least, greatest): Stretch) -> bool {
        self.0.range(..=least).next_back().is_some_and(|(_, &end)| greatest <= end)
    }
}

impl Checker<'_> {
    fn unrolled_test(&self, condition: NodeId) -> Option<Tested> {
        self.test_at(condition).filter(|test| !test.rolls).copied()
    }

    /// What a condition compares with a whole number, and the numbers for which it `holds` or does not.
    /// `$x + 5 >= $dc + 10` compares the difference of the two variables with 5.
    fn numbers_for(&self, condition: NodeId, holds: bool) -> Option<(String, Vec<Stretch>)> {
        let Tested { subject, comparison, target, .. } = self.unrolled_test(condition)?;
        let ((left, added), (right, number)) =
            (self.without_constant(subject), self.without_constant(target));
        Some((format!("{left} {right}"), stretches(comparison, number.checked_sub(added)?, holds)))
    }

    /// The same for `$x <= $skill // 2`, in shares of the skill, which is taken to be positive.
    fn shares_for(&self, condition: NodeId) -> Option<(String, Vec<Stretch>)> {
        /// Stands for the skill. Its halves, thirds, fifths and tenths are whole numbers.
        const WHOLE: i64 = 3600;
        let Tested { subject, comparison, target, .. } = self.unrolled_test(condition)?;
        let (whole, divisor) = match self.bare_node(target) {
            Node::Chain(whole, links)
                if let [(BinaryOp::Divide | BinaryOp::FloorDivide, divisor)] = links[..] =>
            {
                (*whole, self.whole_literal(divisor).filter(|&it| it > 0 && WHOLE % it == 0)?)
            }
            _ => (target, 1),
        };
        let whole = Some(self.spelling(whole)).filter(|it| !it.contains('-'))?;
        let subject = format!("{} of {whole}", self.spelling(subject));
        Some((subject, stretches(comparison, WHOLE / divisor, true)))
    }

    /// The spelling of what `id` adds a whole number to, and that number.
    fn without_constant(&self, id: NodeId) -> (String, i64) {
        match self.bare_node(id) {
            _ if let Some(number) = self.whole_literal(id) => (String::new(), number),
            Node::Chain(first, links)
                if let [(operator @ (BinaryOp::Add | BinaryOp::Subtract), last)] = links[..]
                    && let Some(number) = self.whole_literal(last) =>
            {
                (
                    self.spelling(*first),
                    if operator == BinaryOp::Add { number } else { number.saturating_neg() },
                )
            }
            _ => (self.spelling(id), 0),
        }
    }

    /// `$x == 7 and $x == 11`, and `$x != 7 or $x != 11`. `stops_at` is the truth that ends the `and` or the `or`.
    pub(super) fn refuse_certain_logic(&mut self, id: NodeId, stops_at: bool, operands: &[NodeId]) {
        let mut taken = FxHashMap::<_, Taken>::default();
        let decisive = operands.iter().find(|&&operand| {
            self.numbers_for(operand, stops_at).is_some_and(|(subject, stretches)| {
                let taken = taken.entry(subject).or_default();
                stretches.into_iter().for_each(|stretch| taken.add(stretch));
                taken.covers((-END, END))
            })
        });
        if decisive.is_some() {
            self.refuse(id, |this| {
                let (cause, other) = if stops_at { ("always", "and") } else { ("never", "or") };
                let error = refusal(format!("`{}` {cause} holds", excerpt(this.text(id))));
                let tests = Vec::from_iter(operands.iter().map(|&operand| this.operand_of_logic(operand)));
                error.with_fix(this.span(id), tests.join(&format!(" {other} ")), "")
            });
        }
    }

    fn operand_of_logic(&self, id: NodeId) -> String {
        if self.test_at(id).is_some() { self.text(id).to_owned() } else { self.operand_text(id) }
    }

    /// `if $x >= 10 then … elif $x == 20 then …`. The `conditions` may go on into an `if` within the `else`.
    pub(super) fn refuse_shadowed_branch(
        &mut self,
        id: NodeId,
        branches: &[(NodeId, NodeId)],
        conditions: &[NodeId],
    ) {
        let mut taken = FxHashMap::<_, Taken>::default();
        let views =
            |condition| self.numbers_for(condition, true).into_iter().chain(self.shares_for(condition));
        let shadowed = conditions.iter().enumerate().find_map(|(index, &condition)| {
            let mut covered = views(condition).filter(|(subject, stretches)| {
                let taken = taken.entry(subject.clone()).or_default();
                let is_covered = stretches.iter().all(|&stretch| taken.covers(stretch));
                stretches.iter().for_each(|&stretch| taken.add(stretch));
                is_covered
            });
            Some((index, covered.next()?))
        });
        let Some((index, (subject, own))) = shadowed else { return };
        let overlaps = |a: &Stretch| own.iter().any(|b| a.0 <= b.1 && b.0 <= a.1);
        let takes_some =
            |&&it: &&NodeId| views(it).any(|view| view.0 == subject && view.1.iter().any(overlaps));
        let Some(&earlier) = conditions.iter().find(takes_some) else { return };
        self.refuse(conditions[index], |this| {
            let error =
                refusal(format!("this branch is never taken, since `{}` comes first", this.text(earlier)));
            let Some(&[(_, before), (condition, body)]) = branches.get(index - 1..=index) else {
                return error.with_help("put the narrower test first, or leave this one out");
            };
            let (own, whole) = (this.span(condition).to(this.span(body)), this.span(id));
            let gap = Span::new(this.span(before).end(), own.end());
            if own.end() == whole.end()
                || gap.range().is_empty()
                || this.numbers_for(earlier, true) == this.numbers_for(condition, true)
            {
                return error.with_help("leave it out");
            }
            let moved = [
                (this.span(earlier), format!("{} elif {}", this.slice(own), this.text(earlier))),
                (gap, String::new()),
            ];
            error.with_fix(whole, this.text_with(whole, moved), "")
        });
    }
}
