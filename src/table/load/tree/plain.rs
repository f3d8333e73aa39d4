//! Tables in JSON or YAML that follow no schema: lists of texts, or of rows that are read as a spreadsheet's are.

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::{Holder, TITLES, Walk, faces_of, words_of};
use crate::table::columns::MOST_COLUMNS;
use crate::table::dice::PlainDice;
use crate::table::faces::{FaceRange, is_roll_column};
use crate::table::line::lines;
use crate::table::load::records::{self, Record};
use crate::table::{Fault, Found, Numbering, Table, Unit, text};

/// Where 5etools has the headers of its `rows`.
const HEADERS: &str = "colLabels";

/// The die that a field such as `"dice": "2d6"` or `"die": 20` names. `"rolls": 2` and `"diceCount": 2` name none.
pub(super) fn die_named(key: &str, value: &Json) -> Option<PlainDice> {
    let key = key.to_lowercase();
    let rest = ["die", "dice", "roll", "formula"].iter().find_map(|word| key.strip_prefix(word))?;
    let names_sides = matches!(rest.trim_start_matches(['_', '-', ' ']), "" | "type" | "size" | "sides");
    match value {
        Json::String(roll) => PlainDice::parse(roll),
        _ => PlainDice::single(value.as_i64().filter(|_| names_sides)?),
    }
}

/// Whether the field is a table's title, die or headers, which are read along with its rows.
pub(super) fn describes_table(key: &str, value: &Json) -> bool {
    let is_title = TITLES.contains(&key) && value.is_string();
    is_title || key == HEADERS || key == "colStyles" || die_named(key, value).is_some()
}

/// A cell's words. `[1, 3]` and `{"min": 1, "max": 3}` are ranges.
fn cell(value: &Json) -> Option<String> {
    let range = match value {
        Json::Array(ends) if ends.len() <= 2 => faces_of(ends.first()?, ends.last()?),
        _ => faces_of(&value["min"], &value["max"]),
    };
    words_of(value).or(range.map(|faces| faces.to_string()))
}

impl Walk<'_> {
    pub(super) fn list(&mut self, rows: &[Json], holder: &Holder<'_>) -> Result<Vec<Table>, String> {
        let die = holder.die.clone();
        if let Some(texts) = rows.iter().map(words_of).collect::<Option<Vec<_>>>() {
            return of_texts(texts, die).map(|table| vec![table]);
        }
        let mut records = Vec::new();
        let header = if rows.iter().all(Json::is_array) {
            for (row, line) in rows.iter().filter_map(Json::as_array).zip(1..) {
                let cells = row.iter().map(cell).collect::<Option<_>>();
                let cells = cells.ok_or(format!("row {line} has a cell that is no text or number"))?;
                records.push(Record { line, cells, is_header: false });
            }
            holder.object[HEADERS].as_array().map(|labels| labels.iter().filter_map(words_of).collect())
        } else if !rows.iter().all(Json::is_object) {
            let kind = |row: &Json| (row.is_object(), row.is_array(), row.is_null());
            let odd = rows.iter().position(|row| row.is_null() || kind(row) != kind(&rows[0]));
            return Err(format!("row {} is of another kind than the others", odd.unwrap_or(0) + 1));
        } else if rows.iter().all(is_keyed_by_faces) {
            return by_faces(rows.iter().filter_map(Json::as_object).flatten(), die);
        } else {
            let keys = self.columns(rows)?;
            let cells = |row: &Json| keys.iter().map(|&key| cell(&row[key]).unwrap_or_default()).collect();
            records.extend(rows.iter().zip(1..).map(|(row, line)| Record {
                line,
                cells: cells(row),
                is_header: false,
            }));
            Some(keys.iter().map(|&key| key.to_owned()).collect())
        };
        records.splice(..0, header.map(|cells| Record { line: 0, cells, is_header: true }));
        of_records(records, die)
    }

    /// The keys under which the rows have cells.
    fn columns<'a>(&mut self, rows: &'a [Json]) -> Result<IndexSet<&'a str>, String> {
        let mut keys = IndexSet::new();
        for (key, value) in rows.iter().filter_map(Json::as_object).flatten() {
            match cell(value) {
                Some(_) if !key.starts_with(['_', '$']) && key != "id" => _ = keys.insert(key.as_str()),
                _ => self.leave_out(key, value),
            }
        }
        let is_usual = |key: &&str| 2 * rows.iter().filter(|row| row.get(key).is_some()).count() > rows.len();
        match keys.len() {
            0 => Err("its rows have no texts".to_owned()),
            ..=MOST_COLUMNS if keys.iter().any(is_usual) => Ok(keys),
            _ => Err("its rows do not have the same fields".to_owned()),
        }
    }
}

/// The table of an object such as `{"1-3": "Rain", "4": "Sun"}`, if this is one.
pub(super) fn keyed_by_faces(object: &Json, holder: &Holder<'_>) -> Option<Result<Vec<Table>, String>> {
    let fields = object.as_object().filter(|_| is_keyed_by_faces(object))?;
    // Keys that do not join up are codes, such as `404`.
    let faces = fields.keys().filter_map(|key| FaceRange::in_cell(key)).flatten();
    is_roll_column(faces.collect()).then(|| by_faces(fields.iter(), holder.die.clone()))
}

fn is_keyed_by_faces(object: &Json) -> bool {
    let is_row =
        |(key, value): (&String, &Json)| FaceRange::in_cell(key).is_some() && words_of(value).is_some();
    object.as_object().is_some_and(|fields| !fields.is_empty() && fields.iter().all(is_row))
}

fn by_faces<'a>(
    rows: impl Iterator<Item = (&'a String, &'a Json)>,
    die: Option<PlainDice>,
) -> Result<Vec<Table>, String> {
    let header = Record { line: 0, cells: vec!["Roll".to_owned(), "Result".to_owned()], is_header: true };
    let rows = rows.zip(1..).map(|((faces, text), line)| Record {
        line,
        cells: vec![faces.clone(), words_of(text).unwrap_or_default()],
        is_header: false,
    });
    of_records([header].into_iter().chain(rows).collect(), die)
}

/// Each text is a row. They may all start with their faces.
fn of_texts(texts: Vec<String>, die: Option<PlainDice>) -> Result<Table, String> {
    let lines = lines((1..).zip(texts.iter().map(String::as_str)));
    if lines.len() == texts.len() && text::are_all_numbered(&lines) {
        return Ok(text::one_table(die, &lines));
    }
    match die {
        Some(die) if !die.fits(texts.len()) => Err(misfit(&die, texts.len())),
        die => Ok(Table::listing(die, texts.into_iter().zip(1..).collect())),
    }
}

fn of_records(records: Vec<Record>, die: Option<PlainDice>) -> Result<Vec<Table>, String> {
    let mut found = Found::default();
    records::read(records, Unit::Row, &mut found);
    if let Some(Fault { line, why }) = found.unread.first() {
        return Err(format!("row {line}: {why}"));
    }
    let tables = found.tables.into_iter().chain(found.lists).map(|table| match &die {
        Some(die) if table.numbering == Numbering::Order && !die.fits(table.rows.len()) => {
            Err(misfit(die, table.rows.len()))
        }
        _ => Ok(table.with_die(die.clone())),
    });
    tables.collect()
}

fn misfit(die: &PlainDice, rows: usize) -> String {
    format!("its {die} does not fit its {rows} rows")
}
