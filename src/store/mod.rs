//! What is kept across restarts: one JSON file that several shells can share.

mod document;
mod draft;
mod file;
mod procedure;
mod value;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use document::{Document, Section};
pub(crate) use draft::{Draft, Writes, Written};
pub(crate) use procedure::{decode_definition, encode_definition};
pub(crate) use value::{bytes_to_store, decode_value, encode_value};

use crate::error::{Code, Error, Result};
use file::StoreFile;

#[derive(Debug)]
pub(crate) struct Store(Backing);

#[derive(Debug)]
enum Backing {
    Memory(Arc<Document>),
    File(StoreFile),
    /// The system names no place for the file.
    NoHome,
}

impl Store {
    pub(crate) fn in_memory() -> Self {
        Self(Backing::Memory(Arc::default()))
    }

    /// The store in the directory `home`, which is made at the first write.
    pub(crate) fn at(home: PathBuf) -> Self {
        Self(Backing::File(StoreFile::new(home)))
    }

    /// An empty store that refuses writes, rather than seeming to keep them.
    pub(crate) fn homeless() -> Self {
        Self(Backing::NoHome)
    }

    pub(crate) fn home(&self) -> Option<&Path> {
        match &self.0 {
            Backing::File(file) => Some(file.home()),
            Backing::Memory(_) | Backing::NoHome => None,
        }
    }

    /// The contents as they are now. While the file is unchanged, this is the same `Arc`.
    pub(crate) fn read(&mut self) -> Result<Arc<Document>> {
        match &mut self.0 {
            Backing::Memory(document) => Ok(document.clone()),
            Backing::File(file) => file.read(),
            Backing::NoHome => Ok(Arc::default()),
        }
    }

    /// Applies `change` to the latest contents, with other shells locked out. On success the change
    /// is on disk; on failure nothing has changed.
    pub(crate) fn update<T>(&mut self, change: impl FnOnce(&mut Document) -> Result<T>) -> Result<T> {
        match &mut self.0 {
            Backing::Memory(document) => {
                let mut changed = Document::clone(document);
                let answer = change(&mut changed)?;
                *document = Arc::new(changed);
                Ok(answer)
            }
            Backing::File(file) => file.update(change),
            Backing::NoHome => Err(no_home()),
        }
    }

    /// Replaces the contents with those of a store file's text.
    pub(crate) fn load(&mut self, text: &str) -> Result<()> {
        let loaded = Document::parse(text.trim_start_matches('\u{feff}'))
            .map_err(|unusable| Error::new(Code::Store, format!("the store {unusable}")))?;
        self.update(|document| {
            *document = loaded;
            Ok(())
        })
    }

    /// Sets an unusable file aside and restores the backup. Says what was done.
    pub(crate) fn repair(&mut self) -> Result<String> {
        match &mut self.0 {
            Backing::Memory(_) => Ok("Nothing to repair: names are kept in memory".to_owned()),
            Backing::File(file) => file.repair(),
            Backing::NoHome => Err(no_home()),
        }
    }
}

fn no_home() -> Error {
    Error::new(Code::Store, "nothing can be stored: there is no home directory")
        .with_help("set ROLL_HOME to a directory for roll's files")
}

#[cfg(test)]
mod tests;
