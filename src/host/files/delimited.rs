//! CSV, with any separator.

/// Each record's first line, counted from 1, and its cells. `text` has `\n` for its line ends.
pub(crate) fn csv_records(text: &str, separator: u8, quoting: bool) -> Vec<(usize, Vec<String>)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).quoting(quoting);
    // With rows of any length allowed, valid text in memory has no errors to give.
    let records = builder.from_reader(text.as_bytes()).into_records().flatten().filter_map(|record| {
        // The reader's position is that of the first blank line before the record.
        let position = record.position()?;
        let blanks = text.as_bytes()[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n');
        Some((position.line() as usize + blanks.count(), record.iter().map(unprotected).collect()))
    });
    records.collect()
}

/// Spreadsheets write `="1-3"` so that the text is not taken for a date.
fn unprotected(cell: &str) -> String {
    let text = cell.trim().strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    text.map_or_else(|| cell.to_owned(), |text| text.replace("\"\"", "\""))
}

/// Whether this is what a spreadsheet's row of sums is called.
pub(crate) fn is_total_label(cell: &str) -> bool {
    ["total", "totals", "grand total", "sum"].contains(&cell.trim_end_matches(':').to_lowercase().as_str())
}

/// A cell to write. Semicolons and tabs are quoted too, since spreadsheets in many countries split on them.
pub(crate) fn csv_cell(text: &str) -> String {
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
