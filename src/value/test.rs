//! Tests of one die or element, such as the `>=8` of `cs>=8`.

use super::{Comparison, Number, Value};

/// `T` is a value, or what computes one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test<T = Value> {
    Compare(Comparison, T),
    /// Both ends are included.
    Between(T, T),
    /// Equal to any element of a list.
    Among(T),
    Even,
    Odd,
    Not(Box<Self>),
    Any(Vec<Self>),
}

/// How an operand is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReadAs {
    /// A list counts as its sum.
    Total,
    /// A list keeps its elements.
    Elements,
}

/// Turns each operand of something into another, in the order in which they are evaluated.
pub(crate) type MapOperand<'a, T, U, E> = &'a mut dyn FnMut(&T, ReadAs) -> Result<U, E>;

impl<T> Test<T> {
    /// Equal to any element of a list if the `comparison` is `==`, and otherwise to none.
    pub(crate) fn in_list(comparison: Comparison, list: T) -> Self {
        if comparison == Comparison::Equal {
            Self::Among(list)
        } else {
            Self::Not(Box::new(Self::Among(list)))
        }
    }

    pub(crate) fn try_map<U, E>(&self, map: MapOperand<'_, T, U, E>) -> Result<Test<U>, E> {
        Ok(match self {
            Self::Compare(comparison, target) => Test::Compare(*comparison, map(target, ReadAs::Total)?),
            Self::Between(low, high) => Test::Between(map(low, ReadAs::Total)?, map(high, ReadAs::Total)?),
            Self::Among(list) => Test::Among(map(list, ReadAs::Elements)?),
            Self::Even => Test::Even,
            Self::Odd => Test::Odd,
            Self::Not(test) => Test::Not(Box::new(test.try_map(map)?)),
            Self::Any(tests) => {
                Test::Any(tests.iter().map(|test| test.try_map(map)).collect::<Result<_, _>>()?)
            }
        })
    }
}

impl Test {
    #[inline]
    pub(crate) fn passes(&self, element: &Value) -> bool {
        match self {
            Self::Compare(comparison, target) => comparison.holds(element, target),
            other => other.passes_compound(element),
        }
    }

    fn passes_compound(&self, element: &Value) -> bool {
        let parity = || element.scalar_number().and_then(Number::to_integer).map(|whole| whole & 1);
        match self {
            Self::Compare(..) => self.passes(element),
            Self::Between(low, high) => {
                Comparison::AtLeast.holds(element, low) && Comparison::AtMost.holds(element, high)
            }
            Self::Among(Value::List(list)) => list.iter().any(|face| face.is_same_as(element)),
            Self::Among(face) => face.is_same_as(element),
            Self::Even => parity() == Some(0),
            Self::Odd => parity() == Some(1),
            Self::Not(test) => !test.passes(element),
            Self::Any(tests) => tests.iter().any(|test| test.passes(element)),
        }
    }

    /// Every value that an element is compared with.
    pub(crate) fn targets(&self) -> Vec<&Value> {
        match self {
            Self::Among(Value::List(list)) => list.iter().collect(),
            Self::Compare(_, target) | Self::Among(target) => vec![target],
            Self::Between(low, high) => vec![low, high],
            Self::Even | Self::Odd => Vec::new(),
            Self::Not(test) => test.targets(),
            Self::Any(tests) => tests.iter().flat_map(Self::targets).collect(),
        }
    }

    /// Whether some whole number from `low` to `high` passes.
    pub(crate) fn passes_any(&self, low: i64, high: i64) -> bool {
        self.samples(low, high).any(|number| self.passes(&number))
    }

    /// A few whole numbers from `low` to `high`, of which one passes if any there does, and one fails if any does.
    pub(super) fn samples(&self, low: i64, high: i64) -> impl Iterator<Item = Value> {
        // The answer changes only next to a target, or one later for even and odd.
        let targets =
            self.targets().into_iter().filter_map(Value::scalar_number).map(Number::floor).chain([low]);
        let starts = targets.flat_map(|target| (0..3).map(move |step| target.saturating_add(step)));
        starts.filter(move |start| (low..=high).contains(start)).map(Value::from)
    }

    /// The steps that testing one element is worth, beyond the first.
    pub(crate) fn cost(&self) -> u64 {
        if matches!(self, Self::Compare(..)) { 0 } else { self.targets().len() as u64 / 2 }
    }
}
