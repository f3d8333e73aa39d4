//! Ways through a program's nodes, and through all that it calls.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::{Callee, Global, Names, Node, NodeId, Pool, PoolSource, Program, Slot};
use crate::error::Result;
use crate::limits;
use crate::name::Name;

/// The children of a node, of which there are seldom many.
pub(crate) type Operands = SmallVec<[NodeId; 4]>;

/// Looks at one node. It is handed the names, which the walk is using too.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(&Arc<Program>, NodeId, &mut dyn Names) -> Result<()>;

impl Program {
    /// Whether it has a set of several dice with a modifier on each, such as `2d6+3` alone on a line.
    pub(crate) fn has_set(&self) -> bool {
        self.nodes().any(|node| match node {
            Node::Pool(Pool { source: PoolSource::Dice { count, bonus, .. }, .. }) => {
                *bonus != 0 && self.as_constant(*count) != Some(&1.into())
            }
            _ => false,
        })
    }

    /// The nodes that this one's value is worked out from, in the order of evaluation.
    pub(crate) fn children(&self, id: NodeId) -> Operands {
        match &self[id] {
            Node::Constant(_)
            | Node::Local(_)
            | Node::Global(_)
            | Node::Stack(_)
            | Node::Fail(_)
            | Node::Command(_)
            | Node::Inquiry(_) => Operands::new(),
            Node::Unary(_, operand)
            | Node::Measure(_, operand)
            | Node::Field(operand, _)
            | Node::SetLocal(_, operand)
            | Node::SetGlobal(_, _, operand)
            | Node::Update(_, _, operand)
            | Node::Deal(_, operand)
            | Node::Push(operand)
            | Node::Named(_, operand)
            | Node::Attempt(operand)
            | Node::Given(operand)
            | Node::Boosted(_, operand)
            | Node::Operand(operand)
            | Node::Body(operand)
            | Node::Display(operand)
            | Node::Marked(_, operand)
            | Node::Annotated { plain: operand, .. } => smallvec![*operand],
            Node::Statistic(_, roll, percent) => [*roll].into_iter().chain(*percent).collect(),
            Node::Replace { list, position, value } => smallvec![*list, *position, *value],
            Node::Choice(choice) => smallvec![choice.options, choice.body],
            Node::Print(print) => smallvec![print.value],
            Node::Element(first, second)
            | Node::Through(first, second)
            | Node::Loop { condition: first, body: second, .. }
            | Node::Repeat { count: first, body: second } => smallvec![*first, *second],
            Node::Chain(first, links) => {
                [*first].into_iter().chain(links.iter().map(|&(_, id)| id)).collect()
            }
            Node::Logic { operands, .. } | Node::Sequence(operands) | Node::Call(_, operands) => {
                Operands::from_slice(operands)
            }
            Node::Record(fields) => fields.iter().map(|&(_, value)| value).collect(),
            Node::If { branches, otherwise } => {
                branches.iter().flat_map(|&(condition, body)| [condition, body]).chain([*otherwise]).collect()
            }
            Node::Case { subject, arms, .. } => [*subject].iter().chain(arms).copied().collect(),
            Node::For(each) => each.lists.iter().chain([&each.body]).copied().collect(),
            Node::Pool(pool) => {
                let mut operands = Operands::new();
                pool.push_operands(&mut operands);
                operands
            }
        }
    }

    /// A node and all below it, each after its children.
    pub(crate) fn descendants(&self, root: NodeId) -> Vec<NodeId> {
        let (mut found, mut waiting) = (Vec::with_capacity(16), SmallVec::<[_; 16]>::from_elem(root, 1));
        while let Some(id) = waiting.pop() {
            found.push(id);
            waiting.extend_from_slice(&self.children(id));
        }
        found.reverse();
        found
    }

    /// What a call may evaluate: the defaults, then the body.
    pub(crate) fn entry_points(&self) -> impl Iterator<Item = NodeId> {
        self.parameters.iter().filter_map(|parameter| parameter.default).chain([self.root])
    }

    /// The globals that one node may read.
    pub(crate) fn globals_read(&self, id: NodeId) -> Vec<Global> {
        let name = match &self[id] {
            Node::Global(Global::Variable(name)) | Node::Update(name, ..) | Node::Deal(name, _) => name,
            Node::Local(slot) if let Some(name) = &self.slots[slot.index()] => name,
            Node::Global(other) => return vec![other.clone()],
            _ => return Vec::new(),
        };
        [name.clone()]
            .into_iter()
            .chain(as_field(name).map(|(record, _)| record))
            .map(Global::Variable)
            .collect()
    }

    /// The slots that a node and those below it may read.
    pub(crate) fn slots_read(&self, root: NodeId) -> Vec<Slot> {
        let mut slots = Vec::new();
        for id in self.descendants(root) {
            slots.extend(if let Node::Local(slot) = self[id] { Some(slot) } else { None });
            for global in self.globals_read(id) {
                if let Global::Variable(name) = global {
                    slots.extend(self.slots_named(&name));
                }
            }
        }
        slots
    }

    /// Visits a node, all below it and all that they call, in the order written, and each program once.
    pub(crate) fn walk(
        self: &Arc<Self>,
        root: NodeId,
        names: &mut dyn Names,
        visit: Visitor<'_>,
    ) -> Result<()> {
        Walk { names, visit, seen: FxHashSet::default() }.through(self, root, 0)
    }
}

/// `hero.might` as the variable `hero` and the field `might`: its meaning if no variable has the whole name.
pub(crate) fn as_field(name: &Name) -> Option<(Name, Name)> {
    name.key().rsplit_once('.').map(|(record, field)| (Name::new(record), Name::new(field)))
}

struct Walk<'a> {
    names: &'a mut dyn Names,
    visit: Visitor<'a>,
    seen: FxHashSet<Callee>,
}

impl Walk<'_> {
    fn through(&mut self, program: &Arc<Program>, root: NodeId, depth: usize) -> Result<()> {
        limits::with_stack(depth, || {
            for id in program.descendants(root) {
                (self.visit)(program, id, self.names)?;
                if let Node::Call(callee, _) = &program[id]
                    && self.seen.insert(callee.clone())
                    && let Ok(called) = self.names.program(callee)
                {
                    called.entry_points().try_for_each(|root| self.through(&called, root, depth + 1))?;
                }
            }
            program.closures().iter().try_for_each(|(_, it)| self.through(&it.program, it.root, depth + 1))
        })
    }
}
