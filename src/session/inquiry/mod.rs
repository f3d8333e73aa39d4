//! `odds` and `simulate`: asks a back end, and adds what a reader needs to know about the answer.

mod cells;
mod estimate;
#[cfg(feature = "cli")]
mod fingerprint;
mod shared;
mod sweep;
mod tables;
#[cfg(test)]
mod tests;
mod texts;
mod whole;

use std::sync::Arc;

use super::scope::Scope;
use super::settings::Settings;
use super::sources::Sources;
use super::stage::Stage;
use super::verbs::brief;
use crate::budget::Budget;
use crate::distribution::{Odds, Progress};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Global, Inquiry, Modifier, Names, Node, NodeId, Pool, PoolSource, Program, Series, Sides};
use crate::odds::{self, Goal, Question};
use crate::random::Generator;
use crate::reply::Reply;
use crate::roller::{Detached, Roller, Simulation, Site, Streams};
use crate::value::Value;

pub(super) type OnProgress<'a> = &'a mut dyn FnMut(Progress<'_>);

/// The odds of a node that stands in no procedure. `scope` is used up, since a script's definitions are made in it.
pub(super) fn calculate(
    mut scope: Scope<'_>,
    program: &Arc<Program>,
    root: NodeId,
    budget: &Budget,
    report: OnProgress<'_>,
) -> Result<Odds> {
    let site = &Site { program, locals: &[], stack: &scope.memory.stack };
    let mut odds = bare_odds(&mut scope, site, root, Goal::Totals, budget, report)?;
    annotate(&mut scope, site, root, &mut [&mut odds]);
    Ok(odds)
}

fn goal_of(series: &Series) -> Goal<'static> {
    if series.is_listed { Goal::Lists } else { Goal::Totals }
}

/// The engine's answer, without what [`annotate`] adds.
fn bare_odds(
    scope: &mut Scope<'_>,
    site: &Site<'_>,
    root: NodeId,
    goal: Goal<'_>,
    budget: &Budget,
    report: OnProgress<'_>,
) -> Result<Odds> {
    let Settings { limits, accuracy, .. } = scope.settings;
    let stack = site.stack.to_values();

    let question = Question { program: site.program, root, locals: site.locals, stack: &stack, limits, goal };
    let mut budget = budget.clone().with_step_limit(u64::MAX);
    odds::calculate(&question, &mut tables::WithoutCycles::new(scope), accuracy, &mut budget, report)
        .map_err(|error| site.program.blame(root, error))
}

/// Gives every answer for `root` the remarks on its program, the order of its texts and the layout.
fn annotate(scope: &mut Scope<'_>, site: &Site<'_>, root: NodeId, answers: &mut [&mut Odds]) {
    let remark =
        nothing_is_rolled(scope, site.program, root).or_else(|| faces_may_repeat(site.program, root));
    let has_texts = answers.iter().any(|odds| odds.texts().next().is_some());
    let written_texts =
        if has_texts { texts::written(scope, site.program, root) } else { Default::default() };
    for odds in answers {
        odds.remarks.extend(remark.clone());
        odds.written_texts = written_texts.clone();
        odds.layout = scope.settings.layout;
    }
}

/// `odds $attack >= 15` after `let attack = 1d20`, by somebody who takes the name for the dice.
fn nothing_is_rolled(scope: &mut Scope<'_>, program: &Program, root: NodeId) -> Option<String> {
    let mut variable = None;
    for id in program.descendants(root) {
        match &program[id] {
            Node::Global(global @ Global::Variable(name)) => _ = variable.get_or_insert((global, name)),
            Node::Constant(_) | Node::Unary(..) | Node::Chain(..) | Node::Logic { .. } => {}
            &Node::Local(slot) if program.roll_parameter(slot).is_none() => {}
            Node::Repeat { .. } | Node::Operand(_) | Node::Push(_) | Node::Print(_) | Node::Marked(..) => {}
            _ => return None,
        }
    }
    let (global, name) = variable?;
    let (name, value) = (excerpt(name.key()), brief(&scope.find(global)?));
    Some(format!("Nothing is rolled, since ${name} is {value}. `define` names a roll that is made afresh."))
}

/// `3d[1, 1, 2, 3]u` never shows both ones, though a bag with those tokens could.
fn faces_may_repeat(program: &Program, root: NodeId) -> Option<String> {
    let is_unique = |id| match &program[id] {
        Node::Pool(Pool { source: PoolSource::Dice { sides, .. }, modifiers, .. }) => {
            !matches!(sides, Sides::Numbered(_)) && modifiers.iter().any(|it| matches!(it, Modifier::Unique))
        }
        _ => false,
    };
    let remark = "`u` rerolls until the values differ; `draw` takes from a list without putting back.";
    program.descendants(root).into_iter().any(is_unique).then(|| remark.to_owned())
}

/// All that an inquiry is answered from.
pub(super) struct Asker<'a, 's> {
    pub(super) scope: &'a Scope<'s>,
    pub(super) sources: &'a mut Sources,
    pub(super) site: &'a Site<'a>,
    pub(super) budget: &'a Budget,
}

impl Asker<'_, '_> {
    /// `trials` is the value of the inquiry's own `trials`.
    pub(super) fn answer(
        &mut self,
        inquiry: &Inquiry,
        trials: Option<Value>,
        report: OnProgress<'_>,
    ) -> Result<Reply> {
        let trials = trials.map(|trials| match trials.to_count("a number of trials")? {
            0 => Err(Error::new(Code::BadCount, "a simulation needs at least one trial")),
            trials => Ok(trials),
        });
        let trials = trials.transpose()?;
        let answer = if inquiry.sweep.is_empty() {
            inquiry
                .series
                .iter()
                .map(|series| self.answer_series(series, trials, report))
                .collect::<Result<_>>()
                .map(Reply::versus)
        } else {
            self.sweep(inquiry, trials, report).map(Reply::Sweep)
        };
        match answer {
            Err(refusal) if trials.is_none() => self.estimate(inquiry, refusal, report),
            answer => answer,
        }
    }

    fn answer_series(&mut self, one: &Series, trials: Option<u64>, report: OnProgress<'_>) -> Result<Odds> {
        let mut scope = self.scope.clone();
        let mut odds = match trials {
            None => bare_odds(&mut scope, self.site, one.root, goal_of(one), self.budget, report)?,
            Some(trials) => self.simulate(&mut scope, self.site.locals, one, trials, report)?,
        };
        annotate(&mut scope, self.site, one.root, &mut [&mut odds]);
        Ok(Odds { title: one.title.clone(), ..odds })
    }

    fn simulate(
        &mut self,
        scope: &mut Scope<'_>,
        locals: &[Option<Value>],
        &Series { root, is_listed, .. }: &Series,
        trials: u64,
        report: OnProgress<'_>,
    ) -> Result<Odds> {
        let (Site { program, stack, .. }, limits) = (self.site, scope.settings.limits);
        let simulation = Simulation { program, root, locals, stack, limits, trials, is_listed };
        let streams = streams(self.sources, &scope.settings)?;
        simulation.run(scope, streams, self.budget, report)
    }

    /// Rolls a part of the inquiry itself, such as a variable's values, and changes no name.
    pub(super) fn roll(&mut self, node: NodeId) -> Result<Value> {
        let mut host = Detached::new(self.scope.clone(), self.sources.dice(&self.scope.settings));
        let mut budget = self.budget.clone();
        let limits = self.scope.settings.limits;
        let Site { program, locals, stack } = *self.site;
        Roller::new(&mut host, &mut budget, limits, stack.clone())
            .roll_of(program, node, locals)
            .map(|roll| roll.value)
    }
}

impl Stage<'_> {
    pub(super) fn answer(
        &mut self,
        inquiry: &Inquiry,
        trials: Option<Value>,
        site: &Site<'_>,
    ) -> Result<Reply> {
        let budget = &*self.inquiring.get_or_insert_with(|| self.scope.timed_budget());
        let mut asker = Asker { scope: &self.scope, sources: self.sources, site, budget };
        asker.answer(inquiry, trials, &mut |progress| self.listener.progress(progress))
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
