//! Tables in HTML, alone or amid Markdown.

use std::ops::Range;

use super::Reader;
use crate::table::Fault;
use crate::table::columns::MOST_COLUMNS;
use crate::table::faces::{number, strip_word};
use crate::table::load::markup;
use crate::table::load::records::Record;
use crate::table::load::tags::without_comments;

/// Where each tag with one of these names starts, in any letter case.
pub(super) fn tags<'a>(html: &'a str, names: &'a [&str]) -> impl Iterator<Item = usize> {
    let starts = html.match_indices('<').map(|(at, _)| at);
    starts.filter(|at| names.iter().any(|name| strip_word(&html[at + 1..], name).is_some()))
}

/// The stretches of `html` from each such tag to the next, with their starts.
fn elements<'a>(html: &'a str, names: &[&str]) -> Vec<(usize, &'a str)> {
    let starts = Vec::from_iter(tags(html, names).chain([html.len()]));
    starts.windows(2).map(|pair| (pair[0], &html[pair[0]..pair[1]])).collect()
}

/// The `colspan` or the `rowspan` of a cell.
fn span(cell: &str, attribute: &str) -> i64 {
    let tag = cell.split('>').next().unwrap_or_default().to_ascii_lowercase();
    let value = tag.split_once(attribute).map(|(_, rest)| rest.trim_start_matches([' ', '=', '"', '\'']));
    value.and_then(number).map_or(1, |(span, _)| span)
}

impl Reader<'_> {
    /// Reads the tables that start in a block of HTML. Empty lines may cut one into several blocks.
    pub(super) fn html(&mut self, at: Range<usize>) {
        let (contents, from) = (self.contents, at.start.max(self.html_end));
        let block = without_comments(contents.get(from..at.end).unwrap_or_default());
        for start in tags(&block, &["table"]).map(|start| from + start) {
            let next = tags(&contents[start..], &["table", "/table"]).nth(1).map(|next| start + next);
            // A table that is never closed ends with its block.
            let end = match next {
                Some(next) if next < at.end || contents[next..].starts_with("</") => next,
                _ => at.end,
            };
            match self.html_records(start..end) {
                Ok(records) => {
                    let starts_record =
                        |line: &usize| records.binary_search_by_key(line, |it| it.line).is_ok();
                    self.found
                        .other_lines
                        .extend(self.lines_at(&(start..end)).filter(|it| !starts_record(it)));
                    self.add_grid(records);
                }
                Err(fault) => {
                    self.found.other_lines.extend(self.lines_at(&(start..end)));
                    self.found.unread.push(fault);
                }
            }
            self.html_end = end;
        }
    }

    fn html_records(&mut self, at: Range<usize>) -> Result<Vec<Record>, Fault> {
        let html = without_comments(&self.contents[at.clone()]);
        let records = elements(&html, &["tr"]).into_iter().map(|(start, row)| {
            let (line, mut cells) = (self.line_at(at.start + start), Vec::new());
            for (_, cell) in elements(row, &["td", "th"]) {
                if span(cell, "rowspan") != 1 {
                    return Err(Fault::new(line, "a cell spans several rows; repeat it in each"));
                }
                cells.push(markup::from_html(cell, self.links));
                cells.extend((1..span(cell, "colspan").min(MOST_COLUMNS as i64)).map(|_| String::new()));
            }
            Ok(Record { line, cells, is_header: tags(row, &["td"]).next().is_none() })
        });
        records.collect()
    }
}
