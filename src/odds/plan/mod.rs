//! A program as the odds see it: calls inlined, names and the stack turned into variables, and
//! each node marked with what is wanted of it.

mod accumulate;
mod apart;
mod build;
mod cursor;
mod faces;
mod hands;
mod hiding;
mod hoist;
mod least;
mod link;
mod live;
mod liveness;
mod matching;
mod node;
mod normal;
mod numeric;
mod op;
mod prefixes;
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
mod totals;
mod walk;
mod windows;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;

pub(super) use self::accumulate::Counter;
use self::build::merge_into;
use self::link::Loops;
pub(super) use self::live::Live;
pub(super) use self::node::Node;
pub(super) use self::op::{Choice, For, ListReading, Loop, Op, in_turn};
pub(super) use self::race::{Action, Probe};
pub(super) use self::sight::{Eye, Sight};
pub(super) use self::stage::{LoopStage, MonotoneCounter};
use super::Question;
use super::atom::Atoms;
use super::meter::Meter;
use super::query::Demand;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Names;
use crate::limits::Limits;
use crate::name::Name;
use crate::source::{Source, Span};
use crate::value::BinaryOp;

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
    /// The variables that collect the results of unrolled loops.
    pass_results: Variables,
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
    /// How many deals have been made part of others.
    spared_deals: usize,
}

/// A rewrite that needs liveness. It says whether that is now out of date.
type Rule = fn(&mut Plan, &mut Atoms, &mut Meter<'_>) -> Result<bool>;

const RULES: [Rule; 16] = [
    |plan, _, _| Ok(plan.rename_temporaries()),
    |plan, _, _| Ok(plan.find_tied_lists()),
    |plan, atoms, _| Ok(plan.drop_idle_statements() | plan.drop_unread_wholes() | plan.regroup_sums(atoms)),
    |plan, atoms, _| Ok(plan.make_sums_of_loops(atoms)),
    |plan, atoms, _| Ok(plan.merge_hands(atoms)),
    Plan::hoist_maps,
    |plan, atoms, _| Ok(plan.deal_as_slices(atoms) | plan.list_windows(atoms) | plan.view_slices()),
    |plan, atoms, _| Ok(plan.take_dice_apart(atoms)),
    |plan, atoms, _| Ok(plan.combine_readings(atoms)),
    |plan, atoms, _| Ok(plan.split_rerolls(atoms)),
    |plan, atoms, _| Ok(plan.loop_over_faces(atoms)),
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
        let mut plan =
            |loops| link::link(question, &survey, loops, names, atoms, meter)?.refined(atoms, meter);
        // Peers are only relabelled in a loop, which gains far more than unrolling does. So loops are kept first.
        let looped = plan(Loops::Kept)?;
        let relabels = looped.nodes.iter().any(|node| matches!(node.op, Op::Relabel(..)));
        let best = if looped.has_kept_rounds && !relabels { plan(Loops::OverHands)? } else { looped };
        // If the passes only gather their cards, unrolling them lets their hands merge, so that no loop is left.
        let unrolled = (best.spared_deals > 0 && !relabels).then(|| plan(Loops::Unrolled)).transpose()?;
        Ok(unrolled.filter(|it| it.spared_deals >= best.spared_deals).unwrap_or(best))
    }

    /// Brings a plan that has just been linked to its normal form, and marks what is wanted of each node.
    fn refined(mut self, atoms: &mut Atoms, meter: &mut Meter<'_>) -> Result<Self> {
        self.normalise(atoms);
        self.make_loops_of_last_calls(atoms);
        self.saturate_counts(atoms);
        self.run_along_prefixes(atoms);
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

    /// The variables whose values come from outside the plan, or from a caller.
    fn arguments(&self) -> impl Iterator<Item = Variable> {
        self.functions.iter().flat_map(|function| &function.parameters).chain(&self.unknowns).copied()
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
