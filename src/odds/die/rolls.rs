//! Every way that a pool can fall, order aside, one after another.

use super::{Die, Precision, check_length};
use crate::error::Result;
use crate::odds::meter::Meter;
use crate::odds::weight::{Count, Semiring, Weight, multisets};
use crate::value::End;

/// The dice of a roll that show one face.
struct Run<C> {
    /// The face, by its place in the order of dealing.
    place: usize,
    /// The dice that show this face or a later one.
    left: usize,
    shown: usize,
    /// The weight of how the earlier faces were dealt.
    before: C,
}

/// A cursor over the sorted rolls of some like dice, in lexicographic order.
pub(crate) struct Rolls<W: Weight> {
    /// In the order of dealing.
    faces: Vec<i64>,
    /// For each face and number of dice left, the factor for each number of them that show it.
    /// The last face takes all that are left, and so has only that factor.
    deals: Vec<Vec<Vec<W::Count>>>,
    runs: Vec<Run<W::Count>>,
    roll: Vec<i64>,
    weight: W::Count,
}

impl<W: Precision> Die<W> {
    /// How many sorted rolls `dice` of these have. It may be infinite.
    pub(crate) fn number_of_rolls(&self, dice: u64) -> f64 {
        if self.is_empty() { 0.0 } else { multisets(self.faces.len(), dice) }
    }
}

impl<W: Precision> Rolls<W> {
    /// Starts where all show the face at the end `first`. There is at least one die, and one face.
    pub(crate) fn new(die: &Die<W>, dice: usize, first: End, meter: &mut Meter<'_>) -> Result<Self> {
        check_length(die.count_bytes(dice as u64))?;
        let mut entries: Vec<_> = die.entries().collect();
        if first == End::Highest {
            entries.reverse();
        }
        let (mut deals, mut rest, mut bytes) = (Vec::new(), W::Count::zero(), 0usize);
        for (place, &(_, count)) in entries.iter().enumerate().rev() {
            let mut rows = vec![Vec::new(); dice + 1];
            // The first face always finds all the dice left.
            for (left, row) in rows.iter_mut().enumerate().skip(if place == 0 { dice } else { 1 }) {
                *row = if rest.is_zero() {
                    vec![W::Count::undealt(count).pow(left as u64)]
                } else {
                    W::Count::deal(left as u64, count, &rest, meter)?
                };
                let row_bytes = row.len().saturating_mul(die.count_bytes(left as u64));
                bytes = bytes.saturating_add(row_bytes + 2 * size_of_val(row));
                meter.fits(bytes)?;
                meter.spend(1 + row_bytes as u64 / 64)?;
            }
            deals.push(rows);
            rest.add(count);
        }
        deals.reverse();
        let faces = entries.into_iter().map(|(face, _)| face).collect();
        let mut rolls = Self { faces, deals, runs: Vec::new(), roll: vec![0; dice], weight: W::Count::one() };
        rolls.deal_all(0, dice, W::Count::one());
        Ok(rolls)
    }

    /// The dice, sorted.
    #[inline]
    pub(crate) fn roll(&self) -> &[i64] {
        &self.roll
    }

    /// A number in proportion to the chance of the roll.
    #[inline]
    pub(crate) fn weight(&self) -> &W::Count {
        &self.weight
    }

    /// Moves to the next roll. After the last it goes back to the first, and says `false`.
    pub(crate) fn advance(&mut self) -> bool {
        // One die moves on to the next face, and those after it join it there.
        self.runs.pop_if(|run| run.place + 1 == self.faces.len());
        let Some(run) = self.runs.last_mut() else {
            self.deal_all(0, self.roll.len(), W::Count::one());
            return false;
        };
        run.shown -= 1;
        let before = run.before.times(&self.deals[run.place][run.left][run.shown]);
        let (place, left) = (run.place + 1, run.left - run.shown);
        self.runs.pop_if(|run| run.shown == 0);
        self.deal_all(place, left, before);
        true
    }

    /// Makes the last `left` dice show the face at `place`.
    fn deal_all(&mut self, place: usize, left: usize, before: W::Count) {
        let factors = &self.deals[place][left];
        let dealt = self.roll.len() - left;
        self.weight = before.times(&factors[factors.len() - 1]);
        self.roll[dealt..].fill(self.faces[place]);
        self.runs.push(Run { place, left, shown: left, before });
    }
}
