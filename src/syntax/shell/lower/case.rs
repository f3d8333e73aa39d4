//! `case` and `in`, and the tests that they share with modifiers and list verbs.

use std::cmp::Ordering;

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::ir::{Lookup, Node, NodeId, Pool, PoolSource, Tally, TallyUse, Written};
use crate::reply::Role;
use crate::source::Span;
use crate::syntax::shell::token::Token;
use crate::syntax::shell::tree::{Body, Id, Pattern, Range, Syntax, TextPart};
use crate::value::{Comparison, Test, UnaryOp};

type Arm = (Vec<Pattern>, Body);

impl Lowering<'_> {
    pub(super) fn case(
        &mut self,
        id: Id,
        subject: Id,
        arms: &[Arm],
        otherwise: Option<&Body>,
    ) -> Result<NodeId> {
        let rolled = self.value(subject)?;
        let mut lowered = Vec::with_capacity(arms.len());
        for (patterns, body) in arms {
            self.refuse_bounds_as_alternatives(patterns)?;
            let tests = patterns.iter().map(|&pattern| {
                if let Pattern::Test(_, target) = pattern {
                    self.refuse_dashed_range(target)?;
                }
                self.face_test(pattern, Self::bound_of_arm)
            });
            lowered.push((tests.collect::<Result<_>>()?, self.block(body, id)?));
        }
        let unmatched = self.otherwise(otherwise, id)?;
        let case = self.builder.case(rolled, lowered, unmatched, self.span(id));
        match &self.builder[case] {
            Node::Case { lookup, .. } if let Some(arm) = lookup.shadowed_arm() => {
                Err(self.shadowed(id, arms, arm, lookup))
            }
            _ => Ok(case),
        }
    }

    /// `when >= 7, <= 9`, which every number matches, since a comma means "or".
    fn refuse_bounds_as_alternatives(&self, patterns: &[Pattern]) -> Result<()> {
        let bound = |pattern: &Pattern, is_lower: bool| match *pattern {
            Pattern::Test(comparison, bound)
                if comparison.needs_order() && comparison.accepts(Ordering::Greater) == is_lower =>
            {
                let step = if comparison.accepts(Ordering::Equal) {
                    0
                } else if is_lower {
                    1
                } else {
                    -1
                };
                Some((bound, self.signed_integer(bound)? + step))
            }
            _ => None,
        };
        match [true, false].map(|is_lower| patterns.iter().find_map(|it| bound(it, is_lower))) {
            [Some((at, least)), Some((_, most))] if least <= most => {
                Err(self.ambiguity(at, "every number matches one of these tests").with_help(format!(
                    "a comma means \"or\"; for the numbers between, write `when {least}..{most}`"
                )))
            }
            _ => Ok(()),
        }
    }

    /// `X in …`, of which `value` is the X.
    pub(super) fn within_values(
        &mut self,
        id: Id,
        value: NodeId,
        is_negated: bool,
        among: Range,
    ) -> Result<NodeId> {
        self.refuse_dashed_range(among.from)?;
        if self.is_message(among.from) {
            let error = self.ambiguity(among.from, "`in` looks in a list or a range, and not in a text");
            return Err(
                error.with_help("texts are compared whole, with `==` or as in `$x in [\"red\", \"blue\"]`")
            );
        }
        if among.to.is_none() && self.signed_integer(among.from).is_some() {
            let error = self.ambiguity(among.from, "`in` looks in a list or a range, and this is one number");
            return Err(error.with_help("compare with `==`, and start a comment with `#`"));
        }
        self.say(if is_negated { " not in " } else { " in " });
        let span = self.span(id);
        if let Some(patterns) = self.patterns_in(among) {
            self.say_with(Role::Plain, |this| this.text(this.span(among.from).to(span)).into_owned());
            let tests = patterns
                .into_iter()
                .map(|it| self.face_test(it, Self::bound_of_arm))
                .collect::<Result<_>>()?;
            let [found, missed] = [!is_negated, is_negated].map(|truth| self.builder.constant(truth, span));
            let test = self.builder.case(value, vec![(tests, found)], missed, span);
            self.builder.note_written(test, Written::Within { value, list: None });
            return Ok(test);
        }
        // The value is rolled before the list, as they are written.
        let (mut steps, mut target) = (Vec::new(), value);
        if self.builder.as_constant(value).is_none() {
            let total = self.builder.add(Node::Unary(UnaryOp::Total, value), self.builder.span(value));
            let (slot, bind) = self.temporary(total);
            (steps, target) = (vec![bind], self.builder.add(Node::Local(slot), self.builder.span(value)));
        }
        let list = self.listed(among.from)?;
        let success = Some(Test::Compare(Comparison::Equal, target));
        let tally = Some(Tally { success, failure: None, usage: TallyUse::Count });
        let count = self.add(Node::Pool(Pool { tally, ..Pool::of(PoolSource::Elements(vec![list])) }), id);
        steps.push(self.add(Node::Unary(if is_negated { UnaryOp::Not } else { UnaryOp::IsTrue }, count), id));
        let test = self.add(Node::Sequence(steps), id);
        self.builder.note_written(test, Written::Within { value, list: Some(list) });
        Ok(test)
    }

    /// What follows `in` as the patterns of a `case`, if it is a range, or values that are written out.
    fn patterns_in(&self, among: Range) -> Option<Vec<Pattern>> {
        let written = |Range { from, to }| {
            let is_text =
                matches!(&self.tree[from], Syntax::Text(parts) if matches!(parts[..], [TextPart::Piece(_)]));
            match to {
                Some(to) => Some(Pattern::Range(from, to)),
                None => (is_text || self.signed_integer(from).is_some())
                    .then_some(Pattern::Test(Comparison::Equal, from)),
            }
        };
        match &self.tree[among.from] {
            Syntax::List(entries) if among.to.is_none() && !entries.is_empty() => {
                entries.iter().map(|entry| written(entry.range).filter(|_| entry.copies.is_none())).collect()
            }
            _ => Some(vec![written(among)?]),
        }
    }

    /// The error for the 20 of `when >= 10 … when 20`.
    fn shadowed(&self, id: Id, arms: &[Arm], arm: usize, lookup: &Lookup) -> Error {
        let first_value = |(patterns, _): &Arm| {
            let (Pattern::Test(_, first) | Pattern::Range(first, _)) = patterns[0];
            first
        };
        // From its `when` to the end of its body.
        let span_of = |arm: &Arm| {
            let before =
                self.parsed.tokens_in(Span::new(self.span(id).start(), self.span(first_value(arm)).start()));
            let when = before.iter().rfind(|it| it.token == Token::When)?;
            Some(when.span.to(self.span(*arm.1.last()?)))
        };
        let value = first_value(&arms[arm]);
        let error = self.ambiguity(value, "this branch is never taken, since an earlier one matches first");
        let earlier = self
            .signed_integer(value)
            .map(|number| lookup.arm(&(number as i64).into()))
            .filter(|&earlier| earlier < arm);
        let moved = earlier.and_then(|earlier| {
            span_of(&arms[earlier]).zip(span_of(&arms[arm])).zip(span_of(&arms[arm - 1]))
        });
        match moved.filter(|_| earlier.is_some_and(|earlier| !is_one_value(&arms[earlier].0))) {
            Some(((earlier, own), before)) => {
                let edits = [
                    (earlier, format!("{} {}", self.text(own), self.text(earlier))),
                    (Span::new(before.end(), own.end()), String::new()),
                ];
                error.with_fix(self.span(id), self.source.edited(self.span(id), edits), "")
            }
            None => error
                .with_help("put it before that one, or leave it out; the first `when` that matches is taken"),
        }
    }

    fn test(
        &mut self,
        pattern: Pattern,
        mut lower: impl FnMut(&mut Self, Id) -> Result<NodeId>,
    ) -> Result<Test<NodeId>> {
        Ok(match pattern {
            Pattern::Test(comparison, target) => Test::Compare(comparison, lower(self, target)?),
            Pattern::Range(low, high) => Test::Between(lower(self, low)?, lower(self, high)?),
        })
    }

    /// A test in which a range that is written downward is turned round, since it would match nothing.
    pub(super) fn face_test(
        &mut self,
        pattern: Pattern,
        lower: impl FnMut(&mut Self, Id) -> Result<NodeId>,
    ) -> Result<Test<NodeId>> {
        match pattern {
            Pattern::Range(low, high)
                if self.signed_integer(low).zip(self.signed_integer(high)).is_some_and(|(a, b)| a > b) =>
            {
                self.test(Pattern::Range(high, low), lower)
            }
            _ => self.test(pattern, lower),
        }
    }

    fn bound_of_arm(&mut self, bound: Id) -> Result<NodeId> {
        // Printed tables write `00` for the 100 of a d%, which as 0 would quietly never match.
        if self.text_of(bound) == "00" {
            let error = Error::new(Code::Ambiguous, "`00` could be 100 or 0");
            return Err(self.blame(bound, error.with_fix(self.span(bound), "100", "for the top of a d%")));
        }
        self.value(bound)
    }

    pub(super) fn signed_integer(&self, id: Id) -> Option<i128> {
        match self.tree[id] {
            Syntax::Unary(UnaryOp::Negate, operand) => {
                self.written_integer(operand).map(|it| -i128::from(it))
            }
            _ => self.written_integer(id).map(i128::from),
        }
    }
}

/// An arm for a single value cannot be mended by putting the later arm first, since it would then be the dead one.
fn is_one_value(patterns: &[Pattern]) -> bool {
    matches!(patterns, [Pattern::Test(Comparison::Equal, _)])
}
