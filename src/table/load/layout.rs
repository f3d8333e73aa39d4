//! Layouts that save space on a page, turned into plain columns.

use super::records::Record;
use crate::table::dice::PlainDice;
use crate::table::faces::{FaceRange, are_disjoint, is_dashes, is_roll_column};
use crate::table::line::{NumberedLine, Separator};

/// Undoes every layout but side-by-side halves, which are found once the roll column is known.
pub(super) fn as_plain_columns(mut records: Vec<Record>) -> Vec<Record> {
    number_cells(&mut records);
    unfold_square(&mut records);
    records = turn_upright(records);
    split_digits(&mut records);
    join_range_columns(&mut records);
    records
}

/// Makes a record of each column where the faces run across the page, with their results beneath them.
fn turn_upright(records: Vec<Record>) -> Vec<Record> {
    let Some(first) = records.iter().position(|record| record.filled().count() > 1) else { return records };
    // The first cell of each record may be a header.
    let from = usize::from(records[first].faces(0).is_none());
    let faces = |record: &Record| {
        let cells = (from..record.cells.len()).map(|column| record.faces(column));
        Some(cells.collect::<Option<Vec<_>>>()?.concat()).filter(|faces| !faces.is_empty())
    };
    let bands = Vec::from_iter(records[first..].chunk_by(|_, next| faces(next).is_none()));
    let all = Vec::from_iter(bands.iter().filter_map(|band| faces(&band[0])).flatten());
    let has_results = |band: &&[Record]| band.len() > 1 && band[1..].iter().all(|it| it.faces(0).is_none());
    let runs_across = faces(&records[first]).is_some_and(|faces| faces.len() > 1)
        && bands.iter().all(has_results)
        && all.windows(2).all(|pair| pair[1].follows(pair[0]));
    if !runs_across {
        return records;
    }
    let column = |band: &[Record], column: usize| Record {
        line: band[0].line,
        cells: band.iter().map(|record| record.cell(column).to_owned()).collect(),
        is_header: column < from,
    };
    let rows = bands.iter().flat_map(|band| (from..band[0].cells.len()).map(|at| column(band, at)));
    let header = (from == 1).then(|| column(bands[0], 0));
    records[..first].iter().cloned().chain(header).chain(rows).collect()
}

/// Makes a record of each cell, if each has its own number, as `1. Al` has.
fn number_cells(records: &mut Vec<Record>) {
    let split =
        |record: &Record| -> Option<Vec<Record>> {
            let mut own = Vec::new();
            for cell in record.filled() {
                let start = NumberedLine::alone(cell)
                    .filter(|start| start.separator == Separator::Mark && !start.text.is_empty())?;
                own.extend(start.all_faces().into_iter().map(|faces| Record {
                    cells: vec![faces.to_string(), start.text.to_owned()],
                    ..*record
                }));
            }
            Some(own)
        };
    let first = usize::from(records.first().is_some_and(|first| split(first).is_none()));
    let Some(cells) = records[first..].iter().map(split).collect::<Option<Vec<_>>>() else { return };
    let mut cells = cells.concat();
    let faces = Vec::from_iter(cells.iter().filter_map(|record| record.faces(0)).flatten());
    if are_disjoint(faces.clone()) && is_roll_column(faces) {
        cells.sort_by_cached_key(|record| record.faces(0));
        *records = cells;
    }
}

/// Makes two roll columns of a square that is headed `d66`, with one die down its side and the other along its top.
fn unfold_square(records: &mut Vec<Record>) {
    let Some((top, rows)) = records.split_first().filter(|(top, _)| top.cell(0).eq_ignore_ascii_case("d66"))
    else {
        return;
    };
    let is_d6 = |faces: Option<Vec<Vec<FaceRange>>>| {
        faces
            .map(|it| it.concat())
            .is_some_and(|it| it.first().zip(it.last()).is_some_and(|(a, b)| (a.low, b.high) == (1, 6)))
    };
    let columns = 1..top.cells.len();
    if is_d6(columns.clone().map(|at| top.faces(at)).collect())
        && is_d6(rows.iter().map(|row| row.faces(0)).collect())
    {
        let record = |line, cells: [&str; 3]| Record {
            line,
            cells: cells.map(str::to_owned).into(),
            is_header: false,
        };
        let cells = rows.iter().flat_map(|row| {
            columns.clone().map(move |at| record(row.line, [row.cell(0), top.cell(at), row.cell(at)]))
        });
        *records = [record(top.line, ["d6", "d6", ""])].into_iter().chain(cells).collect();
    }
}

/// The rows of side-by-side halves, one half below the other. A later half need not repeat the header.
pub(super) fn stack_halves(header: Option<&Record>, rows: &[&Record], key: usize) -> Option<Vec<Record>> {
    let width = rows.iter().map(|row| row.cells.len()).max()?;
    let title = |column| header.map_or("", |header| header.cell(column));
    let faces = |column| rows.iter().filter_map(move |row| row.faces(column)).flatten();
    let goes_on = |&column: &usize| {
        let is_die =
            PlainDice::in_header(title(column)).is_some() && PlainDice::in_header(title(key)).is_some();
        let is_roll = |row: &&Record| {
            row.cell(column).is_empty() || is_dashes(row.cell(column)) || row.faces(column).is_some()
        };
        let is_titled = is_die || title(column).is_empty() || title(column).eq_ignore_ascii_case(title(key));
        is_titled && column + 1 < width && faces(column).next().is_some() && rows.iter().all(is_roll)
    };
    let starts = (2..width.saturating_sub(key)).find_map(|step| {
        let starts = Vec::from_iter((key..width).step_by(step));
        let all = || Vec::from_iter(starts.iter().flat_map(|&column| faces(column)));
        (starts[1..].iter().all(goes_on) && are_disjoint(all()) && is_roll_column(all())).then_some(starts)
    })?;
    let step = starts[1] - starts[0];
    let halves = starts.iter().flat_map(|&start| {
        rows.iter().map(move |row| {
            let before = (0..key).map(|column| if start == key { row.cell(column) } else { "" });
            let cells = before.chain((start..start + step).map(|column| row.cell(column)));
            Record { line: row.line, cells: cells.map(str::to_owned).collect(), is_header: false }
        })
    });
    let mut stacked = Vec::from_iter(halves.filter(|record| record.filled().next().is_some()));
    // Rows that are numbered from left to right are put in order.
    if stacked.iter().all(|record| record.faces(key).is_some()) {
        stacked.sort_by_cached_key(|record| record.faces(key));
    }
    Some(stacked)
}

/// Makes two roll columns of one that is headed `1d6;1d6` and has cells such as `1;3-6`.
fn split_digits(records: &mut [Record]) {
    let is_digits = |record: &Record| {
        let second = PlainDice::in_header(record.cell(0)).and_then(|(_, rest)| rest.strip_prefix(';'));
        second.is_some_and(|second| PlainDice::parse(second.trim()).is_some())
    };
    let Some(header) = records.iter().take(2).position(is_digits) else { return };
    for record in &mut records[header..] {
        if let Some((first, second)) = record.cell(0).split_once(';') {
            let halves = [first.to_owned(), second.to_owned()];
            record.cells.splice(..1, halves);
        }
    }
}

/// Makes one roll column of a `Min` column and the `Max` column beside it.
fn join_range_columns(records: &mut [Record]) {
    const RANGE_HEADERS: [[&str; 2]; 5] =
        [["min", "max"], ["from", "to"], ["low", "high"], ["start", "end"], ["floor", "ceiling"]];
    let names_range = |record: &Record, column: usize| {
        let has = |column, word| {
            record.cell(column).split([' ', '_']).any(|it: &str| it.eq_ignore_ascii_case(word))
        };
        RANGE_HEADERS.iter().any(|[low, high]| has(column, low) && has(column + 1, high))
    };
    let mut top = records.iter().take(3).enumerate();
    let found =
        top.find_map(|(at, it)| Some((at, (0..it.cells.len()).find(|&column| names_range(it, column))?)));
    let Some((header, column)) = found
        .filter(|&(at, column)| records[at..].iter().any(|it| FaceRange::in_cell(it.cell(column)).is_some()))
    else {
        return;
    };
    for record in records[header..].iter_mut().filter(|record| record.cells.len() > column + 1) {
        let high = record.cells.remove(column + 1);
        record.cells[column] = match (record.cell(column), high.trim()) {
            (low, "") => low.to_owned(),
            ("", high) => format!("{high} or less"),
            (low, high) => format!("{low}-{high}"),
        };
    }
}
