//! An SVG document that is drawn from the top down.
//!
//! It has no script, style element or style attribute, so a strict content security policy lets it
//! through. Words and rules are in `currentColor`, so a page can show it in light or dark.

use std::fmt::{Arguments, Write};

use unicode_width::UnicodeWidthStr;

use crate::render::odds::plot::Line;
use crate::render::terminal::{filled, fitted, wrapped};

pub(super) const MARGIN: f64 = 16.0;
pub(super) const LINE_HEIGHT: f64 = 18.0;
/// The width of a character of the labels, in the widest of the usual fonts.
pub(super) const CHARACTER: f64 = 7.0;
/// With the space after it.
pub(super) const SWATCH_WIDTH: f64 = 23.0;
/// The attributes of what is secondary.
pub(super) const FAINT: &str = r#"fill-opacity=".72""#;
/// After the Okabe-Ito palette, which stays distinct with any colour vision, but of a lightness that
/// shows on both white and black.
const COLORS: [&str; 8] =
    ["#2b7fd4", "#df8a00", "#12a074", "#cc6aa5", "#d9522c", "#35aed3", "#8f6fd8", "#8e9430"];
/// Lines differ in their dashes too once there are many.
const DASHES: [&str; 3] = ["none", "7 3", "2 3"];

pub(super) fn color(series: usize) -> &'static str {
    COLORS[series % COLORS.len()]
}

/// The attributes of a series' line.
pub(super) fn stroke(series: usize) -> String {
    let dashes = DASHES[series / 4 % DASHES.len()];
    format!(r#"fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{dashes}""#, color(series))
}

/// What lies behind the chart.
#[derive(Clone, Copy)]
pub(crate) enum Background {
    /// A white sheet, for a file that may be shown on anything.
    Paper,
    /// The page that the chart is part of, whose text colour it takes.
    Page,
}

/// How a legend shows a series.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Bar,
    Line,
}

pub(super) struct Canvas {
    body: String,
    pub(super) width: f64,
    /// How far down the drawing has come.
    pub(super) y: f64,
}

impl Canvas {
    pub(super) fn new(width: f64) -> Self {
        Self { body: String::new(), width, y: MARGIN - 6.0 }
    }

    pub(super) fn finish(self, title: &str, background: Background) -> String {
        let Self { body, width, y } = self;
        let (height, title) = ((y + MARGIN).ceil(), escaped(&fitted(title, 200)));
        let (ink, paper) = match background {
            Background::Paper => {
                (r##" color="#1c1c1c""##, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n")
            }
            Background::Page => ("", ""),
        };
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="group" aria-label="{title}" font-family="sans-serif" font-size="12" fill="currentColor"{ink}>
<title>{title}</title>
{paper}{body}</svg>"#
        )
    }

    pub(super) fn element(&mut self, element: Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.body, "{element}");
    }

    /// A shape that tells its value on hover, on focus and to a screen reader.
    pub(super) fn datum(&mut self, tag: &str, attributes: Arguments<'_>, caption: &str) {
        let caption = escaped(&fitted(caption, 300));
        self.element(format_args!(
            r#"<{tag} {attributes} role="img" tabindex="0"><title>{caption}</title></{tag}>"#
        ));
    }

    /// `text` has been fitted to its room.
    pub(super) fn text(&mut self, x: f64, y: f64, attributes: &str, text: &str) {
        self.element(format_args!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#, escaped(text)));
    }

    pub(super) fn rule(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), opacity: f64) {
        self.element(format_args!(
            r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="currentColor" stroke-opacity="{opacity}"/>"#
        ));
    }

    /// How many characters fit between `x` and the right margin.
    pub(super) fn characters_from(&self, x: f64) -> usize {
        ((self.width - MARGIN - x) / CHARACTER) as usize
    }

    pub(super) fn title(&mut self, text: &str) {
        let characters = self.characters_from(MARGIN) * 2 / 3;
        for line in wrapped(&fitted(text, characters * 5 / 2), characters) {
            self.y += 22.0;
            self.text(MARGIN, self.y, r#"font-size="16" font-weight="bold""#, &line);
        }
        self.y += 2.0;
    }

    pub(super) fn subtitle(&mut self, text: &str) {
        self.y += LINE_HEIGHT + 12.0;
        let text = fitted(text, self.characters_from(MARGIN) * 3 / 4);
        self.text(MARGIN, self.y, r#"font-size="14" font-weight="bold""#, &text);
    }

    pub(super) fn paragraph(&mut self, x: f64, text: &str) {
        for line in wrapped(text, self.characters_from(x)) {
            self.y += LINE_HEIGHT;
            self.text(x, self.y, FAINT, &line);
        }
    }

    /// Names and values, with no line broken inside a pair. One too long for a line is left out.
    pub(super) fn pairs(&mut self, x: f64, pairs: &[(&str, String)]) {
        let room = self.characters_from(x);
        let pairs = pairs.iter().map(|(name, value)| format!("{name} {value}"));
        for line in filled(&mut pairs.filter(|pair| pair.width() <= room), " · ", room) {
            self.paragraph(x, &line);
        }
    }

    /// A series' swatch at `x` on the current line. Gives where its name starts.
    pub(super) fn swatch(&mut self, x: f64, series: usize, mark: Mark) -> f64 {
        let y = self.y - 4.0;
        match mark {
            Mark::Bar => self.element(format_args!(
                r#"<path d="M{x:.1} {y:.1}h17" stroke="{}" stroke-width="10"/>"#,
                color(series)
            )),
            Mark::Line => self.element(format_args!(r#"<path d="M{x:.1} {y:.1}h17" {}/>"#, stroke(series))),
        }
        x + SWATCH_WIDTH
    }

    /// The lines' names, in as many columns as fit.
    pub(super) fn legend(&mut self, lines: &[Line]) {
        self.y += 10.0;
        let widest = self.characters_from(MARGIN + SWATCH_WIDTH);
        let names: Vec<_> = lines.iter().map(|line| fitted(&line.name, widest)).collect();
        let pitch =
            names.iter().map(|name| name.width()).max().unwrap_or(0) as f64 * CHARACTER + SWATCH_WIDTH + 15.0;
        let across = (((self.width - 2.0 * MARGIN + 15.0) / pitch) as usize).max(1);
        for (at, (line, name)) in lines.iter().zip(&names).enumerate() {
            self.y += if at % across == 0 { LINE_HEIGHT } else { 0.0 };
            let x = self.swatch(MARGIN + (at % across) as f64 * pitch, line.index, Mark::Line);
            self.text(x, self.y, "", name);
        }
    }
}

/// `text` has been through [`fitted`], and so holds no control characters.
fn escaped(text: &str) -> String {
    let entities =
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    entities.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}
