//! One operation of a plan, with all that the passes have found out about it.

use smallvec::SmallVec;

use super::{Counter, Id, Live, Op, Site, Variable, Variables};
use crate::odds::query::{Demand, QueryId};
use crate::value::End;

#[derive(Clone, Debug)]
pub(in crate::odds) struct Node {
    pub(in crate::odds) op: Op,
    pub(in crate::odds) operands: SmallVec<[Id; 2]>,
    pub(in crate::odds) site: Site,
    /// It rolls nothing, though it may assign.
    pub(in crate::odds) is_certain: bool,
    pub(in crate::odds) has_call: bool,
    pub(in crate::odds) writes: Variables,
    /// What it reads or writes.
    pub(in crate::odds) touches: Variables,
    pub(in crate::odds) demand: Demand,
    /// What is live before it, of the variables that it touches. Its distribution depends on these alone.
    pub(in crate::odds) inputs: Live,
    /// What is live after it, of the variables that it touches.
    pub(in crate::odds) after: Live,
    /// The variables that it may write and that are read later. Only statements have any.
    pub(in crate::odds) outputs: Live,
    /// The inputs that it reads more than once. They have to be rolled before it starts.
    pub(in crate::odds) shared: Variables,
    /// For `Elements`: the one query that is wanted, if the operands' answers just add up.
    pub(in crate::odds) adds_up: Option<QueryId>,
    /// Only a statement that takes from a pool has one.
    pub(in crate::odds) counter: Option<Counter>,
    /// For a split at a position or a face that only ever moves one way: the end that it moves away from, and how far
    /// ahead it is of the loop's other readings, as `$p[$n + 1]` is 1 ahead of `$p[$n]`.
    pub(in crate::odds) moves_from: Option<(End, i64)>,
}

impl Node {
    /// It rolls nothing and assigns nothing.
    pub(in crate::odds) fn is_pure(&self) -> bool {
        self.is_certain && self.writes.is_empty()
    }

    /// Its operands, but for those that it may run again and again.
    pub(super) fn run_once(&self) -> &[Id] {
        match self.op {
            Op::For(_) | Op::Repeat => &self.operands[..self.operands.len() - 1],
            Op::Loop(_) | Op::Statistic(_) | Op::Choice(_) | Op::Pick => &[],
            _ => &self.operands,
        }
    }

    /// The inputs that are read again afterwards, as they are.
    pub(in crate::odds) fn read_again(&self) -> impl Iterator<Item = Variable> {
        self.after.variables().filter(|variable| self.writes.binary_search(variable).is_err())
    }
}
