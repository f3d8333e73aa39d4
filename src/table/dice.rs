//! Plain dice, as books print them in a table's header or in a sentence: `d100`, `2d4 + 2`, `d6 × 10`.

use std::fmt;

use super::amount::sets_thousands_apart;
use super::faces::{FaceRange, is_dash, number, strip_word};
use crate::ir::{Builder, Modifier, Node, NodeId, Pool, Sides};
use crate::source::Span;
use crate::spelling::{self, NamedDie, Spelling, grouped_number};
use crate::value::{BinaryOp, End, Selection, UnaryOp};

/// What may touch the end of a roll, as in `3d6gp`.
const UNITS: [&str; 14] = ["p", "cp", "sp", "ep", "gp", "pp", "g", "ft", "m", "km", "lb", "lbs", "hp", "xp"];

const FATE: FaceRange = FaceRange { low: -1, high: 1 };

/// Beyond this many combinations of faces, a roll is taken to reach every number between its ends.
const LISTED_FACES: i64 = 10_000;

/// Dice as books print them.
const PRINTED: Spelling = Spelling {
    named_sides: &[("%", NamedDie::Percentile), ("00", NamedDie::Percentile), ("f", NamedDie::Fate)],
    modifier_length: |text| keep_at(text).map(|(_, rest)| text.len() - rest.len()),
    starts_operator: |text| text.starts_with(['x', 'X']),
    ..Spelling::PLAIN
};

#[derive(Clone, Debug)]
pub(super) struct PlainDice {
    written: String,
    terms: Vec<Term>,
    plus: i64,
}

#[derive(Clone, Copy, Debug)]
struct Term {
    count: i64,
    /// What one die shows. Only a Fate die starts below 1.
    die: FaceRange,
    keep: Option<(End, i64)>,
    /// Negative for a term that is subtracted.
    times: i64,
}

impl Term {
    /// The least and the most that the dice show, before `times`.
    fn shown(self) -> FaceRange {
        let count = self.keep.map_or(self.count, |(_, kept)| kept);
        FaceRange { low: count * self.die.low, high: count * self.die.high }
    }
}

impl PlainDice {
    pub(super) fn parse(text: &str) -> Option<Self> {
        Self::at_start(text).filter(|(_, rest)| rest.is_empty()).map(|(dice, _)| dice)
    }

    /// A program's formula, if it is plain dice. There `1d66` has 66 sides, and `x` does not multiply.
    pub(super) fn in_formula(formula: &str) -> Option<Self> {
        let formula = String::from_iter(formula.split_whitespace()).to_lowercase();
        match formula.strip_prefix('1').unwrap_or(&formula).strip_prefix('d').and_then(number) {
            Some((sides, "")) if sides > 0 => Self::single(sides),
            _ => Self::parse(&formula).filter(|_| !formula.contains(['x', ',']) && !formula.contains("d66")),
        }
    }

    /// The dice at the start of `text`, and what follows them.
    pub(super) fn at_start(text: &str) -> Option<(Self, &str)> {
        let (mut terms, mut rest) = terms_at(text, 1)?;
        let mut plus = 0;
        while let Some((sign, operand)) = sign_at(rest).filter(|_| terms.len() < 20) {
            if let Some((more, after)) = terms_at(operand, sign) {
                terms.extend(more);
                rest = after;
            } else if let Some((constant, after)) =
                amount(operand, false).filter(|(_, after)| ends_roll(after))
            {
                plus += sign * constant;
                rest = after;
            } else {
                break;
            }
        }
        Some((Self { written: text[..text.len() - rest.len()].to_owned(), terms, plus }, rest))
    }

    /// The die that a header starts with, as in `d6+` or Obsidian's `dice: d100`, and the rest of it.
    pub(super) fn in_header(header: &str) -> Option<(Self, &str)> {
        let start =
            ["dice", "die", "roll"].iter().find_map(|word| strip_word(header, word)).unwrap_or(header);
        let (dice, rest) = Self::at_start(start.trim_start_matches([' ', ':', '(']))?;
        Some((dice, rest.trim_start_matches(['+', ')']).trim()))
    }

    /// Every roll in a sentence, with the words before it.
    pub(super) fn all_in(text: &str) -> impl Iterator<Item = (&str, Self)> {
        let starts = text.char_indices().filter(|&(at, _)| !text[..at].ends_with(char::is_alphanumeric));
        starts.filter_map(|(at, _)| Some((&text[..at], Self::at_start(&text[at..])?.0)))
    }

    pub(super) fn single(sides: i64) -> Option<Self> {
        // Without the `kh1`, these would be read as digits.
        Self::parse(&format!("d{sides}{}", if sides == 66 || sides == 666 { "kh1" } else { "" }))
    }

    /// Two dice read as digits, the second taking as many places as it needs.
    pub(super) fn digits(first: i64, second: i64) -> Option<Self> {
        match (first, second) {
            (6, 6) => Self::parse("d66"),
            _ => Self::parse(&format!("d{first}*{}+d{second}", Self::place_above(second))),
        }
    }

    pub(super) fn place_above(sides: i64) -> i64 {
        10_i64.pow(sides.max(1).ilog10() + 1)
    }

    /// The sides, if this is one die and nothing else.
    pub(super) fn sides(&self) -> Option<i64> {
        match self.terms[..] {
            [Term { count: 1, die: FaceRange { low: 1, high }, times: 1, keep: None }] if self.plus == 0 => {
                Some(high)
            }
            _ => None,
        }
    }

    /// Whether all its totals are equally likely.
    pub(super) fn is_uniform(&self) -> bool {
        let mut sides =
            self.terms.iter().map(|term| (term.count == 1).then_some(term.die.high - term.die.low + 1));
        sides.try_fold(1_i64, |ways, sides| ways.checked_mul(sides?)) == Some(self.count_totals() as i64)
    }

    /// From the lowest total to the highest.
    pub(super) fn ends(&self) -> FaceRange {
        self.terms.iter().fold(FaceRange::one(self.plus), |sum, term| {
            let (a, b) = (term.shown().low * term.times, term.shown().high * term.times);
            FaceRange { low: sum.low + a.min(b), high: sum.high + a.max(b) }
        })
    }

    /// The totals that can come up, ascending.
    pub(super) fn totals(&self) -> Vec<FaceRange> {
        let ways = self
            .terms
            .iter()
            .fold(1, |ways: i64, term| ways.saturating_mul(term.shown().high - term.shown().low.min(0)));
        if self.terms.iter().all(|term| term.times.abs() == 1) || ways > LISTED_FACES {
            return vec![self.ends()];
        }
        let mut totals = vec![self.plus];
        for term in &self.terms {
            let shown = term.shown().low..=term.shown().high;
            totals = shown.flat_map(|face| totals.iter().map(move |sum| sum + face * term.times)).collect();
        }
        totals.sort_unstable();
        totals.dedup();
        totals
            .chunk_by(|a, b| a + 1 == *b)
            .map(|run| FaceRange { low: run[0], high: run[run.len() - 1] })
            .collect()
    }

    /// Whether it has one total for each of so many rows.
    pub(super) fn fits(&self, rows: usize) -> bool {
        self.count_totals() == rows
    }

    /// How many different totals can come up.
    fn count_totals(&self) -> usize {
        self.totals().iter().map(|run| (run.high - run.low + 1) as usize).sum()
    }

    /// A node that rolls these dice and yields their total.
    pub(super) fn lower(&self, builder: &mut Builder, span: Span) -> NodeId {
        let mut links = Vec::new();
        for term in &self.terms {
            let count = builder.constant(term.count, span);
            let sides = match term.die {
                FATE => Sides::Fate,
                die => Sides::Numbered(builder.constant(die.high, span)),
            };
            let mut pool = Pool::dice(count, sides);
            if let Some((end, kept)) = term.keep {
                pool.modifiers.push(Modifier::Select(Selection::Keep(end), builder.constant(kept, span)));
            }
            let pool = builder.add(Node::Pool(pool), span);
            let mut total = builder.add(Node::Unary(UnaryOp::Total, pool), span);
            if term.times != 1 {
                let times = builder.constant(term.times, span);
                total = builder.binary(total, BinaryOp::Multiply, times, span);
            }
            links.push((BinaryOp::Add, total));
        }
        let plus = builder.constant(self.plus, span);
        builder.add(Node::Chain(plus, links), span)
    }
}

impl fmt::Display for PlainDice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sides() {
            Some(sides) => write!(f, "d{sides}"),
            None => f.write_str(&self.written.to_lowercase().replace("df", "dF")),
        }
    }
}

/// One term, or one for each digit of a `d66` or `d666`.
fn terms_at(text: &str, sign: i64) -> Option<(Vec<Term>, &str)> {
    let (count, rest) = number(text).unwrap_or((1, text));
    let sides = PRINTED.after_letter(rest)?;
    let (die, rest) = match PRINTED.sides_at(sides)? {
        // Without its number, `DF` is more likely an abbreviation.
        spelling::Sides::Named(NamedDie::Fate, _) if rest.len() == text.len() && !text.starts_with("dF") => {
            return None;
        }
        spelling::Sides::Named(NamedDie::Fate, length) => (FATE, &sides[length..]),
        spelling::Sides::Named(_, length) => (FaceRange { low: 1, high: 100 }, &sides[length..]),
        _ => amount(sides, false).map(|(high, rest)| (FaceRange { low: 1, high }, rest))?,
    };
    let kept = keep_at(rest).and_then(|(end, after)| {
        let (kept, after) = number(after).unwrap_or((1, after));
        (1..=count).contains(&kept).then_some((Some((end, kept)), after))
    });
    let (keep, rest) = kept.unwrap_or((None, rest));
    let factor =
        rest.trim_start().strip_prefix(['x', 'X', '×', '*']).and_then(|rest| amount(rest.trim_start(), true));
    let (times, rest) = factor.filter(|(_, after)| ends_roll(after)).unwrap_or((1, rest));
    // The bound keeps every total, of twenty terms too, far from overflow.
    let most = count.checked_mul(die.high)?.checked_mul(times)?;
    if !(1..=1 << 50).contains(&most) || !ends_roll(rest) {
        return None;
    }
    let term = Term { count, die, keep, times: sign * times };
    let digit = |place: &i64| Term { die: FaceRange { low: 1, high: 6 }, times: term.times * place, ..term };
    let terms = match (count, die.high, keep) {
        (1, 66, None) => [10, 1].iter().map(digit).collect(),
        (1, 666, None) => [100, 10, 1].iter().map(digit).collect(),
        _ => vec![term],
    };
    Some((terms, rest))
}

/// The end that a `kh` or `kl` at the start of `text` keeps, and what follows it.
fn keep_at(text: &str) -> Option<(End, &str)> {
    [("kh", End::Highest), ("kl", End::Lowest)]
        .into_iter()
        .find_map(|(name, end)| Some((end, text.strip_prefix(name)?)))
}

/// A `+` or `-` with a space on both sides or on neither: `1d4 +1 arrows` adds nothing. Any spacing will
/// do before a number that can only be a bonus, as in `(2d6 +3)` or `2d6 +3 fire damage`.
fn sign_at(text: &str) -> Option<(i64, &str)> {
    let at_sign = text.trim_start();
    let (sign, after) = match at_sign.strip_prefix('+') {
        Some(after) => (1, after),
        None => (-1, at_sign.strip_prefix(|c| is_dash(c) && c != '—')?),
    };
    let operand = after.trim_start();
    let is_bonus = number(operand).is_some_and(|(_, rest)| {
        rest.starts_with(')') || rest.split_whitespace().take(2).any(|word| word.starts_with("damage"))
    });
    (is_bonus || (at_sign.len() == text.len()) == (operand.len() == after.len())).then_some((sign, operand))
}

/// A number whose thousands may be set apart. Outside a factor, a space does that only before a zero,
/// since `1d4 100 gp gems` has two numbers.
fn amount(text: &str, is_factor: bool) -> Option<(i64, &str)> {
    let is_separator = |mark: char, group: &str| {
        sets_thousands_apart(mark) && (!mark.is_whitespace() || is_factor || group.starts_with('0'))
    };
    grouped_number(text, is_separator).filter(|&(value, _)| value < 1_000_000_000_000)
}

fn ends_roll(rest: &str) -> bool {
    let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let has_decimals = rest.strip_prefix('.').and_then(number).is_some();
    !has_decimals && (word.is_empty() || UNITS.iter().any(|unit| word.eq_ignore_ascii_case(unit)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_roll_ends_where_the_sentence_goes_on() {
        for (text, written, ends) in [
            ("2d4+2 wolves", "2d4+2", "4-10"),
            ("1d4 +1 arrows", "1d4", "1-4"),
            ("d6 x 10p", "d6 x 10", "10-60"),
            ("2d6 × 1,000 gp", "2d6 × 1,000", "2000-12000"),
            ("1d6 × 10 000 gp", "1d6 × 10 000", "10000-60000"),
            ("1d2 × 2\u{202f}500 gp", "1d2 × 2\u{202f}500", "2500-5000"),
            ("1d2 x 1'000", "1d2 x 1'000", "1000-2000"),
            ("1d6 + 1 000 gp", "1d6 + 1 000", "1001-1006"),
            ("1d4 100 gp gems", "1d4", "1-4"),
            ("1d4+1 100 gp gems", "1d4+1", "2-5"),
            ("1d4 × 2 50 gp gems", "1d4 × 2", "2-8"),
            ("1d8 − 1d4.", "1d8 − 1d4", "-3 to 7"),
            ("1d6 + 2nd", "1d6", "1-6"),
            ("4d6kh3", "4d6kh3", "3-18"),
            ("D66", "D66", "11-66"),
            ("d%", "d%", "1-100"),
            ("4dF+1 shifts", "4dF+1", "-3 to 5"),
        ] {
            let (dice, _) = PlainDice::at_start(text).unwrap();
            assert_eq!((dice.written.as_str(), dice.ends().to_string().as_str()), (written, ends));
        }
        for text in ["d20s", "0d6", "1d0", "2d", "dog", "DF 3", "1d6r1", "999999999999d999999999999"] {
            assert!(PlainDice::at_start(text).is_none(), "{text}");
        }
    }
}
