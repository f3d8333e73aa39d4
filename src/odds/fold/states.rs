//! The rows of a fold's states.

use crate::error::Result;
use crate::limits;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::weight::{Count, Row};

/// Rows of up to this many counts in all keep their memory from one turn to the next.
const MOST_KEPT_CELLS: usize = 1 << 16;

/// For each state in turn, its counts by the answer that is left out of its key.
pub(super) struct StateRows<C> {
    /// Those beyond the states are empty, and are kept for their memory.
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
    /// Gives the steps that this was worth.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        state: usize,
        row: &Row<C>,
        shift: i64,
        factor: &C,
        meter: &mut Meter<'_>,
    ) -> Result<u64> {
        match self.rows.get_mut(state).and_then(|own| own.add_within(row, shift, factor)) {
            Some(steps) => Ok(steps),
            None => self.add_growing(state, row, shift, factor, meter),
        }
    }

    #[inline(never)]
    fn add_growing(
        &mut self,
        state: usize,
        row: &Row<C>,
        shift: i64,
        factor: &C,
        meter: &mut Meter<'_>,
    ) -> Result<u64> {
        if state == self.rows.len() {
            self.rows.push(Row::default());
        }
        let own = &mut self.rows[state];
        let before = own.len();
        let steps = own.add_scaled(row, shift, factor);
        self.cells += own.len() - before;
        if own.len().max(state + 1) > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        meter.fits(self.bytes())?;
        Ok(steps)
    }

    /// What a fold with these states takes, which is thrice their size: the states before, after and finished.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        let per_state = self.key_bytes + size_of::<Row<C>>();
        (self.rows.len() * per_state)
            .saturating_add(self.cells.saturating_mul(self.cell_bytes))
            .saturating_mul(3)
    }

    pub(super) fn clear(&mut self) {
        // Memory that is kept goes uncounted, so that is only for small folds.
        if self.cells > MOST_KEPT_CELLS {
            self.rows.clear();
        }
        self.rows.iter_mut().for_each(Row::clear);
        self.cells = 0;
    }
}
