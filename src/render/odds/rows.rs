//! Sorts the outcomes of one or more series into the rows of a table, or the bars of a chart.

use std::ops::Range;

use super::bins::Bins;
use super::order::{TextOrder, ascending_indices};
use crate::distribution::{Fraction, Odds, Outcome, RowLimit, RunningTotals, Share, View, sorted_distinct};
use crate::error::with_commas;
use crate::value::{Number, Value};

/// When several outcomes share a row.
#[derive(Clone, Copy)]
pub(super) struct Grouping {
    /// Above this many numbers, negligible tails are folded.
    fold_above: usize,
    /// Above this many numbers, or this many texts, they share rows.
    bin_above: usize,
    /// How many rows they then get at most.
    bins: usize,
    /// Whether the gaps between numbers take up room too, as they do on an axis.
    counts_gaps: bool,
}

impl Grouping {
    const NONE: Self =
        Self { fold_above: usize::MAX, bin_above: usize::MAX, bins: usize::MAX, counts_gaps: false };

    pub(super) fn table(limit: RowLimit) -> Self {
        let RowLimit::Most(most) = limit else { return Self::NONE };
        // Whoever asks for more rows than usual wants the tails too.
        let fold_above = if most > RowLimit::USUAL { most } else { most.min(24) };
        Self { fold_above, bin_above: most, bins: (most / 3 * 2).max(2), counts_gaps: false }
    }

    /// For an axis with room for `slots` values.
    pub(super) fn axis(slots: usize) -> Self {
        let slots = slots.max(2);
        Self { fold_above: 24, bin_above: slots, bins: slots, counts_gaps: true }
    }
}

/// A tail with less than this would show as 0.00%.
const NEGLIGIBLE: f64 = 0.000_05;

#[derive(Clone, Copy)]
pub(super) enum Label<'a> {
    One(&'a Value),
    Between(&'a Value, &'a Value),
    /// A folded tail, with its first and last value.
    LowTail(&'a Value, &'a Value),
    HighTail(&'a Value, &'a Value),
    OtherTexts(usize),
}

impl Label<'_> {
    pub(super) fn is_number(self) -> bool {
        match self {
            Self::One(value) => matches!(value, Value::Number(_)),
            other => !matches!(other, Self::OtherTexts(_)),
        }
    }

    /// Its least and greatest number, with a truth as 0 or 1.
    pub(super) fn ends(self) -> Option<(Number, Number)> {
        let (first, last) = match self {
            Self::One(value) => (value, value),
            Self::Between(first, last) | Self::LowTail(first, last) | Self::HighTail(first, last) => {
                (first, last)
            }
            Self::OtherTexts(_) => return None,
        };
        first.scalar_number().zip(last.scalar_number())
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
            Self::LowTail(_, value) => write!(f, "<= {value}"),
            Self::HighTail(value, _) => write!(f, ">= {value}"),
            Self::OtherTexts(count) => write!(f, "({} others)", with_commas(*count as u64)),
        }
    }
}

pub(super) struct Rows<'a> {
    /// Numbers come first.
    pub(super) labels: Vec<Label<'a>>,
    /// Every value of any series, in the order of outcomes, with its row.
    places: Vec<(&'a Value, usize)>,
    /// The stretches of the number line that the rows stand for, if numbers share rows.
    pub(super) bins: Option<Bins>,
}

impl<'a> Rows<'a> {
    /// The rows that people see.
    pub(super) fn new(series: &'a [Odds], grouping: Grouping) -> Self {
        let series: Vec<_> = series.iter().collect();
        let values = distinct_values(&series);
        let (numbers, words) =
            values.split_at(values.partition_point(|value| matches!(value, Value::Number(_))));
        let mut rows = Self { labels: Vec::new(), places: Vec::with_capacity(values.len()), bins: None };
        rows.add_numbers(&series, numbers, grouping);
        rows.add_words(&series, words, grouping);
        rows
    }

    /// A row for every value, in the order of outcomes.
    pub(super) fn listed(series: &'a [Odds]) -> Self {
        let values = distinct_values(&series.iter().collect::<Vec<_>>());
        let labels = values.iter().copied().map(Label::One).collect();
        Self { labels, places: values.into_iter().zip(0..).collect(), bins: None }
    }

    /// How many of the first rows are numbers.
    pub(super) fn numbers(&self) -> usize {
        self.labels.partition_point(|label| label.is_number())
    }

    pub(super) fn is_shortened(&self) -> bool {
        self.labels.len() < self.places.len()
    }

    /// The chosen view, or plain chances if there are no numbers to accumulate.
    pub(super) fn view_of(&self, odds: &Odds) -> View {
        if self.numbers() > 0 { odds.layout.view } else { View::Chance }
    }

    pub(super) fn row_of(&self, value: &Value) -> Option<usize> {
        let index = self.places.binary_search_by(|(own, _)| own.listing_order(value)).ok()?;
        Some(self.places[index].1)
    }

    /// Each outcome of a series with its row.
    pub(super) fn placed<'b>(&self, odds: &'b Odds) -> impl Iterator<Item = (usize, &'b Outcome)> {
        let mut places = self.places.iter();
        odds.outcomes.iter().filter_map(move |outcome| {
            places.find(|(value, _)| **value == outcome.value).map(|&(_, row)| (row, outcome))
        })
    }

    /// The ends that a running total reaches to in this row, if it has one.
    pub(super) fn running_ends(&self, row: usize) -> Option<(Number, Number)> {
        self.labels[row].ends().filter(|_| self.labels[0].is_number())
    }

    /// A series' figure for each row. A text has only its own chance, in any view.
    pub(super) fn shares(&self, odds: &Odds, view: View) -> Vec<Share> {
        let mut sums = vec![(0.0, 0); self.labels.len()];
        for (row, outcome) in self.placed(odds) {
            sums[row] = (sums[row].0 + outcome.chance, sums[row].1 + 1);
        }
        let totals = (view != View::Chance).then(|| RunningTotals::new(odds));
        let share = |(row, (chance, outcomes))| match (&totals, self.running_ends(row)) {
            (Some(totals), Some((least, _))) if view == View::AtLeast => totals.at_least(odds, least),
            (Some(totals), Some((_, most))) => totals.at_most(odds, most),
            _ => odds.share(chance, outcomes),
        };
        sums.into_iter().enumerate().map(share).collect()
    }

    /// The same figures as fractions, if the odds are exact.
    pub(super) fn fractions(&self, odds: &Odds, view: View) -> Option<Vec<Fraction>> {
        if !odds.is_exact() {
            return None;
        }
        let mut sums = vec![None; self.labels.len()];
        for (row, outcome) in self.placed(odds) {
            let exact = outcome.exact.as_ref()?;
            sums[row] = Some(sums[row].take().map_or_else(|| exact.clone(), |sum: Fraction| sum.plus(exact)));
        }
        let mut sums: Vec<_> = sums.into_iter().map(|sum| sum.unwrap_or_else(Fraction::zero)).collect();
        if view == View::Chance {
            return Some(sums);
        }
        let mut sized: Vec<_> = odds.by_size().collect();
        if view == View::AtLeast {
            sized.reverse();
        }
        let mut running = vec![Fraction::zero()];
        for (_, outcome) in &sized {
            running.push(outcome.exact.clone()?.plus(running.last()?));
        }
        for (row, sum) in sums.iter_mut().enumerate() {
            let Some((least, most)) = self.running_ends(row) else { continue };
            let counts = |number| if view == View::AtLeast { number >= least } else { number <= most };
            *sum = running[sized.partition_point(|&(number, _)| counts(number))].clone();
        }
        Some(sums)
    }

    fn add(&mut self, label: Label<'a>, values: &[&'a Value]) {
        self.places.extend(values.iter().map(|&value| (value, self.labels.len())));
        self.labels.push(label);
    }

    fn add_numbers(&mut self, series: &[&Odds], numbers: &[&'a Value], grouping: Grouping) {
        let all = 0..numbers.len();
        let body =
            if numbers.len() > grouping.fold_above { body(series, numbers).unwrap_or(all) } else { all };
        let tails = usize::from(body.start > 0) + usize::from(body.end < numbers.len());
        let bins =
            (body.len() > 1).then(|| Bins::new(&numbers[body.clone()], grouping.bins)).filter(|bins| {
                if grouping.counts_gaps { bins.is_coarse() } else { body.len() + tails > grouping.bin_above }
            });
        let share_bin =
            |a: &Value, b: &Value| bins.as_ref().is_some_and(|bins| bins.index(a) == bins.index(b));
        // The last bin is filled from the tail, so that it is as wide as the others.
        let end =
            body.end + numbers[body.end..].partition_point(|value| share_bin(numbers[body.end - 1], value));
        let (low, middle, high) = (&numbers[..body.start], &numbers[body.start..end], &numbers[end..]);
        if let (Some(first), Some(last)) = (low.first(), low.last()) {
            self.add(Label::LowTail(first, last), low);
        }
        for bin in middle.chunk_by(|a, b| share_bin(a, b)) {
            match *bin {
                [first, .., last] => self.add(Label::Between(first, last), bin),
                _ => self.add(Label::One(bin[0]), bin),
            }
        }
        if let (Some(first), Some(last)) = (high.first(), high.last()) {
            self.add(Label::HighTail(first, last), high);
        }
        self.bins = bins;
    }

    /// Of too many texts, the likeliest keep their rows and the others share the last.
    fn add_words(&mut self, series: &[&Odds], words: &[&'a Value], grouping: Grouping) {
        let (mut shown, order) = (words.to_vec(), TextOrder::new(series));
        order.sort(&mut shown);
        if words.len() > grouping.bin_above {
            let chance =
                |word| series.iter().filter_map(|odds| odds.outcome(word)).map(Outcome::chance).sum::<f64>();
            let negated: Vec<_> = shown.iter().map(|&word| -chance(word)).collect();
            let likeliest = ascending_indices(&negated).into_iter().take(grouping.bins);
            shown = sorted_distinct(likeliest.map(|index| shown[index]).collect());
            order.sort(&mut shown);
        }
        let (first_place, last_row) = (self.places.len(), self.labels.len() + shown.len());
        self.places.extend(words.iter().map(|&word| (word, last_row)));
        for &word in &shown {
            let index = words.partition_point(|other| other.listing_order(word).is_lt());
            self.places[first_place + index].1 = self.labels.len();
            self.labels.push(Label::One(word));
        }
        self.labels.extend((shown.len() < words.len()).then(|| Label::OtherTexts(words.len() - shown.len())));
    }
}

/// Every value of any series, in the order of outcomes.
pub(super) fn distinct_values<'a>(series: &[&'a Odds]) -> Vec<&'a Value> {
    sorted_distinct(series.iter().flat_map(|odds| &odds.outcomes).map(Outcome::value).collect())
}

/// The numbers that lie outside the negligible tails of some series.
fn body(series: &[&Odds], numbers: &[&Value]) -> Option<Range<usize>> {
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
