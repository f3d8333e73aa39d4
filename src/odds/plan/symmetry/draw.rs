//! One ticket of a lottery does as well as another, so one draw of peers may be taken to give any of its hands.

use rustc_hash::FxHashSet;

use super::families::{Families, Member};
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::meter::Meter;
use crate::odds::plan::{Id, Op, Variable};
use crate::pool::Modifier;

impl Families<'_> {
    /// A draw of different peers that is made at most once and would have to be listed, and a hand to stand for it.
    pub(super) fn any_hand(
        &mut self,
        told_apart: &FxHashSet<usize>,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<Option<(Id, Atom)>> {
        let (plan, mut waiting) = (self.plan, vec![(self.plan.root, None)]);
        while let Some((id, name)) = waiting.pop() {
            let node = &plan[id];
            let name = if let Op::Set(variable) = node.op { Some(variable) } else { name };
            let once = if let Op::Attempt = node.op { &[] } else { node.run_once() };
            waiting.extend(once.iter().map(|&operand| (operand, name)));
            let (Op::Modify(Modifier::Draw(_)), &[list, count]) = (&node.op, &*node.operands) else {
                continue;
            };
            let cards = plan.as_constant(list).and_then(|list| atoms.elements(list).ok()).unwrap_or_default();
            let count = plan.as_constant(count).and_then(|it| usize::try_from(it.small()?).ok());
            let family = self.find(Member::Node(id));
            meter.spend(self.nodes.len() as u64 / 4)?;
            if let Some(hand) = count.and_then(|count| cards.get(..count))
                && !told_apart.contains(&family)
                && self.is_listed(id, name)
                && FxHashSet::from_iter(cards.iter().map(|card| card.value)).len() == cards.len()
                && self
                    .peers(family, atoms)
                    .is_some_and(|peers| cards.iter().all(|it| peers.contains(it.value)))
                && self.sums_only_singles(family, atoms, meter)?
            {
                return Ok(Some((id, atoms.list(hand.to_vec(), true))));
            }
        }
        Ok(None)
    }

    /// Whether a hand, which may have a `name`, is the test of another list or is read again and again.
    fn is_listed(&self, hand: Id, name: Option<Variable>) -> bool {
        let is_hand = |&id: &Id| id == hand || name.is_some() && self.plan.as_variable(id) == name;
        self.nodes.iter().map(|&id| &self.plan[id]).any(|node| {
            matches!(node.op, Op::Read(_) | Op::Split(..) | Op::Modify(_))
                && node.operands[1..].iter().any(is_hand)
                || name.is_some_and(|name| node.shared.contains(&name))
        })
    }
}
