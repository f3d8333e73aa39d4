//! Odds as a labelled bar chart in SVG.

use std::fmt::{Arguments, Write};

use unicode_width::UnicodeWidthStr;

use super::figures::{self, percent_beside, series_letter};
use super::rows::{Chances, Grouping, Rows, round_up};
use crate::distribution::{Contest, Odds};
use crate::render::terminal::fitted;

/// Outcomes share bars only when there are more of them than pixels.
const GROUPING: Grouping = Grouping { fold_above: 1200, bin_above: 1200, bins: 600 };
/// The Okabe-Ito palette, which stays distinct with any colour vision.
const COLORS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"];
const INK: &str = "#222";
const FAINT_INK: &str = "#666";

const WIDTH: f64 = 800.0;
const LEFT: f64 = 76.0;
const PLOT_WIDTH: f64 = 700.0;
const PLOT_HEIGHT: f64 = 300.0;
const LINE_HEIGHT: f64 = 19.0;
/// About the width of a character at the size of the labels.
const CHARACTER: f64 = 7.2;
const LINE_CHARACTERS: usize = 104;

pub(crate) fn svg(series: &[Odds], contest: Option<Contest>) -> String {
    let rows = Rows::new(series, GROUPING);
    let chances: Vec<_> = series.iter().map(|odds| rows.chances(odds)).collect();
    let labels: Vec<_> = rows.labels.iter().map(|label| fitted(&label.to_string(), 44)).collect();
    let title = series.iter().map(|odds| fitted(&odds.title, 70)).collect::<Vec<_>>().join(" vs ");

    let mut chart = Chart { body: String::new(), y: 32.0 };
    chart.text(LEFT, chart.y, r#"font-size="18" font-weight="bold""#, &fitted(&title, 64));
    chart.y += 4.0;
    chart.legend(series, contest);
    if rows.is_grouped() {
        chart.line(LEFT, "There are too many outcomes to draw, so several share each bar.");
    }
    chart.y += 24.0 + PLOT_HEIGHT;
    let ceiling = chart.chance_axis(chances.iter().flatten().map(|row| row.here).fold(0.0, f64::max));
    for (index, odds) in series.iter().enumerate() {
        chart.bars(
            &chances[index],
            &labels,
            Lane { index, count: series.len(), ceiling, trials: odds.trials },
        );
    }
    chart.value_axis(&labels, rows.labels.iter().all(|label| label.is_number()));

    let (height, title, body) = (chart.y.ceil() + 16.0, escaped(&title), chart.body);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" font-family="sans-serif" font-size="12" fill="{INK}">
<title>{title}</title>
<rect width="100%" height="100%" fill="#fff"/>
{body}</svg>"##
    )
}

/// Drawn from the top down; `y` is the last baseline used.
struct Chart {
    body: String,
    y: f64,
}

/// Where the bars of one series stand among those of the others, and their scale.
struct Lane {
    index: usize,
    count: usize,
    /// The chance at the top of the plot.
    ceiling: f64,
    trials: Option<u64>,
}

impl Chart {
    fn element(&mut self, element: Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.body, "{element}");
    }

    fn text(&mut self, x: f64, y: f64, attributes: &str, text: &str) {
        self.element(format_args!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#, escaped(text)));
    }

    fn rule(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), color: &str) {
        self.element(format_args!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{color}"/>"#));
    }

    fn line(&mut self, x: f64, text: &str) {
        if !text.is_empty() {
            self.y += LINE_HEIGHT;
            self.text(x, self.y, &format!(r#"fill="{FAINT_INK}""#), &fitted(text, LINE_CHARACTERS));
        }
    }

    fn legend(&mut self, series: &[Odds], contest: Option<Contest>) {
        let listed = |pairs: Vec<(&str, String)>| {
            pairs.iter().map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(" · ")
        };
        let x = if series.len() > 1 { LEFT + 18.0 } else { LEFT };
        for (index, odds) in series.iter().enumerate() {
            if series.len() > 1 {
                self.y += LINE_HEIGHT;
                let (y, color) = (self.y - 10.0, COLORS[index % COLORS.len()]);
                self.element(format_args!(
                    r#"<rect x="{LEFT}" y="{y}" width="11" height="11" fill="{color}"/>"#
                ));
                let name = format!("{}: {}", series_letter(index), fitted(&odds.title, 80));
                self.text(x, self.y, r#"font-weight="bold""#, &name);
            }
            self.line(x, &listed(figures::statistics(odds)));
            figures::remarks(odds).iter().for_each(|remark| self.line(x, remark));
        }
        self.line(LEFT, &listed(contest.map(figures::contest).unwrap_or_default()));
    }

    /// Gives the chance at the top of the axis.
    fn chance_axis(&mut self, tallest: f64) -> f64 {
        let tallest = tallest.clamp(1e-9, 1.0);
        let step = round_up(tallest / 6.0);
        let steps = (tallest / step - 1e-9).ceil();
        let decimals = (-libm::log10(step * 100.0) - 1e-9).ceil().max(0.0) as usize;
        for tick in (0..=steps as u32).map(f64::from) {
            let y = self.y - PLOT_HEIGHT * tick / steps;
            self.rule((LEFT, y), (LEFT + PLOT_WIDTH, y), if tick == 0.0 { FAINT_INK } else { "#e4e4e4" });
            self.text(
                LEFT - 8.0,
                y + 4.0,
                r#"text-anchor="end""#,
                &format!("{:.decimals$}%", tick * step * 100.0),
            );
        }
        let middle = self.y - PLOT_HEIGHT / 2.0;
        let turned =
            format!(r#"text-anchor="middle" fill="{FAINT_INK}" transform="rotate(-90 18 {middle})""#);
        self.text(18.0, middle, &turned, "chance");
        step * steps
    }

    fn bars(&mut self, chances: &[Chances], labels: &[String], lane: Lane) {
        let slot = PLOT_WIDTH / labels.len() as f64;
        let filled = if slot < 4.0 { slot } else { (slot * 0.82).min(120.0 * lane.count as f64) };
        let width = filled / lane.count as f64;
        let floor = self.y;
        let level = |chance: f64| floor - PLOT_HEIGHT * (chance / lane.ceiling).min(1.04);
        let color = COLORS[lane.index % COLORS.len()];
        for (row, (chances, label)) in
            chances.iter().zip(labels).enumerate().filter(|(_, (row, _))| row.here > 0.0)
        {
            let x = LEFT + slot * row as f64 + (slot - filled) / 2.0 + width * lane.index as f64;
            let (mut top, middle) = (level(chances.here), x + width / 2.0);
            let chance = percent_beside(chances.here, chances.elsewhere());
            self.element(format_args!(
                r#"<rect x="{x:.2}" y="{top:.2}" width="{width:.2}" height="{:.2}" fill="{color}"><title>{}</title></rect>"#,
                floor - top,
                escaped(&format!("{label}: {chance}")),
            ));
            if let Some(trials) = lane.trials.filter(|_| width >= 4.0) {
                let [low, high] = figures::interval(chances.here, trials).map(level);
                self.rule((middle, low), (middle, high), INK);
                top = high;
            }
            if width >= 5.5 * CHARACTER {
                self.text(middle, top - 5.0, r#"text-anchor="middle" font-size="11""#, &chance);
            }
        }
    }

    /// Numbers that would collide are thinned out; texts are slanted, since each is needed.
    fn value_axis(&mut self, labels: &[String], is_numeric: bool) {
        let slot = PLOT_WIDTH / labels.len().max(1) as f64;
        let longest = labels.iter().map(|label| label.width()).max().unwrap_or(0) as f64 * CHARACTER + 8.0;
        let is_slanted = !is_numeric && longest > slot;
        let needed = if is_slanted { 16.0 } else { longest };
        let every = round_up((needed / slot).max(1.0)).round() as usize;
        let is_round = |label: &String| label.parse::<i64>().is_ok_and(|value| value % every as i64 == 0);
        let first = labels.iter().take(every).position(is_round).unwrap_or(0);
        for (row, label) in labels.iter().enumerate().skip(first).step_by(every) {
            let (x, y) = (LEFT + slot * (row as f64 + 0.5), self.y + 18.0);
            self.rule((x, self.y), (x, self.y + 4.0), FAINT_INK);
            if is_slanted {
                let slant = format!(r#"text-anchor="end" transform="rotate(-50 {x:.1} {y:.1})""#);
                self.text(x, y, &slant, &fitted(label, 20));
            } else {
                self.text(x, y, r#"text-anchor="middle""#, label);
            }
        }
        self.y += 40.0 + if is_slanted { longest.min(20.0 * CHARACTER) * 0.75 } else { 0.0 };
        self.text(
            LEFT + PLOT_WIDTH / 2.0,
            self.y,
            &format!(r#"text-anchor="middle" fill="{FAINT_INK}""#),
            "value",
        );
    }
}

/// `text` has been through [`fitted`], and so holds no control characters.
fn escaped(text: &str) -> String {
    let entities =
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    entities.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}
