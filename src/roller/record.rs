//! Adds what a statement prints and changes to its transcript.

use super::{Assigned, Frame, Roller, Site, Want, cost};
use crate::distribution::Odds;
use crate::error::Result;
use crate::ir::{Audience, Command, Inquiry, MarkId, Node, NodeId, Piece, PoolSource, Print};
use crate::reply::Styled;
use crate::transcript::{
    self, Assignment, Event, Joint, Line, MOST_QUOTED_DICE, Mark, Section, StoredChange,
};
use crate::value::{List, Value};

/// How many calls within each other a working follows.
const DEEPEST_QUOTE: usize = 12;

/// Where the running statement stands, which decides whether it prints.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Standing {
    /// In an operand, where only changes are reported.
    #[default]
    Operand,
    /// On a line of its own.
    Alone,
    /// Among several statements, of which only some print.
    InBody { follows_message: bool },
}

/// A call within a working. It prints nothing, so the line that it would have printed is kept for its caller.
pub(super) struct Quoting {
    first_die: usize,
    line: Option<Line>,
}

/// How much the transcript held at some moment.
#[derive(Clone, Copy)]
struct Moment {
    events: usize,
    dice: usize,
}

impl Roller<'_> {
    fn now(&self) -> Moment {
        Moment { events: self.transcript.events.len(), dice: self.transcript.dice.len() }
    }

    fn record(&mut self, event: Event, bytes: usize) -> Result<()> {
        self.budget.spend(cost::LINE)?;
        // The list of events doubles as it grows.
        self.budget.reserve(2 * size_of::<Event>() + bytes)?;
        self.transcript.events.push(event);
        Ok(())
    }

    fn record_line(&mut self, line: Line, joint: Joint) -> Result<()> {
        let bytes = line.bytes_held();
        self.record(Event::Line(line, joint), bytes)
    }

    /// Notes an assignment for its own line. One that changed something stored is reported wherever it was made.
    pub(super) fn record_change(
        &mut self,
        Assigned { name, report }: Assigned,
        value: &Value,
        is_miss: bool,
    ) -> Result<()> {
        if !self.is_recording {
            return Ok(());
        }
        self.assignment = Some((Assignment { name, value: value.clone(), is_miss }, report.is_some()));
        let Some(report) = report else { return Ok(()) };
        let bytes = size_of::<StoredChange>() + report.bytes_held();
        let change = StoredChange {
            report,
            dice_before: self.now().dice,
            cause: None,
            cards: List::default(),
            is_statement: false,
            is_bare: false,
        };
        self.record(Event::Change(Box::new(change)), bytes)
    }

    /// Gives the draw that was just recorded the cards that it took.
    pub(super) fn record_cards(&mut self, cards: &List) -> Result<()> {
        if let Some(Event::Change(draw)) = self.transcript.events.last_mut().filter(|_| self.is_recording) {
            draw.cards = cards.clone();
            self.budget.reserve(size_of_val(cards.items()))?;
        }
        Ok(())
    }

    pub(super) fn print(&mut self, frame: &mut Frame<'_>, id: NodeId, print: &Print) -> Result<Value> {
        let (standing, start) = (self.standing, self.now());
        match print.audience {
            _ if !self.is_recording => return self.whole(frame, print.value),
            Audience::Roll => return self.alone(frame, print.value, Section::Roll),
            _ => {}
        }
        let value = self.whole(frame, print.value)?;
        let (assignment, is_stored) = self.assignment.take_if(|_| print.audience == Audience::Change).unzip();
        let joint = match (print.audience, standing) {
            (Audience::Change, _) if is_stored == Some(true) => {
                let cause = Line { assignment, ..line(frame, id, &value, start, self.now()) };
                return self.record_cause(cause).map(|()| value);
            }
            (Audience::Comment, _) => return self.record_comment(&print.layout, start).map(|()| value),
            (Audience::UnlessPrinted, Standing::Alone) if self.has_printed(&value, start) => {
                return Ok(value);
            }
            (Audience::IfSilent | Audience::PersonIfSilent, _)
                if standing != Standing::Alone || !self.is_untold(start) =>
            {
                return Ok(value);
            }
            // A program is shown what `best` chose, so after a choice it is shown the result too.
            (Audience::PersonIfSilent, _) if !self.transcript.has_choice_since(start.events) => {
                Joint::ForPerson
            }
            (_, Standing::Alone) => Joint::Apart,
            (Audience::Message, Standing::InBody { .. })
            | (Audience::AfterMessage, Standing::InBody { follows_message: true }) => Joint::Joined,
            _ => {
                self.offer_quote(frame, id, &print.layout, &value, start);
                return Ok(value);
            }
        };
        self.record_line(Line { assignment, ..line(frame, id, &value, start, self.now()) }, joint)
            .map(|()| value)
    }

    /// Whether nothing was printed since `start`, or the last thing was a draw, or came before further dice.
    fn is_untold(&self, start: Moment) -> bool {
        match self.transcript.latest_since(start.events) {
            Some(Event::Change(change)) => change.cause.is_none() || change.dice_before < self.now().dice,
            Some(Event::Line(line, _)) => line.dice.end < self.now().dice,
            latest => latest.is_none(),
        }
    }

    /// Gives the change that was just recorded the line that made it.
    fn record_cause(&mut self, cause: Line) -> Result<()> {
        self.budget.reserve(cause.bytes_held())?;
        if let Some(Event::Change(change)) = self.transcript.events.last_mut() {
            change.is_bare = self.standing == Standing::Alone && cause.marks.is_empty();
            (change.cause, change.is_statement) = (Some(cause), self.standing != Standing::Operand);
        }
        Ok(())
    }

    /// Among several statements a comment is printed only after a change. The others there are about the code.
    fn record_comment(&mut self, layout: &[Piece], start: Moment) -> Result<()> {
        let latest = self.transcript.latest_since(start.events);
        let is_wanted = match self.standing {
            Standing::Alone => true,
            Standing::InBody { .. } => matches!(latest, Some(Event::Change(_))),
            Standing::Operand => false,
        };
        let is_printed =
            latest.is_some_and(|it| !matches!(it, Event::Line(_, Joint::ForPerson) | Event::Answer(_)));
        match layout {
            [Piece::Comment(text)] if is_wanted => {
                self.record(Event::Comment { text: text.clone(), is_printed }, text.len())
            }
            _ => Ok(()),
        }
    }

    /// Whether the latest line since `start` ends in `value`.
    fn has_printed(&self, value: &Value, start: Moment) -> bool {
        let latest = self.transcript.events[start.events..].iter().rfind(|it| matches!(it, Event::Line(..)));
        let Some(Event::Line(line, _)) = latest else { return false };
        let is_last_word = |text: &str| {
            let before = text.trim_end().strip_suffix(&value.to_string());
            before.is_some_and(|before| !before.ends_with(|c: char| c.is_alphanumeric() || c == '-'))
        };
        matches!(&line.value, Value::Text(text) if is_last_word(text))
            || line.value.total().ok() == value.total().ok()
    }

    /// Keeps a working that is not printed, if it shows all that the running call has rolled so far.
    fn offer_quote(
        &mut self,
        frame: &mut Frame<'_>,
        id: NodeId,
        layout: &[Piece],
        value: &Value,
        start: Moment,
    ) {
        let now = self.now();
        if let Some(quoting) = self.quoting.as_mut().filter(|quoting| quoting.first_die == start.dice)
            && (1..=MOST_QUOTED_DICE).contains(&(now.dice - start.dice))
            && transcript::arithmetic_in(layout).is_some()
        {
            quoting.line =
                Some(line(frame, id, value, start, now)).filter(|line| line.depth() < DEEPEST_QUOTE);
        }
    }

    /// Evaluates `operand`, and remembers its value and its dice for the working.
    pub(super) fn marked(
        &mut self,
        frame: &mut Frame<'_>,
        id: MarkId,
        operand: NodeId,
        want: Want,
    ) -> Result<Value> {
        let first_die = self.now().dice;
        let (value, quote) = match &frame.program[operand] {
            Node::Pool(pool) => {
                // A dice term is shown from the transcript, but anything else may be shown as a list.
                let want = if matches!(pool.source, PoolSource::Dice { .. }) { want } else { Want::Whole };
                (self.descend(frame, operand, |roller, frame| roller.pool(frame, pool, want, true))?, None)
            }
            Node::Operand(_) | Node::Call(..) | Node::Local(_) if self.may_quote() => {
                self.quoted(frame, operand)?
            }
            _ => (self.whole(frame, operand)?, None),
        };
        if self.is_recording {
            let (term, dice) = (self.latest_term.clone(), first_die..self.now().dice);
            let fits = |line: &Line| line.dice == dice && line.value.total().ok() == value.total().ok();
            let quote = quote.filter(fits).map(Box::new);
            frame.marks.resize_with(frame.marks.len().max(id.index() + 1), || None);
            frame.marks[id.index()] = Some(Mark { value: value.clone(), term, dice, quote });
        }
        Ok(value)
    }

    /// Whether a working that follows the dice into a call could be shown from here.
    fn may_quote(&self) -> bool {
        let has_room = |outer: &Quoting| self.now().dice <= outer.first_die + MOST_QUOTED_DICE;
        self.standing != Standing::Operand || self.quoting.as_ref().is_some_and(has_room)
    }

    fn quoted(&mut self, frame: &mut Frame<'_>, call: NodeId) -> Result<(Value, Option<Line>)> {
        let outer = self.quoting.replace(Quoting { first_die: self.now().dice, line: None });
        let value = self.whole(frame, call);
        let own = std::mem::replace(&mut self.quoting, outer);
        Ok((value?, own.and_then(|quoting| quoting.line)))
    }

    /// Drops what refers to dice that a failed `given` has taken back.
    pub(super) fn forget_dice_from(&mut self, first: usize) {
        self.latest_term = 0..0;
        if let Some(quoting) = &mut self.quoting {
            quoting.line.take_if(|line| line.dice.end > first);
        }
    }

    /// Runs something whose lines belong together.
    pub(super) fn in_section(
        &mut self,
        section: Section,
        run: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        if self.standing == Standing::Operand {
            return run(self);
        }
        self.transcript.events.push(Event::Start(section.clone()));
        let first_die = self.transcript.dice.len();
        let value = run(self)?;
        self.transcript.end(section, first_die);
        Ok(value)
    }

    pub(super) fn body(&mut self, frame: &mut Frame<'_>, sequence: NodeId) -> Result<Value> {
        let (program, outer) = (frame.program, self.standing);
        let (Node::Sequence(statements), false) = (&program[sequence], outer == Standing::Operand) else {
            return self.whole(frame, sequence);
        };
        let mut run = |roller: &mut Self| {
            let (mut value, mut follows_message) = (Value::ZERO, false);
            for &statement in statements {
                let start = roller.now();
                roller.standing = Standing::InBody { follows_message };
                value = roller.whole(frame, statement)?;
                let latest = roller.transcript.latest_since(start.events);
                follows_message = matches!(latest, Some(Event::Line(line, _)) if line.is_message());
            }
            roller.standing = outer;
            Ok(value)
        };
        if outer == Standing::Alone { self.in_section(Section::Body, run) } else { run(self) }
    }

    /// Runs a statement of a body as if it stood alone, so that it prints.
    pub(super) fn alone(
        &mut self,
        frame: &mut Frame<'_>,
        statement: NodeId,
        section: Section,
    ) -> Result<Value> {
        let outer @ Standing::InBody { .. } = self.standing else { return self.whole(frame, statement) };
        self.standing = Standing::Alone;
        let value = self.in_section(section, |roller| roller.whole(frame, statement));
        self.standing = outer;
        value
    }

    pub(super) fn command(&mut self, frame: &Frame<'_>, command: &Command) -> Result<Value> {
        self.budget.spend(cost::COMMAND)?;
        let site = Site { program: frame.program, locals: &frame.locals, stack: &self.stack };
        let answer = self.host.command(command, &site)?;
        self.record_dice(answer.thrown)?;
        self.say(Event::Said, answer.text).map(|()| Value::ZERO)
    }

    /// Gives some words a line of their own, wherever the statement stands.
    pub(super) fn say(&mut self, event: fn(Styled) -> Event, text: Styled) -> Result<()> {
        let bytes = text.bytes_held();
        if self.is_recording && !text.is_empty() { self.record(event(text), bytes) } else { Ok(()) }
    }

    pub(super) fn inquiry(&mut self, frame: &mut Frame<'_>, inquiry: &Inquiry) -> Result<Value> {
        let trials = inquiry.trials.map(|trials| self.total(frame, trials)).transpose()?;
        let site = Site { program: frame.program, locals: &frame.locals, stack: &self.stack };
        let reply = self.host.inquire(inquiry, trials, &site)?;
        let bytes = reply.series().iter().map(Odds::bytes_held).sum();
        self.budget.spend(cost::COMMAND + bytes as u64 / 16)?;
        if self.standing != Standing::Operand {
            self.record(Event::Answer(Box::new(reply)), bytes)?;
        }
        Ok(Value::ZERO)
    }
}

/// The line of the print node `id`. It takes its marks out of the frame, so that a node which a later pass of a
/// loop skips does not show what it gave before.
fn line(frame: &mut Frame<'_>, id: NodeId, value: &Value, start: Moment, end: Moment) -> Line {
    let (program, mut marks) = (frame.program, Vec::new());
    if let Node::Print(print) = &program[id] {
        Piece::for_each_marked(&print.layout, &mut |_, id| {
            marks.extend(frame.marks.get_mut(id.index()).and_then(Option::take).map(|mark| (id, mark)));
        });
    }
    marks.sort_by_cached_key(|(id, _)| id.index());
    let (value, dice) = (value.clone(), start.dice..end.dice);
    Line {
        program: program.clone(),
        node: id,
        value,
        marks,
        dice,
        first_event: start.events,
        assignment: None,
    }
}
