//! Assignments that would change something else than was meant, or nothing.

use super::comparison::Tested;
use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, refusal};
use crate::ir::{Holding, Node, NodeId, Pool};
use crate::name::Name;
use crate::pool::Measure;
use crate::source::Span;
use crate::syntax::shell::with_update;
use crate::value::BinaryOp;

/// An assignment that is the last thing in a block.
struct TrailingChange {
    assignment: NodeId,
    name: Name,
    /// The outermost loop or lone branch round it.
    statement: NodeId,
}

impl Checker<'_> {
    /// The faults of `+=` and `-=`, on a local variable or a global.
    pub(super) fn refuse_change(
        &mut self,
        id: NodeId,
        old: &Kind,
        operator: BinaryOp,
        (amount, kind): (NodeId, &Kind),
    ) {
        if old.is_sometimes_list {
            self.refuse(id, |this| {
                refusal(format!(
                    "${} may be a list or one value here, so this could lengthen it or add to it",
                    this.changed_name(id)
                ))
                .with_help(
                    "make it a list in every branch, as in `[3]` or `[]`, or its `sum` in every branch",
                )
            });
        }
        // A percentage may join a list, but it is no share of one number.
        if !old.is_list() || old.has_dice() {
            self.refuse_percentage_of(id, old, operator, (amount, kind));
        }
        self.check_summands(old, operator, (amount, kind));
        if old.is_column && kind.is_numeric() {
            self.refuse(id, |this| {
                let name = this.changed_name(id);
                refusal(format!(
                    "${name} lists a field of each record, so this could change the list or its sum"
                ))
                .with_help(format!(
                    "put `sum` before the field where ${name} is named, or use `append` or `remove`"
                ))
            });
        }
        if operator == BinaryOp::Increase {
            self.refuse_card_added_to_card(id, old, amount);
            if old.is_list() && !old.has_dice() && kind.is_several_dice() {
                self.refuse_dice_or_total(id, amount);
            }
        } else if old.is_list() {
            self.refuse_field_as_card(old, (amount, kind));
            self.refuse_part_as_record((id, old), kind);
            self.refuse_taking_from_totals(id, old, (amount, kind));
            self.refuse_damage_to_list(id, old, (amount, kind));
        } else {
            self.refuse_test_as_amount(id, amount);
        }
    }

    /// `$scores += 3d6`, where the list has no dice so far.
    fn refuse_dice_or_total(&mut self, id: NodeId, amount: NodeId) {
        let set = self.words_that_set(id);
        self.refuse(amount, |this| {
            let (name, dice) = (this.changed_name(id), this.operand_text(amount));
            refusal(format!("this could add each die to ${name}, or their total"))
                .with_fix(this.span(amount), format!("sum {dice}"), "for the total")
                .with_help(format!("`{set} append ${name} {dice}` adds each die"))
        });
    }

    /// The assignment that a block ends with, if that may be made any number of times.
    fn trailing_change(&self, block: NodeId) -> Option<TrailingChange> {
        let program = &self.frame.program;
        let (mut id, mut outermost) = (program.bare(block), None);
        let name = loop {
            let (inner, is_optional) = match &program[id] {
                Node::Body(inner) | Node::Attempt(inner) => (*inner, false),
                // A `while` is followed by the 0 that it leaves.
                Node::Sequence(steps) => match steps[..] {
                    [first, zero] if self.span(zero) == self.span(id) => (first, false),
                    [.., last] => (last, false),
                    [] => return None,
                },
                Node::If { branches, otherwise } => (branches[0].1, self.is_missing_else(id, *otherwise)),
                Node::Case { arms, .. } => (arms[0], self.is_missing_else(id, arms[arms.len() - 1])),
                Node::For(each) => (each.body, true),
                Node::Repeat { body, .. } | Node::Loop { body, .. } => (*body, true),
                Node::SetLocal(slot, _) => break program.slots[slot.index()].as_ref(),
                Node::SetGlobal(name, ..) | Node::Update(name, ..) => break Some(name),
                _ => return None,
            };
            outermost = outermost.or(is_optional.then_some(id));
            id = program.bare(inner);
        };
        Some(TrailingChange { assignment: id, name: name?.clone(), statement: outermost? })
    }

    /// Notes that nothing takes the value of a loop which is a `statement` among others, so that an assignment at
    /// the end of its body needs a reader like any other.
    pub(super) fn note_discarded(&mut self, statement: NodeId) {
        if let Some(change) = self.trailing_change(statement).filter(|_| !self.frame.reads_stack) {
            self.frame.discarded.insert(change.assignment);
        }
    }

    /// Refuses a block that ends with such a change, so that its value is not the variable's:
    /// `for i in 1..3 do $t += 1d6 end`. Only a variable that ends with the block is surely meant as its result.
    pub(super) fn refuse_trailing_change(&mut self, block: NodeId) {
        let Some(TrailingChange { assignment, name, statement }) = self.trailing_change(block) else {
            return;
        };
        if !matches!(self.frame.program[assignment], Node::SetLocal(..))
            && !self.frame.temporaries.contains(&name)
        {
            return;
        }
        self.refuse(statement, |this| {
            refusal(format!("this ends the block, but its value is not that of ${name}")).with_fix(
                this.span(statement),
                format!("{}; ${name}", this.text(statement)),
                "",
            )
        });
    }

    /// `$damage -= 2`, where the variable holds the totals of `3#1d6`, or drawn numbers whose total was tested.
    /// A pool is its sum here, unless the `amount` looks like some of its dice, as in `$pool -= $pool[1]`.
    fn refuse_taking_from_totals(&mut self, id: NodeId, old: &Kind, (amount, kind): (NodeId, &Kind)) {
        let is_hand = old.shape == Shape::HAND && old.is_total;
        let is_of_list = |it: NodeId| self.text(it).trim_start_matches('$') == self.changed_name(id);
        let is_selection = matches!(
            self.bare_node(amount),
            Node::Element(..) | Node::Measure(Measure::Extreme(_), _) | Node::Pool(Pool { tally: None, .. })
        );
        let is_part = || is_selection && self.frame.program.descendants(amount).into_iter().any(is_of_list);
        let are_dice_apart = old.has_dice() && (old.is_sequence || !old.is_dice() || is_part());
        let is_ambiguous = if kind.stands_for_elements() {
            // Unlike `[1, 2]`, a `$soak` does not show that it is a list.
            let is_named_list = kind.shape == Shape::WRITTEN && !kind.is_rolled && self.is_variable(amount);
            old.is_dice() && !old.is_sequence && is_named_list
        } else {
            old.shape == Shape::TOTALS || is_hand || are_dice_apart
        };
        if is_ambiguous && old.types == Types::NUMBER {
            let set = self.words_that_set(id);
            self.refuse(id, |this| {
                let (span, name, amount) = (this.span(id), this.changed_name(id), this.text(amount));
                let amount = if amount.contains(' ') { format!("({amount})") } else { amount.to_owned() };
                let total = if kind.stands_for_elements() { "sum " } else { "" };
                refusal(format!("${name} is several numbers, so this could lower their sum or take one out"))
                    .with_fix(span, format!("{set} sum ${name} - {total}{amount}"), "for the sum")
                    .with_fix(span, format!("{set} remove {amount} ${name}"), "to take one out")
            });
        }
    }

    /// `let hand =` or `save persist hand`: what sets the variable of the change `id`, and does not hide it.
    fn words_that_set(&mut self, id: NodeId) -> String {
        let name = self.changed_name(id).to_owned();
        let is_stored =
            matches!(self.frame.program[id], Node::Update(..)) && self.is_stored(&Name::new(&name));
        if is_stored { format!("save persist {name}") } else { format!("let {name} =") }
    }

    /// `$lives -= 2d6`, which would take out an element that equals the roll.
    fn refuse_damage_to_list(&mut self, id: NodeId, old: &Kind, (amount, kind): (NodeId, &Kind)) {
        if old.is_written_numbers()
            && old.origin.deck().is_none()
            && kind.is_numeric()
            && self.is_dice_term(self.dice_within(amount).0)
        {
            let set = self.words_that_set(id);
            self.refuse(id, |this| {
                let (span, name, amount) = (this.span(id), this.changed_name(id), this.text(amount));
                refusal(format!("${name} is a list, so this could lower an element or take one out"))
                    .with_fix(span, format!("${name}[1] -= {amount}"), "to lower the first")
                    .with_fix(span, format!("{set} remove ({amount}) ${name}"), "to take it out")
            });
        }
    }

    /// `$hp -= 1d6 <= 0`, which takes off a truth.
    fn refuse_test_as_amount(&mut self, id: NodeId, amount: NodeId) {
        let test = self.test_at(amount).copied();
        let Some(Tested { subject, target, rolls: true, .. }) = test else { return };
        if self.whole_literal(target) == Some(0) && self.span(target).end() == self.span(id).end() {
            self.refuse(amount, |this| {
                let change = this.span(id).to(this.span(subject));
                refusal("this takes off 1 or 0, for true or false").with_fix(
                    change,
                    format!("({})", this.slice(change)),
                    "to test what is left",
                )
            });
        }
    }

    /// `$hand += draw $pack`, where `$hand` is one card and no list.
    fn refuse_card_added_to_card(&mut self, id: NodeId, old: &Kind, amount: NodeId) {
        if (old.shape, old.types) == (Shape::One, Types::CARD) {
            let set = self.words_that_set(id);
            self.refuse(id, |this| {
                let name = this.changed_name(id);
                refusal(format!("${name} is one card, and no list")).with_fix(
                    this.span(id),
                    format!("{set} append ${name} ({})", this.text(amount)),
                    "for a list",
                )
            });
        }
    }

    /// `let hp = 25` on a counter, after which `$hp -= 3` would no longer be stored. `id` is the whole assignment.
    pub(super) fn refuse_hiding(&mut self, id: NodeId, name: &Name, value: NodeId) {
        let holding = self.context.holding(name);
        if holding == Holding::Plain || self.frame.setting.is_unrolled {
            return;
        }
        self.refuse(id, |this| {
            let (span, text) = (this.span(id), this.text(value));
            let kind = if holding == Holding::Deck { "deck" } else { "counter" };
            let error = refusal(format!("this would hide the {kind} ${name}, and leave it as it is"))
                .with_help("a passing value can have another name");
            match this.bare_node(value) {
                _ if holding == Holding::Deck => error.with_help(format!(
                    "`deck {name} …` fills it anew, and `${name} += …` adds cards; a passing value can have another name"
                )),
                Node::Chain(first, links)
                    if links.iter().all(|(operator, _)| matches!(operator, BinaryOp::Add | BinaryOp::Subtract))
                        && this.global_read_by(*first).as_ref() == Some(name) =>
                {
                    let change = Span::new(this.span(*first).end(), this.span(this.bare(value)).end());
                    with_update(error, span, &format!("${name}"), this.slice(change))
                }
                // Within a block, it is more likely a name that happens to be taken.
                _ if this.frame.is_in_body || this.frame.setting.is_silent => error,
                Node::Stack(_) => error.with_fix(span, format!("save persist {name}"), "to set it"),
                _ if text.starts_with('-') => error,
                _ => error.with_fix(span, format!("save persist {name} {text}"), "to set it"),
            }
        });
    }

    /// `let gold = $gold - 5`, after which all goes on for a while as if the stored name had changed.
    pub(super) fn refuse_copy_as_change(&mut self, id: NodeId, name: &Name, value: NodeId) {
        if !self.is_stored(name) {
            return;
        }
        self.refuse(id, |this| {
            refusal(format!("this makes a passing ${name}, and leaves the stored one as it is"))
                .with_fix(
                    this.span(id),
                    format!("save persist {name} {}", this.text(value)),
                    "to change that",
                )
                .with_help("to work on a copy, give it another name")
        });
    }

    /// `$clock += 1`, where the parameter was given a counter.
    pub(super) fn refuse_change_of_passed_counter(&mut self, id: NodeId, parameter: NodeId) {
        self.refuse(id, |this| {
            let name = this.text(parameter).trim_start_matches('$');
            refusal(format!("${name} is only the level of the counter that was passed, which stays as it is")).with_help(format!(
                "change a counter by its own name, or through a creature, as in `$who.hp -= 3`; to work on a copy, start with `let own = {name}`"
            ))
        });
    }

    /// The name before a `+=` or a `-=`, as it is written, without its sign.
    pub(super) fn changed_name(&self, id: NodeId) -> &str {
        self.text(id).split(['+', '-', ' ']).next().unwrap_or_default().trim_start_matches('$')
    }
}
