//! What a running program needs from whoever runs it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Stack;
use super::statistic::Statistics;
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
    /// `let` on a creature's value, or any change to one element of a plain list.
    Set,
    /// The indices of the cards that left a deck.
    Drawn(Vec<usize>),
}

pub(crate) trait Host: Names {
    fn dice(&mut self) -> &mut Dice;

    /// Gives what to add to the line of a `save persist`, such as ` (replaced 300)`.
    fn assign(&mut self, name: &Name, lifetime: Lifetime, value: &Value) -> Result<Styled>;

    /// Stores `value` where the variable lives. Gives the report of a stored change, such as `hp 36/44`.
    fn change(&mut self, name: &Name, change: &Change, value: &Value) -> Result<Option<Styled>>;

    /// Starts a block whose changes a `given` may take back. Blocks nest.
    fn begin_attempt(&mut self);

    fn end_attempt(&mut self, is_kept: bool);

    /// Where to keep the answers to `mean` and `chance`, if they should outlast one roll.
    fn statistics(&mut self) -> Option<&mut Statistics> {
        None
    }

    /// Gives what the command prints, and the dice of its operands.
    fn command(&mut self, command: &Command, site: &Site<'_>) -> Result<Message>;

    fn inquire(&mut self, inquiry: &Inquiry, trials: Option<Value>, site: &Site<'_>) -> Result<Reply>;
}

/// The new value of each variable. One that lasts for the run hides a stored counter or deck.
type Assigned = FxHashMap<Name, (Value, Lifetime)>;

/// A host that can change nothing outside itself. What is assigned lasts as long as it does.
pub(crate) struct Detached<'a, N> {
    names: N,
    dice: &'a mut Dice,
    pub(super) assigned: Assigned,
    /// What was assigned at the start of each open attempt.
    attempts: Vec<Assigned>,
    statistics: Statistics,
}

impl<'a, N: Names> Detached<'a, N> {
    pub(crate) fn new(names: N, dice: &'a mut Dice) -> Self {
        Self {
            names,
            dice,
            assigned: FxHashMap::default(),
            attempts: Vec::new(),
            statistics: Statistics::default(),
        }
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

    fn assign(&mut self, name: &Name, lifetime: Lifetime, value: &Value) -> Result<Styled> {
        let value = match (lifetime, self.names.holding(name)) {
            // Only a rewritten `deck` or `reset` assigns to a deck here.
            (Lifetime::Run, _) | (_, Holding::Plain | Holding::Deck) => value.clone(),
            (_, Holding::Counter(bounds)) => rules::counter_level(name, bounds, value)?.into(),
        };
        self.assigned.insert(name.clone(), (value, lifetime));
        Ok(Styled::default())
    }

    fn change(&mut self, name: &Name, _: &Change, value: &Value) -> Result<Option<Styled>> {
        let lifetime = self.assigned.get(name).map_or(Lifetime::Persistent, |&(_, lifetime)| lifetime);
        self.assigned.insert(name.clone(), (value.clone(), lifetime));
        Ok(None)
    }

    fn begin_attempt(&mut self) {
        self.attempts.push(self.assigned.clone());
    }

    fn end_attempt(&mut self, is_kept: bool) {
        if let Some(before) = self.attempts.pop().filter(|_| !is_kept) {
            self.assigned = before;
        }
    }

    fn statistics(&mut self) -> Option<&mut Statistics> {
        Some(&mut self.statistics)
    }

    fn command(&mut self, command: &Command, _: &Site<'_>) -> Result<Message> {
        self.names.dry_run(command).map(|()| Message::default())
    }

    fn inquire(&mut self, _: &Inquiry, _: Option<Value>, _: &Site<'_>) -> Result<Reply> {
        Err(Error::new(Code::NoOdds, "`odds` and `simulate` cannot be part of a roll"))
    }
}
