//! A grid of chances, each cell shaded by its size.

use unicode_width::UnicodeWidthStr;

use super::canvas::{CHARACTER, Canvas, FAINT, LINE_HEIGHT, MARGIN, color};
use crate::distribution::{Odds, RowLimit, Share};
use crate::render::odds::figures::{self, percent};
use crate::render::odds::grid::{Grid, Side};
use crate::render::odds::rows::Grouping;
use crate::render::terminal::{fitted, wrapped};

const WIDEST_CELL: f64 = 120.0;
const NARROWEST_CELL: f64 = 14.0;
/// The width of a figure such as `12.35%`, and of the margin that holds one.
const FIGURE_WIDTH: f64 = 47.0;
/// The width of one such as `12%`.
const SHORT_FIGURE_WIDTH: f64 = 27.0;
/// The darkest shade on which the text's own colour still reads, in light and in dark.
const DARKEST: f64 = 0.7;

impl Canvas {
    pub(super) fn two_fields(&mut self, odds: &Odds, names: [&str; 2]) {
        let margins = names.map(|name| odds.margin(name));
        for field in &margins {
            let pairs = figures::statistics(field).into_iter().take(2);
            let pairs: Vec<_> = pairs.map(|(name, figure)| format!("{name} {figure}")).collect();
            if !pairs.is_empty() {
                self.paragraph(MARGIN, &format!("{}: {}", field.title, pairs.join(" · ")));
            }
        }
        let columns = ((self.plot_pixels() as f64 - FIGURE_WIDTH) / NARROWEST_CELL) as usize;
        let groupings = [odds.layout.rows, RowLimit::Most(columns.min(RowLimit::USUAL))].map(Grouping::table);
        self.grid(&Grid::of_fields(odds, margins.each_ref(), groupings));
    }

    pub(super) fn grid(&mut self, grid: &Grid) {
        let Grid { down, across, cells, .. } = grid;
        grid.remark.iter().for_each(|remark| self.paragraph(MARGIN, remark));
        let characters =
            down.labels.iter().chain([&down.title]).map(|label| label.width()).fold(3, usize::max);
        let characters = characters.min(self.characters_from(MARGIN) / 3);
        let left = MARGIN + characters as f64 * CHARACTER + 10.0;
        let margin_width = if down.margin.is_empty() { 0.0 } else { FIGURE_WIDTH + 4.0 };
        let width =
            ((self.width - MARGIN - left - margin_width) / across.labels.len() as f64).min(WIDEST_CELL);
        let right = left + width * across.labels.len() as f64;
        // Rows are lower if the cells are too narrow for figures.
        let height = if width < SHORT_FIGURE_WIDTH { 16.0 } else { 26.0 };
        let baseline = height / 2.0 + 3.5;
        self.column_headings(across, left, width);
        let flush_right = r#"text-anchor="end""#;
        self.text(
            left - 8.0,
            self.y,
            &format!(r#"{flush_right} font-weight="bold""#),
            &fitted(&down.title, characters),
        );
        if !down.margin.is_empty() {
            self.text(right + margin_width / 2.0, self.y, &format!(r#"text-anchor="middle" {FAINT}"#), "any");
        }
        self.y += 7.0;

        let darkest = cells.iter().flatten().map(|share| share.chance).fold(f64::MIN_POSITIVE, f64::max);
        for (row, shares) in cells.iter().enumerate() {
            self.text(left - 8.0, self.y + baseline, flush_right, &fitted(&down.labels[row], characters));
            for (column, &share) in shares.iter().enumerate() {
                let (x, y, fill) = (left + width * column as f64, self.y, color(0));
                if share.chance > 0.0 {
                    let shade = 0.05 + (DARKEST - 0.05) * share.chance / darkest;
                    let (inner_width, inner_height) = (width - 1.0, height - 1.0);
                    self.datum(
                        "rect",
                        format_args!(
                            r#"x="{x:.1}" y="{y:.1}" width="{inner_width:.1}" height="{inner_height}" fill="{fill}" fill-opacity="{shade:.2}""#
                        ),
                        &format!("{}, {}: {}", in_words(down, row), in_words(across, column), percent(share)),
                    );
                    self.figure((x, y + baseline), width, share, "");
                }
            }
            if let Some(&share) = down.margin.get(row) {
                self.figure((right, self.y + baseline), margin_width, share, FAINT);
            }
            self.y += height;
        }
        if !across.margin.is_empty() && width >= SHORT_FIGURE_WIDTH {
            self.text(left - 8.0, self.y + baseline, &format!("{flush_right} {FAINT}"), "any");
            for (column, &share) in across.margin.iter().enumerate() {
                self.figure((left + width * column as f64, self.y + baseline), width, share, FAINT);
            }
            self.y += height;
        }
    }

    /// Texts are broken over lines. Numbers that would collide are thinned out.
    fn column_headings(&mut self, across: &Side, left: f64, width: f64) {
        self.y += 8.0;
        if !across.title.is_empty() {
            self.y += LINE_HEIGHT;
            let middle = left + width * across.labels.len() as f64 / 2.0;
            let title = fitted(&across.title, self.characters_from(left));
            self.text(middle, self.y, r#"text-anchor="middle" font-weight="bold""#, &title);
        }
        let widest = across.labels.iter().map(|label| label.width()).max().unwrap_or(0);
        let needed = if across.is_numeric { widest } else { widest.min(4) };
        let every = ((needed as f64 + 0.5) * CHARACTER / width).ceil();
        let characters = (width * every / CHARACTER) as usize;
        let headings: Vec<_> = across.labels.iter().map(|label| wrapped(label, characters)).collect();
        let depth = headings.iter().map(Vec::len).max().unwrap_or(1).clamp(1, 3);
        self.y += 4.0 + 14.0 * depth as f64;
        for (column, lines) in headings.iter().enumerate().step_by(every as usize) {
            for (rise, line) in lines.iter().take(depth).rev().enumerate() {
                let x = left + width * (column as f64 + 0.5);
                self.text(x, self.y - 14.0 * rise as f64, r#"text-anchor="middle""#, line);
            }
        }
    }

    /// A cell's chance: whole, or in whole percents if only those fit, or not at all.
    fn figure(&mut self, (x, y): (f64, f64), width: f64, share: Share, attributes: &str) {
        let text = match (share.chance * 100.0).round() {
            _ if width >= FIGURE_WIDTH - 1.0 => percent(share),
            _ if width < SHORT_FIGURE_WIDTH => return,
            0.0 => "<1%".to_owned(),
            100.0 if !share.is_certain => ">99%".to_owned(),
            whole => format!("{whole}%"),
        };
        // The pointer has to reach the cell beneath, which holds the title.
        let attributes =
            format!(r#"text-anchor="middle" font-size="10.5" pointer-events="none" {attributes}"#);
        self.text(x + width / 2.0, y, &attributes, &text);
    }
}

fn in_words(side: &Side, index: usize) -> String {
    format!("{} {}", fitted(&side.title, 40), fitted(&side.labels[index], 80)).trim_start().to_owned()
}
