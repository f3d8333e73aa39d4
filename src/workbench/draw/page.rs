//! Comparisons, sweeps, texts and records, as `odds` prints them, on a page that scrolls.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::{OVERLAID, OWN};
use crate::distribution::{Layout, RowLimit};
use crate::render;
use crate::reply::{Reply, Role, Styled};
use crate::workbench::answer::{Answer, overlaid};
use crate::workbench::app::App;

/// A page scrolls, so it has at least this many rows before it is shortened.
const ROWS: usize = 1000;
const SERIES_COLORS: [Color; 6] = [OWN, OVERLAID, Color::Green, Color::Magenta, Color::Blue, Color::Red];

/// The lines of the page, kept from frame to frame with what they were made from.
pub(in crate::workbench) struct PageLines {
    answers: Vec<Arc<Answer>>,
    layout: Layout,
    width: u16,
    lines: Vec<Line<'static>>,
}

pub(super) fn draw(frame: &mut Frame<'_>, app: &mut App<'_>, area: Rect) {
    let answers: Vec<_> = app.calculations().filter_map(|calculation| calculation.shown().cloned()).collect();
    let rows =
        if let RowLimit::Most(most) = app.rows { RowLimit::Most(most.max(ROWS)) } else { RowLimit::All };
    let (layout, width) = (Layout { view: app.view, rows }, area.width);
    let is_current = |page: &PageLines| {
        let are_same = page.answers.iter().map(Arc::as_ptr).eq(answers.iter().map(Arc::as_ptr));
        are_same && page.layout == layout && page.width == width
    };
    let page = app.page.take().filter(is_current);
    let page = page.unwrap_or_else(|| PageLines {
        lines: write(app, &answers, layout, width),
        answers,
        layout,
        width,
    });

    let last_top = page.lines.len().saturating_sub(area.height.into());
    let top = app.scroll.line.saturating_add_signed(std::mem::take(&mut app.scroll.pending)).min(last_top);
    let shown: Vec<_> = page.lines[top..].iter().take(area.height.into()).cloned().collect();
    let too_wide: Vec<_> =
        (area.top()..).zip(&shown).filter(|(_, line)| line.width() > width.into()).map(|(y, _)| y).collect();
    frame.render_widget(Paragraph::new(shown), area);
    // A number that is cut short must not pass for another number.
    for y in too_wide {
        frame.buffer_mut().set_string(area.right(), y, "…", Style::new().dim());
    }
    for (arrow, y, has_more) in
        [("↑", area.top(), top > 0), ("↓", area.bottom().saturating_sub(1), top < last_top)]
    {
        if has_more && !area.is_empty() {
            frame.buffer_mut().set_string(area.right(), y, arrow, Style::new().dim());
        }
    }
    (app.scroll.line, app.page) = (top, Some(page));
}

/// `answers` are the open program's, and then any overlay's.
fn write(app: &App<'_>, answers: &[Arc<Answer>], layout: Layout, width: u16) -> Vec<Line<'static>> {
    let (own, title) = (&*answers[0].reply, app.programs.open().title());
    let both = answers.get(1).zip(app.overlay.as_ref());
    let both = both.map(|(other, overlay)| overlaid((own, &title), (&other.reply, &overlay.title)));
    let (mut reply, refusal) = match both {
        Some(Ok(both)) => (both, Vec::new()),
        Some(Err(error)) => {
            (Reply::clone(own), render::wrapped(&format!("● {}", error.message()), width.into()))
        }
        None => (Reply::clone(own), Vec::new()),
    };
    reply.series_mut().iter_mut().for_each(|odds| odds.layout = layout);
    let refusal = refusal.into_iter().map(|line| Line::from(line).fg(OVERLAID));
    refusal.chain(lines(&render::pane(&reply, width.into()))).collect()
}

fn lines(text: &Styled) -> Vec<Line<'static>> {
    let mut lines = vec![Line::default()];
    for (role, run) in text.runs() {
        let style = match role {
            Role::Total | Role::Heading => Style::new().bold(),
            Role::Faint => Style::new().dim(),
            Role::Name => Style::new().fg(OWN),
            Role::Series(index) => Style::new().fg(SERIES_COLORS[usize::from(index) % SERIES_COLORS.len()]),
            _ => Style::new(),
        };
        for (index, piece) in run.split('\n').enumerate() {
            lines.extend((index > 0).then(Line::default));
            if let Some(line) = lines.last_mut() {
                line.push_span(Span::styled(piece.to_owned(), style));
            }
        }
    }
    lines
}
