//! `best` and `worst`, which would compare their options by something else than was meant.

use super::kind::Kind;
use super::{Checker, Want, refusal};
use crate::ir::{Choice, NodeId, Written};
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn choice(&mut self, choice: &Choice, want: Want) -> Kind {
        let rolls = self.frame.counts.rolls;
        let options = self.looped_over(choice.options);
        if self.frame.counts.rolls > rolls {
            self.refuse_rolls_as_options(choice.options);
        }
        self.refuse_sight_of_pile(choice.body);
        self.bind_option(choice.slot, &options, choice.is_subsets);
        let want = if want == Want::Nothing { Want::Total } else { want };
        let kind = self.with_variable(choice.options, choice.slot, |this| {
            this.keeping_stack(|this| this.node(choice.body, want))
        });
        let is_option = self.slot_read_by(choice.body) == Some(choice.slot);
        if is_option
            && self
                .written_value(choice.options)
                .is_some_and(|it| it.into_list().iter().all(|it| matches!(it, Value::Truth(_))))
        {
            self.refuse(choice.body, |_| {
                refusal(format!("nothing here depends on ${} but itself, and a choice looks no further than its own `end`", choice.name))
                    .with_help("move all that follows the choice inside it, as in `best again in [true, false] do if again then 1d6 else 4 end end`")
            });
        } else if kind.is_assigned {
            self.refuse(choice.body, |_| {
                refusal("a choice looks no further than its own `end`, and this one ends with a change")
                    .with_help(
                        "move all that follows the choice inside it, and end with the value that decides",
                    )
            });
        }
        kind
    }

    /// A choice knows all that was rolled before it, and so it would know the order of a pile that its `body` reads.
    fn refuse_sight_of_pile(&mut self, body: NodeId) {
        let parts = self.frame.program.descendants(body);
        if let Some(pile) =
            parts.into_iter().find(|&part| self.kind_read_by(part).is_some_and(|it| it.is_face_down))
        {
            self.refuse(pile, |this| {
                refusal(format!("the choice would know the order of `{}`, which was shuffled before it", this.text(pile)))
                    .with_help("draw each card when it is turned up, with `deck pile …` and `draw pile`; cards that lie face up are a `draw` too")
            });
        }
    }

    /// `best weapon in [1d12, .sword]`. Parentheses round the list say that its results are the options.
    fn refuse_rolls_as_options(&mut self, list: NodeId) {
        let span = self.span(list);
        let is_written = matches!(self.frame.program.written(self.bare(list)), Some(Written::List));
        if is_written && !self.frame.program.is_in_parentheses(list) {
            self.refuse(list, |this| {
                refusal("these dice would be rolled before the choice is made")
                    .with_fix(span, format!("({})", this.text(list)), "to choose among their results")
                    .with_help("to choose what to roll, list numbers or texts, as in `best sides in [4, 6] do 1d$sides end`")
            });
        }
    }
}
