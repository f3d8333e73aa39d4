//! Markdown: pipe tables and lists amid prose, each under its nearest heading.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, OffsetIter, Options, Parser, Tag, TagEnd};

use super::markup;
use super::records::{self, Record};
use crate::error::excerpt;
use crate::table::faces::{number, strip_word};
use crate::table::line::{Line, lines, starts_with_faces};
use crate::table::percentages::has_percentage;
use crate::table::text::{WRAPPED_LENGTH, are_all_numbered, dice_to_roll, has_inner_list, numbered_tables};
use crate::table::{Found, Table};

pub(super) const NOT_NUMBERED: &str = "this list is not numbered";

/// Whether some line is the rule under a pipe table's header.
pub(super) fn has_table(contents: &str) -> bool {
    contents.lines().any(is_delimiter_row)
}

fn is_delimiter_row(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
}

pub(super) fn read(contents: &str, found: &mut Found) {
    found.is_markdown = true;
    let contents = with_tables_whole(contents);
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut page = Page {
        contents: &contents,
        events: Parser::new_ext(&contents, options).into_offset_iter(),
        newlines: contents.match_indices('\n').map(|(at, _)| at).collect(),
        headings: Vec::new(),
        caption: None,
        prose: Vec::new(),
        has_inner_list: false,
        outer_items: Vec::new(),
        found,
    };
    while let Some((event, at)) = page.events.next() {
        if let Event::Start(tag) = event {
            page.block(tag, at);
        }
    }
    page.end_prose();
    for table in page.found.tables.iter_mut().chain(&mut page.found.lists) {
        let outer = table.rows.iter().filter(|row| page.outer_items.binary_search(&row.line).is_ok());
        table.remarks.extend(outer.map(|row| has_inner_list(row.line)));
    }
}

/// An empty line or an indent would end a pipe table halfway. The line numbers stay as they were.
fn with_tables_whole(contents: &str) -> String {
    let mut lines = Vec::from_iter(contents.lines().map(|line| match line.trim_start() {
        row if row.starts_with('|') => row,
        _ => line,
    }));
    let filled = Vec::from_iter((0..lines.len()).filter(|&at| !lines[at].trim().is_empty()));
    for (index, pair) in filled.windows(2).enumerate() {
        let starts_table = filled.get(index + 2).is_some_and(|&next| is_delimiter_row(lines[next]));
        if pair.iter().all(|&at| lines[at].starts_with('|')) && !starts_table {
            lines[pair[0] + 1..pair[1]].fill("| |");
            // The rule has to touch its header.
            if is_delimiter_row(lines[pair[1]]) {
                lines.swap(pair[0] + 1, pair[1]);
            }
        }
    }
    lines.join("\n")
}

struct Page<'a> {
    contents: &'a str,
    events: OffsetIter<'a>,
    newlines: Vec<usize>,
    headings: Vec<(HeadingLevel, String)>,
    /// A bold line or `Table:` line, which names the next table.
    caption: Option<String>,
    /// The plain lines since the last heading or table, with their numbers.
    prose: Vec<(usize, String)>,
    /// Whether the item that is being read has a list of its own.
    has_inner_list: bool,
    /// The lines on which such items start.
    outer_items: Vec<usize>,
    found: &'a mut Found,
}

impl Page<'_> {
    fn line_at(&self, offset: usize) -> usize {
        self.newlines.partition_point(|&newline| newline < offset) + 1
    }

    /// The lines that a part of the page lies on.
    fn lines_at(&self, at: &Range<usize>) -> Range<usize> {
        self.line_at(at.start)..self.line_at(at.start + self.contents[at.clone()].trim_end().len()) + 1
    }

    fn block(&mut self, tag: Tag<'_>, at: Range<usize>) {
        let start = at.start;
        if matches!(tag, Tag::Heading { .. } | Tag::MetadataBlock(_)) {
            self.found.other_lines.extend(self.lines_at(&at));
        }
        match tag {
            Tag::Heading { level, .. } => {
                self.end_prose();
                self.caption = None;
                self.headings.retain(|&(outer, _)| outer < level);
                let title = self.text_to_end();
                self.headings.push((level, title));
            }
            Tag::Paragraph | Tag::CodeBlock(_) => self.paragraph(start),
            Tag::List(first) => self.list(first.is_some()),
            Tag::Table(_) => {
                let records = self.records();
                self.add_grid(records);
            }
            Tag::HtmlBlock => {
                let records = self.html_records(start);
                let starts_record = |line: &usize| records.binary_search_by_key(line, |it| it.line).is_ok();
                self.found.other_lines.extend(self.lines_at(&at).filter(|line| !starts_record(line)));
                self.add_grid(records);
            }
            Tag::MetadataBlock(_) => drop(self.text_to_end()),
            _ => {}
        }
    }

    /// The plain text up to the end of the element that has just started, with its line breaks.
    fn lines_to_end(&mut self) -> String {
        let (mut text, mut depth) = (String::new(), 0);
        for (event, _) in self.events.by_ref() {
            match event {
                Event::End(_) if depth == 0 => break,
                Event::End(tag) => {
                    text.push_str(if matches!(tag, TagEnd::List(_)) { ")" } else { "" });
                    depth -= 1;
                }
                Event::Start(tag) => {
                    let is_opened = text.ends_with(['(', ' ']);
                    text.push_str(match tag {
                        Tag::List(_) => " (",
                        Tag::Item if !is_opened => "; ",
                        Tag::Paragraph if !is_opened => " ",
                        _ => "",
                    });
                    self.has_inner_list |= matches!(tag, Tag::List(_));
                    depth += 1;
                }
                Event::SoftBreak | Event::HardBreak => text.push('\n'),
                _ => text.extend(markup::words_of(&event)),
            }
        }
        markup::without_links(&text)
    }

    fn text_to_end(&mut self) -> String {
        self.lines_to_end().replace('\n', " ").trim().to_owned()
    }

    fn paragraph(&mut self, start: usize) {
        let written = self.contents[start..].lines().next().unwrap_or_default().trim();
        let text = self.lines_to_end();
        let is_bold = written.starts_with("**") && written.trim_end_matches(':').ends_with("**");
        let is_caption =
            is_bold || strip_word(&text, "table").is_some_and(|rest| rest.starts_with([':', '-']));

        if is_caption && !starts_with_faces(&text) && !text.contains('\n') {
            self.end_prose();
            self.caption = Some(text);
            self.found.other_lines.push(self.line_at(start));
        } else if !written.starts_with("`dice:") {
            let first = self.line_at(start) + usize::from(written.starts_with("```"));
            let own = (first..).zip(text.lines()).filter(|(_, line)| !line.starts_with('^'));
            self.prose.extend(
                [(first, String::new())].into_iter().chain(own.map(|(at, line)| (at, line.to_owned()))),
            );
        }
    }

    fn list(&mut self, is_numbered: bool) {
        let mut items = Vec::new();
        while let Some((Event::Start(Tag::Item), at)) = self.events.next() {
            let written =
                self.contents[at.start..].trim_start().split(['.', ')', '\n']).next().unwrap_or_default();
            self.found.items.push(self.lines_at(&at));
            items.push((written, self.line_at(at.start), self.text_to_end()));
            if std::mem::take(&mut self.has_inner_list) {
                self.outer_items.push(self.line_at(at.start));
            }
        }

        if !is_numbered
            && !are_all_numbered(&lines(&mut items.iter().map(|(_, line, text)| (*line, &**text))))
        {
            return self.add_bullets(items.into_iter().map(|(_, line, text)| (text, line)).collect());
        }
        // Markdown lets every item be written `1.`
        let is_lazy = items.len() > 1 && items.iter().all(|(written, ..)| *written == items[0].0);
        for (index, (written, line, text)) in (0..).zip(items) {
            let counted = number(written).filter(|_| is_lazy).map(|(first, _)| (first + index).to_string());
            let face = counted.as_deref().unwrap_or(written);
            self.prose.push((line, String::new()));
            self.prose.push((line, if is_numbered { format!("{face}: {text}") } else { text }));
        }
    }

    /// A bulleted list is a table if a die with a face for each item is named above it, or each has a percentage.
    fn add_bullets(&mut self, items: Vec<(String, usize)>) {
        let has_chances = items.len() > 1 && items.iter().all(|(text, _)| has_percentage(text));
        let mut list = Table::listing(None, items);
        self.add_titles(&mut list);
        match has_chances || list.mentioned.iter().any(|die| die.sides() == Some(list.rows.len() as i64)) {
            true => self.found.tables.push(list),
            false => {
                self.found
                    .unread
                    .extend((list.rows.len() > 1).then(|| (list.first_line(), NOT_NUMBERED.to_owned())));
                self.found.lists.push(list);
            }
        }
    }

    fn records(&mut self) -> Vec<Record> {
        let mut records = Vec::<Record>::new();
        let mut cells_end = 0;
        while let Some((event, at)) = self.events.next() {
            match event {
                Event::Start(Tag::TableHead | Tag::TableRow) => {
                    records.push(Record {
                        line: self.line_at(at.start),
                        cells: Vec::new(),
                        is_header: records.is_empty(),
                    });
                }
                Event::Start(Tag::TableCell) => {
                    cells_end = at.end;
                    let cell = self.text_to_end();
                    if let Some(record) = records.last_mut() {
                        record.cells.push(cell);
                    }
                }
                // Markdown drops the cells that its header has no place for.
                Event::End(TagEnd::TableRow) => {
                    let rest = self.contents.get(cells_end..at.end).unwrap_or_default();
                    let rest = rest.trim_matches(|c: char| c == '|' || c.is_whitespace());
                    if let Some(cell) =
                        records.last_mut().and_then(|it| it.cells.last_mut()).filter(|_| !rest.is_empty())
                    {
                        *cell = format!("{cell} | {}", markup::from_markdown(rest));
                    }
                }
                Event::End(TagEnd::Table) => break,
                _ => {}
            }
        }
        // Obsidian's `^id` line touches the table.
        records.pop_if(|last| last.cells.first().is_some_and(|cell| cell.starts_with('^')));
        records
    }

    fn html_records(&mut self, start: usize) -> Vec<Record> {
        let end = self
            .events
            .by_ref()
            .find(|(event, _)| matches!(event, Event::End(_)))
            .map_or(start, |(_, at)| at.end);
        let html = &self.contents[start..end];
        let records = html.match_indices("<tr").map(|(at, _)| {
            let row = html[at + 1..].split("<tr").next().unwrap_or_default();
            let is_header = row.contains("<th") && !row.contains("<td");
            let row = row.replace("<th", "<td");
            let cells = row.split("<td").skip(1).map(|cell| markup::from_html(&format!("<td{cell}")));
            Record { line: self.line_at(start + at), cells: cells.collect(), is_header }
        });
        records.collect()
    }

    fn add_grid(&mut self, records: Vec<Record>) {
        if records.is_empty() {
            return;
        }
        let mut own = Found::default();
        records::read(records, &mut own);
        self.read_prose();
        self.add(own);
        self.prose.clear();
        self.caption = None;
    }

    fn read_prose(&mut self) {
        let mut own = Found { is_markdown: true, ..Found::default() };
        let lines = lines(&mut self.prose.iter().map(|(number, line)| (*number, line.as_str())));
        numbered_tables(&lines, &mut own);
        // Under a heading such as "d20 Names", twenty plain lines are the rows.
        let title = self.caption.as_ref().or(self.headings.last().map(|(_, title)| title));
        let dice = title.map_or_else(Vec::new, |title| dice_to_roll(&excerpt(title)));
        if own.tables.is_empty() && dice.iter().any(|die| die.sides() == Some(lines.len() as i64)) {
            let entries = lines.iter().map(|line| (line.text.to_owned(), line.number));
            own.tables.push(Table::listing(None, entries.collect()));
        }
        // Short lines that are no sentences may be meant as a list.
        let is_entry = |line: &Line| line.text.len() < WRAPPED_LENGTH && !line.text.ends_with('.');
        if own.tables.is_empty() && own.unread.is_empty() && lines.len() > 2 && lines.iter().all(is_entry) {
            own.unread.push((lines[0].number, "this list has no numbers or bullets".to_owned()));
        }
        self.add(own);
    }

    fn end_prose(&mut self) {
        self.read_prose();
        self.prose.clear();
    }

    fn add(&mut self, mut own: Found) {
        own.tables.iter_mut().chain(&mut own.lists).for_each(|table| self.add_titles(table));
        self.found.tables.append(&mut own.tables);
        self.found.lists.append(&mut own.lists);
        self.found.unread.append(&mut own.unread);
    }

    fn add_titles(&self, table: &mut Table) {
        let headings = self.headings.iter().map(|(_, title)| title).chain(&self.caption);
        table.titles.splice(..0, headings.map(|title| excerpt(title).into_owned()));
        let first = table.first_line();
        let above = &self.prose[..self.prose.partition_point(|(line, _)| *line < first)];
        let nearest = above.last().map(|(_, line)| line).into_iter().chain(table.titles.last());
        let told = above
            .iter()
            .rfind(|(_, line)| !line.is_empty())
            .filter(|(_, line)| !dice_to_roll(line).is_empty());
        table.other_lines.extend(told.filter(|(_, line)| !starts_with_faces(line)).map(|(number, _)| number));
        table.mentioned.extend(Vec::from_iter(nearest.flat_map(|line| dice_to_roll(line))));
    }
}
