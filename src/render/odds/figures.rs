//! The figures that go with a table of odds, and how they are worded.

use crate::distribution::{Contest, Odds};
use crate::value::{Number, Value, with_commas};

/// The standard deviations on each side of a normal mean that hold 95%.
const Z_95: f64 = 1.959_963_984_540_054;

/// A chance for people to read. One that is not zero never shows as zero.
pub(super) fn percent(chance: f64) -> String {
    // The nudge makes a half round up, whichever side of it the floats happened to land on.
    match chance * (100.0 + 1e-10) {
        0.0 => "0%".to_owned(),
        small @ ..0.001 => format!("{small:.1e}%"),
        small @ ..0.1 => format!("{small:.3}%"),
        percent => format!("{percent:.2}%"),
    }
}

/// Like [`percent`], but what is not certain never shows as 100%. `rest` is the chance of anything else.
pub(crate) fn percent_beside(chance: f64, rest: f64) -> String {
    if rest > 0.0 && chance >= 0.99995 { ">99.99%".to_owned() } else { percent(chance) }
}

/// Wilson's 95% interval, which stays sound for chances near 0 and 1.
pub(crate) fn interval(chance: f64, trials: u64) -> [f64; 2] {
    let trials = trials.max(1) as f64;
    let pull = Z_95 * Z_95 / trials;
    let centre = (chance + pull / 2.0) / (1.0 + pull);
    let radius = Z_95 * (((chance * (1.0 - chance)).max(0.0) + pull / 4.0) / trials).sqrt() / (1.0 + pull);
    [(centre - radius).max(0.0).min(chance), (centre + radius).min(1.0).max(chance)]
}

/// The statistics of odds without text. Truths count as 1 and 0.
pub(crate) struct Summary {
    pub(crate) mean: f64,
    pub(crate) deviation: f64,
    /// Half the width of a simulated mean's 95% interval.
    pub(crate) margin: Option<f64>,
    /// The least value that half the rolls do not exceed.
    pub(crate) median: Number,
    least: Number,
    greatest: Number,
}

impl Summary {
    pub(crate) fn of(odds: &Odds) -> Option<Self> {
        let (mean, deviation) = (odds.mean()?, odds.standard_deviation()?);
        let numbers =
            odds.outcomes.iter().map(|outcome| Some((outcome.value.scalar_number()?, outcome.chance)));
        let mut numbers = numbers.collect::<Option<Vec<_>>>()?;
        numbers.sort_by_key(|&(number, _)| number);
        // Rounding must not carry the median past a value that reaches exactly half.
        let mut left = numbers.iter().map(|&(_, chance)| chance).sum::<f64>() * (0.5 - 1e-10);
        let &(median, _) = numbers.iter().find(|(_, chance)| {
            left -= chance;
            left <= 0.0
        })?;
        let margin = odds.trials.map(|trials| Z_95 * deviation / (trials.max(2) as f64 - 1.0).sqrt());
        Some(Self { mean, deviation, margin, median, least: numbers.first()?.0, greatest: numbers.last()?.0 })
    }
}

/// Names and values such as `mean` and `7`. Odds of only truths or texts have none.
pub(crate) fn statistics(odds: &Odds) -> Vec<(&'static str, String)> {
    let has_numbers = odds.outcomes.first().is_some_and(|first| matches!(first.value, Value::Number(_)));
    let Some(summary) = Summary::of(odds).filter(|_| has_numbers) else { return Vec::new() };
    let is_rounding_noise = summary.mean.abs() < summary.deviation * 1e-12;
    let mut mean = decimal(if is_rounding_noise { 0.0 } else { summary.mean });
    if summary.least == summary.greatest {
        mean = summary.least.to_string();
    } else if let Some(margin) = summary.margin {
        mean += &format!(" ± {}", decimal(margin));
    }
    let is_complete = odds.unexplored == 0.0 && odds.trials.is_none();
    vec![
        ("mean", mean),
        ("sd", decimal(summary.deviation)),
        ("median", summary.median.to_string()),
        (if is_complete { "least" } else { "least found" }, summary.least.to_string()),
        (if is_complete { "greatest" } else { "greatest found" }, summary.greatest.to_string()),
    ]
}

fn decimal(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        0.001..1e15 => format!("{number:.4}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        _ => format!("{number:.3e}"),
    }
}

/// What a reader should know about these odds, a sentence each.
pub(crate) fn remarks(odds: &Odds) -> Vec<String> {
    let mut remarks = odds.remarks.clone();
    remarks.extend(
        odds.trials.map(|trials| format!("An estimate from {} simulated rolls.", with_commas(trials))),
    );
    remarks.extend((odds.unexplored > 0.0).then(|| format!("{} is unexplored.", percent(odds.unexplored))));
    remarks
}

pub(super) fn contest(contest: Contest) -> Vec<(&'static str, String)> {
    let Contest { greater, equal, less } = contest;
    vec![
        ("A > B", percent_beside(greater, equal + less)),
        ("A = B", percent_beside(equal, greater + less)),
        ("A < B", percent_beside(less, greater + equal)),
    ]
}

/// `A`, `B`, … `Z`, `AA`, …
pub(super) fn series_letter(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.to_string() } else { format!("{}{last}", series_letter(index / 26 - 1)) }
}
