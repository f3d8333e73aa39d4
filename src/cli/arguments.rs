//! The flags of the command line, which may stand anywhere among its words.

use std::ffi::{OsStr, OsString};

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};
use clap_complete::Shell;

use super::usage;
use crate::error::{Code, Error, Result, excerpt};
use crate::session::{SETTINGS, SettingInfo};

/// Put before a roll such as `-1d4`, which clap would take for flags. No real argument can hold a NUL.
const NO_FLAG: &str = "\0";

#[derive(Debug, PartialEq)]
pub(super) enum Request {
    Run {
        campaign: Option<String>,
        settings: Vec<(&'static str, String)>,
        input: Input,
    },
    /// The help or the version.
    Print(String),
    ManPage,
    Completions(Shell),
}

#[derive(Debug, PartialEq)]
pub(super) enum Input {
    Standard,
    /// The operands of `-e`.
    Lines(Vec<String>),
    /// At least one.
    Words(Vec<String>),
}

pub(super) fn command() -> Command {
    let statement = Arg::new("STATEMENT")
        .num_args(1..)
        .action(ArgAction::Append)
        .value_parser(AnyText::suggesting(&[]))
        .value_hint(ValueHint::FilePath)
        .help("A roll or a statement; without one, the shell opens");
    let line = Arg::new("LINE")
        .short('e')
        .action(ArgAction::Append)
        .allow_hyphen_values(true)
        .value_parser(AnyText::suggesting(&[]))
        .help("Run a line exactly as typed in the shell; may be repeated");
    let campaign = Arg::new("campaign")
        .long("campaign")
        .value_name("NAME")
        .overrides_with("campaign")
        .value_parser(AnyText::suggesting(&[]))
        .value_hint(ValueHint::Other)
        .help(usage::CAMPAIGN_FLAG);
    let man = Arg::new("man").long("man").action(ArgAction::SetTrue).help("Print the man page");
    Command::new("roll")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .args([statement, line, campaign, man])
        .args(SETTINGS.iter().map(flag))
        .no_binary_name(true)
        .next_line_help(true)
        .after_help(usage::examples())
}

fn flag(setting: &SettingInfo) -> Arg {
    let flag = Arg::new(setting.name)
        .long(setting.name)
        .action(ArgAction::Append)
        .value_name("VALUE")
        .value_parser(AnyText::suggesting(setting.values))
        .help(setting.summary)
        .help_heading("Settings");
    match setting.values {
        _ if is_switch(setting) => flag.num_args(0..=1).require_equals(true).default_missing_value("on"),
        [] => flag.value_hint(ValueHint::Other),
        _ => flag,
    }
}

/// Whether the setting's flag stands alone, meaning `on`.
pub(super) fn is_switch(setting: &SettingInfo) -> bool {
    setting.values.contains(&"on")
}

/// Takes any text, since the session checks a setting's value. The suggestions are for help and completions.
#[derive(Clone)]
struct AnyText {
    suggestions: &'static [&'static str],
}

impl AnyText {
    fn suggesting(suggestions: &'static [&'static str]) -> Self {
        Self { suggestions }
    }
}

impl TypedValueParser for AnyText {
    type Value = String;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<String, clap::Error> {
        Ok(StringValueParser::new().parse_ref(command, arg, value)?.replace(NO_FLAG, ""))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let values = self.suggestions.iter().map(PossibleValue::new);
        (!self.suggestions.is_empty()).then(|| Box::new(values) as _)
    }
}

pub(super) fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Request> {
    let mut is_in_note = false;
    let arguments = arguments.map(|argument| {
        is_in_note |= argument == "note";
        match argument.to_str() {
            // `init note orc -prone` ends a condition.
            Some(word) if is_negative_roll(word) || is_in_note && is_word_after_dash(word) => {
                format!("{NO_FLAG}{word}").into()
            }
            _ => argument,
        }
    });
    let matches = match command().try_get_matches_from(arguments) {
        Ok(matches) if matches.get_flag("man") => return Ok(Request::ManPage),
        Ok(matches) => matches,
        Err(answer) if !answer.use_stderr() => return Ok(Request::Print(answer.to_string())),
        Err(fault) => return Err(explained(&fault)),
    };
    let (lines, words) = (values(&matches, "LINE"), values(&matches, "STATEMENT"));
    let input = match (&words[..], lines.is_empty()) {
        ([], true) => Input::Standard,
        ([], false) => Input::Lines(lines),
        ([first, shell @ ..], true) if first == "completions" => return completions(shell),
        (_, true) => Input::Words(words),
        ([first, ..], false) => {
            return Err(mistake(format!("`{}` stands outside every `-e` line", excerpt(first)))
                .with_help("put quotes round the whole line: -e 'sum 3d6'"));
        }
    };
    Ok(Request::Run { campaign: values(&matches, "campaign").pop(), settings: settings(&matches), input })
}

/// `-1d4`, `-d6` and `-dF` are rolls; `--seed`, `-x`, `-e3d6` and `--` are not.
fn is_negative_roll(argument: &str) -> bool {
    match argument.strip_prefix("--") {
        Some(name) => name.starts_with(|c: char| !c.is_alphabetic()),
        None => argument.strip_prefix('-').filter(|name| !name.starts_with('e')).is_some_and(|name| {
            !name.chars().all(char::is_alphabetic) || name.to_lowercase().starts_with("df")
        }),
    }
}

fn is_word_after_dash(argument: &str) -> bool {
    argument.strip_prefix('-').is_some_and(|word| word.len() > 1 && word.starts_with(char::is_alphabetic))
}

fn values(matches: &ArgMatches, id: &str) -> Vec<String> {
    matches.get_many(id).into_iter().flatten().cloned().collect()
}

/// The settings in the order of their flags, since a later one may override an earlier one.
fn settings(matches: &ArgMatches) -> Vec<(&'static str, String)> {
    let mut placed = Vec::new();
    for &SettingInfo { name, .. } in SETTINGS {
        let places = matches.indices_of(name).into_iter().flatten();
        placed.extend(places.zip(values(matches, name)).map(|(place, value)| (place, (name, value))));
    }
    placed.sort();
    placed.into_iter().map(|(_, setting)| setting).collect()
}

/// Clap's complaint as an error like any other of `roll`.
fn explained(fault: &clap::Error) -> Error {
    let argument = fault.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let flag = excerpt(argument.split(' ').next().unwrap_or_default());
    match fault.kind() {
        ErrorKind::UnknownArgument => {
            let help = match fault.get(ContextKind::SuggestedArg) {
                Some(similar) => format!("did you mean `{similar}`?"),
                None => "`roll --help` lists the flags".to_owned(),
            };
            mistake(format!("there is no flag `{flag}`")).with_help(help)
        }
        ErrorKind::InvalidValue if flag == "-e" => mistake("`-e` needs a line to run"),
        ErrorKind::InvalidValue => mistake(format!("`{flag}` needs a value")),
        ErrorKind::TooManyValues => mistake(format!("`{flag}` takes no value")),
        kind => mistake(kind.to_string()),
    }
}

fn completions(words: &[String]) -> Result<Request> {
    let shell = if let [name] = words { name.parse().ok() } else { None };
    shell
        .map(Request::Completions)
        .ok_or_else(|| mistake("`completions` takes one of bash, elvish, fish, powershell and zsh"))
}

fn mistake(message: impl Into<String>) -> Error {
    Error::new(Code::Setting, message)
}
