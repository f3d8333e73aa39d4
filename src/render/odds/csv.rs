//! Odds as a spreadsheet: a row for every outcome, and no cell that would be taken for a formula or a date.

use super::figures::interval;
use super::rows::{Chances, Grouping, Label, Rows};
use crate::distribution::{Fraction, Odds};
use crate::render::terminal::{fitted, printable};
use crate::value::{Number, Value};

pub(crate) fn csv(series: &[Odds]) -> String {
    let rows = Rows::new(series, Grouping::NONE);
    let has_rounded_values = rows.labels.iter().any(|&label| endless_decimal(label).is_some());
    let groups: Vec<_> = series.iter().map(|odds| Columns::new(odds, &rows)).collect();

    let mut cells = vec!["value".to_owned()];
    cells.extend(has_rounded_values.then(|| "value_exact".to_owned()));
    for group in &groups {
        cells.extend(group.headings().map(|name| match series {
            [_] => name.to_owned(),
            _ => quoted(&format!("{name}: {}", fitted(&group.odds.title, 200))),
        }));
    }
    let mut out = cells.join(",");
    for (row, &label) in rows.labels.iter().enumerate() {
        cells.clear();
        cells.push(value_cell(label));
        cells.extend(
            has_rounded_values.then(|| endless_decimal(label).map(fraction_cell).unwrap_or_default()),
        );
        groups.iter().for_each(|group| group.write(row, label, &mut cells));
        out.push('\n');
        out += &cells.join(",");
    }
    // Excel reads a file as UTF-8 only if it starts with a byte order mark.
    if !out.is_ascii() {
        out.insert(0, '\u{FEFF}');
    }
    out
}

/// The columns of one series.
struct Columns<'a> {
    odds: &'a Odds,
    chances: Vec<Chances>,
    /// By row, if the odds are exact.
    fractions: Option<Vec<Option<&'a Fraction>>>,
}

impl<'a> Columns<'a> {
    fn new(odds: &'a Odds, rows: &'a Rows<'_>) -> Self {
        let fractions = odds.outcomes.iter().any(|outcome| outcome.exact.is_some()).then(|| {
            let mut fractions = vec![None; rows.labels.len()];
            rows.placed(odds).for_each(|(row, outcome)| fractions[row] = outcome.exact.as_ref());
            fractions
        });
        Self { odds, chances: rows.chances(odds), fractions }
    }

    fn headings(&self) -> impl Iterator<Item = &'static str> {
        ["chance", "at_least", "at_most"]
            .into_iter()
            .chain(self.fractions.as_ref().map(|_| "exact"))
            .chain(self.odds.trials.into_iter().flat_map(|_| ["low_95", "high_95"]))
            .chain((self.odds.unexplored > 0.0).then_some("unexplored"))
    }

    fn write(&self, row: usize, label: Label<'_>, cells: &mut Vec<String>) {
        let figure = |chance: f64| format!("{chance:?}");
        let chances = self.chances[row];
        cells.push(figure(chances.here));
        let cumulative = [chances.at_least(), chances.at_most()];
        cells.extend(if label.is_number() { cumulative.map(figure) } else { Default::default() });
        cells.extend(
            self.fractions
                .as_ref()
                .map(|fractions| fractions[row].map_or_else(|| "0".to_owned(), fraction_cell)),
        );
        cells.extend(
            self.odds.trials.into_iter().flat_map(|trials| interval(chances.here, trials)).map(figure),
        );
        cells.extend((self.odds.unexplored > 0.0).then(|| figure(self.odds.unexplored)));
    }
}

/// A number such as 7/3, which a cell can only hold rounded.
fn endless_decimal(label: Label<'_>) -> Option<Number> {
    match label {
        Label::One(Value::Number(number)) if !number.is_decimal() => Some(*number),
        _ => None,
    }
}

fn value_cell(label: Label<'_>) -> String {
    match label {
        Label::One(Value::Text(text)) => text_cell(text),
        _ => endless_decimal(label).map_or_else(|| label.to_string(), |number| number.to_f64().to_string()),
    }
}

/// The leading space keeps `1/6` from becoming a day in January or June.
fn fraction_cell(fraction: impl std::fmt::Display) -> String {
    format!(" {fraction}")
}

/// An apostrophe marks as text whatever a spreadsheet might convert or run.
fn text_cell(text: &str) -> String {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let lower = text.to_lowercase();
    let is_date =
        MONTHS.iter().any(|month| lower.starts_with(month)) && text.contains(|c: char| c.is_ascii_digit());
    let is_plain =
        text.starts_with(char::is_alphabetic) && !is_date && !matches!(lower.trim_end(), "true" | "false");
    if is_plain { quoted(text) } else { quoted(&format!("'{text}")) }
}

/// Semicolons and tabs are quoted too, since spreadsheets in many countries split on them.
fn quoted(text: &str) -> String {
    let text = printable(text);
    if text.contains([',', ';', '"', '\t', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.into()
    }
}
