//! Changes to one list that roll nothing.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::tray::{Face, Tray, check_ordered, count_faces, order_from};
use crate::error::Result;
use crate::value::{End, Selection, Test, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    Select(Selection, u64),
    Sort(End),
    Reverse,
    /// Keeps the elements that pass.
    Filter(Test),
    FirstOfEach,
    Matched,
}

impl Step {
    pub(crate) fn apply(&self, tray: &mut Tray) -> Result<()> {
        match self {
            Self::Select(selection, named) => select(tray, *selection, *named)?,
            Self::Sort(first) => {
                check_ordered(tray.values())?;
                tray.elements.sort_by(|a, b| order_from(*first, &a.value, &b.value));
            }
            Self::Reverse => tray.elements.reverse(),
            Self::Filter(test) => tray.retain(|value| test.passes(value)),
            Self::FirstOfEach => {
                let mut seen = BTreeSet::new();
                tray.retain(|value| seen.insert(Face(value.clone())));
            }
            Self::Matched => {
                let counts = count_faces(tray.values());
                tray.retain(|value| counts[&Face(value.clone())] > 1);
            }
        }
        Ok(())
    }

    /// The steps that it costs for each element.
    pub(super) fn cost(&self) -> u64 {
        match self {
            Self::Select(..) | Self::Reverse => 0,
            Self::Filter(test) => test.cost(),
            Self::Sort(_) | Self::FirstOfEach | Self::Matched => 4,
        }
    }
}

/// Takes time in step with the dice: it finds the last value dropped, and never sorts.
fn select(tray: &mut Tray, selection: Selection, named: u64) -> Result<()> {
    let (end, dropped) = selection.dropped(named, tray.standing().count() as u64);
    // Copies of small faces stay in the cache, where following a pointer to each would not.
    let small = |value: &Value| i32::try_from(value.scalar_number()?.to_integer()?).ok();
    let faces = tray.values().map(small).collect::<Option<SmallVec<[_; 16]>>>();
    if faces.is_none() {
        check_ordered(tray.values())?;
    }
    let Some(last) = (dropped as usize).checked_sub(1) else { return Ok(()) };
    let (threshold, mut ties) = match faces {
        Some(mut faces) => {
            let (face, ties) =
                nth(&mut faces, last, |a, b| if end == End::Lowest { a.cmp(&b) } else { b.cmp(&a) });
            (i64::from(face).into(), ties)
        }
        None => {
            let (value, ties) =
                nth(&mut tray.values().collect::<Vec<_>>(), last, |a, b| order_from(end, a, b));
            (value.clone(), ties)
        }
    };
    for thrown in tray.standing_mut().rev() {
        let order = order_from(end, &thrown.value, &threshold);
        let is_dropped_tie = order.is_eq() && ties > 0;
        ties -= usize::from(is_dropped_tie);
        thrown.is_kept = !(order.is_lt() || is_dropped_tie);
    }
    Ok(())
}

/// What would stand at `index` in sorted order, and how many up to there equal it.
fn nth<T: Copy>(values: &mut [T], index: usize, order: impl Fn(T, T) -> Ordering) -> (T, usize) {
    let (before, &mut found, _) = values.select_nth_unstable_by(index, |&a, &b| order(a, b));
    (found, 1 + before.iter().filter(|&&value| order(value, found).is_eq()).count())
}
