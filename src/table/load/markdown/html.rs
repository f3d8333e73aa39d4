//! Tables in HTML, alone or amid Markdown.

use std::ops::Range;

use super::Page;
use crate::table::Fault;
use crate::table::columns::MOST_COLUMNS;
use crate::table::faces::number;
use crate::table::load::markup;
use crate::table::load::records::Record;

impl Page<'_> {
    /// Reads the tables that start in a block of HTML. Empty lines may cut one into several blocks.
    pub(super) fn html(&mut self, at: Range<usize>) {
        let (contents, mut end) = (self.contents, at.start.max(self.html_end));
        while let Some(start) = contents.get(end..at.end).and_then(|rest| Some(end + rest.find("<table")?)) {
            let inside = &contents[start + 1..];
            let next = inside.find("<table").unwrap_or(inside.len());
            end = start + 1 + inside[..next].find("</table").unwrap_or(next.min(at.end - start - 1));
            let records = self.html_records(start..end);
            let starts_record = |line: &usize| records.binary_search_by_key(line, |it| it.line).is_ok();
            self.found.other_lines.extend(self.lines_at(&(start..end)).filter(|line| !starts_record(line)));
            match contents[start..end].contains("rowspan") {
                true => self
                    .found
                    .unread
                    .push(Fault::new(self.line_at(start), "a cell spans several rows; repeat it in each")),
                false => self.add_grid(records),
            }
        }
        self.html_end = self.html_end.max(end);
    }

    fn html_records(&mut self, at: Range<usize>) -> Vec<Record> {
        let html = &self.contents[at.clone()];
        let records = html.match_indices("<tr").map(|(start, _)| {
            let row = html[start + 1..].split("<tr").next().unwrap_or_default();
            let is_header = row.contains("<th") && !row.contains("<td");
            let row = row.replace("<th", "<td");
            let mut cells = Vec::new();
            for cell in row.split("<td").skip(1) {
                cells.push(markup::from_html(&format!("<td{cell}"), self.links));
                let span = cell
                    .split_once("colspan=")
                    .and_then(|(_, span)| number(span.trim_start_matches(['"', '\''])));
                cells.extend(
                    (1..span.map_or(1, |(span, _)| span.min(MOST_COLUMNS as i64))).map(|_| String::new()),
                );
            }
            Record { line: self.line_at(at.start + start), cells, is_header }
        });
        records.collect()
    }
}
