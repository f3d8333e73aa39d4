//! Advantage, disadvantage and criticals on a whole roll, however deep in calls its dice are.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Modifier, Names, Node, NodeId, Pool, PoolSource, Program, Sides};
use crate::error::{Code, Error, Result};
use crate::value::End;

/// `adv`, `dis` or `crit` after a roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Boost {
    /// With the end from which one of two d20s is kept.
    Edge(End),
    Critical,
    /// Shields a part of the roll from a `crit` round it. Only the checker adds this.
    Uncritical,
}

/// All the boosts that are in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Boosts {
    advantage: bool,
    disadvantage: bool,
    pub(crate) is_critical: bool,
}

/// The boosts that a dice term is open to, or that some terms together were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Targets {
    pub(crate) lone_d20: bool,
    pub(crate) damage: bool,
}

impl Boosts {
    pub(crate) fn with(self, boost: Boost) -> Self {
        Self {
            advantage: self.advantage || boost == Boost::Edge(End::Highest),
            disadvantage: self.disadvantage || boost == Boost::Edge(End::Lowest),
            is_critical: boost == Boost::Critical || self.is_critical && boost != Boost::Uncritical,
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Advantage and disadvantage together cancel.
    pub(crate) fn edge(self) -> Option<End> {
        (self.advantage != self.disadvantage).then_some(if self.advantage {
            End::Highest
        } else {
            End::Lowest
        })
    }
}

impl Targets {
    /// What a term may be, given whether it has one die and whether that is a d20. `None` is "not yet known".
    pub(crate) fn of(term: &Pool, is_one: Option<bool>, is_d20: Option<bool>) -> Self {
        Self {
            lone_d20: is_one != Some(false) && is_d20 != Some(false),
            damage: is_d20 != Some(true) || is_one != Some(true) && !term.selects(),
        }
    }

    pub(crate) fn include(&mut self, other: Self) {
        self.lone_d20 |= other.lone_d20;
        self.damage |= other.damage;
    }
}

impl Boost {
    /// The error for a boost that found nothing to act on.
    pub(crate) fn unused(self, found: Targets) -> Option<Error> {
        let message = match self {
            Self::Edge(End::Highest) if !found.lone_d20 => {
                "`adv` needs a d20 that is rolled alone, and this has none"
            }
            Self::Edge(End::Lowest) if !found.lone_d20 => {
                "`dis` needs a d20 that is rolled alone, and this has none"
            }
            Self::Critical if !found.damage => {
                "`crit` doubles the dice other than a d20, and this rolls none"
            }
            _ => return None,
        };
        let help = "it adds the second d20 itself, as in `1d20 adv + 2` or `1d20 + 2 >= 15 adv`; of other dice, keep one: `2d6kh1`";
        let error = Error::new(Code::AdvantageOnOne, message);
        Some(if self == Self::Critical { error } else { error.with_help(help) })
    }
}

impl Pool {
    /// Whether it keeps or drops dice. A d20 term that does, such as `2d20kh1`, is a check and not damage.
    pub(crate) fn selects(&self) -> bool {
        self.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Select(..)))
    }

    /// How many modifiers come before advantage keeps one of two dice: each die gets its rerolls first.
    pub(crate) fn edge_position(&self) -> usize {
        let is_reroll =
            |modifier: &&Modifier| matches!(modifier, Modifier::Reroll(_) | Modifier::RerollUntilClear(_));
        self.modifiers.iter().take_while(is_reroll).count()
    }
}

impl Program {
    /// What the dice terms that `root` can reach may be, to judge by their text. Those in `met` are left out.
    /// A boost is not refused if its dice only lie in a branch that was not taken, as an attack's damage does.
    pub(crate) fn boost_targets(
        self: &Arc<Self>,
        root: NodeId,
        names: &mut dyn Names,
        met: &FxHashSet<*const Pool>,
    ) -> Result<Targets> {
        let mut found = Targets::default();
        self.walk(root, names, &mut |program, id, _| {
            // A procedure cannot know whether its caller's damage has dice.
            found.damage |=
                matches!(program[id], Node::Local(slot) if program.roll_parameter(slot).is_some());
            if let Node::Pool(term @ Pool { source: PoolSource::Dice { count, sides, .. }, .. }) =
                &program[id]
                && !met.contains(&std::ptr::from_ref(term))
            {
                let equals = |id, number: i64| program.as_constant(id).map(|value| *value == number.into());
                let is_d20 = if let Sides::Numbered(top) = sides { equals(*top, 20) } else { Some(false) };
                found.include(Targets::of(term, equals(*count, 1), is_d20));
            }
            Ok(())
        })?;
        Ok(found)
    }
}
