//! What `roll` says about its own command line: help, version, shell completions and refusals.

use std::process::ExitCode;

use clap_complete::Shell;

use super::arguments::command;
use super::console::Console;
use crate::error::Error;

const WRONG_FLAG: u8 = 2;

pub(super) const CAMPAIGN_FLAG: &str = "Use this campaign for one run, and make it if need be";

pub(super) const CALLS: [(&str, &str); 10] = [
    ("roll", "Open the shell, or read statements from a pipe"),
    ("roll 2d6+3", "Roll, and show the working"),
    ("roll odds 4d6kh3", "Run a statement: it starts with a verb, .name or $name"),
    ("roll -e 3d10 -e sum", "Run lines exactly as the shell would"),
    ("roll run siege.roll", "Run a script"),
    ("roll anydice FILE", "Print the odds of an AnyDice program"),
    ("roll workbench [FILE]", "Edit a mechanic beside its odds"),
    ("roll help", "Learn the language"),
    ("roll --man", "Print the man page"),
    ("roll completions SHELL", "Print completions for bash, elvish, fish, powershell or zsh"),
];

/// The end of the help.
pub(super) fn examples() -> String {
    CALLS.iter().fold("Examples:".to_owned(), |text, (call, does)| format!("{text}\n  {call:24}{does}"))
}

pub(super) fn print_man_page() -> ExitCode {
    print(&super::manual::page())
}

pub(super) fn print_completions(shell: Shell) -> ExitCode {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "roll", &mut script);
    print(&String::from_utf8_lossy(&script))
}

pub(super) fn print(text: &str) -> ExitCode {
    let mut console = Console::new();
    console.print(text);
    console.status()
}

pub(super) fn refuse(mistake: &Error) -> ExitCode {
    Console::new().print_error(mistake.clone());
    WRONG_FLAG.into()
}
