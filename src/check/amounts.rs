//! Where each value under a `crit` takes its amount from, through variables, the stack and calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::critical::Crit;
use super::kind::Kind;
use crate::ir::{Global, Lifetime, Node, NodeId, Pool, PoolSource, Program, Slot, as_field};
use crate::name::Name;

/// Something that has a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Node(NodeId),
    Local(Slot),
    Global(Name),
    Stack,
}

/// The parameters, globals and stack that a procedure takes damage from.
#[derive(Clone, Default)]
pub(super) struct Inputs {
    pub(super) of_effects: FxHashSet<Source>,
    pub(super) of_value: FxHashSet<Source>,
}

/// What one round of a program's check notes under a `crit`.
#[derive(Default)]
pub(super) struct Amounts {
    sources: FxHashMap<Source, Vec<Source>>,
    /// What is damage whatever becomes of the program's value.
    pub(super) effects: Vec<Source>,
    /// What is printed. Like a part of a text, that is damage only if nothing tests it.
    pub(super) shown: Vec<Source>,
    texts: FxHashSet<NodeId>,
    tests: Vec<Source>,
    /// What gave the top of the stack.
    pub(super) top: Option<NodeId>,
    truths: FxHashSet<NodeId>,
    /// Operands that are no damage, though the value of their operator is.
    pub(super) deciding: FxHashSet<NodeId>,
    /// The dice terms and the calls that a `crit` would change.
    pub(super) rolls: Vec<NodeId>,
}

impl Amounts {
    pub(super) fn add(&mut self, value: Source, source: Source) {
        self.sources.entry(value).or_default().push(source);
    }

    fn top(&self) -> Source {
        self.top.map_or(Source::Stack, Source::Node)
    }

    /// Adds to `found` all that the `waiting` values come from, but for those that `stops` picks. Gives those.
    fn follow(
        &self,
        program: &Program,
        mut waiting: Vec<Source>,
        found: &mut FxHashSet<Source>,
        stops: &dyn Fn(&Source) -> bool,
    ) -> Vec<Source> {
        let mut stopped = Vec::new();
        while let Some(value) = waiting.pop() {
            match (self.sources.get(&value), &value) {
                _ if stops(&value) => stopped.push(value),
                _ if !found.insert(value.clone()) => {}
                (Some(sources), _) => waiting.extend(sources.iter().cloned()),
                // Some nodes are checked as part of the one round them, and so are never noted.
                (None, &Source::Node(id)) => {
                    waiting.extend(amounts_in(program, id, Crit::Value).into_iter().map(Source::Node))
                }
                _ => {}
            }
        }
        stopped
    }

    /// All that is damage if `values` are.
    pub(super) fn damage(&self, program: &Program, values: &[Source]) -> FxHashSet<Source> {
        let (mut found, mut tested) = Default::default();
        self.follow(program, self.tests.clone(), &mut tested, &|_| false);
        let is_in = |nodes: &FxHashSet<NodeId>, source: &Source| matches!(source, Source::Node(id) if nodes.contains(id));
        let decides = |source: &Source| is_in(&self.deciding, source);
        let stops = |source: &Source| is_in(&self.texts, source) || decides(source);
        let texts = self.follow(program, [&self.effects, values].concat(), &mut found, &stops);
        self.follow(program, [&self.shown[..], &texts].concat(), &mut found, &|it| {
            tested.contains(it) || decides(it)
        });
        found
    }
}

impl Checker<'_> {
    /// Notes what the value of the node `id` is an amount of, and where it goes.
    pub(super) fn note_amounts(&mut self, id: NodeId, kind: &Kind, crit: Crit) {
        let program = self.frame.program.clone();
        let (node, own) = (&program[id], Source::Node(id));
        if kind.is_truth {
            self.frame.amounts.truths.insert(id);
        } else if kind.is_text() && !matches!(node, Node::Call(..)) {
            self.frame.amounts.texts.insert(id);
        }
        let parts = match node {
            Node::Local(slot) => {
                let global = program.slots[slot.index()].clone().map(Source::Global);
                [Source::Local(*slot)].into_iter().chain(global).collect()
            }
            Node::Global(Global::Variable(name)) => {
                let record = as_field(name).map(|(record, _)| record);
                let local = record.as_ref().and_then(|record| self.slot_named(record));
                let globals = [name.clone()].into_iter().chain(record).map(Source::Global);
                globals.chain(local.map(Source::Local)).collect()
            }
            Node::Stack(_) => vec![self.frame.amounts.top()],
            // `note_arguments` knows better which arguments matter.
            Node::Call(..) if self.frame.calls.last().is_some_and(|&(call, _)| call == id) => Vec::new(),
            _ => {
                let truths = &self.frame.amounts.truths;
                let is_amount =
                    |part: &NodeId| kind.is_truth || crit == Crit::Tests || !truths.contains(part);
                amounts_in(&program, id, crit).into_iter().filter(is_amount).map(Source::Node).collect()
            }
        };
        let amounts = &mut self.frame.amounts;
        match node {
            Node::SetLocal(slot, _) => amounts.add(Source::Local(*slot), own.clone()),
            Node::SetGlobal(name, Lifetime::Run, _) => amounts.add(Source::Global(name.clone()), own.clone()),
            Node::Update(name, ..) if amounts.sources.contains_key(&Source::Global(name.clone())) => {
                amounts.add(Source::Global(name.clone()), own.clone())
            }
            Node::SetGlobal(..) | Node::Update(..) => amounts.effects.extend(parts.iter().cloned()),
            Node::For(each) => {
                amounts.add(Source::Local(each.binding.slots()[0]), Source::Node(each.lists[0]))
            }
            Node::Choice(choice) => amounts.add(Source::Local(choice.slot), Source::Node(choice.options)),
            _ if crit == Crit::Tests => {}
            Node::If { branches, .. } => amounts.tests.extend(branches.iter().map(|it| Source::Node(it.0))),
            &Node::Case { subject, .. } => amounts.tests.push(Source::Node(subject)),
            _ => {}
        }
        let sources = amounts.sources.entry(own).or_default();
        sources.extend(parts);
        // What is added to a d20 is part of the roll to hit.
        if kind.is_check() {
            sources.clear();
        }
    }

    /// Notes which `arguments` of the call `id` are damage. `inputs` are unknown while the procedure is being checked.
    pub(super) fn note_arguments(
        &mut self,
        id: NodeId,
        callee: &Program,
        arguments: &[(Slot, NodeId)],
        inputs: Option<&Inputs>,
    ) {
        let is_own = self.is_being_checked(callee);
        let amounts = &mut self.frame.amounts;
        let Some(inputs) = inputs else {
            for &(slot, argument) in arguments {
                amounts
                    .add(if is_own { Source::Local(slot) } else { Source::Node(id) }, Source::Node(argument));
            }
            return;
        };
        let top = amounts.top();
        let in_caller = |input: &Source| match input {
            Source::Stack => Some(top.clone()),
            Source::Local(own) => arguments.iter().find(|(slot, _)| slot == own).map(|it| Source::Node(it.1)),
            outer => Some(outer.clone()),
        };
        amounts.effects.extend(inputs.of_effects.iter().filter_map(in_caller));
        inputs.of_value.iter().filter_map(in_caller).for_each(|it| amounts.add(Source::Node(id), it));
    }
}

/// The operands of a node that add to its value, as opposed to those that pick or count.
fn amounts_in(program: &Program, id: NodeId, crit: Crit) -> Vec<NodeId> {
    match &program[id] {
        Node::Pool(Pool { source: PoolSource::Dice { .. }, .. }) => Vec::new(),
        Node::Pool(Pool { source: PoolSource::Totals(lists) | PoolSource::Elements(lists), .. }) => {
            lists.clone()
        }
        _ if crit == Crit::Tests => program.children(id).to_vec(),
        Node::Sequence(steps) => steps.last().copied().into_iter().collect(),
        Node::If { branches, otherwise } => {
            branches.iter().map(|&(_, body)| body).chain([*otherwise]).collect()
        }
        Node::Case { arms, .. } => arms.clone(),
        Node::Element(list, _) => vec![*list],
        Node::Replace { list, value, .. } => vec![*list, *value],
        Node::Repeat { body, .. } => vec![*body],
        Node::For(each) => vec![each.body],
        Node::Choice(choice) => vec![choice.body],
        Node::Loop { .. } | Node::Given(_) | Node::Deal(..) => Vec::new(),
        _ => program.children(id).to_vec(),
    }
}
