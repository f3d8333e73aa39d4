//! A reply as one line of JSON, or as a line for each of a program's outputs.

use std::io;

use serde::ser::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::odds::{self, Summary};
use super::terminal::is_unprintable;
use crate::distribution::{Contest, Odds, Sweep};
use crate::error::{Error, excerpt};
use crate::reply::{Reply, Role, Roll, Styled, Thrown};
use crate::value::{Number, Value};

pub(super) fn write(reply: &Reply) -> String {
    let mut out = Writer(Vec::new());
    match reply {
        Reply::Result(roll) => out.roll(roll),
        Reply::Message(message) => out.message(&message.0),
        Reply::Odds(odds) => out.odds(odds),
        Reply::Comparison(versus) => out.comparison(versus.series()),
        Reply::Sweep(sweep) => out.sweep(sweep),
        Reply::Outputs(outputs) => {
            for odds in outputs {
                out.odds(odds);
                out.0.push(b'\n');
            }
            out.0.pop();
        }
        Reply::Error(error) => out.error(error),
    }
    String::from_utf8(out.0).unwrap_or_default()
}

/// Writes straight to text, since a tree of millions of dice or outcomes would take too much memory.
struct Writer(Vec<u8>);

impl Writer {
    /// Writes the comma before a key or an element, if one is needed.
    fn separate(&mut self) {
        if !matches!(self.0.last(), None | Some(b'{' | b'[' | b':' | b'\n')) {
            self.0.push(b',');
        }
    }

    fn open(&mut self, bracket: u8) {
        self.separate();
        self.0.push(bracket);
    }

    fn close(&mut self, bracket: u8) {
        self.0.push(bracket);
    }

    fn put<T: Serialize + ?Sized>(&mut self, value: &T) {
        self.separate();
        // Writing to memory cannot fail, and every key is a string.
        let _ = value.serialize(&mut serde_json::Serializer::with_formatter(&mut self.0, SafeForTerminals));
    }

    fn key(&mut self, key: &str) -> &mut Self {
        self.put(key);
        self.0.push(b':');
        self
    }

    /// Opens the object of a reply.
    fn begin(&mut self, kind: &str) {
        self.open(b'{');
        self.key("kind").put(kind);
    }

    fn optional_text(&mut self, key: &str, text: Option<&str>) {
        if let Some(text) = text {
            self.key(key).put(text);
        }
    }

    /// Writes `key`, and `key_exact` as well if a reader's floats would round the value.
    fn value(&mut self, key: &str, value: &Value) {
        self.key(key).put(&Native(value));
        if fits_floats(value) {
            return;
        }
        self.key(&format!("{key}_exact"));
        match value {
            Value::List(list) => self.put(&list.iter().map(Value::to_string).collect::<Vec<_>>()),
            _ => self.put(value.to_string().as_str()),
        }
    }

    fn extra_fields(&mut self, text: &Styled) {
        text.fields().for_each(|(name, value)| self.key(name).put(value));
    }

    fn message(&mut self, text: &Styled) {
        self.begin("message");
        self.key("text").put(plain(text).as_str());
        self.extra_fields(text);
        self.close(b'}');
    }

    fn roll(&mut self, roll: &Roll) {
        self.begin("result");
        self.value("value", &roll.value);
        if let (Value::List(_), Ok(total)) = (&roll.value, roll.value.to_number()) {
            self.value("total", &total.into());
        }
        self.key("text").put(plain(&roll.text).as_str());
        self.key("dice").open(b'[');
        // Dice of one kind stand together, and spelling a custom kind is slow.
        for run in roll.thrown.chunk_by(Thrown::is_of_same_term) {
            let Some(kind) = run[0].die.as_ref().map(|die| die.faces.to_string()) else { continue };
            let kind = excerpt(&kind);
            run.iter().filter(|thrown| thrown.is_fresh).for_each(|thrown| self.die(&kind, thrown));
        }
        self.close(b']');
        self.optional_text("comment", roll.comment());
        self.extra_fields(&roll.text);
        self.close(b'}');
    }

    fn die(&mut self, kind: &str, thrown: &Thrown) {
        self.open(b'{');
        self.key("die").put(kind);
        self.value("face", &thrown.value);
        self.key("kept").put(&thrown.is_kept);
        let marks = [
            ("exploded", thrown.has_exploded),
            ("success", thrown.is_success),
            ("failure", thrown.is_failure),
        ];
        for (key, is_set) in marks {
            if is_set {
                self.key(key).put(&true);
            }
        }
        self.close(b'}');
    }

    fn error(&mut self, error: &Error) {
        self.begin("error");
        self.key("code").put(error.code().as_str());
        self.key("message").put(error.message());
        self.optional_text("help", error.help());
        if let Some(place) = error.place() {
            self.optional_text("origin", place.origin().as_deref());
            self.key("line").put(&place.line());
            self.key("column").put(&place.column());
        }
        self.close(b'}');
    }

    fn odds(&mut self, odds: &Odds) {
        self.begin(if odds.trials.is_some() { "simulation" } else { "odds" });
        self.optional_text("title", Some(odds.title()).filter(|title| !title.is_empty()));
        if let Some(trials) = odds.trials {
            self.key("trials").put(&trials);
        }
        self.key("outcomes").open(b'[');
        for outcome in &odds.outcomes {
            self.open(b'{');
            self.value("value", &outcome.value);
            self.key("p").put(&outcome.chance);
            self.optional_text("exact", outcome.exact().as_deref());
            if let Some(trials) = odds.trials {
                self.key("interval").put(&odds::interval(outcome.chance, trials));
            }
            self.close(b'}');
        }
        self.close(b']');

        let summary = Summary::of(odds);
        self.key("mean").put(&summary.as_ref().map(|summary| summary.mean));
        self.optional_text("mean_exact", odds.exact_mean().as_deref());
        self.key("sd").put(&summary.as_ref().map(|summary| summary.deviation));
        if let Some(Summary { mean, margin, median, .. }) = summary {
            if let Some(margin) = margin {
                self.key("mean_interval").put(&[mean - margin, mean + margin]);
            }
            self.value("median", &median.into());
        }
        self.key("unexplored").put(&odds.unexplored);
        if !odds.remarks.is_empty() {
            self.key("remarks").put(&odds.remarks);
        }
        self.close(b'}');
    }

    fn series(&mut self, series: &[Odds]) {
        self.key("series").open(b'[');
        series.iter().for_each(|odds| self.odds(odds));
        self.close(b']');
    }

    fn comparison(&mut self, series: &[Odds]) {
        self.begin("comparison");
        self.series(series);
        if let Some(contest) = Contest::between(series) {
            self.key("greater").put(&contest.greater.chance);
            self.key("equal").put(&contest.equal.chance);
            self.key("less").put(&contest.less.chance);
        }
        self.close(b'}');
    }

    fn sweep(&mut self, sweep: &Sweep) {
        self.begin("sweep");
        self.key("variables").open(b'[');
        sweep.variables().for_each(|name| self.put(name));
        self.close(b']');
        self.key("rows").open(b'[');
        for row in sweep.rows() {
            self.open(b'{');
            self.key("at").open(b'{');
            for (name, value) in sweep.variables().zip(row.at()) {
                self.key(name).put(&Native(value));
            }
            self.close(b'}');
            self.series(row.series());
            self.close(b'}');
        }
        self.close(b']');
        self.close(b'}');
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
        .runs_without_asides()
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
