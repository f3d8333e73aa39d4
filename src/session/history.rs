//! The changes of this run, for `undo`.

use std::collections::VecDeque;

use super::retained::bytes_held;
use crate::name::Name;
use crate::store::{Step, StepId};
use crate::value::Value;

/// Beyond this, the oldest changes are dropped.
const MOST_BYTES: usize = 128 << 20;

/// One entry for each statement of this run that changed a name, the latest last.
#[derive(Clone, Default)]
pub(super) struct History {
    changes: VecDeque<Undoable>,
    bytes: usize,
}

/// What `undo` needs to take a statement back.
#[derive(Clone)]
pub(super) struct Undoable {
    /// Each variable with what it held before.
    pub(super) variables: Vec<(Name, Option<Value>)>,
    /// `None` if it stored nothing.
    pub(super) step: Option<Step>,
    /// The script that it was part of.
    pub(super) script: Option<StepId>,
}

impl History {
    /// The latest change but `skipped`.
    pub(super) fn latest(&self, skipped: usize) -> Option<&Undoable> {
        self.changes.iter().nth_back(skipped)
    }

    pub(super) fn bytes_held(&self) -> usize {
        self.bytes
    }

    pub(super) fn remember(&mut self, change: Undoable) {
        self.push(change);
        if self.bytes > MOST_BYTES {
            // Joined into one change, a script's statements are dropped together, so it is never half undone.
            self.join_latest_script();
        }
        while self.bytes > MOST_BYTES && self.changes.len() > 1 {
            self.bytes -= self.changes.pop_front().map_or(0, |oldest| oldest.bytes_held());
        }
    }

    fn push(&mut self, change: Undoable) {
        self.bytes += change.bytes_held();
        self.changes.push_back(change);
    }

    pub(super) fn take_latest(&mut self, count: usize) -> Vec<Undoable> {
        let taken = Vec::from_iter(self.changes.drain(self.changes.len() - count..));
        self.bytes -= taken.iter().map(Undoable::bytes_held).sum::<usize>();
        taken
    }

    /// From now on, one `undo` takes back all that the latest script has done.
    pub(super) fn join_latest_script(&mut self) {
        let Some(script) = self.changes.back().and_then(|latest| latest.script) else { return };
        let count = self.changes.iter().rev().take_while(|change| change.script == Some(script)).count();
        let parts = self.take_latest(count);
        self.push(Undoable::joining(parts));
    }
}

impl Undoable {
    fn bytes_held(&self) -> usize {
        let values = self.variables.iter().flat_map(|(_, before)| before).map(bytes_held);
        let entries = self.step.iter().flat_map(|step| &step.writes);
        let entries = entries.flat_map(|written| [&written.before, &written.after]).flatten();
        size_of::<Self>() + values.chain(entries.map(json_bytes)).sum::<usize>()
    }

    /// The changes of one script, oldest first, as one.
    fn joining(parts: Vec<Self>) -> Self {
        let script = parts.first().and_then(|first| first.script);
        let (mut variables, mut steps) = (indexmap::IndexMap::new(), Vec::new());
        for part in parts {
            part.variables.into_iter().for_each(|(name, before)| _ = variables.entry(name).or_insert(before));
            steps.extend(part.step);
        }
        Self { variables: variables.into_iter().collect(), step: Step::joining(steps), script }
    }
}

fn json_bytes(json: &serde_json::Value) -> usize {
    let inside = match json {
        serde_json::Value::String(text) => text.len(),
        serde_json::Value::Array(elements) => elements.iter().map(json_bytes).sum(),
        serde_json::Value::Object(fields) => {
            fields.iter().map(|(key, value)| key.len() + json_bytes(value)).sum()
        }
        _ => 0,
    };
    size_of::<serde_json::Value>() + inside
}
