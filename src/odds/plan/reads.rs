//! Rewrites the readings of named pools, so that the pools can stay unrolled.
//!
//! A pool that is read several times has to give all its answers together, and there are far
//! fewer ways for those to fall than for its dice. Each rewrite here makes them fewer still.

use super::numeric::Numeric;
use super::{Id, ListReading, Op, Plan, Variable, Variables, is_sum};
use crate::odds::atom::Atoms;
use crate::odds::query::{Demand, ListChange, Query, QueryId, Reader};
use crate::pool::Pairing;
use crate::value::{BinaryOp, UnaryOp};

/// A reading that is deeper than this is left as it is.
const MOST_CHANGES: usize = 16;
/// A reading times more than this would leave wide gaps among the sums.
const MOST_FACTOR: i64 = 20;

impl Plan {
    /// The list and the query of a node that reads one answer, if the query is a constant.
    fn as_reading(&self, id: Id) -> Option<(Id, QueryId)> {
        match self[id].op {
            Op::Read(ListReading::Known(query)) => Some((self[id].operands[0], query)),
            Op::Unary(UnaryOp::Total)
                if matches!(self[self[id].operands[0]].op, Op::View(_) | Op::Pair(_)) =>
            {
                Some((self[id].operands[0], QueryId::SUM))
            }
            _ => None,
        }
    }

    /// A term of a sum as a whole number times one reading of a named list.
    fn as_term(&self, id: Id) -> Option<(i64, Variable, QueryId)> {
        match (&self[id].op, &*self[id].operands) {
            (Op::Chain(operators), &[a, b]) if operators[..] == [BinaryOp::Multiply] => {
                let (factor, read) = if self.as_constant(a).is_some() { (a, b) } else { (b, a) };
                let factor =
                    self.as_constant(factor)?.small().filter(|it| (1..=MOST_FACTOR).contains(&it.abs()))?;
                let (list, query) = self.as_reading(read)?;
                Some((factor, self.as_variable(list)?, query))
            }
            (Op::Read(ListReading::Known(query)), &[list]) => Some((1, self.as_variable(list)?, *query)),
            (Op::Unary(UnaryOp::Total), &[list]) => Some((1, self.as_variable(list)?, QueryId::SUM)),
            _ => Some((1, self.as_variable(id)?, QueryId::SUM)),
        }
    }

    /// Turns `$a[1] + $a[8] - $a[9]` into one reading, whose parts need not be told apart.
    pub(super) fn combine_readings(&mut self, atoms: &mut Atoms) -> bool {
        let mut numeric = None;
        self.rewrite(&mut |plan, id| {
            let is_list = |it: &Variable| plan[id].inputs.demand(*it).is_some_and(Demand::is_rich);
            let is_last = |it: &Variable| plan[id].after.position(*it).is_none();
            let lists: Variables = plan[id].touches.iter().copied().filter(is_list).filter(is_last).collect();
            if !matches!(plan[id].op, Op::Chain(_)) || lists.is_empty() || !plan[id].writes.is_empty() {
                return false;
            }
            let numeric = numeric.get_or_insert_with(|| Numeric::of(plan, atoms));
            plan[id].operands.iter().all(|&operand| numeric.has(operand))
                && lists
                    .into_iter()
                    .fold(false, |has_changed, list| plan.combine(id, list, atoms).is_some() | has_changed)
        })
    }

    /// Combines the readings of `list` in the sum that a chain starts with, if nothing else in the chain reads it.
    fn combine(&mut self, id: Id, list: Variable, atoms: &mut Atoms) -> Option<()> {
        let Op::Chain(operators) = &self[id].op else { return None };
        let terms = 1 + operators.iter().take_while(|&&operator| is_sum(&[operator])).count();
        let (mut parts, mut others) = (Vec::new(), Vec::new());
        for (index, (operator, operand)) in self.terms(id).enumerate() {
            if self[operand].touches.contains(&list) {
                let (factor, _, query) = self.as_term(operand).filter(|_| index < terms)?;
                parts.push((
                    if operator == BinaryOp::Add { factor } else { -factor },
                    atoms.query(query).clone(),
                ));
            } else {
                others.push((operator, operand));
            }
        }
        let query = (parts.len() > 1).then(|| atoms.query_id(Query::of(Reader::Combination(parts))))?;
        let (list, site) = (self.get(list, self[id].site), self[id].site);
        let (operators, others): (Vec<_>, Vec<_>) = others.into_iter().unzip();
        self[id].operands = [vec![self.read(query, list, site)], others].concat().into();
        self[id].op = Op::Chain(operators);
        Some(())
    }

    /// Where pools are paired in several readings, as in `beats $a $b` and `beats $b $a`, puts
    /// those to the pools together.
    pub(super) fn read_pools_together(&mut self, atoms: &mut Atoms) {
        if self.nodes.iter().any(|node| matches!(node.op, Op::Pair(_))) {
            self.rewrite(&mut |plan, id| {
                matches!(plan[id].op, Op::Sequence) && plan.gather_readings(id, atoms)
            });
        }
    }

    fn gather_readings(&mut self, sequence: Id, atoms: &mut Atoms) -> bool {
        let statements = self[sequence].operands.clone();
        let readings: Vec<_> = statements.iter().map(|&statement| self.readings_in(statement)).collect();
        let is_paired = |&(_, pools): &(usize, &Variables)| pools.len() > 1;
        let mut all = readings
            .iter()
            .enumerate()
            .flat_map(|(index, found)| found.iter().map(move |(_, pools)| (index, pools)));
        let Some((paired, pools)) = all.find(is_paired) else { return false };
        // The stretch of statements in which the pools stay as they are.
        let changes_them = |statement: &Id| pools.iter().any(|pool| self[*statement].writes.contains(pool));
        let start = statements[..paired].iter().rposition(changes_them).map_or(0, |last| last + 1);
        let end =
            statements[paired..].iter().position(changes_them).map_or(statements.len(), |next| paired + next);
        let ours = readings[start..end]
            .iter()
            .flatten()
            .filter(|(_, own)| own.iter().all(|pool| pools.contains(pool)));
        let ours: Vec<_> = ours.map(|&(id, _)| id).collect();
        if end == paired || ours.len() < 2 {
            return false;
        }
        let (together, site) = (self.variable(), self[ours[0]].site);
        for &id in &ours {
            let Some((list, query)) = self.as_reading(id) else { continue };
            let (partner, changes) = self.as_changes(list, &mut pools.clone(), 0).unwrap_or_default();
            let mut query = atoms.query(query).clone();
            query.changes.insert(0, ListChange::With(Pairing::Append, partner, changes));
            self[id].op = Op::Read(ListReading::Known(atoms.query_id(query)));
            self[id].operands[0] = self.get(together, site);
        }
        for &statement in &statements[start..end] {
            self.rewrite_below(statement, &mut |_, id| ours.contains(&id), 0);
        }
        let pools: Vec<_> = pools.iter().map(|&pool| self.get(pool, site)).collect();
        let pools = self.add(Op::Together, &pools, site);
        let binding = self.assign(together, pools);
        self[sequence].operands.insert(start, binding);
        true
    }

    /// The constant readings of named pools, each with the pools that it reads.
    fn readings_in(&self, root: Id) -> Vec<(Id, Variables)> {
        let (mut found, mut waiting) = (Vec::new(), vec![root]);
        while let Some(id) = waiting.pop() {
            let mut pools = Variables::new();
            match self.as_reading(id) {
                Some((list, query))
                    if !query.needs_order && self.as_changes(list, &mut pools, 0).is_some() =>
                {
                    found.push((id, pools))
                }
                // What a statistic assigns is not among its writes.
                _ if self[id].op.only_asks() => {}
                _ => waiting
                    .extend(self[id].operands.iter().filter(|&&operand| !self[operand].touches.is_empty())),
            }
        }
        found
    }

    /// A list as changes to one of `pools`, by its number there. Pools that are new are added.
    fn as_changes(&self, list: Id, pools: &mut Variables, depth: usize) -> Option<(usize, Vec<ListChange>)> {
        let node = Some(&self[list]).filter(|_| depth < MOST_CHANGES)?;
        if let Op::Get(variable) = node.op {
            let number = pools.iter().position(|&known| known == variable).unwrap_or(pools.len());
            pools.extend((number == pools.len()).then_some(variable));
            return Some((number, Vec::new()));
        }
        let change = match &node.op {
            Op::View(change) => change.clone(),
            Op::Pair(pairing) => {
                let (partner, changes) = self.as_changes(node.operands[1], pools, depth + 1)?;
                ListChange::With(*pairing, partner, changes)
            }
            _ => return None,
        };
        let (pool, mut changes) = self.as_changes(node.operands[0], pools, depth + 1)?;
        changes.push(change);
        Some((pool, changes))
    }
}
