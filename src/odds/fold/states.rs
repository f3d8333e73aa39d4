//! The states of a fold, each with its row of sums.

use crate::error::Result;
use crate::limits;
use crate::odds::interner::Interner;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::weight::{Count, Row};

pub(super) struct States<C> {
    pub(super) keys: Interner<i64>,
    pub(super) rows: Vec<Row<C>>,
    /// The counts in all the rows.
    cells: usize,
    cell_bytes: usize,
}

impl<C: Count> States<C> {
    pub(super) fn new(width: usize, cell_bytes: usize) -> Self {
        Self { keys: Interner::new(width), rows: Vec::new(), cells: 0, cell_bytes }
    }

    pub(super) fn emptied(&self) -> Self {
        Self::new(self.width(), self.cell_bytes)
    }

    pub(super) fn width(&self) -> usize {
        self.keys.width()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&[i64], &Row<C>)> {
        self.rows.iter().enumerate().map(|(number, row)| (self.keys.get(number), row))
    }

    /// Adds `factor` times `row`, moved up by `shift`, to the row of the state `key`.
    #[inline]
    pub(super) fn add(
        &mut self,
        key: &[i64],
        row: &Row<C>,
        shift: i64,
        factor: &C,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let number = self.keys.intern(key);
        if number == self.rows.len() {
            self.rows.push(Row::default());
        }
        let before = self.rows[number].len();
        meter.spend(self.rows[number].add_scaled(row, shift, factor))?;
        if self.rows[number].len() > before {
            self.cells += self.rows[number].len() - before;
            if self.rows.len().max(self.rows[number].len()) > limits::OUTCOMES {
                return Err(too_many_outcomes());
            }
            // Thrice: the states before, the states after and the finished ones.
            let per_state = self.keys.bytes_per_row() + size_of::<Row<C>>();
            meter.fits(3 * (self.rows.len() * per_state + self.cells.saturating_mul(self.cell_bytes)))?;
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.keys.clear();
        self.rows.clear();
        self.cells = 0;
    }
}
