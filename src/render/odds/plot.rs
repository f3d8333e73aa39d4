//! What a chart of bars or lines shows, before it is drawn in a terminal or in SVG.

use unicode_width::UnicodeWidthStr;

use super::bins::{distance, round_up};
use super::figures::{self, percent};
use super::rows::{Grouping, Label, Rows};
use crate::distribution::{Odds, View};
use crate::value::{Number, Value, parse_float};

pub(super) struct Plot {
    pub(super) x_title: String,
    pub(super) y_title: &'static str,
    pub(super) unit: Unit,
    pub(super) axis: Axis,
    /// The least distance between two places on the axis.
    pub(super) pitch: f64,
    pub(super) lines: Vec<Line>,
    /// What a reader should know about what was put together or left off.
    pub(super) remarks: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Chance,
    Mean,
}

#[derive(Clone)]
pub(super) enum Axis {
    /// Places are distances from `origin`, which is 0 unless floats could not tell the numbers apart.
    Numbers { origin: i64, is_whole: bool },
    /// Places are 0, 1, 2, …
    Names(Vec<String>),
}

pub(super) struct Line {
    pub(super) name: String,
    /// Chooses its letter and its colour.
    pub(super) index: usize,
    /// From left to right.
    pub(super) points: Vec<Point>,
}

#[derive(Clone)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
    /// `None` for a corner that only shapes the line.
    pub(super) caption: Option<Caption>,
}

/// A point in words.
#[derive(Clone)]
pub(super) struct Caption {
    pub(super) place: String,
    pub(super) figure: String,
    /// The 95% interval of an estimate.
    pub(super) interval: Option<[f64; 2]>,
}

/// A place on an axis, and its label.
pub(super) type Tick = (f64, String);

impl Axis {
    pub(super) fn of(numbers: &[Number]) -> Self {
        let is_far = |number: &Number| number.to_f64().abs() > 1e12;
        let origin = numbers.first().filter(|_| numbers.iter().all(is_far)).map_or(0, |first| first.floor());
        Self::Numbers { origin, is_whole: numbers.iter().all(|number| number.to_integer().is_some()) }
    }

    pub(super) fn origin(&self) -> Number {
        if let Self::Numbers { origin, .. } = self { Number::whole(*origin) } else { Number::ZERO }
    }
}

/// The least gap between places that are in order.
pub(super) fn least_gap(places: &[f64]) -> Option<f64> {
    places.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0).reduce(f64::min)
}

impl Plot {
    /// The numbers among the outcomes, on an axis with room for `slots` of them. `None` if there are none.
    pub(super) fn of_numbers(series: &[Odds], slots: usize) -> Option<Self> {
        let rows = Rows::new(series, Grouping::axis(slots));
        let view = series.first()?.layout.view;
        let drawn: Vec<(usize, &Value)> = (rows.labels[..rows.numbers()].iter().enumerate())
            .filter_map(|(row, label)| match *label {
                Label::One(first) | Label::Between(first, _) => Some((row, first)),
                _ => None,
            })
            .collect();
        let numbers: Vec<_> = drawn.iter().filter_map(|(_, first)| first.scalar_number()).collect();
        let axis = (!numbers.is_empty()).then(|| Axis::of(&numbers))?;
        let places: Vec<_> = match &rows.bins {
            Some(bins) => drawn.iter().map(|(_, first)| bins.middle(first, axis.origin())).collect(),
            None => numbers.iter().map(|&number| distance(axis.origin(), number)).collect(),
        };
        let is_whole = matches!(axis, Axis::Numbers { is_whole: true, .. });
        let pitch = match &rows.bins {
            Some(bins) => bins.width(),
            // The gap between only two values is not a regular spacing, so their bars must not fill it.
            None if is_whole && places.len() == 2 => ((places[1] - places[0]) / slots as f64).max(1.0),
            None => least_gap(&places).unwrap_or(1.0),
        };
        let line = |(index, odds): (usize, &Odds)| {
            let (own, shares) = (rows.shares(odds, View::Chance), rows.shares(odds, view));
            // A running total has a figure also at a value that the roll cannot make.
            let is_drawn =
                |row: usize| own[row].chance > 0.0 || (view != View::Chance && shares[row].chance > 0.0);
            let points = drawn.iter().zip(&places).filter(|&(&(row, _), _)| is_drawn(row));
            let points = points.map(|(&(row, _), &x)| {
                let share = shares[row];
                let caption = Caption {
                    place: place_in_words(rows.labels[row], view),
                    figure: percent(share),
                    interval: odds.trials.map(|trials| figures::interval(share.chance, trials)),
                };
                Point { x, y: share.chance, caption: Some(caption) }
            });
            let is_plain = rows.bins.is_none() && axis.origin() == Number::ZERO;
            let points = match view {
                View::Chance => falling_in_gaps(points.collect(), pitch),
                _ => level_in_gaps(points.collect(), pitch, view, is_plain),
            };
            Line { name: odds.title.clone(), index, points }
        };
        Some(Self {
            x_title: "value".to_owned(),
            y_title: view.title(),
            unit: Unit::Chance,
            lines: series.iter().enumerate().map(line).collect(),
            remarks: grouping_remarks(&rows),
            axis,
            pitch,
        })
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.lines.iter().flat_map(|line| &line.points)
    }

    /// The first and the last place.
    pub(super) fn x_range(&self) -> (f64, f64) {
        extent(self.points().map(|point| point.x))
    }

    /// Round places, as many as leave their labels apart when the range is `columns` characters wide.
    pub(super) fn x_ticks(&self, columns: f64) -> Vec<Tick> {
        let (first, last) = self.x_range();
        let (origin, is_whole) = match &self.axis {
            Axis::Numbers { origin, is_whole } => (*origin, *is_whole),
            Axis::Names(names) => return (0..).map(f64::from).zip(names.iter().cloned()).collect(),
        };
        if first == last {
            return vec![(
                first,
                if is_whole { tick_label(origin, first, 1.0) } else { figures::decimal(first) },
            )];
        }
        let finest = (last - first) / columns.clamp(1.0, 30.0);
        let mut step = round_up(if is_whole { finest.max(1.0) } else { finest });
        loop {
            // Ticks fall on round numbers, wherever the origin is.
            let shift = origin.checked_rem(step as i64).unwrap_or(0) as f64;
            let places = multiples(first + shift, last + shift, step).map(|place| place - shift);
            let ticks: Vec<_> = places.map(|place| (place, tick_label(origin, place, step))).collect();
            let widest = ticks.iter().map(|(_, label)| label.width()).max().unwrap_or(0);
            if ticks.len() <= 1 || (widest + 2) as f64 <= step / (last - first) * columns + 0.5 {
                return ticks;
            }
            step = round_up(step * 1.5);
        }
    }

    /// Two or more evenly spaced levels, from the bottom of the chart to its top.
    pub(super) fn y_ticks(&self) -> Vec<Tick> {
        let intervals = self.points().filter_map(|point| point.caption.as_ref()?.interval).flatten();
        let (least, most) = extent(self.points().map(|point| point.y).chain(intervals));
        // The axis reaches zero, unless that would flatten means that lie close together.
        let spread = most - least;
        let is_close =
            spread > least.abs().max(most.abs()) * 1e-9 && spread < least.abs().min(most.abs()) / 2.0;
        let (least, most) = match self.unit {
            Unit::Mean if is_close => (least, most),
            _ if least == 0.0 && most == 0.0 => (0.0, 1.0),
            _ => (least.min(0.0), most.max(0.0)),
        };
        let step = round_up((most - least).max(1e-12) / 8.0);
        let bottom = (least / step + 1e-9).floor();
        let top = (most / step - 1e-9).ceil().max(bottom + 1.0);
        let label = |level: f64| match self.unit {
            Unit::Chance => tick_label(0, level * 100.0, step * 100.0) + "%",
            Unit::Mean => tick_label(0, level, step),
        };
        multiples(bottom * step, top * step, step).map(|level| (level, label(level))).collect()
    }
}

fn extent(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    numbers.map(|number| (number, number)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

fn multiples(least: f64, most: f64, step: f64) -> impl Iterator<Item = f64> {
    ((least / step - 1e-4).ceil() as i64..=(most / step + 1e-4).floor() as i64)
        .map(move |count| count as f64 * step)
}

/// With as many decimals as the step between ticks has.
fn tick_label(origin: i64, place: f64, step: f64) -> String {
    let decimals = (-libm::log10(step) - 1e-9).ceil().max(0.0) as usize;
    match origin {
        0 if place == 0.0 => "0".to_owned(),
        0 if step >= 1e9 || decimals > 6 && place.abs() < step * 100.0 => {
            let rounded = parse_float(&format!("{place:.12e}")).unwrap_or(place);
            format!("{rounded:e}")
        }
        0 => format!("{place:.decimals$}"),
        _ if decimals > 0 => format!("{origin}{place:+.decimals$}"),
        _ => (i128::from(origin) + place.round() as i128).to_string(),
    }
}

fn place_in_words(label: Label<'_>, view: View) -> String {
    match (view, label.ends()) {
        (View::AtLeast, Some((least, _))) => format!("at least {least}"),
        (View::AtMost, Some((_, most))) => format!("at most {most}"),
        _ => label.to_string(),
    }
}

/// A line must not suggest values that cannot come up, so over a gap it falls to zero.
fn falling_in_gaps(points: Vec<Point>, pitch: f64) -> Vec<Point> {
    let places: Vec<_> = points.iter().map(|point| point.x).collect();
    // A roll of only even numbers has no gaps of its own, whatever it is drawn beside.
    let pitch = least_gap(&places).filter(|_| places.len() > 2).unwrap_or(pitch);
    let corner = |x, y| Point { x, y, caption: None };
    let mut shaped: Vec<Point> = Vec::with_capacity(points.len());
    for point in points {
        if let Some(&Point { x, .. }) = shaped.last().filter(|last| point.x - last.x > 1.5 * pitch) {
            let reach = pitch.min((point.x - x) / 2.0);
            shaped.extend([corner(x + reach, 0.0), corner(point.x - reach, 0.0)]);
        }
        shaped.push(point);
    }
    shaped
}

/// A running total stays level over a gap, and a missing bar there would look like no chance at all.
/// Where places `are_values`, each added point is named after its own. Otherwise it repeats its neighbour.
fn level_in_gaps(points: Vec<Point>, pitch: f64, view: View, are_values: bool) -> Vec<Point> {
    let mut filled = Vec::from_iter(points.first().cloned());
    for pair in points.windows(2) {
        let level = &pair[usize::from(view == View::AtLeast)];
        let places = (1..).map(|step| pair[0].x + f64::from(step) * pitch);
        for x in places.take_while(|x| pair[1].x - x > 0.99 * pitch) {
            let mut point = Point { x, ..level.clone() };
            if let Some(caption) = point.caption.as_mut().filter(|_| are_values) {
                caption.place = format!("{} {}", view.title(), figures::decimal(x));
            }
            filled.push(point);
        }
        filled.push(pair[1].clone());
    }
    filled
}

fn grouping_remarks(rows: &Rows<'_>) -> Vec<String> {
    let is_tail = |label: &&Label<'_>| matches!(label, Label::LowTail(..) | Label::HighTail(..));
    let tails: Vec<_> = rows.labels.iter().filter(is_tail).map(Label::to_string).collect();
    let is_grouped = rows.labels.iter().any(|label| matches!(label, Label::Between(..)));
    let ranges = rows.bins.as_ref().filter(|_| is_grouped);
    let ranges =
        ranges.map(|bins| format!("Values are drawn in ranges of {}.", figures::decimal(bins.width())));
    let each = if tails.len() > 1 { "each " } else { "" };
    let tails =
        (!tails.is_empty()).then(|| format!("Not drawn: {}, {each}under 0.005%.", tails.join(" and ")));
    ranges.into_iter().chain(tails).collect()
}

#[cfg(test)]
mod tests {
    use crate::Session;

    #[test]
    fn a_running_total_is_drawn_at_values_that_cannot_come_up() {
        for (view, question, mark) in [
            ("atleast", "2d6 * 2 vs 4d6", "at least 15: 41.67%"),
            ("atmost", "2d6 * 2 vs 4d6", "at most 13: 41.67%"),
            ("atleast", "d[1, 2, 10]", "at least 5: 33.33%"),
            ("atleast", "1d4 + 10 vs 1d4", "at least 2: 100.00%"),
        ] {
            let mut session = Session::in_memory();
            session.set("view", view).unwrap();
            let svg = session.run(&format!("odds {question}"))[0].inline_svg(800).unwrap();
            assert!(svg.contains(mark), "{question}: {svg}");
        }
    }
}
