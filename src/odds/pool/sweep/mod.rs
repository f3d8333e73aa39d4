//! Goes through the faces of several pools together, and tells for each how many elements of each list show it.
//!
//! This is the general form of a fold: it takes decks, and any changes and pairings. A state is what
//! each source has still to show, and what each change remembers.

mod pipeline;
mod source;

use smallvec::SmallVec;

pub(super) use self::pipeline::Pipeline;
use self::source::Source;
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::interner::Interner;
use crate::odds::meter::Meter;
use crate::odds::weight::{Semiring, Weight};
use crate::pool::{Pairing, Step};

type Counts = SmallVec<[u64; 4]>;
type State = SmallVec<[i64; 8]>;

/// One list on the way from the sources to what is read. The numbers are those of earlier lists.
enum Stage {
    Source(usize),
    Step(Step, usize),
    /// Passes over `skipped` elements, and lets `taken` through after them.
    Window {
        of: usize,
        skipped: u64,
        taken: u64,
    },
    Pair(Pairing, usize, usize),
}

/// One way from a state to the next.
pub(in crate::odds) struct Move<C> {
    pub(in crate::odds) counts: Counts,
    pub(in crate::odds) next: usize,
    pub(in crate::odds) ways: C,
}

/// All that may happen at one face.
pub(in crate::odds) struct Layer<C> {
    pub(in crate::odds) face: Atom,
    /// For each state before it.
    pub(in crate::odds) moves: Vec<Vec<Move<C>>>,
    pub(in crate::odds) denominator: C,
}

pub(in crate::odds) struct Sweep<W> {
    faces: Vec<Atom>,
    step: usize,
    sources: Vec<Source<W>>,
    stages: Vec<Stage>,
    outputs: Vec<usize>,
    /// The state of each source, then the memory of each stage.
    states: Interner<i64>,
}

impl<W: Weight> Sweep<W> {
    pub(in crate::odds) fn next_face(
        &mut self,
        atoms: &Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Layer<W::Count>>> {
        let Some(&face) = self.faces.get(self.step) else { return Ok(None) };
        let sources = self
            .sources
            .iter_mut()
            .map(|source| source.advance(self.step, meter))
            .collect::<Result<Vec<_>>>()?;
        let denominator = sources.iter().fold(W::Count::one(), |product, (_, own)| product.times(own));
        let value = atoms.element(face);
        let width = self.sources.len() + self.stages.len();
        let before = std::mem::replace(&mut self.states, Interner::new(width));
        let mut moves = Vec::new();
        let mut total = 0;
        for state in (0..before.len()).map(|number| before.get(number)) {
            let mut ways = vec![(Counts::new(), State::from_slice(state), W::Count::one())];
            for (index, (options, _)) in sources.iter().enumerate() {
                let options = &options[state[index] as usize];
                meter.spend((ways.len() * options.len()) as u64)?;
                meter.fits(
                    (total + ways.len() * options.len()).saturating_mul(3 * size_of::<Move<W::Count>>()),
                )?;
                let each = ways.iter().flat_map(|way| options.iter().map(move |option| (way, option)));
                let longer = each.map(|((shown, next, reach), (count, own, ways))| {
                    let (mut shown, mut next) = (shown.clone(), next.clone());
                    shown.push(*count);
                    next[index] = *own as i64;
                    (shown, next, reach.times(ways))
                });
                ways = longer.collect();
            }
            total += ways.len();
            let take = |(shown, mut next, ways): (Counts, State, _)| {
                let mut counts = SmallVec::<[u64; 8]>::new();
                for (stage, memory) in self.stages.iter().zip(&mut next[sources.len()..]) {
                    counts.push(match stage {
                        Stage::Source(source) => shown[*source],
                        Stage::Step(step, of) => step.survivors(&value, counts[*of]),
                        Stage::Pair(pairing, own, other) => {
                            pairing.survivors(memory, counts[*own], counts[*other])
                        }
                        Stage::Window { of, skipped, taken } => {
                            through_window(memory, counts[*of], *skipped, *taken)
                        }
                    });
                }
                Move {
                    counts: self.outputs.iter().map(|&output| counts[output]).collect(),
                    next: self.states.intern(&next),
                    ways,
                }
            };
            moves.push(ways.into_iter().map(take).collect());
        }
        self.step += 1;
        Ok(Some(Layer { face, moves, denominator }))
    }
}

/// How many of the next `count` elements lie in the window. `seen` counts no further than matters.
fn through_window(seen: &mut i64, count: u64, skipped: u64, taken: u64) -> u64 {
    let before = *seen as u64;
    let end = skipped.saturating_add(taken);
    *seen = (before + count).min(if taken == u64::MAX { skipped } else { end }) as i64;
    (before + count).min(end).saturating_sub(before.max(skipped))
}
