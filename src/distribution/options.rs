//! The options of the choice that a question opens with.

use rustc_hash::FxHashSet;

use crate::value::{End, Value};

#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// The variable that takes the option.
    pub(crate) name: String,
    /// Each different option with the mean under it, the one that is taken first and then from better to worse.
    pub(crate) ranked: Vec<(Value, f64)>,
    /// Whether the means are those of truths.
    pub(crate) are_chances: bool,
}

impl Options {
    pub(crate) fn new(
        name: String,
        values: Vec<Value>,
        means: Vec<f64>,
        taken: usize,
        seeks: End,
        are_chances: bool,
    ) -> Self {
        let mut ranked: Vec<_> = values.into_iter().zip(means).collect();
        ranked[..=taken].rotate_right(1);
        let mut seen = FxHashSet::default();
        ranked.retain(|(option, _)| seen.insert(option.clone()));
        // Means that differ only by rounding keep the order in which they were written.
        let key = |mean: f64| if seeks == End::Highest { -mean } else { mean } as f32;
        ranked[1..].sort_by(|a, b| key(a.1).total_cmp(&key(b.1)));
        Self { name, ranked, are_chances }
    }

    pub(crate) fn taken(&self) -> &Value {
        &self.ranked[0].0
    }
}
