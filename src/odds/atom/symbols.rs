//! Adding records of whole numbers, as symbol dice have, without building each sum anew.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Atom;
use crate::name::Name;
use crate::value::{BinaryOp, Record, Value};

/// A record's numbers, by the place of each field's name among all that have been met.
type Counts = SmallVec<[i64; 6]>;

/// All that decides the sum or the difference of two records: which fields each has, and what they come to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Sum([usize; 2], Counts);

#[derive(Clone, Default)]
pub(super) struct Symbols {
    names: IndexSet<Name, FxBuildHasher>,
    /// The different lists of fields.
    layouts: IndexSet<Vec<usize>, FxBuildHasher>,
    /// For each record met, the number of its layout and its counts, if it has only small whole numbers.
    records: FxHashMap<Atom, Option<(usize, Counts)>>,
    pub(super) sums: FxHashMap<Sum, Atom>,
}

impl Symbols {
    pub(super) fn sum(&mut self, operator: BinaryOp, operands: [(Atom, &Record); 2]) -> Option<Sum> {
        let sign = match operator {
            BinaryOp::Add | BinaryOp::Increase => 1,
            BinaryOp::Subtract => -1,
            _ => return None,
        };
        for (atom, record) in operands {
            if !self.records.contains_key(&atom) {
                let counts = self.counts(record);
                self.records.insert(atom, counts);
            }
        }
        let [Some(left), Some(right)] = operands.map(|(atom, _)| self.records[&atom].as_ref()) else {
            return None;
        };
        let count = |counts: &Counts, place: usize| counts.get(place).copied().unwrap_or(0);
        let sums = (0..self.names.len()).map(|place| count(&left.1, place) + sign * count(&right.1, place));
        Some(Sum([left.0, right.0], sums.collect()))
    }

    fn counts(&mut self, record: &Record) -> Option<(usize, Counts)> {
        let (mut layout, mut counts) = (Vec::new(), Counts::new());
        for (name, value) in record.spelled() {
            let Value::Number(number) = value else { return None };
            let place = self.names.insert_full(name.clone()).0;
            counts.resize(self.names.len(), 0);
            counts[place] = number.to_integer().filter(|it| it.unsigned_abs() <= Atom::SMALL as u64)?;
            layout.push(place);
        }
        record.label().is_none().then(|| (self.layouts.insert_full(layout).0, counts))
    }
}
