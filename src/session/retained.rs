//! Keeps what a session holds between statements within the limit on memory.
//!
//! Old results and old steps of `undo` are dropped. Variables never are: saving too much is an error.

use std::mem::size_of;

use rustc_hash::FxHashMap;

use super::memory::{Change, Memory};
use crate::error::{Code, Error, Result};
use crate::name::Name;
use crate::roller::Stack;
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
    undo: usize,
}

impl Retained {
    pub(super) fn total(self) -> usize {
        self.names + self.stack.0 + self.stack.1 + self.undo
    }
}

fn bytes_held(value: &Value) -> usize {
    match value {
        Value::List(list) => list.iter().map(|element| size_of::<Item>() + element.text_bytes()).sum(),
        other => size_of::<Value>() + other.text_bytes(),
    }
}

impl Change {
    fn bytes_held(&self) -> usize {
        let values = self.variables.iter().flat_map(|(_, before)| before).map(bytes_held);
        let entries = self.stored.iter().flat_map(|written| [&written.before, &written.after]).flatten();
        size_of::<Self>() + values.chain(entries.map(json_bytes)).sum::<usize>()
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

    /// Adds a step that `undo` can take back.
    pub(super) fn remember(&mut self, change: Change) {
        self.retained.undo += change.bytes_held();
        self.history.push_back(change);
        while self.retained.undo > UNDO_BYTES && self.history.len() > 1 {
            self.retained.undo -= self.history.pop_front().map_or(0, |oldest| oldest.bytes_held());
        }
    }

    /// Drops the latest steps, which have been taken back.
    pub(super) fn forget_steps(&mut self, count: usize) {
        let undone = self.history.drain(self.history.len() - count..);
        self.retained.undo -= undone.map(|change| change.bytes_held()).sum::<usize>();
    }
}
