//! The man page, made from the tables that the shell itself uses.

use super::arguments::is_switch;
use super::usage::{CALLS, CAMPAIGN_FLAG};
use crate::error::Code;
use crate::host::files::{HISTORY_FILE, LOG_FILE, STORE_FILE};
use crate::session::{SETTINGS, SettingInfo};
use crate::syntax::shell::vocabulary::verbs;

const DESCRIPTION: &str = "Type dice such as 4d6kh3 + 2 to roll them. Without a statement, roll opens its shell, \
    or reads statements from a pipe. In the shell, `help` teaches the language by examples.";

const ENVIRONMENT: [(&str, &str); 3] = [
    ("ROLL_HOME", "The folder of the files below, in place of the user's config folder"),
    ("VISUAL, EDITOR", "What `edit` opens a procedure of several lines with"),
    ("NO_COLOR", "Turns colour off, unless --color is always"),
];

const FILES: [(&str, &str); 3] = [
    (STORE_FILE, "The stored names, settings and characters"),
    (HISTORY_FILE, "The statements typed at the terminal"),
    (LOG_FILE, "The log of rolls"),
];

const STATUSES: [(&str, &str); 3] = [
    ("0", "Every statement succeeded, or the interactive shell was left"),
    ("1", "A statement failed, or the output could not be written"),
    ("2", "A flag or its value is wrong, and nothing was run"),
];

/// The page in roff.
pub(super) fn page() -> String {
    let (version, about) = (env!("CARGO_PKG_VERSION"), escaped(env!("CARGO_PKG_DESCRIPTION")));
    let mut page =
        format!(".TH ROLL 1 \"\" \"roll {version}\" \"User Commands\"\n.SH NAME\nroll \\- {about}\n");
    page += &format!(".SH SYNOPSIS\n{}\n", escaped("roll [OPTIONS] [STATEMENT | -e LINE …]"));
    page += &format!(".SH DESCRIPTION\n{}\n", escaped(DESCRIPTION));
    page += &section("CALLS", CALLS);
    let settings =
        SETTINGS.iter().map(|info| (flag(info), format!("{} (default {})", info.summary, info.default)));
    page += &section("OPTIONS", settings.chain([("--campaign NAME".to_owned(), CAMPAIGN_FLAG.to_owned())]));
    page += &section("VERBS", verbs().map(|verb| (verb.usage, verb.summary)));
    page += &section("ENVIRONMENT", ENVIRONMENT);
    page += &section("FILES", FILES);
    page += &section("EXIT STATUS", STATUSES);
    page + &section("ERROR CODES", Code::ALL.iter().map(|code| (code.as_str(), code.meaning())))
}

fn flag(setting: &SettingInfo) -> String {
    match setting.values {
        _ if is_switch(setting) => format!("--{}", setting.name),
        [] => format!("--{} VALUE", setting.name),
        values => format!("--{} {}", setting.name, values.join("|")),
    }
}

fn section(title: &str, rows: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> String {
    let row = |(term, text): (_, _)| format!(".TP\n\\fB{}\\fR\n{}\n", escaped(term), escaped(text));
    format!(".SH {title}\n{}", String::from_iter(rows.into_iter().map(row)))
}

/// Text that roff prints as it is, even at the start of a line.
fn escaped(text: impl AsRef<str>) -> String {
    let escape = |c: char| match c {
        '\\' | '\'' | '`' | '^' | '~' => format!("\\[char{}]", u32::from(c)),
        '-' => r"\-".to_owned(),
        _ if c.is_ascii() => c.to_string(),
        _ => format!("\\[u{:04X}]", u32::from(c)),
    };
    format!("\\&{}", String::from_iter(text.as_ref().chars().map(escape)))
}
