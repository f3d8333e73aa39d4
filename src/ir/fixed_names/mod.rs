//! Rewrites a question so that each variable goes by one fixed name.
//!
//! When dice are rolled, `$who.hp`, the active character's `$hp`, the group `$goblin` and `$d20.natural`
//! are looked up as they are reached. The odds and simulations need to know every variable beforehand,
//! so for them these become branches over plain variables.

mod commands;
mod rewriter;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::commands::Commands;
pub(crate) use self::commands::{Effect, Levels, Start, Subject};
use self::rewriter::Rewriter;
use super::{Callee, Closure, Command, Global, Holding, Member, Names, Node, NodeId, Program};
use crate::error::Result;
use crate::name::Name;
use crate::source::Span;
use crate::value::Value;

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
        let (all, mut made) = (self.saved.iter().chain(self.commands.declared()), BTreeSet::new());
        made.extend(all.filter_map(|name| Some(name.key().split_once('.')?.1.to_owned())));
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
