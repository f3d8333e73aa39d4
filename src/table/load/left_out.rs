//! Names the lines of a file that no reader has used or reported, so that none is lost in silence.

use rustc_hash::FxHashSet;

use super::tags::without_tags;
use crate::error::excerpt;
use crate::table::line::starts_with_faces;
use crate::table::{Found, capped_report};

/// More stretches than this are a document's prose, and share one sentence.
const MOST_QUOTED: usize = 3;

/// A line with words in it.
pub(super) struct Worded<'a> {
    number: usize,
    pub(super) text: &'a str,
    /// Whether some reader has used or reported it.
    pub(super) is_known: bool,
    /// Whether it is Markdown that stands apart from every table.
    is_prose: bool,
}

pub(super) fn worded_lines<'a>(contents: &'a str, found: &Found) -> Vec<Worded<'a>> {
    let rows = FxHashSet::from_iter(found.tables.iter().flat_map(|table| &table.rows).map(|row| row.line));
    let others = found.tables.iter().flat_map(|table| &table.other_lines).chain(&found.other_lines);
    let mut known = FxHashSet::from_iter(others.chain(&rows).copied());
    known.extend(found.items.iter().filter(|item| rows.contains(&item.start)).cloned().flatten());
    known.extend(found.unread.iter().map(|fault| fault.line));
    let lines =
        Vec::from_iter((1..).zip(contents.lines().map(str::trim)).filter(|(_, text)| !text.is_empty()));
    let mut worded = Vec::new();
    let mut is_prose = true;
    for block in lines.chunk_by(|a, b| a.0 + 1 == b.0) {
        let has_row = block.iter().any(|(line, _)| rows.contains(line));
        is_prose = found.is_markdown && !has_row && (is_prose || !starts_with_faces(block[0].1));
        for &(number, text) in
            block.iter().filter(|(_, text)| text.contains(char::is_alphanumeric) && !is_markup(text))
        {
            worded.push(Worded { number, text, is_known: known.contains(&number), is_prose });
        }
    }
    worded
}

/// A sentence on each stretch of lines that are neither known nor prose.
pub(super) fn report(lines: &[Worded<'_>]) -> Vec<String> {
    let is_lost = |line: &Worded| !line.is_known && !line.is_prose;
    let stretches =
        Vec::from_iter(lines.chunk_by(|a, b| is_lost(a) == is_lost(b)).filter(|it| is_lost(&it[0])));
    let place = |stretch: &[Worded]| match stretch {
        [first, .., last] => format!("{}-{}", first.number, last.number),
        _ => stretch[0].number.to_string(),
    };
    if stretches.len() > MOST_QUOTED {
        let places = capped_report(stretches.into_iter().map(place).collect());
        return vec![format!("lines {}: they are in no row", places.join(", "))];
    }
    let sentences = stretches.into_iter().map(|stretch| match (place(stretch), excerpt(stretch[0].text)) {
        (line, text) if stretch.len() == 1 => format!("line {line}: `{text}` is in no row"),
        (lines, text) => format!("lines {lines}: `{text}` and what follows it are in no row"),
    });
    sentences.collect()
}

/// HTML's tags alone, a code fence, Excel's note of its separator, or Obsidian's button to roll a table.
fn is_markup(line: &str) -> bool {
    ["```", "sep=", "`dice:"].iter().any(|start| line.starts_with(start))
        || (line.starts_with('<') && without_tags(line).trim().is_empty())
}
