//! `repeat` and `for`, which give a list of their passes' totals.

use super::comparison::Tested;
use super::flow::Place;
use super::kind::Kind;
use super::lists::as_sum;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::ir::{Binding, For, Modifier, Node, NodeId, Slot};
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn repeat(&mut self, id: NodeId, count: NodeId, body: NodeId, want: Want) -> Kind {
        if self.summed(count).has_dice() && self.whole_literal(body).is_some_and(|number| number > 1) {
            self.refuse(id, |this| {
                let swapped = format!("{}#{}", this.text(body), this.text(count));
                refusal("the number of repeats comes first")
                    .with_fix(this.span(id), swapped, "to repeat the roll")
                    .with_help("copies of a number go in a list, as in `[5: 1d4]`")
            });
        }
        let (size, before) = (self.written_size(count), self.frame.counts);
        let pass = self.passes(id, true, body, want);
        if self.frame.counts == before {
            self.refuse_repeat_of_one_roll(body);
        }
        if pass.is_out_of_reach && size.is_some_and(|size| size > 1) {
            self.refuse_test_of_each(id, body);
        }
        let totals = pass.totals.zip(size.map(i128::from));
        let totals =
            totals.map(|((least, most), size)| (least.saturating_mul(size), most.saturating_mul(size)));
        Kind { totals, ..pass.listed(Shape::TOTALS, size) }
    }

    /// `6#4d6kh3 >= 70`, whose target no one roll can reach, so that it was meant for their sum.
    fn refuse_test_of_each(&mut self, id: NodeId, body: NodeId) {
        let test = self.bare(body);
        // Parentheses round the test say that it is for each roll.
        let is_bare = self.span(test).end() == self.span(id).end();
        let Some(&Tested { subject, .. }) = self.frame.tests.get(&test).filter(|_| is_bare) else { return };
        self.refuse(id, |this| {
            let (span, rolls) = (this.span(id), this.span(id).to(this.span(subject)));
            let summed = this.text_with(span, [(rolls, format!("sum ({})", this.slice(rolls)))]);
            refusal("this tests each roll, and none can reach the target").with_fix(
                span,
                summed,
                "to test their sum",
            )
        });
    }

    /// `5d6; repeat 2 reroll below 6`, as in Yahtzee. The stack is put back after each pass, so no reroll would last.
    fn refuse_rerolls_of_same_dice(&mut self, body: NodeId) {
        let is_reroll = matches!(self.bare_node(body), Node::Pool(pool) if pool.tally.is_none() && matches!(pool.modifiers[..], [Modifier::RerollInPlace(_)]));
        if is_reroll && self.takes_from_stack(self.bare(body)) {
            self.refuse(body, |this| {
                refusal("each pass would start from the same dice, and give only their total").with_help(
                    format!(
                        "name the dice, as in `let p = 5d6`, and let each pass be `let p = {} p`",
                        this.text(body)
                    ),
                )
            });
        }
    }

    /// `count 7 for a in $p do for b in $q do $a + $b end end`, which has an entry for each `a`, and not for each pair.
    pub(super) fn refuse_list_as_pass(&mut self, body: NodeId) {
        self.refuse(body, |_| {
            refusal("each pass gives one entry, so the list of this pass would be added up").with_help(
                "put `sum` before it if that is meant; to collect its elements, begin with `let all = []`, and add them with `all += …`",
            )
        });
    }

    /// Whether the value of `id` is that of a `for`.
    pub(super) fn ends_in_for(&self, id: NodeId) -> bool {
        match self.bare_node(id) {
            Node::Body(body) => self.ends_in_for(*body),
            Node::Sequence(steps) => steps.last().is_some_and(|&last| self.ends_in_for(last)),
            node => matches!(node, Node::For(_)),
        }
    }

    /// The kind of one pass's total.
    fn passes(&mut self, id: NodeId, is_rounds: bool, body: NodeId, want: Want) -> Kind {
        let changes = self.frame.counts.changes;
        let kind =
            self.repeatedly(id, is_rounds, |this| this.keeping_stack(|this| this.node(body, Want::Total)));
        self.refuse_rerolls_of_same_dice(body);
        // A pass that only changes a list of records gives 0, since records with texts have no total.
        if kind.is_assigned
            && kind.shape != Shape::One
            && kind.types.has(Types::RECORD)
            && kind.types != Types::ANY
        {
            let steps = vec![body, self.add(Node::Constant(Value::ZERO), body)];
            let (pass, mut node) = (self.add(Node::Sequence(steps), body), self.frame.program[id].clone());
            match &mut node {
                Node::For(each) => each.body = pass,
                Node::Repeat { body, .. } => *body = pass,
                _ => {}
            }
            self.replace(id, node);
            return Kind::number();
        }
        if is_rounds {
            self.refuse_words_as_entry(body, &kind);
        }
        let is_list = kind.is_written_numbers()
            || kind.shape == Shape::OneOrElements
            || !is_rounds && kind.types == Types::NUMBER && self.ends_in_for(body);
        // Where the passes print, each shows its list. Braces say to add their contents up.
        let is_collected = want == Want::Whole && self.frame.setting.is_silent && !self.frame.is_in_body;
        let is_for_changes = kind.is_assigned || self.frame.counts.changes > changes;
        if is_list && is_collected && !is_for_changes && !self.starts_with(body, &['{']) {
            self.refuse_list_as_pass(body);
        }
        if is_rounds && want != Want::Nothing {
            self.refuse_arguments_as_rolls(body, kind.summands.arguments());
        }
        kind.total()
    }

    pub(super) fn for_each(&mut self, id: NodeId, For { lists, binding, body }: &For, want: Want) -> Kind {
        let first = lists[0];
        let lists = lists.iter().fold(Kind::never(), |all, &list| all.join(&self.looped_over(list)));
        let slots = binding.slots();
        self.bind_option(slots[0], &lists, matches!(binding, Binding::Subset(_)));
        slots[1..].iter().for_each(|&count| self.set(self.place_of(count), Kind::number()));
        let size = lists.size.filter(|_| matches!(binding, Binding::Element(_)));
        let total = match slots[..] {
            [slot] => {
                // A `for` that only counts its passes is a `repeat`.
                let is_rounds = !self.is_ever_read(slot) && lists.types == Types::NUMBER;
                let (changes, writes) = (self.frame.counts.changes, self.frame.reads.writes());
                let total = self.with_variable(first, slot, |this| this.passes(id, is_rounds, *body, want));
                if self.frame.counts.changes == changes {
                    self.refuse_loop_for_fallen((first, &lists), slot, *body);
                }
                if self.frame.setting.is_silent {
                    let list = self.place_read_by(first);
                    self.frame.reads.excuse_copy(writes, slot, list);
                }
                total
            }
            _ => self.passes(id, false, *body, want),
        };
        let is_rolled = total.is_rolled || lists.is_rolled;
        // What is worked out from a written list, with nothing rolled, is as good as written.
        let shape = if lists.shape == Shape::WRITTEN && !is_rolled { Shape::WRITTEN } else { Shape::TOTALS };
        Kind { is_rolled, is_sequence: total.types == Types::TEXT, ..total.listed(shape, size) }
    }

    fn is_ever_read(&mut self, slot: Slot) -> bool {
        let program = &self.frame.program;
        let read = |node: &Node| if let Node::Local(slot) = node { Some(*slot) } else { None };
        self.frame
            .slots_read
            .get_or_insert_with(|| program.nodes().filter_map(read).collect())
            .contains(&slot)
    }

    /// Checks the body of a loop or a choice over `list`. If nothing reads its variable, that is a fault in `for i in 1d4`,
    /// which makes a pass for each die, and where a procedure reads a global of the same name instead.
    pub(super) fn with_variable(
        &mut self,
        list: NodeId,
        slot: Slot,
        check: impl FnOnce(&mut Self) -> Kind,
    ) -> Kind {
        let name = self.frame.program.loop_name(slot).cloned();
        let (changes, outer_loops) = (self.frame.counts.changes, self.frame.loop_variables.len());
        self.frame.loop_variables.extend(name.clone().map(|name| (name, slot)));
        let name = name.filter(|name| !self.frame.reads.has_read(&Place::Global(name.clone())));
        let kind = check(self);
        self.frame.loop_variables.truncate(outer_loops);
        if self.frame.reads.may_have_read(&self.place_of(slot)) {
            return kind;
        }
        let is_one_die = self.kind_read_by(list).is_some_and(|kind| kind.is_dice() && kind.size == Some(1));
        if is_one_die || self.is_dice_term(list) {
            self.refuse(list, |this| {
                refusal("this makes one pass for each die, whatever it shows").with_fix(
                    this.span(list),
                    format!("1..{}", this.text(list)),
                    "for as many passes as the roll",
                )
            });
        } else if let Some(name) = name.filter(|name| self.frame.reads.has_read(&Place::Global(name.clone())))
            && self.frame.counts.changes == changes
        {
            self.refuse(list, |_| {
                refusal(format!(
                    "a procedure cannot see this ${name}, and reads another variable of that name"
                ))
                .with_help(format!(
                    "give the procedure a parameter `{name}`, or give this variable another name"
                ))
            });
        }
        kind
    }

    /// Gives a variable one element of a list, or some of them.
    pub(super) fn bind_option(&mut self, slot: Slot, list: &Kind, is_subset: bool) {
        let kind = if is_subset { list.listed(as_sum(list.shape), None) } else { list.element() };
        self.set(self.place_of(slot), kind);
    }
}
