//! Operators on independent operands.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Engine;
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::plan::{Node, Site};
use crate::odds::spread::{self, Spread};
use crate::odds::table::{Collector, Leaks, Table};
use crate::odds::weight::{Weight, product};
use crate::value::BinaryOp;

/// Up to this many pairs of operands are simply tried.
const FEW_PAIRS: usize = 64;
/// How far back a sum looks for a term like the next, so that the two are summed as dice are.
const LOOK_BACK: usize = 16;

/// Dense whole numbers, of which `times` are added.
struct Term<W> {
    numbers: Vec<i64>,
    table: Rc<Table<W>>,
    times: u64,
}

/// The left operand so far. A run of sums is put off, to be worked out in one go.
pub(in crate::odds) struct Running<W> {
    first: Rc<Table<W>>,
    /// If there are any, they include `first`.
    terms: Vec<Term<W>>,
    leaks: Leaks,
    mass: f64,
}

impl<W: Weight> Running<W> {
    pub(in crate::odds) fn new(first: Rc<Table<W>>) -> Self {
        Self { leaks: first.leaks.clone(), mass: first.mass(), terms: Vec::new(), first }
    }

    /// Whether every roll has failed, so that the next operand is never reached.
    pub(in crate::odds) fn is_over(&self) -> bool {
        self.mass == 0.0
    }

    /// Says whether the operand could be put off.
    fn put_off(&mut self, operator: BinaryOp, operand: &Rc<Table<W>>) -> bool {
        let dense = |table: &Table<W>| table.small_values().filter(|numbers| spread::is_dense(numbers));
        if !matches!(operator, BinaryOp::Add | BinaryOp::Subtract)
            || self.terms.is_empty() && self.first.len() * operand.len() <= FEW_PAIRS
        {
            return false;
        }
        let Some(mut numbers) = dense(operand) else { return false };
        if self.terms.is_empty() {
            let Some(numbers) = dense(&self.first) else { return false };
            self.terms.push(Term { numbers, table: self.first.clone(), times: 1 });
        }
        if operator == BinaryOp::Subtract {
            numbers.iter_mut().for_each(|number| *number = -*number);
        }
        let is_alike = |term: &&mut Term<W>| term.numbers == numbers && term.table.weights == operand.weights;
        match self.terms.iter_mut().rev().take(LOOK_BACK).find(is_alike) {
            Some(term) => term.times += 1,
            None => self.terms.push(Term { numbers, table: operand.clone(), times: 1 }),
        }
        self.leaks.add(&operand.leaks, || self.mass);
        self.mass = product(self.mass, operand.mass());
        true
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn chain(&mut self, node: &Node, operators: &[BinaryOp]) -> Result<Rc<Table<W>>> {
        let mut running = Running::new(self.table(node.operands[0])?);
        for (&operator, &operand) in operators.iter().zip(&node.operands[1..]) {
            if !running.is_over() {
                let operand = self.table(operand)?;
                running = self.operate(running, operator, &operand, node.site)?;
            }
        }
        self.conclude(running)
    }

    pub(in crate::odds) fn operate(
        &mut self,
        mut running: Running<W>,
        operator: BinaryOp,
        right: &Rc<Table<W>>,
        site: Site,
    ) -> Result<Running<W>> {
        self.meter.spend(right.len() as u64)?;
        if running.put_off(operator, right) {
            return Ok(running);
        }
        let left = self.conclude(running)?;
        let mut results = Collector::with_leaks(1, left.leaks.clone());
        results.leaks.add(&right.leaks, || left.mass());
        if left.len() * right.len() <= FEW_PAIRS || !self.by_order(&left, operator, right, &mut results)? {
            self.pair_up(&left, right, site, &mut results, |atoms, a, b| atoms.binary(a, operator, b))?;
        }
        Ok(Running::new(Rc::new(results.finish())))
    }

    /// Adds the result for every pair of operands, but none of their leaks.
    pub(in crate::odds) fn pair_up(
        &mut self,
        left: &Table<W>,
        right: &Table<W>,
        site: Site,
        results: &mut Collector<W>,
        operate: impl Fn(&mut Atoms, Atom, Atom) -> Result<Atom>,
    ) -> Result<()> {
        for (a, a_weight) in left.values() {
            for (b, b_weight) in right.values() {
                let result = operate(&mut self.atoms, a, b);
                self.collect(results, site, result, a_weight.times(b_weight))?;
            }
        }
        Ok(())
    }

    pub(in crate::odds) fn conclude(&mut self, running: Running<W>) -> Result<Rc<Table<W>>> {
        let mut sum: Option<Spread<W>> = None;
        for term in running.terms {
            let spread =
                Spread::of(&term.numbers, &term.table.weights).repeated(term.times, &mut self.meter)?;
            sum = Some(match sum {
                Some(sum) => sum.plus(&spread, &mut self.meter)?,
                None => spread,
            });
        }
        let Some(sum) = sum else { return Ok(running.first) };
        let mut table =
            Table::of_distinct(sum.into_entries().map(|(number, weight)| (Atom::whole(number), weight)));
        table.leaks = running.leaks;
        Ok(Rc::new(table))
    }

    /// Comparisons, `min` and `max` of whole numbers in one pass. Says whether this is one.
    fn by_order(
        &mut self,
        left: &Table<W>,
        operator: BinaryOp,
        right: &Table<W>,
        results: &mut Collector<W>,
    ) -> Result<bool> {
        if !matches!(operator, BinaryOp::Compare(_) | BinaryOp::Match(_) | BinaryOp::Min | BinaryOp::Max)
            || left.len().min(right.len()) == 1
        {
            return Ok(false);
        }
        let mut entries = Vec::with_capacity(left.len() + right.len());
        for (side, table) in [left, right].into_iter().enumerate() {
            let Some(numbers) = table.small_values() else { return Ok(false) };
            entries.extend(
                numbers.into_iter().zip(&table.weights).map(|(number, weight)| (number, side, weight)),
            );
        }
        entries.sort_by_key(|&(number, ..)| if operator == BinaryOp::Min { -number } else { number });

        let mut passed = [W::zero(), W::zero()];
        for tied in entries.chunk_by(|a, b| a.0 == b.0) {
            let tie = if let [a, b] = tied { Some((Ordering::Equal, a.2.times(b.2))) } else { None };
            let wins = tied.iter().map(|&(_, side, weight)| {
                ([Ordering::Greater, Ordering::Less][side], weight.times(&passed[1 - side]))
            });
            for (order, weight) in wins.chain(tie).filter(|(_, weight)| !weight.is_zero()) {
                let value = match operator {
                    BinaryOp::Compare(comparison) | BinaryOp::Match(comparison) => {
                        Atom::truth(comparison.accepts(order))
                    }
                    _ => Atom::whole(tied[0].0),
                };
                results.add(&[value], weight, &mut self.meter)?;
            }
            tied.iter().for_each(|&(_, side, weight)| passed[side].add(weight));
        }
        Ok(true)
    }
}
