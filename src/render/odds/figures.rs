//! The figures that go with a table of odds, and how they are worded.

use crate::distribution::{Contest, Odds, Options, Share, View};
use crate::error::{excerpt, with_commas};
use crate::value::{Number, Value};

/// The standard deviations on each side of a normal mean that hold 95%.
const Z_95: f64 = 1.959_963_984_540_054;

/// A chance for people to read. It shows as 0% only if it is impossible, and as 100% only if it is certain.
pub(crate) fn percent(share: Share) -> String {
    // The nudge makes a half round up, whichever side of it the floats happened to land on.
    match share.chance * (100.0 + 1e-10) {
        0.0 => "0%".to_owned(),
        small @ ..0.001 => format!("{small:.1e}%"),
        small @ ..0.1 => format!("{small:.3}%"),
        99.995.. if !share.is_certain => ">99.99%".to_owned(),
        percent => format!("{percent:.2}%"),
    }
}

/// For a chance that is certain only if it is 1.
pub(super) fn plain_percent(chance: f64) -> String {
    percent(Share { chance, is_certain: chance == 1.0 })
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
    pub(super) least: Number,
    pub(super) greatest: Number,
}

impl Summary {
    pub(crate) fn of(odds: &Odds) -> Option<Self> {
        let (mean, deviation) = (odds.mean()?, odds.standard_deviation()?);
        let median = odds.percentile(50.0)?;
        let (least, greatest) = (odds.by_size().next()?.0, odds.by_size().next_back()?.0);
        let margin = odds.trials.map(|trials| Z_95 * deviation / (trials.max(2) as f64 - 1.0).sqrt());
        Some(Self { mean, deviation, margin, median, least, greatest })
    }

    /// The mean, but 0 where it is no more than the rounding of the chances.
    pub(super) fn clean_mean(&self) -> f64 {
        if self.mean.abs() < self.deviation * 1e-12 { 0.0 } else { self.mean }
    }
}

/// Names and values such as `mean` and `7`. Odds of only truths or texts have none.
pub(crate) fn statistics(odds: &Odds) -> Vec<(&'static str, String)> {
    let has_numbers = odds.outcomes.first().is_some_and(|first| matches!(first.value, Value::Number(_)));
    let Some(summary) = Summary::of(odds).filter(|_| has_numbers) else { return Vec::new() };
    let mut mean = decimal(summary.clean_mean());
    if summary.least == summary.greatest {
        mean = summary.least.to_string();
    } else if let Some(margin) = summary.margin {
        mean += &format!(" ± {}", decimal(margin));
    }
    let is_complete = odds.unexplored == 0.0 && odds.trials.is_none();
    let mut statistics = vec![
        ("mean", mean),
        ("sd", decimal(summary.deviation)),
        ("median", summary.median.to_string()),
        (if is_complete { "least" } else { "least found" }, summary.least.to_string()),
        (if is_complete { "greatest" } else { "greatest found" }, summary.greatest.to_string()),
    ];
    // What was found of an endless roll says little about where it usually ends.
    if odds.unexplored > 0.0 {
        let percentiles = [("5th percentile", 5.0), ("95th percentile", 95.0)];
        statistics.extend(
            percentiles
                .into_iter()
                .filter_map(|(name, percent)| Some((name, odds.percentile(percent)?.to_string()))),
        );
    }
    statistics.extend(odds.exact_mean().filter(|mean| mean.contains('/')).map(|mean| ("exact mean", mean)));
    statistics
}

pub(super) fn decimal(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        0.001..1e15 => format!("{number:.4}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        _ => format!("{number:.3e}"),
    }
}

/// With a fixed count of decimals, which lines a column up.
pub(super) fn aligned(number: f64) -> String {
    let is_ordinary = number == 0.0 || (0.001..1e12).contains(&number.abs());
    if is_ordinary { format!("{number:.3}") } else { decimal(number) }
}

/// What a reader should know about these odds, a sentence each.
pub(crate) fn remarks(odds: &Odds) -> Vec<String> {
    let mut remarks = odds.remarks.clone();
    remarks.extend(
        odds.trials.map(|trials| format!("An estimate from {} simulated rolls.", with_commas(trials))),
    );
    remarks.extend(
        (odds.unexplored > 0.0).then(|| format!("{} is unexplored.", plain_percent(odds.unexplored))),
    );
    remarks
}

/// The remarks that every series has, and then each one's others.
pub(super) fn split_remarks(series: &[Odds]) -> (Vec<String>, Vec<Vec<String>>) {
    let mut own: Vec<_> = series.iter().map(remarks).collect();
    let mut shared = own.first().cloned().unwrap_or_default();
    shared.retain(|remark| own.iter().all(|remarks| remarks.contains(remark)));
    own.iter_mut().for_each(|remarks| remarks.retain(|remark| !shared.contains(remark)));
    (shared, own)
}

/// The mean under an option, as a chance if it is that of truths.
pub(super) fn option_mean(options: &Options, mean: f64) -> String {
    if options.are_chances {
        percent(Share { chance: mean.clamp(0.0, 1.0), is_certain: mean >= 1.0 })
    } else {
        aligned(mean)
    }
}

/// Names the option that the odds are for, and the runner-up.
pub(super) fn choice_remark(options: &Options) -> String {
    let describe = |(option, mean): &(Value, f64)| {
        format!("{} ({})", excerpt(&option.to_string()), option_mean(options, *mean))
    };
    let next = options.ranked.get(1).map(|next| format!(", ahead of {}", describe(next))).unwrap_or_default();
    format!("It takes {} = {}{next}.", excerpt(&options.name), describe(&options.ranked[0]))
}

/// Says what the figures are, unless they are plain chances.
pub(super) fn view_remark(view: View) -> Option<&'static str> {
    match view {
        View::Chance => None,
        View::AtLeast => Some("Each figure is the chance of that value or more."),
        View::AtMost => Some("Each figure is the chance of that value or less."),
    }
}

pub(super) fn contest(contest: Option<Contest>) -> Vec<(&'static str, String)> {
    let Some(Contest { greater, equal, less }) = contest else { return Vec::new() };
    vec![("A > B", percent(greater)), ("A = B", percent(equal)), ("A < B", percent(less))]
}

/// `A`, `B`, … `Z`, `AA`, …
pub(super) fn series_letter(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.to_string() } else { format!("{}{last}", series_letter(index / 26 - 1)) }
}
