//! Settings: what each takes, and their current values.

use std::time::Duration;

use crate::distribution::{Layout, RowLimit, View};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Reading;
use crate::limits::Limits;
use crate::odds::Accuracy;
use crate::random::Generator;
use crate::reply::Format;
use crate::syntax::Cleaned;
use crate::syntax::dialects::Dialect;
use crate::value::{Number, Value};

pub(crate) struct SettingInfo {
    pub(crate) name: &'static str,
    /// Empty if the value is free.
    pub(crate) values: &'static [&'static str],
    pub(crate) summary: &'static str,
    pub(crate) default: &'static str,
}

#[rustfmt::skip]
pub(crate) const SETTINGS: &[SettingInfo] = &[
    SettingInfo { name: "modifier", values: &["each", "total"], default: "each", summary: "Whether the 3 of `2d6+3` goes on each die or on the total" },
    SettingInfo { name: "format", values: &["text", "json", "markdown", "csv", "svg"], default: "text", summary: "The output format; csv and svg are for odds" },
    SettingInfo { name: "rng", values: &["chacha", "os", "xoshiro", "file:"], default: "chacha", summary: "The generator; file:PATH reads raw bytes" },
    SettingInfo { name: "seed", values: &[], default: "off", summary: "A number that fixes the dice, or off" },
    SettingInfo { name: "faces", values: &[], default: "off", summary: "Faces to use instead of rolling, as 9,1,8, or off" },
    SettingInfo { name: "limits", values: &["default", "chat"], default: "default", summary: "chat has tight limits, and refuses files and settings" },
    SettingInfo { name: "exact", values: &["on", "off"], default: "off", summary: "Give odds as exact fractions too" },
    SettingInfo { name: "epsilon", values: &[], default: "1e-12", summary: "The share of an endless space that odds may leave unexplored" },
    SettingInfo { name: "timeout", values: &[], default: "60", summary: "Seconds that odds and simulate may take; 0 for no limit" },
    SettingInfo { name: "view", values: &["chance", "atleast", "atmost"], default: "chance", summary: "What the bars and lines of odds show" },
    SettingInfo { name: "rows", values: &[], default: "60", summary: "How many rows a table of odds shows before it is shortened, or all" },
    SettingInfo { name: "dialect", values: &["off", "roll20", "foundry", "avrae"], default: "off", summary: "Whose notation `/r`, `!r` and `[[…]]` lines are in" },
    SettingInfo { name: "log", values: &["shell", "off", "all"], default: "shell", summary: "Which rolls the log keeps; all adds pipes and the command line" },
    SettingInfo { name: "color", values: &["auto", "always", "never"], default: "auto", summary: "When to use colour" },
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
#[derive(Clone, Debug)]
pub(super) struct Chosen {
    pub(super) name: &'static str,
    /// As it was written.
    pub(super) text: String,
    pub(super) setting: Setting,
}

#[derive(Clone, Debug)]
pub(super) enum Setting {
    Modifier(Reading),
    Format(Format),
    Rng(Generator),
    Seed(Option<u64>),
    Faces(Option<Vec<Value>>),
    Limits(Limits),
    Exact(bool),
    Epsilon(f64),
    Timeout(Option<Duration>),
    Color(ColorChoice),
    View(View),
    Rows(RowLimit),
    Dialect(Option<Dialect>),
    Log(Logging),
}

impl Chosen {
    pub(super) fn parse(name: &str, text: &str) -> Result<Self> {
        let Some(info) = SETTINGS.iter().find(|info| info.name.eq_ignore_ascii_case(name)) else {
            let error = Error::new(Code::Setting, format!("there is no setting `{}`", excerpt(name)))
                .with_help("`set` lists them");
            return Err(error.suggesting(name, SETTINGS.iter().map(|info| info.name)));
        };
        let setting = Setting::parse(info.name, text.trim()).ok_or_else(|| {
            let takes = match info.name {
                "seed" => "a whole number from 0 to 2^64 - 1, or off".to_owned(),
                "faces" => "faces with commas between them, as 9,1,8, or off".to_owned(),
                "epsilon" => "a share from 1e-250 to below 1, as 0.0001 or 0.01%".to_owned(),
                "rows" => "a whole number from 5, or all".to_owned(),
                "timeout" => "a number of seconds, or 0 for none".to_owned(),
                _ => info.values.join(", ").replace("file:", "file:PATH"),
            };
            let cause = match text.trim() {
                "" => format!("`{}` needs a value", info.name),
                _ => format!("`{}` is not a value of `{}`", excerpt(text), info.name),
            };
            Error::new(Code::Setting, cause).with_help(format!("it takes {takes}"))
        })?;
        Ok(Self { name: info.name, text: text.trim().to_owned(), setting })
    }
}

impl Setting {
    fn parse(name: &str, typed: &str) -> Option<Self> {
        let cleaned = Cleaned::new(typed);
        let word = cleaned.text().to_ascii_lowercase();
        Some(match (name, word.as_str()) {
            ("modifier", word) => Self::Modifier(Reading::parse(word)?),
            ("format", "text") => Self::Format(Format::Text),
            ("format", "json") => Self::Format(Format::Json),
            ("format", "markdown") => Self::Format(Format::Markdown),
            ("format", "csv") => Self::Format(Format::Csv),
            ("format", "svg") => Self::Format(Format::Svg),
            ("rng", "chacha") => Self::Rng(Generator::ChaCha),
            ("rng", "os") => Self::Rng(Generator::Os),
            ("rng", "xoshiro") => Self::Rng(Generator::Xoshiro),
            ("rng", word) if word.starts_with("file:") => {
                Self::Rng(Generator::File(typed.get("file:".len()..).filter(|path| !path.is_empty())?.into()))
            }
            ("seed", "off") => Self::Seed(None),
            ("seed", word) => Self::Seed(Some(word.parse().ok()?)),
            ("faces", "off") => Self::Faces(None),
            ("faces", _) => Self::Faces(Some(faces(cleaned.text())?)),
            ("limits", "default") => Self::Limits(Limits::Default),
            ("limits", "chat") => Self::Limits(Limits::Chat),
            ("exact", "on") => Self::Exact(true),
            ("exact", "off") => Self::Exact(false),
            ("epsilon", word) => {
                let share = word
                    .strip_suffix('%')
                    .map_or(word.parse(), |percent| percent.trim().parse::<f64>().map(|it| it / 100.0));
                Self::Epsilon(share.ok().filter(|share| (1e-250..1.0).contains(share))?)
            }
            ("timeout", word) => Self::Timeout(
                Some(Duration::try_from_secs_f64(word.parse().ok()?).ok()?).filter(|it| !it.is_zero()),
            ),
            ("color", "auto") => Self::Color(ColorChoice::Auto),
            ("color", "always") => Self::Color(ColorChoice::Always),
            ("color", "never") => Self::Color(ColorChoice::Never),
            ("view", word) => Self::View(View::parse(word)?),
            ("rows", word) => Self::Rows(RowLimit::parse(word)?),
            ("dialect", "off") => Self::Dialect(None),
            ("dialect", word) => Self::Dialect(Some(Dialect::named(word)?)),
            ("log", "off") => Self::Log(Logging::Off),
            ("log", "shell") => Self::Log(Logging::Shell),
            ("log", "all") => Self::Log(Logging::All),
            _ => return None,
        })
    }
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

impl Settings {
    pub(super) fn apply(&mut self, setting: &Setting) {
        match setting {
            Setting::Modifier(reading) => self.reading = *reading,
            Setting::Format(format) => self.format = *format,
            Setting::Rng(generator) => self.generator = generator.clone(),
            Setting::Seed(seed) => self.seed = *seed,
            // Faces are used up as they are rolled, so the dice hold them.
            Setting::Faces(_) => {}
            Setting::Limits(limits) => self.limits = *limits,
            Setting::Exact(exact) => self.accuracy.exact = *exact,
            Setting::Epsilon(epsilon) => self.accuracy.epsilon = *epsilon,
            Setting::Timeout(timeout) => self.timeout = *timeout,
            Setting::Color(color) => self.color = *color,
            Setting::View(view) => self.layout.view = *view,
            Setting::Rows(rows) => self.layout.rows = *rows,
            Setting::Dialect(dialect) => self.dialect = *dialect,
            Setting::Log(log) => self.log = *log,
        }
    }
}
