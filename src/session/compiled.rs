//! Keeps compiled procedures between statements, since a table of many rows takes far longer to compile than to roll.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::scope::Scope;
use crate::error::Result;
use crate::ir::{Definition, Program, TableView};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::table;

/// Each program is kept with all that it was made from, so a change to the store never has to clear one.
#[derive(Clone, Default)]
pub(super) struct Compiled(Arc<Mutex<Kept>>);

#[derive(Default)]
struct Kept {
    programs: FxHashMap<(Name, Option<TableView>), (Definition, Limits, Program)>,
    /// The length of all their sources.
    bytes: usize,
}

impl Compiled {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_or_make(
        &self,
        definition: Definition,
        view: Option<&TableView>,
        limits: Limits,
        make: impl FnOnce(&Definition) -> Result<Program>,
    ) -> Result<Program> {
        let key = (definition.name.clone(), view.cloned());
        let is_current = |kept: &&(Definition, Limits, Program)| kept.0 == definition && kept.1 == limits;
        if let Some((.., program)) = self.kept().programs.get(&key).filter(is_current) {
            return Ok(program.clone());
        }
        let program = make(&definition)?;
        let mut kept = self.kept();
        if kept.bytes + definition.source.len() > limits::FILE_BYTES {
            *kept = Kept::default();
        }
        kept.bytes += definition.source.len();
        kept.programs.insert(key, (definition, limits, program.clone()));
        Ok(program)
    }
}

impl Scope<'_> {
    /// The program of a stored or built-in procedure.
    pub(super) fn compile_once(&self, definition: Definition) -> Result<Program> {
        self.memory
            .compiled
            .get_or_make(definition, None, self.settings.limits, |it| self.compile(it.clone()))
    }

    pub(super) fn table_view(&self, view: &TableView) -> Result<Program> {
        let name = &view.table;
        let definition = self.stored_definition(name)?.ok_or_else(|| self.unknown('.', name))?;
        self.memory.compiled.get_or_make(definition, Some(view), self.settings.limits, |definition| {
            table::view(definition, view, &|source| self.compile(Definition { source, ..definition.clone() }))
        })
    }
}
