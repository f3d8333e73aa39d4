//! Rolls side by side, and which of two wins.

use serde::{Deserialize, Serialize};

use super::{Odds, Share};
use crate::value::Value;

/// Several [`Odds`] side by side.
#[derive(Clone, Debug)]
pub struct Versus {
    pub(crate) series: Vec<Odds>,
    pub(crate) contest: Option<Contest>,
}

/// The chances that the first of two rolls is greater, equal and less.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Contest {
    pub(crate) greater: Share,
    pub(crate) equal: Share,
    pub(crate) less: Share,
}

impl Versus {
    pub(crate) fn of_independent(series: Vec<Odds>) -> Self {
        Self { contest: Contest::between(&series), series }
    }

    /// The odds of each roll, in the order asked.
    pub fn series(&self) -> &[Odds] {
        &self.series
    }
}

impl Contest {
    /// From the odds of the sign of the first roll less the second.
    pub(crate) fn of_signs(signs: &Odds) -> Self {
        let [greater, equal, less] =
            [1, 0, -1].map(|sign| signs.chance(sign)).map(|it| signs.share(it, (it > 0.0).into()));
        Self { greater, equal, less }
    }

    /// `None` unless there are two series, both of numbers.
    fn between(series: &[Odds]) -> Option<Self> {
        let [first, second] = series else { return None };
        let is_numeric =
            |odds: &Odds| odds.outcomes.iter().all(|outcome| matches!(outcome.value, Value::Number(_)));
        if !is_numeric(first) || !is_numeric(second) {
            return None;
        }
        let (greater, equal) = Self::wins_and_ties(first, second);
        let chances = [greater, equal, Self::wins_and_ties(second, first).0];
        let possible = chances.iter().filter(|&&chance| chance > 0.0).count();
        let is_settled = possible == 1 && first.unexplored + second.unexplored == 0.0;
        let [greater, equal, less] =
            chances.map(|chance| Share { chance, is_certain: is_settled && chance > 0.0 });
        Some(Self { greater, equal, less })
    }

    fn wins_and_ties(ours: &Odds, theirs: &Odds) -> (f64, f64) {
        let mut theirs = theirs.outcomes.iter().peekable();
        let (mut below, mut wins, mut ties) = (0.0, 0.0, 0.0);
        for own in &ours.outcomes {
            while let Some(lower) = theirs.next_if(|other| other.value.rank(&own.value).is_lt()) {
                below += lower.chance;
            }
            wins += own.chance * below;
            ties += theirs
                .peek()
                .filter(|other| other.value == own.value)
                .map_or(0.0, |tie| own.chance * tie.chance);
        }
        (wins, ties)
    }
}
