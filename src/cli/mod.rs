//! The `roll` program: its arguments, its input and its output.
//!
//! `roll 3d6` should cost little more than starting a process, so the line editor and signal handlers
//! are set up only once they are needed.

mod arguments;
mod console;
mod interactive;
mod interrupt;
mod manual;
mod pipe;
mod progress;
mod shell;
mod usage;
mod words;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use crate::host::files;
use crate::session::Session;
use arguments::{Input, Request};
use shell::Shell;

/// Runs `roll` with the arguments and standard streams of this process.
#[doc(hidden)]
pub fn main() -> ExitCode {
    match arguments::parse(std::env::args_os().skip(1)) {
        Ok(Request::Run { campaign, settings, input }) => run(campaign.as_deref(), &settings, input),
        Ok(Request::Print(text)) => usage::print(&text),
        Ok(Request::ManPage) => usage::print_man_page(),
        Ok(Request::Completions(shell)) => usage::print_completions(shell),
        Err(mistake) => usage::refuse(&mistake),
    }
}

fn run(campaign: Option<&str>, settings: &[(&str, String)], input: Input) -> ExitCode {
    let mut session = Session::open_default();
    for (name, value) in settings {
        if let Err(mistake) = session.set(name, value) {
            return usage::refuse(&mistake);
        }
    }
    // This may make a campaign, so it waits until the other flags are known to be right.
    if let Some(Err(mistake)) = campaign.map(|name| session.use_campaign(name)) {
        return usage::refuse(&mistake);
    }
    let mut shell = Shell::new(session);
    match input {
        Input::Words(words) => {
            let statement = words::statement(&words, &mut shell.session());
            shell.execute(&files::with_plain_newlines(&statement));
        }
        Input::Lines(lines) => lines.iter().for_each(|text| shell.feed(&files::with_plain_newlines(text))),
        Input::Standard if io::stdin().is_terminal() => return interactive::run(shell),
        Input::Standard => pipe::run(&mut shell, io::stdin().lock()),
    }
    shell.finish()
}
