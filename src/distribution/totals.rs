//! The chance of a number or more, and of a number or less.

use super::{Odds, Outcome};
use crate::value::{Number, Value};

/// A chance, and whether it is a certainty, which a float that rounds to 1 cannot tell.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Share {
    pub(crate) chance: f64,
    pub(crate) is_certain: bool,
}

impl Odds {
    /// `chance` is the sum over a number of `outcomes`. It is certain if those are all that there are.
    pub(crate) fn share(&self, chance: f64, outcomes: usize) -> Share {
        let is_certain = outcomes > 0 && outcomes == self.outcomes.len() && self.unexplored == 0.0;
        Share { chance: chance.min(1.0), is_certain }
    }

    /// The outcomes that are numbers, and those that are truths.
    pub(crate) fn numbers_and_truths(&self) -> (&[Outcome], &[Outcome]) {
        let sized = &self.outcomes[..self.outcomes.partition_point(|it| it.value.scalar_number().is_some())];
        sized.split_at(sized.partition_point(|it| matches!(it.value, Value::Number(_))))
    }

    /// The outcomes that count as numbers, ascending, with truths among them as 0 and 1.
    pub(crate) fn by_size(&self) -> impl DoubleEndedIterator<Item = (Number, &Outcome)> {
        let (numbers, truths) = self.numbers_and_truths();
        let (negative, rest) = numbers.split_at(count(numbers, |number| number < Number::ZERO));
        let (below_one, from_one) = rest.split_at(count(rest, |number| number < Number::ONE));
        let (falses, trues) = truths.split_at(count(truths, |number| number < Number::ONE));
        let outcomes = [negative, falses, below_one, trues, from_one].into_iter().flatten();
        outcomes.filter_map(|outcome| Some((outcome.value.scalar_number()?, outcome)))
    }

    /// The least number that `percent` of the rolls do not exceed.
    pub(crate) fn percentile(&self, percent: f64) -> Option<Number> {
        // Each tail is summed from its own end, and rounding must not carry the answer past a value that reaches the share exactly.
        let whole: f64 = self.by_size().map(|(_, outcome)| outcome.chance).sum();
        let mut passed = 0.0;
        let mut pass = |outcome: &Outcome| {
            passed += outcome.chance * 100.0 / whole;
            passed
        };
        let found = match percent {
            ..=50.0 => self.by_size().find(|(_, outcome)| pass(outcome) >= percent * (1.0 - 1e-10)),
            100.0.. => self.by_size().next_back(),
            _ => self.by_size().rev().find(|(_, outcome)| pass(outcome) > (100.0 - percent) * (1.0 + 1e-10)),
        };
        found.map(|(number, _)| number)
    }

    /// The partition point of `passes` in [`Self::by_size`].
    fn count_by_size(&self, passes: impl Fn(Number) -> bool + Copy) -> usize {
        let (numbers, truths) = self.numbers_and_truths();
        count(numbers, passes) + count(truths, passes)
    }
}

fn count(ascending: &[Outcome], passes: impl Fn(Number) -> bool) -> usize {
    ascending.partition_point(|outcome| outcome.value.scalar_number().is_some_and(&passes))
}

/// Truths count as 0 and 1 here, as they do in the mean. Each method takes the odds that it was made from.
pub(crate) struct RunningTotals {
    /// For each cut in [`Odds::by_size`], the chance of the outcomes before it.
    below: Vec<f64>,
    /// Likewise after it. Each is summed from its own end, so that both tails are precise.
    above: Vec<f64>,
}

impl RunningTotals {
    pub(crate) fn new(odds: &Odds) -> Self {
        let chances = || odds.by_size().map(|(_, outcome)| outcome.chance);
        let mut above = running_sums(chances().rev());
        above.reverse();
        Self { below: running_sums(chances()), above }
    }

    pub(crate) fn at_least(&self, odds: &Odds, least: Number) -> Share {
        let cut = odds.count_by_size(|number| number < least);
        odds.share(self.above[cut], self.above.len() - 1 - cut)
    }

    pub(crate) fn at_most(&self, odds: &Odds, most: Number) -> Share {
        let cut = odds.count_by_size(|number| number <= most);
        odds.share(self.below[cut], cut)
    }
}

/// 0, then the sum after each chance.
pub(crate) fn running_sums(chances: impl Iterator<Item = f64>) -> Vec<f64> {
    let sums = chances.scan(0.0, |sum, chance| {
        *sum += chance;
        Some(*sum)
    });
    std::iter::once(0.0).chain(sums).collect()
}
