//! In someone's own procedure, such as `.ysa.sword` or `.troll.turn`, short names are theirs, whoever is active.

use rustc_hash::FxHashMap;

use super::Scope;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Command, CommandVerb, Global, Lifetime, Namespaces, Node, Program, Word};
use crate::name::Name;
use crate::session::sheets;
use crate::store::Section;
use crate::table;
use crate::tracker::Variable;
use crate::value::BinaryOp;

impl Scope<'_> {
    pub(in crate::session) fn is_character(&self, name: &Name) -> bool {
        self.draft.has(Section::Characters, name.key())
    }

    /// The character, combatant or group whose name starts `name`, and the rest of it.
    pub(in crate::session) fn owner_of(&self, name: &Name) -> Option<(Name, Name)> {
        let splits = name.key().match_indices('.').map(|(dot, _)| name.key().split_at(dot));
        splits.map(|(owner, own)| (Name::new(owner), Name::new(&own[1..]))).find(|(owner, _)| {
            self.is_character(owner)
                || self.initiative().is_some_and(|order| order.has(owner) || !order.group(owner).is_empty())
        })
    }

    fn group_of(&self, member: &Name) -> Option<Name> {
        Some(self.initiative()?.order().iter().find(|it| it.name() == *member)?.group()?.0)
    }

    /// The procedure that stands in for one that its owner lacks: `.goblin.bite`, or else `.bite`, for `.goblin1.bite`.
    pub(super) fn inherited(&self, name: &Name) -> Option<Program> {
        let (owner, own) = self.owner_of(name)?;
        let mut names = self.group_of(&owner).map(|group| group.child(own.key())).into_iter().chain([own]);
        names.find_map(|name| self.stored_program(&name)).filter(|program| !table::is_table(program))
    }

    pub(super) fn with_names_of_owner(&self, procedure: &Name, mut program: Program) -> Result<Program> {
        let Some((owner, short)) = self.owner_of(procedure) else { return Ok(program) };
        let of_group = self.group_of(&owner).map(|group| group.child(short.key()));
        let is_of_monster = !self.is_character(&owner)
            && [procedure].into_iter().chain(&of_group).any(|it| self.is_stored(it));
        let active =
            sheets::active_key(&self.draft).map(|key| Name::new(&key)).filter(|active| *active != owner);
        let owners = |node: &Node| {
            let own = self.for_owner(&owner, procedure, node);
            let Some(active) = &active else { return Ok(own) };
            // The `hp -= 2d6` of a monster's attack may well be meant for the active character.
            let is_attack = is_of_monster && own.is_some() && self.harms(active, node);
            if is_attack || self.finds_name_of(active, own.as_ref().unwrap_or(node)) {
                return Err(self.meant_for_either(&owner, active, is_attack));
            }
            Ok(own)
        };
        // Looking a procedure up is slow, so each is looked up once.
        let mut calls = FxHashMap::<Callee, Result<Option<Node>>>::default();
        for id in program.ids() {
            let mut own = match &program[id] {
                Node::Call(callee @ Callee::Procedure(_), _) => calls
                    .entry(callee.clone())
                    .or_insert_with(|| owners(&Node::Call(callee.clone(), Vec::new())))
                    .clone(),
                node => owners(node),
            }
            .map_err(|error| program.blame(id, error))?;
            if let (Some(Node::Call(_, arguments)), Node::Call(_, written)) = (&mut own, &program[id]) {
                arguments.clone_from(written);
            }
            own.into_iter().for_each(|own| program.replace(id, own));
        }
        Ok(program)
    }

    /// Whether a node takes from a variable of the `active` character, or calls a shared procedure that does.
    fn harms(&self, active: &Name, node: &Node) -> bool {
        let takes = |node: &Node| {
            matches!(node, Node::Update(_, BinaryOp::Subtract, _)) && self.finds_name_of(active, node)
        };
        match node {
            Node::Call(Callee::Procedure(name), _) if self.owner_of(name).is_none() => {
                self.stored_program(name).is_some_and(|shared| shared.nodes().any(takes))
            }
            _ => takes(node),
        }
    }

    /// Whether a node has a short name that stands for one of the `active` character's.
    fn finds_name_of(&self, active: &Name, node: &Node) -> bool {
        let is_variable =
            |name: &Name| self.is_readable(&active.child(name.key())) && !self.has_variable(name);
        match node {
            Node::SetGlobal(_, Lifetime::Run, _) => false,
            Node::Global(Global::Statistic(words)) => is_variable(&statistic(words)),
            Node::Call(Callee::Procedure(name), _) => {
                self.has_procedure(&active.child(name.key())) && !self.is_stored(name)
            }
            Node::Call(Callee::Check(words), _) => words.first().is_some_and(is_short_statistic),
            Node::Command(command) if let Command::Verb(CommandVerb("reset"), words, _) = &**command => {
                words.iter().any(|word| self.to_reset(active, word).is_some())
            }
            _ => node.variable().is_some_and(is_variable),
        }
    }

    fn meant_for_either(&self, owner: &Name, active: &Name, has_both: bool) -> Error {
        let group = self.group_of(owner).unwrap_or_else(|| owner.clone());
        let [who, group, active] = [owner, &group, active].map(|name| excerpt(name.key()));
        let cause = format!("this could be meant for {who} or for {active}");
        Error::new(Code::Ambiguous, cause).with_help(match self.group(owner).as_deref() {
            _ if has_both => format!("put `{group}.` or `{active}.` before the name"),
            Some([first, ..]) => {
                format!("{who} is a group, so call the procedure of one of them, such as {}", first.name)
            }
            _ => format!("{who} has no such name; for the other's, put `{active}.` before it"),
        })
    }

    /// The counters of `owner` that a word of `reset` stands for, unless it names some as it is.
    fn to_reset(&self, owner: &Name, word: &Word) -> Option<Name> {
        let is_tracked = |name: &Name| !Variable::tracked_within(&self.draft, name).is_empty();
        let name = Name::new(word.text.trim_start_matches('$'));
        self.owned(owner, &name).filter(|own| is_tracked(own) && !is_tracked(&name))
    }

    /// The name of `owner` that a short name may stand for, or one that starts with the name of its group.
    fn owned(&self, owner: &Name, name: &Name) -> Option<Name> {
        match self.owner_of(name) {
            Some((group, own)) => (Some(group) == self.group_of(owner)).then(|| owner.child(own.key())),
            None => Some(owner.child(name.key())),
        }
    }

    pub(super) fn is_stored(&self, procedure: &Name) -> bool {
        self.draft.has(Section::Procedures, procedure.key())
    }

    /// Whether it is stored, or is a roll of a sheet.
    fn has_procedure(&self, name: &Name) -> bool {
        self.is_stored(name)
            || matches!(sheets::procedure(&self.draft, name, self.settings.limits), Ok(Some(_)))
    }

    /// The node with the owner's names. A variable that exists as it is written stays.
    fn for_owner(&self, owner: &Name, procedure: &Name, node: &Node) -> Option<Node> {
        let variable = |name: &Name| {
            self.owned(owner, name).filter(|own| self.is_readable(own) && !self.has_variable(name))
        };
        let verb =
            |verb: &CommandVerb, words| Node::Command(Box::new(Command::Verb(*verb, words, Vec::new())));
        match node {
            Node::SetGlobal(_, Lifetime::Run, _) => None,
            Node::SetGlobal(name, ..) => {
                variable(name).filter(|own| self.has_variable(own)).map(|own| node.for_variable(own))
            }
            // To read `orc.hp` may be to ask about all the orcs.
            Node::Global(Global::Variable(name)) if self.owner_of(name).is_some() => None,
            Node::Global(Global::Statistic(words)) => {
                variable(&statistic(words)).map(|own| node.for_variable(own))
            }
            Node::Call(Callee::Procedure(name), arguments) => {
                // `define ysa.sword sword + 1` builds on the shared one, and does not call itself.
                let own = self
                    .owned(owner, name)
                    .filter(|own| own != procedure || !self.is_stored(own) || !self.is_stored(name))?;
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
                Command::Verb(reset @ CommandVerb("reset"), words, _) => {
                    let own = |word: &Word| {
                        Some(Word { text: self.to_reset(owner, word)?.to_string(), span: word.span })
                    };
                    Some(verb(
                        reset,
                        words.iter().map(|word| own(word).unwrap_or_else(|| word.clone())).collect(),
                    ))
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

fn statistic(words: &str) -> Name {
    Name::new(&words.replace(' ', "_"))
}

/// Whether the first word of a `check` is a statistic without a character's name.
fn is_short_statistic(word: &Word) -> bool {
    word.text.starts_with(char::is_alphabetic) && !word.text.contains('.')
}
