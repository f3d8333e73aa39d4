//! Reading text files as people save them, and replacing files without ever leaving half of one.

use std::borrow::Cow;
use std::fmt;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::{Code, Error, Result};
use crate::limits;

/// Reads a script or template, in any encoding that [`decode`] knows.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|fault| Error::new(Code::File, format!("cannot read {}: {}", shown(path), cause(&fault))))?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(Error::new(Code::Limit, format!("{} is larger than the limit of 16 MiB", shown(path))));
    }
    Ok(decode(&bytes))
}

/// Text from UTF-8, UTF-16 or Windows-1252, without a byte order mark, its lines ended by `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=127, 0, _, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, 0, _, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let bytes = &bytes[mark..];
    let text = if encoding == UTF_8 {
        decode_unmarked(bytes)
    } else {
        encoding.decode_without_bom_handling(bytes).0
    };
    with_plain_newlines(&text).into_owned()
}

/// The text with `\n` for every `\r\n` and `\r`.
pub(crate) fn with_plain_newlines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// Whether `start` is a UTF-16 byte order mark and then a Latin letter, as opposed to stray bytes.
#[cfg(feature = "cli")]
pub(crate) fn is_marked_utf16(start: &[u8]) -> bool {
    matches!(start, [0xff, 0xfe, _, 0, ..] | [0xfe, 0xff, 0, _, ..])
}

/// Text from UTF-8 or Windows-1252.
pub(crate) fn decode_unmarked(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| decode_legacy(bytes).into(), Cow::from)
}

/// Windows-1252, unless most accents are UTF-8: then a few stray bytes must not garble the rest.
fn decode_legacy(bytes: &[u8]) -> String {
    let legacy = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    let accents = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
    if accents.count() < bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum() {
        return legacy(bytes).into_owned();
    }
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), legacy(chunk.invalid())]).collect()
}

/// Writes a whole file. If that fails, what was there stays.
pub(crate) fn write_text(path: &Path, text: &str) -> Result<()> {
    let write = || {
        // A device or a pipe cannot be replaced, only written to.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, text);
        }
        let path = follow_links(path)?;
        let draft = with_suffix(&path, &format!(".{}.tmp", std::process::id()));
        Draft::write(&RealDisk, draft, text.as_bytes(), writable_mode(&path)?)?.replace(&path)
    };
    write()
        .map_err(|fault| Error::new(Code::File, format!("cannot write {}: {}", shown(path), cause(&fault))))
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
        fs::rename(from, to)
    }
}

#[derive(Debug)]
pub(crate) struct RealDisk;

impl Disk for RealDisk {}

/// New contents, safely on disk under a temporary name. Dropping it removes them.
pub(crate) struct Draft<'a> {
    disk: &'a dyn Disk,
    path: PathBuf,
}

impl<'a> Draft<'a> {
    pub(crate) fn write(
        disk: &'a dyn Disk,
        path: PathBuf,
        bytes: &[u8],
        mode: Option<Permissions>,
    ) -> io::Result<Self> {
        // A killed process may have left one.
        let _ = fs::remove_file(&path);
        let mut file = File::create_new(&path)?;
        let draft = Self { disk, path };
        if let Some(mode) = mode
            && file.metadata()?.permissions() != mode
        {
            file.set_permissions(mode)?;
        }
        disk.write(&mut file, bytes)?;
        disk.sync(&file)?;
        Ok(draft)
    }

    pub(crate) fn replace(self, target: &Path) -> io::Result<()> {
        self.disk.rename(&self.path, target)
    }
}

impl Drop for Draft<'_> {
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
pub(crate) fn lock(path: &Path, patience: Duration) -> io::Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(fault)) => return Err(fault),
            Err(TryLockError::WouldBlock) if start.elapsed() > patience => {
                return Err(io::Error::other("another process has it locked"));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(500)),
        }
    }
}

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

/// A path as a user typed it, where `~/` is the home folder.
pub(crate) fn typed_path(typed: &str) -> PathBuf {
    let in_home = |rest| Some(directories::BaseDirs::new()?.home_dir().join(rest));
    typed.strip_prefix("~/").and_then(in_home).unwrap_or_else(|| typed.into())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let clean = "épée “2d6” €\nend\n";
        let windows = clean.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let forms: [Vec<u8>; 5] = [
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            WINDOWS_1252.encode(&windows).0.into(),
            clean.replace('\n', "\r").into(),
        ];
        for bytes in forms {
            assert_eq!(decode(&bytes), clean);
        }
        assert_eq!(decode(b"3\0d\x006\0"), "3d6");
    }

    #[test]
    fn a_stray_byte_does_not_garble_its_neighbours() {
        assert_eq!(decode(&["épée caf".as_bytes(), b"\xe9"].concat()), "épée café");
    }

    #[test]
    fn a_file_over_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(limits::FILE_BYTES as u64 + 1).unwrap();
        assert_eq!(read_text(file.path()).unwrap_err().code(), Code::Limit);
    }

    #[test]
    fn writing_replaces_the_file_and_leaves_nothing_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("my épée.roll");
        write_text(&path, "a longer text").unwrap();
        write_text(&path, "short").unwrap();
        assert_eq!(read_text(&path).unwrap(), "short");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
