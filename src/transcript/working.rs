//! Fills in the layout of one line: `(d6: 6 + 5 + ~1~ + 3) + 2 = 16`.

use super::dice::{face_of, natural};
use super::{Line, MOST_QUOTED_DICE, Mark, Reader, words_of_change};
use crate::budget::Budget;
use crate::error::Result;
use crate::ir::{DiceStyle, Piece};
use crate::name::Name;
use crate::reply::{Role, Styled, Thrown};
use crate::value::{Number, Value};

/// In bytes. A longer working of a call gives way to a plain list of its dice.
const LONGEST_QUOTE: usize = 300;

pub(super) struct Writer<'t, 'b> {
    pub(super) text: Styled,
    /// The latest comment.
    pub(super) comment: Option<String>,
    pub(super) reader: Reader,
    pub(super) has_more_for_person: bool,
    pub(super) dice: &'t [Thrown],
    /// For each of `dice`, whether the text has it.
    pub(super) is_shown: Vec<bool>,
    pub(super) budget: &'b mut Budget,
    /// How many bytes of `text` the budget has been charged for.
    paid: usize,
}

impl<'t, 'b> Writer<'t, 'b> {
    pub(super) fn new(dice: &'t [Thrown], reader: Reader, budget: &'b mut Budget) -> Self {
        let (text, is_shown) = (Styled::default(), vec![false; dice.len()]);
        Self { text, comment: None, reader, has_more_for_person: false, dice, is_shown, budget, paid: 0 }
    }

    /// Asked wherever the readers differ, so that one page tells whether another is needed.
    pub(super) fn is_for_person(&mut self) -> bool {
        self.has_more_for_person = true;
        self.reader != Reader::Program
    }

    /// Charges the budget for what was written since the last time.
    pub(super) fn pay(&mut self) -> Result<()> {
        let held = self.text.bytes_held();
        let added = held.saturating_sub(std::mem::replace(&mut self.paid, held));
        self.budget.spend(added as u64 / 8)?;
        // The buffer doubles as it grows, and is copied once more to be rendered.
        self.budget.reserve(3 * added)
    }

    pub(super) fn take_text(&mut self) -> Styled {
        self.paid = 0;
        std::mem::take(&mut self.text)
    }

    pub(super) fn write_comment(&mut self, comment: &str) {
        self.text.push(Role::Faint, " # ").push(Role::Text, comment);
        self.comment = Some(comment.to_owned());
    }

    /// `report` is that of the change which the line made, if it made one.
    pub(super) fn line(&mut self, line: &Line, report: Option<&Styled>) -> Result<()> {
        match (line.layout(), report) {
            ([Piece::Result, Piece::SetTotals], _) if self.lone_die_of_set(line)? => Ok(()),
            ([amount @ .., Piece::Updated(_)], Some(report)) => {
                self.pieces(line, amount)?;
                self.text.append(report);
                Ok(())
            }
            (layout, _) => {
                self.pieces(line, layout)?;
                self.text.append(report.unwrap_or(&Styled::default()));
                Ok(())
            }
        }
    }

    fn pieces(&mut self, line: &Line, layout: &[Piece]) -> Result<()> {
        for (index, piece) in layout.iter().enumerate() {
            let after = &layout[index + 1..];
            match (piece, piece.mark().and_then(|id| line.mark(id))) {
                (Piece::Text(_, sign), _) if sign == "-" && self.absorb_minus(after) => {}
                (Piece::Text(role, text), _) => _ = self.text.push(*role, text),
                (Piece::Constant(value), _) => self.operand(value, after)?,
                (Piece::Result, _) => self.result(line)?,
                (Piece::ResultTotal, _) => self.value(Role::Total, &line.value.total()?)?,
                (Piece::Verdict, _) => self.verdict(&line.value),
                (Piece::IfRolled(working, _), _) if shows_dice(line, working) => {
                    self.pieces(line, working)?
                }
                (Piece::IfRolled(_, otherwise), _) => self.pieces(line, otherwise)?,
                (Piece::SetTotals, _) => self.set_totals(&line.value),
                (Piece::Saved(written), _) => {
                    self.text.push(Role::Name, line.assignment.as_ref().map_or(written, |it| &it.name));
                }
                (Piece::Updated(written), _) => self.updated(written, line)?,
                (Piece::Comment(comment), _) => self.write_comment(comment),
                // The node was skipped, as the second operand of an `or` may be.
                (_, None) => _ = self.text.plain('…'),
                (Piece::Value(_), Some(mark)) => {
                    // What a verb has made of some dice shows those that it has rolled anew.
                    if matches!(&mark.value, Value::List(list) if list.has_dice()) {
                        self.is_shown[mark.term.clone()].fill(true);
                    }
                    self.value(Role::Plain, &mark.value)?
                }
                (Piece::Total(_), Some(mark)) => self.operand(&mark.value.total()?, after)?,
                (Piece::Dice(_, style), Some(mark)) => self.term(mark.term.clone(), *style)?,
                // The one entry has turned out to be a list.
                (Piece::Entries(_, entries), Some(mark)) if entries.len() == 1 && mark.term.len() != 1 => {
                    self.term(mark.term.clone(), DiceStyle::Listed)?
                }
                (Piece::Entries(_, entries), Some(mark)) => self.entries(line, mark, entries)?,
                (Piece::Call(_, name), Some(mark)) => {
                    let is_alone = index == 0 && after.first().is_none_or(|next| next.is_text(" = "));
                    // The value that follows a call's own lines needs only the dice that those left out.
                    let shown = self.is_shown[mark.dice.clone()]
                        .iter()
                        .take_while(|&&it| it && line.stands_in_for_silence());
                    self.call(mark, mark.dice.start + shown.count(), name, is_alone, after)?
                }
            }
        }
        Ok(())
    }

    /// Whether a line's value is just the faces of its dice.
    pub(super) fn is_faces(&self, line: &Line) -> bool {
        let faces = self.dice[line.dice.clone()].iter().map(|thrown| &thrown.value);
        match &line.value {
            Value::List(list) => list.iter().eq(faces),
            value => faces.eq([value]),
        }
    }

    /// A value as it is, which shows the line's dice if it is their faces.
    fn result(&mut self, line: &Line) -> Result<()> {
        if self.is_faces(line) {
            self.is_shown[line.dice.clone()].fill(true);
        }
        self.value(Role::Total, &line.value)
    }

    fn updated(&mut self, written: &Name, line: &Line) -> Result<()> {
        // A change to one field assigns the whole record, but its line tells of that field.
        let assignment = line.assignment.as_ref().filter(|it| it.value == line.value);
        let (name, is_miss) = assignment.map_or((written, false), |it| (&it.name, it.is_miss));
        self.text.append(&words_of_change(name, is_miss));
        self.value(Role::Total, &line.value)
    }

    /// A person would take the `[20]` of `d20+5` for a natural 20, and so is shown the working of `d20 + 5`.
    fn lone_die_of_set(&mut self, line: &Line) -> Result<bool> {
        let [Thrown { value, die: Some(die), .. }] = &self.dice[line.dice.clone()] else { return Ok(false) };
        let Some(face) = face_of(value, die).filter(|_| die.bonus != 0 && self.is_for_person()) else {
            return Ok(false);
        };
        self.is_shown[line.dice.clone()].fill(true);
        self.text.plain('(').push(Role::Faint, format_args!("{}: ", die.faces));
        self.text.push(natural(value, Some(die)).unwrap_or(Role::Plain), face).plain(") + ");
        self.operand(&die.bonus.into(), &[])?;
        self.text.plain(" = ").push(Role::Total, value);
        Ok(true)
    }

    /// A person gets the total of `2d6+3` under both readings, and so never has to roll again.
    fn set_totals(&mut self, set: &Value) {
        let Value::List(list) = set else { return };
        let [first, others @ ..] = list.items() else { return };
        let bonus = first.die.as_ref().map_or(0, |die| die.bonus);
        let totals = set.to_number().and_then(|each| {
            Ok((each, each.minus(Number::whole(bonus).times((others.len() as i64).into())?)?))
        });
        if let Ok((each, once)) = totals
            && each != once
            && self.is_for_person()
        {
            let both = format_args!("  {each} with {bonus:+} on each die, {once} with {bonus:+} once");
            self.text.push(Role::Faint, both);
        }
    }

    /// A call by the working that it would have printed, or else by its dice from the `first` on. `is_alone` if it is no operand.
    fn call(&mut self, mark: &Mark, first: usize, name: &str, is_alone: bool, after: &[Piece]) -> Result<()> {
        let total = mark.value.total()?;
        let fresh = self.dice[first..mark.dice.end].iter().filter(|thrown| thrown.is_fresh);
        let dice: Vec<_> = fresh.take(MOST_QUOTED_DICE + 1).cloned().collect();
        if mark.dice.is_empty() {
            return self.operand(&total, after);
        }
        if let Some(quote) = &mark.quote
            && let Some(arithmetic) = arithmetic_in(quote.layout())
        {
            let before = std::mem::take(&mut self.text);
            self.pieces(quote, arithmetic)?;
            let quoted = std::mem::replace(&mut self.text, before);
            if quoted.as_str().len() <= LONGEST_QUOTE {
                let (open, close) = if is_alone || arithmetic.len() == 1 { ("", "") } else { ("(", ")") };
                self.text.plain(open).append(&quoted).plain(close);
                return Ok(());
            }
        }
        let is_few = dice.len() <= MOST_QUOTED_DICE;
        self.is_shown[first..mark.dice.end].fill(is_few);
        if is_few && is_sum_of_one_term(&dice, &total) {
            return self.dice(&dice, DiceStyle::Added);
        }
        self.text.plain(if is_alone { "" } else { "(" }).push(Role::Name, name);
        if !dice.is_empty() {
            self.text.plain(' ');
            self.dice(&dice[..dice.len().min(MOST_QUOTED_DICE)], DiceStyle::Listed)?;
        }
        self.text.plain(if is_few { "" } else { ", …" });
        if !is_alone {
            self.text.plain(" → ");
            self.value(Role::Plain, &total)?;
            self.text.plain(')');
        }
        Ok(())
    }

    fn entries(&mut self, line: &Line, mark: &Mark, entries: &[Vec<Piece>]) -> Result<()> {
        for (index, (entry, thrown)) in entries.iter().zip(&self.dice[mark.term.clone()]).enumerate() {
            self.text.plain(if index == 0 { "" } else { ", " });
            let start = self.text.as_str().len();
            self.pieces(line, entry)?;
            if thrown.is_kept {
                self.signs(thrown);
            } else {
                let dropped = self.text.split_off(start);
                self.text.push(Role::Dropped, dropped.as_str());
            }
        }
        Ok(())
    }

    /// A number within arithmetic, where `7/3` or `-2` could bind wrongly without parentheses.
    fn operand(&mut self, value: &Value, after: &[Piece]) -> Result<()> {
        let Value::Number(number) = value else { return self.value(Role::Plain, value) };
        let is_base = after.first().is_some_and(|next| next.is_text(" ^ "));
        let follows = |signs: &[&str]| signs.iter().any(|sign| self.text.as_str().ends_with(sign));
        let needs_brackets = (*number < Number::ZERO && (is_base || follows(&["-"])))
            || (!number.is_decimal() && (is_base || follows(&["/ ", "^ ", "% ", "/ -", "^ -", "% -"])));
        let written = number.to_string();
        match written.strip_prefix('-') {
            _ if needs_brackets => self.text.plain(format_args!("({written})")),
            Some(magnitude) if self.absorb_minus(after) => self.text.plain(magnitude),
            _ => self.text.plain(written),
        };
        Ok(())
    }

    /// Takes a minus sign into the `+` or `-` just written, unless that would change the sum.
    fn absorb_minus(&mut self, after: &[Piece]) -> bool {
        let text = self.text.as_str();
        let flipped = match text {
            _ if text.ends_with(" + ") => "- ",
            _ if text.ends_with(" - ") => "+ ",
            _ => return false,
        };
        // Rounding down and remainders are not symmetric about zero.
        let mut depth = 0;
        let mut product = after.iter().take_while(|piece| {
            depth += i32::from(piece.is_text("(")) - i32::from(piece.is_text(")"));
            depth > 0 || !(piece.is_text(" + ") || piece.is_text(" - "))
        });
        if product.any(|piece| piece.is_text(" // ") || piece.is_text(" % ")) {
            return false;
        }
        self.text.truncate(text.len() - flipped.len());
        self.text.plain(flipped);
        true
    }

    fn value(&mut self, role: Role, value: &Value) -> Result<()> {
        match value {
            Value::Text(text) => {
                // Many elements can share one long text, so this is paid for as it is written.
                self.budget.spend(text.len() as u64)?;
                self.text.push(Role::Text, text);
            }
            Value::List(list) => {
                self.text.push(role, '[');
                for (index, item) in list.items().iter().enumerate() {
                    self.text.push(role, if index == 0 { "" } else { ", " });
                    let die = item.die.as_deref().filter(|die| die.bonus == 0 && list.items().len() == 1);
                    self.value(natural(&item.value, die).unwrap_or(role), &item.value)?;
                }
                self.text.push(role, ']');
            }
            _ => drop(self.text.push(role, value)),
        }
        Ok(())
    }

    fn verdict(&mut self, result: &Value) {
        let (role, verdict) = match result {
            Value::Truth(true) => (Role::Success, "success".to_owned()),
            Value::Truth(false) => (Role::Failure, "failure".to_owned()),
            Value::Text(text) if matches!(&**text, "success" | "critical success") => {
                (Role::Success, text.to_string())
            }
            Value::Text(text) if matches!(&**text, "failure" | "critical failure") => {
                (Role::Failure, text.to_string())
            }
            other => (Role::Text, other.to_string()),
        };
        self.text.push(role, verdict);
    }
}

/// Whether a working has dice to show. One that joins or compares texts is not shown, whatever it rolled.
fn shows_dice(line: &Line, layout: &[Piece]) -> bool {
    let (mut has_dice, mut has_text) = (false, false);
    Piece::for_each_marked(layout, &mut |piece, id| {
        let Some(mark) = line.mark(id) else { return };
        has_dice |= match piece {
            Piece::Dice(..) => !mark.term.is_empty(),
            Piece::Call(..) => !mark.dice.is_empty(),
            _ => false,
        };
        has_text |= matches!(mark.value, Value::Text(_));
    });
    has_dice && !has_text
}

/// What stands before the ` = 16` of a working.
pub(crate) fn arithmetic_in(layout: &[Piece]) -> Option<&[Piece]> {
    let layout = if let [Piece::IfRolled(working, _)] = layout { working } else { layout };
    let result = match layout {
        // A sheet's roll ends in its total.
        [before @ .., sign, Piece::Total(_)] | [before @ .., sign, Piece::Total(_), Piece::Comment(_)]
            if sign.is_text(" = ") && !before.iter().any(|piece| piece.is_text(" = ")) =>
        {
            return Some(before);
        }
        _ => layout.iter().position(|piece| matches!(piece, Piece::ResultTotal))?,
    };
    layout[..result].split_last().filter(|(sign, _)| sign.is_text(" = ")).map(|(_, before)| before)
}

fn is_sum_of_one_term(dice: &[Thrown], total: &Value) -> bool {
    let mut kept = dice.iter().filter(|thrown| thrown.is_kept);
    let sum = kept.try_fold(Number::ZERO, |sum, thrown| sum.plus(thrown.value.scalar_number()?).ok());
    dice.first().zip(dice.last()).is_some_and(|(first, last)| first.is_of_same_term(last))
        && sum.is_some_and(|sum| *total == sum.into())
}
