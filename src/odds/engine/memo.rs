//! Distributions that are already worked out, keyed by the node and the values of its inputs.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::distribution::Distribution;
use crate::odds::interner::Interner;
use crate::odds::meter::Meter;
use crate::odds::plan::Id;
use crate::odds::weight::Weight;

/// Past this much, only calls' distributions are kept: without those, recursion takes exponential time.
const MOST_BYTES: usize = 128 << 20;
/// A node keeps this many distributions, and `PER_HIT` more each time that one is used again.
const KEPT_WITHOUT_HITS: usize = 2048;
const PER_HIT: usize = 8;

/// A distribution, and how many levels of calls lay below its node.
#[derive(Clone)]
pub(super) struct Remembered<W> {
    pub(super) distribution: Rc<Distribution<W>>,
    pub(super) height: usize,
}

struct Memo<W> {
    keys: Interner<Atom>,
    distributions: Vec<Remembered<W>>,
    hits: usize,
}

#[derive(Default)]
pub(super) struct Memos<W> {
    by_node: FxHashMap<Id, Memo<W>>,
    bytes: usize,
}

impl<W: Weight> Memos<W> {
    pub(super) fn recall(&mut self, id: Id, key: &[Atom]) -> Option<Remembered<W>> {
        let memo = self.by_node.get_mut(&id)?;
        let distribution = memo.distributions[memo.keys.find(key)?].clone();
        memo.hits += 1;
        Some(distribution)
    }

    pub(super) fn remember(
        &mut self,
        id: Id,
        key: &[Atom],
        remembered: Remembered<W>,
        is_call: bool,
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let new = || Memo { keys: Interner::new(key.len()), distributions: Vec::new(), hits: 0 };
        let memo = self.by_node.entry(id).or_insert_with(new);
        let is_worth_it =
            self.bytes < MOST_BYTES && memo.distributions.len() < KEPT_WITHOUT_HITS + PER_HIT * memo.hits;
        if (is_call || is_worth_it) && memo.keys.intern(key) == memo.distributions.len() {
            let bytes = remembered.distribution.bytes() + memo.keys.bytes_per_row();
            memo.distributions.push(remembered);
            self.bytes += bytes;
            meter.reserve(bytes)?;
        }
        Ok(())
    }

    pub(super) fn clear(&mut self, meter: &mut Meter<'_>) {
        meter.release(std::mem::take(self).bytes);
    }
}
