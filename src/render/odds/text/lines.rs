//! A line chart in characters. Each series has a letter, so the chart reads without colour too.

use unicode_width::UnicodeWidthStr;

use super::page::{Page, series_role};
use crate::render::odds::plot::{Axis, Line, Plot, Tick};
use crate::render::terminal::fitted;
use crate::reply::Role;

/// About how many rows there are for a few lines, and for more, which need room to part.
const HEIGHTS: [usize; 2] = [15, 20];
/// What the levels and the axis usually take of the width.
const USUAL_GUTTER: usize = 8;
const LETTERS: usize = 26;
/// The most columns between two neighbouring points.
const WIDEST_STEP: f64 = 24.0;
/// Stands where the points of several lines fall in one place.
const SEVERAL: char = '*';
/// A line between its points, at the bottom, in the middle and at the top of a row.
const DOTS: [char; 3] = ['.', '·', '˙'];

/// The lines that there are letters for.
pub(super) fn drawn(plot: &Plot) -> &[Line] {
    &plot.lines[..plot.lines.partition_point(|line| line.index < LETTERS)]
}

pub(super) fn marker(plot: &Plot, line: &Line) -> char {
    if plot.lines.len() == 1 && line.index == 0 { '●' } else { char::from(b'A' + line.index as u8) }
}

#[derive(Clone, Copy)]
enum Cell {
    Empty,
    Dot(char, usize),
    Marker(char, usize),
    Several,
}

/// Rows count from the bottom.
struct Canvas {
    cells: Vec<Vec<Cell>>,
    /// The first place, and the columns for each unit after it.
    x_scale: (f64, f64),
    y_scale: (f64, f64),
}

impl Canvas {
    fn column(&self, x: f64) -> f64 {
        (x - self.x_scale.0) * self.x_scale.1
    }

    fn place(&self, x: f64, y: f64) -> (f64, f64) {
        (self.column(x), (y - self.y_scale.0) * self.y_scale.1)
    }

    fn cell(&mut self, (column, row): (f64, f64)) -> Option<&mut Cell> {
        self.cells.get_mut(row.round() as usize)?.get_mut(column.round() as usize)
    }

    fn segment(&mut self, from: (f64, f64), to: (f64, f64), series: usize) {
        let steps = (to.0.round() - from.0.round()).max((to.1.round() - from.1.round()).abs()).max(1.0);
        for step in 0..=steps as usize {
            let part = step as f64 / steps;
            let (column, row) = (from.0 + (to.0 - from.0) * part, from.1 + (to.1 - from.1) * part);
            let third = ((row - row.round() + 0.5) * 3.0) as usize;
            if let Some(cell @ Cell::Empty) = self.cell((column, row)) {
                *cell = Cell::Dot(DOTS[third.min(2)], series);
            }
        }
    }

    fn draw(&mut self, line: &Line, marker: char) {
        let places: Vec<_> = line.points.iter().map(|point| self.place(point.x, point.y)).collect();
        places.windows(2).for_each(|pair| self.segment(pair[0], pair[1], line.index));
        for (_, &place) in line.points.iter().zip(&places).filter(|(point, _)| point.caption.is_some()) {
            if let Some(cell) = self.cell(place) {
                *cell = match *cell {
                    Cell::Marker(_, other) if other != line.index => Cell::Several,
                    Cell::Several => Cell::Several,
                    _ => Cell::Marker(marker, line.index),
                };
            }
        }
    }
}

impl Page {
    /// How many values fit across a chart.
    pub(super) fn plot_columns(&self) -> usize {
        self.width - USUAL_GUTTER
    }

    pub(super) fn lines(&mut self, plot: &Plot) {
        let levels = plot.y_ticks();
        let gutter = levels.iter().map(|(_, label)| label.width()).max().unwrap_or(0) + 2;
        let room = self.width.saturating_sub(gutter + 1);
        if room < 4 || drawn(plot).is_empty() {
            return;
        }
        let rows_per_level = (HEIGHTS[usize::from(plot.lines.len() > 4)] / (levels.len() - 1)).max(2);
        let height = rows_per_level * (levels.len() - 1);
        let (first, last) = plot.x_range();
        let steps = ((last - first) / plot.pitch).round().max(1.0);
        // A whole number of columns for each step keeps evenly spaced points even.
        let step_width = (room - 1) as f64 / steps;
        let span = steps * if step_width >= 2.0 { step_width.floor().min(WIDEST_STEP) } else { step_width };
        let (bottom, top) = (levels[0].0, levels[levels.len() - 1].0);
        let mut canvas = Canvas {
            cells: vec![vec![Cell::Empty; span.round() as usize + 1]; height + 1],
            x_scale: (first, if last > first { span / (last - first) } else { 0.0 }),
            y_scale: (bottom, height as f64 / (top - bottom)),
        };
        drawn(plot).iter().for_each(|line| canvas.draw(line, marker(plot, line)));

        self.out.new_line().push(Role::Faint, plot.y_title);
        for (row, cells) in canvas.cells.iter().enumerate().rev() {
            let (label, tick) = if row % rows_per_level == 0 {
                (&*levels[row / rows_per_level].1, '┤')
            } else {
                ("", '│')
            };
            self.out.new_line().push(Role::Faint, format_args!("{label:>0$} {tick}", gutter - 2));
            self.cells(cells);
        }
        self.x_axis(plot, &canvas, gutter);
        if canvas.cells.iter().flatten().any(|cell| matches!(cell, Cell::Several)) {
            self.sentence(&format!("{SEVERAL} is where lines meet."));
        }
        if drawn(plot).len() < plot.lines.len() {
            self.sentence(&format!("Only the first {LETTERS} lines are drawn; `format svg` draws them all."));
        }
        plot.remarks.iter().for_each(|remark| self.sentence(remark));
    }

    fn cells(&mut self, cells: &[Cell]) {
        // Spaces are written only once something follows them.
        let mut spaces = 1;
        for cell in cells {
            let (role, symbol) = match *cell {
                Cell::Empty => {
                    spaces += 1;
                    continue;
                }
                Cell::Dot(symbol, series) | Cell::Marker(symbol, series) => (series_role(series), symbol),
                Cell::Several => (Role::Plain, SEVERAL),
            };
            self.out.plain(" ".repeat(std::mem::take(&mut spaces))).push(role, symbol);
        }
    }

    fn x_axis(&mut self, plot: &Plot, canvas: &Canvas, gutter: usize) {
        let columns = canvas.cells[0].len();
        let mut ticks: Vec<Tick> = plot.x_ticks(columns as f64);
        if matches!(plot.axis, Axis::Names(_)) {
            // The first name cannot stand to the left of the axis, so it needs more of the room on its right.
            let step = columns / (ticks.len() - 1).max(1);
            let widest = step.min((step + gutter) * 2 / 3).max(8) - 1;
            ticks.iter_mut().for_each(|(_, name)| *name = fitted(name, widest));
        }
        let (mut rule, mut labels) = (vec!['─'; columns], String::new());
        for (x, label) in ticks {
            let column = (canvas.column(x).round() as usize).min(columns - 1);
            let start = (gutter + 1 + column).saturating_sub(label.width() / 2);
            let start = start.min(self.width.saturating_sub(label.width()));
            if (labels.is_empty() || start > labels.width()) && label.width() <= self.width {
                rule[column] = '┬';
                labels += &(" ".repeat(start - labels.width()) + &label);
            }
        }
        let rule: String = rule.into_iter().collect();
        self.out.new_line().push(Role::Faint, format_args!("{:>gutter$}─{rule}", '└'));
        self.out.new_line().push(Role::Faint, labels);
        let title = fitted(&plot.x_title, columns);
        let indent = gutter + 1 + columns.saturating_sub(title.width()) / 2;
        self.out.new_line().plain(" ".repeat(indent)).push(Role::Faint, title);
    }
}
