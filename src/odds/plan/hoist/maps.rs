//! Makes each map of a named hand, such as `$hand.rank`, once and early, and the one with the fewest values first.
//!
//! A map that is not the hand's last reading splits the hand into every way that it can fall among the values.
//! Seven cards fall among the suits in 120 ways, and among the ranks in 49,205.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Hoisted;
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::bytecode::{Bytecode, Failure};
use crate::odds::meter::Meter;
use crate::odds::plan::{For, Id, ListReading, Op, Plan, Variable};
use crate::odds::query::Demand;
use crate::pool::Modifier;

/// For each `for` that only maps a hand and cannot fail: the hand, and what each card that it may hold becomes.
type Maps = FxHashMap<Id, (Variable, Vec<Atom>)>;

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(in crate::odds::plan) fn hoist_maps(
        &mut self,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<bool> {
        let maps = self.maps(atoms, meter)?;
        if maps.len() < 2 {
            return Ok(false);
        }
        let changed = Vec::from_iter(maps.keys().copied());
        changed.iter().for_each(|&map| self.give_own_variable(map));
        Ok(self.refresh(&changed) | self.hoist_all(meter, |plan, rest| plan.map_first(rest, &maps))?)
    }

    fn maps(&self, atoms: &mut Atoms, meter: &mut Meter<'_>) -> Result<Maps> {
        let (mut maps, mut bytecode, mut decks) =
            (Maps::default(), Bytecode::default(), FxHashMap::default());
        let found = Vec::from_iter((0..self.len()).map(Id).filter_map(|id| Some((id, self.as_map(id)?))));
        for &(id, (hand, card)) in found.iter().filter(|_| found.len() > 1) {
            let Some(cards) = decks.entry(hand).or_insert_with(|| self.cards_in(hand, atoms)) else {
                continue;
            };
            meter.spend((cards.len() + self.variables) as u64)?;
            let (mut variables, mut results) = (vec![Atom::UNSET; self.variables], Vec::new());
            for &face in cards.iter() {
                variables[card.0] = face;
                match bytecode.run(self[id].operands[1], self, atoms, &mut variables, meter) {
                    Err(Failure::Halt(error)) => return Err(error),
                    result => results.extend(result.ok().filter(|&it| atoms.checked(it).is_ok())),
                }
            }
            maps.extend((results.len() == cards.len()).then_some((id, (hand, results))));
        }
        Ok(maps)
    }

    /// The list and the variable of a `for` whose body only works something out from each element.
    fn as_map(&self, id: Id) -> Option<(Variable, Variable)> {
        let (Op::For(details), &[list, body]) = (&self[id].op, &*self[id].operands) else { return None };
        let is_map = details.is_by_element()
            && self[body].is_pure()
            && self[body].touches[..] == details.bound[..]
            && self[id].outputs.is_empty()
            && self[id].demand != Demand::Nothing;
        Some((self.as_variable(list).filter(|_| is_map)?, details.bound[0]))
    }

    /// All that a variable's list may hold, if it only gets cards from constant lists.
    fn cards_in(&self, hand: Variable, atoms: &Atoms) -> Option<Vec<Atom>> {
        let (mut cards, mut met, mut hands) = (Vec::new(), FxHashSet::default(), vec![hand]);
        while let Some(hand) = hands.pop() {
            if !met.insert(hand) {
                continue;
            } else if self.is_set_outside(hand) {
                return None;
            }
            let mut waiting =
                Vec::from_iter(self.all_touching(hand).filter(|&it| self.changes_itself(it, hand)));
            while let Some(node) = waiting.pop().map(|id| &self[id]) {
                match node.op {
                    Op::Constant(Atom::UNSET) => {}
                    Op::Constant(list) => cards.extend(atoms.elements(list).ok()?.iter().map(|it| it.value)),
                    Op::Get(other) => hands.push(other),
                    Op::Elements => waiting.extend(&node.operands),
                    Op::Set(_) | Op::Sequence => waiting.extend(node.operands.last()),
                    Op::View(_)
                    | Op::Split(_, ListReading::Deal, _)
                    | Op::Modify(Modifier::Draw(_) | Modifier::Shuffle | Modifier::Slice(..)) => {
                        waiting.push(node.operands[0])
                    }
                    _ => return None,
                }
            }
        }
        Some(cards)
    }

    /// Sights are kept by variable, and the passes of an unrolled loop share theirs. Without this, each pass would
    /// tell apart all the cards that any of them does.
    fn give_own_variable(&mut self, map: Id) {
        let (card, body) = (self.variable(), self.copy(self[map].operands[1], 0));
        self.rewrite_below(
            body,
            &mut |plan, id| plan.as_variable(id).map(|_| plan.make_leaf(id, Op::Get(card))).is_some(),
            0,
        );
        (self[map].op, self[map].operands[1]) = (Op::For(Box::new(For::binding(vec![card]))), body);
    }

    /// Moves the maps of a hand out of `statements`, if the first of those has one and there are several.
    fn map_first(&mut self, statements: &[Id], maps: &Maps) -> Option<Hoisted> {
        let found_in = |statements: &[Id]| {
            let mut found = Vec::new();
            self.search(statements, |id| {
                found
                    .extend(maps.get(&id).filter(|_| matches!(self[id].op, Op::For(_))).map(|map| (id, map)));
                self[id].run_once().to_vec()
            });
            found
        };
        let hand = found_in(&statements[..1]).first()?.1.0;
        let mut alike = IndexMap::<_, Vec<_>>::new();
        for (id, (_, results)) in
            found_in(self.while_unchanged(statements, &[hand])).into_iter().filter(|it| it.1.0 == hand)
        {
            alike.entry(results).or_default().push(id);
        }
        let values = |results: &[Atom]| FxHashSet::from_iter(results).len();
        // Those that would come last anyway stay where they are, so that each is forgotten before the next is made.
        let most = alike.keys().map(|results| values(results)).max()?;
        alike.retain(|results, copies| copies.len() > 1 || values(results) < most);
        let changed =
            Some(Vec::from_iter(alike.values().flatten().copied())).filter(|all| !all.is_empty())?;
        alike.sort_by_cached_key(|results, _| values(results));
        let name_once = |copies: Vec<Id>| {
            let (name, map) = (self.variable(), self.copy(copies[0], 0));
            copies.into_iter().for_each(|id| self.make_leaf(id, Op::Get(name)));
            self.assign(name, map)
        };
        Some(Hoisted { statements: alike.into_values().map(name_once).collect(), changed })
    }
}
