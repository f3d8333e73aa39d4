//! In a character's own procedure, such as `.ysa.sword`, short names are that character's, whoever is active.

use super::Scope;
use crate::ir::{Callee, Command, CommandVerb, Global, Lifetime, Node, Program, Word};
use crate::name::Name;
use crate::session::sheets;
use crate::store::Section;
use crate::tracker::Variable;

impl Scope<'_> {
    pub(super) fn with_names_of_owner(&self, procedure: &Name, mut program: Program) -> Program {
        if let Some(owner) =
            procedure.owner().filter(|owner| self.draft.has(Section::Characters, owner.key()))
        {
            for id in program.ids() {
                if let Some(own) = self.for_owner(&owner, &program[id]) {
                    program.replace(id, own);
                }
            }
        }
        program
    }

    /// The node with the owner's name in place of a short one. A name that exists as it is written stays.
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
            Node::Call(Callee::Procedure(name), arguments) if !is_stored(name) => {
                let own = owner.child(name.key());
                let is_roll =
                    || matches!(sheets::procedure(&self.draft, &own, self.settings.limits), Ok(Some(_)));
                (is_stored(&own) || is_roll()).then(|| Node::Call(Callee::Procedure(own), arguments.clone()))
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
