//! The words of the command line as one statement.

use crate::name::Name;
use crate::repl::as_word;
use crate::session::{Session, is_anydice};
use crate::syntax;
use crate::syntax::shell::housekeeping::is_amount;

/// The statement that `words` spell. The user's own shell has taken the quotes off file names, and
/// off such names as "Giant Toad", so they are put back.
pub(super) fn statement(words: &[String], session: &mut Session) -> String {
    // Some words are verbs only with their operands after them.
    let text = words.join(" ");
    if !syntax::shell::is_statement(&text) {
        // `hp - 7` is a statement just as `$hp - 7` is, and is checked as one.
        return if stands_alone(&text) || session.has_variable(&text[..Name::length_at_start(&text)]) {
            text
        } else {
            format!("roll {text}")
        };
    }
    let mut line = words[0].clone();
    for word in &words[1..] {
        line.push(' ');
        let quoted = as_word(word);
        let needs_quotes = quoted != *word && !word.starts_with('"');
        let is_one_word =
            || wants_combatant(&line) && word.chars().all(|c| c.is_alphabetic() || " '".contains(c));
        let is_quoted = needs_quotes && (is_one_word() || session.completions(&line, line.len()).wants_file);
        line += if is_quoted { &quoted } else { word };
    }
    line
}

/// Whether `line` is `init` and its action, with a count at most.
fn wants_combatant(line: &str) -> bool {
    match Vec::from_iter(line.split_whitespace())[..] {
        ["init", "add", count] => is_amount(count),
        ["init", _] => true,
        _ => false,
    }
}

/// Whether a text without a verb is another tool's command, prose with `[[…]]` in it, or an AnyDice program.
fn stands_alone(text: &str) -> bool {
    let starts_with_word =
        text.split_once(' ').is_some_and(|(first, _)| first.chars().all(char::is_alphabetic));
    text.starts_with(['/', '!']) || (starts_with_word && text.contains("[[")) || is_anydice(text)
}
