//! `help`, which teaches by running examples.

mod topics;

use self::topics::{HelpPage, TOPICS, WELCOME};
use crate::error::{Code, Error, Result, excerpt};
use crate::games;
use crate::reply::{Reply, Role, Styled};
use crate::session::{SETTINGS, Session};
use crate::syntax::shell::purposes;
use crate::syntax::shell::vocabulary::{self, Verb, verbs};

/// The topics that are no verb.
fn subjects() -> impl Iterator<Item = &'static str> {
    TOPICS.iter().map(|topic| topic.name).chain(["verbs", "games", "settings", "errors"])
}

pub(in crate::session) fn topics() -> impl Iterator<Item = &'static str> {
    subjects().chain(verbs().map(|verb| verb.spellings[0]))
}

fn welcome() -> Styled {
    let mut page = page(&WELCOME);
    page.plain("\n\nAlso try ").push(Role::Name, "odds 2d6 vs 1d12");
    page.plain(". Leave with ").push(Role::Name, "bye").plain(".");
    page.plain("\nMore: help VERB, help D10, or help and one of");
    for line in Vec::from_iter(subjects()).chunks(8) {
        page.new_line().push(Role::Name, line.join(" "));
    }
    page
}

pub(super) fn on(topic: Option<&str>) -> Result<Styled> {
    let Some(word) = topic.map(str::to_lowercase) else { return Ok(welcome()) };
    let setting_rows = |name: Option<&str>| {
        let chosen = SETTINGS.iter().filter(|info| name.is_none_or(|name| name == info.name));
        rows(chosen.map(|info| (format!("set {} {}", info.name, info.values.join("|")), info.summary)))
    };
    let code_rows = |only: Option<Code>| {
        rows(
            Code::ALL
                .iter()
                .filter(|&&code| only.is_none_or(|it| it == code))
                .map(|code| (code.to_string(), code.meaning())),
        )
    };
    Ok(match word.as_str() {
        "verbs" => rows(verbs().map(|verb| (verb.spellings.join(", "), verb.summary))),
        "games" => game_rows(""),
        "settings" => setting_rows(None),
        "errors" => code_rows(None),
        word if let Some(topic) = TOPICS.iter().find(|topic| topic.name == word) => page(topic),
        word if let Some(verb) = vocabulary::find_verb(word) => verb_page(verb),
        word if let Some(&code) = Code::ALL.iter().find(|code| code.as_str().eq_ignore_ascii_case(word)) => {
            code_rows(Some(code))
        }
        word if SETTINGS.iter().any(|info| info.name == word) => setting_rows(Some(word)),
        word if let Some(topic) = topic_of_keyword(word) => return on(Some(topic)),
        word if let Some(start) = start_of_games(word) => game_rows(&start),
        word if let Some(purpose) = purposes::find(word) => {
            let mut page = Styled::of(Role::Plain, purpose.advice);
            page.plain(".\n\n").append(&on(Some(purpose.topic))?);
            page
        }
        word => {
            let error = Error::new(Code::UnknownName, format!("there is no help on `{}`", excerpt(word)))
                .with_help("`help` lists the topics");
            return Err(error.suggesting(word, topics()));
        }
    })
}

/// The games whose signatures start so.
fn game_rows(start: &str) -> Styled {
    let chosen = games::all().filter(|game| game.signature.starts_with(start));
    rows(chosen.map(|game| (format!(".{}", game.signature), game.summary)))
}

/// `blades.` for `blades`, and `dnd.save(` for `.dnd.save`.
fn start_of_games(word: &str) -> Option<String> {
    let starts = ['.', '('].map(|end| format!("{}{end}", word.trim_start_matches('.')));
    starts.into_iter().find(|start| games::all().any(|game| game.signature.starts_with(start)))
}

fn topic_of_keyword(word: &str) -> Option<&'static str> {
    Some(match word {
        "then" | "elif" | "else" | "end" => "if",
        "when" => "case",
        "vs" => "odds",
        "as" | "sweep" | "sweeps" | "mean" | "chance" | "sd" | "median" | "percentile" => "questions",
        "subsets" => "best",
        "desc" | "by" => "sort",
        "cards" | "record" => "records",
        "range" | "ranges" | "index" => "lists",
        "crit" => "notation",
        "above" | "below" => "count",
        "persist" | "variables" | "procedures" => "names",
        "dice" | "modifiers" | "simple" | "advantage" | "adv" | "disadvantage" | "dis" => "notation",
        _ => return vocabulary::KEYWORDS.iter().any(|&(keyword, _)| keyword == word).then_some("arithmetic"),
    })
}

/// Two columns; a long name has the line to itself.
fn rows(rows: impl Iterator<Item = (String, &'static str)>) -> Styled {
    const WIDEST: usize = 16;
    let rows: Vec<_> = rows.collect();
    let width = rows.iter().map(|(name, _)| name.len()).max().filter(|&width| width <= WIDEST);
    let mut table = Styled::default();
    for (name, text) in rows {
        match width {
            Some(width) => table.new_line().push(Role::Name, format_args!("{name:width$}")).plain("  "),
            None => table.new_line().push(Role::Name, name.trim_end()).plain("\n    "),
        };
        table.plain(text);
    }
    table
}

fn page(topic: &HelpPage) -> Styled {
    let mut page = Styled::of(Role::Plain, topic.text);
    demonstrate(topic.examples, &mut page);
    page
}

fn verb_page(verb: &Verb) -> Styled {
    let mut page = Styled::of(Role::Heading, verb.usage);
    page.new_line().plain(verb.summary).plain(".");
    demonstrate(verb.examples, &mut page);
    page
}

fn demonstrate(examples: &[&str], page: &mut Styled) {
    let mut session = Session::in_memory();
    // The same dice every time, and none of the user's.
    let _ = session.set("seed", "3");
    session.make_interactive();
    page.plain(if examples.is_empty() { "" } else { "\n" });
    for example in examples {
        page.new_line().push(Role::Faint, ">> ").push(Role::Name, example.replace('\n', "\n.. "));
        for reply in session.run(example) {
            match reply {
                Reply::Result(roll) if !roll.text_for_person().is_empty() => {
                    page.new_line().append(roll.text_for_person())
                }
                Reply::Result(_) => page,
                Reply::Message(message) if message.text.is_empty() => page,
                other => page.new_line().plain(other),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_verb_and_keyword_has_help() {
        for word in vocabulary::words() {
            assert!(on(Some(word)).is_ok(), "{word}");
        }
    }

    #[test]
    fn the_advice_for_each_purpose_works_as_it_is_printed() {
        for purpose in purposes::PURPOSES {
            assert!(on(Some(purpose.topic)).is_ok(), "{}", purpose.topic);
            let mut session = Session::in_memory();
            for spelling in purpose.advice.split('`').skip(1).step_by(2) {
                let replies = session.run(spelling);
                assert!(!replies.iter().any(|it| matches!(it, Reply::Error(_))), "{spelling}: {replies:?}");
            }
        }
    }

    #[test]
    fn every_example_runs() {
        for topic in topics().map(Some).chain([None]) {
            let page = on(topic).unwrap();
            assert!(!page.as_str().contains("error["), "{}", page.as_str());
        }
    }
}
