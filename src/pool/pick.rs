//! The general modifier of other tools' notations: pick some dice, then do one thing to them.

use super::rules;
use super::tray::{Thrower, Tray};
use crate::error::Result;
use crate::reply::Thrown;
use crate::value::{End, MapOperand, ReadAs, Selection, Test, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selector<T> {
    Test(Test<T>),
    /// The dice that this selection would leave.
    Rank(Selection, T),
}

/// With `again`, a new die that passes a test is picked in its turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Keep,
    Drop,
    Reroll { again: bool },
    Explode { again: bool },
}

impl<T> Selector<T> {
    pub(super) fn try_map<U, E>(&self, map: MapOperand<'_, T, U, E>) -> Result<Selector<U>, E> {
        Ok(match self {
            Self::Test(test) => Selector::Test(test.try_map(map)?),
            Self::Rank(selection, count) => Selector::Rank(*selection, map(count, ReadAs::Total)?),
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Pick {
    test: Test,
    ranks: Vec<(Selection, u64)>,
    /// The most dice that it acts on, from left to right.
    most: Option<u64>,
    action: Action,
}

impl Pick {
    pub(super) fn new(selectors: Vec<Selector<Value>>, most: Option<Value>, action: Action) -> Result<Self> {
        let (mut tests, mut ranks) = (Vec::new(), Vec::new());
        for selector in selectors {
            match selector {
                Selector::Test(test) => tests.push(test),
                Selector::Rank(selection, count) => ranks.push((selection, rules::selection_count(&count)?)),
            }
        }
        let most = most.map(|most| most.to_count("a number of dice")).transpose()?;
        Ok(Self { test: Test::Any(tests), ranks, most, action })
    }

    pub(super) fn apply(&self, tray: &mut Tray, thrower: &mut dyn Thrower) -> Result<()> {
        let cost = 1 + self.test.cost() + self.ranks.len() as u64;
        thrower.spend(cost * tray.elements.len() as u64)?;
        let mut picked = self.picked(tray)?;
        let again = matches!(self.action, Action::Reroll { again: true } | Action::Explode { again: true });
        if again && self.most.is_none() {
            let check = if matches!(self.action, Action::Reroll { .. }) {
                rules::reroll_stops
            } else {
                rules::explosion_stops
            };
            check(&tray.term_die()?.faces, &self.test)?;
        }
        let (mut allowed, mut index) = (self.most.unwrap_or(u64::MAX), 0);
        while index < picked.len() {
            let is_picked = picked[index] && allowed > 0;
            allowed -= u64::from(is_picked);
            let thrown = &mut tray.elements[index];
            match self.action {
                Action::Keep => thrown.is_kept = is_picked,
                Action::Drop | Action::Reroll { .. } => thrown.is_kept &= !is_picked,
                Action::Explode { .. } => thrown.has_exploded |= is_picked,
            }
            if is_picked && !matches!(self.action, Action::Keep | Action::Drop) {
                thrower.spend(cost)?;
                let face = thrower.throw(&tray.term_die()?)?;
                picked.push(again && self.test.passes(&face));
                tray.elements.push(Thrown::rolled(face));
            }
            index += 1;
        }
        Ok(())
    }

    /// For each element, whether it stands and any selector names it.
    fn picked(&self, tray: &Tray) -> Result<Vec<bool>> {
        let mut picked: Vec<_> =
            tray.elements.iter().map(|it| it.is_kept && self.test.passes(&it.value)).collect();
        // Places in one sorted order, so that the highest and the lowest of equal dice are two dice.
        let mut places: Vec<_> = (0..picked.len()).filter(|&index| tray.elements[index].is_kept).collect();
        places.sort_by(|&a, &b| tray.elements[a].value.rank(&tray.elements[b].value));
        for &(selection, count) in &self.ranks {
            let (end, dropped) = selection.dropped(count, places.len() as u64);
            let (skipped, size) = (dropped as usize, places.len());
            let left = if end == End::Lowest { &places[skipped..] } else { &places[..size - skipped] };
            left.iter().for_each(|&index| picked[index] = true);
        }
        Ok(picked)
    }
}
