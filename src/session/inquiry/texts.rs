//! The order in which a program writes its texts.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::ir::{Node, NodeId, Program};
use crate::session::scope::Scope;
use crate::value::Value;

/// Each text once. Those of a variable or a procedure stand where it is first used.
pub(super) fn written(scope: &mut Scope<'_>, program: &Arc<Program>, root: NodeId) -> Arc<[Arc<str>]> {
    let (mut found, mut seen_globals) = (Found::default(), FxHashSet::default());
    // The visitor never fails.
    let _ = program.walk(root, scope, &mut |program, id, names| {
        if let Node::Constant(value) = &program[id] {
            found.add(value);
        }
        for global in
            program.globals_read(id).into_iter().filter(|global| seen_globals.insert(global.clone()))
        {
            names.find(&global).iter().for_each(|value| found.add(value));
        }
        Ok(())
    });
    found.texts.into()
}

#[derive(Default)]
struct Found {
    texts: Vec<Arc<str>>,
    seen: FxHashSet<Arc<str>>,
}

impl Found {
    fn add(&mut self, value: &Value) {
        match value {
            Value::Text(text) if self.seen.insert(text.clone()) => self.texts.push(text.clone()),
            Value::List(list) => list.iter().for_each(|element| self.add(element)),
            Value::Record(record) => record.iter().for_each(|(_, field)| self.add(field)),
            _ => {}
        }
    }
}
