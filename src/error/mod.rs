//! The one error type: a code, a cause, a place, and edits that would mend it.

mod code;
mod fix;
mod wording;

use std::fmt;
use std::sync::Arc;

pub use self::code::Code;
use self::fix::Fix;
pub(crate) use self::wording::{counted, excerpt, nearest, with_commas};
use crate::source::{Place, Source, Span};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a statement failed.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    message: String,
    fixes: Vec<Fix>,
    advice: Option<String>,
    /// The fixes and the advice in one sentence.
    help: Option<String>,
    place: Option<Place>,
    is_outgrown: bool,
}

impl Error {
    #[cold]
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        let (message, fixes) = (message.into(), Vec::new());
        Self(Box::new(Details {
            code,
            message,
            fixes,
            advice: None,
            help: None,
            place: None,
            is_outgrown: false,
        }))
    }

    /// Sets the place, unless a more precise one is already known.
    #[cold]
    pub(crate) fn at(mut self, source: &Arc<Source>, span: Span) -> Self {
        self.0.place.get_or_insert_with(|| Place { source: source.clone(), span });
        self
    }

    /// Replaces the place, where the user never saw the text that it lay in.
    pub(crate) fn moved_to(mut self, source: &Arc<Source>, span: Span) -> Self {
        (self.0.place, self.0.fixes) = (None, Vec::new());
        self.0.advice.clone_from(&self.0.help);
        self.at(source, span)
    }

    /// Suggests the candidate nearest to `typed`, if any is near.
    pub(crate) fn suggesting<S: AsRef<str>>(
        self,
        typed: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> Self {
        match nearest(typed, candidates) {
            Some(meant) => self.with_help(format!("did you mean `{}`?", excerpt(meant.as_ref()))),
            None => self,
        }
    }

    pub(crate) fn with_message(mut self, message: impl Into<String>) -> Self {
        self.0.message = message.into();
        self
    }

    /// Marks the error as a limit on size or depth. The far tail of an endless roll is bound to pass such
    /// a limit, so the odds may count it as unexplored.
    pub(crate) fn outgrown(mut self) -> Self {
        self.0.is_outgrown = true;
        self
    }

    pub(crate) fn is_outgrown(&self) -> bool {
        self.0.is_outgrown
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The cause, in a sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// A likely fix.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Where it happened.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error[{}]: {}", self.code(), self.message())
    }
}

impl std::error::Error for Error {}
