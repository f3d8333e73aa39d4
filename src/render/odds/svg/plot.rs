//! Bars or lines over an axis.

use unicode_width::UnicodeWidthStr;

use super::canvas::{CHARACTER, Canvas, FAINT, LINE_HEIGHT, MARGIN, Mark, color, stroke};
use crate::render::odds::plot::{Axis, Caption, Line, Plot, Point};
use crate::render::terminal::{fitted, wrapped};

/// What the levels usually take of the width.
const USUAL_GUTTER: f64 = 44.0;
const WIDEST_BAR: f64 = 64.0;
/// Above this many points of lines, only some tell their values, or the file would be huge.
const MOST_READINGS: usize = 4000;

/// Where a plot's places and levels fall.
struct Frame {
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    /// The places at the left and right edges.
    places: (f64, f64),
    /// The levels at the bottom and top edges.
    levels: (f64, f64),
}

impl Frame {
    fn x(&self, place: f64) -> f64 {
        self.left + self.pixels(place - self.places.0)
    }

    fn pixels(&self, distance: f64) -> f64 {
        distance / (self.places.1 - self.places.0) * (self.right - self.left)
    }

    fn y(&self, level: f64) -> f64 {
        let part = (level - self.levels.0) / (self.levels.1 - self.levels.0);
        self.bottom - part * (self.bottom - self.top)
    }
}

impl Canvas {
    pub(super) fn plot_pixels(&self) -> usize {
        (self.width - 2.0 * MARGIN - USUAL_GUTTER) as usize
    }

    pub(super) fn plot(&mut self, plot: &Plot, mark: Mark) {
        let levels = plot.y_ticks();
        let gutter =
            levels.iter().map(|(_, label)| label.width()).max().unwrap_or(0) as f64 * CHARACTER + 10.0;
        self.y += LINE_HEIGHT + 8.0;
        self.text(MARGIN, self.y, &format!(r#"font-style="italic" {FAINT}"#), plot.y_title);
        let (first, last) = plot.x_range();
        let is_named = matches!(plot.axis, Axis::Names(_));
        let least_padding =
            if mark == Mark::Bar || is_named || first == last { plot.pitch / 2.0 } else { 0.0 };
        let padding = least_padding.max((last - first) * 0.025);
        let top = self.y + 20.0;
        let frame = Frame {
            left: MARGIN + gutter,
            right: self.width - MARGIN,
            top,
            bottom: top + (self.width * 0.4).clamp(190.0, 340.0).round(),
            places: (first - padding, last + padding),
            levels: (levels[0].0, levels[levels.len() - 1].0),
        };
        for (level, label) in &levels {
            let y = frame.y(*level);
            self.rule((frame.left, y), (frame.right, y), if *level == 0.0 { 0.55 } else { 0.13 });
            self.text(frame.left - 7.0, y + 4.0, &format!(r#"text-anchor="end" {FAINT}"#), label);
        }
        self.x_axis(plot, &frame);
        let every = plot.lines.iter().map(|line| line.points.len()).sum::<usize>().div_ceil(MOST_READINGS);
        for (lane, line) in plot.lines.iter().enumerate() {
            match mark {
                Mark::Bar => self.bars(plot, lane, &frame),
                Mark::Line => self.line(plot, line, &frame, every.max(1)),
            }
        }
        plot.remarks.iter().for_each(|remark| self.paragraph(MARGIN, remark));
    }

    fn x_axis(&mut self, plot: &Plot, frame: &Frame) {
        let (first, last) = plot.x_range();
        let ticks = plot.x_ticks(frame.pixels(last - first) / CHARACTER);
        // Names are broken over lines, and thinned out only if even short words would collide.
        let (every, widest) = match plot.axis {
            Axis::Names(_) => {
                let characters = frame.pixels(1.0) / CHARACTER;
                let every = (7.0 / characters).ceil();
                (every as usize, (characters * every) as usize - 1)
            }
            Axis::Numbers { .. } => (1, self.characters_from(MARGIN)),
        };
        let mut deepest = 1;
        for (place, label) in ticks.iter().step_by(every) {
            let x = frame.x(*place);
            self.rule((x, frame.bottom), (x, frame.bottom + 4.0), 0.55);
            for (row, line) in wrapped(label, widest).iter().take(3).enumerate() {
                let half = line.width() as f64 * CHARACTER / 2.0;
                let x = x.min(self.width - half - 2.0).max(half + 2.0);
                self.text(x, frame.bottom + 18.0 + 14.0 * row as f64, r#"text-anchor="middle""#, line);
                deepest = deepest.max(row + 1);
            }
        }
        self.y = frame.bottom + 22.0 + 14.0 * deepest as f64;
        let title = fitted(&plot.x_title, self.characters_from(frame.left));
        let attributes = format!(r#"text-anchor="middle" font-style="italic" {FAINT}"#);
        self.text((frame.left + frame.right) / 2.0, self.y, &attributes, &title);
    }

    /// The bars of one series, which stand in its `lane` beside those of the others.
    fn bars(&mut self, plot: &Plot, lane: usize, frame: &Frame) {
        let (line, lanes) = (&plot.lines[lane], plot.lines.len() as f64);
        let slot = frame.pixels(plot.pitch);
        let filled = if slot < 4.0 { slot + 0.05 } else { (slot * 0.84).min(WIDEST_BAR * lanes) };
        let (width, fill) = (filled / lanes, color(line.index));
        // Smoothed edges would draw seams between bars that touch.
        let edges = if slot < 4.0 { r#" shape-rendering="crispEdges""# } else { "" };
        for (point, caption) in readings(line) {
            let x = frame.x(point.x) - filled / 2.0 + width * lane as f64;
            // What can come up is never drawn as nothing.
            let height = (frame.bottom - frame.y(point.y)).max(0.75);
            let (mut top, middle) = (frame.bottom - height, x + width / 2.0);
            self.datum(
                "rect",
                format_args!(
                    r#"x="{x:.2}" y="{top:.2}" width="{width:.2}" height="{height:.2}" fill="{fill}"{edges}"#
                ),
                &in_words(plot, line, caption),
            );
            if let Some(interval) = caption.interval.filter(|_| width >= 4.0) {
                let [low, high] = interval.map(|level| frame.y(level));
                self.rule((middle, low), (middle, high), 0.9);
                top = high;
            }
            let room = if lanes == 1.0 { slot } else { width };
            if room >= 6.0 * CHARACTER {
                self.text(middle, top - 5.0, r#"text-anchor="middle" font-size="10.5""#, &caption.figure);
            }
        }
    }

    /// Of its points, one in `every` tells its value.
    fn line(&mut self, plot: &Plot, line: &Line, frame: &Frame, every: usize) {
        let corner = |point: &Point| format!("{:.1},{:.1}", frame.x(point.x), frame.y(point.y));
        let corners = line.points.iter().map(corner).collect::<Vec<_>>().join(" ");
        self.element(format_args!(
            r#"<polyline points="{corners}" stroke-linejoin="round" {}/>"#,
            stroke(line.index)
        ));
        // Crowded points would hide the line, so they are there only to be pointed at.
        let is_crowded = frame.pixels(plot.pitch) < 9.0 && plot.lines.iter().any(|it| it.points.len() > 12);
        let radius = if frame.pixels(plot.pitch) < 16.0 { 2.2 } else { 3.0 };
        let paint = format!(
            r#"fill="{}" stroke="transparent" stroke-width="8""#,
            if is_crowded { "transparent" } else { color(line.index) }
        );
        for (point, caption) in readings(line).step_by(every) {
            let (x, y) = (frame.x(point.x), frame.y(point.y));
            if let Some(interval) = caption.interval.filter(|_| !is_crowded) {
                let [low, high] = interval.map(|level| frame.y(level));
                self.rule((x, low), (x, high), 0.6);
            }
            let attributes = format_args!(r#"cx="{x:.1}" cy="{y:.1}" r="{radius}" {paint}"#);
            self.datum("circle", attributes, &in_words(plot, line, caption));
        }
    }
}

fn readings(line: &Line) -> impl Iterator<Item = (&Point, &Caption)> {
    line.points.iter().filter_map(|point| Some((point, point.caption.as_ref()?)))
}

fn in_words(plot: &Plot, line: &Line, caption: &Caption) -> String {
    let whose = if plot.lines.len() > 1 { format!("{}, ", fitted(&line.name, 80)) } else { String::new() };
    format!("{whose}{}: {}", fitted(&caption.place, 120), caption.figure)
}
