//! Spellings whose meaning hangs on a space, or that other tools read another way. Each is refused, with a
//! spelling for each reading. What only kinds can tell is refused by the checker.

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::source::Span;
use crate::syntax::shell::modifiers::Form;
use crate::syntax::shell::token::Token;
use crate::syntax::shell::tree::{First, Id, Pattern, Sides, Suffix, Syntax, Term};
use crate::value::{BinaryOp, Comparison};

/// An operator with its operands, and the spaces on each side of it.
pub(super) struct Joint {
    pub(super) whole: Span,
    pub(super) left: Id,
    pub(super) right: Id,
    pub(super) operator: BinaryOp,
    pub(super) sign: Span,
    pub(super) touches_left: bool,
    pub(super) touches_right: bool,
}

impl Joint {
    /// Whether there is no space on either side of it.
    pub(super) fn is_tight(&self) -> bool {
        self.touches_left && self.touches_right
    }

    pub(super) fn is_sum(&self) -> bool {
        matches!(self.operator, BinaryOp::Add | BinaryOp::Subtract)
    }
}

impl Lowering<'_> {
    pub(super) fn ambiguity(&self, id: Id, cause: impl Into<String>) -> Error {
        self.blame(id, Error::new(Code::Ambiguous, cause))
    }

    /// The text of `whole` with `new` in the place of its `part`.
    pub(super) fn text_with(&self, whole: Span, part: Span, new: &str) -> String {
        let [before, after] = [(whole.start(), part.start()), (part.end(), whole.end())]
            .map(|(from, to)| self.text(Span::new(from, to)));
        format!("{before}{new}{after}")
    }

    pub(super) fn joint(&self, whole: Id, left: Id, operator: BinaryOp, right: Id) -> Option<Joint> {
        let gap = Span::new(self.span(left).end(), self.span(right).start());
        let [sign, ..] = *self.parsed.tokens_in(gap) else { return None };
        let (touches_left, touches_right) =
            (sign.touches, self.parsed.tokens_in(self.span(right)).first()?.touches);
        let sign = sign.span;
        Some(Joint { whole: self.span(whole), left, right, operator, sign, touches_left, touches_right })
    }

    pub(super) fn is_cross(&self, joint: &Joint) -> bool {
        ["x", "X", "×"].contains(&self.source.slice(joint.sign))
    }

    /// Looks at each operator of a chain or a comparison.
    pub(super) fn refuse_misread_operators(&self, id: Id, first: Id, links: &[(BinaryOp, Id)]) -> Result<()> {
        let lefts = [first].into_iter().chain(links.iter().map(|&(_, operand)| operand));
        for (left, &(operator, right)) in lefts.zip(links) {
            let is_suspect =
                matches!(self.tree[left], Syntax::Term(_) | Syntax::Group(..) | Syntax::ListVerb(..))
                    || operator == BinaryOp::Multiply;
            let Some(joint) = is_suspect.then(|| self.joint(id, left, operator, right)).flatten() else {
                continue;
            };
            match (&self.tree[left], operator) {
                (_, BinaryOp::Multiply) => self.refuse_times_as_repeat(&joint)?,
                (Syntax::Term(term), BinaryOp::Add | BinaryOp::Subtract) => {
                    self.refuse_sum_after_test(term, &joint)?
                }
                (Syntax::ListVerb(..), BinaryOp::Compare(comparison)) => {
                    self.refuse_test_after_list(id, left, comparison, right)?
                }
                (_, BinaryOp::Compare(comparison)) => self.refuse_test_of_pool(comparison, &joint)?,
                (Syntax::ListVerb(..), BinaryOp::Add | BinaryOp::Subtract) => {
                    self.refuse_sign_after_face(left, &joint)?;
                    self.refuse_name_after_counted_dice(&joint)?
                }
                _ => {}
            }
        }
        match *links {
            [(BinaryOp::Compare(comparison), right)] => {
                if self.has_dice(first) {
                    self.refuse_dashed_target(id, first, comparison, right)?;
                }
                self.refuse_end_of_target(id, first, right)
            }
            _ => {
                self.refuse_product_of_last_term(id, first, links)?;
                self.refuse_minus_of_first_term(id, first, links)
            }
        }
    }

    /// `sum 6#4d6kh3 >= 70`, where the `#` takes the test too, though a verb would leave it.
    pub(super) fn refuse_test_after_repeat(&self, id: Id, list: Id) -> Result<()> {
        let Syntax::Repeat(_, body) = self.tree[list] else { return Ok(()) };
        let body = if let Syntax::Rerun(roll) = self.tree[body] { roll } else { body };
        let (Syntax::Compare(roll, ..) | Syntax::Within { value: roll, .. }) = self.tree[body] else {
            return Ok(());
        };
        let [whole, list, body, roll] = [id, list, body, roll].map(|id| self.span(id));
        if self.parsed.tokens_in(Span::new(roll.end(), body.end())).first().is_none_or(|sign| sign.touches) {
            return Ok(());
        }
        let enclosed = |part| self.text_with(whole, part, &format!("({})", self.text(part)));
        Err(self
            .ambiguity(id, "this could test each roll, or what the verb makes of them all")
            .with_fix(whole, enclosed(list.to(roll)), "to test the result")
            .with_fix(whole, enclosed(body), "to test each roll"))
    }

    /// `2d6r1-2`, `6d6cs>=$target+1` and `1d20cs>19+7`
    fn refuse_sum_after_test(&self, term: &Term, joint: &Joint) -> Result<()> {
        let Some(&Suffix { modifier, test: Some(Pattern::Test(comparison, target)), span }) =
            term.suffixes.last()
        else {
            return Ok(());
        };
        let (whole, both) = (joint.whole, self.span_from(target, joint.right));
        let spaced = self.text_with(whole, joint.sign, &format!(" {} ", self.text(joint.sign)));
        let touches = joint.is_tight() && matches!(modifier.form, Form::Tested(..));
        if modifier.is_count() && self.written_dice(term) == Some((1, 20)) {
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

    /// The count and the sides of a term, if both are written as numbers.
    pub(super) fn written_dice(&self, term: &Term) -> Option<(i64, i64)> {
        let Sides::Numbered(sides) = term.sides else { return None };
        self.written_count(term).zip(self.written_integer(sides))
    }

    /// `10d10>=8` and `{1d20, 1d20}>=15`, in which other tools count the dice or the entries that pass.
    fn refuse_test_of_pool(&self, comparison: Comparison, joint: &Joint) -> Result<()> {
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

    /// Two dice are most often added, unless they are d20s. So are three, unless their target fits one of them.
    fn may_test_each_die(&self, term: &Term, target: Id) -> bool {
        let Sides::Numbered(sides) = term.sides else { return false };
        let mut count = self.written_count(term);
        for suffix in &term.suffixes {
            let number = if let Some(Pattern::Test(_, number)) = suffix.test {
                self.written_integer(number)
            } else {
                None
            };
            match suffix.modifier.spelling {
                "cs" | "cf" | "a" => return false,
                "k" | "kh" | "kl" => count = number,
                "d" | "dh" | "dl" => count = count.map(|count| count.saturating_sub(number.unwrap_or(1))),
                _ => {}
            }
        }
        match (self.written_integer(sides), &self.tree[target]) {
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

    /// `count 5+ 6d6` and `reroll 1-2`, whose verb would take an earlier list.
    fn refuse_sign_after_face(&self, mut id: Id, joint: &Joint) -> Result<()> {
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

    /// `count 6 5d6+$bonus`, where a written number would go on each die.
    fn refuse_name_after_counted_dice(&self, joint: &Joint) -> Result<()> {
        let Syntax::ListVerb(verb, Some(dice)) = &self.tree[joint.left] else { return Ok(()) };
        let is_name = matches!(self.tree[joint.right], Syntax::Variable | Syntax::Statistic);
        let is_term = matches!(self.tree[*dice], Syntax::Term(_));
        if !(joint.is_tight() && is_name && is_term && self.is_verb(verb, &["count"])) {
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

    /// `4d6dl1 x6`, as chat bots repeat a roll. Books write scores and treasure with `x5` and `x10`.
    fn refuse_times_as_repeat(&self, joint: &Joint) -> Result<()> {
        if let (Some(count), Syntax::Term(_) | Syntax::Call(..)) =
            (self.written_integer(joint.left), &self.tree[joint.right])
            && self.text(joint.sign).eq_ignore_ascii_case("x")
        {
            let (span, roll) =
                (self.span(joint.left).to(joint.whole), self.span(joint.right).to(joint.whole));
            let factor = if roll == self.span(joint.right) {
                self.text(roll)
            } else {
                format!("({})", self.text(roll)).into()
            };
            let roll = self.text(roll);
            return Err(self
                .ambiguity(joint.left, "this `x` could repeat a roll, multiply it, or add several")
                .with_fix(span, format!("{count}#{roll}"), "to repeat it")
                .with_fix(span, format!("{count} * {factor}"), "to multiply it")
                .with_fix(span, format!("sum ({count}#{roll})"), "to add them"));
        }
        let Some(count) = self.repeats_after(joint).filter(|_| self.may_roll_dice(joint.left)) else {
            return Ok(());
        };
        let (span, roll) = (self.span_from(joint.left, joint.right), self.text_of(joint.left));
        Err(self
            .ambiguity(joint.right, "this `x` could multiply the roll, or repeat it")
            .with_fix(span, format!("{roll} * {count}"), "to multiply")
            .with_fix(span, format!("({count}#{roll})"), "to repeat"))
    }

    /// The 6 of ` x6`, if that could be a number of repeats.
    fn repeats_after(&self, joint: &Joint) -> Option<i64> {
        let is_cross =
            self.text(joint.sign).eq_ignore_ascii_case("x") && !joint.touches_left && joint.touches_right;
        self.written_integer(joint.right).filter(|count| is_cross && matches!(count, 2..=4 | 6..=9))
    }

    /// `1d20 + 5 >= 15 x2` and `1d20 + 5 >= 15 adv + 1d4`, whose ends would act on the target alone.
    fn refuse_end_of_target(&self, id: Id, roll: Id, target: Id) -> Result<()> {
        let (Syntax::Chain(first, links), true) = (&self.tree[target], self.may_roll_dice(roll)) else {
            return Ok(());
        };
        let (whole, test) = (self.span(id), self.text(self.span_from(id, *first)));
        if let [(BinaryOp::Multiply, factor)] = links[..]
            && !self.may_roll_dice(*first)
            && let Some(count) =
                self.joint(target, *first, BinaryOp::Multiply, factor).and_then(|it| self.repeats_after(&it))
        {
            return Err(self
                .ambiguity(factor, "this `x` could multiply the target, or repeat the roll")
                .with_fix(whole, format!("{test} * {count}"), "to multiply")
                .with_fix(whole, format!("{count}#{test}"), "to repeat"));
        }
        let Syntax::Boosted(number, _) = self.tree[*first] else { return Ok(()) };
        if self.may_roll_dice(number) {
            return Ok(());
        }
        let between = |left: Id, end: usize| self.text(Span::new(self.span(left).end(), end));
        let (sign, boost, bonus) = (
            between(roll, self.span(number).end()),
            between(number, self.span(*first).end()),
            between(*first, whole.end()),
        );
        let roll = self.text_of(roll);
        Err(self
            .ambiguity(target, format!("`{}` could be for the roll, or for its target", bonus.trim()))
            .with_fix(whole, format!("{roll}{bonus}{sign}{boost}"), "for the roll")
            .with_fix(whole, format!("{roll}{sign}{bonus}{boost}"), "for the target"))
    }

    /// `$san -= 1/1d6`, as books give one loss for a success and another for a failure.
    pub(super) fn refuse_two_amounts(&self, amount: Id) -> Result<()> {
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

    /// `[1-6]`, and `["hit" x 3]`, whose `x` would multiply.
    pub(super) fn refuse_unclear_entry(&self, entry: Id) -> Result<()> {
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

    /// `r 4d6 d1`
    pub(super) fn refuse_spaced_drop(&self, rolls: &[Id]) -> Result<()> {
        for pair in rolls.windows(2) {
            let die = if let Syntax::Chain(first, _) = self.tree[pair[1]] { first } else { pair[1] };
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
    pub(super) fn refuse_continued_lines(&self, body: &[Id]) -> Result<()> {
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
}
