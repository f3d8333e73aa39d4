//! Equal stretches of the number line, for more numbers than there is room for.

use crate::value::{Number, Value};

pub(super) struct Bins {
    origin: Number,
    step: f64,
    steps_per_bin: f64,
}

impl Bins {
    /// A bin is a round number of the smallest gaps between values, so that evenly spaced values
    /// fill every bin alike and the chart shows no spikes that are only an effect of binning.
    pub(super) fn new(numbers: &[&Value], most: usize) -> Self {
        let number = |value: &Value| value.scalar_number().unwrap_or(Number::ZERO);
        let origin = number(numbers[0]);
        let gaps = numbers.windows(2).map(|pair| distance(number(pair[0]), number(pair[1])));
        let step = gaps.filter(|&gap| gap > 0.0).reduce(f64::min).unwrap_or(1.0);
        let needed = (distance(origin, number(numbers[numbers.len() - 1])) / step + 1.0) / most as f64;
        Self { origin, step, steps_per_bin: round_up(needed.max(1.0)) }
    }

    /// Whether a bin has room for more than one value.
    pub(super) fn is_coarse(&self) -> bool {
        self.steps_per_bin > 1.0
    }

    pub(super) fn width(&self) -> f64 {
        self.step * self.steps_per_bin
    }

    /// How far the middle of a value's bin lies from `from`.
    pub(super) fn middle(&self, value: &Value, from: Number) -> f64 {
        distance(from, self.origin) + (self.index(value) as f64 + 0.5) * self.width() - self.step / 2.0
    }

    pub(super) fn index(&self, value: &Value) -> i64 {
        let steps = distance(self.origin, value.scalar_number().unwrap_or(Number::ZERO)) / self.step;
        (steps.round() / self.steps_per_bin) as i64
    }
}

pub(super) fn distance(from: Number, to: Number) -> f64 {
    to.minus(from).map_or(to.to_f64() - from.to_f64(), Number::to_f64)
}

/// The least of 1, 2 and 5 times a power of ten that is not below `size`.
pub(super) fn round_up(size: f64) -> f64 {
    let unit = libm::pow(10.0, libm::log10(size).floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * unit)
        .find(|&round| round >= size)
        .unwrap_or(10.0 * unit)
}
