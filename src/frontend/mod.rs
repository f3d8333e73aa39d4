//! What the browser page needs of a [`Session`]. `web/src/protocol.ts` describes the JSON of these types.
//!
//! It follows the page's needs, and may change in any release.

mod chart;
mod files;
mod transcript;

use std::ops::Range;

pub use self::chart::Chart;
pub use self::files::verb_for;
pub use self::transcript::{Transcript, execute};
use crate::distribution::View;
use crate::error::Error;
use crate::render::{self, printable};
use crate::reply::{Reply, Role, Styled};
use crate::session::Session;
pub use crate::session::page::{Checkpoint, Hosted, Overview};
use crate::syntax::{self, Pending, Shade};

/// Stretches of text, each after the name of its role.
type Runs = Vec<(&'static str, String)>;

fn runs(text: &Styled) -> Runs {
    let name = |role| match role {
        Role::Plain | Role::Text => "plain",
        Role::Total => "total",
        Role::Heading | Role::Series(_) => "heading",
        Role::Faint => "faint",
        Role::Dropped => "dropped",
        Role::Exploded => "exploded",
        Role::Success => "success",
        Role::Failure => "failure",
        Role::Natural20 => "natural20",
        Role::Natural1 => "natural1",
        Role::Name => "name",
    };
    text.runs().map(|(role, text)| (name(role), printable(text).into_owned())).collect()
}

/// An error as it is shown, with its place and help.
pub fn error_runs(error: &Error) -> Runs {
    runs(&render::error_text(error))
}

/// The bytes of the typed text that an error is about, unless it is about some other text.
pub fn error_range(error: &Error) -> Option<Range<usize>> {
    error.place().filter(|place| place.origin().is_none()).map(|place| place.span.range())
}

/// The odds of a whole text, in any of the languages. It changes no name and reaches no file.
pub fn odds(session: &mut Session, text: &str, progress: &mut dyn FnMut(f64)) -> Result<Reply, Error> {
    let mut sandbox = session.sandbox();
    // A person reads the answer, and so gets an estimate of what is too large to compute.
    sandbox.make_interactive();
    sandbox.answer_whole(text, &mut |report| progress(report.settled))
}

/// The view that a reply's odds were asked in.
pub fn view_of(reply: &Reply) -> View {
    reply.series().first().map(|odds| odds.layout.view).unwrap_or_default()
}

/// Whether a block or a bracket in `text` is still waiting for its end.
pub fn is_unfinished(text: &str) -> bool {
    let mut pending = Pending::default();
    pending.push(text);
    pending.is_open()
}

/// The range and mean of the roll typed so far, if they can be had at once.
pub fn hint(session: &mut Session, line: &str) -> Option<String> {
    session.hint(line)
}

/// What the word before `cursor` may be completed to. `file_names` are offered where a verb takes a file.
/// Gives the byte at which that word starts, and the candidates.
pub fn completions(
    session: &mut Session,
    line: &str,
    cursor: usize,
    file_names: &[String],
) -> (usize, Vec<String>) {
    let mut found = session.completions(line, cursor);
    if found.wants_file {
        let typed = &line[found.start..line.floor_char_boundary(cursor)];
        found.candidates.extend(file_names.iter().filter(|name| name.starts_with(typed)).cloned());
    }
    (found.start, found.candidates)
}

/// The stretches of `text` that have a colour, in bytes and in order, each with its kind.
pub fn highlight(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let kind = |shade| match shade {
        Shade::Verb => "verb",
        Shade::Keyword => "keyword",
        Shade::Dice => "dice",
        Shade::Number => "number",
        Shade::Text => "text",
        Shade::Name => "name",
        Shade::Comment => "comment",
        Shade::Invalid => "invalid",
    };
    syntax::highlight(text).into_iter().map(|(range, shade)| (range, kind(shade))).collect()
}
