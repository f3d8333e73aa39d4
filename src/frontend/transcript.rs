//! Running what the user typed, and what the page shows for it.

use serde::Serialize;

use super::{Chart, Runs, error_runs, runs};
use crate::budget::Cancel;
use crate::distribution::Progress;
use crate::render::printable;
use crate::reply::{Format, Reply, Role, Styled};
use crate::session::{Flow, Listener, Session, Settings};

/// A reply of more bytes than this would take the page too long to lay out.
const LONGEST_SHOWN: usize = 50_000;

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
            (Reply::Result(roll), Format::Text) => roll.text_for_person(),
            (Reply::Message(message), Format::Text) => &message.text,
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

    fn can_ask(&self) -> bool {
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
    session.make_interactive();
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
