//! The stack of results as variables.
//!
//! Each level that a program can reach has two: its result, and the topmost list from there down.
//! If there is no telling how deep it reaches, one variable holds the whole stack.

use super::{Known, Linker};
use crate::error::Result;
use crate::ir::{StackOp, rules};
use crate::odds::atom::{Atom, StackFunction};
use crate::odds::plan::{Id, ListReading, Op, Site, Variable};
use crate::value::Value;

impl Linker<'_, '_> {
    /// The statements that set up the stack as it stands.
    pub(super) fn start_stack(&mut self, results: &[Value], site: Site) -> Vec<Id> {
        let atoms = match self.survey.stack_levels() {
            Some(levels) => (0..levels)
                .map(|level| &results[..results.len().saturating_sub(level)])
                .flat_map(|left| [left.last(), left.iter().rfind(|result| matches!(result, Value::List(_)))])
                .map(|result| result.map_or(Atom::UNSET, |result| self.atoms.intern(result)))
                .collect(),
            None => {
                let results: Vec<_> = results.iter().map(|result| self.atoms.intern(result)).collect();
                vec![self.atoms.stack(&results)]
            }
        };
        self.stack = atoms.iter().map(|_| self.variable()).collect();
        self.stack
            .clone()
            .into_iter()
            .zip(atoms)
            .map(|(variable, atom)| self.set_constant(variable, atom, site))
            .collect()
    }

    /// Links something that works on a copy of the stack.
    pub(super) fn with_own_stack(
        &mut self,
        site: Site,
        link: impl FnOnce(&mut Self) -> Result<Id>,
    ) -> Result<Id> {
        let own: Vec<_> = (0..self.stack.len()).map(|_| self.variable()).collect();
        let outer = std::mem::replace(&mut self.stack, own.clone());
        let mut statements: Vec<_> =
            outer.iter().zip(&own).map(|(&from, &to)| self.copy_variable(from, to, site)).collect();
        let inner = link(self)?;
        self.stack = outer;
        if !own.iter().any(|variable| self.plan[inner].touches.contains(variable)) {
            return Ok(inner);
        }
        statements.push(inner);
        Ok(self.plan.sequence(&statements, site))
    }

    pub(super) fn push(&mut self, value: Id, site: Site) -> Id {
        match *self.stack {
            [] => value,
            [top, top_list] => self.push_on_top(value, self.yields_list(value), top, top_list, site),
            [top, top_list, ..] => {
                let (result, stack) = (self.variable(), self.stack.clone());
                let mut statements = vec![self.set(result, value, site)];
                let moves = stack.iter().zip(&stack[2..]).rev();
                statements.extend(moves.map(|(&from, &to)| self.copy_variable(from, to, site)));
                let result = self.get(result, site);
                statements.push(self.push_on_top(result, self.yields_list(value), top, top_list, site));
                self.plan.sequence(&statements, site)
            }
            [stack] => {
                let result = self.variable();
                let bound = self.set(result, value, site);
                let operands = [self.get(stack, site), self.get(result, site)];
                let pushed = self.plan.add(Op::Stack(StackFunction::Pushed), &operands, site);
                let statements = [bound, self.set(stack, pushed, site), self.get(result, site)];
                self.plan.sequence(&statements, site)
            }
        }
    }

    fn push_on_top(
        &mut self,
        value: Id,
        is_list: Option<bool>,
        top: Variable,
        top_list: Variable,
        site: Site,
    ) -> Id {
        match is_list {
            Some(false) => self.set(top, value, site),
            Some(true) => {
                let list = self.set(top_list, value, site);
                self.set(top, list, site)
            }
            None => {
                let bound = self.set(top, value, site);
                let (tested, list) = (self.plan.get(top, site), self.plan.get(top, site));
                let branch = [
                    self.plan.add(Op::IsList, &[tested], site),
                    self.plan.add(Op::Set(top_list), &[list], site),
                    self.plan.constant(Atom::ZERO, site),
                ];
                self.forget(top_list);
                let statements = [bound, self.plan.add(Op::If, &branch, site), self.plan.get(top, site)];
                self.plan.sequence(&statements, site)
            }
        }
    }

    /// Whether a node yields a list, if that is plain to see.
    pub(super) fn yields_list(&self, id: Id) -> Option<bool> {
        let id = self.plan.path_to_result(id).last()?;
        match &self.plan[id].op {
            Op::Constant(atom) => Some(self.atoms.is_list(*atom)),
            Op::Get(_) => matches!(self.known_results.get(&id), Some(Known::List(_))).then_some(true),
            Op::Unary(_)
            | Op::Chain(_)
            | Op::Loop(_)
            | Op::Record(_)
            | Op::Field(_)
            | Op::Statistic(_)
            | Op::Read(_) => Some(false),
            op => (op.is_pool()
                || matches!(
                    op,
                    Op::View(_)
                        | Op::Entries(_)
                        | Op::For(_)
                        | Op::Replace
                        | Op::Split(_, ListReading::Deal, _)
                ))
            .then_some(true),
        }
    }

    pub(super) fn stack_operation(&mut self, operation: StackOp, site: Site) -> Result<Id> {
        let [top, top_list, ..] = *self.stack else {
            return Ok(self.on_whole_stack(operation, self.stack[0], site));
        };
        let statements = match operation {
            StackOp::Top => return self.top(top, site),
            StackOp::TopList => return self.get_or(top_list, site, |linker| linker.top(top, site)),
            StackOp::Pop => {
                let (result, popping) = self.pop(site)?;
                vec![popping, self.get(result, site)]
            }
            StackOp::Swap => {
                let popped = [self.pop(site)?, self.pop(site)?];
                let pushes = popped.map(|(result, _)| {
                    let result = self.get(result, site);
                    self.push(result, site)
                });
                [popped.map(|(_, popping)| popping), pushes].concat()
            }
            StackOp::Clear => {
                let mut statements = self.bind(self.stack.clone().into_iter().map(|it| (it, None)), site);
                statements.push(self.plan.constant(Atom::ZERO, site));
                statements
            }
        };
        Ok(self.plan.sequence(&statements, site))
    }

    fn top(&mut self, top: Variable, site: Site) -> Result<Id> {
        self.get_or(top, site, |linker| Ok(linker.fail(rules::empty_stack(), site)))
    }

    /// A new variable, and the statement that moves the top result into it and each level up.
    fn pop(&mut self, site: Site) -> Result<(Variable, Id)> {
        let (result, stack) = (self.variable(), self.stack.clone());
        let top = self.top(stack[0], site)?;
        let mut statements = vec![self.set(result, top, site)];
        statements
            .extend(stack[2..].iter().zip(&stack).map(|(&from, &to)| self.copy_variable(from, to, site)));
        Ok((result, self.plan.sequence(&statements, site)))
    }

    fn on_whole_stack(&mut self, operation: StackOp, stack: Variable, site: Site) -> Id {
        let apply = |linker: &mut Self, function| {
            let operand = linker.get(stack, site);
            linker.plan.add(Op::Stack(function), &[operand], site)
        };
        let change = |linker: &mut Self, function| {
            let changed = apply(linker, function);
            linker.set(stack, changed, site)
        };
        let statements = match operation {
            StackOp::Top => return apply(self, StackFunction::Top),
            StackOp::TopList => return apply(self, StackFunction::TopList),
            StackOp::Pop => {
                let result = self.variable();
                let top = apply(self, StackFunction::Top);
                vec![self.set(result, top, site), change(self, StackFunction::Popped), self.get(result, site)]
            }
            StackOp::Swap => vec![change(self, StackFunction::Swapped), apply(self, StackFunction::Top)],
            StackOp::Clear => {
                let empty = self.atoms.stack(&[]);
                vec![self.set_constant(stack, empty, site), self.plan.constant(Atom::ZERO, site)]
            }
        };
        self.plan.sequence(&statements, site)
    }
}
