//! A reply as one line of JSON, or as a line for each of a program's outputs.

use std::borrow::Cow;
use std::io;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::odds::{self, Summary};
use super::terminal::is_unprintable;
use crate::distribution::{Odds, Options, Sweep, Versus};
use crate::error::{Error, excerpt};
use crate::reply::{Message, Reply, Role, Roll, Styled, Thrown};
use crate::value::{Number, Value};

pub(super) fn write(reply: &Reply) -> String {
    match reply {
        Reply::Result(roll) => line(&result(roll)),
        Reply::Message(said) => line(&message(said)),
        Reply::Odds(odds) => line(&distribution(odds)),
        Reply::Comparison(versus) => line(&comparison(versus)),
        Reply::Sweep(swept) => line(&sweep(swept)),
        Reply::Outputs(outputs) => {
            Vec::from_iter(outputs.iter().map(|odds| line(&distribution(odds)))).join("\n")
        }
        Reply::Error(fault) => line(&error(fault)),
    }
}

fn line(object: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail, and every key is a string.
    let _ = object.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, SafeForTerminals));
    String::from_utf8(bytes).unwrap_or_default()
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "message")]
struct MessageJson<'a, Dice> {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    dice: Option<Dice>,
    #[serde(flatten)]
    more: Fields<'a>,
}

fn message(Message { text, thrown }: &Message) -> impl Serialize {
    MessageJson {
        text: plain(text),
        dice: thrown.iter().any(|it| it.is_fresh).then(|| dice(thrown)),
        more: Fields(text),
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "result")]
struct ResultJson<'a, Dice> {
    #[serde(flatten)]
    value: Keyed<'a>,
    #[serde(flatten)]
    total: Option<Keyed<'a>>,
    text: String,
    dice: Dice,
    #[serde(skip_serializing_if = "Option::is_none")]
    comment: Option<&'a str>,
    #[serde(flatten)]
    more: Fields<'a>,
}

fn result(roll: &Roll) -> impl Serialize {
    let total = roll.value.to_number().ok().filter(|_| matches!(roll.value, Value::List(_)));
    ResultJson {
        value: Keyed::value("value", &roll.value),
        total: total.map(|total| Keyed::number("total", total)),
        text: plain(&roll.text),
        dice: dice(&roll.thrown),
        comment: roll.comment(),
        more: Fields(&roll.text),
    }
}

#[derive(Serialize)]
struct DieJson<'a> {
    die: String,
    #[serde(flatten)]
    face: Keyed<'a>,
    kept: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    exploded: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    success: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    failure: bool,
}

fn dice(thrown: &[Thrown]) -> impl Serialize {
    // Dice of one kind stand together, and spelling a custom kind is slow.
    Streamed(|| thrown.chunk_by(Thrown::is_of_same_term).flat_map(dice_of_term))
}

fn dice_of_term(term: &[Thrown]) -> impl Iterator<Item = DieJson<'_>> {
    let kind = term[0].die.as_ref().map(|die| excerpt(&die.faces.to_string()).into_owned());
    term.iter().filter(|thrown| thrown.is_fresh).filter_map(move |thrown| {
        Some(DieJson {
            die: kind.clone()?,
            face: Keyed::value("face", &thrown.value),
            kept: thrown.is_kept,
            exploded: thrown.has_exploded,
            success: thrown.is_success,
            failure: thrown.is_failure,
        })
    })
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "error")]
struct ErrorJson<'a> {
    code: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixes: Vec<FixJson<'a>>,
    #[serde(flatten)]
    place: Option<PlaceJson>,
}

/// `start` and `end` count the bytes of the text that the error is in.
#[derive(Serialize)]
struct FixJson<'a> {
    start: usize,
    end: usize,
    text: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    purpose: &'a str,
}

#[derive(Serialize)]
struct PlaceJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
    line: usize,
    column: usize,
}

fn error(error: &Error) -> ErrorJson<'_> {
    ErrorJson {
        code: error.code().as_str(),
        message: error.message(),
        help: error.help(),
        fixes: error
            .fixes()
            .iter()
            .map(|fix| FixJson {
                start: fix.span.start(),
                end: fix.span.end(),
                text: &fix.text,
                purpose: &fix.purpose,
            })
            .collect(),
        place: error.place().map(|place| PlaceJson {
            origin: place.origin(),
            line: place.line(),
            column: place.column(),
        }),
    }
}

#[derive(Serialize)]
struct DistributionJson<'a, Outcomes> {
    kind: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    trials: Option<u64>,
    outcomes: Outcomes,
    mean: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_exact: Option<String>,
    sd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_interval: Option<[f64; 2]>,
    #[serde(flatten)]
    median: Option<Keyed<'a>>,
    unexplored: f64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    remarks: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    choice: Option<ChoiceJson<'a>>,
}

#[derive(Serialize)]
struct ChoiceJson<'a> {
    name: &'a str,
    options: Vec<OptionJson<'a>>,
}

#[derive(Serialize)]
struct OptionJson<'a> {
    #[serde(flatten)]
    value: Keyed<'a>,
    mean: f64,
}

fn choice(options: &Options) -> ChoiceJson<'_> {
    let ranked = options
        .ranked
        .iter()
        .map(|(value, mean)| OptionJson { value: Keyed::value("value", value), mean: *mean });
    ChoiceJson { name: &options.name, options: ranked.collect() }
}

#[derive(Serialize)]
struct OutcomeJson<'a> {
    #[serde(flatten)]
    value: Keyed<'a>,
    p: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<[f64; 2]>,
}

fn distribution(odds: &Odds) -> impl Serialize {
    let summary = Summary::of(odds);
    let summary = summary.as_ref();
    let outcomes = || {
        odds.outcomes.iter().map(|outcome| OutcomeJson {
            value: Keyed::value("value", &outcome.value),
            p: outcome.chance,
            exact: outcome.exact(),
            interval: odds.trials.map(|trials| odds::interval(outcome.chance, trials)),
        })
    };
    DistributionJson {
        kind: if odds.trials.is_some() { "simulation" } else { "odds" },
        title: odds.title(),
        trials: odds.trials,
        outcomes: Streamed(outcomes),
        mean: summary.map(|it| it.mean),
        mean_exact: odds.exact_mean(),
        sd: summary.map(|it| it.deviation),
        mean_interval: summary.and_then(|it| it.margin.map(|margin| [it.mean - margin, it.mean + margin])),
        median: summary.map(|it| Keyed::number("median", it.median)),
        unexplored: odds.unexplored,
        remarks: &odds.remarks,
        choice: odds.options.as_ref().map(choice),
    }
}

fn distributions(series: &[Odds]) -> impl Serialize {
    Streamed(|| series.iter().map(distribution))
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "comparison")]
struct ComparisonJson<Series> {
    series: Series,
    #[serde(flatten)]
    contest: Option<ContestJson>,
}

#[derive(Serialize)]
struct ContestJson {
    greater: f64,
    equal: f64,
    less: f64,
}

fn comparison(Versus { series, contest }: &Versus) -> impl Serialize {
    let contest = contest.map(|contest| ContestJson {
        greater: contest.greater.chance,
        equal: contest.equal.chance,
        less: contest.less.chance,
    });
    ComparisonJson { series: distributions(series), contest }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "sweep")]
struct SweepJson<'a, Rows> {
    variables: Vec<&'a str>,
    rows: Rows,
}

#[derive(Serialize)]
struct RowJson<'a, Series> {
    #[serde(serialize_with = "as_object")]
    at: Vec<(&'a str, Native<'a>)>,
    series: Series,
}

fn sweep(sweep: &Sweep) -> impl Serialize {
    let rows = || {
        sweep.rows().map(|row| RowJson {
            at: sweep.variables().zip(row.at().into_iter().map(Native)).collect(),
            series: distributions(row.series()),
        })
    };
    SweepJson { variables: sweep.variables().collect(), rows: Streamed(rows) }
}

fn as_object<S: Serializer>(entries: &[(&str, Native<'_>)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

/// An array whose elements are made as they are written, since millions of them would take too much memory.
struct Streamed<Elements>(Elements);

impl<Elements: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<Elements> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// The further fields that a text carries, such as the counters that it reports.
struct Fields<'a>(&'a Styled);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.fields())
    }
}

/// A value under its key, and as text under `KEY_exact` as well if a reader's floats would round it.
struct Keyed<'a>(&'static str, Cow<'a, Value>);

impl<'a> Keyed<'a> {
    fn value(key: &'static str, value: &'a Value) -> Self {
        Self(key, Cow::Borrowed(value))
    }

    fn number(key: &'static str, number: Number) -> Self {
        Self(key, Cow::Owned(number.into()))
    }
}

impl Serialize for Keyed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (key, value) = (self.0, &*self.1);
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry(key, &Native(value))?;
        if !fits_floats(value) {
            let key = format!("{key}_exact");
            match value {
                Value::List(list) => {
                    object.serialize_entry(&key, &Streamed(|| list.iter().map(Value::to_string)))?
                }
                _ => object.serialize_entry(&key, &value.to_string())?,
            }
        }
        object.end()
    }
}

/// Also escapes the control characters and line separators that JSON itself lets through.
struct SafeForTerminals;

impl serde_json::ser::Formatter for SafeForTerminals {
    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        let mut written = 0;
        for (at, c) in
            text.char_indices().filter(|&(_, c)| is_unprintable(c) || matches!(c, '\u{2028}' | '\u{2029}'))
        {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(c))?;
            written = at + c.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}

/// The text as it is, since JSON has escapes of its own for control characters.
fn plain(styled: &Styled) -> String {
    styled
        .runs()
        .flat_map(|(role, text)| if role == Role::Dropped { ["~", text, "~"] } else { ["", text, ""] })
        .collect()
}

fn fits_floats(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            let numerator = number.numerator();
            number.denominator().count_ones() == 1 && numerator as f64 as i128 == i128::from(numerator)
        }
        Value::List(list) => list.iter().all(fits_floats),
        Value::Record(record) => record.iter().all(|(_, value)| fits_floats(value)),
        Value::Truth(_) | Value::Text(_) => true,
    }
}

/// A value as the JSON type that is nearest to it.
struct Native<'a>(&'a Value);

impl Serialize for Native<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Number(number) => serialize_number(*number, serializer),
            Value::Truth(truth) => serializer.serialize_bool(*truth),
            Value::Text(text) => serializer.serialize_str(text),
            Value::List(list) => serializer.collect_seq(list.iter().map(Native)),
            Value::Record(record) => {
                serializer.collect_map(record.iter().map(|(name, value)| (name, Native(value))))
            }
        }
    }
}

fn serialize_number<S: Serializer>(number: Number, serializer: S) -> Result<S::Ok, S::Error> {
    match number.to_integer() {
        Some(whole) => serializer.serialize_i64(whole),
        None if number.is_decimal() => RawValue::from_string(number.to_string())
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer),
        None => serializer.serialize_f64(number.to_f64()),
    }
}
