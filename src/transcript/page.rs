//! Joins the events of a transcript into lines.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::working::Writer;
use super::{Event, Joint, Line, MOST_QUOTED_DICE, Section, StoredChange, Transcript};
use crate::budget::Budget;
use crate::error::Result;
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::value::{List, Value};

/// Who reads a page.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reader {
    /// Whatever reads a pipe or JSON, and may expect a bare value.
    Program,
    /// Somebody at a terminal or in the browser, who is also shown the dice behind a bare value.
    Person,
    /// The log, which ends with any dice that even a person is not shown.
    Log,
}

/// A transcript in words.
pub(crate) struct Page {
    /// For each answer to `odds`, the text that leads up to it.
    pub(crate) leads: Vec<Styled>,
    /// The text after the last answer.
    pub(crate) text: Styled,
    pub(crate) comment: Option<String>,
    /// Whether a person would be shown something else than a program is.
    pub(crate) has_more_for_person: bool,
}

/// What separates the text so far from whatever is printed next.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Nothing,
    /// A new line, unless a text that starts with a space or a sign goes on with the roll.
    AfterRoll,
    NewLine,
    /// A new line, even at the end of a `display`.
    AfterReport,
}

struct Joiner<'t, 'b> {
    writer: Writer<'t, 'b>,
    leads: Vec<Styled>,
    gap: Gap,
    /// The labels of the passes that have begun and not ended, the innermost last.
    open_passes: Vec<&'t Value>,
    /// Those of them that have printed nothing yet.
    passes: Vec<&'t Value>,
    /// How many `display`s are open.
    displays: usize,
    /// For each open call, whether it has shown a roll. One that has not may be giving a part of a word.
    calls: Vec<bool>,
    /// Changes that wait for the end of the present line, each with its place among the events.
    waiting: Vec<(usize, &'t StoredChange)>,
    /// The places of those that are draws whose cards a line has shown.
    told_draws: FxHashSet<usize>,
    /// Where the dice of the latest line end, and those of the latest change.
    after_line: usize,
    after_change: usize,
}

impl Transcript {
    pub(crate) fn page(&self, reader: Reader, budget: &mut Budget) -> Result<Page> {
        let mut joiner = Joiner {
            writer: Writer::new(&self.dice, reader, budget),
            leads: Vec::new(),
            gap: Gap::Nothing,
            open_passes: Vec::new(),
            passes: Vec::new(),
            displays: 0,
            calls: Vec::new(),
            waiting: Vec::new(),
            told_draws: FxHashSet::default(),
            after_line: 0,
            after_change: 0,
        };
        for (index, event) in self.events.iter().enumerate() {
            joiner.event(index, event)?;
            joiner.writer.pay()?;
        }
        joiner.report_waiting(usize::MAX)?;
        if reader == Reader::Log {
            joiner.writer.unshown_dice(0..self.dice.len(), usize::MAX, "  ", "")?;
        }
        let Joiner { writer: Writer { text, comment, has_more_for_person, .. }, leads, .. } = joiner;
        Ok(Page { leads, text, comment, has_more_for_person })
    }
}

impl<'t> Joiner<'t, '_> {
    fn event(&mut self, index: usize, event: &'t Event) -> Result<()> {
        match event {
            Event::Line(_, Joint::ForPerson) if !self.writer.is_for_person() => {}
            Event::Line(line, joint) => self.line(line, *joint)?,
            Event::Change(change) if change.is_statement && !self.is_within_words() => {
                self.report_waiting(usize::MAX)?;
                self.report(change, false)?;
            }
            Event::Change(change) => self.waiting.push((index, change)),
            Event::Said(text) | Event::Chosen(text) => {
                self.report_waiting(usize::MAX)?;
                self.gap = Gap::NewLine;
                self.drop_labels_in(text.as_str());
                self.begin().append(text);
                self.gap = Gap::AfterReport;
            }
            // The log keeps no odds, so there the texts around them stay together.
            Event::Answer(_) if self.writer.reader == Reader::Log => self.gap = Gap::NewLine,
            Event::Answer(_) => {
                self.report_waiting(usize::MAX)?;
                self.leads.push(self.writer.take_text());
            }
            Event::Comment { text, is_printed: true } => {
                self.report_waiting(usize::MAX)?;
                self.writer.write_comment(text);
            }
            Event::Comment { text, .. } => self.writer.comment = Some(text.clone()),
            Event::Start(Section::Body) => {}
            Event::Start(Section::Display) => self.displays += 1,
            Event::Start(Section::Call) => self.calls.push(false),
            Event::Start(Section::Roll) => self.part_from_words(),
            Event::Start(Section::Pass { label, .. }) => {
                self.open_passes.push(label);
                self.passes.push(label);
            }
            Event::End(section, dice) => {
                if section.is_of_creature() {
                    self.end_pass_of_creature(dice)?;
                }
                self.end(section)?
            }
        }
        Ok(())
    }

    /// A creature whose pass has printed nothing still gets a line for its dice, or they would seem to be the next one's.
    fn end_pass_of_creature(&mut self, dice: &Range<usize>) -> Result<()> {
        self.report_waiting(usize::MAX)?;
        if !self.passes.is_empty() && self.writer.hides_dice(dice) && self.writer.is_for_person() {
            self.begin();
            self.writer.unshown_dice(dice.clone(), MOST_QUOTED_DICE, "", "")?;
        }
        (self.after_line, self.after_change) = (dice.end, dice.end);
        Ok(())
    }

    fn end(&mut self, section: &Section) -> Result<()> {
        self.displays -= usize::from(*section == Section::Display);
        if let Section::Pass { is_last, .. } = section {
            self.open_passes.pop();
            // Printing takes the waiting labels, so none is left if this pass has printed.
            if self.passes.pop().is_none() && !is_last {
                self.report_waiting(usize::MAX)?;
                self.gap = Gap::NewLine;
            }
        } else if *section == Section::Call {
            let has_shown_roll = self.calls.pop() == Some(true);
            self.note_roll(has_shown_roll);
            if has_shown_roll && self.is_within_words() {
                self.gap = Gap::AfterRoll;
            }
        } else if self.gap != Gap::AfterReport {
            self.gap = match section {
                Section::Display => Gap::Nothing,
                Section::Roll => Gap::AfterRoll,
                _ => Gap::NewLine,
            };
        }
        Ok(())
    }

    fn note_roll(&mut self, is_shown: bool) {
        self.calls.last_mut().into_iter().for_each(|has_shown_roll| *has_shown_roll |= is_shown);
    }

    fn ends_in_space(&self) -> bool {
        self.writer.text.as_str().ends_with(char::is_whitespace)
    }

    /// Whether a line has begun that later statements may go on with.
    fn is_within_words(&self) -> bool {
        self.gap == Gap::Nothing && !self.writer.text.is_empty() && !self.ends_in_space()
    }

    /// A roll starts a new line, unless a text that ends in a space leads up to it.
    fn part_from_words(&mut self) {
        if !self.ends_in_space() {
            self.gap = Gap::NewLine;
        }
    }

    /// A text that names the creature of its pass needs no label, but still starts a line.
    fn drop_labels_in(&mut self, text: &str) {
        let words = || text.split(|c| !Name::is_letter(c));
        let is_named = |name: Name| words().any(|word| name.key() == word.to_lowercase());
        if !self.passes.is_empty() {
            self.part_from_words();
        }
        self.passes.retain(|label| !label.as_creature().is_some_and(is_named));
    }

    /// Where to write the next thing.
    fn begin(&mut self) -> &mut Styled {
        if !self.passes.is_empty() {
            self.part_from_words();
        }
        let text = &mut self.writer.text;
        if std::mem::replace(&mut self.gap, Gap::Nothing) != Gap::Nothing {
            text.new_line();
        }
        // The number of an inner pass follows those of the outer ones, or it would seem to be one of them.
        let is_number = |label: &Value| label.as_creature().is_none();
        let shows_numbers = self.passes.iter().any(|label| is_number(label));
        for &label in &self.open_passes {
            if shows_numbers && is_number(label) || self.passes.iter().any(|&it| std::ptr::eq(it, label)) {
                text.push(Role::Faint, format_args!("{label}: "));
            }
        }
        self.passes.clear();
        text
    }

    fn line(&mut self, line: &'t Line, joint: Joint) -> Result<()> {
        let text = if let Value::Text(text) = &line.value { Some(text) } else { None };
        if self.gap == Gap::AfterRoll && text.is_some_and(|text| !text.starts_with(char::is_alphanumeric)) {
            self.gap = Gap::Nothing;
        }
        if self.gap != Gap::Nothing || self.writer.text.is_empty() {
            self.report_waiting(line.first_event)?;
        }
        let starts_creature = self.passes.last().is_some_and(|label| label.as_creature().is_some());
        self.drop_labels_in(text.map_or("", |text| text));
        self.begin();
        let start = self.writer.text.as_str().len();
        let is_working =
            !line.marks.is_empty() && (text.is_none() || !line.is_message() && self.calls.is_empty());
        if line.assignment.is_some() || is_working {
            self.writer.line(line, None)?;
            self.explain_to_person(start, self.after_line..line.dice.end)?;
        } else {
            // A text is left as its author wrote it, but for the dice that decided a creature's lot.
            if text.is_none() || starts_creature {
                let end = if self.is_bare(line) { line.dice.end } else { line.dice.start };
                self.explain_to_person(start, self.after_line..end)?;
            }
            self.writer.line(line, None)?;
        }
        self.note_roll(text.is_none() && !line.marks.is_empty());
        self.after_line = line.dice.end;
        let own_draws = self.waiting.iter().rev().take_while(|&&(index, _)| index >= line.first_event);
        self.told_draws
            .extend(own_draws.filter(|(_, draw)| line.shows(&draw.cards)).map(|&(index, _)| index));
        if joint != Joint::Joined {
            self.gap = Gap::NewLine;
            if !line.is_message() && self.displays == 0 {
                self.append_draws(line);
            } else if self.waiting.iter().any(|&(index, change)| is_draw_of(line, index, change))
                && !self.writer.is_for_person()
            {
                // A program gets a text or a `display` as it was written, and the decks in a field of its JSON.
                self.waiting.retain(|&(index, change)| !is_draw_of(line, index, change));
            }
        }
        Ok(())
    }

    /// Whether a line is only a value, which does not tell what was rolled for it.
    fn is_bare(&self, line: &Line) -> bool {
        let is_totals =
            matches!(&line.value, Value::List(list) if !list.has_dice()) && !self.writer.is_faces(line);
        line.marks.is_empty() && (line.stands_in_for_silence() || is_totals)
    }

    /// [`Self::put_dice_before`], unless a program reads the page or the line is part of a `display`.
    fn explain_to_person(&mut self, start: usize, dice: Range<usize>) -> Result<()> {
        if self.displays == 0 && self.writer.hides_dice(&dice) && self.writer.is_for_person() {
            self.put_dice_before(start, dice)?;
        }
        Ok(())
    }

    /// Puts the unshown ones of `dice` before what was written from the byte `start` on: `(d20: 9) → 0`.
    /// Only once a change is written is it known which dice its working leaves out.
    fn put_dice_before(&mut self, start: usize, dice: Range<usize>) -> Result<()> {
        let own = self.writer.text.split_off(start);
        self.writer.unshown_dice(dice, MOST_QUOTED_DICE, "", " → ")?;
        self.writer.text.append(&own);
        Ok(())
    }

    /// What is left of a deck stands after the cards that a line drew from it.
    fn append_draws(&mut self, line: &Line) {
        let draws =
            Vec::from_iter(self.waiting.extract_if(.., |(index, change)| is_draw_of(line, *index, change)));
        for (count, (index, draw)) in draws.into_iter().enumerate() {
            self.writer.text.plain(if count == 0 { ": " } else { ", " });
            if !self.told_draws.remove(&index) {
                self.leading_cards(&draw.cards);
            }
            self.writer.text.append(&draw.report);
        }
    }

    /// The cards that a draw took, where no line has them: `(9♥) → pack 51/52`.
    fn leading_cards(&mut self, cards: &List) {
        if cards.items().is_empty() || !self.writer.is_for_person() {
            return;
        }
        let most = if self.writer.reader == Reader::Log { usize::MAX } else { MOST_QUOTED_DICE };
        for (index, card) in cards.iter().take(most).enumerate() {
            self.writer.text.plain(if index == 0 { "(" } else { ", " }).push(Role::Plain, card);
        }
        self.writer.text.plain(if cards.items().len() > most { ", …) → " } else { ") → " });
    }

    /// Gives a line to each waiting change that came before the event `end`.
    fn report_waiting(&mut self, end: usize) -> Result<()> {
        let count = self.waiting.partition_point(|&(index, _)| index < end);
        let due: Vec<_> = self.waiting.drain(..count).collect();
        for (index, change) in due {
            if !self.writer.text.as_str().ends_with('\n') {
                self.gap = Gap::NewLine;
            }
            let is_told = self.told_draws.remove(&index);
            self.report(change, is_told)?;
        }
        Ok(())
    }

    /// A change is shown to every reader with the dice that led to it.
    /// `is_told` if it is a draw whose cards a line has shown.
    fn report(&mut self, change: &'t StoredChange, is_told: bool) -> Result<()> {
        self.part_from_words();
        // A change names its variable, so it needs no number of a pass.
        self.passes.retain(|label| label.as_creature().is_some());
        self.drop_labels_in(change.report.as_str());
        self.begin();
        let (start, dice) = (self.writer.text.as_str().len(), self.after_change..change.dice_before);
        self.after_change = self.after_change.max(change.dice_before);
        match &change.cause {
            Some(cause) => self.writer.line(cause, Some(&change.report))?,
            None => {
                if !is_told {
                    self.leading_cards(&change.cards);
                }
                self.writer.text.append(&change.report);
            }
        }
        if self.writer.hides_dice(&dice) && (!change.is_bare || self.writer.is_for_person()) {
            self.put_dice_before(start, dice)?;
        }
        self.gap = Gap::AfterReport;
        self.writer.pay()
    }
}

/// Whether the change at `index` among the events is a draw that `line` made.
fn is_draw_of(line: &Line, index: usize, change: &StoredChange) -> bool {
    index >= line.first_event && change.cause.is_none()
}
