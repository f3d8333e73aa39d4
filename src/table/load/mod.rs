//! `table load`: finds the tables in some files, names them, and links them to each other.
//!
//! `file` picks the reader: `markdown`, `tree`, `delimited` or `plain_text`. Whatever has cells goes on through
//! `records` and `layout` to a `grid`, in which `numbered` or `unnumbered` finds the rows. Then `settle` decides
//! what is loaded, `left_out` reports the rest, and `resolve` turns links into calls.

mod delimited;
mod file;
mod generator;
mod grid;
mod layout;
mod left_out;
mod links;
mod markdown;
mod markup;
mod names;
mod numbered;
mod obsidian;
mod pasted;
mod plain_text;
mod records;
mod resolve;
mod roll_column;
mod settle;
mod tags;
#[cfg(test)]
mod tests;
mod tree;
mod unnumbered;

use self::file::{EXTENSIONS, File, Read, Refusal, is_known_kind};
pub(super) use self::links::Key;
use self::links::Links;
pub(super) use self::pasted::pasted_grid;
use self::resolve::{Named, resolve};
pub(super) use self::tree::foundry::Rules as FoundryRules;
use super::definition::source_of;
use super::{Numbering, Table, Unit, capped_report};
use crate::error::{Code, Error, Result, counted, excerpt};
use crate::limits;
use crate::name::Name;

/// Each line and each value takes far more memory than its text, so their number has a limit of its own.
const MOST_PARTS: usize = 3_000_000;
const MOST_TABLES: usize = 50_000;
const MOST_FOLDER_BYTES: usize = 4 * limits::FILE_BYTES;

/// Whether the shell accepts a `define` statement.
pub(crate) type Compiles<'a> = &'a dyn Fn(&str) -> bool;

pub(crate) struct Loaded {
    pub(crate) tables: Vec<LoadedTable>,
    /// A sentence on each part of the files that could not be read.
    pub(crate) unread: Vec<String>,
    /// Sentences on the links of all the tables.
    pub(crate) remarks: Vec<String>,
}

pub(crate) struct LoadedTable {
    pub(crate) name: Name,
    /// Its `define` statement.
    pub(crate) source: String,
    /// Its die and its size.
    pub(crate) summary: String,
    /// A sentence on each doubt, gap and overlap, by the file's lines.
    pub(crate) faults: Vec<String>,
}

/// Gathers the tables of one file, or of all the files of a folder.
pub(crate) struct Loader<'a> {
    names: names::Names,
    compiles: Compiles<'a>,
    links: Links,
    /// The path of each file that has tables.
    paths: Vec<String>,
    tables: Vec<Named>,
    unread: Vec<String>,
    /// The files of a folder that hold no table.
    passed_over: Vec<String>,
    bytes: usize,
    parts: usize,
}

impl<'a> Loader<'a> {
    /// The tables will be called `name`, or go below that name if there are several.
    pub(crate) fn new(name: &Name, compiles: Compiles<'a>) -> Self {
        Self {
            names: names::Names::below(name),
            compiles,
            links: Links::default(),
            paths: Vec::new(),
            tables: Vec::new(),
            unread: Vec::new(),
            passed_over: Vec::new(),
            bytes: 0,
            parts: 0,
        }
    }

    /// Loads one file, which has to hold a table.
    pub(crate) fn file(mut self, path: &str, contents: &str) -> Result<Loaded> {
        self.count(contents)?;
        let Read { tables, unread } = self.tables_in(path, contents, false).map_err(|refusal| match refusal {
            Refusal::Because(cause) => Error::new(Code::File, format!("{} {cause}", excerpt(path))),
            Refusal::Nothing => Error::new(Code::File, format!("{} holds no table", excerpt(path)))
                .with_help("a table has a row a line, such as `1-3 Rain`, or a column of such faces; in JSON or YAML it is a list"),
        })?;
        let names = self.names.of_file(&tables);
        self.add(path, names, tables)?;
        self.unread = unread;
        self.finish()
    }

    /// Adds a file of a folder, by its path from there. `read` is called only if it is of a kind that may hold tables.
    pub(crate) fn add_from_folder(
        &mut self,
        path: &str,
        read: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        if !is_known_kind(path) {
            self.passed_over.push(path.to_owned());
            return Ok(());
        }
        let contents = match read() {
            Ok(contents) => contents,
            Err(error) => {
                self.report(error.message().to_owned());
                return Ok(());
            }
        };
        self.count(&contents)?;
        match self.tables_in(path, &contents, true) {
            Ok(Read { tables, unread }) => {
                let names = self.names.in_folder(path, &tables);
                self.add(path, names, tables)?;
                self.unread.extend(unread.into_iter().map(|sentence| format!("{path}, {sentence}")));
            }
            Err(Refusal::Because(cause)) => self.report(format!("{path} {cause}")),
            Err(Refusal::Nothing) => self.passed_over.push(path.to_owned()),
        }
        Ok(())
    }

    /// Names something in a folder that cannot be read.
    pub(crate) fn report(&mut self, sentence: String) {
        self.unread.push(sentence);
    }

    pub(crate) fn finish_folder(mut self, folder: &str) -> Result<Loaded> {
        if self.tables.is_empty() {
            let cause = self.unread.first().map_or_else(String::new, |first| format!(" ({first})"));
            return Err(Error::new(
                Code::File,
                format!("the folder {} holds no table{cause}", excerpt(folder)),
            )
            .with_help(format!("its files are read if they end in {}", EXTENSIONS.join(", "))));
        }
        self.unread = capped_report(std::mem::take(&mut self.unread));
        if !self.passed_over.is_empty() {
            self.unread.push(format!("files with no table: {}", some_of(&self.passed_over)));
        }
        self.finish()
    }

    fn count(&mut self, contents: &str) -> Result<()> {
        self.bytes += contents.len();
        self.parts += contents.bytes().filter(|byte| b"\n,;|\t[".contains(byte)).count();
        match (self.bytes > MOST_FOLDER_BYTES, self.parts > MOST_PARTS) {
            (true, _) => Err(too_much("64 MiB of text")),
            (_, true) => Err(too_much("3,000,000 lines and cells")),
            _ => Ok(()),
        }
    }

    fn add(&mut self, path: &str, names: Vec<Name>, tables: Vec<Table>) -> Result<()> {
        let file = self.paths.len();
        self.paths.push(path.to_owned());
        self.tables.extend(names.into_iter().zip(tables).map(|(name, table)| Named { name, file, table }));
        if self.tables.len() > MOST_TABLES { Err(too_much("50,000 tables")) } else { Ok(()) }
    }

    fn tables_in(&mut self, path: &str, contents: &str, is_in_folder: bool) -> Result<Read, Refusal> {
        File { path, contents, is_in_folder }.read(&mut self.links, self.compiles)
    }

    fn finish(mut self) -> Result<Loaded> {
        let mut report = resolve(&self.links, &self.paths, &mut self.tables);
        let mut bytes = 0;
        let tables = self.tables.into_iter().map(|Named { name, table, .. }| {
            let table = written_out(name, table);
            bytes += table.source.len();
            limits::check_file("the text of these tables", bytes).map(|()| table)
        });
        let tables = tables.collect::<Result<_>>()?;
        let mut remarks = Vec::new();
        for (written, what) in [
            (
                &mut report.renamed,
                "Links to these notes, which were not loaded, are taken for links within their own file",
            ),
            (&mut report.to_pages, "Links that lead to no table, and leave their words"),
        ] {
            written.sort();
            written.dedup();
            remarks.extend((!written.is_empty()).then(|| format!("{what}: {}", some_of(written))));
        }
        Ok(Loaded { tables, unread: self.unread.iter().map(|it| links::unmarked(it)).collect(), remarks })
    }
}

fn written_out(name: Name, mut table: Table) -> LoadedTable {
    let roll = table.formula().cloned().or(table.die.as_ref().map(|die| die.to_string())).unwrap_or_default();
    let origin = match table.numbering {
        Numbering::Weights => " (from its weights)",
        _ if table.is_die_inferred => " (inferred)",
        _ => "",
    };
    let mut summary = format!("{roll}{origin}, {}", counted(table.rows.len(), "row"));
    // Nothing marks a plain list as a table, so its start is shown for the user to judge.
    if table.is_plain_list() {
        summary += &format!(", a plain list from `{}` on", excerpt(&table.rows[0].text));
        if table.unit == Unit::Line && table.titles.is_empty() && table.other_lines.is_empty() {
            summary += " (`#` marks a title)";
        }
    }
    if let Some(rules) = table.foundry.clone() {
        rules.apply(&name, &mut table);
    }
    let faults = capped_report(table.report()).into_iter().chain(table.out_of_reach());
    let faults = faults.map(|fault| links::unmarked(&fault)).collect();
    LoadedTable { source: source_of(&name, &roll, &table.rows), name, summary, faults }
}

/// The first few of these, quoted.
fn some_of(texts: &[String]) -> String {
    const MOST: usize = 3;
    let quoted =
        Vec::from_iter(texts.iter().take(MOST).map(|text| format!("`{}`", excerpt(text)))).join(", ");
    if texts.len() > MOST { format!("{quoted} and {} more", texts.len() - MOST) } else { quoted }
}

fn too_much(what: &str) -> Error {
    Error::new(Code::Limit, format!("there is more than {what} to load")).with_help("load a part at a time")
}
