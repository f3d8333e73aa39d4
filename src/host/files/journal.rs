//! A file that lines are only added to, as the history and the log are.
//!
//! It is never waited for, so a stuck shell cannot hold up another. Damage costs only the line it is in.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::{Disk, RealDisk, decode, follow_links, is_utf16, not_a_file, with_suffix};

/// The suffix of the file that holds the earlier lines.
pub(super) const OLD: &str = ".old";
/// The suffix of the file that holds what is kept of the lines before those.
pub(super) const KEPT: &str = ".kept";

#[derive(Clone, Debug)]
pub(crate) struct Journal {
    pub(crate) path: PathBuf,
    /// A file that outgrows this takes the place of the old one, and a new one begins.
    pub(crate) most_bytes: u64,
    /// Whether a line is kept when the old file is replaced.
    pub(crate) keeps: fn(&str) -> bool,
}

impl Journal {
    /// Adds `line` in one write, so that two shells' lines do not mix. A new file starts with `header`.
    pub(crate) fn append(&self, header: &str, line: &str) -> io::Result<()> {
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let path = follow_links(&self.path)?;
        let file = append_to(&path, header, line)?;
        // Under the lock the size is read again, since another shell may just have begun a new file.
        // Some file systems have no locks, and the file has to stay bounded on those too.
        let is_free = || !matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        if file.metadata()?.len() > self.most_bytes
            && is_free()
            && fs::metadata(&path).is_ok_and(|found| found.len() > self.most_bytes)
        {
            self.begin_new_file(&path)?;
        }
        Ok(())
    }

    fn begin_new_file(&self, path: &Path) -> io::Result<()> {
        let old = with_suffix(path, OLD);
        let dropped = self.text_of(&old)?.unwrap_or_default();
        let kept = Vec::from_iter(dropped.lines().filter(|line| (self.keeps)(line)));
        if !kept.is_empty() {
            RealDisk.sync(&append_to(&with_suffix(path, KEPT), "", &kept.join("\n"))?)?;
        }
        fs::rename(path, old)
    }

    /// The path and the text of each file, the oldest first.
    pub(crate) fn read(&self) -> io::Result<Vec<(PathBuf, String)>> {
        let path = follow_links(&self.path)?;
        let mut texts = Vec::new();
        for path in [with_suffix(&path, KEPT), with_suffix(&path, OLD), path] {
            texts.extend(self.text_of(&path)?.map(|text| (path, text)));
        }
        Ok(texts)
    }

    fn text_of(&self, path: &Path) -> io::Result<Option<String>> {
        let length = match fs::metadata(path) {
            Ok(found) if found.is_file() => found.len(),
            Ok(_) => return Err(not_a_file()),
            Err(fault) if fault.kind() == ErrorKind::NotFound => return Ok(None),
            Err(fault) => return Err(fault),
        };
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        // Bounds the read, in case another program has made the file huge.
        file.seek(SeekFrom::Start(length.saturating_sub(4 * self.most_bytes)))?;
        file.read_to_end(&mut bytes)?;
        Ok(Some(decode_lines(&bytes)))
    }
}

fn append_to(path: &Path, header: &str, line: &str) -> io::Result<File> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(not_a_file());
    }
    #[cfg(not(target_family = "wasm"))]
    rewrite_as_utf8(path)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    let start = match file.metadata()?.len() {
        0 => header,
        _ if is_torn(&mut file)? => "\n",
        _ => "",
    };
    file.write_all(format!("{start}{line}\n").as_bytes())?;
    Ok(file)
}

/// Each line is decoded alone, so that a torn character does not garble the others.
fn decode_lines(bytes: &[u8]) -> String {
    if is_utf16(bytes) {
        decode(bytes)
    } else {
        bytes.split_inclusive(|&byte| byte == b'\n').map(decode).collect()
    }
}

/// Rewrites a file that an editor has saved as UTF-16. Otherwise the lines added next would be unreadable.
#[cfg(not(target_family = "wasm"))]
fn rewrite_as_utf8(path: &Path) -> io::Result<()> {
    let mut start = [0; 2];
    match File::open(path).and_then(|mut file| file.read_exact(&mut start)) {
        Ok(()) if is_utf16(&start) => super::replace(path, decode(&fs::read(path)?).as_bytes()),
        _ => Ok(()),
    }
}

/// Whether a kill or a full disk left the last line without its end.
fn is_torn(file: &mut File) -> io::Result<bool> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last).map(|()| last != *b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stays_bounded_and_keeps_the_latest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal { path: folder.path().join("lines"), most_bytes: 100, keeps: |_| false };
        (1000..1500).for_each(|number| journal.append("", &number.to_string()).unwrap());
        let texts = journal.read().unwrap();
        let kept: Vec<usize> = texts.iter().flat_map(|(_, text)| text.lines()).flat_map(str::parse).collect();
        assert!((20..=45).contains(&kept.len()), "{kept:?}");
        assert_eq!(kept, Vec::from_iter(1500 - kept.len()..1500));
    }

    #[test]
    fn a_torn_line_a_stray_byte_and_a_lock_cost_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal { path: folder.path().join("lines"), most_bytes: 100, keeps: |_| false };
        fs::write(&journal.path, ["épée\n".as_bytes(), b"caf\xe9\nthr"].concat()).unwrap();
        let rival = File::open(&journal.path).unwrap();
        #[cfg(unix)]
        rival.lock().unwrap();
        journal.append("", "four").unwrap();
        drop(rival);
        assert_eq!(journal.read().unwrap()[0].1, "épée\ncafé\nthr\nfour\n");
    }
}
