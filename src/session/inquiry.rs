//! `odds` and `simulate`: asks a back end, and adds what a reader needs to know about the answer.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::games;
use super::memory::Sources;
use super::scope::Scope;
use super::settings::Settings;
use super::stage::Stage;
use crate::budget::{Budget, Cancel};
use crate::distribution::{Odds, Progress, Versus};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Callee, Inquiry, Names, Node, NodeId, Pool, PoolSource, Program};
use crate::odds::{self, Question};
use crate::random::Generator;
use crate::reply::Reply;
use crate::roller::{Simulation, Site, Streams};
use crate::source::Span;
use crate::value::Value;

pub(super) fn budget(settings: &Settings, cancel: &Cancel) -> Budget {
    Budget::default().cancelled_by(cancel).with_timeout(settings.timeout)
}

/// The odds of one node. `scope` is used up, since a script's definitions are rehearsed in it.
pub(super) fn calculate(
    mut scope: Scope<'_>,
    site: &Site<'_>,
    root: NodeId,
    budget: &Budget,
    report: &mut dyn FnMut(Progress<'_>),
) -> Result<Odds> {
    let Settings { limits, accuracy, .. } = scope.settings;
    let stack = site.stack.to_values();
    let question = Question { program: site.program, root, locals: site.locals, stack: &stack, limits };
    let mut budget = budget.clone().with_step_limit(u64::MAX);
    let odds = odds::calculate(&question, &mut scope, accuracy, &mut budget, report)
        .map_err(|error| site.program.blame(root, error))?;
    Ok(Odds { remarks: remarks(&mut scope, site.program, root), ..odds })
}

impl Stage<'_> {
    pub(super) fn answer(
        &mut self,
        inquiry: &Inquiry,
        trials: Option<Value>,
        site: &Site<'_>,
    ) -> Result<Reply> {
        let trials = trials.map(|trials| match trials.to_count("a number of trials")? {
            0 => Err(Error::new(Code::BadCount, "a simulation needs at least one trial")),
            trials => Ok(trials),
        });
        let trials = trials.transpose()?;
        let budget = &*self.inquiring.get_or_insert_with(|| budget(&self.scope.settings, self.cancel));
        let mut series = Vec::new();
        for one in &inquiry.series {
            let mut scope = self.scope.clone();
            let mut report = |progress: Progress<'_>| self.listener.progress(progress);
            let odds = match trials {
                None => calculate(scope, site, one.root, budget, &mut report)?,
                Some(trials) => {
                    let (program, root, limits) = (site.program, one.root, scope.settings.limits);
                    let simulation =
                        Simulation { program, root, locals: site.locals, stack: site.stack, limits, trials };
                    let streams = streams(self.sources, &scope.settings)?;
                    let odds = simulation.run(&mut scope, streams, budget, &mut report)?;
                    Odds { remarks: remarks(&mut scope, program, root), ..odds }
                }
            };
            series.push(Odds { title: one.title.clone(), ..odds });
        }
        Ok(match <[Odds; 1]>::try_from(series) {
            Ok([only]) => Reply::Odds(only),
            Err(several) => Reply::Comparison(Versus::new(several)),
        })
    }
}

fn streams<'a>(sources: &'a mut Sources, settings: &Settings) -> Result<Streams<'a>> {
    if sources.is_given() || matches!(settings.generator, Generator::File(_)) {
        return Ok(Streams::Only(sources.dice(settings)));
    }
    let mut seed = [0];
    sources.dice(settings).fill(&mut seed)?;
    Ok(Streams::Seeded(settings.generator.clone(), seed[0]))
}

fn remarks(scope: &mut Scope<'_>, program: &Arc<Program>, root: NodeId) -> Vec<String> {
    let mut remarks: Vec<_> = first_set(scope, program, program.span(root))
        .map(|set| format!("In {set} the modifier goes on each die."))
        .into_iter()
        .collect();
    remarks.extend(only_last_counts(scope, program, program.span(root)));
    remarks
}

pub(super) fn remark_on_saving(scope: &mut Scope<'_>, program: &Program) -> Option<String> {
    let Node::Push(printed) = program[program.root] else { return None };
    let Node::Print(print) = &program[printed] else { return None };
    let Node::SetGlobal(.., value) = program[print.value] else { return None };
    only_last_counts(scope, program, program.span(value))
}

fn calls(program: &Program, within: Span) -> impl Iterator<Item = &Callee> {
    program
        .nodes_in(within)
        .filter_map(|(node, _)| if let Node::Call(callee, _) = node { Some(callee) } else { None })
}

/// Every program that `within` can reach, each once.
pub(super) fn reachable(scope: &mut Scope<'_>, program: &Program, within: Span) -> Vec<Arc<Program>> {
    let mut due: Vec<_> = calls(program, within).cloned().collect();
    let (mut seen, mut programs) = (FxHashSet::default(), Vec::new());
    while let Some(callee) = due.pop() {
        if let Some(called) = seen.insert(callee.clone()).then(|| scope.program(&callee).ok()).flatten() {
            due.extend(calls(&called, Span::EVERYWHERE).cloned());
            programs.push(called);
        }
    }
    programs
}

/// The text of a set of several dice with a modifier, here or in what is called.
pub(super) fn first_set(scope: &mut Scope<'_>, program: &Program, within: Span) -> Option<String> {
    let find = |program: &Program, within| {
        program.nodes_in(within).find_map(|(node, span)| match node {
            Node::Pool(Pool { source: PoolSource::Dice { count, bonus, .. }, .. }) if *bonus != 0 => {
                let is_one = matches!(&program[*count], Node::Constant(count) if *count == 1.into());
                (!is_one).then(|| excerpt(program.source.slice(span)).into_owned())
            }
            _ => None,
        })
    };
    find(program, within).or_else(|| {
        reachable(scope, program, within).iter().find_map(|called| find(called, Span::EVERYWHERE))
    })
}

/// A warning about a procedure that displays several rolls, whose value is only the last.
fn only_last_counts(scope: &mut Scope<'_>, program: &Program, within: Span) -> Option<String> {
    calls(program, within).find_map(|callee| {
        let Callee::Procedure(name) = callee else { return None };
        let called = scope.program(callee).ok().filter(|called| !games::holds(&called.source.text))?;
        let places = |is_wanted: fn(&Node) -> bool| {
            called.nodes_in(Span::EVERYWHERE).filter(move |(node, _)| is_wanted(node)).map(|(_, span)| span)
        };
        let mut rolls: Vec<_> = places(|node| {
            matches!(node, Node::Pool(Pool { source: PoolSource::Dice { .. }, .. }) | Node::Call(..))
        })
        .map(Span::start)
        .collect();
        rolls.sort_unstable();
        let holds_roll = |span: &Span| {
            rolls
                .get(rolls.partition_point(|&roll| roll < span.start()))
                .is_some_and(|&roll| roll < span.end())
        };
        let displayed = places(|node| matches!(node, Node::Aloud(_))).filter(holds_roll).count();
        (displayed > 1).then(|| {
            format!(
                ".{} displays several rolls, but only its last statement counts.",
                excerpt(&name.to_string())
            )
        })
    })
}
