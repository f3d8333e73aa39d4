//! Statements that branch or assign, and how the distributions of their parts are put together.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Engine, Stop};
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::{Collector, Distribution, LostMass};
use crate::odds::plan::{Id, Live, Node, Op, Variable};
use crate::odds::query::Demand;
use crate::odds::weight::Weight;

/// A distribution being put together from those of operands.
pub(in crate::odds) struct Gathering<'p, W> {
    pub(in crate::odds) rows: Collector<W>,
    demand: &'p Demand,
    columns: &'p Live,
    /// A variable that takes the operand's value.
    bound: Option<Variable>,
}

impl<'p, W: Weight> Gathering<'p, W> {
    pub(super) fn new(demand: &'p Demand, columns: &'p Live) -> Self {
        Self { rows: Collector::new(1 + columns.len()), demand, columns, bound: None }
    }

    pub(in crate::odds) fn of(node: &'p Node) -> Self {
        Self::new(&node.demand, &node.outputs)
    }
}

/// The chance of each way that an `If`, a `Case` or a loop's condition may go, in order.
pub(in crate::odds) struct Ways<W> {
    pub(in crate::odds) chances: SmallVec<[W; 2]>,
    pub(in crate::odds) lost_mass: LostMass,
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// Adds a distribution whose rows hold a value and then `outputs`. Other variables keep their present values.
    pub(super) fn gather(
        &mut self,
        into: &mut Gathering<'_, W>,
        outputs: &Live,
        distribution: &Distribution<W>,
        reach: &W,
    ) -> Result<()> {
        into.rows.lost_mass.add(&distribution.lost_mass, || reach.to_f64());
        let row = &mut self.scratch;
        row.clear();
        row.resize(1 + into.columns.len(), Atom::ZERO);
        let mut copies = SmallVec::<[(usize, usize, &Demand); 8]>::new();
        copies.push((0, 0, into.demand));
        for (column, (variable, demand)) in (1..).zip(into.columns.iter()) {
            match outputs.position(variable) {
                _ if into.bound == Some(variable) => copies.push((0, column, demand)),
                Some(output) => copies.push((1 + output, column, demand)),
                None => row[column] = self.atoms.project(self.variables[variable.0], demand),
            }
        }
        for (found, weight) in distribution.rows() {
            for &(from, to, demand) in &copies {
                row[to] = self.atoms.project(found[from], demand);
            }
            into.rows.add(row, weight.times(reach), &mut self.meter)?;
        }
        Ok(())
    }

    pub(in crate::odds) fn gather_node(
        &mut self,
        into: &mut Gathering<'_, W>,
        source: Id,
        reach: &W,
    ) -> Result<()> {
        let node = &self.plan[source];
        if node.is_certain && !self.has_lazy_input(node) {
            return self.gather_certain(into, &[source], reach);
        }
        let distribution = self.distribution(source)?;
        self.gather(into, &node.outputs, &distribution, reach)
    }

    /// Runs statements that roll nothing and read nothing lazy, and adds the one row that they give.
    pub(super) fn gather_certain(
        &mut self,
        into: &mut Gathering<'_, W>,
        statements: &[Id],
        reach: &W,
    ) -> Result<()> {
        // First the values to give back afterwards, then the row.
        self.scratch.clear();
        for &id in statements {
            self.scratch.extend(self.plan[id].writes.iter().map(|variable| self.variables[variable.0]));
        }
        let saved = self.scratch.len();
        let added = match statements.iter().try_fold(Atom::ZERO, |_, &id| self.value(id)) {
            Ok(value) => {
                self.scratch.push(self.atoms.project(value, into.demand));
                for (variable, demand) in into.columns.iter() {
                    let atom = if into.bound == Some(variable) { value } else { self.variables[variable.0] };
                    self.scratch.push(self.atoms.project(atom, demand));
                }
                into.rows.add(&self.scratch[saved..], reach.clone(), &mut self.meter)
            }
            Err(Stop::Fault(fault)) => {
                into.rows.lost_mass.fail(fault, reach.to_f64());
                Ok(())
            }
            Err(Stop::Halt(error)) => Err(error),
        };
        let mut saved = self.scratch.iter();
        for &id in statements {
            for (variable, &value) in self.plan[id].writes.iter().zip(&mut saved) {
                self.variables[variable.0] = value;
            }
        }
        added
    }

    pub(super) fn assignment(&mut self, node: &Node, variable: Variable) -> Result<Distribution<W>> {
        let (value, mut results) =
            (&self.plan[node.operands[0]], Gathering { bound: Some(variable), ..Gathering::of(node) });
        let mut distribution = self.distribution(node.operands[0])?;
        // A value that goes two ways has to be the same roll in both.
        if node.demand != Demand::Nothing && node.outputs.position(variable).is_some() {
            distribution = self.roll_column(distribution, 0, &value.demand)?;
        }
        self.gather(&mut results, &value.outputs, &distribution, &W::one())?;
        Ok(results.rows.finish())
    }

    pub(in crate::odds) fn ways(&mut self, node: &Node) -> Result<Ways<W>> {
        let (distribution, site) = (self.distribution(node.operands[0])?, self.plan[node.operands[0]].site);
        let count = if matches!(node.op, Op::Case(_)) { node.operands.len() - 1 } else { 2 };
        let mut ways = Ways {
            chances: SmallVec::from_elem(W::zero(), count),
            lost_mass: distribution.lost_mass.clone(),
        };
        self.meter.spend(count as u64 / 8)?;
        for (value, weight) in distribution.values() {
            self.meter.spend(weight.cost())?;
            match node.op.way(value, &self.atoms) {
                Ok(way) => ways.chances[way].add(weight),
                Err(error) => ways.lost_mass.fail(self.faults.number(site, error), weight.to_f64()),
            }
        }
        Ok(ways)
    }

    pub(super) fn branch_on(&mut self, node: &Node) -> Result<Rc<Distribution<W>>> {
        let (subject, mut results) = (&self.plan[node.operands[0]], Gathering::of(node));
        if subject.is_pure() && !self.has_lazy_input(subject) {
            let arm = match self.arm(node) {
                Ok(arm) if self.plan[arm].outputs == node.outputs => return self.distribution(arm),
                Ok(arm) => arm,
                Err(stop) => return stop.into_distribution().map(Rc::new),
            };
            self.gather_node(&mut results, arm, &W::one())?;
        } else {
            let Ways { chances, lost_mass } = self.ways(node)?;
            results.rows.lost_mass = lost_mass;
            for (&arm, chance) in
                node.operands[1..].iter().zip(&chances).filter(|(_, chance)| !chance.is_zero())
            {
                self.gather_node(&mut results, arm, chance)?;
            }
        }
        Ok(Rc::new(results.rows.finish()))
    }

    /// Runs `work`, then gives `variables` their values back.
    pub(in crate::odds) fn preserving<T>(
        &mut self,
        variables: &[Variable],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let saved: SmallVec<[Atom; 8]> =
            variables.iter().map(|variable| self.variables[variable.0]).collect();
        let result = work(self);
        self.load(variables.iter().copied(), &saved);
        result
    }

    pub(in crate::odds) fn load(&mut self, variables: impl Iterator<Item = Variable>, values: &[Atom]) {
        variables.zip(values).for_each(|(variable, &value)| self.variables[variable.0] = value);
    }
}
