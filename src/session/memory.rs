//! What a session remembers between statements, apart from the store.

use std::time::Duration;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::compiled::Compiled;
use super::history::History;
use super::retained::Retained;
use super::settings::{Chosen, Settings};
use crate::budget::Cancel;
use crate::error::{Code, Error, Result, excerpt};
use crate::host::files::Files;
use crate::ir::Reading;
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::roller::Stack;
use crate::store::{Document, Draft, Section, Step, UndoFile, Writes};
use crate::tracker::log::Log;
use crate::value::Value;

#[derive(Clone, Default)]
pub(super) struct Memory {
    pub(super) stack: Stack,
    pub(super) variables: FxHashMap<Name, Value>,
    /// The settings made in this run, which hide the stored ones. Given faces are in [`Sources`](super::sources::Sources) instead.
    pub(super) choices: Vec<Chosen>,
    pub(super) history: History,
    /// Where `undo` goes on once this run's own changes are used up.
    pub(super) undo_file: Option<UndoFile>,
    /// The step that the running script's changes belong to.
    pub(super) script: Option<Step>,
    /// The procedure that `edit` has handed to the user, with its entry at that time.
    pub(super) editing: Option<(Name, Option<Json>)>,
    pub(super) entry_parts: EntryParts,
    /// When the input in hand was given, by the host's clock.
    pub(super) input_began: Option<Duration>,
    /// How the innermost running script reads `2d6+3`.
    pub(super) script_reading: Option<Reading>,
    pub(super) file_access: FileAccess,
    pub(super) files: Files,
    /// Stops the statement that is running.
    pub(super) cancel: Cancel,
    pub(super) retained: Retained,
    pub(super) compiled: Compiled,
    pub(super) log: Log,
    /// Whether a person types the statements.
    pub(super) is_interactive: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FileAccess {
    #[default]
    Allowed,
    /// For text that runs while it is still being typed.
    Refused,
}

/// The start of an entry that is too long for one `restore` line.
#[derive(Clone, Default)]
pub(super) struct EntryParts {
    pub(super) name: String,
    pub(super) text: String,
}

/// The stack and the variables at some moment.
pub(super) struct Snapshot {
    stack: Stack,
    variables: FxHashMap<Name, Value>,
    retained: Retained,
}

impl Memory {
    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot { stack: self.stack.clone(), variables: self.variables.clone(), retained: self.retained }
    }

    pub(super) fn go_back_to(&mut self, Snapshot { stack, variables, retained }: Snapshot) {
        (self.stack, self.variables, self.retained) = (stack, variables, retained);
    }

    /// Refuses, once, to store an edited procedure over what another shell has made of it meanwhile.
    pub(super) fn check_edit(&mut self, latest: &Document, writes: &Writes) -> Result<()> {
        let is_written = |name: &Name| writes.contains_key(&(Section::Procedures, name.key().to_owned()));
        match self.editing.take_if(|(name, _)| is_written(name)) {
            Some((name, seen)) if latest.get(Section::Procedures, name.key()) != seen => {
                let name = excerpt(name.key());
                Err(Error::new(
                    Code::Store,
                    format!("another shell changed .{name} while you were editing it"),
                )
                .with_help(format!("`show .{name}` has their version; enter yours again to replace it")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn choose(&mut self, choice: Chosen) {
        self.choices.retain(|earlier| earlier.name() != choice.name());
        self.choices.extend(Some(choice).filter(|choice| choice.name() != "faces"));
    }

    pub(super) fn settings(&self, draft: &Draft) -> Settings {
        let mut settings = Settings::default();
        let mut has_timeout = false;
        for choice in stored_choices(draft).chain(self.choices.iter().cloned()) {
            has_timeout |= choice.name() == "timeout";
            choice.apply(&mut settings);
        }
        if settings.limits == Limits::Chat && !has_timeout {
            settings.timeout = Some(limits::CHAT_TIMEOUT);
        }
        settings.reading = self.script_reading.unwrap_or(settings.reading);
        settings
    }
}

/// A stored setting that this version does not know is left in the file, and has no effect.
pub(super) fn stored_choices(draft: &Draft) -> impl Iterator<Item = Chosen> {
    draft.keys(Section::Settings).into_iter().filter_map(|name| {
        let entry = draft.get(Section::Settings, &name)?;
        Chosen::parse(&name, &entry.as_str().map_or_else(|| entry.to_string(), str::to_owned)).ok()
    })
}
