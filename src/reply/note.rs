//! Remarks for a person at a terminal, about the session and its store.

/// Only the first note on a topic is shown in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// Shown every time.
    Always,
    Hidden,
    Store,
    UnusedSeed,
}

#[derive(Clone, Debug)]
pub(crate) struct Note {
    pub(crate) topic: Topic,
    pub(crate) text: String,
}

impl Note {
    pub(crate) fn new(topic: Topic, text: impl Into<String>) -> Self {
        Self { topic, text: text.into() }
    }
}
