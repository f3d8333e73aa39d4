//! Templates and characters in the session.

use super::draft::Draft;
use super::stage::Stage;
use crate::error::{Code, Error, Result};
use crate::ir::{Program, Word};
use crate::limits::Limits;
use crate::name::Name;
use crate::reply::Styled;
use crate::roller::Site;
use crate::value::Value;

fn no_character() -> Error {
    Error::new(Code::Character, "there is no active character")
}

impl Stage<'_> {
    pub(super) fn template(&mut self, _words: &[Word], _site: &Site<'_>) -> Result<Styled> {
        Err(no_character())
    }

    pub(super) fn character(&mut self, _words: &[Word], _site: &Site<'_>) -> Result<Styled> {
        Err(no_character())
    }

    /// `restore template|character NAME JSON`, as [`export`] writes it.
    pub(super) fn restore_sheet(
        &mut self,
        _kind: &str,
        _name: &str,
        _entry: serde_json::Value,
    ) -> Result<Styled> {
        Err(no_character())
    }
}

/// `$mira.force`, or `$force` of the active character.
pub(super) fn variable(_draft: &Draft, _name: &Name) -> Result<Option<Value>> {
    Ok(None)
}

/// Bare words inside `roll`.
pub(super) fn statistic(_draft: &Draft, _words: &str) -> Result<Option<Value>> {
    Ok(None)
}

/// `.mira.drain`, or `.drain` of the active character.
pub(super) fn procedure(_draft: &Draft, _name: &Name, _limits: Limits) -> Result<Option<Program>> {
    Ok(None)
}

pub(super) fn check(_draft: &Draft, _words: &[Word], _limits: Limits) -> Result<Program> {
    Err(no_character())
}

/// Refuses a `save`, `let` or `define` over a character's name.
pub(super) fn refuse_if_taken(_draft: &Draft, _name: &Name) -> Result<()> {
    Ok(())
}

/// Every `$statistic` and `.roll`, with its sigil.
pub(super) fn names(_draft: &Draft) -> Vec<String> {
    Vec::new()
}

/// What may follow `words`, which start with `template` or `character`, or end with `check`.
pub(super) fn completions(_draft: &Draft, _words: &[&str]) -> Vec<String> {
    Vec::new()
}

/// The kind, name and JSON of each `restore` line for `export`, in order.
pub(super) fn export(
    _draft: &Draft,
    _namespace: Option<&Name>,
) -> Result<Vec<(&'static str, String, serde_json::Value)>> {
    Ok(Vec::new())
}
