//! The latest changes to the store, kept beside it so that `undo` can go on into earlier runs.
//!
//! The file has one JSON object a line, and is written only under the store's lock. A change is added
//! before the store is written, and marked as undone after. A kill in between therefore leaves a change
//! that the store does not show, which `undo` passes over.

use std::fs::{self, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Written;
use crate::error::{Code, Error, Result};
use crate::host::files::{self, Disk, TemporaryFile};

pub(super) const SUFFIX: &str = ".undo";
/// What stays when the file is trimmed, which happens once it holds twice as much.
const KEPT_STEPS: usize = 1_000;
const KEPT_BYTES: usize = 16 << 20;
/// The lines are counted again each time that the file has grown by this much.
const COUNTED_EVERY: u64 = 128 << 10;

/// Tells the steps of all shells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct StepId(u64);

impl StepId {
    pub(crate) fn new() -> Self {
        // The standard hasher's keys are random for each process, and differ at each call.
        Self(RandomState::new().hash_one(()))
    }
}

/// What one `undo` takes back in the store: the writes of a statement, or of a whole script.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) id: StepId,
    /// The start of the statement, and when it ran.
    pub(crate) statement: String,
    pub(crate) time: String,
    pub(crate) writes: Vec<Written>,
}

impl Step {
    /// The parts of a script as one step, with one write for each entry from its first state to its last.
    pub(crate) fn joining(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let (mut joined, mut writes) = (None, IndexMap::<_, Written>::new());
        for mut part in parts {
            for written in std::mem::take(&mut part.writes) {
                let key = (written.section, written.key.clone());
                match writes.get_mut(&key) {
                    Some(earlier) if earlier.after == written.before => earlier.after = written.after,
                    // If another shell wrote in between, only what came after that can be taken back.
                    _ => _ = writes.insert(key, written),
                }
            }
            joined.get_or_insert(part);
        }
        joined.map(|step| Self { writes: writes.into_values().collect(), ..step })
    }
}

/// As much of a line as says which step it is about.
#[derive(Serialize, Deserialize)]
struct Heading {
    id: StepId,
    #[serde(default)]
    undone: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct UndoFile {
    /// The store's own path, which may be a link.
    pub(super) store: PathBuf,
}

impl UndoFile {
    fn path(&self) -> io::Result<PathBuf> {
        Ok(files::with_suffix(&files::follow_links(&self.store)?, SUFFIX))
    }

    /// The latest step that has not been undone and is not one of `passed`.
    pub(crate) fn latest(&self, passed: &[StepId]) -> Result<Option<Step>> {
        let text = self.read().map_err(|fault| {
            let path = files::with_suffix(&self.store, SUFFIX);
            Error::new(Code::Store, format!("cannot read {}: {}", files::shown(&path), files::cause(&fault)))
        })?;
        let mut steps = lines_by_step(&text).into_iter().rev().filter(|(id, _)| !passed.contains(id));
        Ok(steps.find_map(|(_, lines)| joined(&lines)))
    }

    fn read(&self) -> io::Result<String> {
        match fs::read(self.path()?) {
            Err(fault) if fault.kind() == ErrorKind::NotFound => Ok(String::new()),
            read => Ok(String::from_utf8_lossy(&read?).into_owned()),
        }
    }

    pub(super) fn mark_undone(&self, ids: &[StepId], disk: &dyn Disk) -> io::Result<()> {
        let marks = Vec::from_iter(ids.iter().map(|&id| Heading { id, undone: true }));
        self.append(&marks, disk, &None).map(|added| _ = added.keep())
    }

    /// Adds lines, safely on disk. They are taken out again unless the result is [kept](Added::keep).
    pub(super) fn append(
        &self,
        lines: &[impl Serialize],
        disk: &dyn Disk,
        mode: &Option<Permissions>,
    ) -> io::Result<Added> {
        let lines = lines.iter().map(serde_json::to_string).collect::<serde_json::Result<Vec<_>>>()?;
        let file = File::options().write(true).create(true).truncate(false).open(self.path()?)?;
        let found = file.metadata()?;
        // It holds what the store held, so it is as private as the store.
        if let Some(mode) = mode.clone().filter(|mode| *mode != found.permissions()) {
            file.set_permissions(mode)?;
        }
        let mut added = Added { file, length_before: found.len(), is_kept: false };
        io::Seek::seek(&mut added.file, io::SeekFrom::End(0))?;
        // Each line starts afresh, so that one that a kill has torn harms no other.
        disk.write(&mut added.file, format!("\n{}", lines.join("\n")).as_bytes())?;
        disk.sync(&added.file)?;
        Ok(added)
    }

    /// Drops the oldest steps, if the file holds twice what is kept. The latest step always stays.
    pub(super) fn trim(&self, disk: &dyn Disk) -> io::Result<()> {
        let text = self.read()?;
        if text.len() <= 2 * KEPT_BYTES && text.lines().count() <= 2 * KEPT_STEPS {
            return Ok(());
        }
        let (mut kept, mut bytes) = (Vec::new(), 0);
        for lines in lines_by_step(&text).into_values().rev().take(KEPT_STEPS) {
            let line = match lines[..] {
                [only] => only.to_owned(),
                _ => joined(&lines).map_or(Ok(String::new()), |step| serde_json::to_string(&step))?,
            };
            bytes += line.len();
            if bytes > KEPT_BYTES && !kept.is_empty() {
                break;
            }
            kept.push(line);
        }
        kept.reverse();
        let path = self.path()?;
        let (temporary, mode) = (files::with_suffix(&path, ".tmp"), files::writable_mode(&path)?);
        TemporaryFile::write(disk, temporary, kept.join("\n").as_bytes(), mode)?.replace(&path)
    }
}

/// Lines at the end of the file, which go again if this is dropped.
pub(super) struct Added {
    file: File,
    length_before: u64,
    is_kept: bool,
}

impl Added {
    /// Gives whether the file has grown enough to see if it needs trimming.
    pub(super) fn keep(mut self) -> bool {
        self.is_kept = true;
        self.file.metadata().is_ok_and(|now| now.len() / COUNTED_EVERY > self.length_before / COUNTED_EVERY)
    }
}

impl Drop for Added {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = self.file.set_len(self.length_before);
        }
    }
}

/// The lines of each step that has not been undone. The steps are in the order of their last lines.
fn lines_by_step(text: &str) -> IndexMap<StepId, Vec<&str>> {
    let (mut steps, mut undone) = (IndexMap::<_, Vec<_>>::new(), FxHashSet::default());
    for line in text.lines().rev() {
        match serde_json::from_str(line) {
            Ok(Heading { id, undone: true }) => _ = undone.insert(id),
            Ok(Heading { id, .. }) if !undone.contains(&id) => steps.entry(id).or_default().push(line),
            _ => {}
        }
    }
    steps.values_mut().for_each(|lines| lines.reverse());
    steps.reverse();
    steps
}

/// One step from its lines. A long script saves several times, and adds a line each time.
fn joined(lines: &[&str]) -> Option<Step> {
    Step::joining(lines.iter().filter_map(|line| serde_json::from_str(line).ok()))
}
