//! Plain text, or the single column of a spreadsheet, which may or may not have a header.

use super::unnumbered::remark_on_header;
use crate::error::excerpt;
use crate::table::line::Line;
use crate::table::text::WRAPPED_LENGTH;
use crate::table::{Fault, Found, text};

/// Only its word tells the header of a single column from a row.
const USUAL_HEADERS: [&str; 10] =
    ["name", "item", "result", "entry", "text", "description", "value", "title", "encounter", "monster"];
/// How many lines of titles and notes may stand above a header.
const MOST_ABOVE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    Sheet,
    /// Markdown in which no table or list was found. A long line in it is a paragraph.
    Markdown,
}

impl Kind {
    pub(super) fn of(is_sheet: bool, is_markdown: bool) -> Self {
        match (is_sheet, is_markdown) {
            (true, _) => Self::Sheet,
            (_, true) => Self::Markdown,
            _ => Self::Text,
        }
    }
}

pub(super) fn read(mut lines: Vec<Line<'_>>, kind: Kind, found: &mut Found) {
    let start = header(&lines).filter(|_| kind == Kind::Sheet).map_or(0, |at| at + 1);
    if start > 0 {
        lines[start].follows_header = true;
    }
    let (above, lines) = lines.split_at(start);
    text::numbered_tables(lines, found);
    if found.tables.is_empty() && found.unread.is_empty() {
        found.lists = text::plain_lists(lines);
    }
    if let Some((header, titles)) = above.split_last()
        && let Some(table) = found.tables.iter_mut().chain(&mut found.lists).next()
    {
        titles.iter().for_each(|title| table.leave_out_title(title.number));
        table.other_lines.push(header.number);
        table.remarks.push(remark_on_header(header.number));
    }
    for list in &mut found.lists {
        let first = lines.partition_point(|line| line.number < list.first_line());
        let rows = &lines[first..first + list.rows.len()];
        let unmarked_title = || unmarked_title(rows, kind).filter(|_| list.die.is_none());
        list.close_call = other_kind_of_text(rows, kind).or_else(unmarked_title).or(list.close_call.take());
    }
}

/// Set if `rows` are an outline, code or prose.
fn other_kind_of_text(rows: &[Line<'_>], kind: Kind) -> Option<Fault> {
    let indent = rows.iter().map(|line| line.indent).min()?;
    let is_nested = |at: usize| rows[at].is_indented_from(indent);
    let is_code = |at: usize| {
        let text = rows[at].text;
        text.ends_with(['{', ';', '>']) || text.starts_with("```") || text.contains(['=', '_'])
    };
    let is_prose = |at: usize| {
        let text = rows[at].text;
        let is_open = text.len() > 2 * WRAPPED_LENGTH && !text.ends_with(['.', '!', '?']);
        let goes_on = |next: &Line| next.text.starts_with(char::is_lowercase) && next.text.contains('.');
        (is_open && rows.get(at + 1).is_some_and(goes_on))
            || (kind == Kind::Markdown && text.len() > 4 * WRAPPED_LENGTH)
    };
    // One line in `one_in` may show a sign by chance.
    let shows = |sign: &dyn Fn(usize) -> bool, one_in: usize, why: &str| {
        let found = Vec::from_iter((0..rows.len()).filter(|&at| sign(at)));
        (found.len() * one_in > rows.len()).then(|| Fault::new(rows[found[0]].number, why))
    };
    let nested = "its lines are nested, as in Perchance or YAML; give each list a title such as `# Loot`";
    let rich_text = "it is rich text (RTF); save it as plain text";
    rows[0]
        .text
        .starts_with("{\\rtf")
        .then(|| Fault::new(rows[0].number, rich_text))
        .or_else(|| shows(&is_nested, 4, nested))
        .or_else(|| shows(&is_code, 3, "it looks like code or markup, not a list"))
        .or_else(|| shows(&is_prose, 8, "it looks like prose; if these are rows, number them"))
}

/// Set if one of `rows` may be a header, or the title of another list.
fn unmarked_title(rows: &[Line<'_>], kind: Kind) -> Option<Fault> {
    let groups = Vec::from_iter(rows.chunk_by(|_, next| !next.follows_blank).filter(|it| it.len() > 1));
    let is_phrase = |line: &Line| line.text.len() < WRAPPED_LENGTH && !line.text.ends_with('.');
    let (line, why) = if groups.len() > 1 && groups.iter().all(|group| is_phrase(&group[0])) {
        (&groups[1][0], "may start another list; put `#` before each title, or remove the empty lines")
    } else if kind == Kind::Sheet && !rows[0].follows_header {
        let header = rows.iter().take(MOST_ABOVE + 1).find(|line| is_usual_header(line.text))?;
        (header, "may be the header; put `#` before any title, or add the header `Name`")
    } else {
        return None;
    };
    Some(Fault::new(line.number, format!("`{}` {why}", excerpt(line.text))))
}

fn is_usual_header(text: &str) -> bool {
    let word = text.to_lowercase();
    USUAL_HEADERS.contains(&word.strip_suffix('s').unwrap_or(&word))
}

/// Where the header is. Any line above it is marked as a title, or stands apart.
fn header(lines: &[Line<'_>]) -> Option<usize> {
    let at = lines.iter().take(MOST_ABOVE + 1).position(|line| is_usual_header(line.text))?;
    let is_title = |pair: &[Line]| pair[0].is_title() || pair[1].follows_blank;
    (at + 1 < lines.len() && lines[..=at].windows(2).all(is_title)).then_some(at)
}
