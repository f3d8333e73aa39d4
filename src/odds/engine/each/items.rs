//! What a `for` goes through, one step at a time.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Cells;
use crate::error::Result;
use crate::odds::atom::Atom;
use crate::odds::engine::Engine;
use crate::odds::fold::{FINISHED, Moves};
use crate::odds::interner::Interner;
use crate::odds::meter::Meter;
use crate::odds::plan::For;
use crate::odds::pool::{Dealing, Shape};
use crate::odds::weight::{Semiring, Weight};

/// The items that are still to come. Where that is in doubt, each possibility is a numbered state.
pub(super) enum Items<W: Weight> {
    /// Rolled lists: what is bound in each pass.
    Known(std::vec::IntoIter<Cells>),
    /// For each state, the rest of an unrolled pool, which is taken one element after another.
    Elements(Vec<Shape<W>>),
    /// Unrolled pools, which are taken one face after another.
    Faces(Box<Faces<W>>),
}

pub(super) struct Faces<W: Weight> {
    dealing: Dealing<W>,
    moves: Moves<W::Count>,
    /// Whether the body runs once for each element of a face, and not once with their counts.
    is_by_element: bool,
}

/// The values of the loop's variables, and how many passes are made with those.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Binding {
    pub(super) values: Cells,
    pub(super) passes: usize,
}

/// One way that a step may go.
pub(super) struct Branch<W> {
    pub(super) binding: usize,
    pub(super) next: usize,
    pub(super) chance: W,
}

/// All the ways that one step may go.
pub(super) struct Branches<W> {
    pub(super) bindings: Vec<Binding>,
    numbers: FxHashMap<Binding, usize>,
    all: Vec<Branch<W>>,
    /// Where the ways from each state start, and where the last state's end.
    starts: Vec<usize>,
}

impl<W> Branches<W> {
    fn new() -> Self {
        Self { bindings: Vec::new(), numbers: FxHashMap::default(), all: Vec::new(), starts: vec![0] }
    }

    fn add(&mut self, binding: Binding, next: usize, chance: W) {
        let binding = *self.numbers.entry(binding).or_insert_with_key(|binding| {
            self.bindings.push(binding.clone());
            self.bindings.len() - 1
        });
        self.all.push(Branch { binding, next, chance });
    }

    fn end_state(&mut self) {
        self.starts.push(self.all.len());
    }

    pub(super) fn from(&self, state: usize) -> &[Branch<W>] {
        &self.all[self.starts[state]..self.starts[state + 1]]
    }

    /// Every state that it leads to has a lower number than this.
    pub(super) fn next_states(&self) -> usize {
        self.all.iter().map(|branch| branch.next + 1).max().unwrap_or(0)
    }
}

/// Items, and the states that they may start in.
pub(super) type ItemsAtStart<W> = (Items<W>, Vec<(usize, W)>);

impl<W: Weight> Items<W> {
    pub(super) fn known(passes: Vec<Cells>) -> ItemsAtStart<W> {
        (Self::Known(passes.into_iter()), vec![(0, W::one())])
    }

    pub(super) fn faces(mut dealing: Dealing<W>, is_by_element: bool) -> ItemsAtStart<W> {
        let starts = std::mem::take(&mut dealing.starts);
        (Self::Faces(Box::new(Faces { moves: Moves::of(&dealing.dealer), dealing, is_by_element })), starts)
    }

    /// About how many steps are still to come.
    pub(super) fn steps_left(&self) -> usize {
        match self {
            Self::Known(passes) => passes.len(),
            Self::Elements(shapes) => shapes.iter().map(Shape::most).max().unwrap_or(0) as usize,
            Self::Faces(faces) => faces.dealing.dealer.faces() - faces.dealing.dealer.faces_dealt(),
        }
    }

    /// Whether these are cards that come one by one. A deck has ever fewer states as it runs out.
    pub(super) fn runs_out(&self) -> bool {
        matches!(self, Self::Elements(shapes) if !shapes.iter().all(Shape::is_plain))
    }

    /// The factor from a state's weight to its chance. Weights count only the dice that are dealt so far, and this counts the rest.
    pub(super) fn ways_on(&mut self, state: usize, meter: &mut Meter<'_>) -> Result<W> {
        let Self::Faces(faces) = self else { return Ok(W::one()) };
        Ok(W::from_count(faces.dealing.dealer.ways_on(state, meter)?, &W::Count::one()))
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    /// What each pass binds, for lists that are already rolled.
    pub(super) fn known_passes(&mut self, lists: &[Atom], details: &For) -> Result<Vec<Cells>> {
        let mut elements = Vec::new();
        for (index, &list) in lists.iter().enumerate() {
            elements.extend(self.atoms.elements(list)?.iter().map(|element| (element.value, index)));
        }
        self.meter.spend(elements.len() as u64)?;
        let Some(first) = details.faces_from else {
            return Ok(elements.iter().map(|&(value, _)| Cells::from_elem(value, 1)).collect());
        };
        elements.sort_by(|a, b| self.atoms.rank_from(first, a.0, b.0));
        let mut passes = Vec::new();
        for equal in elements.chunk_by(|a, b| self.atoms.rank(a.0, b.0).is_eq()) {
            let count = |list| Atom::whole(equal.iter().filter(|&&(_, own)| own == list).count() as i64);
            let counts = Cells::from_iter((0..lists.len()).map(count));
            let faces = &equal[..if details.repeats_faces { equal.len() } else { 1 }];
            passes.extend(faces.iter().map(|&(face, _)| [face].iter().chain(&counts).copied().collect()));
        }
        Ok(passes)
    }

    /// Takes the next step, if there is one.
    pub(super) fn next_branches(&mut self, items: &mut Items<W>) -> Result<Option<Branches<W>>> {
        let mut branches = Branches::new();
        match items {
            Items::Known(passes) => {
                let Some(values) = passes.next() else { return Ok(None) };
                branches.add(Binding { values, passes: 1 }, 0, W::one());
                branches.end_state();
            }
            Items::Elements(shapes) if shapes.iter().all(|shape| shape.most() == 0) => return Ok(None),
            Items::Elements(shapes) => {
                let mut numbers = Interner::new(1);
                for shape in std::mem::take(shapes) {
                    for (first, chance, rest) in shape.without_first() {
                        let next = numbers.intern(&[self.lazy_pool(rest.clone())?]);
                        shapes.extend((next == shapes.len()).then_some(rest));
                        let values = SmallVec::from_slice(first.as_slice());
                        branches.add(Binding { passes: values.len(), values }, next, chance);
                    }
                    branches.end_state();
                }
            }
            Items::Faces(faces) => {
                let Faces { dealing, moves, is_by_element } = &mut **faces;
                if !dealing.dealer.deal(moves, &mut self.meter)? {
                    return Ok(None);
                }
                let binding = |counts: &[i64]| {
                    let mut values = Cells::from_elem(dealing.faces[moves.face], 1);
                    values.extend(counts.iter().map(|&count| Atom::whole(count)));
                    let is_shown = counts.iter().any(|&count| count > 0);
                    Binding {
                        values,
                        passes: if *is_by_element { counts[0] as usize } else { is_shown.into() },
                    }
                };
                branches.bindings.extend((0..moves.shown.len()).map(|shown| binding(moves.shown.get(shown))));
                branches.bindings.push(Binding::default());
                for state in 0..moves.states() {
                    if state == FINISHED {
                        branches.all.push(Branch {
                            binding: moves.shown.len(),
                            next: FINISHED,
                            chance: W::one(),
                        });
                    }
                    branches.all.extend(moves.from(state).iter().map(|it| Branch {
                        binding: it.shown,
                        next: it.next,
                        chance: W::from_count(it.ways.clone(), &W::Count::one()),
                    }));
                    branches.end_state();
                }
            }
        }
        Ok(Some(branches))
    }
}
