//! The shell at a terminal: prompt, run, and prompt again.

use std::process::ExitCode;

use super::shell::Shell;
use crate::error::Result;
use crate::repl::{Prompt, Typed};
use crate::session::is_anydice;

const BANNER: &str =
    concat!("roll ", env!("CARGO_PKG_VERSION"), ". Try 3d6, odds 4d6kh3 or help. Ctrl-D leaves.");

/// The user has already seen any statement that failed at the prompt, so those do not change the exit status.
pub(super) fn run(mut shell: Shell) -> ExitCode {
    shell.interrupt.catch();
    shell.session().make_interactive();
    shell.has_prompt = true;
    shell.follow_settings();
    shell.console.note(BANNER);
    match converse(&mut shell) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            shell.report(error);
            ExitCode::FAILURE
        }
    }
}

fn converse(shell: &mut Shell) -> Result<()> {
    if let Some(note) = shell.editor()?.load_history() {
        shell.console.note(&format!("note: {note}"));
    }
    loop {
        shell.interrupt.cancel().reset();
        if shell.is_done() {
            return Ok(());
        }
        shell.follow_settings();
        let (label, has_color) = (shell.session().prompt(), shell.console.has_color(true));
        let prompt = Prompt {
            label,
            is_continued: shell.pending.is_open(),
            has_color,
            text: shell.to_edit.take().unwrap_or_default(),
        };
        match shell.editor()?.read_statement(&prompt)? {
            Typed::Text(text) if !prompt.is_continued && is_anydice(&text) => run_text(shell, &text)?,
            Typed::Text(text) => run_lines(shell, &text)?,
            Typed::Interrupt => drop(shell.pending.take()),
            Typed::End if prompt.is_continued => run_statement(shell)?,
            Typed::End => return Ok(()),
        }
    }
}

/// A paste arrives as one text of many lines.
fn run_lines(shell: &mut Shell, text: &str) -> Result<()> {
    for line in text.lines() {
        if shell.is_done() {
            break;
        }
        shell.pending.push(line);
        if !shell.pending.is_open() {
            run_statement(shell)?;
        }
    }
    Ok(())
}

fn run_statement(shell: &mut Shell) -> Result<()> {
    let statement = shell.pending.take();
    run_text(shell, &statement)
}

fn run_text(shell: &mut Shell, statement: &str) -> Result<()> {
    if let Some(note) = shell.editor()?.remember(statement.trim_end()) {
        shell.console.note(&format!("note: {note}"));
    }
    shell.execute(statement);
    Ok(())
}
