//! Odds prepared for drawing: whatever their size, a frame takes only a few binary searches.

use std::ops::Range;
use std::sync::Arc;

use crate::distribution::{Odds, Outcome};
use crate::render;
use crate::value::{Number, Value};

/// Which chance is drawn for each value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum View {
    #[default]
    Chance,
    AtLeast,
    AtMost,
}

impl View {
    pub(super) const ALL: [Self; 3] = [Self::Chance, Self::AtLeast, Self::AtMost];

    pub(super) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Chance => "chance",
            Self::AtLeast => "at least",
            Self::AtMost => "at most",
        }
    }
}

pub(super) struct Profile {
    pub(super) odds: Arc<Odds>,
    /// For each cut between the outcomes that are numbers, the chance of those before it.
    below: Vec<f64>,
    /// Likewise after it. Each is summed from its own end, so that both tails are precise.
    above: Vec<f64>,
    pub(super) is_whole: bool,
    /// Names and figures, such as `mean` and `7`.
    pub(super) statistics: Vec<(&'static str, String)>,
    pub(super) likeliest: Option<Value>,
}

impl Profile {
    pub(super) fn new(odds: Arc<Odds>) -> Self {
        let numbers = &odds.outcomes[..odds.outcomes.partition_point(|outcome| number(outcome).is_some())];
        let mut above = running_sums(numbers.iter().rev());
        above.reverse();
        let likeliest = odds.outcomes.iter().rev().max_by(|a, b| a.chance.total_cmp(&b.chance));
        Self {
            below: running_sums(numbers.iter()),
            above,
            is_whole: numbers.iter().filter_map(number).all(|number| number.to_integer().is_some()),
            statistics: render::statistics(&odds),
            likeliest: likeliest.map(|outcome| outcome.value.clone()),
            odds,
        }
    }

    pub(super) fn numbers(&self) -> &[Outcome] {
        &self.odds.outcomes[..self.below.len() - 1]
    }

    /// The outcomes that are truths or texts.
    pub(super) fn others(&self) -> &[Outcome] {
        &self.odds.outcomes[self.below.len() - 1..]
    }

    /// The least number that, with those below it, holds this share of the numbers' chance.
    pub(super) fn quantile(&self, share: f64) -> Option<Number> {
        let index = match share {
            1.0.. => self.numbers().len(),
            _ => self.below[1..].partition_point(|&sum| sum < share * self.above[0]),
        };
        self.numbers().get(index).or(self.numbers().last()).and_then(number)
    }

    /// The indices of the outcomes from `first` up to, but without, `end`; or of `first` alone.
    fn within(&self, first: &Value, end: Option<&Value>) -> Range<usize> {
        let outcomes = &self.odds.outcomes;
        let before = |value| outcomes.partition_point(|outcome| outcome.value.listing_order(value).is_lt());
        let start = before(first);
        let is_there = outcomes.get(start).is_some_and(|outcome| outcome.value == *first);
        start..end.map_or(start + usize::from(is_there), before)
    }

    /// `None` where the view has no meaning: nothing is "at least" a text.
    pub(super) fn measure(&self, view: View, first: &Value, end: Option<&Value>) -> Option<f64> {
        let range = self.within(first, end);
        match view {
            View::Chance if range.len() > 1 => Some(self.below[range.end] - self.below[range.start]),
            View::Chance => Some(self.odds.outcomes[range].first().map_or(0.0, Outcome::chance)),
            _ if !matches!(first, Value::Number(_)) => None,
            View::AtLeast => Some(self.above[range.start]),
            View::AtMost => Some(self.below[range.end]),
        }
    }

    /// One cell of the table.
    pub(super) fn figure(&self, view: View, value: &Value) -> Option<String> {
        let chance = self.measure(view, value, None)?;
        let own = self.within(value, None);
        let counted = match view {
            View::Chance => own.len(),
            View::AtLeast => self.numbers().len() - own.start,
            View::AtMost => own.end,
        };
        let is_certain = counted == self.odds.outcomes.len();
        Some(render::percent_beside(chance, if is_certain { self.odds.unexplored } else { 1.0 }))
    }
}

/// Up to `count` values of any of the profiles, from `first` on.
pub(super) fn values_from<'a>(
    profiles: &[&'a Profile],
    first: Option<&Value>,
    count: usize,
) -> Vec<&'a Value> {
    let start = |profile: &Profile| first.map_or(0, |first| profile.within(first, None).start);
    let mut values = merged(
        profiles.iter().flat_map(|profile| profile.odds.outcomes[start(profile)..].iter().take(count)),
    );
    values.truncate(count);
    values
}

/// Up to `count` values of any of the profiles that come just before `end`.
pub(super) fn values_before<'a>(profiles: &[&'a Profile], end: &Value, count: usize) -> Vec<&'a Value> {
    let earlier = |profile: &&'a Profile| {
        profile.odds.outcomes[..profile.within(end, None).start].iter().rev().take(count)
    };
    let mut values = merged(profiles.iter().flat_map(earlier));
    values.split_off(values.len().saturating_sub(count))
}

pub(super) fn merged<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Vec<&'a Value> {
    let mut values: Vec<_> = outcomes.map(Outcome::value).collect();
    values.sort_by(|a, b| a.listing_order(b));
    values.dedup();
    values
}

fn number(outcome: &Outcome) -> Option<Number> {
    if let Value::Number(number) = outcome.value { Some(number) } else { None }
}

fn running_sums<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Vec<f64> {
    let mut sum = 0.0;
    let sums = outcomes.map(|outcome| {
        sum += outcome.chance;
        sum
    });
    std::iter::once(0.0).chain(sums).collect()
}
