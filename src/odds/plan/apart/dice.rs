//! Gives a variable to each die of a pool that is only read at many fixed positions. The dice are independent, so each
//! can then be forgotten by itself.

use rustc_hash::FxHashMap;

use crate::odds::atom::{Atom, Atoms};
use crate::odds::plan::{Id, Op, Plan};
use crate::odds::query::Demand;
use crate::pool::Sides;
use crate::value::{List, UnaryOp};

/// A pool with no more queries than this stays whole.
const FEW_QUERIES: usize = 8;
/// A sum along a longer pool is quicker by splits, which keep it as a dense row.
const LONG_POOL: u64 = 128;

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(in crate::odds::plan) fn take_dice_apart(&mut self, atoms: &mut Atoms) -> bool {
        let sets = (0..self.len()).map(Id).filter(|&id| {
            matches!(self[id].op, Op::Set(_)) && matches!(self[self[id].operands[0]].op, Op::Dice(..))
        });
        let changed = Vec::from_iter(sets).into_iter().filter_map(|set| self.name_dice(set, atoms));
        let changed = Vec::from_iter(changed.flatten());
        self.refresh(&changed)
    }

    /// Gives the nodes that it has changed.
    fn name_dice(&mut self, set: Id, atoms: &mut Atoms) -> Option<Vec<Id>> {
        let (&Op::Set(pool), &[dice_id]) = (&self[set].op, &*self[set].operands) else { return None };
        let dice = &self[dice_id];
        let is_plain = dice.operands.iter().all(|&it| self.as_constant(it).is_some());
        let is_read_in_many_ways =
            dice.demand.queries().len() > FEW_QUERIES && self[set].demand == Demand::Nothing;
        if !is_plain || !is_read_in_many_ways || self.is_set_outside(pool) {
            return None;
        }
        let count = u64::try_from(self.as_constant(dice.operands[0])?.small()?).ok()?;
        let (mut reads, mut others) = (Vec::new(), Vec::new());
        for id in self.all_touching(pool) {
            match (&self[id].op, &*self[id].operands) {
                _ if let Some((_, position)) = self.as_fixed_element(id, atoms).filter(|it| it.0 == pool) => {
                    reads.push((id, List::index(position, count).ok()?));
                }
                (Op::Set(_), &[value]) if self.as_constant(value) == Some(Atom::UNSET) => {}
                (op, _) if matches!(op, Op::Get(_)) || self.changes_itself(id, pool) => others.push(id),
                _ => {}
            }
        }
        let is_one_long_pass = count > LONG_POOL && reads.len() as u64 <= 2 * count;
        if !others.contains(&set) || others.len() != reads.len() + 1 || is_one_long_pass {
            return None;
        }
        // The pool is still rolled, though unread, so that it fails if it has too many dice.
        let (mut statements, mut names) = (vec![dice_id], FxHashMap::default());
        for &(read, index) in &reads {
            let name = *names.entry(index).or_insert_with(|| {
                let (name, face) = (self.variable_like(pool), self.face_of_one_die(dice_id, atoms));
                statements.push(self.assign(name, face));
                name
            });
            self.make_leaf(read, Op::Get(name));
        }
        (self[set].op, self[set].operands) = (Op::Sequence, statements.into());
        Some(reads.into_iter().map(|(read, _)| read).chain([set]).collect())
    }

    /// A total is quicker to find than an element, but would turn a truth into a number, or a blank into a record.
    fn face_of_one_die(&mut self, dice: Id, atoms: &mut Atoms) -> Id {
        let (die, site) = (self.one_roll(dice), self[dice].site);
        match self[die].op {
            Op::Dice(Sides::Numbered(_), _) => self.add(Op::Unary(UnaryOp::Total), &[die], site),
            _ => self.read(atoms.element_query(1), die, site),
        }
    }
}
