//! Odds as a spreadsheet: a row for every outcome, and no cell that would be taken for a formula or a date.

use super::figures::interval;
use super::rows::{Grouping, Label, Rows};
use crate::distribution::Odds;
use crate::render::terminal::{fitted, printable};
use crate::value::Value;

/// A heading, and the cell of each row.
type Column<'a> = (String, Box<dyn Fn(usize) -> String + 'a>);

pub(crate) fn csv(series: &[Odds]) -> String {
    let rows = Rows::new(series, Grouping::NONE);
    let mut columns = value_columns(&rows);
    for odds in series {
        for (name, cell) in series_columns(odds, &rows) {
            let heading = if series.len() == 1 {
                name
            } else {
                quoted(&format!("{name}: {}", fitted(&odds.title, 200)))
            };
            columns.push((heading, cell));
        }
    }
    let mut out = columns.iter().map(|(heading, _)| heading.as_str()).collect::<Vec<_>>().join(",");
    for row in 0..rows.labels.len() {
        for (index, (_, cell)) in columns.iter().enumerate() {
            out.push(if index == 0 { '\n' } else { ',' });
            out += &cell(row);
        }
    }
    // Excel reads a file as UTF-8 only if it starts with a byte order mark.
    if !out.is_ascii() {
        out.insert(0, '\u{FEFF}');
    }
    out
}

fn column<'a>(heading: &str, cell: impl Fn(usize) -> String + 'a) -> Column<'a> {
    (heading.to_owned(), Box::new(cell))
}

fn value_columns<'a>(rows: &'a Rows<'_>) -> Vec<Column<'a>> {
    let rounded = |label: Label<'_>| match label {
        Label::One(Value::Number(number)) if !number.is_decimal() => Some(*number),
        _ => None,
    };
    let mut columns = vec![column("value", move |row| match rows.labels[row] {
        Label::One(Value::Text(text)) => text_cell(text),
        label => rounded(label).map_or_else(|| label.to_string(), |number| number.to_f64().to_string()),
    })];
    if rows.labels.iter().any(|&label| rounded(label).is_some()) {
        columns.push(column("value_exact", move |row| {
            rounded(rows.labels[row]).map(fraction_cell).unwrap_or_default()
        }));
    }
    columns
}

fn series_columns<'a>(odds: &'a Odds, rows: &'a Rows<'_>) -> Vec<Column<'a>> {
    let chances = std::rc::Rc::new(rows.chances(odds));
    let figure = |heading, of: Box<dyn Fn(super::rows::Chances) -> f64>, needs_number: bool| {
        let chances = chances.clone();
        column(heading, move |row| {
            if needs_number && !rows.labels[row].is_number() {
                String::new()
            } else {
                format!("{:?}", of(chances[row]))
            }
        })
    };
    let mut columns = vec![
        figure("chance", Box::new(|row| row.here), false),
        figure("at_least", Box::new(|row| row.at_least()), true),
        figure("at_most", Box::new(|row| row.at_most()), true),
    ];
    if odds.outcomes.iter().any(|outcome| outcome.exact.is_some()) {
        let mut exact = vec![None; rows.labels.len()];
        rows.placed(odds).for_each(|(row, outcome)| exact[row] = outcome.exact.as_ref());
        columns.push(column("exact", move |row| exact[row].map_or_else(|| "0".to_owned(), fraction_cell)));
    }
    if let Some(trials) = odds.trials {
        columns.push(figure("low_95", Box::new(move |row| interval(row.here, trials)[0]), false));
        columns.push(figure("high_95", Box::new(move |row| interval(row.here, trials)[1]), false));
    }
    if odds.unexplored > 0.0 {
        columns.push(column("unexplored", |_| format!("{:?}", odds.unexplored)));
    }
    columns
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
