//! In the shell, the dice that chose a branch stand before its first line: `(d20: 20) → (d8: 3) + 4 = 7`.

use super::call::MOST_DICE_OF_CALL;
use crate::error::Result;
use crate::ir::{DiceStyle, NodeId};
use crate::reply::Styled;
use crate::roller::transcript::PrintMode;
use crate::roller::{Frame, Roller};
use crate::value::Value;

impl Roller<'_> {
    /// Runs the branch that was chosen by the dice logged since `start`.
    pub(in crate::roller) fn branch(
        &mut self,
        frame: &mut Frame<'_>,
        body: NodeId,
        start: usize,
    ) -> Result<Value> {
        let end = self.dice_logged();
        // A script may be reading the bare value.
        if start == end || self.transcript.print_mode == PrintMode::Silent || !self.host.is_interactive() {
            return self.whole(frame, body);
        }
        let outer = self.transcript.deciding.take();
        self.transcript.deciding = Some(outer.as_ref().map_or(start, |outer| outer.start)..end);
        let value = self.whole(frame, body);
        // If this branch printed nothing, the one round it still owes its dice.
        self.transcript.deciding = self.transcript.deciding.take().and(outer);
        value
    }

    /// Writes the dice that chose the running branch, once. A text is left as its author wrote it.
    pub(in crate::roller) fn write_deciding(
        &mut self,
        text: &mut Styled,
        frame: &Frame<'_>,
        value: &Value,
    ) -> Result<()> {
        let Some(logged) = self.transcript.deciding.take().filter(|_| !matches!(value, Value::Text(_)))
        else {
            return Ok(());
        };
        let mut writer = self.writer(text, frame, value);
        let mut fresh = writer.log[logged].iter().filter(|it| it.is_fresh);
        let dice: Vec<_> = fresh.by_ref().take(MOST_DICE_OF_CALL).cloned().collect();
        if !dice.is_empty() {
            writer.dice(&dice, DiceStyle::Listed)?;
            writer.text.plain(if fresh.next().is_some() { ", … → " } else { " → " });
        }
        Ok(())
    }
}
