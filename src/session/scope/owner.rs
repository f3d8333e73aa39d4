//! In someone's own procedure, such as `.ysa.sword` or `.troll.turn`, short names are theirs, whoever is active.

use super::Scope;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Command, CommandVerb, Global, Lifetime, Node, Program, Word};
use crate::name::Name;
use crate::session::sheets;
use crate::store::Section;
use crate::table;
use crate::tracker::Variable;

impl Scope<'_> {
    pub(in crate::session) fn is_character(&self, name: &Name) -> bool {
        self.draft.has(Section::Characters, name.key())
    }

    /// The character or combatant whose name starts `name`, and the rest of it.
    pub(super) fn owner_of(&self, name: &Name) -> Option<(Name, Name)> {
        let splits = name.key().match_indices('.').map(|(dot, _)| name.key().split_at(dot));
        splits.map(|(owner, own)| (Name::new(owner), Name::new(&own[1..]))).find(|(owner, _)| {
            self.is_character(owner) || self.initiative().is_some_and(|order| order.has(owner))
        })
    }

    /// The procedure that stands in for one that its owner lacks: `.goblin.bite` for `.goblin1.bite`,
    /// and `.heal` for the character's `.ysa.heal`.
    pub(super) fn inherited(&self, name: &Name) -> Option<Program> {
        let (owner, own) = self.owner_of(name)?;
        let combatant = self.initiative().and_then(|it| it.order().iter().find(|it| it.name() == owner));
        let of_group = combatant.and_then(|it| it.group()).map(|(group, _)| group.child(own.key()));
        let mut names = of_group.into_iter().chain(self.is_character(&owner).then_some(own));
        names.find_map(|name| self.stored_program(&name)).filter(|program| !table::is_table(program))
    }

    pub(super) fn with_names_of_owner(&self, procedure: &Name, mut program: Program) -> Result<Program> {
        let Some((owner, _)) = self.owner_of(procedure) else { return Ok(program) };
        for id in program.ids() {
            if let Some(own) = self.for_owner(&owner, &program[id]) {
                self.refuse_change_of_either(&owner, &program[id])
                    .map_err(|error| program.blame(id, error))?;
                program.replace(id, own);
            }
        }
        Ok(program)
    }

    /// The `hp -= 2d6` of a monster's procedure may well be meant for the active character.
    fn refuse_change_of_either(&self, owner: &Name, node: &Node) -> Result<()> {
        let (Node::Update(name, ..) | Node::SetGlobal(name, ..)) = node else { return Ok(()) };
        match self.of_active_character(name).filter(|it| self.is_readable(it) && !self.is_character(owner)) {
            None => Ok(()),
            Some(active) => {
                let [own, active] =
                    [owner.child(name.key()), active].map(|it| excerpt(it.key()).into_owned());
                Err(Error::new(Code::Ambiguous, format!("this could change ${own} or ${active}"))
                    .with_help("write the whole name in the procedure"))
            }
        }
    }

    /// The node with the owner's name in place of a short one. A variable that exists as it is written stays.
    fn for_owner(&self, owner: &Name, node: &Node) -> Option<Node> {
        let variable = |name: &Name| {
            Some(owner.child(name.key())).filter(|own| self.is_readable(own) && !self.has_variable(name))
        };
        let is_stored = |name: &Name| self.draft.has(Section::Procedures, name.key());
        let is_tracked = |name: &Name| !Variable::tracked_within(&self.draft, name).is_empty();
        match node {
            Node::SetGlobal(_, Lifetime::Run, _) => None,
            Node::SetGlobal(name, Lifetime::Persistent, _) => {
                variable(name).filter(is_tracked).map(|own| node.for_variable(own))
            }
            Node::Global(Global::Statistic(words)) => {
                variable(&Name::new(&words.replace(' ', "_"))).map(|own| node.for_variable(own))
            }
            Node::Call(Callee::Procedure(name), arguments) if self.owner_of(name).is_none() => {
                let own = owner.child(name.key());
                let is_roll =
                    matches!(sheets::procedure(&self.draft, &own, self.settings.limits), Ok(Some(_)));
                let is_owners = if is_stored(&own) || is_roll {
                    !is_stored(name)
                } else {
                    self.inherited(&own).is_some()
                };
                is_owners.then(|| Node::Call(Callee::Procedure(own), arguments.clone()))
            }
            Node::Call(Callee::Check(words), arguments) if self.is_character(owner) => {
                let mut words = words.to_vec();
                let first = words
                    .first_mut()
                    .filter(|it| it.text.starts_with(char::is_alphabetic) && !it.text.contains('.'))?;
                first.text = format!("{owner}.{}", first.text);
                Some(Node::Call(Callee::Check(words.into()), arguments.clone()))
            }
            Node::Command(command)
                if let Command::Verb(verb @ CommandVerb("reset"), words, _) = &**command =>
            {
                let for_owner = |word: &Word| {
                    let name = Name::new(word.text.trim_start_matches('$'));
                    let own =
                        Some(owner.child(name.key())).filter(|own| is_tracked(own) && !is_tracked(&name));
                    Word {
                        text: own.map_or_else(|| word.text.clone(), |own| own.to_string()),
                        span: word.span,
                    }
                };
                Some(Node::Command(Box::new(Command::Verb(
                    *verb,
                    words.iter().map(for_owner).collect(),
                    Vec::new(),
                ))))
            }
            _ => node.variable().and_then(variable).map(|own| node.for_variable(own)),
        }
    }
}
