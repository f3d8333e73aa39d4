//! Rewrites a question so that each variable goes by one fixed name.
//!
//! When dice are rolled, `$who.hp`, the active character's `$hp`, the group `$goblin` and `$d20.natural`
//! are looked up as they are reached. The odds and simulations need to know every variable beforehand,
//! so for them these become branches over plain variables.

mod commands;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::commands::Commands;
pub(crate) use self::commands::{Effect, Levels, Start, Subject};
use super::{
    Callee, Closure, Command, Global, Holding, Lifetime, Member, Modifier, Names, Node, NodeId, Pool,
    PoolSource, Program, Sides, as_field, rules,
};
use crate::error::Result;
use crate::name::Name;
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, List, Value};

/// The variable that gives the face of the latest d20 that a statement has rolled and kept, or 0.
const NATURAL: &str = "d20.natural";

/// The names of a rewritten question. Its calls lead to programs that are rewritten too.
pub(crate) struct FixedNames<'a> {
    names: &'a mut dyn Names,
    /// `None` if the question is left as it is, because it has no session.
    programs: Option<FxHashMap<Callee, Result<Arc<Program>>>>,
    commands: Commands,
}

impl<'a> FixedNames<'a> {
    /// `given` are the values that the question starts with, in its variables and on the stack.
    /// The rewritten program has the same nodes and slots, and some more.
    pub(crate) fn of<'v>(
        program: &Arc<Program>,
        root: NodeId,
        given: impl Iterator<Item = &'v Value>,
        names: &'a mut dyn Names,
    ) -> Result<(Arc<Program>, Self)> {
        if names.namespaces().is_none() {
            return Ok((program.clone(), Self { names, programs: None, commands: Commands::default() }));
        }
        let mut uses = Uses::default();
        given.for_each(|value| uses.note_value(value));
        let mut programs = FxHashMap::default();
        let mut visit = |program: &Arc<Program>, id, names: &mut dyn Names| {
            match &program[id] {
                Node::Command(command) => {
                    let operands = uses.note_command(program, id, command, names);
                    return operands.map_err(|error| program.blame(id, error));
                }
                Node::Call(callee, _) if !programs.contains_key(callee) => {
                    programs.insert(callee.clone(), names.program(callee));
                }
                _ => uses.note(program, id, names),
            }
            Ok(Vec::new())
        };
        // A walk passes over the operands of commands, so those are walked afterwards.
        let mut due = vec![(program.clone(), root)];
        let mut walked = FxHashSet::default();
        while let Some((program, root)) = due.pop() {
            program.walk(root, names, &mut |program, id, names| {
                let operands = visit(program, id, names)?.into_iter();
                let new = operands.filter(|&it| walked.insert(std::ptr::from_ref(&program[it])));
                due.extend(new.map(|operand| (program.clone(), operand)));
                Ok(())
            })?;
        }
        uses.note_closures(program);
        uses.commands.settle(&uses.creatures, names)?;
        uses.note_new_names(names);
        for called in programs.values_mut().flatten() {
            *called = uses.rewritten(called);
        }
        Ok((uses.rewritten(program), Self { names, programs: Some(programs), commands: uses.commands }))
    }

    fn initial(&self, global: &Global) -> Option<Value> {
        if is_natural(global) { Some(Value::ZERO) } else { self.commands.initial(global) }
    }
}

impl Names for FixedNames<'_> {
    fn global(&mut self, global: &Global) -> Result<Value> {
        self.initial(global).map_or_else(|| self.names.global(global), Ok)
    }

    fn find(&mut self, global: &Global) -> Option<Value> {
        self.initial(global).or_else(|| self.names.find(global))
    }

    fn holding(&mut self, name: &Name) -> Holding {
        self.commands.holding(name).unwrap_or_else(|| self.names.holding(name))
    }

    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>> {
        let known = self.programs.as_ref().and_then(|programs| programs.get(callee)).cloned();
        known.unwrap_or_else(|| self.names.program(callee))
    }

    /// The commands of a rewritten question have had their dry run already.
    fn dry_run(&mut self, command: &Command) -> Result<()> {
        if self.programs.is_some() { Ok(()) } else { self.names.dry_run(command) }
    }
}

pub(crate) fn is_natural(global: &Global) -> bool {
    matches!(global, Global::Variable(name) if name.key() == NATURAL)
}

/// What a question, with all that it calls, does with names.
#[derive(Default)]
struct Uses {
    seen: FxHashSet<Global>,
    /// Every creature that the question can come by, in the order met.
    creatures: Vec<Name>,
    aliases: FxHashMap<Name, Name>,
    groups: FxHashMap<Name, Vec<Member>>,
    /// The variables that the question saves, which from then on stand for themselves.
    saved: FxHashSet<Name>,
    /// Those of them that are stored decks, which `save persist` cannot replace.
    saved_decks: FxHashSet<Name>,
    /// By `CREATURE.names`: the variables that a creature has or may get, for each that may get some.
    growing: FxHashMap<Name, BTreeSet<String>>,
    reads_natural: bool,
    commands: Commands,
}

impl Uses {
    fn note(&mut self, program: &Program, id: NodeId, names: &mut dyn Names) {
        if let Node::SetGlobal(name, ..) = &program[id] {
            self.saved.insert(name.clone());
            self.saved_decks.extend((names.holding(name) == Holding::Deck).then(|| name.clone()));
        }
        self.commands.note_update(&program[id]);
        for global in program.globals_read(id) {
            if !self.seen.insert(global.clone()) {
                continue;
            }
            self.reads_natural |= is_natural(&global);
            if let Some(value) = names.find(&global) {
                self.note_value(&value);
            }
            let (Global::Variable(name), Some(namespaces)) = (global, names.namespaces()) else { continue };
            if let Some(real) = namespaces.alias(&name) {
                self.aliases.insert(name, real);
            } else if let Some(members) = namespaces.group(&name) {
                members.iter().for_each(|member| self.note_value(&Value::creature(&member.name)));
                self.groups.insert(name, members);
            }
        }
    }

    /// Gives the operands that the command will evaluate.
    fn note_command(
        &mut self,
        program: &Program,
        id: NodeId,
        command: &Command,
        names: &mut dyn Names,
    ) -> Result<Vec<NodeId>> {
        let Some(effect) = names.namespaces().and_then(|it| it.effect(command, program)).transpose()? else {
            return names.dry_run(command).map(|()| Vec::new());
        };
        for subject in effect.subjects() {
            if let Some(Node::Global(holder)) = &subject.holder {
                names.find(holder).inspect(|value| self.note_value(value));
            }
        }
        let operands = effect.operands();
        self.commands.effects.insert(&program[id], effect);
        Ok(operands)
    }

    /// Any variable that the question makes in a namespace may go to any of its creatures.
    fn note_new_names(&mut self, names: &mut dyn Names) {
        let made = self.saved.iter().chain(self.commands.declared());
        let made =
            BTreeSet::from_iter(made.filter_map(|name| Some(name.key().split_once('.')?.1.to_owned())));
        for creature in self.creatures.iter().filter(|_| !made.is_empty()) {
            let list = creature.child("names");
            let Some(Value::List(stored)) = names.find(&Global::Variable(list.clone())) else { continue };
            made.iter().for_each(|own| _ = self.commands.watch(&creature.child(own), names));
            self.growing.insert(list, stored.iter().map(Value::to_string).chain(made.clone()).collect());
        }
    }

    fn note_value(&mut self, value: &Value) {
        match value {
            Value::List(list) => list.iter().for_each(|element| self.note_value(element)),
            _ => {
                let new = value.as_creature().filter(|creature| !self.creatures.contains(creature));
                self.creatures.extend(new);
            }
        }
    }

    fn note_closures(&mut self, program: &Program) {
        for (_, closure) in program.closures() {
            closure.locals.iter().flatten().for_each(|value| self.note_value(value));
            self.note_closures(&closure.program);
        }
    }

    fn rewritten(&self, program: &Arc<Program>) -> Arc<Program> {
        let has_names =
            !self.creatures.is_empty() || !self.aliases.is_empty() || !self.saved_decks.is_empty();
        if !has_names && !self.reads_natural && self.commands.effects.is_empty() {
            return program.clone();
        }
        let mut rewriter = Rewriter { uses: self, program: Program::clone(program), span: Span::new(0, 0) };
        for id in program.ids() {
            rewriter.span = program.span(id);
            if let Some(node) = rewriter.replacement(program, id) {
                rewriter.program.replace(id, node);
            }
        }
        for (_, closure) in &mut rewriter.program.closures {
            let program = self.rewritten(&closure.program);
            *closure = Arc::new(Closure { program, root: closure.root, locals: closure.locals.clone() });
        }
        Arc::new(rewriter.program)
    }
}

struct Rewriter<'a> {
    uses: &'a Uses,
    program: Program,
    /// The place of the node in hand, which the new nodes get too.
    span: Span,
}

impl Rewriter<'_> {
    fn replacement(&mut self, original: &Program, id: NodeId) -> Option<Node> {
        let has_creatures = !self.uses.creatures.is_empty();
        match &original[id] {
            &Node::Through(owner, inner) if has_creatures => {
                Some(self.through(self.program[owner].clone(), original[inner].clone()))
            }
            Node::Field(record, field) if has_creatures => Some(self.field(*record, field)),
            Node::Pool(term) if self.uses.reads_natural => self.noting_natural(term),
            command @ Node::Command(_) => self.command(command),
            Node::SetGlobal(name, Lifetime::Persistent, _)
                if self.uses.saved_decks.contains(name)
                    || self.uses.commands.holding(name) == Some(Holding::Deck) =>
            {
                Some(Node::Fail(rules::replaces_deck(name)))
            }
            node => {
                let name = node.variable()?;
                let owner = name.owner();
                match self.uses.groups.get(name) {
                    _ if self.uses.saved.contains(name) && !self.is_saved_owner(owner.as_ref()) => {
                        Some(self.on_variable(node, name.clone()))
                    }
                    Some(members) => self.on_group(node, members),
                    None if has_creatures && self.is_saved_owner(owner.as_ref()) => {
                        Some(self.through(Node::Global(Global::Variable(owner?)), node.clone()))
                    }
                    None => Some(self.on_variable(node, self.uses.aliases.get(name).unwrap_or(name).clone())),
                }
            }
        }
    }

    fn is_saved_owner(&self, owner: Option<&Name>) -> bool {
        owner.is_some_and(|owner| self.uses.saved.contains(owner))
    }

    /// What `node` does, done to the variable that has this very name.
    fn on_variable(&mut self, node: &Node, name: Name) -> Node {
        match (node, self.uses.growing.get(&name).zip(as_field(&name))) {
            (Node::Global(_), Some((owns, (creature, _)))) => {
                let list = |texts: &[&str]| {
                    Node::Constant(Value::List(List::of(texts.iter().map(|&text| text.into()))))
                };
                let element = |own: &String| {
                    let element = self.if_made(&creature.child(own), list(&[own]), list(&[]));
                    self.add(element)
                };
                Node::Pool(Pool::of(PoolSource::Elements(owns.iter().map(element).collect())))
            }
            _ => self.with_bookkeeping(node.for_variable(name)),
        }
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.program.add(node, self.span)
    }

    fn binary(&mut self, left: Node, operator: BinaryOp, right: Node) -> Node {
        Node::Chain(self.add(left), vec![(operator, self.add(right))])
    }

    fn compare(&mut self, left: Node, comparison: Comparison, right: Node) -> Node {
        self.binary(left, BinaryOp::Compare(comparison), right)
    }

    fn either(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        Node::If { branches: vec![(self.add(condition), self.add(then))], otherwise: self.add(otherwise) }
    }

    /// Adds a step that evaluates `value` once, and gives the node that reads it back.
    fn bound(&mut self, value: Node, steps: &mut Vec<NodeId>) -> Node {
        let value = self.add(value);
        let (step, read) = self.kept(value);
        steps.push(step);
        read
    }

    /// A step that keeps the value of `operand`, and the node that reads it back.
    fn kept(&mut self, operand: NodeId) -> (NodeId, Node) {
        let slot = self.program.unnamed_slot();
        (self.add(Node::SetLocal(slot, operand)), Node::Local(slot))
    }

    /// A branch for each creature that `owner` may yield.
    fn by_creature(&mut self, owner: &Node, mut arm: impl FnMut(&mut Self, Option<&Name>) -> Node) -> Node {
        let mut branches = Vec::new();
        for creature in &self.uses.creatures {
            let wanted = Node::Constant(Value::creature(creature));
            let is_it = self.binary(owner.clone(), BinaryOp::Match(Comparison::Equal), wanted);
            let body = arm(self, Some(creature));
            branches.push((self.add(is_it), self.add(body)));
        }
        let otherwise = arm(self, None);
        Node::If { branches, otherwise: self.add(otherwise) }
    }

    fn through(&mut self, owner: Node, mut inner: Node) -> Node {
        let Some(written) = inner.variable().cloned() else { return inner };
        // The operand is rolled once, before the branches. A written number stays in sight of the counter.
        let (mut steps, mut operand) = (Vec::new(), None);
        if let Some(&mut id) = inner.operand_mut().filter(|id| !rules::is_written_number(&self.program, **id))
        {
            let (step, read) = self.kept(id);
            steps.push(step);
            operand = Some(read);
        }
        let choice = self.by_creature(&owner, |rewriter, creature| {
            let mut arm = inner.clone();
            if let Some((id, read)) = arm.operand_mut().zip(operand.clone()) {
                *id = rewriter.add(read);
            }
            rewriter.on_variable(&arm, creature.map_or_else(|| written.clone(), |it| written.owned_by(it)))
        });
        steps.push(self.add(choice));
        Node::Sequence(steps)
    }

    fn field(&mut self, record: NodeId, field: &Name) -> Node {
        let (step, owner) = self.kept(record);
        let choice = self.by_creature(&owner, |rewriter, creature| match creature {
            Some(creature) => {
                let name = creature.child(field.key());
                rewriter.on_variable(&Node::Global(Global::Variable(name.clone())), name)
            }
            None => Node::Field(rewriter.add(owner.clone()), field.clone()),
        });
        Node::Sequence(vec![step, self.add(choice)])
    }

    /// A read of a group, or a draw from it, as the list of those who stand at that moment.
    fn on_group(&mut self, node: &Node, members: &[Member]) -> Option<Node> {
        let modifiers = match *node {
            Node::Global(_) => Vec::new(),
            Node::Deal(_, count) => vec![Modifier::Draw(count)],
            _ => return None,
        };
        let standing = members.iter().map(|member| self.if_standing(member)).collect();
        Some(Node::Pool(Pool { modifiers, ..Pool::of(PoolSource::Elements(standing)) }))
    }

    fn if_standing(&mut self, Member { name, hit_points }: &Member) -> NodeId {
        let mut present = Node::Constant(Value::List(List::of([Value::creature(name)])));
        if let Some(hit_points) = hit_points {
            let left = Node::Global(Global::Variable(hit_points.clone()));
            let stands = self.compare(left, Comparison::Greater, Node::Constant(Value::ZERO));
            present = self.either(stands, present, Node::Constant(Value::List(List::default())));
        }
        self.add(present)
    }

    /// A term of d20s, which also saves the last of them that it keeps.
    fn noting_natural(&mut self, term: &Pool) -> Option<Node> {
        let PoolSource::Dice { sides: Sides::Numbered(sides), bonus, .. } = term.source else { return None };
        if self.program.as_constant(sides) != Some(&20.into()) || term.tally.is_some() {
            return None;
        }
        let rolled = self.add(Node::Pool(term.clone()));
        let (keeping, dice) = self.kept(rolled);
        let (list, last) = (self.add(dice.clone()), self.add(Node::Constant((-1).into())));
        let (shown, bonus) = (self.add(Node::Element(list, last)), self.add(Node::Constant(bonus.into())));
        let face = self.add(Node::Chain(shown, vec![(BinaryOp::Subtract, bonus)]));
        let noting = self.add(Node::SetGlobal(Name::new(NATURAL), Lifetime::Run, face));
        Some(Node::Sequence(vec![keeping, noting, self.add(dice)]))
    }
}

impl Node {
    /// The variable that this node reads or changes, if it names one.
    pub(crate) fn variable(&self) -> Option<&Name> {
        match self {
            Self::Global(Global::Variable(name))
            | Self::SetGlobal(name, ..)
            | Self::Update(name, ..)
            | Self::Deal(name, _) => Some(name),
            _ => None,
        }
    }

    /// The same node, on another variable.
    fn for_variable(&self, name: Name) -> Self {
        match *self {
            Self::SetGlobal(_, lifetime, value) => Self::SetGlobal(name, lifetime, value),
            Self::Update(_, operator, amount) => Self::Update(name, operator, amount),
            Self::Deal(_, count) => Self::Deal(name, count),
            _ => Self::Global(Global::Variable(name)),
        }
    }

    fn operand_mut(&mut self) -> Option<&mut NodeId> {
        match self {
            Self::SetGlobal(.., operand) | Self::Update(.., operand) | Self::Deal(_, operand) => {
                Some(operand)
            }
            _ => None,
        }
    }
}
