//! Kinds of dice.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Comparison, Record, Test, Value};
use crate::error::Result;

/// The equally likely faces of a die. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Faces {
    /// 1 to this many.
    Numbered(i64),
    /// 0 to this: the `D6` of equations.
    FromZero(i64),
    Fate,
    Custom(Arc<CustomFaces>),
}

/// Faces that are written out, each some number of times. None is a list.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct CustomFaces {
    /// Each face, and how many sides show it or an earlier one.
    runs: Vec<(Value, u64)>,
    /// A 0 for each field of the faces that are records.
    blank: Option<Record>,
}

impl CustomFaces {
    /// The copies add up to a number of sides that is within the limit.
    pub(crate) fn new(faces: impl IntoIterator<Item = (Value, u64)>) -> Result<Arc<Self>> {
        let mut sides = 0;
        let shown = faces.into_iter().filter(|&(_, copies)| copies > 0);
        let runs: Vec<_> = shown
            .map(|(face, copies)| {
                sides += copies;
                (face, sides)
            })
            .collect();
        let records = runs
            .iter()
            .filter_map(|(face, _)| if let Value::Record(record) = face { Some(record) } else { None });
        Ok(Arc::new(Self { blank: Record::blank(records)?, runs }))
    }
}

impl Faces {
    /// The least and greatest face of a die that has every whole number between them once.
    #[inline]
    pub(crate) fn run(&self) -> Option<(i64, i64)> {
        match *self {
            Self::Numbered(sides) => Some((1, sides)),
            Self::FromZero(top) => Some((0, top)),
            Self::Fate => Some((-1, 1)),
            Self::Custom(_) => None,
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Numbered(sides) => *sides as u64,
            Self::FromZero(top) => *top as u64 + 1,
            Self::Fate => 3,
            Self::Custom(faces) => faces.runs.last().map_or(0, |&(_, sides)| sides),
        }
    }

    /// The face at `index`, which is below `len`.
    #[inline]
    pub(crate) fn get(&self, index: u64) -> Value {
        match self {
            Self::Numbered(_) => (index as i64 + 1).into(),
            Self::FromZero(_) => (index as i64).into(),
            Self::Fate => (index as i64 - 1).into(),
            Self::Custom(faces) => faces.runs[faces.runs.partition_point(|&(_, end)| end <= index)].0.clone(),
        }
    }

    /// How many faces are written, where several sides that show one count once.
    pub(crate) fn written(&self) -> u64 {
        if let Self::Custom(faces) = self { faces.runs.len() as u64 } else { self.len() }
    }

    /// The indices of the sides that show the written face `number`.
    pub(crate) fn sides_of(&self, number: u64) -> Range<u64> {
        let Self::Custom(faces) = self else { return number..number + 1 };
        number.checked_sub(1).map_or(0, |before| faces.runs[before as usize].1)..faces.runs[number as usize].1
    }

    /// Each written face, and how many sides show it.
    pub(crate) fn weighted(&self) -> impl Iterator<Item = (Value, u64)> {
        (0..self.written())
            .map(|number| self.sides_of(number))
            .map(|sides| (self.get(sides.start), sides.end - sides.start))
    }

    /// Each written face.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Value> {
        self.weighted().map(|(face, _)| face)
    }

    /// What the dice add up to when none shows a symbol, if they have symbols.
    pub(crate) fn blank(&self) -> Option<&Record> {
        if let Self::Custom(faces) = self { faces.blank.as_ref() } else { None }
    }

    pub(crate) fn index_of(&self, face: &Value) -> Option<u64> {
        match self.run() {
            Some((low, high)) => {
                let face = face.scalar_number()?.to_integer().filter(|face| (low..=high).contains(face))?;
                Some((face - low) as u64)
            }
            None => self
                .iter()
                .position(|own| own.rank(face).is_eq())
                .map(|number| self.sides_of(number as u64).start),
        }
    }

    /// What `!` explodes on when it is given no target.
    pub(crate) fn shows_top(&self) -> Test {
        let top = match self {
            Self::Custom(_) => self.iter().max_by(Value::rank).unwrap_or(Value::ZERO),
            _ => self.get(self.len() - 1),
        };
        Test::Compare(Comparison::Equal, top)
    }

    pub(crate) fn distinct(&self) -> u64 {
        if self.run().is_some() {
            return self.len();
        }
        let mut faces: Vec<_> = self.iter().collect();
        faces.sort_by(Value::rank);
        faces.dedup_by(|a, b| a.rank(b).is_eq());
        faces.len() as u64
    }

    pub(crate) fn all_pass(&self, test: &Test) -> bool {
        match self.run() {
            Some((low, high)) => test.samples(low, high).all(|face| test.passes(&face)),
            None => self.iter().all(|face| test.passes(&face)),
        }
    }
}

impl fmt::Display for Faces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbered(sides) => write!(f, "d{sides}"),
            Self::FromZero(top) => write!(f, "D{top}"),
            Self::Fate => f.write_str("dF"),
            Self::Custom(_) => {
                for (index, (face, copies)) in self.weighted().enumerate() {
                    write!(f, "{}{face}", if index == 0 { "d[" } else { "," })?;
                    if copies > 1 {
                        write!(f, ":{copies}")?;
                    }
                }
                f.write_str("]")
            }
        }
    }
}

/// What a rolled die remembers, so that it can be rolled again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Die {
    pub(crate) faces: Faces,
    /// Added to each face, as in the set `3d10+7`.
    pub(crate) bonus: i64,
}

impl Die {
    /// What the die shows when it lands on the face at `index`.
    #[inline]
    pub(crate) fn shown(&self, index: u64) -> Result<Value> {
        let face = self.faces.get(index);
        if self.bonus == 0 { Ok(face) } else { Ok(face.to_number()?.plus(self.bonus.into())?.into()) }
    }
}
