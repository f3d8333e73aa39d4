//! One statement's view of the store: what it read, and what it wants written.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

use super::{Document, Section};
use crate::error::Error;
use crate::name::Name;

type Key = (Section, String);
/// `None` removes an entry.
pub(crate) type Writes = BTreeMap<Key, Option<Json>>;

#[derive(Clone, Default)]
pub(crate) struct Draft {
    base: Arc<Document>,
    /// Why the store could not be read, in which case `base` is empty.
    fault: Option<Error>,
    writes: Writes,
    entries_read: RefCell<FxHashSet<Key>>,
    /// The prefixes whose keys were listed.
    keys_listed: RefCell<FxHashSet<Key>>,
}

/// A change to one entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Written {
    pub(crate) section: Section,
    pub(crate) key: String,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub(crate) before: Option<Json>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub(crate) after: Option<Json>,
}

/// An entry that is `null` is still an entry.
fn present<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(reader).map(Some)
}

impl Draft {
    pub(crate) fn new(base: Result<Arc<Document>, Error>) -> Self {
        match base {
            Ok(base) => Self { base, ..Self::default() },
            Err(fault) => Self { fault: Some(fault), ..Self::default() },
        }
    }

    pub(crate) fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    /// For what must not take a store that cannot be read for an empty one.
    pub(crate) fn readable(&self) -> Result<&Self, Error> {
        self.fault.clone().map_or(Ok(self), Err)
    }

    pub(crate) fn get(&self, section: Section, key: &str) -> Option<Json> {
        let key = (section, key.to_owned());
        self.writes.get(&key).cloned().unwrap_or_else(|| {
            let entry = self.base.get(section, &key.1);
            self.entries_read.borrow_mut().insert(key);
            entry
        })
    }

    /// Whether there is such an entry, which is quicker to tell than to read it.
    pub(crate) fn has(&self, section: Section, key: &str) -> bool {
        let key = (section, key.to_owned());
        self.writes.get(&key).map(Option::is_some).unwrap_or_else(|| {
            let is_there = self.base.has(section, &key.1);
            self.entries_read.borrow_mut().insert(key);
            is_there
        })
    }

    /// In sorted order.
    pub(crate) fn keys(&self, section: Section) -> Vec<String> {
        self.keys_starting(section, "")
    }

    /// The keys of the names below `namespace`, in sorted order.
    pub(crate) fn keys_below(&self, section: Section, namespace: &Name) -> Vec<String> {
        self.keys_starting(section, &format!("{}.", namespace.key()))
    }

    fn keys_starting(&self, section: Section, prefix: &str) -> Vec<String> {
        let first = (section, prefix.to_owned());
        let stored = self.base.keys_starting(section, prefix).map(|key| (section, key.to_owned()));
        let mut keys: Vec<_> =
            stored.filter(|key| !self.writes.contains_key(key)).map(|(_, key)| key).collect();
        let written = self
            .writes
            .range(&first..)
            .take_while(|((own, key), _)| *own == section && key.starts_with(prefix));
        keys.extend(written.filter(|(_, entry)| entry.is_some()).map(|((_, key), _)| key.clone()));
        keys.sort();
        self.keys_listed.borrow_mut().insert(first);
        keys
    }

    /// `None` removes the entry.
    pub(crate) fn set(&mut self, section: Section, key: &str, entry: Option<Json>) {
        self.writes.insert((section, key.to_owned()), entry);
    }

    /// The writes so far, to go back to.
    pub(crate) fn checkpoint(&self) -> Writes {
        self.writes.clone()
    }

    /// Takes back the later writes. What was read meanwhile still counts as read.
    pub(crate) fn roll_back(&mut self, checkpoint: Writes) {
        self.writes = checkpoint;
    }

    pub(crate) fn has_writes(&self) -> bool {
        !self.writes.is_empty()
    }

    pub(crate) fn has_writes_in(&self, section: Section) -> bool {
        self.writes.keys().any(|(own, _)| *own == section)
    }

    /// Hands over the writes, and lets go of the contents that they were made on.
    pub(crate) fn take_writes(&mut self) -> Writes {
        std::mem::take(self).writes
    }

    /// Whether `latest` would have answered every read as the base did.
    pub(crate) fn is_valid_for(&self, latest: &Document) -> bool {
        let has_same_keys = |(section, prefix): &Key| {
            self.base.keys_starting(*section, prefix).eq(latest.keys_starting(*section, prefix))
        };
        std::ptr::eq(&*self.base, latest)
            || self
                .entries_read
                .borrow()
                .iter()
                .all(|(section, key)| self.base.agrees_with(latest, *section, key))
                && self.keys_listed.borrow().iter().all(has_same_keys)
    }
}
