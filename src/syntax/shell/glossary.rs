//! What the reader of a line can ask the session about its words.

use crate::error::Result;
use crate::name::Name;
use crate::syntax::dialects::Dialect;

/// What the reader of a line needs to know of the session.
pub(crate) trait Glossary {
    /// The tool whose notation a line that starts with `/r` is in.
    fn dialect(&self) -> Option<Dialect> {
        None
    }

    fn meanings(&self, _words: &str) -> Meanings {
        Meanings::default()
    }

    /// What a word names in a procedure of `owner`, if that is a character or a combatant.
    fn meanings_for(&self, _owner: &Name, _word: &Name) -> Meanings {
        Meanings::default()
    }

    /// Whether a name reads a field of a record, and no variable of its own.
    fn is_field(&self, _name: &str) -> bool {
        false
    }

    /// The name by which `save` changes what `name` reads, or else why nothing can.
    fn saved_as(&self, name: Name) -> Result<Name> {
        Ok(name)
    }

    /// False for a procedure that is known to have no parameters.
    fn may_take_arguments(&self, _procedure: &str) -> bool {
        true
    }

    /// The name, with its sign, or the statement that an unknown word was most likely meant to be.
    fn likely(&self, _word: &str) -> Option<String> {
        None
    }
}

/// For a text that knows no names but its own.
pub(crate) struct NoGlossary;

impl Glossary for NoGlossary {}

/// What some words name.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Meanings {
    /// Whether `$words` has a value.
    pub(crate) is_variable: bool,
    /// Whether that outlasts the run.
    pub(crate) is_stored: bool,
    pub(crate) is_counter: bool,
    pub(crate) is_procedure: bool,
    /// Whether they name a statistic of the active character. That may be several words.
    pub(crate) is_statistic: bool,
}

impl Meanings {
    pub(super) fn any(self) -> bool {
        self != Self::default()
    }
}
