//! Notices the languages of text generators, whose lines only look like rows.

use rustc_hash::FxHashSet;

use super::links::anchor;
use crate::error::excerpt;
use crate::table::dice::PlainDice;
use crate::table::faces::{FaceRange, strip_word};
use crate::table::prose::{Part, Prose, parts};
use crate::table::weights::is_weight;
use crate::table::{Row, Table};

/// Refuses a text in which some line, with the one below it, can only be a generator's.
pub(super) fn check_text(contents: &str) -> Result<(), String> {
    let lines =
        Vec::from_iter((1..).zip(contents.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()));
    let sign = lines.windows(2).find_map(|pair| Some((pair[0], language(pair[0].1, pair[1].1)?)));
    match sign {
        Some(((number, line), language)) => Err(format!(
            "is in the language of {language} (line {number}: `{}`); copy each list under a title such as `# Loot`",
            excerpt(line)
        )),
        None => Ok(()),
    }
}

fn language(line: &str, next: &str) -> Option<&'static str> {
    let after_faces = FaceRange::at_start(next).map(|(_, rest)| rest);
    let names_list =
        |mark| line.strip_prefix(mark).is_some_and(|name: &str| name.starts_with(char::is_alphabetic));
    // A book's caption is also `Table: Loot`, but a header or a row such as `1. Rope` follows it.
    let starts_printed_table = PlainDice::in_header(next).is_some()
        || next.contains(['\t', '|'])
        || after_faces.is_some_and(|rest| rest.strip_prefix(':').is_none_or(|text| text.starts_with(' ')));
    match strip_word(line, "table") {
        Some(name) if name.starts_with(':') && name.len() > 1 && !starts_printed_table => {
            Some("Inspiration Pad")
        }
        _ if line.contains("[@") || line.contains("[|") => Some("Inspiration Pad"),
        _ if line.starts_with("!import-table") => Some("Roll20's TableExport"),
        _ if !after_faces.is_some_and(|rest| rest.starts_with(',')) => None,
        _ if names_list(';') && !line[1..].contains(';') => Some("Hex Describe"),
        _ if names_list(':') => Some("TableSmith"),
        _ => None,
    }
}

/// Looks for rows such as `a [fish]`, which name another table of their file, and for choices such as `{a|b}`.
/// Plain lists that have them are a generator, and are refused. In a table with a die they are reported.
pub(super) fn check_placeholders(tables: &mut [Table]) -> Result<(), String> {
    let titles = tables.iter().filter_map(|table| table.titles.last());
    let titles = FxHashSet::from_iter(titles.map(|title| anchor(title)).filter(|title| !title.is_empty()));
    let is_generator = tables.iter().all(Table::is_plain_list);
    for table in tables {
        let is_link = |row: &&Row| {
            parts(&row.text, Prose::Row)
                .into_iter()
                .any(|(part, at)| matches!(part, Part::Words) && row.text[at].contains("[["))
        };
        if let Some(row) = table.rows.iter().filter(|row| row.text.contains("[[")).find(is_link) {
            table.remarks.push(format!(
                "{} {}: its `[[…]]` is more than plain dice, and stays as words",
                table.unit, row.line
            ));
        }
        let found =
            table.rows.iter().find_map(|row| Some((row.line, excerpt(placeholder(&row.text, &titles)?))));
        let Some((line, found)) = found else { continue };
        let place = format!("{} {line}", table.unit);
        if is_generator {
            return Err(format!(
                "is in some generator's language ({place} has `{found}`); write out what it stands for"
            ));
        }
        table.remarks.push(format!("{place}: `{found}` is some generator's language, and stays as words"));
    }
    Ok(())
}

fn placeholder<'a>(text: &'a str, titles: &FxHashSet<String>) -> Option<&'a str> {
    const BRACKETS: [(char, char); 7] =
        [('{', '}'), ('[', ']'), ('<', '>'), ('#', '#'), ('$', '$'), ('%', '%'), ('^', '^')];
    // Weights and subtables, as in `eel^3` and `2##eel`.
    let has_weight = text.rsplit_once('^').is_some_and(|(_, weight)| is_weight(weight));
    if has_weight || text.split_once("##").is_some_and(|(_, rest)| rest.starts_with(char::is_alphanumeric)) {
        return Some(text);
    }
    BRACKETS.iter().find_map(|&(open, close)| {
        text.match_indices(open).find_map(|(start, _)| {
            let rest = &text[start + 1..];
            let inside = &rest[..rest.find([open, close]).filter(|&end| rest[end..].starts_with(close))?];
            // A name may come with a method or a verb, as in `#animal.s#` and `{table:animal}`.
            let names_table = inside.split(['.', ':']).any(|part| titles.contains(&anchor(part)));
            let is_command = open == '{' && (inside.contains('|') || inside.starts_with('@'));
            (names_table || is_command).then(|| &text[start..start + inside.len() + 2])
        })
    })
}
