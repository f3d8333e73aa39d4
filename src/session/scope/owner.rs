//! In someone's own procedure, such as `.ysa.sword` or `.troll.turn`, short names are theirs, whoever is active.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scope;
use super::rival::{aimed_nodes, not_of_owner, of_whole_group};
use crate::error::Result;
use crate::ir::{Callee, Command, CommandVerb, Global, Lifetime, Namespaces, Node, NodeId, Program, Word};
use crate::name::Name;
use crate::session::sheets;
use crate::store::Section;
use crate::table;
use crate::tracker::Variable;

impl Scope<'_> {
    pub(in crate::session) fn is_character(&self, name: &Name) -> bool {
        self.draft.has(Section::Characters, name.key())
    }

    /// The character, combatant or group whose name starts `name`, and the rest of it.
    pub(in crate::session) fn owner_of(&self, name: &Name) -> Option<(Name, Name)> {
        splits(name).find(|(owner, _)| {
            self.is_character(owner)
                || self.initiative().is_some_and(|order| order.has(owner) || !order.group(owner).is_empty())
        })
    }

    pub(super) fn group_of(&self, member: &Name) -> Option<Name> {
        Some(self.combatant(member)?.group()?.0)
    }

    /// The procedure that stands in for one that its owner lacks: `.goblin.bite`, or else `.bite`, for `.goblin1.bite`.
    pub(super) fn inherited(&self, name: &Name) -> Option<Program> {
        let (owner, own) = self.owner_of(name)?;
        let mut names = self.group_of(&owner).map(|group| group.child(own.key())).into_iter().chain([own]);
        names.find_map(|name| self.stored_program(&name)).filter(|program| !table::is_table(program))
    }

    pub(super) fn with_names_of_owner(&self, procedure: &Name, mut program: Program) -> Result<Program> {
        let Some((owner, short)) = self.owner_of(procedure) else {
            return self.with_names_of_namespace(procedure, program);
        };
        let of_group = self.group_of(&owner).map(|group| group.child(short.key()));
        let is_own = [procedure].into_iter().chain(&of_group).any(|it| self.has_stored_procedure(it));
        let (is_monster, active) = (!self.is_character(&owner), self.active_other_than(&owner));
        let (aimed, foreign) = (aimed_nodes(&program), self.foreign_names(&owner, &program));
        let member = self.group(&owner).and_then(|members| members.into_iter().next());
        let owners = |id: NodeId, node: &Node| {
            let name = node.variable();
            if name.is_some_and(|name| foreign.contains(name)) {
                return Ok(None);
            }
            if let Some((member, name)) = member.as_ref().zip(name)
                && self.has_variable(&member.name.child(name.key()))
            {
                return Err(of_whole_group(&owner, &member.name));
            }
            let own = self.for_owner(&owner, procedure, node);
            // In a character's procedure, `hp -= 3` spends its own points. The `ac` of `1d20 >= ac` may be a victim's.
            let active_rival = active.as_ref().filter(|_| is_monster);
            let has_rival = || match node {
                Node::Call(Callee::Procedure(name), _) => {
                    is_monster && self.aims_at_rival(active_rival, name)
                }
                Node::Update(..) if !is_monster => false,
                _ => aimed.contains(&id) && self.has_rival(active_rival, node),
            };
            if is_own && own.is_some() && has_rival() {
                return Err(self.meant_for_either(&owner, active_rival, node));
            }
            match active.as_ref().filter(|active| self.finds_name_of(active, own.as_ref().unwrap_or(node))) {
                Some(_) if let Some(member) = &member => Err(of_whole_group(&owner, &member.name)),
                Some(active) => Err(not_of_owner(&owner, active)),
                None => Ok(own),
            }
        };
        // Looking a procedure up is slow, so each is looked up once.
        let mut calls = FxHashMap::<Callee, Result<Option<Node>>>::default();
        for id in program.ids() {
            let mut own = match &program[id] {
                Node::Call(callee @ Callee::Procedure(_), _) => calls
                    .entry(callee.clone())
                    .or_insert_with(|| owners(id, &Node::Call(callee.clone(), Vec::new())))
                    .clone(),
                node => owners(id, node),
            }
            .map_err(|error| program.blame(id, error))?;
            if let (Some(Node::Call(_, arguments)), Node::Call(_, written)) = (&mut own, &program[id]) {
                arguments.clone_from(written);
            }
            own.into_iter().for_each(|own| program.replace(id, own));
        }
        Ok(program)
    }

    /// In any other namespace, a short name is the namespace's own only if no variable has that very name.
    fn with_names_of_namespace(&self, procedure: &Name, mut program: Program) -> Result<Program> {
        let Some(namespace) = procedure.owner() else { return Ok(program) };
        // The innermost first: `old.bo` and `old` for `.old.bo.axe`.
        let namespaces = || splits(procedure).rev().map(|(namespace, _)| namespace);
        let made =
            FxHashSet::from_iter(program.nodes().filter_map(saved_for_run).chain(&self.swept).cloned());
        let (active, aimed) = (self.active_other_than(&namespace), aimed_nodes(&program));
        for id in program.ids() {
            let node = &program[id];
            if let Some(reset) = node_of_reset(node, |word| {
                let is_shared = self.is_tracked(&counter_name(word));
                namespaces()
                    .map(|it| it.child(counter_name(word).key()))
                    .find(|own| !is_shared && self.is_tracked(own))
            }) {
                program.replace(id, reset);
                continue;
            }
            let short = match node {
                Node::Global(Global::Statistic(words)) => Some(statistic(words)),
                _ => node
                    .variable()
                    .filter(|name| !made.contains(name) && !self.is_variable_or_full(name))
                    .cloned(),
            };
            let own = |short: Name| {
                namespaces().map(|it| it.child(short.key())).find(|it| self.is_variable_or_full(it))
            };
            let Some(own) = short.and_then(own) else { continue };
            if aimed.contains(&id) && self.has_rival(active.as_ref(), node) {
                return Err(program.blame(id, self.meant_for_either(&namespace, active.as_ref(), node)));
            }
            program.replace(id, node.for_variable(own));
        }
        Ok(program)
    }

    /// Whether it is a variable, or the full value of a counter.
    pub(super) fn is_variable_or_full(&self, name: &Name) -> bool {
        self.has_variable(name) || self.full_value(name).is_some()
    }

    fn active_other_than(&self, owner: &Name) -> Option<Name> {
        self.active_character().filter(|&active| active != owner).cloned()
    }

    /// The variables that stay as they are written: those that are swept, those that the procedure saves for this run,
    /// and those that it tells from the owner's by writing both, as in `troll.hp += 5; hp -= 5`.
    fn foreign_names(&self, owner: &Name, program: &Program) -> FxHashSet<Name> {
        let written = FxHashSet::from_iter(program.nodes().filter_map(Node::variable));
        let owners = [Some(owner.clone()), self.group_of(owner)];
        let is_told_apart = |name: &&Name| {
            owners.iter().flatten().any(|it| written.contains(&it.child(name.key())))
                && self.has_variable(name)
        };
        let saved = program.nodes().filter_map(saved_for_run);
        // A sweep changes a statistic on the active sheet, so that what follows from it changes too.
        let swept = self.swept.iter().filter(|name| self.has_variable(&owner.child(name.key())));
        written.iter().copied().filter(is_told_apart).chain(saved).chain(swept).cloned().collect()
    }

    /// The counters of `owner` that a word of `reset` stands for.
    pub(super) fn to_reset(&self, owner: &Name, word: &Word) -> Option<Name> {
        self.owned(owner, &counter_name(word)).filter(|own| self.is_tracked(own))
    }

    pub(super) fn is_tracked(&self, name: &Name) -> bool {
        !Variable::tracked_within(&self.draft, name).is_empty()
    }

    /// The name of `owner` that a short name may stand for, or one that starts with the name of its group.
    fn owned(&self, owner: &Name, name: &Name) -> Option<Name> {
        match self.owner_of(name) {
            Some((group, own)) => (Some(group) == self.group_of(owner)).then(|| owner.child(own.key())),
            None => Some(owner.child(name.key())),
        }
    }

    /// Whether it is stored, or is a roll of a sheet.
    pub(super) fn has_procedure(&self, name: &Name) -> bool {
        self.has_stored_procedure(name)
            || matches!(sheets::procedure(&self.draft, name, self.settings.limits), Ok(Some(_)))
    }

    /// The node with the owner's names.
    fn for_owner(&self, owner: &Name, procedure: &Name, node: &Node) -> Option<Node> {
        // The active character's statistics are read as at the prompt, where a `let` may stand in for one.
        let is_at_hand = |name: &Name, own: &Name| {
            name.owner().is_none()
                && self.of_active_character(name).as_ref() == Some(own)
                && !self.has_variable(own)
                && !self.has_stored_variable(name)
        };
        let variable = |name: &Name| {
            self.owned(owner, name).filter(|own| self.is_readable(own) && !is_at_hand(name, own))
        };
        let verb =
            |verb: &CommandVerb, words| Node::Command(Box::new(Command::Verb(*verb, words, Vec::new())));
        match node {
            Node::SetGlobal(name, ..) => {
                variable(name).filter(|own| self.has_variable(own)).map(|own| node.for_variable(own))
            }
            // In an orc's procedure, `$orc.hp` may mean all the orcs, so it is not taken for this one's.
            Node::Global(Global::Variable(name)) if self.owner_of(name).is_some() => None,
            Node::Global(Global::Statistic(words)) => {
                variable(&statistic(words)).map(|own| node.for_variable(own))
            }
            Node::Call(Callee::Procedure(name), arguments) => {
                // `define ysa.sword sword + 1` builds on the shared one, and does not call itself.
                let own = self.owned(owner, name).filter(|own| {
                    own != procedure || !self.has_stored_procedure(own) || !self.has_stored_procedure(name)
                })?;
                (self.has_procedure(&own) || self.inherited(&own).is_some())
                    .then(|| Node::Call(Callee::Procedure(own), arguments.clone()))
            }
            Node::Call(Callee::Check(words), arguments) if self.is_character(owner) => {
                let mut words = words.clone();
                let first = words.first_mut().filter(|it| is_short_statistic(it))?;
                first.text = format!("{owner}.{}", first.text);
                Some(Node::Call(Callee::Check(words), arguments.clone()))
            }
            Node::Command(command) => match &**command {
                Command::Verb(CommandVerb("reset"), ..) => {
                    node_of_reset(node, |word| self.to_reset(owner, word))
                }
                Command::Verb(character @ CommandVerb("character"), words, _)
                    if self.is_character(owner) && words.get(1).is_some_and(|it| it.text.contains('=')) =>
                {
                    let mut words = words.clone();
                    words.insert(1, Word { text: owner.to_string(), span: words[0].span });
                    Some(verb(character, words))
                }
                _ => None,
            },
            _ => node.variable().and_then(variable).map(|own| node.for_variable(own)),
        }
    }
}

/// If `node` is a `reset`, the same with the counters that `own` gives for its words.
fn node_of_reset(node: &Node, own: impl Fn(&Word) -> Option<Name>) -> Option<Node> {
    let Node::Command(command) = node else { return None };
    let Command::Verb(reset @ CommandVerb("reset"), words, _) = &**command else { return None };
    let word = |word: &Word| {
        own(word).map_or_else(|| word.clone(), |own| Word { text: own.to_string(), span: word.span })
    };
    Some(Node::Command(Box::new(Command::Verb(*reset, words.iter().map(word).collect(), Vec::new()))))
}

/// Each way to cut a name in two at a dot, the shortest owner first.
pub(super) fn splits(name: &Name) -> impl DoubleEndedIterator<Item = (Name, Name)> {
    let key = name.key();
    key.match_indices('.').map(|(dot, _)| (Name::new(&key[..dot]), Name::new(&key[dot + 1..])))
}

fn saved_for_run(node: &Node) -> Option<&Name> {
    if let Node::SetGlobal(name, Lifetime::Run, _) = node { Some(name) } else { None }
}

/// The name in a word of `reset`, which may have a `$`.
pub(super) fn counter_name(word: &Word) -> Name {
    Name::new(word.text.trim_start_matches('$'))
}

pub(super) fn statistic(words: &str) -> Name {
    Name::new(&words.replace(' ', "_"))
}

/// Whether the first word of a `check` is a statistic without a character's name.
pub(in crate::session) fn is_short_statistic(word: &Word) -> bool {
    word.text.starts_with(char::is_alphabetic) && !word.text.contains('.')
}
