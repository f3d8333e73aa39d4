//! What a running program needs from whoever runs it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Stack;
use crate::error::{Code, Error, Result};
use crate::ir::{Callee, Command, Global, Inquiry, Lifetime, Names, Program};
use crate::name::Name;
use crate::random::Dice;
use crate::reply::{Reply, Styled};
use crate::value::Value;

/// Where a command or an inquiry stands.
pub(crate) struct Site<'a> {
    pub(crate) program: &'a Arc<Program>,
    pub(crate) locals: &'a [Option<Value>],
    pub(crate) stack: &'a Stack,
}

pub(crate) trait Host: Names {
    fn dice(&mut self) -> &mut Dice;

    fn assign(&mut self, name: &Name, lifetime: Lifetime, value: &Value) -> Result<()>;

    /// Gives what the command prints.
    fn command(&mut self, command: &Command, site: &Site<'_>) -> Result<Styled>;

    fn inquire(&mut self, inquiry: &Inquiry, trials: Option<Value>, site: &Site<'_>) -> Result<Reply>;
}

/// A host that can change nothing outside itself. What is assigned lasts as long as it does.
pub(crate) struct Detached<'a, N> {
    names: N,
    dice: &'a mut Dice,
    pub(super) assigned: FxHashMap<Name, Value>,
}

impl<'a, N: Names> Detached<'a, N> {
    pub(crate) fn new(names: N, dice: &'a mut Dice) -> Self {
        Self { names, dice, assigned: FxHashMap::default() }
    }
}

impl<N: Names> Names for Detached<'_, N> {
    fn global(&mut self, global: &Global) -> Result<Value> {
        match global {
            Global::Variable(name) if let Some(value) = self.assigned.get(name) => Ok(value.clone()),
            _ => self.names.global(global),
        }
    }

    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>> {
        self.names.program(callee)
    }

    fn rehearse(&mut self, command: &Command) -> Result<()> {
        self.names.rehearse(command)
    }
}

impl<N: Names> Host for Detached<'_, N> {
    fn dice(&mut self) -> &mut Dice {
        self.dice
    }

    fn assign(&mut self, name: &Name, _: Lifetime, value: &Value) -> Result<()> {
        self.assigned.insert(name.clone(), value.clone());
        Ok(())
    }

    fn command(&mut self, command: &Command, _: &Site<'_>) -> Result<Styled> {
        self.names.rehearse(command).map(|()| Styled::default())
    }

    fn inquire(&mut self, _: &Inquiry, _: Option<Value>, _: &Site<'_>) -> Result<Reply> {
        Err(Error::new(Code::NoOdds, "`odds` and `simulate` cannot be part of a roll"))
    }
}
