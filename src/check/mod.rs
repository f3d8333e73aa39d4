//! The one pass between lowering and running. It works out what kind of value each node has, and with that
//!
//! - spells out what was meant, such as that `3d6 + 2d8` stays dice, so that neither back end has to know;
//! - refuses what has two readings, or is dead code, with a spelling for each reading.
//!
//! It follows calls, with the kinds of their arguments. Where it cannot tell a kind, it lets the program be.

mod amounts;
mod arithmetic;
mod assignment;
mod call;
mod cards;
mod change;
mod choice;
mod comparison;
mod condition;
mod coverage;
mod creature;
mod critical;
mod dice;
mod draw;
mod edge;
mod faces;
mod fallen;
mod field_change;
mod fields;
mod filler;
mod flow;
mod given;
mod kind;
mod label;
mod lists;
mod loops;
mod natural;
mod node;
mod operand;
mod origin;
mod percentage;
mod percentile;
mod question;
mod reread;
mod rolled_once;
mod rolled_twice;
mod scale;
mod seeming;
mod selection;
mod shape;
mod spelled;
mod statistic;
mod summands;
mod table;
mod truth;
mod unread;
mod variables;
mod variant;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::amounts::{Amounts, Inputs};
use self::comparison::Tested;
use self::critical::{Crit, Findings};
use self::flow::{Assigned, Changes, Place};
use self::kind::Kind;
use self::lists::VerbList;
use self::summands::Rolls;
use self::unread::Reads;
use self::variant::{Variant, VariantId};
use crate::error::{Code, Error, Result};
use crate::ir::{
    Callee, Definition, Member, Names, NoNames, Node, NodeId, Parameter, Passing, Pool, PoolSource, Program,
    Slot,
};
use crate::name::Name;
use crate::source::Span;
use crate::syntax::clean;
use crate::value::{List, ReadAs, UnaryOp, Value};

/// How often one program is checked before the variables that still change in its loops count as unknown.
const ROUNDS: usize = 5;

/// What the checker needs from the session.
pub(crate) trait Context: Names {
    fn compile(&mut self, definition: &Definition) -> Result<Arc<Program>>;

    /// `None` if the program may run on any stack.
    fn stack(&self) -> Option<StackTop>;
}

/// As much of the stack as a verb can find.
#[derive(Default)]
pub(crate) struct StackTop {
    pub(crate) top: Option<Value>,
    pub(crate) list: Option<Value>,
    pub(crate) has_roll_above_list: bool,
}

impl Context for NoNames {
    fn compile(&mut self, _: &Definition) -> Result<Arc<Program>> {
        Err(Error::new(Code::UnknownName, "procedures need a session"))
    }

    fn stack(&self) -> Option<StackTop> {
        None
    }
}

/// What is wanted of a node's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Want {
    Nothing,
    Total,
    Whole,
}

/// The program that does what `program` means. Only `Want::Total` asks for its odds or its total, with nothing printed.
pub(crate) fn statement(program: Program, want: Want, context: &mut dyn Context) -> Result<Program> {
    if !program.is_in_shell_language && !program.nodes().any(calls_procedure) {
        return Ok(program);
    }
    let setting = Setting::of_program(want);
    let arguments = vec![Some(Kind::default()); program.parameters.len()];
    let mut checker = Checker::new(Arc::new(program), setting, context);
    let (kind, ..) = checker.program(&arguments);
    if want != Want::Total {
        checker.refuse_lone_bonus(checker.frame.program.root);
        checker.refuse_seeming_change(checker.frame.program.root);
    }
    // The value of `1d20 + 1d4` is a number, though the stack keeps its dice.
    if kind.is_sum_of_dice {
        let root = checker.frame.program.root;
        let total = checker.add(Node::Unary(UnaryOp::Total, root), root);
        checker.edited().root = total;
    }
    checker.finish()
}

/// Refuses a procedure that is at fault whatever its arguments are, and whatever the other names hold.
pub(crate) fn procedure(program: Program) -> Result<()> {
    let setting = Setting::of_program(Want::Whole);
    let unknown = |it: &Parameter| Some(Kind { is_rolled: it.passing == Passing::Roll, ..Kind::default() });
    let (arguments, mut context) = (Vec::from_iter(program.parameters.iter().map(unknown)), NoNames);
    let mut checker = Checker::new(Arc::new(program), setting, &mut context);
    checker.program(&arguments);
    checker.refuse_seeming_change(checker.frame.program.root);
    checker.frame.refusal.map_or(Ok(()), Err)
}

struct Checker<'a> {
    context: &'a mut dyn Context,
    assigned: Assigned,
    frame: Frame,
    /// Each procedure as checked for one way of calling it.
    variants: Vec<Variant>,
    variants_of: FxHashMap<Callee, Vec<VariantId>>,
    /// How many of them have had the result of a recursive call guessed.
    guesses: usize,
    /// Whether each procedure that was given a roll has a `crit` in it.
    have_crits: FxHashMap<Callee, bool>,
    /// The procedures that a script has defined so far.
    defined: FxHashMap<Name, Definition>,
    /// For error messages: the name of the parameter that each argument's bit last stood for.
    parameters: FxHashMap<Rolls, Name>,
    /// The creatures that have a procedure, by its short name.
    creatures: FxHashMap<String, Vec<Name>>,
    /// The members of each group that has been looked up. A name that is no group has none.
    groups: FxHashMap<Name, Vec<Member>>,
    /// How many branches the calls through variables have become.
    creature_branches: usize,
    /// How many nodes are under way, across calls.
    nesting: usize,
}

/// Where a node stands.
#[derive(Clone, Copy, PartialEq)]
struct Setting {
    want: Want,
    /// Whether nothing prints here, as in an operand or a question.
    is_silent: bool,
    /// Whether it is only asked about, here or by a caller, so that nothing that it changes lasts.
    is_unrolled: bool,
    crit: Option<Crit>,
    /// Whether this is an argument that is read both with and without that `crit`.
    is_crit_uncertain: bool,
    /// Whether an `adv` or a `dis` reaches here.
    has_edge: bool,
}

impl Setting {
    fn of_program(want: Want) -> Self {
        let is_total = want == Want::Total;
        Self {
            want,
            is_silent: is_total,
            is_unrolled: is_total,
            crit: None,
            is_crit_uncertain: false,
            has_edge: false,
        }
    }
}

impl From<ReadAs> for Want {
    fn from(read_as: ReadAs) -> Self {
        if read_as == ReadAs::Total { Self::Total } else { Self::Whole }
    }
}

/// How often some things have been met. A node did one of them if the count rose while it was checked.
#[derive(Clone, Copy, Default, PartialEq)]
struct Counts {
    rolls: u64,
    /// Dice terms that `crit` doubles.
    damage: u64,
    /// D20s that an `adv` or a `dis` acts on.
    edges: u64,
    /// D20s that are rolled and kept. Several in one term or loop count as two.
    d20s: u64,
    /// Whatever prints among several statements, changes a name or can fail on purpose.
    effects: u64,
    /// The `given`s among those, until the block that they start again has ended.
    conditions: u64,
    /// `+=`, `-=` and `save persist` on global variables.
    changes: u64,
}

/// The check of one program.
struct Frame {
    program: Arc<Program>,
    /// A copy with what has been spelled out, if anything has.
    edited: Option<Program>,
    refusal: Option<Error>,
    /// How many calls deep it is.
    depth: usize,
    setting: Setting,
    /// Whether this is a statement among several.
    is_in_body: bool,
    /// Whether this is inside `odds` or `simulate`, whose assignments end with the question.
    is_in_question: bool,
    /// Whether the innermost loop only counts rounds, as opposed to a `for` that may go through targets.
    is_in_rounds: bool,
    /// Whether the latest roll of d20s was a pick among several.
    has_picked_d20: bool,
    /// The count of effects at the latest message, which lets a `sum` or a `count` after it print.
    latest_message: Option<u64>,
    counts: Counts,
    /// How many of the effects only change local variables, and so are none for a caller.
    local_effects: u64,
    /// The globals that a question has made with `let`.
    temporaries: FxHashSet<Name>,
    /// What each slot without a name was set to. Lowering makes those for operands that must be evaluated early.
    early_operands: FxHashMap<Slot, NodeId>,
    slots_by_name: Option<FxHashMap<Name, Slot>>,
    slots_read: Option<FxHashSet<Slot>>,
    /// Those of the loops and choices round this point, the innermost last.
    loop_variables: Vec<(Name, Slot)>,
    /// The place of the latest roll with an `adv`, a `dis` or a `crit`: with that word, and without.
    boosted: Option<(Span, Span)>,
    /// The operand of the latest list verb, where a group's field is that of each member.
    verb_operand: Option<NodeId>,
    /// The `given` statements so far whose conditions depend on no earlier roll, each with the dice that it rolls.
    unrelated_conditions: Vec<(NodeId, NodeId)>,
    /// The value of the latest statement that prints on a line of its own.
    printed: Option<NodeId>,
    /// The variables and fields that may turn out to call a creature's procedure.
    calls_by_creature: FxHashSet<NodeId>,
    /// The list at the end of the latest verb, which a `+` after it may have been meant to lengthen.
    verb_list: Option<VerbList>,
    /// The assignments at the ends of loops whose values nothing takes.
    discarded: FxHashSet<NodeId>,
    /// Whether any node of the program looks at the stack.
    reads_stack: bool,
    reads: Reads,
    /// What it has read of its callers' globals and stack.
    outer_reads: FxHashMap<Place, Kind>,
    /// Whether those all count as unknown.
    is_blind: bool,
    /// Whether it runs something that the checker cannot see into.
    is_opaque: bool,
    calls: Vec<(NodeId, VariantId)>,
    tests: FxHashMap<NodeId, Tested>,
    /// The operators whose operands have been looked at together with those of an operator round them.
    formulas: FxHashSet<NodeId>,
    /// For each loop, the kinds that one pass hands to the next.
    carried: FxHashMap<NodeId, Changes>,
    amounts: Amounts,
    findings: Findings,
    needs_another_round: bool,
    is_out_of_rounds: bool,
}

impl Frame {
    fn new(program: Arc<Program>, setting: Setting, depth: usize) -> Self {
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
            has_picked_d20: false,
            latest_message: None,
            counts: Counts::default(),
            local_effects: 0,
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

impl<'a> Checker<'a> {
    fn new(program: Arc<Program>, setting: Setting, context: &'a mut dyn Context) -> Self {
        Self {
            context,
            assigned: Assigned::default(),
            frame: Frame::new(program, setting, 0),
            variants: Vec::new(),
            variants_of: FxHashMap::default(),
            guesses: 0,
            have_crits: FxHashMap::default(),
            defined: FxHashMap::default(),
            parameters: FxHashMap::default(),
            creatures: FxHashMap::default(),
            groups: FxHashMap::default(),
            creature_branches: 0,
            nesting: 0,
        }
    }

    /// Checks the frame's program until the kinds in its loops, and what its `crit`s double, have settled. Only the last round counts.
    fn program(&mut self, arguments: &[Option<Kind>]) -> (Kind, Changes, Inputs) {
        let mut round = 1;
        loop {
            let (kind, changes) = self.apart(|this| {
                this.bind_parameters(arguments);
                this.node(this.frame.program.root, this.frame.setting.want)
            });
            self.refuse_unread(0);
            if self.frame.counts.effects == self.frame.local_effects {
                self.refuse_trailing_change(self.frame.program.root);
            }
            let inputs = self.settle_crits();
            if !self.frame.needs_another_round || round == 2 * ROUNDS {
                return (kind, changes, inputs);
            }
            round += 1;
            let fresh = Frame::new(self.frame.program.clone(), self.frame.setting, self.frame.depth);
            let Frame { carried, findings, is_blind, .. } = std::mem::replace(&mut self.frame, fresh);
            let frame = &mut self.frame;
            (frame.carried, frame.findings, frame.is_blind) = (carried, findings, is_blind);
            frame.is_out_of_rounds = round >= ROUNDS;
        }
    }

    /// Refuses the program at the node `id`, unless it is refused already.
    fn refuse(&mut self, id: NodeId, error: impl FnOnce(&Self) -> Error) {
        if self.frame.refusal.is_none() {
            self.frame.refusal = Some(self.current().blame(id, error(self)));
        }
    }

    fn members(&mut self, group: &Name) -> &[Member] {
        let look_up = || self.context.namespaces().and_then(|it| it.group(group)).unwrap_or_default();
        self.groups.entry(group.clone()).or_insert_with(look_up)
    }

    /// The program with what has been spelled out so far. Rules look at `frame.program`, which is as it was written.
    fn current(&self) -> &Program {
        self.frame.edited.as_ref().unwrap_or(&self.frame.program)
    }

    fn edited(&mut self) -> &mut Program {
        self.frame.edited.get_or_insert_with(|| Program::clone(&self.frame.program))
    }

    /// A new node, which has the place of `like`.
    fn add(&mut self, node: Node, like: NodeId) -> NodeId {
        let program = self.edited();
        program.add(node, program.span(like))
    }

    fn replace(&mut self, id: NodeId, node: Node) {
        self.edited().replace(id, node);
    }

    fn span(&self, id: NodeId) -> Span {
        self.current().span(id)
    }

    fn text(&self, id: NodeId) -> &str {
        self.slice(self.span(id))
    }

    fn slice(&self, span: Span) -> &str {
        self.frame.program.source.slice(span)
    }

    /// Whether a node is written with one of these signs first, in any of their Unicode forms.
    fn starts_with(&self, id: NodeId, signs: &[char]) -> bool {
        let text = self.text(id);
        clean(&text[..text.ceil_char_boundary(1)]).starts_with(signs)
    }

    /// The text of a node, without what may differ between two spellings of it: `1d20 + 5` is `d20+5`.
    fn spelling(&self, id: NodeId) -> String {
        let text = clean(self.text(id)).replace(char::is_whitespace, "").to_lowercase();
        text.strip_prefix("1d").map_or(text.clone(), |sides| format!("d{sides}"))
    }

    /// The text of a node, in parentheses if it is more than one word.
    fn operand_text(&self, id: NodeId) -> String {
        let text = self.text(id);
        let is_word = !matches!(
            self.frame.program[self.bare(id)],
            Node::Chain(..) | Node::Logic { .. } | Node::Repeat { .. }
        );
        if is_word { text.to_owned() } else { format!("({text})") }
    }

    /// The text of `whole`, with other texts in the places of some of its parts, which are in order.
    fn text_with(&self, whole: Span, parts: impl IntoIterator<Item = (Span, String)>) -> String {
        self.frame.program.source.edited(whole, parts)
    }

    /// A name for a fix to bind, which hides none that the program's text reads.
    fn fresh_name(&self, best: &'static str) -> &'static str {
        let words = self.frame.program.source.text.split(|c: char| !c.is_alphabetic() && c != '_');
        let is_free = |name: &&str| !words.clone().any(|word| word.eq_ignore_ascii_case(name));
        [best, "each", "rolled", "this_roll"].into_iter().find(is_free).unwrap_or("that_roll")
    }

    fn bare(&self, id: NodeId) -> NodeId {
        self.frame.program.bare(id)
    }

    fn literal(&self, id: NodeId) -> Option<&Value> {
        self.frame.program.as_constant(self.bare(id))
    }

    /// A literal, or a list of literals.
    fn written_value(&self, id: NodeId) -> Option<Value> {
        match &self.frame.program[self.bare(id)] {
            Node::Pool(Pool { source: PoolSource::Totals(entries), modifiers, tally: None })
                if modifiers.is_empty() =>
            {
                let values: Option<Vec<_>> =
                    entries.iter().map(|&entry| self.literal(entry).cloned()).collect();
                Some(Value::List(List::of(values?)))
            }
            _ => self.literal(id).cloned(),
        }
    }

    fn whole_literal(&self, id: NodeId) -> Option<i64> {
        if let Some(Value::Number(number)) = self.literal(id) { number.to_integer() } else { None }
    }
}

fn calls_procedure(node: &Node) -> bool {
    matches!(node, Node::Call(Callee::Procedure(_) | Callee::Table(_), _))
}

fn refusal(cause: impl Into<String>) -> Error {
    Error::new(Code::Ambiguous, cause)
}
