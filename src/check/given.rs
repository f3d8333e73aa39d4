//! `given`, and conditions that have nothing to do with the roll that they are for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::kind::Kind;
use super::{Checker, Want, refusal};
use crate::error::Error;
use crate::ir::{Node, NodeId, StackOp};

const UNRELATED: &str = "this condition rolls new dice, and does not look at the roll";

impl Checker<'_> {
    /// The statement `given C`, or the test of `X given C`, where a step that pushes X comes before C.
    pub(super) fn given(&mut self, id: NodeId, condition: NodeId) -> Kind {
        self.frame.counts.effects += 1;
        self.frame.counts.conditions += 1;
        let (push, test) = match self.bare_node(condition) {
            Node::Sequence(steps)
                if let [push, test] = steps[..]
                    && matches!(self.frame.program[push], Node::Push(_)) =>
            {
                (Some(push), test)
            }
            _ => (None, condition),
        };
        if self.whole_literal(test).is_some_and(|number| number > 1) {
            self.refuse(test, |this| {
                let text = this.text(test);
                refusal(format!("nothing is compared with `{text}`")).with_fix(
                    this.span(test),
                    format!("$_ == {text}"),
                    "",
                )
            });
        }
        let (kind, is_unrelated) =
            self.silently(|this| this.keeping_stack(|this| this.condition_on_roll(push, test)));
        match push {
            Some(push) if is_unrelated => {
                self.refuse(test, |this| this.with_named_roll(refusal(UNRELATED), push, test))
            }
            None if is_unrelated => {
                let subject = self.sides_of(test).map_or(test, |(left, _)| left);
                self.frame.unrelated_conditions.push((id, self.dice_within(subject).0));
            }
            _ => {}
        }
        if kind.is_out_of_reach && self.frame.is_in_rounds {
            self.refuse(test, |_| {
                refusal("this is a condition on each roll, and can never hold")
                    .with_help("for one on them all, use parentheses: `(6#4d6kh3) given sum $_ >= 70`")
            });
        }
        kind
    }

    /// Checks a `test` after any `push` of its roll. Says too whether it rolls dice that have nothing to do with any earlier ones.
    fn condition_on_roll(&mut self, push: Option<NodeId>, test: NodeId) -> (Kind, bool) {
        let roll = push.map(|push| self.node(push, Want::Nothing));
        let (before, start) = (self.frame.counts, self.frame.reads.now());
        let kind = self.condition(test);
        if let Some(push) = push.filter(|_| roll.is_some_and(|it| it.is_truth)) {
            self.refuse_truth_as_roll(push, test);
        }
        let only_rolls =
            self.frame.counts.rolls > before.rolls && self.frame.counts.effects == before.effects;
        let (sees_stack, sees_name) =
            (self.frame.reads.has_read_stack_since(start), self.frame.reads.has_read_roll_since(start));
        let repeats_roll = push
            .zip(self.sides_of(test))
            .is_some_and(|(push, (left, _))| self.spelling(left) == self.spelling(self.early_operand(push)));
        (kind, only_rolls && !sees_stack && (repeats_roll || !sees_name))
    }

    /// A block that its `given`s start again. They have no effect beyond it.
    pub(super) fn attempt(&mut self, block: NodeId, want: Want) -> Kind {
        let outer = self.frame.counts.conditions;
        let kind = self.node(block, want);
        let counts = &mut self.frame.counts;
        counts.effects -= std::mem::replace(&mut counts.conditions, outer) - outer;
        kind
    }

    /// Whether a statement has a `given`, or calls a procedure that has.
    pub(super) fn has_given(&self, statement: NodeId) -> bool {
        let (is_given, mut seen) = (|node: &Node| matches!(node, Node::Given(_)), FxHashSet::default());
        self.frame.program.descendants(statement).into_iter().any(|part| match &self.frame.program[part] {
            Node::Call(callee, _) => {
                seen.insert(callee) && self.checked_program(callee).is_some_and(|it| it.nodes().any(is_given))
            }
            node => is_given(node),
        })
    }

    /// `do given 2d6 > 7; 2d6 end`, whose two rolls look like one. With other dice, such a `given` weighs its branch.
    pub(super) fn refuse_unrelated_statement(
        &mut self,
        statements: &[NodeId],
        unrelated: &[(NodeId, NodeId)],
    ) {
        if unrelated.is_empty() {
            return;
        }
        let program = self.frame.program.clone();
        let givens = FxHashMap::from_iter(unrelated.iter().copied());
        let (own, others): (Vec<_>, Vec<_>) =
            statements.iter().map(|&it| self.bare(it)).partition(|it| givens.contains_key(it));
        let conditions = FxHashMap::from_iter(own.iter().map(|it| (self.spelling(givens[it]), givens[it])));
        let rolls = |&part: &NodeId| {
            program[part].is_dice() || matches!(program[part], Node::Call(..) | Node::Local(_))
        };
        let mut parts = others.into_iter().flat_map(|it| program.descendants(it)).filter(rolls);
        if let Some(&dice) = parts.find_map(|part| conditions.get(&self.spelling(part))) {
            self.refuse(dice, |_| {
                refusal(UNRELATED)
                    .with_help("name the roll first, as in `do let x = 2d6; given x > 7; x end`")
            });
        }
    }

    /// `1d20 >= 15 given $_ != 1`
    fn refuse_truth_as_roll(&mut self, push: NodeId, test: NodeId) {
        let roll = self.early_operand(push);
        if let Some((left, right)) = self.sides_of(test).filter(|_| self.sides_of(roll).is_some())
            && self.is_top(left)
            && self.whole_literal(right).is_some()
        {
            self.refuse(left, |this| {
                let cause = format!("`$_` is the result of `{}`, which is true or false", this.text(roll));
                this.with_named_roll(refusal(cause), push, test)
            });
        }
    }

    /// Offers a spelling in which the `test` is of the roll that `push` pushes.
    fn with_named_roll(&self, error: Error, push: NodeId, test: NodeId) -> Error {
        let (span, roll) = (self.span(push), self.early_operand(push));
        let with = |whole, part, name: &str| self.text_with(whole, [(self.span(part), name.to_owned())]);
        let is_same = |first, second| self.spelling(first) == self.spelling(second);
        match (self.sides_of(roll), self.sides_of(test)) {
            (_, Some((left, _))) if is_same(left, roll) => error.with_fix(span, with(span, left, "$_"), ""),
            (Some((dice, _)), Some((left, _))) if is_same(left, dice) || self.is_top(left) => {
                let name = self.fresh_name("x");
let read = format!("${name}");
// At the start of a statement, `$x = 8` would read as an assignment.
let asked = with(self.span(roll), dice, &read).replacen(&format!("{read} = "), &format!("{read} == "), 1);
let given = with(self.span(test), left, &read);
let named = format!("do let {name} = {}; given {given}; {asked} end", self.text(dice));
                error.with_fix(span, named, "to test the dice")
            }
            _ => error.with_help(
                "`$_` is the roll before `given`, as in `2d6 given $_ > 7`; or name its roll first, as in `do let x = .rain; given .late(x); x end`",
            ),
        }
    }

    fn is_top(&self, id: NodeId) -> bool {
        matches!(self.bare_node(id), Node::Stack(StackOp::Top))
    }
}
