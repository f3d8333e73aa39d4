//! Keeps what a session holds between statements within the limit on memory.
//!
//! Old results are dropped. Variables never are: saving too much is an error.

use rustc_hash::FxHashMap;

use super::memory::Memory;
use crate::error::{Code, Error, Result};
use crate::name::Name;
use crate::roller::Stack;
use crate::value::{Item, Value};

const NAME_BYTES: usize = 640 << 20;
const STACK_BYTES: usize = 128 << 20;

/// Upper bounds on the bytes held. What two values share is counted twice.
#[derive(Clone, Copy, Default)]
pub(super) struct Retained {
    names: usize,
    /// What the stack held when it was last trimmed.
    stack: usize,
    /// What has been pushed since.
    pushed: usize,
}

pub(super) fn bytes_held(value: &Value) -> usize {
    match value {
        Value::List(list) => list.iter().map(|element| size_of::<Item>() + element.text_bytes()).sum(),
        other => size_of::<Value>() + other.text_bytes(),
    }
}

impl Memory {
    pub(super) fn bytes_held(&self) -> usize {
        let Retained { names, stack, pushed } = self.retained;
        names + stack + pushed + self.history.bytes_held()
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
        self.retained.pushed += pushed.map(|entry| bytes_held(&entry.value)).sum::<usize>();
        self.stack = stack;
        if self.retained.pushed <= STACK_BYTES {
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
        (self.stack, self.retained.stack, self.retained.pushed) = (Stack::default(), bytes, 0);
        kept.into_iter().rev().for_each(|entry| self.stack.push(entry));
        has_dropped
    }
}
