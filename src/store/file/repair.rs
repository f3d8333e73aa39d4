//! The `repair` verb: sets a damaged store aside, and puts its backup in its place.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::{BACKUP, Locked, Snapshot, StoreFile, parse};
use crate::error::Result;
use crate::host::files::{self, shown, with_suffix};

const RESTORED: &str = "Restored the backup, which is from before the latest change";
const STARTS_EMPTY: &str = "There is no usable backup, so the store starts empty";

impl StoreFile {
    pub(in crate::store) fn repair(&mut self) -> Result<String> {
        self.try_repair().map_err(|fault| self.failure("repair", &fault))
    }

    fn try_repair(&mut self) -> io::Result<String> {
        let Locked { path, _lock } = self.try_lock()?;
        self.refresh()?;
        let nothing = format!("Nothing to repair in {}", shown(&self.path));
        let backup_path = with_suffix(&path, BACKUP);
        let backup = match fs::read(&backup_path) {
            Err(fault) if fault.kind() == ErrorKind::NotFound => None,
            read => Some(read?).filter(|backup| parse(backup).is_ok()),
        };
        let bytes = match (&self.seen, &backup) {
            (Some(Snapshot { document: Err(_), bytes, .. }), _) => bytes,
            (None, Some(backup)) => {
                let mode = Some(fs::metadata(&backup_path)?.permissions());
                self.write_temporary(&path, backup, &mode)?.replace(&path)?;
                return self.sync_directory(&path).map(|()| RESTORED.to_owned());
            }
            (None, None) if backup_path.is_file() => {
                return self.set_backup_aside(&backup_path).map(|aside| format!("{aside}\n{STARTS_EMPTY}"));
            }
            _ => return Ok(nothing),
        };
        let aside = files::unused_path(&path, ".damaged", "-");
        let outcome = if let Some(backup) = backup {
            // Copied aside, not moved: a kill in between must not leave the store looking empty.
            let mode = Some(fs::metadata(&path)?.permissions());
            self.write_temporary(&path, bytes, &mode)?.replace(&aside)?;
            self.write_temporary(&path, &backup, &mode)?.replace(&path)?;
            RESTORED.to_owned()
        } else {
            self.disk.rename(&path, &aside)?;
            match backup_path.is_file() {
                true => format!("{}\n{STARTS_EMPTY}", self.set_backup_aside(&backup_path)?),
                false => STARTS_EMPTY.to_owned(),
            }
        };
        self.seen = None;
        self.sync_directory(&path)?;
        Ok(format!("Set the file aside as {}\n{outcome}", shown(&aside)))
    }

    /// A damaged backup may still be mended by hand, so no later write may replace it.
    fn set_backup_aside(&self, backup: &Path) -> io::Result<String> {
        let aside = files::unused_path(backup, ".damaged", "-");
        self.disk.rename(backup, &aside)?;
        Ok(format!("Set the damaged backup aside as {}", shown(&aside)))
    }
}
