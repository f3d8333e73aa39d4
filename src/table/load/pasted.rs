//! Rows of cells that are pasted into a `define`, read as those of a file are.

use super::links::{Link, Links};
use super::unnumbered::weights_header;
use super::{delimited, left_out, markdown};
use crate::table::faces::{FaceRange, strip_word};
use crate::table::line::Line;
use crate::table::prose::{Part, Prose, parts};
use crate::table::{Found, Numbering, Table};

/// The tags of HTML that pasted cells may have.
const TAGS: [&str; 12] = ["table", "thead", "tbody", "tr", "th", "td", "br", "b", "i", "em", "strong", "a"];

/// The table of `lines`, if they are a Markdown table or a spreadsheet's cells, and make one table with no row left over.
pub(in crate::table) fn pasted_grid(body: &str, lines: &[Line<'_>]) -> Option<Table> {
    if !delimited::may_be_grid(lines) {
        return None;
    }
    let mut links = Links::default();
    // The first line has the die, and no cells.
    let rows = body
        .split('\n')
        .skip(1)
        .map(|line| format!("\n{}", without_code(line.trim_matches(' '), &mut links)));
    // The readers would take a lone carriage return for a line's end, and so count more lines than the body has.
    let contents = String::from_iter(rows).replace("\r\n", "\n").replace('\r', " ");
    let mut found = Found::default();
    if markdown::has_table(&contents) {
        found = markdown::read(&contents, &mut links);
    } else {
        let records = delimited::records(&contents, lines, false)?;
        // `Wolves, 2-8` is a row of a plain list, so a roll column has to come first.
        let rows = records.iter().filter(|it| it.filled().next().and_then(FaceRange::in_cell).is_some());
        if 2 * rows.count() < records.len() && weights_header(&records).is_none() {
            return None;
        }
        // A roll, a tab and a text are a row of text, in which quotation marks stay.
        if contents.contains('\t') && records.iter().all(|it| it.cells.len() <= 2 && it.faces(0).is_some()) {
            return None;
        }
        delimited::read(records, false, &mut found);
        found.lists.retain(|list| list.numbering == Numbering::Weights);
    }
    found.tables.append(&mut found.lists);
    found.is_markdown = false;
    let left_out = left_out::report(&left_out::worded_lines(&contents, &found));
    let [mut table] = <[Table; 1]>::try_from(found.tables).ok()?;
    if !found.unread.is_empty() || table.close_call.is_some() || table.rows.is_empty() {
        return None;
    }
    table.remarks.extend(left_out);
    table.rows.iter_mut().for_each(|row| row.text = links.words(&row.text));
    Some(table)
}

/// Sets aside each `{{…}}`, whose stars, commas and pipes are not the grid's, and words such as `<name>`.
fn without_code(line: &str, links: &mut Links) -> String {
    let mut set_aside = |text: &str| links.mark(Link { replaces: Some(text.to_owned()), ..Link::default() });
    let mut kept = String::new();
    for (part, at) in parts(line, Prose::Row) {
        if matches!(part, Part::Insertion(_) | Part::Escaped) {
            kept.push_str(&set_aside(&line[at]));
            continue;
        }
        let mut pieces = line[at].split('<');
        kept.extend(pieces.next());
        for piece in pieces {
            let is_word = piece.starts_with(char::is_alphabetic)
                && !TAGS.iter().any(|tag| strip_word(piece, tag).is_some());
            kept.extend([&if is_word { set_aside("<") } else { "<".to_owned() }, piece]);
        }
    }
    kept
}
