//! The full-screen workbench: a program on the left, its odds on the right.

mod answer;
mod app;
mod cache;
mod columns;
mod dialog;
mod draw;
mod editor;
mod job;
mod keys;
mod profile;
mod programs;
mod screen;
mod storage;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use ratatui::crossterm::event;

use crate::error::{Code, Error, Result};
use crate::session::Session;
use app::App;
use screen::Screen;

/// Runs until the user leaves. `file` is opened in the editor, and written only on request.
pub(crate) fn run(session: &mut Session, file: Option<&Path>) -> Result<()> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(Error::new(Code::File, "the workbench needs a terminal")
            .with_help("without one, `roll odds run FILE` prints the same table"));
    }
    let mut app = App::new(session, file)?;
    let ended = Screen::enter(app.has_color).and_then(|mut screen| interact(&mut app, &mut screen));
    app.save_typing();
    if let Some((file, draft)) = app.programs.unwritten_file() {
        let note =
            format!("note: {file:?} was not written; the changes are in the workbench's list as {draft:?}");
        let _ = writeln!(io::stderr(), "{note}");
    }
    ended.map_err(|error| Error::new(Code::File, format!("the terminal failed: {error}")))
}

fn interact(app: &mut App<'_>, screen: &mut Screen) -> io::Result<()> {
    while !app.is_leaving {
        app.catch_up();
        screen.draw(|frame| draw::workbench(frame, app))?;
        // With nothing to wait for but a key, this blocks, so an idle workbench uses no CPU.
        if let Some(poll_timeout) = app.poll_timeout()
            && !event::poll(poll_timeout)?
        {
            continue;
        }
        app.handle(event::read()?);
        while !app.is_leaving && !app.is_saving_due() && event::poll(Duration::ZERO)? {
            app.handle(event::read()?);
        }
    }
    Ok(())
}
