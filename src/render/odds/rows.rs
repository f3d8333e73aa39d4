//! Sorts the outcomes of one or more series into the rows of a table, or the bars of a chart.

use std::ops::Range;

use crate::distribution::{Odds, Outcome};
use crate::value::{Number, Value, with_commas};

/// When outcomes are put together.
#[derive(Clone, Copy)]
pub(super) struct Grouping {
    /// Above this many numbers, negligible tails are folded.
    pub(super) fold_above: usize,
    /// Above this many numbers, or this many texts, they share rows.
    pub(super) bin_above: usize,
    /// How many rows they then get at most.
    pub(super) bins: usize,
}

impl Grouping {
    pub(super) const NONE: Self = Self { fold_above: usize::MAX, bin_above: usize::MAX, bins: usize::MAX };
}

/// A tail with less than this would show as 0.00%.
const NEGLIGIBLE: f64 = 0.000_05;

#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    One(&'a Value),
    Between(&'a Value, &'a Value),
    AtMost(&'a Value),
    AtLeast(&'a Value),
    OtherTexts(usize),
}

impl Label<'_> {
    pub(super) fn is_number(self) -> bool {
        !matches!(self, Self::One(Value::Truth(_) | Value::Text(_)) | Self::OtherTexts(_))
    }
}

impl std::fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            // Quotes tell a text from the number or truth that it spells, and from nothing.
            Self::One(Value::Text(text))
                if matches!(text.trim(), "" | "true" | "false") || Number::parse(text).is_some() =>
            {
                write!(f, "\"{text}\"")
            }
            Self::One(value) => write!(f, "{value}"),
            Self::Between(first, last) => write!(f, "{first}..{last}"),
            Self::AtMost(value) => write!(f, "<= {value}"),
            Self::AtLeast(value) => write!(f, ">= {value}"),
            Self::OtherTexts(count) => write!(f, "({} others)", with_commas(*count as u64)),
        }
    }
}

pub(super) struct Rows<'a> {
    pub(super) labels: Vec<Label<'a>>,
    /// Every value of any series, in order, with its row.
    places: Vec<(&'a Value, usize)>,
}

/// The chances of one series in one row.
#[derive(Clone, Copy, Default)]
pub(super) struct Chances {
    pub(super) here: f64,
    /// Of the numbers in earlier rows, and in later ones. Each is summed from its own tail, to keep its precision.
    pub(super) below: f64,
    pub(super) above: f64,
    /// Of the truths and texts in other rows.
    pub(super) beside: f64,
}

impl Chances {
    pub(super) fn at_least(self) -> f64 {
        (self.here + self.above).min(1.0)
    }

    pub(super) fn at_most(self) -> f64 {
        (self.here + self.below).min(1.0)
    }

    pub(super) fn elsewhere(self) -> f64 {
        self.below + self.above + self.beside
    }
}

impl<'a> Rows<'a> {
    pub(super) fn new(series: &'a [Odds], grouping: Grouping) -> Self {
        let mut values: Vec<_> = series.iter().flat_map(|odds| &odds.outcomes).map(Outcome::value).collect();
        values.sort_by(|a, b| a.listing_order(b));
        values.dedup();
        let (numbers, words) =
            values.split_at(values.partition_point(|value| matches!(value, Value::Number(_))));
        let mut rows = Self { labels: Vec::new(), places: Vec::with_capacity(values.len()) };
        rows.add_numbers(series, numbers, grouping);
        rows.add_words(series, words, grouping);
        rows
    }

    pub(super) fn is_grouped(&self) -> bool {
        self.labels.len() < self.places.len()
    }

    /// Each outcome of a series with its row.
    pub(super) fn placed<'b>(&'b self, odds: &'b Odds) -> impl Iterator<Item = (usize, &'b Outcome)> {
        let mut places = self.places.iter();
        odds.outcomes.iter().filter_map(move |outcome| {
            places.find(|(value, _)| **value == outcome.value).map(|&(_, row)| (row, outcome))
        })
    }

    pub(super) fn chances(&self, odds: &Odds) -> Vec<Chances> {
        let mut rows = vec![Chances::default(); self.labels.len()];
        for (row, outcome) in self.placed(odds) {
            rows[row].here += outcome.chance;
        }
        let (numbers, words) = rows.split_at_mut(self.labels.partition_point(|label| label.is_number()));
        let of_numbers = accumulate(numbers.iter_mut(), |row, sum| row.below = sum);
        accumulate(numbers.iter_mut().rev(), |row, sum| row.above = sum);
        let of_words = accumulate(words.iter_mut(), |row, sum| row.beside = of_numbers + sum);
        accumulate(words.iter_mut().rev(), |row, sum| row.beside += sum);
        numbers.iter_mut().for_each(|row| row.beside = of_words);
        rows
    }

    fn add(&mut self, label: Label<'a>, values: &[&'a Value]) {
        if !values.is_empty() {
            self.places.extend(values.iter().map(|&value| (value, self.labels.len())));
            self.labels.push(label);
        }
    }

    fn add_numbers(&mut self, series: &[Odds], numbers: &[&'a Value], grouping: Grouping) {
        let all = 0..numbers.len();
        let body =
            if numbers.len() > grouping.fold_above { body(series, numbers).unwrap_or(all) } else { all };
        let bins =
            (body.len() > grouping.bin_above).then(|| Bins::new(&numbers[body.clone()], grouping.bins));
        let share_bin =
            |a: &Value, b: &Value| bins.as_ref().is_some_and(|bins| bins.index(a) == bins.index(b));
        // The last bin is filled from the tail, so that it is as wide as the others.
        let end =
            body.end + numbers[body.end..].partition_point(|value| share_bin(numbers[body.end - 1], value));
        let (low, middle, high) = (&numbers[..body.start], &numbers[body.start..end], &numbers[end..]);
        if let Some(last) = low.last() {
            self.add(Label::AtMost(last), low);
        }
        for bin in middle.chunk_by(|a, b| share_bin(a, b)) {
            match *bin {
                [first, .., last] => self.add(Label::Between(first, last), bin),
                _ => self.add(Label::One(bin[0]), bin),
            }
        }
        if let Some(first) = high.first() {
            self.add(Label::AtLeast(first), high);
        }
    }

    /// Of too many texts, the likeliest keep their rows and the others share the last.
    fn add_words(&mut self, series: &[Odds], words: &[&'a Value], grouping: Grouping) {
        if words.len() <= grouping.bin_above {
            return words.iter().for_each(|&word| self.add(Label::One(word), &[word]));
        }
        let chance = |word: &Value| -> f64 {
            let found = series.iter().filter_map(|odds| {
                let at = odds.outcomes.binary_search_by(|outcome| outcome.value.listing_order(word)).ok()?;
                Some(odds.outcomes[at].chance)
            });
            found.sum()
        };
        let mut ranking: Vec<_> = words.iter().map(|word| chance(word)).zip(0..).collect();
        ranking.sort_by(|a: &(f64, usize), b| b.0.total_cmp(&a.0));
        let mut shown: Vec<_> = ranking.iter().take(grouping.bins).map(|&(_, index)| index).collect();
        shown.sort_unstable();
        let first_row = self.labels.len();
        for (index, &word) in words.iter().enumerate() {
            self.places.push((word, first_row + shown.binary_search(&index).unwrap_or(shown.len())));
        }
        self.labels.extend(shown.iter().map(|&index| Label::One(words[index])));
        self.labels.push(Label::OtherTexts(words.len() - shown.len()));
    }
}

/// Tells each row the sum of the rows before it, and gives the sum of all.
fn accumulate<'a>(rows: impl Iterator<Item = &'a mut Chances>, tell: impl Fn(&mut Chances, f64)) -> f64 {
    rows.fold(0.0, |sum, row| {
        tell(row, sum);
        sum + row.here
    })
}

/// The numbers that lie outside the negligible tails of some series.
fn body(series: &[Odds], numbers: &[&Value]) -> Option<Range<usize>> {
    let edge = |outcomes: &mut dyn Iterator<Item = &Outcome>| {
        let mut tail = 0.0;
        let mut outcomes = outcomes.filter(|outcome| matches!(outcome.value, Value::Number(_)));
        let edge = outcomes.find(|outcome| {
            tail += outcome.chance;
            tail >= NEGLIGIBLE
        })?;
        numbers.binary_search_by(|value| value.rank(&edge.value)).ok()
    };
    let start = series.iter().filter_map(|odds| edge(&mut odds.outcomes.iter())).min()?;
    let end = series.iter().filter_map(|odds| edge(&mut odds.outcomes.iter().rev())).max()? + 1;
    // A tail is worth a row only if it hides several values, and if those are rarer than the rest.
    let is_worth_folding =
        |length: usize| length > 1 && length as f64 > 2.0 * NEGLIGIBLE * numbers.len() as f64;
    let start = if is_worth_folding(start) { start } else { 0 };
    let end = if is_worth_folding(numbers.len() - end) { end } else { numbers.len() };
    (start < end).then_some(start..end)
}

/// Equal stretches of the number line.
struct Bins {
    origin: Number,
    step: f64,
    steps_per_bin: f64,
}

impl Bins {
    /// A bin is a round number of the smallest gaps between values, so that evenly spaced values
    /// fill every bin alike and the chart has no false teeth.
    fn new(numbers: &[&Value], most: usize) -> Self {
        let number = |value: &Value| value.scalar_number().unwrap_or(Number::ZERO);
        let origin = number(numbers[0]);
        let gaps = numbers.windows(2).map(|pair| distance(number(pair[0]), number(pair[1])));
        let step = gaps.filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(1.0);
        let needed = (distance(origin, number(numbers[numbers.len() - 1])) / step + 1.0) / most as f64;
        Self { origin, step, steps_per_bin: round_up(needed) }
    }

    fn index(&self, value: &Value) -> i64 {
        let steps = distance(self.origin, value.scalar_number().unwrap_or(Number::ZERO)) / self.step;
        (steps.round() / self.steps_per_bin) as i64
    }
}

fn distance(from: Number, to: Number) -> f64 {
    to.minus(from).map_or(to.to_f64() - from.to_f64(), Number::to_f64)
}

/// The least of 1, 2 and 5 times a power of ten that is not below `size`.
pub(super) fn round_up(size: f64) -> f64 {
    let unit = libm::pow(10.0, libm::log10(size).floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * unit)
        .find(|&round| round >= size)
        .unwrap_or(10.0 * unit)
}
