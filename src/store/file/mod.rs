//! `environment.json` on disk: noticing changes, locking, and writes that are whole or not at all.

mod repair;

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::document::{Document, Unusable};
use super::undo::{self, Step, StepId, UndoFile};
use crate::error::{Code, Error, Result};
use crate::host::files::{self, Disk, Lock, RealDisk, TemporaryFile, shown, with_suffix};

const BACKUP: &str = ".bak";

#[derive(Debug)]
pub(super) struct StoreFile {
    home: PathBuf,
    path: PathBuf,
    seen: Option<Snapshot>,
    pub(super) disk: Box<dyn Disk>,
    pub(super) lock_timeout: Duration,
}

/// The real file's path, which no other shell writes to until this is dropped.
#[derive(Debug)]
pub(super) struct Locked {
    path: PathBuf,
    _lock: Lock,
}

/// The file as it was last read.
#[derive(Debug)]
struct Snapshot {
    stamp: Option<Stamp>,
    bytes: Vec<u8>,
    document: Result<Arc<Document>, Unusable>,
}

/// While this stays the same, so do the file's contents.
#[derive(Debug, PartialEq)]
struct Stamp(u64, SystemTime);

impl Stamp {
    /// A file that was only just written has none: it could change again within one tick of the
    /// file system's clock, which takes up to two seconds.
    fn of(file: &Metadata) -> Option<Self> {
        let modified = file.modified().ok()?;
        let age = modified.elapsed().unwrap_or_else(|ahead| ahead.duration());
        (age > Duration::from_secs(2)).then_some(Self(file.len(), modified))
    }
}

impl StoreFile {
    pub(super) fn new(home: PathBuf) -> Self {
        let path = home.join(files::STORE_FILE);
        Self { home, path, seen: None, disk: Box::new(RealDisk), lock_timeout: Duration::from_secs(5) }
    }

    pub(super) fn home(&self) -> &Path {
        &self.home
    }

    pub(super) fn read(&mut self) -> Result<Arc<Document>> {
        self.refresh().map_err(|fault| self.failure("read", &fault))?;
        let Some(seen) = &self.seen else { return self.read_missing() };
        seen.document.clone().map_err(|unusable| self.refusal(&unusable))
    }

    /// Without a file the store is empty, unless its backup is there. Then the file has gone missing,
    /// and carrying on would soon overwrite the backup, which is the only copy.
    fn read_missing(&self) -> Result<Arc<Document>> {
        let backup = files::follow_links(&self.path).map(|path| with_suffix(&path, BACKUP));
        match backup.ok().filter(|backup| backup.is_file()) {
            // Another shell may just have made both.
            Some(backup) if !self.path.exists() => {
                let cause = format!("{} is missing, though its backup is there", shown(&self.path));
                Err(Error::new(Code::Store, cause).with_help(format!(
                    "run `repair` to restore the backup, or delete {} to start afresh",
                    shown(&backup)
                )))
            }
            _ => Ok(Arc::default()),
        }
    }

    pub(super) fn undo_file(&self) -> UndoFile {
        UndoFile { store: self.path.clone() }
    }

    fn refresh(&mut self) -> io::Result<()> {
        let seen = self.seen.take();
        let stamp = match fs::metadata(&self.path) {
            Ok(found) if found.is_file() => Stamp::of(&found),
            Ok(_) => return Err(files::not_a_file()),
            Err(fault) if fault.kind() == ErrorKind::NotFound => return Ok(()),
            Err(fault) => return Err(fault),
        };
        self.seen = Some(match seen {
            Some(seen) if stamp.is_some() && seen.stamp == stamp => seen,
            seen => {
                let bytes = fs::read(&self.path)?;
                let unchanged = seen.filter(|seen| seen.bytes == bytes);
                let document = unchanged.map_or_else(|| parse(&bytes), |seen| seen.document);
                Snapshot { stamp, bytes, document }
            }
        });
        Ok(())
    }

    pub(super) fn save(
        &self,
        Locked { path, .. }: &Locked,
        document: &Document,
        steps: &[Step],
        undone: &[StepId],
    ) -> Result<()> {
        let (undo, disk) = (self.undo_file(), &*self.disk);
        let mode = files::writable_mode(path).map_err(|fault| self.failure("write", &fault))?;
        let added =
            (!steps.is_empty()).then(|| undo.append(steps, disk, &mode)).transpose().map_err(|fault| {
                let path = shown(&with_suffix(path, undo::SUFFIX));
                Error::new(Code::Store, format!("cannot write {path}: {}", files::cause(&fault)))
            })?;
        let text = document.to_string();
        let previous = self.seen.as_ref().map(|seen| &seen.bytes[..]);
        if previous != Some(text.as_bytes()) {
            self.write(path, text.as_bytes(), previous, mode)
                .map_err(|fault| self.failure("write", &fault))?;
        }
        // The change is safe by now. `undo` copes with a missing mark, and a later write trims the file.
        if !undone.is_empty() {
            let _ = undo.mark_undone(undone, disk);
        }
        if added.is_some_and(undo::Added::keep) {
            let _ = undo.trim(disk);
        }
        Ok(())
    }

    pub(super) fn lock(&mut self) -> Result<Locked> {
        self.try_lock().map_err(|fault| self.failure("write", &fault))
    }

    /// The lock is a file of its own that is never deleted, since each write puts a new file in the data's place.
    fn try_lock(&mut self) -> io::Result<Locked> {
        fs::create_dir_all(files::follow_links(&self.home)?)?;
        let path = files::follow_links(&self.path)?;
        fs::create_dir_all(directory(&path))?;
        let lock = files::lock(&with_suffix(&path, ".lock"), self.lock_timeout)?;
        // What is about to be changed is read again, whatever its stamp says.
        if let Some(seen) = &mut self.seen {
            seen.stamp = None;
        }
        Ok(Locked { path, _lock: lock })
    }

    fn write(
        &self,
        path: &Path,
        bytes: &[u8],
        previous: Option<&[u8]>,
        mode: Option<Permissions>,
    ) -> io::Result<()> {
        let temporary = self.write_temporary(path, bytes, &mode)?;
        if let Some(previous) = previous {
            let backup = with_suffix(path, BACKUP);
            self.write_temporary(&backup, previous, &mode)?.replace(&backup)?;
        }
        temporary.replace(path)?;
        self.sync_directory(path).inspect_err(|_| {
            // The write is reported as failed, so it must not stay.
            let _ = match previous {
                Some(previous) => {
                    self.write_temporary(path, previous, &mode).and_then(|temporary| temporary.replace(path))
                }
                None => fs::remove_file(path),
            };
        })
    }

    fn write_temporary(
        &self,
        target: &Path,
        bytes: &[u8],
        mode: &Option<Permissions>,
    ) -> io::Result<TemporaryFile<'_>> {
        TemporaryFile::write(&*self.disk, with_suffix(target, ".tmp"), bytes, mode.clone())
    }

    /// Makes a rename outlast a power cut, on the systems and file systems that offer that.
    fn sync_directory(&self, path: &Path) -> io::Result<()> {
        if !cfg!(unix) {
            return Ok(());
        }
        self.disk.sync(&File::open(directory(path))?)
    }

    fn failure(&self, action: &str, fault: &io::Error) -> Error {
        Error::new(Code::Store, format!("cannot {action} {}: {}", shown(&self.path), files::cause(fault)))
    }

    fn refusal(&self, unusable: &Unusable) -> Error {
        let first_choice =
            if matches!(unusable, Unusable::Newer(_)) { "upgrade roll" } else { "mend it by hand" };
        Error::new(Code::Store, format!("{} {unusable}", shown(&self.path)))
            .with_help(format!("{first_choice}, or run `repair` to set it aside and restore the backup"))
    }
}

fn parse(bytes: &[u8]) -> Result<Arc<Document>, Unusable> {
    Document::parse(&files::decode(bytes)).map(Arc::new)
}

fn directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
