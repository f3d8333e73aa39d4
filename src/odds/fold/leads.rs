//! Remembers where a dealer's moves lead. That is mostly the same from face to face, and only their chances differ.

use crate::odds::interner::Interner;

/// Past this many, all are forgotten before the next turn.
const MOST_LEADS: usize = 1 << 22;

/// The number of the state that a move leads to, and that of what it shows.
#[derive(Clone, Copy)]
pub(super) struct Lead {
    pub(super) next: u32,
    pub(super) shown: u32,
}

/// A move is found by its path and by how many elements its last supply deals. The path is one number for all else that
/// decides where it leads: the turn, the state, and what the earlier supplies have dealt.
pub(super) struct Leads {
    /// Each is a shorter path and one more word.
    paths: Interner<usize>,
    /// Where the leads of each path start, if it has any.
    starts: Vec<Option<usize>>,
    pub(super) all: Vec<Option<Lead>>,
}

impl Leads {
    pub(super) const EMPTY_PATH: usize = usize::MAX;

    pub(super) fn new() -> Self {
        let mut paths = Interner::new(2);
        paths.reserve(32);
        Self { paths, starts: vec![None; 32], all: Vec::with_capacity(64) }
    }

    #[inline]
    pub(super) fn extended(&mut self, path: usize, word: usize) -> usize {
        self.paths.intern(&[path, word])
    }

    /// Where the `count` leads of a path start.
    #[inline]
    pub(super) fn start(&mut self, path: usize, count: usize) -> usize {
        if self.starts.len() <= path {
            self.starts.resize(2 * path + 8, None);
        }
        *self.starts[path].get_or_insert_with(|| {
            self.all.resize(self.all.len() + count, None);
            self.all.len() - count
        })
    }

    pub(super) fn forget_if_many(&mut self) {
        if self.all.len() > MOST_LEADS {
            *self = Self::new();
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.paths.bytes() + size_of_val(&*self.starts) + size_of_val(&*self.all)
    }
}
