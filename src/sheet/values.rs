//! One character's statistics, checked against the template.

use std::sync::Arc;

use super::derive::{self, Base};
use super::label::Label;
use super::points::{Points, Total};
use super::problem::{Problems, listed};
use super::rules::{Kind, Rules, Statistic};
use crate::budget::Budget;
use crate::error::{Code, Error, Result, excerpt};
use crate::random::Dice;
use crate::value::Number;

/// A character's values, which meet its rules.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub(crate) rules: Arc<Rules>,
    /// One for each statistic, in the template's order.
    pub(crate) values: Vec<Number>,
}

/// The base statistics that a player has chosen so far.
#[derive(Clone, Debug)]
pub(crate) struct Choices {
    rules: Arc<Rules>,
    chosen: Vec<Option<i64>>,
}

impl Choices {
    /// With only the defaults chosen.
    pub(crate) fn new(rules: &Arc<Rules>) -> Self {
        Self {
            rules: rules.clone(),
            chosen: rules.statistics.iter().map(|statistic| statistic.default).collect(),
        }
    }

    /// Anywhere within the bounds and the total.
    pub(super) fn drawn(rules: &Arc<Rules>, dice: &mut Dice) -> Result<Self> {
        Ok(Self::of_base(rules, rules.points().draw(dice)?))
    }

    /// As `character random` makes them. Under a total, each `random` and `default` is ignored, since they could miss it.
    pub(crate) fn random(rules: &Arc<Rules>, dice: &mut Dice, budget: &mut Budget) -> Result<Self> {
        if rules.total.is_some() {
            return Self::drawn(rules, dice);
        }
        let mut problems = Problems::default();
        let order = derive::order(rules, Base::Random, &mut problems);
        problems.into_warnings("the template")?;
        let mut choices = Self::new(rules);
        let mut sheet = choices.underived();
        for index in order {
            let Statistic { kind: Kind::Base(bounds), random, default, .. } = &rules.statistics[index] else {
                sheet.derive(index, budget)?;
                continue;
            };
            let value = match (random, default) {
                (Some(formula), _) => bounds.nearest(sheet.roll_total(formula, dice, budget)?.floor()),
                (None, Some(default)) => *default,
                (None, None) => Points { bounds: vec![*bounds], total: None }.draw(dice)?[0],
            };
            (choices.chosen[index], sheet.values[index]) = (Some(value), value.into());
        }
        Ok(choices)
    }

    pub(super) fn of_base(rules: &Arc<Rules>, values: Vec<i64>) -> Self {
        let mut choices = Self::new(rules);
        for ((index, ..), value) in rules.base().zip(values) {
            choices.chosen[index] = Some(value);
        }
        choices
    }

    pub(crate) fn get(&self, index: usize) -> Option<i64> {
        self.chosen[index]
    }

    /// Like [`Self::choose`], for a name that a player typed and may have abbreviated.
    pub(crate) fn choose_typed(&mut self, typed: &str, value: i64) -> Result<usize> {
        let rules = self.rules.clone();
        self.choose(
            rules.find_typed(typed).map_or(typed, |index| rules.statistics[index].label.spelling()),
            value,
        )
    }

    /// Gives the statistic's index. Its bounds are checked later, with all the others'.
    pub(crate) fn choose(&mut self, name: &str, value: i64) -> Result<usize> {
        let index = self.rules.require_statistic(name)?;
        let statistic = &self.rules.statistics[index];
        if let Kind::Derived(_) = statistic.kind {
            let cause = format!("{} is derived from other statistics, so it cannot be set", statistic.label);
            return Err(Error::new(Code::Character, cause));
        }
        self.chosen[index] = Some(value);
        Ok(index)
    }

    pub(crate) fn spent(&self) -> i128 {
        self.chosen.iter().flatten().map(|&value| i128::from(value)).sum()
    }

    /// Checks the bounds and the total, and works out the derived statistics.
    pub(crate) fn finish(self, budget: &mut Budget) -> Result<Sheet> {
        match self.faults().as_slice() {
            [] => {}
            [fault] => return Err(Error::new(Code::Character, fault)),
            faults => {
                return Err(Error::new(
                    Code::Character,
                    listed("the character does not fit:".into(), faults),
                ));
            }
        }
        let mut sheet = self.underived();
        for &index in &self.rules.derivation {
            sheet.derive(index, budget)?;
        }
        Ok(sheet)
    }

    /// With 0 for each derived statistic.
    pub(super) fn underived(&self) -> Sheet {
        let values = self.chosen.iter().map(|value| value.map_or(Number::ZERO, Number::whole));
        Sheet { rules: self.rules.clone(), values: values.collect() }
    }

    fn faults(&self) -> Vec<String> {
        let out_of_bounds = self.rules.base().filter_map(|(index, label, bounds)| match self.chosen[index] {
            None => Some(format!("{label} is missing: give {}=N, {bounds}", excerpt(label.key()))),
            Some(value) if !bounds.contains(value) => Some(format!("{label} must be {bounds}, not {value}")),
            Some(_) => None,
        });
        let mut faults: Vec<_> = out_of_bounds.collect();
        let is_complete = self.rules.base().all(|(index, ..)| self.chosen[index].is_some());
        let spent = self.spent();
        let is_missed = |total: &Total| is_complete && total.shortfall(spent) != 0;
        let describe = |total| format!("the statistics add up to {spent}, and the total must be {total}");
        faults.extend(self.rules.total.filter(is_missed).map(describe));
        faults
    }
}

impl Sheet {
    /// The base statistics, by the template's names for them.
    pub(crate) fn base_values(&self) -> impl Iterator<Item = (&Label, i64)> {
        self.rules.base().map(|(index, label, _)| (label, self.values[index].numerator()))
    }

    pub(crate) fn statistic(&self, name: &str) -> Option<Number> {
        self.rules.find_statistic(name).map(|index| self.values[index])
    }

    pub(super) fn derive(&mut self, index: usize, budget: &mut Budget) -> Result<()> {
        if let Kind::Derived(formula) = &self.rules.statistics[index].kind {
            self.values[index] = self.calculate(formula, budget)?;
        }
        Ok(())
    }
}
