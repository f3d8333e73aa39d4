//! What each operation needs of its operands, given what is wanted of it.

use std::convert::Infallible;

use super::Analysis;
use crate::odds::atom::{Atom, Atoms, Holder};
use crate::odds::plan::{Id, ListReading, Op};
use crate::odds::query::{Demand, ListChange, Query, QueryId, Reader};
use crate::pool::{Modifier, Pairing, Step, Tally, TallyUse};
use crate::value::{MapOperand, ReadAs, Selection, UnaryOp};

/// A list that is wanted through more keeps or more queries than this is wanted whole. Otherwise
/// a loop that shortens it would ask for ever more.
const MOST_CHANGES: usize = 4;
const MOST_QUERIES: usize = 64;

impl Analysis<'_, '_> {
    /// What an operation wants of each operand. The last demand also stands for any further operands.
    /// If there is none, totals are wanted.
    pub(super) fn demands(&mut self, id: Id, demand: &Demand) -> Vec<Demand> {
        let node = &self.plan[id];
        match &node.op {
            Op::IsList | Op::IsUnset => vec![Demand::summary([])],
            Op::Stack(_) => vec![Demand::elements(self.reads_order)],
            Op::Totals => vec![if_wanted(demand, Demand::Total)],
            Op::Unary(UnaryOp::Total) if self.atoms.sums_are_safe() => vec![if_wanted(demand, Demand::Total)],
            Op::Relabel(relabelling, index) => {
                let mut demands = Vec::from_iter(relabelling.holders.iter().map(Holder::demand));
                demands[*index].include(demand);
                demands
            }
            Op::Elements => {
                let adds_up = self.additive_query(id, demand);
                self.plan[id].adds_up = adds_up;
                vec![if_wanted(
                    demand,
                    match adds_up {
                        Some(QueryId::SUM) if *demand == Demand::Total => Demand::Total,
                        Some(query) => Demand::of(query),
                        None => self
                            .demand_on_growing(id, demand)
                            .unwrap_or_else(|| demand.clone().with_elements()),
                    },
                )]
            }
            Op::Dice(sides, _) => followed_by(Demand::Total, |each| _ = sides.try_map(each)),
            Op::Modify(Modifier::RerollInPlace(test))
                if let Some(tested) = self.plan.as_reroll(id, self.atoms) =>
            {
                // A list that is rerolled and then only counted needs no more than the tests can tell.
                let tally = Tally { success: Some(tested), failure: None, usage: TallyUse::Count };
                let mut wanted =
                    Demand::of(self.atoms.query_id(Query::of(Reader::Tally(tally)))).with_elements();
                wanted.include(demand);
                followed_by(wanted, |each| _ = test.try_map(each))
            }
            Op::Modify(modifier) => {
                let keeps_one = matches!(modifier, Modifier::Select(Selection::Keep(_), _))
                    && self.plan.as_constant(node.operands[1]) == Some(Atom::whole(1));
                let hands_order_on = demand.needs_order() && !modifier.sets_order() && !keeps_one;
                let needs_order = modifier.reads_order() || hands_order_on;
                followed_by(Demand::elements(needs_order), |each| _ = modifier.try_map(each))
            }
            Op::Pair(pairing) if *pairing != Pairing::Beaten && *demand == Demand::Nothing => {
                vec![Demand::Nothing]
            }
            Op::Pair(_) => vec![Demand::elements(demand.needs_order()), Demand::Unordered],
            Op::Together => vec![Demand::Unordered],
            Op::Replace => {
                let position = self.plan.as_constant(node.operands[1]).and_then(Atom::small);
                let wanted = position.and_then(|it| self.atoms.demand_before_replacing(demand, it));
                vec![wanted.unwrap_or(Demand::Ordered), Demand::Total]
            }
            Op::View(change) => vec![before_change(change, demand, self.atoms), Demand::Total],
            Op::Read(reading) | Op::Split(_, reading, _) => match reading {
                ListReading::Known(query) => vec![Demand::of(*query)],
                ListReading::Tally(_, tally) => {
                    followed_by(Demand::Unordered, |each| _ = tally.try_map(each))
                }
                ListReading::Classes(_)
                | ListReading::Kept(_)
                | ListReading::Reroll(_)
                | ListReading::Deal => {
                    vec![Demand::Unordered, Demand::Total]
                }
                ListReading::Slice | ListReading::Element => {
                    vec![Demand::Ordered, Demand::Total]
                }
            },
            _ => Vec::new(),
        }
    }

    /// A list that a loop builds is kept as a summary where it can be, or its states would never merge.
    fn demand_on_growing(&mut self, list: Id, demand: &Demand) -> Option<Demand> {
        let only_counts = demand.queries().iter().all(|query| query.only_counts);
        let is_built = |id| match self.plan[id].op {
            Op::Get(variable) => self.plan.tied_lists.contains(&variable),
            ref op => matches!(op, Op::For(_) | Op::Call { .. }),
        };
        let has_results =
            self.plan[list].operands.iter().any(|&it| self.plan.path_to_result(it).any(is_built));
        if self.growing != Some(list) && !has_results || !only_counts && !self.numeric().has(list) {
            return None;
        }
        self.atoms.demand_on_parts(demand)
    }

    fn additive_query(&mut self, list: Id, demand: &Demand) -> Option<QueryId> {
        let id = match (demand, demand.queries()) {
            (Demand::Classes(_) | Demand::Unordered | Demand::Ordered, _) | (_, [_, _, ..]) => return None,
            (_, []) => QueryId::SIZE,
            (_, [id]) => *id,
        };
        let may_join = id == QueryId::SUM && !self.atoms.are_numeric() && !self.numeric().has(list);
        let query = self.atoms.query(id);
        // Plain dice are better summed together, where only the whole sum has to fit.
        let is_plain =
            self.plan[list].operands.iter().all(|&operand| matches!(self.plan[operand].op, Op::Dice(..)));
        (query.changes.is_empty() && query.reader.is_additive() && !may_join && !is_plain).then_some(id)
    }
}

/// `then`, unless nothing is wanted.
pub(super) fn if_wanted(demand: &Demand, then: Demand) -> Demand {
    if *demand == Demand::Nothing { Demand::Nothing } else { then }
}

/// `first`, then the demand on each operand that `visit` goes through.
fn followed_by(first: Demand, visit: impl FnOnce(MapOperand<'_, ReadAs, (), Infallible>)) -> Vec<Demand> {
    let mut demands = vec![first];
    visit(&mut |_, read_as| {
        demands.push(if read_as == ReadAs::Total { Demand::Total } else { Demand::Unordered });
        Ok(())
    });
    demands
}

fn before_change(change: &ListChange, demand: &Demand, atoms: &mut Atoms) -> Demand {
    let (queries, is_slice) = (demand.queries(), matches!(change, ListChange::Slice(..)));
    let is_long = queries.len() > MOST_QUERIES
        || queries.iter().any(|&id| atoms.query(id).changes.len() >= MOST_CHANGES);
    if *demand == Demand::Nothing && !is_slice {
        Demand::Nothing
    } else if matches!(demand, Demand::Classes(_)) && change.is_filter() && !is_long {
        let queries = queries.iter().copied().chain([QueryId::SIZE]);
        Demand::summary(queries.map(|query| atoms.query_before(change, query))).with_elements()
    } else if demand.keeps_elements() || is_long {
        Demand::elements(
            is_slice || demand.needs_order() && !matches!(change, ListChange::Step(Step::Sort(_))),
        )
    } else {
        // The size of a slice tells whether it is there.
        let queries = queries.iter().copied().chain(is_slice.then_some(QueryId::SIZE));
        Demand::summary(queries.map(|query| atoms.query_before(change, query)))
    }
}
