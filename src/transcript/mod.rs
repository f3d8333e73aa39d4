//! What happened while a statement ran, and how that is put into words.
//!
//! The roller only adds events and dice to a [`Transcript`]. Its text, its JSON and its log entry are all made from
//! that record afterwards, so none of them can leave out a change that the others have.

mod dice;
mod page;
mod working;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::page::{Page, Reader};
pub(crate) use self::working::arithmetic_in;
use crate::budget::Budget;
use crate::error::Result;
use crate::ir::{Audience, MarkId, Node, NodeId, Piece, Program};
use crate::name::Name;
use crate::reply::{Reply, Role, Roll, Styled, Thrown};
use crate::value::{List, Value};

/// The working of a call quotes at most this many dice, since more would hide the working of its caller.
pub(crate) const MOST_QUOTED_DICE: usize = 40;

#[derive(Default)]
pub(crate) struct Transcript {
    pub(crate) events: Vec<Event>,
    /// The elements of every term and group, in the order rolled. Events refer to them by position.
    pub(crate) dice: Vec<Thrown>,
}

pub(crate) enum Event {
    /// A statement gave a value that is to be printed.
    Line(Line, Joint),
    Change(Box<StoredChange>),
    /// What a housekeeping verb answered.
    Said(Styled),
    /// Which option `best` or `worst` took. It is no answer to its statement, which may still print its value.
    Chosen(Styled),
    /// The answer to `odds` or `simulate`.
    Answer(Box<Reply>),
    /// `is_printed` is false if its statement printed nothing. The reply and the log still carry it then.
    Comment {
        text: String,
        is_printed: bool,
    },
    Start(Section),
    /// With the dice that were rolled in it.
    End(Section, Range<usize>),
}

/// How a line stands to what is printed after it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Joint {
    /// What follows starts a new line.
    Apart,
    /// What follows goes on in the same line.
    Joined,
    /// It stands apart, and only a person is shown it.
    ForPerson,
}

/// A part of a statement that decides how the lines in it are joined to those around it.
#[derive(Clone, PartialEq)]
pub(crate) enum Section {
    /// Several statements that together take the place of one line.
    Body,
    /// A `display` among several statements.
    Display,
    /// A `roll` among several statements.
    Roll,
    /// A call among several statements.
    Call,
    /// One pass of a `repeat` or a `for`. Its label is its number, or the creature that it is for.
    Pass { label: Value, is_last: bool },
}

impl Section {
    fn is_of_creature(&self) -> bool {
        matches!(self, Self::Pass { label, .. } if label.as_creature().is_some())
    }
}

/// One run of a [`Node::Print`], with all that its layout refers to.
pub(crate) struct Line {
    pub(crate) program: Arc<Program>,
    pub(crate) node: NodeId,
    pub(crate) value: Value,
    /// Sorted by their ids.
    pub(crate) marks: Vec<(MarkId, Mark)>,
    /// The dice that were rolled for it.
    pub(crate) dice: Range<usize>,
    /// How many events there were when it began.
    pub(crate) first_event: usize,
    /// What it assigned, if it is a `save`, `+=` or `-=`.
    pub(crate) assignment: Option<Assignment>,
}

/// What an assignment turned out to do, which its source cannot tell.
pub(crate) struct Assignment {
    /// The variable's real name, such as `orc.hp` for `$who.hp`.
    pub(crate) name: Name,
    pub(crate) value: Value,
    /// Whether it is a `-=` that found nothing to take out of a list.
    pub(crate) is_miss: bool,
}

/// The words before the value of a variable that was changed, as in `$gold is now 8`.
pub(crate) fn words_of_change(name: &Name, is_miss: bool) -> Styled {
    let mut words = Styled::of(Role::Name, format_args!("${name}"));
    words.plain(if is_miss { " holds no such element, and stays " } else { " is now " });
    words
}

/// What a marked node gave.
pub(crate) struct Mark {
    pub(crate) value: Value,
    /// The elements of its outermost term or group.
    pub(crate) term: Range<usize>,
    /// All the dice that were rolled for it.
    pub(crate) dice: Range<usize>,
    /// Of a call: the line that it would have printed, if that holds all its dice.
    pub(crate) quote: Option<Box<Line>>,
}

/// A change to something stored.
pub(crate) struct StoredChange {
    /// Such as `hp 36/44`.
    pub(crate) report: Styled,
    /// How many dice had been rolled by then.
    pub(crate) dice_before: usize,
    /// The `+=`, `-=` or `save` that made it. A draw has none.
    pub(crate) cause: Option<Line>,
    /// Those that a draw took.
    pub(crate) cards: List,
    /// Whether its cause is a statement, and not an operand of another.
    pub(crate) is_statement: bool,
    /// Whether it is a `save` on a line of its own, whose value is as bare as any other there.
    pub(crate) is_bare: bool,
}

impl Line {
    fn layout(&self) -> &[Piece] {
        if let Node::Print(print) = &self.program[self.node] { &print.layout } else { &[] }
    }

    fn mark(&self, id: MarkId) -> Option<&Mark> {
        let index = self.marks.binary_search_by_key(&id.index(), |(id, _)| id.index()).ok()?;
        Some(&self.marks[index].1)
    }

    /// Whether its value or its working has these cards, which is judged by the first.
    fn shows(&self, cards: &List) -> bool {
        let Some(card) = cards.iter().next() else { return true };
        let has_card = |value: &Value| match value {
            Value::List(list) => list.iter().any(|it| it == card),
            Value::Text(text) => text.contains(&card.to_string()),
            _ => value == card,
        };
        has_card(&self.value) || self.marks.iter().any(|(_, mark)| has_card(&mark.value))
    }

    /// Whether it is a text that its author wrote to be printed.
    pub(crate) fn is_message(&self) -> bool {
        matches!(&self.program[self.node], Node::Print(print) if print.audience == Audience::Message)
    }

    /// Whether it is the value of a call or a block that printed nothing of its own.
    fn stands_in_for_silence(&self) -> bool {
        matches!(&self.program[self.node], Node::Print(print) if matches!(print.audience, Audience::IfSilent | Audience::PersonIfSilent))
    }

    /// How many calls lie within each other in its working.
    pub(crate) fn depth(&self) -> usize {
        let quotes = self.marks.iter().filter_map(|(_, mark)| mark.quote.as_ref());
        quotes.map(|quote| 1 + quote.depth()).max().unwrap_or(0)
    }

    /// About the memory that it keeps alive.
    pub(crate) fn bytes_held(&self) -> usize {
        let bytes = |value: &Value| match value {
            Value::List(list) => size_of_val(list.items()),
            other => other.text_bytes(),
        };
        let marks = self.marks.iter().map(|(_, mark)| bytes(&mark.value));
        size_of_val(&self.marks[..]) + bytes(&self.value) + marks.sum::<usize>()
    }
}

impl Transcript {
    /// The latest event from `start` on that prints something.
    pub(crate) fn latest_since(&self, start: usize) -> Option<&Event> {
        let prints = |event: &&Event| {
            !matches!(event, Event::Start(_) | Event::End(..) | Event::Comment { .. } | Event::Chosen(_))
        };
        self.events[start..].iter().rfind(prints)
    }

    pub(crate) fn has_choice_since(&self, start: usize) -> bool {
        self.events[start..].iter().any(|event| matches!(event, Event::Chosen(_)))
    }

    /// Whether it has a change or a comment, which the log keeps even without dice.
    pub(crate) fn is_noteworthy(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Change(_) | Event::Comment { .. }))
    }

    /// Ends a section that began at `first_die`, or takes its start back if it has nothing to show.
    pub(crate) fn end(&mut self, section: Section, first_die: usize) {
        let dice = first_die..self.dice.len();
        let shows_dice = section.is_of_creature() && !dice.is_empty();
        if shows_dice || self.events.pop_if(|last| matches!(last, Event::Start(_))).is_none() {
            self.events.push(Event::End(section, dice));
        }
    }

    /// Takes back all but so many events and dice.
    pub(crate) fn truncate(&mut self, events: usize, dice: usize) {
        self.events.truncate(events);
        self.dice.truncate(dice);
    }

    /// The replies to a statement that gave `value`: any answers to `odds` with the texts before them, then its own.
    pub(crate) fn into_replies(self, value: Value, budget: &mut Budget) -> Result<(Vec<Reply>, Roll)> {
        let Page { leads, text, comment, has_more_for_person } = self.page(Reader::Program, budget)?;
        let for_person = has_more_for_person.then(|| self.page(Reader::Person, budget)).transpose()?;
        let answers = self
            .events
            .into_iter()
            .filter_map(|it| if let Event::Answer(reply) = it { Some(*reply) } else { None });
        let earlier = leads.into_iter().zip(answers).flat_map(|(lead, answer)| {
            (!lead.is_empty()).then(|| Reply::message(lead)).into_iter().chain([answer])
        });
        let for_person = for_person.map(|page| page.text);
        Ok((earlier.collect(), Roll { value, text, for_person, thrown: self.dice, comment }))
    }

    /// The same for a roll that asks for no odds.
    pub(crate) fn into_roll(self, value: Value, budget: &mut Budget) -> Result<Roll> {
        Ok(self.into_replies(value, budget)?.1)
    }

    /// Moves the changes into a transcript of their own, for a verb that prints only the value of its operand.
    pub(crate) fn take_changes(&mut self) -> Option<Self> {
        let events: Vec<_> = self.events.extract_if(.., |event| matches!(event, Event::Change(_))).collect();
        (!events.is_empty()).then(|| Self { events, dice: self.dice.clone() })
    }
}
