//! The rows of a fold's states, side by side in one vector.
//!
//! A turn first finds which answers each state can have, then lays the rows out, and only then adds to them. That is
//! much quicker than rows that each grow as they are added to.

use crate::error::Result;
use crate::limits;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::weight::Count;

/// The least and the greatest answer of a state, and where its row starts.
#[derive(Clone, Copy)]
struct Span {
    low: i64,
    high: i64,
    start: usize,
}

/// For each state in turn, its counts by the answer that is left out of its key.
pub(super) struct StateRows<C> {
    spans: Vec<Span>,
    cells: Vec<C>,
    /// What a count takes, and what a state takes apart from its row.
    pub(super) cell_bytes: usize,
    key_bytes: usize,
}

impl<C: Count> StateRows<C> {
    pub(super) fn new(cell_bytes: usize, key_bytes: usize) -> Self {
        Self { spans: Vec::new(), cells: Vec::new(), cell_bytes, key_bytes }
    }

    /// Forgets the states, and keeps the memory.
    pub(super) fn clear(&mut self) {
        self.spans.clear();
    }

    /// Notes that a state, which may be the first new one, can have these answers.
    #[inline]
    pub(super) fn cover(&mut self, state: usize, low: i64, high: i64) {
        match self.spans.get_mut(state) {
            Some(span) => (span.low, span.high) = (span.low.min(low), span.high.max(high)),
            None => self.spans.push(Span { low, high, start: 0 }),
        }
    }

    /// Gives each state a row of zeros.
    pub(super) fn lay_out(&mut self, meter: &mut Meter<'_>) -> Result<()> {
        let mut cells = 0usize;
        for span in &mut self.spans {
            if span.high.abs_diff(span.low) >= limits::OUTCOMES as u64 {
                return Err(too_many_outcomes());
            }
            span.start = cells;
            cells = cells.saturating_add((span.high - span.low) as usize + 1);
        }
        meter.fits(self.bytes_for(self.spans.len(), cells))?;
        C::reset(&mut self.cells, cells);
        Ok(())
    }

    /// A state's least answer, and its counts from that one on.
    #[inline]
    pub(super) fn row(&self, state: usize) -> (i64, &[C]) {
        let Span { low, high, start } = self.spans[state];
        (low, &self.cells[start..][..(high - low) as usize + 1])
    }

    /// Adds `factor` times the `counts` of the answers from `low` on, which the state covers. Gives the steps spent.
    #[inline]
    pub(super) fn add(&mut self, state: usize, low: i64, counts: &[C], factor: &C) -> u64 {
        let span = &self.spans[state];
        C::add_scaled(&mut self.cells[span.start + (low - span.low) as usize..], counts, factor)
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes_for(self.spans.len(), self.cells.len())
    }

    /// What a fold with so many states and counts takes, which is thrice their size: those before, after and finished.
    pub(super) fn bytes_for(&self, states: usize, cells: usize) -> usize {
        let per_state = self.key_bytes + size_of::<Span>();
        (states * per_state).saturating_add(cells.saturating_mul(self.cell_bytes)).saturating_mul(3)
    }
}
