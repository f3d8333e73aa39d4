//! What a running program needs from whoever runs it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Stack;
use super::memo::Memos;
use crate::error::{Code, Error, Result};
use crate::ir::{Callee, Command, Global, Holding, Inquiry, Lifetime, Names, Program, rules};
use crate::name::Name;
use crate::random::Dice;
use crate::reply::{Message, Reply, Styled};
use crate::source::Span;
use crate::value::{BinaryOp, Value};

/// Where a command or an inquiry stands.
pub(crate) struct Site<'a> {
    pub(crate) program: &'a Arc<Program>,
    pub(crate) locals: &'a [Option<Value>],
    pub(crate) stack: &'a Stack,
}

impl Site<'_> {
    /// Points `error` at a part of the command, such as one of its words.
    pub(crate) fn blame(&self, span: Span, error: Error) -> Error {
        error.at(&self.program.source, span)
    }
}

/// How a variable came by its new value.
pub(crate) enum Change {
    /// `+=` or `-=`, and its operand.
    By(BinaryOp, Value),
    /// A `-=` that found nothing to take out of a plain list.
    Miss,
    /// `let` on a creature's value, or any change to one element of a plain list.
    Set,
    /// The indices of the cards that left a deck.
    Drawn(Vec<usize>),
}

/// Where a host has put a value.
pub(crate) struct Assigned {
    /// The variable's real name, such as `aria.hp` for `hp`.
    pub(crate) name: Name,
    /// What to tell of it, if it is stored: `hp 36/44`, or the ` (replaced 300)` after a `save persist`.
    pub(crate) report: Option<Styled>,
}

impl Assigned {
    /// A variable that lasts only as long as this run.
    pub(crate) fn unstored(name: Name) -> Self {
        Self { name, report: None }
    }
}

pub(crate) trait Host: Names {
    fn dice(&mut self) -> &mut Dice;

    /// Makes or replaces a variable.
    fn assign(&mut self, name: &Name, lifetime: Lifetime, value: &Value) -> Result<Assigned>;

    /// Puts `value` wherever the variable lives already.
    fn change(&mut self, name: &Name, change: &Change, value: &Value) -> Result<Assigned>;

    /// Starts a block whose changes a `given` may take back. Blocks nest.
    fn begin_attempt(&mut self);

    fn end_attempt(&mut self, is_kept: bool);

    /// Where to keep the answers to `mean` and `chance`, if they should outlast one roll.
    fn memos(&mut self) -> Option<&mut Memos> {
        None
    }

    /// Gives what the command prints, and the dice of its operands.
    fn command(&mut self, command: &Command, site: &Site<'_>) -> Result<Message>;

    fn inquire(&mut self, inquiry: &Inquiry, trials: Option<Value>, site: &Site<'_>) -> Result<Reply>;
}

/// The new value of each variable. One that lasts for the run hides a stored counter or deck.
type Variables = FxHashMap<Name, (Value, Lifetime)>;

/// A host that can change nothing outside itself. What is assigned lasts as long as it does.
pub(crate) struct Detached<'a, N> {
    names: N,
    dice: &'a mut Dice,
    pub(super) assigned: Variables,
    /// What was assigned at the start of each open attempt.
    attempts: Vec<Variables>,
    memos: Memos,
}

impl<'a, N: Names> Detached<'a, N> {
    pub(crate) fn new(names: N, dice: &'a mut Dice) -> Self {
        Self { names, dice, assigned: FxHashMap::default(), attempts: Vec::new(), memos: Memos::default() }
    }
}

impl<N: Names> Names for Detached<'_, N> {
    fn global(&mut self, global: &Global) -> Result<Value> {
        match global {
            Global::Variable(name) if let Some((value, _)) = self.assigned.get(name) => Ok(value.clone()),
            _ => self.names.global(global),
        }
    }

    fn holding(&mut self, name: &Name) -> Holding {
        match self.assigned.get(name) {
            Some((_, Lifetime::Run)) => Holding::Plain,
            _ => self.names.holding(name),
        }
    }

    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>> {
        self.names.program(callee)
    }

    fn dry_run(&mut self, command: &Command) -> Result<()> {
        self.names.dry_run(command)
    }
}

impl<N: Names> Host for Detached<'_, N> {
    fn dice(&mut self) -> &mut Dice {
        self.dice
    }

    fn assign(&mut self, name: &Name, lifetime: Lifetime, value: &Value) -> Result<Assigned> {
        let value = match (lifetime, self.names.holding(name)) {
            // Only a rewritten `deck` or `reset` assigns to a deck here.
            (Lifetime::Run, _) | (_, Holding::Plain | Holding::Deck) => value.clone(),
            (_, Holding::Counter(bounds)) => rules::counter_level(name, bounds, value)?.into(),
        };
        self.assigned.insert(name.clone(), (value, lifetime));
        Ok(Assigned::unstored(name.clone()))
    }

    fn change(&mut self, name: &Name, _: &Change, value: &Value) -> Result<Assigned> {
        let lifetime = self.assigned.get(name).map_or(Lifetime::Persistent, |&(_, lifetime)| lifetime);
        self.assigned.insert(name.clone(), (value.clone(), lifetime));
        Ok(Assigned::unstored(name.clone()))
    }

    fn begin_attempt(&mut self) {
        self.attempts.push(self.assigned.clone());
    }

    fn end_attempt(&mut self, is_kept: bool) {
        if let Some(before) = self.attempts.pop().filter(|_| !is_kept) {
            self.assigned = before;
        }
    }

    fn memos(&mut self) -> Option<&mut Memos> {
        Some(&mut self.memos)
    }

    fn command(&mut self, command: &Command, _: &Site<'_>) -> Result<Message> {
        self.names.dry_run(command).map(|()| Message::default())
    }

    fn inquire(&mut self, _: &Inquiry, _: Option<Value>, _: &Site<'_>) -> Result<Reply> {
        Err(Error::new(Code::NoOdds, "`odds` and `simulate` cannot be part of a roll"))
    }
}
