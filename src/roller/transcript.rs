//! Which statements print, and how what they print is put together.

use std::ops::Range;

use super::working::Calls;
use super::{Frame, Roller, Site, cost};
use crate::distribution::Odds;
use crate::error::{Code, Error, Result};
use crate::ir::{Audience, Command, Inquiry, Node, NodeId, Print};
use crate::limits::{self, Limits};
use crate::reply::{Message, Note, Reply, Role, Styled, Topic};
use crate::value::Value;

const LONGEST_NOTED_LIST: usize = 100;

/// The place that a statement stands in.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum PrintMode {
    /// In an operand.
    #[default]
    Silent,
    /// Where each statement prints a line.
    Lines,
    /// Among several statements, whose output is joined.
    Pieces { after_message: bool },
}

#[derive(Default)]
pub(super) struct Transcript {
    pub(super) print_mode: PrintMode,
    pub(super) earlier: Vec<Reply>,
    pub(super) text: Styled,
    pub(super) comment: Option<String>,
    /// Whether the next thing printed starts a new line.
    owes_newline: bool,
    /// The numbers of repeats, printed only if their statement prints.
    owed_numbers: Vec<u64>,
    prints: u64,
    /// The count of prints at the latest message.
    latest_message: u64,
    /// Whether the latest thing printed was a `roll` among several statements.
    follows_roll: bool,
    /// The value that was printed last.
    latest_value: Option<Value>,
    /// Where in the log the dice lie that chose the running branch, until it prints.
    pub(super) deciding: Option<Range<usize>>,
    pub(super) calls: Calls,
}

/// How much had been printed at some moment.
pub(super) struct Checkpoint {
    replies: usize,
    length: usize,
    comment: Option<String>,
    owes_newline: bool,
    owed_numbers: Vec<u64>,
    prints: u64,
    latest_message: u64,
    follows_roll: bool,
    deciding: Option<Range<usize>>,
}

impl Transcript {
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            replies: self.earlier.len(),
            length: self.text.as_str().len(),
            comment: self.comment.clone(),
            owes_newline: self.owes_newline,
            owed_numbers: self.owed_numbers.clone(),
            prints: self.prints,
            latest_message: self.latest_message,
            follows_roll: self.follows_roll,
            deciding: self.deciding.clone(),
        }
    }

    /// Takes back all that was printed since the checkpoint.
    pub(super) fn roll_back(&mut self, to: &Checkpoint) {
        // An inquiry moves the text before it into a reply of its own.
        if let Some(first) = self.earlier.drain(to.replies..).next() {
            self.text = if let Reply::Message(Message(text)) = first { text } else { Styled::default() };
        }
        self.text.truncate(to.length);
        self.follows_roll = to.follows_roll;
        self.deciding.clone_from(&to.deciding);
        self.comment.clone_from(&to.comment);
        self.owed_numbers.clone_from(&to.owed_numbers);
        (self.owes_newline, self.prints, self.latest_message) =
            (to.owes_newline, to.prints, to.latest_message);
    }

    /// Where to write the next thing printed.
    fn begin(&mut self) -> &mut Styled {
        if std::mem::replace(&mut self.owes_newline, self.print_mode == PrintMode::Lines) {
            self.text.new_line();
        }
        for number in self.owed_numbers.drain(..) {
            self.text.push(Role::Faint, format_args!("{number}: "));
        }
        self.prints += 1;
        self.follows_roll = false;
        &mut self.text
    }

    /// Whether `value` ends what was printed since there were so many prints.
    fn ends_with(&self, value: &Value, prints: u64) -> bool {
        let is_latest = || self.latest_value.as_ref().is_some_and(|it| it.total().ok() == value.total().ok());
        let is_last_word = || {
            let before = self.text.as_str().trim_end().strip_suffix(&value.to_string());
            before.is_some_and(|before| !before.ends_with(|c: char| c.is_alphanumeric() || c == '-'))
        };
        self.prints > prints && (is_latest() || is_last_word())
    }

    /// Gives what [`Self::end_pass`] needs.
    pub(super) fn start_pass(&mut self, pass: u64) -> u64 {
        if self.print_mode != PrintMode::Silent {
            self.owed_numbers.push(pass);
        }
        self.prints
    }

    pub(super) fn end_pass(&mut self, prints_before: u64, has_next: bool) {
        if self.prints > prints_before {
            self.owes_newline |= has_next;
        } else if self.print_mode != PrintMode::Silent {
            self.owed_numbers.pop();
        }
    }
}

/// A note has no styles, so its dropped dice need their marks.
fn with_tildes(text: &Styled) -> String {
    text.runs()
        .flat_map(|(role, run)| if role == Role::Dropped { ["~", run, "~"] } else { ["", run, ""] })
        .collect()
}

pub(crate) fn too_long_for_chat() -> Error {
    Error::new(Code::OutputTooLong, "the output is over 50 lines or 2,000 characters, the chat limit")
}

impl Roller<'_> {
    pub(super) fn print(&mut self, frame: &mut Frame<'_>, print: &Print) -> Result<Value> {
        let print_mode = self.transcript.print_mode;
        let Some(dice_before) = self.log.as_ref().map(Vec::len) else {
            return self.whole(frame, print.value);
        };
        match print.audience {
            Audience::Roll => return self.roll_statement(frame, print.value),
            Audience::Caller => return self.remember_call(frame, print),
            _ if print_mode == PrintMode::Lines => self.report = Styled::default(),
            _ => {}
        }
        let prints = self.transcript.prints;
        let value = self.whole(frame, print.value)?;
        let is_overspent = std::mem::take(&mut self.is_overspent);
        let is_printed = match (print.audience, print_mode) {
            (Audience::Note(topic), _) => return self.note(frame, topic, print, value),
            (Audience::NoteIfSilent, PrintMode::Lines) if self.transcript.prints == prints => {
                return self.note(frame, Topic::Always, print, value);
            }
            (Audience::Message, PrintMode::Pieces { .. }) => true,
            (Audience::AfterMessage, PrintMode::Pieces { after_message }) => after_message,
            (Audience::UnlessPrinted, PrintMode::Lines) if self.transcript.ends_with(&value, prints) => {
                // Only the comment is still to print.
                let mut text = std::mem::take(&mut self.transcript.text);
                self.write_layout(&mut text, frame, &print.layout[1..], &value)?;
                self.transcript.text = text;
                false
            }
            (audience, PrintMode::Lines) => audience != Audience::NoteIfSilent,
            _ => false,
        };
        if is_printed {
            self.write_line(frame, print, &value)?;
        } else if is_overspent {
            let report = std::mem::take(&mut self.report);
            self.write_apart(&report)?;
            // It is no result, so a call that prints nothing else still gets its note.
            self.transcript.prints = prints;
        } else {
            self.offer_to_caller(frame, &print.layout, &value, dice_before)?;
        }
        Ok(value)
    }

    fn write_line(&mut self, frame: &mut Frame<'_>, print: &Print, value: &Value) -> Result<()> {
        let transcript = &mut self.transcript;
        let (bytes, characters) = (transcript.text.bytes_held(), transcript.text.as_str().len());
        // A text that starts with a space or a sign goes on with the line of a roll.
        let goes_on = matches!(value, Value::Text(text) if !text.starts_with(char::is_alphanumeric));
        transcript.owes_newline |= transcript.follows_roll && !goes_on;
        let mut text = std::mem::take(transcript.begin());
        let written = self
            .write_deciding(&mut text, frame, value)
            .and_then(|()| self.write_layout(&mut text, frame, &print.layout, value));
        if print.audience == Audience::Message {
            self.transcript.latest_message = self.transcript.prints;
        } else {
            self.transcript.latest_value = Some(value.clone());
            if !self.report.is_empty() {
                text.plain(": ").append(&std::mem::take(&mut self.report));
            }
        }
        self.transcript.text = text;
        written?;
        self.charge_output(bytes, characters)
    }

    fn note(&mut self, frame: &mut Frame<'_>, topic: Topic, print: &Print, value: Value) -> Result<Value> {
        let is_new = topic == Topic::Always || self.notes.iter().all(|note| note.topic != topic);
        let is_brief = !matches!(&value, Value::List(list) if list.iter().len() > LONGEST_NOTED_LIST);
        if is_new && is_brief {
            let mut text = Styled::default();
            self.write_layout(&mut text, frame, &print.layout, &value)?;
            self.notes.push(Note::new(topic, with_tildes(&text)));
        }
        Ok(value)
    }

    /// Among several statements a roll has a line of its own, unless a text leads up to it.
    fn roll_statement(&mut self, frame: &mut Frame<'_>, roll: NodeId) -> Result<Value> {
        let Transcript { print_mode: PrintMode::Pieces { .. }, prints, owes_newline, .. } = self.transcript
        else {
            return self.whole(frame, roll);
        };
        self.transcript.owes_newline |= !self.transcript.text.as_str().ends_with(char::is_whitespace);
        let value = self.display(frame, roll)?;
        if self.transcript.prints > prints {
            self.transcript.follows_roll = true;
        } else {
            self.transcript.owes_newline = owes_newline;
        }
        Ok(value)
    }

    /// Pays for what was printed since the text had these sizes.
    pub(super) fn charge_output(&mut self, bytes: usize, length: usize) -> Result<()> {
        let text = &self.transcript.text;
        // A character takes at most four bytes; the session makes the exact count.
        if self.limits == Limits::Chat && text.as_str().len() > 4 * limits::CHAT_CHARACTERS {
            return Err(too_long_for_chat());
        }
        self.budget.spend(cost::LINE + (text.as_str().len() - length) as u64 / 4)?;
        // The buffer doubles as it grows, and is copied once more to be rendered.
        self.budget.reserve(3 * (text.bytes_held() - bytes))
    }

    pub(super) fn body(&mut self, frame: &mut Frame<'_>, sequence: NodeId) -> Result<Value> {
        let (program, outer) = (frame.program, self.transcript.print_mode);
        let (Node::Sequence(statements), false) = (&program[sequence], outer == PrintMode::Silent) else {
            return self.whole(frame, sequence);
        };
        let at_start = self.transcript.prints;
        let (mut value, mut after_message) = (Value::ZERO, false);
        for &statement in statements {
            let before = self.transcript.prints;
            self.transcript.print_mode = PrintMode::Pieces { after_message };
            value = self.whole(frame, statement)?;
            after_message =
                self.transcript.prints > before && self.transcript.latest_message == self.transcript.prints;
        }
        self.transcript.print_mode = outer;
        if outer == PrintMode::Lines && self.transcript.prints > at_start {
            self.transcript.owes_newline = true;
        } else if outer == PrintMode::Lines
            && statements.last().is_some_and(|&last| matches!(program[last], Node::Push(_)))
        {
            Note::add_once(&mut self.notes, Topic::NothingPrinted, || {
                "among several statements only texts, `roll` and `display` print; put one before the result"
                    .to_owned()
            });
        }
        Ok(value)
    }

    pub(super) fn display(&mut self, frame: &mut Frame<'_>, operand: NodeId) -> Result<Value> {
        let outer @ PrintMode::Pieces { .. } = self.transcript.print_mode else {
            return self.whole(frame, operand);
        };
        let before = self.transcript.prints;
        self.transcript.print_mode = PrintMode::Lines;
        let value = self.whole(frame, operand)?;
        self.transcript.print_mode = outer;
        self.transcript.owes_newline &= self.transcript.prints == before;
        Ok(value)
    }

    pub(super) fn command(&mut self, frame: &Frame<'_>, command: &Command) -> Result<Value> {
        self.budget.spend(cost::COMMAND)?;
        let said = self
            .host
            .command(command, &Site { program: frame.program, locals: &frame.locals, stack: &self.stack })?;
        if self.transcript.print_mode != PrintMode::Silent {
            self.write_apart(&said)?;
        }
        Ok(Value::ZERO)
    }

    /// Gives what the host said a line of its own.
    fn write_apart(&mut self, said: &Styled) -> Result<()> {
        if said.is_empty() {
            return Ok(());
        }
        let (bytes, length) = (self.transcript.text.bytes_held(), self.transcript.text.as_str().len());
        self.transcript.owes_newline = true;
        self.transcript.begin().append(said);
        self.transcript.owes_newline = true;
        self.charge_output(bytes, length)
    }

    pub(super) fn inquiry(&mut self, frame: &mut Frame<'_>, inquiry: &Inquiry) -> Result<Value> {
        let trials = inquiry.trials.map(|trials| self.total(frame, trials)).transpose()?;
        let site = Site { program: frame.program, locals: &frame.locals, stack: &self.stack };
        let reply = self.host.inquire(inquiry, trials, &site)?;
        let bytes = reply.series().iter().map(Odds::bytes_held).sum();
        self.budget.spend(cost::COMMAND + bytes as u64 / 16)?;
        self.budget.reserve(bytes)?;
        if self.transcript.print_mode != PrintMode::Silent {
            let printed = std::mem::take(&mut self.transcript.text);
            self.transcript.earlier.extend((!printed.is_empty()).then_some(Reply::Message(Message(printed))));
            self.transcript.earlier.push(reply);
            self.transcript.prints += 1;
        }
        Ok(Value::ZERO)
    }
}
