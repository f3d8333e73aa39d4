//! The log of rolls: one JSON object a line, in a file beside the store.

use std::collections::VecDeque;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};
use crate::host::files::{self, Journal, LOG_FILE};

const FILE_BYTES: u64 = 16 << 20;
/// How many entries a session without a home folder keeps.
const ENTRIES_IN_MEMORY: usize = 10_000;
/// The most characters that are kept of a statement, or of its working.
const LONGEST: usize = 100_000;
/// The `statement` of an entry that is a note.
const NOTE: &str = "note";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// As `2031-05-17 20:45:09`, or empty if the host has no calendar.
    pub(crate) time: String,
    pub(crate) statement: String,
    pub(crate) working: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) comment: Option<String>,
}

impl Entry {
    pub(crate) fn new(time: String, statement: &str, working: &str, comment: Option<&str>) -> Self {
        let statement = shortened(before_comment(statement, comment).unwrap_or(statement));
        let bare = before_comment(working, comment);
        // A comment that stays beside an earlier line must not be listed after the last one too.
        let comment = comment.filter(|it| bare.is_some() || !working.contains(&format!(" # {it}\n")));
        Self { time, statement, working: shortened(bare.unwrap_or(working)), comment: comment.map(shortened) }
    }

    /// What `note` writes. It is never shortened, and never dropped.
    pub(crate) fn note(time: String, text: String) -> Self {
        Self { time, statement: NOTE.to_owned(), working: text, comment: None }
    }

    /// Whether each of `words`, which are in lower case, occurs in it.
    pub(crate) fn holds(&self, words: &[String]) -> bool {
        let Self { time, statement, working, comment } = self;
        let all = format!("{time}\n{statement}\n{working}\n{}", comment.as_deref().unwrap_or_default());
        let all = all.to_lowercase();
        words.iter().all(|word| all.contains(word))
    }
}

/// `text` without the `# comment` that it ends in, if it does.
fn before_comment<'a>(text: &'a str, comment: Option<&str>) -> Option<&'a str> {
    let before = text.trim_end().strip_suffix(comment?)?.trim_end().strip_suffix('#')?;
    before.strip_suffix(char::is_whitespace).map(str::trim_end)
}

fn shortened(text: &str) -> String {
    shortened_to(LONGEST, text)
}

/// A text of more than `longest` characters loses its middle, since the result stands at the end.
pub(crate) fn shortened_to(longest: usize, text: &str) -> String {
    if text.chars().nth(longest).is_none() {
        return text.to_owned();
    }
    let offsets = || text.char_indices().map(|(offset, _)| offset);
    let start = offsets().nth(longest * 3 / 4).unwrap_or_default();
    let end = offsets().rev().take(longest / 4).last().unwrap_or(text.len());
    format!("{} … {}", &text[..start], &text[end..])
}

#[derive(Clone, Debug)]
pub(crate) enum Log {
    File(Journal),
    Memory(VecDeque<Entry>),
}

impl Default for Log {
    fn default() -> Self {
        Self::Memory(VecDeque::new())
    }
}

impl Log {
    pub(crate) fn within(home: &Path) -> Self {
        let is_note = |line: &str| serde_json::from_str(line).is_ok_and(|it: Entry| it.statement == NOTE);
        Self::File(Journal { path: home.join(LOG_FILE), most_bytes: FILE_BYTES, keeps: is_note })
    }

    pub(crate) fn add(&mut self, entry: Entry) -> Result<()> {
        match self {
            Self::File(journal) => serde_json::to_string(&entry)
                .map_err(std::io::Error::from)
                .and_then(|line| journal.append("", &line))
                .map_err(|fault| failure("write", journal, &fault)),
            Self::Memory(entries) => {
                entries.push_back(entry);
                if entries.len() > ENTRIES_IN_MEMORY
                    && let Some(oldest) = entries.iter().position(|it| it.statement != NOTE)
                {
                    entries.remove(oldest);
                }
                Ok(())
            }
        }
    }

    /// The latest `count` entries that hold all of `words`, oldest first, and a sentence on any damaged
    /// lines that were passed over on the way to them.
    pub(crate) fn latest(&self, count: usize, words: &[String]) -> Result<(Vec<Entry>, Option<String>)> {
        let is_wanted = |entry: &Entry| words.is_empty() || entry.holds(words);
        let mut damaged = Vec::new();
        let mut found: Vec<_> = match self {
            Self::File(journal) => {
                let texts = journal.read().map_err(|fault| failure("read", journal, &fault))?;
                let lines = texts.iter().rev().flat_map(|(path, text)| {
                    let numbers = (1..=text.lines().count()).rev();
                    text.lines().rev().zip(numbers).map(move |(line, number)| (path, number, line))
                });
                let entries =
                    lines.filter(|(.., line)| !line.trim().is_empty()).filter_map(|(path, number, line)| {
                        serde_json::from_str(line).inspect_err(|_| damaged.push((path.clone(), number))).ok()
                    });
                entries.filter(is_wanted).take(count).collect()
            }
            Self::Memory(entries) => {
                entries.iter().rev().filter(|it| is_wanted(it)).take(count).cloned().collect()
            }
        };
        found.reverse();
        let damage = damaged.pop().map(|(path, number)| {
            let more =
                if damaged.is_empty() { String::new() } else { format!(", and {} more", damaged.len()) };
            format!("Not read: line {number} of {} is damaged{more}", files::shown(&path))
        });
        Ok((found, damage))
    }
}

fn failure(action: &str, journal: &Journal, fault: &std::io::Error) -> Error {
    let (path, cause) = (files::shown(&journal.path), files::cause(fault));
    Error::new(Code::File, format!("cannot {action} the log {path}: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_log_in_memory_drops_rolls_and_keeps_notes() {
        let mut log = Log::default();
        log.add(Entry::note(String::new(), "the door".to_owned())).unwrap();
        (0..ENTRIES_IN_MEMORY).for_each(|_| log.add(Entry::new(String::new(), "1d6", "[4]", None)).unwrap());
        let (entries, _) = log.latest(usize::MAX, &[]).unwrap();
        assert_eq!((entries.len(), entries[0].working.as_str()), (ENTRIES_IN_MEMORY, "the door"));
    }

    #[test]
    fn a_text_is_shortened_by_characters_and_not_by_bytes() {
        assert_eq!(shortened_to(8, "abcdefghij"), "abcdef … ij");
        assert_eq!(shortened_to(8, "абвгдежзик"), "абвгде … ик");
    }
}
