//! Square brackets, which may hold a list, a position, a label or the test of a modifier.

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::source::Span;
use crate::syntax::shell::modifiers;
use crate::syntax::shell::token::Token;
use crate::syntax::shell::tree::{Id, Suffix, Syntax};
use crate::value::BinaryOp;

impl Lowering<'_> {
    /// `[1-6]`, and `["hit" x 3]`, whose `x` would multiply.
    pub(crate) fn refuse_unclear_entry(&self, entry: Id) -> Result<()> {
        if let Syntax::Chain(value, links) = &self.tree[entry]
            && let [(BinaryOp::Multiply, copies)] = links[..]
            && matches!(self.tree[*value], Syntax::Integer(_) | Syntax::Text(_))
            && self.written_integer(copies).is_some()
            && self.joint(entry, *value, BinaryOp::Multiply, copies).is_some_and(|it| self.is_cross(&it))
        {
            let copied = format!("{}: {}", self.text_of(*value), self.text_of(copies));
            return Err(self
                .ambiguity(entry, "this `x` could give copies, or multiply")
                .with_fix(self.span(entry), copied, format!("for {} copies", self.text_of(copies)))
                .with_help("`*` multiplies"));
        }
        if self.is_printed_range(entry) { self.refuse_dashed_range(entry) } else { Ok(()) }
    }

    /// `2d$sides[1]` and `4d6![6]`, whose bracket may belong to the end of the term.
    pub(crate) fn refuse_bracket_of_term(&self, id: Id, list: Id, bracket: Span) -> Result<()> {
        if !matches!(self.tree[list], Syntax::Term(_)) {
            return Ok(());
        }
        let (span, dice, bracket_text) = (self.span(id), self.text_of(list), self.text(bracket));
        let last = self.parsed.tokens_in(self.span(list)).last().map(|it| it.token);
        let error = if self.lacks_test(list) {
            let test = format!("{dice}{}", bracket_text.trim_matches(['[', ']']).replace('-', ".."));
            Error::new(Code::Ambiguous, "this could be the modifier's test, or a position").with_fix(
                span,
                test,
                "for the test",
            )
        } else if last == Some(Token::Variable) {
            Error::new(Code::Ambiguous, "this could index the variable or the dice")
                .with_help("for the variable, use parentheses as in `2d($sides[1])`")
        } else {
            return Ok(());
        };
        Err(error
            .with_fix(span, format!("({dice}){bracket_text}"), "for a position among the dice")
            .at(self.source, bracket))
    }

    /// Whether `id` is a term that ends in a modifier which could have a test, and has none.
    pub(super) fn lacks_test(&self, id: Id) -> bool {
        let Syntax::Term(term) = &self.tree[id] else { return false };
        let is_bare = |it: &Suffix| self.text(it.span).eq_ignore_ascii_case(it.modifier.spelling);
        term.suffixes.last().is_some_and(|it| it.modifier.can_take_test() && is_bare(it))
    }

    /// `4d6r[<3]`
    pub(crate) fn refuse_test_as_label(&self, labelled: Id, label: Span) -> Result<()> {
        let text = self.text(label).to_lowercase();
        let first = text[1..].split_whitespace().next().unwrap_or_default();
        let is_test = first.starts_with(['<', '>', '='])
            || text.contains(',')
            || first.trim_end_matches(['+', ']']).parse::<i64>().is_ok()
            || ["above", "below"].contains(&first);
        if is_test && self.lacks_test(labelled) {
            let error = Error::new(Code::Ambiguous, "this would be a label, and not the modifier's test");
            return Err(error
                .with_help("a test touches its modifier, as in `4d6r<3`, `4d6!>=5` or `4d6r[1, 2]`")
                .at(self.source, label));
        }
        Ok(())
    }

    /// The `[1, 3]` of `$list[1, 3]` would be a label on the sum.
    pub(crate) fn refuse_several_positions(&self, label: Span) -> Result<()> {
        if modifiers::starts_faces(&self.text(label)) {
            let error = Error::new(Code::Ambiguous, "several numbers in brackets would only be a label here");
            let help = "positions are a range, as in `$p[1..2]`, or a list of them, as in `[$p[1], $p[3]]`";
            return Err(error.with_help(help).at(self.source, label));
        }
        Ok(())
    }
}
