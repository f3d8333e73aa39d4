//! In someone's own procedure, such as `.ysa.sword` or `.troll.turn`, short names are theirs, whoever is active.

use super::Scope;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Command, CommandVerb, Global, Lifetime, Node, Program, Word};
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
        let Some((owner, _)) = self.owner_of(procedure) else { return Ok(program) };
        for id in program.ids() {
            let own = self.for_owner(&owner, procedure, &program[id]);
            // The `hp -= 2d6` of a monster's attack may well be meant for the active character.
            let is_harm =
                matches!(program[id], Node::Update(_, BinaryOp::Subtract, _)) && !self.is_character(&owner);
            if own.is_none() || is_harm {
                self.refuse_name_of_another(&owner, &program[id])
                    .map_err(|error| program.blame(id, error))?;
            }
            own.into_iter().for_each(|own| program.replace(id, own));
        }
        Ok(program)
    }

    /// Refuses a node that would find a name of the active character, unless that is `owner`.
    fn refuse_name_of_another(&self, owner: &Name, node: &Node) -> Result<()> {
        let Some(active) = sheets::active_key(&self.draft).filter(|active| active != owner.key()) else {
            return Ok(());
        };
        let of_active =
            |name: &Name| self.of_active_character(name).filter(|_| self.owner_of(name).is_none());
        let variable =
            |name: &Name| of_active(name).filter(|it| self.is_readable(it) && !self.has_variable(name));
        let found = match node {
            Node::SetGlobal(_, Lifetime::Run, _) => None,
            Node::Global(Global::Statistic(words)) => variable(&Name::new(&words.replace(' ', "_"))),
            Node::Call(Callee::Procedure(name), _) => {
                of_active(name).filter(|it| self.has_procedure(it) && !self.is_stored(name))
            }
            Node::Command(command) => match &**command {
                Command::Verb(CommandVerb("character"), words, _)
                    if words.get(1).is_some_and(|it| it.text.contains('=')) =>
                {
                    Some(Name::new(&active))
                }
                _ => None,
            },
            _ => node.variable().and_then(variable),
        };
        found.map_or(Ok(()), |found| {
            let group = self.group_of(owner).unwrap_or_else(|| owner.clone());
            let (own, found) = (found.key().replacen(&active, group.key(), 1), excerpt(found.key()));
            Err(Error::new(
                Code::Ambiguous,
                format!("this could be meant for {} or for {}", excerpt(owner.key()), excerpt(&active)),
            )
            .with_help(format!("name `{}` or `{found}` in the procedure", excerpt(&own))))
        })
    }

    fn is_stored(&self, procedure: &Name) -> bool {
        self.draft.has(Section::Procedures, procedure.key())
    }

    /// Whether it is stored, or is a roll of a sheet.
    fn has_procedure(&self, name: &Name) -> bool {
        self.is_stored(name)
            || matches!(sheets::procedure(&self.draft, name, self.settings.limits), Ok(Some(_)))
    }

    /// The node with the owner's name in place of a short one, or of its group's. A variable that exists as it is written stays.
    fn for_owner(&self, owner: &Name, procedure: &Name, node: &Node) -> Option<Node> {
        let owned = |name: &Name| match self.owner_of(name) {
            Some((group, own)) => (Some(group) == self.group_of(owner)).then(|| owner.child(own.key())),
            None => Some(owner.child(name.key())),
        };
        let variable =
            |name: &Name| owned(name).filter(|own| self.is_readable(own) && !self.has_variable(name));
        let is_tracked = |name: &Name| !Variable::tracked_within(&self.draft, name).is_empty();
        match node {
            Node::SetGlobal(_, Lifetime::Run, _) => None,
            Node::SetGlobal(name, Lifetime::Persistent, _) => {
                variable(name).filter(is_tracked).map(|own| node.for_variable(own))
            }
            Node::Global(Global::Statistic(words)) => {
                variable(&Name::new(&words.replace(' ', "_"))).map(|own| node.for_variable(own))
            }
            Node::Call(Callee::Procedure(name), arguments) => {
                // `define ysa.sword sword + 1` builds on the shared one, and does not call itself.
                let own = owned(name)
                    .filter(|own| own != procedure || !self.is_stored(own) || !self.is_stored(name))?;
                (self.has_procedure(&own) || self.inherited(&own).is_some())
                    .then(|| Node::Call(Callee::Procedure(own), arguments.clone()))
            }
            Node::Call(Callee::Check(words), arguments) if self.is_character(owner) => {
                let mut words = words.to_vec();
                let first = words
                    .first_mut()
                    .filter(|it| it.text.starts_with(char::is_alphabetic) && !it.text.contains('.'))?;
                first.text = format!("{owner}.{}", first.text);
                Some(Node::Call(Callee::Check(words), arguments.clone()))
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
