//! The transcripts of `tests/cases/`, and the examples of the README and the manual.
#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::path::Path;

use support::cases::{self, Case};
use support::{files_in, in_project};

macro_rules! transcripts {
    ($($name:ident),* $(,)?) => {
        const TRANSCRIPTS: &[&str] = &[$(stringify!($name)),*];
        $(#[test]
        fn $name() {
            cases::replay(&cases::parse(include_str!(concat!("cases/", stringify!($name), ".cases"))));
        })*
    };
}

transcripts! {
    characters,
    dice_language,
    equation_edges,
    equations,
    game_edges,
    games,
    notation,
    odds,
    sheets,
    shell,
    shell_details,
    workloads,
}

#[test]
fn every_transcript_is_listed() {
    for path in files_in("tests/cases") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(TRANSCRIPTS.contains(&name), "add `{name}` to the list in tests/cases.rs");
    }
}

/// Each fenced block tagged `roll` is a case of its own.
fn examples(path: &Path) -> Vec<Case> {
    let page = fs::read_to_string(path).unwrap();
    let mut lines = page.lines().zip(1..);
    let mut examples = Vec::new();
    while let Some((fence, number)) = lines.find(|(line, _)| line.trim() == "```roll") {
        let indent = &fence[..fence.len() - fence.trim_start().len()];
        let block = lines.by_ref().map(|(line, _)| line.strip_prefix(indent).unwrap_or(line));
        let block: Vec<_> = block.take_while(|&line| line != "```").collect();
        examples.push(Case::new(format!("{}:{number}", path.display()), &block.join("\n")));
    }
    examples
}

#[test]
fn readme() {
    cases::replay(&examples(&in_project("README.md")));
}

#[test]
fn manual() {
    let pages = files_in("docs").into_iter().filter(|path| path.extension().is_some_and(|end| end == "md"));
    cases::replay(&Vec::from_iter(pages.flat_map(|page| examples(&page))));
}

#[test]
fn a_wrong_transcript_fails() {
    let passes = |transcript| Case::new(String::new(), transcript).replay().is_ok();
    assert!(passes(">> 1 + 11\n1...\n>> $none\n! none"));
    for wrong in [">> 1\n2", ">> 1", ">> 1\n1\n1", ">> $none", ">> $none\n! other", ">> odds d6\n? P 1 1/5"] {
        assert!(!passes(wrong), "{wrong}");
    }
}
