//! Calls, and the arguments that are rolled each time they are read.

use std::sync::Arc;

use super::record::Standing;
use super::{Frame, Roller, Stack};
use crate::error::{Code, Error, Result};
use crate::ir::{Callee, Closure, NodeId, Passing, Program, Slot};
use crate::limits;
use crate::value::Value;

/// Up to this depth a call in last place nests as any other, so that the working can follow it. Deeper ones replace their caller.
const SHALLOW_CALLS: usize = 32;

/// A call whose arguments are evaluated.
#[derive(Clone)]
pub(super) struct Call {
    program: Arc<Program>,
    locals: Vec<Option<Value>>,
}

/// A call in last place, which is made once its caller has returned.
pub(super) struct LastCall {
    call: Call,
    stack: Stack,
    standing: Standing,
}

/// Notices a procedure that calls itself last with the same arguments, while nothing is rolled or changed.
#[derive(Default)]
struct IdleCalls {
    calls: usize,
    /// An earlier call of this run of calls, and the count of dice and effects at that time.
    earlier: Option<(Call, u64)>,
    repeats: usize,
}

impl IdleCalls {
    fn note(&mut self, call: &Call, effects: u64) -> Result<()> {
        self.calls += 1;
        match &self.earlier {
            Some((earlier, before))
                if *before == effects
                    && Arc::ptr_eq(&earlier.program, &call.program)
                    && earlier.locals == call.locals =>
            {
                self.repeats += 1
            }
            // Taking a later call at each doubling finds a cycle of any length.
            _ if self.calls > 1 && self.calls.is_power_of_two() => {
                (self.earlier, self.repeats) = (Some((call.clone(), effects)), 0)
            }
            _ => {}
        }
        if self.repeats < limits::DEPTH {
            return Ok(());
        }
        let message = format!(
            "this call was made {} times over with nothing changed, and would never end",
            limits::DEPTH
        );
        Err(Error::new(Code::Limit, message))
    }
}

impl Roller<'_> {
    pub(super) fn call(
        &mut self,
        caller: &mut Frame<'_>,
        id: NodeId,
        callee: &Callee,
        arguments: &[NodeId],
    ) -> Result<Value> {
        let mut call = self.prepare(caller, callee, arguments)?;
        if self.calls >= SHALLOW_CALLS
            && caller.program.is_last_call(id)
            && call.program.closures().is_empty()
        {
            self.last_call = Some(LastCall { call, stack: self.stack.clone(), standing: self.standing });
            return Ok(Value::ZERO);
        }
        if self.calls == limits::CALLS {
            return Err(limits::too_many_calls());
        }
        let stack = self.stack.clone();
        let standing = self.standing;
        self.calls += 1;
        let mut idle = IdleCalls::default();
        let value = loop {
            if let Err(error) = idle.note(&call, self.effects + self.dice_rolled) {
                break Err(error);
            }
            let value = self.run(call);
            let Some(next) = self.last_call.take() else { break value };
            (call, self.stack, self.standing) = (next.call, next.stack, next.standing);
        };
        self.calls -= 1;
        (self.stack, self.standing) = (stack, standing);
        value
    }

    fn prepare(&mut self, caller: &mut Frame<'_>, callee: &Callee, arguments: &[NodeId]) -> Result<Call> {
        let program = self.host.program(callee)?;
        self.budget.spend(8 + program.slots.len() as u64 / 4)?;
        let mut locals = vec![None; program.slots.len()];
        let mut closures = Vec::new();
        for (parameter, root) in caller.program.match_arguments(arguments, &program)? {
            if parameter.passing == Passing::Roll {
                self.budget.spend(8 + caller.locals.len() as u64)?;
                let closure =
                    Closure { program: caller.program.clone(), root, locals: caller.locals.clone() };
                closures.push((parameter.slot, Arc::new(closure)));
            } else {
                locals[parameter.slot.index()] = Some(self.whole(caller, root)?);
            }
        }
        let program = if closures.is_empty() { program } else { Arc::new(program.with_closures(closures)) };
        Ok(Call { program, locals })
    }

    fn run(&mut self, Call { program, locals }: Call) -> Result<Value> {
        let mut frame = Frame::with_locals(&program, locals);
        for parameter in program.parameters.iter().filter(|parameter| parameter.passing != Passing::Roll) {
            if let (None, Some(default)) = (&frame.locals[parameter.slot.index()], parameter.default) {
                frame.locals[parameter.slot.index()] = Some(self.whole(&mut frame, default)?);
            }
        }
        self.whole(&mut frame, program.root)
    }

    /// A fresh roll of a `roll` parameter, if the slot is one.
    pub(super) fn roll_parameter(&mut self, frame: &mut Frame<'_>, slot: Slot) -> Option<Result<Value>> {
        let program = frame.program;
        match program.closures().iter().find(|(bound, _)| *bound == slot) {
            Some((_, closure)) => {
                Some(self.whole(&mut Frame::new(&closure.program, &closure.locals), closure.root))
            }
            None => Some(self.whole(frame, program.roll_parameter(slot)?.default?)),
        }
    }
}
