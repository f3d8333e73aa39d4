//! `+` where one side may be a text.

use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, refusal};
use crate::error::Error;
use crate::ir::{Node, NodeId};
use crate::name::Name;
use crate::pool::Measure;
use crate::source::Span;
use crate::spelling::Spelling;
use crate::value::{UnaryOp, Value};

impl Checker<'_> {
    /// One side of a `+` where that side or the `other` may be a text.
    pub(super) fn add_to_text(&mut self, id: NodeId, operand: &mut NodeId, kind: &mut Kind, other: &Kind) {
        let is_hand = kind.shape == Shape::HAND && kind.types == Types::NUMBER;
        if kind.is_sequence && kind.is_several_dice() && other.is_text() {
            self.refuse(*operand, |this| {
                let (span, list) = (this.span(*operand), this.text(*operand));
                refusal(format!("a text could show the total of `{list}`, or each of its dice"))
                    .with_fix(span, format!("sum {list}"), "for the total")
                    .with_fix(span, format!("sort {list}"), "for the dice")
            });
        } else if (kind.stands_for_elements() || is_hand || kind.is_sequence) && other.is_text() {
            self.refuse_word_after_list(id, *operand);
            *operand = self.add(Node::Measure(Measure::Text, *operand), *operand);
            *kind = Kind { is_rolled: kind.is_rolled, ..Kind::one(Types::TEXT) };
        } else if kind.is_list()
            && kind.size != Some(1)
            && kind.is_rolled
            && kind.types == Types::TEXT
            && other.is_numeric()
        {
            self.refuse(*operand, |_| {
                refusal("a number cannot be added to a list of texts")
                    .with_help("to put both in one text, write them as in `\"{{draw 2 .names}} {{1d4}}\"`")
            });
        } else if other.is_numeric()
            && kind.stored.as_ref().and_then(Value::as_text).is_some_and(is_roll_or_number)
        {
            self.refuse(*operand, |this| {
                refusal(format!(
                    "`{}` is a text, so this would only put the two side by side",
                    this.text(*operand)
                ))
                .with_help(
                    "a number has no quotes, and a roll gets its name from `define`, as in `define die 1d8`",
                )
            });
        } else if kind.is_result && other.is_numeric() && kind.is_text() {
            let (text, is_table) = (*operand, self.is_table_call(*operand));
            self.refuse(text, |this| this.text_is_added_to(id, text, is_table));
        } else if (kind.is_result || kind.is_rolled && other.is_numeric())
            && kind.types == Types::TEXT | Types::NUMBER
            && (other.is_numeric() || other.is_result && other.types == kind.types)
        {
            // Only the roll can tell, and then a text fails as a number.
            *operand = self.add(Node::Unary(UnaryOp::Plus, *operand), *operand);
            kind.types = Types::NUMBER;
        }
    }

    /// `"Damage: " + 1d6 + 2`, which would write the 2 after the roll's digits.
    pub(super) fn refuse_digits_run_together(&mut self, first: NodeId, second: NodeId) {
        let is_sum = self.slice(Span::new(self.span(first).end(), self.span(second).start())).trim() == "+";
        if is_sum {
            self.refuse(second, |this| {
                let span = this.span(first).to(this.span(second));
                refusal("after a text, this `+` would put the digits side by side")
                    .with_fix(span, format!("({})", this.slice(span)), "to add them")
                    .with_fix(
                        span,
                        format!("\"{{{{{}}}}}{{{{{}}}}}\"", this.text(first), this.text(second)),
                        "for the digits",
                    )
            });
        }
    }

    /// `$bag + "sword"`
    fn refuse_word_after_list(&mut self, id: NodeId, list: NodeId) {
        let [first, word] = self.frame.program.children(id)[..] else { return };
        if first == list
            && matches!(self.literal(word), Some(Value::Text(text)) if text.starts_with(char::is_alphanumeric))
        {
            self.refuse(id, |this| {
                let (span, list, word) = (this.span(id), this.text(list), this.text(word));
                refusal("this `+` could lengthen the list, or make a text of it")
                    .with_fix(span, format!("append {list} {word}"), "for a list")
                    .with_fix(span, format!("\"{{{{{list}}}}}\" + {word}"), "for a text")
            });
        }
    }

    /// `.dnd.death_save + 1d4`
    fn text_is_added_to(&self, id: NodeId, text: NodeId, is_table: bool) -> Error {
        let mut error =
            refusal(format!("`{}` gives a text, which a number cannot be added to", self.text(text)));
        let others: Vec<_> =
            self.frame.program.children(id).into_iter().filter(|&other| other != text).collect();
        if let (&[amount], true) = (&*others, is_table) {
            let modified = format!("{} + {}", self.text(text), self.operand_text(amount));
            error = error.with_fix(self.span(id), modified, "to add it to the table's roll");
        } else if let ([amount], Node::Call(callee, arguments)) = (&*others, self.bare_node(text))
            && let Some(parameter) = self.first_parameter_of(callee)
        {
            let (span, amount) = (self.span(id), self.text(*amount));
            let is_modifier = |name: &&Name| ["bonus", "modifier"].contains(&name.key());
            let names = self.checked_program(callee).map_or(&[][..], |it| &it.slots[..it.parameters.len()]);
            let modifier = names.iter().flatten().skip(arguments.len()).find(is_modifier);
            match arguments.first() {
                Some(_) if let Some(name) = modifier => {
                    let call = self.text(self.bare(text)).strip_suffix(')').unwrap_or_default();
                    error =
                        error.with_fix(span, format!("{call}, {name}: {amount})"), "to add it to the roll")
                }
                None => {
                    error = error.with_fix(
                        span,
                        format!("{}({amount})", self.text(text)),
                        format!("to pass it as `{parameter}`"),
                    )
                }
                Some(&first) if !matches!(self.frame.program[first], Node::Named(..)) => {
                    let sum = [(self.span(first), format!("{} + {amount}", self.text(first)))];
                    error = error.with_fix(
                        span,
                        self.text_with(self.span(text), sum),
                        format!("to add it to `{parameter}`"),
                    );
                }
                Some(_) => {}
            }
        }
        let quoted = [(self.span(text), format!("\"{{{{{}}}}} \"", self.text(text)))];
        error.with_fix(self.span(id), self.text_with(self.span(id), quoted), "to join them into one text")
    }
}

fn is_roll_or_number(text: &str) -> bool {
    !text.contains(' ') && (Spelling::PLAIN.starts_dice(text) || text.parse::<i64>().is_ok())
}
