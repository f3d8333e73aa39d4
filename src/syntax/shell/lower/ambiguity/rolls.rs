//! What could be one roll or two, or could change the roll beside it.

use super::{Joint, Lowering};
use crate::error::{Code, Error, Result, excerpt};
use crate::syntax::clean;
use crate::syntax::shell::scanner::starts_dice;
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::tree::{Id, Syntax, Term};
use crate::value::{BinaryOp, End};

impl Lowering<'_> {
    /// `$san -= 1/1d6`, as books give one loss for a success and another for a failure.
    pub(crate) fn refuse_two_amounts(&self, amount: Id) -> Result<()> {
        if let Syntax::Chain(first, links) = &self.tree[amount]
            && let [(BinaryOp::Divide, second)] = links[..]
            && matches!(self.tree[second], Syntax::Term(_))
            && let Some(joint) = self.joint(amount, *first, BinaryOp::Divide, second).filter(Joint::is_tight)
        {
            let (first, second) = (self.text_of(*first), self.text_of(second));
            return Err(self
                .ambiguity(amount, "this could be two amounts, or a division")
                .with_fix(joint.whole, format!("{first} / {second}"), "to divide")
                .with_help(format!(
                    "a test chooses between two, as in `if 1d100 <= $san then {first} else {second} end`"
                )));
        }
        Ok(())
    }

    /// `r 4d6 d1` and `r 4d6kh 3`
    pub(crate) fn refuse_spaced_modifier(&self, rolls: &[Id]) -> Result<()> {
        for pair in rolls.windows(2) {
            let die = if let Syntax::Chain(first, _) = self.tree[pair[1]] { first } else { pair[1] };
            if let (Syntax::Term(dice), Syntax::Integer(number)) = (&self.tree[pair[0]], &self.tree[die])
                && dice.suffixes.last().is_some_and(|it| {
                    it.test.is_some() && self.text(it.span).eq_ignore_ascii_case(it.modifier.spelling)
                })
            {
                let (span, dice) = (self.span_from(pair[0], die), self.text_of(pair[0]));
                return Err(self
                    .ambiguity(die, "this could be the modifier's number, or a bonus")
                    .with_fix(span, format!("{dice}{number}"), "for the modifier")
                    .with_fix(span, format!("{dice} + {number}"), "to add it"));
            }
            if let (Syntax::Term(dice), Syntax::Term(next @ Term { count: None, .. })) =
                (&self.tree[pair[0]], &self.tree[die])
                && let Some(((count, _), (_, dropped))) = self.written_dice(dice).zip(self.written_dice(next))
                && dropped < count
            {
                let (span, dice, die_text) =
                    (self.span_from(pair[0], die), self.text_of(pair[0]), self.text_of(die));
                return Err(self
                    .ambiguity(die, "this could drop dice, or be a roll of its own")
                    .with_fix(span, format!("{dice}dl{}", &die_text[1..]), "to drop the lowest")
                    .with_fix(span, format!("{dice} 1{die_text}"), "for two rolls"));
            }
        }
        Ok(())
    }

    /// A line of a block that starts with `+`, which would be a statement of its own.
    pub(crate) fn refuse_continued_lines(&self, body: &[Id]) -> Result<()> {
        for pair in body.windows(2) {
            let [before, line] = [pair[0], pair[1]].map(|id| self.span(id));
            if self.parsed.tokens_in(line).first().is_some_and(|first| first.token == Token::Plus) {
                let joined = format!("{} {}", self.text(before), self.text(line));
                return Err(self
                    .ambiguity(pair[1], "a line that starts with `+` does not go on with the one before")
                    .with_fix(before.to(line), joined, "")
                    .with_help("or end the line before with the `+`"));
            }
        }
        Ok(())
    }

    /// `r 1d20+5 (adv)`, where the word would be a second roll.
    pub(crate) fn refuse_edge_as_aside(&self, rolls: &[Id]) -> Result<()> {
        for &roll in &rolls[1..] {
            if let Syntax::Parenthesized(inner) = self.tree[roll]
                && let [Spanned { token: Token::Edge(kept), span: word, .. }] =
                    *self.parsed.tokens_in(self.span(inner))
            {
                return Err(self
                    .ambiguity(roll, "this could change the roll before it, or be a roll of its own")
                    .with_fix(self.span(roll), self.text(word), "for the roll before it")
                    .with_fix(
                        self.span(roll),
                        if kept == End::Highest { "2d20kh1" } else { "2d20kl1" },
                        "for another roll",
                    ));
            }
        }
        Ok(())
    }

    /// `6 # 4d6`
    pub(crate) fn refuse_spaced_repeat(&self, id: Id) -> Result<()> {
        let count = if let Syntax::Roll(inner) = self.tree[id] { inner } else { id };
        let (Syntax::Integer(times), Some(after)) =
            (&self.tree[count], self.parsed.comment_after(self.span(id), self.source))
        else {
            return Ok(());
        };
        if !starts_dice(&clean(after.text)) {
            return Ok(());
        }
        let error = Error::new(Code::Ambiguous, "after a space, `#` starts a comment");
        Err(error
            .with_fix(
                self.span(count).to(after.span),
                format!("{times}#{}", after.text),
                "to repeat the roll",
            )
            .at(self.source, after.span))
    }

    /// As an argument `dis` would be a roll of 2d20, which is never what is meant.
    pub(crate) fn refuse_edge_as_argument(&self, call: Id, argument: Id) -> Result<()> {
        let (Syntax::Call(name, arguments), [only]) =
            (&self.tree[call], self.parsed.tokens_in(self.span(argument)))
        else {
            return Ok(());
        };
        let Token::Edge(kept) = only.token else { return Ok(()) };
        let others = arguments.iter().filter(|&&(_, other)| other != argument).map(|&(name, other)| {
            let span = self.span(other);
            self.text(name.unwrap_or(span).to(span))
        });
        let others = others.collect::<Vec<_>>().join(", ");
        let others = if others.is_empty() { others } else { format!("({})", excerpt(&others)) };
        let word = self.text(only.span);
        let dice = if kept == End::Highest { "2d20a" } else { "2d20d" };
        let error =
            Error::new(Code::Ambiguous, format!("`{word}` is no argument: it goes after the whole roll"));
        let error = error
            .with_fix(self.span(call), format!("{}{others} {word}", self.text(*name)), "")
            .with_fix(only.span, dice, "to pass that roll as a number");
        Err(self.blame(argument, error))
    }
}
