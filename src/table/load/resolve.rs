//! Finds the table that each link leads to, and writes the link as a call of it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::links::{Key, Link, Links, Purpose, Times};
use crate::error::excerpt;
use crate::name::{Name, composed};
use crate::table::Table;
use crate::table::columns::Columns;

/// A table whose every row leads to more rolls than this is taken to have no end.
const MOST_ROLLS: u64 = 10_000;

/// A table that is being loaded.
pub(super) struct Named {
    pub(super) name: Name,
    /// Which of the files it is from.
    pub(super) file: usize,
    pub(super) table: Table,
}

/// Finds the table that a link leads to.
struct Index<'a> {
    /// Each file's path without its extension.
    paths: Vec<String>,
    files_by_stem: FxHashMap<String, Vec<usize>>,
    /// By a file, or by none for all files. The value is `None` if several tables share the key.
    tables: FxHashMap<(Option<usize>, &'a Key), Option<usize>>,
}

/// macOS may spell a file's `é` as two characters, and a link to it as one.
fn note_path(path: &str) -> String {
    let path = composed(path).to_lowercase().replace('\\', "/");
    format!("/{}", path.trim_start_matches(['.', '/']).trim_end_matches('/').trim_end_matches(".md"))
}

fn stem(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl<'a> Index<'a> {
    fn new(paths: &[String], tables: &'a [Named]) -> Self {
        let paths = Vec::from_iter(paths.iter().map(|path| note_path(path)));
        let mut index = Self { paths, files_by_stem: FxHashMap::default(), tables: FxHashMap::default() };
        for (file, path) in index.paths.iter().enumerate() {
            index.files_by_stem.entry(stem(path).to_owned()).or_default().push(file);
        }
        for (at, named) in tables.iter().enumerate() {
            for key in &named.table.keys {
                let is_global = matches!(key, Key::Id(_) | Key::Name(_));
                for file in [Some(named.file)].into_iter().chain(is_global.then_some(None)) {
                    let found = index.tables.entry((file, key)).or_insert(Some(at));
                    *found = found.filter(|&earlier| earlier == at);
                }
            }
        }
        index
    }

    /// The file that `note` names. Among notes of one name, the one beside the file `from` comes first.
    fn file(&self, note: &str, from: usize) -> Option<usize> {
        if note.is_empty() {
            return Some(from);
        }
        let (path, own) = (note_path(note), &self.paths[from]);
        let beside = format!("{}{path}", own.rsplit_once('/').map_or("", |(folder, _)| folder));
        let files = self.files_by_stem.get(stem(&path))?.iter().copied();
        let exact = files.clone().find(|&file| self.paths[file] == beside);
        // The link's path may start above the folder that is loaded, or below it.
        let fits = |&file: &usize| self.paths[file].ends_with(&path) || path.ends_with(&self.paths[file]);
        exact.or_else(|| files.filter(fits).min_by_key(|&file| self.paths[file].len()))
    }

    /// The table, and whether it was only found by taking the link's note for the file that it is in.
    fn target(&self, link: &Link, own: usize, from: usize) -> Option<(usize, bool)> {
        let file = self.file(&link.note, from);
        let find = |file, key| self.tables.get(&(file, key)).copied().flatten();
        link.keys.iter().find_map(|key| match (key, file) {
            (Key::Own, _) => Some((own, false)),
            // A note that was renamed still calls itself by its old name.
            (Key::Block(_), None) => Some((find(Some(from), key)?, true)),
            (Key::Heading(_) | Key::Note, None) => None,
            (_, file) => Some((find(file, key).or_else(|| find(None, key))?, false)),
        })
    }
}

/// What became of the links, besides the remarks that are added to their tables.
#[derive(Default)]
pub(super) struct Report {
    /// The links that were left as words and may be no loss, as they are written.
    pub(super) to_pages: Vec<String>,
    /// The notes that were taken for the file that names them.
    pub(super) renamed: Vec<String>,
}

/// Turns the text of every row into what a `define` holds: words that cannot run, and calls of these tables.
pub(super) fn resolve(links: &Links, paths: &[String], tables: &mut [Named]) -> Report {
    let mut report = Report::default();
    let index = Index::new(paths, tables);
    let targets = Vec::from_iter(tables.iter().enumerate().map(|(own, named)| {
        let mut target = |link: &Link| {
            let (target, is_renamed) = index.target(link, own, named.file)?;
            report.renamed.extend(is_renamed.then(|| link.note.clone()));
            // "See this table" in one of its own rows asks for no roll.
            Some(target).filter(|&target| target != own || link.purpose == Purpose::Roll)
        };
        let rows = named.table.rows.iter();
        Vec::from_iter(
            rows.map(|row| Vec::from_iter(links.split(&row.text).filter_map(|it| it.1).map(&mut target))),
        )
    }));
    let ends = can_end(&targets);
    let names = Vec::from_iter(tables.iter().map(|named| named.name.clone()));
    let mut columns = FxHashMap::default();
    for (named, targets) in tables.iter().zip(&targets) {
        let own = named.table.rows.iter().flat_map(|row| links.split(&row.text).filter_map(|it| it.1));
        for (link, target) in own.zip(targets.iter().flatten()) {
            if let (Some(_), Some(target)) = (&link.column, *target) {
                columns.entry(target).or_insert_with(|| Columns::of(&tables[target].table.rows));
            }
        }
    }
    for (own, (Named { table, .. }, targets)) in tables.iter_mut().zip(targets).enumerate() {
        for (row, targets) in table.rows.iter_mut().zip(targets) {
            let (mut text, mut targets) = (String::new(), targets.into_iter());
            for (words, link) in links.split(&row.text) {
                text.push_str(&escaped(words));
                let Some(link) = link else { continue };
                let call = match targets.next().flatten() {
                    None if link.keys.is_empty() => Err("is more than plain dice or a table"),
                    None => Err("leads to no table that was loaded"),
                    Some(target) if !ends[own] && !ends[target] => {
                        Err("leads into a circle of links with no way out, or to over 10,000 rolls")
                    }
                    Some(target) => link.call(&names[target], columns.get(&target)),
                };
                match (call, &link.replaces) {
                    (Ok(call), Some(_)) => text.push_str(&call),
                    (Ok(call), None) => _ = write!(text, " ({call})"),
                    (Err(why), words) => {
                        text.push_str(&escaped(words.as_deref().unwrap_or_default()));
                        let (unit, line, written) = (table.unit, row.line, excerpt(&link.written));
                        match link.purpose {
                            Purpose::Page if ends[own] => report.to_pages.push(written.into_owned()),
                            Purpose::Document if ends[own] => {}
                            _ => table
                                .remarks
                                .push(format!("{unit} {line}: `{written}` {why}, and is not rolled")),
                        }
                    }
                }
            }
            row.text = Vec::from_iter(text.split(' ').filter(|word| !word.is_empty())).join(" ");
        }
    }
    report
}

/// Words on one line, in which nothing can run.
fn escaped(words: &str) -> String {
    words.replace(|c: char| c.is_whitespace() || c.is_control(), " ").replace('{', "\\{")
}

impl Link {
    /// Nothing of the file's own text goes into the call: only a name, numbers and plain dice.
    fn call(&self, name: &Name, columns: Option<&Columns>) -> Result<String, &'static str> {
        let mut call = format!(".{name}");
        if let Some(die) = &self.die {
            _ = write!(call, "({die})");
        }
        if let Some((column, columns)) = self.column.as_ref().zip(columns).filter(|(_, it)| it.len() > 1) {
            let at = columns.position(column).ok_or("names a column that its table does not have")?;
            _ = write!(call, "[{}]", at + 1);
        }
        Ok(match &self.times {
            Times::Once => format!("{{{{{call}}}}}"),
            Times::Different(count) if self.die.is_none() => format!("{{{{draw {count} {call}}}}}"),
            Times::Different(count) => format!("{{{{{count}#{call}}}}}"),
            Times::Repeated(count) => format!("{{{{({count})#{call}}}}}"),
        })
    }
}

/// For each table, whether a roll on it can end within [`MOST_ROLLS`]. This is Dijkstra's search for the fewest
/// rolls that each table needs. `targets` has the table that each link of each row of each table leads to.
fn can_end(targets: &[Vec<Vec<Option<usize>>>]) -> Vec<bool> {
    struct Waiting {
        table: usize,
        /// How many of the row's links lead to tables whose fewest rolls are not yet known.
        links: usize,
        rolls: u64,
    }
    let mut rows = Vec::new();
    let mut rows_linking_to = vec![Vec::new(); targets.len()];
    let mut known = BinaryHeap::new();
    for (table, own) in targets.iter().enumerate() {
        let mut has_plain_row = false;
        for row in own {
            row.iter().flatten().for_each(|&target| rows_linking_to[target].push(rows.len()));
            match row.iter().flatten().count() {
                0 => has_plain_row = true,
                links => rows.push(Waiting { table, links, rolls: 1 }),
            }
        }
        known.extend(has_plain_row.then_some(Reverse((1, table))));
    }
    let mut ends = vec![false; targets.len()];
    while let Some(Reverse((rolls @ ..=MOST_ROLLS, table))) = known.pop() {
        ends[table] = true;
        for at in std::mem::take(&mut rows_linking_to[table]) {
            let row = &mut rows[at];
            (row.links, row.rolls) = (row.links - 1, row.rolls + rolls);
            known.extend((row.links == 0).then_some(Reverse((row.rolls, row.table))));
        }
    }
    ends
}
