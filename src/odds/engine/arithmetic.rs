//! Operators on independent operands.

use std::rc::Rc;

use super::Engine;
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::distribution::{Collector, Distribution, LostMass};
use crate::odds::foresight::{Pace, check_formula, operators_to_sample};
use crate::odds::plan::{Id, Site};
use crate::odds::spread::{self, Spread};
use crate::odds::weight::{Weight, contest, product};
use crate::value::{BinaryOp, End};

/// Up to this many pairs of operands are simply tried.
const FEW_PAIRS: usize = 64;
/// How far back a sum looks for a term like the next, so that the two are summed as dice are.
const LOOK_BACK: usize = 16;

/// An operator, and its right operand.
type Operation<W> = (BinaryOp, Rc<Distribution<W>>);
type ValuesOf<'a, E, W> = &'a dyn Fn(&mut E, Id) -> Result<Rc<Distribution<W>>>;

/// Dense whole numbers, of which `times` are added.
struct Term<W> {
    numbers: Vec<i64>,
    distribution: Rc<Distribution<W>>,
    times: u64,
}

/// The left operand so far. A run of sums is postponed, to be worked out in one go.
struct LeftOperand<W> {
    first: Rc<Distribution<W>>,
    /// If there are any, they include `first`.
    terms: Vec<Term<W>>,
    lost_mass: LostMass,
    mass: f64,
}

impl<W: Weight> LeftOperand<W> {
    fn new(first: Rc<Distribution<W>>) -> Self {
        Self { lost_mass: first.lost_mass.clone(), mass: first.mass(), terms: Vec::new(), first }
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
    /// `first`, then each operator with its operand, whose values `values_of` gives.
    pub(in crate::odds) fn arithmetic(
        &mut self,
        first: Rc<Distribution<W>>,
        mut rest: &mut dyn Iterator<Item = (BinaryOp, Id)>,
        site: Site,
        values_of: ValuesOf<'_, Self, W>,
    ) -> Result<Rc<Distribution<W>>> {
        // The operands that were worked out early, to see where the formula is heading.
        let (mut so_far, mut ahead) = (LeftOperand::new(first), Vec::new());
        // Once every roll has failed, the next operand is never reached.
        while so_far.mass > 0.0 {
            let (operator, right) = if ahead.is_empty() {
                let Some((operator, id)) = rest.next() else { break };
                (operator, values_of(self, id)?)
            } else {
                ahead.remove(0)
            };
            self.meter.spend(right.len() as u64)?;
            if so_far.postpone(operator, &right) {
                continue;
            }
            let left = self.conclude(so_far)?;
            let mut results = Collector::with_lost_mass(1, left.lost_mass.clone());
            results.lost_mass.add(&right.lost_mass, || left.mass());
            let pairs = left.len().saturating_mul(right.len());
            if pairs <= FEW_PAIRS || !self.by_order(&left, operator, &right, &mut results)? {
                if let Some(later) = operators_to_sample(pairs).checked_sub(1) {
                    for (operator, id) in (&mut rest).take(later.saturating_sub(ahead.len())) {
                        ahead.push((operator, values_of(self, id)?));
                    }
                    let formula = [&[(operator, right.clone())], &ahead[..later.min(ahead.len())]].concat();
                    self.foresee_outcomes(&left, &formula)?;
                }
                self.pair_up(&left, &right, site, &mut results, |atoms, a, b| atoms.binary(a, operator, b))?;
            }
            so_far = LeftOperand::new(Rc::new(results.finish()));
        }
        self.conclude(so_far)
    }

    /// Refuses the formula if a sample of its results shows that it has too many.
    fn foresee_outcomes(&mut self, first: &Distribution<W>, rest: &[Operation<W>]) -> Result<()> {
        let operators = Vec::from_iter(rest.iter().take_while(|it| it.1.len() > 0).map(|it| it.0));
        let value = |number: usize, share: f64| {
            let operand = if number == 0 { first } else { &rest[number - 1].1 };
            self.atoms.scalar(operand.row((share * operand.len() as f64) as usize)[0])
        };
        check_formula(&operators, &value, &mut self.meter)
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
            for (b, b_weight) in right.values() {
                let result = operate(&mut self.atoms, a, b);
                self.collect(results, site, result, a_weight.times(b_weight))?;
            }
        }
        Ok(())
    }

    /// Works out the postponed sum, if there is one.
    fn conclude(&mut self, so_far: LeftOperand<W>) -> Result<Rc<Distribution<W>>> {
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
        let (Some(own), Some(others)) = (left.small_values(), right.small_values()) else { return Ok(false) };
        let end = if operator == BinaryOp::Min { End::Lowest } else { End::Highest };
        for (number, order, weight) in contest([(&own, &left.weights), (&others, &right.weights)], end) {
            let value = match operator {
                BinaryOp::Compare(comparison) | BinaryOp::Match(comparison) => {
                    Atom::truth(comparison.accepts(order))
                }
                _ => Atom::whole(number),
            };
            results.add(&[value], weight, &mut self.meter)?;
        }
        Ok(true)
    }
}
