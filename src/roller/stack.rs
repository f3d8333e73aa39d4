//! The stack of results. Copies share their links, so that saving and restoring it round a call is cheap.

use std::sync::Arc;

use crate::limits::STACK_RESULTS;
use crate::value::Value;

#[derive(Clone, Default)]
pub(crate) struct Stack {
    top: Option<Arc<Link>>,
    /// How many links count; older ones are forgotten, and freed now and then.
    len: usize,
}

struct Link {
    entry: Entry,
    below: Option<Arc<Link>>,
    links: usize,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) value: Value,
    /// Whether dice were rolled for it.
    pub(crate) is_roll: bool,
}

impl Stack {
    /// Adds a result. Forgotten links are freed once there are as many of them as of those that count.
    pub(crate) fn push(&mut self, entry: Entry) {
        if self.top.as_ref().is_some_and(|top| top.links == 2 * STACK_RESULTS) {
            let kept: Vec<_> = self.entries().cloned().collect();
            *self = Self::default();
            kept.into_iter().rev().for_each(|entry| self.push(entry));
        }
        let below = self.top.take();
        let links = below.as_ref().map_or(0, |below| below.links) + 1;
        self.top = Some(Arc::new(Link { entry, below, links }));
        self.len = STACK_RESULTS.min(self.len + 1);
    }

    pub(crate) fn pop(&mut self) -> Option<Entry> {
        self.len = self.len.checked_sub(1)?;
        let top = self.top.take()?;
        self.top = top.below.clone();
        Some(top.entry.clone())
    }

    /// From the top down.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.top.as_deref(), |link| link.below.as_deref())
            .take(self.len)
            .map(|link| &link.entry)
    }

    /// From the bottom up.
    pub(crate) fn to_values(&self) -> Vec<Value> {
        let mut values: Vec<_> = self.entries().map(|entry| entry.value.clone()).collect();
        values.reverse();
        values
    }

    /// The topmost list, and how many results lie above it.
    pub(crate) fn top_list(&self) -> Option<(usize, &Value)> {
        self.entries()
            .map(|entry| &entry.value)
            .enumerate()
            .find(|(_, value)| matches!(value, Value::List(_)))
    }
}
