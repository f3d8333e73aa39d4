//! Locks that keep two shells from writing one file at once.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::write::is_unsupported;
use super::{shown, with_suffix};

/// Keeps other writers out until it is dropped.
#[derive(Debug)]
pub(crate) enum Lock {
    /// The system's own, which ends with the process.
    System { _file: File },
    /// A file that only one process can make, as git's locks are. A kill leaves it behind.
    Marker(PathBuf),
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Self::Marker(path) = self {
            let _ = fs::remove_file(path);
        }
    }
}

/// Locks the file at `path`, making it if need be.
pub(crate) fn lock(path: &Path, timeout: Duration) -> io::Result<Lock> {
    lock_by(path, timeout, try_lock)
}

fn lock_by(path: &Path, timeout: Duration, try_lock: fn(&File) -> io::Result<()>) -> io::Result<Lock> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let marker = with_suffix(path, ".held");
    let start = Instant::now();
    loop {
        let obstacle = match try_lock(&file) {
            Ok(()) => return Ok(Lock::System { _file: file }),
            Err(fault) if fault.kind() == ErrorKind::WouldBlock => "another process has it locked".to_owned(),
            Err(fault) if !is_unsupported(&fault) => return Err(fault),
            Err(_) => match File::create_new(&marker) {
                Ok(_) => return Ok(Lock::Marker(marker)),
                Err(fault) if fault.kind() != ErrorKind::AlreadyExists => return Err(fault),
                Err(_) => format!("it is locked; if no other roll is running, delete {}", shown(&marker)),
            },
        };
        if start.elapsed() > timeout {
            return Err(io::Error::other(obstacle));
        }
        std::thread::sleep(Duration::from_micros(500));
    }
}

/// This is the call that `File::try_lock` makes, except on Android, where the standard library lacks it.
#[cfg(unix)]
fn try_lock(file: &File) -> io::Result<()> {
    Ok(rustix::fs::flock(file, rustix::fs::FlockOperation::NonBlockingLockExclusive)?)
}

#[cfg(not(unix))]
fn try_lock(file: &File) -> io::Result<()> {
    Ok(file.try_lock()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_the_system_has_no_locks_a_marker_keeps_writers_apart() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let lock = || lock_by(&path, Duration::ZERO, |_| Err(ErrorKind::Unsupported.into()));
        let held = lock().unwrap();
        assert!(lock().unwrap_err().to_string().ends_with("lock.held"));
        drop(held);
        lock().unwrap();
    }
}
