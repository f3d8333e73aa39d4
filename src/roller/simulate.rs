//! Rolls a question many times, on all cores.
//!
//! The trials are cut into chunks, each with a generator seeded by its number, so the result does
//! not depend on which thread took which.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::quick::Quick;
use super::{Detached, Roller, Stack, on_threads};
use crate::budget::Budget;
use crate::distribution::{Odds, Outcome, Progress};
use crate::error::{Code, Error, Result, with_commas};
use crate::ir::{Callee, Command, FixedNames, Global, Holding, Names, Node, NodeId, Program};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::random::{Dice, Generator};
use crate::value::{List, Value};

pub(super) type Counts = FxHashMap<Value, u64>;

pub(crate) struct Simulation<'a> {
    pub(crate) program: &'a Arc<Program>,
    pub(crate) root: NodeId,
    pub(crate) locals: &'a [Option<Value>],
    pub(crate) stack: &'a Stack,
    pub(crate) limits: Limits,
    pub(crate) trials: u64,
    /// Whether a list is an outcome as it stands.
    pub(crate) is_listed: bool,
}

/// Where the trials get their dice.
pub(crate) enum Streams<'a> {
    /// As many independent streams as are needed.
    Seeded(Generator, u64),
    /// Given faces, a file or a user's source, which can only be read in order.
    Only(&'a mut Dice),
}

impl Simulation<'_> {
    pub(crate) fn run(
        &self,
        names: &mut dyn Names,
        streams: Streams<'_>,
        budget: &Budget,
        report: &mut dyn FnMut(Progress<'_>),
    ) -> Result<Odds> {
        let given = self.locals.iter().flatten().chain(self.stack.entries().map(|entry| &entry.value));
        let (program, names) = &mut FixedNames::of(self.program, self.root, given, names)?;
        Simulation { program, ..*self }.run_on(budget.threads(), names, streams, budget, report)
    }

    fn run_on(
        &self,
        threads: usize,
        names: &mut dyn Names,
        streams: Streams<'_>,
        budget: &Budget,
        report: &mut dyn FnMut(Progress<'_>),
    ) -> Result<Odds> {
        let mut known = Known::default();
        self.program.walk(self.root, names, &mut |program, id, names| known.learn(program, id, names))?;
        let mut counts = Counts::default();
        let ended = match streams {
            Streams::Only(dice) => self.roll(self.trials, &known, dice, &mut budget.clone(), &mut counts),
            Streams::Seeded(generator, seed) => {
                let quick = Quick::of(self.program, self.root, self.limits)
                    .filter(|_| generator != Generator::Os && !self.is_listed);
                let size = if quick.is_some() { 1 << 16 } else { 1 << 10 };
                let chunks =
                    Chunks { simulation: self, known, quick, generator, seed, size, next: AtomicU64::new(0) };
                chunks.share_out(threads, budget, report, &mut counts)
            }
        };
        let trials = counts.values().sum();
        let remarks = match ended {
            Ok(()) => Vec::new(),
            Err(stop) if stop.code() == Code::Interrupted && trials > 0 => {
                vec![format!(
                    "The simulation was {} before all {} rolls were made.",
                    stop.message(),
                    with_commas(self.trials)
                )]
            }
            Err(error) => return Err(error),
        };
        let outcome = |(value, count)| Outcome { value, chance: count as f64 / trials as f64, exact: None };
        let mut outcomes: Vec<_> = counts.into_iter().map(outcome).collect();
        outcomes.sort_by(Outcome::listing_order);
        Ok(Odds { outcomes, trials: Some(trials), remarks, ..Odds::default() })
    }

    fn roll(
        &self,
        trials: u64,
        known: &Known,
        dice: &mut Dice,
        budget: &mut Budget,
        counts: &mut Counts,
    ) -> Result<()> {
        let mut host = Detached::new(known, dice);
        for _ in 0..trials {
            host.assigned.clear();
            budget.renew();
            budget.spend(1)?;
            let roller = Roller::new(&mut host, budget, self.limits, self.stack.clone());
            let value = match self.is_listed {
                false => roller.total_of(self.program, self.root, self.locals)?,
                true => match roller.roll_of(self.program, self.root, self.locals)?.value {
                    Value::List(list) => Value::List(List::of(list.iter().cloned())),
                    other => other,
                },
            };
            let bytes = value.text_bytes();
            *counts.entry(value).or_default() += 1;
            check_size(counts.len(), bytes)?;
        }
        Ok(())
    }
}

/// `bytes` is the length of a typical outcome's text.
pub(super) fn check_size(outcomes: usize, bytes: usize) -> Result<()> {
    if outcomes > limits::OUTCOMES / 4 || outcomes.saturating_mul(bytes) > limits::MEMORY_BYTES / 16 {
        return Err(Error::new(
            Code::Limit,
            "the simulation has too many different outcomes to list within 2 GiB",
        )
        .with_help("ask a narrower question, such as `… >= 100`"));
    }
    Ok(())
}

struct Chunks<'a> {
    simulation: &'a Simulation<'a>,
    known: Known,
    quick: Option<Quick>,
    generator: Generator,
    seed: u64,
    size: u64,
    next: AtomicU64,
}

impl Chunks<'_> {
    fn count(&self) -> u64 {
        self.simulation.trials.div_ceil(self.size)
    }

    /// Adds to `counts` even if it is stopped. Of several failures it gives that of the earliest chunk.
    fn share_out(
        &self,
        threads: usize,
        budget: &Budget,
        report: &mut dyn FnMut(Progress<'_>),
        counts: &mut Counts,
    ) -> Result<()> {
        let threads = self.count().min(threads as u64) as usize;
        let results =
            on_threads(threads, || budget.clone(), report, |budget, report| self.work(budget, report));
        let (found, failures): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        for (value, count) in found.into_iter().flatten() {
            *counts.entry(value).or_default() += count;
            check_size(counts.len(), 0)?;
        }
        let first = failures
            .into_iter()
            .flatten()
            .min_by_key(|(chunk, error)| (error.code() == Code::Interrupted, *chunk));
        first.map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Takes chunks until none is left. A failure comes with the number of its chunk.
    fn work(
        &self,
        mut budget: Budget,
        report: &mut dyn FnMut(Progress<'_>),
    ) -> (Counts, Option<(u64, Error)>) {
        let mut counts = Counts::default();
        loop {
            let chunk = self.next.fetch_add(1, Ordering::Relaxed);
            if chunk >= self.count() {
                return (counts, None);
            }
            report(Progress { settled: chunk as f64 / self.count() as f64, found: None, positions: 0 });
            let trials = self.size.min(self.simulation.trials - chunk * self.size);
            let mut dice =
                Dice::hosted_by(budget.host(), &self.generator, Some(self.seed.wrapping_add(chunk)));
            let rolled = match &self.quick {
                Some(quick) => quick.roll(trials, &mut dice, &mut budget, &mut counts),
                None => self.simulation.roll(trials, &self.known, &mut dice, &mut budget, &mut counts),
            };
            if let Err(error) = rolled {
                self.next.store(self.count(), Ordering::Relaxed);
                return (counts, Some((chunk, error)));
            }
        }
    }
}

/// Everything that the trials can ask for, looked up beforehand so that threads can share it.
#[derive(Default)]
struct Known {
    globals: FxHashMap<Global, Result<Value>>,
    holdings: FxHashMap<Name, Holding>,
    programs: FxHashMap<Callee, Result<Arc<Program>>>,
}

impl Known {
    fn learn(&mut self, program: &Program, id: NodeId, names: &mut dyn Names) -> Result<()> {
        for global in program.globals_read(id) {
            self.globals.entry(global).or_insert_with_key(|global| names.global(global));
        }
        match &program[id] {
            Node::Command(command) => names.dry_run(command).map_err(|error| program.blame(id, error))?,
            Node::Call(callee, _) => {
                _ = self.programs.entry(callee.clone()).or_insert_with(|| names.program(callee))
            }
            Node::Update(name, ..) | Node::Deal(name, _) | Node::SetGlobal(name, ..) => {
                _ = self.holdings.insert(name.clone(), names.holding(name))
            }
            _ => {}
        }
        Ok(())
    }
}

fn found<T: Clone>(entry: Option<&Result<T>>) -> Result<T> {
    entry
        .cloned()
        .unwrap_or_else(|| Err(Error::new(Code::Internal, "a name was not looked up for the simulation")))
}

impl Names for &Known {
    fn global(&mut self, global: &Global) -> Result<Value> {
        found(self.globals.get(global))
    }

    fn holding(&mut self, name: &Name) -> Holding {
        self.holdings.get(name).copied().unwrap_or(Holding::Plain)
    }

    fn program(&mut self, callee: &Callee) -> Result<Arc<Program>> {
        found(self.programs.get(callee))
    }

    /// Every command had its dry run while learning.
    fn dry_run(&mut self, _: &Command) -> Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::NoNames;
    use crate::source::{Origin, Source};
    use crate::syntax::shell::{Output, expression};

    fn chances(text: &str, threads: usize) -> Vec<(Value, f64)> {
        let program = Arc::new(
            expression(&Source::new(Origin::Typed, text), Output::Value, &crate::syntax::shell::NoGlossary)
                .unwrap(),
        );
        let stack = Stack::default();
        let simulation = Simulation {
            program: &program,
            root: program.root,
            locals: &[],
            stack: &stack,
            limits: Limits::Default,
            trials: 140_000,
            is_listed: false,
        };
        let streams = Streams::Seeded(Generator::Xoshiro, 7);
        let odds =
            simulation.run_on(threads, &mut NoNames, streams, &Budget::default(), &mut |_| {}).unwrap();
        odds.outcomes.into_iter().map(|outcome| (outcome.value, outcome.chance)).collect()
    }

    #[test]
    fn a_stopped_simulation_keeps_every_roll_that_it_made() {
        let source = Source::new(Origin::Typed, "1d60000");
        let program = expression(&source, Output::Value, &crate::syntax::shell::NoGlossary).unwrap();
        let quick = Quick::of(&program, program.root, Limits::Default).unwrap();
        let cancel = crate::budget::Cancel::new();
        cancel.cancel();
        let (mut dice, mut counts) = (Dice::new(&Generator::Xoshiro, Some(7)), Counts::default());
        let ended = quick.roll(1 << 20, &mut dice, &mut Budget::default().cancelled_by(&cancel), &mut counts);
        assert_eq!(ended.unwrap_err().code(), Code::Interrupted);
        let made: u64 = counts.values().sum();
        assert!(made > 0 && made.is_multiple_of(super::super::quick::BLOCK as u64), "{made}");
    }

    #[test]
    fn a_seed_gives_one_result_on_any_number_of_threads() {
        for text in ["2d6kh1 + 1", "matches 2d3"] {
            assert_eq!(chances(text, 1), chances(text, 3), "{text}");
        }
    }
}
