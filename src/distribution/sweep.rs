//! The answer to a question that is asked once for each value of its variables.

use super::Odds;
use crate::error::excerpt;
use crate::value::Value;

/// The answer to `odds X for n in 1..5`.
///
/// ```
/// use rollsh::{Reply, Session};
///
/// let replies = Session::in_memory().run("odds 1d20 >= $ac for ac in [11, 16]");
/// let [Reply::Sweep(sweep)] = &replies[..] else { panic!("not a sweep") };
/// let last = sweep.rows().last().unwrap();
/// assert_eq!(last.at(), [&16.into()]);
/// assert!((last.series()[0].chance(true) - 0.25).abs() < 1e-12);
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    /// One or two, each with at least one value.
    pub(crate) variables: Vec<SweptVariable>,
    /// The odds of each series, row after row.
    pub(crate) cells: Vec<Odds>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SweptVariable {
    pub(crate) name: String,
    pub(crate) values: Vec<Value>,
}

/// The odds of each series of a [`Sweep`], at one value of each variable.
#[derive(Clone, Copy, Debug)]
pub struct SweepRow<'a> {
    sweep: &'a Sweep,
    index: usize,
}

impl Sweep {
    /// The names of its one or two variables.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = &str> {
        self.variables.iter().map(|variable| variable.name.as_str())
    }

    /// A row for each value. With two variables, a row for each pair, the second changing fastest.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = SweepRow<'_>> + Clone {
        (0..SweptVariable::row_count(&self.variables)).map(|index| SweepRow { sweep: self, index })
    }

    pub(crate) fn series_count(&self) -> usize {
        self.cells.len() / SweptVariable::row_count(&self.variables)
    }
}

impl<'a> SweepRow<'a> {
    /// The value of each variable.
    pub fn at(&self) -> Vec<&'a Value> {
        SweptVariable::values_at(&self.sweep.variables, self.index)
    }

    /// The odds of each roll, in the order asked.
    pub fn series(&self) -> &'a [Odds] {
        let count = self.sweep.series_count();
        &self.sweep.cells[self.index * count..][..count]
    }

    pub(crate) fn name(&self) -> String {
        SweptVariable::row_name(&self.sweep.variables, self.index)
    }
}

impl SweptVariable {
    pub(crate) fn row_count(variables: &[Self]) -> usize {
        variables.iter().map(|variable| variable.values.len()).product()
    }

    pub(crate) fn values_at(variables: &[Self], row: usize) -> Vec<&Value> {
        let value = |index: usize| {
            let values = &variables[index].values;
            &values[row / Self::row_count(&variables[index + 1..]) % values.len()]
        };
        (0..variables.len()).map(value).collect()
    }

    /// Such as `n = 3, need = 2`.
    pub(crate) fn row_name(variables: &[Self], row: usize) -> String {
        let pairs = variables.iter().zip(Self::values_at(variables, row));
        let pairs =
            pairs.map(|(variable, value)| format!("{} = {}", variable.name, excerpt(&value.to_string())));
        pairs.collect::<Vec<_>>().join(", ")
    }
}
