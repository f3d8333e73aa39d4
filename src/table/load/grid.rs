//! One grid of cells under its header, and how the cells of a record become the text of a row.

use std::cell::Cell;

use super::links::unmarked;
use super::records::Record;
use super::roll_column::Column;
use crate::error::excerpt;
use crate::limits;
use crate::table::{Fault, Row, Unit};

/// How many times larger than its cells a table may get.
const MOST_GROWTH: usize = 60;

pub(super) struct Grid<'a> {
    pub(super) header: Option<&'a Record>,
    pub(super) rows: Vec<&'a Record>,
    pub(super) columns: Vec<Column<'a>>,
    pub(super) unit: Unit,
    /// How many more bytes its rows may take. A header, or a cell with several faces, repeats a text many times.
    room: Cell<usize>,
}

/// The columns that make up the text of a table's rows.
pub(super) struct Results {
    pub(super) columns: Vec<usize>,
    /// Whether each cell is written after its header.
    has_headers: bool,
    /// Whether an empty cell under a header is written too.
    keeps_empty: bool,
}

impl<'a> Grid<'a> {
    pub(super) fn new(header: Option<&'a Record>, rows: Vec<&'a Record>, unit: Unit) -> Self {
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let bytes: usize = rows.iter().flat_map(|row| &row.cells).map(|cell| cell.len() + 8).sum();
        let columns = (0..width).map(|at| Column::new(header, &rows, at)).collect();
        Self {
            header,
            rows,
            columns,
            unit,
            room: Cell::new((MOST_GROWTH * bytes).min(2 * limits::FILE_BYTES)),
        }
    }

    /// Its records, for as long as there is room for their rows.
    pub(super) fn records(&self) -> impl Iterator<Item = &'a Record> {
        self.rows.iter().copied().take_while(|_| self.room.get() > 0)
    }

    /// Set if its rows ran out of room.
    pub(super) fn overflow(&self) -> Option<Fault> {
        let line = self.rows.first().filter(|_| self.room.get() == 0)?.line;
        Some(Fault::new(line, "its rows grow too long, with each header and face written out"))
    }

    pub(super) fn header(&self, column: usize) -> &str {
        self.columns[column].header
    }

    /// The columns that have something in some row.
    pub(super) fn used_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&column| self.rows.iter().any(|row| !row.cell(column).is_empty()))
    }

    /// What a report calls a column.
    pub(super) fn name(&self, column: usize) -> String {
        match (excerpt(self.header(column)), self.header.filter(|_| self.unit == Unit::Line)) {
            (header, _) if header.is_empty() => format!("column {}", column + 1),
            (header, Some(record)) => format!("column {} (`{header}` on line {})", column + 1, record.line),
            (header, None) => format!("column {} (`{header}`)", column + 1),
        }
    }

    /// How the cells of `columns` are written as the text of a row.
    pub(super) fn results(&self, columns: Vec<usize>) -> Results {
        let has_headers = columns.iter().filter(|&&column| !self.header(column).is_empty()).count() > 1;
        let has_two = |row: &&Record| columns.iter().filter(|&&it| !row.cell(it).is_empty()).count() > 1;
        // The columns are read back from the rows that have several cells.
        let keeps_empty = has_headers && !self.rows.iter().any(has_two);
        Results { columns, has_headers, keeps_empty }
    }

    /// One result as it is, and several under their headers.
    pub(super) fn text(&self, row: &Record, results: &Results) -> String {
        let &Results { ref columns, has_headers, keeps_empty } = results;
        let last = columns.iter().rposition(|&column| !row.cell(column).is_empty());
        let written = last.map_or(0, |last| if keeps_empty { columns.len() } else { last + 1 });
        let cells = columns[..written].iter().filter_map(|&column| {
            let header =
                Some(self.header(column).trim_end_matches(':')).filter(|it| has_headers && !it.is_empty());
            let cell = match row.cell(column) {
                "" if header.is_some() && !keeps_empty => return None,
                // Without a header, only its place tells which column a cell is in.
                "" => "—",
                cell => cell,
            };
            let cell = match header {
                Some(header) => format!("{}: {cell}", excerpt(&unmarked(header)).replace(": ", " ")),
                None => cell.to_owned(),
            };
            // With a space on each side, a cell's own pipe would start another column.
            Some(match columns.len() > 1 && cell.contains('|') {
                true => Vec::from_iter(cell.split('|').map(str::trim)).join("|"),
                false => cell,
            })
        });
        self.counted(Vec::from_iter(cells).join(" | "))
    }

    /// Takes the room for a row with this text.
    pub(super) fn counted(&self, text: String) -> String {
        self.room.set(self.room.get().saturating_sub(text.len() + size_of::<Row>()));
        text
    }
}
