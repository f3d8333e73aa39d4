//! Nodes that roll nothing, compiled to flat instructions, since each runs once for every state.
//!
//! An instruction leaves its result in the accumulator. Operands that wait for a later one are on a stack.

use std::ops::Range;

use super::atom::{Atom, Atoms};
use super::meter::Meter;
use super::plan::{Id, ListReading, Node, Op, Plan, Variable};
use super::query::{Demand, QueryId};
use crate::error::{Error, Result};
use crate::limits;
use crate::value::{BinaryOp, UnaryOp};

/// Each `Id` is the node that a result is projected for, or that a failure is blamed on.
#[derive(Clone, Copy)]
enum Instruction {
    Constant(Atom),
    Get(Variable, Id),
    Set(Variable, Id),
    /// The answer of a variable's list to a query.
    Answer(Variable, QueryId, Id),
    Push,
    Unary(UnaryOp, Id),
    /// The operator between the top of the stack and the accumulator.
    Binary(BinaryOp, Id),
    /// The operator between the accumulator and a constant.
    WithConstant(BinaryOp, Atom, Id),
    /// The operator between the accumulator and a variable's total.
    WithVariable(BinaryOp, Variable, Id),
    /// The operator between a variable's total and a constant.
    VariableWithConstant(Variable, BinaryOp, Atom, Id),
    /// The node's own operation, on operands from the stack.
    Apply(Id),
    /// Jumps forward over this many instructions.
    Skip(usize),
    /// The same, unless the accumulator is true.
    SkipUnless(usize, Id),
    /// Goes to one of the `Skip`s after it, of which there is one for each arm.
    Case(Id),
    /// A `given` has failed.
    Reject,
}

/// Why a node has no value.
pub(super) enum Failure {
    /// The rolls that come this way fail at this node.
    At(Id, Error),
    Rejected,
    /// The calculation is over.
    Halt(Error),
}

#[derive(Default)]
pub(super) struct Bytecode {
    instructions: Vec<Instruction>,
    /// For each node, where its instructions are. Empty until it is first run.
    places: Vec<Range<usize>>,
    stack: Vec<Atom>,
}

impl Bytecode {
    /// The value of a node that rolls nothing and has no lazy input. Its assignments change `variables`.
    pub(super) fn run(
        &mut self,
        id: Id,
        plan: &Plan,
        atoms: &mut Atoms,
        variables: &mut [Atom],
        meter: &mut Meter<'_>,
    ) -> Result<Atom, Failure> {
        if self.places.get(id.0).is_none_or(Range::is_empty) {
            self.compile(id, plan, atoms, meter).map_err(Failure::Halt)?;
        }
        let (instructions, stack) = (&self.instructions[self.places[id.0].clone()], &mut self.stack);
        stack.clear();
        let (mut value, mut next, mut skipped) = (Atom::ZERO, 0, 0);
        while let Some(instruction) = instructions.get(next) {
            next += 1;
            let skip = match *instruction {
                Instruction::Constant(atom) => {
                    value = atom;
                    continue;
                }
                Instruction::Get(variable, id) => {
                    value = projected(variables[variable.0], id, plan, atoms);
                    continue;
                }
                Instruction::Set(variable, id) => {
                    variables[variable.0] = value;
                    value = atoms.project(value, &plan[id].demand);
                    continue;
                }
                Instruction::Answer(variable, query, id) => {
                    let answer = atoms.answer(variables[variable.0], query);
                    value = charge(atoms.checked(answer), id, meter)?;
                    continue;
                }
                Instruction::Push => {
                    stack.push(value);
                    continue;
                }
                Instruction::Unary(operator, id) => {
                    value = match value.quick_unary(operator) {
                        Some(value) => value,
                        None => charge(atoms.unary(operator, value), id, meter)?,
                    };
                    continue;
                }
                Instruction::Binary(operator, id) => {
                    let left = stack.pop().unwrap_or(Atom::UNSET);
                    value = binary(left, operator, value, id, atoms, meter)?;
                    continue;
                }
                Instruction::WithConstant(operator, right, id) => {
                    value = binary(value, operator, right, id, atoms, meter)?;
                    continue;
                }
                Instruction::WithVariable(operator, variable, id) => {
                    let right = atoms.project(variables[variable.0], &Demand::Total);
                    value = binary(value, operator, right, id, atoms, meter)?;
                    continue;
                }
                Instruction::VariableWithConstant(variable, operator, right, id) => {
                    let left = atoms.project(variables[variable.0], &Demand::Total);
                    value = binary(left, operator, right, id, atoms, meter)?;
                    continue;
                }
                Instruction::Apply(id) => {
                    let first = stack.len() - plan[id].operands.len();
                    value = charge(apply(&plan[id], &stack[first..], atoms), id, meter)?;
                    stack.truncate(first);
                    continue;
                }
                Instruction::Reject => return Err(Failure::Rejected),
                Instruction::Skip(count) => count,
                Instruction::SkipUnless(count, id) => match atoms.is_true(value) {
                    Ok(true) => continue,
                    Ok(false) => count,
                    Err(error) => return Err(Failure::At(id, error)),
                },
                Instruction::Case(id) => {
                    plan[id].op.way(value, atoms).map_err(|error| Failure::At(plan[id].operands[0], error))?
                }
            };
            next += skip;
            skipped += skip;
        }
        meter.spend(1 + (next - skipped) as u64 / 4).map_err(Failure::Halt)?;
        Ok(value)
    }

    #[cold]
    fn compile(&mut self, id: Id, plan: &Plan, atoms: &mut Atoms, meter: &mut Meter<'_>) -> Result<()> {
        let start = self.instructions.len();
        Compiler { plan, atoms, instructions: &mut self.instructions }.node(id, 0);
        self.places.resize(plan.len(), 0..0);
        self.places[id.0] = start..self.instructions.len();
        meter.spend(self.places[id.0].len() as u64)?;
        meter.reserve(2 * size_of_val(&self.instructions[start..]))
    }
}

/// The atom without what the node `id` does not need of it.
#[inline]
fn projected(atom: Atom, id: Id, plan: &Plan, atoms: &mut Atoms) -> Atom {
    if atom.is_simple() { atom } else { atoms.project(atom, &plan[id].demand) }
}

#[inline(always)]
fn binary(
    left: Atom,
    operator: BinaryOp,
    right: Atom,
    id: Id,
    atoms: &mut Atoms,
    meter: &mut Meter<'_>,
) -> Result<Atom, Failure> {
    match left.quick_binary(operator, right) {
        Some(value) => Ok(value),
        None => general_binary(left, operator, right, id, atoms, meter),
    }
}

/// This and the other slow operations are kept out of line, so that running the quick ones needs few registers.
#[inline(never)]
fn general_binary(
    left: Atom,
    operator: BinaryOp,
    right: Atom,
    id: Id,
    atoms: &mut Atoms,
    meter: &mut Meter<'_>,
) -> Result<Atom, Failure> {
    charge(atoms.binary(left, operator, right), id, meter)
}

/// Counts the steps of an operation that may have made a large value, and blames `id` if it failed.
#[inline(never)]
fn charge(result: Result<Atom>, id: Id, meter: &mut Meter<'_>) -> Result<Atom, Failure> {
    meter.spend(2).map_err(Failure::Halt)?;
    result.map_err(|error| Failure::At(id, error))
}

/// A node's own operation, or the sum of its operands' answers if only that is wanted.
#[inline(never)]
fn apply(node: &Node, operands: &[Atom], atoms: &mut Atoms) -> Result<Atom> {
    let Some(query) = node.adds_up else { return node.op.apply(operands, &node.demand, atoms) };
    if node.demand == Demand::Nothing {
        return Ok(Atom::ZERO);
    }
    let sum = operands.iter().try_fold(Atom::ZERO, |sum, &list| {
        let answer = atoms.answer(list, query);
        atoms.binary(sum, BinaryOp::Add, answer)
    })?;
    Ok(if node.demand == Demand::Total { sum } else { atoms.summary(node.demand.queries(), &[sum]) })
}

struct Compiler<'a> {
    plan: &'a Plan,
    atoms: &'a mut Atoms,
    instructions: &'a mut Vec<Instruction>,
}

impl Compiler<'_> {
    fn node(&mut self, id: Id, depth: usize) {
        limits::with_stack(depth, || {
            let last = self.all_but_last(id, depth + 1);
            self.instructions.extend(last);
        });
    }

    /// Adds the instructions for a node's operands, and gives the one that finishes it, if it needs one.
    fn all_but_last(&mut self, id: Id, depth: usize) -> Option<Instruction> {
        let node = &self.plan[id];
        match &node.op {
            Op::Constant(atom) => {
                return Some(Instruction::Constant(self.atoms.project(*atom, &node.demand)));
            }
            Op::Get(_) if node.demand == Demand::Nothing => return Some(Instruction::Constant(Atom::ZERO)),
            Op::Get(variable) => return Some(Instruction::Get(*variable, id)),
            Op::Reject => return Some(Instruction::Reject),
            Op::Read(ListReading::Known(query)) if let Op::Get(variable) = self.plan[node.operands[0]].op => {
                return Some(Instruction::Answer(variable, *query, id));
            }
            Op::Set(variable) => {
                self.node(node.operands[0], depth);
                return Some(Instruction::Set(*variable, id));
            }
            Op::Unary(operator) => {
                self.node(node.operands[0], depth);
                return Some(Instruction::Unary(*operator, id));
            }
            Op::Sequence => node.operands.iter().for_each(|&statement| self.node(statement, depth)),
            Op::Chain(operators) => self.chain(id, operators, depth),
            Op::If => self.branches(node, depth),
            Op::Case(_) => self.case(id, depth),
            _ => {
                for &operand in &node.operands {
                    self.node(operand, depth);
                    self.instructions.push(Instruction::Push);
                }
                return Some(Instruction::Apply(id));
            }
        }
        None
    }

    fn chain(&mut self, id: Id, operators: &[BinaryOp], depth: usize) {
        let operands = &self.plan[id].operands;
        self.node(operands[0], depth);
        for (&operator, &operand) in operators.iter().zip(&operands[1..]) {
            if let Op::Constant(atom) = self.plan[operand].op {
                let atom = self.atoms.project(atom, &self.plan[operand].demand);
                match (self.instructions.last_mut(), &self.plan[operands[0]].op) {
                    (Some(last @ Instruction::Get(..)), &Op::Get(variable)) if operand == operands[1] => {
                        *last = Instruction::VariableWithConstant(variable, operator, atom, id)
                    }
                    _ => self.instructions.push(Instruction::WithConstant(operator, atom, id)),
                }
            } else if let (&Op::Get(variable), Demand::Total) =
                (&self.plan[operand].op, &self.plan[operand].demand)
            {
                self.instructions.push(Instruction::WithVariable(operator, variable, id));
            } else {
                self.instructions.push(Instruction::Push);
                self.node(operand, depth);
                self.instructions.push(Instruction::Binary(operator, id));
            }
        }
    }

    fn branches(&mut self, node: &Node, depth: usize) {
        self.node(node.operands[0], depth);
        let test = self.placeholder();
        self.node(node.operands[1], depth);
        let exit = self.placeholder();
        self.instructions[test] = Instruction::SkipUnless(exit - test, node.operands[0]);
        self.node(node.operands[2], depth);
        self.skip_to_here(exit);
    }

    fn case(&mut self, id: Id, depth: usize) {
        let operands = &self.plan[id].operands;
        self.node(operands[0], depth);
        self.instructions.push(Instruction::Case(id));
        let mut skips: Vec<_> = operands[1..].iter().map(|_| self.placeholder()).collect();
        for (skip, &arm) in skips.iter_mut().zip(&operands[1..]) {
            self.skip_to_here(*skip);
            self.node(arm, depth);
            *skip = self.placeholder();
        }
        skips.into_iter().for_each(|exit| self.skip_to_here(exit));
    }

    /// Keeps a place for a skip whose length is not yet known.
    fn placeholder(&mut self) -> usize {
        self.instructions.push(Instruction::Skip(0));
        self.instructions.len() - 1
    }

    fn skip_to_here(&mut self, place: usize) {
        self.instructions[place] = Instruction::Skip(self.instructions.len() - place - 1);
    }
}
