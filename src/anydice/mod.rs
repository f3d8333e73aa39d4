//! AnyDice's language, in which distributions are values.
//!
//! Its programs never roll, so they are not lowered to the IR. [`parse`] reads one into a [`tree`],
//! and the [`evaluator`] walks that, with the odds engine's [`Die`](crate::odds::die::Die) for its dice.

mod account;
pub(crate) mod builder;
mod builtin;
mod dice;
mod evaluator;
mod expansion;
mod memo;
mod operator;
mod parse;
mod roll;
pub(crate) mod token;
pub(crate) mod tree;
mod value;
mod variables;

use std::sync::Arc;

use self::evaluator::Wanted;
use crate::budget::Budget;
use crate::distribution::{Odds, Progress};
use crate::error::Result;
use crate::ir::Program;
use crate::odds::Accuracy;
use crate::odds::die::{Exact, Meter};
use crate::source::{Origin, Source};
use crate::syntax::{clean, dice_language};

/// Whether the text is meant as an AnyDice program, even if it has mistakes.
pub(crate) fn is_program(text: &str) -> bool {
    if !text.contains("output") && !text.contains("function") {
        return false;
    }
    // On a single line, as in `X: d6 output X`, only the grammar can tell.
    token::starts_output_or_function(&clean(text)) && !dice_language::is_program(text)
        || parse::parse(&Source::new(Origin::Typed, text)).is_ok()
}

pub(crate) fn has_extension(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".anydice")
}

/// The odds of each output, of which there is at least one. The empty die has no outcomes.
pub(crate) fn outputs(
    source: &Arc<Source>,
    accuracy: Accuracy,
    budget: &Budget,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Vec<Odds>> {
    run(source, Wanted::All, accuracy, budget, progress)
}

/// A program that rolls the first output.
pub(crate) fn first_output(source: &Arc<Source>, budget: &Budget) -> Result<Program> {
    let accuracy = Accuracy { exact: true, ..Accuracy::default() };
    let first = &run(source, Wanted::First, accuracy, budget, &mut |_| {})?[0];
    roll::program(first, source)
}

fn run(
    source: &Arc<Source>,
    wanted: Wanted,
    accuracy: Accuracy,
    budget: &Budget,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Vec<Odds>> {
    let tree = parse::parse(source)?;
    let mut budget = budget.clone().with_step_limit(u64::MAX);
    let meter = Meter::new(&mut budget, progress);
    let run = if accuracy.exact { evaluator::run::<Exact> } else { evaluator::run::<f64> };
    run(&tree, source, wanted, meter)
}
