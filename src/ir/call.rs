//! Parameters, and how a call's arguments are matched with them.

use std::sync::Arc;

use super::{Node, NodeId, Pool, PoolSource, Program, Sides, Slot};
use crate::error::{Code, Error, Result, excerpt};
use crate::limits::Limits;
use crate::name::Name;
use crate::value::{Faces, Value};

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) slot: Slot,
    /// Evaluated in the called program, after the parameters before it are bound.
    pub(crate) default: Option<NodeId>,
    pub(crate) passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    Value,
    /// The same, but dice like those that the program rolls are taken for a mistake.
    Number,
    /// The same, but only for the very kind of die that the program rolls, since a bonus may be rolled.
    Bonus,
    /// The argument is rolled afresh each time that the parameter is read.
    Roll,
}

/// The argument of a `roll` parameter, with the caller's variables.
#[derive(Debug)]
pub(crate) struct Closure {
    pub(crate) program: Arc<Program>,
    pub(crate) root: NodeId,
    pub(crate) locals: Vec<Option<Value>>,
}

impl Program {
    /// Each argument in the order written, with the parameter of `callee` that it is for.
    pub(crate) fn match_arguments<'c>(
        &self,
        arguments: &[NodeId],
        callee: &'c Self,
    ) -> Result<Vec<(&'c Parameter, NodeId)>> {
        let mut matched: Vec<(&Parameter, NodeId)> = Vec::with_capacity(arguments.len());
        let is_given =
            |matched: &[(&Parameter, NodeId)], slot| matched.iter().any(|(given, _)| given.slot == slot);
        for (index, &argument) in arguments.iter().enumerate() {
            let (parameter, value) = match &self[argument] {
                Node::Named(name, value) => {
                    let is_it =
                        |parameter: &&Parameter| callee.slots[parameter.slot.index()].as_ref() == Some(name);
                    let problem = |problem| {
                        self.blame(argument, callee.refusal(&format!("{problem} `{}`", excerpt(name.key()))))
                    };
                    match callee.parameters.iter().find(is_it) {
                        None => return Err(problem("has no parameter")),
                        Some(parameter) if is_given(&matched, parameter.slot) => {
                            return Err(problem("is given two values for"));
                        }
                        Some(parameter) => (parameter, *value),
                    }
                }
                _ => {
                    (callee.parameters.get(index).ok_or_else(|| callee.too_many(arguments.len()))?, argument)
                }
            };
            let first = match &self[self.bare(value)] {
                Node::Chain(first, _) => *first,
                Node::Pool(Pool { source: PoolSource::Elements(added), modifiers, tally: None })
                    if modifiers.is_empty() =>
                {
                    added.first().map_or(value, |first| *first)
                }
                _ => value,
            };
            if self.is_like_dice_of(callee, parameter.passing, first) {
                let error =
                    callee.refusal(&format!("takes a number for `{}`, not dice", callee.name_of(parameter)));
                let usage = error.help().unwrap_or_default();
                let dice = excerpt(self.source.slice(self.span(first)));
                let help = match self.number_meant(first, callee, parameter) {
                    Some(number) => {
                        format!("write `{number}` in place of `{dice}`, since the game rolls the dice")
                    }
                    None if first != value => {
                        format!(
                            "pass only the bonus, since the game rolls the dice; `(sum {dice})` would add a roll of your own"
                        )
                    }
                    None => format!("{usage}, or write `sum {dice}` to pass what dice roll"),
                };
                return Err(self.blame(value, error.with_help(help)));
            }
            matched.push((parameter, value));
        }
        let is_missing =
            |parameter: &&Parameter| parameter.default.is_none() && !is_given(&matched, parameter.slot);
        match callee.parameters.iter().find(is_missing) {
            Some(missing) => Err(callee.refusal(&format!("needs a value for `{}`", callee.name_of(missing)))),
            None => Ok(matched),
        }
    }

    /// Whether an argument is a bare dice term that `callee` could have rolled itself. `.wod.pool(5d10)` is
    /// a slip for `.wod.pool(5)`, but `.wod.pool(1d6)` rolls the size of the pool.
    fn is_like_dice_of(&self, callee: &Self, passing: Passing, argument: NodeId) -> bool {
        if matches!(passing, Passing::Value | Passing::Roll) {
            return false;
        }
        let argument = self.bare(argument);
        let Node::Pool(term @ Pool { source: PoolSource::Dice { .. }, tally: None, .. }) = &self[argument]
        else {
            return false;
        };
        let own = callee.nodes().filter_map(|node| match node {
            Node::Pool(own @ Pool { source: PoolSource::Dice { .. }, .. }) => Some(callee.written_faces(own)),
            _ => None,
        });
        let (own, faces): (Vec<_>, _) = (own.collect(), self.written_faces(term));
        let are_unknown = own.is_empty() || own.contains(&None);
        passing == Passing::Number && are_unknown || faces.is_some() && own.contains(&faces)
    }

    /// The 8 of `d8` if `callee` makes the parameter the sides of its dice, or the 5 of `5d10` if their number.
    fn number_meant(&self, argument: NodeId, callee: &Self, parameter: &Parameter) -> Option<&Value> {
        let parts = |node: &Node| match *node {
            Node::Pool(Pool {
                source: PoolSource::Dice { count, sides: Sides::Numbered(sides), .. },
                ..
            }) => Some([sides, count]),
            _ => None,
        };
        let argument = self.bare(argument);
        let reads_it = |part| callee.slots_read(part).contains(&parameter.slot);
        // Where the other half is a parameter too, one number would not do for the dice.
        let part = callee.nodes().filter_map(parts).find_map(|own| {
            (0..2).find(|&part| reads_it(own[part]) && callee.as_constant(own[1 - part]).is_some())
        })?;
        self.as_constant(parts(&self[argument])?[part])
    }

    /// The faces of a dice term, if they are constants.
    fn written_faces(&self, term: &Pool) -> Option<Faces> {
        let PoolSource::Dice { sides, .. } = &term.source else { return None };
        let constant = &mut |&id: &NodeId, _| self.as_constant(id).cloned().ok_or(());
        sides.try_map(constant).ok()?.faces(Limits::Default).ok()
    }

    fn name_of(&self, parameter: &Parameter) -> String {
        self.slots[parameter.slot.index()]
            .as_ref()
            .map(|name| excerpt(&name.to_string()).into_owned())
            .unwrap_or_default()
    }

    fn too_many(&self, given: usize) -> Error {
        self.refusal(&match self.parameters.len() {
            0 => "takes no arguments".to_owned(),
            1 => format!("takes one argument, not {given}"),
            most => format!("takes {most} arguments, not {given}"),
        })
    }

    fn refusal(&self, problem: &str) -> Error {
        let label = self.source.origin.label().unwrap_or_default();
        let callee = excerpt(&label);
        let error = Error::new(Code::Arguments, format!("{callee} {problem}"));
        let names: Vec<_> = self.parameters.iter().map(|parameter| self.name_of(parameter)).collect();
        if names.is_empty() {
            error
        } else {
            error.with_help(format!("call it as {callee}({})", excerpt(&names.join(", "))))
        }
    }

    /// Marks the parameters named in `numbers` as [`Passing::Number`], and a first one named in `bonuses` as [`Passing::Bonus`].
    pub(crate) fn refuse_dice_for(&mut self, numbers: &[&str], bonuses: &[&str]) {
        for (index, parameter) in self.parameters.iter_mut().enumerate() {
            let name = self.slots[parameter.slot.index()].as_ref().map_or("", Name::key);
            parameter.passing = match parameter.passing {
                Passing::Value if numbers.contains(&name) => Passing::Number,
                Passing::Value if index == 0 && bonuses.contains(&name) => Passing::Bonus,
                other => other,
            };
        }
    }

    /// The program for one call, which knows the arguments of its `roll` parameters.
    pub(crate) fn with_closures(&self, closures: Vec<(Slot, Arc<Closure>)>) -> Self {
        Self { closures, ..self.clone() }
    }

    pub(crate) fn closures(&self) -> &[(Slot, Arc<Closure>)] {
        &self.closures
    }

    pub(crate) fn roll_parameter(&self, slot: Slot) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.slot == slot && parameter.passing == Passing::Roll)
    }

    /// Whether a call is the last thing that this program does, so that its value is the program's.
    pub(crate) fn is_last_call(&self, call: NodeId) -> bool {
        self.last_calls.binary_search(&call).is_ok()
    }

    pub(super) fn find_last_calls(&self) -> Vec<NodeId> {
        let mut calls = Vec::new();
        let mut waiting = smallvec::SmallVec::<[_; 8]>::from_elem(self.root, 1);
        while let Some(id) = waiting.pop() {
            match &self[id] {
                Node::Call(..) => calls.push(id),
                Node::Push(last) | Node::Body(last) => waiting.push(*last),
                Node::Sequence(statements) => waiting.extend(statements.last().copied()),
                Node::If { branches, otherwise } => {
                    waiting.extend(branches.iter().map(|&(_, body)| body).chain([*otherwise]))
                }
                Node::Case { arms, .. } => waiting.extend(arms.iter().copied()),
                _ => {}
            }
        }
        calls.sort_unstable();
        calls
    }
}
