//! Markdown: pipe tables and lists amid prose, each under its nearest heading.

mod block_ids;
mod html;

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, OffsetIter, Options, Parser, Tag, TagEnd};

use super::links::{Key, Links, anchor, unmarked};
use super::markup::{self, Inline};
use super::records::{self, Record};
use crate::error::excerpt;
use crate::table::coverage::USUAL_SIDES;
use crate::table::faces::{number, strip_word};
use crate::table::line::{Line, lines, starts_with_faces};
use crate::table::percentages::has_percentage;
use crate::table::text::{
    WRAPPED_LENGTH, are_all_numbered, dice_to_roll, numbered_tables, remark_on_inner_list,
};
use crate::table::{Fault, Found, Numbering, Table, Unit};

/// Whether some line is the rule under a pipe table's header, or starts an HTML table.
pub(super) fn has_table(contents: &str) -> bool {
    (contents.contains('|') && contents.lines().any(is_delimiter_row))
        || ["table", "tr"].iter().all(|&name| html::tags(contents, &[name]).next().is_some())
}

fn is_delimiter_row(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
}

pub(super) fn read(contents: &str, links: &mut Links) -> Found {
    let mut found = Found { is_markdown: true, ..Found::default() };
    let (contents, block_ids) = with_tables_whole(contents);
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut reader = Reader {
        contents: &contents,
        events: Parser::new_ext(&contents, options).into_offset_iter(),
        newlines: contents.match_indices('\n').map(|(at, _)| at).collect(),
        headings: Vec::new(),
        caption: None,
        prose: Vec::new(),
        has_inner_list: false,
        outer_items: Vec::new(),
        heading_count: 0,
        html_end: 0,
        links,
        found: &mut found,
    };
    while let Some((event, at)) = reader.events.next() {
        if let Event::Start(tag) = event
            && at.end > reader.html_end
        {
            reader.block(tag, at);
        }
    }
    reader.end_prose();
    for table in reader.found.tables.iter_mut().chain(&mut reader.found.lists) {
        let outer = table.rows.iter().filter(|row| reader.outer_items.binary_search(&row.line).is_ok());
        table.remarks.extend(outer.map(|row| remark_on_inner_list(row.line)));
    }
    let has_sections = reader.heading_count > 1;
    block_ids::assign(&contents, &block_ids, &mut found);
    found.lists.extend(found.tables.extract_if(.., |table| may_be_steps(table)));
    found.tables.extend(found.lists.extract_if(.., |list| list.block_id().is_some() || fits_die_above(list)));
    found.tables.sort_by_cached_key(Table::first_line);
    found.lists.sort_by_cached_key(Table::first_line);
    if let ([only], _) | ([], [only]) = (&mut found.tables[..], &mut found.lists[..])
        && !has_sections
    {
        only.keys.push(Key::Note);
    }
    found
}

/// Whether a numbered list may be steps to follow: nothing marks it as a table, and its length fits no usual die.
fn may_be_steps(table: &Table) -> bool {
    let size = table.rows.len() as i64;
    let fits_usual_die = USUAL_SIDES.contains(&size) || size > 12;
    table.numbering == Numbering::Numbers
        && !table.is_marked()
        && !table.rows.iter().any(|row| has_percentage(&row.text))
        && !fits_usual_die
}

fn fits_die_above(list: &Table) -> bool {
    list.mentioned.iter().any(|die| die.fits(list.rows.len()))
}

/// An empty line or an indent would end a pipe table halfway. The line numbers stay as they were.
/// The block ids are taken out, and given with their lines.
fn with_tables_whole(contents: &str) -> (String, Vec<(usize, String)>) {
    let mut lines = Vec::from_iter(contents.lines().map(|line| match line.trim_start() {
        row if row.starts_with('|') => row,
        _ => line,
    }));
    let block_ids = block_ids::take_out(&mut lines);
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
    (lines.join("\n"), block_ids)
}

struct Reader<'a> {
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
    heading_count: usize,
    /// Where the latest HTML table ends. The blocks before that are parts of it.
    html_end: usize,
    links: &'a mut Links,
    found: &'a mut Found,
}

impl Reader<'_> {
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
                let title = unmarked(&self.text_to_end());
                self.heading_count += 1;
                self.headings.push((level, title));
            }
            Tag::Paragraph | Tag::CodeBlock(_) => self.paragraph(start),
            Tag::List(first) => self.list(first.is_some()),
            Tag::Table(_) => {
                let records = self.records();
                self.add_grid(records);
            }
            Tag::HtmlBlock => self.html(at),
            Tag::MetadataBlock(_) => drop(self.text_to_end()),
            _ => {}
        }
    }

    /// The plain text up to the end of the element that has just started, with its line breaks.
    fn lines_to_end(&mut self) -> String {
        let (mut inline, mut depth) = (Inline::new(self.contents, self.links), 0);
        for (event, at) in self.events.by_ref() {
            let is_opened = inline.text.ends_with(['(', ' ']);
            match &event {
                Event::End(_) if depth == 0 => break,
                Event::End(_) => depth -= 1,
                Event::Start(_) => depth += 1,
                _ => {}
            }
            self.has_inner_list |= matches!(event, Event::Start(Tag::List(_)));
            match event {
                Event::Start(Tag::List(_)) => inline.text.push_str(" ("),
                Event::End(TagEnd::List(_)) => inline.text.push(')'),
                Event::Start(Tag::Item) if !is_opened => inline.text.push_str("; "),
                Event::Start(Tag::Paragraph) if !is_opened => inline.text.push(' '),
                _ => inline.add(&event, &at),
            }
        }
        inline.finish()
    }

    fn text_to_end(&mut self) -> String {
        self.lines_to_end().replace('\n', " ").trim().to_owned()
    }

    fn paragraph(&mut self, start: usize) {
        let written = self.contents[start..].lines().next().unwrap_or_default().trim();
        let text = self.lines_to_end();
        let bold = written.trim_end_matches(':').strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
        let is_bold = bold.is_some_and(|words| !words.contains("**") && !words.ends_with('.'));
        let is_caption =
            is_bold || strip_word(&text, "table").is_some_and(|rest| rest.starts_with([':', '-']));

        if is_caption && !starts_with_faces(&text) && !text.contains('\n') {
            self.end_prose();
            self.caption = Some(unmarked(&text));
            self.found.other_lines.push(self.line_at(start));
        } else if !written.starts_with("`dice:") {
            let first = self.line_at(start) + usize::from(written.starts_with("```"));
            let own = (first..).zip(text.lines());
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

        if !is_numbered && !are_all_numbered(&lines(items.iter().map(|(_, line, text)| (*line, &**text)))) {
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

    /// A bulleted list is a table if each item has a percentage.
    fn add_bullets(&mut self, items: Vec<(String, usize)>) {
        let has_chances = items.len() > 1 && items.iter().all(|(text, _)| has_percentage(text));
        let mut list = Table::listing(None, items);
        self.add_titles(&mut list);
        match has_chances {
            true => self.found.tables.push(list),
            false => self.found.lists.push(list),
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
                        *cell = format!("{cell} | {}", markup::from_markdown(rest, self.links));
                    }
                }
                Event::End(TagEnd::Table) => break,
                _ => {}
            }
        }
        records
    }

    fn add_grid(&mut self, records: Vec<Record>) {
        if records.is_empty() {
            return;
        }
        let mut own = Found::default();
        records::read(records, Unit::Line, &mut own);
        self.read_prose();
        self.add(own);
        self.prose.clear();
        self.caption = None;
    }

    fn read_prose(&mut self) {
        let mut own = Found { is_markdown: true, ..Found::default() };
        let lines = lines(self.prose.iter().map(|(number, line)| (*number, line.as_str())));
        numbered_tables(&lines, &mut own);
        // Under a heading such as "d20 Names", twenty plain lines are the rows.
        let title = self.caption.as_ref().or(self.headings.last().map(|(_, title)| title));
        let dice = title.map_or_else(Vec::new, |title| dice_to_roll(&excerpt(title)));
        if own.tables.is_empty() && dice.iter().any(|die| die.fits(lines.len())) {
            let entries = lines.iter().map(|line| (line.text.to_owned(), line.number));
            own.tables.push(Table::listing(None, entries.collect()));
        }
        // Short lines that are no sentences may be meant as a list.
        let is_entry = |line: &Line| line.text.len() < WRAPPED_LENGTH && !line.text.ends_with('.');
        if own.tables.is_empty() && own.unread.is_empty() && lines.len() > 2 && lines.iter().all(is_entry) {
            own.unread.push(Fault::new(lines[0].number, "this list has no numbers or bullets"));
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
        self.found.other_lines.append(&mut own.other_lines);
    }

    fn add_titles(&self, table: &mut Table) {
        let headings = self.headings.iter().map(|(_, title)| title).chain(&self.caption);
        table.titles.splice(..0, headings.map(|title| excerpt(title).into_owned()));
        table.keys.extend(self.headings.last().map(|(_, title)| Key::Heading(anchor(title))));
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
