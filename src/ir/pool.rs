//! Dice terms, groups and list verbs: some elements, then modifiers, then perhaps a count.

use std::convert::Infallible;

use super::{Builder, Node, NodeId};
use crate::error::Result;
use crate::limits::Limits;
use crate::pool::rules;
use crate::pool::{self, Step, TallyUse, Transform};
use crate::value::{ReadAs, Test, Value};

pub(crate) type PoolSource = pool::Source<NodeId>;
pub(crate) type Sides = pool::Sides<NodeId>;
pub(crate) type Entry = pool::Entry<NodeId>;
pub(crate) type Modifier = pool::Modifier<NodeId>;
pub(crate) type Tally = pool::Tally<NodeId>;

/// Yields the list of the elements still standing, or the count that its tally asks for.
///
/// The source is evaluated first. Each modifier then evaluates its own operands, and acts on the
/// standing elements in order. It tests what they show by then, not their first face.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pool {
    pub(crate) source: PoolSource,
    pub(crate) modifiers: Vec<Modifier>,
    pub(crate) tally: Option<Tally>,
}

impl Pool {
    pub(crate) fn of(source: PoolSource) -> Self {
        Self { source, modifiers: Vec::new(), tally: None }
    }

    /// `count` dice with nothing else to them.
    pub(crate) fn dice(count: NodeId, sides: Sides) -> Self {
        Self::of(PoolSource::Dice { count, sides, bonus: 0 })
    }

    /// The elements of a list, after one modifier.
    pub(crate) fn modified(list: NodeId, modifier: Modifier) -> Self {
        Self { modifiers: vec![modifier], ..Self::of(PoolSource::Elements(vec![list])) }
    }

    /// 1 if the total of `subject` passes the test, and otherwise 0.
    pub(crate) fn passing(subject: NodeId, test: Test<NodeId>) -> Self {
        let tally = Tally { success: Some(test), failure: None, usage: TallyUse::Count };
        Self { tally: Some(tally), ..Self::of(PoolSource::Totals(vec![subject])) }
    }

    pub(super) fn push_operands(&self, all: &mut super::walk::Operands) {
        let push = &mut |&operand: &NodeId, _: ReadAs| {
            all.push(operand);
            Ok::<_, Infallible>(())
        };
        match &self.source {
            PoolSource::Dice { count, sides, .. } => _ = (push(count, ReadAs::Total), sides.try_map(push)),
            PoolSource::Totals(operands) | PoolSource::Elements(operands) => {
                operands.iter().for_each(|operand| _ = push(operand, ReadAs::Total));
            }
            PoolSource::Entries(entries) => _ = Entry::try_map(entries, push),
        }
        self.modifiers.iter().for_each(|modifier| _ = modifier.try_map(push));
        self.tally.iter().for_each(|tally| _ = tally.try_map(push));
    }
}

impl Builder {
    /// Refuses a modifier that can be seen never to stop, before anything is rolled.
    pub(crate) fn check_endless(&self, pool: &Pool, limits: Limits) -> Result<()> {
        let (PoolSource::Dice { count, sides, .. }, [_, ..]) = (&pool.source, &*pool.modifiers) else {
            return Ok(());
        };
        let constant = &mut |&id: &NodeId, _: ReadAs| self.as_constant(id).cloned().ok_or(());
        let Some(faces) = sides.try_map(constant).ok().and_then(|sides| sides.faces(limits).ok()) else {
            return Ok(());
        };
        let mut standing = self.as_constant(*count).and_then(|count| count.to_count("").ok());
        for modifier in &pool.modifiers {
            match modifier.try_map(constant).ok().and_then(|modifier| modifier.transform().ok()) {
                Some(Transform::Unique) => {
                    standing.map_or(Ok(()), |standing| rules::unique_stops(&faces, standing))?
                }
                Some(known @ (Transform::Explode(..) | Transform::Reroll { .. })) => {
                    known.check_stops(&faces)?
                }
                Some(Transform::Clamp(..) | Transform::Step(Step::Sort(_))) => {}
                _ => standing = None,
            }
        }
        Ok(())
    }

    pub(crate) fn as_constant(&self, id: NodeId) -> Option<&Value> {
        if let Node::Constant(value) = &self[id] { Some(value) } else { None }
    }
}
