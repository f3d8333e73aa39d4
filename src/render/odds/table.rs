//! Odds as a table with a bar chart that fits a terminal.

use unicode_width::UnicodeWidthStr;

use super::figures::{self, percent, percent_beside, series_letter};
use super::rows::{Chances, Grouping, Label, Rows};
use crate::distribution::{Contest, Fraction, Odds};
use crate::render::terminal::fitted;
use crate::reply::{Role, Styled};

const GROUPING: Grouping = Grouping { fold_above: 24, bin_above: 60, bins: 40 };
const GAP: usize = 2;
const NARROWEST_BAR: usize = 6;
const WIDEST_BAR: usize = 60;
/// Each series borrows the colour of one of these.
const SERIES_ROLES: [Role; 4] = [Role::Name, Role::Exploded, Role::Success, Role::Failure];

pub(crate) fn table(series: &[Odds], contest: Option<Contest>, width: usize) -> Styled {
    // The last column stays empty, since some terminals wrap a line that fills it.
    let mut page = Page { out: Styled::default(), width: width.max(20) - 1 };
    let rows = Rows::new(series, GROUPING);
    match series {
        [odds] => page.single(odds, &rows),
        _ => page.side_by_side(series, contest, &rows),
    }
    page.out
}

struct Column {
    heading: String,
    cells: Vec<String>,
    role: Role,
    is_flush_left: bool,
}

impl Column {
    fn figures(heading: impl Into<String>, role: Role, cells: impl Iterator<Item = String>) -> Self {
        Self { heading: heading.into(), cells: cells.collect(), role, is_flush_left: false }
    }

    fn values(labels: &[Label<'_>], widest_text: usize) -> Self {
        let cell = |label: &Label<'_>| match label.to_string() {
            number if label.is_number() => number,
            text => fitted(&text, widest_text),
        };
        let is_flush_left = !labels.iter().any(|label| label.is_number());
        Self { is_flush_left, ..Self::figures("value", Role::Text, labels.iter().map(cell)) }
    }

    fn chances(heading: impl Into<String>, chances: &[Chances]) -> Self {
        Self::figures(
            heading,
            Role::Plain,
            chances.iter().map(|row| percent_beside(row.here, row.elsewhere())),
        )
    }

    fn bars(chances: &[Chances], series: usize, tallest: f64, width: usize) -> Self {
        let bars = chances.iter().map(|row| bar(row.here / tallest * width as f64));
        Self { is_flush_left: true, ..Self::figures("", SERIES_ROLES[series % SERIES_ROLES.len()], bars) }
    }

    fn width(&self) -> usize {
        self.cells.iter().chain([&self.heading]).map(|cell| cell.width()).max().unwrap_or(0)
    }
}

/// The room that columns take, with the gap after each.
fn room(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.width() + GAP).sum()
}

fn bar(columns: f64) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (columns * 8.0).round() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

fn tallest<'a>(chances: impl IntoIterator<Item = &'a Chances>) -> f64 {
    chances.into_iter().map(|row| row.here).fold(f64::MIN_POSITIVE, f64::max)
}

struct Page {
    out: Styled,
    width: usize,
}

impl Page {
    fn single(&mut self, odds: &Odds, rows: &Rows<'_>) {
        self.out.push(Role::Heading, fitted(&odds.title, self.width));
        self.remarks(odds);
        let chances = rows.chances(odds);
        let mut columns =
            vec![Column::values(&rows.labels, self.width * 3 / 5), Column::chances("chance", &chances)];
        columns.extend(odds.trials.map(|trials| intervals(&chances, trials)));
        let mut unplaced_fractions = fractions(odds, rows);
        columns.extend(unplaced_fractions.take_if(|exact| room(&columns) + exact.width() <= self.width));
        if rows.labels.first().is_some_and(|label| label.is_number()) {
            let both = cumulative(&rows.labels, &chances);
            if room(&columns) + room(&both) <= self.width + GAP {
                columns.extend(both);
            }
        }
        let spare = self.width.saturating_sub(room(&columns));
        if spare >= NARROWEST_BAR {
            columns.push(Column::bars(&chances, 0, tallest(&chances), spare.min(WIDEST_BAR)));
        }
        self.columns(&columns);
        self.pairs(0, &figures::statistics(odds));
        if let Some(exact) = unplaced_fractions {
            self.long_fractions(&columns[0], &exact);
        }
    }

    /// A few are written out below the table, however long they are.
    fn long_fractions(&mut self, values: &Column, exact: &Column) {
        if exact.cells.len() > 4 {
            return self
                .sentence("The fractions are too long for this table; `format json` and `csv` give them.");
        }
        for (value, fraction) in values.cells.iter().zip(&exact.cells) {
            self.out.new_line().push(Role::Text, value).push(Role::Faint, " is exactly ").plain(fraction);
        }
    }

    fn side_by_side(&mut self, series: &[Odds], contest: Option<Contest>, rows: &Rows<'_>) {
        for (index, odds) in series.iter().enumerate() {
            let indent = self.letter(index);
            self.out.push(Role::Heading, fitted(&odds.title, self.width - indent));
            self.remarks(odds);
        }
        let chances: Vec<_> = series.iter().map(|odds| rows.chances(odds)).collect();
        let tallest = tallest(chances.iter().flatten());
        let values = || Column::values(&rows.labels, self.width / 3);
        let figures_of = |index: usize| {
            let mut columns = vec![Column::chances(series_letter(index), &chances[index])];
            columns.extend(series[index].trials.map(|trials| intervals(&chances[index], trials)));
            columns.extend(fractions(&series[index], rows).filter(|exact| exact.width() <= self.width / 5));
            columns
        };
        let figures: Vec<_> = (0..series.len()).map(figures_of).collect();

        // Series that do not fit across the page continue in further tables, on the same scale.
        let spare = self.width.saturating_sub(values().width());
        let figures_room = figures.iter().map(|columns| room(columns) + GAP).max().unwrap_or(0);
        let across = (spare / (figures_room + NARROWEST_BAR)).clamp(1, series.len().max(1));
        let bar_width = (spare / across).saturating_sub(figures_room).min(WIDEST_BAR);
        let mut tables: Vec<_> = (0..series.len().div_ceil(across)).map(|_| vec![values()]).collect();
        for (index, columns) in figures.into_iter().enumerate() {
            tables[index / across].extend(columns);
            tables[index / across].push(Column::bars(&chances[index], index, tallest, bar_width));
        }
        tables.iter().for_each(|columns| self.columns(columns));

        for (index, odds) in series.iter().enumerate() {
            let statistics = figures::statistics(odds);
            if !statistics.is_empty() {
                let indent = self.letter(index);
                self.pairs(indent, &statistics);
            }
        }
        self.pairs(0, &contest.map(figures::contest).unwrap_or_default());
    }

    /// Starts a line with the letter of a series, and gives the columns used.
    fn letter(&mut self, series: usize) -> usize {
        let letter = series_letter(series);
        self.out.new_line().push(SERIES_ROLES[series % SERIES_ROLES.len()], &letter).plain(": ");
        letter.len() + 2
    }

    fn remarks(&mut self, odds: &Odds) {
        figures::remarks(odds).iter().for_each(|remark| self.sentence(remark));
    }

    fn sentence(&mut self, text: &str) {
        let mut used = self.width;
        for word in text.split_whitespace().map(|word| fitted(word, self.width)) {
            if used + 1 + word.width() > self.width {
                self.out.new_line();
                used = word.width();
            } else {
                self.out.push(Role::Faint, ' ');
                used += 1 + word.width();
            }
            self.out.push(Role::Faint, word);
        }
    }

    /// Names and values, on as many lines as they need. With an `indent`, the first line is already begun.
    fn pairs(&mut self, indent: usize, pairs: &[(&str, String)]) {
        let mut used = indent;
        for (index, (name, value)) in pairs.iter().enumerate() {
            let length = name.width() + 1 + value.width();
            if index == 0 && indent == 0 || index > 0 && used + GAP + length > self.width {
                self.out.new_line().plain(" ".repeat(indent));
                used = indent;
            } else if index > 0 {
                self.out.plain(" ".repeat(GAP));
                used += GAP;
            }
            self.out.push(Role::Faint, name).plain(' ').push(Role::Total, value);
            used += length;
        }
    }

    fn columns(&mut self, columns: &[Column]) {
        let widths: Vec<_> = columns.iter().map(Column::width).collect();
        for line in 0..=columns[0].cells.len() {
            self.out.new_line();
            // Spaces are written only once something follows them.
            let mut spaces = 0;
            for (column, width) in columns.iter().zip(&widths) {
                let (role, cell) = match line.checked_sub(1) {
                    Some(row) => (column.role, &column.cells[row]),
                    None => (Role::Faint, &column.heading),
                };
                let padding = width - cell.width();
                let before = if column.is_flush_left { 0 } else { padding };
                spaces += before;
                if !cell.is_empty() {
                    self.out.plain(" ".repeat(std::mem::take(&mut spaces))).push(role, cell);
                }
                spaces += padding - before + GAP;
            }
        }
    }
}

fn cumulative(labels: &[Label<'_>], chances: &[Chances]) -> [Column; 2] {
    let column = |heading, cell: fn(Chances) -> String| {
        let cells = labels
            .iter()
            .zip(chances)
            .map(|(label, &row)| if label.is_number() { cell(row) } else { String::new() });
        Column::figures(heading, Role::Plain, cells)
    };
    [
        column("at least", |row| percent_beside(row.at_least(), row.below + row.beside)),
        column("at most", |row| percent_beside(row.at_most(), row.above + row.beside)),
    ]
}

fn intervals(chances: &[Chances], trials: u64) -> Column {
    let cell = |row: &Chances| {
        let [low, high] = figures::interval(row.here, trials).map(percent);
        format!("{}..{high}", low.trim_end_matches('%'))
    };
    Column::figures("95% interval", Role::Faint, chances.iter().map(cell))
}

fn fractions(odds: &Odds, rows: &Rows<'_>) -> Option<Column> {
    odds.outcomes.first()?.exact.as_ref()?;
    let mut sums: Vec<Option<Fraction>> = vec![None; rows.labels.len()];
    for (row, outcome) in rows.placed(odds) {
        let exact = outcome.exact.as_ref()?;
        sums[row] = Some(sums[row].take().map_or_else(|| exact.clone(), |sum| sum.plus(exact)));
    }
    let cells = sums.into_iter().map(|sum| sum.map_or_else(|| "0".to_owned(), |sum| sum.to_string()));
    Some(Column::figures("exact", Role::Plain, cells))
}
