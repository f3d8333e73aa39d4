//! Files, and their paths as users type and read them.

mod access;
mod delimited;
mod journal;
pub(crate) mod json;
mod lock;
mod read;
mod write;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) use access::{CAMPAIGN_FILE, CAMPAIGNS_FOLDER, Files, backup_remark};
pub(crate) use delimited::{csv_cell, csv_records, is_total_label, marked_as_utf8};
pub(crate) use journal::Journal;
pub(crate) use lock::{Lock, lock};
pub(crate) use read::{decode, is_utf16};
#[cfg(feature = "cli")]
pub(crate) use read::{read_text, with_plain_newlines};
#[cfg(not(target_family = "wasm"))]
pub(crate) use write::replace;
#[cfg(feature = "cli")]
pub(crate) use write::write_text;
pub(crate) use write::{Disk, RealDisk, TemporaryFile, writable_mode};

/// The files that `roll` keeps in its home folder.
pub(crate) const STORE_FILE: &str = "environment.json";
pub(crate) const HISTORY_FILE: &str = "history.txt";
pub(crate) const LOG_FILE: &str = "log.jsonl";

/// Where a chain of symbolic links ends, whether or not anything is there.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// `path` with `suffix`, and if that is taken, also with `separator` and the first free number from 2.
pub(crate) fn unused_path(path: &Path, suffix: &str, separator: &str) -> PathBuf {
    let (mut candidate, mut number) = (with_suffix(path, suffix), 1_u64);
    while candidate.symlink_metadata().is_ok() {
        number += 1;
        candidate = with_suffix(path, &format!("{suffix}{separator}{number}"));
    }
    candidate
}

pub(crate) fn not_a_file() -> io::Error {
    io::Error::other("it is not a regular file")
}

/// A path as a user typed it, where `~/` is the home folder, as is `~\` on Windows.
pub(crate) fn typed_path(typed: &str) -> PathBuf {
    let in_home = |rest| Some(directories::BaseDirs::new()?.home_dir().join(rest));
    let rest = typed.strip_prefix('~').and_then(|rest| rest.strip_prefix(std::path::is_separator));
    rest.and_then(in_home).unwrap_or_else(|| typed.into())
}

/// A path for a message. An absurdly long one keeps its end.
pub(crate) fn shown(path: &Path) -> String {
    const LONGEST: usize = 300;
    let text = path.to_string_lossy();
    match text.char_indices().nth_back(LONGEST) {
        Some((start, _)) => format!("…{}", &text[start..]),
        None => text.into_owned(),
    }
}

/// The system's reason, without its error number.
pub(crate) fn cause(fault: &io::Error) -> String {
    let text = fault.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
