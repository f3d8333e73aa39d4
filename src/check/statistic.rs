//! `mean`, `chance` and the like, of a roll or of a list.

use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::error::{Code, Error};
use crate::ir::{Node, NodeId, Pool, PoolSource, Sides, Statistic};
use crate::value::UnaryOp;

/// So many rolls are more likely a sample than one volley.
const SAMPLE: u64 = 100;

impl Checker<'_> {
    pub(super) fn statistic(&mut self, id: NodeId) -> Kind {
        let Node::Statistic(statistic, asked, percent) = self.frame.program[id] else {
            return Kind::number();
        };
        let is_chance = statistic == Statistic::Chance;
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
            (true, false) if !is_chance && kind.shape == Shape::TOTALS && kind.size >= Some(SAMPLE) => {
                self.refuse_sample_as_sum(asked)
            }
            (false, false) => self.refuse_odds_of_one_roll(asked),
            (true, true) => self.refuse(id, |this| {
                let (span, list) = (this.span(id), this.operand_text(asked));
                let name = this.fresh_name("list");
                let of = |operand: String| this.text_with(span, [(this.span(asked), operand)]);
                refusal("this could be of the list as it falls, or of all the ways that it can fall")
                    .with_fix(
                        span,
                        format!("do let {name} = {list}; {} end", of(format!("${name}"))),
                        "for one roll of it",
                    )
                    .with_fix(span, of(format!("draw {list}")), "for an element of any roll")
            }),
            _ => {}
        }
        let percent = percent.map(|percent| {
            let of_percent = self.total(percent);
            if of_percent.is_rolled && self.literal(asked).is_some() {
                self.refuse(id, |this| {
                    let swapped = format!("{}, {}", this.text(percent), this.text(asked));
                    refusal("the roll comes first").with_fix(
                        this.span(asked).to(this.span(percent)),
                        swapped,
                        "",
                    )
                });
            }
            self.number_of_percent(percent, &of_percent)
        });
        if kind.stands_for_elements() || kind.is_list() && !rolls {
            self.refuse_fillers(id, &kind);
            if let Node::For(each) = self.bare_node(asked)
                && self.ends_in_for(each.body)
            {
                self.refuse_list_as_pass(each.body);
            }
            self.statistic_of_list(id, statistic, asked, percent.filter(|_| kind.types.has(Types::NUMBER)));
        } else if percent.is_some() {
            self.replace(id, Node::Statistic(statistic, asked, percent));
        }
        Kind::number()
    }

    /// `mean(repeat 1000 2d6)`
    fn refuse_sample_as_sum(&mut self, rolls: NodeId) {
        let Node::Repeat { body, .. } = *self.bare_node(rolls) else { return };
        self.refuse(rolls, |this| {
            let span = this.span(rolls);
            refusal("this could be of each of these rolls, or of their sum")
                .with_fix(span, this.text(body), "for each, exactly")
                .with_fix(span, format!("sum ({})", this.text(rolls)), "for the sum")
        });
    }

    fn statistic_of_list(&mut self, id: NodeId, statistic: Statistic, list: NodeId, percent: Option<NodeId>) {
        let it = self.spelled(list);
        let (list, set) = it.bind(list);
        let value = match percent {
            Some(percent) => it.percentile(list, percent),
            // The mean of a list is that of a die with those faces.
            None => {
                let die = it.add(Node::Pool(Pool::dice(it.number(1), Sides::Elements(it.read(list)))));
                it.add(Node::Statistic(statistic, die, None))
            }
        };
        let is_empty = it.add(Node::Unary(UnaryOp::Not, it.size(it.read(list))));
        let error = Error::new(Code::Calculation, "this list is empty, so it has no mean or other statistic");
        let steps = vec![set, it.unless([(is_empty, error)], value)];
        self.replace(id, Node::Sequence(steps));
    }

    /// `odds median(3d20) >= 11` and `odds mean(10d6) > 4`, which read as questions about the dice of one roll.
    pub(super) fn refuse_statistic_as_roll(&mut self, root: NodeId) {
        let (program, first) = (self.frame.program.clone(), self.first_operand(root));
        let Node::Statistic(statistic, dice, percent) = program[self.bare(first)] else { return };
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
            _ if percent.and_then(|it| self.whole_literal(it)) == Some(50) => {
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
