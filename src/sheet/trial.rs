//! Tries a template's formulas on characters at the edges of what it allows, and on random ones.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::problem::{Problems, path_of};
use super::roll::Criticals;
use super::rules::{Formula, Kind, Rules, steps_to_compile};
use super::values::{Choices, Sheet};
use crate::budget::Budget;
use crate::error::{Code, Error, Result, excerpt};
use crate::limits::Limits;
use crate::random::{Dice, Generator};
use crate::roller;
use crate::syntax::dialects::formula::Mentions;
use crate::value::Number;

const RANDOM_CHARACTERS: usize = 64;
/// Fixed, so that a template is always valid or never.
const SEED: u64 = 1;

struct Trial<'a> {
    formula: &'a Formula,
    mentions: Mentions,
    /// The statistics that `$` may stand for.
    subjects: Vec<usize>,
    /// The values that it has already been tried with; for a derived statistic, with its result.
    tried: FxHashMap<Vec<Number>, Number>,
    has_failed: bool,
}

/// The state of the trials of one template.
struct Verifier<'a> {
    problems: &'a mut Problems,
    budget: &'a mut Budget,
    dice: Dice,
    /// Derived statistics that have no value. Nothing that reads one is tried with values.
    broken: Vec<bool>,
}

/// Reports each formula's first failure. Fails only if the work is stopped.
pub(super) fn try_formulas(rules: &Arc<Rules>, problems: &mut Problems, budget: &mut Budget) -> Result<()> {
    let mut dice = Dice::new(&Generator::Xoshiro, Some(SEED));
    let points = rules.points();
    let random =
        (0..RANDOM_CHARACTERS).map(|_| Choices::drawn(rules, &mut dice)).collect::<Result<Vec<_>>>()?;
    let characters = points.extremes().map(|values| Choices::of_base(rules, values)).chain(random);

    // A derived statistic that `derivation` leaves out is in a cycle.
    let broken =
        rules.statistics.iter().map(|statistic| matches!(statistic.kind, Kind::Derived(_))).collect();
    let mut verifier = Verifier { problems, budget, dice, broken };
    let mut derivations = Vec::new();
    for &index in &rules.derivation {
        if let Kind::Derived(formula) = &rules.statistics[index].kind {
            verifier.broken[index] = false;
            derivations.push((index, Trial::new(rules, formula, Vec::new())));
        }
    }
    let mut rolls = roll_trials(rules);
    for (tried, choices) in characters.enumerate() {
        let mut sheet = choices.underived();
        let outcome = (derivations
            .iter_mut()
            .try_for_each(|(index, trial)| verifier.derive(&mut sheet, *index, trial)))
        .and_then(|()| rolls.iter_mut().try_for_each(|trial| verifier.roll(&sheet, trial)));
        match outcome {
            Err(error) if error.code() == Code::Limit && tried > 0 => {
                verifier.problems.warn(
                    "",
                    format!("its formulas are so many that they were tried on only {tried} characters"),
                );
                break;
            }
            outcome => outcome?,
        }
        if tried == 0 {
            rolls.iter().for_each(|trial| verifier.warn(&sheet, trial));
        }
    }
    Ok(())
}

fn roll_trials(rules: &Rules) -> Vec<Trial<'_>> {
    let all = 0..rules.statistics.len();
    let checked: Vec<_> = all.filter(|&index| !rules.statistics[index].is_excluded).collect();
    let mut trials: Vec<_> =
        rules.check.iter().map(|formula| Trial::new(rules, formula, checked.clone())).collect();
    for critical in &rules.custom_criticals {
        let of_rolls = rules.rolls.iter().filter_map(|roll| roll.subject).filter(|_| critical.affects_rolls);
        trials.push(Trial::new(rules, &critical.value, checked.iter().copied().chain(of_rolls).collect()));
    }
    // With no statistic to check, these are never rolled, but should still be sound.
    for trial in trials.iter_mut().filter(|trial| trial.subjects.is_empty()) {
        trial.subjects.extend((!rules.statistics.is_empty()).then_some(0));
    }
    trials.extend(
        rules.rolls.iter().map(|roll| Trial::new(rules, &roll.formula, roll.subject.into_iter().collect())),
    );
    let random = rules.statistics.iter().filter_map(|statistic| statistic.random.as_ref());
    trials.extend(random.map(|formula| Trial::new(rules, formula, Vec::new())));
    trials
}

impl<'a> Trial<'a> {
    fn new(rules: &Rules, formula: &'a Formula, mut subjects: Vec<usize>) -> Self {
        let mentions = rules.mentions(formula);
        if !mentions.has_dollar {
            subjects.clear();
        }
        Self { formula, mentions, subjects, tried: FxHashMap::default(), has_failed: false }
    }
}

impl Verifier<'_> {
    /// The values that a formula reads.
    fn inputs(&mut self, sheet: &Sheet, trial: &Trial<'_>, subject: Option<usize>) -> Result<Vec<Number>> {
        self.budget.spend(4 + trial.mentions.statistics.len() as u64)?;
        Ok(trial.mentions.statistics.iter().chain(&subject).map(|&index| sheet.values[index]).collect())
    }

    fn derive(&mut self, sheet: &mut Sheet, index: usize, trial: &mut Trial<'_>) -> Result<()> {
        let inputs = self.inputs(sheet, trial, None)?;
        if let Some(&value) = trial.tried.get(&inputs) {
            sheet.values[index] = value;
        } else if !trial.has_failed {
            match sheet.derive(index, self.budget) {
                Ok(()) => _ = trial.tried.insert(inputs, sheet.values[index]),
                Err(error) => self.report(sheet, trial, None, error)?,
            }
        }
        self.broken[index] = trial.has_failed || self.reads_broken(trial, None);
        Ok(())
    }

    fn roll(&mut self, sheet: &Sheet, trial: &mut Trial<'_>) -> Result<()> {
        for turn in 0..trial.subjects.len().max(1) {
            let subject = trial.subjects.get(turn).copied();
            let inputs = self.inputs(sheet, trial, subject)?;
            if trial.has_failed || trial.tried.insert(inputs, Number::ZERO).is_some() {
                continue;
            }
            self.budget.spend(steps_to_compile(trial.formula))?;
            let compiler = sheet.compiler(subject.map(|index| sheet.values[index]), Limits::Default);
            let rolled = compiler
                .program(trial.formula, Criticals::None)
                .and_then(|program| roller::roll_alone(&Arc::new(program), &mut self.dice, self.budget));
            if let Err(error) = rolled {
                self.report(sheet, trial, subject, error)?;
            }
        }
        Ok(())
    }

    /// Reports what is valid in a formula, but does less than it seems to.
    fn warn(&mut self, sheet: &Sheet, trial: &Trial<'_>) {
        let (rules, subject) = (&sheet.rules, trial.subjects.first().map(|&index| sheet.values[index]));
        let Ok(parts) = sheet.compiler(subject, Limits::Default).parts(trial.formula) else { return };
        let is_check = rules.check.as_ref().is_some_and(|check| Arc::ptr_eq(check, trial.formula));
        if is_check && parts.iter().all(|part| part.targets.is_empty()) {
            let cause = "it does nothing, since `diceType` has no comparison such as `>=10`";
            if rules.natural_criticals().next().is_some() {
                self.problems.warn("critical", cause);
            }
            for critical in rules.custom_criticals.iter().filter(|critical| !critical.affects_rolls) {
                self.problems.warn(&path_of("customCritical", &critical.name), cause);
            }
        }
        if let Some(warning) = parts.into_iter().find_map(|part| part.warning) {
            self.problems.warn(&trial.formula.origin.label().unwrap_or_default(), warning);
        }
    }

    fn reads_broken(&self, trial: &Trial<'_>, subject: Option<usize>) -> bool {
        trial.mentions.statistics.iter().chain(&subject).any(|&index| self.broken[index])
    }

    fn report(
        &mut self,
        sheet: &Sheet,
        trial: &mut Trial<'_>,
        subject: Option<usize>,
        error: Error,
    ) -> Result<()> {
        self.budget.look()?;
        let is_in_the_text = matches!(
            error.code(),
            Code::Syntax
                | Code::Ambiguous
                | Code::UnknownName
                | Code::UnknownOperator
                | Code::Arguments
                | Code::Template
        );
        if !is_in_the_text && self.reads_broken(trial, subject) {
            return Ok(());
        }
        let describe =
            |&index: &usize| format!("{} = {}", sheet.rules.statistics[index].label, sheet.values[index]);
        let values: Vec<_> = subject.iter().chain(&trial.mentions.statistics).map(describe).collect();
        let circumstances = match is_in_the_text || values.is_empty() {
            true => String::new(),
            false => format!(" with {}", excerpt(&values.join(", "))),
        };
        self.problems.refuse_formula(trial.formula, &error, &circumstances);
        trial.has_failed = true;
        Ok(())
    }
}
