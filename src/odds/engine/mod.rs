//! Works out the distribution of each node of a plan, for the variables as they stand.

mod arithmetic;
mod call;
mod certain;
mod condition;
mod counter;
mod each;
mod faults;
mod flow;
mod lazy;
mod memo;
mod sequence;
mod statistic;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::call::Calls;
use self::condition::Conditions;
use self::faults::Faults;
pub(super) use self::flow::{Gathering, Ways};
use self::lazy::Lazies;
use self::memo::{Memos, Remembered};
pub(super) use self::statistic::{grows_in_tail, unbounded_mean};
use super::atom::{Atom, Atoms, Kind};
use super::bytecode::Bytecode;
use super::chain::Loops;
use super::choice::Means;
use super::distribution::{Collector, Distribution, Fault, LostMass};
use super::meter::Meter;
use super::plan::{Eye, Id, ListReading, Op, Plan, Sight, Site};
use super::query::Demand;
use super::weight::{Weight, reported};
use crate::distribution::{Odds, Outcome};
use crate::error::{Error, Result};
use crate::limits;
use crate::value::UnaryOp;

/// How far one round of calculation goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Horizon {
    /// The share that each endless part may leave unexplored.
    pub(super) tolerance: f64,
    /// Calls deeper than this are left unexplored.
    pub(super) levels: usize,
    /// Once a loop has taken this many steps and has something to show, it is left at that.
    pub(super) loop_steps: u64,
    /// If set, the round is only a try at following every call to its end, and is given up at
    /// this reading of the meter or at the limit on depth.
    pub(super) gives_up_at: Option<u64>,
}

/// What a round came across, from which the next round takes its horizon.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Encounters {
    pub(super) loop_or_call: bool,
    /// A call was cut off at the horizon's `levels`, or a loop at its `loop_steps`.
    pub(super) end_of_levels: bool,
    pub(super) end_of_loop_steps: bool,
    /// A statistic is so small that what is unexplored could change its digits.
    pub(super) wants_precision: bool,
    /// A mean that had not settled as far as the round went.
    pub(super) unbounded_mean: Option<Site>,
}

/// Why there is no value.
pub(super) enum Stop {
    /// The rolls that come this way fail.
    Fault(Fault),
    /// The calculation is over.
    Halt(Error),
}

impl Stop {
    pub(super) fn into_distribution<W: Weight>(self) -> Result<Distribution<W>> {
        match self {
            Self::Fault(fault) => Ok(Distribution::failing(fault)),
            Self::Halt(error) => Err(error),
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Halt(error)
    }
}

/// Every way that some independent operands may fall.
pub(super) struct Combinations<W> {
    pub(super) rows: Vec<(SmallVec<[Atom; 2]>, W)>,
    pub(super) lost_mass: LostMass,
}

pub(super) struct Engine<'p, 'm, W> {
    pub(super) plan: &'p Plan,
    pub(super) atoms: Atoms,
    pub(super) meter: Meter<'m>,
    /// Working out a distribution leaves these as they were.
    pub(super) variables: Vec<Atom>,
    pub(super) horizon: Horizon,
    pub(super) encounters: Encounters,
    /// How many enclosing nodes evaluate this one repeatedly. Unless there are any, nothing is memoised.
    open_repeats: usize,
    /// The distribution of one throw of each kind of die.
    pub(super) fresh_dice: FxHashMap<Kind, Rc<Distribution<W>>>,
    pub(super) loops: Loops<'p, W>,
    pub(super) conditions: Conditions,
    pub(super) means: Means,
    eye: Eye,
    lazies: Lazies<W>,
    bytecode: Bytecode,
    /// Room for a row that is being put together, to spare allocating one each time.
    scratch: Vec<Atom>,
    /// The distribution that every statement starts from, which is likewise made only once.
    unit: Option<Rc<Distribution<W>>>,
    pub(super) faults: Faults<'p>,
    memos: Memos<W>,
    calls: Calls,
    /// How many nodes lie above the one at hand.
    depth: usize,
}

impl<'p, 'm, W: Weight> Engine<'p, 'm, W> {
    pub(super) fn new(plan: &'p Plan, mut atoms: Atoms, meter: Meter<'m>, horizon: Horizon) -> Self {
        atoms.unbilled = meter.unbilled();
        Self {
            plan,
            atoms,
            meter,
            variables: vec![Atom::UNSET; plan.variables],
            horizon,
            encounters: Encounters::default(),
            open_repeats: 0,
            fresh_dice: FxHashMap::default(),
            loops: Loops::default(),
            conditions: Conditions::default(),
            means: Means::default(),
            eye: Eye::default(),
            lazies: Lazies::new(),
            bytecode: Bytecode::default(),
            scratch: Vec::new(),
            unit: None,
            faults: Faults::new(plan),
            memos: Memos::default(),
            calls: Calls::default(),
            depth: 0,
        }
    }

    /// The distribution of the whole plan, worked out afresh.
    pub(super) fn round(&mut self) -> Result<Distribution<W>> {
        (self.encounters, self.conditions, self.open_repeats, self.calls, self.depth) = Default::default();
        self.memos.clear(&mut self.meter);
        self.means.clear(&mut self.meter);
        let root = &self.plan[self.plan.root];
        let values = self.totals(self.plan.root, root.site)?;
        if root.demand == Demand::Total {
            return Ok(Rc::unwrap_or_clone(values));
        }
        let lists = self.roll_column(values, 0, &root.demand)?;
        self.map(&lists, root.site, Atoms::without_kinds)
    }

    /// The rows of a distribution as users are given them, in order.
    pub(super) fn outcomes(&mut self, distribution: Distribution<W>) -> Result<Vec<Outcome>> {
        self.meter.fits(distribution.bytes() + distribution.len() * size_of::<Outcome>())?;
        self.meter.spend(distribution.len() as u64)?;
        let is_in_order = distribution
            .values()
            .is_sorted_by(|(a, _), (b, _)| a.inline().is_some() && a.inline() < b.inline());
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(distribution.len());
        for (value, weight) in distribution.into_values() {
            let chance = reported(weight.to_f64());
            let exact = weight.into_fraction(outcomes.last().and_then(|previous| previous.exact.as_ref()));
            let value = match value.inline() {
                Some(whole) => whole.into(),
                None => self.atoms.value(value)?,
            };
            outcomes.push(Outcome { value, chance, exact });
        }
        if !is_in_order {
            outcomes.sort_by(Outcome::listing_order);
        }
        Ok(outcomes)
    }

    /// The one value that stands for all that look like `face`.
    pub(super) fn stand_in(&mut self, face: Atom, sight: &Sight) -> Result<Atom> {
        self.eye.stand_in(face, sight, self.plan, &mut self.atoms, &mut self.meter)
    }

    /// What another engine for the same plan can go on from.
    pub(super) fn into_memory(self) -> (Atoms, Means) {
        (self.atoms, self.means)
    }

    /// Turns an error of the roll, as opposed to one that ends the calculation, into a fault at `site`.
    #[inline]
    pub(super) fn at<T>(&mut self, site: Site, result: Result<T>) -> Result<T, Stop> {
        result.map_err(|error| Stop::Fault(self.faults.number(site, error)))
    }

    /// Runs `work` one level deeper, with enough native stack.
    pub(super) fn descend<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = limits::with_stack(self.depth, || work(self));
        self.depth -= 1;
        result
    }

    /// Runs work that will come back to the same nodes, so that their distributions are worth remembering.
    pub(super) fn repeatedly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.open_repeats += 1;
        let result = work(self);
        self.open_repeats -= 1;
        result
    }

    pub(super) fn is_repeating(&self) -> bool {
        self.open_repeats > 0
    }

    /// A node's value and outputs, for the variables as they stand.
    pub(super) fn distribution(&mut self, id: Id) -> Result<Rc<Distribution<W>>> {
        let node = &self.plan[id];
        if node.is_certain && !self.has_lazy_input(node) {
            if node.writes.is_empty() {
                return self
                    .value(id)
                    .map_or_else(Stop::into_distribution, |value| Ok(Distribution::certain(&[value])))
                    .map(Rc::new);
            }
            let mut results = Gathering::of(node);
            self.gather_certain(&mut results, &[id], &W::one())?;
            return Ok(Rc::new(results.rows.finish()));
        }
        self.meter.spend(8)?;
        let distribution = if self.open_repeats == 0 {
            self.descend(|engine| engine.work_out(id))
        } else {
            self.remembered(id)
        };
        distribution.map_err(|error| self.plan.blame_size(node, error))
    }

    /// [`Self::work_out`], memoised. A distribution whose calls all ended can be used at any depth of calls
    /// that leaves room for them. One that was cut off can be used only at its own.
    fn remembered(&mut self, id: Id) -> Result<Rc<Distribution<W>>> {
        let node = &self.plan[id];
        let levels = self.calls.levels;
        let allowed = self.horizon.levels;
        let inputs = node.inputs.variables().map(|input| self.variables[input.0]);
        let at_any_level: SmallVec<[Atom; 8]> = inputs.chain(node.has_call.then_some(Atom::UNSET)).collect();
        let at_this_level = || -> SmallVec<[Atom; 8]> {
            at_any_level[..node.inputs.len()].iter().copied().chain([Atom::whole(levels as i64)]).collect()
        };
        let known = self.memos.recall(id, &at_any_level).filter(|known| levels + known.height <= allowed);
        let known = known.or_else(|| node.has_call.then(|| self.memos.recall(id, &at_this_level()))?);
        if let Some(Remembered { distribution, height }) = known {
            self.calls.deepest = self.calls.deepest.max(levels + height);
            return Ok(distribution);
        }

        let outer = std::mem::replace(&mut self.calls.deepest, levels);
        let distribution = self.descend(|engine| engine.work_out(id))?;
        let key = if self.calls.deepest <= allowed { at_any_level } else { at_this_level() };
        let remembered =
            Remembered { distribution: distribution.clone(), height: self.calls.deepest - levels };
        self.calls.deepest = self.calls.deepest.max(outer);
        self.memos.remember(id, &key, remembered, matches!(node.op, Op::Call { .. }), &mut self.meter)?;
        Ok(distribution)
    }

    fn work_out(&mut self, id: Id) -> Result<Rc<Distribution<W>>> {
        if let Some(distribution) = self.with_shared_rolled(id)? {
            return Ok(Rc::new(distribution));
        }
        let node = &self.plan[id];
        match &node.op {
            Op::Get(variable) => self.read_variable(self.variables[variable.0], node),
            Op::Solved(solved) => self.solved(&solved.0, &solved.1, &node.demand),
            Op::Sequence => self.sequence(node),
            Op::Set(variable) => self.assignment(node, *variable).map(Rc::new),
            Op::If | Op::Case(_) => self.branch_on(node),
            Op::Loop(_) => {
                let entry = self.loop_entry(id);
                self.run_loop(id, vec![(entry, W::one())]).map(Rc::new)
            }
            Op::For(details) => self.for_each(node, details),
            Op::Attempt => self.attempt(node),
            Op::Statistic(statistic) => self.statistic(node, *statistic).map(Rc::new),
            Op::Call { function, levels } => self.call(node, *function, *levels).map(Rc::new),
            Op::Chain(operators) => {
                let first = self.distribution(node.operands[0])?;
                let rest = &mut operators.iter().copied().zip(node.operands[1..].iter().copied());
                self.arithmetic(first, rest, node.site, &Self::distribution)
            }
            Op::Read(reading) => {
                let answers = self.reading(node, reading)?;
                self.checked(answers, node.site)
            }
            Op::Split(variable, ListReading::Deal, _) => self.deal(node, *variable),
            Op::Split(variable, reading, sight) => self.split(node, *variable, reading, sight).map(Rc::new),
            Op::Choice(_) | Op::Pick => self.chosen(node).map(Rc::new),
            Op::View(change) if self.plan[node.operands[0]].demand.keeps_elements() => {
                self.view(node, change)
            }
            Op::Unary(UnaryOp::Total) => self.totals(node.operands[0], node.site),
            op if op.is_pool() && !self.plan.joins_summaries(node) => self.pool(id),
            op => {
                let Combinations { rows, lost_mass } = self.combinations(&node.operands)?;
                let mut results = Collector::with_lost_mass(1, lost_mass);
                for (operands, weight) in rows {
                    let result = op.apply(&operands, &node.demand, &mut self.atoms);
                    self.collect(&mut results, node.site, result, weight)?;
                }
                Ok(Rc::new(results.finish()))
            }
        }
    }

    fn solved(&mut self, values: &[Atom], odds: &Odds, demand: &Demand) -> Result<Rc<Distribution<W>>> {
        let mut rows = Collector::with_lost_mass(1, LostMass::unexplored(odds.unexplored));
        for (&value, outcome) in values.iter().zip(&odds.outcomes) {
            let chance = W::of_outcome(outcome).ok_or_else(super::lost_track)?;
            rows.add(&[self.atoms.project(value, demand)], chance, &mut self.meter)?;
        }
        Ok(Rc::new(rows.finish()))
    }

    /// Adds a value, or a failure at `site`, to a distribution of one column.
    #[inline]
    pub(super) fn collect(
        &mut self,
        into: &mut Collector<W>,
        site: Site,
        result: Result<Atom>,
        weight: W,
    ) -> Result<()> {
        match result {
            Ok(value) => into.add(&[value], weight, &mut self.meter),
            Err(error) => {
                into.lost_mass.fail(self.faults.number(site, error), weight.to_f64());
                self.meter.spend(8)
            }
        }
    }

    pub(super) fn map(
        &mut self,
        distribution: &Distribution<W>,
        site: Site,
        mut function: impl FnMut(&mut Atoms, Atom) -> Result<Atom>,
    ) -> Result<Distribution<W>> {
        let mut results = Collector::with_lost_mass(1, distribution.lost_mass.clone());
        for (value, weight) in distribution.values() {
            let result = function(&mut self.atoms, value);
            self.collect(&mut results, site, result, weight.clone())?;
        }
        Ok(results.finish())
    }

    /// A node's totals, for use at `site`.
    pub(super) fn totals(&mut self, id: Id, site: Site) -> Result<Rc<Distribution<W>>> {
        let distribution = self.distribution(id)?;
        self.checked(distribution, site)
    }

    /// Turns the deferred failures among the values into faults at `site`.
    fn checked(&mut self, distribution: Rc<Distribution<W>>, site: Site) -> Result<Rc<Distribution<W>>> {
        if distribution.values().all(|(value, _)| self.atoms.checked(value).is_ok()) {
            return Ok(distribution);
        }
        self.map(&distribution, site, |atoms, value| atoms.checked(value)).map(Rc::new)
    }

    pub(super) fn combinations(&mut self, operands: &[Id]) -> Result<Combinations<W>> {
        self.combine(operands, |engine, operand| {
            let distribution = engine.distribution(operand)?;
            engine.roll_column(distribution, 0, &engine.plan[operand].demand)
        })
    }

    /// Like [`Self::combinations`], but pools may stay lazy.
    pub(super) fn lazy_combinations(&mut self, operands: &[Id]) -> Result<Combinations<W>> {
        self.combine(operands, Self::distribution)
    }

    fn combine(
        &mut self,
        operands: &[Id],
        distribution_of: impl Fn(&mut Self, Id) -> Result<Rc<Distribution<W>>>,
    ) -> Result<Combinations<W>> {
        let mut all =
            Combinations { rows: vec![(SmallVec::new(), W::one())], lost_mass: LostMass::default() };
        for &operand in operands {
            if all.rows.is_empty() {
                break;
            }
            let distribution = distribution_of(self, operand)?;
            all.lost_mass
                .add(&distribution.lost_mass, || all.rows.iter().map(|(_, weight)| weight.to_f64()).sum());
            let count = all.rows.len().saturating_mul(distribution.len());
            self.meter.fits(count.saturating_mul(size_of::<W>() + 32 + size_of_val(operands)))?;
            let mut longer = Vec::with_capacity(count);
            for (mut row, reach) in all.rows {
                for (index, (value, weight)) in distribution.values().enumerate() {
                    self.meter.spend(weight.cost())?;
                    let mut row =
                        if index + 1 == distribution.len() { std::mem::take(&mut row) } else { row.clone() };
                    row.push(value);
                    longer.push((row, reach.times(weight)));
                }
            }
            all.rows = longer;
        }
        Ok(all)
    }
}
