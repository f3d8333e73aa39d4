//! The right-hand pane: statistics, chart and table, and the state of the run.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{LineGauge, Padding, Paragraph, Wrap};

use super::{OVERLAID, OWN, chart, page, pane, table};
use crate::distribution::View;
use crate::error::Error;
use crate::render;
use crate::workbench::app::{App, Focus};
use crate::workbench::job::{Calculation, State};
use crate::workbench::profile::{Profile, VIEWS, values_from, view_of};

/// A run that ends sooner than this shows no progress bar, which would only flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(120);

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
            let invitation = "Type a roll, such as 3d6, a question, such as 2d6 vs 1d12, or a whole program.";
            frame.render_widget(Paragraph::new(invitation).dim().wrap(Wrap { trim: true }), inside);
        }
        return;
    };
    let other = app.overlay.as_ref().and_then(|overlay| overlay.calculation.shown());
    match (&own.profile, other.map(|other| other.profile.as_ref())) {
        (Some(_), None | Some(Some(_))) => draw_profiles(frame, app, inside),
        _ => {
            let waiting = overlay_line(app).filter(|_| other.is_none());
            let [top, rest] = Layout::vertical([Length(waiting.is_some().into()), Fill(1)]).areas(inside);
            frame.render_widget(waiting, top);
            page::draw(frame, app, rest);
        }
    }
    if is_outdated(&app.calculation) {
        frame.buffer_mut().set_style(inside, Style::new().dim());
    }
}

/// The overlay's name, and why it has no odds yet.
fn overlay_line(app: &App<'_>) -> Option<Line<'static>> {
    let overlay = app.overlay.as_ref()?;
    let state = match (overlay.calculation.error(), overlay.calculation.job()) {
        (Some(error), _) => format!(": {error}"),
        (_, Some(job)) => format!(": {:.0}% settled", job.settled * 100.0),
        _ => String::new(),
    };
    Some(format!("● {}{state}", overlay.title).fg(OVERLAID).into())
}

/// One roll of numbers, under the overlay's if there is one.
fn draw_profiles(frame: &mut Frame<'_>, app: &mut App<'_>, area: Rect) {
    let calculations =
        std::iter::once(&app.calculation).chain(app.overlay.iter().map(|overlay| &overlay.calculation));
    let profiles: Vec<_> =
        calculations.filter_map(|calculation| calculation.shown()?.profile.as_ref()).collect();
    let mut heading = statistics(profiles[0], OWN, area.width);
    heading.extend(overlay_line(app));
    heading.extend(profiles.get(1).into_iter().flat_map(|other| statistics(other, OVERLAID, area.width)));
    let [top, rest] = Layout::vertical([Length(heading.len() as u16), Fill(1)]).areas(area);
    let rows = values_from(&profiles, None, rest.height.into()).len() as u16;
    // A table that nearly fits may take a little from the chart.
    let table_height = if rows <= rest.height * 3 / 5 { rows + 1 } else { rest.height / 2 };
    let [upper, lower] = Layout::vertical([Fill(1), Length(table_height)]).areas(rest);
    let view = view_of(&profiles, app.view);
    frame.render_widget(Paragraph::new(heading), top);
    chart::draw(frame.buffer_mut(), &profiles, view, upper);
    table::draw(frame, &profiles, view, &mut app.scroll, lower);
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
        State::Running(job) if job.started.elapsed() >= PROGRESS_DELAY => {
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
    let is_slow = calculation.job().is_some_and(|job| job.started.elapsed() >= PROGRESS_DELAY);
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
    VIEWS.into_iter().map(tab).collect::<Line<'_>>().right_aligned()
}

/// The figures on as few lines as fit, then the remarks.
fn statistics(profile: &Profile, colour: Color, width: u16) -> Vec<Line<'static>> {
    let figures = profile
        .statistics
        .iter()
        .map(|(name, figure)| vec![format!("{name} ").dim(), figure.clone().fg(colour).bold()]);
    let mut lines = flowed(figures, width);
    for remark in render::remarks(profile.odds()) {
        lines.extend(wrapped(&remark, Style::new().italic(), width));
    }
    lines
}

fn wrapped(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    render::wrapped(text, width.into()).into_iter().map(|line| Line::styled(line, style)).collect()
}

/// Puts each piece on the line before if it fits there. One that fits no line is left out.
fn flowed(pieces: impl Iterator<Item = Vec<Span<'static>>>, width: u16) -> Vec<Line<'static>> {
    let gap = "  ";
    let mut lines: Vec<Line<'_>> = Vec::new();
    for piece in pieces.map(Line::from).filter(|piece| piece.width() <= width.into()) {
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
