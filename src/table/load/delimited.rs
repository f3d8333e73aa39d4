//! CSV and TSV, with any of the usual separators.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::plain_text::{self, Kind};
use super::records::{self, Record};
use super::unnumbered::weights_header;
use crate::host::files;
use crate::spelling::number_with_commas;
use crate::table::faces::{FaceRange, are_disjoint};
use crate::table::line::{Line, Separator, lines};
use crate::table::text::are_bare_numbers;
use crate::table::{Found, Unit};

const SEPARATORS: [u8; 4] = *b"\t;|,";

/// Whether the lines are not better read as rows of text such as `1,2 A key` or `1,000`.
pub(super) fn may_be_grid(lines: &[Line<'_>]) -> bool {
    // The first lines tell, and a long table is read quicker for it.
    let lines = &lines[..lines.len().min(50)];
    let starts = Vec::from_iter(lines.iter().filter_map(|line| line.start()).filter(|it| !it.is_cell()));
    // A loaded table is stored as lines such as `1: a, b`, which must be read back as text and not as cells.
    let is_marked = starts.len() == lines.len() && starts.iter().all(|it| it.separator == Separator::Mark);
    let faces = starts.iter().flat_map(|it| it.all_faces());
    let is_text = is_marked || (2 * starts.len() > lines.len() && are_disjoint(faces.collect()));
    !is_text && !are_bare_numbers(lines)
}

/// Reads the records of a grid, or of a single column.
pub(super) fn read(records: Vec<Record>, is_sheet: bool, found: &mut Found) {
    for record in &records {
        let breaks = record.cells.iter().map(|cell| cell.matches('\n').count()).sum::<usize>();
        found.other_lines.extend(record.line + 1..=record.line + breaks);
    }
    if records.iter().any(|record| record.filled().count() > 1) {
        return records::read(records, Unit::Line, found);
    }
    let cells = records.iter().map(|record| (record.line, record.filled().next().unwrap_or_default()));
    plain_text::read(lines(cells), Kind::of(is_sheet, false), found);
}

/// The file's records, if it is a grid. A file that is not named as one has to look like one.
pub(super) fn records(contents: &str, lines: &[Line<'_>], is_named_so: bool) -> Option<Vec<Record>> {
    if !is_named_so && !may_be_grid(lines) {
        return None;
    }
    let present = SEPARATORS.into_iter().filter(|&separator| contents.contains(char::from(separator)));
    let present =
        present.filter(|&separator| separator != b',' || is_named_so || !has_only_thousands(contents));
    let readings = present.map(|separator| (separator, split(contents, separator)));
    let count = |records: &[Record], test: fn(&Record) -> bool| records.iter().filter(|it| test(it)).count();
    let is_wide = |record: &Record| record.cells.len() > 1;
    let has_roll = |record: &Record| {
        record.cells.len() > 1 && record.cells.iter().take(2).any(|cell| FaceRange::in_cell(cell).is_some())
    };
    let best =
        readings.min_by_key(|(_, records)| Reverse((count(records, has_roll), count(records, is_wide))));
    let Some((separator, mut records)) = best else {
        return (is_named_so && contents.contains('"')).then(|| split(contents, b','));
    };
    let width = usual_width(&records);
    let is_grid = match is_named_so {
        true => width > 1 || records.iter().all(|record| !is_wide(record)),
        false if width > 1 && weights_header(&records[..1]).is_some() => true,
        // Plain text reads a roll, a tab and a text as well, and copes with wrapped rows and prose.
        false => {
            2 * count(&records, has_roll) >= records.len().max(3)
                && (width > 2
                    || separator != b'\t'
                    || contents.contains("\t\"")
                    || count(&records, |it| it.faces(0).is_some()) == 0)
        }
    };
    // A cell that holds the separator was typed without quotes.
    for record in
        records.iter_mut().filter(|record| separator != b'\t' && width > 1 && record.cells.len() > width)
    {
        let last = record.cells.split_off(width - 1).join(&char::from(separator).to_string());
        record.cells.push(last.trim_end_matches(char::from(separator)).to_owned());
    }
    is_grid.then_some(records)
}

/// Whether every comma is like that of `1,000 gp`.
fn has_only_thousands(contents: &str) -> bool {
    let mut words = contents.split(|c: char| c.is_whitespace() || c == '(').filter(|word| word.contains(','));
    words.all(|word| number_with_commas(word).is_some_and(|(_, length)| !word[length..].contains(',')))
}

fn usual_width(records: &[Record]) -> usize {
    let mut counts = FxHashMap::<usize, usize>::default();
    records.iter().for_each(|record| *counts.entry(record.cells.len()).or_default() += 1);
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(0, |(width, _)| width)
}

fn split(contents: &str, separator: u8) -> Vec<Record> {
    let records = parse(contents, separator, true);
    // A text that merely starts with a quotation mark would swallow the rows below it.
    let is_row =
        |line: &str| line.split_once(char::from(separator)).and_then(|it| FaceRange::in_cell(it.0)).is_some();
    let swallows =
        records.iter().flat_map(|record| &record.cells).any(|cell| cell.lines().skip(1).any(is_row));
    if swallows { parse(contents, separator, false) } else { records }
}

fn parse(contents: &str, separator: u8, quoting: bool) -> Vec<Record> {
    let records = files::csv_records(contents, separator, quoting).into_iter();
    // Excel names the separator in a line of its own.
    records
        .filter(|(_, cells)| !cells[0].starts_with("sep="))
        .map(|(line, cells)| Record { line, cells, is_header: false })
        .collect()
}
