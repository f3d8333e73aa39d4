//! The lists that come of what a dealer deals, by keeps, filters and pairings.

use std::ops::Range;

use crate::pool::Pairing;

/// How a list comes about. Each `usize` is the number of an earlier list.
pub(in crate::odds) enum Derivation {
    /// All the elements of these supplies.
    Dealt(Range<usize>),
    /// For each face in ascending order, whether it passes.
    Filter(usize, Vec<bool>),
    Unique(usize),
    Matched(usize),
    /// All but the first so many, in the order of dealing. It remembers how many it has still to skip.
    Skip(usize, Length),
    /// The first so many. It remembers how many it has still to take.
    Take(usize, Length),
    Pair(Pairing, usize, usize),
}

#[derive(Clone, Copy)]
pub(in crate::odds) enum Length {
    Of(u64),
    /// Only for a list whose size follows from those of the supplies.
    AllBut(u64),
}

impl Length {
    pub(in crate::odds) fn within(self, size: u64) -> u64 {
        match self {
            Self::Of(count) => count.min(size),
            Self::AllBut(count) => size.saturating_sub(count),
        }
    }
}

impl Derivation {
    pub(super) fn remembers(&self) -> bool {
        matches!(self, Self::Skip(..) | Self::Take(..) | Self::Pair(Pairing::Beaten, ..))
    }

    /// Whether it treats the elements of one face as a whole, so that no two faces can be dealt as one.
    pub(in crate::odds) fn needs_whole_faces(&self) -> bool {
        match self {
            Self::Pair(pairing, ..) => *pairing != Pairing::Append,
            other => matches!(other, Self::Unique(_) | Self::Matched(_)),
        }
    }
}

/// Whether the lists come out the same if the supplies deal a face one after another.
pub(super) fn can_take_turns(lists: &[Derivation]) -> bool {
    // For each list so far, the supplies that it comes from lie within this.
    let mut sources: Vec<Range<usize>> = Vec::with_capacity(lists.len());
    lists.iter().all(|list| {
        sources.push(match *list {
            Derivation::Dealt(ref supplies) => supplies.clone(),
            Derivation::Filter(of, _)
            | Derivation::Unique(of)
            | Derivation::Matched(of)
            | Derivation::Skip(of, _)
            | Derivation::Take(of, _) => sources[of].clone(),
            Derivation::Pair(_, own, other) => {
                sources[own].start.min(sources[other].start)..sources[own].end.max(sources[other].end)
            }
        });
        match *list {
            // Only higher faces beat an element, so it is enough that it is dealt before the other list's equal ones.
            Derivation::Pair(Pairing::Beaten, own, other) => sources[own].end <= sources[other].start,
            _ => !list.needs_whole_faces(),
        }
    })
}
