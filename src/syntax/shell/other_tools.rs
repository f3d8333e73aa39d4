//! Lines that another tool would read differently, or that only another tool can read.

use std::sync::Arc;

use super::glossary::NoGlossary;
use super::parse::is_valid;
use crate::error::{Code, Error, Result};
use crate::source::{Source, Span};
use crate::syntax::dialects;

/// A line that starts with `/` or `!` may be pasted from a tool, so the shell takes it only if no tool reads it otherwise.
pub(super) fn refuse_if_read_otherwise(source: &Arc<Source>, span: Span) -> Result<()> {
    let line = source.slice(span).trim();
    let differences = dialects::differences(line);
    let Some((dialect, how)) = differences.first() else { return Ok(()) };
    let roll = line.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
    let error = Error::new(Code::Ambiguous, format!("{} reads this line another way: {how}", dialect.tool()));
    let error = differences.iter().fold(error, |error, (dialect, _)| {
        error.with_fix(span, format!("{} {roll}", dialect.name()), "for that tool's reading")
    });
    Err(error
        .with_fix(span, format!("r {roll}"), "for the shell's")
        .with_help(format!("`set persist dialect {}` reads every such line that tool's way", dialect.name()))
        .at(source, span))
}

/// A statement that the shell cannot read, as each tool that can would be asked for it. Each has been tried.
pub(super) fn readings(source: &Source, statement: Span) -> Vec<(String, String)> {
    let statement = source.slice(statement).trim();
    let (verb, roll) = match statement.split_once(' ') {
        Some((verb @ ("r" | "roll" | "odds"), roll)) => (verb, roll.trim_start()),
        _ => ("", statement),
    };
    let before = if verb == "odds" { "odds " } else { "" };
    let unaddressed = ["/r ", "/roll ", "!roll "].iter().find_map(|command| roll.strip_prefix(command));
    let ours = dialects::dice_maiden(unaddressed.unwrap_or(roll)).filter(|ours| is_valid(ours, &NoGlossary));
    if let Some(ours) = ours {
        return vec![(format!("{before}{ours}"), "with the modifiers touching their dice".to_owned())];
    }
    // Avrae reads `7 <= 2d6 <= 9` too, but compares the first truth with the 9.
    let is_chained = roll.split(' ').filter(|word| word.starts_with(['<', '>', '='])).count() > 1;
    let readers = dialects::readers_of(roll).into_iter().filter(|_| !is_chained && !roll.contains('\n'));
    readers
        .map(|dialect| (format!("{before}{} {roll}", dialect.name()), "for that tool's reading".to_owned()))
        .collect()
}

pub(super) fn with_readings(error: Error, statement: Span, readings: Vec<(String, String)>) -> Error {
    readings.into_iter().fold(error, |error, (text, purpose)| error.with_fix(statement, text, purpose))
}
