//! One file: which reader it gets, and whether it is a file of tables at all.

use super::left_out::{self, Worded};
use super::links::{Links, unmarked};
use super::{Compiles, delimited, generator, markdown, plain_text, tree};
use crate::table::{Found, Table, Unit, line};

/// The files that may be plain lists, and the files of a folder that are read.
pub(super) const EXTENSIONS: [&str; 10] =
    ["md", "markdown", "mdx", "csv", "tsv", "txt", "json", "db", "yaml", "yml"];

pub(super) struct File<'a> {
    pub(super) path: &'a str,
    pub(super) contents: &'a str,
    pub(super) is_in_folder: bool,
}

pub(super) struct Read {
    /// Each has its die.
    pub(super) tables: Vec<Table>,
    /// A sentence on each part that is not read.
    pub(super) unread: Vec<String>,
}

/// Why a file gave no table.
pub(super) enum Refusal {
    /// Nothing in it looks like one.
    Nothing,
    /// The rest of a sentence that starts with the file's name.
    Because(String),
}

impl File<'_> {
    pub(super) fn read(&self, links: &mut Links, compiles: Compiles<'_>) -> Result<Read, Refusal> {
        let mut found = self.find(links, compiles).map_err(Refusal::Because)?;
        found.settle_lists();
        generator::check_placeholders(&mut found.tables).map_err(Refusal::Because)?;
        found.settle_dice();
        let Some(first) = found.tables.first() else { return Err(no_table(&found)) };
        let lines = match first.unit {
            Unit::Line => left_out::worded_lines(self.contents, &found),
            Unit::Row => Vec::new(),
        };
        self.refuse_other_document(&found, &lines)?;
        let unread = [found.unread_sentences(), left_out::report(&lines)].concat();
        Ok(Read { tables: found.tables, unread })
    }

    /// Tells the format by the contents first, since people save anything as `.txt`.
    fn find(&self, links: &mut Links, compiles: Compiles<'_>) -> Result<Found, String> {
        if self.contents.contains('\0') || self.contents.starts_with("%PDF") {
            return Err("is not text; save it as CSV, or copy its text into a file".to_owned());
        }
        let extension = &*extension(self.path);
        let is_markdown = matches!(extension, "md" | "markdown" | "mdx");
        // Text that is copied from a chat or a web page comes in a code fence.
        let unfenced =
            self.contents.lines().map(|line| if line.starts_with("```") && !is_markdown { "" } else { line });
        let contents = &Vec::from_iter(unfenced).join("\n");
        if extension == "json" || tree::starts_as_json(contents) {
            return tree::read_json(contents, links, compiles);
        }
        if matches!(extension, "yaml" | "yml") {
            return tree::read(tree::from_yaml(contents)?, links, compiles);
        }
        if is_markdown || markdown::has_table(contents) {
            let found = markdown::read(contents, links);
            let is_refused = !found.unread.is_empty() && markdown::has_table(contents);
            if !found.tables.is_empty() || !found.lists.is_empty() || is_refused || self.is_in_folder {
                return Ok(found);
            }
        }
        generator::check_text(contents)?;
        let mut found = Found::default();
        let is_sheet = matches!(extension, "csv" | "tsv");
        let lines = line::lines((1..).zip(contents.lines()));
        match delimited::records(contents, &lines, is_sheet) {
            Some(records) => delimited::read(records, is_sheet, &mut found),
            None => plain_text::read(lines, plain_text::Kind::of(is_sheet, is_markdown), &mut found),
        }
        Ok(found)
    }

    /// Refuses code, settings and prose, whose lines and lists only look like rows.
    fn refuse_other_document(&self, found: &Found, lines: &[Worded<'_>]) -> Result<(), Refusal> {
        if !is_known_kind(self.path) && found.tables.iter().any(Table::is_plain_list) {
            let cause = "names no die; if each of its lines is a row, save it as .txt";
            return Err(Refusal::Because(cause.to_owned()));
        }
        // Most notes of a vault have some list amid their prose.
        let may_have_prose = !(self.is_in_folder && found.is_markdown);
        let Some(sign) = found.other_contents(lines, may_have_prose) else { return Ok(()) };
        if self.is_in_folder {
            return Err(Refusal::Nothing);
        }
        let mark = match found.tables[0].unit {
            Unit::Line => "a title with its die, such as `# Loot (d6)`",
            Unit::Row => r#"a field beside it, such as `"dice": "d6"`"#,
        };
        Err(Refusal::Because(format!("names no die, and {sign}; to load a list from it, give that {mark}")))
    }
}

fn no_table(found: &Found) -> Refusal {
    // A file of single values, such as settings, has only `unread_keys`, and listing those would not help.
    let has_cause = !found.unread.is_empty() || !found.unread_parts.is_empty();
    match found.unread_sentences().first().filter(|_| has_cause) {
        Some(first) => Refusal::Because(format!("holds no table ({})", unmarked(first))),
        None => Refusal::Nothing,
    }
}

pub(super) fn is_known_kind(path: &str) -> bool {
    EXTENSIONS.contains(&&*extension(path))
}

fn extension(path: &str) -> String {
    path.rsplit_once('.').map_or_else(String::new, |(_, it)| it.to_ascii_lowercase())
}
