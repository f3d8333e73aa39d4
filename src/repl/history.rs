//! The statements typed at the terminal, kept across restarts in rustyline's own file format.

use std::io;
use std::path::Path;

use crate::host::files::{self, HISTORY_FILE, Journal};

const HEADER: &str = "#V2\n";
const FILE_BYTES: u64 = 1 << 20;
/// A longer statement is recalled only until the shell ends, so that it cannot push out all the others.
const ENTRY_BYTES: usize = 64 << 10;

/// History is a convenience: where it cannot be read or written, the shell says so once and goes on.
pub(super) struct HistoryFile {
    journal: Journal,
    has_failed: bool,
}

impl HistoryFile {
    pub(super) fn within(home: &Path) -> Self {
        let journal = Journal { path: home.join(HISTORY_FILE), most_bytes: FILE_BYTES, keeps: |_| false };
        Self { journal, has_failed: false }
    }

    /// Oldest first, and a note if they cannot be read.
    pub(super) fn entries(&mut self) -> (Vec<String>, Option<String>) {
        match self.journal.read() {
            Ok(texts) => {
                let lines = texts.iter().flat_map(|(_, text)| text.lines());
                (lines.filter(|&line| line != HEADER.trim_end()).map(unescape).collect(), None)
            }
            Err(fault) => (Vec::new(), self.failure("read", &fault)),
        }
    }

    /// Writes at once, so that neither a kill nor another shell loses the entry. Gives a note if it cannot.
    pub(super) fn add(&mut self, statement: &str) -> Option<String> {
        if statement.len() > ENTRY_BYTES {
            return Some(
                "this statement is over 64 KiB, so the history keeps it only until the shell ends".to_owned(),
            );
        }
        let fault =
            self.journal.append(HEADER, &statement.replace('\\', r"\\").replace('\n', r"\n")).err()?;
        self.failure("write", &fault)
    }

    fn failure(&mut self, action: &str, fault: &io::Error) -> Option<String> {
        let (path, cause) = (files::shown(&self.journal.path), files::cause(fault));
        let is_first = !std::mem::replace(&mut self.has_failed, true);
        is_first.then(|| format!("cannot {action} the history {path}: {cause}"))
    }
}

fn unescape(line: &str) -> String {
    line.split(r"\\").map(|part| part.replace(r"\n", "\n")).collect::<Vec<_>>().join("\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn newlines_and_backslashes_come_back_as_they_were() {
        let home = tempfile::tempdir().unwrap();
        let (mut history, statement) = (HistoryFile::within(home.path()), "do\n\"a\\nb\\\\\"\\\nend");
        assert_eq!(history.add(statement), None);
        assert_eq!(history.entries().0, [statement]);
    }

    #[test]
    fn a_statement_that_is_left_out_gets_a_note() {
        let home = tempfile::tempdir().unwrap();
        let mut history = HistoryFile::within(home.path());
        assert_eq!(history.add(&"1".repeat(ENTRY_BYTES)), None);
        assert!(history.add(&"1".repeat(ENTRY_BYTES + 1)).unwrap().contains("64 KiB"));
        assert_eq!(history.entries().0.len(), 1);
    }

    #[test]
    fn a_file_that_cannot_be_written_gets_one_note() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join(HISTORY_FILE)).unwrap();
        let mut history = HistoryFile::within(home.path());
        assert!(history.add("1").unwrap().starts_with("cannot write the history"));
        assert_eq!(history.add("2"), None);
    }
}
