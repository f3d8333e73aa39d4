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
mod equality;
mod faces;
mod fallen;
mod field_change;
mod fields;
mod filler;
mod flow;
mod frame;
mod given;
mod joining;
mod kind;
mod label;
mod lists;
mod loops;
mod natural;
mod no_list;
mod node;
mod operand;
mod origin;
mod percentage;
mod percentile;
mod position;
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
mod text;
mod truth;
mod unread;
mod variables;
mod variant;
mod written;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::amounts::Inputs;
use self::flow::{Assigned, Changes};
use self::frame::{Frame, Setting};
use self::kind::Kind;
use self::summands::Rolls;
use self::variant::{Variant, VariantId};
use crate::error::{Code, Error, Result};
use crate::ir::{Callee, Definition, Member, Names, NoNames, Node, NodeId, Parameter, Passing, Program};
use crate::name::Name;
use crate::value::{ReadAs, UnaryOp, Value};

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

impl From<ReadAs> for Want {
    fn from(read_as: ReadAs) -> Self {
        if read_as == ReadAs::Total { Self::Total } else { Self::Whole }
    }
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
    /// For error messages: the parameter that each bit of [`Rolls`] last stood for.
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
            if self.frame.counts.outer_effects() == 0 {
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
}

fn calls_procedure(node: &Node) -> bool {
    matches!(node, Node::Call(Callee::Procedure(_) | Callee::Table(_), _))
}

fn refusal(cause: impl Into<String>) -> Error {
    Error::new(Code::Ambiguous, cause)
}
