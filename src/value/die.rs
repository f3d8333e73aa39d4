//! Kinds of dice.

use std::fmt;
use std::sync::Arc;

use super::{Comparison, Number, Test, Value};
use crate::error::Result;

/// The equally likely faces of a die. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Faces {
    /// 1 to this many.
    Numbered(i64),
    /// 0 to this: the `D6` of equations.
    FromZero(i64),
    Fate,
    /// None of them is a list.
    Custom(Arc<[Value]>),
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
            Self::Custom(faces) => faces.len() as u64,
        }
    }

    /// The face at `index`, which is below `len`.
    #[inline]
    pub(crate) fn get(&self, index: u64) -> Value {
        match self {
            Self::Numbered(_) => (index as i64 + 1).into(),
            Self::FromZero(_) => (index as i64).into(),
            Self::Fate => (index as i64 - 1).into(),
            Self::Custom(faces) => faces[index as usize].clone(),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Value> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(crate) fn index_of(&self, face: &Value) -> Option<u64> {
        match self.run() {
            Some((low, high)) => {
                let face = face.scalar_number()?.to_integer().filter(|face| (low..=high).contains(face))?;
                Some((face - low) as u64)
            }
            None => self.iter().position(|own| own.rank(face).is_eq()).map(|index| index as u64),
        }
    }

    /// What `!` explodes on when it is given no target.
    pub(crate) fn shows_top(&self) -> Test {
        let top = match self {
            Self::Custom(_) => self.iter().max_by(Value::rank).unwrap_or(Value::ZERO),
            _ => self.get(self.len() - 1),
        };
        Test { comparison: Comparison::Equal, target: top }
    }

    pub(crate) fn distinct(&self) -> u64 {
        let Self::Custom(faces) = self else { return self.len() };
        let mut faces = faces.to_vec();
        faces.sort_by(Value::rank);
        faces.dedup_by(|a, b| a.rank(b).is_eq());
        faces.len() as u64
    }

    /// Whether every face passes at least one of the tests.
    pub(crate) fn all_pass(&self, tests: &[Test]) -> bool {
        let passes = |face: Value| tests.iter().any(|test| test.passes(&face));
        let Some((low, high)) = self.run() else { return self.iter().all(passes) };
        // A stretch of faces that pass no test starts at the lowest face or next to a target.
        let targets = tests.iter().filter_map(|test| test.target.scalar_number()).map(Number::floor);
        let starts = targets.flat_map(|target| [target, target.saturating_add(1)]).chain([low]);
        starts.filter(|face| (low..=high).contains(face)).all(|face| passes(face.into()))
    }
}

impl fmt::Display for Faces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbered(sides) => write!(f, "d{sides}"),
            Self::FromZero(top) => write!(f, "D{top}"),
            Self::Fate => f.write_str("dF"),
            Self::Custom(faces) => {
                for (index, face) in faces.iter().enumerate() {
                    write!(f, "{}{face}", if index == 0 { "d[" } else { "," })?;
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
