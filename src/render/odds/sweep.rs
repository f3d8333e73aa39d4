//! The figures of a sweep: each series' mean, or its chance, in each row.

use rustc_hash::FxHashSet;

use super::bins::distance;
use super::figures::{self, Summary, percent, plain_percent};
use super::order::{TextOrder, ascending_indices};
use super::plot::{Axis, Caption, Line, Plot, Point, Unit, least_gap};
use super::rows::{Label, distinct_values};
use crate::distribution::{Fraction, Odds, Options, Outcome, Sweep, SweptVariable, field_names};
use crate::error::with_commas;
use crate::value::{Number, Value};

/// More curves than this cannot be told apart.
const MOST_CURVES: usize = 8;

/// One column of a sweep.
#[derive(Clone)]
pub(super) struct Quantity {
    pub(super) name: String,
    pub(super) unit: Unit,
    /// By row. Odds without outcomes have no mean.
    pub(super) figures: Vec<Option<Figure>>,
}

#[derive(Clone)]
pub(super) struct Figure {
    pub(super) value: f64,
    pub(super) text: String,
    pub(super) exact: Option<String>,
    /// The 95% interval of an estimate.
    pub(super) interval: Option<[f64; 2]>,
}

/// The order of the columns of a series of texts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextColumns {
    AsWritten,
    Listed,
}

/// The columns of every series, with a figure for each row of the sweep.
pub(super) fn quantities(sweep: &Sweep, order: TextColumns) -> Vec<Quantity> {
    let count = sweep.series_count();
    let mut quantities = Vec::new();
    for index in 0..count {
        let rows: Vec<_> = sweep.cells[index..].iter().step_by(count).collect();
        let title = &rows[0].title;
        // With one series, its texts and fields need not say whose they are.
        let prefix = if count == 1 { String::new() } else { format!("{title}: ") };
        let Some(fields) = field_names(rows.iter().copied()) else {
            quantities.extend(quantities_of(&rows, title, &prefix, order));
            continue;
        };
        for field in fields {
            let margins: Vec<_> = rows.iter().map(|odds| odds.margin(field)).collect();
            let name = format!("{prefix}{field}");
            quantities.extend(quantities_of(
                &margins.iter().collect::<Vec<_>>(),
                &name,
                &format!("{name}: "),
                order,
            ));
        }
    }
    quantities
}

/// One column called `name`; or, for texts, a column for each, whose name follows `prefix`.
fn quantities_of(rows: &[&Odds], name: &str, prefix: &str, order: TextColumns) -> Vec<Quantity> {
    let all =
        |is_so: fn(&Value) -> bool| rows.iter().flat_map(|odds| &odds.outcomes).all(|it| is_so(&it.value));
    let chances = |name: String, pick: &dyn Fn(&Odds) -> &[Outcome]| Quantity {
        name,
        unit: Unit::Chance,
        figures: rows.iter().map(|odds| Some(Figure::chance(odds, pick(odds)))).collect(),
    };
    let chances_of =
        |name, value: &Value| chances(name, &|odds| odds.outcome(value).map_or(&[], std::slice::from_ref));
    if all(|value| matches!(value, Value::Truth(_))) {
        return vec![chances_of(name.to_owned(), &true.into())];
    }
    if all(|value| value.scalar_number().is_some()) {
        let figures = rows.iter().map(|odds| Figure::mean(odds)).collect();
        return vec![Quantity { name: name.to_owned(), unit: Unit::Mean, figures }];
    }
    let is_number = |value: &Value| matches!(value, Value::Number(_));
    let mut words = distinct_values(rows);
    let numbers = words.drain(..words.partition_point(|value| is_number(value))).count();
    if order == TextColumns::AsWritten {
        TextOrder::new(rows).sort(&mut words);
    }
    let any_number =
        (numbers > 0).then(|| chances(format!("{prefix}any number"), &|odds| odds.numbers_and_truths().0));
    let words = words.into_iter().map(|word| chances_of(format!("{prefix}{}", Label::One(word)), word));
    any_number.into_iter().chain(words).collect()
}

impl Figure {
    fn chance(odds: &Odds, outcomes: &[Outcome]) -> Self {
        let share =
            odds.share(outcomes.iter().fold(0.0, |sum, outcome| sum + outcome.chance), outcomes.len());
        let fractions = outcomes.iter().filter_map(|outcome| outcome.exact.as_ref());
        Self {
            value: share.chance,
            // What was not found may yet lie in what was not explored.
            text: match outcomes {
                [] if odds.unexplored > 0.0 => format!("<{}", plain_percent(odds.unexplored)),
                _ => percent(share),
            },
            exact: odds.is_exact().then(|| fractions.fold(Fraction::zero(), Fraction::plus).to_string()),
            interval: odds.trials.map(|trials| figures::interval(share.chance, trials)),
        }
    }

    fn mean(odds: &Odds) -> Option<Self> {
        let summary = Summary::of(odds)?;
        let mean = summary.clean_mean();
        Some(Self {
            value: mean,
            text: figures::aligned(mean),
            exact: odds.exact_mean(),
            interval: summary.margin.map(|margin| [mean - margin, mean + margin]),
        })
    }
}

/// The lines of a chart over the first variable. With a second variable, each quantity gives a line for each of its values.
pub(super) fn by_first_variable(sweep: &Sweep, quantities: &[Quantity]) -> Vec<Quantity> {
    let Some(second) = sweep.variables.get(1) else { return quantities.to_vec() };
    let mut split = Vec::new();
    for quantity in quantities {
        let prefix = if quantities.len() == 1 { String::new() } else { format!("{}, ", quantity.name) };
        split.extend(second.values.iter().enumerate().map(|(index, value)| Quantity {
            name: format!("{prefix}{}={value}", second.name),
            unit: quantity.unit,
            figures: quantity.figures[index..].iter().step_by(second.values.len()).cloned().collect(),
        }));
    }
    split
}

/// A chart of the means and a chart of the chances, of those that there are, over `variable`.
pub(super) fn plots(variable: &SweptVariable, quantities: &[Quantity]) -> Vec<Plot> {
    let number = |value: &Value| if let Value::Number(number) = value { Some(*number) } else { None };
    let (axis, places): (_, Vec<f64>) =
        match variable.values.iter().map(number).collect::<Option<Vec<Number>>>() {
            Some(numbers) => {
                let axis = Axis::of(&numbers);
                let places = numbers.iter().map(|&number| distance(axis.origin(), number)).collect();
                (axis, places)
            }
            None => {
                let names = variable.values.iter().map(Value::to_string).collect();
                (Axis::Names(names), (0..).map(f64::from).take(variable.values.len()).collect())
            }
        };
    let rows = ascending_indices(&places);
    let line = |(index, quantity): (usize, &Quantity)| {
        let point = |&row: &usize| {
            let figure = quantity.figures[row].as_ref()?;
            let place = format!("{} = {}", variable.name, variable.values[row]);
            let caption = Caption { place, figure: figure.text.clone(), interval: figure.interval };
            Some(Point { x: places[row], y: figure.value, caption: Some(caption) })
        };
        Line { name: quantity.name.clone(), index, points: rows.iter().filter_map(point).collect() }
    };
    let pitch = least_gap(&rows.iter().map(|&row| places[row]).collect::<Vec<_>>()).unwrap_or(1.0);
    let plot = |(unit, y_title)| Plot {
        x_title: variable.name.clone(),
        y_title,
        unit,
        axis: axis.clone(),
        pitch,
        lines: quantities
            .iter()
            .enumerate()
            .filter(|(_, quantity)| quantity.unit == unit)
            .map(line)
            .collect(),
        remarks: Vec::new(),
    };
    let plots = [(Unit::Mean, "mean"), (Unit::Chance, "chance")].into_iter().map(plot);
    plots.filter(|plot| !plot.lines.is_empty()).collect()
}

/// For each series that opens with a choice: a heading, and the option that each row takes.
pub(super) fn policies(sweep: &Sweep) -> Vec<(String, Vec<Option<&Value>>)> {
    let count = sweep.series_count();
    let policy = |index: usize| {
        let rows = || sweep.cells[index..].iter().step_by(count).map(|odds| odds.options.as_ref());
        let name = &rows().flatten().next()?.name;
        let heading = if count == 1 { name.clone() } else { format!("{}: {name}", sweep.cells[index].title) };
        Some((heading, rows().map(|options| options.map(Options::taken)).collect()))
    };
    (0..count).filter_map(policy).collect()
}

/// Each row's own odds, named for the row, if they are a few rows of one roll of numbers.
pub(super) fn curves(sweep: &Sweep) -> Option<Vec<Odds>> {
    let is_spread = |odds: &Odds| odds.outcomes.iter().all(|it| matches!(it.value, Value::Number(_)));
    let suits = sweep.series_count() == 1
        && (2..=MOST_CURVES).contains(&sweep.cells.len())
        && sweep.cells.iter().all(is_spread)
        && sweep.cells.iter().any(|odds| odds.outcomes.len() > 1);
    suits.then(|| sweep.rows().map(|row| Odds { title: row.name(), ..row.series()[0].clone() }).collect())
}

/// The rolls that a sweep is of.
pub(super) fn title(sweep: &Sweep) -> String {
    let titles = sweep.cells[..sweep.series_count()].iter().map(|odds| odds.title.as_str());
    titles.collect::<Vec<_>>().join(" vs ")
}

/// What the figures are, and what a reader should know about them.
pub(super) fn remarks(sweep: &Sweep, quantities: &[Quantity]) -> Vec<String> {
    let has = |unit| quantities.iter().any(|quantity| quantity.unit == unit);
    let what = match (has(Unit::Mean), has(Unit::Chance)) {
        (true, true) => "The mean or the chance",
        (true, false) => "The mean",
        (false, _) => "The chance",
    };
    let mut remarks =
        vec![format!("{what}, for each {}.", sweep.variables().collect::<Vec<_>>().join(" and "))];
    let count = sweep.series_count();
    for index in 0..count {
        let whose = if count == 1 { String::new() } else { format!("{}: ", sweep.cells[index].title) };
        let is_in_every_row =
            |remark: &String| sweep.rows().all(|row| row.series()[index].remarks.contains(remark));
        // A remark whose figures differ from row to row, as the chance of a condition does, is given at
        // both ends. A row between them adds only remarks in other words.
        let mut wordings = FxHashSet::default();
        let ends = sweep.rows().take(1).chain(sweep.rows().last()).map(|row| (row, true));
        for (row, is_end) in ends.chain(sweep.rows().map(|row| (row, false))) {
            for remark in &row.series()[index].remarks {
                if !wordings.insert(remark.replace(|c: char| !c.is_alphabetic(), "")) && !is_end {
                    continue;
                }
                let place =
                    if is_in_every_row(remark) { String::new() } else { format!("At {}: ", row.name()) };
                let is_shared = sweep.cells.iter().all(|odds| odds.remarks.contains(remark));
                let remark = if is_shared { remark.clone() } else { format!("{whose}{place}{remark}") };
                remarks.extend((!remarks.contains(&remark)).then_some(remark));
            }
        }
    }
    remarks.extend(sweep.cells[0].trials.map(|trials| estimate_remark(trials, quantities)));
    let unexplored = sweep.cells.iter().map(Odds::unexplored).fold(0.0, f64::max);
    remarks.extend((unexplored > 0.0).then(|| format!("Up to {} is unexplored.", plain_percent(unexplored))));
    remarks
}

fn estimate_remark(trials: u64, quantities: &[Quantity]) -> String {
    let widest = |unit| {
        let figures =
            quantities.iter().filter(|quantity| quantity.unit == unit).flat_map(|quantity| &quantity.figures);
        let reach = |figure: &Figure| {
            figure.interval.map(|[low, high]| (high - figure.value).max(figure.value - low))
        };
        figures.flatten().filter_map(reach).reduce(f64::max)
    };
    let margins =
        widest(Unit::Mean).map(figures::decimal).into_iter().chain(widest(Unit::Chance).map(plain_percent));
    format!(
        "Each is an estimate from {} simulated rolls, with a 95% interval of at most ± {}.",
        with_commas(trials),
        margins.collect::<Vec<_>>().join(" or ")
    )
}
