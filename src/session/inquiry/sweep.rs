//! Asks a question for each value of its variables.

use super::cells::Cells;
use super::{Asker, OnProgress, shared};
use crate::distribution::{Progress, Sweep, SweptVariable};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Global, Inquiry, Node, NodeId, Program, SweepValues, SweepVariable};
use crate::name::Name;
use crate::session::sheets;
use crate::value::Value;

/// Rows times series.
const MOST_CELLS: u128 = 10_000;

impl Asker<'_, '_> {
    pub(super) fn sweep(
        &mut self,
        inquiry: &Inquiry,
        trials: Option<u64>,
        report: OnProgress<'_>,
    ) -> Result<Sweep> {
        let inquiry = &mut inquiry.clone();
        for variable in &mut inquiry.sweep {
            variable.is_statistic = self.scope.is_active_statistic(&Name::new(&variable.name))
                && inquiry.series.iter().any(|series| self.may_read_active_sheet(series.root));
        }
        let mut cells = Cells::new(inquiry, self.variables(inquiry)?, self.site);
        // Procedures are compiled once here for all the rows, unless the question defines some itself.
        let (mut scope, mut has_commands) = (self.scope.clone(), false);
        for series in &inquiry.series {
            self.site.program.walk(series.root, &mut scope, &mut |program, id, names| {
                let Node::Command(command) = &program[id] else { return Ok(()) };
                has_commands = true;
                // The odds follow `counter`, `reset` and the like by themselves.
                match names.namespaces().and_then(|it| it.effect(command, program)) {
                    Some(_) => Ok(()),
                    None => names.dry_run(command).map_err(|error| program.blame(id, error)),
                }
            })?;
        }
        let start = if has_commands { self.scope } else { &scope };
        let ended = match trials {
            None => cells.calculate(start, self.budget, report),
            Some(trials) => (0..cells.count()).try_for_each(|cell| {
                let mut report = |progress: Progress<'_>| report(cells.progress(progress.settled));
                let (locals, series) = (cells.locals(cell), cells.series(cell));
                let odds = cells
                    .scope(cell, start)
                    .and_then(|mut scope| self.simulate(&mut scope, &locals, series, trials, &mut report));
                odds.and_then(|odds| cells.keep(cell, odds, self.budget)).map_err(|error| (cell, error))?;
                // A cell that was stopped has fewer rolls than the others, so it is kept only if it is the first.
                self.budget.clone().look().map_err(|error| (cell.max(1), error))
            }),
        };
        // A simulation that is stopped gives the rows that it has.
        if let Err((cell, error)) = ended
            && !(trials.is_some() && error.code() == Code::Interrupted && cells.cut_short(cell, &error))
        {
            return Err(cells.name_row(cell, error));
        }
        // A misspelt name has an error of its own, which the rows have raised by now.
        refuse_unread(self.site.program, inquiry)?;
        cells.finish(&mut scope)
    }

    fn may_read_active_sheet(&self, root: NodeId) -> bool {
        let (program, active) = (self.site.program, sheets::active_key(&self.scope.draft));
        program.descendants(root).into_iter().any(|id| match &program[id] {
            Node::Global(Global::Variable(name)) | Node::Call(Callee::Procedure(name), _) => {
                self.scope.owner_of(name).is_none_or(|(owner, _)| active.as_deref() == Some(owner.key()))
            }
            node => matches!(node, Node::Global(_) | Node::Call(..)),
        })
    }

    fn variables(&mut self, inquiry: &Inquiry) -> Result<Vec<SweptVariable>> {
        let program = self.site.program;
        let mut cells = inquiry.series.len() as u128;
        let mut variables = Vec::new();
        for SweepVariable { name, values, .. } in &inquiry.sweep {
            let (SweepValues::Range(first, last) | SweepValues::List(first @ last)) = *values;
            let blame = |error: Error| error.at(&program.source, program.span(first).to(program.span(last)));
            let mut count = |values: u128| {
                cells *= values;
                check_cells(cells, name).map_err(blame)
            };
            let values = if matches!(values, SweepValues::Range(..)) {
                let mut end = |node| {
                    self.roll(node)?.to_whole("the end of a range").map_err(|it| program.blame(node, it))
                };
                let (first, last) = (end(first)?, end(last)?);
                count(u128::from(first.abs_diff(last)) + 1)?;
                let ascending = (first.min(last)..=first.max(last)).map(Value::from);
                if first <= last { ascending.collect() } else { ascending.rev().collect() }
            } else {
                let list = self.roll(first)?.into_list();
                count(list.iter().len() as u128)?;
                list.iter().cloned().collect()
            };
            variables.push(SweptVariable { name: name.clone(), values });
        }
        Ok(variables)
    }
}

/// Refuses a variable that no series reads, since its rows would all be the same.
fn refuse_unread(program: &Program, inquiry: &Inquiry) -> Result<()> {
    let is_read =
        |index: usize| inquiry.series.iter().any(|it| shared::reads(program, it.root, &inquiry.sweep)[index]);
    let Some(unread) = (0..inquiry.sweep.len()).find(|&index| !is_read(index)) else { return Ok(()) };
    let name = excerpt(&inquiry.sweep[unread].name);
    let error =
        Error::new(Code::Ambiguous, format!("nothing here reads ${name}, so every row would be the same"))
            .with_help(format!(
                "write `${name}` in the roll; a sweep reaches the active character's statistics, but no other creature's"
            ));
    Err(program.blame(inquiry.series[0].root, error))
}

/// `name` is the variable whose values brought the count to `cells`.
fn check_cells(cells: u128, name: &str) -> Result<()> {
    match cells {
        0 => Err(Error::new(Code::BadCount, format!("the list for `{}` is empty, so there are no rows", excerpt(name)))),
        1..=MOST_CELLS => Ok(()),
        _ => Err(Error::new(Code::Limit, "a sweep has at most 10,000 cells, and this one has more")
            .with_help("there is a cell for each series in each row; take fewer values, as in `for n in [10, 20, 50]`")),
    }
}
