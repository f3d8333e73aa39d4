//! Keeps `docs/reference/verbs.md` equal to the tables that the shell itself uses.

use std::fmt::Write;

use crate::error::Code;
use crate::session::SETTINGS;
use crate::syntax::shell::vocabulary::verbs;

fn page() -> Result<String, std::fmt::Error> {
    let mut page =
        "# Verbs, settings and errors\n\n`help VERB` shows a verb at work.\n\n## Verbs\n\n| Form | Does |\n|---|---|\n"
            .to_owned();
    for verb in verbs() {
        let others: String = verb.spellings[1..].iter().map(|other| format!(", `{other}`")).collect();
        writeln!(page, "| `{}`{others} | {} |", verb.usage.replace('|', "\\|"), verb.summary)?;
    }
    page.push_str("\n## Settings\n\n| Name | Values | Default | Meaning |\n|---|---|---|---|\n");
    for info in SETTINGS {
        writeln!(
            page,
            "| `{}` | {} | {} | {} |",
            info.name,
            info.values.join(", "),
            info.default,
            info.summary
        )?;
    }
    page.push_str("\n## Error codes\n\n| Code | Meaning |\n|---|---|\n");
    for code in Code::ALL {
        writeln!(page, "| {code} | {} |", code.meaning())?;
    }
    Ok(page)
}

#[test]
fn the_reference_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/verbs.md");
    let page = page().unwrap();
    if std::env::var_os("ROLL_WRITE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(written == page, "docs/reference/verbs.md is out of date: run the tests with ROLL_WRITE_DOCS=1");
}
