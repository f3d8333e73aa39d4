//! The exact odds of a program.
//!
//! - [`plan`] inlines the calls, and finds how much of each value the rest of the program can tell.
//! - [`engine`] works out each node's [`distribution`], over those values only.
//! - [`bytecode`] runs the nodes that roll nothing.
//! - [`pool`] reads lists of dice without listing their rolls, and [`chain`] solves loops.
//! - [`rounds`] repeats all that with a wider horizon until less than epsilon is unexplored.
//! - [`foresight`] refuses what cannot end in time.
//!
//! All of it is generic over the [`weight`]: a float, or a fraction.

mod atom;
mod bytecode;
mod chain;
mod choice;
mod components;
pub(crate) mod die;
mod distribution;
mod engine;
mod fold;
mod foresight;
mod interner;
mod meter;
mod plan;
mod pool;
mod query;
mod rounds;
mod spread;
mod weight;

use std::sync::Arc;

use self::atom::Atoms;
pub(crate) use self::choice::{Advice, Adviser};
use self::meter::Meter;
use self::plan::Plan;
use self::weight::Exact;
use crate::budget::Budget;
use crate::distribution::{Odds, Progress};
use crate::error::{Code, Error, Result};
use crate::ir::{Boosts, FixedNames, Names, NodeId, Program, Slot, Statistic};
use crate::limits::Limits;
use crate::value::{Number, Value};

/// How long fractions are tried for a question with a statistic, before floats take over.
const EXACT_STATISTIC_STEPS: u64 = 3_000_000;
/// Fractions were not asked for, so a roll's limit on steps is charged only about what floats would cost.
const EXACT_DISCOUNT: u64 = 8;

/// A node of a program, and what is already known when it is reached.
pub(crate) struct Question<'a> {
    pub(crate) program: &'a Arc<Program>,
    pub(crate) root: NodeId,
    /// May be shorter than the program's slots.
    pub(crate) locals: &'a [Option<Value>],
    /// The top result is the last.
    pub(crate) stack: &'a [Value],
    pub(crate) limits: Limits,
    pub(crate) goal: Goal<'a>,
}

/// What the outcomes of a question are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal<'a> {
    Totals,
    /// Totals, where the odds of one node are already known.
    TotalsFrom(NodeId, &'a Odds),
    /// A list is an outcome as it stands.
    Lists,
    /// There is one outcome. A percentile comes with its percentage.
    Statistic(Statistic, Option<Number>),
    /// Only means are wanted, for an [`Adviser`], which gives these slots their values later.
    Means(&'a [Slot], Boosts),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Accuracy {
    /// Whether to give fractions as well as floats.
    pub(crate) exact: bool,
    /// The most that may be left unexplored.
    pub(crate) epsilon: f64,
}

impl Default for Accuracy {
    fn default() -> Self {
        Self { exact: false, epsilon: 1e-12 }
    }
}

/// The odds of the question. The caller sets their title and remarks.
pub(crate) fn calculate(
    question: &Question<'_>,
    names: &mut dyn Names,
    accuracy: Accuracy,
    budget: &mut Budget,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Odds> {
    let given = question.locals.iter().flatten().chain(question.stack);
    let (program, names) = &mut FixedNames::of(question.program, question.root, given, names)?;
    let question = &Question { program, ..*question };
    let mut trial_budget = budget.clone().with_step_limit(EXACT_STATISTIC_STEPS);
    let mut meter = Meter::new(budget, progress);
    let mut atoms = Atoms::new(meter.unbilled());
    let plan = Plan::new(question, names, &mut atoms, &mut meter).map_err(|error| match error.code() {
        Code::Interrupted | Code::Limit => rounds::unfinished(error, None, false),
        _ => error,
    })?;
    // A statistic is a number that the program can compare, so it is exact wherever that is affordable.
    if plan.has_statistic() && !accuracy.exact {
        trial_budget.renew();
        let mut silent = |_: Progress<'_>| {};
        let (trial, steps) = rounds::run::<Exact>(
            &plan,
            atoms.clone(),
            Meter::new(&mut trial_budget, &mut silent),
            accuracy.epsilon,
        );
        meter.spend(steps / EXACT_DISCOUNT)?;
        if let Ok(mut odds) = trial {
            odds.outcomes.iter_mut().for_each(|outcome| outcome.exact = None);
            return Ok(odds);
        }
    }
    let run = if accuracy.exact { rounds::run::<Exact> } else { rounds::run::<f64> };
    run(&plan, atoms, meter, accuracy.epsilon).0
}

/// The error for a state that the analysis of the plan should have ruled out.
fn lost_track() -> Error {
    Error::new(Code::Internal, "the odds lost track of a value that they need")
}
