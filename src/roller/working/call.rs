//! The working follows the dice into calls: `((d20: 18) + 7) + (d4: 2) = 27`.
//!
//! A call within a working prints nothing, so what it would have printed is kept for its caller.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Writer;
use crate::error::Result;
use crate::ir::{DiceStyle, Piece, Print};
use crate::reply::{Role, Styled};
use crate::roller::transcript::PrintMode;
use crate::roller::{Frame, Mark, Roller};
use crate::value::{Number, Value};

/// Beyond these, the working of a call would hide that of its caller.
pub(super) const MOST_DICE_OF_CALL: usize = 40;
const LONGEST_WORKING_OF_CALL: usize = 300;

/// What the calls within a working rolled.
#[derive(Default)]
pub(in crate::roller) struct Calls {
    /// Each by where its dice lie in the log.
    finished: FxHashMap<Range<usize>, Quote>,
    /// Where the dice of the innermost running call start, and the latest working of them all.
    running: Option<(usize, Option<Quote>)>,
}

struct Quote {
    text: Styled,
    form: Form,
    total: Value,
    end_of_dice: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `(d6: 3 + 4)`
    Term,
    /// `(d20: 18) + 7`
    Arithmetic,
    /// `.name (d20: 18), (d6: 3, 4)`, which does not show how the result follows from them.
    Dice,
}

impl Roller<'_> {
    pub(in crate::roller) fn dice_logged(&self) -> usize {
        self.log.as_ref().map_or(0, Vec::len)
    }

    /// Runs a call, and keeps what the caller's working is to show for it.
    pub(in crate::roller) fn remember_call(&mut self, frame: &mut Frame<'_>, call: &Print) -> Result<Value> {
        let start = self.dice_logged();
        if self.transcript.print_mode == PrintMode::Silent
            && self.transcript.calls.running.as_ref().is_none_or(|it| start > it.0 + MOST_DICE_OF_CALL)
        {
            let value = self.whole(frame, call.value);
            self.latest = start..start;
            return value;
        }
        let outer = self.transcript.calls.running.replace((start, None));
        let value = self.whole(frame, call.value);
        let offered =
            std::mem::replace(&mut self.transcript.calls.running, outer).and_then(|(_, quote)| quote);
        let (value, dice) = (value?, start..self.dice_logged());
        if let Some(total) = value.total().ok().filter(|_| !dice.is_empty()) {
            let quote = match offered.filter(|it| it.end_of_dice == dice.end && it.total == total) {
                Some(quote) => quote,
                None => {
                    let mut text = Styled::default();
                    let form =
                        self.writer(&mut text, frame, &total).dice_of_call(dice.clone(), &call.layout)?;
                    Quote { text, form, total, end_of_dice: dice.end }
                }
            };
            self.budget.reserve(quote.text.bytes_held())?;
            self.transcript.calls.finished.insert(dice.clone(), quote);
        }
        self.latest = dice;
        Ok(value)
    }

    /// Keeps a working that is not printed, if it shows all that the running call has rolled so far.
    pub(in crate::roller) fn offer_to_caller(
        &mut self,
        frame: &mut Frame<'_>,
        layout: &[Piece],
        value: &Value,
        start: usize,
    ) -> Result<()> {
        let end_of_dice = self.dice_logged();
        let is_wanted = self.transcript.calls.running.as_ref().is_some_and(|it| it.0 == start)
            && (1..=MOST_DICE_OF_CALL).contains(&(end_of_dice - start));
        if let Some(pieces) = arithmetic_in(layout).filter(|_| is_wanted) {
            let mut text = Styled::default();
            self.write_layout(&mut text, frame, pieces, value)?;
            let quote = value.total().ok().filter(|_| text.as_str().len() <= LONGEST_WORKING_OF_CALL);
            let form = if pieces.len() > 1 { Form::Arithmetic } else { Form::Term };
            let quote = quote.map(|total| Quote { text, form, total, end_of_dice });
            self.transcript.calls.running = Some((start, quote));
        }
        Ok(())
    }
}

/// What stands before the ` = 16` of a working.
fn arithmetic_in(layout: &[Piece]) -> Option<&[Piece]> {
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

impl Writer<'_> {
    /// `is_alone` if the call is no operand of anything.
    pub(super) fn call(&mut self, mark: &Mark, is_alone: bool, after: &[Piece]) -> Result<()> {
        let Some(quote) = self.calls.finished.get(&mark.thrown) else {
            return self.operand(&mark.value.total()?, after);
        };
        if is_alone || quote.form == Form::Term {
            self.text.append(&quote.text);
            return Ok(());
        }
        self.text.plain('(').append(&quote.text);
        if quote.form == Form::Dice {
            self.text.plain(" → ");
            self.value(Role::Plain, &quote.total)?;
        }
        self.text.plain(')');
        Ok(())
    }

    fn dice_of_call(&mut self, logged: Range<usize>, name: &[Piece]) -> Result<Form> {
        let is_few = logged.len() <= MOST_DICE_OF_CALL;
        let dice: Vec<_> =
            self.log[logged].iter().take(MOST_DICE_OF_CALL).filter(|it| it.is_fresh).cloned().collect();
        let kept = dice.iter().filter(|it| it.is_kept).map(|it| it.value.scalar_number());
        let sum = kept
            .collect::<Option<Vec<_>>>()
            .and_then(|all| all.into_iter().try_fold(Number::ZERO, Number::plus).ok());
        let is_one_term =
            dice.first().zip(dice.last()).is_some_and(|(first, last)| first.is_of_same_term(last));
        if is_few && is_one_term && sum.is_some_and(|sum| *self.result == sum.into()) {
            return self.dice(&dice, DiceStyle::Added).map(|()| Form::Term);
        }
        self.pieces(name)?;
        if !dice.is_empty() {
            self.text.plain(' ');
            self.dice(&dice, DiceStyle::Listed)?;
        }
        self.text.plain(if is_few { "" } else { ", …" });
        Ok(Form::Dice)
    }
}
