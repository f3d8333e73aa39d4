//! Spellings that are hardly ever meant as they read, but that stored procedures may rely on.
//!
//! They keep their meaning, and leave a note for `traps` to give. Spellings that are refused are in `slips`.

use super::Lowering;
use crate::source::Span;
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::tree::{First, Id, ListVerb, Pattern, Syntax};
use crate::value::{BinaryOp, Comparison};

impl Lowering<'_> {
    fn doubt(&mut self, id: Id, reading: String, help: &str) {
        self.builder.doubt(self.tree.span(id), format!("{reading}; {help}"));
    }

    /// The ends of `1-3`, if it has no spaces and runs upward as a printed range does.
    fn printed_range(&self, id: Id) -> Option<(i64, i64)> {
        self.numbers_joined_by(BinaryOp::Subtract, id)
            .filter(|(low, high)| low < high && !self.text_of(id).contains(' '))
    }

    /// The face of `count 5`, a verb that is left to find its list on the stack.
    fn lone_face(&self, id: Id) -> Option<i64> {
        match self.tree[id] {
            Syntax::ListVerb(
                ListVerb { first: First::Test(Pattern::Test(Comparison::Equal, face)), .. },
                None,
            ) => self.written_integer(face),
            _ => None,
        }
    }

    fn doubt_subtraction(&mut self, id: Id, (low, high): (i64, i64), help: &str) {
        self.doubt(id, format!("the dash of `{low}-{high}` subtracts"), help);
    }

    /// `[1-6]`
    pub(super) fn doubt_dashed_entry(&mut self, entry: Id) {
        if let Some((low, high)) = self.printed_range(entry) {
            self.doubt_subtraction(entry, (low, high), &format!("write a range as `{low}..{high}`"));
        }
    }

    /// `2d6 = 7-9`
    pub(super) fn doubt_equal_to_range(&mut self, left: Id, comparison: Comparison, right: Id) {
        if comparison == Comparison::Equal
            && let Some((low, high)) = self.printed_range(right)
            && self.has_dice(left)
        {
            let help =
                format!("write `case {} when {low}..{high} then true else false end`", self.quoted(left));
            self.doubt_subtraction(right, (low, high), &help);
        }
    }

    /// `reroll 1-2`, which rerolls the ones and takes 2 off the sum.
    pub(super) fn doubt_dashed_faces(&mut self, verb: Id, links: &[(BinaryOp, Id)]) {
        if let Some(&(BinaryOp::Subtract, second)) = links.first()
            && let Some((low, high)) = self.lone_face(verb).zip(self.written_integer(second))
            && low < high
            && self.tree.span(verb).end() + 1 == self.tree.span(second).start()
        {
            self.doubt_subtraction(second, (low, high), &format!("write a range as `{low}..{high}`"));
        }
    }

    /// `count 5+ 6d6`, which counts the fives of an earlier list and adds 6d6.
    pub(super) fn doubt_open_ended_face(&mut self, chain: Id, operand: Id) {
        let start = self.tree.span(operand).start();
        let &[.., verb, Spanned { token: Token::Integer(face), span }, sign] =
            self.parsed.tokens_in(Span::new(self.tree.span(chain).start(), start))
        else {
            return;
        };
        let (test, more) = match sign.token {
            _ if verb.token != Token::TestVerb || span.end() != sign.span.start() => return,
            Token::Plus => (format!("above {}", face - 1), "more"),
            Token::Minus => (format!("below {}", face.saturating_add(1)), "less"),
            _ => return,
        };
        let is_list = if sign.span.end() < start {
            self.has_dice(operand) || self.has_token(operand, |token| token == Token::Variable)
        } else {
            self.uncounted_term(operand).and_then(|term| self.written_integer(term.count?)) > Some(1)
        };
        if is_list {
            let (name, sign, list) = (self.text(verb.span), self.text(sign.span), self.quoted(operand));
            let note = format!(
                "`{name} {face}` takes an earlier list, and the `{sign}` is arithmetic; for {face} or {more}, write `{name} {test} {list}`"
            );
            self.builder.doubt(verb.span, note);
        }
    }

    /// `reroll lowest 1 3d6`, which looks for that face in an earlier list.
    pub(super) fn doubt_selection_as_test(&mut self, id: Id, name: &str, first: First, list: Option<Id>) {
        let (First::Test(test), None) = (first, list) else { return };
        let Some(chosen) = self.selection_as_test(test) else { return };
        let help = match (name, chosen.list) {
            ("reroll", Some(list)) if let Some(fresh) = self.fresh_dice(list, &chosen.count) => {
                format!("to roll those dice again, write `append {} {fresh}`", self.without(&chosen))
            }
            ("reroll", Some(_)) => {
                format!(
                    "to roll those dice again, put new ones in their place, as in `append ({}) 1d6`",
                    self.without(&chosen)
                )
            }
            ("count", Some(list)) if self.has_dice(list) => {
                format!("put a test first, as in `count 6 {}`", self.only(&chosen))
            }
            _ => return,
        };
        self.doubt(
            id,
            format!("`{name}` takes the {} as a face to look for in an earlier list", chosen.end),
            &help,
        );
    }

    /// `2d6 = 7 or 11`, `count 5 or 6` and `1d20 and 2d6`. Any number but 0 is true, so these hardly test anything.
    pub(super) fn doubt_numbers_as_conditions(&mut self, operands: &[Id]) {
        let first = operands[0];
        if !matches!(self.tree[first], Syntax::Parenthesized(_))
            && self.totals(first).is_some_and(|(least, _)| least > 0)
            && self.has_dice(first)
        {
            self.doubt(
                first,
                format!("as a condition, `{}` is always true", self.quoted(first)),
                "compare it, as in `1d6 >= 4`, or join rolls with `+`, `;` or, after `odds`, `vs`",
            );
        }
        operands.windows(2).for_each(|pair| self.doubt_uncompared(pair[0], pair[1]));
    }

    /// A written value straight after `and` or `or`, and after a test of another value.
    fn doubt_uncompared(&mut self, first: Id, second: Id) {
        if self.signed_integer(second).is_none() && !matches!(self.tree[second], Syntax::Text(_)) {
            return;
        }
        let other = self.quoted(second);
        let help = match self.tree[first] {
            Syntax::Compare(roll, Comparison::Equal, value) => format!(
                "to test one roll for both, write `case {} when {}, {other} then true else false end`",
                self.quoted(roll),
                self.quoted(value)
            ),
            Syntax::Compare(roll, Comparison::Unequal, value) => format!(
                "to test one roll for neither, write `case {} when {}, {other} then false else true end`",
                self.quoted(roll),
                self.quoted(value)
            ),
            Syntax::Logic { ref operands, .. } if let [.., last] = operands[..] => {
                return self.doubt_uncompared(last, second);
            }
            _ if let Some(face) = self.lone_face(first) => {
                format!("several faces go in brackets: `[{face}, {other}]`")
            }
            _ => return,
        };
        self.doubt(second, format!("nothing is compared with `{other}`"), &help);
    }

    /// `reroll 1 2` and `count 5d6 6`, which act on the last number; `highest 3d6`, which rolls how
    /// many of an earlier list to keep.
    pub(super) fn doubt_misplaced_dice(&mut self, name: &str, first: First, list: Option<Id>) {
        let (operand, role) = match (name, first) {
            ("count" | "reroll", First::Test(Pattern::Test(Comparison::Equal, face))) => {
                (face, "the face to look for")
            }
            ("highest" | "lowest", First::Operand(count)) => (count, "the number to keep"),
            _ => return,
        };
        let number = list.and_then(|list| self.written_integer(list));
        let count = self.uncounted_term(operand).and_then(|term| self.written_integer(term.count?));
        if count.is_some_and(|count| count > 1) && (list.is_none() || number.is_some()) {
            let dice = self.quoted(self.tree.bare(operand));
            let number = number.unwrap_or(1);
            let help = format!("to act on those dice, put them last: `{name} {number} {dice}`");
            self.doubt(operand, format!("`{name}` takes `{dice}` as {role}"), &help);
        } else if let (Some(list), First::Test(_), Some((face, other))) =
            (list, first, self.written_integer(operand).zip(number))
        {
            let help = format!("several faces go in brackets: `{name} [{face}, {other}]`");
            self.doubt(list, format!("`{other}` stands where the dice go"), &help);
        }
    }

    /// `r adv 1d20+5`, which is two rolls.
    pub(super) fn doubt_edge_as_roll(&mut self, rolls: &[Id]) {
        let is_edge = |id| {
            matches!(
                self.parsed.tokens_in(self.tree.span(self.tree.bare(id))),
                [Spanned { token: Token::Edge(_), .. }]
            )
        };
        let (edges, others): (Vec<Id>, Vec<Id>) = rolls.iter().partition(|&&id| is_edge(id));
        if let ([edge], [roll]) = (&*edges, &*others)
            && self.text_of(*roll).to_lowercase().contains("d20")
        {
            let word = self.quoted(self.tree.bare(*edge));
            let help = format!("for one roll, write `{} {word}`", self.quoted(*roll));
            self.doubt(*edge, format!("`{word}` is a roll of its own here"), &help);
        }
    }

    /// AnyDice's `d{1, 2, 3}`, which is a d6 here.
    pub(super) fn doubt_braced_faces(&mut self, sides: Id) {
        if matches!(&self.tree[sides], Syntax::Group(entries, _) if entries.len() > 1)
            && !self.has_dice(sides)
        {
            let help =
                format!("faces go in square brackets: `d[{}]`", self.quoted(sides).trim_matches(['{', '}']));
            self.doubt(sides, "braces after `d` add up to the number of sides".to_owned(), &help);
        }
    }

    /// `when [1, 2]`, which matches 3.
    pub(super) fn doubt_list_as_pattern(&mut self, pattern: Id) {
        if let Syntax::List(entries) = &self.tree[pattern]
            && !matches!(entries[..], [only] if only.single().is_some())
        {
            let help = format!("write `when {}`", self.quoted(pattern).trim_matches(['[', ']']));
            self.doubt(pattern, "a list after `when` counts as its sum".to_owned(), &help);
        }
    }
}
