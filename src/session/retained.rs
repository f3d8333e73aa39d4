//! Keeps what a session holds between statements within the limit on memory.
//!
//! Old results and old steps of `undo` are dropped. Variables never are: saving too much is an error.

use std::collections::VecDeque;
use std::mem::size_of;

use rustc_hash::FxHashMap;

use super::memory::{Memory, Undoable};
use crate::error::{Code, Error, Result};
use crate::name::Name;
use crate::roller::Stack;
use crate::store::Step;
use crate::value::{Item, Value};

const NAME_BYTES: usize = 640 << 20;
const STACK_BYTES: usize = 128 << 20;
const UNDO_BYTES: usize = 128 << 20;

/// Upper bounds on the bytes held. What two values share is counted twice.
#[derive(Clone, Copy, Default)]
pub(super) struct Retained {
    names: usize,
    /// What the stack held when it was last trimmed, and what has been pushed since.
    stack: (usize, usize),
}

/// One entry for each statement of this run that changed a name, the latest last.
#[derive(Clone, Default)]
pub(super) struct History {
    pub(super) changes: VecDeque<Undoable>,
    bytes: usize,
}

fn bytes_held(value: &Value) -> usize {
    match value {
        Value::List(list) => list.iter().map(|element| size_of::<Item>() + element.text_bytes()).sum(),
        other => size_of::<Value>() + other.text_bytes(),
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

impl Memory {
    pub(super) fn bytes_held(&self) -> usize {
        let Retained { names, stack } = self.retained;
        names + stack.0 + stack.1 + self.history.bytes
    }

    /// The bytes that the variables would hold after `changes`, if that is allowed.
    pub(super) fn room_for(&self, changes: &FxHashMap<Name, Option<Value>>) -> Result<usize> {
        let freed: usize = changes.keys().filter_map(|name| self.variables.get(name)).map(bytes_held).sum();
        let bytes = self.retained.names - freed + changes.values().flatten().map(bytes_held).sum::<usize>();
        if bytes > NAME_BYTES {
            return Err(Error::new(
                Code::Limit,
                "the variables would hold more than 640 MiB, their share of the 2 GiB of memory",
            )
            .with_help("`forget` a large list, or keep only its `sum` or `count`"));
        }
        Ok(bytes)
    }

    /// `bytes` is what [`Self::room_for`] gave. Gives what each changed variable held before.
    pub(super) fn set_variables(
        &mut self,
        changes: FxHashMap<Name, Option<Value>>,
        bytes: usize,
    ) -> Vec<(Name, Option<Value>)> {
        self.retained.names = bytes;
        let change = |(name, value): (Name, Option<Value>)| match value {
            Some(value) => Some((name.clone(), self.variables.insert(name, value))),
            None => self.variables.remove(&name).map(|before| (name, Some(before))),
        };
        changes.into_iter().filter_map(change).collect()
    }

    /// Takes the stack that a statement left. True if old results had to go.
    pub(super) fn set_stack(&mut self, stack: Stack) -> bool {
        let old_top = self.stack.entries().next();
        let pushed = stack.entries().take_while(|&entry| old_top.is_none_or(|top| !std::ptr::eq(top, entry)));
        self.retained.stack.1 += pushed.map(|entry| bytes_held(&entry.value)).sum::<usize>();
        self.stack = stack;
        if self.retained.stack.1 <= STACK_BYTES {
            return false;
        }
        // The topmost list stays however large it is, since verbs act on it.
        let needed = self.stack.top_list().map_or(0, |(above, _)| above) + 1;
        let (mut kept, mut bytes) = (Vec::new(), 0);
        for entry in self.stack.entries() {
            let more = bytes + bytes_held(&entry.value);
            if more > STACK_BYTES && kept.len() >= needed {
                break;
            }
            bytes = more;
            kept.push(entry.clone());
        }
        let has_dropped = kept.len() < self.stack.entries().count();
        (self.stack, self.retained.stack) = (Stack::default(), (bytes, 0));
        kept.into_iter().rev().for_each(|entry| self.stack.push(entry));
        has_dropped
    }

    /// Adds a change that `undo` can take back.
    pub(super) fn remember(&mut self, change: Undoable) {
        self.history.push(change);
        if self.history.bytes > UNDO_BYTES {
            // Joined into one change, a script's statements are dropped together, so it is never half undone.
            self.history.join_latest_script();
        }
        let History { changes, bytes } = &mut self.history;
        while *bytes > UNDO_BYTES && changes.len() > 1 {
            *bytes -= changes.pop_front().map_or(0, |oldest| oldest.bytes_held());
        }
    }

    /// Drops the latest changes, which have been taken back.
    pub(super) fn forget_steps(&mut self, count: usize) {
        self.history.take_latest(count);
    }

    /// From now on, one `undo` takes back all that the script did.
    pub(super) fn end_script(&mut self) {
        self.script = None;
        self.history.join_latest_script();
    }
}

impl History {
    fn push(&mut self, change: Undoable) {
        self.bytes += change.bytes_held();
        self.changes.push_back(change);
    }

    fn take_latest(&mut self, count: usize) -> Vec<Undoable> {
        let taken = Vec::from_iter(self.changes.drain(self.changes.len() - count..));
        self.bytes -= taken.iter().map(Undoable::bytes_held).sum::<usize>();
        taken
    }

    pub(super) fn join_latest_script(&mut self) {
        let Some(script) = self.changes.back().and_then(|latest| latest.script) else { return };
        let count = self.changes.iter().rev().take_while(|change| change.script == Some(script)).count();
        let parts = self.take_latest(count);
        self.push(Undoable::joining(parts));
    }
}
