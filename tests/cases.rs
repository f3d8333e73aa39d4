//! The transcripts of `tests/cases/`, and the examples of the README and the manual.
#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use support::cases::{self, Case};
use support::{files_in, in_project};

const MANUAL: [&str; 3] = ["docs", "docs/guides", "docs/reference"];

/// The files of the folders with that extension. `ROLL_CASES=odds` keeps those with `odds` in their name.
fn chosen(folders: &[&str], extension: &str) -> Vec<PathBuf> {
    let wanted = std::env::var("ROLL_CASES").unwrap_or_default();
    let mut files = Vec::from_iter(folders.iter().copied().flat_map(files_in));
    files.retain(|path| path.extension().is_some_and(|end| end == extension));
    assert!(!files.is_empty(), "{folders:?} hold no .{extension} files");
    let is_wanted = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().contains(&wanted);
    let is_known = MANUAL.into_iter().chain(["tests/cases"]).flat_map(files_in).any(|path| is_wanted(&path));
    assert!(is_known, "no transcript or page has `{wanted}` in its name");
    files.retain(is_wanted);
    files
}

#[test]
fn transcripts() {
    cases::replay(&Vec::from_iter(
        chosen(&["tests/cases"], "cases").iter().flat_map(|file| cases::read(file)),
    ));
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
    let examples = examples(&in_project("README.md"));
    assert!(!examples.is_empty(), "the README has no examples");
    cases::replay(&examples);
}

#[test]
fn manual() {
    let examples = Vec::from_iter(chosen(&MANUAL, "md").iter().flat_map(|page| examples(page)));
    assert!(!examples.is_empty() || std::env::var_os("ROLL_CASES").is_some(), "the manual has no examples");
    cases::replay(&examples);
}

#[test]
fn a_wrong_transcript_fails() {
    let passes = |transcript| Case::new(String::new(), transcript).replay().is_ok();
    assert!(passes(">> 1 + 11\n1...\n>> $none\n! none"));
    for wrong in [
        ">> odds d6\n? P 1 1/6\n>> 1\n2",
        ">> odds d6\n? P 1 1/6\n>> $none\n! other",
        ">> 1\n2",
        ">> 1",
        ">> 1\n1\n1",
        ">> $none",
        ">> $none\n! other",
        ">> odds d6\n? P 1 1/5",
    ] {
        assert!(!passes(wrong), "{wrong}");
    }
}
