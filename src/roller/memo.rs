//! Remembers what the odds have said of `mean(X)` or a `best`, since a loop may ask many times.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Roller;
use super::choice::Consulted;
use crate::error::Result;
use crate::ir::{Callee, Global, Holding, Names, Node, NodeId, Program, Slot};
use crate::name::Name;
use crate::value::Value;

/// By the address of the node whose odds were asked for.
pub(crate) type Memos = FxHashMap<*const Node, Memo>;

pub(crate) struct Memo {
    /// Keeps the node's address from being used again.
    _program: Arc<Program>,
    /// The variables that the node reads. `None` if its odds depend on more than those.
    pub(super) inputs: Option<(Vec<Slot>, Vec<Global>)>,
    /// What the node calls. A sheet's roll has the statistics in it as constants, which are no inputs.
    called: FxHashMap<Callee, Arc<Program>>,
    /// What the variables that it changes are. A counter's range is no input either.
    holdings: FxHashMap<Name, Holding>,
    /// For a statistic: its value for each value of the inputs.
    pub(super) by_inputs: FxHashMap<Vec<Option<Value>>, Value>,
    /// For the body of a choice.
    pub(super) consulted: Option<Consulted>,
}

impl Memo {
    fn new(asking: &Arc<Program>, root: NodeId, names: &mut dyn Names) -> Result<Self> {
        let mut globals = Vec::new();
        let (mut called, mut holdings) = (FxHashMap::default(), FxHashMap::default());
        let mut reads_more = !asking.closures().is_empty();
        asking.walk(root, names, &mut |program, id, names| {
            match &program[id] {
                Node::Stack(_) => reads_more = true,
                // A macro is compiled anew for each call, and its attributes are among the inputs.
                Node::Call(Callee::Macro(_), _) => {}
                Node::Call(callee, _) => called.extend(names.program(callee).map(|it| (callee.clone(), it))),
                Node::Update(name, ..) | Node::Deal(name, _) | Node::SetGlobal(name, ..) => {
                    holdings.insert(name.clone(), names.holding(name));
                }
                _ => {}
            }
            globals.append(&mut program.globals_read(id));
            Ok(())
        })?;
        let slots = asking.slots_read(root);
        // A parameter's default is rolled with all the program's variables in view.
        reads_more |= slots.iter().any(|&slot| asking.roll_parameter(slot).is_some());
        let inputs = (!reads_more).then_some((slots, globals));
        Ok(Self {
            _program: asking.clone(),
            inputs,
            called,
            holdings,
            by_inputs: FxHashMap::default(),
            consulted: None,
        })
    }

    /// Whether each call and each change still means what it did.
    fn is_current(&self, names: &mut dyn Names) -> bool {
        self.called.iter().all(|(callee, old)| names.program(callee).is_ok_and(|new| are_alike(old, &new)))
            && self.holdings.iter().all(|(name, old)| names.holding(name) == *old)
    }
}

/// Any verb makes the session compile its programs again, mostly to the same effect.
fn are_alike(old: &Arc<Program>, new: &Arc<Program>) -> bool {
    fn constants(program: &Program) -> impl Iterator<Item = &Value> {
        program.ids().filter_map(|id| program.as_constant(id))
    }
    Arc::ptr_eq(old, new) || (old.source.text == new.source.text && constants(old).eq(constants(new)))
}

impl Roller<'_> {
    fn memos(&mut self) -> &mut Memos {
        self.host.memos().unwrap_or(&mut self.memos)
    }

    /// Takes out what is known of a node's odds. [`Self::remember`] puts it back.
    pub(super) fn recall(&mut self, program: &Arc<Program>, root: NodeId) -> Result<Memo> {
        match self.memos().remove(&std::ptr::from_ref(&program[root])) {
            Some(memo) if memo.is_current(self.host) => Ok(memo),
            _ => Memo::new(program, root, self.host),
        }
    }

    pub(super) fn remember(&mut self, program: &Program, root: NodeId, memo: Memo) {
        self.memos().insert(&program[root], memo);
    }
}
