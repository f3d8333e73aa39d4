//! Statements: assignments, branches and sequences.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Engine;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::interner::Interner;
use crate::odds::plan::{Id, Live, Node, Op, Variable};
use crate::odds::query::Demand;
use crate::odds::table::{Collector, Leaks, Table};
use crate::odds::weight::Weight;

/// A table being put together from those of operands.
pub(super) struct Gathering<'p, W> {
    pub(super) rows: Collector<W>,
    demand: &'p Demand,
    columns: &'p Live,
    /// A variable that takes the operand's value.
    bound: Option<Variable>,
}

impl<'p, W: Weight> Gathering<'p, W> {
    fn new(demand: &'p Demand, columns: &'p Live) -> Self {
        Self { rows: Collector::new(1 + columns.len()), demand, columns, bound: None }
    }

    pub(super) fn of(node: &'p Node) -> Self {
        Self::new(&node.demand, &node.outputs)
    }
}

/// The chances that a condition holds and that it does not.
pub(in crate::odds) struct Verdicts<W> {
    pub(in crate::odds) yes: W,
    pub(in crate::odds) no: W,
    pub(in crate::odds) leaks: Leaks,
}

impl<'p, W: Weight> Engine<'p, '_, W> {
    /// Adds the table of `source`. Variables that it does not write keep their present values.
    pub(super) fn gather(
        &mut self,
        into: &mut Gathering<'_, W>,
        source: Id,
        table: &Table<W>,
        reach: &W,
    ) -> Result<()> {
        into.rows.leaks.add(&table.leaks, || reach.to_f64());
        let outputs = &self.plan[source].outputs;
        let mut row = SmallVec::<[Atom; 8]>::from_elem(Atom::ZERO, 1 + into.columns.len());
        let mut copies = SmallVec::<[(usize, usize, &Demand); 8]>::new();
        copies.push((0, 0, into.demand));
        for (column, (variable, demand)) in (1..).zip(into.columns.iter()) {
            match outputs.position(variable) {
                _ if into.bound == Some(variable) => copies.push((0, column, demand)),
                Some(output) => copies.push((1 + output, column, demand)),
                None => row[column] = self.atoms.project(self.variables[variable.0], demand),
            }
        }
        for (found, weight) in table.rows() {
            for &(from, to, demand) in &copies {
                row[to] = self.atoms.project(found[from], demand);
            }
            into.rows.add(&row, weight.times(reach), &mut self.meter)?;
        }
        Ok(())
    }

    fn gather_node(&mut self, into: &mut Gathering<'_, W>, source: Id, reach: &W) -> Result<()> {
        let table = self.table(source)?;
        self.gather(into, source, &table, reach)
    }

    pub(super) fn assignment(&mut self, node: &Node, variable: Variable) -> Result<Table<W>> {
        let mut results = Gathering { bound: Some(variable), ..Gathering::of(node) };
        self.gather_node(&mut results, node.operands[0], &W::one())?;
        Ok(results.rows.finish())
    }

    pub(in crate::odds) fn verdicts(&mut self, condition: Id) -> Result<Verdicts<W>> {
        let table = self.table(condition)?;
        let mut verdicts = Verdicts { yes: W::zero(), no: W::zero(), leaks: table.leaks.clone() };
        for (value, weight) in table.values() {
            self.meter.spend(weight.cost())?;
            match self.atoms.is_true(value) {
                Ok(true) => verdicts.yes.add(weight),
                Ok(false) => verdicts.no.add(weight),
                Err(error) => {
                    verdicts.leaks.fail(self.fault(self.plan[condition].site, error), weight.to_f64())
                }
            }
        }
        Ok(verdicts)
    }

    pub(super) fn choice(&mut self, node: &Node) -> Result<Table<W>> {
        let (mut results, mut reach) = (Gathering::of(node), W::one());
        for branch in node.operands.chunks(2) {
            if let [condition, body] = *branch {
                let Verdicts { yes, no, leaks } = self.verdicts(condition)?;
                results.rows.leaks.add(&leaks, || reach.to_f64());
                if !yes.is_zero() {
                    self.gather_node(&mut results, body, &reach.times(&yes))?;
                }
                if no.is_zero() {
                    break;
                }
                reach = reach.times(&no);
            } else {
                self.gather_node(&mut results, branch[0], &reach)?;
            }
        }
        Ok(results.rows.finish())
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

    pub(super) fn sequence(&mut self, node: &'p Node) -> Result<Rc<Table<W>>> {
        self.preserving(&node.writes, |engine| engine.statements(node))
    }

    /// Carries a table of what has been written and will be read, merging rows at each statement.
    fn statements(&mut self, sequence: &'p Node) -> Result<Rc<Table<W>>> {
        let nothing = Live::default();
        let (mut states, mut columns) = (Rc::new(Table::certain(&[Atom::ZERO])), &nothing);
        for (index, &id) in sequence.operands.iter().enumerate() {
            let statement = &self.plan[id];
            if index + 1 < sequence.operands.len() && self.is_idle(statement) {
                continue;
            }
            states = if states.is_certain() && statement.carried == statement.outputs {
                self.load(columns.variables(), &states.row(0)[1..]);
                self.table(id)?
            } else {
                let repeats = usize::from(states.len() > 1);
                self.repeaters += repeats;
                let next = self.advance(&states, columns, id)?;
                self.repeaters -= repeats;
                Rc::new(next)
            };
            columns = &statement.carried;
        }
        Ok(states)
    }

    /// Whether a statement cannot fail, and leaves nothing that is read.
    fn is_idle(&self, statement: &Node) -> bool {
        let mut value = statement;
        while let Op::Set(_) = value.op {
            value = &self.plan[value.operands[0]];
        }
        statement.outputs.is_empty() && matches!(value.op, Op::Constant(_) | Op::Get(_))
    }

    fn advance(&mut self, states: &Table<W>, columns: &Live, id: Id) -> Result<Table<W>> {
        let statement = &self.plan[id];
        let mut next = Gathering::new(&statement.demand, &statement.carried);
        next.rows.leaks = states.leaks.clone();
        if matches!(statement.op, Op::Loop(_)) && states.len() > 1 {
            self.enter_loop(states, columns, id, &mut next)?;
            return Ok(next.rows.finish());
        }
        for (state, reach) in states.rows() {
            self.load(columns.variables(), &state[1..]);
            self.gather_node(&mut next, id, reach)?;
        }
        Ok(next.rows.finish())
    }

    /// States that differ only in what a loop changes go through it together, as their paths meet.
    fn enter_loop(
        &mut self,
        states: &Table<W>,
        columns: &Live,
        id: Id,
        next: &mut Gathering<'_, W>,
    ) -> Result<()> {
        let fixed: Vec<_> =
            columns.variables().filter(|variable| !self.plan[id].writes.contains(variable)).collect();
        let (mut settings, mut groups) = (Interner::new(fixed.len()), Vec::new());
        for (state, reach) in states.rows() {
            self.meter.spend(4)?;
            self.load(columns.variables(), &state[1..]);
            let setting: Vec<_> = fixed.iter().map(|variable| self.variables[variable.0]).collect();
            let group = settings.intern(&setting);
            groups.resize_with(settings.len(), Vec::new);
            groups[group].push((state, reach));
        }
        for group in groups {
            let reach = W::sum(group.iter().map(|(_, reach)| *reach));
            let mut entries = Vec::new();
            for (state, weight) in group {
                self.meter.spend(4 * weight.cost())?;
                self.load(columns.variables(), &state[1..]);
                entries.push((self.loop_entry(id), weight.over(&reach)));
            }
            let table =
                if entries.len() == 1 { self.table(id)? } else { Rc::new(self.run_loop(id, entries)?) };
            self.gather(next, id, &table, &reach)?;
        }
        Ok(())
    }
}
