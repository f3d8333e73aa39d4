//! What is asked about and not rolled: `odds` and `simulate`, with their sweeps.

use super::flow::Place;
use super::kind::Kind;
use super::shape::Shape;
use super::{Checker, Want, refusal};
use crate::ir::{Holding, Inquiry, Lifetime, Node, NodeId, Series, SweepValues, SweepVariable};
use crate::name::Name;
use crate::source::Span;

impl Checker<'_> {
    /// Checks what is asked about and not rolled, so that nothing that it does lasts.
    pub(super) fn unrolled(&mut self, id: NodeId, check: impl FnOnce(&mut Self) -> Kind) -> Kind {
        let (counts, writes) = (self.frame.counts, self.frame.reads.writes());
        let was_in_question = std::mem::replace(&mut self.frame.is_in_question, true);
        let (kind, _) = self.apart(|this| {
            this.silently(|this| {
                this.frame.setting.is_unrolled = true;
                check(this)
            })
        });
        self.refuse_trailing_change(id);
        if kind.is_assigned && kind.has_filler {
            self.refuse(id, |_| {
                refusal("this gives what is left after a change, or 0 where no change is made").with_help(
                    "end with what you ask about, as in `let damage = 1d8; who.hp -= damage; damage`",
                )
            });
        }
        if kind.is_loop {
            self.refuse(id, |_| {
                refusal("this ends with a `while`, which gives nothing to ask about").with_help(
                    "end with what the loop works out, as in `do let n = 1; while 1d6 < 6 do n += 1 end; n end`",
                )
            });
        }
        self.refuse_unread(writes);
        (self.frame.counts, self.frame.is_in_question) = (counts, was_in_question);
        kind
    }

    /// `odds 2d6 vs 1d12 >= 7`, whose test is of the last roll alone.
    fn refuse_test_of_last_series(&mut self, series: &[Series], kinds: &[Kind]) {
        let [others @ .., last] = series else { return };
        let are_totals =
            kinds[..others.len()].iter().all(|it| it.is_rolled && it.is_numeric() && !it.is_truth);
        if let Some((roll, _)) = self.sides_of(last.root).filter(|_| are_totals && !others.is_empty()) {
            self.refuse(last.root, |this| {
                let test = this.slice(Span::new(this.span(roll).end(), this.span(last.root).end()));
                let all = this.span(others[0].root).to(this.span(last.root));
                let tested =
                    others.iter().map(|it| (this.span(it.root), format!("{}{test}", this.text(it.root))));
                refusal("this tests only the last of the rolls").with_fix(
                    all,
                    this.text_with(all, tested),
                    "to test each",
                )
            });
        }
    }

    /// Checks one series. A procedure that reads a swept variable by its name gets the value of each row too.
    fn swept(&mut self, root: &mut NodeId, sweep: &[SweepVariable]) -> Kind {
        let names = Vec::from_iter(sweep.iter().map(|variable| (Name::new(&variable.name), variable.slot)));
        for (name, slot) in &names {
            let kind = self.get(&self.place_of(*slot));
            self.set(Place::Global(name.clone()), kind);
        }
        let (kind, changes) = self.apart(|this| this.node(*root, Want::Total));
        for (name, slot) in names {
            let (global, local) = (Place::Global(name.clone()), self.place_of(slot));
            if !self.frame.reads.has_read(&global) {
                continue;
            }
            if changes.contains_key(&local)
                || changes.contains_key(&global) && self.frame.reads.has_read(&local)
            {
                self.refuse(*root, |_| {
                    refusal(format!("${name} is swept, and is changed while a procedure reads it too")).with_help(format!(
                        "sweep another name and start from that, as in `odds do let {name} = $start; … end for start in …`"
                    ))
                });
            }
            // A counter stays one, so that it still stops at its ends.
            let is_counter = matches!(self.context.holding(&name), Holding::Counter(_));
            let lifetime = if is_counter { Lifetime::Persistent } else { Lifetime::Run };
            let value = self.add(Node::Local(slot), *root);
            let steps = vec![self.add(Node::SetGlobal(name, lifetime, value), *root), *root];
            *root = self.add(Node::Sequence(steps), *root);
        }
        kind
    }

    pub(super) fn inquiry(&mut self, id: NodeId, inquiry: &Inquiry) -> Kind {
        let mut edited = inquiry.clone();
        if let Some(trials) = inquiry.trials
            && self.total(trials).is_rolled
            && let [series] = &inquiry.series[..]
            && self.literal(series.root).is_some()
        {
            self.refuse(trials, |this| {
                let swapped = format!("{} {}", this.text(series.root), this.text(trials));
                refusal("the number of rolls comes first").with_fix(
                    this.span(trials).to(this.span(series.root)),
                    swapped,
                    "",
                )
            });
        }
        for variable in &inquiry.sweep {
            let rolls = self.frame.counts.rolls;
            let kind = match variable.values {
                SweepValues::Range(first, last) => self.total(first).join(&self.total(last)),
                SweepValues::List(list) => self.node(list, Want::Whole),
            };
            if let SweepValues::List(values) = variable.values
                && self.frame.counts.rolls > rolls
                && (kind.has_dice() || !kind.is_list() || kind.shape == Shape::WRITTEN)
            {
                self.refuse(values, |_| {
                    refusal("a sweep would roll these dice once, and use what they show").with_help(
                        "give it a range, as in `for ac in 1..20`, or sweep the sides, as in `odds 1d$sides for sides in [4, 6, 8]`",
                    )
                });
            }
            self.set(self.place_of(variable.slot), Kind { scale: kind.scale, ..Kind::one(kind.types) });
        }
        let mut kinds = Vec::new();
        for series in &mut edited.series {
            let kind = self.unrolled(series.root, |this| this.swept(&mut series.root, &inquiry.sweep));
            series.is_listed = kind.stands_for_elements();
            kinds.push(kind);
        }
        if inquiry.sweep.is_empty() {
            self.refuse_test_of_last_series(&inquiry.series, &kinds);
            if !kinds.iter().any(|kind| kind.is_rolled) {
                self.refuse_statistic_as_roll(inquiry.series[0].root);
            }
        }
        if edited.series.iter().zip(&inquiry.series).any(|(new, old)| new.is_listed || new.root != old.root) {
            self.replace(id, Node::Inquiry(Box::new(edited)));
        }
        self.frame.counts.effects += 1;
        Kind::number()
    }
}
