//! A test that touches its dice, where it is unclear what is tested or where the target ends.

use super::{Joint, Lowering};
use crate::error::Result;
use crate::source::Span;
use crate::syntax::shell::modifiers::Form;
use crate::syntax::shell::tree::{Id, Pattern, Sides, Suffix, Syntax, Term};
use crate::value::{BinaryOp, Comparison};

impl Lowering<'_> {
    /// `2d6r1-2`, `6d6cs>=$target+1` and `1d20cs>19+7`
    pub(super) fn refuse_sum_after_test(&self, term: &Term, joint: &Joint) -> Result<()> {
        let Some(&Suffix { modifier, test: Some(Pattern::Test(comparison, target)), span }) =
            term.suffixes.last()
        else {
            return Ok(());
        };
        let (whole, both) = (joint.whole, self.span_from(target, joint.right));
        let spaced = self.text_with(whole, joint.sign, &format!(" {} ", self.text(joint.sign)));
        let touches = joint.is_tight() && matches!(modifier.form, Form::Tested(..));
        if modifier.is_count() && self.written_sides(term) == Some(20) && self.kept_count(term) == Some(1) {
            let counted =
                self.text_with(whole, self.span(joint.left), &format!("({})", self.text_of(joint.left)));
            let counts =
                term.suffixes.iter().find(|it| it.modifier.is_count()).map_or(span, |it| it.span.to(span));
            return Err(self
                .ambiguity(joint.left, "here `cs` and `cf` count dice, where other tools mark a critical")
                .with_fix(whole, self.text_with(whole, counts, ""), "for the roll")
                .with_fix(whole, counted, "to count"));
        }
        let is_name = |id: Id| matches!(self.tree[id], Syntax::Variable | Syntax::Statistic);
        match (&self.tree[target], self.written_integer(joint.right)) {
            (&Syntax::Integer(low), Some(high))
                if touches
                    && joint.operator == BinaryOp::Subtract
                    && comparison == Comparison::Equal
                    && low < high =>
            {
                Err(self
                    .range_or_subtraction(joint.right)
                    .with_fix(whole, self.text_with(whole, both, &format!("{low}..{high}")), "for the range")
                    .with_fix(whole, spaced, "to subtract"))
            }
            _ if touches && (is_name(target) || modifier.is_count() && is_name(joint.right)) => Err(self
                .ambiguity(joint.right, "this could change the target, or the result")
                .with_fix(
                    whole,
                    self.text_with(whole, both, &format!("({})", self.text(both))),
                    "for the target",
                )
                .with_fix(whole, spaced, "for the result")),
            _ => Ok(()),
        }
    }

    /// `10d10>=8` and `{1d20, 1d20}>=15`, in which other tools count the dice or the entries that pass.
    pub(super) fn refuse_test_of_pool(&self, comparison: Comparison, joint: &Joint) -> Result<()> {
        let target = if let Syntax::Chain(first, _) = self.tree[joint.right] { first } else { joint.right };
        let is_pool = match &self.tree[joint.left] {
            Syntax::Term(term) => self.may_test_each_die(term, target),
            Syntax::Group(entries, suffixes) => entries.len() > 1 && suffixes.is_empty(),
            _ => false,
        };
        if !is_pool || !(joint.touches_left || joint.touches_right) || comparison == Comparison::Unequal {
            return Ok(());
        }
        let (dice, sign, bound) = (self.text_of(joint.left), comparison.symbol(), self.text_of(target));
        let rest = self.text(Span::new(self.span(target).end(), joint.whole.end()));
        let counted = match (self.written_integer(target), rest.trim_start()) {
            (Some(_), _) => format!("{bound}{rest}"),
            (_, "") if bound.starts_with(['$', '(']) => bound.to_string(),
            _ => format!("({bound}{rest})"),
        };
        let (cause, pool, purpose) = match &self.tree[joint.left] {
            Syntax::Group(entries, _) => {
                let totals = Vec::from_iter(entries.iter().map(|&entry| match self.uncounted_term(entry) {
                    Some(term) if !matches!(self.written_dice(term), Some((1, _))) => {
                        format!("sum {}", self.text_of(entry))
                    }
                    _ => self.text_of(entry).into_owned(),
                }));
                (
                    "this could test each entry, or their total",
                    format!("{{{}}}", totals.join(", ")),
                    "to count the entries that pass",
                )
            }
            _ => {
                ("this could test each die, or their total", dice.to_string(), "to count the dice that pass")
            }
        };
        Err(self
            .ambiguity(joint.left, cause)
            .with_fix(joint.whole, format!("{pool}cs{}{counted}", sign.trim_start_matches("==")), purpose)
            .with_fix(joint.whole, format!("{dice} {sign} {bound}{rest}"), "to test the total"))
    }

    /// `2d6ro < 3`, whose test would not be the reroll's.
    pub(super) fn refuse_spaced_test_of_reroll(&self, comparison: Comparison, joint: &Joint) -> Result<()> {
        let Syntax::Term(term) = &self.tree[joint.left] else { return Ok(()) };
        let is_reroll = term.suffixes.last().is_some_and(|it| it.modifier.spelling.starts_with('r'));
        let target = if let Syntax::Chain(first, _) = self.tree[joint.right] { first } else { joint.right };
        let is_face = self
            .written_integer(target)
            .zip(self.written_sides(term))
            .is_some_and(|(face, sides)| face < sides);
        // It is the low faces that are rerolled, so `1d20ro >= 15` is a check.
        let is_for_low_faces =
            matches!(comparison, Comparison::Less | Comparison::AtMost | Comparison::Equal);
        if !(is_reroll && is_face && is_for_low_faces && self.lacks_test(joint.left)) {
            return Ok(());
        }
        let (dice, sign) = (self.text_of(joint.left), comparison.symbol().trim_start_matches("=="));
        Err(self
            .ambiguity(joint.left, "this could say which dice to reroll, or test their total")
            .with_fix(
                self.span_from(joint.left, target),
                format!("{dice}{sign}{}", self.text_of(target)),
                "for the reroll",
            )
            .with_fix(self.span(joint.left), format!("({dice})"), "to test the total"))
    }

    fn written_sides(&self, term: &Term) -> Option<i64> {
        if let Sides::Numbered(sides) = term.sides { self.written_integer(sides) } else { None }
    }

    /// How many dice a term has after its keeps and drops, if its text shows that.
    fn kept_count(&self, term: &Term) -> Option<i64> {
        term.suffixes.iter().fold(self.written_count(term), |count, suffix| {
            let number = match suffix.test {
                Some(Pattern::Test(_, number)) => self.written_integer(number),
                _ => None,
            };
            match suffix.modifier.spelling {
                "k" | "kh" | "kl" => number,
                "d" | "dh" | "dl" => count.map(|count| count.saturating_sub(number.unwrap_or(1))),
                _ => count,
            }
        })
    }

    /// Two dice are most often added, unless they are d20s. So are three, unless their target fits one of them.
    fn may_test_each_die(&self, term: &Term, target: Id) -> bool {
        if term.suffixes.iter().any(|it| it.modifier.is_count() || it.modifier.spelling == "a") {
            return false;
        }
        let count = self.kept_count(term);
        match (self.written_sides(term), &self.tree[target]) {
            (Some(sides), Syntax::Integer(target)) => {
                (1..=sides).contains(target)
                    && count.is_none_or(|count| count > 2 || count == 2 && sides == 20)
            }
            (Some(_), Syntax::Variable | Syntax::Statistic) => count.is_none_or(|count| count > 3),
            (Some(_), Syntax::Call(_, arguments)) => {
                arguments.is_empty() && count.is_none_or(|count| count > 3)
            }
            _ => false,
        }
    }
}
