//! Computed and simulated odds, as they are handed to users.

mod fields;
mod fraction;
mod layout;
mod options;
mod sweep;
mod totals;
mod versus;

use std::sync::Arc;

pub(crate) use fields::{field_names, field_value};
pub(crate) use fraction::{Fraction, cofactors};
pub use layout::View;
pub(crate) use layout::{Layout, RowLimit};
pub(crate) use options::Options;
pub(crate) use sweep::SweptVariable;
pub use sweep::{Sweep, SweepRow};
#[cfg(feature = "cli")]
pub(crate) use totals::running_sums;
pub(crate) use totals::{RunningTotals, Share};
pub(crate) use versus::Contest;
pub use versus::Versus;

use crate::value::{Number, Value};

/// The chance of every outcome of a roll.
#[derive(Clone, Debug, Default)]
pub struct Odds {
    pub(crate) title: String,
    /// Things that a reader could otherwise misunderstand, one sentence each.
    pub(crate) remarks: Vec<String>,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) unexplored: f64,
    /// How many rolls a simulation made.
    pub(crate) trials: Option<u64>,
    pub(crate) layout: Layout,
    /// The texts that the program writes, in its order, which tables and charts follow.
    pub(crate) written_texts: Arc<[Arc<str>]>,
    pub(crate) options: Option<Options>,
}

/// One possible result, and its chance.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) value: Value,
    pub(crate) chance: f64,
    pub(crate) exact: Option<Fraction>,
}

impl Outcome {
    pub(crate) fn listing_order(&self, other: &Self) -> std::cmp::Ordering {
        self.value.listing_order(&other.value)
    }

    /// A number, truth, text or record. It is a list only in the odds of a written or sorted list.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Its chance, from 0 to 1.
    pub fn chance(&self) -> f64 {
        self.chance
    }

    /// Its chance as a reduced fraction such as `1/36`, if exact odds were asked for.
    pub fn exact(&self) -> Option<String> {
        self.exact.as_ref().map(Fraction::to_string)
    }
}

/// Puts values in the order of outcomes, and removes repeats.
pub(crate) fn sorted_distinct(mut values: Vec<&Value>) -> Vec<&Value> {
    values.sort_by(|a, b| a.listing_order(b));
    values.dedup();
    values
}

impl Odds {
    /// The roll as it was typed, or the name that it was given.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Every outcome: numbers ascending, then `false` and `true`, then texts and records.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// The chance of one value.
    pub fn chance(&self, value: impl Into<Value>) -> f64 {
        let value = value.into();
        self.outcomes.iter().find(|outcome| outcome.value == value).map_or(0.0, Outcome::chance)
    }

    /// The share of an endless or unfinished space that was not explored.
    pub fn unexplored(&self) -> f64 {
        self.unexplored
    }

    /// The mean, with truths as 1 and 0. `None` if an outcome is a text or a record, or there are none.
    pub fn mean(&self) -> Option<f64> {
        let (origin, offset) = self.mean_from_origin()?;
        Some(origin + offset)
    }

    /// The standard deviation, where there is a mean.
    pub fn standard_deviation(&self) -> Option<f64> {
        let (_, mean) = self.mean_from_origin()?;
        self.expect(|offset| (offset - mean).powi(2)).map(f64::sqrt)
    }

    /// The outcome that is `value`, found by its place in the order.
    pub(crate) fn outcome(&self, value: &Value) -> Option<&Outcome> {
        let index = self.outcomes.binary_search_by(|outcome| outcome.value.listing_order(value)).ok()?;
        Some(&self.outcomes[index])
    }

    /// The texts among its outcomes, and among their fields.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &Value> {
        let values = self.outcomes.iter().flat_map(|outcome| {
            let record = if let Value::Record(record) = &outcome.value { Some(record) } else { None };
            record
                .into_iter()
                .flat_map(|record| record.iter().map(|(_, field)| field))
                .chain([&outcome.value])
        });
        values.filter(|value| matches!(value, Value::Text(_)))
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.outcomes.first().is_some_and(|outcome| outcome.exact.is_some())
    }

    pub(crate) fn bytes_held(&self) -> usize {
        let on_heap = |outcome: &Outcome| {
            let numerator = outcome.exact.as_ref().map_or(0, |exact| size_of_val(exact.numerator.as_words()));
            numerator + outcome.value.text_bytes()
        };
        size_of_val(&*self.outcomes) + self.outcomes.iter().map(on_heap).sum::<usize>()
    }

    /// Moments are taken about the likeliest outcome, so that large values lose no precision.
    fn origin(&self) -> Option<Number> {
        self.outcomes.iter().max_by(|a, b| a.chance.total_cmp(&b.chance))?.value.scalar_number()
    }

    fn mean_from_origin(&self) -> Option<(f64, f64)> {
        Some((self.origin()?.to_f64(), self.expect(|offset| offset)?))
    }

    /// The mean, over what was explored, of a function of each outcome's distance from the origin.
    fn expect(&self, of: impl Fn(f64) -> f64) -> Option<f64> {
        let origin = self.origin()?;
        let (mut sum, mut explored) = (KahanSum::default(), KahanSum::default());
        for outcome in &self.outcomes {
            let number = outcome.value.scalar_number()?;
            let offset =
                number.minus(origin).map_or(number.to_f64() - origin.to_f64(), |exact| exact.to_f64());
            sum.add(outcome.chance * of(offset));
            explored.add(outcome.chance);
        }
        (explored.sum > 0.0).then(|| sum.sum / explored.sum)
    }
}

/// Kahan's summation, without which a million outcomes put rounding errors into the mean's decimals.
#[derive(Default)]
struct KahanSum {
    sum: f64,
    excess: f64,
}

impl KahanSum {
    fn add(&mut self, term: f64) {
        let term = term - self.excess;
        let sum = self.sum + term;
        *self = Self { sum, excess: sum - self.sum - term };
    }
}

/// How far a long calculation has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The share of the probability space that is settled, from 0 to 1.
    pub settled: f64,
    /// The outcomes so far, when there is news of them. The rest counts as unexplored.
    pub found: Option<&'a Odds>,
    /// How many positions the choices have led to so far. No chance is settled until they are all found.
    pub positions: usize,
}
