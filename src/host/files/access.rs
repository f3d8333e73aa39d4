//! The files that statements name. Writing one never harms the store, nor loses what it replaces.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::journal::{KEPT, OLD};
use super::write::unwritable;
use super::{HISTORY_FILE, LOG_FILE, STORE_FILE, follow_links, read, shown, typed_path, with_suffix};
use crate::error::{Code, Error, Result};
use crate::host::{self, SharedHost};

/// In the home folder: a folder for each campaign but `main`, and the name of the one that was opened last.
pub(crate) const CAMPAIGNS_FOLDER: &str = "campaigns";
pub(crate) const CAMPAIGN_FILE: &str = "campaign.txt";

/// A session's access to its host's files.
#[derive(Clone)]
pub(crate) struct Files {
    host: SharedHost,
    /// The folder of the session's own files.
    home: Option<PathBuf>,
    /// Whether paths are the operating system's. Another host decides for itself what it keeps.
    is_on_disk: bool,
}

impl Default for Files {
    fn default() -> Self {
        Self::on_disk(None)
    }
}

impl Files {
    pub(crate) fn on_disk(home: Option<PathBuf>) -> Self {
        Self { host: host::system(), home, is_on_disk: true }
    }

    pub(crate) fn hosted_by(host: SharedHost) -> Self {
        Self { host, home: None, is_on_disk: false }
    }

    pub(crate) fn host(&self) -> &SharedHost {
        &self.host
    }

    pub(crate) fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }

    /// The text of the file at a path as the user typed it.
    pub(crate) fn read(&self, typed: &str) -> Result<String> {
        read::read_from(&*self.host, &typed_path(typed))
    }

    /// Writes the file at a path as the user typed it. Gives the backup of what it replaced, if anything.
    pub(crate) fn write(&self, typed: &str, text: &str) -> Result<Option<PathBuf>> {
        self.write_path(&typed_path(typed), text)
    }

    pub(crate) fn write_path(&self, path: &Path, text: &str) -> Result<Option<PathBuf>> {
        self.check_writable(path)?;
        let write = || {
            let backup = if self.is_on_disk { back_up(path, text)? } else { None };
            self.host.write_file(path, text.as_bytes()).map(|()| backup)
        };
        write().map_err(|fault| unwritable(path, &fault))
    }

    /// Refuses the files that `roll` keeps for any campaign, however the path leads there.
    pub(crate) fn check_writable(&self, path: &Path) -> Result<()> {
        let (Some(home), Some(target)) = (&self.home, real_path(path)) else { return Ok(()) };
        let campaigns = fs::read_dir(home.join(CAMPAIGNS_FOLDER)).into_iter().flatten().flatten();
        let folders = campaigns.map(|entry| entry.path()).chain([home.clone()]);
        let of_campaigns =
            folders.flat_map(|it| [(it.join(STORE_FILE), "the store"), (it.join(LOG_FILE), "the log")]);
        let shared = [(home.join(HISTORY_FILE), "the history"), (home.join(CAMPAIGN_FILE), "the campaigns")];
        for (file, what) in of_campaigns.chain(shared) {
            let Some(own) = real_path(&file) else { continue };
            let companions =
                [".bak", ".lock", ".lock.held", ".tmp", ".bak.tmp", ".undo", ".undo.tmp", OLD, KEPT]
                    .map(|suffix| with_suffix(&own, suffix));
            let mut all = companions.iter().chain([&own]).filter_map(|path| real_path(path));
            // Many file systems ignore letter case.
            if all.any(|path| path.as_os_str().eq_ignore_ascii_case(&target)) {
                let cause = format!("{} belongs to {what}, so it is not written over", shown(path));
                return Err(Error::new(Code::File, cause).with_help("choose another name"));
            }
        }
        Ok(())
    }
}

/// What follows the name of a file that [`Files::write`] wrote.
pub(crate) fn backup_remark(backup: &Option<PathBuf>) -> String {
    backup.as_ref().map_or_else(String::new, |backup| format!(" (what it held is now in {})", shown(backup)))
}

/// `path` without links or `..`. The file need not exist, but its folder must.
fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(follow_links(path).ok()?).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

/// Copies a file that `text` is about to replace to the first free name of `FILE.bak`, `FILE.bak2`…
fn back_up(path: &Path, text: &str) -> io::Result<Option<PathBuf>> {
    let Some(old) = fs::metadata(path).ok().filter(|old| old.is_file() && old.len() > 0) else {
        return Ok(None);
    };
    if old.len() == text.len() as u64 && fs::read(path)? == text.as_bytes() {
        return Ok(None);
    }
    // A file that cannot be replaced needs no backup.
    super::writable_mode(path)?;
    let backup = super::unused_path(&follow_links(path)?, ".bak", "");
    fs::copy(path, &backup)?;
    Ok(Some(backup))
}
