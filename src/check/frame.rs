//! What the checker keeps track of within one program. Each call has a frame of its own.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Want;
use super::amounts::Amounts;
use super::comparison::Tested;
use super::critical::{Crit, Findings};
use super::flow::{Changes, Place};
use super::kind::Kind;
use super::lists::VerbList;
use super::unread::Reads;
use super::variant::VariantId;
use crate::error::Error;
use crate::ir::{Node, NodeId, Program, Slot};
use crate::name::Name;
use crate::source::Span;

/// Where a node stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Setting {
    pub(super) want: Want,
    /// Whether nothing prints here, as in an operand or a question.
    pub(super) is_silent: bool,
    /// Whether it is only asked about, here or by a caller, so that nothing that it changes lasts.
    pub(super) is_unrolled: bool,
    pub(super) crit: Option<Crit>,
    /// Whether this is an argument that is read both with and without that `crit`.
    pub(super) is_crit_uncertain: bool,
    /// Whether an edge, which is an `adv` or a `dis`, reaches here.
    pub(super) has_edge: bool,
    /// Whether the caller had just picked among several d20s.
    pub(super) follows_picked_d20: bool,
}

impl Setting {
    pub(super) fn of_program(want: Want) -> Self {
        let is_total = want == Want::Total;
        Self {
            want,
            is_silent: is_total,
            is_unrolled: is_total,
            crit: None,
            is_crit_uncertain: false,
            has_edge: false,
            follows_picked_d20: false,
        }
    }
}

/// How often some things have been met. A node did one of them if the count rose while it was checked.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Counts {
    pub(super) rolls: u64,
    /// Dice terms that `crit` doubles.
    pub(super) damage: u64,
    /// D20s that an `adv` or a `dis` acts on.
    pub(super) edges: u64,
    /// D20s that are rolled and kept. Several in one term or loop count as two.
    pub(super) d20s: u64,
    /// Whatever prints among several statements, changes a name or can fail on purpose.
    pub(super) effects: u64,
    /// How many of the `effects` only change local variables.
    pub(super) local_effects: u64,
    /// How many of the `effects` are `given`s. They stop counting at the end of the block that they restart.
    pub(super) conditions: u64,
    /// `+=`, `-=` and `save persist` on global variables.
    pub(super) changes: u64,
}

impl Counts {
    /// The effects that a caller could notice.
    pub(super) fn outer_effects(self) -> u64 {
        self.effects - self.local_effects
    }
}

/// The check of one program.
pub(super) struct Frame {
    pub(super) program: Arc<Program>,
    /// A copy with what has been spelled out, if anything has.
    pub(super) edited: Option<Program>,
    pub(super) refusal: Option<Error>,
    /// How many calls deep it is.
    pub(super) depth: usize,
    pub(super) setting: Setting,
    /// Whether this is a statement among several.
    pub(super) is_in_body: bool,
    /// Whether this is inside `odds` or `simulate`, whose assignments end with the question.
    pub(super) is_in_question: bool,
    /// Whether the innermost loop only counts rounds, as opposed to a `for` that may go through targets.
    pub(super) is_in_rounds: bool,
    /// Whether the latest roll of d20s was a pick among several.
    pub(super) has_picked_d20: bool,
    /// The count of effects at the latest message, which lets a `sum` or a `count` after it print.
    pub(super) latest_message: Option<u64>,
    pub(super) counts: Counts,
    /// The globals that a question has made with `let`.
    pub(super) temporaries: FxHashSet<Name>,
    /// What each slot without a name was set to. Lowering makes those for operands that must be evaluated early.
    pub(super) early_operands: FxHashMap<Slot, NodeId>,
    pub(super) slots_by_name: Option<FxHashMap<Name, Slot>>,
    pub(super) slots_read: Option<FxHashSet<Slot>>,
    /// The variables of the loops and choices round this point, the innermost last.
    pub(super) loop_variables: Vec<(Name, Slot)>,
    /// The place of the latest roll with an `adv`, a `dis` or a `crit`: with that word, and without.
    pub(super) boosted: Option<(Span, Span)>,
    /// The operand of the latest list verb, where a group's field is that of each member.
    pub(super) verb_operand: Option<NodeId>,
    /// The `given` statements so far whose conditions depend on no earlier roll, each with the dice that it rolls.
    pub(super) unrelated_conditions: Vec<(NodeId, NodeId)>,
    /// The value of the latest statement that prints on a line of its own.
    pub(super) printed: Option<NodeId>,
    /// The variables and fields that may turn out to call a creature's procedure.
    pub(super) calls_by_creature: FxHashSet<NodeId>,
    /// The list at the end of the latest verb, which a `+` after it may have been meant to lengthen.
    pub(super) verb_list: Option<VerbList>,
    /// The assignments at the ends of loops whose values nothing takes.
    pub(super) discarded: FxHashSet<NodeId>,
    /// Whether any node of the program looks at the stack.
    pub(super) reads_stack: bool,
    pub(super) reads: Reads,
    /// What it has read of its callers' globals and stack.
    pub(super) outer_reads: FxHashMap<Place, Kind>,
    /// Whether the `outer_reads` all count as unknown, since the procedure is called in too many ways.
    pub(super) is_blind: bool,
    /// Whether it runs something that the checker cannot see into.
    pub(super) is_opaque: bool,
    pub(super) calls: Vec<(NodeId, VariantId)>,
    pub(super) tests: FxHashMap<NodeId, Tested>,
    /// The operators whose operands have been looked at together with those of an operator round them.
    pub(super) formulas: FxHashSet<NodeId>,
    /// For each loop, the kinds that one pass hands to the next.
    pub(super) carried: FxHashMap<NodeId, Changes>,
    pub(super) amounts: Amounts,
    pub(super) findings: Findings,
    pub(super) needs_another_round: bool,
    pub(super) is_out_of_rounds: bool,
}

impl Frame {
    pub(super) fn new(program: Arc<Program>, setting: Setting, depth: usize) -> Self {
        let reads_stack = program.nodes().any(|node| matches!(node, Node::Stack(_)));
        Self {
            program,
            edited: None,
            refusal: None,
            depth,
            setting,
            is_in_body: false,
            is_in_question: false,
            is_in_rounds: false,
            has_picked_d20: setting.follows_picked_d20,
            latest_message: None,
            counts: Counts::default(),
            temporaries: FxHashSet::default(),
            early_operands: FxHashMap::default(),
            slots_by_name: None,
            slots_read: None,
            loop_variables: Vec::new(),
            boosted: None,
            verb_operand: None,
            unrelated_conditions: Vec::new(),
            printed: None,
            calls_by_creature: FxHashSet::default(),
            verb_list: None,
            discarded: FxHashSet::default(),
            reads_stack,
            reads: Reads::default(),
            outer_reads: FxHashMap::default(),
            is_blind: false,
            is_opaque: false,
            calls: Vec::new(),
            tests: FxHashMap::default(),
            formulas: FxHashSet::default(),
            carried: FxHashMap::default(),
            amounts: Amounts::default(),
            findings: Findings::default(),
            needs_another_round: false,
            is_out_of_rounds: false,
        }
    }
}
