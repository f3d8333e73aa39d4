//! Turns a question into a plan, inlining calls and folding constants on the way.

mod boost;
mod branches;
mod breaks;
mod call;
mod loops;
mod pool;
mod record;
mod stack;
mod variables;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::call::Signature;
use self::variables::Known;
use super::survey::Survey;
use super::{Id, ListReading, MOST_NODES, Op, Plan, Site, Variable, Variables};
use crate::error::{Error, Result};
use crate::ir::{Boosts, Global, Names, Node, NodeId, Pool, Program, Slot, Targets};
use crate::limits;
use crate::name::Name;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::meter::Meter;
use crate::odds::query::{Demand, Query, QueryId, Reader};
use crate::odds::{Goal, Question};
use crate::pool::Measure;
use crate::value::{BinaryOp, UnaryOp};

/// One run of one program.
#[derive(Clone)]
struct Frame {
    program: Arc<Program>,
    source: usize,
    slots: Vec<Variable>,
    /// How many inlined calls lead here.
    levels: usize,
    /// The argument of each `roll` parameter of an inlined call, in the frame of its caller.
    rolls: Vec<(Slot, Rc<(Frame, NodeId)>)>,
}

impl Frame {
    fn site(&self, id: NodeId) -> Site {
        Site { source: self.source, span: self.program.span(id) }
    }
}

/// What becomes of a loop of a known length that may change a named list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Loops {
    Kept,
    /// It is unrolled, unless its passes each draw one card and can go through a hand instead.
    OverHands,
    Unrolled,
}

struct Linker<'a, 'm> {
    plan: Plan,
    atoms: &'a mut Atoms,
    survey: &'a Survey,
    loops: Loops,
    /// The variables that stand for the stack here.
    stack: Vec<Variable>,
    names: &'a mut dyn Names,
    meter: &'a mut Meter<'m>,
    known: Vec<Known>,
    /// How many times each variable has been assigned so far.
    changes: Vec<usize>,
    /// Single draws that a loop has taken together, each with the variable that holds its card.
    dealt: Vec<(*const Node, Variable)>,
    globals: FxHashMap<Name, Variable>,
    /// The nodes that are sure to yield a list, or a record whose fields are variables.
    known_results: FxHashMap<Id, Known>,
    functions: Vec<Signature>,
    /// The calls being inlined, each with those of its arguments that are constants.
    inlining: Vec<(*const Program, Vec<Option<Atom>>)>,
    /// A node of the question whose odds are known, and what stands for it.
    solved: Option<(NodeId, Op)>,
    boosts: Boosts,
    /// What the dice terms met under the innermost boost may be.
    boosted: Targets,
    /// The terms that were linked under a boost, by address.
    boosted_terms: FxHashSet<*const Pool>,
    depth: usize,
}

pub(super) fn link(
    question: &Question<'_>,
    survey: &Survey,
    loops: Loops,
    names: &mut dyn Names,
    atoms: &mut Atoms,
    meter: &mut Meter<'_>,
) -> Result<Plan> {
    let is_used_in_calls = |&global: &usize| {
        survey.used_in_calls.contains(&Global::Variable(survey.written_globals[global].clone()))
    };
    let globals: Variables =
        (0..survey.written_globals.len()).filter(is_used_in_calls).map(Variable).collect();
    let plan = Plan {
        nodes: Vec::with_capacity(32),
        sources: Vec::new(),
        names: Vec::new(),
        written_globals: globals.clone(),
        globals,
        tied_lists: Variables::new(),
        assembled: Vec::new(),
        pass_results: Variables::new(),
        functions: Vec::new(),
        variables: 0,
        unknowns: Vec::new(),
        has_choice: false,
        has_kept_rounds: false,
        spared_deals: 0,
        root: Id(0),
        wanted: if matches!(question.goal, Goal::Lists) { Demand::Ordered } else { Demand::Total },
        limits: question.limits,
    };
    let (stack, known, globals, functions, inlining, boosts, boosted, boosted_terms) = Default::default();
    let mut linker = Linker {
        plan,
        atoms,
        survey,
        loops,
        stack,
        names,
        meter,
        known,
        changes: Vec::new(),
        dealt: Vec::new(),
        solved: None,
        globals,
        known_results: FxHashMap::default(),
        functions,
        inlining,
        boosts,
        boosted,
        boosted_terms,
        depth: 0,
    };
    linker.plan.root = linker.question(question)?;
    while let Some(signature) = linker.functions.get(linker.plan.functions.len()).cloned() {
        let function = linker.function(&signature)?;
        linker.plan.functions.push(function);
    }
    linker.plan.narrow_globals();
    Ok(linker.plan)
}

impl Linker<'_, '_> {
    fn question(&mut self, question: &Question<'_>) -> Result<Id> {
        let mut bindings = Vec::new();
        for name in &self.survey.written_globals {
            let variable = self.variable();
            self.globals.insert(name.clone(), variable);
            self.plan.names.push((variable, name.clone()));
            bindings.push((variable, self.names.find(&Global::Variable(name.clone()))));
        }
        let frame = self.frame(question.program, 0);
        let locals = question.locals.iter().cloned().chain(std::iter::repeat(None));
        if let Goal::Means(unknowns, boosts) = question.goal {
            self.boosts = boosts;
            self.plan.unknowns = unknowns.iter().map(|slot| frame.slots[slot.index()]).collect();
            self.plan.unknowns.clone().into_iter().for_each(|unknown| self.assume(unknown, Known::Bound));
            self.plan.has_choice = true;
        }
        bindings.extend(
            frame
                .slots
                .iter()
                .copied()
                .zip(locals)
                .filter(|(variable, _)| !self.plan.unknowns.contains(variable)),
        );

        let site = frame.site(question.root);
        let mut statements = self.start_stack(question.stack, site);
        statements.append(&mut self.bind(bindings.into_iter(), site));
        if let Goal::TotalsFrom(node, odds) = question.goal {
            let values = odds.outcomes.iter().map(|outcome| self.atoms.intern(&outcome.value)).collect();
            self.solved = Some((node, Op::Solved(Rc::new((values, odds.clone())))));
        }
        let mut root = self.node(&frame, question.root)?;
        if let Goal::Statistic(statistic, percent) = question.goal {
            let percent = percent.map(|percent| self.plan.constant(self.atoms.intern(&percent.into()), site));
            root = self.plan.add(Op::Statistic(statistic), &[&[root], percent.as_slice()].concat(), site);
        }
        statements.push(root);
        Ok(self.plan.sequence(&statements, site))
    }

    fn nodes(&mut self, frame: &Frame, ids: &[NodeId]) -> Result<Vec<Id>> {
        ids.iter().map(|&id| self.node(frame, id)).collect()
    }

    fn node(&mut self, frame: &Frame, id: NodeId) -> Result<Id> {
        self.meter.spend(4)?;
        self.depth += 1;
        let linked = limits::with_stack(self.depth, || self.translate(frame, id));
        self.depth -= 1;
        linked
    }

    fn translate(&mut self, frame: &Frame, id: NodeId) -> Result<Id> {
        let site = frame.site(id);
        if let Some((_, solved)) = self.solved.take_if(|(node, _)| *node == id && frame.levels == 0) {
            return Ok(self.plan.add(solved, &[], site));
        }
        Ok(match &frame.program[id] {
            Node::Constant(value) => self.plan.constant(self.atoms.intern(value), site),
            Node::Unary(operator, operand) => self.unary(frame, *operator, *operand, site)?,
            Node::Measure(Measure::Sum, operand) => self.unary(frame, UnaryOp::Total, *operand, site)?,
            Node::Chain(first, rest) => self.chain(frame, *first, rest, site)?,
            Node::Logic { stops_at, operands } => self.logic(frame, *stops_at, operands, site)?,
            Node::Pool(pool) => self.pool(frame, pool, site)?,
            Node::Measure(measure, operand) => {
                let list = self.node(frame, *operand)?;
                let query = self.atoms.query_id(Query::of(Reader::Measure(*measure)));
                self.answer(query, list, site)
            }
            Node::Element(list, position) => {
                let operands = self.nodes(frame, &[*list, *position])?;
                self.read(ListReading::Element, &operands, site)
            }
            Node::Record(fields) => self.record(frame, fields, site)?,
            Node::Field(record, name) => {
                let record = self.total(frame, *record)?;
                self.field(record, name, site)
            }
            Node::Local(slot) => self.local(frame, *slot, site)?,
            Node::Global(global) => self.global(frame, global, site)?,
            Node::Update(name, operator, amount) => self.update(frame, name, *operator, *amount, site)?,
            node @ Node::Deal(..)
                if let Some(&(_, card)) = self.dealt.iter().find(|(draw, _)| std::ptr::eq(*draw, node)) =>
            {
                let card = self.get(card, site);
                self.plan.add(Op::Totals, &[card], site)
            }
            Node::Deal(name, count) => self.deal(frame, name, *count, site)?,
            Node::SetLocal(slot, value) => {
                let value = self.node(frame, *value)?;
                self.set(frame.slots[slot.index()], value, site)
            }
            Node::SetGlobal(name, lifetime, value) => {
                let value = self.node(frame, *value)?;
                self.save(name, *lifetime, value, site)
            }
            // Nothing can read what a program's last call leaves on the stack.
            Node::Push(call) if frame.program.is_last_call(*call) => self.node(frame, *call)?,
            Node::Push(value) => {
                let value = self.node(frame, *value)?;
                self.push(value, site)
            }
            Node::Stack(operation) => self.stack_operation(*operation, site)?,
            Node::Sequence(statements) => {
                let (earlier, last) = statements.split_at(statements.len().saturating_sub(1));
                let earlier = earlier.iter().map(|&statement| self.statement(frame, statement));
                let mut statements = earlier.collect::<Result<Vec<_>>>()?;
                statements.append(&mut self.nodes(frame, last)?);
                self.plan.sequence(&statements, site)
            }
            Node::If { branches, otherwise } => self.branches(frame, branches, *otherwise, site)?,
            Node::Case { subject, lookup, arms } => self.case(frame, *subject, lookup, arms, site)?,
            Node::Loop { condition, body, starts_with } => {
                self.looping(frame, id, *condition, *body, *starts_with)?
            }
            Node::Repeat { count, body } => self.repeat(frame, *count, *body, site)?,
            Node::For(each) => self.for_each(frame, each, site)?,
            Node::Attempt(body) => {
                let body = self.node(frame, *body)?;
                self.plan.add(Op::Attempt, &[body], site)
            }
            Node::Given(condition) => {
                let branch = [
                    self.node(frame, *condition)?,
                    self.plan.constant(Atom::ZERO, site),
                    self.plan.add(Op::Reject, &[], site),
                ];
                self.plan.add(Op::If, &branch, site)
            }
            Node::Choice(choice) => self.choice(frame, choice, site)?,
            Node::Replace { list, position, value } => {
                let operands =
                    [self.node(frame, *list)?, self.total(frame, *position)?, self.total(frame, *value)?];
                // The list stays a variable, though its value is known, so that it can be taken apart.
                if let Some(variable) = self.variable_read_by(frame, *list)
                    && self.plan.as_constant(operands[0]).map(Known::Constant) == Some(self.known[variable.0])
                    && self.plan.as_constant(operands[1]).is_none()
                {
                    self.plan.make_leaf(operands[0], Op::Get(variable));
                    self.plan.derive_effects(operands[0]);
                }
                self.folded(Op::Replace, &operands, site)
            }
            Node::Statistic(statistic, operand, percent) => {
                let mut statements = Vec::new();
                let percent = percent.map(|percent| self.total(frame, percent)).transpose()?;
                let percent = percent.map(|percent| self.made_pure(percent, &mut statements));
                let known = self.known.clone();
                let boosts = std::mem::take(&mut self.boosts);
                let boosted = self.boosted;
                let operand = self.with_own_stack(site, |linker| linker.node(frame, *operand))?;
                self.restore(&known);
                (self.boosts, self.boosted) = (boosts, boosted);
                statements.push(self.plan.add(
                    Op::Statistic(*statistic),
                    &[&[operand], percent.as_slice()].concat(),
                    site,
                ));
                self.plan.sequence(&statements, site)
            }
            Node::Boosted(boost, body) => self.boosted(frame, *boost, *body, site)?,
            Node::Call(_, arguments) => {
                self.with_own_stack(site, |linker| linker.call(frame, id, arguments))?
            }
            Node::Operand(operand) => self.with_own_stack(site, |linker| linker.node(frame, *operand))?,
            Node::Fail(error) => self.fail(error.clone(), site),
            Node::Print(print) => self.node(frame, print.value)?,
            Node::Body(operand) | Node::Display(operand) | Node::Marked(_, operand) => {
                self.node(frame, *operand)?
            }
            Node::Command(_) | Node::Inquiry(_) => self.plan.constant(Atom::ZERO, site),
            Node::Through(_, operand) => self.node(frame, *operand)?,
            Node::Annotated { plain: operand, .. } | Node::Named(_, operand) => self.node(frame, *operand)?,
        })
    }

    fn fail(&mut self, error: Error, site: Site) -> Id {
        self.plan.add(Op::Fail(error), &[], site)
    }

    fn constant_total(&mut self, id: Id) -> Option<Atom> {
        self.plan.as_constant(id).map(|atom| self.atoms.project(atom, &Demand::Total))
    }

    /// A node whose total is wanted. A constant list becomes its sum.
    fn total(&mut self, frame: &Frame, id: NodeId) -> Result<Id> {
        let node = self.node(frame, id)?;
        if let Some(total) = self.constant_total(node) {
            self.plan[node].op = Op::Constant(total);
        }
        Ok(node)
    }

    fn totals(&mut self, frame: &Frame, ids: &[NodeId]) -> Result<Vec<Id>> {
        ids.iter().map(|&id| self.total(frame, id)).collect()
    }

    /// The node for an operation, or its value if that is a constant.
    fn folded(&mut self, op: Op, operands: &[Id], site: Site) -> Id {
        let constants = self.plan.as_constants(operands).filter(|_| op.is_certain());
        match constants.and_then(|constants| op.apply(&constants, &Demand::Ordered, self.atoms).ok()) {
            Some(value) => self.plan.constant(value, site),
            None => self.plan.add(op, operands, site),
        }
    }

    fn unary(&mut self, frame: &Frame, operator: UnaryOp, operand: NodeId, site: Site) -> Result<Id> {
        let operand = self.total(frame, operand)?;
        if operator == UnaryOp::Total && matches!(self.plan[operand].op, Op::View(_)) {
            return Ok(self.answer(QueryId::SUM, operand, site));
        }
        Ok(self.folded(Op::Unary(operator), &[operand], site))
    }

    fn folded_chain(&mut self, left: Id, operator: BinaryOp, right: Id, site: Site) -> Id {
        let constants = self.constant_total(left).zip(self.constant_total(right));
        match constants.and_then(|(left, right)| self.atoms.binary(left, operator, right).ok()) {
            Some(value) => self.plan.constant(value, site),
            None => self.plan.binary(operator, &[left, right], site),
        }
    }

    fn chain(&mut self, frame: &Frame, first: NodeId, rest: &[(BinaryOp, NodeId)], site: Site) -> Result<Id> {
        let mut operands = vec![self.node(frame, first)?];
        let mut operators = Vec::new();
        let adds = |operator| matches!(operator, BinaryOp::Add | BinaryOp::Subtract);
        let sum_start = rest.iter().rposition(|&(operator, _)| !adds(operator)).map_or(0, |last| last + 1);
        for (index, &(operator, operand)) in rest.iter().enumerate() {
            // A product that starts a long sum becomes one of its terms, so that they can be reordered.
            if index == sum_start && !operators.is_empty() && rest.len() - index > 1 {
                operands = vec![self.plan.add(Op::Chain(std::mem::take(&mut operators)), &operands, site)];
            }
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
}
