//! The contents of the store. Entries stay as the text they were read from until one is asked for,
//! which spares parsing a large store and keeps whatever this version does not understand.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::name::Name;

const VERSION: u64 = 1;

/// A JSON object of the store, from key to entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Section {
    Procedures,
    Variables,
    Settings,
    Templates,
    Characters,
    State,
}

impl Section {
    const ALL: [Self; 6] =
        [Self::Procedures, Self::Variables, Self::Settings, Self::Templates, Self::Characters, Self::State];

    fn field(self) -> &'static str {
        match self {
            Self::Procedures => "procedures",
            Self::Variables => "variables",
            Self::Settings => "settings",
            Self::Templates => "templates",
            Self::Characters => "characters",
            Self::State => "state",
        }
    }
}

/// Why a text is not a store that this version can use.
#[derive(Clone, Debug)]
pub(super) enum Unusable {
    Empty,
    Damaged(String),
    Newer(u64),
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("is damaged: the file is empty"),
            Self::Damaged(cause) => write!(f, "is damaged: {cause}"),
            Self::Newer(version) => {
                write!(
                    f,
                    "is from a newer roll: it has format version {version}, and this roll knows {VERSION}"
                )
            }
        }
    }
}

/// Cheap to clone, since every write starts from a copy of the document.
#[derive(Clone, Debug)]
struct Entry {
    key: Arc<str>,
    json: Arc<str>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    /// Sorted by key. Where a hand edit has left a key twice, the last one counts.
    sections: [Vec<Entry>; Section::ALL.len()],
    unknown_fields: Vec<Entry>,
}

impl Document {
    /// An entry that is too odd even to be read as JSON (nested too deep, say) is `null`.
    pub(crate) fn get(&self, section: Section, key: &str) -> Option<Json> {
        Some(serde_json::from_str(self.text(section, key)?).unwrap_or_default())
    }

    /// In sorted order.
    pub(crate) fn keys(&self, section: Section) -> impl Iterator<Item = &str> {
        self.keys_starting(section, "")
    }

    /// The keys that start with `prefix`, in sorted order.
    pub(crate) fn keys_starting(
        &self,
        section: Section,
        prefix: &str,
    ) -> impl Iterator<Item = &str> + use<'_> {
        let entries = &self.sections[section as usize];
        let from = &entries[self.positions(section, prefix).start..];
        let wanted = &from[..from.partition_point(|entry| entry.key.starts_with(prefix))];
        wanted.chunk_by(|a, b| a.key == b.key).map(|same| &*same[0].key)
    }

    /// Whether both have the same text under a key, or both have nothing.
    pub(super) fn agrees_with(&self, other: &Self, section: Section, key: &str) -> bool {
        self.text(section, key) == other.text(section, key)
    }

    fn text(&self, section: Section, key: &str) -> Option<&str> {
        self.sections[section as usize][self.positions(section, key)].last().map(|entry| &*entry.json)
    }

    pub(super) fn has(&self, section: Section, key: &str) -> bool {
        self.text(section, key).is_some()
    }

    /// About the size of the file.
    pub(crate) fn bytes(&self) -> usize {
        self.sections.iter().flatten().map(|entry| entry.key.len() + entry.json.len()).sum()
    }

    /// Adds or replaces an entry; `None` removes it.
    pub(crate) fn set(&mut self, section: Section, key: &str, entry: Option<&Json>) {
        let entry = entry.map(|json| {
            let text = match section {
                Section::Templates | Section::Characters => format!("{json:#}").replace('\n', "\n    "),
                _ => json.to_string(),
            };
            Entry { key: key.into(), json: text.into() }
        });
        let positions = self.positions(section, key);
        self.sections[section as usize].splice(positions, entry);
    }

    fn positions(&self, section: Section, key: &str) -> Range<usize> {
        let entries = &self.sections[section as usize];
        entries.partition_point(|entry| *entry.key < *key)
            ..entries.partition_point(|entry| *entry.key <= *key)
    }

    pub(super) fn parse(file: &str) -> Result<Self, Unusable> {
        let mut document = Self::default();
        let mut reader = serde_json::Deserializer::from_str(file);
        let read = reader.deserialize_map(Fields(&mut document));
        match read.and_then(|version| reader.end().map(|()| version)) {
            Ok(Some(VERSION)) => {}
            Ok(_) => return Err(diagnose(file, "it has no valid \"version\"".to_owned())),
            Err(fault) => return Err(diagnose(file, fault.to_string())),
        }
        for entries in &mut document.sections {
            entries.sort_by(|a, b| a.key.cmp(&b.key));
        }
        Ok(document)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", Json::from(&*self.key), self.json)
    }
}

/// The text of the file.
impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{\n  \"version\": {VERSION}")?;
        for (section, entries) in Section::ALL.iter().zip(&self.sections) {
            write!(f, ",\n  \"{}\": {{", section.field())?;
            for (index, entry) in entries.iter().enumerate() {
                write!(f, "{}\n    {entry}", if index == 0 { "" } else { "," })?;
            }
            f.write_str(if entries.is_empty() { "}" } else { "\n  }" })?;
        }
        for field in &self.unknown_fields {
            write!(f, ",\n  {field}")?;
        }
        f.write_str("\n}\n")
    }
}

/// A newer format may have any layout, so a newer version is reported in place of `cause`.
fn diagnose(file: &str, cause: String) -> Unusable {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    match serde_json::from_str(file) {
        Ok(Versioned { version }) if version > VERSION => Unusable::Newer(version),
        _ if file.trim().is_empty() => Unusable::Empty,
        _ => Unusable::Damaged(cause.chars().take(300).collect()),
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Key<'_> {
    fn with_json(self, json: &RawValue) -> Entry {
        Entry { key: self.0.into(), json: json.get().into() }
    }

    /// Names are looked up in folded form, however a hand edit spelt them.
    fn folded(self) -> Self {
        if self.0.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            return self;
        }
        Self(Name::new(&self.0).key().to_owned().into())
    }
}

/// Reads the top level into a document, and gives its version.
struct Fields<'a>(&'a mut Document);

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = Option<u64>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with a \"version\"")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut version = None;
        while let Some(key) = map.next_key::<Key<'_>>()? {
            match Section::ALL.into_iter().find(|section| section.field() == key.0) {
                Some(section) => map.next_value_seed(Entries(self.0, section))?,
                None if key.0 == "version" => version = Some(map.next_value()?),
                None => self.0.unknown_fields.push(key.with_json(map.next_value()?)),
            }
        }
        Ok(version)
    }
}

/// Reads one section into a document.
struct Entries<'a>(&'a mut Document, Section);

impl<'de> DeserializeSeed<'de> for Entries<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an object of {}", self.1.field())
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let Self(document, section) = self;
        let holds_names = matches!(section, Section::Procedures | Section::Variables);
        while let Some((key, json)) = map.next_entry::<Key<'_>, _>()? {
            let key = if holds_names { key.folded() } else { key };
            document.sections[section as usize].push(key.with_json(json));
        }
        Ok(())
    }
}
