//! Calculates in rounds that reach ever further, until little enough is left unexplored.

use super::atom::Atoms;
use super::distribution::{Distribution, LostMass};
use super::engine::{Engine, Horizon, grows_in_tail, unbounded_mean};
use super::meter::Meter;
use super::plan::Plan;
use super::weight::{Weight, reported};
use crate::distribution::{Odds, Outcome};
use crate::error::{Code, Error, Result, excerpt, with_commas};
use crate::ir::rules;
use crate::limits;

/// The first tolerance as a share of epsilon, which leaves room for many cuts in one roll.
const MARGIN: f64 = 1e-3;
/// Floats cannot tell smaller chances apart.
const LEAST_EPSILON: f64 = 1e-270;
const LEAST_TOLERANCE: f64 = 1e-290;
/// How deep each round follows calls.
const LEVELS: [usize; 8] = [6, 25, 50, 100, 200, 500, 1_000, limits::CALLS];
const FIRST_LOOP_STEPS: u64 = 2_000_000;
/// What may be spent on finding that a recursion ends by itself, beyond the work so far.
const CLOSING_STEPS: u64 = 10_000_000;
/// After this many steps, a tiny statistic of an endless roll is left at the digits that it has.
const PRECISION_STEPS: u64 = 1_000_000;

/// The odds, and the steps that were spent on them.
pub(super) fn run<W: Weight>(
    plan: &Plan,
    atoms: Atoms,
    meter: Meter<'_>,
    epsilon: f64,
) -> (Result<Odds>, u64) {
    let epsilon = epsilon.max(LEAST_EPSILON);
    let horizon = Horizon {
        tolerance: epsilon * MARGIN,
        levels: LEVELS[0],
        loop_steps: FIRST_LOOP_STEPS,
        gives_up_at: None,
    };
    let mut engine = Engine::<W>::new(plan, atoms, meter, horizon);
    (widen(&mut engine, epsilon), engine.meter.steps())
}

fn widen<W: Weight>(engine: &mut Engine<'_, '_, W>, epsilon: f64) -> Result<Odds> {
    let (plan, mut found) = (engine.plan, None);
    loop {
        let mut distribution =
            engine.round().map_err(|error| unfinished(error, found.as_ref(), plan.has_choice))?;
        if engine.encounters.end_of_levels {
            distribution = with_all_calls(engine).unwrap_or(distribution);
        }
        let (met, unexplored) = (engine.encounters, distribution.lost_mass.unexplored);
        if met.end_of_loop_steps {
            // Reports come often only where they waste no work.
            let growth = if engine.loops.has_paused() && !W::IS_EXACT { 2 } else { 8 };
            engine.horizon.loop_steps = engine.meter.steps().saturating_mul(growth);
        } else if met.wants_precision
            && engine.horizon.tolerance > LEAST_TOLERANCE
            && engine.meter.steps() < PRECISION_STEPS
        {
            engine.horizon.tolerance =
                LEAST_TOLERANCE.max(engine.horizon.tolerance * engine.horizon.tolerance.min(1e-9));
            engine.horizon.levels = limits::CALLS.min(2 * engine.horizon.levels);
        } else if let Some(site) = met.unbounded_mean {
            return Err(plan.blame(site, unbounded_mean()));
        } else if unexplored < epsilon / 2.0 {
            let tolerated = tolerated_failures(engine, &distribution.lost_mass, epsilon, met.loop_or_call)?;
            let odds = odds(engine, distribution, tolerated, epsilon)
                .map_err(|error| unfinished(error, found.as_ref(), plan.has_choice))?;
            let options = if plan.has_choice { engine.opening_options()? } else { None };
            return Ok(Odds { options, ..odds });
        } else if met.end_of_levels {
            engine.horizon.levels =
                LEVELS.into_iter().find(|&more| more > engine.horizon.levels).unwrap_or(limits::CALLS);
        } else if engine.horizon.tolerance > LEAST_TOLERANCE {
            engine.horizon.tolerance =
                LEAST_TOLERANCE.max(engine.horizon.tolerance * MARGIN * epsilon / unexplored);
        } else if let Some(site) = engine.conditions.never_met() {
            return Err(plan.blame(site, rules::never_holds()));
        } else {
            return Err(Error::new(Code::NoOdds, "these odds cannot be settled to within epsilon")
                .with_help("allow more with `set epsilon 1e-12`, or estimate them with `simulate`"));
        }
        let failing = distribution.lost_mass.total() - unexplored;
        let so_far = odds(engine, distribution, failing, epsilon)
            .map_err(|error| unfinished(error, found.as_ref(), plan.has_choice))?;
        engine.meter.report(&so_far);
        found = Some(so_far);
    }
}

/// The distribution with no call left out, if the recursion is finite and not much larger.
fn with_all_calls<W: Weight>(engine: &mut Engine<'_, '_, W>) -> Option<Distribution<W>> {
    let (horizon, encounters) = (engine.horizon, engine.encounters);
    let gives_up_at = Some(2 * engine.meter.steps() + CLOSING_STEPS);
    engine.horizon = Horizon { levels: limits::CALLS, gives_up_at, ..horizon };
    let distribution = engine.round().ok().filter(|_| !engine.encounters.end_of_loop_steps);
    engine.horizon = horizon;
    if distribution.is_none() {
        engine.encounters = encounters;
    }
    distribution
}

/// An endless roll is bound to overflow or nest too deep in its far tail. Gives the chance of that, which
/// counts as unexplored if it is small enough. Any other failure is an error.
fn tolerated_failures<W: Weight>(
    engine: &Engine<'_, '_, W>,
    lost_mass: &LostMass,
    epsilon: f64,
    has_looped: bool,
) -> Result<f64> {
    let failures = || lost_mass.faults.iter().map(|&(fault, chance)| (&engine.faults[fault], chance));
    let tolerated =
        failures().filter(|(error, _)| error.is_outgrown()).fold(0.0, |sum, (_, chance)| sum + chance);
    let is_excused = (has_looped || lost_mass.unexplored > 0.0) && lost_mass.unexplored + tolerated < epsilon;
    let worst = failures()
        .filter(|(error, _)| !(is_excused && error.is_outgrown()))
        .max_by(|a, b| a.1.total_cmp(&b.1));
    match worst {
        None => Ok(tolerated),
        Some((error, chance)) if chance > 1.0 - epsilon.min(1e-9) => Err(error.clone()),
        Some((error, chance)) => Err(error.clone().with_message(format!(
            "{}, with a chance of {}",
            error.message(),
            percentage(chance)
        ))),
    }
}

/// A distribution as users are given it, with the outcomes in order.
fn odds<W: Weight>(
    engine: &mut Engine<'_, '_, W>,
    distribution: Distribution<W>,
    also_unexplored: f64,
    epsilon: f64,
) -> Result<Odds> {
    let unexplored = (distribution.lost_mass.unexplored + also_unexplored).min(1.0);
    let outcomes = engine.outcomes(distribution)?;
    let mut remarks = engine.conditions.remarks(engine.plan);
    let terms = outcomes.iter().filter_map(|it| Some((it.value.scalar_number()?.to_f64(), it.chance)));
    if (f64::MIN_POSITIVE..epsilon).contains(&unexplored) && grows_in_tail(terms, unexplored) {
        remarks.push(
            "Ever rarer and larger outcomes keep adding to the mean, so the true one may be infinite."
                .to_owned(),
        );
    }
    Ok(Odds { outcomes, unexplored, remarks, ..Odds::default() })
}

/// Adds what was found to the error that ended a calculation.
pub(super) fn unfinished(error: Error, found: Option<&Odds>, has_choice: bool) -> Error {
    if !matches!(error.code(), Code::Interrupted | Code::Limit | Code::NoOdds) || error.help().is_some() {
        return error;
    }
    let progress = match found.filter(|found| !found.outcomes.is_empty()) {
        None if error.code() == Code::NoOdds => String::new(),
        None => "; 0% of the odds was settled, and no outcome found so far".to_owned(),
        Some(found) => {
            let mut likeliest: Vec<_> = found.outcomes.iter().collect();
            likeliest.sort_by(|a, b| b.chance.total_cmp(&a.chance));
            let describe = |outcome: &&Outcome| {
                format!("{} ({})", excerpt(&outcome.value.to_string()), percentage(outcome.chance))
            };
            format!(
                "; {} of the odds was settled and {} left, with {} found so far, led by {}",
                percentage(1.0 - found.unexplored),
                percentage(found.unexplored),
                match found.outcomes.len() {
                    1 => "1 outcome".to_owned(),
                    count => format!("{} outcomes", with_commas(count as u64)),
                },
                likeliest.iter().take(3).map(describe).collect::<Vec<_>>().join(", "),
            )
        }
    };
    let message = format!("{}{progress}", error.message());
    // A simulation has to solve a choice too, so it would be no quicker.
    error.with_message(message).with_help(match has_choice {
        true => "try a smaller game, or allow more time with `set timeout`",
        false => "estimate the odds instead: put `simulate 100000` in the place of `odds`",
    })
}

/// To four figures, and never 0% or 100% for what is plainly not.
pub(super) fn percentage(chance: f64) -> String {
    let percent = chance * 100.0;
    if reported(chance) == 0.0 {
        return "less than 1e-278%".to_owned();
    }
    if percent < 1e-4 {
        return format!("{percent:.2e}%");
    }
    if percent > 99.99 && chance < 1.0 - 1e-12 {
        return "over 99.99%".to_owned();
    }
    let digits = format!("{percent:.*}", (3.0 - libm::log10(percent).floor()).max(1.0) as usize);
    format!("{}%", digits.trim_end_matches('0').trim_end_matches('.'))
}
