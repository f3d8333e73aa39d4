//! A game's character sheet, as read from its file.

use std::sync::Arc;

use super::index::Index;
use super::label::{Label, key_of};
use super::points::{Bounds, Points, Total};
use super::problem::{Problem, Problems};
use super::{read, trial};
use crate::budget::Budget;
use crate::error::{Code, Error, Result, excerpt};
use crate::source::Source;
use crate::syntax::dialects::formula::{self, Mentions, Statistics};
use crate::value::Comparison;

/// A formula's text, with its JSON path as its origin.
pub(crate) type Formula = Arc<Source>;

pub(super) fn steps_to_compile(formula: &Formula) -> u64 {
    100 + 16 * formula.text.len() as u64
}

/// Everything that a template says.
#[derive(Debug, Default)]
pub(crate) struct Rules {
    /// The file as it was written, to be stored and exported.
    pub(crate) json: serde_json::Value,
    pub(crate) needs_name: bool,
    pub(crate) statistics: Vec<Statistic>,
    pub(super) index: Index,
    /// The indices of the statistics, each after those that it reads.
    pub(super) derivation: Vec<usize>,
    pub(crate) total: Option<Total>,
    pub(crate) check: Option<Formula>,
    /// Natural values.
    pub(super) critical_success: Option<i64>,
    pub(super) critical_failure: Option<i64>,
    pub(crate) custom_criticals: Vec<CustomCritical>,
    pub(crate) rolls: Vec<SheetRoll>,
}

#[derive(Debug)]
pub(crate) struct Statistic {
    pub(crate) label: Label,
    pub(crate) kind: Kind,
    pub(crate) is_excluded: bool,
    /// The value of a base statistic that the player does not give.
    pub(crate) default: Option<i64>,
    /// What `character random` rolls for a base statistic.
    pub(super) random: Option<Formula>,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Base(Bounds),
    Derived(Formula),
}

#[derive(Debug)]
pub(crate) struct CustomCritical {
    pub(crate) name: String,
    pub(crate) comparison: Comparison,
    pub(crate) value: Formula,
    pub(crate) tests_natural: bool,
    pub(crate) affects_rolls: bool,
}

/// An entry of `damage`.
#[derive(Debug)]
pub(crate) struct SheetRoll {
    /// The procedure's name: `Track` for `Track (Wisdom)`.
    pub(crate) label: Label,
    /// The statistic that `$` stands for.
    pub(crate) subject: Option<usize>,
    pub(crate) formula: Formula,
}

impl Rules {
    /// Reads a template and tries its formulas. `subject` is what an error calls it.
    pub(crate) fn verified(
        text: &str,
        subject: &str,
        budget: &mut Budget,
    ) -> Result<(Arc<Self>, Vec<Problem>)> {
        let (rules, problems) = Self::examined(text, budget)?;
        Ok((rules, problems.into_warnings(subject)?))
    }

    /// Fails only if the budget does.
    pub(super) fn examined(text: &str, budget: &mut Budget) -> Result<(Arc<Self>, Problems)> {
        let mut problems = Problems::default();
        let rules = Arc::new(read::from_text(text, &mut problems));
        trial::try_formulas(&rules, &mut problems, budget)?;
        Ok((rules, problems))
    }

    /// Reads a template that was verified when it was stored, without trying its formulas again.
    pub(crate) fn stored(json: serde_json::Value, subject: &str) -> Result<Arc<Self>> {
        let mut problems = Problems::default();
        let rules = read::from_tree(json, &mut problems);
        problems.into_warnings(subject).map(|_| Arc::new(rules))
    }

    /// The statistics that a player chooses, each with its index among all of them.
    pub(crate) fn base(&self) -> impl Iterator<Item = (usize, &Label, Bounds)> {
        self.statistics.iter().enumerate().filter_map(|(index, statistic)| match statistic.kind {
            Kind::Base(bounds) => Some((index, &statistic.label, bounds)),
            Kind::Derived(_) => None,
        })
    }

    /// Each verdict with its natural value, in the order that they apply.
    pub(crate) fn natural_criticals(&self) -> impl Iterator<Item = (&'static str, i64)> {
        let criticals =
            [("critical failure", self.critical_failure), ("critical success", self.critical_success)];
        criticals.into_iter().filter_map(|(name, face)| Some((name, face?)))
    }

    pub(super) fn points(&self) -> Points {
        Points { bounds: self.base().map(|(.., bounds)| bounds).collect(), total: self.total }
    }

    pub(crate) fn find_statistic(&self, typed: &str) -> Option<usize> {
        let key = key_of(typed);
        self.statistics.iter().position(|statistic| statistic.label.key() == key)
    }

    /// Whether all of `text` is a statistic, as a formula could spell it.
    pub(crate) fn spells_statistic(&self, text: &str) -> bool {
        self.at_start(text).is_some_and(|(length, _)| length == text.len())
    }

    pub(crate) fn require_statistic(&self, typed: &str) -> Result<usize> {
        self.find_statistic(typed).ok_or_else(|| {
            let keys: Vec<_> = self.statistics.iter().map(|statistic| statistic.label.key()).collect();
            let help = match keys.as_slice() {
                [] => "this sheet has no statistics".to_owned(),
                keys => format!("the sheet has {}", excerpt(&keys.join(", "))),
            };
            Error::new(Code::UnknownName, format!("there is no statistic `{}`", excerpt(typed)))
                .with_help(help)
                .suggesting(&key_of(typed), keys)
        })
    }

    /// The only statistic with a check whose name starts with `typed`, which has three letters or more: `str`.
    fn find_abbreviated(&self, typed: &str) -> Option<usize> {
        let key = key_of(typed);
        let mut starting = (0..self.statistics.len()).filter(|&index| {
            !self.statistics[index].is_excluded && self.statistics[index].label.key().starts_with(&key)
        });
        starting.next().filter(|_| key.chars().count() >= 3 && starting.next().is_none())
    }

    /// The statistic of a check, which may be abbreviated.
    pub(super) fn require_checked(&self, typed: &str) -> Result<usize> {
        let exact = self.find_statistic(typed);
        let checked = exact.filter(|&index| !self.statistics[index].is_excluded);
        if let Some(index) = checked.or_else(|| self.find_abbreviated(typed)) {
            return Ok(index);
        }
        let index = self.require_statistic(typed).map_err(|error| match self.find_roll(typed) {
            Some(roll) => error.with_help(format!("it is one of the sheet's rolls: `.{}`", roll.label.key())),
            None => error,
        })?;
        let cause = format!("the template excludes {} from checks", self.statistics[index].label);
        Err(Error::new(Code::Character, cause))
    }

    /// A statistic that a player typed, whole or abbreviated.
    pub(super) fn find_typed(&self, typed: &str) -> Option<usize> {
        self.find_statistic(typed).or_else(|| self.find_abbreviated(typed))
    }

    pub(crate) fn find_roll(&self, typed: &str) -> Option<&SheetRoll> {
        let key = key_of(typed);
        self.rolls.iter().find(|roll| roll.label.key() == key)
    }

    pub(super) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let derived = self.statistics.iter().filter_map(|statistic| match &statistic.kind {
            Kind::Derived(formula) => Some(formula),
            Kind::Base(_) => None,
        });
        let criticals = self.custom_criticals.iter().map(|critical| &critical.value);
        derived.chain(&self.check).chain(criticals).chain(self.rolls.iter().map(|roll| &roll.formula))
    }

    /// The statistics that a formula names, and what else it uses.
    pub(super) fn mentions(&self, formula: &Formula) -> Mentions {
        formula::mentions(formula, self)
    }
}

impl Statistics for Rules {
    fn names(&self) -> Vec<String> {
        self.statistics.iter().map(|statistic| statistic.label.key().to_owned()).collect()
    }

    fn at_start(&self, text: &str) -> Option<(usize, usize)> {
        let candidates = self.index.candidates(text).into_iter();
        candidates
            .filter_map(|index| Some((self.statistics[index].label.length_at_start(text)?, index)))
            .max()
    }
}
