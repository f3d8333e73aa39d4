//! Lays out sentences, figures and columns within a width.

use unicode_width::UnicodeWidthStr;

use super::Screen;
use crate::render::odds::figures::series_letter;
use crate::render::terminal::{fitted, wrapped};
use crate::reply::{Role, Styled};

pub(super) const GAP: usize = 2;

/// A part of a web page.
pub(crate) enum Block {
    Text(Styled),
    Table(Vec<Column>),
}

#[derive(Clone)]
pub(crate) struct Column {
    pub(crate) heading: String,
    pub(crate) cells: Vec<String>,
    pub(super) role: Role,
    pub(crate) is_flush_left: bool,
}

impl Column {
    pub(super) fn figures(heading: &str, role: Role, cells: &mut dyn Iterator<Item = String>) -> Self {
        Self { heading: heading.into(), cells: cells.collect(), role, is_flush_left: false }
    }

    /// Users' words, each cut to `widest` columns.
    pub(super) fn words(heading: &str, widest: usize, cells: &mut dyn Iterator<Item = String>) -> Self {
        let mut cells = cells.map(|cell| fitted(&cell, widest));
        Self { is_flush_left: true, ..Self::figures(&fitted(heading, widest), Role::Text, &mut cells) }
    }

    /// A bar for each length, on a scale where `longest` fills `width` columns.
    pub(super) fn bars(
        lengths: &mut dyn Iterator<Item = f64>,
        series: usize,
        longest: f64,
        width: usize,
    ) -> Self {
        const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let bar = |length: f64| {
            let eighths = (length / longest.max(f64::MIN_POSITIVE) * width as f64 * 8.0).round() as usize;
            "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
        };
        Self { is_flush_left: true, ..Self::figures("", series_role(series), &mut lengths.map(bar)) }
    }

    pub(super) fn width(&self) -> usize {
        self.cells.iter().chain([&self.heading]).map(|cell| cell.width()).max().unwrap_or(0)
    }
}

/// The room that columns take, with the gap after each.
pub(super) fn room(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.width() + GAP).sum()
}

pub(super) fn series_role(index: usize) -> Role {
    Role::Series(index as u8)
}

pub(super) struct Page {
    pub(super) out: Styled,
    /// On a web page, what came before `out`.
    pub(super) blocks: Vec<Block>,
    pub(super) width: usize,
    screen: Screen,
    /// Whether any table has left rows out or put them together.
    pub(super) is_shortened: bool,
}

impl Page {
    pub(super) fn new(width: usize, screen: Screen) -> Self {
        // The last column stays empty, since some terminals wrap a line that fills it.
        Self {
            out: Styled::default(),
            blocks: Vec::new(),
            width: width.max(20) - 1,
            screen,
            is_shortened: false,
        }
    }

    /// Makes a block of the text so far.
    pub(super) fn end_text(&mut self) {
        let mut text = std::mem::take(&mut self.out);
        text.truncate(text.as_str().trim_end().len());
        self.blocks.extend((!text.is_empty()).then_some(Block::Text(text)));
    }

    pub(super) fn table_with_chart(&mut self, table: impl FnOnce(&mut Self), chart: impl FnOnce(&mut Self)) {
        match self.screen {
            Screen::Scrolling => {
                table(self);
                self.empty_line();
                chart(self);
            }
            #[cfg(feature = "cli")]
            Screen::Pane => {
                chart(self);
                self.empty_line();
                table(self);
            }
            Screen::Web => table(self),
        }
    }

    pub(super) fn empty_line(&mut self) {
        self.out.new_line();
    }

    pub(super) fn heading(&mut self, text: &str) {
        if !text.is_empty() {
            self.out.new_line().push(Role::Heading, fitted(text, self.width));
        }
    }

    /// Starts a line with the letter of a series, and gives the columns used.
    pub(super) fn letter(&mut self, series: usize) -> usize {
        let letter = series_letter(series);
        self.out.new_line().push(series_role(series), &letter).plain(": ");
        letter.len() + 2
    }

    /// A line that says which series a letter stands for.
    pub(super) fn lettered_heading(&mut self, series: usize, title: &str) {
        let indent = self.letter(series);
        self.out.push(Role::Heading, fitted(title, self.width - indent));
    }

    pub(super) fn sentence(&mut self, text: &str) {
        for line in wrapped(text, self.width) {
            self.out.new_line().push(Role::Faint, line);
        }
    }

    /// Names and values, on as many lines as they need. With an `indent`, the first line is already begun.
    pub(super) fn pairs(&mut self, indent: usize, pairs: &[(&str, String)]) {
        let pair = |(name, value): &(&str, String)| {
            let mut pair = Styled::of(Role::Faint, name);
            pair.plain(' ').push(Role::Total, value);
            pair
        };
        self.flow(indent, &mut pairs.iter().map(pair));
    }

    /// Puts each piece on the line before if it fits there.
    pub(super) fn flow(&mut self, indent: usize, pieces: &mut dyn Iterator<Item = Styled>) {
        let mut used = indent;
        for (index, piece) in pieces.enumerate() {
            let length = piece.as_str().width();
            if index == 0 && indent == 0 || index > 0 && used + GAP + length > self.width {
                self.out.new_line().plain(" ".repeat(indent));
                used = indent;
            } else if index > 0 {
                self.out.plain(" ".repeat(GAP));
                used += GAP;
            }
            self.out.append(&piece);
            used += length;
        }
    }

    /// Groups that do not fit across the page continue in further tables, which repeat the `keys`.
    pub(super) fn split_table(&mut self, keys: &[Column], groups: Vec<Vec<Column>>) {
        let all: Vec<_> = keys.iter().chain(groups.iter().flatten()).cloned().collect();
        let room_with = |gap: usize| all.iter().map(|column| column.width() + gap).sum::<usize>() - gap;
        // One tight table reads better than two.
        if let Some(gap) = [GAP, 1].into_iter().find(|&gap| room_with(gap) <= self.width) {
            return self.spaced_table(&all, gap);
        }
        let mut table = keys.to_vec();
        for group in groups {
            if table.len() > keys.len() && room(&table) + room(&group) > self.width + GAP {
                self.table(&table);
                self.empty_line();
                table.truncate(keys.len());
            }
            table.extend(group);
        }
        self.table(&table);
    }

    pub(super) fn table(&mut self, columns: &[Column]) {
        self.spaced_table(columns, GAP);
    }

    fn spaced_table(&mut self, columns: &[Column], gap: usize) {
        if self.screen == Screen::Web {
            self.end_text();
            let without_bars = columns.iter().filter(|column| !matches!(column.role, Role::Series(_)));
            return self.blocks.push(Block::Table(without_bars.cloned().collect()));
        }
        let widths: Vec<_> = columns.iter().map(Column::width).collect();
        for line in 0..=columns[0].cells.len() {
            self.out.new_line();
            // Spaces are written only once something follows them.
            let mut spaces = 0;
            for (column, width) in columns.iter().zip(&widths) {
                let (role, cell) = match line.checked_sub(1) {
                    Some(row) => (column.role, &column.cells[row]),
                    None => (Role::Faint, &column.heading),
                };
                let padding = width - cell.width();
                let before = if column.is_flush_left { 0 } else { padding };
                spaces += before;
                if !cell.is_empty() {
                    self.out.plain(" ".repeat(std::mem::take(&mut spaces))).push(role, cell);
                }
                spaces += padding - before + gap;
            }
        }
    }
}
