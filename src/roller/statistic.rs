//! `mean(X)` and `chance(X)`, which a roll gets from the odds.

use super::{Frame, Roller, cost};
use crate::error::Result;
use crate::ir::{NodeId, Statistic};
use crate::odds::{self, Accuracy, Goal, Question};
use crate::value::Value;

/// The most answers that are kept for one place in a program.
const MOST_ANSWERS: usize = 100_000;

impl Roller<'_> {
    pub(super) fn statistic(
        &mut self,
        frame: &Frame<'_>,
        statistic: Statistic,
        root: NodeId,
        percent: Option<Value>,
    ) -> Result<Value> {
        let program = frame.program;
        let mut memo = self.recall(program, root)?;
        let key: Option<Vec<_>> = memo.inputs.as_ref().map(|(slots, globals)| {
            let locals = slots.iter().map(|slot| frame.locals[slot.index()].clone());
            locals
                .chain(globals.iter().map(|global| self.host.global(global).ok()))
                .chain([percent.clone()])
                .collect()
        });
        // The answer depends on a creature's variables too, which are not among the inputs.
        let key = key.filter(|key| !key.iter().flatten().any(Value::has_creature));
        self.budget.spend(cost::FIELD * (1 + key.as_ref().map_or(0, Vec::len) as u64))?;
        let value = match key.as_ref().and_then(|key| memo.by_inputs.get(key)) {
            Some(known) => known.clone(),
            None => {
                self.budget.spend(cost::COMMAND / 10)?;
                let stack = self.stack.to_values();
                let goal = Goal::Statistic(statistic, percent.as_ref().map(Value::to_number).transpose()?);
                let question = Question {
                    program,
                    root,
                    locals: &frame.locals,
                    stack: &stack,
                    limits: self.limits,
                    goal,
                };
                let odds =
                    odds::calculate(&question, self.host, Accuracy::default(), self.budget, &mut |_| {})?;
                odds.outcomes()[0].value().clone()
            }
        };
        if memo.by_inputs.len() < MOST_ANSWERS {
            memo.by_inputs.extend(key.map(|key| (key, value.clone())));
        }
        self.remember(program, root, memo);
        Ok(value)
    }
}
