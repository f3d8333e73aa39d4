//! A first look at a question and all that it calls.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Code, Error, Result};
use crate::ir::{Modifier, Names, Node, NodeId, Pool, PoolSource, Program, Sides, StackOp};
use crate::limits;
use crate::name::Name;
use crate::odds::Question;
use crate::odds::meter::Meter;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum StackUse {
    #[default]
    None,
    Reads,
    Rearranges,
}

#[derive(Default)]
pub(super) struct Survey {
    callees: FxHashMap<(*const Program, NodeId), Result<Arc<Program>>>,
    /// Whether each program met is still being walked.
    is_open: FxHashMap<*const Program, bool>,
    /// At least one program of every cycle of calls.
    recursive: FxHashSet<*const Program>,
    pub(super) written_globals: Vec<Name>,
    pub(super) stack_use: StackUse,
}

impl Survey {
    /// Also rehearses the commands, so that each call means what it would at that point.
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
        let found = self.callees.get(&(Arc::as_ptr(program), call)).cloned();
        found.unwrap_or_else(|| Err(crate::odds::lost_track()))
    }

    pub(super) fn is_recursive(&self, program: &Arc<Program>) -> bool {
        self.recursive.contains(&Arc::as_ptr(program))
    }

    fn walk(
        &mut self,
        program: &Arc<Program>,
        root: NodeId,
        names: &mut dyn Names,
        meter: &mut Meter<'_>,
        depth: usize,
    ) -> Result<()> {
        for id in descendants(program, root) {
            meter.spend(1)?;
            match &program[id] {
                Node::SetGlobal(name, ..) if !self.written_globals.contains(name) => {
                    meter.spend(self.written_globals.len() as u64 / 8)?;
                    self.written_globals.push(name.clone());
                }
                Node::Stack(StackOp::Top | StackOp::TopList) => {
                    self.stack_use = self.stack_use.max(StackUse::Reads);
                }
                Node::Stack(_) => self.stack_use = StackUse::Rearranges,
                Node::Command(command) => {
                    names.rehearse(command).map_err(|error| program.blame(id, error))?
                }
                Node::Inquiry(_) => {
                    let error = Error::new(Code::NoOdds, "`odds` and `simulate` have no odds of their own");
                    return Err(program.blame(id, error.with_help("ask about the roll itself")));
                }
                Node::Call(callee, _) => {
                    let callee = names.program(callee);
                    self.callees.insert((Arc::as_ptr(program), id), callee.clone());
                    if let Ok(callee) = callee {
                        limits::with_stack(depth, || self.enter(&callee, names, meter, depth + 1))?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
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
        for root in entry_points(program) {
            self.walk(program, root, names, meter, depth)?;
        }
        self.is_open.insert(key, false);
        Ok(())
    }
}

/// What a call may evaluate: the defaults, then the body.
fn entry_points(program: &Program) -> impl Iterator<Item = NodeId> {
    program.parameters.iter().filter_map(|parameter| parameter.default).chain([program.root])
}

/// A node and all below it, each after its operands.
pub(super) fn descendants(program: &Program, root: NodeId) -> Vec<NodeId> {
    let (mut found, mut waiting) = (Vec::new(), vec![root]);
    while let Some(id) = waiting.pop() {
        found.push(id);
        push_operands(&program[id], &mut waiting);
    }
    found.reverse();
    found
}

fn push_operands(node: &Node, all: &mut Vec<NodeId>) {
    match node {
        Node::Constant(_)
        | Node::Local(_)
        | Node::Global(_)
        | Node::Stack(_)
        | Node::Fail(_)
        | Node::Command(_)
        | Node::Inquiry(_) => {}
        Node::Unary(_, operand)
        | Node::Measure(_, operand)
        | Node::SetLocal(_, operand)
        | Node::SetGlobal(_, _, operand)
        | Node::Push(operand)
        | Node::Operand(operand)
        | Node::Body(operand)
        | Node::Aloud(operand)
        | Node::Marked(_, operand) => all.push(*operand),
        Node::Print(print) => all.push(print.value),
        Node::Chain(first, rest) => all.extend([*first].into_iter().chain(rest.iter().map(|&(_, id)| id))),
        Node::Logic { operands, .. } | Node::Sequence(operands) | Node::Call(_, operands) => {
            all.extend(operands)
        }
        Node::If { branches, otherwise } => {
            all.extend(branches.iter().flat_map(|&(condition, body)| [condition, body]).chain([*otherwise]));
        }
        Node::Loop { condition: first, body, .. } | Node::Repeat { count: first, body } => {
            all.extend([first, body])
        }
        Node::Pool(pool) => push_pool_operands(pool, all),
    }
}

fn push_pool_operands(pool: &Pool, all: &mut Vec<NodeId>) {
    match &pool.source {
        PoolSource::Dice { count, sides, .. } => {
            all.push(*count);
            all.extend(sides_operands(sides));
        }
        PoolSource::Totals(operands) | PoolSource::Elements(operands) => all.extend(operands),
    }
    all.extend(pool.modifiers.iter().flat_map(modifier_operands));
    let tests = pool.tally.iter().flat_map(|tally| [tally.success, tally.failure]);
    all.extend(tests.flatten().map(|test| test.target));
}

pub(super) fn sides_operands(sides: &Sides) -> &[NodeId] {
    match sides {
        Sides::Numbered(top) | Sides::FromZero(top) => std::slice::from_ref(top),
        Sides::Fate => &[],
        Sides::Custom(faces) => faces,
    }
}

pub(super) fn modifier_operands(modifier: &Modifier) -> Vec<NodeId> {
    match modifier {
        Modifier::Select(_, operand) | Modifier::Clamp(_, operand) => vec![*operand],
        Modifier::Explode(_, Some(test)) | Modifier::Reroll(test) | Modifier::RerollInPlace(test) => {
            vec![test.target]
        }
        Modifier::RerollUntilClear(tests) => tests.iter().map(|test| test.target).collect(),
        Modifier::Explode(_, None) | Modifier::Unique | Modifier::Sort(_) => Vec::new(),
    }
}
