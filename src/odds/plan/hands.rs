//! Any cards of a shuffle are as good as any others. So hands that always end up in the same lists are dealt as one,
//! and those that nothing reads, such as burnt cards, are not dealt at all.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::slices::Deals;
use super::{For, Id, ListReading, Op, Plan, Variable};
use crate::limits;
use crate::name::Name;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::query::Demand;
use crate::value::BinaryOp;

/// A hand is followed through at most so many nodes.
const MOST_FOLLOWED: usize = 1000;

/// Where values go.
#[derive(Default)]
struct Flows {
    parents: FxHashMap<Id, Id>,
    /// For an assignment, the nodes that read its value.
    reads: FxHashMap<Id, Vec<Id>>,
    latest: FxHashMap<Variable, Id>,
    /// The variables that are changed in a branch or a loop, so that a read may find one of several values.
    in_doubt: FxHashSet<Variable>,
}

/// A node whose value holds a hand's cards, one field of each, or their sum.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Carrier {
    node: Id,
    field: Option<Name>,
    is_sum: bool,
}

struct Hand {
    deal: Id,
    cards: i64,
    /// For a hand of one card, the nodes that take the card out of it, or a field out of that.
    unwrappings: Vec<Id>,
}

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn merge_hands(&mut self, atoms: &mut Atoms) -> bool {
        let (mut changed, mut flows) = (Vec::new(), Flows::default());
        for Deals { deck, mut hands, is_in_doubt, .. } in self.deals(atoms) {
            // A card that is taken out of its hand forgets what kind of die it was.
            let cards = self.as_constant(deck).and_then(|list| atoms.elements(list).ok());
            if hands.len() < 2 || cards.is_none_or(|cards| cards.iter().any(|card| card.kind.is_some())) {
                continue;
            }
            if flows.parents.is_empty() {
                self.note_flows(self.root, true, &mut flows, 0);
            }
            hands.truncate(hands.len() - usize::from(is_in_doubt));
            let mut alike = IndexMap::<_, Vec<_>>::new();
            for (deal, cards) in hands {
                let mut hand = Hand { deal, cards, unwrappings: Vec::new() };
                if let Some(ends) = self.ends(&mut hand, &flows, atoms) {
                    alike.entry(ends).or_default().push(hand);
                }
            }
            for (ends, mut hands) in alike.into_iter().filter(|(ends, it)| ends.is_empty() || it.len() > 1) {
                for &unwrapping in hands.iter().flat_map(|hand| &hand.unwrappings) {
                    if let op @ Op::Field(_) = std::mem::replace(&mut self[unwrapping].op, Op::Sequence) {
                        let (card, site) = (self.variable(), self[unwrapping].site);
                        let read = self.get(card, site);
                        let body = self.add(op, &[read], site);
                        self[unwrapping].op = Op::For(Box::new(For::binding(vec![card])));
                        self[unwrapping].operands.push(body);
                        changed.push(unwrapping);
                    }
                }
                let total = Atom::whole(hands.iter().map(|hand| hand.cards).sum());
                // The last gets all the cards, since a hand may stay undealt if no other follows it.
                if let Some(last) = hands.pop_if(|_| !ends.is_empty()) {
                    let count = self[last.deal].operands[1];
                    self[count].op = Op::Constant(total);
                }
                self.spared_deals += hands.len();
                for Hand { deal, .. } in hands {
                    let empty = Op::Constant(atoms.list(Vec::new(), false));
                    self.make_leaf(deal, empty);
                    changed.push(deal);
                }
            }
        }
        self.refresh(&changed)
    }

    /// Goes through a node in the order of its evaluation. It `is_sure` if every roll comes to it just once.
    fn note_flows(&self, id: Id, is_sure: bool, flows: &mut Flows, depth: usize) {
        let node = &self[id];
        let sure = if let Op::If | Op::Case(_) = node.op { 1 } else { node.run_once().len() };
        for (index, &operand) in node.operands.iter().enumerate() {
            flows.parents.insert(operand, id);
            limits::with_stack(depth, || self.note_flows(operand, is_sure && index < sure, flows, depth + 1));
        }
        match node.op {
            Op::Get(name) if let Some(&set) = flows.latest.get(&name) => {
                flows.reads.entry(set).or_default().push(id)
            }
            Op::Set(name) if is_sure => _ = flows.latest.insert(name, id),
            _ => flows.in_doubt.extend(node.writes.iter().filter(|&&it| self.changes_itself(id, it))),
        }
    }

    /// The lists that a hand ends up in, by way of names, `append` and `+`. `None` if the order of one matters.
    fn ends(&self, hand: &mut Hand, flows: &Flows, atoms: &Atoms) -> Option<Vec<Carrier>> {
        // Each carrier, and whether its value is still just one card.
        let (mut ends, mut waiting) =
            (Vec::new(), vec![(Carrier { node: hand.deal, field: None, is_sum: false }, hand.cards == 1)]);
        for _ in 0..MOST_FOLLOWED {
            let Some((carrier, is_alone)) = waiting.pop() else {
                ends.sort_by_cached_key(|end: &Carrier| end.node.0);
                return Some(ends);
            };
            let (demand, parent) =
                (&self[carrier.node].demand, *flows.parents.get(&carrier.node).unwrap_or(&self.root));
            let on = |node, is_alone| (Carrier { node, ..carrier.clone() }, is_alone);
            match &self[parent].op {
                _ if *demand == Demand::Nothing => {}
                op if demand.needs_order() && (!is_alone || matches!(op, Op::Elements)) => return None,
                _ if carrier.node == self.root => ends.push(carrier),
                Op::Sequence => waiting.push(on(parent, is_alone)),
                Op::Set(name) if !flows.in_doubt.contains(name) && !self.globals.contains(name) => {
                    let reads = flows.reads.get(&parent).into_iter().flatten();
                    waiting.extend(reads.chain([&parent]).map(|&read| on(read, is_alone)));
                }
                Op::Chain(operators)
                    if atoms.sums_are_safe() && operators.iter().all(|&it| it == BinaryOp::Add) =>
                {
                    waiting.push((Carrier { node: parent, is_sum: true, ..carrier }, false))
                }
                _ if carrier.is_sum => ends.push(carrier),
                Op::Elements => waiting.push(on(parent, false)),
                &Op::Read(ListReading::Known(query))
                    if is_alone && atoms.query(query).position() == Some(1) =>
                {
                    hand.unwrappings.push(parent);
                    waiting.push(on(parent, true));
                }
                Op::Field(field) if is_alone && self[parent].demand != Demand::Nothing => {
                    hand.unwrappings.push(parent);
                    waiting
                        .push((Carrier { node: parent, field: Some(field.clone()), is_sum: false }, false));
                }
                _ if let (Some(field), None) = (self.field_of_each(parent, carrier.node), &carrier.field) => {
                    waiting
                        .push((Carrier { node: parent, field: Some(field.clone()), is_sum: false }, false));
                }
                _ => ends.push(carrier),
            }
        }
        None
    }

    /// The field, if a node is a `for` that only takes it from each element of `list`.
    fn field_of_each(&self, id: Id, list: Id) -> Option<&Name> {
        let (Op::For(details), &[over, body]) = (&self[id].op, &*self[id].operands) else { return None };
        let Op::Field(field) = &self[body].op else { return None };
        let is_plain = details.is_by_element() && self[id].outputs.is_empty();
        let takes_field = self.as_variable(self[body].operands[0]) == Some(details.bound[0]);
        (over == list && is_plain && takes_field && self[id].demand != Demand::Nothing).then_some(field)
    }
}
