//! `mean(X)` and `chance(X)`, which a roll gets from the odds.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::choice::Consulted;
use super::{Frame, Roller, cost};
use crate::error::Result;
use crate::ir::{Global, Node, NodeId, Program, Slot, Statistic};
use crate::odds::{self, Accuracy, Goal, Question};
use crate::value::Value;

/// The most answers that are kept for one place in a program.
const MOST_ANSWERS: usize = 100_000;

/// The answers so far, by the address of the node that asked.
#[derive(Default)]
pub(crate) struct Statistics(FxHashMap<*const Node, Answers>);

pub(super) struct Answers {
    /// Keeps the node's address from being used again.
    _program: Arc<Program>,
    /// `None` if the answer depends on more than variables.
    pub(super) inputs: Option<(Vec<Slot>, Vec<Global>)>,
    by_inputs: FxHashMap<Vec<Option<Value>>, Value>,
    /// For the body of a choice.
    pub(super) consulted: Option<Consulted>,
}

impl Roller<'_> {
    fn answers(&mut self) -> &mut FxHashMap<*const Node, Answers> {
        &mut self.host.statistics().unwrap_or(&mut self.statistics).0
    }

    /// Takes out what is known of a node's odds. [`Self::remember`] puts it back.
    pub(super) fn recall(&mut self, program: &Arc<Program>, root: NodeId) -> Result<Answers> {
        match self.answers().remove(&std::ptr::from_ref(&program[root])) {
            Some(answers) => Ok(answers),
            None => Ok(Answers {
                _program: program.clone(),
                inputs: self.inputs(program, root)?,
                by_inputs: FxHashMap::default(),
                consulted: None,
            }),
        }
    }

    pub(super) fn remember(&mut self, program: &Program, root: NodeId, answers: Answers) {
        self.answers().insert(&program[root], answers);
    }

    pub(super) fn statistic(
        &mut self,
        frame: &Frame<'_>,
        statistic: Statistic,
        root: NodeId,
        percent: Option<Value>,
    ) -> Result<Value> {
        let program = frame.program;
        let mut answers = self.recall(program, root)?;
        let key: Option<Vec<_>> = answers.inputs.as_ref().map(|(slots, globals)| {
            let locals = slots.iter().map(|slot| frame.locals[slot.index()].clone());
            locals
                .chain(globals.iter().map(|global| self.host.global(global).ok()))
                .chain([percent.clone()])
                .collect()
        });
        // The answer depends on a creature's variables too, which are not among the inputs.
        let key = key.filter(|key| !key.iter().flatten().any(Value::has_creature));
        self.budget.spend(cost::FIELD * (1 + key.as_ref().map_or(0, Vec::len) as u64))?;
        let value = match key.as_ref().and_then(|key| answers.by_inputs.get(key)) {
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
        if answers.by_inputs.len() < MOST_ANSWERS {
            answers.by_inputs.extend(key.map(|key| (key, value.clone())));
        }
        self.remember(program, root, answers);
        Ok(value)
    }

    fn inputs(&mut self, asking: &Arc<Program>, root: NodeId) -> Result<Option<(Vec<Slot>, Vec<Global>)>> {
        let mut globals = Vec::new();
        let mut reads_more = !asking.closures().is_empty();
        asking.walk(root, self.host, &mut |program, id, _| {
            reads_more |= matches!(program[id], Node::Stack(_));
            globals.append(&mut program.globals_read(id));
            Ok(())
        })?;
        let slots = asking.slots_read(root);
        // A parameter's default is rolled with all the program's variables in view.
        reads_more |= slots.iter().any(|&slot| asking.roll_parameter(slot).is_some());
        Ok((!reads_more).then_some((slots, globals)))
    }
}
