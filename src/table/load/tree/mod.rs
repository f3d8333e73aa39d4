//! JSON and YAML, which are read into one tree: Foundry's tables, Datasworn's oracles and plain lists.

pub(super) mod datasworn;
pub(super) mod foundry;
mod plain;

use serde_json::{Deserializer, Value as Json};

use super::links::Links;
use super::{Compiles, MOST_TABLES};
use crate::error::excerpt;
use crate::host::files::json;
use crate::table::dice::PlainDice;
use crate::table::faces::FaceRange;
use crate::table::{Found, Table, Unit};
use crate::value::Number;

/// A name is made from no more than so many of the titles above a table.
const MOST_TITLES: usize = 3;
const TITLES: [&str; 4] = ["name", "title", "caption", "Name"];
/// Keys that only hold things together, and say nothing of what a table is for.
const CONTAINERS: [&str; 13] = [
    "oracles",
    "collections",
    "contents",
    "tables",
    "categories",
    "table",
    "rows",
    "entries",
    "results",
    "items",
    "values",
    "options",
    "list",
];
/// Keys that tell about a file's lists.
const DESCRIPTIONS: [&str; 8] =
    ["description", "note", "comment", "source", "author", "credit", "license", "url"];
/// Keys by which a document of Foundry or Datasworn is known. Its plain lists are tags and authors, not tables.
const DOCUMENT_MARKS: [&str; 5] = ["_id", "$id", "_stats", "flags", "datasworn_version"];

/// Whether the text starts as a JSON object, or an array of objects or texts, does.
pub(super) fn starts_as_json(contents: &str) -> bool {
    let start = String::from_iter(contents.chars().filter(|c| !c.is_whitespace()).take(3));
    ["{\"", "[{\"", "[\""].iter().any(|opening| start.starts_with(opening))
}

/// Reads a file of JSON documents. Foundry's packs have one on each line.
pub(super) fn read_json(contents: &str, links: &mut Links, compiles: Compiles<'_>) -> Result<Found, String> {
    let contents = &json::strict(contents);
    let documents = Deserializer::from_str(contents).into_iter().collect::<Result<_, _>>();
    let documents =
        documents.map_err(|fault| format!("is not valid JSON: {}", json::explain(contents, &fault)))?;
    let mut found = read(documents, links, compiles)?;
    let why = || "this key is written twice, and only its last value is read".to_owned();
    found.unread_parts.extend(json::repeated_keys(contents).into_iter().map(|key| (key, why())));
    Ok(found)
}

/// The parser's own budget bounds how deep a file nests and how far its aliases expand.
#[cfg(not(target_family = "wasm"))]
pub(super) fn from_yaml(contents: &str) -> Result<Vec<Json>, String> {
    let options = serde_saphyr::options! {
        // Rows such as `Yes`, `No` and `007` are words.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: serde_saphyr::options::NonFiniteFloatPolicy::AsString,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_nodes: 1_000_000, max_events: 2_000_000, max_recorded_anchor_events: 100_000 },
    };
    serde_saphyr::from_multiple_with_options(contents, options).map_err(|fault| {
        if fault.budget_breach().is_some() {
            let line = fault.location().map_or(1, |place| place.line());
            return format!("cannot be read as YAML: it nests too deep, or grows too large, at line {line}");
        }
        let cause = fault.to_string();
        format!("cannot be read as YAML: {}", cause.lines().next().unwrap_or_default())
    })
}

/// The parser is left out of WebAssembly, where it would add 100 kB to the download.
#[cfg(target_family = "wasm")]
pub(super) fn from_yaml(_: &str) -> Result<Vec<Json>, String> {
    Err("is YAML, which the page cannot read; load it with `roll`, and import the export here".to_owned())
}

pub(super) fn read(documents: Vec<Json>, links: &mut Links, compiles: Compiles<'_>) -> Result<Found, String> {
    let mut walk = Walk { links, compiles, found: Found::default(), titles: Vec::new(), path: Vec::new() };
    for document in foundry::latest(documents) {
        if document.get("resultPattern").is_some() {
            return Err(
                "is in the language of Campaign Logger's generators (it has a `resultPattern`)".to_owned()
            );
        }
        walk.path = Vec::from_iter(text_of(&document, "_id").map(str::to_owned));
        walk.visit(&document, &Holder::NONE, false);
    }
    if walk.is_full() { Err("has more than 50,000 lists".to_owned()) } else { Ok(walk.found) }
}

struct Walk<'a> {
    links: &'a mut Links,
    compiles: Compiles<'a>,
    found: Found,
    /// The names, or else the keys, of what is being visited and all that holds it.
    titles: Vec<String>,
    /// The package's id and the keys from there, of which Datasworn makes its ids.
    path: Vec<String>,
}

/// The object of which a value is a field. Its other fields may give a table its die and its headers.
struct Holder<'a> {
    object: &'a Json,
    die: Option<PlainDice>,
}

impl Holder<'_> {
    /// For a whole document, or an element of an array.
    const NONE: Self = Self { object: &Json::Null, die: None };
}

impl Walk<'_> {
    fn is_full(&self) -> bool {
        self.found.tables.len() + self.found.unread_parts.len() > MOST_TABLES
    }

    fn visit(&mut self, json: &Json, holder: &Holder<'_>, is_in_document: bool) {
        match json {
            _ if self.is_full() => {}
            Json::Object(_) => self.object(json, holder, is_in_document),
            Json::Array(rows) if datasworn::are_rows(rows, is_in_document) => {
                let table = self.datasworn(rows, holder.object);
                self.add(table.map(|table| vec![table]));
            }
            Json::Array(parts)
                if is_in_document || parts.iter().any(|it| is_document(it) || holds_tables(it)) =>
            {
                parts.iter().for_each(|part| self.visit(part, &Holder::NONE, is_in_document));
            }
            Json::Array(rows) if !rows.is_empty() => {
                let tables = self.list(rows, holder);
                self.add(tables);
            }
            _ => {}
        }
    }

    fn object(&mut self, object: &Json, holder: &Holder<'_>, is_in_document: bool) {
        let is_in_document = is_in_document || is_document(object);
        let outer = self.titles.clone();
        if let Some(name) = TITLES.iter().find_map(|key| text_of(object, key)) {
            // Its name takes the place of its key.
            self.titles.pop_if(|key| Some(&*key) == self.path.last());
            self.titles.push(excerpt(name).into_owned());
        }
        if foundry::is_table(object) {
            let table = self.foundry(object);
            self.add(table.map(|table| vec![table]));
        } else if let Some(tables) = plain::keyed_by_faces(object, holder).filter(|_| !is_in_document) {
            self.add(tables);
        } else {
            let fields = || object.as_object().into_iter().flatten();
            let own = Holder { object, die: fields().find_map(|(key, value)| plain::die_named(key, value)) };
            for (key, value) in fields() {
                self.field(key, value, &own, is_in_document);
            }
        }
        self.titles = outer;
    }

    fn field(&mut self, key: &str, value: &Json, holder: &Holder<'_>, is_in_document: bool) {
        if plain::describes_table(key, value) {
            return;
        }
        if !value.is_array() && !value.is_object() {
            if !DESCRIPTIONS
                .contains(&key.to_lowercase().trim_start_matches(['_', '$']).trim_end_matches('s'))
            {
                self.found.other_data.push(excerpt(key).into_owned());
            }
            return self.leave_out(key, if is_in_document { &Json::Null } else { value });
        }
        let outer = self.titles.len();
        let key = excerpt(key).into_owned();
        self.titles.extend((!CONTAINERS.contains(&&*key.to_lowercase())).then(|| key.clone()));
        self.path.push(key);
        self.visit(value, holder, is_in_document);
        self.path.pop();
        self.titles.truncate(outer);
    }

    fn leave_out(&mut self, key: &str, value: &Json) {
        let is_empty = match value {
            Json::String(text) => text.trim().is_empty(),
            Json::Array(parts) => parts.is_empty(),
            Json::Object(fields) => fields.is_empty(),
            _ => value.is_null(),
        };
        // By custom, these are a program's own bookkeeping.
        if !is_empty && !key.starts_with(['_', '$']) && key != "id" {
            self.found.unread_keys.insert(excerpt(key).into_owned());
        }
    }

    /// Adds the tables that were read at this place, or says why there are none.
    fn add(&mut self, tables: Result<Vec<Table>, String>) {
        let titles = &self.titles[self.titles.len().saturating_sub(MOST_TITLES)..];
        match tables {
            Ok(tables) => {
                let placed =
                    tables.into_iter().map(|it| Table { titles: titles.to_vec(), unit: Unit::Row, ..it });
                self.found.tables.extend(placed);
            }
            Err(why) => self.found.unread_parts.push((titles.join("/"), why)),
        }
    }
}

fn is_document(json: &Json) -> bool {
    DOCUMENT_MARKS.iter().any(|key| json.get(key).is_some())
}

/// Whether an element of an array is a table or holds some, as opposed to being a row.
fn holds_tables(element: &Json) -> bool {
    let holds =
        |(key, value): (&String, &Json)| CONTAINERS.contains(&&*key.to_lowercase()) && value.is_array();
    let is_row = ["roll", "range", "min", "weight"]
        .iter()
        .any(|&key| !element[key].is_string() && !element[key].is_null());
    element.as_object().is_some_and(|fields| fields.iter().any(holds)) && !is_row
}

fn text_of<'a>(json: &'a Json, key: &str) -> Option<&'a str> {
    json[key].as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// A text, a number or a truth as it is written.
fn words_of(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.trim().to_owned()),
        Json::Number(_) | Json::Bool(_) => Some(json.to_string()),
        _ => None,
    }
}

fn faces_of(low: &Json, high: &Json) -> Option<FaceRange> {
    let face = |json: &Json| {
        let number = json.as_f64().or_else(|| Number::parse(json.as_str()?).map(Number::to_f64))?;
        Some(number as i32).filter(|&face| f64::from(face) == number)
    };
    Some(FaceRange { low: face(low)?.into(), high: face(high)?.into() })
        .filter(|faces| faces.low <= faces.high)
}
