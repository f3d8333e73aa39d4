//! A list verb whose operands end elsewhere than was meant, as in `drop lowest 1 4d6` or `count(4d6 > 3)`.

use super::{Joint, Lowering};
use crate::error::{Error, Result};
use crate::source::Span;
use crate::syntax::shell::token::Function;
use crate::syntax::shell::tree::{First, Id, ListVerb, Pattern, Syntax};
use crate::value::{BinaryOp, Comparison};

impl Lowering<'_> {
    /// `remove (lowest 1 4d6) 4d6` and `count max(4d6) 4d6`, which pick from one roll and look in another.
    pub(crate) fn refuse_part_of_other_roll(&self, id: Id, first: Id, list: Id) -> Result<()> {
        let picked_from = match &self.tree[self.tree.bare(first)] {
            Syntax::ListVerb(verb, Some(dice)) if self.is_verb(verb, &["highest", "lowest"]) => *dice,
            Syntax::Function(Function::Extreme(_), arguments) if arguments.len() == 1 => arguments[0],
            _ => return Ok(()),
        };
        let dice = self.text_of(list);
        if !matches!(self.tree[list], Syntax::Term(_)) || self.text_of(picked_from) != dice {
            return Ok(());
        }
        let span = self.span(id);
        let named = |places: &[Id]| {
            let reads = places.iter().map(|&place| (self.span(place), "$x".to_owned()));
            format!("do let x = {dice}; {} end", self.source.edited(span, reads))
        };
        Err(self
            .ambiguity(list, format!("`{dice}` is rolled again each time that it is written"))
            .with_fix(span, named(&[picked_from, list]), "for one roll")
            .with_fix(span, named(&[picked_from]), "for two"))
    }

    /// `keep $p > 3` and `count 4d6 > 3`, whose list would be the verb's test. `id` is the comparison.
    pub(super) fn refuse_test_after_list(
        &self,
        id: Id,
        left: Id,
        comparison: Comparison,
        target: Id,
    ) -> Result<()> {
        let mut last = left;
        while let Syntax::ListVerb(_, Some(inner)) = self.tree[last] {
            last = inner;
        }
        let Syntax::ListVerb(
            verb @ ListVerb { first: First::Test(Pattern::Test(Comparison::Equal, list)), .. },
            None,
        ) = self.tree[last]
        else {
            return Ok(());
        };
        // `count $face > 3` counts on the stack, and only the checker can tell it from `count $pool > 3`.
        let is_filtered_name =
            matches!(self.tree[list], Syntax::Variable) && !self.is_verb(&verb, &["count"]);
        if !is_filtered_name && !matches!(self.tree[list], Syntax::Term(_)) {
            return Ok(());
        }
        Err(self.test_after_list(
            verb.word.to(self.span(id)),
            &self.text(verb.word),
            list,
            comparison,
            target,
        ))
    }

    fn test_after_list(&self, span: Span, verb: &str, list: Id, comparison: Comparison, target: Id) -> Error {
        let [list_text, target] = [list, target].map(|id| match self.tree[id] {
            Syntax::Chain(..) => format!("({})", self.text_of(id)),
            _ => self.text_of(id).into_owned(),
        });
        let meant = format!("{verb} {} {target} {list_text}", comparison.symbol());
        self.ambiguity(list, format!("`{verb}` takes its test first, and then its list"))
            .with_fix(span, meant, "")
    }

    /// Refuses a verb that has no list, since its test has taken that: the verb would act on an earlier one.
    pub(crate) fn refuse_selection_as_test(&self, id: Id, verb: &str, test: Pattern) -> Result<()> {
        let Pattern::Test(Comparison::Equal, faces) = test else { return Ok(()) };
        if let Syntax::Compare(list, comparison, target) = self.tree[self.tree.bare(faces)] {
            return Err(self.test_after_list(self.span(id), verb, list, comparison, target));
        }
        let Syntax::ListVerb(selection, list) = self.tree[faces] else { return Ok(()) };
        let (First::Operand(count), true) =
            (selection.first, self.is_verb(&selection, &["highest", "lowest"]))
        else {
            return Ok(());
        };
        // In `drop lowest 4d6`, the dice stand where the number goes.
        let (count, list) = match (list, self.written_integer(count)) {
            (None, None) => ("1".into(), Some(count)),
            _ => (self.text_of(count), list),
        };
        let (end, span) = (self.text(selection.word).to_lowercase(), self.span(id));
        let dice = list.map_or("$_".into(), |list| self.text_of(list));
        let sides = match list.map(|list| &self.tree[list]) {
            Some(Syntax::Term(term)) if term.suffixes.is_empty() && count.parse::<u32>().is_ok() => {
                self.written_dice(term)
            }
            _ => None,
        };
        let others = match sides {
            Some(_) => format!("{dice}d{}{count}", &end[..1]),
            None if dice.starts_with('$') => format!("remove ({end} {count} {dice}) {dice}"),
            None => format!("do let dice = {dice}; remove ({end} {count} $dice) $dice end"),
        };
        let error = self.ambiguity(id, format!("`{verb}` takes a test of faces, not a number of the {end}"));
        Err(match (verb, sides) {
            ("keep", _) => error.with_fix(span, format!("{end} {count} {dice}"), ""),
            ("drop", _) => error.with_fix(span, others, ""),
            ("reroll", Some((_, sides))) => {
                error.with_fix(span, format!("append {others} {count}d{sides}"), "to roll those dice again")
            }
            ("reroll", None) => {
                let count = count.parse().unwrap_or(1u32);
                error.with_help(format!("put new dice in their place, as in `append ({others}) {count}d6`"))
            }
            _ => error.with_help(format!("put a test first, as in `{verb} 6 {end} {count} {dice}`")),
        })
    }

    /// `sum 6#4d6kh3 >= 70` and `sum 3#1d6 + sum 2#1d8`, where the `#` takes the rest too, though a verb would leave it.
    pub(crate) fn refuse_rest_after_repeat(&self, id: Id, list: Id) -> Result<()> {
        let Syntax::Repeat(_, body) = self.tree[list] else { return Ok(()) };
        let body = if let Syntax::Rerun(roll) = self.tree[body] { roll } else { body };
        let (roll, action) = match &self.tree[body] {
            &Syntax::Compare(roll, ..) | &Syntax::Within { value: roll, .. } => (self.span(roll), "test"),
            Syntax::Chain(first, links) if let Some(last) = self.seeming_end(*first, links) => {
                (self.span_from(*first, last), "change")
            }
            _ => return Ok(()),
        };
        let [whole, list, body] = [id, list, body].map(|id| self.span(id));
        if self.parsed.tokens_in(Span::new(roll.end(), body.end())).first().is_none_or(|sign| sign.touches) {
            return Ok(());
        }
        let enclosed = |part| self.text_with(whole, part, &format!("({})", self.text(part)));
        Err(self
            .ambiguity(id, format!("this could {action} each roll, or what the verb makes of them all"))
            .with_fix(whole, enclosed(list.to(roll)), format!("to {action} the result"))
            .with_fix(whole, enclosed(body), format!("to {action} each roll")))
    }

    /// The operand of a chain at which a repeated roll seems to end: its parentheses, or the last before another verb.
    fn seeming_end(&self, first: Id, links: &[(BinaryOp, Id)]) -> Option<Id> {
        if matches!(self.tree[first], Syntax::Parenthesized(_)) && self.may_roll_dice(first) {
            return Some(first);
        }
        let is_verb = |id: Id| matches!(self.tree[id], Syntax::ListVerb(_, Some(list)) if matches!(self.tree[list], Syntax::Repeat(..)));
        let verb = links.iter().position(|&(_, operand)| is_verb(operand))?;
        Some(verb.checked_sub(1).map_or(first, |before| links[before].1))
    }

    /// `count 5+ 6d6` and `reroll 1-2`, whose verb would take an earlier list.
    pub(super) fn refuse_sign_after_face(&self, mut id: Id, joint: &Joint) -> Result<()> {
        while let Syntax::ListVerb(_, Some(list)) = self.tree[id] {
            id = list;
        }
        let Syntax::ListVerb(verb, None) = self.tree[id] else { return Ok(()) };
        let First::Test(Pattern::Test(Comparison::Equal, face)) = verb.first else { return Ok(()) };
        let Some(number) = self.written_integer(face).filter(|_| joint.touches_left) else { return Ok(()) };
        let (whole, tested) = (joint.whole, self.span(face).to(joint.sign));
        let (is_plus, sign) = (joint.operator == BinaryOp::Add, self.text(joint.sign));
        let (meant, purpose) = match self.written_integer(joint.right) {
            Some(high) if !is_plus && joint.touches_right && number < high => {
                (format!("{number}.."), "for the range".to_owned())
            }
            None if !joint.touches_right || self.has_dice(joint.right) => match is_plus {
                true => (format!("above {}", number - 1), format!("for {number} or more")),
                false => (format!("below {}", number.saturating_add(1)), format!("for {number} or less")),
            },
            _ => return Ok(()),
        };
        let space = if joint.touches_right && !meant.ends_with("..") { " " } else { "" };
        Err(self
            .ambiguity(face, format!("the `{sign}` could belong to the test, or be arithmetic"))
            .with_fix(whole, self.text_with(whole, tested, &format!("{meant}{space}")), purpose)
            .with_help("arithmetic has a space before its sign"))
    }

    /// `count 6 5d6+$bonus` and `count 6 $pool+1`, whose bonus would go on each die if all were written out.
    pub(super) fn refuse_bonus_after_counted_dice(&self, joint: &Joint) -> Result<()> {
        let Syntax::ListVerb(verb, Some(dice)) = &self.tree[joint.left] else { return Ok(()) };
        let is_bonus = matches!(
            self.tree[self.tree.bare(joint.right)],
            Syntax::Variable | Syntax::Statistic | Syntax::Integer(_)
        );
        let is_pool = matches!(self.tree[*dice], Syntax::Term(_) | Syntax::Variable);
        if !(joint.is_tight() && is_bonus && is_pool && self.is_verb(verb, &["count"])) {
            return Ok(());
        }
        let (whole, sign, bonus) = (joint.whole, self.text(joint.sign), self.text_of(joint.right));
        let each = format!("for die in {} do $die {sign} {bonus} end", self.text_of(*dice));
        let both = self.span_from(*dice, joint.right);
        Err(self
            .ambiguity(joint.right, "this could change each die, or the count")
            .with_fix(whole, self.text_with(whole, both, &each), "for each die")
            .with_fix(whole, self.text_with(whole, joint.sign, &format!(" {sign} ")), "for the count"))
    }
}
