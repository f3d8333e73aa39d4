//! Finds the tables in rows of cells: a spreadsheet, or a Markdown table.

use super::grid::Grid;
use super::layout;
use super::roll_column::Column;
use super::unnumbered;
use crate::error::excerpt;
use crate::host::files;
use crate::table::columns::MOST_COLUMNS;
use crate::table::dice::PlainDice;
use crate::table::faces::{FaceRange, is_dashes};
use crate::table::line::is_rule;
use crate::table::text::dice_to_roll;
use crate::table::{Fault, Found, Unit};

/// One row of cells, from CSV, Markdown, HTML or JSON.
#[derive(Clone)]
pub(super) struct Record {
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
    /// Whether the format marks it as a header.
    pub(super) is_header: bool,
}

impl Record {
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub(super) fn faces(&self, column: usize) -> Option<Vec<FaceRange>> {
        FaceRange::in_cell(self.cell(column))
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    /// Whether it is a sum under the rows: `Total` is its first word, and it has a number.
    pub(super) fn is_total(&self) -> bool {
        let label = self.filled().find(|cell| cell.starts_with(char::is_alphabetic));
        label.is_some_and(files::is_total_label) && self.filled().any(|cell| cell.contains(char::is_numeric))
    }

    fn is_row(&self, roll_column: usize) -> bool {
        self.faces(roll_column).is_some() || is_dashes(self.cell(roll_column))
    }

    fn same_as(&self, other: &Self) -> bool {
        self.filled().eq(other.filled())
    }
}

/// Reads records that may be several tables, one below the other.
pub(super) fn read(mut records: Vec<Record>, unit: Unit, found: &mut Found) {
    records.retain(|record| record.filled().any(|cell| !is_rule(cell)));
    for record in &mut records {
        while record.cells.pop_if(|cell| cell.trim().is_empty()).is_some() {}
    }
    if let Some(wide) = records.iter().find(|record| record.cells.len() > MOST_COLUMNS) {
        return found
            .unread
            .push(Fault::new(wide.line, format!("this table has more than {MOST_COLUMNS} columns")));
    }
    let lines = Vec::from_iter(records.iter().map(|record| record.line));
    let records = layout::as_plain_columns(records);
    // After a layout is undone, some of its lines start no row, yet must not be reported as left out.
    if !records.iter().map(|record| &record.line).eq(&lines) {
        found.other_lines.extend(lines);
    }
    let (key, mut rest, earlier) = (key_column(&records), &records[..], found.tables.len());
    while let Some(key) = key
        && let Some((section, below)) = Section::first_of(rest, key)
    {
        section.read(key, unit, found);
        rest = if found.tables.len() > earlier { below } else { &[] };
    }
    if found.tables.len() == earlier {
        unnumbered::read(&records, unit, found);
    }
}

/// The column that tells where the rows are: the surest roll column, or else the first with numbers.
fn key_column(records: &[Record]) -> Option<usize> {
    let width = records.iter().map(|record| record.cells.len()).max()?;
    let roles = (0..width).filter_map(|at| {
        let (section, _) = Section::first_of(records, at)?;
        let column = Column::new(section.header, &section.rows, at);
        (!section.is_headed_by_amount(&column)).then(|| (column.role(), at))
    });
    roles.min().map(|(_, at)| at)
}

/// One table's records.
struct Section<'a> {
    /// Those above its header.
    above: &'a [Record],
    header: Option<&'a Record>,
    /// Where a table crosses a page, its header comes again.
    repeated_headers: Vec<&'a Record>,
    rows: Vec<&'a Record>,
}

impl<'a> Section<'a> {
    /// The first section that has faces in the column `key`, and the records below it.
    fn first_of(records: &'a [Record], key: usize) -> Option<(Self, &'a [Record])> {
        let first = first_row(records, records.iter().position(|record| record.is_row(key))?, key);
        let (above, rest) = records.split_at(first);
        let (rows, below) = rest.split_at(length(rest, key));
        // A note such as a unit may stand under the header, in another column.
        let is_note = |record: &Record| record.filled().count() == 1 && record.cell(key).is_empty();
        let is_header =
            |record: &Record| record.filled().count() > 1 || PlainDice::in_header(record.cell(key)).is_some();
        let at = above.iter().rposition(|record| !is_note(record)).filter(|&at| is_header(&above[at]));
        let (above, header) = at.map_or((above, None), |at| (&above[..at], Some(&above[at])));
        let (repeated_headers, rows) = rows.iter().partition(|row| header.is_some_and(|it| row.same_as(it)));
        Some((Self { above, header, repeated_headers, rows }, below))
    }

    /// Whether the column's die is only an amount, as in `Wolves,1d6`: a record as wide stands above it, and
    /// the numbers below are not its faces.
    fn is_headed_by_amount(&self, column: &Column<'_>) -> bool {
        let width = self.header.map_or(0, |header| header.filled().count()).max(2);
        column.die().is_some_and(|die| Some(die.ends()) != column.ends())
            && self.above.last().is_some_and(|record| record.filled().count() >= width)
    }

    fn read(self, key: usize, unit: Unit, found: &mut Found) {
        let stacked = layout::stack_halves(self.header, &self.rows, key);
        let rows = stacked.as_ref().map_or(self.rows, |stacked| stacked.iter().collect());
        let mut tables = Grid::new(self.header, rows, unit).tables(key, &mut found.unread);
        let Some(first) = tables.first_mut() else { return };
        first.other_lines.extend(self.header.iter().chain(&self.repeated_headers).map(|record| record.line));
        if let Some(record) = self.above.first() {
            if record.filled().count() == 1 {
                first.leave_out_title(record.line);
            }
            let title = excerpt(record.filled().next().unwrap_or_default());
            for table in &mut tables {
                (table.titles, table.mentioned) = (vec![title.to_string()], dice_to_roll(&title));
            }
        }
        found.tables.append(&mut tables);
    }
}

/// Where the rows start. That is above the first `readable` one if a spreadsheet has turned earlier rolls into dates.
fn first_row(records: &[Record], readable: usize, key: usize) -> usize {
    let mut above = records[..readable].iter().enumerate().rev();
    let Some((header, die)) = above.find_map(|(at, it)| Some((at, PlainDice::in_header(it.cell(key))?.0)))
    else {
        return readable - records[..readable].iter().rev().take_while(|it| is_date(it.cell(key))).count();
    };
    let starts_late = records[readable].faces(key).is_some_and(|faces| faces[0].low > die.ends().low);
    let has_dates = records[header + 1..readable].iter().all(|it| is_date(it.cell(key)));
    if has_dates || (starts_late && records[header].filled().count() > 1) { header + 1 } else { readable }
}

/// How many records belong to the first table. Another begins at a title or header, if the faces below it start over.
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

pub(super) fn date_as_roll(line: usize, cell: &str) -> Fault {
    Fault::new(line, format!("`{cell}` looks like a date; format the roll column as text"))
}
