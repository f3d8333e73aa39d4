//! The nodes that take the place of a look-up: a branch for each creature, the members of a group, and the latest d20.

use super::{NATURAL, Uses};
use crate::ir::{
    Global, Holding, Lifetime, Member, Modifier, Node, NodeId, Pool, PoolSource, Program, Sides, as_field,
    rules,
};
use crate::name::Name;
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, List, Value};

pub(super) struct Rewriter<'a> {
    pub(super) uses: &'a Uses,
    pub(super) program: Program,
    /// The place of the node in hand, which the new nodes get too.
    pub(super) span: Span,
}

impl Rewriter<'_> {
    pub(super) fn replacement(&mut self, original: &Program, id: NodeId) -> Option<Node> {
        let has_creatures = !self.uses.creatures.is_empty();
        match &original[id] {
            &Node::Through(owner, inner) if has_creatures => {
                Some(self.through(self.program[owner].clone(), original[inner].clone()))
            }
            Node::Field(record, field) if has_creatures => Some(self.field(*record, field)),
            Node::Pool(term) if self.uses.reads_natural => self.noting_natural(term),
            command @ Node::Command(_) => self.command(command),
            Node::SetGlobal(name, Lifetime::Persistent | Lifetime::Unchanged, _)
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

    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.program.add(node, self.span)
    }

    pub(super) fn binary(&mut self, left: Node, operator: BinaryOp, right: Node) -> Node {
        Node::Chain(self.add(left), vec![(operator, self.add(right))])
    }

    pub(super) fn compare(&mut self, left: Node, comparison: Comparison, right: Node) -> Node {
        self.binary(left, BinaryOp::Compare(comparison), right)
    }

    pub(super) fn either(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        Node::If { branches: vec![(self.add(condition), self.add(then))], otherwise: self.add(otherwise) }
    }

    /// Adds a step that evaluates `value` once, and gives the node that reads it back.
    pub(super) fn bound(&mut self, value: Node, steps: &mut Vec<NodeId>) -> Node {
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
    pub(super) fn by_creature(
        &mut self,
        owner: &Node,
        mut arm: impl FnMut(&mut Self, Option<&Name>) -> Node,
    ) -> Node {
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
    pub(crate) fn for_variable(&self, name: Name) -> Self {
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
