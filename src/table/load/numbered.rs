//! The tables of a grid that has faces: in roll columns, in two stages, or in all its cells.

use super::grid::{Grid, Results};
use super::links::unmarked;
use super::records::{Record, date_as_roll, is_date};
use super::roll_column::ColumnRole;
use crate::error::excerpt;
use crate::table::dice::PlainDice;
use crate::table::faces::{FaceRange, is_dashes};
use crate::table::line::append_wrapped;
use crate::table::text::remark_on_joined_line;
use crate::table::{Fault, Numbering, Row, Table, Unit};

/// The most sides of the dice in a table of two stages, whose rows are multiplied out.
const STAGE_SIDES: i64 = 20;

impl Grid<'_> {
    /// Its tables, of which there are none unless `key` is a roll column.
    pub(super) fn tables(&self, key: usize, unread: &mut Vec<Fault>) -> Vec<Table> {
        let mut tables = self.matrix().unwrap_or_else(|| self.by_roll_columns(key, unread));
        if let Some(overflow) = self.overflow() {
            tables.iter_mut().for_each(|table| table.close_call = Some(overflow.clone()));
        }
        tables
    }

    fn by_roll_columns(&self, key: usize, unread: &mut Vec<Fault>) -> Vec<Table> {
        let rolls = self.roll_columns(key);
        let results = Vec::from_iter(self.used_columns().filter(|column| !rolls.contains(column)));
        // Each group of roll columns has the results up to the next.
        let groups = Vec::from_iter(rolls.chunk_by(|a, b| a + 1 == *b));
        let mut tables = Vec::new();
        for (at, &group) in groups.iter().enumerate() {
            let own =
                (if at == 0 { 0 } else { group[0] })..groups.get(at + 1).map_or(usize::MAX, |next| next[0]);
            let results =
                self.results(results.iter().copied().filter(|column| own.contains(column)).collect());
            if let Some(table) = self.stages(group, &results, unread) {
                tables.push(table);
                continue;
            }
            for &column in group.iter().filter(|_| !results.columns.is_empty()) {
                let mut table = self.table(column, &results, unread);
                table.subtitle =
                    self.header(if group.len() > 1 { column } else { results.columns[0] }).to_owned();
                tables.push(table);
            }
        }
        tables
    }

    /// `key` and the roll columns to its right. An alternative or a second stage touches the one before it,
    /// and another table beside it has results of its own.
    fn roll_columns(&self, key: usize) -> Vec<usize> {
        let Some(first) = self.columns.get(key) else { return Vec::new() };
        // With nothing but weights beside them, numbers are the results.
        let is_weighed = self.used_columns().all(|other| other == key || self.columns[other].has_weights());
        match first.role() {
            ColumnRole::HeadedRoll => {}
            ColumnRole::Roll if first.has_range() || !is_weighed => {}
            _ => return Vec::new(),
        }
        let mut rolls = vec![key];
        for (at, column) in self.columns.iter().enumerate().skip(key + 1).filter(|it| !it.1.faces.is_empty())
        {
            let is_headed = column.die().is_some() || column.role() == ColumnRole::HeadedRoll;
            let is_roll = match rolls.last() == Some(&(at - 1)) {
                true => is_headed || column.role() != ColumnRole::Result,
                false => {
                    is_headed || (column.header.eq_ignore_ascii_case(first.header) && column.covers_die())
                }
            };
            let has_results = at + 1 < self.columns.len() || (key > 0 && rolls.len() == at - key);
            rolls.extend((is_roll && has_results).then_some(at));
        }
        rolls
    }

    /// A table of `rows`, with a remark on each of its roll columns that is unusual and not headed as one.
    fn rolled_on(&self, rolls: &[usize], rows: Vec<Row>) -> Table {
        let mut table = Table { unit: self.unit, ..Table::of(rows) };
        for &at in rolls {
            let column = &self.columns[at];
            if column.die().is_some() || column.role() == ColumnRole::HeadedRoll {
                table.numbering = Numbering::HeadedRoll;
            } else if !column.is_usual_roll() {
                table
                    .remarks
                    .push(format!("{} is taken for the roll column, though no die heads it", self.name(at)));
            }
        }
        table
    }

    fn table(&self, column: usize, results: &Results, unread: &mut Vec<Fault>) -> Table {
        let (mut rows, mut other_lines) = (Vec::<Row>::new(), Vec::new());
        let mut forgotten = None;
        for record in self.records() {
            let (cell, text, line) = (record.cell(column), self.text(record, results), record.line);
            match (record.faces(column), rows.last_mut()) {
                (Some(faces), _) => rows.extend(faces.iter().map(|&faces| Row {
                    faces,
                    text: self.text(record, results),
                    line,
                })),
                (None, _) if is_dashes(cell) || (cell.is_empty() && text.is_empty()) => {}
                (None, Some(last)) if cell.is_empty() && self.unit == Unit::Line && !record.is_total() => {
                    append_wrapped(&mut last.text, &text);
                    other_lines.push(line);
                    forgotten = forgotten.or(text.starts_with(char::is_uppercase).then_some(line));
                }
                (None, _) => unread.push(unreadable_roll(record, cell)),
            }
        }
        let (die, close_call) = (self.columns[column].die(), self.close_call(column, results));
        let mut table = Table { die, other_lines, close_call, ..self.rolled_on(&[column], rows) };
        table.remarks.extend(forgotten.map(remark_on_joined_line));
        table
    }

    /// Set if a roll on the column may not be what its writer meant.
    fn close_call(&self, at: usize, results: &Results) -> Option<Fault> {
        let (line, column) = (self.header?.line, &self.columns[at]);
        let after_dice = PlainDice::in_header(column.header).map(|(_, rest)| rest);
        let is_plain_dice = after_dice.is_some_and(|rest| rest.is_empty() || rest.starts_with('|'));
        let explodes = after_dice.is_some_and(|rest| rest.starts_with('!'));
        if explodes || (column.header.starts_with("dice:") && !is_plain_dice) {
            return Some(Fault::new(
                line,
                format!("`{}` is more than plain dice", excerpt(&unmarked(column.header))),
            ));
        }
        // Numbers that merely count the rows may not be meant to outrank their weights.
        let only_counts = column.role() == ColumnRole::Roll && !column.has_range();
        let weights =
            results.columns.iter().find(|&&other| only_counts && self.columns[other].has_weights())?;
        let (number, weights) = (at + 1, excerpt(self.header(*weights)));
        let why = format!(
            "column {number} or `{weights}` may set the chances; head the first `Roll`, or remove it"
        );
        Some(Fault::new(line, why))
    }

    /// Two roll columns of which the second starts over for each face of the first. They are read as digits.
    fn stages(&self, group: &[usize], results: &Results, unread: &mut Vec<Fault>) -> Option<Table> {
        let &[first, second] = group else { return None };
        let sides = |column: usize| {
            let column = &self.columns[column];
            let sides = column.die().map_or_else(|| column.ends().map(|ends| ends.high), |die| die.sides());
            sides.filter(|sides| (1..=STAGE_SIDES).contains(sides)).map(|high| FaceRange { low: 1, high })
        };
        let (tens, units) = (sides(first)?, sides(second)?);
        let starts_over = self.columns[second].faces.iter().filter(|faces| faces.low == 1).count() > 1;
        let goes_on = self.rows.iter().any(|row| row.cell(first).is_empty())
            && self.rows.iter().any(|row| is_dashes(row.cell(second)));
        if !starts_over && !goes_on {
            return None;
        }
        let place = PlainDice::place_above(units.high);
        let (mut rows, mut stage) = (Vec::new(), Vec::new());
        for record in self.records() {
            stage = record.faces(first).unwrap_or(stage);
            // A cell without a number, such as a dash or `any`, stands for the stage above or for every face.
            let is_unreadable = |&column: &usize| {
                record.faces(column).is_none()
                    && (record.cell(column).contains(char::is_numeric) || record.is_total())
            };
            if let Some(column) = group.iter().copied().find(is_unreadable) {
                unread.push(unreadable_roll(record, record.cell(column)));
                if column == first {
                    stage.clear();
                }
                continue;
            }
            let within = record.faces(second).unwrap_or_else(|| vec![units]);
            for ten in stage.iter().filter_map(|it| it.shared_with(tens)).flat_map(|it| it.low..=it.high) {
                rows.extend(within.iter().filter_map(|it| it.shared_with(units)).map(
                    |FaceRange { low, high }| Row {
                        faces: FaceRange { low: ten * place + low, high: ten * place + high },
                        text: self.text(record, results),
                        line: record.line,
                    },
                ));
            }
        }
        Some(Table { die: PlainDice::digits(tens.high, units.high), ..self.rolled_on(group, rows) })
    }

    /// A grid with the faces in its cells and the results in its header: each row is a table.
    fn matrix(&self) -> Option<Vec<Table>> {
        let all = self.rows.iter().map(|record| self.faces_across(record)).collect::<Option<Vec<_>>>()?;
        let has_several_results = all.iter().any(|faces| faces.iter().any(|it| it.1 != faces[0].1));
        let tables = self.records().zip(all).map(|(record, faces)| {
            let row = |(faces, column)| Row {
                faces,
                text: self.counted(self.header(column).to_owned()),
                line: record.line,
            };
            let subtitle = format!("{} {}", excerpt(self.header(0)), record.cell(0));
            Table { subtitle, ..Table::of(faces.into_iter().map(row).collect()) }
        });
        has_several_results.then(|| tables.collect())
    }

    /// The faces in a record, each with its column, if they have a range and cover a die without gap or overlap.
    fn faces_across(&self, record: &Record) -> Option<Vec<(FaceRange, usize)>> {
        let mut across = Vec::new();
        let is_filled = |&column: &usize| !record.cell(column).is_empty() && !is_dashes(record.cell(column));
        for column in (1..self.columns.len()).filter(is_filled) {
            let faces = record.faces(column).filter(|_| !self.header(column).is_empty())?;
            across.extend(faces.into_iter().map(|faces| (faces, column)));
        }
        let mut sorted = Vec::from_iter(across.iter().map(|&(faces, _)| faces));
        sorted.sort_unstable();
        let covers_die = sorted.first()?.low == 1 && sorted.is_sorted_by(|a, b| a.high + 1 == b.low);
        (covers_die && sorted.iter().any(|faces| faces.is_range())).then_some(across)
    }
}

/// Why a record is left out, whose roll `cell` holds no faces.
fn unreadable_roll(record: &Record, cell: &str) -> Fault {
    if record.is_total() {
        Fault::new(record.line, "it is taken for a total")
    } else if is_date(cell) {
        date_as_roll(record.line, cell)
    } else {
        Fault::new(record.line, format!("`{}` is not a face or a range", excerpt(cell)))
    }
}
