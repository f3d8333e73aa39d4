//! Operators on independent operands.

use std::cmp::Ordering;
use std::rc::Rc;

use super::Engine;
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::distribution::{Collector, Distribution, LostMass};
use crate::odds::foresight::Pace;
use crate::odds::meter::too_many_outcomes;
use crate::odds::plan::{Node, Site};
use crate::odds::spread::{self, Spread};
use crate::odds::weight::{Weight, product};
use crate::value::BinaryOp;

/// Up to this many pairs of operands are simply tried.
const FEW_PAIRS: usize = 64;
/// After so many pairs, the rate at which they give new outcomes is taken to be telling.
const SAMPLED_PAIRS: usize = 1 << 18;
/// How far back a sum looks for a term like the next, so that the two are summed as dice are.
const LOOK_BACK: usize = 16;

/// Dense whole numbers, of which `times` are added.
struct Term<W> {
    numbers: Vec<i64>,
    distribution: Rc<Distribution<W>>,
    times: u64,
}

/// The left operand so far. A run of sums is postponed, to be worked out in one go.
pub(in crate::odds) struct LeftOperand<W> {
    first: Rc<Distribution<W>>,
    /// If there are any, they include `first`.
    terms: Vec<Term<W>>,
    lost_mass: LostMass,
    mass: f64,
}

impl<W: Weight> LeftOperand<W> {
    pub(in crate::odds) fn new(first: Rc<Distribution<W>>) -> Self {
        Self { lost_mass: first.lost_mass.clone(), mass: first.mass(), terms: Vec::new(), first }
    }

    /// Whether every roll has failed, so that the next operand is never reached.
    pub(in crate::odds) fn is_over(&self) -> bool {
        self.mass == 0.0
    }

    /// Adds the operand to the postponed sum, if it is dense whole numbers. Says whether it did.
    fn postpone(&mut self, operator: BinaryOp, operand: &Rc<Distribution<W>>) -> bool {
        let dense = |distribution: &Distribution<W>| {
            distribution.small_values().filter(|numbers| spread::is_dense(numbers))
        };
        if !matches!(operator, BinaryOp::Add | BinaryOp::Subtract)
            || self.terms.is_empty() && self.first.len() * operand.len() <= FEW_PAIRS
        {
            return false;
        }
        let Some(mut numbers) = dense(operand) else { return false };
        if self.terms.is_empty() {
            let Some(numbers) = dense(&self.first) else { return false };
            self.terms.push(Term { numbers, distribution: self.first.clone(), times: 1 });
        }
        if operator == BinaryOp::Subtract {
            numbers.iter_mut().for_each(|number| *number = -*number);
        }
        let is_alike =
            |term: &&mut Term<W>| term.numbers == numbers && term.distribution.weights == operand.weights;
        match self.terms.iter_mut().rev().take(LOOK_BACK).find(is_alike) {
            Some(term) => term.times += 1,
            None => self.terms.push(Term { numbers, distribution: operand.clone(), times: 1 }),
        }
        self.lost_mass.add(&operand.lost_mass, || self.mass);
        self.mass = product(self.mass, operand.mass());
        true
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn arithmetic(&mut self, node: &Node, operators: &[BinaryOp]) -> Result<Rc<Distribution<W>>> {
        let mut so_far = LeftOperand::new(self.distribution(node.operands[0])?);
        for (&operator, &operand) in operators.iter().zip(&node.operands[1..]) {
            if !so_far.is_over() {
                let operand = self.distribution(operand)?;
                so_far = self.operate(so_far, operator, &operand, node.site)?;
            }
        }
        self.conclude(so_far)
    }

    pub(in crate::odds) fn operate(
        &mut self,
        mut so_far: LeftOperand<W>,
        operator: BinaryOp,
        right: &Rc<Distribution<W>>,
        site: Site,
    ) -> Result<LeftOperand<W>> {
        self.meter.spend(right.len() as u64)?;
        if so_far.postpone(operator, right) {
            return Ok(so_far);
        }
        let left = self.conclude(so_far)?;
        let mut results = Collector::with_lost_mass(1, left.lost_mass.clone());
        results.lost_mass.add(&right.lost_mass, || left.mass());
        if left.len() * right.len() <= FEW_PAIRS || !self.by_order(&left, operator, right, &mut results)? {
            self.pair_up(&left, right, site, &mut results, |atoms, a, b| atoms.binary(a, operator, b))?;
        }
        Ok(LeftOperand::new(Rc::new(results.finish())))
    }

    /// Adds the result for every pair of operands, but none of their lost mass.
    pub(in crate::odds) fn pair_up(
        &mut self,
        left: &Distribution<W>,
        right: &Distribution<W>,
        site: Site,
        results: &mut Collector<W>,
        operate: impl Fn(&mut Atoms, Atom, Atom) -> Result<Atom>,
    ) -> Result<()> {
        let mut pace = Pace::new(left.len(), &self.meter);
        for (done, (a, a_weight)) in left.values().enumerate() {
            pace.check(done, &mut self.meter)?;
            // If new outcomes keep coming at this rate, there will be a hundred times too many.
            if done * right.len() > SAMPLED_PAIRS
                && results.len() / done * left.len() > 100 * limits::OUTCOMES
            {
                return Err(too_many_outcomes());
            }
            for (b, b_weight) in right.values() {
                let result = operate(&mut self.atoms, a, b);
                self.collect(results, site, result, a_weight.times(b_weight))?;
            }
        }
        Ok(())
    }

    /// Works out the postponed sum, if there is one.
    pub(in crate::odds) fn conclude(&mut self, so_far: LeftOperand<W>) -> Result<Rc<Distribution<W>>> {
        let mut sum: Option<Spread<W>> = None;
        for term in so_far.terms {
            let spread = Spread::of(&term.numbers, &term.distribution.weights)
                .repeated(term.times, &mut self.meter)?;
            sum = Some(match sum {
                Some(sum) => sum.plus(&spread, &mut self.meter)?,
                None => spread,
            });
        }
        let Some(sum) = sum else { return Ok(so_far.first) };
        let mut distribution = Distribution::of_distinct(
            sum.into_entries().map(|(number, weight)| (Atom::whole(number), weight)),
        );
        distribution.lost_mass = so_far.lost_mass;
        Ok(Rc::new(distribution))
    }

    /// Comparisons, `min` and `max` of whole numbers in one pass. Says whether this is one.
    fn by_order(
        &mut self,
        left: &Distribution<W>,
        operator: BinaryOp,
        right: &Distribution<W>,
        results: &mut Collector<W>,
    ) -> Result<bool> {
        if !matches!(operator, BinaryOp::Compare(_) | BinaryOp::Match(_) | BinaryOp::Min | BinaryOp::Max)
            || left.len().min(right.len()) == 1
        {
            return Ok(false);
        }
        let mut entries = Vec::with_capacity(left.len() + right.len());
        for (side, distribution) in [left, right].into_iter().enumerate() {
            let Some(numbers) = distribution.small_values() else { return Ok(false) };
            entries.extend(
                numbers.into_iter().zip(&distribution.weights).map(|(number, weight)| (number, side, weight)),
            );
        }
        entries.sort_by_cached_key(|&(number, ..)| if operator == BinaryOp::Min { -number } else { number });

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
