//! Makes slices part of the queries that are put to their pool, so that they are read together and never listed.

use super::{Id, ListReading, Live, Op, Plan, Variable};
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::{Demand, ListChange};
use crate::pool::Modifier;
use crate::value::ReadAs;

/// A slice with more queries than this stays a pool of its own, from which they can be split, unless its pool is read again.
const FEW_QUERIES: usize = 4;
/// More hands than this are dealt one by one, since their answers together would have more outcomes than the deck has states.
const MOST_HANDS: usize = 4;

/// The deals from one deck, in order.
pub(super) struct Deals {
    /// The constant that is the deck at the start.
    pub(super) deck: Id,
    /// Each deal, and its number of cards.
    pub(super) hands: Vec<(Id, i64)>,
    /// Whether the last hand is dealt in a branch, and so perhaps not at all.
    pub(super) is_in_doubt: bool,
    /// The block with a `given` that they are all in. A card that was moved out of it would escape the condition.
    attempt: Option<Id>,
}

pub(super) fn is_summary(demand: &Demand) -> bool {
    *demand != Demand::Nothing && !demand.keeps_elements()
}

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn view_slices(&mut self) -> bool {
        let mut has_changed = false;
        for id in (0..self.len()).map(Id) {
            let node = &self[id];
            if let (Op::Modify(Modifier::Slice(..)), &[_, from, to]) = (&node.op, &*node.operands)
                && let [Some(from), Some(to)] = [from, to].map(|end| self.as_constant(end)?.small())
                && is_summary(&node.demand)
                && (node.demand.queries().len() <= FEW_QUERIES || !node.after.is_empty())
            {
                self[id].op = Op::View(ListChange::Slice(from, to));
                has_changed = true;
            }
        }
        // Liveness starts from what it last found at a loop, which was the whole list.
        for node in self.nodes.iter_mut().filter(|_| has_changed) {
            match &mut node.op {
                Op::Loop(details) => details.live_before.clear(),
                Op::For(details) => details.carried = Live::default(),
                _ => {}
            }
        }
        has_changed
    }

    /// Turns a few hands from one deck into slices of one long draw. Needs liveness, and says whether that is now out of date.
    pub(super) fn deal_as_slices(&mut self, atoms: &Atoms) -> bool {
        let mut changed = Vec::new();
        for Deals { deck: start, hands, attempt, .. } in self.deals(atoms) {
            let total: i64 = hands.iter().map(|(_, count)| count).sum();
            if attempt.is_some()
                || !(2..=MOST_HANDS).contains(&hands.len())
                || !hands.iter().all(|&(hand, _)| is_summary(&self[hand].demand))
                || hands.iter().rev().skip(1).all(|&(_, count)| count == 1)
            {
                continue;
            }
            let (site, mut place) = (self[start].site, 0);
            let operands = [self.copy(start, 0), self.constant(Atom::whole(total), site)];
            (self[start].op, self[start].operands) =
                (Op::Modify(Modifier::Draw(ReadAs::Total)), operands.into());
            changed.push(start);
            for (hand, count) in hands {
                let ends = [place + 1, place + count].map(|end| self.constant(Atom::whole(end), site));
                self[hand].op = Op::View(ListChange::Slice(place + 1, place + count));
                self[hand].operands = [self[hand].operands[0], ends[0], ends[1]][..].into();
                place += count;
                changed.push(hand);
            }
        }
        self.refresh(&changed)
    }

    /// The deals from each deck that is only used for hands of known sizes, and has enough cards for them all.
    pub(super) fn deals(&self, atoms: &Atoms) -> Vec<Deals> {
        let deck = |node: &super::Node| match node.op {
            Op::Split(deck, ListReading::Deal, _) => Some(deck),
            _ => None,
        };
        let mut decks: Vec<_> = self.nodes.iter().filter_map(deck).collect();
        decks.sort();
        decks.dedup();
        let has_room = |deals: &Deals| {
            let cards = self.as_constant(deals.deck).and_then(|list| atoms.elements(list).ok());
            cards.is_some_and(|cards| {
                deals.hands.iter().map(|(_, count)| count).sum::<i64>() <= cards.len() as i64
            })
        };
        decks.into_iter().filter_map(|deck| self.deals_from(deck)).filter(has_room).collect()
    }

    fn deals_from(&self, deck: Variable) -> Option<Deals> {
        let (mut deals, mut waiting) = (None::<Deals>, vec![(self.root, false, None)]);
        while let Some((id, is_in_branch, attempt)) = waiting.pop() {
            let node = &self[id];
            match node.op {
                _ if !node.touches.contains(&deck) => {}
                Op::Set(own)
                    if own == deck && deals.is_none() && !is_in_branch && node.demand == Demand::Nothing =>
                {
                    deals = Some(Deals {
                        deck: node.operands[0],
                        hands: Vec::new(),
                        is_in_doubt: false,
                        attempt,
                    });
                }
                Op::Split(own, ListReading::Deal, _) if own == deck => {
                    // After a deal in a branch it is in doubt where another would start.
                    let deals = deals.as_mut().filter(|deals| !deals.is_in_doubt)?;
                    if std::mem::replace(&mut deals.attempt, attempt) != attempt && !deals.hands.is_empty() {
                        return None;
                    }
                    deals.hands.push((id, self.as_constant(node.operands[1])?.small().filter(|&it| it > 0)?));
                    deals.is_in_doubt = is_in_branch;
                }
                Op::Get(_) | Op::Call { .. } => return None,
                Op::Set(own) | Op::Split(own, ..) if own == deck => return None,
                Op::Attempt => waiting.push((node.operands[0], is_in_branch, Some(id))),
                ref op if op.repeats() => return None,
                ref op => {
                    let has_arms = matches!(op, Op::If | Op::Case(_));
                    let operands = node.operands.iter().enumerate().rev();
                    waiting.extend(
                        operands.map(|(index, &it)| (it, is_in_branch || has_arms && index > 0, attempt)),
                    );
                }
            }
        }
        deals
    }
}
