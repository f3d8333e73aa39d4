//! A reply as one line of JSON, or as a line for each of a program's outputs.

use std::io;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;

use super::odds::{self, Summary};
use super::terminal::is_unprintable;
use crate::distribution::{Contest, Odds, Outcome, Sweep, SweepRow, Versus};
use crate::error::{Error, excerpt};
use crate::reply::{Message, Reply, Role, Roll, Styled, Thrown};
use crate::value::{Number, Value};

pub(super) fn write(reply: &Reply) -> String {
    match reply {
        Reply::Result(roll) => line(roll),
        Reply::Message(message) => line(message),
        Reply::Odds(odds) => line(odds),
        Reply::Comparison(versus) => line(versus),
        Reply::Sweep(sweep) => line(sweep),
        Reply::Outputs(outputs) => outputs.iter().map(line).collect::<Vec<_>>().join("\n"),
        Reply::Error(error) => line(error),
    }
}

fn line(object: &impl Fields) -> String {
    let mut bytes = Vec::new();
    // Writing to memory cannot fail, and every key is a string.
    let _ =
        Object(object).serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, SafeForTerminals));
    String::from_utf8(bytes).unwrap_or_default()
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

/// Something that is written as a JSON object.
trait Fields {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error>;
}

struct Object<'a, T>(&'a T);

impl<T: Fields> Serialize for Object<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.0.fields(&mut map)?;
        map.end()
    }
}

/// Written element by element, since there may be millions.
struct Array<I>(I);

impl<I: Iterator<Item: Fields> + Clone> Serialize for Array<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;
        let mut array = serializer.serialize_seq(None)?;
        self.0.clone().try_for_each(|element| array.serialize_element(&Object(&element)))?;
        array.end()
    }
}

fn optional<M: SerializeMap>(map: &mut M, key: &str, value: Option<impl Serialize>) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

impl Fields for Message {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("kind", "message")?;
        map.serialize_entry("text", &plain(&self.0))?;
        self.0.fields().try_for_each(|(name, value)| map.serialize_entry(name, value))
    }
}

/// The text as it is, since JSON has escapes of its own for control characters.
fn plain(styled: &Styled) -> String {
    styled
        .runs_without_asides()
        .flat_map(|(role, text)| if role == Role::Dropped { ["~", text, "~"] } else { ["", text, ""] })
        .collect()
}

impl Fields for Roll {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("kind", "result")?;
        value_entry(map, "value", &self.value)?;
        if let (Value::List(_), Ok(total)) = (&self.value, self.value.to_number()) {
            value_entry(map, "total", &total.into())?;
        }
        map.serialize_entry("text", &plain(&self.text))?;
        // Dice of one kind stand together, and spelling a custom kind is slow.
        let dice = self.thrown.chunk_by(Thrown::is_of_same_term).flat_map(|run| {
            let kind = run[0].die.as_ref().map(|die| excerpt(&die.faces.to_string()).into());
            let fresh = run.iter().filter(|thrown| thrown.is_fresh);
            fresh.filter_map(move |thrown| Some(Die { kind: kind.clone()?, thrown }))
        });
        map.serialize_entry("dice", &Array(dice))?;
        optional(map, "comment", self.comment())?;
        self.text.fields().try_for_each(|(name, value)| map.serialize_entry(name, value))
    }
}

struct Die<'a> {
    kind: std::rc::Rc<str>,
    thrown: &'a Thrown,
}

impl Fields for Die<'_> {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("die", &*self.kind)?;
        value_entry(map, "face", &self.thrown.value)?;
        map.serialize_entry("kept", &self.thrown.is_kept)?;
        optional(map, "exploded", self.thrown.has_exploded.then_some(true))?;
        optional(map, "success", self.thrown.is_success.then_some(true))?;
        optional(map, "failure", self.thrown.is_failure.then_some(true))
    }
}

impl Fields for Error {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("kind", "error")?;
        map.serialize_entry("code", self.code().as_str())?;
        map.serialize_entry("message", self.message())?;
        optional(map, "help", self.help())?;
        let Some(place) = self.place() else { return Ok(()) };
        optional(map, "origin", place.origin())?;
        map.serialize_entry("line", &place.line())?;
        map.serialize_entry("column", &place.column())
    }
}

impl Fields for Odds {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("kind", if self.trials.is_some() { "simulation" } else { "odds" })?;
        optional(map, "title", Some(&self.title).filter(|title| !title.is_empty()))?;
        optional(map, "trials", self.trials)?;
        map.serialize_entry("outcomes", &Array(self.outcomes.iter().map(|outcome| (outcome, self.trials))))?;
        let summary = Summary::of(self);
        map.serialize_entry("mean", &summary.as_ref().map(|summary| summary.mean))?;
        optional(map, "mean_exact", self.exact_mean())?;
        map.serialize_entry("sd", &summary.as_ref().map(|summary| summary.deviation))?;
        if let Some(summary) = summary {
            optional(
                map,
                "mean_interval",
                summary.margin.map(|margin| [summary.mean - margin, summary.mean + margin]),
            )?;
            value_entry(map, "median", &summary.median.into())?;
        }
        map.serialize_entry("unexplored", &self.unexplored)?;
        optional(map, "remarks", Some(&self.remarks).filter(|remarks| !remarks.is_empty()))
    }
}

impl Fields for &Odds {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        Odds::fields(self, map)
    }
}

/// An outcome, and the number of trials if it was simulated.
impl Fields for (&Outcome, Option<u64>) {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let &(outcome, trials) = self;
        value_entry(map, "value", &outcome.value)?;
        map.serialize_entry("p", &outcome.chance)?;
        optional(map, "exact", outcome.exact())?;
        optional(map, "interval", trials.map(|trials| odds::interval(outcome.chance, trials)))
    }
}

impl Fields for Versus {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("kind", "comparison")?;
        map.serialize_entry("series", &Array(self.series.iter()))?;
        let Some(contest) = Contest::between(&self.series) else { return Ok(()) };
        map.serialize_entry("greater", &contest.greater.chance)?;
        map.serialize_entry("equal", &contest.equal.chance)?;
        map.serialize_entry("less", &contest.less.chance)
    }
}

impl Fields for Sweep {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("kind", "sweep")?;
        map.serialize_entry("variables", &self.variables().collect::<Vec<_>>())?;
        map.serialize_entry("rows", &Array(self.rows()))
    }
}

impl Fields for SweepRow<'_> {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("at", &Object(&VariablesAt(self)))?;
        map.serialize_entry("series", &Array(self.series().iter()))
    }
}

struct VariablesAt<'a>(&'a SweepRow<'a>);

impl Fields for VariablesAt<'_> {
    fn fields<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let mut pairs = self.0.variables().iter().zip(self.0.at());
        pairs.try_for_each(|(variable, value)| map.serialize_entry(&variable.name, &Native(value)))
    }
}

/// Writes `key`, and `key_exact` as well if a reader's floats would round the value.
fn value_entry<M: SerializeMap>(map: &mut M, key: &str, value: &Value) -> Result<(), M::Error> {
    map.serialize_entry(key, &Native(value))?;
    match value {
        _ if fits_floats(value) => Ok(()),
        Value::List(list) => map
            .serialize_entry(&format!("{key}_exact"), &list.iter().map(Value::to_string).collect::<Vec<_>>()),
        _ => map.serialize_entry(&format!("{key}_exact"), &value.to_string()),
    }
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
