//! The lines of a whole text, as far as they can be told apart before it is read.

use std::ops::Range;

use crate::error::Result;
use crate::session::settings::{Chosen, Settings};
use crate::source::{Origin, Source, Span};
use crate::syntax::Pending;

/// The settings that a text may make for its own answer.
const OWN_SETTINGS: [&str; 6] = ["view", "rows", "exact", "epsilon", "timeout", "seed"];

/// Where each line stands that is no comment. A block counts as one line.
pub(super) fn lines(text: &str) -> Vec<Range<usize>> {
    let (mut pending, mut offset, mut lines) = (Pending::default(), 0, Vec::<Range<usize>>::new());
    for line in text.split_inclusive('\n') {
        let words = line.trim();
        let start = offset + line.len() - line.trim_start().len();
        match lines.last_mut() {
            _ if words.is_empty() => {}
            Some(block) if pending.is_open() => block.end = start + words.len(),
            _ if words.starts_with('#') => {}
            _ => lines.push(start..start + words.len()),
        }
        pending.push(line);
        offset += line.len();
    }
    lines
}

/// Applies each `set` that starts a line, and gives the text with spaces in its place. This way an AnyDice or
/// Dice Language program can have settings too, and errors keep their places.
pub(crate) fn apply_settings(text: &str, settings: &mut Settings) -> Result<String> {
    let mut rest = String::with_capacity(text.len());
    for mut line in text.split_inclusive('\n') {
        while let Some((name, value, length)) = setting_at(line) {
            let typed = Span::new(rest.len(), rest.len() + length);
            let choice = Chosen::parse(name, &value)
                .map_err(|error| error.at(&Source::new(Origin::Typed, text), typed))?;
            choice.apply(settings);
            // A comment goes with its statement, since not every language has that kind.
            let length =
                if line[length..].starts_with(';') { length + 1 } else { line.trim_end_matches('\n').len() };
            rest.push_str(&" ".repeat(length));
            line = &line[length..];
        }
        rest.push_str(line);
    }
    Ok(rest)
}

/// The name, the value and the length of the `set` statement that `line` starts with.
fn setting_at(line: &str) -> Option<(&str, String, usize)> {
    let statement = line.split([';', '#', '\n']).next()?;
    let mut words = statement.split_whitespace();
    words.next().filter(|verb| verb.eq_ignore_ascii_case("set"))?;
    let name = words.find(|word| !word.eq_ignore_ascii_case("persist"))?;
    let is_own = OWN_SETTINGS.iter().any(|own| name.eq_ignore_ascii_case(own));
    is_own.then(|| (name, Vec::from_iter(words).join(" "), statement.len()))
}
