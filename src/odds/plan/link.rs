//! Turns a question into a plan, inlining calls and folding constants on the way.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::survey::{Survey, descendants};
use super::{Function, Id, Op, Plan, Site, Variable};
use crate::error::{Error, Result};
use crate::ir::{Global, LoopStart, Names, Node, NodeId, Program, Slot, rules};
use crate::limits;
use crate::name::Name;
use crate::odds::Question;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::meter::Meter;
use crate::odds::query::Demand;
use crate::value::{BinaryOp, Measure, UnaryOp};

/// Once a plan has this many nodes, calls are no longer inlined.
const MOST_INLINED: usize = 20_000;

/// What is certain about a variable at some point of the program.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Known {
    Constant(Atom),
    Bound,
    Nothing,
}

impl Known {
    /// What is still certain once it may have been bound anew.
    fn loosened(self) -> Self {
        if matches!(self, Self::Constant(Atom::UNSET) | Self::Nothing) { Self::Nothing } else { Self::Bound }
    }

    fn either(self, other: Self) -> Self {
        match (self.loosened(), other.loosened()) {
            _ if self == other => self,
            (Self::Bound, Self::Bound) => Self::Bound,
            _ => Self::Nothing,
        }
    }
}

/// One run of one program.
pub(super) struct Frame {
    program: Arc<Program>,
    source: usize,
    slots: Vec<Variable>,
    /// How many inlined calls lead here.
    levels: usize,
}

impl Frame {
    pub(super) fn site(&self, id: NodeId) -> Site {
        Site { source: self.source, span: self.program.span(id) }
    }
}

pub(super) struct Linker<'a, 'm> {
    pub(super) plan: Plan,
    pub(super) atoms: &'a mut Atoms,
    pub(super) survey: &'a Survey,
    /// The variables that stand for the stack here.
    pub(super) stack: Vec<Variable>,
    names: &'a mut dyn Names,
    meter: &'a mut Meter<'m>,
    known: Vec<Known>,
    globals: FxHashMap<Name, Variable>,
    /// For each function, its program and how many arguments it is given.
    functions: Vec<(Arc<Program>, usize)>,
    depth: usize,
}

pub(super) fn link(
    question: &Question<'_>,
    survey: &Survey,
    names: &mut dyn Names,
    atoms: &mut Atoms,
    meter: &mut Meter<'_>,
) -> Result<Plan> {
    let plan = Plan {
        nodes: Vec::with_capacity(8),
        sources: Vec::new(),
        shared: (0..survey.written_globals.len()).map(Variable).collect(),
        functions: Vec::new(),
        variables: 0,
        root: Id(0),
        limits: question.limits,
    };
    let (stack, known, globals, functions) = Default::default();
    let mut linker = Linker { plan, atoms, survey, stack, names, meter, known, globals, functions, depth: 0 };
    linker.plan.root = linker.question(question)?;
    while let Some((program, given)) = linker.functions.get(linker.plan.functions.len()).cloned() {
        let function = linker.function(&program, given)?;
        linker.plan.functions.push(function);
    }
    Ok(linker.plan)
}

impl Linker<'_, '_> {
    fn question(&mut self, question: &Question<'_>) -> Result<Id> {
        let mut bindings = Vec::new();
        for name in &self.survey.written_globals {
            let variable = self.variable();
            self.globals.insert(name.clone(), variable);
            bindings.push((variable, self.names.global(&Global::Variable(name.clone())).ok()));
        }
        let frame = self.frame(question.program, 0);
        let locals = question.locals.iter().cloned().chain(std::iter::repeat(None));
        bindings.extend(frame.slots.iter().copied().zip(locals));

        let site = frame.site(question.root);
        let mut statements = self.start_stack(question.stack, site);
        for (variable, value) in bindings {
            let atom = value.map_or(Atom::UNSET, |value| self.atoms.intern(&value));
            statements.push(self.set_constant(variable, atom, site));
        }
        statements.push(self.node(&frame, question.root)?);
        Ok(self.plan.sequence(&statements, site))
    }

    fn frame(&mut self, program: &Arc<Program>, levels: usize) -> Frame {
        let sources = &mut self.plan.sources;
        let source =
            sources.iter().position(|known| Arc::ptr_eq(known, &program.source)).unwrap_or_else(|| {
                sources.push(program.source.clone());
                sources.len() - 1
            });
        let slots = program.slots.iter().map(|_| self.variable()).collect();
        Frame { program: program.clone(), source, slots, levels }
    }

    pub(super) fn variable(&mut self) -> Variable {
        let variable = self.plan.variable();
        self.known.resize(self.plan.variables, Known::Nothing);
        variable
    }

    pub(super) fn nodes(&mut self, frame: &Frame, ids: &[NodeId]) -> Result<Vec<Id>> {
        ids.iter().map(|&id| self.node(frame, id)).collect()
    }

    pub(super) fn node(&mut self, frame: &Frame, id: NodeId) -> Result<Id> {
        self.meter.spend(4)?;
        self.depth += 1;
        let linked = limits::with_stack(self.depth, || self.translate(frame, id));
        self.depth -= 1;
        linked
    }

    fn translate(&mut self, frame: &Frame, id: NodeId) -> Result<Id> {
        let site = frame.site(id);
        Ok(match &frame.program[id] {
            Node::Constant(value) => self.plan.constant(self.atoms.intern(value), site),
            Node::Unary(operator, operand) => self.unary(frame, *operator, *operand, site)?,
            Node::Measure(Measure::Sum, operand) => self.unary(frame, UnaryOp::Total, *operand, site)?,
            Node::Chain(first, rest) => self.chain(frame, *first, rest, site)?,
            Node::Logic { stops_at, operands } => self.logic(frame, *stops_at, operands, site)?,
            Node::Pool(pool) => self.pool(frame, pool, site)?,
            Node::Measure(measure, operand) => {
                let operand = self.node(frame, *operand)?;
                self.measure(*measure, operand, site)
            }
            Node::Local(slot) => self.local(frame, *slot, site),
            Node::Global(global) => self.global(global, site),
            Node::SetLocal(slot, value) => {
                let value = self.node(frame, *value)?;
                self.set(frame.slots[slot.index()], value, site)
            }
            Node::SetGlobal(name, _, value) => {
                let value = self.node(frame, *value)?;
                self.set(self.globals[name], value, site)
            }
            Node::Push(value) => {
                let value = self.node(frame, *value)?;
                self.push(value, site)
            }
            Node::Stack(operation) => self.stack_operation(*operation, site),
            Node::Sequence(statements) => {
                let statements = self.nodes(frame, statements)?;
                self.plan.sequence(&statements, site)
            }
            Node::If { branches, otherwise } => self.choice(frame, branches, *otherwise, site)?,
            Node::Loop { condition, body, starts_with } => {
                self.loosen(frame, id);
                self.stack.clone().into_iter().for_each(|variable| self.loosen_variable(variable));
                self.looping(frame, *condition, *body, *starts_with, site)?
            }
            Node::Repeat { count, body } => {
                let count = self.node(frame, *count)?;
                self.loosen(frame, *body);
                let before = self.known.clone();
                let body = self.with_own_stack(site, |linker| linker.node(frame, *body))?;
                self.restore(&before);
                self.plan.add(Op::Repeat, &[count, body], site)
            }
            Node::Call(_, arguments) => {
                self.with_own_stack(site, |linker| linker.call(frame, id, arguments))?
            }
            Node::Operand(operand) => self.with_own_stack(site, |linker| linker.node(frame, *operand))?,
            Node::Fail(error) => self.fail(error.clone(), site),
            Node::Print(print) => self.node(frame, print.value)?,
            Node::Body(operand) | Node::Aloud(operand) | Node::Marked(_, operand) => {
                self.node(frame, *operand)?
            }
            Node::Command(_) | Node::Inquiry(_) => self.plan.constant(Atom::ZERO, site),
        })
    }

    pub(super) fn fail(&mut self, error: Error, site: Site) -> Id {
        self.plan.add(Op::Fail(error), &[], site)
    }

    pub(super) fn constant_total(&mut self, id: Id) -> Option<Atom> {
        self.plan.as_constant(id).map(|atom| self.atoms.project(atom, &Demand::Total))
    }

    fn unary(&mut self, frame: &Frame, operator: UnaryOp, operand: NodeId, site: Site) -> Result<Id> {
        let operand = self.node(frame, operand)?;
        Ok(match self.constant_total(operand).and_then(|total| self.atoms.unary(operator, total).ok()) {
            Some(folded) => self.plan.constant(folded, site),
            None => self.plan.add(Op::Unary(operator), &[operand], site),
        })
    }

    fn chain(&mut self, frame: &Frame, first: NodeId, rest: &[(BinaryOp, NodeId)], site: Site) -> Result<Id> {
        let (mut operands, mut operators) = (vec![self.node(frame, first)?], Vec::new());
        for &(operator, operand) in rest {
            let operand = self.node(frame, operand)?;
            if operators.is_empty()
                && let (Some(left), Some(right)) =
                    (self.constant_total(operands[0]), self.constant_total(operand))
                && let Ok(folded) = self.atoms.binary(left, operator, right)
            {
                operands[0] = self.plan.constant(folded, site);
            } else {
                operands.push(operand);
                operators.push(operator);
            }
        }
        Ok(if operators.is_empty() {
            operands[0]
        } else {
            self.plan.add(Op::Chain(operators), &operands, site)
        })
    }

    fn logic(&mut self, frame: &Frame, stops_at: bool, operands: &[NodeId], site: Site) -> Result<Id> {
        let (mut pairs, mut after) = (Vec::new(), None);
        for &operand in operands {
            let mut condition = self.node(frame, operand)?;
            if !stops_at {
                condition = self.plan.add(Op::Unary(UnaryOp::Not), &[condition], frame.site(operand));
            }
            pairs.extend([condition, self.plan.constant(Atom::truth(stops_at), site)]);
            self.note_path(&mut after)?;
        }
        self.restore(&after.unwrap_or_default());
        pairs.push(self.plan.constant(Atom::truth(!stops_at), site));
        Ok(self.plan.add(Op::If, &pairs, site))
    }

    fn choice(
        &mut self,
        frame: &Frame,
        branches: &[(NodeId, NodeId)],
        mut otherwise: NodeId,
        site: Site,
    ) -> Result<Id> {
        let (mut operands, mut after) = (Vec::new(), None);
        for &(condition, body) in branches {
            let condition = self.node(frame, condition)?;
            match self.constant_total(condition).and_then(|total| self.atoms.is_true(total).ok()) {
                Some(true) => {
                    otherwise = body;
                    break;
                }
                Some(false) => {}
                None => {
                    let before = self.known.clone();
                    operands.extend([condition, self.node(frame, body)?]);
                    self.note_path(&mut after)?;
                    self.restore(&before);
                }
            }
        }
        operands.push(self.node(frame, otherwise)?);
        self.note_path(&mut after)?;
        self.restore(&after.unwrap_or_default());
        Ok(if let [only] = *operands { only } else { self.plan.add(Op::If, &operands, site) })
    }

    fn looping(
        &mut self,
        frame: &Frame,
        condition: NodeId,
        body: NodeId,
        start: LoopStart,
        site: Site,
    ) -> Result<Id> {
        let operands = if start == LoopStart::Body {
            let body = self.node(frame, body)?;
            [self.node(frame, condition)?, body]
        } else {
            let condition = self.node(frame, condition)?;
            let at_exit = self.known.clone();
            let body = self.node(frame, body)?;
            self.restore(&at_exit);
            [condition, body]
        };
        Ok(self.plan.add(Op::looping(start), &operands, site))
    }

    /// Keeps in `merged` only what also holds here.
    fn note_path(&mut self, merged: &mut Option<Vec<Known>>) -> Result<()> {
        let merged = merged.get_or_insert_with(|| self.known.clone());
        merged.iter_mut().zip(&self.known).for_each(|(merged, here)| *merged = merged.either(*here));
        self.meter.spend(merged.len() as u64 / 8)
    }

    fn restore(&mut self, known: &[Known]) {
        self.known[..known.len()].copy_from_slice(known);
    }

    /// Forgets the value of all that a node may bind.
    fn loosen(&mut self, frame: &Frame, root: NodeId) {
        for id in descendants(&frame.program, root) {
            match &frame.program[id] {
                Node::SetLocal(slot, _) => self.loosen_variable(frame.slots[slot.index()]),
                Node::SetGlobal(name, ..) => self.loosen_variable(self.globals[name]),
                Node::Call(..) => self.loosen_globals(),
                _ => {}
            }
        }
    }

    fn loosen_globals(&mut self) {
        (0..self.globals.len()).for_each(|global| self.loosen_variable(Variable(global)));
    }

    pub(super) fn loosen_variable(&mut self, variable: Variable) {
        self.known[variable.0] = self.known[variable.0].loosened();
    }

    pub(super) fn set(&mut self, variable: Variable, value: Id, site: Site) -> Id {
        let mut origin = value;
        while let Op::Set(_) = self.plan[origin].op {
            origin = self.plan[origin].operands[0];
        }
        self.known[variable.0] = match self.plan[origin].op {
            Op::Constant(atom) => Known::Constant(atom),
            _ => Known::Bound,
        };
        self.plan.add(Op::Set(variable), &[value], site)
    }

    pub(super) fn set_constant(&mut self, variable: Variable, atom: Atom, site: Site) -> Id {
        let constant = self.plan.constant(atom, site);
        self.set(variable, constant, site)
    }

    /// Copies a variable that may be unset.
    pub(super) fn copy(&mut self, from: Variable, to: Variable, site: Site) -> Id {
        let value = self.get(from, site);
        self.known[to.0] = self.known[from.0];
        self.plan.add(Op::Set(to), &[value], site)
    }

    pub(super) fn get(&mut self, variable: Variable, site: Site) -> Id {
        match self.known[variable.0] {
            Known::Constant(atom) => self.plan.constant(atom, site),
            _ => self.plan.get(variable, site),
        }
    }

    /// The variable, or if it is unset what `fallback` makes.
    pub(super) fn get_or(
        &mut self,
        variable: Variable,
        site: Site,
        fallback: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        match self.known[variable.0] {
            Known::Constant(Atom::UNSET) => fallback(self),
            Known::Constant(_) | Known::Bound => self.get(variable, site),
            Known::Nothing => {
                let tested = self.plan.get(variable, site);
                let operands =
                    [self.plan.add(Op::IsUnset, &[tested], site), fallback(self), self.get(variable, site)];
                self.plan.add(Op::If, &operands, site)
            }
        }
    }

    fn local(&mut self, frame: &Frame, slot: Slot, site: Site) -> Id {
        let variable = frame.slots[slot.index()];
        match &frame.program.slots[slot.index()] {
            Some(name) => {
                self.get_or(variable, site, |linker| linker.global(&Global::Variable(name.clone()), site))
            }
            None => self.get(variable, site),
        }
    }

    fn global(&mut self, global: &Global, site: Site) -> Id {
        let as_it_stands = |linker: &mut Self| match linker.names.global(global) {
            Ok(value) => linker.plan.constant(linker.atoms.intern(&value), site),
            Err(error) => linker.fail(error, site),
        };
        match global {
            Global::Variable(name) if let Some(&variable) = self.globals.get(name) => {
                self.get_or(variable, site, as_it_stands)
            }
            _ => as_it_stands(self),
        }
    }

    fn call(&mut self, frame: &Frame, id: NodeId, arguments: &[NodeId]) -> Result<Id> {
        let (site, levels) = (frame.site(id), frame.levels + 1);
        let callee = self.survey.callee(&frame.program, id).and_then(|callee| {
            rules::arguments(&callee, arguments.len())?;
            if levels > limits::DEPTH { Err(limits::too_deep()) } else { Ok(callee) }
        });
        let callee = match callee {
            Ok(callee) => callee,
            Err(error) => return Ok(self.fail(error, site)),
        };
        let mut operands = self.nodes(frame, arguments)?;
        if !self.survey.is_recursive(&callee) && self.plan.len() < MOST_INLINED {
            let inner = self.frame(&callee, levels);
            let bindings = callee.parameters.iter().zip(operands);
            let bindings =
                bindings.map(|(parameter, value)| self.set(inner.slots[parameter.slot.index()], value, site));
            let statements = bindings.collect();
            return self.run(&inner, statements);
        }
        let is_it = |(program, given): &(Arc<Program>, usize)| {
            Arc::ptr_eq(program, &callee) && *given == arguments.len()
        };
        let function = self.functions.iter().position(is_it).unwrap_or_else(|| {
            self.functions.push((callee, arguments.len()));
            self.functions.len() - 1
        });
        operands.extend(self.stack.clone().into_iter().map(|variable| self.get(variable, site)));
        self.loosen_globals();
        Ok(self.plan.add(Op::Call { function, levels }, &operands, site))
    }

    /// The rest of a call, after `statements`, which bind one given argument each.
    fn run(&mut self, frame: &Frame, mut statements: Vec<Id>) -> Result<Id> {
        let (program, site) = (&frame.program, frame.site(frame.program.root));
        let (given, defaulted) = program.parameters.split_at(statements.len());
        for (slot, &variable) in frame.slots.iter().enumerate() {
            if program.slots[slot].is_some() && given.iter().all(|parameter| parameter.slot.index() != slot) {
                statements.push(self.set_constant(variable, Atom::UNSET, site));
            }
        }
        for (slot, default) in
            defaulted.iter().filter_map(|parameter| Some((parameter.slot, parameter.default?)))
        {
            let value = self.node(frame, default)?;
            statements.push(self.set(frame.slots[slot.index()], value, site));
        }
        statements.push(self.node(frame, program.root)?);
        Ok(self.plan.sequence(&statements, site))
    }

    /// Its parameters are the given arguments, then the variables of the stack.
    fn function(&mut self, program: &Arc<Program>, given: usize) -> Result<Function> {
        self.known.fill(Known::Nothing);
        let frame = self.frame(program, 0);
        let (mut parameters, mut statements) = (Vec::new(), Vec::new());
        for parameter in &program.parameters[..given] {
            let (argument, site) = (self.variable(), frame.site(program.root));
            let value = self.get(argument, site);
            statements.push(self.set(frame.slots[parameter.slot.index()], value, site));
            parameters.push(argument);
        }
        self.stack = (0..self.stack.len()).map(|_| self.variable()).collect();
        parameters.extend(&self.stack);
        Ok(Function { parameters, body: self.run(&frame, statements)? })
    }
}
