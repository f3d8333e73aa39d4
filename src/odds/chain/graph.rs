//! The states of a loop that have been met, and where the explored ones lead.

use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::interner::Interner;
use crate::odds::meter::Meter;

/// What solving takes for each state.
const SOLVING_BYTES: usize = 64;

#[derive(Clone, Copy)]
struct Edges {
    /// The number of the distribution that has their chances, row for row.
    distribution: u32,
    start: u32,
    end: u32,
}

pub(super) struct Graph {
    width: usize,
    states: Interner<Atom>,
    edges: Vec<Option<Edges>>,
    targets: Vec<u32>,
    /// The state that each was first reached from; for an entry, itself.
    parents: Vec<u32>,
    expanded: Vec<u32>,
    /// What it has reserved.
    pub(super) bytes: usize,
}

impl Graph {
    pub(super) fn new(width: usize) -> Self {
        let (edges, targets, parents, expanded) = Default::default();
        Self { width, states: Interner::new(width), edges, targets, parents, expanded, bytes: 0 }
    }

    pub(super) fn len(&self) -> u32 {
        self.edges.len() as u32
    }

    pub(super) fn expanded(&self) -> usize {
        self.expanded.len()
    }

    /// The explored states, in order.
    pub(super) fn expansions(&self) -> &[u32] {
        &self.expanded
    }

    pub(super) fn state(&self, state: u32) -> &[Atom] {
        self.states.get(state as usize)
    }

    /// The number of an explored state's distribution, and the state that each of its rows leads to.
    #[inline]
    pub(super) fn edges(&self, state: u32) -> Option<(usize, &[u32])> {
        let edges = self.edges[state as usize]?;
        Some((edges.distribution as usize, &self.targets[edges.start as usize..edges.end as usize]))
    }

    /// A state, then the one that it was first reached from, and so on back to an entry.
    pub(super) fn lineage(&self, state: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(state), |&state| {
            Some(self.parents[state as usize]).filter(|&parent| parent != state)
        })
    }

    pub(super) fn entry(&mut self, state: &[Atom]) -> u32 {
        self.number(state, self.len())
    }

    #[inline]
    fn number(&mut self, state: &[Atom], parent: u32) -> u32 {
        let number = self.states.intern(state) as u32;
        if number == self.len() {
            self.edges.push(None);
            self.parents.push(parent);
        }
        number
    }

    /// `successors` holds one state after another.
    pub(super) fn expand(
        &mut self,
        state: u32,
        distribution: usize,
        successors: &[Atom],
        meter: &mut Meter<'_>,
    ) -> Result<()> {
        let (known, start) = (self.len(), self.targets.len() as u32);
        meter.spend((successors.len() / self.width) as u64)?;
        for successor in successors.chunks_exact(self.width) {
            let target = self.number(successor, state);
            self.targets.push(target);
        }
        let end = self.targets.len() as u32;
        self.edges[state as usize] = Some(Edges { distribution: distribution as u32, start, end });
        self.expanded.push(state);
        self.reserve(self.len() - known, end - start, meter)
    }

    fn reserve(&mut self, states: u32, edges: u32, meter: &mut Meter<'_>) -> Result<()> {
        let per_state = self.states.bytes_per_row() + 2 * size_of::<Option<Edges>>() + SOLVING_BYTES;
        let bytes = states as usize * per_state + edges as usize * 6;
        self.bytes += bytes;
        meter.reserve(bytes)
    }

    /// Starts again with only these states, as entries, numbered in this order.
    pub(super) fn restart(&mut self, kept: impl Iterator<Item = u32>, meter: &mut Meter<'_>) -> Result<()> {
        let old = std::mem::replace(self, Self::new(self.width));
        meter.release(old.bytes);
        kept.for_each(|state| _ = self.entry(old.state(state)));
        self.reserve(self.len(), 0, meter)
    }

    /// Takes back all but the first `kept` expansions.
    pub(super) fn forget_after(&mut self, kept: usize) {
        for state in self.expanded.drain(kept..) {
            self.edges[state as usize] = None;
        }
    }
}
