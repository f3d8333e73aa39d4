//! Finished odds on disk. Whatever goes wrong here only costs a recomputation.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use dashu_int::UBig;
use serde::{Deserialize, Serialize};

use crate::distribution::{Contest, Fraction, Layout, Odds, Options, Outcome, Sweep, SweptVariable, Versus};
use crate::reply::Reply;
use crate::store::{decode_value, encode_value};
use crate::value::Value;

const MOST_BYTES: u64 = 64 << 20;
const MOST_ENTRIES: usize = 500;
/// More outcomes than this would not fit in any case.
const MOST_OUTCOMES: usize = 2_000_000;
const HEX: u32 = 16;

#[derive(Clone)]
pub(super) struct Cache {
    folder: PathBuf,
}

/// An entry's file is a checksum on one line, then this as JSON.
#[derive(Serialize, Deserialize)]
struct Entry {
    key: String,
    kind: Kind,
    series: Vec<StoredOdds>,
}

#[derive(Serialize, Deserialize)]
enum Kind {
    Rolls,
    Comparison(Option<Contest>),
    Outputs,
    /// With each variable's name and values.
    Sweep(Vec<(String, Vec<serde_json::Value>)>),
}

#[derive(Serialize, Deserialize)]
struct StoredOdds {
    title: String,
    written_texts: Vec<String>,
    remarks: Vec<String>,
    unexplored: f64,
    trials: Option<u64>,
    outcomes: Vec<(serde_json::Value, f64)>,
    /// Each numerator, with its denominator where that differs from the one before.
    fractions: Vec<(String, Option<String>)>,
    options: Option<StoredOptions>,
}

#[derive(Serialize, Deserialize)]
struct StoredOptions {
    name: String,
    ranked: Vec<(serde_json::Value, f64)>,
    are_chances: bool,
}

impl Cache {
    pub(super) fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(super) fn get(&self, fingerprint: &str) -> Option<Reply> {
        let key = key(fingerprint);
        let path = self.folder.join(digest(&key));
        let contents = fs::read_to_string(&path).ok()?;
        let (_, json) = contents.split_once('\n').filter(|(checksum, json)| *checksum == digest(json))?;
        let entry = serde_json::from_str::<Entry>(json).ok().filter(|entry| entry.key == key)?;
        // The time of change is what `trim` takes for the time of last use.
        let _ = File::options().append(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        entry.into_reply()
    }

    pub(super) fn put(&self, fingerprint: &str, reply: &Reply) {
        if outcome_count(reply) <= MOST_OUTCOMES
            && let entry = Entry::new(key(fingerprint), reply)
            && let Ok(json) = serde_json::to_string(&entry)
            && (json.len() as u64) < MOST_BYTES
            && fs::create_dir_all(&self.folder).is_ok()
        {
            // A write that is torn, by a crash or by another workbench, fails the checksum.
            let _ = fs::write(self.folder.join(digest(&entry.key)), format!("{}\n{json}", digest(&json)));
        }
    }

    /// Removes the entries used longest ago, until the rest are within the limits.
    pub(super) fn trim(&self) {
        self.trim_to(MOST_ENTRIES, MOST_BYTES);
    }

    fn trim_to(&self, most_entries: usize, most_bytes: u64) {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(describe).collect();
        entries.sort();
        let mut bytes = 0;
        for (newer, (_, size, path)) in entries.into_iter().rev().enumerate() {
            bytes += size;
            if newer >= most_entries || bytes > most_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}

pub(super) fn outcome_count(reply: &Reply) -> usize {
    reply.series().iter().map(|odds| odds.outcomes.len()).sum()
}

impl Entry {
    fn new(key: String, reply: &Reply) -> Self {
        let variable = |it: &SweptVariable| (it.name.clone(), it.values.iter().map(encode_value).collect());
        let kind = match reply {
            Reply::Sweep(sweep) => Kind::Sweep(sweep.variables.iter().map(variable).collect()),
            Reply::Outputs(_) => Kind::Outputs,
            Reply::Comparison(versus) => Kind::Comparison(versus.contest),
            _ => Kind::Rolls,
        };
        Self { key, kind, series: reply.series().iter().map(StoredOdds::new).collect() }
    }

    fn into_reply(self) -> Option<Reply> {
        let series = self.series.into_iter().map(StoredOdds::into_odds).collect::<Option<_>>()?;
        let variable = |(name, values): (String, Vec<serde_json::Value>)| {
            let values: Option<Vec<Value>> = values.iter().map(|value| decode_value(value).ok()).collect();
            Some(SweptVariable { name, values: values? })
        };
        Some(match self.kind {
            Kind::Rolls => Reply::versus(series),
            Kind::Comparison(contest) => Reply::Comparison(Versus { series, contest }),
            Kind::Outputs => Reply::Outputs(series),
            Kind::Sweep(variables) => Reply::Sweep(Sweep {
                variables: variables.into_iter().map(variable).collect::<Option<_>>()?,
                cells: series,
            }),
        })
    }
}

impl StoredOdds {
    fn new(odds: &Odds) -> Self {
        let mut last = None;
        let fractions = odds.outcomes.iter().filter_map(|outcome| outcome.exact.as_ref()).map(|fraction| {
            let is_new = last.replace(&fraction.denominator) != Some(&fraction.denominator);
            (format!("{:x}", fraction.numerator), is_new.then(|| format!("{:x}", *fraction.denominator)))
        });
        Self {
            title: odds.title.clone(),
            written_texts: odds.written_texts.iter().map(ToString::to_string).collect(),
            remarks: odds.remarks.clone(),
            unexplored: odds.unexplored,
            trials: odds.trials,
            outcomes: odds
                .outcomes
                .iter()
                .map(|outcome| (encode_value(&outcome.value), outcome.chance))
                .collect(),
            fractions: fractions.collect(),
            options: odds.options.as_ref().map(|Options { name, ranked, are_chances }| StoredOptions {
                name: name.clone(),
                ranked: ranked.iter().map(|(option, mean)| (encode_value(option), *mean)).collect(),
                are_chances: *are_chances,
            }),
        }
    }

    fn into_odds(self) -> Option<Odds> {
        let read = |(value, chance)| Some(Outcome { value: decode_value(&value).ok()?, chance, exact: None });
        let mut outcomes: Vec<_> = self.outcomes.into_iter().map(read).collect::<Option<_>>()?;
        let mut last = None;
        for (outcome, (numerator, denominator)) in outcomes.iter_mut().zip(self.fractions) {
            if let Some(digits) = denominator {
                last = Some(Arc::new(UBig::from_str_radix(&digits, HEX).ok()?));
            }
            let numerator = UBig::from_str_radix(&numerator, HEX).ok()?;
            outcome.exact = Some(Fraction { numerator, denominator: last.clone()? });
        }
        let written_texts = self.written_texts.into_iter().map(Arc::from).collect();
        let options = self.options.map(|StoredOptions { name, ranked, are_chances }| {
            let ranked = ranked.iter().map(|(option, mean)| decode_value(option).map(|it| (it, *mean)));
            ranked.collect::<Result<_, _>>().map(|ranked| Options { name, ranked, are_chances })
        });
        Some(Odds {
            options: options.transpose().ok()?,
            title: self.title,
            written_texts,
            remarks: self.remarks,
            outcomes,
            unexplored: self.unexplored,
            trials: self.trials,
            layout: Layout::default(),
        })
    }
}

fn key(fingerprint: &str) -> String {
    format!("{}\n{fingerprint}", env!("CARGO_PKG_VERSION"))
}

fn digest(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thirds() -> Reply {
        let outcome = |value: &str, above: u8| Outcome {
            value: value.into(),
            chance: f64::from(above) / 3.0,
            exact: Some(Fraction { numerator: above.into(), denominator: Arc::new(3u8.into()) }),
        };
        let (outcomes, written_texts) = (vec![outcome("1", 1), outcome("hit", 2)], Arc::from(["hit".into()]));
        let options = Some(Options { name: "n".into(), ranked: vec![(2.into(), 0.5)], are_chances: true });
        let odds = Odds { title: "thirds".into(), outcomes, written_texts, options, ..Odds::default() };
        let variables = vec![SweptVariable { name: "n".into(), values: vec![1.into(), "two".into()] }];
        Reply::Sweep(Sweep { variables, cells: vec![odds.clone(), odds] })
    }

    #[test]
    fn an_entry_comes_back_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().to_owned());
        cache.put("a", &thirds());
        assert_eq!(format!("{:?}", cache.get("a").unwrap()), format!("{:?}", thirds()));
        assert!(cache.get("b").is_none());

        let path = folder.path().join(digest(&key("a")));
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("0.33", "0.93")).unwrap();
        assert!(cache.get("a").is_none());
    }

    #[test]
    fn trimming_keeps_what_was_used_last() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().to_owned());
        for fingerprint in ["a", "b"] {
            cache.put(fingerprint, &thirds());
            let file = File::options().append(true).open(folder.path().join(digest(&key(fingerprint))));
            file.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        cache.get("a").unwrap();
        cache.trim_to(1, MOST_BYTES);
        assert!(cache.get("a").is_some() && cache.get("b").is_none());
        cache.trim_to(1, 10);
        assert!(cache.get("a").is_none());
    }
}
