//! The list of programs, which one is open, and what of them is not yet on disk.

use std::path::{Path, PathBuf};

use super::storage::Storage;
use crate::error::{Code, Error, Result};
use crate::host::files::{self, Files};

/// Short enough for a file name in any script.
const LONGEST_NAME: usize = 50;

const EXAMPLES: [(&str, &str); 4] = [
    ("Ability score", include_str!("examples/ability-score.roll")),
    ("Attack", include_str!("examples/attack.roll")),
    ("Move", include_str!("examples/move.roll")),
    ("Troll fight", include_str!("examples/rounds.dice")),
];

#[derive(Default)]
pub(super) struct Program {
    /// Its name in storage. For a file, the name of its draft.
    name: String,
    pub(super) text: String,
    /// What the storage held when it was last read or written.
    last_stored: Option<String>,
    file: Option<OpenFile>,
}

/// A file of the user's. Changes go to a draft in storage until they ask for it to be written.
struct OpenFile {
    path: PathBuf,
    /// What it held when it was last read or written.
    text: Option<String>,
}

impl Program {
    pub(super) fn title(&self) -> String {
        self.file.as_ref().map_or_else(|| self.name.clone(), |file| file_name(&file.path))
    }

    pub(super) fn is_file(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn differs_from_file(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.text.as_deref().unwrap_or_default() != self.text)
    }

    /// What the storage should hold.
    fn to_store(&self) -> Option<&String> {
        (!self.is_file() || self.differs_from_file()).then_some(&self.text)
    }

    fn is_unsaved(&self) -> bool {
        self.to_store() != self.last_stored.as_ref()
    }
}

/// Never empty.
pub(super) struct Programs {
    storage: Option<Storage>,
    list: Vec<Program>,
    open: usize,
}

impl Programs {
    /// Opens `file`, or else the program that was changed last.
    pub(super) fn load(storage: Option<Storage>, file: Option<&Path>) -> Result<Self> {
        let file = file
            .map(|path| Ok(OpenFile { path: path.to_owned(), text: read_if_there(path)? }))
            .transpose()?;
        let mut programs = Self { storage, list: Vec::new(), open: 0 };
        // If the storage cannot be written, the first save says so.
        if programs
            .storage
            .as_ref()
            .is_none_or(|storage| storage.add_examples(&EXAMPLES).is_err() && storage.all().is_empty())
        {
            let example = |(name, text): (&str, &str)| Program {
                name: name.into(),
                text: text.into(),
                last_stored: Some(text.into()),
                file: None,
            };
            programs.list.extend(EXAMPLES.map(example));
        }
        let newest = programs.read_storage();
        if let Some(file) = file {
            let name = programs.free_name(&draft_name(&file.path));
            let text = file.text.clone().unwrap_or_default();
            programs.list.insert(0, Program { name, text, last_stored: None, file: Some(file) });
        } else if programs.list.is_empty() {
            programs.add("Untitled")?;
        } else {
            programs.open =
                programs.list.iter().position(|program| Some(&program.name) == newest.as_ref()).unwrap_or(0);
        }
        programs.sort();
        Ok(programs)
    }

    pub(super) fn all(&self) -> &[Program] {
        &self.list
    }

    pub(super) fn open_index(&self) -> usize {
        self.open
    }

    pub(super) fn open(&self) -> &Program {
        &self.list[self.open]
    }

    pub(super) fn set_text(&mut self, text: String) {
        self.list[self.open].text = text;
    }

    pub(super) fn select(&mut self, index: usize) {
        self.open = index.min(self.list.len() - 1);
    }

    /// A draft of the open file that an earlier run left behind.
    pub(super) fn earlier_draft(&self) -> Option<&str> {
        let name = draft_name(&self.open().file.as_ref()?.path);
        let mut drafts =
            self.list.iter().filter(|program| !program.is_file() && program.name.starts_with(&name));
        drafts.next_back().map(|draft| draft.name.as_str())
    }

    /// The name of a file with changes that are only in its draft, and the draft's.
    pub(super) fn unwritten_file(&self) -> Option<(String, &str)> {
        let program =
            self.list.iter().find(|program| program.differs_from_file() && !program.is_unsaved())?;
        Some((program.title(), &program.name))
    }

    /// Whether leaving now would lose text.
    pub(super) fn has_unsaved(&self) -> bool {
        self.list.iter().any(Program::is_unsaved)
    }

    /// Picks up what other workbenches have saved.
    pub(super) fn refresh(&mut self) {
        self.read_storage();
        self.sort();
    }

    /// Gives the name of the program changed last.
    fn read_storage(&mut self) -> Option<String> {
        let all = self.storage.as_ref()?.all();
        let newest = all.iter().max_by_key(|stored| stored.modified).map(|stored| stored.name.clone());
        for stored in all {
            let fresh = Program {
                name: stored.name,
                last_stored: Some(stored.text.clone()),
                text: stored.text,
                file: None,
            };
            match self.list.iter_mut().find(|program| program.name == fresh.name) {
                Some(known) if known.is_file() || known.is_unsaved() => {}
                Some(known) => *known = fresh,
                None => self.list.push(fresh),
            }
        }
        newest
    }

    fn sort(&mut self) {
        let open = self.open().name.clone();
        self.list.sort_by_cached_key(|program| (!program.is_file(), program.name.to_lowercase()));
        self.open = self.list.iter().position(|program| program.name == open).unwrap_or(0);
    }

    /// Stores every change. Gives the new name of a program that had to make way for another's.
    pub(super) fn save(&mut self) -> Result<Option<String>> {
        let mut moved = None;
        for index in 0..self.list.len() {
            let program = &self.list[index];
            if !program.is_unsaved() {
                continue;
            }
            let storage =
                self.storage.as_ref().ok_or_else(|| refusal("there is no home folder; set ROLL_HOME"))?;
            let last_seen = program.last_stored.as_deref();
            let name = match program.to_store() {
                Some(text) => storage.save(&program.name, last_seen, text, self.free_names(&program.name))?,
                None => {
                    // A draft that somebody else has changed is theirs now, and stays.
                    let _ = storage.delete(&program.name, last_seen.unwrap_or_default());
                    program.name.clone()
                }
            };
            let program = &mut self.list[index];
            program.last_stored = program.to_store().cloned();
            if name != program.name {
                program.name.clone_from(&name);
                moved = Some(name);
            }
        }
        Ok(moved)
    }

    /// Whether something else has changed the open file since it was read.
    pub(super) fn is_file_stale(&self) -> bool {
        let now = |file: &OpenFile| read_if_there(&file.path).ok().flatten();
        self.open().file.as_ref().is_some_and(|file| now(file).is_some_and(|now| Some(now) != file.text))
    }

    pub(super) fn write_file(&mut self, access: &Files) -> Result<()> {
        let Program { text, file: Some(file), .. } = &mut self.list[self.open] else { return Ok(()) };
        access.check_writable(&file.path)?;
        // The editor has only `\n`, and a file from Windows keeps its own line ends.
        let has_crlf = std::fs::read(&file.path).is_ok_and(|old| old.windows(2).any(|pair| pair == b"\r\n"));
        files::write_text(&file.path, &text.replace('\n', if has_crlf { "\r\n" } else { "\n" }))?;
        file.text = Some(text.clone());
        Ok(())
    }

    /// Adds an empty program, and opens it.
    pub(super) fn add(&mut self, name: &str) -> Result<()> {
        let name = self.validated(name, None)?;
        self.list.push(Program { name, ..Program::default() });
        self.open = self.list.len() - 1;
        self.sort();
        Ok(())
    }

    pub(super) fn rename(&mut self, name: &str) -> Result<()> {
        let name = self.validated(name, Some(self.open))?;
        let program = &mut self.list[self.open];
        if let Some(storage) = self.storage.as_ref().filter(|_| program.last_stored.is_some()) {
            storage.rename(&program.name, &name)?;
        }
        program.name = name;
        self.sort();
        Ok(())
    }

    pub(super) fn delete(&mut self) -> Result<()> {
        if let (Some(storage), Some(last_seen)) = (&self.storage, &self.open().last_stored) {
            storage.delete(&self.open().name, last_seen)?;
        }
        self.list.remove(self.open);
        if self.list.is_empty() {
            return self.add("Untitled");
        }
        self.select(self.open);
        Ok(())
    }

    /// `wish`, or that with a number after it.
    pub(super) fn free_name(&self, wish: &str) -> String {
        self.free_names(wish).next().unwrap_or_default()
    }

    fn free_names(&self, wish: &str) -> impl Iterator<Item = String> {
        let numbered = (2..).map(move |number| format!("{wish} {number}"));
        std::iter::once(wish.to_owned()).chain(numbered).filter(|name| self.holder(name).is_none())
    }

    fn holder(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|program| program.name.to_lowercase() == name.to_lowercase())
    }

    fn validated(&self, name: &str, owner: Option<usize>) -> Result<String> {
        let name = name.trim();
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(refusal(&format!("a name has 1 to {LONGEST_NAME} characters")));
        }
        match self.holder(name) {
            holder @ Some(_) if holder != owner => Err(refusal("another program has that name")),
            _ => Ok(name.to_owned()),
        }
    }
}

fn refusal(cause: &str) -> Error {
    Error::new(Code::File, cause)
}

fn read_if_there(path: &Path) -> Result<Option<String>> {
    if path.try_exists().is_ok_and(|exists| !exists) { Ok(None) } else { files::read_text(path).map(Some) }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn draft_name(path: &Path) -> String {
    format!("{} draft", file_name(path).chars().take(LONGEST_NAME - 10).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(home: &Path, file: Option<&Path>) -> Programs {
        Programs::load(Some(Storage::at(home.join("programs"))), file).unwrap()
    }

    fn texts(home: &Path) -> Vec<String> {
        load(home, None).all().iter().map(|program| program.text.clone()).collect()
    }

    #[test]
    fn two_workbenches_on_one_program_keep_both_texts() {
        let home = tempfile::tempdir().unwrap();
        let (mut first, mut second) = (load(home.path(), None), load(home.path(), None));
        for (programs, text) in [(&mut first, "1d4"), (&mut second, "1d8")] {
            programs.select(0);
            programs.set_text(text.into());
        }
        assert_eq!(first.save().unwrap(), None);
        assert!(second.delete().is_err());
        assert_eq!(second.save().unwrap().as_deref(), Some("Ability score 2"));
        assert_eq!(texts(home.path())[..2], ["1d4", "1d8"]);
    }

    #[test]
    fn deleted_examples_stay_deleted() {
        let home = tempfile::tempdir().unwrap();
        load(home.path(), None).delete().unwrap();
        assert_eq!(texts(home.path()).len(), EXAMPLES.len() - 1);
    }

    #[test]
    fn a_file_has_a_draft_until_it_is_written() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("duel.roll");
        let mut programs = load(home.path(), Some(&path));
        programs.set_text("7d7".into());
        programs.save().unwrap();
        assert!(!path.exists());
        assert_eq!(load(home.path(), Some(&path)).earlier_draft(), Some("duel.roll draft"));
        programs.write_file(&Files::on_disk(None)).unwrap();
        programs.save().unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "7d7");
        assert!(!texts(home.path()).contains(&"7d7".to_owned()));
    }
}
