//! The roll column: `7`, `01–20`, `96-00`, `16+`, `2 or less`.

use std::fmt;

use crate::spelling::{number_with_commas, split_digits};

/// Stands for an open end. It is beyond any number that is read here, yet safe to add 1 to.
pub(super) const OPEN: i64 = 1 << 60;

/// A longer number is no face.
const LARGEST: i64 = 999_999_999_999;

/// A cell with a longer list of numbers is a result, not a roll.
const MOST_IN_CELL: usize = 20;

const OR_LESS: [&str; 7] =
    ["or less", "or lower", "or fewer", "or below", "or under", "and below", "and under"];
const OR_MORE: [&str; 8] =
    ["+", "or more", "or higher", "or greater", "or above", "or over", "and above", "and up"];

/// The results of a roll that one row answers to, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FaceRange {
    pub(super) low: i64,
    pub(super) high: i64,
}

impl FaceRange {
    pub(super) fn one(face: i64) -> Self {
        Self { low: face, high: face }
    }

    /// From the lowest of these faces to the highest.
    pub(super) fn spanning(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().reduce(Self::widened_to)
    }

    pub(super) fn widened_to(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(super) fn is_range(self) -> bool {
        self.low < self.high
    }

    /// Whether the lowest total of some usual roll lies here: up to 4d6, a d66 or a d666.
    pub(super) fn could_start_table(self) -> bool {
        self.low <= 4 || self.low == 11 || self.low == 111
    }

    pub(super) fn shared_with(self, other: Self) -> Option<Self> {
        let shared = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        (shared.low <= shared.high).then_some(shared)
    }

    /// Whether these come straight after `earlier`. On dice read as digits, 21 follows 16.
    pub(super) fn follows(self, earlier: Self) -> bool {
        let carries = |unit: i64, ones: i64| {
            earlier.high > unit && earlier.high % 10 >= 4 && self.low == earlier.high / unit * unit + ones
        };
        self.low == earlier.high + 1 || carries(10, 11) || carries(100, 111)
    }

    /// The faces at the start of `text`, and what follows them.
    pub(super) fn at_start(text: &str) -> Option<(Self, &str)> {
        for (sign, step) in [("<=", 0), ("≤", 0), ("<", 1), (">=", 0), ("≥", 0), (">", 1)] {
            if let Some((bound, rest)) = text.strip_prefix(sign).and_then(|rest| signed(rest.trim_start())) {
                return Some(match sign.starts_with(['<', '≤']) {
                    true => (Self { low: -OPEN, high: bound - step }, rest),
                    false => (Self { low: bound + step, high: OPEN }, rest),
                });
            }
        }
        // Fate tables write `+1 to +4` and `+1:`, but the sign of `+1 sword` belongs to the sword.
        let is_face = |after: &&str| {
            number(after).is_some_and(|(low, rest)| rest.starts_with(':') || range_from(low, rest).is_some())
        };
        let text = text.strip_prefix('+').filter(is_face).unwrap_or(text);
        let (first, rest) = signed(text)?;
        let (faces, rest) = range_from(first, rest.strip_prefix('%').unwrap_or(rest)).unwrap_or_else(|| {
            let zeros = &text[..text.len() - rest.len()];
            (Self::one(if zeros.len() > 1 { top_face(zeros).unwrap_or(first) } else { first }), rest)
        });
        // Most faces end at a colon or with their cell, and a long table is read quicker for knowing it.
        if rest.is_empty() || rest.starts_with(':') {
            return Some((faces, rest));
        }
        let after = |words: &[&str]| {
            // In `3 +1 sword` the sign belongs to the sword.
            let mut found = words.iter().filter(|&&word| word != "+" || rest.starts_with('+'));
            found.find_map(|word| strip_word(rest.trim_start(), word))
        };
        Some(match (after(&OR_LESS), after(&OR_MORE)) {
            (Some(rest), _) => (Self { low: -OPEN, ..faces }, rest),
            (_, Some(rest)) => (Self { high: OPEN, ..faces }, rest),
            _ => (faces, rest),
        })
    }

    /// The faces of a cell that holds nothing else, such as `3–5`, `6-` or `2, 12`.
    pub(super) fn in_cell(cell: &str) -> Option<Vec<Self>> {
        let mut list = Vec::new();
        let mut rest = cell.trim().trim_start_matches('\'');
        while list.len() < MOST_IN_CELL {
            let (faces, after) = Self::at_start(rest)?;
            let after = after.trim();
            if is_dashes(after) {
                list.push(Self { low: -OPEN, ..faces });
                return Some(list);
            }
            list.push(faces);
            if matches!(after, "" | "." | ")" | ":" | "%" | "*" | ".0" | ".00") {
                return Some(list);
            }
            rest = after.strip_prefix(',').or_else(|| strip_word(after, "or"))?.trim_start();
        }
        None
    }
}

impl fmt::Display for FaceRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.low, self.high) {
            (low, high) if low == high => write!(f, "{low}"),
            (low, high) if low == -OPEN => write!(f, "{high} or less"),
            (low, OPEN) => write!(f, "{low}+"),
            (low, high) if low < 0 => write!(f, "{low} to {high}"),
            (low, high) => write!(f, "{low}-{high}"),
        }
    }
}

/// How many of these come straight after the one before.
pub(super) fn joins(faces: &[FaceRange]) -> usize {
    faces.windows(2).filter(|pair| pair[1].follows(pair[0])).count()
}

/// Whether most of these join up when sorted, as a roll column does and a column of prices does not.
pub(super) fn is_roll_column(mut faces: Vec<FaceRange>) -> bool {
    faces.sort_unstable();
    faces.len() > 1 && 2 * joins(&faces) + 1 >= faces.len()
}

/// Whether these have so many faces that it is no accident if they join up. A 2d4 has that many.
pub(super) fn is_long(faces: &[FaceRange]) -> bool {
    const FEWEST: i64 = 7;
    faces.iter().map(|it| (it.high - it.low + 1).min(FEWEST)).sum::<i64>() >= FEWEST
}

/// Whether no face is in two of these.
pub(super) fn are_disjoint(mut faces: Vec<FaceRange>) -> bool {
    faces.sort_unstable();
    faces.is_sorted_by(|a, b| a.high < b.low)
}

pub(super) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{FE63}' | '\u{FF0D}')
}

/// Books print a lone dash for "none".
pub(super) fn is_dashes(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_dash)
}

/// The number at the start of `text`, and what follows it.
pub(super) fn number(text: &str) -> Option<(i64, &str)> {
    let (digits, rest) = split_digits(text);
    Some((digits.parse().ok().filter(|_| digits.len() <= 12)?, rest))
}

/// `text` after `word`, in any letter case, unless that is only the start of a longer word.
pub(super) fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    (start.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

fn signed(text: &str) -> Option<(i64, &str)> {
    match text.strip_prefix(is_dash) {
        Some(rest) => number(rest).map(|(value, rest)| (-value, rest)),
        None => number(text),
    }
}

/// Dice show their top face as zeros: `0` is 10, and `00` is 100.
fn top_face(digits: &str) -> Option<i64> {
    digits.bytes().all(|digit| digit == b'0').then(|| 10_i64.pow(digits.len() as u32))
}

fn range_from(low: i64, rest: &str) -> Option<(FaceRange, &str)> {
    let rest = rest.trim_start();
    let second = match rest.strip_prefix(is_dash) {
        Some(after) => after.strip_prefix('-').filter(|_| low >= 0).unwrap_or(after),
        None => {
            rest.strip_prefix("..").or_else(|| rest.strip_prefix('~')).or_else(|| strip_word(rest, "to"))?
        }
    };
    let second = second.trim_start();
    let second = second.strip_prefix('+').filter(|_| rest.starts_with(['t', '.'])).unwrap_or(second);
    let (high, rest) = signed(second)?;
    let high = top_face(&second[..second.len() - rest.len()]).filter(|_| low > 0).unwrap_or(high);
    // The comma of `501-1,000` sets thousands apart, but that of `1-3,100` starts another face or cell.
    let grouped = number_with_commas(second).filter(|&(grouped, _)| high < low && grouped <= LARGEST);
    let (high, rest) = grouped.map_or((high, rest), |(high, length)| (high, &second[length..]));
    (low <= high && !rest.starts_with(char::is_alphabetic)).then_some((FaceRange { low, high }, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_read_as_books_print_them() {
        let read =
            |cell| FaceRange::in_cell(cell).map(|list| Vec::from_iter(list.iter().map(FaceRange::to_string)));
        for (cell, faces) in [
            ("07", "7"),
            ("00", "100"),
            ("01 — 20", "1-20"),
            ("96–00", "96-100"),
            ("9-0", "9-10"),
            ("501-1,000", "501-1000"),
            ("00-09", "0-9"),
            ("3 to 5", "3-5"),
            ("16+", "16+"),
            ("> 15", "16+"),
            ("2 Or Less", "2 or less"),
            ("6-", "6 or less"),
            ("≤1", "1 or less"),
            ("-3--1", "-3 to -1"),
            ("2, 12", "2 12"),
            ("4.0", "4"),
            ("1%–50%", "1-50"),
        ] {
            assert_eq!(read(cell).unwrap().join(" "), faces, "{cell}");
        }
        for cell in ["", "—", "5-3", "2d4", "3-Jan", "1.5", "2 cp", "1234567890123"] {
            assert_eq!(read(cell), None, "{cell}");
        }
    }
}
