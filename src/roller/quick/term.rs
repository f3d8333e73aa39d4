//! Rolls plain terms.

use smallvec::SmallVec;

use crate::error::Result;
use crate::ir::{PlainSum, PlainTerm};
use crate::random::Dice;
use crate::value::End;

pub(super) type Held = SmallVec<[u32; 32]>;

/// Gives faces of one kind of die, counted from 1.
pub(super) trait Supply {
    fn take(&mut self, count: usize, dice: &mut Dice) -> Result<&mut [u32]>;
}

/// Draws each die when it is wanted, as the roller does.
struct OneByOne {
    sides: u32,
    faces: Held,
}

impl Supply for OneByOne {
    fn take(&mut self, count: usize, dice: &mut Dice) -> Result<&mut [u32]> {
        self.faces.resize(count, 0);
        dice.draw_many(self.sides, &mut self.faces)?;
        Ok(&mut self.faces)
    }
}

pub(crate) fn plain_total(sum: &PlainSum, dice: &mut Dice) -> Result<i64> {
    sum.terms.iter().try_fold(sum.constant, |total, (sign, term)| {
        let mut supply = OneByOne { sides: term.sides, faces: Held::new() };
        Ok(total + sign * term.roll(&mut supply, &mut Held::new(), dice)?)
    })
}

impl PlainTerm {
    #[inline]
    fn read(&self, faces: &[u32]) -> i64 {
        match self.success {
            None => faces.iter().map(|&face| i64::from(face)).sum(),
            Some((comparison, target)) => {
                faces.iter().filter(|&&face| comparison.accepts(i64::from(face).cmp(&target))).count() as i64
            }
        }
    }

    #[inline]
    pub(super) fn roll(&self, supply: &mut impl Supply, held: &mut Held, dice: &mut Dice) -> Result<i64> {
        if !self.explodes {
            return Ok(self.selected(supply.take(self.count, dice)?));
        }
        let (mut due, mut total) = (self.count, 0);
        held.clear();
        while due > 0 {
            let faces = supply.take(due, dice)?;
            due = faces.iter().filter(|&&face| face == self.sides).count();
            match self.selection {
                Some(_) => held.extend_from_slice(faces),
                None => total += self.read(faces),
            }
        }
        Ok(if self.selection.is_some() { self.selected(held) } else { total })
    }

    #[inline]
    fn selected(&self, faces: &mut [u32]) -> i64 {
        let Some((selection, named)) = self.selection else { return self.read(faces) };
        let (end, dropped) = selection.dropped(named, faces.len() as u64);
        if dropped == 1 {
            let each = faces.iter().copied();
            let lost =
                if end == End::Lowest { each.fold(u32::MAX, u32::min) } else { each.fold(0, u32::max) };
            return self.read(faces) - self.read(&[lost]);
        }
        faces.sort_unstable();
        let (dropped, size) = (dropped as usize, faces.len());
        self.read(if end == End::Lowest { &faces[dropped..] } else { &faces[..size - dropped] })
    }
}
