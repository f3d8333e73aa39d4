//! Odds as a spreadsheet: a row for every outcome, and no cell that would be taken for a formula or a date.

use super::figures::interval;
use super::rows::{Label, Rows};
use super::sweep::{self, TextColumns};
use crate::distribution::{Fraction, Odds, RunningTotals, Share, Sweep, View, field_names, field_value};
use crate::host::files::{csv_cell, marked_as_utf8};
use crate::render::terminal::{fitted, printable};
use crate::reply::Reply;
use crate::value::{Number, Value, parse_float};

pub(crate) fn write(reply: &Reply) -> String {
    marked_as_utf8(match reply {
        Reply::Sweep(sweep) => of_sweep(sweep),
        _ => of_outcomes(reply.series()),
    })
}

/// The columns of options and of fractions come last, so that the figures stay where they are without them.
fn of_sweep(sweep: &Sweep) -> String {
    let (quantities, policies) = (sweep::quantities(sweep, TextColumns::Listed), sweep::policies(sweep));
    let exact: Vec<_> = quantities
        .iter()
        .filter(|it| it.figures.iter().flatten().any(|figure| figure.exact.is_some()))
        .collect();
    let names = sweep
        .variables()
        .chain(quantities.iter().map(|quantity| quantity.name.as_str()))
        .chain(policies.iter().map(|(heading, _)| heading.as_str()));
    let exact_names = exact.iter().map(|quantity| quoted(&format!("exact: {}", fitted(&quantity.name, 200))));
    let mut out = names.map(heading_cell).chain(exact_names).collect::<Vec<_>>().join(",");
    for (index, row) in sweep.rows().enumerate() {
        let figures = quantities
            .iter()
            .map(|quantity| quantity.figures[index].as_ref().map(|figure| rounded(figure.value)));
        let options = policies.iter().map(|(_, taken)| taken[index].map(value_cell));
        let fractions =
            exact.iter().map(|quantity| quantity.figures[index].as_ref()?.exact.as_ref().map(fraction_cell));
        let cells = figures.chain(options).chain(fractions).map(Option::unwrap_or_default);
        out.push('\n');
        out += &row.at().into_iter().map(value_cell).chain(cells).collect::<Vec<_>>().join(",");
    }
    out
}

/// To the 15 digits that a spreadsheet keeps, so that a mean of 7 is not 6.999999999999999.
fn rounded(figure: f64) -> String {
    let figure = parse_float(&format!("{figure:.14e}")).unwrap_or(figure);
    format!("{figure:?}")
}

fn of_outcomes(series: &[Odds]) -> String {
    let rows = Rows::listed(series);
    let values = || {
        rows.labels.iter().filter_map(|label| if let Label::One(value) = label { Some(*value) } else { None })
    };
    let fields = field_names(series);
    let has_rounded_values = values().any(|value| endless_decimal(value).is_some());
    let groups: Vec<_> = series.iter().map(|odds| Columns::new(odds, &rows, fields.is_none())).collect();

    let mut cells: Vec<_> =
        fields.as_deref().unwrap_or(&["value"]).iter().map(|name| heading_cell(name)).collect();
    cells.extend(has_rounded_values.then(|| "value_exact".to_owned()));
    for group in &groups {
        cells.extend(group.headings().map(|name| match series {
            [_] => name.to_owned(),
            _ => quoted(&format!("{name}: {}", fitted(&group.odds.title, 200))),
        }));
    }
    let mut out = cells.join(",");
    for (row, value) in values().enumerate() {
        cells.clear();
        match &fields {
            Some(names) => cells.extend(names.iter().map(|name| value_cell(field_value(value, name)))),
            None => cells.push(value_cell(value)),
        }
        cells.extend(
            has_rounded_values.then(|| endless_decimal(value).map(fraction_cell).unwrap_or_default()),
        );
        groups.iter().for_each(|group| group.write(row, rows.running_ends(row), &mut cells));
        out.push('\n');
        out += &cells.join(",");
    }
    out
}

/// The columns of one series.
struct Columns<'a> {
    odds: &'a Odds,
    chances: Vec<Share>,
    /// At least and at most, which records do not have.
    running: Option<RunningTotals>,
    fractions: Option<Vec<Fraction>>,
}

impl<'a> Columns<'a> {
    fn new(odds: &'a Odds, rows: &Rows<'_>, is_ordered: bool) -> Self {
        Self {
            odds,
            chances: rows.shares(odds, View::Chance),
            running: is_ordered.then(|| RunningTotals::new(odds)),
            fractions: rows.fractions(odds, View::Chance),
        }
    }

    fn headings(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once("chance")
            .chain(self.running.iter().flat_map(|_| ["at_least", "at_most"]))
            .chain(self.fractions.as_ref().map(|_| "exact"))
            .chain(self.odds.trials.into_iter().flat_map(|_| ["low_95", "high_95"]))
            .chain((self.odds.unexplored > 0.0).then_some("unexplored"))
            .chain(self.odds.options.as_ref().map(|_| "option"))
    }

    /// `ends` are what the row's running totals reach to, if it has any.
    fn write(&self, row: usize, ends: Option<(Number, Number)>, cells: &mut Vec<String>) {
        let figure = |chance: f64| format!("{chance:?}");
        let chance = self.chances[row].chance;
        cells.push(figure(chance));
        if let Some(totals) = &self.running {
            let shares = ends
                .map(|(least, most)| [totals.at_least(self.odds, least), totals.at_most(self.odds, most)]);
            cells.extend(shares.map(|shares| shares.map(|share| figure(share.chance))).unwrap_or_default());
        }
        cells.extend(self.fractions.as_ref().map(|fractions| match &fractions[row] {
            impossible if impossible.numerator.is_zero() => "0".to_owned(),
            fraction => fraction_cell(fraction),
        }));
        cells.extend(self.odds.trials.into_iter().flat_map(|trials| interval(chance, trials)).map(figure));
        cells.extend((self.odds.unexplored > 0.0).then(|| figure(self.odds.unexplored)));
        cells.extend(self.odds.options.as_ref().map(|options| value_cell(options.taken())));
    }
}

/// A number such as 7/3, which a cell can only hold rounded.
fn endless_decimal(value: &Value) -> Option<Number> {
    match value {
        Value::Number(number) if !number.is_decimal() => Some(*number),
        _ => None,
    }
}

fn value_cell(value: &Value) -> String {
    match (value, endless_decimal(value)) {
        (Value::Text(text), _) => text_cell(text),
        (_, Some(number)) => number.to_f64().to_string(),
        _ => quoted(&value.to_string()),
    }
}

/// A roll such as `2d6 + 1` or `.attack(5)` is safe as it is: a spreadsheet neither runs nor converts it.
fn heading_cell(name: &str) -> String {
    let after_count = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_dice = after_count.strip_prefix('d').is_some_and(|sides| !sides.starts_with('e'));
    let is_roll =
        is_dice || name.starts_with(['.', '$', '(', '[', '{']) && name.contains(char::is_alphabetic);
    if is_roll { quoted(name) } else { text_cell(name) }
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

fn quoted(text: &str) -> String {
    csv_cell(&printable(text))
}
