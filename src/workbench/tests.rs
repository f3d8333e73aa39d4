use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode};

use super::app::App;
use super::columns::Columns;
use super::draw;
use super::profile::Profile;
use crate::distribution::View;
use crate::reply::Reply;
use crate::session::Session;

const AWKWARD: [&str; 9] = [
    "7",
    "1d2 > 1",
    "1d6!",
    "1d3000 - 1500",
    "1d200 / 1000",
    "1d90 / 7",
    "d[-9000000000000000000, 0, 9000000000000000000]",
    "\"a long outcome, 漢字 and all: \" + 1d99",
    "d[1, 2.5, 700, \"miss\"]",
];

fn settle(app: &mut App<'_>) {
    app.catch_up();
    while app.calculations().any(|calculation| calculation.job().is_some()) {
        std::thread::yield_now();
        app.catch_up();
    }
}

#[test]
fn columns_hold_nearly_all_of_the_chance_once() {
    for text in ["7", "1d6!", "1d3000 - 1500", "1d200 / 1000", "1d90 / 7", "d[1, 2.5, 700, false]"] {
        let profile = Profile::new(&Reply::Odds(crate::odds(text).unwrap()).into()).unwrap();
        for room in [8, 33, 150] {
            let columns = Columns::new(&[&profile], room).list;
            let held: f64 = columns.iter().map(|column| column.height(&profile, View::Chance)).sum();
            assert!(columns.len() <= room && (0.998..1.000_001).contains(&held), "{text} in {room}: {held}");
        }
    }
}

#[test]
fn a_text_too_long_to_edit_is_refused() {
    let (mut session, text) = (Session::in_memory(), "1\n".repeat(70_000));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &text).unwrap();
    assert!(App::new(&mut session, Some(file.path())).is_err());

    let mut app = App::new(&mut session, None).unwrap();
    app.handle(Event::Paste(text));
    assert!(app.notice.unwrap().contains("20,000 lines") && !app.programs.has_unsaved());
}

#[test]
fn the_limit_on_lines_is_the_stated_one() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("1{end}").repeat(20_000);
        assert!(super::editor::refuse_if_too_long(&text).is_ok(), "{end:?}");
        assert!(super::editor::refuse_if_too_long(&(text + "1")).is_err(), "{end:?}");
    }
}

#[test]
fn pastes_that_are_too_long_only_together_are_refused() {
    let (mut session, text) = (Session::in_memory(), "\n".repeat(11_000));
    let mut app = App::new(&mut session, None).unwrap();
    app.handle(Event::Paste(text.clone()));
    assert!(app.notice.is_none());
    let before = app.editor.text();
    app.handle(Event::Paste(text));
    assert!(app.editor.text() == before && app.notice.unwrap().contains("20,000 lines"));
}

#[test]
fn awkward_odds_are_drawn_over_each_other_at_any_size() {
    let mut session = Session::in_memory();
    let mut app = App::new(&mut session, None).unwrap();
    for (number, text) in AWKWARD.into_iter().enumerate() {
        app.lay_over(Some(app.programs.open_index()));
        app.change_list(|programs| programs.add(&number.to_string())).unwrap();
        app.handle(Event::Paste(text.into()));
        app.handle(Event::Key(KeyCode::Tab.into()));
        settle(&mut app);
        assert!(app.calculation.current().is_some(), "{text}: {:?}", app.calculation.error());
        for (width, height) in [(0, 0), (40, 10), (41, 30), (80, 24), (140, 10), (200, 50)] {
            let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
            for key in
                [KeyCode::End, KeyCode::PageUp, KeyCode::F(2), KeyCode::F(1), KeyCode::Null, KeyCode::Home]
            {
                app.handle(Event::Key(key.into()));
                terminal.draw(|frame| draw::workbench(frame, &mut app)).unwrap();
            }
            assert!(
                width < 80 || height < 24 || terminal.backend().to_string().contains('%'),
                "{}",
                terminal.backend()
            );
        }
    }
}
