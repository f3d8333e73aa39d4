//! The columns of a table. A row holds its cells as `First: Green | Second: Anchor`, or without the headers.

use super::Row;
use super::faces::number;
use super::prose::{Part, Prose, parts};

/// No file gives a table more.
pub(super) const MOST_COLUMNS: usize = 200;

/// Each column's header, if it has one.
pub(super) struct Columns(Vec<Option<String>>);

/// The cells of a row, each with its header still in front.
fn cells(text: &str) -> Vec<&str> {
    let words = parts(text, Prose::Row).into_iter().filter(|(part, _)| matches!(part, Part::Words));
    let pipes =
        words.flat_map(|(_, at)| text[at.clone()].match_indices(" | ").map(move |(pipe, _)| at.start + pipe));
    let mut start = 0;
    let ends = pipes.take(MOST_COLUMNS - 1).chain([text.len()]);
    ends.map(|end| text[std::mem::replace(&mut start, end + " | ".len())..end].trim()).collect()
}

fn split_header(cell: &str) -> Option<(&str, &str)> {
    cell.split_once(": ").filter(|(header, _)| !header.contains("{{"))
}

impl Columns {
    pub(super) fn of(rows: &[Row]) -> Self {
        let mut rows = Vec::from_iter(rows.iter().map(|row| cells(&row.text)));
        // An empty cell under a header is left out of its row, so the widest rows know the order best.
        // A `usize` key shares its sorting code with others, which keeps the browser page small.
        rows.sort_by_cached_key(|cells| usize::MAX - cells.len());
        let widest = rows.first().map_or(&[][..], Vec::as_slice);
        let is_shared = |header: &&str| {
            let has_it = |cells: &&Vec<&str>| {
                cells.iter().any(|cell| split_header(cell).is_some_and(|it| it.0 == *header))
            };
            rows.iter().filter(has_it).take(2).count() == rows.len().min(2)
        };
        let headers = Vec::from_iter(widest.iter().filter_map(|cell| Some(split_header(cell)?.0)));
        if headers.len() < 2 || !headers.iter().any(is_shared) {
            return Self(vec![None; widest.len()]);
        }
        let mut columns = Self(widest.iter().map(|cell| Some(split_header(cell)?.0.to_owned())).collect());
        for cells in rows.iter().filter(|_| headers.len() == widest.len()) {
            let mut next = 0;
            for (header, _) in cells.iter().filter_map(|cell| split_header(cell)) {
                match columns.headed(header) {
                    Some(at) => next = at + 1,
                    None if columns.len() < MOST_COLUMNS => {
                        columns.0.insert(next, Some(header.to_owned()));
                        next += 1;
                    }
                    None => {}
                }
            }
        }
        columns
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn headers(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().map(String::as_str)
    }

    fn headed(&self, header: &str) -> Option<usize> {
        self.0.iter().position(|own| own.as_deref() == Some(header))
    }

    /// The column that a user means by a number or by a header, in any letter case.
    pub(super) fn position(&self, typed: &str) -> Option<usize> {
        let plain = |header: &str| header.replace('_', " ").trim_matches([' ', '"']).to_lowercase();
        let by_header = self.0.iter().position(|own| own.as_deref().map(plain) == Some(plain(typed)));
        match number(typed.trim()) {
            Some((count, "")) if (1..=self.len() as i64).contains(&count) => Some(count as usize - 1),
            // The header of a table's only column is not kept, so any name may be the right one.
            None if self.len() == 1 => Some(0),
            _ => by_header,
        }
    }

    /// What a row has in one column, without the header.
    pub(super) fn cell<'a>(&self, text: &'a str, column: usize) -> &'a str {
        let mut next = 0;
        for cell in cells(text) {
            let later = |header| self.0.iter().skip(next).position(|own| own.as_deref() == Some(header));
            let headed = split_header(cell).and_then(|(header, words)| Some((next + later(header)?, words)));
            let (at, words) = headed.unwrap_or((next, cell));
            if at == column {
                return words;
            }
            next = at + 1;
        }
        ""
    }
}
