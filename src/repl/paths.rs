//! File names as words of a statement.

use std::fs;
use std::path::is_separator;

use rustyline::completion::Pair;

use crate::host::files::typed_path;

/// `name` as one word: in quotes, unless it is plainly safe without.
pub(crate) fn as_word(name: &str) -> String {
    if is_plain(name) { name.to_owned() } else { quoted(name) }
}

fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c))
}

/// A backslash before a letter or a digit stands for itself, so a Windows path stays readable.
fn quoted(name: &str) -> String {
    let mut word = String::from('"');
    for (at, c) in name.char_indices() {
        let is_plain_backslash = c == '\\' && name[at + 1..].starts_with(char::is_alphanumeric);
        if "\\\"{".contains(c) && !is_plain_backslash {
            word.push('\\');
        }
        word.push(c);
    }
    word + "\""
}

/// The files and folders that the word `typed` is the start of.
pub(super) fn complete(typed: &str) -> Vec<Pair> {
    let path = typed.strip_prefix('"').map_or(typed.to_owned(), |path| path.replace("\\\\", "\\"));
    let (folder, start) = path.split_at(path.rfind(is_separator).map_or(0, |last| last + 1));
    let entries = fs::read_dir(typed_path(if folder.is_empty() { "." } else { folder }))
        .into_iter()
        .flatten()
        .flatten();
    let mut names: Vec<String> = entries
        .filter_map(|entry| {
            let name = entry.file_name().into_string().ok()?;
            let is_hidden = name.starts_with('.') && start.is_empty();
            (name.starts_with(start) && !is_hidden)
                .then(|| if entry.path().is_dir() { name + "/" } else { name })
        })
        .collect();
    names.sort();
    // All or none get quotes, so that they keep their common start.
    let needs_quotes =
        typed.starts_with('"') || names.iter().any(|name| !is_plain(&format!("{folder}{name}")));
    let pair = |name: String| {
        let mut replacement = format!("{folder}{name}");
        if needs_quotes {
            replacement = quoted(&replacement);
            if name.ends_with('/') {
                replacement.pop();
            }
        }
        Pair { display: name, replacement }
    };
    names.into_iter().map(pair).collect()
}
