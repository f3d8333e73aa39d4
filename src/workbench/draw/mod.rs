//! Lays out the panes and draws them.

mod chart;
mod dialog;
mod page;
mod results;
mod table;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, List, ListState, Paragraph, Wrap};

use super::app::{App, Focus};
use crate::error::Error;

pub(super) use page::PageLines;

const OWN: Color = Color::Cyan;
const OVERLAID: Color = Color::Yellow;
const SMALLEST: (u16, u16) = (40, 10);
/// From this width on, the list has a column of its own.
const WIDE: u16 = 140;

pub(super) fn workbench(frame: &mut Frame<'_>, app: &mut App<'_>) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let advice = format!("The workbench needs {}×{}. Ctrl-Q leaves.", SMALLEST.0, SMALLEST.1);
        return frame.render_widget(Paragraph::new(advice).wrap(Wrap { trim: true }), area);
    }
    let [panes, keys] = Layout::vertical([Fill(1), Length(1)]).areas(area);
    let [list, editor, results] = if area.width >= WIDE {
        Layout::horizontal([Length(26), Fill(2), Fill(3)]).areas(panes)
    } else {
        let [left, results] = Layout::horizontal([Percentage(47), Fill(1)]).areas(panes);
        let rows = app.programs.all().len().min(usize::from(area.height / 5)) as u16;
        let [list, editor] = Layout::vertical([Length(rows + 2), Fill(1)]).areas(left);
        [list, editor, results]
    };
    program_list(frame, app, list);
    program_text(frame, app, editor);
    results::draw(frame, app, results);
    frame.render_widget(bottom_line(app, keys.width.into()), keys);
    dialog::draw(frame, app, panes);
    if !app.has_color {
        for cell in &mut frame.buffer_mut().content {
            cell.set_fg(Color::Reset).set_bg(Color::Reset);
        }
    }
}

fn pane<'a>(title: &str, has_focus: bool) -> Block<'a> {
    let (border, style) = if has_focus {
        (BorderType::Thick, Style::new().fg(OWN))
    } else {
        (BorderType::Rounded, Style::new().dim())
    };
    Block::bordered().border_type(border).border_style(style).title(format!(" {title} ").not_dim().bold())
}

fn program_list(frame: &mut Frame<'_>, app: &App<'_>, area: Rect) {
    let (all, open) = (app.programs.all(), app.programs.open_index());
    let has_focus = app.focus == Focus::List;
    let list = List::new(all.iter().map(|program| program.title()))
        .block(
            pane("Programs", has_focus)
                .title(Line::from(format!(" {}/{} ", open + 1, all.len())).right_aligned()),
        )
        .highlight_symbol("› ")
        .highlight_style(if has_focus { Style::new().reversed() } else { Style::new().bold() })
        .scroll_padding(1);
    frame.render_stateful_widget(list, area, &mut ListState::default().with_selected(Some(open)));
}

fn program_text(frame: &mut Frame<'_>, app: &mut App<'_>, area: Rect) {
    let (program, has_focus) = (app.programs.open(), app.focus == Focus::Editor);
    let mut block = pane(&program.title(), has_focus);
    if program.differs_from_file() {
        block = block.title_bottom(Line::from(" not written ").right_aligned());
    }
    let inside = block.inner(area);
    frame.render_widget(block, area);
    let fault = app.calculation.error().and_then(Error::place);
    app.editor.render(inside, frame.buffer_mut(), has_focus && app.dialog.is_none(), fault);
}

fn bottom_line<'a>(app: &'a App<'_>, width: usize) -> Line<'a> {
    if let Some(error) = app.saving_fault.as_ref().filter(|_| app.dialog.is_none() && app.notice.is_none()) {
        return format!(" ^Q quit  Not saved: {}", error.message()).red().bold().into();
    }
    if let Some(notice) = &app.notice {
        return format!(" {notice}").fg(OVERLAID).into();
    }
    let mut line = Line::default();
    for (key, action) in app.key_hints() {
        let hint = [Span::raw(" "), key.fg(OWN).bold(), format!(" {action} ").into()];
        if line.width() + hint.iter().map(Span::width).sum::<usize>() <= width + 1 {
            line.extend(hint);
        }
    }
    line
}
