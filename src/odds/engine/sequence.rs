//! Sequences of statements, over a factored state.
//!
//! The state is a set of independent factors, each a joint distribution of some variables. A
//! statement joins only the factors that it touches, and a variable that dies is summed out.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Engine;
use super::flow::Gathering;
use crate::error::Result;
use crate::limits;
use crate::odds::atom::Atom;
use crate::odds::distribution::Distribution;
use crate::odds::foresight::Pace;
use crate::odds::interner::Interner;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::plan::{Id, Live, Node, Op, Variable};
use crate::odds::query::Demand;
use crate::odds::weight::Weight;

/// The rows have a statement's value, then these columns.
pub(super) struct Factor<W> {
    pub(super) columns: Live,
    pub(super) distribution: Rc<Distribution<W>>,
}

impl<W: Weight> Factor<W> {
    fn is_unit(&self) -> bool {
        self.columns.is_empty() && self.distribution.is_certain()
    }

    /// Every row of this with every row of `later`, whose value it takes.
    fn times(self, later: Self, meter: &mut Meter<'_>) -> Result<Self> {
        if self.is_unit() {
            return Ok(later);
        }
        let rows = self.distribution.len().saturating_mul(later.distribution.len());
        let mut columns = self.columns.clone();
        if rows > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        columns.include(&later.columns);
        meter.fits(rows * (size_of::<W>() + size_of::<Atom>() * (1 + columns.len())))?;
        let places =
            |own: &Live| own.variables().filter_map(|it| Some(1 + columns.position(it)?)).collect::<Vec<_>>();
        let (early_places, late_places) = (places(&self.columns), places(&later.columns));
        let mut distribution = Distribution::empty(1 + columns.len());
        let mut row = vec![Atom::ZERO; 1 + columns.len()];
        for (early, reach) in self.distribution.rows() {
            early_places.iter().zip(&early[1..]).for_each(|(&place, &atom)| row[place] = atom);
            for (late, weight) in later.distribution.rows() {
                meter.spend(weight.cost())?;
                row[0] = late[0];
                late_places.iter().zip(&late[1..]).for_each(|(&place, &atom)| row[place] = atom);
                distribution.push(&row, reach.times(weight));
            }
        }
        distribution.lost_mass = self.distribution.lost_mass.clone();
        distribution.lost_mass.add(&later.distribution.lost_mass, || self.distribution.mass());
        Ok(Self { columns, distribution: Rc::new(distribution) })
    }
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    pub(super) fn sequence(&mut self, node: &'p Node) -> Result<Rc<Distribution<W>>> {
        self.preserving(&node.touches, |engine| {
            engine.statements(&node.operands, &node.demand, &node.outputs)
        })
    }

    /// The value of the last of some statements, and `outputs` after it. The variables that they touch are left changed.
    pub(in crate::odds) fn statements(
        &mut self,
        mut waiting: &[Id],
        demand: &Demand,
        outputs: &Live,
    ) -> Result<Rc<Distribution<W>>> {
        let (mut factors, count) = (Vec::new(), waiting.len());
        let mut pace = Pace::uneven(count, &self.meter);
        let mut last = loop {
            let [id, rest @ ..] = waiting else { break self.unit_factor() };
            let statement = &self.plan[*id];
            let blame = |engine: &Self, error| engine.plan.blame_size(statement, error);
            pace.check(count - waiting.len(), &mut self.meter).map_err(|error| blame(self, error))?;
            let state = self.join_factors(statement, &mut factors).map_err(|error| blame(self, error))?;
            // Statements that roll nothing run together, so that the rows are merged only once.
            let is_alone = |id: &Id| {
                !self.plan[*id].is_certain
                    || factors.iter().any(|it: &Factor<W>| touches(&self.plan[*id], it))
            };
            let together =
                if statement.is_certain { rest.iter().position(is_alone).unwrap_or(rest.len()) } else { 0 };
            let together = if self.are_rolled(&state, &waiting[..=together]) { together } else { 0 };
            let run;
            (run, waiting) = waiting.split_at(1 + together);
            let next = self.advance(state, run).map_err(|error| blame(self, error))?;
            if waiting.is_empty() || next.distribution.len() == 0 {
                break next;
            }
            self.add_factor(next, &mut factors)?;
        };
        while let Some(factor) = factors.pop() {
            if !self.store_as_lazy(&factor)? {
                last = factor.times(last, &mut self.meter)?;
            }
        }
        if last.columns == *outputs {
            return Ok(last.distribution);
        }
        let mut results = Gathering::new(demand, outputs);
        self.gather(&mut results, &last.columns, &last.distribution, &W::one())?;
        Ok(Rc::new(results.rows.finish()))
    }

    /// The factor of no variables.
    fn unit_factor(&mut self) -> Factor<W> {
        let unit = self.unit.get_or_insert_with(|| Rc::new(Distribution::certain(&[Atom::ZERO])));
        Factor { columns: Live::default(), distribution: unit.clone() }
    }

    /// Puts a factor of one variable into that variable, as a lazy value. Says whether it could.
    fn store_as_lazy(&mut self, factor: &Factor<W>) -> Result<bool> {
        let mut columns = factor.columns.variables();
        let (Some(variable), None, true) =
            (columns.next(), columns.next(), self.may_stay_lazy(&factor.distribution.lost_mass))
        else {
            return Ok(false);
        };
        self.variables[variable.0] = self.lazy_draw(&factor.distribution)?;
        Ok(true)
    }

    /// The joint distribution of all that a statement needs to have rolled.
    fn join_factors(&mut self, statement: &Node, factors: &mut Vec<Factor<W>>) -> Result<Factor<W>> {
        let mut needed: SmallVec<[Variable; 4]> = statement.read_again().collect();
        if matches!(statement.op, Op::Loop(_)) {
            needed.extend_from_slice(&statement.shared);
        }
        let touched: Vec<_> = factors.extract_if(.., |factor| touches(statement, factor)).collect();
        // A statement without dice goes through the rows of a single factor anyway, so a lazy value gains nothing,
        // unless it goes into a list as it is.
        let joins =
            statement.operands.first().is_some_and(|&value| matches!(self.plan[value].op, Op::Elements));
        let is_worth_it = touched.len() > 1 || !statement.is_certain || joins;
        let mut state = self.unit_factor();
        for factor in touched {
            let is_needed = factor.columns.variables().any(|variable| needed.contains(&variable));
            if is_needed || !is_worth_it || !self.store_as_lazy(&factor)? {
                state = state.times(factor, &mut self.meter)?;
            }
        }
        for (variable, demand) in statement.inputs.iter().filter(|(variable, _)| needed.contains(variable)) {
            if let Some(column) = state.columns.position(variable) {
                state.distribution = self.roll_column(state.distribution, 1 + column, demand)?;
            } else if self.is_lazy(self.variables[variable.0]) {
                let outcomes = self.rolled(self.variables[variable.0], demand)?;
                let mut columns = Live::default();
                columns.want(variable, demand);
                let distribution = Rc::new(outcomes.with_columns(&[0]));
                state = state.times(Factor { columns, distribution }, &mut self.meter)?;
            }
        }
        Ok(state)
    }

    /// Whether no input of these statements is lazy, in any row.
    fn are_rolled(&self, state: &Factor<W>, statements: &[Id]) -> bool {
        let mut inputs = statements.iter().flat_map(|&id| self.plan[id].inputs.variables());
        inputs.all(|input| match state.columns.position(input) {
            Some(column) => state.distribution.rows().all(|(row, _)| !self.is_lazy(row[1 + column])),
            None => !self.is_lazy(self.variables[input.0]),
        })
    }

    /// Keeps the result of a statement that is not the last. A variable with only one value needs no
    /// column, and is simply set.
    fn add_factor(
        &mut self,
        Factor { columns, distribution }: Factor<W>,
        factors: &mut Vec<Factor<W>>,
    ) -> Result<()> {
        let mut varying = Live::default();
        let mut places = SmallVec::<[usize; 8]>::new();
        for (place, (variable, demand)) in (1..).zip(columns.iter()) {
            let first = distribution.row(0)[place];
            if distribution.rows().all(|(row, _)| row[place] == first) {
                self.variables[variable.0] = first;
            } else {
                varying.want(variable, demand);
                places.push(place);
            }
        }
        if varying.is_empty() && distribution.lost_mass.is_empty() {
            return Ok(());
        }
        let mut factor = Factor {
            distribution: if varying.is_empty() || varying != columns {
                Rc::new(distribution.with_columns(&places))
            } else {
                distribution
            },
            columns: varying,
        };
        // A factor without columns is only the chance of getting this far, so two in a row are multiplied into one.
        if let Some(earlier) =
            factors.pop_if(|earlier| earlier.columns.is_empty() && factor.columns.is_empty())
        {
            factor = earlier.times(factor, &mut self.meter)?;
        }
        factors.push(factor);
        Ok(())
    }

    /// The state after `run`, which is one statement, or several that roll nothing.
    fn advance(&mut self, state: Factor<W>, run: &[Id]) -> Result<Factor<W>> {
        let id = run[run.len() - 1];
        let mut columns = state.columns.clone();
        run.iter().for_each(|&id| columns.pass(&self.plan[id]));
        let statement = &self.plan[id];
        if state.is_unit() && run.len() == 1 {
            return Ok(Factor { columns, distribution: self.distribution(id)? });
        }
        if run.len() == 1
            && let Some(distribution) = self.add_to_counter(&state, id, &columns)?
        {
            return Ok(Factor { columns, distribution: Rc::new(distribution) });
        }
        let mut next = Gathering::new(&statement.demand, &columns);
        next.rows.lost_mass = state.distribution.lost_mass.clone();
        if !columns.is_empty() {
            next.rows.expect(state.distribution.len());
        }
        let rolls_nothing = statement.is_certain && self.are_rolled(&state, run);
        if rolls_nothing {
            for (row, reach) in state.distribution.rows() {
                self.load(state.columns.variables(), &row[1..]);
                self.gather_certain(&mut next, run, reach)?;
            }
        } else if matches!(statement.op, Op::Loop(_)) {
            self.enter_loop(&state, id, &mut next)?;
        } else {
            let mut pace = Pace::new(state.distribution.len(), &self.meter);
            self.repeatedly(|engine| {
                state.distribution.rows().enumerate().try_for_each(|(done, (row, reach))| {
                    pace.check(done, &mut engine.meter)?;
                    engine.load(state.columns.variables(), &row[1..]);
                    engine.gather_node(&mut next, id, reach)
                })
            })?;
        }
        let mut distribution = next.rows.finish();
        // Each split multiplies the denominators, though most of that cancels.
        if !rolls_nothing {
            W::simplify(&mut distribution.weights);
        }
        Ok(Factor { columns, distribution: Rc::new(distribution) })
    }

    /// States that differ only in what a loop changes go through it together, as their paths meet.
    fn enter_loop(&mut self, state: &Factor<W>, id: Id, next: &mut Gathering<'_, W>) -> Result<()> {
        let (node, columns) = (&self.plan[id], &state.columns);
        let fixed: Vec<_> = columns.variables().filter(|variable| !node.writes.contains(variable)).collect();
        let mut settings = Interner::new(fixed.len());
        let mut groups = Vec::new();
        for (row, reach) in state.distribution.rows() {
            self.meter.spend(4)?;
            self.load(columns.variables(), &row[1..]);
            let setting: Vec<_> = fixed.iter().map(|variable| self.variables[variable.0]).collect();
            let group = settings.intern(&setting);
            groups.resize_with(settings.len(), Vec::new);
            groups[group].push((row, reach));
        }
        let mut pace = Pace::new(groups.len(), &self.meter);
        for (done, group) in groups.into_iter().enumerate() {
            pace.check(done, &mut self.meter)?;
            let reach = W::sum(group.iter().map(|(_, reach)| *reach));
            let mut entries = Vec::new();
            for (row, weight) in group {
                self.meter.spend(4 * weight.cost())?;
                self.load(columns.variables(), &row[1..]);
                entries.push((self.loop_entry(id), weight.over(&reach)));
            }
            let distribution = self.repeatedly(|engine| {
                if entries.len() == 1 {
                    engine.distribution(id)
                } else {
                    engine.run_loop(id, entries).map(Rc::new)
                }
            })?;
            self.gather(next, &node.outputs, &distribution, &reach)?;
        }
        Ok(())
    }
}

fn touches<W>(statement: &Node, factor: &Factor<W>) -> bool {
    factor.columns.variables().any(|variable| statement.touches.binary_search(&variable).is_ok())
}
