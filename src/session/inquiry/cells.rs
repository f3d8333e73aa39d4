//! Fills in the cells of a sweep, on all cores.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shared::SharedPart;
use super::{OnProgress, annotate, bare_odds, goal_of};
use crate::budget::Budget;
use crate::distribution::{Odds, Progress, Sweep, SweptVariable};
use crate::error::{Code, Error, Result, excerpt, with_commas};
use crate::ir::{Inquiry, NodeId, Series};
use crate::limits;
use crate::name::Name;
use crate::odds::Goal;
use crate::roller::{Site, on_threads};
use crate::session::scope::Scope;
use crate::session::sheets;
use crate::value::Value;

/// The most figures in a table: its rows, times the texts that get a column each.
const MOST_FIGURES: usize = 1_000_000;
/// A shared part may have far more outcomes than any row, so it is given up if it needs more than this.
const SHARED_PART_BYTES: usize = 64 << 20;

/// A failure, with the cell that it is of.
type FailedCell = (usize, Error);

/// The answers of a sweep, for each series in each row, which any thread may fill in.
pub(super) struct Cells<'a> {
    inquiry: &'a Inquiry,
    variables: Vec<SweptVariable>,
    site: &'a Site<'a>,
    answers: Vec<OnceLock<Odds>>,
    done: AtomicUsize,
    bytes: AtomicUsize,
}

/// Cells whose shared part has the same odds.
struct Job {
    part: SharedPart,
    cells: Vec<usize>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(inquiry: &'a Inquiry, variables: Vec<SweptVariable>, site: &'a Site<'a>) -> Self {
        let count = SweptVariable::row_count(&variables) * inquiry.series.len();
        let answers = (0..count).map(|_| OnceLock::new()).collect();
        Self { inquiry, variables, site, answers, done: AtomicUsize::new(0), bytes: AtomicUsize::new(0) }
    }

    pub(super) fn count(&self) -> usize {
        self.answers.len()
    }

    fn row(&self, cell: usize) -> usize {
        cell / self.inquiry.series.len()
    }

    pub(super) fn series(&self, cell: usize) -> &Series {
        &self.inquiry.series[cell % self.inquiry.series.len()]
    }

    fn root(&self, cell: usize) -> NodeId {
        self.series(cell).root
    }

    pub(super) fn locals(&self, cell: usize) -> Vec<Option<Value>> {
        let mut locals = self.site.locals.to_vec();
        locals.resize(self.site.program.slots.len(), None);
        for (variable, value) in
            self.inquiry.sweep.iter().zip(SweptVariable::values_at(&self.variables, self.row(cell)))
        {
            locals[variable.slot.index()] = Some(value.clone());
        }
        locals
    }

    /// The names as a cell finds them.
    pub(super) fn scope<'s>(&self, cell: usize, start: &Scope<'s>) -> Result<Scope<'s>> {
        let mut scope = start.clone();
        let values = SweptVariable::values_at(&self.variables, self.row(cell));
        for (variable, value) in self.inquiry.sweep.iter().zip(values) {
            if let Some(number) = value.scalar_number().filter(|_| variable.is_statistic) {
                sheets::suppose(&mut scope.draft, &Name::new(&variable.name), number)?;
                scope.forget_lookups();
            }
        }
        Ok(scope)
    }

    /// One bar for all the cells. `settled` is how far the one in hand has come.
    pub(super) fn progress(&self, settled: f64) -> Progress<'static> {
        Progress {
            settled: (self.done.load(Relaxed) as f64 + settled) / self.answers.len() as f64,
            found: None,
            positions: 0,
        }
    }

    pub(super) fn keep(&self, cell: usize, odds: Odds, budget: &Budget) -> Result<()> {
        let held = self.bytes.fetch_add(odds.bytes_held(), Relaxed) + odds.bytes_held();
        let mut budget = budget.clone();
        // The answers may take a third of the memory, and the rest is for computing them.
        budget.reserve(held.saturating_mul(3))?;
        if odds.trials.is_none() {
            budget.look()?;
        }
        self.done.fetch_add(self.answers[cell].set(odds).is_ok().into(), Relaxed);
        Ok(())
    }

    /// In the order of their first cells.
    fn jobs(&self) -> Vec<Job> {
        let part = |series: &Series| SharedPart::of(self.site.program, series.root, &self.inquiry.sweep);
        let parts: Vec<_> = self.inquiry.series.iter().map(part).collect();
        let (mut jobs, mut indices) = (Vec::new(), FxHashMap::default());
        for cell in 0..self.answers.len() {
            let series = cell % parts.len();
            let values = SweptVariable::values_at(&self.variables, self.row(cell));
            let read: Vec<_> = values
                .into_iter()
                .zip(parts[series].reads)
                .filter_map(|(value, is_read)| is_read.then_some(value))
                .collect();
            let index = *indices.entry((series, read)).or_insert_with(|| {
                jobs.push(Job { part: parts[series], cells: Vec::new() });
                jobs.len() - 1
            });
            jobs[index].cells.push(cell);
        }
        jobs
    }

    pub(super) fn calculate(
        &self,
        scope: &Scope<'_>,
        budget: &Budget,
        report: OnProgress<'_>,
    ) -> Result<(), FailedCell> {
        let jobs = self.jobs();
        let threads = budget.threads().min(jobs.len());
        if threads > 1 {
            let share = budget.clone().with_byte_limit(limits::MEMORY_BYTES / 2 / threads);
            match self.share_out(&jobs, threads, scope, &share, report) {
                // A row that is too large for one thread's share of the memory may still fit alone.
                Err((_, error)) if matches!(error.code(), Code::Limit | Code::NoOdds) => {}
                ended => return ended,
            }
        }
        self.share_out(&jobs, 1, scope, budget, report)
    }

    /// Of several failures it gives the earliest cell's, whichever thread came to one first.
    fn share_out(
        &self,
        jobs: &[Job],
        threads: usize,
        scope: &Scope<'_>,
        budget: &Budget,
        report: OnProgress<'_>,
    ) -> Result<(), FailedCell> {
        let (next, first_failed) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        let work = |scope: Scope<'_>, report: OnProgress<'_>| {
            let mut failures = Vec::new();
            while let Some(job) =
                jobs.get(next.fetch_add(1, Relaxed)).filter(|job| job.cells[0] < first_failed.load(Relaxed))
            {
                report(self.progress(0.0));
                if let Err(failure) = self.work_on(job, &scope, budget, report) {
                    first_failed.fetch_min(failure.0, Relaxed);
                    failures.push(failure);
                }
            }
            failures
        };
        let failures = on_threads(threads, || scope.clone(), report, work);
        failures.into_iter().flatten().min_by_key(|(cell, _)| *cell).map_or(Ok(()), Err)
    }

    fn work_on(
        &self,
        job: &Job,
        scope: &Scope<'_>,
        budget: &Budget,
        report: OnProgress<'_>,
    ) -> Result<(), FailedCell> {
        let mut ask = |cell: usize, node: NodeId, goal: Goal<'_>, budget: &Budget| {
            let site = Site { locals: &self.locals(cell), ..*self.site };
            bare_odds(&mut self.scope(cell, scope)?, &site, node, goal, budget, &mut |progress| {
                report(Progress { positions: progress.positions, ..self.progress(progress.settled) })
            })
        };
        let due: Vec<_> =
            job.cells.iter().copied().filter(|&cell| self.answers[cell].get().is_none()).collect();
        let (goal, is_whole) = (goal_of(self.series(job.cells[0])), job.part.node == self.root(job.cells[0]));
        let shared = match due[..] {
            [first, _, ..] if is_whole => {
                Some(ask(first, job.part.node, goal, budget).map_err(|error| (first, error))?)
            }
            [first, _, ..] => {
                ask(first, job.part.node, goal, &budget.clone().with_byte_limit(SHARED_PART_BYTES)).ok()
            }
            _ => None,
        };
        due.into_iter().try_for_each(|cell| {
            let odds = match &shared {
                Some(shared) if is_whole => Ok(shared.clone()),
                // The remarks and the options were found with the shared part, so only its outcomes are replaced.
                Some(shared) => ask(cell, self.root(cell), Goal::TotalsFrom(job.part.node, shared), budget)
                    .map(|odds| shared.with_outcomes(odds.outcomes)),
                None => ask(cell, self.root(cell), goal, budget),
            };
            odds.and_then(|odds| self.keep(cell, odds, budget)).map_err(|error| (cell, error))
        })
    }

    /// Keeps the values of the first variable whose cells all come before `stopped`, and says whether there are any.
    pub(super) fn cut_short(&mut self, stopped: usize, cause: &Error) -> bool {
        let (count, first) = (self.answers.len(), &mut self.variables[0]);
        let (all, each) = (first.values.len(), count / first.values.len());
        let kept = stopped / each;
        if kept > 0 {
            let remark = format!(
                "The sweep was {} after {kept} of the {all} values of {}.",
                cause.message(),
                excerpt(&first.name)
            );
            first.values.truncate(kept);
            self.answers.truncate(kept * each);
            self.answers
                .iter_mut()
                .filter_map(OnceLock::get_mut)
                .for_each(|odds| odds.remarks.push(remark.clone()));
        }
        kept > 0
    }

    pub(super) fn name_row(&self, cell: usize, error: Error) -> Error {
        let row = SweptVariable::row_name(&self.variables, self.row(cell));
        let message = format!("in the row {row}: {}", error.message());
        error.with_message(message)
    }

    pub(super) fn finish(self, scope: &mut Scope<'_>) -> Result<Sweep> {
        let Self { inquiry, variables, site, answers, .. } = self;
        let mut cells: Vec<_> = answers.into_iter().filter_map(OnceLock::into_inner).collect();
        let mut texts = 0;
        for (index, series) in inquiry.series.iter().enumerate() {
            let mut column: Vec<_> = cells[index..].iter_mut().step_by(inquiry.series.len()).collect();
            column.iter_mut().for_each(|odds| odds.title.clone_from(&series.title));
            annotate(scope, site, series.root, &mut column);
            texts += column.iter().flat_map(|odds| odds.texts()).collect::<FxHashSet<_>>().len();
        }
        if texts * SweptVariable::row_count(&variables) > MOST_FIGURES {
            let texts = with_commas(texts as u64);
            return Err(Error::new(
                Code::Limit,
                format!("this sweep's {texts} different texts would each need a column"),
            )
            .with_help("ask for a number or a truth, such as `… == \"hit\"`"));
        }
        Ok(Sweep { variables, cells })
    }
}
