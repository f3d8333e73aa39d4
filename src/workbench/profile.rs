//! Odds of numbers and truths, prepared for drawing: whatever their size, a frame takes only a few binary searches.

use std::ops::Range;
use std::sync::Arc;

use crate::distribution::{Odds, Outcome, RunningTotals, Share, View, running_sums, sorted_distinct};
use crate::render;
use crate::reply::Reply;
use crate::value::{Number, Value};

/// In the order that the key goes through them.
pub(super) const VIEWS: [View; 3] = [View::Chance, View::AtLeast, View::AtMost];

pub(super) struct Profile {
    reply: Arc<Reply>,
    totals: RunningTotals,
    /// For each cut between the outcomes that are numbers, the chance of those before it.
    below: Vec<f64>,
    pub(super) is_whole: bool,
    /// Names and figures, such as `mean` and `7`.
    pub(super) statistics: Vec<(&'static str, String)>,
    pub(super) likeliest: Option<Value>,
}

impl Profile {
    /// `None` unless the reply is one roll that has outcomes, all of them numbers or truths, and no options to list.
    pub(super) fn new(reply: &Arc<Reply>) -> Option<Self> {
        let Reply::Odds(odds @ Odds { options: None, .. }) = &**reply else { return None };
        // Texts and records come last.
        odds.outcomes.last()?.value.scalar_number()?;
        let (numbers, _) = odds.numbers_and_truths();
        let likeliest = odds.outcomes.iter().rev().max_by(|a, b| a.chance.total_cmp(&b.chance));
        Some(Self {
            below: running_sums(numbers.iter().map(Outcome::chance)),
            totals: RunningTotals::new(odds),
            is_whole: numbers.iter().filter_map(number).all(|number| number.to_integer().is_some()),
            statistics: render::statistics(odds),
            likeliest: likeliest.map(|outcome| outcome.value.clone()),
            reply: reply.clone(),
        })
    }

    pub(super) fn odds(&self) -> &Odds {
        &self.reply.series()[0]
    }

    pub(super) fn numbers(&self) -> &[Outcome] {
        &self.odds().outcomes[..self.below.len() - 1]
    }

    /// The outcomes that are truths.
    pub(super) fn truths(&self) -> &[Outcome] {
        &self.odds().outcomes[self.below.len() - 1..]
    }

    /// The least number that, with those below it, holds this share of the numbers' chance.
    pub(super) fn quantile(&self, share: f64) -> Option<Number> {
        let index = match share {
            1.0.. => self.numbers().len(),
            _ => self.below[1..].partition_point(|&sum| sum < share * self.below[self.below.len() - 1]),
        };
        self.numbers().get(index).or(self.numbers().last()).and_then(number)
    }

    /// The indices of the outcomes from `first` up to, but without, `end`; or of `first` alone.
    fn within(&self, first: &Value, end: Option<&Value>) -> Range<usize> {
        let outcomes = &self.odds().outcomes;
        let before = |value| outcomes.partition_point(|outcome| outcome.value.listing_order(value).is_lt());
        let start = before(first);
        let is_there = outcomes.get(start).is_some_and(|outcome| outcome.value == *first);
        start..end.map_or(start + usize::from(is_there), before)
    }

    /// The figure of one value, or of the range from `first` up to, but without, `end`.
    pub(super) fn measure(&self, view: View, first: &Value, end: Option<&Value>) -> Share {
        let range = self.within(first, end);
        let outcomes = &self.odds().outcomes;
        match (view, first.scalar_number()) {
            (View::AtLeast, Some(least)) => self.totals.at_least(self.odds(), least),
            (View::AtMost, Some(first)) => {
                self.totals.at_most(self.odds(), outcomes[range].last().and_then(number).unwrap_or(first))
            }
            _ if range.len() > 1 => {
                self.odds().share(self.below[range.end] - self.below[range.start], range.len())
            }
            _ => self.odds().share(outcomes[range.clone()].first().map_or(0.0, Outcome::chance), range.len()),
        }
    }
}

/// The chosen view, or plain chances if there are no numbers to accumulate.
pub(super) fn view_of(profiles: &[&Profile], chosen: View) -> View {
    if profiles.iter().all(|profile| profile.numbers().is_empty()) { View::Chance } else { chosen }
}

/// Up to `count` values of any of the profiles, from `first` on.
pub(super) fn values_from<'a>(
    profiles: &[&'a Profile],
    first: Option<&Value>,
    count: usize,
) -> Vec<&'a Value> {
    let start = |profile: &Profile| first.map_or(0, |first| profile.within(first, None).start);
    let mut values = merged(
        profiles.iter().flat_map(|profile| profile.odds().outcomes[start(profile)..].iter().take(count)),
    );
    values.truncate(count);
    values
}

/// Up to `count` values of any of the profiles that come just before `end`.
pub(super) fn values_before<'a>(profiles: &[&'a Profile], end: &Value, count: usize) -> Vec<&'a Value> {
    let earlier = |profile: &&'a Profile| {
        profile.odds().outcomes[..profile.within(end, None).start].iter().rev().take(count)
    };
    let mut values = merged(profiles.iter().flat_map(earlier));
    values.split_off(values.len().saturating_sub(count))
}

pub(super) fn merged<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Vec<&'a Value> {
    sorted_distinct(outcomes.map(Outcome::value).collect())
}

fn number(outcome: &Outcome) -> Option<Number> {
    if let Value::Number(number) = outcome.value { Some(number) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_is_left_to_the_page_that_lists_its_options() {
        let has_profile =
            |text| Profile::new(&Arc::new(crate::Session::in_memory().run(text).remove(0))).is_some();
        assert!(has_profile("odds 2d6 == 7"));
        assert!(!has_profile("odds best n in 1..4 do ($n)d6 == 7 end"));
    }
}
