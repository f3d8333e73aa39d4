//! What is wrong with a template or a character, all of it at once.

use std::fmt;

use crate::error::{Code, Error, excerpt};
use crate::source::Source;

/// Leaves room, in a message of 2,000 characters, for the heading and the help.
const LISTED_BYTES: usize = 1_600;

/// One thing that is wrong with a template, or that was passed over in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    path: String,
    message: String,
    is_warning: bool,
}

impl Problem {
    /// Where it is, such as `statistics.Might.max`; empty for the file as a whole.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The cause, and a likely fix.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whether the template can be used all the same.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_warning {
            f.write_str("warning: ")?;
        }
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

#[derive(Debug, Default)]
pub(super) struct Problems(pub(super) Vec<Problem>);

impl Problems {
    pub(super) fn refuse(&mut self, path: &str, message: impl Into<String>) {
        self.0.push(Problem { path: path.to_owned(), message: message.into(), is_warning: false });
    }

    pub(super) fn warn(&mut self, path: &str, message: impl Into<String>) {
        self.0.push(Problem { path: path.to_owned(), message: message.into(), is_warning: true });
    }

    /// Reports a formula's error, with `circumstances` after its cause.
    pub(super) fn refuse_formula(&mut self, formula: &Source, error: &Error, circumstances: &str) {
        let help = error.help().map(|help| format!("; {help}")).unwrap_or_default();
        let message = format!("in `{}`{circumstances}: {}{help}", excerpt(&formula.text), error.message());
        self.refuse(&formula.origin.label().unwrap_or_default(), message);
    }

    /// The warnings, or else one error that lists everything, with `subject` as its first words.
    pub(super) fn into_warnings(self, subject: &str) -> Result<Vec<Problem>, Error> {
        let (warnings, errors): (Vec<_>, Vec<_>) = self.0.into_iter().partition(Problem::is_warning);
        let heading = match errors.len() {
            0 => return Ok(warnings),
            1 => format!("{} has a problem:", excerpt(subject)),
            count => format!("{} has {count} problems:", excerpt(subject)),
        };
        let lines: Vec<_> = errors.iter().chain(&warnings).map(Problem::to_string).collect();
        Err(Error::new(Code::Template, listed(heading, &lines)))
    }
}

/// A heading, then a line for each entry that fits in a message, then a count of the rest.
pub(super) fn listed(heading: String, entries: &[String]) -> String {
    let mut message = heading;
    for (index, entry) in entries.iter().enumerate() {
        let line = format!("\n  {entry}");
        if index > 0 && message.len() + line.len() > LISTED_BYTES {
            return format!("{message}\n  and {} more", entries.len() - index);
        }
        message += &line;
    }
    message
}

/// The JSON path of a key of the object at `parent`.
pub(super) fn path_of(parent: &str, key: &str) -> String {
    if parent.is_empty() { excerpt(key).into_owned() } else { format!("{parent}.{}", excerpt(key)) }
}

/// `cause`, and the candidate that `typed` may be a slip for.
pub(super) fn suggesting(cause: &str, typed: &str, candidates: &[&str]) -> String {
    match crate::error::nearest(typed, candidates) {
        Some(meant) => format!("{cause}; did you mean `{}`?", excerpt(meant)),
        None => cause.to_owned(),
    }
}
