//! Finds the tables in rows of cells: a spreadsheet, or a Markdown table.

use super::grid::Grid;
use crate::error::excerpt;
use crate::table::dice::Dice;
use crate::table::faces::{Faces, is_dashes};
use crate::table::text::dice_to_roll;
use crate::table::{Found, Table};

pub(super) const NO_ROLL_COLUMN: &str = "this table has no roll column";

const MOST_COLUMNS: usize = 200;
/// Headers of two columns that hold the ends of a range.
const RANGE_HEADERS: [[&str; 2]; 5] =
    [["min", "max"], ["from", "to"], ["low", "high"], ["start", "end"], ["floor", "ceiling"]];

pub(super) struct Record {
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
}

impl Record {
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub(super) fn faces(&self, column: usize) -> Option<Vec<Faces>> {
        Faces::in_cell(self.cell(column))
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    fn same_as(&self, other: &Self) -> bool {
        self.filled().eq(other.filled())
    }
}

/// Reads records that may be several tables, one below the other.
pub(super) fn read(mut records: Vec<Record>, found: &mut Found) {
    records.retain(|record| record.filled().next().is_some());
    for record in &mut records {
        while record.cells.pop_if(|cell| cell.trim().is_empty()).is_some() {}
    }
    if let Some(wide) = records.iter().find(|record| record.cells.len() > MOST_COLUMNS) {
        return found.unread.push((wide.line, format!("this table has more than {MOST_COLUMNS} columns")));
    }
    join_range_columns(&mut records);
    let width = records.iter().map(|record| record.cells.len()).max().unwrap_or(0);
    let has_die = |column| {
        records.iter().take(5).any(|it| {
            Dice::in_header(it.cell(column)).is_some_and(|(_, rest)| !rest.starts_with(char::is_lowercase))
        }) && records.iter().any(|it| it.faces(column).is_some())
    };
    let is_numbers = |column| {
        let filled = records.iter().filter(|it| !it.cell(column).is_empty() && !is_dashes(it.cell(column)));
        let (numbers, others): (Vec<_>, Vec<_>) = filled.partition(|it| it.faces(column).is_some());
        !numbers.is_empty() && numbers.len() >= others.len()
    };
    let Some(key) = (0..width).find(|&column| has_die(column) || is_numbers(column)) else {
        return unnumbered(&records, found);
    };
    let is_row = |record: &Record| record.faces(key).is_some() || is_dashes(record.cell(key));
    let mut rest = &records[..];
    while let Some(first) = rest.iter().position(is_row) {
        // A range that a spreadsheet has turned into a date is a row, though not one that can be read.
        let header = rest[..first].iter().rposition(|it| Dice::in_header(it.cell(key)).is_some());
        let first = header
            .filter(|&at| rest[at + 1..first].iter().all(|it| is_date(it.cell(key))))
            .map_or(first, |at| at + 1);
        let end = first + length(&rest[first..], key);
        let (above, rows) = (&rest[..first], &rest[first..end]);
        let header =
            above.last().filter(|it| it.filled().count() > 1 || Dice::in_header(it.cell(key)).is_some());
        let titles =
            above[..above.len() - usize::from(header.is_some())].iter().filter_map(|it| it.filled().next());
        let rows = rows.iter().filter(|row| header.is_none_or(|header| !row.same_as(header))).collect();
        let grid = Grid { header, rows, width };
        let Some(tables) = grid.tables(key, &mut found.unread) else { return unnumbered(&records, found) };
        let titles = Vec::from_iter(titles.take(1).map(|title| excerpt(title).into_owned()));
        let mentioned = titles.first().map_or_else(Vec::new, |title| dice_to_roll(title));
        found.tables.extend(tables.into_iter().map(|it| Table {
            titles: titles.clone(),
            mentioned: mentioned.clone(),
            ..it
        }));
        rest = &rest[end..];
    }
}

/// Makes one roll column of a `Min` column and the `Max` column beside it.
fn join_range_columns(records: &mut [Record]) {
    let names_range = |record: &Record, column: usize| {
        let first_word =
            |column| record.cell(column).split([' ', '_']).next().unwrap_or_default().to_lowercase();
        RANGE_HEADERS.contains(&[&first_word(column), &first_word(column + 1)])
    };
    let mut top = records.iter().take(3).enumerate();
    let found =
        top.find_map(|(at, it)| Some((at, (0..it.cells.len()).find(|&column| names_range(it, column))?)));
    let Some((header, column)) =
        found.filter(|&(at, column)| records[at..].iter().any(|it| it.faces(column).is_some()))
    else {
        return;
    };
    for record in records[header..].iter_mut().filter(|record| record.cells.len() > column + 1) {
        let high = record.cells.remove(column + 1);
        if !high.trim().is_empty() {
            record.cells[column] = format!("{}-{}", record.cell(column), high.trim());
        }
    }
}

/// How many records belong to the first table: the next starts with words above faces that start over.
fn length(records: &[Record], key: usize) -> usize {
    let (mut highest, mut words) = (i64::MIN, None);
    for (at, record) in records.iter().enumerate() {
        match record.faces(key) {
            Some(faces) if let Some(start) = words.take().filter(|_| faces[0].low < highest) => return start,
            Some(faces) => highest = highest.max(faces[0].high),
            None if record.cell(key).contains(char::is_alphabetic) => words = words.or(Some(at)),
            None => {}
        }
    }
    records.len()
}

/// Whether the cell is like `3-Jan` or `01/03/2024`.
pub(super) fn is_date(cell: &str) -> bool {
    let parts = Vec::from_iter(cell.split(['-', '/', '.']));
    let numbers = parts.iter().filter(|part| part.parse::<u32>().is_ok()).count();
    matches!((parts.len(), numbers), (3, 2..))
        || (numbers == 1 && parts.len() == 2 && parts.iter().any(|it| it.len() == 3))
}

/// Each record is a row, with as many faces as a `Weight` column gives it. Several columns have a header.
fn unnumbered(records: &[Record], found: &mut Found) {
    let width = records.iter().map(|record| record.filled().count()).max().unwrap_or(0);
    let Some(first) = records.iter().position(|record| record.filled().count() >= width.min(2)) else {
        return;
    };
    let die = Dice::in_header(records[first].cell(0)).map(|(die, _)| die);
    let die = die.filter(|die| die.sides() == Some((records.len() - first - 1) as i64));
    let header = (width > 1 || die.is_some()).then(|| &records[first]);
    let rows = records[first + usize::from(header.is_some())..].iter().collect();
    let grid =
        Grid { header, rows, width: records.iter().map(|record| record.cells.len()).max().unwrap_or(0) };
    let weight = |row: &Record, column| row.cell(column).parse::<u32>().ok().filter(|&weight| weight > 0);
    let weights = (0..grid.width).find(|&column| {
        grid.header(column).eq_ignore_ascii_case("weight")
            && grid.rows.iter().all(|row| weight(row, column).is_some())
    });
    let columns = Vec::from_iter((0..grid.width).filter(|&column| Some(column) != weights));
    let mut table =
        Table::listing(die, grid.rows.iter().map(|row| (grid.text(row, &columns), row.line)).collect());
    if let Some(column) = weights {
        let mut high = 0;
        for (row, record) in table.rows.iter_mut().zip(&grid.rows) {
            let low = high + 1;
            high += i64::from(weight(record, column).unwrap_or(1));
            row.faces = Faces { low, high };
        }
    }
    if table.die.is_some() {
        return found.tables.push(table);
    }
    found.unread.push((records[first].line, NO_ROLL_COLUMN.to_owned()));
    found.lists.push(table);
}
