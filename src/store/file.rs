//! `environment.json` on disk: noticing changes, locking, and writes that are whole or not at all.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::document::{Document, Unusable};
use crate::error::{Code, Error, Result};
use crate::files::{self, Disk, RealDisk, TemporaryFile, shown, with_suffix};

const BACKUP: &str = ".bak";

#[derive(Debug)]
pub(super) struct StoreFile {
    home: PathBuf,
    path: PathBuf,
    seen: Option<Snapshot>,
    pub(super) disk: Box<dyn Disk>,
    pub(super) lock_timeout: Duration,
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
        let Some(seen) = &self.seen else { return Ok(Arc::default()) };
        seen.document.clone().map_err(|unusable| self.refusal(&unusable))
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

    pub(super) fn update<T>(&mut self, change: impl FnOnce(&mut Document) -> Result<T>) -> Result<T> {
        let (path, _lock) = self.lock().map_err(|fault| self.failure("write", &fault))?;
        let mut document = Arc::unwrap_or_clone(self.read()?);
        let answer = change(&mut document)?;
        let text = document.to_string();
        let previous = self.seen.as_ref().map(|seen| &seen.bytes[..]);
        if previous != Some(text.as_bytes()) {
            self.write(&path, text.as_bytes(), previous).map_err(|fault| self.failure("write", &fault))?;
        }
        Ok(answer)
    }

    /// The real file's path, and a lock on it that lasts until it is dropped. The lock is a file of
    /// its own that is never deleted, since each write puts a new file in the data's place.
    fn lock(&mut self) -> io::Result<(PathBuf, File)> {
        fs::create_dir_all(files::follow_links(&self.home)?)?;
        let path = files::follow_links(&self.path)?;
        fs::create_dir_all(directory(&path))?;
        let lock = files::lock(&with_suffix(&path, ".lock"), self.lock_timeout)?;
        // What is about to be changed is read again, whatever its stamp says.
        if let Some(seen) = &mut self.seen {
            seen.stamp = None;
        }
        Ok((path, lock))
    }

    fn write(&self, path: &Path, bytes: &[u8], previous: Option<&[u8]>) -> io::Result<()> {
        let mode = files::writable_mode(path)?;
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
        match self.disk.sync(&File::open(directory(path))?) {
            Err(fault) if matches!(fault.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
            outcome => outcome,
        }
    }

    pub(super) fn repair(&mut self) -> Result<String> {
        self.try_repair().map_err(|fault| self.failure("repair", &fault))
    }

    fn try_repair(&mut self) -> io::Result<String> {
        let (path, _lock) = self.lock()?;
        self.refresh()?;
        let Some(Snapshot { document: Err(_), bytes, .. }) = &self.seen else {
            return Ok(format!("Nothing to repair in {}", shown(&self.path)));
        };
        let aside = files::unused_path(&path, ".damaged", "-");
        let backup = match fs::read(with_suffix(&path, BACKUP)) {
            Err(fault) if fault.kind() == ErrorKind::NotFound => None,
            read => Some(read?).filter(|backup| parse(backup).is_ok()),
        };
        let outcome = if let Some(backup) = backup {
            // Copied aside, not moved: a kill in between must not leave the store looking empty.
            let mode = Some(fs::metadata(&path)?.permissions());
            self.write_temporary(&path, bytes, &mode)?.replace(&aside)?;
            self.write_temporary(&path, &backup, &mode)?.replace(&path)?;
            "Restored the backup, which is from before the latest change"
        } else {
            self.disk.rename(&path, &aside)?;
            "There is no usable backup, so the store starts empty"
        };
        self.seen = None;
        self.sync_directory(&path)?;
        Ok(format!("Set the file aside as {}\n{outcome}", shown(&aside)))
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
