//! What every CSV file needs, so that a spreadsheet opens it as it was written.

use super::terminal::printable;

/// Semicolons and tabs are quoted too, since spreadsheets in many countries split on them.
pub(crate) fn quoted(text: &str) -> String {
    let text = printable(text);
    if text.contains([',', ';', '"', '\t', '\n']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.into()
    }
}

/// Excel reads a file as UTF-8 only if it starts with a byte order mark.
pub(crate) fn marked_as_utf8(file: String) -> String {
    if file.is_ascii() { file } else { format!("\u{FEFF}{file}") }
}
