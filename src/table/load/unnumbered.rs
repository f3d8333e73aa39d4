//! Rows of cells without a roll column: a plain list, or one with a column of weights.

use super::grid::Grid;
use super::records::{Record, date_as_roll, is_date};
use super::roll_column::ColumnRole;
use crate::error::excerpt;
use crate::table::dice::PlainDice;
use crate::table::weights::{self, Weighted, is_weight};
use crate::table::{Fault, Found, Table, Unit};

/// The record and the column of a header of weights.
pub(super) fn weights_header(records: &[Record]) -> Option<(usize, usize)> {
    let mut headers = records.iter().enumerate().take(5).filter(|(_, record)| record.filled().count() > 1);
    headers.find_map(|(at, record)| {
        let column = record.cells.iter().position(|cell| weights::is_header(cell.trim()))?;
        let is_result = (0..record.cells.len()).any(|column| record.faces(column).is_some());
        let faces = records[at..].iter().filter_map(|row| row.faces(column)).flatten();
        (!is_result && weights::is_column(record.cell(column), faces)).then_some((at, column))
    })
}

pub(super) fn remark_on_header(line: usize) -> String {
    format!("line {line} is taken for the header")
}

/// Whether the first record has a number or dice where most of those below it have, as no header would.
fn starts_with_row(records: &[Record]) -> bool {
    let is_amount = |cell: &str| {
        cell.trim_start_matches(['+', '-', '$', '£', '€']).starts_with(char::is_numeric)
            || PlainDice::parse(cell).is_some()
    };
    (0..records[0].cells.len()).any(|column| {
        let amounts = records.iter().filter(|record| is_amount(record.cell(column))).count();
        is_amount(records[0].cell(column)) && 2 * amounts > records.len()
    })
}

/// Each record is a row, but for a header and a total.
pub(super) fn read(records: &[Record], unit: Unit, found: &mut Found) {
    let width = records.iter().map(|record| record.filled().count()).max().unwrap_or(0);
    let (first, headed_weights) = weights_header(records).unzip();
    let Some(first) = first.or_else(|| records.iter().position(|it| it.filled().count() >= width.min(2)))
    else {
        return;
    };
    let (top, below) = (&records[first], &records[first + 1..]);
    if PlainDice::in_header(top.cell(0)).is_some()
        && let Some(row) = below.first().filter(|row| is_date(row.cell(0)))
    {
        return found.unread.push(date_as_roll(row.line, row.cell(0)));
    }
    let looks_like_row = starts_with_row(&records[first..]);
    let die = PlainDice::in_header(top.cell(0)).map(|(die, _)| die);
    let die = die.filter(|die| die.fits(below.len()) && !(width > 1 && looks_like_row));
    // Markdown makes a header of any first row, but JSON's keys are always one.
    let is_named =
        die.is_some() || headed_weights.is_some() || (top.is_header && (unit == Unit::Row || width == 1));
    let header = (is_named || (width > 1 && !looks_like_row)).then_some(top);
    let rows = if header.is_some() { below } else { &records[first..] };
    let has_columns = width > 1 && die.is_none();
    let weights =
        headed_weights.or_else(|| (0..width).find(|&column| has_columns && are_shares(rows, column)));
    let mut rows = Vec::from_iter(rows);
    let total = rows.pop_if(|last| has_columns && last.is_total());
    let is_rolled = die.is_some();
    let mut table = match table(&Grid::new(header, rows, unit), die, weights) {
        Ok(table) => table,
        Err(fault) => return found.unread.push(fault),
    };
    table.other_lines.extend(header.into_iter().chain(total).map(|record| record.line));
    table.remarks.extend(match header {
        Some(_) if !is_named && !top.is_header => Some(remark_on_header(top.line)),
        None if width > 1 && weights.is_none() => {
            Some(format!("{unit} {} has numbers, so it is taken for a row and not a header", top.line))
        }
        _ => None,
    });
    table.remarks.extend(total.map(|row| format!("{unit} {} is taken for a total, and left out", row.line)));
    if is_rolled { found.tables.push(table) } else { found.lists.push(table) }
}

/// Percentages that make 100 are weights, whatever their header.
fn are_shares(records: &[Record], column: usize) -> bool {
    let cells = records.iter().filter(|record| !record.is_total()).map(|record| record.cell(column));
    cells.clone().all(|cell| cell.ends_with('%')) && weights::off_hundred(cells).is_none()
}

fn table(grid: &Grid<'_>, die: Option<PlainDice>, weights: Option<usize>) -> Result<Table, Fault> {
    let table = match weights.zip(grid.rows.first()) {
        None => Table { close_call: unmarked_chances(grid).filter(|_| die.is_none()), ..listing(grid, die) },
        Some((column, _)) if grid.rows.iter().any(|row| is_weight(row.cell(column))) => {
            let table = weighted(grid, column)?;
            Table { close_call: weight_of_goods(grid, column).or(table.close_call), ..table }
        }
        // Such as `3 lb` or `Common`.
        Some((column, first)) => {
            let (cell, unit, line) = (excerpt(first.cell(column)), grid.unit, first.line);
            let remark = format!("`{cell}` on {unit} {line} is no weight, so all rows are equally likely");
            Table { remarks: vec![remark], ..listing(grid, die) }
        }
    };
    grid.overflow().map_or(Ok(table), Err)
}

fn listing(grid: &Grid<'_>, die: Option<PlainDice>) -> Table {
    let columns = grid.results(grid.used_columns().collect());
    Table::listing(die, grid.records().map(|row| (grid.text(row, &columns), row.line)).collect())
}

fn weighted(grid: &Grid<'_>, column: usize) -> Result<Table, Fault> {
    let others = grid.results(grid.used_columns().filter(|&other| other != column).collect());
    let entries = grid.records().map(|row| Weighted {
        text: grid.text(row, &others),
        weight: row.cell(column),
        line: row.line,
    });
    let entries = Vec::from_iter(entries);
    match entries.iter().find(|entry| entry.text.is_empty()) {
        Some(blank) => {
            Err(Fault::new(blank.line, "it has a weight and no text; write `Total` or its result there"))
        }
        None => weights::table(entries, grid.unit),
    }
}

/// Set if the weights in `column` stand beside prices, and so may be pounds.
fn weight_of_goods(grid: &Grid<'_>, column: usize) -> Option<Fault> {
    let header = grid.header?;
    let is_price = |cell: &str| {
        weights::header_words(cell)
            .any(|word| ["cost", "price"].iter().any(|it| it.eq_ignore_ascii_case(word)))
    };
    (header.cell(column).eq_ignore_ascii_case("weight") && header.filled().any(is_price)).then(|| {
        Fault::new(
            header.line,
            "`Weight` may set the chances; head it `Chance` if it does, and `Weight (lb)` if not",
        )
    })
}

/// Set if some column of a list may have been meant to set its chances.
fn unmarked_chances(grid: &Grid<'_>) -> Option<Fault> {
    let line = grid.header.or(grid.rows.first().copied())?.line;
    grid.columns.iter().enumerate().find_map(|(at, column)| {
        let is_numbers = || grid.columns.len() > 1 && grid.rows.iter().all(|row| is_weight(row.cell(at)));
        let header = match column.role() {
            ColumnRole::Unclear => "Roll",
            _ if grid.header.is_none() && is_numbers() => "Weight",
            _ => return None,
        };
        let why = format!(
            "{} may set the chances; head it `{header}` if it does, and `Count` if not",
            grid.name(at)
        );
        Some(Fault::new(line, why))
    })
}
