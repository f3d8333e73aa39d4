//! Plain text, or the single column of a spreadsheet, which may or may not have a header.

use super::unnumbered::taken_for_header;
use crate::error::excerpt;
use crate::table::line::Line;
use crate::table::percentages::has_percentage;
use crate::table::text::WRAPPED_LENGTH;
use crate::table::{Found, Table, text};

/// Only its word tells the header of a single column from a row.
const USUAL_HEADERS: [&str; 10] =
    ["name", "item", "result", "entry", "text", "description", "value", "title", "encounter", "monster"];
/// Besides those, what a title often ends in.
const TITLE_WORDS: [&str; 5] = ["table", "list", "loot", "treasure", "weather"];
/// How many lines of titles and notes may stand above a header.
const MOST_ABOVE: usize = 4;

pub(super) fn read(mut lines: Vec<Line<'_>>, is_sheet: bool, found: &mut Found) {
    let start = header(&lines).filter(|_| is_sheet).map_or(0, |at| at + 1);
    if start > 0 {
        lines[start].follows_header = true;
    }
    let (above, lines) = lines.split_at(start);
    text::numbered_tables(lines, found);
    if found.tables.is_empty() && found.unread.is_empty() {
        text::plain_lists(lines, found);
    }
    if let Some((header, titles)) = above.split_last()
        && let Some(table) = found.tables.iter_mut().chain(&mut found.lists).next()
    {
        titles.iter().for_each(|title| table.leave_out_title(title.number));
        table.other_lines.push(header.number);
        table.remarks.push(taken_for_header(header.number));
    }
    found.lists.iter_mut().for_each(|list| name_doubtful_rows(list, lines, is_sheet));
}

/// Remarks on each row of `list`, which is a stretch of `lines`, that may be a title or a header.
fn name_doubtful_rows(list: &mut Table, lines: &[Line<'_>], is_sheet: bool) {
    let first = lines.partition_point(|line| line.number < list.first_line());
    let rows = &lines[first..first + list.rows.len()];
    if rows.get(1).is_none_or(|second| has_percentage(second.text)) {
        return;
    }
    let is_headed = rows[0].follows_header
        || list.die.is_some()
        || lines[..first].last().is_some_and(|line| line.is_title());
    let has_groups = rows.chunk_by(|_, next| !next.follows_blank).filter(|it| it.len() > 1).count() > 1;
    let is_doubtful = |&(at, line): &(usize, &Line)| {
        let starts_group = line.follows_blank && rows.get(at + 1).is_some_and(|next| !next.follows_blank);
        let is_phrase = line.text.len() < WRAPPED_LENGTH && !line.text.ends_with('.');
        let is_top = match at {
            0 => !is_headed && (is_sheet || (is_phrase && (has_groups || starts_like_title(rows)))),
            _ => is_phrase && has_groups && starts_group,
        };
        is_top || (is_sheet && !lines[0].follows_header && at < MOST_ABOVE && is_usual_header(line.text))
    };
    list.remarks.extend(rows.iter().enumerate().filter(is_doubtful).map(|(_, line)| {
        let (text, line) = (excerpt(line.text), line.number);
        format!("`{text}` on line {line} is taken for a row; if it is a header or title, put `#` before it")
    }));
}

fn is_usual_header(text: &str) -> bool {
    let word = text.to_lowercase();
    USUAL_HEADERS.contains(&word.strip_suffix('s').unwrap_or(&word))
}

/// Whether the first row ends in a word of titles, or is alone in its capitals or in looking plural.
fn starts_like_title(rows: &[Line<'_>]) -> bool {
    let signs: [fn(&str) -> bool; 3] = [
        |text| {
            let last = text.rsplit(' ').next().unwrap_or_default();
            is_usual_header(last) || TITLE_WORDS.iter().any(|word| last.eq_ignore_ascii_case(word))
        },
        |text| text.contains(char::is_uppercase) && !text.contains(char::is_lowercase),
        |text| text.starts_with(char::is_uppercase) && text.ends_with('s'),
    ];
    rows.len() > 3
        && signs.iter().any(|sign| sign(rows[0].text) && !rows[1..].iter().any(|row| sign(row.text)))
}

/// Where the header is. Any line above it is marked as a title, stands apart, or has more words than any row.
fn header(lines: &[Line<'_>]) -> Option<usize> {
    let at = lines.iter().take(MOST_ABOVE + 1).position(|line| is_usual_header(line.text))?;
    let words = |line: &Line| line.text.split_whitespace().count();
    let longest = lines[at + 1..].iter().map(words).max()?;
    let is_title = |pair: &[Line]| pair[0].is_title() || pair[1].follows_blank || words(&pair[0]) > longest;
    lines[..=at].windows(2).all(is_title).then_some(at)
}
