//! The back end that rolls a program once.

mod boost;
mod call;
mod choice;
mod cost;
mod host;
mod loops;
mod memo;
mod node;
mod pool;
mod quick;
mod record;
mod simulate;
mod stack;
mod statistic;
mod threads;
mod variables;

use std::ops::Range;
use std::sync::Arc;

use self::boost::Boosting;
use self::call::LastCall;
pub(crate) use self::host::{Assigned, Change, Detached, Host, Site};
use self::memo::Memos;
use self::record::{Quoting, Standing};
pub(crate) use self::simulate::{Simulation, Streams};
pub(crate) use self::stack::Stack;
pub(crate) use self::threads::on_threads;
use crate::budget::Budget;
use crate::error::Result;
use crate::ir::{NoNames, Node, NodeId, Program};
use crate::limits::{self, Limits};
use crate::pool::Measure;
use crate::random::Dice;
use crate::reply::Roll;
use crate::transcript::{Assignment, Mark, Transcript};
use crate::value::{List, Value};

/// The most nodes that may be under way at once, which bounds the native stack.
const MOST_DEPTH: usize = 50_000;

pub(crate) struct Roller<'a> {
    host: &'a mut dyn Host,
    budget: &'a mut Budget,
    limits: Limits,
    stack: Stack,
    transcript: Transcript,
    /// False if only the value is wanted, so that the transcript stays empty.
    is_recording: bool,
    standing: Standing,
    quoting: Option<Quoting>,
    /// Where among the transcript's dice the latest term lies.
    latest_term: Range<usize>,
    /// The latest assignment, until the line that tells of it takes it, and whether it changed something stored.
    assignment: Option<(Assignment, bool)>,
    dice_rolled: u64,
    /// How often a global, the stack or the session has been touched in a way that a call could notice.
    effects: u64,
    calls: usize,
    depth: usize,
    /// Whether the error on its way out is only a `given` that failed.
    is_rejected: bool,
    last_call: Option<LastCall>,
    boosting: Boosting,
    memos: Memos,
}

/// One run of one program.
struct Frame<'p> {
    program: &'p Arc<Program>,
    locals: Vec<Option<Value>>,
    marks: Vec<Option<Mark>>,
}

impl<'p> Frame<'p> {
    fn new(program: &'p Arc<Program>, locals: &[Option<Value>]) -> Self {
        let locals =
            locals.iter().cloned().chain(std::iter::repeat(None)).take(program.slots.len()).collect();
        Self::with_locals(program, locals)
    }

    fn with_locals(program: &'p Arc<Program>, locals: Vec<Option<Value>>) -> Self {
        Self { program, locals, marks: Vec::new() }
    }
}

/// Whether a list is wanted, or only its total, which is quicker.
#[derive(Clone, Copy, PartialEq)]
enum Want {
    Whole,
    Total,
}

/// All that a statement leaves.
pub(crate) struct Finished {
    pub(crate) value: Value,
    pub(crate) transcript: Transcript,
    pub(crate) stack: Stack,
}

/// Rolls a program that needs no session.
pub(crate) fn roll_alone(program: &Arc<Program>, dice: &mut Dice, budget: &mut Budget) -> Result<Roll> {
    let mut host = Detached::new(NoNames, dice);
    Roller::new(&mut host, budget, Limits::Default, Stack::default()).roll_of(program, program.root, &[])
}

impl<'a> Roller<'a> {
    pub(crate) fn new(host: &'a mut dyn Host, budget: &'a mut Budget, limits: Limits, stack: Stack) -> Self {
        Self {
            host,
            budget,
            limits,
            stack,
            transcript: Transcript::default(),
            is_recording: false,
            standing: Standing::Operand,
            quoting: None,
            latest_term: 0..0,
            assignment: None,
            dice_rolled: 0,
            effects: 0,
            calls: 0,
            depth: 0,
            is_rejected: false,
            last_call: None,
            boosting: Boosting::default(),
            memos: Memos::default(),
        }
    }

    /// Runs one node as a statement, and records what happens.
    pub(crate) fn perform(
        &mut self,
        program: &Arc<Program>,
        root: NodeId,
        locals: &[Option<Value>],
    ) -> Result<Finished> {
        (self.is_recording, self.standing) = (true, Standing::Alone);
        let value = self.evaluate(&mut Frame::new(program, locals), root, Want::Whole)?;
        let (transcript, stack) = (std::mem::take(&mut self.transcript), std::mem::take(&mut self.stack));
        Ok(Finished { value, transcript, stack })
    }

    /// One node, with what it prints.
    pub(crate) fn roll_of(
        mut self,
        program: &Arc<Program>,
        root: NodeId,
        locals: &[Option<Value>],
    ) -> Result<Roll> {
        let Finished { value, transcript, .. } = self.perform(program, root, locals)?;
        transcript.into_roll(value, self.budget)
    }

    /// The total of one node, rolled in silence.
    pub(crate) fn total_of(
        mut self,
        program: &Arc<Program>,
        root: NodeId,
        locals: &[Option<Value>],
    ) -> Result<Value> {
        self.total(&mut Frame::new(program, locals), root)
    }

    /// The value of a node, where a list keeps its elements.
    fn whole(&mut self, frame: &mut Frame<'_>, id: NodeId) -> Result<Value> {
        self.evaluate(frame, id, Want::Whole)
    }

    /// The value of a node that a later statement may read, which has to know what a list stands for.
    fn lasting(&mut self, frame: &mut Frame<'_>, id: NodeId) -> Result<Value> {
        Ok(match (self.whole(frame, id)?, frame.program.list_traits.get(&id)) {
            (Value::List(list), Some(&traits)) => Value::List(list.with_traits(Some(traits))),
            (value, _) => value,
        })
    }

    /// The value of a node, where a list counts as its sum.
    #[inline]
    fn total(&mut self, frame: &mut Frame<'_>, id: NodeId) -> Result<Value> {
        if let Node::Constant(number @ Value::Number(_)) = &frame.program[id] {
            return Ok(number.clone());
        }
        match self.evaluate(frame, id, Want::Total)? {
            Value::List(list) => {
                self.measure(Measure::Sum, &list).map_err(|error| frame.program.blame(id, error))
            }
            scalar => Ok(scalar),
        }
    }

    fn holds(&mut self, frame: &mut Frame<'_>, condition: NodeId) -> Result<bool> {
        self.total(frame, condition)?.is_true().map_err(|error| frame.program.blame(condition, error))
    }

    fn evaluate(&mut self, frame: &mut Frame<'_>, id: NodeId, want: Want) -> Result<Value> {
        self.descend(frame, id, |roller, frame| roller.node(frame, id, want))
    }

    /// Does the work of the node `id` one level down, and blames it for any error.
    #[inline]
    fn descend<T>(
        &mut self,
        frame: &mut Frame<'_>,
        id: NodeId,
        work: impl FnOnce(&mut Self, &mut Frame<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MOST_DEPTH {
            return Err(frame.program.blame(id, limits::too_many_calls()));
        }
        self.depth += 1;
        let value = limits::with_stack(self.depth, || work(self, frame));
        self.depth -= 1;
        value.map_err(|error| frame.program.blame(id, error))
    }

    fn measure(&mut self, measure: Measure, list: &List) -> Result<Value> {
        self.budget.spend(cost::measure(measure, list))?;
        measure.of(list)
    }

    /// Puts the stack back after `run`.
    fn scoped(&mut self, run: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        let stack = self.stack.clone();
        let value = run(self);
        self.stack = stack;
        value
    }
}
