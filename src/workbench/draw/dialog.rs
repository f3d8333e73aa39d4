//! The box over the panes.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Clear, List, ListState, Padding, Paragraph, Wrap};

use super::{OWN, pane};
use crate::workbench::app::App;
use crate::workbench::dialog::Dialog;
use crate::workbench::keys::HELP;

const WIDTH: u16 = 56;
const HELP_WIDTH: u16 = 78;

pub(super) fn draw(frame: &mut Frame<'_>, app: &App<'_>, over: Rect) {
    let mut open = |title: &str, width: u16, rows: usize| {
        let area = over.centered(Length(width), Length(rows.min(over.height.into()) as u16 + 2));
        let block = pane(title, true).padding(Padding::horizontal(1));
        let inside = block.inner(area);
        frame.render_widget(Clear, area);
        frame.render_widget(block, area);
        inside
    };
    let wrapped = |text: String| Paragraph::new(text).wrap(Wrap { trim: true });
    match &app.dialog {
        None => {}
        Some(Dialog::Help) => {
            let area = open("Keys", HELP_WIDTH, HELP.len());
            let lines = HELP.iter().map(|&(keys, action)| match keys {
                "" => Line::from(action.bold()),
                _ => Line::from_iter([format!("  {keys:16}").fg(OWN), action.into()]),
            });
            frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), area);
        }
        Some(Dialog::Confirm(risk)) => {
            let area = open("Are you sure?", WIDTH, 2);
            frame.render_widget(wrapped(risk.question(&app.programs.open().title()) + " (y/n)"), area);
        }
        Some(Dialog::Prompt(prompt)) => {
            let area = open(prompt.wanted.title(), WIDTH, if prompt.refusal.is_some() { 4 } else { 1 });
            let [input, refusal] = Layout::vertical([Length(1), Fill(1)]).areas(area);
            frame.render_widget(&prompt.input, input);
            frame.render_widget(wrapped(prompt.refusal.clone().unwrap_or_default()).red(), refusal);
        }
        Some(Dialog::Overlay(row)) => {
            let area = open("Lay over the chart", WIDTH, app.programs.all().len() + 1);
            let titles = app.programs.all().iter().enumerate().map(|(index, program)| {
                program.title() + if index == app.programs.open_index() { ", as it is now" } else { "" }
            });
            let list = List::new(std::iter::once("Nothing".to_owned()).chain(titles))
                .highlight_symbol("› ")
                .highlight_style(Style::new().reversed());
            frame.render_stateful_widget(list, area, &mut ListState::default().with_selected(Some(*row)));
        }
    }
}
