//! `mean`, `chance` and the like, of a roll or of a list.

use super::kind::Kind;
use super::shape::Types;
use super::{Checker, Want, refusal};
use crate::ir::{Modifier, Node, NodeId, Pool, PoolSource, Sides, Statistic};
use crate::pool::Measure;
use crate::value::{BinaryOp, End};

impl Checker<'_> {
    pub(super) fn statistic(&mut self, id: NodeId) -> Kind {
        let mut node = self.frame.program[id].clone();
        let Node::Statistic(statistic, roll, _) = &mut node else { return Kind::number() };
        let (asked, is_chance) = (*roll, *statistic == Statistic::Chance);
        let mut rolls = false;
        let kind = self.unrolled(asked, |this| {
            let before = this.frame.counts.rolls;
            let kind =
                if is_chance { this.condition(asked) } else { this.operand_of_verb(asked, Want::Total) };
            rolls = this.frame.counts.rolls > before;
            kind
        });
        if rolls && !self.frame.setting.is_unrolled {
            self.refuse_rolled_argument_within(asked);
        }
        match (rolls, kind.stands_for_elements()) {
            (false, false) => self.refuse_odds_of_one_roll(asked),
            (true, true) => self.refuse(id, |this| {
                let (span, list) = (this.span(id), this.operand_text(asked));
                let of = |operand: String| this.text_with(span, [(this.span(asked), operand)]);
                refusal("this could be of the list as it falls, or of all the ways that it can fall")
                    .with_fix(
                        span,
                        format!("do let list = {list}; {} end", of("$list".into())),
                        "for one roll of it",
                    )
                    .with_fix(span, of(format!("draw {list}")), "for an element of any roll")
            }),
            _ => {}
        }
        for other in self.frame.program.children(id).into_iter().filter(|&child| child != asked) {
            if self.total(other).is_rolled && self.literal(asked).is_some() {
                self.refuse(id, |this| {
                    let swapped = format!("{}, {}", this.text(other), this.text(asked));
                    refusal("the roll comes first").with_fix(
                        this.span(asked).to(this.span(other)),
                        swapped,
                        "",
                    )
                });
            }
        }
        // The mean of a list is that of a die with those faces.
        if kind.stands_for_elements() || kind.is_list() && !rolls {
            self.refuse_fillers(id, &kind);
            if self.is_median(id) && kind.types == Types::NUMBER {
                self.median_of_list(id, asked);
            } else {
                let one = self.add(Node::Constant(1.into()), asked);
                *roll = self.add(Node::Pool(Pool::dice(one, Sides::Elements(asked))), asked);
                self.replace(id, node);
            }
        }
        Kind::number()
    }

    fn is_median(&self, id: NodeId) -> bool {
        matches!(self.frame.program[id], Node::Statistic(Statistic::Percentile, _, Some(percent))
            if self.whole_literal(percent) == Some(50))
    }

    /// Spells out the median as `(sorted[n] + sorted[-n]) / 2`, where `n` is half the size, rounded up.
    fn median_of_list(&mut self, id: NodeId, list: NodeId) {
        let slot = self.edited().unnamed_slot();
        let mut add = |node| self.add(node, id);
        let [low, high] = [1, -1].map(|direction| {
            let [sorted, counted] = [(); 2].map(|()| add(Node::Local(slot)));
            let steps = [(BinaryOp::Add, 1), (BinaryOp::FloorDivide, 2), (BinaryOp::Multiply, direction)];
            let steps = steps.map(|(operator, number)| (operator, add(Node::Constant(number.into()))));
            let size = add(Node::Measure(Measure::Size, counted));
            let position = add(Node::Chain(size, steps.into()));
            add(Node::Element(sorted, position))
        });
        let sorted = Pool {
            modifiers: vec![Modifier::Sort(End::Lowest)],
            ..Pool::of(PoolSource::Elements(vec![list]))
        };
        let (sorted, two) = (add(Node::Pool(sorted)), add(Node::Constant(2.into())));
        let steps = [
            Node::SetLocal(slot, sorted),
            Node::Chain(low, vec![(BinaryOp::Add, high), (BinaryOp::Divide, two)]),
        ]
        .map(add);
        self.replace(id, Node::Sequence(steps.into()));
    }

    /// `odds median(3d20) >= 11` and `odds mean(10d6) > 4`, which read as questions about the dice of one roll.
    pub(super) fn refuse_statistic_as_roll(&mut self, root: NodeId) {
        let (program, first) = (self.frame.program.clone(), self.first_operand(root));
        let Node::Statistic(statistic, dice, _) = program[self.bare(first)] else { return };
        let Node::Pool(Pool { source: PoolSource::Dice { count, .. }, modifiers, tally: None }) =
            &program[self.bare(dice)]
        else {
            return;
        };
        let Some(count) = self.whole_literal(*count).filter(|&count| count > 2 && modifiers.is_empty())
        else {
            return;
        };
        let dice = self.text(dice);
        let (of_one_roll, purpose) = match statistic {
            Statistic::Mean if first != root => (format!("({dice} / {count})"), "for the average die"),
            _ if self.is_median(self.bare(first)) => {
                (format!("(sort {dice})[{}]", (count + 1) / 2), "for the middle die")
            }
            _ => return,
        };
        self.refuse(first, |this| {
            refusal(format!(
                "`{}` is one number about the total, so nothing would be rolled",
                this.text(first)
            ))
            .with_fix(this.span(first), of_one_roll, purpose)
            .with_help("for that number, leave out `odds`")
        });
    }
}
