//! The odds of random tables that call each other.
//!
//! A row that adds words to such a call has endlessly many texts. A table deals with calls of itself when it
//! is compiled, but only the session can see a cycle of several.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::ir::{Callee, Command, Global, Holding, Names, Namespaces, Node, NodeId, Program};
use crate::name::Name;
use crate::session::scope::Scope;
use crate::table::{is_table, row_nodes};
use crate::value::Value;

/// A scope in which such calls stay in their rows as written.
pub(super) struct WithoutCycles<'s, 'a> {
    scope: &'s mut Scope<'a>,
    /// Each table as the scope compiled it, and as the odds get it.
    tables: FxHashMap<Callee, [Arc<Program>; 2]>,
    /// Procedures that can call each other have the same group.
    groups: FxHashMap<Name, Name>,
}

fn name_of(callee: &Callee) -> Option<&Name> {
    match callee {
        Callee::Procedure(name) => Some(name),
        Callee::Table(view) => Some(&view.table),
        Callee::Checked(link) => name_of(&link.callee),
        _ => None,
    }
}

fn called_by(node: &Node) -> Option<&Name> {
    if let Node::Call(callee, _) = node { name_of(callee) } else { None }
}

impl<'s, 'a> WithoutCycles<'s, 'a> {
    pub(super) fn new(scope: &'s mut Scope<'a>) -> Self {
        Self { scope, tables: FxHashMap::default(), groups: FxHashMap::default() }
    }

    /// `table` with its own text in the place of each `{{…}}` that stands among words and leads back to it.
    fn cut(&mut self, name: &Name, table: &Arc<Program>) -> Arc<Program> {
        self.find_groups(name);
        let leads_back = |id: &NodeId| {
            let is_in_cycle =
                |called: &Name| called != name && self.groups.get(called) == self.groups.get(name);
            table.descendants(*id).into_iter().filter_map(|id| called_by(&table[id])).any(is_in_cycle)
        };
        let insertions = row_nodes(table).iter().flat_map(|&row| {
            let row = if let Node::Annotated { plain, .. } = table[row] { plain } else { row };
            if matches!(table[row], Node::Chain(..)) { table.children(row).to_vec() } else { Vec::new() }
        });
        let mut cut = table.clone();
        for id in insertions.filter(leads_back) {
            let (text, span) = (&table.source.text, table.span(id));
            let start = text[..span.start()].rfind("{{").unwrap_or(span.start());
            let end = text[span.end()..].find("}}").map_or(span.end(), |at| span.end() + at + 2);
            Arc::make_mut(&mut cut).replace(id, Node::Constant(Value::Text(text[start..end].into())));
        }
        cut
    }

    /// Gives a group to `root` and to all that it calls, by Kosaraju's two searches.
    fn find_groups(&mut self, root: &Name) {
        let mut callers = FxHashMap::<Name, Vec<Name>>::default();
        let mut finished = Vec::new();
        // Each procedure on the way down, with the calls of it that are still to be followed.
        let mut way: Vec<(Option<Name>, Vec<Name>)> = vec![(None, vec![root.clone()])];
        while let Some((caller, calls)) = way.last_mut() {
            let Some(called) = calls.pop() else {
                finished.extend(way.pop().and_then(|(name, _)| name));
                continue;
            };
            if self.groups.contains_key(&called) {
                continue;
            }
            let is_new = !callers.contains_key(&called);
            callers.entry(called.clone()).or_default().extend(caller.clone());
            if is_new {
                let program = self.scope.program(&Callee::Procedure(called.clone()));
                let calls = program
                    .iter()
                    .flat_map(|program| program.nodes())
                    .filter_map(called_by)
                    .cloned()
                    .collect();
                way.push((Some(called), calls));
            }
        }
        for group in finished.into_iter().rev() {
            let mut waiting = vec![group.clone()];
            while let Some(name) = waiting.pop() {
                if let Some(callers) = callers.remove(&name) {
                    waiting.extend(callers);
                    self.groups.insert(name, group.clone());
                }
            }
        }
    }
}

impl Names for WithoutCycles<'_, '_> {
    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>> {
        let program = self.scope.program(callee)?;
        let Some(name) = name_of(callee).filter(|_| is_table(&program)) else { return Ok(program) };
        match self.tables.get(callee) {
            Some([compiled, cut]) if Arc::ptr_eq(compiled, &program) => Ok(cut.clone()),
            _ => {
                let cut = self.cut(name, &program);
                self.tables.insert(callee.clone(), [program, cut.clone()]);
                Ok(cut)
            }
        }
    }

    fn global(&mut self, global: &Global) -> Result<Value> {
        self.scope.global(global)
    }

    fn find(&mut self, global: &Global) -> Option<Value> {
        self.scope.find(global)
    }

    fn holding(&mut self, name: &Name) -> Holding {
        self.scope.holding(name)
    }

    fn namespaces(&self) -> Option<&dyn Namespaces> {
        self.scope.namespaces()
    }

    fn dry_run(&mut self, command: &Command) -> Result<()> {
        self.scope.dry_run(command)
    }
}
