//! Where a dealer's elements come from: some dice that are alike, or a hand of cards.

use crate::error::Result;
use crate::odds::meter::Meter;
use crate::odds::weight::Count;
use crate::value::End;

pub(in crate::odds) struct Supply<C> {
    faces: Stock<C>,
    /// How many faces it has dealt.
    dealt: usize,
    /// The ways for 0, 1, 2… more elements to fall. They hold until the number beside them changes.
    ways_left: (u64, Vec<C>),
}

/// Once a dealer has a supply, its faces are in the order of dealing.
enum Stock<C> {
    /// The count of each face, and of each face together with all that come after it.
    Dice { counts: Vec<C>, rests: Vec<C> },
    /// The copies of each card, and the number of cards after those dealt.
    Cards { copies: Vec<u64>, rest: u64, shares_deck: bool },
}

/// The cards of a deck that are in earlier hands.
#[derive(Clone, Copy, Default)]
pub(super) struct Taken {
    pub(super) of_this_face: u64,
    pub(super) of_later_faces: u64,
}

/// For each face, and one past the last, the count of the faces from that one on.
pub(super) fn rests<C: Count>(counts: &[C]) -> Vec<C> {
    let mut rests = vec![C::zero(); counts.len() + 1];
    for (face, count) in counts.iter().enumerate().rev() {
        rests[face] = rests[face + 1].clone();
        rests[face].add(count);
    }
    rests
}

impl<C: Count> Supply<C> {
    /// Dice with a count for each face, in ascending order.
    pub(in crate::odds) fn dice(counts: Vec<C>) -> Self {
        Self::of(Stock::Dice { counts, rests: Vec::new() })
    }

    /// A hand from a deck with so many copies of each face. If it `shares_deck`, that is the previous supply's.
    pub(in crate::odds) fn cards(copies: Vec<u64>, shares_deck: bool) -> Self {
        Self::of(Stock::Cards { rest: copies.iter().sum(), copies, shares_deck })
    }

    fn of(faces: Stock<C>) -> Self {
        Self { faces, dealt: 0, ways_left: (0, Vec::new()) }
    }

    pub(super) fn start_from(&mut self, first: End) {
        match &mut self.faces {
            Stock::Dice { counts, rests: own } => {
                if first == End::Highest {
                    counts.reverse();
                }
                *own = rests(counts);
            }
            Stock::Cards { copies, .. } if first == End::Highest => copies.reverse(),
            Stock::Cards { .. } => {}
        }
    }

    pub(super) fn shares_deck(&self) -> bool {
        matches!(self.faces, Stock::Cards { shares_deck: true, .. })
    }

    pub(super) fn can_show(&self, step: usize) -> bool {
        match &self.faces {
            Stock::Dice { counts, .. } => !counts[step].is_zero(),
            Stock::Cards { copies, .. } => copies[step] > 0,
        }
    }

    /// For dice, the first step from which they are as likely to show one face as another.
    pub(super) fn even_from(&self) -> Option<usize> {
        let Stock::Dice { counts, .. } = &self.faces else { return None };
        let last = counts.last().filter(|last| !last.is_zero())?;
        Some(counts.iter().rposition(|count| count != last).map_or(0, |step| step + 1))
    }

    /// For dice that are both even by now: whether they count their ways alike.
    pub(super) fn counts_like(&self, other: &Self) -> bool {
        let each = |supply: &Self| match &supply.faces {
            Stock::Dice { counts, .. } => counts.last().map(C::undealt),
            Stock::Cards { .. } => None,
        };
        each(self) == each(other)
    }

    /// Makes `step` the face at hand. It can have shown none of those that it passes over.
    pub(super) fn turn_to(&mut self, step: usize) {
        self.dealt = step + 1;
        if let Stock::Cards { copies, rest, .. } = &mut self.faces {
            *rest -= copies[step];
        }
    }

    /// The factor for each number of `left` elements showing the face at hand.
    pub(super) fn deal(&self, left: u64, taken: Taken, meter: &mut Meter<'_>) -> Result<Vec<C>> {
        match &self.faces {
            Stock::Dice { counts, rests } => {
                C::deal(left, &counts[self.dealt - 1], &rests[self.dealt], meter)
            }
            Stock::Cards { copies, rest, .. } => {
                C::draw(left, copies[self.dealt - 1] - taken.of_this_face, rest - taken.of_later_faces, meter)
            }
        }
    }

    /// The factor for `left` elements that are never dealt, and may show any of the later faces.
    #[inline]
    pub(super) fn ways_left(&mut self, left: u64, taken: Taken, meter: &mut Meter<'_>) -> Result<&C> {
        let version = match &self.faces {
            Stock::Dice { .. } => self.dealt as u64,
            Stock::Cards { rest, .. } => rest - taken.of_later_faces,
        };
        if self.ways_left.0 != version || self.ways_left.1.len() <= left as usize {
            self.count_ways_left(left, version, meter)?;
        }
        Ok(&self.ways_left.1[left as usize])
    }

    fn count_ways_left(&mut self, most: u64, version: u64, meter: &mut Meter<'_>) -> Result<()> {
        let (known, ways) = &mut self.ways_left;
        if std::mem::replace(known, version) != version || ways.is_empty() {
            ways.clear();
            ways.push(C::one());
        }
        let Stock::Dice { rests, .. } = &self.faces else {
            *ways = C::hands(version, most, meter)?;
            return Ok(());
        };
        let each = C::undealt(&rests[self.dealt]);
        for dice in ways.len()..=most as usize {
            ways.push(ways[dice - 1].times(&each));
            meter.spend(ways[dice].bytes_of_power(1) as u64 / 32)?;
        }
        Ok(())
    }
}
