//! How a running program finds what lies outside it.

use std::sync::Arc;

use super::{CheckedCall, Command, Effect, Program, Start, Word};
use crate::error::{Code, Error, Result, excerpt};
use crate::name::Name;
use crate::value::{Number, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Global {
    /// `$name`
    Variable(Name),
    /// Bare words inside `roll`, which only a statistic of the active character can answer.
    Statistic(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Procedure(Name),
    /// `check force +2`
    Check(Vec<Word>),
    /// `run duel.dice life=27`
    File(Vec<Word>),
    Macro(Arc<Macro>),
    /// `.names[Surname]`, `draw 3 .rumours`
    Table(Arc<TableView>),
    /// One of the others, as the checker has spelled it out for this call.
    Checked(Arc<CheckedCall>),
}

/// A random table that is used in another way than by rolling one whole row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TableView {
    pub(crate) table: Name,
    /// The header or the number of one column, as it was typed.
    pub(crate) column: Option<String>,
    pub(crate) yields: TableYield,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TableYield {
    /// One row. The call takes the table's own arguments.
    Row,
    /// One face of the row that is rolled, always the same, which tells rows apart without rolling their dice.
    Face,
    /// A list of different rows. The call takes their number.
    Draw,
    /// A list of all the rows.
    AllRows,
}

/// A line in another tool's notation, which can be read only once its attributes and queries have values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Macro {
    pub(crate) text: String,
    pub(crate) parameters: Vec<Name>,
}

/// What kind of variable a name is, which decides what `+=` and `draw` do to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holding {
    Plain,
    Counter(Bounds),
    Deck,
}

/// The least and the most that a counter can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) least: Number,
    pub(crate) full: Number,
}

impl Bounds {
    pub(crate) fn holds(self, number: Number) -> bool {
        self.least <= number && number <= self.full
    }
}

/// One of a numbered group in the order of turns, such as `goblin2`.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) name: Name,
    /// The counter that takes it out of the fight at 0, if it has one.
    pub(crate) hit_points: Option<Name>,
}

/// The names that stand for other variables.
pub(crate) trait Namespaces {
    /// The variable that a name stands for, as `$hp` does for the active character's `$aria.hp`.
    fn alias(&self, name: &Name) -> Option<Name>;

    /// All those that a name such as `$goblin` lists while they stand.
    fn group(&self, name: &Name) -> Option<Vec<Member>>;

    /// Whether the variable that a name stands for outlives the session.
    fn is_persistent(&self, name: &Name) -> bool;

    /// The creatures that have a procedure of this short name, and no variable.
    fn creatures_with(&self, procedure: &str) -> Vec<Name>;

    /// What a command of `program` would do, if the odds can follow that.
    fn effect(&self, command: &Command, program: &Program) -> Option<Result<Effect>>;

    /// The stored counters and decks that `reset` would reach in a namespace.
    fn starts(&self, namespace: &Name) -> Result<Vec<Start>>;
}

pub(crate) trait Names {
    fn global(&mut self, global: &Global) -> Result<Value>;

    /// For a name that may well not exist, where working out a suggestion would be wasted.
    fn find(&mut self, global: &Global) -> Option<Value> {
        self.global(global).ok()
    }

    fn holding(&mut self, _name: &Name) -> Holding {
        Holding::Plain
    }

    /// `None` if every name stands for itself.
    fn namespaces(&self) -> Option<&dyn Namespaces> {
        None
    }

    /// The same callee gives the same `Arc` until a command changes what it means.
    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>>;

    /// Meets a command in a program whose odds are wanted, in the order written. A `define` holds
    /// for the rest of the question, one that only prints is passed over, and any other is refused.
    fn dry_run(&mut self, command: &Command) -> Result<()>;
}

/// For a program that stands alone.
pub(crate) struct NoNames;

impl Names for NoNames {
    fn global(&mut self, global: &Global) -> Result<Value> {
        Err(match global {
            Global::Variable(name) => {
                Error::new(Code::UnknownName, format!("there is no variable ${}", excerpt(&name.to_string())))
            }
            Global::Statistic(words) => {
                Error::new(Code::NotARoll, format!("`{}` is not a roll", excerpt(words)))
            }
        })
    }

    fn program(&mut self, _: &Callee) -> Result<Arc<Program>> {
        Err(Error::new(Code::UnknownName, "procedures, checks and files need a session"))
    }

    fn dry_run(&mut self, _: &Command) -> Result<()> {
        Err(Error::new(Code::NoOdds, "this verb needs a session"))
    }
}
