//! Replacing files without ever leaving half of one.

use std::fmt;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{cause, shown};
use crate::error::{Code, Error};

/// How long a file that is in use is waited for.
const RENAME_TIMEOUT: Duration = Duration::from_secs(1);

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
        file.sync_all().or_else(|fault| if is_unsupported(&fault) { plain_sync(file) } else { Err(fault) })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let start = Instant::now();
        loop {
            match fs::rename(from, to) {
                Err(fault) if is_in_use(&fault) && start.elapsed() < RENAME_TIMEOUT => {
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

/// Windows refuses to replace a file while a virus scanner or a syncing program has it open.
fn is_in_use(fault: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && matches!(fault.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}

/// Whether a fault says that the system or the file system lacks a feature, and not that it failed.
pub(super) fn is_unsupported(fault: &io::Error) -> bool {
    #[cfg(unix)]
    let codes = [rustix::io::Errno::NOTSUP, rustix::io::Errno::NOTTY, rustix::io::Errno::NOLCK]
        .map(|it| it.raw_os_error());
    // Windows gives INVALID_FUNCTION or NOT_SUPPORTED, as on a folder of WSL or on some network drives.
    #[cfg(not(unix))]
    let codes = [1, 50];
    fault.raw_os_error().is_some_and(|code| codes.contains(&code))
        || matches!(fault.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
}

/// On macOS `sync_all` asks the drive to empty its cache, which a network share refuses though it takes
/// an ordinary `fsync`. Where there is not even that, the write is as safe as the system can make it.
fn plain_sync(_file: &File) -> io::Result<()> {
    #[cfg(unix)]
    if let Err(fault) = rustix::fs::fsync(_file).map_err(io::Error::from)
        && !is_unsupported(&fault)
    {
        return Err(fault);
    }
    Ok(())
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

    /// A device refuses to be synced, as some file systems do.
    #[cfg(target_os = "linux")]
    #[test]
    fn what_cannot_be_synced_is_still_written() {
        let device = File::options().write(true).open("/dev/null").unwrap();
        assert!(device.sync_all().is_err());
        RealDisk.sync(&device).unwrap();
    }
}
