//! `let hp = 30` hides the counter or deck `$hp`, so that `$hp -= 1` then changes a plain variable.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Holding, Lifetime, Names, Node, NodeId, Program};
use crate::name::Name;

/// Which counters and decks a question hides.
#[derive(Default)]
pub(super) struct Hiding {
    changed: FxHashSet<Name>,
    /// For each, whether it is sure to be hidden before it is first changed.
    hidden: FxHashMap<Name, bool>,
}

impl Hiding {
    /// Meets the nodes in the order of their evaluation. `root` is given for those of the question itself.
    pub(super) fn note(
        &mut self,
        program: &Program,
        id: NodeId,
        root: Option<NodeId>,
        names: &mut dyn Names,
    ) -> Result<()> {
        let name = match &program[id] {
            Node::Update(name, ..) | Node::Deal(name, _) if names.holding(name) != Holding::Plain => {
                self.changed.insert(name.clone());
                name
            }
            Node::SetGlobal(name, Lifetime::Run, _) if names.holding(name) != Holding::Plain => {
                let is_first = !self.changed.contains(name);
                *self.hidden.entry(name.clone()).or_default() |=
                    is_first && root.is_some_and(|root| runs_once(program, root, id));
                name
            }
            _ => return Ok(()),
        };
        if self.hidden.get(name) != Some(&false) || !self.changed.contains(name) {
            return Ok(());
        }
        let message = format!("this both changes the stored ${} and may hide it", excerpt(name.key()));
        Err(program
            .blame(id, Error::new(Code::NoOdds, message).with_help("give the new variable another name")))
    }

    pub(super) fn holding(&self, name: &Name, names: &mut dyn Names) -> Holding {
        if self.hidden.contains_key(name) { Holding::Plain } else { names.holding(name) }
    }
}

/// Whether the node `id` is worked out exactly once each time that `root` is.
pub(super) fn runs_once(program: &Program, root: NodeId, id: NodeId) -> bool {
    use Node::*;
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop_if(|node| *node != id) {
        let count = match program[node] {
            If { .. } | Case { .. } | Logic { .. } | Repeat { .. } => 1,
            Unary(..) | Chain(..) | Pool(_) | Measure(..) | Element(..) | Record(_) | Field(..) => usize::MAX,
            SetLocal(..) | SetGlobal(..) | Update(..) | Push(_) | Sequence(_) | Attempt(_) => usize::MAX,
            Operand(_) | Print(_) | Body(_) | Display(_) | Marked(..) | Annotated { .. } => usize::MAX,
            _ => 0,
        };
        waiting.extend(program.children(node).into_iter().take(count));
    }
    !waiting.is_empty()
}
