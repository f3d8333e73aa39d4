//! Reading text files as people save them.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use yore::code_pages::CP1252;

use super::{cause, shown};
use crate::error::{Code, Error, Result};
use crate::host::Host;
use crate::limits;

/// Reads a file of the operating system.
#[cfg(feature = "cli")]
pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_from(&*crate::host::system(), path)
}

/// Reads a script or template, in any encoding that [`decode`] knows.
pub(super) fn read_from(host: &dyn Host, path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    host.open_file(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|fault| Error::new(Code::File, format!("cannot read {}: {}", shown(path), cause(&fault))))?;
    limits::check_file(shown(path), bytes.len())?;
    Ok(decode(&bytes))
}

/// Text from UTF-8, UTF-16 or Windows-1252, without a byte order mark, its lines ended by `\n`.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=127, 0, _, 0, ..] => {
            decode_utf16(rest, u16::from_le_bytes).into()
        }
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=127, 0, _, ..] => {
            decode_utf16(rest, u16::from_be_bytes).into()
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => decode_unmarked(rest),
    };
    with_plain_newlines(&text).into_owned()
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let unit = |pair: &[u8]| pair.try_into().map_or(char::REPLACEMENT_CHARACTER as u16, unit);
    String::from_utf16_lossy(&bytes.chunks(2).map(unit).collect::<Vec<_>>())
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
    let legacy = |bytes| CP1252.decode(bytes);
    let accents = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
    if accents.count() < bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum() {
        return legacy(bytes).into_owned();
    }
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid().into(), legacy(chunk.invalid())]).collect()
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
            CP1252.encode(&windows).unwrap().into(),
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
        assert_eq!(read_from(&*crate::host::system(), file.path()).unwrap_err().code(), Code::Limit);
    }
}
