//! Calls: inlined where that ends, and otherwise made into functions.

use std::rc::Rc;
use std::sync::Arc;

use super::loops::{MOST_UNROLLED, has_varying_reading, modifies_named_list};
use super::{Frame, Known, Linker, MOST_NODES};
use crate::error::{Code, Error, Result};
use crate::ir::{Boosts, Closure, Node, NodeId, Passing, Program, Slot};
use crate::limits;
use crate::odds::atom::Atom;
use crate::odds::plan::{Function, Id, Op, Plan, Site};

/// Each different roll that a recursion passes on makes another function.
const MOST_FUNCTIONS: usize = 2_000;

/// All that decides what a function does.
#[derive(Clone)]
pub(super) struct Signature {
    program: Arc<Program>,
    /// The parameters that are given values, in the order of the arguments.
    given: Vec<Slot>,
    closures: Vec<(Slot, Arc<Closure>)>,
    boosts: Boosts,
    /// How many variables of the stack it is given.
    stack: usize,
}

impl PartialEq for Signature {
    fn eq(&self, other: &Self) -> bool {
        let addresses =
            |it: &Self| it.closures.iter().map(|(slot, it)| (*slot, Arc::as_ptr(it))).collect::<Vec<_>>();
        Arc::ptr_eq(&self.program, &other.program)
            && (&self.given, self.boosts, self.stack) == (&other.given, other.boosts, other.stack)
            && addresses(self) == addresses(other)
    }
}

impl Linker<'_, '_> {
    pub(super) fn frame(&mut self, program: &Arc<Program>, levels: usize) -> Frame {
        let sources = &mut self.plan.sources;
        let source =
            sources.iter().position(|known| Arc::ptr_eq(known, &program.source)).unwrap_or_else(|| {
                sources.push(program.source.clone());
                sources.len() - 1
            });
        let slots: Vec<_> = program.slots.iter().map(|_| self.variable()).collect();
        self.plan
            .names
            .extend(slots.iter().zip(&program.slots).filter_map(|(&slot, name)| Some((slot, name.clone()?))));
        Frame { program: program.clone(), source, slots, levels, rolls: Vec::new() }
    }

    pub(super) fn call(&mut self, frame: &Frame, id: NodeId, arguments: &[NodeId]) -> Result<Id> {
        let (site, levels) = (frame.site(id), frame.levels + 1);
        let callee = match self.survey.callee(&frame.program, id) {
            Ok(_) if levels > limits::CALLS => return Ok(self.fail(limits::too_many_calls(), site)),
            Ok(callee) => callee,
            Err(error) => return Ok(self.fail(error, site)),
        };
        let (mut given, mut operands, mut rolls) = (Vec::new(), Vec::new(), Vec::new());
        match frame.program.match_arguments(arguments, &callee) {
            Err(error) => return Ok(self.fail(error, site)),
            Ok(matched) => {
                for (parameter, argument) in matched {
                    if parameter.passing == Passing::Roll {
                        rolls.push((parameter.slot, Rc::new((frame.clone(), argument))));
                    } else {
                        given.push(parameter.slot);
                        operands.push(self.node(frame, argument)?);
                    }
                }
            }
        }
        let call =
            (Arc::as_ptr(&callee), operands.iter().map(|&operand| self.plan.as_constant(operand)).collect());
        let is_inlined = match self.survey.is_recursive(&callee) {
            false => self.plan.len() < MOST_NODES || !rolls.is_empty(),
            // Inlining a recursion, like unrolling a loop, lets a pool that is counted or rerolled stay lazy. It stops
            // when the constant arguments repeat, and for good once any call has become a function.
            true => {
                self.functions.is_empty()
                    && self.plan.len() < MOST_NODES
                    && self.inlining.len() < MOST_UNROLLED
                    && !self.inlining.contains(&call)
                    && !callee
                        .descendants(callee.root)
                        .into_iter()
                        .any(|id| matches!(callee[id], Node::Choice(_)))
                    && (has_varying_reading(&callee, callee.root)
                        || modifies_named_list(&callee, callee.root))
            }
        };
        if is_inlined {
            let inner = Frame { rolls, ..self.frame(&callee, levels) };
            self.inlining.push(call);
            let inlined = self.run(&inner, &given, operands);
            self.inlining.pop();
            return inlined;
        }
        let closures = rolls
            .iter()
            .map(|(slot, roll)| Some((*slot, self.closure(&roll.0, roll.1)?)))
            .collect::<Option<_>>();
        let Some(closures): Option<Vec<_>> = closures.filter(|_| self.functions.len() < MOST_FUNCTIONS)
        else {
            let error = Error::new(
                Code::NoOdds,
                "a procedure that calls itself has odds only for a `roll` argument that stays the same",
            );
            return Err(self
                .plan
                .blame(site, error.with_help("pass the numbers that vary as arguments of their own")));
        };
        // A stack that nothing reads is not passed, since updating it would keep a last call from becoming a loop.
        let needs_stack =
            !self.stack.is_empty() && (!closures.is_empty() || self.survey.reads_stack(&callee));
        let stack = if needs_stack { self.stack.clone() } else { Vec::new() };
        let signature =
            Signature { program: callee, given, closures, boosts: self.boosts, stack: stack.len() };
        let function = self.functions.iter().position(|known| *known == signature).unwrap_or_else(|| {
            self.functions.push(signature);
            self.functions.len() - 1
        });
        operands.extend(stack.into_iter().map(|variable| self.get(variable, site)));
        self.forget_globals();
        Ok(self.plan.add(Op::Call { function, levels }, &operands, site))
    }

    /// The argument of a `roll` parameter with the values that it reads, if they are constants.
    fn closure(&self, frame: &Frame, root: NodeId) -> Option<Arc<Closure>> {
        let program = &frame.program;
        let mut closures = program.closures().to_vec();
        for (slot, roll) in &frame.rolls {
            closures.push((*slot, self.closure(&roll.0, roll.1)?));
        }
        if let Node::Local(slot) = program[root]
            && let Some((_, passed_on)) = closures.iter().find(|(bound, _)| *bound == slot)
        {
            return Some(passed_on.clone());
        }
        let mut locals = vec![None; frame.slots.len()];
        for slot in program.slots_read(root).into_iter().filter(|slot| program.slots[slot.index()].is_some())
        {
            let Known::Constant(atom) = self.known[frame.slots[slot.index()].0] else { return None };
            locals[slot.index()] = self.atoms.value(atom).ok();
        }
        Some(Arc::new(Closure { program: Arc::new(program.with_closures(closures)), root, locals }))
    }

    /// A fresh roll of a `roll` parameter, if the slot is one.
    pub(super) fn roll_parameter(&mut self, frame: &Frame, slot: Slot, site: Site) -> Result<Option<Id>> {
        if let Some((_, roll)) = frame.rolls.iter().find(|(bound, _)| *bound == slot) {
            return self.node(&roll.0, roll.1).map(Some);
        }
        let Some((_, closure)) = frame.program.closures().iter().find(|(bound, _)| *bound == slot) else {
            let default = frame.program.roll_parameter(slot).and_then(|parameter| parameter.default);
            return default.map(|default| self.node(frame, default)).transpose();
        };
        let caller = self.frame(&closure.program, frame.levels);
        let mut statements =
            self.bind(caller.slots.iter().copied().zip(closure.locals.iter().cloned()), site);
        statements.push(self.node(&caller, closure.root)?);
        Ok(Some(self.plan.sequence(&statements, site)))
    }

    /// A run of a program, where the parameters `given` have the values of `arguments`.
    fn run(&mut self, frame: &Frame, given: &[Slot], arguments: Vec<Id>) -> Result<Id> {
        let (program, site) = (&frame.program, frame.site(frame.program.root));
        let bindings =
            given.iter().zip(arguments).map(|(slot, value)| self.set(frame.slots[slot.index()], value, site));
        let mut statements: Vec<_> = bindings.collect();
        for (slot, &variable) in frame.slots.iter().enumerate() {
            if program.slots[slot].is_some() && given.iter().all(|given| given.index() != slot) {
                statements.push(self.set_constant(variable, Atom::UNSET, site));
            }
        }
        for parameter in
            program.parameters.iter().filter(|it| it.passing != Passing::Roll && !given.contains(&it.slot))
        {
            if let Some(default) = parameter.default {
                let value = self.node(frame, default)?;
                statements.push(self.set(frame.slots[parameter.slot.index()], value, site));
            }
        }
        statements.push(self.node(frame, program.root)?);
        Ok(self.plan.sequence(&statements, site))
    }

    /// Its parameters are the given arguments, then the variables of the stack.
    pub(super) fn function(
        &mut self,
        Signature { program, given, closures, boosts, stack }: &Signature,
    ) -> Result<Function> {
        self.known.fill(Known::Nothing);
        self.boosts = *boosts;

        let frame = self.frame(&Arc::new(program.with_closures(closures.clone())), 0);
        let mut parameters: Vec<_> = given.iter().map(|_| self.variable()).collect();
        let arguments =
            parameters.iter().map(|&parameter| self.plan.get(parameter, frame.site(program.root))).collect();
        self.stack = (0..*stack).map(|_| self.variable()).collect();
        parameters.extend(&self.stack);
        let body = self.run(&frame, given, arguments)?;
        Ok(Function { parameters, body, recursive_body: body, yields_truth: false })
    }
}

impl Plan {
    /// While linking, a call is taken to use every global that any called program does. Most of those programs
    /// have been inlined by the end, and only the functions' own uses count.
    pub(super) fn narrow_globals(&mut self) {
        if self.globals.is_empty() {
            return;
        }
        let (mut used, mut written) = (Vec::new(), Vec::new());
        for id in self.below(&Vec::from_iter(self.functions.iter().map(|function| function.body))) {
            match self[id].op {
                Op::Get(variable) => used.push(variable),
                Op::Set(variable) | Op::Split(variable, ..) => written.push(variable),
                _ => {}
            }
        }
        self.globals.retain(|global| used.contains(global) || written.contains(global));
        self.written_globals.retain(|global| written.contains(global));
        self.rewrite(&mut |plan, id| matches!(plan[id].op, Op::Call { .. }));
    }
}
