//! The rows of a fold's states.

use crate::error::Result;
use crate::limits;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::weight::{Count, Row};

/// For each state in turn, its counts by the answer that is left out of its key.
pub(super) struct StateRows<C> {
    pub(super) rows: Vec<Row<C>>,
    /// The counts in all the rows.
    cells: usize,
    /// What a count takes, and what a state takes apart from its row.
    cell_bytes: usize,
    key_bytes: usize,
}

impl<C: Count> StateRows<C> {
    pub(super) fn new(cell_bytes: usize, key_bytes: usize) -> Self {
        Self { rows: Vec::new(), cells: 0, cell_bytes, key_bytes }
    }

    /// Adds `factor` times `row`, moved up by `shift`, to the row of a state, which may be the first new one.
    #[inline]
    pub(super) fn add(
        &mut self,
        state: usize,
        row: &Row<C>,
        shift: i64,
        factor: &C,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        if state == self.rows.len() {
            self.rows.push(Row::default());
        }
        let own = &mut self.rows[state];
        let before = own.len();
        meter.spend(own.add_scaled(row, shift, factor))?;
        let length = own.len();
        if length > before {
            self.cells += length - before;
            if length.max(self.rows.len()) > limits::OUTCOMES {
                return Err(too_many_outcomes());
            }
            // Thrice: the states before, the states after and the finished ones.
            let per_state = self.key_bytes + size_of::<Row<C>>();
            meter.fits(3 * (self.rows.len() * per_state + self.cells.saturating_mul(self.cell_bytes)))?;
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.cells = 0;
    }
}
