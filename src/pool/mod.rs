//! Pools of dice and cards: where their elements come from, what changes them, and what is read of them.
//!
//! Each operation has its rolling here, beside the rule that the odds follow for it. One without
//! such a rule still has odds, since they can roll it in every possible way.

mod explode;
mod measure;
mod modifier;
mod pairing;
mod pick;
mod reroll;
pub(crate) mod rules;
mod source;
mod step;
mod subsets;
mod tally;
mod tray;

pub(crate) use self::explode::Explosion;
pub(crate) use self::measure::Measure;
pub(crate) use self::modifier::{Modifier, Transform, sort_key};
pub(crate) use self::pairing::{NamedCards, Pairing};
pub(crate) use self::pick::{Action, Selector};
pub(crate) use self::source::{Entry, Extent, Sides, Source, expand};
pub(crate) use self::step::Step;
pub(crate) use self::subsets::{subsets, subsets_by};
pub(crate) use self::tally::{Tally, TallyUse};
pub(crate) use self::tray::{Face, NoDice, Thrower, Tray, count_faces, order_from};
