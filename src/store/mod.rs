//! What is kept across restarts: one JSON file that several shells can share.

mod document;
mod draft;
mod file;
mod procedure;
mod undo;
mod value;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use document::{Document, Section};
pub(crate) use draft::{Draft, Writes, Written};
pub(crate) use procedure::{decode_definition, encode_definition};
pub(crate) use undo::{Step, StepId, UndoFile};
pub(crate) use value::{bytes_to_store, decode_value, encode_value};

use crate::error::{Code, Error, Result};
use file::{Locked, StoreFile};

/// A change is made in three steps: [`lock`](Self::lock), any number of [`write`](Self::write)s, and then
/// [`save`](Self::save) or [`abandon`](Self::abandon).
#[derive(Debug)]
pub(crate) struct Store {
    backing: Backing,
    unsaved: Option<Unsaved>,
}

#[derive(Debug)]
enum Backing {
    Memory(Arc<Document>),
    File(StoreFile),
    /// The system names no place for the file.
    NoHome,
}

/// The contents between [`Store::lock`] and the save, when no other shell can write.
#[derive(Debug)]
struct Unsaved {
    document: Arc<Document>,
    /// `None` for a store in memory.
    lock: Option<Locked>,
}

impl Store {
    fn of(backing: Backing) -> Self {
        Self { backing, unsaved: None }
    }

    pub(crate) fn in_memory() -> Self {
        Self::of(Backing::Memory(Arc::default()))
    }

    /// The store in the directory `home`, which is made at the first write.
    pub(crate) fn at(home: PathBuf) -> Self {
        Self::of(Backing::File(StoreFile::new(home)))
    }

    /// An empty store that refuses writes, rather than seeming to keep them.
    pub(crate) fn homeless() -> Self {
        Self::of(Backing::NoHome)
    }

    pub(crate) fn home(&self) -> Option<&Path> {
        match &self.backing {
            Backing::File(file) => Some(file.home()),
            Backing::Memory(_) | Backing::NoHome => None,
        }
    }

    pub(crate) fn is_homeless(&self) -> bool {
        matches!(self.backing, Backing::NoHome)
    }

    /// Where the steps of `undo` outlast a run, if they do.
    pub(crate) fn undo_file(&self) -> Option<UndoFile> {
        match &self.backing {
            Backing::File(file) => Some(file.undo_file()),
            Backing::Memory(_) | Backing::NoHome => None,
        }
    }

    /// The contents as they are now. While the file is unchanged, this is the same `Arc`.
    pub(crate) fn read(&mut self) -> Result<Arc<Document>> {
        match (&self.unsaved, &mut self.backing) {
            (Some(Unsaved { document, .. }), _) => Ok(document.clone()),
            (None, Backing::Memory(document)) => Ok(document.clone()),
            (None, Backing::File(file)) => file.read(),
            (None, Backing::NoHome) => Ok(Arc::default()),
        }
    }

    /// Locks other shells out, unless they are already, and gives the latest contents.
    pub(crate) fn lock(&mut self) -> Result<Arc<Document>> {
        self.unsaved().map(|unsaved| unsaved.document.clone())
    }

    fn unsaved(&mut self) -> Result<&mut Unsaved> {
        let unsaved = match (self.unsaved.take(), &mut self.backing) {
            (Some(unsaved), _) => unsaved,
            (None, Backing::Memory(document)) => Unsaved { document: document.clone(), lock: None },
            (None, Backing::File(file)) => {
                let lock = Some(file.lock()?);
                Unsaved { document: file.read()?, lock }
            }
            (None, Backing::NoHome) => return Err(no_home()),
        };
        Ok(self.unsaved.insert(unsaved))
    }

    /// Changes entries for this shell to read, until they are saved. It copies the contents only if
    /// something still holds them, so a long run of writes takes time in proportion to its length.
    pub(crate) fn write(&mut self, writes: Writes) -> Result<Vec<Written>> {
        let document = Arc::make_mut(&mut self.unsaved()?.document);
        let write = |((section, key), after): ((Section, String), Option<serde_json::Value>)| {
            let before = document.get(section, &key);
            document.set(section, &key, after.as_ref());
            Written { section, key, before, after }
        };
        Ok(writes.into_iter().map(write).collect())
    }

    /// Puts what was written on disk, with the `steps` that take it back, and lets other shells in.
    /// `undone` are the earlier steps that it took back. On failure nothing has changed.
    pub(crate) fn save(&mut self, steps: &[Step], undone: &[StepId]) -> Result<()> {
        match (self.unsaved.take(), &mut self.backing) {
            (Some(Unsaved { document, lock: Some(lock) }), Backing::File(file)) => {
                file.save(&lock, &document, steps, undone)
            }
            (Some(Unsaved { document, .. }), Backing::Memory(own)) => {
                *own = document;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Drops what was written, and lets other shells in.
    pub(crate) fn abandon(&mut self) {
        self.unsaved = None;
    }

    /// Applies `change` to the latest contents and saves them, with no step for `undo`.
    pub(crate) fn update<T>(&mut self, change: impl FnOnce(&mut Document) -> Result<T>) -> Result<T> {
        let answer = change(Arc::make_mut(&mut self.unsaved()?.document)).inspect_err(|_| self.abandon())?;
        self.save(&[], &[]).map(|()| answer)
    }

    /// Replaces the contents with those of a store file's text.
    pub(crate) fn load(&mut self, text: &str) -> Result<()> {
        let loaded = Document::parse(text.trim_start_matches('\u{feff}'))
            .map_err(|unusable| Error::new(Code::Store, format!("as a copy of a store, this {unusable}")))?;
        self.update(|document| {
            *document = loaded;
            Ok(())
        })
    }

    /// Restores the backup in place of a file that is unusable or missing. Says what was done.
    pub(crate) fn repair(&mut self) -> Result<String> {
        match &mut self.backing {
            Backing::Memory(_) => Ok("Nothing to repair: names are kept in memory".to_owned()),
            Backing::File(file) => file.repair(),
            Backing::NoHome => Err(no_home()),
        }
    }
}

pub(crate) fn no_home() -> Error {
    Error::new(Code::Store, "nothing can be stored: there is no home directory")
        .with_help("set ROLL_HOME to a directory for roll's files")
}

#[cfg(test)]
mod tests;
