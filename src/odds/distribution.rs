//! Distributions over rows of atoms.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::atom::Atom;
use super::interner::Interner;
use super::meter::{Meter, too_many_outcomes};
use super::weight::{Weight, product};
use crate::error::Result;
use crate::limits;

/// The most rows that room is made for on a guess.
const MOST_EXPECTED: usize = 1 << 14;

/// The number of one way of failing: an error code at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fault(pub(super) usize);

impl Fault {
    /// A `given` whose condition failed. The block round it takes these back.
    pub(super) const REJECTED: Self = Self(0);
}

/// The chances of reaching no outcome. They are only ever shown as floats.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct LostMass {
    pub(super) unexplored: f64,
    pub(super) faults: Vec<(Fault, f64)>,
}

impl LostMass {
    pub(super) fn unexplored(chance: f64) -> Self {
        Self { unexplored: chance, faults: Vec::new() }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.unexplored == 0.0 && self.faults.is_empty()
    }

    #[inline]
    pub(super) fn total(&self) -> f64 {
        self.faults.iter().fold(self.unexplored, |total, (_, chance)| total + chance)
    }

    pub(super) fn fail(&mut self, fault: Fault, chance: f64) {
        match self.faults.iter_mut().find(|(known, _)| *known == fault) {
            Some((_, known)) => *known += chance,
            None if chance > 0.0 => self.faults.push((fault, chance)),
            None => {}
        }
    }

    /// Adds the lost mass of something that is reached with the chance `reach`.
    #[inline]
    pub(super) fn add(&mut self, other: &Self, reach: impl FnOnce() -> f64) {
        if !other.is_empty() {
            let reach = reach();
            self.unexplored += product(other.unexplored, reach);
            other.faults.iter().for_each(|&(fault, chance)| self.fail(fault, product(chance, reach)));
        }
    }
}

/// Distinct rows with their chances, which add up to 1 with the lost mass except inside a pool.
///
/// A node's distribution has its value in the first column, and then its outputs.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Distribution<W> {
    width: usize,
    cells: Vec<Atom>,
    pub(super) weights: Vec<W>,
    pub(super) lost_mass: LostMass,
}

impl<W: Weight> Distribution<W> {
    pub(super) fn certain(row: &[Atom]) -> Self {
        Self {
            width: row.len(),
            cells: row.to_vec(),
            weights: vec![W::one()],
            lost_mass: LostMass::default(),
        }
    }

    /// A distribution without rows, which therefore suits any width.
    pub(super) fn all_lost(lost_mass: LostMass) -> Self {
        Self { width: 1, cells: Vec::new(), weights: Vec::new(), lost_mass }
    }

    pub(super) fn empty(width: usize) -> Self {
        Self { width, ..Self::all_lost(LostMass::default()) }
    }

    /// Adds a row that is known to be new.
    pub(super) fn push(&mut self, row: &[Atom], weight: W) {
        self.cells.extend_from_slice(row);
        self.weights.push(weight);
    }

    /// The rows of one column whose value passes, without the lost mass.
    pub(super) fn filtered(&self, passes: impl Fn(Atom) -> bool) -> Self {
        Self::of_distinct(
            self.values().filter(|&(value, _)| passes(value)).map(|(value, weight)| (value, weight.clone())),
        )
    }

    /// A column of zeros, then these columns, which hold all that tells the rows apart.
    pub(super) fn with_columns(&self, columns: &[usize]) -> Self {
        let mut distribution = Self { lost_mass: self.lost_mass.clone(), ..Self::empty(1 + columns.len()) };
        if columns.is_empty() {
            distribution.push(&[Atom::ZERO], W::sum(&self.weights));
            return distribution;
        }
        distribution.cells = self
            .rows()
            .flat_map(|(row, _)| [Atom::ZERO].into_iter().chain(columns.iter().map(|&column| row[column])))
            .collect();
        distribution.weights = self.weights.clone();
        distribution
    }

    /// For a distribution that covers every case: if it has one outcome, makes its chance exactly 1.
    /// That removes rounding error, or a long denominator.
    pub(super) fn tidied(mut self) -> Self {
        if self.is_certain() {
            self.weights[0] = W::one();
        }
        self
    }

    /// The same for equal distributions, and seldom for others.
    pub(super) fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one((&self.cells, self.weights.first().map(|weight| weight.to_f64().to_bits())))
    }

    pub(super) fn failing(fault: Fault) -> Self {
        Self::all_lost(LostMass { unexplored: 0.0, faults: vec![(fault, 1.0)] })
    }

    /// One column of values that are known to be distinct.
    pub(super) fn of_distinct(entries: impl Iterator<Item = (Atom, W)>) -> Self {
        let expected = entries.size_hint().1.unwrap_or(0);
        let mut columns = (Vec::with_capacity(expected), Vec::with_capacity(expected));
        columns.extend(entries);
        Self { width: 1, cells: columns.0, weights: columns.1, lost_mass: LostMass::default() }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.weights.len()
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub(super) fn row(&self, index: usize) -> &[Atom] {
        &self.cells[index * self.width..][..self.width]
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (&[Atom], &W)> + Clone {
        self.cells.chunks_exact(self.width).zip(&self.weights)
    }

    #[inline]
    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = Atom> {
        self.cells.chunks_exact(self.width).map(move |row| row[column])
    }

    /// The first column.
    pub(super) fn values(&self) -> impl Iterator<Item = (Atom, &W)> + Clone {
        self.cells.iter().copied().step_by(self.width).zip(&self.weights)
    }

    /// The first column, if it holds only small whole numbers.
    pub(super) fn small_values(&self) -> Option<Vec<i64>> {
        self.values().map(|(value, _)| value.small()).collect()
    }

    pub(super) fn into_values(self) -> impl Iterator<Item = (Atom, W)> {
        self.cells.into_iter().step_by(self.width).zip(self.weights)
    }

    pub(super) fn is_certain(&self) -> bool {
        self.len() == 1 && self.lost_mass.is_empty()
    }

    /// The chance of reaching any row.
    pub(super) fn mass(&self) -> f64 {
        self.weights.iter().map(W::to_f64).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        let typical = self.weights.get(self.len() / 2).map_or(0, W::heap_bytes);
        128 + self.cells.capacity() * size_of::<Atom>() + self.weights.capacity() * (size_of::<W>() + typical)
    }

    /// Gives up rows that together weigh at most `tolerance`, as unexplored.
    pub(super) fn pruned(self, tolerance: f64) -> Self {
        let least = tolerance / self.len() as f64;
        let mut kept = Self { width: self.width, ..Self::all_lost(self.lost_mass) };
        for (index, weight) in self.weights.into_iter().enumerate() {
            let weight = weight.shortened();
            match weight.to_f64() {
                chance if chance < least || chance == 0.0 => kept.lost_mass.unexplored += chance,
                _ => {
                    kept.cells.extend_from_slice(&self.cells[index * self.width..][..self.width]);
                    kept.weights.push(weight);
                }
            }
        }
        kept
    }
}

/// A distribution under construction, which merges equal rows.
pub(super) struct Collector<W, Cell = Atom> {
    width: usize,
    rows: Interner<Cell>,
    weights: Vec<W>,
    pub(super) lost_mass: LostMass,
}

impl<W: Weight, Cell: Copy + Eq + Hash> Collector<W, Cell> {
    pub(super) fn new(width: usize) -> Self {
        Self::with_lost_mass(width, LostMass::default())
    }

    pub(super) fn with_lost_mass(width: usize, lost_mass: LostMass) -> Self {
        Self { width, rows: Interner::new(width), weights: Vec::new(), lost_mass }
    }

    /// Makes room for about so many rows. A guess that is too high wastes little.
    pub(super) fn expect(&mut self, rows: usize) {
        let rows = rows.min(MOST_EXPECTED);
        self.rows.reserve(rows);
        self.weights.reserve(rows);
    }

    #[inline]
    pub(super) fn add(&mut self, row: &[Cell], weight: W, meter: &mut Meter<'_>) -> Result<()> {
        meter.spend(weight.cost())?;
        let number = self.rows.intern(row);
        if let Some(known) = self.weights.get_mut(number) {
            known.add(&weight);
            return Ok(());
        }
        if number >= limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        if number % 1024 == 1023 {
            // Twice, for the distribution that this one is made from.
            meter.fits(2 * number * (self.rows.bytes_per_row() + size_of::<W>() + weight.heap_bytes()))?;
        }
        self.weights.push(weight);
        Ok(())
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = (&[Cell], &W)> {
        self.weights.iter().enumerate().map(|(number, weight)| (self.rows.get(number), weight))
    }
}

impl<W: Weight> Collector<W> {
    /// Adds a distribution of the same columns, which is reached with the chance `reach`.
    pub(super) fn mix(
        &mut self,
        distribution: &Distribution<W>,
        reach: &W,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        self.lost_mass.add(&distribution.lost_mass, || reach.to_f64());
        distribution.rows().try_for_each(|(row, weight)| self.add(row, weight.times(reach), meter))
    }

    pub(super) fn finish(self) -> Distribution<W> {
        self.finish_part().tidied()
    }

    /// For rows that are only some of the ways things can go.
    pub(super) fn finish_part(self) -> Distribution<W> {
        Distribution {
            width: self.width,
            cells: self.rows.into_cells(),
            weights: self.weights,
            lost_mass: self.lost_mass,
        }
    }
}
