//! `restore`, which `export` writes for whatever has no literal.

use serde_json::Value as Json;

use crate::error::{Code, Error, Result, excerpt};
use crate::limits;
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::session::memory::EntryParts;
use crate::session::sheets;
use crate::session::stage::Stage;
use crate::store::Section;
use crate::tracker::initiative::{self, Initiative};

/// The kind of a `restore` line whose text goes on in the next one.
pub(super) const PART: &str = "part";
const REPLACED: &str = " (replaced the earlier one)";

impl Stage<'_> {
    pub(super) fn restore(&mut self, kind: &str, key: &str, entry: &str) -> Result<Styled> {
        self.scope.allow_files("restore")?;
        let parts = &self.scope.memory.entry_parts;
        let start = if parts.name == key { parts.text.as_str() } else { "" };
        let entry = &format!("{start}{entry}");
        self.effects.entry_parts = Some(EntryParts::default());
        if kind == PART {
            limits::check_file("the entry", entry.len())?;
            self.effects.entry_parts = Some(EntryParts { name: key.to_owned(), text: entry.clone() });
            return Ok(Styled::default());
        }
        let (section, entry) = restored(kind, entry)?;
        let sigil = match section {
            Section::Variables => '$',
            Section::Procedures => '.',
            Section::Templates | Section::Characters => return self.sheets().restore(kind, key, &entry),
            Section::State | Section::Settings => {
                let earlier = self.scope.draft.get(section, initiative::KEY);
                let mut said = Styled::of(Role::Plain, "The initiative order is restored");
                said.push(Role::Faint, if earlier.is_some_and(|it| it != entry) { REPLACED } else { "" });
                self.scope.draft.set(section, initiative::KEY, Some(entry));
                return Ok(said);
            }
        };
        let name = Name::new(key);
        sheets::refuse_if_taken(&self.scope.draft, &name)?;
        let replaces = self.scope.draft.get(section, name.key()).is_some_and(|earlier| earlier != entry);
        self.scope.draft.set(section, name.key(), Some(entry));
        let mut said = Styled::of(Role::Name, format_args!("{sigil}{name}"));
        said.plain(" restored").push(Role::Faint, if replaces { REPLACED } else { "" });
        if section == Section::Variables {
            if replaces {
                Initiative::release(&mut self.scope.draft, &name);
            }
            self.scope.variables.insert(name, None);
        }
        Ok(said)
    }
}

/// Where a `restore` line's entry belongs, and the entry.
pub(super) fn restored(kind: &str, entry: &str) -> Result<(Section, Json)> {
    let entry = serde_json::from_str(entry)
        .map_err(|fault| Error::new(Code::Arguments, format!("the entry is not JSON: {fault}")))?;
    let section = match kind {
        "variable" => Section::Variables,
        "procedure" => Section::Procedures,
        "template" => Section::Templates,
        "character" => Section::Characters,
        "initiative" => Section::State,
        _ => {
            let error = Error::new(Code::Arguments, format!("`{}` is not a kind of entry", excerpt(kind)));
            return Err(
                error.with_help("the kinds are variable, procedure, template, character and initiative")
            );
        }
    };
    Ok((section, entry))
}
