//! A first look at a question and all that it calls.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hiding::Hiding;
use crate::error::{Code, Error, Result};
use crate::ir::{Global, Holding, Names, Node, NodeId, Passing, Program, StackOp};
use crate::limits;
use crate::name::Name;
use crate::odds::Question;
use crate::odds::meter::Meter;

/// A program that may reach deeper into the stack than this is given all of it.
const MOST_LEVELS: usize = 16;

/// What a program does with the stack.
#[derive(Default)]
struct StackUse {
    is_used: bool,
    pops: usize,
    has_swap: bool,
    /// A loop has a `pop`, or a `roll` parameter may have.
    may_repeat_pop: bool,
}

#[derive(Default)]
pub(super) struct Survey {
    callees: FxHashMap<*const Node, Result<Arc<Program>>>,
    /// Whether each program met is still being walked.
    is_open: FxHashMap<*const Program, bool>,
    /// At least one program of every cycle of calls.
    recursive: FxHashSet<*const Program>,
    pub(super) written_globals: Vec<Name>,
    /// The globals that a called program may read or write.
    pub(super) used_in_calls: FxHashSet<Global>,
    stack_use: StackUse,
    pub(super) hiding: Hiding,
}

impl Survey {
    /// Also gives the commands a dry run, so that each call means what it would at that point.
    pub(super) fn take(
        question: &Question<'_>,
        names: &mut dyn Names,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let mut survey = Self::default();
        survey.walk(question.program, question.root, names, meter, 0)?;
        Ok(survey)
    }

    pub(super) fn callee(&self, program: &Arc<Program>, call: NodeId) -> Result<Arc<Program>> {
        let found = self.callees.get(&std::ptr::from_ref(&program[call])).cloned();
        found.unwrap_or_else(|| Err(crate::odds::lost_track()))
    }

    pub(super) fn is_recursive(&self, program: &Arc<Program>) -> bool {
        self.recursive.contains(&Arc::as_ptr(program))
    }

    /// Whether a program, or any that it calls, may look at the stack.
    pub(super) fn reads_stack(&self, program: &Arc<Program>) -> bool {
        let (mut programs, mut next) = (vec![program.clone()], 0);
        while let Some(program) = programs.get(next).cloned() {
            next += 1;
            for id in program.entry_points().flat_map(|root| program.descendants(root)) {
                match program[id] {
                    Node::Stack(_) => return true,
                    Node::Call(..)
                        if let Ok(callee) = self.callee(&program, id)
                            && !programs.iter().any(|known| Arc::ptr_eq(known, &callee)) =>
                    {
                        programs.push(callee)
                    }
                    _ => {}
                }
            }
        }
        programs.iter().any(|program| !program.closures().is_empty())
    }

    /// How many results the program can reach from the top of the stack, if they are few.
    pub(super) fn stack_levels(&self) -> Option<usize> {
        let StackUse { is_used, pops, has_swap, may_repeat_pop } = self.stack_use;
        let is_unbounded = pops > 0 && (may_repeat_pop || !self.recursive.is_empty());
        // A swap is two pops and two pushes.
        let levels = usize::from(is_used) + pops + 2 * usize::from(has_swap);
        (levels <= MOST_LEVELS && !is_unbounded).then_some(levels)
    }

    fn walk(
        &mut self,
        program: &Arc<Program>,
        root: NodeId,
        names: &mut dyn Names,
        meter: &mut Meter<'_>,
        depth: usize,
    ) -> Result<()> {
        for id in program.descendants(root) {
            meter.spend(1)?;
            self.hiding.note(program, id, (depth == 0).then_some(root), names)?;
            let written = written_global(&program[id], names);
            if depth > 0 {
                self.used_in_calls.extend(
                    program.globals_read(id).into_iter().chain(written.cloned().map(Global::Variable)),
                );
            }
            if let Some(name) = written.filter(|name| !self.written_globals.contains(name)) {
                meter.spend(self.written_globals.len() as u64 / 8)?;
                self.written_globals.push(name.clone());
            }
            match &program[id] {
                Node::Stack(operation) => {
                    self.stack_use.is_used = true;
                    self.stack_use.pops += usize::from(*operation == StackOp::Pop);
                    self.stack_use.has_swap |= *operation == StackOp::Swap;
                }
                Node::Loop { .. } => {
                    let is_pop = |id| matches!(program[id], Node::Stack(StackOp::Pop));
                    self.stack_use.may_repeat_pop |= program.descendants(id).into_iter().any(is_pop);
                }
                Node::Command(command) => names.dry_run(command).map_err(|error| program.blame(id, error))?,
                Node::Inquiry(_) => {
                    let error = Error::new(Code::NoOdds, "`odds` and `simulate` have no odds of their own");
                    return Err(program.blame(id, error.with_help("ask about the roll itself")));
                }
                Node::Call(callee, arguments) => {
                    let callee = names.program(callee);
                    // The argument of a `roll` parameter is read from within the call.
                    if callee
                        .as_ref()
                        .is_ok_and(|callee| callee.parameters.iter().any(|it| it.passing == Passing::Roll))
                    {
                        self.stack_use.may_repeat_pop = true;
                        let nodes = arguments.iter().flat_map(|&argument| program.descendants(argument));
                        for id in nodes {
                            let written = written_global(&program[id], names).cloned().map(Global::Variable);
                            self.used_in_calls.extend(program.globals_read(id).into_iter().chain(written));
                        }
                    }
                    self.callees.insert(&program[id], callee.clone());
                    if let Ok(callee) = callee {
                        limits::with_stack(depth, || self.enter(&callee, names, meter, depth + 1))?;
                    }
                }
                _ => {}
            }
        }
        let mut closures = program.closures().iter();
        closures.try_for_each(|(_, it)| {
            limits::with_stack(depth, || self.walk(&it.program, it.root, names, meter, depth + 1))
        })
    }

    fn enter(
        &mut self,
        program: &Arc<Program>,
        names: &mut dyn Names,
        meter: &mut Meter<'_>,
        depth: usize,
    ) -> Result<()> {
        let key = Arc::as_ptr(program);
        if let Some(&is_open) = self.is_open.get(&key) {
            self.recursive.extend(is_open.then_some(key));
            return Ok(());
        }
        self.is_open.insert(key, true);
        for root in program.entry_points() {
            self.walk(program, root, names, meter, depth)?;
        }
        self.is_open.insert(key, false);
        Ok(())
    }
}

pub(super) fn written_global<'a>(node: &'a Node, names: &mut dyn Names) -> Option<&'a Name> {
    match node {
        Node::SetGlobal(name, ..) | Node::Update(name, ..) => Some(name),
        Node::Deal(name, _) if names.holding(name) == Holding::Deck => Some(name),
        _ => None,
    }
}
