//! A program as the odds see it: calls inlined, names and the stack turned into variables, and
//! each node marked with what is wanted of it.

mod forward;
mod link;

mod liveness;
mod spill;
mod stage;
mod survey;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;

pub(super) use liveness::Live;
pub(super) use stage::{Drift, Stage};

use super::Question;
use super::atom::{Atom, Atoms, StackFunction};
use super::meter::Meter;
use super::query::{Demand, QueryId, Step};
use crate::error::{Error, Result};
use crate::ir::{Explosion, LoopStart, Names};
use crate::limits::Limits;
use crate::source::{Source, Span};
use crate::value::{BinaryOp, Comparison, End, Selection, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Id(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variable(pub(super) usize);

/// Sorted, and without repeats.
pub(super) type Variables = SmallVec<[Variable; 2]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Site {
    source: usize,
    span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    Constant(Atom),
    Fail(Error),
    Get(Variable),
    Set(Variable),
    Unary(UnaryOp),
    /// One operator for each operand after the first.
    Chain(Vec<BinaryOp>),
    IsList,
    IsUnset,
    /// Its operand, if that may be a number of repeats.
    RepeatCount,
    Stack(StackFunction),

    /// Operands: the count, then what the faces are made from.
    Dice(Sides, i64),
    Totals,
    Elements,
    /// Operands: the count and the body.
    Repeat,
    /// Operands: the list, then the modifier's own.
    Modify(Change),
    /// A step on a list that is already rolled, which passes demands on instead of needing it whole.
    View(Step),
    Read(QueryId),
    /// A count with targets that vary. Operands: the list, then a target for each test.
    Tally {
        success: Option<Comparison>,
        failure: Option<Comparison>,
    },

    Sequence,
    /// Operands: pairs of a condition and a body, then the body for when none holds.
    If,
    /// Operands: the condition, then the stages of the body.
    Loop(Box<Loop>),
    /// `levels` counts this call and the inlined ones round it.
    Call {
        function: usize,
        levels: usize,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Sides {
    Numbered,
    FromZero,
    Fate,
    Custom,
}

/// An [`ir::Modifier`](crate::ir::Modifier) without its operands.
#[derive(Clone, Debug)]
pub(super) enum Change {
    Select(Selection),
    Sort(End),
    Explode(Explosion, Option<Comparison>),
    Reroll(Comparison),
    RerollUntilClear(Vec<Comparison>),
    RerollInPlace(Comparison),
    Clamp(End),
    Unique,
    /// Changes nothing, but its operands may fail.
    Mark,
}

#[derive(Clone, Debug)]
pub(super) struct Loop {
    pub(super) starts_with: LoopStart,
    /// What is live before each operand.
    pub(super) live_before: Vec<Live>,
    pub(super) stages: Vec<Stage>,
    pub(super) drifts: Vec<Drift>,
}

impl Op {
    fn looping(starts_with: LoopStart) -> Self {
        Self::Loop(Box::new(Loop {
            starts_with,
            live_before: Vec::new(),
            stages: Vec::new(),
            drifts: Vec::new(),
        }))
    }

    /// Whether it yields a list that can be read without listing the ways its dice may fall.
    pub(super) fn is_pool(&self) -> bool {
        matches!(self, Self::Dice(..) | Self::Totals | Self::Elements | Self::Repeat | Self::Modify(_))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) op: Op,
    pub(super) operands: SmallVec<[Id; 2]>,
    pub(super) site: Site,
    /// It rolls nothing and binds nothing.
    pub(super) is_pure: bool,
    pub(super) has_call: bool,
    pub(super) writes: Variables,
    /// What it reads or writes.
    pub(super) touches: Variables,

    pub(super) demand: Demand,
    /// The variables that its table depends on.
    pub(super) inputs: Variables,
    /// The variables that it may write and that are read later. Only those of `Set`, `Sequence`,
    /// `If`, `Loop` and `Call` can be other than empty.
    pub(super) outputs: Live,
    /// For a statement: what its sequence has written up to here, and is read later.
    pub(super) carried: Live,
    /// For `Elements`: the one query that is wanted, if the operands' answers just add up.
    pub(super) adds_up: Option<QueryId>,
    /// For `Get`: nothing reads this value of the variable afterwards.
    is_last_use: bool,
}

/// A program that is called rather than inlined.
#[derive(Clone, Debug)]
pub(super) struct Function {
    pub(super) parameters: Vec<Variable>,
    pub(super) body: Id,
}

pub(super) struct Plan {
    nodes: Vec<Node>,
    sources: Vec<Arc<Source>>,
    /// The globals that functions may read or write.
    shared: Variables,
    pub(super) functions: Vec<Function>,
    pub(super) variables: usize,
    pub(super) root: Id,
    pub(super) limits: Limits,
}

impl Plan {
    pub(super) fn new(
        question: &Question<'_>,
        names: &mut dyn Names,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let survey = survey::Survey::take(question, names, meter)?;
        let mut plan = link::link(question, &survey, names, atoms, meter)?;
        liveness::analyse(&mut plan, atoms, meter)?;
        if plan.forward_pools() {
            liveness::analyse(&mut plan, atoms, meter)?;
        }
        if plan.split_loops() {
            liveness::analyse(&mut plan, atoms, meter)?;
        }
        plan.describe_loops();
        Ok(plan)
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn blame(&self, site: Site, error: Error) -> Error {
        error.at(&self.sources[site.source], site.span)
    }

    pub(super) fn as_loop(&self, id: Id) -> Option<&Loop> {
        match &self[id].op {
            Op::Loop(details) => Some(details),
            _ => None,
        }
    }

    fn variable(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    fn add(&mut self, op: Op, operands: &[Id], site: Site) -> Id {
        let is_call = matches!(op, Op::Call { .. });
        let mut writes = match op {
            Op::Set(variable) => Variables::from_slice(&[variable]),
            Op::Call { .. } => self.shared.clone(),
            _ => Variables::new(),
        };
        let mut touches =
            if let Op::Get(variable) = op { Variables::from_slice(&[variable]) } else { writes.clone() };
        let mut is_pure = !(op.is_pool()
            || matches!(op, Op::Set(_) | Op::Tally { .. } | Op::Sequence | Op::Loop(_) | Op::Call { .. }));
        let mut has_call = is_call;
        for &operand in operands {
            let operand = &self[operand];
            writes.extend_from_slice(&operand.writes);
            touches.extend_from_slice(&operand.touches);
            is_pure &= operand.is_pure;
            has_call |= operand.has_call;
        }
        for variables in [&mut writes, &mut touches] {
            variables.sort_unstable();
            variables.dedup();
        }
        self.nodes.push(Node {
            op,
            operands: operands.into(),
            site,
            is_pure,
            has_call,
            writes,
            touches,
            demand: Demand::Nothing,
            inputs: Variables::new(),
            outputs: Live::default(),
            carried: Live::default(),
            adds_up: None,
            is_last_use: false,
        });
        Id(self.nodes.len() - 1)
    }

    fn constant(&mut self, atom: Atom, site: Site) -> Id {
        self.add(Op::Constant(atom), &[], site)
    }

    fn get(&mut self, variable: Variable, site: Site) -> Id {
        self.add(Op::Get(variable), &[], site)
    }

    fn as_constant(&self, id: Id) -> Option<Atom> {
        match self[id].op {
            Op::Constant(atom) => Some(atom),
            _ => None,
        }
    }

    fn sequence(&mut self, statements: &[Id], site: Site) -> Id {
        match *statements {
            [] => self.constant(Atom::ZERO, site),
            [only] => only,
            _ => {
                let flat: Vec<_> = statements.iter().flat_map(|id| self.statements(id)).copied().collect();
                self.add(Op::Sequence, &flat, site)
            }
        }
    }

    /// The operands of a sequence; any other node as a sequence of one.
    fn statements<'a>(&'a self, id: &'a Id) -> &'a [Id] {
        if matches!(self[*id].op, Op::Sequence) { &self[*id].operands } else { std::slice::from_ref(id) }
    }

    /// For `x = x + a - b` or `x = a + x`: the variable, and the node that reads its old value.
    fn as_update(&self, id: Id) -> Option<(Variable, Id)> {
        let Op::Set(variable) = self[id].op else { return None };
        let sum = &self[self[id].operands[0]];
        let Op::Chain(operators) = &sum.op else { return None };
        if !operators.iter().all(|operator| matches!(operator, BinaryOp::Add | BinaryOp::Subtract)) {
            return None;
        }
        let mut terms = sum.operands.iter().zip([&BinaryOp::Add].into_iter().chain(operators));
        let is_old = |term: Id| matches!(self[term].op, Op::Get(read) if read == variable);
        terms.find(|&(&term, &sign)| sign == BinaryOp::Add && is_old(term)).map(|(&old, _)| (variable, old))
    }
}

impl Index<Id> for Plan {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

impl IndexMut<Id> for Plan {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.0]
    }
}
