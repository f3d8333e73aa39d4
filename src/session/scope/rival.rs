//! Short names in a creature's procedure that may well be meant for somebody else, and so have to be written whole.

use rustc_hash::FxHashSet;

use super::Scope;
use super::owner::{counter_name, is_short_statistic, statistic};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Command, CommandVerb, Global, Lifetime, Node, NodeId, Program, Word};
use crate::name::Name;
use crate::value::{BinaryOp, Comparison};

/// The nodes that an attack aims at its victim: the `hp` of `hp -= 2d6`, and the `ac` of `1d20 + 4 >= ac`.
pub(super) fn aimed_nodes(program: &Program) -> FxHashSet<NodeId> {
    let aimed = |id: NodeId| match &program[id] {
        Node::Update(_, BinaryOp::Subtract, _) => Some(id),
        Node::Chain(_, links)
            if let [(BinaryOp::Compare(Comparison::AtLeast | Comparison::Greater), target)] = links[..] =>
        {
            Some(program.bare(target))
        }
        _ => None,
    };
    program.ids().filter_map(aimed).collect()
}

impl Scope<'_> {
    /// Whether a node's short name also means something outside the procedure: a variable, or a name of the `active` character.
    pub(super) fn has_rival(&self, active: Option<&Name>, node: &Node) -> bool {
        node.variable().is_some_and(|name| name.owner().is_none() && self.has_variable(name))
            || active.is_some_and(|active| self.finds_name_of(active, node))
    }

    /// `counter ysa.hp 10 + con_mod`, which would take the modifier of another character, who is active.
    pub(in crate::session) fn refuse_name_of_active(&self, statement: &Program) -> Result<()> {
        let Some(active) = self.active_character() else { return Ok(()) };
        for node in statement.nodes() {
            let (name, values) = match node {
                Node::SetGlobal(name, Lifetime::Persistent, value) => {
                    (name.clone(), std::slice::from_ref(value))
                }
                Node::Command(command)
                    if let Command::Verb(CommandVerb("counter"), words, values) = &**command
                        && let Some(word) = words.first() =>
                {
                    (counter_name(word), &values[..])
                }
                _ => continue,
            };
            let Some(owner) = name.owner().filter(|it| it != active && self.is_character(it)) else {
                continue;
            };
            let is_of_either =
                |&id: &NodeId| [active, &owner].iter().all(|it| self.finds_name_of(it, &statement[id]));
            if let Some(part) =
                values.iter().flat_map(|&value| statement.descendants(value)).find(is_of_either)
            {
                let span = statement.span(part);
                let short = statement.source.slice(span).trim_start_matches(['$', '.']);
                let error = Error::new(
                    Code::Ambiguous,
                    format!("`{}` could be {owner}'s, or that of {active}, who is active", excerpt(short)),
                );
                let fix = |error: Error, who: &Name| {
                    error.with_fix(span, format!("{who}.{short}"), format!("for {who}'s"))
                };
                return Err(statement.blame(part, [&owner, active].into_iter().fold(error, fix)));
            }
        }
        Ok(())
    }

    /// Whether a procedure without an owner aims at such a name.
    pub(super) fn aims_at_rival(&self, active: Option<&Name>, procedure: &Name) -> bool {
        let shared = self.owner_of(procedure).is_none().then(|| self.stored_program(procedure)).flatten();
        shared.is_some_and(|it| aimed_nodes(&it).into_iter().any(|id| self.has_rival(active, &it[id])))
    }

    /// Whether a node has a short name that stands for one of the `active` character's.
    pub(in crate::session) fn finds_name_of(&self, active: &Name, node: &Node) -> bool {
        let is_variable =
            |name: &Name| self.is_readable(&active.child(name.key())) && !self.has_variable(name);
        match node {
            Node::SetGlobal(_, Lifetime::Run, _) => false,
            Node::Global(Global::Statistic(words)) => is_variable(&statistic(words)),
            Node::Call(Callee::Procedure(name), _) => {
                self.has_procedure(&active.child(name.key())) && !self.has_stored_procedure(name)
            }
            Node::Call(Callee::Check(words), _) => words.first().is_some_and(is_short_statistic),
            Node::Command(command) if let Command::Verb(CommandVerb("reset"), words, _) = &**command => {
                let is_own = |word: &Word| self.is_tracked(&counter_name(word));
                words.iter().any(|word| self.to_reset(active, word).is_some() && !is_own(word))
            }
            _ => node.variable().is_some_and(is_variable),
        }
    }

    /// The refusal of a `node` whose name both the `owner` and its victim have.
    pub(super) fn meant_for_either(&self, owner: &Name, active: Option<&Name>, node: &Node) -> Error {
        // In a group's procedure, `orc.hp -= 3` changes the member that runs it, but `$orc.hp` does not read that one's.
        let group = self.group_of(owner).filter(|_| !matches!(node, Node::Global(_)));
        let [who, own] = [owner, group.as_ref().unwrap_or(owner)].map(|name| excerpt(name.key()));
        let is_variable = node.variable().is_some_and(|name| self.has_variable(name));
        let (other, help) = match active.filter(|_| !is_variable).map(|active| excerpt(active.key())) {
            Some(active) => (active.to_string(), format!("put `{own}.` or `{active}.` before the name")),
            None => {
                let outside = if matches!(node, Node::Global(_)) {
                    "make it a parameter"
                } else {
                    "leave the change to the caller"
                };
                (
                    "its victim".to_owned(),
                    format!("for its own, put `{own}.` before the name; for the other, {outside}"),
                )
            }
        };
        Error::new(Code::Ambiguous, format!("this could be meant for {who} or for {other}")).with_help(help)
    }
}

/// The refusal of a name that the `active` character has, and the `owner` lacks.
pub(super) fn not_of_owner(owner: &Name, active: &Name) -> Error {
    let [who, active] = [owner, active].map(|name| excerpt(name.key()));
    Error::new(Code::Ambiguous, format!("this could be meant for {who} or for {active}"))
        .with_help(format!("{who} has no such name; for the other's, put `{active}.` before it"))
}

/// The refusal of a short name in a procedure that was called for a whole `group`.
pub(super) fn of_whole_group(group: &Name, member: &Name) -> Error {
    let [group, member] = [group, member].map(|name| excerpt(name.key()));
    Error::new(Code::Ambiguous, format!("{group} is a group, so this could be meant for any of them"))
        .with_help(format!("call the procedure of one of them, such as {member}"))
}
