//! The right-hand pane: statistics, chart and table, and the state of the run.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{LineGauge, Padding, Paragraph, Wrap};

use super::{OVERLAID, OWN, chart, pane, table};
use crate::error::Error;
use crate::render;
use crate::workbench::app::{App, Focus};
use crate::workbench::job::{Calculation, State};
use crate::workbench::profile::{Profile, View, values_from};

/// A run that ends sooner than this shows no progress bar, which would only flicker.
const MOMENT: Duration = Duration::from_millis(120);

pub(super) fn draw(frame: &mut Frame<'_>, app: &mut App<'_>, area: Rect) {
    let block = pane("Odds", app.focus == Focus::Table)
        .title(view_tabs(app.view))
        .title_bottom(Line::from(status(&app.calculation)).right_aligned())
        .padding(Padding::horizontal(1));
    let inside = block.inner(area);
    frame.render_widget(block, area);

    let inside = draw_run(frame, app, inside);
    let Some(own) = app.calculation.shown() else {
        if matches!(app.calculation.state, State::Blank) {
            let invitation = "Type a roll, such as 3d6, or a whole program in either language.";
            frame.render_widget(Paragraph::new(invitation).dim().wrap(Wrap { trim: true }), inside);
        }
        return;
    };
    let mut heading = statistics(own, OWN, inside.width);
    let mut profiles = vec![own];
    if let Some(overlay) = &app.overlay {
        let state = match (overlay.calculation.error(), overlay.calculation.job()) {
            (Some(error), _) => format!(": {error}"),
            (_, Some(job)) => format!(": {:.0}% settled", job.settled * 100.0),
            _ => String::new(),
        };
        heading.push(format!("● {}{state}", overlay.title).fg(OVERLAID).into());
        if let Some(other) = overlay.calculation.shown() {
            heading.extend(statistics(other, OVERLAID, inside.width));
            profiles.push(other);
        }
    }
    let [top, rest] = Layout::vertical([Length(heading.len() as u16), Fill(1)]).areas(inside);
    let rows = values_from(&profiles, None, rest.height.into()).len() as u16;
    // A table that nearly fits may take a little from the chart.
    let table_height = if rows <= rest.height * 3 / 5 { rows + 1 } else { rest.height / 2 };
    let [upper, lower] = Layout::vertical([Fill(1), Length(table_height)]).areas(rest);
    frame.render_widget(Paragraph::new(heading), top);
    chart::draw(frame.buffer_mut(), &profiles, app.view, upper);
    table::draw(frame, &profiles, app.view, &mut app.scroll, lower);
    if is_outdated(&app.calculation) {
        frame.buffer_mut().set_style(inside, Style::new().dim());
    }
}

/// Draws the error or the progress bar at the bottom, and gives the room that is left.
fn draw_run(frame: &mut Frame<'_>, app: &App<'_>, area: Rect) -> Rect {
    let split = |height: usize| {
        let [rest, bottom] = Layout::vertical([Fill(1), Length(height as u16)]).areas(area);
        (rest, bottom)
    };
    match &app.calculation.state {
        State::Failed(error) => {
            let lines = explanation(error, area.width);
            let (rest, bottom) = split(lines.len().min(usize::from(area.height) * 2 / 3));
            frame.render_widget(Paragraph::new(lines), bottom);
            rest
        }
        State::Running(job) if job.started.elapsed() >= MOMENT => {
            let (rest, bottom) = split(1);
            let settled = if job.settled > 0.0 { job.settled.min(1.0) } else { 0.0 };
            let gauge = LineGauge::default()
                .ratio(settled)
                .label(format!("{:4.1}% settled", (settled * 1000.0).floor() / 10.0))
                .filled_symbol("━")
                .filled_style(OWN)
                .unfilled_style(Style::new().dim());
            frame.render_widget(gauge, bottom);
            rest
        }
        _ => area,
    }
}

fn explanation(error: &Error, width: u16) -> Vec<Line<'static>> {
    let place = error.place().map_or_else(String::new, |place| match place.origin() {
        Some(origin) => format!(" in {origin}"),
        None => format!(" line {}", place.line()),
    });
    let text = format!("error[{}]{place}: {}", error.code(), error.message());
    let help = error.help().map(|help| wrapped(&format!("help: {help}"), Style::new(), width));
    [wrapped(&text, Style::new().red(), width), help.unwrap_or_default()].concat()
}

fn is_outdated(calculation: &Calculation) -> bool {
    let is_slow = calculation.job().is_some_and(|job| job.started.elapsed() >= MOMENT);
    calculation.error().is_some() || (is_slow && calculation.partial().is_none())
}

fn status(calculation: &Calculation) -> String {
    match &calculation.state {
        State::Computed(time) if time.as_secs() == 0 => {
            format!(" computed in {} ms ", time.as_millis().max(1))
        }
        State::Computed(time) => format!(" computed in {:.1} s ", time.as_secs_f64()),
        State::Recalled => " from the cache ".to_owned(),
        _ if calculation.partial().is_some() => " outcomes so far ".to_owned(),
        _ if is_outdated(calculation) && calculation.shown().is_some() => " last good chart ".to_owned(),
        _ => String::new(),
    }
}

fn view_tabs(chosen: View) -> Line<'static> {
    let tab = |view: View| {
        let title = Span::raw(format!(" {} ", view.title()));
        if view == chosen { title.not_dim().fg(OWN).reversed() } else { title.dim() }
    };
    View::ALL.into_iter().map(tab).collect::<Line<'_>>().right_aligned()
}

/// The figures on as few lines as fit, then the remarks.
fn statistics(profile: &Profile, colour: Color, width: u16) -> Vec<Line<'static>> {
    let figures = profile
        .statistics
        .iter()
        .map(|(name, figure)| vec![format!("{name} ").dim(), figure.clone().fg(colour).bold()]);
    let mut lines = flowed(figures, "  ", width);
    for remark in render::remarks(&profile.odds) {
        lines.extend(wrapped(&remark, Style::new().italic(), width));
    }
    lines
}

fn wrapped(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    flowed(
        text.split_whitespace().map(|word| vec![Span::styled(render::fitted(word, width.into()), style)]),
        " ",
        width,
    )
}

/// Puts each piece on the line before if it fits there.
fn flowed(
    pieces: impl Iterator<Item = Vec<Span<'static>>>,
    gap: &'static str,
    width: u16,
) -> Vec<Line<'static>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for piece in pieces.map(Line::from) {
        match lines.last_mut() {
            Some(line) if line.width() + gap.len() + piece.width() <= width.into() => {
                line.push_span(gap);
                line.extend(piece);
            }
            _ => lines.push(piece),
        }
    }
    lines
}
