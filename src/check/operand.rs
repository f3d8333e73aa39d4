//! Operands of the wrong kind: a number where a list is needed, and a written list where a number is.

use super::flow::Place;
use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::error::{Error, excerpt};
use crate::ir::{Node, NodeId, Parameter, Pool, PoolSource, Program, StackOp};
use crate::name::Name;
use crate::value::{Test, UnaryOp};

impl Checker<'_> {
    /// Checks an operand that is added up though no `sum` says so, and gives its kind before that.
    pub(super) fn summed(&mut self, id: NodeId) -> Kind {
        let kind = self.node(id, Want::Total);
        if kind.is_written_numbers() {
            self.refuse_list_as_number(id);
        }
        kind
    }

    pub(super) fn refuse_list_as_number(&mut self, id: NodeId) {
        self.refuse(id, |this| {
            let (span, list) = (this.span(id), this.operand_text(id));
            refusal(format!("`{}` is a list, and one value is needed here", excerpt(&list)))
                .with_fix(span, format!("(sum {list})"), "for its sum")
                .with_fix(span, format!("(({})[-1])", this.text(id)), "for its last element")
                .with_fix(span, format!("(size {list})"), "for its length")
        });
    }

    /// One entry of a list or a group, which counts as its total.
    pub(super) fn entry(&mut self, id: NodeId) -> Kind {
        let kind = self.node(id, Want::Total);
        self.refuse_words_as_entry(id, &kind);
        // Braces say to add their contents up.
        if kind.is_written_numbers() && !self.starts_with(id, &['{']) {
            self.refuse(id, |_| {
                refusal("a list cannot hold another list")
                    .with_help("`append` joins lists, `sum` adds one up, and `case sort 2d6 when [1, 2], [5, 6] then …` tests for several")
            });
        }
        kind
    }

    /// `[$cards.standard, "Joker"]` and `2#$cards.standard`, which would join the whole pack into one text.
    pub(super) fn refuse_words_as_entry(&mut self, id: NodeId, kind: &Kind) {
        let is_words = kind.types.has(Types::TEXT | Types::CARD) && !kind.types.has(Types::RECORD);
        if is_words && kind.shape == Shape::WRITTEN && kind.size != Some(1) && !kind.is_rolled {
            self.refuse(id, |this| {
                let list = this.text(id);
                refusal("a list cannot hold another list")
                    .with_help(format!("`append {list} […]` or `{list} + {list}` joins lists"))
            });
        }
    }

    /// The `+4` of `.dnd.hit($ogre, +4, 1d6)`, as a stat block has it, where a whole roll is wanted.
    pub(super) fn refuse_bonus_as_roll(&mut self, argument: NodeId) {
        if let Node::Unary(UnaryOp::Plus, bonus) = *self.bare_node(argument) {
            self.refuse(argument, |this| {
                let (span, bonus) = (this.span(argument), this.text(bonus));
                refusal("this could be a bonus or a total")
                    .with_fix(span, format!("1d20 + {bonus}"), "to roll")
                    .with_fix(span, bonus, "for a roll made at the table")
            });
        }
    }

    /// `.fireball(level = 5)`, which compares a variable that happens to have the parameter's name.
    pub(super) fn refuse_comparison_as_named_argument(&mut self, argument: NodeId, callee: &Program) {
        let Some((name, value)) =
            self.text(argument).split_once('=').filter(|(_, value)| !value.starts_with('='))
        else {
            return;
        };
        let (name, value) = (name.trim().trim_start_matches('$').to_owned(), value.trim().to_owned());
        let is_it = |parameter: &Parameter| callee.slots[parameter.slot.index()] == Name::parse(&name);
        if matches!(self.bare_node(argument), Node::Chain(..)) && callee.parameters.iter().any(is_it) {
            self.refuse(argument, |this| {
                let span = this.span(argument);
                refusal("`=` here could name the parameter, or compare")
                    .with_fix(span, format!("{name}: {value}"), "for the parameter")
                    .with_fix(span, this.text(argument).replacen('=', "==", 1), "to compare")
            });
        }
    }

    /// Checks what a verb reads as a list. Only here is `$goblin.hp` the list of each member's.
    pub(super) fn operand_of_verb(&mut self, list: NodeId, want: Want) -> Kind {
        self.frame.verb_operand = Some(self.bare(list));
        self.node(list, want)
    }

    /// The list of the verb `id`, which must not be one number.
    pub(super) fn list_operand(&mut self, id: NodeId, list: NodeId) -> Kind {
        let kind = self.operand_of_verb(list, Want::Whole);
        let Node::Pool(Pool { tally: Some(tally), modifiers, .. }) = &self.frame.program[id] else {
            self.refuse_number_as_list(id, list, &kind);
            return kind;
        };
        // `{$a + $b}cs>=7` tests a total, or dice as if they were written out.
        if modifiers.is_empty() && self.starts_with(id, &['{']) {
            let of_stored = kind.sides.filter(|_| !self.is_dice_term(list)).map(|top| (1, top));
            return Kind { faces: kind.faces.or(of_stored), ..kind };
        }
        // `count [7, 11] $x` is a fair way to ask whether a number is one of several.
        if !matches!(tally.success, Some(Test::Among(_))) {
            self.refuse_number_as_list(id, list, &kind);
        }
        kind
    }

    pub(super) fn refuse_number_as_list(&mut self, verb: NodeId, list: NodeId, kind: &Kind) {
        if is_number(kind) {
            self.refuse(list, |this| this.number_is_no_list(verb, list));
        }
    }

    /// `size "hello"`
    pub(super) fn refuse_text_as_list(&mut self, text: NodeId, kind: &Kind) {
        if kind.is_text() && !self.is_implicit(text) {
            self.refuse(text, |this| {
                refusal(format!("`{}` is one text, and no list of letters", excerpt(this.text(text))))
                    .with_fix(
                        this.span(text),
                        format!("[{}]", this.text(text)),
                        "for a list of that one text",
                    )
            });
        }
    }

    pub(super) fn looped_over(&mut self, list: NodeId) -> Kind {
        let kind = self.node(list, Want::Whole);
        self.refuse_record_as_list(list, &kind);
        if is_number(&kind) {
            self.refuse(list, |this| {
                let (span, text) = (this.span(list), this.operand_text(list));
                refusal("this is one number, not a list or a range")
                    .with_fix(span, format!("1..{text}"), "for each up to it")
                    .with_fix(span, format!("[{text}]"), "for that one")
            });
        }
        kind
    }

    /// The topmost list of the stack, for a verb that was given none.
    pub(super) fn top_list(&mut self, id: NodeId) -> Kind {
        self.refuse_stack_beside_pool(id);
        let list = self.get(&Place::TopList);
        if list.shape == Shape::Never {
            return self.get(&Place::Top).into_variable();
        }
        if list.is_list() && self.get(&Place::AboveList).shape == Shape::One {
            self.refuse(id, |_| {
                refusal("the latest roll gave one number, and the latest list is an earlier one")
                    .with_help("`$_` is that number; `pop` removes it, so that verbs find the list again")
            });
        }
        list.into_variable()
    }

    /// `define hits(pool) count 6`, whose verb would take the caller's latest dice, and not those that were passed.
    fn refuse_stack_beside_pool(&mut self, verb: NodeId) {
        let program = self.frame.program.clone();
        if self.frame.depth == 0 || self.peek(&Place::TopList).1 == self.frame.depth {
            return;
        }
        let pool = program.parameters.iter().find(|it| self.get(&self.place_of(it.slot)).is_several_dice());
        // In `beats $attack` the verb already reads the parameter, so that is not its missing list.
        let is_unused =
            |name: &&Name| !self.text(verb).split(|c| !Name::is_letter(c)).any(|it| Name::new(it) == **name);
        if let Some(name) = pool.and_then(|it| program.slots[it.slot.index()].as_ref()).filter(is_unused) {
            self.refuse(verb, |this| {
                let error = refusal(format!(
                    "this verb has no list, and could take ${name} or the caller's latest dice"
                ));
                let error = this.with_list(error, verb, format!("${name}"), "for the parameter");
                this.with_list(error, verb, "$_".to_owned(), "for the latest result")
            });
        }
    }

    /// Whether a verb was given no list, and so takes one from the stack.
    pub(super) fn is_implicit(&self, list: NodeId) -> bool {
        matches!(self.bare_node(list), Node::Stack(StackOp::TopList))
    }

    /// The list that the verb `id` acts on.
    pub(super) fn list_of_verb(&self, id: NodeId) -> Option<NodeId> {
        match self.bare_node(id) {
            Node::Pool(Pool { source: PoolSource::Elements(lists), tally: None, .. }) => {
                lists.first().copied()
            }
            Node::Sequence(steps) => self.list_of_verb(*steps.last()?),
            _ => None,
        }
    }

    pub(super) fn takes_from_stack(&self, verb: NodeId) -> bool {
        self.frame.program.children(verb).first().is_some_and(|&list| self.is_implicit(list))
    }

    pub(super) fn list_text(&self, list: NodeId) -> &str {
        if self.is_implicit(list) { "$_" } else { self.text(list) }
    }

    /// Adds the fix that gives a verb another list.
    pub(super) fn with_list(
        &self,
        error: Error,
        list: NodeId,
        text: String,
        purpose: impl Into<String>,
    ) -> Error {
        match self.is_implicit(list) {
            true => error.with_fix(self.span(list), format!("{} {text}", self.text(list)), purpose),
            false => error.with_fix(self.span(list), text, purpose),
        }
    }
}

/// Whether it is one number, or may be a number that dice were added up to.
fn is_number(kind: &Kind) -> bool {
    !kind.is_list() && (kind.is_total || kind.shape == Shape::One && kind.types == Types::NUMBER)
}
