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

/// Each fenced block tagged `roll` is a case of its own. Its first line may be hidden in a comment above it.
fn examples(path: &Path) -> Vec<Case> {
    let page = fs::read_to_string(path).unwrap();
    let lines = Vec::from_iter(page.lines());
    let example = |start: usize| {
        let indent = lines[start].strip_suffix("```roll")?;
        let hidden = lines[..start].last().and_then(|line| line.strip_prefix("<!-- ")?.strip_suffix(" -->"));
        let block = lines[start + 1..].iter().map(|line| line.strip_prefix(indent).unwrap_or(line));
        let block = Vec::from_iter(hidden.into_iter().chain(block.take_while(|&line| line != "```")));
        Some(Case::new(format!("{}:{}", path.display(), start + 1), &block.join("\n")))
    };
    (0..lines.len()).filter_map(example).collect()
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

/// The name that a link gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let pages = MANUAL.into_iter().flat_map(files_in).chain(["README.md", "CHANGELOG.md"].map(in_project));
    let mut broken = Vec::new();
    for page in pages.filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        // What stands between backticks is code.
        let links = text.split('`').step_by(2).flat_map(|prose| prose.split("](").skip(1));
        for link in links.filter_map(|rest| Some(rest.split_once(')')?.0)).filter(|it| !it.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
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
