//! One pool that is written out for each thing that is asked of it, as in `max(3d6) - min(3d6)`.

use indexmap::IndexMap;

use super::kind::Kind;
use super::text::compact;
use super::written::is_draw;
use super::{Checker, Want};
use crate::ir::{Node, NodeId, Pool, PoolSource, Tally};
use crate::pool::Measure;
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, Test};

/// What an operand asks of several dice.
#[derive(PartialEq)]
enum Asked {
    Sum,
    /// The highest, the lowest, a set or a run, as it is spelled.
    Part(String),
    /// How many reach a target, or how many stay under one. Two sides of a contest may each have their own target.
    Successes {
        are_high: bool,
    },
    Other(String),
}

struct Operand {
    dice: Span,
    /// What a name for the dice would replace, and the verb that it would then need in place of a modifier.
    place: (Span, String),
    asked: Asked,
}

impl Checker<'_> {
    /// Checks the operator `id`, and refuses it if it asks different questions of dice that are written alike.
    pub(super) fn formula(&mut self, id: NodeId, want: Want) -> Kind {
        let operands = self.operands_of_formula(id);
        let rolls = self.frame.counts.rolls;
        let kind = self.dispatch(id, want);
        if self.frame.counts.rolls == rolls || operands.len() < 2 {
            return kind;
        }
        let mut by_dice = IndexMap::<_, Vec<_>>::new();
        for operand in operands.iter().filter_map(|&operand| self.operand_of_pool(operand)) {
            by_dice.entry(compact(self.slice(operand.dice))).or_default().push(operand);
        }
        // In `max(2d20) > min(2d20)`, one roll would decide nothing.
        let is_contest = |alike: &[Operand]| {
            matches!(&self.frame.program[id], Node::Chain(left, links)
                if matches!(links[..], [(BinaryOp::Compare(it), right)] if it.needs_order() && operands == [*left, right].map(|side| self.bare(side))))
                && alike.iter().all(|it| matches!(it.asked, Asked::Part(_)))
        };
        if let Some(alike) =
            by_dice.into_values().find(|alike| have_different_questions(alike) && !is_contest(alike))
        {
            let places = Vec::from_iter(alike.iter().map(|it| it.place.clone()));
            self.refuse(id, |this| {
                this.rolled_again(id, alike[0].dice, &places, "each time that it is written")
            });
        }
        kind
    }

    /// The operands of the operator `id` and of all the operators within it, unless an outer one has listed them.
    fn operands_of_formula(&mut self, id: NodeId) -> Vec<NodeId> {
        let (mut operands, mut waiting) = (Vec::new(), vec![id]);
        while let Some(id) = waiting.pop().map(|id| self.bare(id)) {
            if !joins_operands(&self.frame.program[id]) {
                operands.push(id);
            } else if self.frame.formulas.insert(id) {
                waiting.extend(self.frame.program.children(id).into_iter().rev());
            }
        }
        operands
    }

    fn operand_of_pool(&self, id: NodeId) -> Option<Operand> {
        let program = &self.frame.program;
        let (dice, false) = self.dice_within(id) else { return None };
        let tally = match &program[self.bare(dice)] {
            Node::Pool(Pool { source: PoolSource::Dice { count, .. }, tally, .. })
                if self.whole_literal(*count) != Some(1) =>
            {
                tally
            }
            Node::Call(..) | Node::Repeat { .. } => &None,
            node if is_draw(node) => &None,
            _ => return None,
        };
        let written = self.span(dice);
        let (dice, verb) = match tally {
            None => (written, String::new()),
            Some(
                Tally { success: Some(Test::Compare(comparison, target)), failure: None, .. }
                | Tally { success: None, failure: Some(Test::Compare(comparison, target)), .. },
            ) => {
                let text = self.slice(written).to_ascii_lowercase();
                let length = text.find("cs").or(text.find("cf"))?;
                let verb = format!("count {} {} ", comparison.symbol(), self.operand_text(*target));
                (Span::new(written.start(), written.start() + length), verb)
            }
            Some(_) => return None,
        };
        let spelled = || compact(&self.text_with(self.span(id), [(dice, String::new())]));
        let asked = match &program[id] {
            Node::Pool(pool) if let Some(tally) = &pool.tally => direction(tally)
                .map_or_else(|| Asked::Other(spelled()), |are_high| Asked::Successes { are_high }),
            _ if self.span(id) == dice => Asked::Sum,
            Node::Measure(Measure::Sum, list) => return self.operand_of_pool(self.bare(*list)),
            Node::Measure(Measure::Extreme(_) | Measure::Matches | Measure::Straight, _) => {
                Asked::Part(spelled())
            }
            Node::Pool(pool) if pool.selects() => Asked::Part(spelled()),
            Node::Measure(..) => Asked::Other(spelled()),
            _ => return None,
        };
        Some(Operand { dice, place: (written, verb), asked })
    }
}

/// Whether it is an operator, a record or a written list.
pub(super) fn joins_operands(node: &Node) -> bool {
    match node {
        Node::Pool(Pool { source: PoolSource::Totals(_), modifiers, tally: None }) => modifiers.is_empty(),
        _ => matches!(node, Node::Chain(..) | Node::Logic { .. } | Node::Unary(..) | Node::Record(..)),
    }
}

/// Whether a plain count is of the dice above a target, or of those below one.
fn direction(tally: &Tally) -> Option<bool> {
    match (&tally.success, &tally.failure) {
        (Some(Test::Compare(Comparison::AtLeast | Comparison::Greater, _)), None) => Some(true),
        (Some(Test::Compare(Comparison::AtMost | Comparison::Less, _)), None) => Some(false),
        _ => None,
    }
}

/// A sum beside a count is damage beside successes, but beside a part of the dice it is the `4d6 - min(4d6)` of one roll.
fn have_different_questions(alike: &[Operand]) -> bool {
    let mut questions = alike.iter().map(|it| &it.asked).filter(|&it| *it != Asked::Sum);
    let Some(first) = questions.next() else { return false };
    let has_sum = alike.iter().any(|it| it.asked == Asked::Sum);
    questions.any(|other| other != first) || has_sum && matches!(first, Asked::Part(_))
}
