//! Settings: what each takes, and their current values.

use std::time::Duration;

use crate::distribution::{Layout, RowLimit, View};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Reading;
use crate::limits::Limits;
use crate::odds::Accuracy;
use crate::random::Generator;
use crate::reply::Format;
use crate::spelling::strip_prefix_any_case;
use crate::syntax::Cleaned;
use crate::syntax::dialects::Dialect;
use crate::value::{Number, Value, parse_float};

pub(crate) struct SettingInfo {
    pub(crate) name: &'static str,
    /// Empty if the value is free.
    pub(crate) values: &'static [&'static str],
    pub(crate) summary: &'static str,
    pub(crate) default: &'static str,
    /// What an error says that it takes, if `values` does not tell.
    takes: Option<&'static str>,
    /// Gives `None` for a value that it does not take.
    apply: fn(&mut Settings, &Typed<'_>) -> Option<()>,
}

#[rustfmt::skip]
pub(crate) const SETTINGS: &[SettingInfo] = &[
    SettingInfo {
        name: "modifier", values: &["each", "total"], default: "each", takes: None,
        summary: "Whether the 3 of `2d6+3` goes on each die or on the total",
        apply: |it, value| set(&mut it.reading, Reading::parse(value.word)),
    },
    SettingInfo {
        name: "format", values: &["text", "json", "markdown", "csv", "svg"], default: "text", takes: None,
        summary: "The output format; csv and svg are for odds",
        apply: |it, value| set(&mut it.format, value.among([Format::Text, Format::Json, Format::Markdown, Format::Csv, Format::Svg])),
    },
    SettingInfo {
        name: "rng", values: &["chacha", "os", "xoshiro", "file:"], default: "chacha", takes: Some("chacha, os, xoshiro, file:PATH"),
        summary: "The generator; file:PATH reads raw bytes",
        apply: |it, value| set(&mut it.generator, generator(value)),
    },
    SettingInfo {
        name: "seed", values: &[], default: "off", takes: Some("a whole number from 0 to 2^64 - 1, or off"),
        summary: "A number that fixes the dice, or off",
        apply: |it, value| set(&mut it.seed, value.or_off(|word| word.parse().ok())),
    },
    SettingInfo {
        name: "faces", values: &[], default: "off", takes: Some("faces with commas between them, as 9,1,8, or off"),
        summary: "Faces to use instead of rolling, as 9,1,8, or off",
        apply: |_, value| value.or_off(faces).map(drop),
    },
    SettingInfo {
        name: "limits", values: &["default", "chat"], default: "default", takes: None,
        summary: "chat has tight limits, and refuses files and settings",
        apply: |it, value| set(&mut it.limits, value.among([Limits::Default, Limits::Chat])),
    },
    SettingInfo {
        name: "exact", values: &["on", "off"], default: "off", takes: None,
        summary: "Give odds as exact fractions too",
        apply: |it, value| set(&mut it.accuracy.exact, value.among([true, false])),
    },
    SettingInfo {
        name: "epsilon", values: &[], default: "1e-12", takes: Some("a share from 1e-250 to below 1, as 0.0001 or 0.01%"),
        summary: "The share of an endless space that odds may leave unexplored",
        apply: |it, value| set(&mut it.accuracy.epsilon, share(value.word)),
    },
    SettingInfo {
        name: "timeout", values: &[], default: "60", takes: Some("a number of seconds, or 0 for none"),
        summary: "Seconds that odds and simulate may take; 0 for no limit",
        apply: |it, value| set(&mut it.timeout, seconds(value.word)),
    },
    SettingInfo {
        name: "view", values: &["chance", "atleast", "atmost"], default: "chance", takes: None,
        summary: "What the bars and lines of odds show",
        apply: |it, value| set(&mut it.layout.view, View::parse(value.word)),
    },
    SettingInfo {
        name: "rows", values: &[], default: "60", takes: Some("a whole number from 5, or all"),
        summary: "How many rows a table of odds shows before it is shortened, or all",
        apply: |it, value| set(&mut it.layout.rows, RowLimit::parse(value.word)),
    },
    SettingInfo {
        name: "dialect", values: &["off", "roll20", "foundry", "avrae"], default: "off", takes: None,
        summary: "Whose notation `/r`, `!r` and `[[…]]` lines are in",
        apply: |it, value| set(&mut it.dialect, value.or_off(Dialect::named)),
    },
    SettingInfo {
        name: "log", values: &["shell", "off", "all"], default: "shell", takes: None,
        summary: "Which rolls the log keeps; all adds pipes and the command line",
        apply: |it, value| set(&mut it.log, value.among([Logging::Shell, Logging::Off, Logging::All])),
    },
    SettingInfo {
        name: "color", values: &["auto", "always", "never"], default: "auto", takes: None,
        summary: "When to use colour",
        apply: |it, value| set(&mut it.color, value.among([ColorChoice::Auto, ColorChoice::Always, ColorChoice::Never])),
    },
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ColorChoice {
    #[default]
    Auto,
    Always,
    Never,
}

#[cfg(feature = "cli")]
impl ColorChoice {
    pub(crate) fn allows(self, is_terminal: bool) -> bool {
        match self {
            Self::Always => true,
            Self::Never => false,
            Self::Auto => {
                is_terminal
                    && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                    && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
            }
        }
    }
}

/// Which rolls the log keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Logging {
    Off,
    /// Those of the interactive shell.
    Shell,
    All,
}

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) layout: Layout,
    pub(crate) dialect: Option<Dialect>,
    pub(super) log: Logging,
    pub(crate) format: Format,
    pub(crate) color: ColorChoice,
    pub(super) reading: Reading,
    pub(super) generator: Generator,
    pub(super) seed: Option<u64>,
    pub(super) limits: Limits,
    pub(super) accuracy: Accuracy,
    pub(super) timeout: Option<Duration>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            layout: Layout::default(),
            dialect: None,
            log: Logging::Shell,
            format: Format::Text,
            color: ColorChoice::Auto,
            reading: Reading::Each,
            generator: Generator::ChaCha,
            seed: None,
            limits: Limits::Default,
            accuracy: Accuracy::default(),
            timeout: Some(Duration::from_secs(60)),
        }
    }
}

/// A setting with a value that it takes.
#[derive(Clone)]
pub(super) struct Chosen {
    info: &'static SettingInfo,
    /// As it was written.
    pub(super) text: String,
}

impl SettingInfo {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        SETTINGS.iter().find(|info| info.name.eq_ignore_ascii_case(name))
    }
}

impl Chosen {
    pub(super) fn parse(name: &str, text: &str) -> Result<Self> {
        let Some(info) = SettingInfo::named(name) else {
            let error = Error::new(Code::Setting, format!("there is no setting `{}`", excerpt(name)))
                .with_help("`set` lists them");
            return Err(error.suggesting(name, SETTINGS.iter().map(|info| info.name)));
        };
        let choice = Self { info, text: text.trim().to_owned() };
        if choice.try_apply(&mut Settings::default()).is_some() {
            return Ok(choice);
        }
        let cause = match text.trim() {
            "" => format!("`{}` needs a value", info.name),
            _ => format!("`{}` is not a value of `{}`", excerpt(text), info.name),
        };
        let takes = info.takes.map_or_else(|| info.values.join(", "), str::to_owned);
        Err(Error::new(Code::Setting, cause).with_help(format!("it takes {takes}")))
    }

    pub(super) fn name(&self) -> &'static str {
        self.info.name
    }

    pub(super) fn apply(&self, settings: &mut Settings) {
        self.try_apply(settings);
    }

    fn try_apply(&self, settings: &mut Settings) -> Option<()> {
        let word = Cleaned::new(&self.text).text().to_ascii_lowercase();
        (self.info.apply)(settings, &Typed { text: &self.text, word: &word, values: self.info.values })
    }

    /// What `set faces` gives, unless that is `off`. They are used up as they are rolled, so [`Settings`] lacks them.
    pub(super) fn faces(&self) -> Option<Vec<Value>> {
        let cleaned = Cleaned::new(&self.text);
        faces(cleaned.text()).filter(|_| !cleaned.text().eq_ignore_ascii_case("off"))
    }
}

/// The value that a setting is given.
struct Typed<'a> {
    text: &'a str,
    /// Cleaned, and in lower case.
    word: &'a str,
    values: &'static [&'static str],
}

impl Typed<'_> {
    /// `meanings` are in the order of the setting's values.
    fn among<T, const N: usize>(&self, meanings: [T; N]) -> Option<T> {
        meanings.into_iter().nth(self.values.iter().position(|value| *value == self.word)?)
    }

    fn or_off<T>(&self, parse: fn(&str) -> Option<T>) -> Option<Option<T>> {
        if self.word == "off" { Some(None) } else { parse(self.word).map(Some) }
    }
}

fn set<T>(field: &mut T, value: Option<T>) -> Option<()> {
    value.map(|value| *field = value)
}

fn generator(value: &Typed<'_>) -> Option<Generator> {
    match strip_prefix_any_case(value.text, "file:") {
        Some(path) => (!path.is_empty()).then(|| Generator::File(path.into())),
        None => value.among([Generator::ChaCha, Generator::Os, Generator::Xoshiro]),
    }
}

fn share(word: &str) -> Option<f64> {
    let (number, whole) = word.strip_suffix('%').map_or((word, 1.0), |percent| (percent.trim(), 100.0));
    Some(parse_float(number)? / whole).filter(|share| (1e-250..1.0).contains(share))
}

/// The inner `None` is no limit.
fn seconds(word: &str) -> Option<Option<Duration>> {
    let time = Duration::try_from_secs_f64(parse_float(word)?).ok()?;
    Some((!time.is_zero()).then_some(time))
}

/// Numbers may also be separated by spaces; anything else is the face of a custom die.
fn faces(text: &str) -> Option<Vec<Value>> {
    let mut faces = Vec::new();
    for entry in text.strip_suffix(',').unwrap_or(text).split(',').map(str::trim) {
        match entry.split_whitespace().map(Number::parse).collect::<Option<Vec<_>>>() {
            _ if entry.is_empty() => return None,
            Some(numbers) => faces.extend(numbers.into_iter().map(Value::Number)),
            None => faces.push(entry.trim_matches('"').into()),
        }
    }
    Some(faces)
}
