//! Odds as charts in SVG: headings and legends here, and the drawings in the modules below.

mod canvas;
mod grid;
mod plot;
mod words;

use unicode_width::UnicodeWidthStr;

pub(crate) use canvas::Background;
use canvas::{CHARACTER, Canvas, FAINT, LINE_HEIGHT, MARGIN, Mark, SWATCH_WIDTH};

use super::MOST_BAR_SERIES;
use super::figures::{self, series_letter};
use super::grid::Grid;
use super::plot::Plot;
use super::rows::{Grouping, Rows};
use super::sweep::{self, TextColumns};
use crate::distribution::{Contest, Odds, Sweep, field_names};
use crate::render::terminal::fitted;
use crate::reply::Reply;
use crate::value::Value;

pub(crate) const USUAL_WIDTH: u32 = 800;

pub(crate) fn write(reply: &Reply, width: u32, background: Background) -> String {
    let mut canvas = Canvas::new(width.clamp(280, 4000).into());
    let title = match reply {
        Reply::Sweep(sweep) => sweep::title(sweep),
        Reply::Outputs(outputs) => format!("{} outputs", outputs.len()),
        _ => reply.series().iter().map(|odds| odds.title.as_str()).collect::<Vec<_>>().join(" vs "),
    };
    // A long list of rolls is better read in the legend alone.
    let rolls = if let Reply::Sweep(sweep) = reply { sweep.series_count() } else { reply.series().len() };
    if rolls == 1 || title.width() <= canvas.characters_from(MARGIN) * 2 / 3 {
        canvas.title(&title);
    }
    match reply {
        Reply::Sweep(sweep) => canvas.sweep(sweep),
        _ => canvas.question(reply.series(), reply.contest()),
    }
    canvas.finish(&title, background)
}

/// Records count, since their fields may be numbers.
fn has_numbers(odds: &Odds) -> bool {
    odds.outcomes.first().is_some_and(|first| matches!(first.value, Value::Number(_) | Value::Record(_)))
}

fn mark_for(series: &[Odds]) -> Mark {
    if series.len() > MOST_BAR_SERIES { Mark::Line } else { Mark::Bar }
}

/// What the lines that name the series have in common.
struct Legend {
    /// `None` for many series of texts, which a grid tells apart by their letters.
    swatch: Option<Mark>,
    /// In characters.
    name_width: usize,
    /// Many series have room for no other figure. A few have none here, and all their figures below.
    means: Vec<String>,
}

impl Legend {
    fn new(series: &[Odds], characters: usize) -> Self {
        let mark = mark_for(series);
        let mean = |odds| figures::statistics(odds).first().map(|(name, figure)| format!("{name} {figure}"));
        let means: Vec<_> =
            series.iter().filter(|_| mark == Mark::Line).map(|odds| mean(odds).unwrap_or_default()).collect();
        let means_width = means.iter().map(|mean| mean.width() + 2).max().unwrap_or(0);
        let widest = series.iter().map(|odds| odds.title.width() + "AA: ".len()).max().unwrap_or(0);
        Self {
            swatch: (mark == Mark::Bar || series.iter().any(has_numbers)).then_some(mark),
            name_width: widest.min(characters.saturating_sub(means_width).max(8)),
            means,
        }
    }
}

impl Canvas {
    fn sweep(&mut self, sweep: &Sweep) {
        let quantities = sweep::quantities(sweep, TextColumns::AsWritten);
        sweep::remarks(sweep, &quantities).iter().for_each(|remark| self.paragraph(MARGIN, remark));
        let lines = sweep::by_first_variable(sweep, &quantities);
        for plot in sweep::plots(&sweep.variables[0], &lines) {
            if lines.len() > 1 {
                self.legend(&plot.lines);
            }
            self.plot(&plot, Mark::Line);
        }
        for (heading, taken) in sweep::policies(sweep) {
            let rows = sweep.rows().zip(taken).filter_map(|(row, option)| Some((row.name(), option?)));
            let rows: Vec<_> = rows.collect();
            // Only the rows where the option changes are named.
            let changes =
                rows.chunk_by(|a, b| a.1 == b.1).map(|run| format!("{} from {}", run[0].1, run[0].0));
            self.paragraph(
                MARGIN,
                &fitted(&format!("{heading} is {}.", changes.collect::<Vec<_>>().join("; ")), 600),
            );
        }
        if let Some(plot) =
            sweep::curves(sweep).and_then(|curves| Plot::of_numbers(&curves, self.plot_pixels() / 2))
        {
            self.legend(&plot.lines);
            self.plot(&plot, Mark::Line);
        }
    }

    /// One roll or several.
    fn question(&mut self, series: &[Odds], contest: Option<Contest>) {
        let (shared, own) = figures::split_remarks(series);
        let legend = Legend::new(series, self.characters_from(MARGIN + SWATCH_WIDTH));
        for (index, (odds, remarks)) in series.iter().zip(own).enumerate() {
            let x = if series.len() == 1 { MARGIN } else { self.series_name(&legend, index, &odds.title) };
            if series.len() <= MOST_BAR_SERIES {
                self.pairs(x, &figures::statistics(odds));
            }
            let choice = odds.options.as_ref().map(figures::choice_remark);
            remarks.iter().chain(&choice).for_each(|remark| self.paragraph(x, remark));
        }
        shared.iter().for_each(|remark| self.paragraph(MARGIN, remark));
        match (series, field_names(series).as_deref()) {
            ([odds], Some(&[first, second])) => self.two_fields(odds, [first, second]),
            (_, Some(fields)) => {
                for field in fields {
                    let margins: Vec<_> = series
                        .iter()
                        .map(|odds| Odds { title: odds.title.clone(), ..odds.margin(field) })
                        .collect();
                    self.subtitle(field);
                    self.field_means(&margins);
                    self.outcomes(&margins);
                }
            }
            (_, None) => {
                self.pairs(MARGIN, &figures::contest(contest));
                self.outcomes(series);
            }
        }
    }

    /// A line of the legend. Gives where the name starts.
    fn series_name(&mut self, legend: &Legend, index: usize, title: &str) -> f64 {
        self.y += LINE_HEIGHT;
        let x = legend.swatch.map_or(MARGIN, |mark| self.swatch(MARGIN, index, mark));
        self.text(x, self.y, "", &fitted(&format!("{}: {title}", series_letter(index)), legend.name_width));
        if let Some(mean) = legend.means.get(index).filter(|mean| !mean.is_empty()) {
            self.text(x + (legend.name_width + 2) as f64 * CHARACTER, self.y, FAINT, mean);
        }
        x
    }

    fn field_means(&mut self, margins: &[Odds]) {
        if let [only] = margins {
            return self.pairs(MARGIN, &figures::statistics(only));
        }
        let mean = |(index, odds)| {
            let (name, figure) = figures::statistics(odds).into_iter().next()?;
            Some((format!("{}: {name}", series_letter(index)), figure))
        };
        let means: Vec<_> = margins.iter().enumerate().filter_map(mean).collect();
        self.pairs(
            MARGIN,
            &means.iter().map(|(name, figure)| (name.as_str(), figure.clone())).collect::<Vec<_>>(),
        );
    }

    /// Numbers stand on an axis. Truths and texts follow in rows, where their words have room.
    fn outcomes(&mut self, series: &[Odds]) {
        let Some(first) = series.first() else { return };
        let mark = mark_for(series);
        let pixels_per_value = if mark == Mark::Bar { series.len() * 2 - 1 } else { 2 };
        let plot = Plot::of_numbers(series, self.plot_pixels() / pixels_per_value);
        plot.iter().for_each(|plot| self.plot(plot, mark));
        let rows = Rows::new(series, Grouping::table(first.layout.rows));
        match mark {
            _ if rows.labels.is_empty() => self.paragraph(MARGIN, "There are no outcomes."),
            _ if rows.numbers() == rows.labels.len() => {}
            Mark::Bar => self.word_bars(series, &rows),
            Mark::Line => self.grid(&Grid::of_words(series, &rows)),
        }
    }
}
