//! Finds the tables that have a roll column in a text that may also have prose, titles and page numbers.

use super::dice_to_roll;
use super::entry::{self, Entry, entries};
use super::numbers::{Numbers, are_bare_numbers};
use crate::error::excerpt;
use crate::table::coverage::USUAL_SIDES;
use crate::table::dice::PlainDice;
use crate::table::faces::FaceRange;
use crate::table::line::{Line, NumberedLine, Separator};
use crate::table::{Fault, Found, Table};

/// The highest face that a table starts on: that of a d666.
const HIGHEST_START: i64 = 111;

pub(in crate::table) fn numbered_tables(lines: &[Line<'_>], found: &mut Found) {
    let (above, entries) = entries(lines);
    let mut entries = entries.into_iter();
    let Some(mut first) = entries.next().filter(|_| !are_bare_numbers(lines)) else { return };
    let mut between = first.take_stray_lines();
    let mut run = Run::new(above, first);
    for mut entry in entries {
        let (next, after) = (entry.start, entry.take_stray_lines());
        if run.ends_before(next, &between) {
            // A title that follows the last row without a blank line was taken for more of that row.
            if let Some(last) = run.entries.last_mut().filter(|_| between.is_empty()) {
                between.extend(last.more.pop_if(|line| !line.text.starts_with(char::is_lowercase)));
            }
            std::mem::replace(&mut run, Run::new(between, entry)).finish(found);
            between = after;
        } else if run.is_far_from(next) {
            between.extend([next.line].into_iter().chain(entry.more).chain(after));
        } else {
            run.add(entry, std::mem::replace(&mut between, after));
        }
    }
    run.finish(found);
}

/// Entries that may turn out to be a table.
struct Run<'a> {
    /// The lines between the rows of the run before and its own.
    above: Vec<Line<'a>>,
    /// The die and the title of a line such as `d6 Loot`.
    header: Option<(PlainDice, &'a str)>,
    entries: Vec<Entry<'a>>,
    /// From its lowest face to its highest.
    ends: FaceRange,
    /// Whether each entry follows the one before it.
    is_in_sequence: bool,
    /// The lines amid its rows that belong to none.
    strays: Vec<Line<'a>>,
}

fn header_in<'a>(above: &[Line<'a>]) -> Option<(PlainDice, &'a str)> {
    above.iter().rev().take(3).find_map(|line| line.header())
}

impl<'a> Run<'a> {
    fn new(above: Vec<Line<'a>>, first: Entry<'a>) -> Self {
        let (header, ends) = (header_in(&above), first.start.faces);
        Self { above, header, ends, entries: vec![first], is_in_sequence: true, strays: Vec::new() }
    }

    fn add(&mut self, entry: Entry<'a>, between: Vec<Line<'a>>) {
        let faces = entry.start.faces;
        self.is_in_sequence &= faces.follows(self.ends);
        self.ends = self.ends.widened_to(faces);
        self.strays.extend(between);
        self.entries.push(entry);
    }

    /// Whether `next` starts another table, given the lines that stand between.
    fn ends_before(&self, next: NumberedLine<'_>, between: &[Line<'_>]) -> bool {
        let is_own = |(die, title): &(PlainDice, &str)| {
            self.header.as_ref().is_some_and(|own| own.0.ends() == die.ends() && own.1 == *title)
        };
        if header_in(between).is_some_and(|header| !is_own(&header)) || self.ends.low > HIGHEST_START {
            return true;
        }
        let starts_over = next.faces.low <= self.ends.low;
        let is_taken =
            || self.entries.iter().any(|entry| entry.start.faces.shared_with(next.faces).is_some());
        if !between.is_empty() {
            return starts_over || (next.faces.low <= self.ends.high && is_taken());
        }
        // Counts start over too, as in `1 hat`, `2 boots`, `1 belt`.
        let has_title = self.entries.last().is_some_and(|last| !last.more.is_empty());
        let size = if has_title { self.ends.high } else { self.entries.len() as i64 };
        let is_apart =
            next.line.follows_blank && self.entries.last().is_some_and(|it| !it.start.line.follows_blank);
        let is_table =
            is_apart || next.separator != Separator::Space || (self.is_in_sequence && size >= USUAL_SIDES[0]);
        starts_over && self.entries.len() > 1 && is_table && is_taken()
    }

    /// Whether the line is a page number, or a sentence that starts with a number.
    fn is_far_from(&self, next: NumberedLine<'_>) -> bool {
        let likely = if next.text.is_empty() { 2 * self.ends.high + 10 } else { 2 * self.ends.high.max(50) };
        let highest = self.header.as_ref().map_or(likely, |(die, _)| die.ends().high);
        let is_next = next.faces.follows(self.ends);
        next.separator == Separator::Space && !next.faces.is_range() && next.faces.low > highest && !is_next
    }

    /// Whether the lines end in further rows, which go on counting where their own faces stop.
    fn may_have_halves(&self) -> bool {
        let right = |entry: &Entry| Some(entry.start.line.split_last_half()?.1.start()?.faces);
        let faces = Vec::from_iter(self.entries.iter().map_while(right));
        let goes_on = faces.first().is_some_and(|first| (first.low - 1) % self.ends.high.max(1) == 0);
        goes_on
            && faces.len() + 1 >= self.entries.len().max(3)
            && faces.windows(2).all(|it| it[1].follows(it[0]))
    }

    fn close_call(&self, numbers: Numbers) -> Option<Fault> {
        let why = if self.header.is_none() && !self.ends.could_start_table() {
            format!("its rows start at {}, and no die is named", self.ends.low)
        } else if self.may_have_halves() {
            "its rows may stand side by side; put a header such as `d6 Name  d6 Name` above them".to_owned()
        } else {
            return numbers.close_call();
        };
        Some(Fault::new(self.entries[0].start.line.number, why))
    }

    fn finish(self, found: &mut Found) {
        let (die, title) = self.header.clone().unzip();
        let numbers = Numbers::of(die.as_ref(), &self.above, &self.entries);
        if numbers == Numbers::Counts || (self.entries.len() == 1 && !(die.is_some() && self.ends.is_range()))
        {
            return;
        }
        let label = self.above.last().map_or("", |line| line.text);
        // Side-by-side halves repeat the title after the second die.
        let first_title =
            title.map(|title| PlainDice::all_in(title).next().map_or(title, |(before, _)| before));
        let mut table = Table {
            subtitle: first_title.filter(|title| !title.is_empty()).unwrap_or(label).to_owned(),
            mentioned: dice_to_roll(label),
            close_call: self.close_call(numbers),
            die,
            ..entry::table(&self.entries)
        };
        for line in &self.strays {
            match line.header() {
                Some((_, repeated)) if Some(repeated) == title => table.other_lines.push(line.number),
                _ => found
                    .unread
                    .push(Fault::new(line.number, format!("`{}` is in no row", excerpt(line.text)))),
            }
        }
        let is_heading = |line: &&Line| {
            line.is_title()
                || line.header().is_some()
                || dice_to_roll(line.text).iter().any(|die| die.ends() == self.ends)
        };
        let headings = self.above.iter().rev().take_while(is_heading).count();
        let (others, headings) = self.above.split_at(self.above.len() - headings);
        table.other_lines.extend(headings.iter().map(|line| line.number));
        // A title stands alone, right above the rows or their header.
        if let Some(line) = others.last().filter(|line| line.follows_blank || others.len() == 1)
            && !line.text.ends_with('.')
            && line.start().is_none()
            && !found.is_markdown
        {
            table.leave_out_title(line.number);
        }
        found.tables.push(table);
    }
}
