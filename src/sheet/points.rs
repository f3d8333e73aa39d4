//! Bounds and the point total, and how to choose statistics that meet them.

use std::fmt;

use dashu_int::IBig;

use crate::error::Result;
use crate::limits;
use crate::random::Dice;
use crate::value::Faces;

/// How many values are drawn from where nothing bounds a statistic from above.
const OPEN_SPAN: i128 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub(super) min: Option<i64>,
    pub(super) max: Option<i64>,
}

impl Bounds {
    pub(crate) fn contains(self, value: i64) -> bool {
        let (least, most) = self.allowed();
        (least..=most).contains(&value.into())
    }

    pub(super) fn nearest(self, value: i64) -> i64 {
        value.clamp(self.min.unwrap_or(i64::MIN), self.max.unwrap_or(i64::MAX))
    }

    fn allowed(self) -> (i128, i128) {
        (self.min.unwrap_or(i64::MIN).into(), self.max.unwrap_or(i64::MAX).into())
    }

    /// The values that a player is likely to choose: from 1 unless the template says otherwise.
    fn usual(self) -> (i128, i128) {
        let least = match (self.min, self.max.map(i128::from)) {
            (Some(min), _) => min.into(),
            (None, Some(max @ ..1)) => (max - OPEN_SPAN + 1).max(i64::MIN.into()),
            (None, _) => 1,
        };
        (least, self.max.map_or((least.max(1) + OPEN_SPAN - 1).min(i64::MAX.into()), i128::from))
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.min, self.max) {
            (Some(min), Some(max)) => write!(f, "{min} to {max}"),
            (Some(min), None) => write!(f, "{min} or more"),
            (None, Some(max)) => write!(f, "{max} or less"),
            (None, None) => f.write_str("any whole number"),
        }
    }
}

/// What the base statistics add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Total {
    AtMost(i64),
    Exactly(i64),
}

impl Total {
    pub(crate) fn points(self) -> i64 {
        let (Self::AtMost(points) | Self::Exactly(points)) = self;
        points
    }

    /// How far `spent` has to move to meet this total.
    pub(crate) fn shortfall(self, spent: i128) -> i128 {
        match self {
            Self::AtMost(points) => (i128::from(points) - spent).min(0),
            Self::Exactly(points) => i128::from(points) - spent,
        }
    }
}

impl fmt::Display for Total {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(points) => write!(f, "at most {points}"),
            Self::Exactly(points) => write!(f, "exactly {points}"),
        }
    }
}

/// The rules for the base statistics, in the template's order.
#[derive(Clone, Debug)]
pub(super) struct Points {
    pub(super) bounds: Vec<Bounds>,
    pub(super) total: Option<Total>,
}

impl Points {
    /// Why no character can meet the total, if none can.
    pub(super) fn impossibility(&self) -> Option<String> {
        let total = self.total?;
        let least = self.bounds.iter().map(|bounds| bounds.allowed().0).sum();
        let most = self.bounds.iter().map(|bounds| bounds.allowed().1).sum();
        let (end, sum) = match (total.shortfall(least), total.shortfall(most)) {
            (..0, _) => ("minimums", least),
            (_, 1..) => ("maximums", most),
            _ => return None,
        };
        Some(format!("no character can spend {total} points: the statistics' {end} add up to {sum}"))
    }

    /// One die for each statistic, then a fair share each of what the total needs.
    pub(super) fn draw(&self, dice: &mut Dice) -> Result<Vec<i64>> {
        let draw = |bounds: &Bounds| {
            let (least, most) = bounds.usual();
            let span = most - least + 1;
            let sides = span.min(limits::SIDES.into());
            Ok(least + i128::from(dice.draw(&Faces::Numbered(sides as i64))?) * span / sides)
        };
        Ok(self.fit(self.bounds.iter().map(draw).collect::<Result<_>>()?, None))
    }

    /// Legal characters at the edges: all low, all high, and each statistic at each of its bounds
    /// with the others at the opposite one.
    pub(super) fn extremes(&self) -> impl Iterator<Item = Vec<i64>> {
        let odd_ones = std::iter::once(None).chain((0..self.bounds.len()).map(Some));
        odd_ones.flat_map(move |odd_one| {
            [false, true].map(|is_high| {
                let ends = self.bounds.iter().enumerate().map(|(index, bounds)| {
                    let (least, most) = bounds.usual();
                    if is_high == (odd_one == Some(index)) { least } else { most }
                });
                self.fit(ends.collect(), odd_one)
            })
        })
    }

    /// Moves `values` until they meet the total. Each pass allows more than the one before: the usual ranges
    /// and then any higher value, of all but the `spared` statistic; then for all of them the usual ranges,
    /// any value from 0 on, and whatever the bounds allow.
    fn fit(&self, mut values: Vec<i128>, spared: Option<usize>) -> Vec<i64> {
        self.share_out(&mut values, |index, bounds| (Some(index) != spared).then(|| bounds.usual()));
        self.share_out(&mut values, |index, bounds| {
            let (least, most) = bounds.allowed();
            (Some(index) != spared).then(|| (least.max(bounds.usual().0), most))
        });
        self.share_out(&mut values, |_, bounds| Some(bounds.usual()));
        self.share_out(&mut values, |_, bounds| Some((bounds.min.map_or(0, i128::from), bounds.allowed().1)));
        self.share_out(&mut values, |_, bounds| Some(bounds.allowed()));
        // Each is within its bounds, which are 64-bit.
        values.into_iter().map(|value| value as i64).collect()
    }

    /// Each value takes a part of the shortfall in proportion to the room that `range` leaves it.
    fn share_out(&self, values: &mut [i128], range: impl Fn(usize, Bounds) -> Option<(i128, i128)>) {
        let shortfall = self.total.map_or(0, |total| total.shortfall(values.iter().sum()));
        if shortfall == 0 {
            return;
        }
        let room_of = |(index, (&value, &bounds)): (usize, (&i128, &Bounds))| {
            range(index, bounds)
                .map_or(0, |(least, most)| if shortfall < 0 { value - least } else { most - value })
        };
        let rooms: Vec<i128> = values.iter().zip(&self.bounds).enumerate().map(room_of).collect();
        let mut room_left: i128 = rooms.iter().filter(|&&room| room > 0).sum();
        let mut points_left = shortfall.abs().min(room_left);
        for (value, room) in values.iter_mut().zip(rooms).filter(|&(_, room)| room > 0) {
            let share = i128::try_from(IBig::from(points_left) * room / room_left).unwrap_or(room);
            *value += share * shortfall.signum();
            points_left -= share;
            room_left -= room;
        }
    }
}
