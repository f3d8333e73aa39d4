//! Replacing files without ever leaving half of one.

use std::fmt;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{cause, shown};
use crate::error::{Code, Error};

/// Windows may refuse to replace a file while a reader or a virus scanner has it open.
const RENAME_TIMEOUT: Duration = Duration::from_secs(if cfg!(windows) { 1 } else { 0 });

/// Writes a whole file. If that fails, what was there stays.
#[cfg(feature = "cli")]
pub(crate) fn write_text(path: &Path, text: &str) -> Result<(), Error> {
    replace(path, text.as_bytes()).map_err(|fault| unwritable(path, &fault))
}

pub(super) fn unwritable(path: &Path, fault: &io::Error) -> Error {
    Error::new(Code::File, format!("cannot write {}: {}", shown(path), cause(fault)))
}

/// Replaces a file in one step, through any links to it.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe cannot be replaced, only written to.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes);
    }
    let path = super::follow_links(path)?;
    let temporary = super::with_suffix(&path, &format!(".{}.tmp", std::process::id()));
    TemporaryFile::write(&RealDisk, temporary, bytes, writable_mode(&path)?)?.replace(&path)
}

/// The steps of a write, so that tests can make each one fail.
pub(crate) trait Disk: fmt::Debug + Send + Sync {
    fn write(&self, file: &mut File, bytes: &[u8]) -> io::Result<()> {
        file.write_all(bytes)
    }

    fn sync(&self, file: &File) -> io::Result<()> {
        file.sync_all()
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let start = Instant::now();
        loop {
            match fs::rename(from, to) {
                Err(fault)
                    if fault.kind() == ErrorKind::PermissionDenied && start.elapsed() < RENAME_TIMEOUT =>
                {
                    std::thread::sleep(Duration::from_millis(2));
                }
                outcome => return outcome,
            }
        }
    }
}

#[derive(Debug)]
pub(crate) struct RealDisk;

impl Disk for RealDisk {}

/// New contents, safely on disk under a temporary name. Dropping it removes them.
pub(crate) struct TemporaryFile<'a> {
    disk: &'a dyn Disk,
    path: PathBuf,
}

impl<'a> TemporaryFile<'a> {
    pub(crate) fn write(
        disk: &'a dyn Disk,
        path: PathBuf,
        bytes: &[u8],
        mode: Option<Permissions>,
    ) -> io::Result<Self> {
        // A killed process may have left one.
        let _ = fs::remove_file(&path);
        let mut file = File::create_new(&path)?;
        let temporary = Self { disk, path };
        if let Some(mode) = mode
            && file.metadata()?.permissions() != mode
        {
            file.set_permissions(mode)?;
        }
        disk.write(&mut file, bytes)?;
        disk.sync(&file)?;
        Ok(temporary)
    }

    pub(crate) fn replace(self, target: &Path) -> io::Result<()> {
        self.disk.rename(&self.path, target)
    }
}

impl Drop for TemporaryFile<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The mode of the file that is about to be replaced, if there is one. A rename would get past a
/// read-only file, so that is refused here.
pub(crate) fn writable_mode(path: &Path) -> io::Result<Option<Permissions>> {
    match fs::metadata(path).map(|found| found.permissions()) {
        Ok(mode) if mode.readonly() => {
            Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"))
        }
        Ok(mode) => File::options().write(true).open(path).map(|_| Some(mode)),
        Err(fault) if fault.kind() == ErrorKind::NotFound => Ok(None),
        Err(fault) => Err(fault),
    }
}

/// Locks the file at `path`, making it if need be, until the result is dropped.
pub(crate) fn lock(path: &Path, timeout: Duration) -> io::Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(fault)) => return Err(fault),
            Err(TryLockError::WouldBlock) if start.elapsed() > timeout => {
                return Err(io::Error::other("another process has it locked"));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(500)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writing_replaces_the_file_and_leaves_nothing_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("my épée.roll");
        replace(&path, b"a longer text").unwrap();
        replace(&path, b"short").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "short");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
