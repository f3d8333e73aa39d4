//! Foundry's roll tables.

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::{Walk, faces_of, text_of, words_of};
use crate::error::excerpt;
use crate::name::Name;
use crate::table::coverage::stretches;
use crate::table::dice::PlainDice;
use crate::table::load::links::{Key, Link, Purpose};
use crate::table::load::markup;
use crate::table::weights::{self, Weighted};
use crate::table::{Fault, Numbering, Row, Table, Unit, capped_report};

/// The most rows of a Foundry table that one face may draw.
const MOST_DRAWN: usize = 100;
/// Where a result has its words. Up to version 12 it is the first, and since then the others.
const TEXTS: [&str; 3] = ["text", "name", "description"];
/// The flags that Foundry itself sets. Any other belongs to a module, which may roll the table otherwise.
const OWN_FLAGS: [&str; 2] = ["core", "exportSource"];

/// How Foundry rolls a table, besides rolling again on a gap.
#[derive(Clone, Debug)]
pub(in crate::table) struct Rules {
    /// The roll as it stands after `table`, if it is more than plain dice.
    pub(in crate::table) formula: Option<String>,
    /// Whether a row that was drawn can come up again.
    pub(in crate::table) has_replacement: bool,
}

impl Rules {
    /// Makes `table`, now that it has its name, roll again on a gap, and says what is left to the user.
    pub(in crate::table::load) fn apply(&self, name: &Name, table: &mut Table) {
        let is_uneven = table.rows.iter().any(|row| row.faces.is_range());
        let gaps = Vec::from_iter(table.roll_again_on_gaps(name).iter().map(ToString::to_string));
        if !gaps.is_empty() {
            table
                .remarks
                .push(format!("it is rolled again on {}, as in Foundry", capped_report(gaps).join(", ")));
        }
        if self.has_replacement {
            return;
        }
        let last_part = name.key().rsplit('.').next().filter(|last| Name::parse(last).is_some());
        let deck = last_part.unwrap_or(name.key());
        table.remarks.push(format!(
            "Foundry does not put its rows back; for that, type `deck {deck} .{name}` and then `draw ${deck}`"
        ));
        if is_uneven {
            table.remarks.push("in a deck each row is one card, whatever its weight".to_owned());
        }
    }
}

/// A pack is a log: a later line with the same id replaces or deletes an earlier one.
pub(super) fn latest(documents: Vec<Json>) -> impl Iterator<Item = Json> {
    let mut latest = IndexMap::new();
    for (line, document) in documents.into_iter().enumerate() {
        let is_logged = is_table(&document) || document["$$deleted"] == true;
        latest
            .insert(text_of(&document, "_id").filter(|_| is_logged).map(str::to_owned).ok_or(line), document);
    }
    latest.into_values()
}

pub(super) fn is_table(object: &Json) -> bool {
    let is_result = |result: &Json| {
        let has_text = TEXTS.iter().any(|&key| result[key].is_string());
        result["range"].is_array() && has_text && result.get("result").is_none()
    };
    object["results"].as_array().is_some_and(|results| {
        let has_own_field = ["displayRoll", "replacement"].iter().any(|&key| object[key].is_boolean());
        has_own_field || (results.iter().any(is_result) && results.iter().all(|it| it.get("roll").is_none()))
    })
}

/// The link to the document with this uuid, such as `RollTable.ID` or `Compendium.module.pack.ID`.
pub(in crate::table::load) fn link(uuid: &str, label: &str) -> Link {
    let uuid = uuid.split(['#', ' ']).next().unwrap_or_default().to_lowercase();
    let (place, id) = uuid.rsplit_once('.').unwrap_or(("", &uuid));
    let mut link = Link { keys: vec![Key::Id(id.to_owned())], written: label.to_owned(), ..Link::default() };
    // An older uuid does not give the kind of its document, but a pack of tables is mostly named so.
    match place.rsplit('.').next().is_some_and(|kind| kind.contains("table")) {
        true => link.keys.push(Key::Name(label.to_lowercase())),
        false => link.purpose = Purpose::Document,
    }
    link
}

impl Walk<'_> {
    pub(super) fn foundry(&mut self, object: &Json) -> Result<Table, String> {
        let results = object["results"].as_array().map_or(&[][..], Vec::as_slice);
        if results.is_empty() || !results.iter().all(Json::is_object) {
            return Err("its results are not in the file".to_owned());
        }
        self.leave_out("description", &object["description"]);
        self.leave_out_flags(object);
        let has_replacement = object["replacement"] != false;
        let formula = words_of(&object["formula"]).filter(|formula| !formula.is_empty());
        let is_weighed = formula.is_none() && results.iter().any(|result| result.get("weight").is_some());
        let mut table = if is_weighed { self.by_weights(results)? } else { self.by_ranges(results)? };
        let is_drawn = |line: usize| results[line - 1]["drawn"] == true;
        for line in (1..=results.len()).filter(|&line| is_drawn(line)) {
            let fate = if has_replacement { "never comes up, as there" } else { "is put back" };
            table.remarks.push(format!("row {line} is marked as drawn, and {fate}"));
        }
        table.rows.retain(|row| !(has_replacement && is_drawn(row.line)));
        table.rows = joined_where_they_overlap(&table.rows)?;
        let formula = match formula {
            Some(formula) => self.take_formula(&formula, &mut table)?,
            None => None,
        };
        let uuids = [
            &object["_id"],
            &object["flags"]["core"]["sourceId"],
            &object["_stats"]["compendiumSource"],
            &object["_stats"]["exportSource"]["uuid"],
        ];
        let ids = uuids.iter().filter_map(|uuid| uuid.as_str()?.rsplit('.').next());
        table.keys.extend(ids.map(|id| Key::Id(id.to_lowercase())));
        table.keys.extend(text_of(object, "name").map(|name| Key::Name(name.to_lowercase())));
        Ok(Table { foundry: Some(Rules { formula, has_replacement }), ..table })
    }

    fn leave_out_flags(&mut self, document: &Json) {
        let flags = document["flags"].as_object().into_iter().flatten();
        for (module, settings) in flags.filter(|(module, _)| !OWN_FLAGS.contains(&module.as_str())) {
            self.leave_out(&format!("flags.{module}"), settings);
        }
    }

    fn by_ranges(&mut self, results: &[Json]) -> Result<Table, String> {
        let rows = results.iter().zip(1..).map(|(result, line)| {
            let faces = faces_of(&result["range"][0], &result["range"][1]);
            Ok(Row {
                faces: faces.ok_or(format!("row {line} has no valid `range`"))?,
                text: self.result(result),
                line,
            })
        });
        rows.collect::<Result<_, _>>()
            .map(|rows| Table { numbering: Numbering::HeadedRoll, ..Table::of(rows) })
    }

    /// Without a formula, Foundry works out the ranges afresh from the weights.
    fn by_weights(&mut self, results: &[Json]) -> Result<Table, String> {
        let weights =
            Vec::from_iter(results.iter().map(|it| words_of(&it["weight"]).unwrap_or("1".to_owned())));
        let entries = results.iter().zip(&weights).zip(1..);
        let entries =
            entries.map(|((result, weight), line)| Weighted { text: self.result(result), weight, line });
        weights::table(entries.collect(), Unit::Row)
            .map_err(|Fault { line, why }| format!("row {line}: {why}"))
    }

    /// A result that is another table is a roll on that table.
    fn result(&mut self, result: &Json) -> String {
        self.leave_out_flags(result);
        let texts = TEXTS.iter().filter_map(|key| text_of(result, key));
        let mut texts = Vec::from_iter(texts.map(|html| markup::from_html(html, self.links)));
        texts.retain(|text| !text.is_empty());
        texts.dedup();
        let field = |keys: [&str; 2]| keys.iter().find_map(|key| text_of(result, key));
        let older = field(["documentCollection", "collection"])
            .map(|place| format!("{place}.{}", field(["documentId", "resultId"]).unwrap_or_default()));
        let uuid = text_of(result, "documentUuid").map(str::to_owned).or(older);
        if let Some(uuid) = uuid.filter(|_| result["type"] != 0 && result["type"] != "text") {
            let label = if texts.is_empty() { uuid.clone() } else { texts.remove(0) };
            texts.insert(0, self.links.mark(Link { replaces: Some(label.clone()), ..link(&uuid, &label) }));
        }
        texts.join(": ")
    }

    /// Gives `table` its plain dice, or else gives the roll in the shell's words.
    fn take_formula(&self, formula: &str, table: &mut Table) -> Result<Option<String>, String> {
        let mut pieces = formula.split('@');
        let mut roll = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            // Foundry rolls a table without an actor, so each attribute is 0.
            let rest = piece.trim_start_matches(|c: char| c.is_alphanumeric() || "._".contains(c));
            let attribute = excerpt(&piece[..piece.len() - rest.len()]);
            table.remarks.push(format!("`@{attribute}` in its formula is 0; add its value when you roll"));
            roll.extend(["0", rest]);
        }
        // What stands in square brackets only labels a die.
        let roll =
            String::from_iter(roll.split('[').map(|part| part.split_once(']').map_or(part, |it| it.1)));
        table.die = PlainDice::in_formula(&roll);
        if table.die.is_some() {
            return Ok(None);
        }
        let is_safe = roll.chars().all(|c| c.is_ascii_alphanumeric() || " {}(),+-*/<>=.%".contains(c));
        let roll = format!("foundry {}", roll.trim());
        match is_safe && (self.compiles)(&format!("define t table {roll}\n1: a\nend")) {
            true => Ok(Some(roll)),
            false => Err(format!("its formula `{}` cannot be rolled", excerpt(formula))),
        }
    }
}

/// Foundry draws every result whose range holds the roll, so results that overlap become one row.
fn joined_where_they_overlap(rows: &[Row]) -> Result<Vec<Row>, String> {
    let stretches = stretches(rows, MOST_DRAWN + 1);
    let bytes: usize = stretches.iter().flat_map(|it| &it.rows).map(|&row| rows[row].text.len()).sum();
    if bytes > crate::limits::FILE_BYTES || stretches.iter().any(|it| it.rows.len() > MOST_DRAWN) {
        return Err(format!(
            "its ranges overlap too much: over {MOST_DRAWN} results on a face, or 16 MiB in all"
        ));
    }
    let joined = stretches.iter().filter_map(|stretch| {
        let texts = stretch.rows.iter().map(|&row| rows[row].text.as_str()).filter(|text| !text.is_empty());
        let text = Vec::from_iter(texts).join("; ");
        Some(Row { faces: stretch.faces, text, line: rows[*stretch.rows.first()?].line })
    });
    Ok(joined.collect())
}
