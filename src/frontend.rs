//! What the browser page needs of a [`Session`]. `web/src/protocol.ts` describes the JSON of these types.
//!
//! It follows the page's needs, and may change in any release.

use std::ops::Range;

use serde::Serialize;

use crate::budget::Cancel;
use crate::distribution::Progress;
use crate::error::Error;
use crate::render::{self, printable};
use crate::reply::{Format, Reply, Role, Styled};
pub use crate::session::page::{Checkpoint, Gauge, Shortcut};
use crate::session::{Flow, Listener, Session, Settings};
use crate::syntax::{self, Pending, Shade};

/// A reply of more bytes than this would take the page too long to lay out.
const LONGEST_SHOWN: usize = 50_000;

/// Stretches of text, each after the name of its role.
type Runs = Vec<(&'static str, String)>;

/// One thing to show.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Entry {
    Text { runs: Runs },
    Long { text: String },
    Note { text: String },
    Error { runs: Runs },
    Odds(Chart),
}

/// Odds as a drawing, and as tables.
#[derive(Serialize)]
pub struct Chart {
    svg: String,
    blocks: Vec<Block>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Block {
    Text { runs: Runs },
    Table { columns: Vec<Column> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Column {
    heading: String,
    cells: Vec<String>,
    is_flush_left: bool,
}

impl Chart {
    /// The chart of a reply that holds odds, `width` pixels wide.
    pub fn of(reply: &Reply, width: u32) -> Option<Self> {
        let block = |block| match block {
            render::Block::Text(text) => Block::Text { runs: runs(&text) },
            render::Block::Table(columns) => {
                let columns = columns.into_iter().map(|column| Column {
                    heading: column.heading,
                    cells: column.cells,
                    is_flush_left: column.is_flush_left,
                });
                Block::Table { columns: columns.collect() }
            }
        };
        let svg = reply.inline_svg(width)?;
        Some(Self { svg, blocks: render::blocks(reply).into_iter().map(block).collect() })
    }
}

fn runs(text: &Styled) -> Runs {
    let name = |role| match role {
        Role::Plain | Role::Text => "plain",
        Role::Total => "total",
        Role::Heading | Role::Series(_) => "heading",
        Role::Faint | Role::Aside => "faint",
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

/// What came of running some text.
#[derive(Default, Serialize)]
pub struct Transcript {
    entries: Vec<Entry>,
    /// Source that `edit` wants put where the user types.
    edit: Option<String>,
    /// A question that stopped the run. Roll back, and run the text again with one more answer.
    question: Option<String>,
}

struct Recorder<'a> {
    transcript: Transcript,
    answers: std::vec::IntoIter<String>,
    width: u32,
    cancel: Cancel,
    progress: &'a mut dyn FnMut(f64),
}

impl Recorder<'_> {
    fn entry(&self, reply: &Reply, format: Format) -> Option<Entry> {
        let written;
        let text = match (reply, format) {
            (Reply::Error(error), Format::Text) => return Some(Entry::Error { runs: error_runs(error) }),
            (Reply::Result(roll), Format::Text) => &roll.text,
            (Reply::Message(message), Format::Text) => &message.0,
            (_, Format::Text) => return Chart::of(reply, self.width).map(Entry::Odds),
            _ => {
                written = Styled::of(Role::Text, reply.render(format));
                &written
            }
        };
        match text.as_str().len() {
            0 => None,
            1..=LONGEST_SHOWN => Some(Entry::Text { runs: runs(text) }),
            _ => Some(Entry::Long { text: reply.render(format) }),
        }
    }
}

impl Listener for Recorder<'_> {
    fn reply(&mut self, reply: Reply, settings: &Settings) {
        let entry = self.entry(&reply, settings.format);
        self.transcript.entries.extend(entry);
    }

    fn note(&mut self, text: &str) {
        self.transcript.entries.push(Entry::Note { text: printable(text).into_owned() });
    }

    fn reads_notes(&self) -> bool {
        true
    }

    fn can_edit(&self) -> bool {
        true
    }

    fn progress(&mut self, progress: Progress<'_>) {
        (self.progress)(progress.settled);
    }

    fn ask(&mut self, prompt: &str) -> Option<String> {
        let answer = self.answers.next();
        if answer.is_none() {
            self.transcript.question.get_or_insert_with(|| printable(prompt).into_owned());
            self.cancel.cancel();
        }
        answer
    }
}

/// Runs `text` as the interactive shell would. Its questions get `answers`, and its charts are `width` pixels wide.
pub fn execute(
    session: &mut Session,
    text: &str,
    answers: Vec<String>,
    width: u32,
    progress: &mut dyn FnMut(f64),
) -> Transcript {
    session.keep_shell_log();
    let answers = answers.into_iter();
    let cancel = session.cancel_handle();
    let mut recorder = Recorder { transcript: Transcript::default(), answers, width, cancel, progress };
    let flow = session.execute(text, &mut recorder);
    let mut transcript = recorder.transcript;
    let mut note = |text: &str| transcript.entries.push(Entry::Note { text: text.to_owned() });
    match flow {
        Flow::Continue => {}
        Flow::Leave => note("to leave, close the tab"),
        Flow::Workbench(_) => note("here the workbench is the Odds view"),
        Flow::Edit(source) => transcript.edit = Some(source),
    }
    transcript
}

/// The odds of a whole text, in any of the languages. It changes no name and reaches no file.
pub fn odds(session: &mut Session, text: &str, progress: &mut dyn FnMut(f64)) -> Result<Reply, Error> {
    session.sandbox().answer_whole(text, &Cancel::new(), &mut |report| progress(report.settled))
}

/// What the page shows of a session between statements.
#[derive(Serialize)]
pub struct Overview {
    prompt: String,
    shortcuts: Vec<Shortcut>,
    gauges: Vec<Gauge>,
    /// For [`restore`], if the session is lost.
    backup: String,
}

impl Overview {
    /// The session as it is now.
    pub fn of(session: &mut Session) -> Self {
        Self {
            prompt: session.prompt(),
            shortcuts: session.shortcuts(),
            gauges: session.gauges(),
            backup: session.back_up_run(),
        }
    }
}

/// Gives a new session the variables and settings that an [`Overview`]'s session had outside its store.
pub fn restore(session: &mut Session, backup: &str) -> Result<(), Error> {
    session.restore_run(backup)
}

/// A point to [`roll_back`] to.
pub fn checkpoint(session: &mut Session) -> Checkpoint {
    session.checkpoint()
}

/// Takes back what has happened since, dice included. The store stays as it is.
pub fn roll_back(session: &mut Session, checkpoint: &Checkpoint) {
    session.roll_back(checkpoint);
}

/// A file's text, as statements would read it.
pub fn decode(bytes: &[u8]) -> String {
    crate::files::decode(bytes)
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
