//! `table load`.

use super::name_in;
use crate::error::{Code, Error, Result};
use crate::host::files::{cause, shown, typed_path};
use crate::ir::{Definition, Reading, Word};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::session::stage::Stage;
use crate::table::{Loaded, Loader};

/// Past so many, a table is listed only if there is something to say of it, and past twice as many, none is.
const MOST_LISTED: usize = 200;

impl Stage<'_> {
    pub(super) fn table(&mut self, words: &[Word], site: &Site<'_>) -> Result<Styled> {
        let blame = |word: &Word, error: Error| site.blame(word.span, error);
        let (name, path) = match words {
            [verb, name, path] if verb.text.eq_ignore_ascii_case("load") => (name, path),
            _ => {
                return Err(Error::new(Code::Arguments, "the form is `table load NAME FILE`").with_help(
                    "put a path with spaces in double quotes; `define NAME table` starts a table that you type",
                ));
            }
        };
        let name = name_in(name).map_err(|error| blame(name, error))?;
        self.scope.allow_files("table load")?;
        let Loaded { tables, unread, remarks } =
            self.load(&name, &path.text).map_err(|error| blame(path, error))?;
        let width = tables.iter().map(|table| table.name.key().chars().count().min(40)).max().unwrap_or(0);
        let mut said = Styled::default();
        let (mut listed, mut unlisted) = (0, Unlisted::default());
        for table in tables {
            let definition = Definition { name: table.name, source: table.source, reading: Reading::Each };
            let is_replaced = self.scope.define(&definition)?;
            if listed >= if table.faults.is_empty() { MOST_LISTED } else { 2 * MOST_LISTED } {
                unlisted.tables += 1;
                unlisted.replaced += usize::from(is_replaced);
                unlisted.faulty += usize::from(!table.faults.is_empty());
                continue;
            }
            listed += 1;
            said.new_line()
                .push(Role::Name, format_args!(".{:width$}", definition.name.to_string()))
                .plain(if is_replaced { "  replaced, " } else { "  " })
                .plain(table.summary);
            for fault in table.faults {
                said.plain("\n  ").push(Role::Failure, fault);
            }
        }
        if let Unlisted { tables: tables @ 1.., replaced, faulty } = unlisted {
            said.new_line().plain(format_args!(
                "and {tables} more tables ({replaced} replaced, {faulty} with remarks); `list {name}` shows them"
            ));
        }
        for sentence in unread {
            said.new_line().plain("Not read: ").push(Role::Text, sentence);
        }
        for sentence in remarks {
            said.new_line().push(Role::Text, sentence);
        }
        Ok(said)
    }

    /// The tables of the file or the folder at a path as the user typed it.
    fn load(&self, name: &Name, typed: &str) -> Result<Loaded> {
        let files = self.scope.files("table load")?;
        let compiles = |source: &str| {
            let (name, source) = (name.clone(), source.to_owned());
            self.scope.compile(Definition { name, source, reading: Reading::Each }).is_ok()
        };
        let mut loader = Loader::new(name, &compiles);
        let folder = typed_path(typed);
        let Some(paths) = files.host().files_in(&folder) else {
            return loader.file(typed, &files.read(typed)?);
        };
        let mut budget = self.scope.budget();
        for path in paths {
            budget.look()?;
            match path {
                Ok(path) => {
                    let within = shown(path.strip_prefix(&folder).unwrap_or(&path));
                    loader.add_from_folder(&within, || files.read(&path.to_string_lossy()))?;
                }
                Err(fault) => loader.report(cause(&fault)),
            }
        }
        loader.finish_folder(typed)
    }
}

#[derive(Default)]
struct Unlisted {
    tables: usize,
    replaced: usize,
    faulty: usize,
}
