//! A line that starts with a number, together with the lines that it wraps onto.

use crate::table::line::{Line, NumberedLine, Separator, append_wrapped};
use crate::table::{Row, Table};

/// A shorter line was not wrapped.
pub(in crate::table) const WRAPPED_LENGTH: usize = 30;

pub(super) struct Entry<'a> {
    pub(super) start: NumberedLine<'a>,
    /// The lines up to the next entry.
    pub(super) more: Vec<Line<'a>>,
}

impl<'a> Entry<'a> {
    /// Whether `next` only looks like a row, because the text wrapped before a number.
    fn wraps_onto(&self, next: NumberedLine<'_>) -> bool {
        let so_far = self.more.last().map_or(self.start.text, |line| line.text);
        let is_inner = self.inner_list().is_some_and(|first| first.indent == next.line.indent);
        let is_in_sequence = next.faces.follows(self.start.faces) && !is_inner;
        let hangs = next.line.indent >= self.start.text_column() && !self.start.text.is_empty();
        // A narrow column wraps early, but then a row has a range and a capital, which the rest of its text lacks.
        let is_plainly_row = self.start.faces.is_range()
            && self.start.text.starts_with(char::is_uppercase)
            && !next.faces.is_range();
        let is_mid_sentence =
            (so_far.len() >= WRAPPED_LENGTH || is_plainly_row) && !so_far.ends_with(['.', '!', '?', ')']);
        let runs_on = next.separator != Separator::Mark && next.text.starts_with(char::is_lowercase);
        let is_awaited = so_far.is_empty() && !next.text.is_empty();
        // After a row marked `3.`, a far larger number is more likely its text going on, as in `50 gold coins`.
        let is_far_larger = self.start.separator == Separator::Mark
            && !next.faces.is_range()
            && next.faces.low > 2 * self.start.faces.high + 2;
        !next.line.follows_blank
            && !is_in_sequence
            && (hangs || (runs_on && (is_mid_sentence || is_awaited || is_far_larger)))
    }

    /// The first line of a list that is indented right under the row.
    fn inner_list(&self) -> Option<&Line<'a>> {
        self.more.first().filter(|line| {
            let is_numbered =
                line.start().is_some_and(|it| it.faces.low == 1 && it.separator == Separator::Mark);
            line.indent > self.start.line.indent && (is_numbered || line.has_bullet())
        })
    }

    /// The lines below it, if nothing shows that they are the rest of its text: it is too short to have
    /// wrapped, and they are neither indented nor a title.
    pub(super) fn unnumbered_lines(&self) -> &[Line<'a>] {
        let Some(next) = self.more.first() else { return &[] };
        let (own, text) = (self.start.line, self.start.text);
        let goes_on = text.starts_with(char::is_uppercase) && next.text.starts_with(char::is_lowercase);
        let is_wrapped = own.text.len() >= WRAPPED_LENGTH || text.is_empty() || next.indent > own.indent;
        if goes_on || is_wrapped || next.is_title() || next.header().is_some() { &[] } else { &self.more }
    }

    /// Takes away the lines that are no part of the row: all from a blank line or a header on.
    pub(super) fn take_stray_lines(&mut self) -> Vec<Line<'a>> {
        // A roll may stand alone above its text, and a word may be broken across a blank line.
        let own = usize::from(self.start.text.is_empty() || self.start.text.ends_with('-'));
        let is_apart = |line: &Line| {
            line.follows_blank || line.is_underlined || line.text.starts_with('#') || line.header().is_some()
        };
        let end = self.more.iter().skip(own).position(is_apart).map_or(self.more.len(), |at| at + own);
        self.more.split_off(end)
    }
}

/// The lines above the first entry, and the entries.
pub(super) fn entries<'a>(lines: &[Line<'a>]) -> (Vec<Line<'a>>, Vec<Entry<'a>>) {
    let (mut above, mut entries) = (Vec::new(), Vec::<Entry>::new());
    let mut halves = 1;
    for &whole in lines {
        if whole.header().is_some() {
            halves = whole.halves();
        }
        let mut parts = vec![whole];
        while parts.len() < halves
            && let Some((left, right)) = parts[0].split_last_half()
        {
            parts.splice(..1, [left, right]);
        }
        let is_split = parts.len() > 1;
        for line in parts {
            match (line.start(), entries.last_mut()) {
                (Some(start), Some(last)) if !is_split && last.wraps_onto(start) => last.more.push(line),
                (Some(start), _) => entries.push(Entry { start, more: Vec::new() }),
                (None, Some(last)) => last.more.push(line),
                (None, None) => above.push(line),
            }
        }
    }
    // The dash of a first row such as `6- miss` is no separator if the next row has none.
    if let [first, second, ..] = &mut entries[..]
        && first.start.faces.low > 1
        && second.start.separator != Separator::Dash
        && let Some(open) = first.start.with_dash_as_open_end()
    {
        first.start = open;
    }
    if entries.iter().all(|entry| entry.start.separator != Separator::Dash) {
        read_signs(&mut entries);
    }
    (above, entries)
}

/// `3 -4 to hit` is no range if the next row is for the 4, nor is `4 -4 AC`, nor a last row `4 -10% price`.
fn read_signs(entries: &mut [Entry<'_>]) {
    for at in 0..entries.len() {
        let start = entries[at].start;
        let Some(signed) = start.with_dash_as_sign() else { continue };
        let is_sign = match entries.get(at + 1) {
            Some(next) => next.start.faces.follows(signed.faces),
            None => {
                start.faces.high < 100 && signed.text.split(' ').next().is_some_and(|it| it.ends_with('%'))
            }
        };
        if is_sign || !start.faces.is_range() {
            entries[at].start = signed;
        }
    }
}

pub(super) fn rows(entries: &[Entry<'_>]) -> Vec<Row> {
    let has_dashes = entries.iter().any(|entry| entry.start.separator == Separator::Dash);
    let mut rows = Vec::new();
    for entry in entries {
        let start = entry.start.with_dash_as_separator().filter(|_| has_dashes).unwrap_or(entry.start);
        let mut text = start.text.to_owned();
        entry.more.iter().for_each(|line| append_wrapped(&mut text, line.text));
        rows.extend(start.all_faces().into_iter().map(|faces| Row {
            faces,
            text: text.clone(),
            line: start.line.number,
        }));
    }
    rows
}

/// The table of `entries`, with a remark on the lines that may not have been meant as the rest of a row.
pub(super) fn table(entries: &[Entry<'_>]) -> Table {
    let mut unnumbered = entries.iter().filter_map(|entry| entry.unnumbered_lines().first());
    let forgotten = unnumbered.find(|line| line.text.starts_with(char::is_uppercase));
    let outer = entries.iter().filter(|entry| entry.inner_list().is_some());
    let mut table = Table::of(rows(entries));
    table.remarks.extend(forgotten.map(|line| remark_on_joined_line(line.number)));
    table.remarks.extend(outer.map(|entry| remark_on_inner_list(entry.start.line.number)));
    table.other_lines.extend(entries.iter().flat_map(|entry| &entry.more).map(|line| line.number));
    table
}

/// For a line that was added to the row above it.
pub(in crate::table) fn remark_on_joined_line(line: usize) -> String {
    format!("line {line} has no roll, so it is no row of its own; if it should be, number every line")
}

pub(in crate::table) fn remark_on_inner_list(line: usize) -> String {
    format!("the list under line {line} is kept as words of that row, and is not rolled")
}
