//! A program as the odds see it: calls inlined, names and the stack turned into variables, and
//! each node marked with what is wanted of it.

mod accumulate;
mod apart;
mod cursor;
mod hands;
mod hiding;
mod hoist;
mod least;
mod link;
mod live;
mod liveness;
mod normal;
mod numeric;
mod op;
mod race;
mod reads;
mod regroup;
mod rename;
mod saturate;
mod sight;
mod singles;
mod slices;
mod spill;
mod split;
mod stage;
mod survey;
mod symmetry;
mod tail;
mod tied;
mod turns;
mod walk;
mod windows;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;

pub(super) use self::live::Live;
pub(super) use self::op::{Choice, For, ListReading, Loop, Op, in_turn};
pub(super) use self::race::{Action, Probe};
pub(super) use self::sight::{Eye, Sight};
pub(super) use self::stage::{LoopStage, MonotoneCounter};
use super::Question;
use super::atom::{Atom, Atoms};
use super::meter::Meter;
use super::query::{Demand, QueryId};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Names;
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::source::{Source, Span};
use crate::value::{BinaryOp, End, UnaryOp};

/// Once a plan has this many nodes, calls are no longer inlined, loops unrolled, nor lists taken apart.
const MOST_NODES: usize = 20_000;
/// The most variables that a refusal names.
const MOST_NAMES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Id(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Variable(pub(super) usize);

/// Sorted, and without repeats.
pub(super) type Variables = SmallVec<[Variable; 2]>;

/// The place in the source that a node came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Site {
    source: usize,
    span: Span,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) op: Op,
    pub(super) operands: SmallVec<[Id; 2]>,
    pub(super) site: Site,
    /// It rolls nothing, though it may assign.
    pub(super) is_certain: bool,
    pub(super) has_call: bool,
    pub(super) writes: Variables,
    /// What it reads or writes.
    pub(super) touches: Variables,
    pub(super) demand: Demand,
    /// What is live before it, of the variables that it touches. Its distribution depends on these alone.
    pub(super) inputs: Live,
    /// What is live after it, of the variables that it touches.
    pub(super) after: Live,
    /// The variables that it may write and that are read later. Only statements have any.
    pub(super) outputs: Live,
    /// The inputs that it reads more than once. They have to be rolled before it starts.
    pub(super) shared: Variables,
    /// For `Elements`: the one query that is wanted, if the operands' answers just add up.
    pub(super) adds_up: Option<QueryId>,
    /// For a statement that takes from a pool: a variable that it only adds to.
    pub(super) counter: Option<Variable>,
    /// For a split at a position or a face that only ever moves one way: the end that it moves away from, and how far
    /// ahead it is of the loop's other readings, as `$p[$n + 1]` is 1 ahead of `$p[$n]`.
    pub(super) moves_from: Option<(End, i64)>,
}

impl Node {
    /// It rolls nothing and assigns nothing.
    pub(super) fn is_pure(&self) -> bool {
        self.is_certain && self.writes.is_empty()
    }

    /// The inputs that are read again afterwards, as they are.
    pub(super) fn read_again(&self) -> impl Iterator<Item = Variable> {
        self.after.variables().filter(|variable| self.writes.binary_search(variable).is_err())
    }
}

/// A program that is called rather than inlined.
#[derive(Clone, Debug)]
pub(super) struct Function {
    pub(super) parameters: Vec<Variable>,
    pub(super) body: Id,
    /// The body as it was before its last calls became a loop. Choices take their means from this.
    pub(super) recursive_body: Id,
    pub(super) yields_truth: bool,
}

pub(super) struct Plan {
    nodes: Vec<Node>,
    sources: Vec<Arc<Source>>,
    /// What the program calls its variables.
    names: Vec<(Variable, Name)>,
    /// The globals that functions may read or write, and those of them that they may write.
    globals: Variables,
    written_globals: Variables,
    /// The lists that are built from values which other things depend on too.
    tied_lists: Variables,
    /// The nodes that put a record or a list together from the variables of its parts.
    assembled: Vec<Id>,
    pub(super) functions: Vec<Function>,
    pub(super) variables: usize,
    /// The variables that are given their values only when the plan is run.
    pub(super) unknowns: Vec<Variable>,
    pub(super) root: Id,
    /// What is wanted of the root.
    wanted: Demand,
    pub(super) limits: Limits,
    /// Whether the means of some options will be wanted.
    pub(super) has_choice: bool,
    /// Whether a loop of a known length was kept, though it could be unrolled.
    has_kept_rounds: bool,
}

/// A rewrite that needs liveness. It says whether that is now out of date.
type Rule = fn(&mut Plan, &mut Atoms, &mut Meter<'_>) -> Result<bool>;

const RULES: [Rule; 14] = [
    |plan, _, _| Ok(plan.rename_temporaries()),
    |plan, _, _| Ok(plan.find_tied_lists()),
    |plan, atoms, _| Ok(plan.drop_idle_statements() | plan.drop_unread_wholes() | plan.regroup_sums(atoms)),
    |plan, atoms, _| Ok(plan.merge_hands(atoms)),
    Plan::hoist_maps,
    |plan, atoms, _| Ok(plan.deal_as_slices(atoms) | plan.list_windows(atoms) | plan.view_slices()),
    |plan, atoms, _| Ok(plan.take_dice_apart(atoms)),
    |plan, atoms, _| Ok(plan.combine_readings(atoms)),
    |plan, atoms, _| Ok(plan.split_rerolls(atoms)),
    |plan, atoms, meter| plan.hoist(atoms, meter),
    Plan::split_pools,
    Plan::relabel_peers,
    |plan, atoms, _| Ok(plan.gather_additions(atoms)),
    |plan, _, _| Ok(plan.split_loops()),
];

impl Plan {
    pub(super) fn new(
        question: &Question<'_>,
        names: &mut dyn Names,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let survey = survey::Survey::take(question, names, meter)?;
        let mut plan = |keeps_rounds| {
            let linked = link::link(question, &survey, keeps_rounds, names, atoms, meter)?;
            linked.refined(atoms, meter)
        };
        // Only a loop relabels its faces, which is worth far more than unrolling where they play the same part.
        let looped = plan(true)?;
        let relabels = looped.nodes.iter().any(|node| matches!(node.op, Op::Relabel(..)));
        if looped.has_kept_rounds && !relabels { plan(false) } else { Ok(looped) }
    }

    /// Brings a plan that has just been linked to its normal form, and marks what is wanted of each node.
    fn refined(mut self, atoms: &mut Atoms, meter: &mut Meter<'_>) -> Result<Self> {
        self.normalise(atoms);
        self.make_loops_of_last_calls(atoms);
        self.saturate_counts(atoms);
        self.take_lists_apart(atoms);
        self.read_pools_together(atoms);
        liveness::analyse(&mut self, atoms, meter)?;
        self.make_sums_of_joins();
        for rule in RULES {
            if rule(&mut self, atoms, meter)? {
                liveness::analyse(&mut self, atoms, meter)?;
            }
        }
        self.find_counters(atoms);
        self.describe_loops();
        Ok(self)
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn has_statistic(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.op, Op::Statistic(_)))
    }

    pub(super) fn blame(&self, site: Site, error: Error) -> Error {
        error.at(&self.sources[site.source], site.span)
    }

    /// Points an error that says the odds are too large at the node that made them so, and names what that
    /// holds: its variables, or else the roll itself.
    pub(super) fn blame_size(&self, node: &Node, error: Error) -> Error {
        if error.place().is_some() || error.code() == Code::Interrupted {
            return error;
        } else if !matches!(error.code(), Code::Limit | Code::NoOdds) || error.help().is_some() {
            return self.blame(node.site, error);
        }
        let is_held = |variable| node.inputs.position(variable).or(node.outputs.position(variable)).is_some();
        let named = self.names.iter().filter(|&&(variable, _)| is_held(variable)).take(MOST_NAMES);
        let mut names: Vec<_> = named.map(|(_, name)| format!("${}", excerpt(name.key()))).collect();
        // The elements of a list that was taken apart all have its name.
        names.dedup();
        let cause =
            if names.is_empty() { format!("`{}`", excerpt(self.text(node.site))) } else { names.join(", ") };
        let message = format!("{}, because of {cause}", error.message());
        self.blame(node.site, error.with_message(message))
    }

    /// Whether a node puts lists together of which only summaries are kept.
    pub(super) fn joins_summaries(&self, node: &Node) -> bool {
        matches!(node.op, Op::Elements)
            && node.adds_up.is_none()
            && node.operands.first().is_some_and(|&list| matches!(self[list].demand, Demand::Summary(_)))
    }

    pub(super) fn name(&self, variable: Variable) -> Option<&Name> {
        self.names.iter().find(|(own, _)| *own == variable).map(|(_, name)| name)
    }

    pub(super) fn text(&self, site: Site) -> &str {
        self.sources[site.source].slice(site.span)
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

    /// A new variable with the name of another.
    fn variable_like(&mut self, original: Variable) -> Variable {
        let variable = self.variable();
        self.names.extend(self.name(original).cloned().map(|name| (variable, name)));
        variable
    }

    fn add(&mut self, op: Op, operands: &[Id], site: Site) -> Id {
        let (writes, touches, shared, inputs, after, outputs) = Default::default();
        self.nodes.push(Node {
            op,
            operands: operands.into(),
            site,
            is_certain: false,
            has_call: false,
            writes,
            touches,
            demand: Demand::Nothing,
            inputs,
            after,
            outputs,
            shared,
            adds_up: None,
            counter: None,
            moves_from: None,
        });
        let id = Id(self.nodes.len() - 1);
        self.derive_effects(id);
        id
    }

    /// Works out what a node does from what its operands do.
    fn derive_effects(&mut self, id: Id) {
        let node = &self[id];
        let mut writes = match &node.op {
            Op::Set(variable) | Op::Split(variable, ..) => Variables::from_slice(&[*variable]),
            Op::For(details) => {
                let mut bound = Variables::new();
                merge_into(&mut bound, &details.bound);
                bound
            }
            Op::Choice(choice) => Variables::from_slice(&[choice.variable]),
            Op::Call { .. } => self.written_globals.clone(),
            _ => Variables::new(),
        };
        let mut touches = match node.op {
            Op::Get(variable) => Variables::from_slice(&[variable]),
            Op::Call { .. } => self.globals.clone(),
            _ => Variables::from_slice(&writes),
        };
        let mut is_certain = node.op.is_certain();
        let mut has_call = matches!(node.op, Op::Call { .. });
        for operand in node.operands.iter().map(|&operand| &self[operand]) {
            if !node.op.only_asks() {
                merge_into(&mut writes, &operand.writes);
            }
            merge_into(&mut touches, &operand.touches);
            is_certain &= operand.is_certain;
            has_call |= operand.has_call && !matches!(node.op, Op::Pick);
        }

        let node = &mut self[id];
        (node.writes, node.touches, node.is_certain, node.has_call) = (writes, touches, is_certain, has_call);
    }

    /// A node and all below it, anew.
    fn copy(&mut self, id: Id, depth: usize) -> Id {
        let mut operands = self[id].operands.clone();
        for operand in &mut operands {
            *operand = limits::with_stack(depth, || self.copy(*operand, depth + 1));
        }
        self.add(self[id].op.clone(), &operands, self[id].site)
    }

    fn constant(&mut self, atom: Atom, site: Site) -> Id {
        self.add(Op::Constant(atom), &[], site)
    }

    fn get(&mut self, variable: Variable, site: Site) -> Id {
        self.add(Op::Get(variable), &[], site)
    }

    fn assign(&mut self, variable: Variable, value: Id) -> Id {
        self.add(Op::Set(variable), &[value], self[value].site)
    }

    /// Puts an operation without operands in the place of a node.
    fn make_leaf(&mut self, id: Id, op: Op) {
        (self[id].op, self[id].operands) = (op, SmallVec::new());
    }

    fn binary(&mut self, operator: BinaryOp, operands: &[Id; 2], site: Site) -> Id {
        self.add(Op::Chain(vec![operator]), operands, site)
    }

    /// The variables whose values come from outside the plan, or from a caller.
    fn arguments(&self) -> impl Iterator<Item = Variable> {
        self.functions.iter().flat_map(|function| &function.parameters).chain(&self.unknowns).copied()
    }

    fn as_constant(&self, id: Id) -> Option<Atom> {
        if let Op::Constant(atom) = self[id].op { Some(atom) } else { None }
    }

    fn as_variable(&self, id: Id) -> Option<Variable> {
        if let Op::Get(variable) = self[id].op { Some(variable) } else { None }
    }

    /// The statement that adds the total of `value` to the list in `list`.
    fn push_total(&mut self, list: Variable, value: Id) -> Id {
        let site = self[value].site;
        let parts = [self.get(list, site), self.add(Op::Totals, &[value], site)];
        let longer = self.add(Op::Elements, &parts, site);
        self.assign(list, longer)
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

    /// A node, then each that hands it its value through an assignment or a sequence.
    fn path_to_result(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| {
            self[id].operands.last().copied().filter(|_| matches!(self[id].op, Op::Set(_) | Op::Sequence))
        })
    }

    /// For `x = x + a - b` or `x = a + x`: the variable, and the node that reads its old value.
    fn as_update(&self, id: Id) -> Option<(Variable, Id)> {
        let Op::Set(variable) = self[id].op else { return None };
        Some((variable, self.term_that_reads(self[id].operands[0], variable)?))
    }

    /// Each operand of a chain, with the operator before it. The first counts as added.
    fn terms(&self, id: Id) -> impl Iterator<Item = (BinaryOp, Id)> {
        let operators = if let Op::Chain(operators) = &self[id].op { &operators[..] } else { &[] };
        [BinaryOp::Add].into_iter().chain(operators.iter().copied()).zip(self[id].operands.iter().copied())
    }

    /// If `id` is a sum, a term that is added and is just `variable`.
    fn term_that_reads(&self, id: Id, variable: Variable) -> Option<Id> {
        matches!(&self[id].op, Op::Chain(operators) if is_sum(operators)).then_some(())?;
        let mut added = self.terms(id).filter(|&(sign, _)| sign == BinaryOp::Add).map(|(_, term)| term);
        added.find(|&term| self.as_variable(term) == Some(variable))
    }

    /// For `not x`, and for `x` as a condition: `x`, and whether it is negated.
    pub(super) fn as_truth_test(&self, id: Id) -> Option<(Id, bool)> {
        match (&self[id].op, &*self[id].operands) {
            (Op::Unary(operator @ (UnaryOp::Not | UnaryOp::IsTrue)), &[tested]) => {
                Some((tested, *operator == UnaryOp::Not))
            }
            (Op::If, &[tested, then, otherwise]) => {
                match [self.as_constant(then)?, self.as_constant(otherwise)?] {
                    [Atom::TRUE, Atom::FALSE] => Some((tested, false)),
                    [Atom::FALSE, Atom::TRUE] => Some((tested, true)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// Later variables mostly have higher numbers, so this seldom has to move any.
fn merge_into(variables: &mut Variables, more: &[Variable]) {
    for &variable in more {
        if variables.last().is_none_or(|&last| last < variable) {
            variables.push(variable);
        } else if let Err(place) = variables.binary_search(&variable) {
            variables.insert(place, variable);
        }
    }
}

pub(super) fn is_sum(operators: &[BinaryOp]) -> bool {
    operators.iter().all(|operator| matches!(operator, BinaryOp::Add | BinaryOp::Subtract))
}

impl Plan {
    /// Indexing within `Index::index` would record the place of every caller, which the page has to download.
    #[inline]
    fn node(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

impl Index<Id> for Plan {
    type Output = Node;

    #[inline]
    fn index(&self, id: Id) -> &Node {
        self.node(id)
    }
}

impl IndexMut<Id> for Plan {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.0]
    }
}
