//! What a fold keeps of the elements that it has seen. Each answer is one whole number, which starts as 0.

use super::Moves;
use crate::odds::interner::Interner;

pub(in crate::odds) enum Accumulator {
    /// A sum over one or more lists. For each list, what an element adds for each face.
    Sum(Vec<Vec<i64>>),
    /// The most elements that show one face.
    Matches,
    /// The longest run of faces. For each face but the last, whether the next is 1 more.
    Straight(Vec<bool>),
    /// All the elements, as a linked list. A link is the previous link's answer, a face and a count.
    List(Interner<i64>),
}

/// What one move does to an answer.
#[derive(Clone, Copy)]
pub(super) enum Gain {
    Add(i64),
    AtLeast(i64),
}

impl Accumulator {
    pub(in crate::odds) fn list() -> Self {
        Self::List(Interner::new(3))
    }

    /// Whether it has to be shown all the elements of a face at once.
    pub(in crate::odds) fn needs_whole_faces(&self) -> bool {
        matches!(self, Self::Matches | Self::Straight(_))
    }

    /// Whether it keeps the length of the present run, beside its answer.
    pub(super) fn has_run(&self) -> bool {
        matches!(self, Self::Straight(_))
    }

    /// Sees one of `moves`. It takes the counts of its own lists off the front of `shown`, and its run off `runs`.
    #[inline]
    pub(super) fn see<C>(
        &mut self,
        moves: &Moves<C>,
        shown: &mut &[i64],
        answer: i64,
        runs: &mut &mut [i64],
    ) -> Gain {
        let mut next = || shown.split_off_first().copied().unwrap_or(0);
        match self {
            Self::Sum(lists) => Gain::Add(lists.iter().map(|scores| scores[moves.face] * next()).sum()),
            Self::Matches => Gain::AtLeast(next()),
            Self::Straight(follows) => {
                let goes_on = moves.previous_face.is_some_and(|previous| follows[previous.min(moves.face)]);
                let (is_shown, Some(run)) = (next() > 0, runs.split_off_first_mut()) else {
                    return Gain::Add(0);
                };
                *run = if is_shown { 1 + if goes_on { *run } else { 0 } } else { 0 };
                Gain::AtLeast(*run)
            }
            Self::List(links) => {
                let (face, count) = (moves.face as i64, next());
                let link = match link_of(links, answer) {
                    _ if count == 0 => return Gain::Add(0),
                    Some([earlier, own, before]) if own == face => [earlier, face, before + count],
                    _ => [answer, face, count],
                };
                Gain::Add(1 + links.intern(&link) as i64 - answer)
            }
        }
    }

    /// The faces in an answer of a `List`, each with its count.
    pub(in crate::odds) fn elements(&self, answer: i64) -> impl Iterator<Item = (usize, usize)> {
        let link = move |answer| if let Self::List(links) = self { link_of(links, answer) } else { None };
        std::iter::successors(link(answer), move |&[earlier, ..]| link(earlier))
            .map(|[_, face, count]| (face as usize, count as usize))
    }
}

/// The answer 0 is the empty list, which has no link.
fn link_of(links: &Interner<i64>, answer: i64) -> Option<[i64; 3]> {
    links.get(usize::try_from(answer - 1).ok()?).try_into().ok()
}
