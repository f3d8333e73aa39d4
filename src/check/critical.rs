//! Which dice a `crit` doubles: those whose amount reaches the roll's value, a change or a printed line.
//!
//! The check notes where each value comes from, through variables and calls. Dice that are not found by following that
//! back only decide something, such as a branch or a number of dice. The next round of the check spares them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Place;
use super::kind::Kind;
use super::{Checker, Want, refusal};
use crate::error::{Code, Error};
use crate::ir::{
    Boost, Callee, Global, Lifetime, Node, NodeId, Pool, PoolSource, Program, Slot, Written, as_field,
};
use crate::name::Name;

/// What counts as damage where a `crit` is in force.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Crit {
    /// Only what is changed or printed, as in a procedure whose value the caller merely tests.
    Effects,
    /// The value too.
    Value,
    /// The dice of the value's tests too, since it has no others: `if 2d6 >= $hp then "slain" end`.
    Tests,
}

/// Something that has a value.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Source {
    Node(NodeId),
    Local(Slot),
    Global(Name),
    Stack,
}

/// The parameters, globals and stack that a procedure takes damage from.
#[derive(Clone, Default)]
pub(super) struct Inputs {
    of_effects: FxHashSet<Source>,
    of_value: FxHashSet<Source>,
}

/// What one round of a program's check notes under a `crit`.
#[derive(Default)]
pub(super) struct Amounts {
    sources: FxHashMap<Source, Vec<Source>>,
    /// What is damage whatever becomes of the program's value.
    effects: Vec<Source>,
    /// What is printed. Like a part of a text, that is damage only if nothing tests it.
    shown: Vec<Source>,
    texts: FxHashSet<NodeId>,
    tests: Vec<Source>,
    /// What gave the top of the stack.
    top: Option<NodeId>,
    truths: FxHashSet<NodeId>,
    /// The dice terms and the calls that a `crit` would change.
    rolls: Vec<NodeId>,
}

/// What the earlier rounds have found.
#[derive(Default)]
pub(super) struct Findings {
    spared: FxHashSet<NodeId>,
    /// The `crit`s that need [`Crit::Tests`].
    without_damage: FxHashSet<NodeId>,
    is_starting_over: bool,
}

impl Amounts {
    fn add(&mut self, value: Source, source: Source) {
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
    fn damage(&self, program: &Program, values: &[Source]) -> FxHashSet<Source> {
        let (mut found, mut tested) = Default::default();
        self.follow(program, self.tests.clone(), &mut tested, &|_| false);
        let is_text = |source: &Source| matches!(source, Source::Node(id) if self.texts.contains(id));
        let texts = self.follow(program, [&self.effects, values].concat(), &mut found, &is_text);
        self.follow(program, [&self.shown[..], &texts].concat(), &mut found, &|it| tested.contains(it));
        found
    }
}

impl Checker<'_> {
    /// Checks `BODY crit`.
    pub(super) fn critical(&mut self, id: NodeId, body: NodeId, want: Want) -> Kind {
        let crit = if self.frame.findings.without_damage.contains(&id) { Crit::Tests } else { Crit::Value };
        let outer = self.frame.setting.crit.replace(crit);
        let kind = self.node(body, want);
        self.frame.setting.crit = outer;
        self.frame.amounts.effects.push(Source::Node(body));
        kind
    }

    /// Checks the argument of a `roll` parameter of `callee`, which may put a `crit` on some of its reads.
    pub(super) fn rolled_argument(
        &mut self,
        argument: NodeId,
        callee: &Callee,
        program: &Arc<Program>,
    ) -> Kind {
        if self.frame.setting.crit.is_some() || !self.has_crit(callee, program) {
            return self.node(argument, Want::Whole);
        }
        self.frame.setting.is_crit_uncertain = true;
        let kind = self.critical(argument, argument, Want::Whole);
        self.frame.setting.is_crit_uncertain = false;
        kind
    }

    /// Whether there is a `crit` in a procedure, or in one that it calls.
    fn has_crit(&mut self, callee: &Callee, program: &Arc<Program>) -> bool {
        *self.have_crits.entry(callee.clone()).or_insert_with(|| {
            let mut is_found = false;
            let _ = program.walk(program.root, self.context, &mut |program, id, _| {
                is_found |= matches!(program[id], Node::Boosted(Boost::Critical, _));
                Ok(())
            });
            is_found
        })
    }

    /// The first time, the check starts over, to look for dice in the tests.
    pub(super) fn refuse_crit_without_damage(&mut self, id: NodeId) {
        self.frame.findings.is_starting_over |= self.frame.findings.without_damage.insert(id);
        self.refuse(id, |_| {
            Error::new(Code::AdvantageOnOne, "`crit` doubles the dice other than a d20, and this rolls none")
                .with_help("what is added to a d20 is part of the roll to hit; roll the damage apart, as in `r 2d6 + 3 crit`")
        });
    }

    /// Checks a node that a `crit` is in force for.
    pub(super) fn under_crit(&mut self, id: NodeId, want: Want, crit: Crit) -> Kind {
        let program = self.frame.program.clone();
        let (is_spared, damage) = (self.frame.findings.spared.contains(&id), self.frame.counts.damage);
        let effects = self.frame.counts.effects - self.frame.local_effects;
        let is_checked_call = matches!(&program[id], Node::Call(callee, _) if self.load(callee).is_some());
        if is_spared && !is_checked_call {
            self.frame.setting.crit = None;
        }
        let top = self.frame.amounts.top;
        let kind = self.dispatch(id, want);
        self.frame.setting.crit = Some(crit);
        if is_spared || self.frame.counts.damage > damage && rolls_itself(&program, id) {
            self.frame.amounts.rolls.push(id);
        }
        if is_spared && !is_checked_call {
            self.frame.counts.damage = damage;
            let spared = self.edited()[id].clone();
            let spared = self.add(spared, id);
            self.replace(id, Node::Boosted(Boost::Uncritical, spared));
        }
        let is_statement =
            want == Want::Nothing && matches!(program[id], Node::Push(_) | Node::Print(_) | Node::Display(_));
        if is_statement && !kind.is_truth && self.frame.counts.effects - self.frame.local_effects > effects {
            self.frame.amounts.shown.push(Source::Node(id));
        }
        self.note_amounts(id, &kind, crit);
        let amounts = &mut self.frame.amounts;
        match program[id] {
            Node::Push(_) => amounts.top = Some(id),
            Node::If { .. } | Node::Case { .. } if amounts.top != top => amounts.top = Some(id),
            Node::Operand(_) | Node::Repeat { .. } | Node::For(_) => amounts.top = top,
            _ => {}
        }
        kind
    }

    /// What a `crit` in force at the call `id` counts as damage in the procedure.
    pub(super) fn crit_in_call(&self, id: NodeId) -> Option<Crit> {
        let crit = self.frame.setting.crit?;
        Some(match crit {
            _ if self.frame.findings.spared.contains(&id) => Crit::Effects,
            Crit::Effects => Crit::Value,
            _ => crit,
        })
    }

    /// Notes what the value of the node `id` is an amount of, and where it goes.
    fn note_amounts(&mut self, id: NodeId, kind: &Kind, crit: Crit) {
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

    /// Follows the amounts back at the end of a round, and asks for another if that spares other dice.
    pub(super) fn settle_crits(&mut self) -> Inputs {
        let frame = &mut self.frame;
        let (program, amounts) = (&frame.program, &mut frame.amounts);
        if frame.setting.crit.is_none() && amounts.effects.is_empty() {
            return Inputs::default();
        }
        for parameter in &program.parameters {
            parameter
                .default
                .iter()
                .for_each(|&it| amounts.add(Source::Local(parameter.slot), Source::Node(it)));
        }
        let mut of_effects = amounts.damage(program, &[]);
        let mut of_value = amounts.damage(program, &[Source::Node(program.root)]);
        let damage =
            if frame.setting.crit.is_some_and(|it| it != Crit::Effects) { &of_value } else { &of_effects };
        let is_starting_over = std::mem::take(&mut frame.findings.is_starting_over);
        let rolls = amounts.rolls.iter().copied();
        let spared = rolls.filter(|&id| !is_starting_over && !damage.contains(&Source::Node(id))).collect();
        frame.needs_another_round |= is_starting_over || spared != frame.findings.spared;
        frame.findings.spared = spared;
        let is_input = |source: &Source| match source {
            Source::Node(_) => false,
            Source::Local(slot) => program.parameters.iter().any(|parameter| parameter.slot == *slot),
            Source::Global(name) => frame.outer_reads.contains_key(&Place::Global(name.clone())),
            Source::Stack => true,
        };
        of_effects.retain(is_input);
        of_value.retain(is_input);
        Inputs { of_effects, of_value }
    }

    /// Under `crit`, `2d6kh1` is rolled twice. With twice the dice, it would still keep only one.
    pub(super) fn roll_twice(&mut self, id: NodeId, term: &Pool) {
        if self.frame.setting.is_crit_uncertain {
            return self.refuse(id, |_| {
                refusal("a `crit` in the procedure would double these dice, and keep no more of them")
                    .with_help("write the choice with `max` or `min`, as in `max(1d6, 1d6)` for `2d6kh1`")
            });
        }
        let copies = [(); 2].map(|()| self.add(Node::Pool(Pool { tally: None, ..term.clone() }), id));
        let both = Pool { tally: term.tally.clone(), ..Pool::of(PoolSource::Elements(copies.into())) };
        let both = self.add(Node::Pool(both), id);
        self.replace(id, Node::Boosted(Boost::Uncritical, both));
    }
}

/// Whether a node rolls dice other than those of its operands.
fn rolls_itself(program: &Program, id: NodeId) -> bool {
    match &program[id] {
        Node::Call(..) => true,
        Node::Local(slot) => program.roll_parameter(*slot).is_some(),
        node => node.is_dice() || matches!(program.written(id), Some(Written::InOtherNotation { .. })),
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
