//! Spellings that the grammar can read, but whose value would answer another question than the one meant.
//!
//! These are refused. One that somebody could well mean gets only a note, from `traps`.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::syntax::shell::token::Token;
use crate::syntax::shell::tree::{First, Id, ListVerb, Pattern, Syntax};
use crate::value::{BinaryOp, Comparison, UnaryOp};

const RANGE_OR_SUBTRACTION: &str = "this could be a range or a subtraction";

impl Lowering<'_> {
    fn slip(&self, id: Id, cause: impl Into<String>, help: impl Into<String>) -> Result<()> {
        Err(self.blame(id, Error::new(Code::Ambiguous, cause).with_help(help)))
    }

    fn quoted(&self, id: Id) -> String {
        excerpt(&self.text_of(id)).into_owned()
    }

    /// The two numbers of `1-3` or `20/30`.
    fn numbers_joined_by(&self, operator: BinaryOp, id: Id) -> Option<(i64, i64)> {
        let Syntax::Chain(left, links) = &self.tree[id] else { return None };
        let &[(own, right)] = &links[..] else { return None };
        self.written_integer(*left).zip(self.written_integer(right)).filter(|_| own == operator)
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

    /// `1-3` where a range may stand. As arithmetic it would be -2.
    pub(super) fn refuse_dashed_range(&self, id: Id) -> Result<()> {
        let Some((low, high)) = self.numbers_joined_by(BinaryOp::Subtract, id) else { return Ok(()) };
        self.slip(id, RANGE_OR_SUBTRACTION, format!("write a range as `{low}..{high}`"))
    }

    /// `[1-6]`. Arithmetic is at home in a list, so only what looks like a printed range is refused.
    pub(super) fn refuse_dashed_entry(&self, entry: Id) -> Result<()> {
        self.printed_range(entry).map_or(Ok(()), |_| self.refuse_dashed_range(entry))
    }

    /// `2d6 = 7-9`
    pub(super) fn refuse_equal_to_range(&self, left: Id, comparison: Comparison, right: Id) -> Result<()> {
        match self.printed_range(right) {
            Some((low, high)) if comparison == Comparison::Equal && self.has_dice(left) => self.slip(
                right,
                RANGE_OR_SUBTRACTION,
                format!("write `case {} when {low}..{high} then true else false end`", self.quoted(left)),
            ),
            _ => Ok(()),
        }
    }

    /// `reroll 1-2`, which would reroll the ones and take 2 off the sum.
    pub(super) fn refuse_dashed_faces(&self, verb: Id, links: &[(BinaryOp, Id)]) -> Result<()> {
        if let Some(&(BinaryOp::Subtract, second)) = links.first()
            && let Some((low, high)) = self.lone_face(verb).zip(self.written_integer(second))
            && low < high
            && self.tree.span(verb).end() + 1 == self.tree.span(second).start()
        {
            let help = format!("write a range as `{low}..{high}`, or put spaces round `-` to subtract");
            return self.slip(second, RANGE_OR_SUBTRACTION, help);
        }
        Ok(())
    }

    /// `2d6 = 7 or 11`, `count 5 or 6` and `1d20 and 2d6`. Any number but 0 is true, so these hardly test anything.
    pub(super) fn refuse_numbers_as_conditions(&self, operands: &[Id]) -> Result<()> {
        let first = operands[0];
        if self.has_dice(first)
            && !matches!(self.tree[first], Syntax::Parenthesized(_))
            && self.totals(first).is_some_and(|(least, _)| least > 0)
        {
            return self.slip(
                first,
                format!("as a condition, `{}` is always true", self.quoted(first)),
                "compare it, as in `1d6 >= 4`; or join rolls with `+`, `;` or, after `odds`, `vs`",
            );
        }
        operands.windows(2).try_for_each(|pair| self.refuse_uncompared(pair[0], pair[1]))
    }

    /// A written value straight after `and` or `or`, and after a test of another value.
    fn refuse_uncompared(&self, first: Id, second: Id) -> Result<()> {
        if self.signed_integer(second).is_none() && !matches!(self.tree[second], Syntax::Text(_)) {
            return Ok(());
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
                return self.refuse_uncompared(last, second);
            }
            _ if let Some(face) = self.lone_face(first) => {
                format!("several faces go in brackets: `[{face}, {other}]`")
            }
            _ => return Ok(()),
        };
        self.slip(second, format!("nothing is compared with `{other}`"), help)
    }

    /// `reroll 1 2` and `count 5d6 6`, which would act on the last number; `highest 3d6`, which would
    /// roll how many of an earlier list to keep.
    pub(super) fn refuse_misplaced_dice(&self, name: &str, first: First, list: Option<Id>) -> Result<()> {
        let (operand, expected) = match (name, first) {
            ("count" | "reroll", First::Test(Pattern::Test(Comparison::Equal, face))) => (face, "a test"),
            ("highest" | "lowest", First::Operand(count)) => (count, "a number"),
            _ => return Ok(()),
        };
        let number = list.and_then(|list| self.written_integer(list));
        let count = self.uncounted_term(operand).and_then(|term| self.written_integer(term.count?));
        if count.is_some_and(|count| count > 1) && (list.is_none() || number.is_some()) {
            let (dice, number) = (self.quoted(self.tree.bare(operand)), number.unwrap_or(1));
            return self.slip(
                operand,
                format!("`{name}` takes {expected} before its dice"),
                format!("write `{name} {number} {dice}`, for example; `(sum {dice})` passes their total"),
            );
        }
        match (list, first, self.written_integer(operand).zip(number)) {
            (Some(list), First::Test(_), Some((face, other))) => self.slip(
                list,
                format!("`{other}` stands where the dice go"),
                format!("several faces go in brackets: `{name} [{face}, {other}]`"),
            ),
            _ => Ok(()),
        }
    }

    /// AnyDice's `d{1, 2, 3}`, which would be a d6.
    pub(super) fn refuse_braced_faces(&self, sides: Id) -> Result<()> {
        if !matches!(&self.tree[sides], Syntax::Group(entries, _) if entries.len() > 1)
            || self.has_dice(sides)
        {
            return Ok(());
        }
        let help =
            format!("faces go in square brackets: `d[{}]`", self.quoted(sides).trim_matches(['{', '}']));
        self.slip(sides, "these braces would add up to a number of sides", help)
    }

    /// `when [1, 2]`, which would match 3.
    pub(super) fn refuse_list_as_pattern(&self, pattern: Id) -> Result<()> {
        match &self.tree[pattern] {
            Syntax::List(entries) if !matches!(entries[..], [only] if only.single().is_some()) => {
                let help = format!("write `when {}`", self.quoted(pattern).trim_matches(['[', ']']));
                self.slip(pattern, "a list here would count as its sum", help)
            }
            _ => Ok(()),
        }
    }

    /// `for i in 3`, which would make one pass.
    pub(super) fn refuse_number_as_values(&self, values: Id) -> Result<()> {
        let Some(number) = self.written_integer(values).filter(|&number| number > 1) else { return Ok(()) };
        let help = format!("write `1..{number}` for each up to it, or `[{number}]` for that one");
        self.slip(values, "this is one number, not a list or a range", help)
    }

    /// `for die in [d4, d6]` after `odds`, which would ask about one roll of each.
    pub(super) fn refuse_swept_dice(&self, values: Id) -> Result<()> {
        let Syntax::List(entries) = &self.tree[values] else { return Ok(()) };
        let mut singles = entries.iter().filter_map(|entry| entry.single());
        let Some(dice) = singles.find(|&value| matches!(self.tree[value], Syntax::Term(_))) else {
            return Ok(());
        };
        let help =
            "sweep the sides, as in `odds 1d$sides for sides in [4, 6, 8]`, or compare rolls with `vs`";
        self.slip(dice, "a sweep would roll these dice once, and use that number", help)
    }

    /// `2d6 given 2d6 > 7`, where the condition has dice of its own and so changes nothing.
    pub(super) fn refuse_unrelated_condition(&self, condition: Id) -> Result<()> {
        use Token::*;
        let may_read_roll = |token| {
            matches!(token, Variable | Procedure | Run | Equation | EmbeddedText | Stack(_))
                || matches!(token, UnaryVerb | TestVerb | BinaryVerb | Sort)
        };
        if !self.has_dice(condition) || self.has_token(condition, may_read_roll) {
            return Ok(());
        }
        let help = "`$_` is the roll before `given`, as in `2d6 given $_ > 7`";
        self.slip(condition, "this condition rolls new dice, and does not look at the roll", help)
    }

    /// `counter hp 20/30`, as a counter is printed.
    pub(super) fn refuse_level_as_fraction(&self, amount: Id) -> Result<()> {
        match self.numbers_joined_by(BinaryOp::Divide, amount) {
            Some((left, full)) if left <= full && full > 4 => {
                let help = format!("write only the full value, `{full}`; `-=` then takes off what is spent");
                self.slip(amount, format!("this would divide {left} by {full}"), help)
            }
            _ => Ok(()),
        }
    }

    /// `init add aria +2`, as chat bots have it.
    pub(super) fn refuse_bare_bonus(&self, roll: Id) -> Result<()> {
        let Syntax::Unary(UnaryOp::Plus, bonus) = self.tree[roll] else { return Ok(()) };
        let Some(bonus) = self.written_integer(bonus) else { return Ok(()) };
        let help = format!("write `1d20+{bonus}` to roll, or `{bonus}` for a roll made at the table");
        self.slip(roll, "this could be a bonus or a total", help)
    }
}
