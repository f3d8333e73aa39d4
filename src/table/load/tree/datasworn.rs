//! Datasworn's oracles.

use serde_json::Value as Json;

use super::{Walk, faces_of, text_of, words_of};
use crate::error::excerpt;
use crate::table::coverage::ends;
use crate::table::dice::PlainDice;
use crate::table::faces::FaceRange;
use crate::table::load::links::{Key, Link, Purpose, Times};
use crate::table::load::markup;
use crate::table::{Numbering, Row, Table};

const MOST_ROLLS: usize = 100;
const CELLS: [&str; 3] = ["text", "text2", "text3"];
/// Where a row that is no oracle's, such as one of a setting's truths, has its words.
const OTHER_TEXTS: [&str; 4] = ["result", "Result", "summary", "description"];
/// The other fields of a row that are used, or that change nothing in a roll.
const KNOWN: [&str; 10] =
    ["roll", "min", "max", "Floor", "Ceiling", "template", "oracle_rolls", "embed_table", "icon", "tags"];

/// Version 0.1 moved `min` and `max` into `roll`, and at first they were `Floor` and `Ceiling`.
/// A row without them is only for show.
fn faces(row: &Json) -> Option<FaceRange> {
    let roll = row.get("roll").unwrap_or(row);
    faces_of(&roll["min"], &roll["max"]).or_else(|| faces_of(&row["Floor"], &row["Ceiling"]))
}

pub(super) fn are_rows(rows: &[Json], is_in_document: bool) -> bool {
    rows.iter().any(|row| faces(row).is_some() && (is_in_document || row.get("text").is_some()))
}

/// The versions spell an id `oracle_rollable:classic/moves/x` or `classic/oracles/moves/x`. Both give one key.
fn key<'a>(parts: impl Iterator<Item = &'a str>) -> Key {
    let telling =
        parts.filter(|part| !["oracles", "collections", "contents", "rows", "table"].contains(part));
    Key::Id(Vec::from_iter(telling).join("/").to_lowercase())
}

fn key_of_id(id: &str) -> Key {
    key(id.rsplit(':').next().unwrap_or(id).to_lowercase().split('/'))
}

/// The link to `id`, if that is the id of an oracle.
pub(in crate::table::load) fn link(id: &str) -> Option<Link> {
    let is_oracle =
        id.contains("oracle_rollable:") || (id.to_lowercase().contains("/oracles/") && !id.contains("//"));
    let purpose = if id.contains("/collections/") { Purpose::Page } else { Purpose::Roll };
    is_oracle.then(|| Link { keys: vec![key_of_id(id)], written: id.to_owned(), purpose, ..Link::default() })
}

impl Walk<'_> {
    pub(super) fn datasworn(&mut self, rows: &[Json], oracle: &Json) -> Result<Table, String> {
        let mut table = Table { numbering: Numbering::HeadedRoll, ..Table::default() };
        for (row, line) in rows.iter().zip(1..) {
            let Some(faces) = faces(row) else {
                table.remarks.push(format!("row {line} has no roll, and is left out"));
                continue;
            };
            let text = self.row_text(row, &oracle["column_labels"], line, &mut table.remarks)?;
            table.rows.push(Row { faces, text, line });
        }
        self.leave_out("match", &oracle["match"]);
        let span = ends(&table.rows);
        table.die = match text_of(oracle, "dice") {
            Some(dice) => {
                Some(PlainDice::in_formula(dice).ok_or(format!("`{}` is not a roll", excerpt(dice)))?)
            }
            None if oracle["type"] == "oracle_rollable" && span.high <= 100 => PlainDice::single(100),
            // The features of a site's domain are the upper part of a d100, of which its theme has the rest.
            None if !span.could_start_table() => {
                table
                    .remarks
                    .push(format!("its rows are {span} of a larger table, so only those are rolled"));
                PlainDice::parse(&format!("d{}+{}", span.high - span.low + 1, span.low - 1))
            }
            None => None,
        };
        let replaced = oracle["replaces"].as_array().into_iter().flatten();
        let ids = [&oracle["_id"], &oracle["id"], &oracle["$id"]]
            .into_iter()
            .chain(replaced)
            .filter_map(Json::as_str);
        if self.path.last().is_some_and(|key| key == "rows" || key.eq_ignore_ascii_case("table")) {
            table.keys.extend(ids.map(key_of_id).chain([key(self.path.iter().map(String::as_str))]));
        }
        Ok(table)
    }

    fn row_text(
        &mut self,
        row: &Json,
        labels: &Json,
        line: usize,
        remarks: &mut Vec<String>,
    ) -> Result<String, String> {
        let main = CELLS[..1].iter().chain(&OTHER_TEXTS).copied().find(|&key| words_of(&row[key]).is_some());
        let main = main.ok_or(format!("row {line} has no `text`"))?;
        for (key, value) in row.as_object().into_iter().flatten() {
            if key != main && !CELLS.contains(&key.as_str()) && !KNOWN.contains(&key.as_str()) {
                self.leave_out(key, value);
            }
        }
        let (mut cells, earlier) = (Vec::new(), self.links.len());
        for key in [main, CELLS[1], CELLS[2]] {
            let template = text_of(&row["template"], key).map(|template| self.filled_in(template));
            let Some(text) = template.or(words_of(&row[key])).filter(|text| !text.is_empty()) else {
                continue;
            };
            let text = markup::from_markdown(&text, self.links);
            let label = text_of(labels, key).filter(|_| labels.get("text2").is_some());
            cells.push(label.map_or_else(|| text.clone(), |label| format!("{}: {text}", excerpt(label))));
        }
        let mut text = cells.join(" | ");
        let rolls = row["oracle_rolls"].as_array().map_or(&[][..], Vec::as_slice);
        if rolls.len() > MOST_ROLLS {
            return Err(format!("row {line} has more than {MOST_ROLLS} `oracle_rolls`"));
        }
        for roll in rolls {
            let further = further_roll(roll);
            let own = self.links.since(earlier).iter_mut();
            match &mut Vec::from_iter(own.filter(|link| link.keys == further.keys))[..] {
                [] if roll["auto"] == true => text.push_str(&self.links.mark(further)),
                [] => remarks.push(format!(
                    "row {line} suggests a roll on `{}`, which is not `auto` and so is left to you",
                    excerpt(&further.written)
                )),
                // A roll that the text links to is made in that place.
                [only] => (only.times, only.die) = (further.times, further.die),
                _ => {}
            }
        }
        Ok(text)
    }

    /// A template with a mark for each `{{text>ID}}`, or `{{text:ID}}` as it was before version 0.1.
    fn filled_in(&mut self, template: &str) -> String {
        let mut pieces = template.split("{{");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (inside, rest) = piece.split_once("}}").unwrap_or((piece, ""));
            let (cell, id) = inside.split_once(['>', ':']).unwrap_or(("", inside));
            let column = CELLS.iter().position(|&key| key == cell).unwrap_or(0) + 1;
            let link = Link {
                keys: vec![key_of_id(id)],
                written: id.to_owned(),
                replaces: Some(format!("[{}]", id.rsplit('/').next().unwrap_or(id))),
                column: Some(column.to_string()),
                ..Link::default()
            };
            text.extend([&self.links.mark(link), rest]);
        }
        text
    }
}

/// One of a row's `oracle_rolls`. Without an oracle it is on the same table, as in "Roll twice".
fn further_roll(roll: &Json) -> Link {
    let id = text_of(roll, "oracle");
    let times = match (roll["number_of_rolls"].as_u64().unwrap_or(1), text_of(roll, "duplicates")) {
        (..=1, _) => Times::Once,
        (count, Some("reroll") | None) => Times::Different(count.min(u32::MAX.into())),
        (count, _) => Times::Repeated(count.min(u32::MAX.into()).to_string()),
    };
    Link {
        keys: vec![id.map_or(Key::Own, key_of_id)],
        written: id.unwrap_or("this table").to_owned(),
        times,
        die: text_of(roll, "dice").and_then(PlainDice::in_formula),
        ..Link::default()
    }
}
