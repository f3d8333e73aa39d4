//! Gives faces that play the same part new labels, so that states which differ only in those labels become one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Atom, Atoms, Element, Object};
use crate::odds::query::{Demand, QueryId, Reader};

/// Faces that a program only ever compares with each other.
#[derive(Debug)]
pub(in crate::odds) struct Peers {
    /// The faces. For cards there is a second row, with the one field that is read of each.
    rows: Vec<Vec<Atom>>,
    /// The row of each, and its number within that.
    places: FxHashMap<Atom, (usize, usize)>,
}

impl Peers {
    /// `None` if a value comes twice.
    pub(in crate::odds) fn new(rows: Vec<Vec<Atom>>) -> Option<Self> {
        let mut places = FxHashMap::default();
        for (row, faces) in rows.iter().enumerate() {
            for (number, &face) in faces.iter().enumerate() {
                if places.insert(face, (row, number)).is_some() {
                    return None;
                }
            }
        }
        Some(Self { rows, places })
    }

    pub(in crate::odds) fn contains(&self, value: Atom) -> bool {
        self.places.contains_key(&value)
    }

    /// Whether a list has as many of one face as of another.
    pub(in crate::odds) fn are_even_in(&self, elements: &[Element]) -> bool {
        let mut copies: Vec<_> = self.rows.iter().map(|faces| vec![0; faces.len()]).collect();
        for &(row, number) in elements.iter().filter_map(|element| self.places.get(&element.value)) {
            copies[row][number] += 1;
        }
        copies.iter().all(|row| row.iter().all(|&own| own == row[0]))
    }
}

/// How a variable holds faces.
#[derive(Clone, Debug)]
pub(in crate::odds) enum Holder {
    /// As its value or its elements, of which this is wanted.
    Faces(Demand),
    /// It is a list with a cell for each face.
    ByFace,
}

impl Holder {
    pub(in crate::odds) fn demand(&self) -> Demand {
        if let Self::Faces(demand) = self { demand.clone() } else { Demand::Ordered }
    }
}

/// The relabelling of some variables, all together.
#[derive(Debug)]
pub(in crate::odds) struct Relabelling {
    pub(in crate::odds) peers: Peers,
    pub(in crate::odds) holders: Vec<Holder>,
}

/// The number of a face, and where it occurs: the number of a value, and the face's position or its cell there.
type Occurrence = (usize, (usize, Atom));

impl Atoms {
    /// The one of `values` at `index`, with the faces numbered by where they occur in them all.
    pub(in crate::odds) fn relabelled(
        &mut self,
        values: &[Atom],
        index: usize,
        needs_order: bool,
        how: &Relabelling,
    ) -> Atom {
        let mut occurrences = self.occurrences(values, how);
        self.unbilled.add_steps(8 + 2 * occurrences.len() as u64);
        occurrences.sort();
        // Faces that occur alike can change places, so the order among those makes no difference.
        let mut faces: Vec<_> = occurrences.chunk_by(|a, b| a.0 == b.0).collect();
        faces.sort_by(|a, b| a.iter().map(|it| it.1).cmp(b.iter().map(|it| it.1)));
        let faces = faces.iter().map(|own| own[0].0);
        if let (Holder::ByFace, Ok(cells)) = (&how.holders[index], self.elements(values[index])) {
            return self.list(faces.map(|face| cells[face]).collect(), true);
        }
        let mut labels = vec![0; occurrences.last().map_or(0, |&(face, _)| face + 1)];
        faces.enumerate().for_each(|(label, face)| labels[face] = label);
        let Peers { rows, places } = &how.peers;
        let relabel = |value| places.get(&value).map_or(value, |&(row, face)| rows[row][labels[face]]);
        self.with_faces(values[index], needs_order, &relabel)
    }

    /// A value that is unset, or an answer that has failed, has no elements and so no faces.
    fn occurrences(&self, values: &[Atom], how: &Relabelling) -> Vec<Occurrence> {
        let (mut found, mut number) = (Vec::new(), 0);
        for (&value, holder) in values.iter().zip(&how.holders) {
            let Holder::Faces(demand) = holder else {
                number += 1;
                found.extend(
                    self.elements(value)
                        .iter()
                        .flat_map(|it| it.iter())
                        .map(|cell| (number, cell.value))
                        .enumerate(),
                );
                continue;
            };
            for elements in self.parts_with_faces(value).into_iter().map(|part| self.elements(part)) {
                number += 1;
                for (position, element) in (0..).zip(elements.iter().flat_map(|it| it.iter())) {
                    let position = Atom::whole(if demand.needs_order() { position } else { 0 });
                    found.extend(
                        how.peers.places.get(&element.value).map(|&(_, face)| (face, (number, position))),
                    );
                }
            }
        }
        found
    }

    /// Whether the answer to a query is made of a list's elements, rather than a count of them.
    pub(in crate::odds) fn shows_faces(&self, query: QueryId) -> bool {
        query == QueryId::SUM || matches!(self.query(query).reader, Reader::Element(_) | Reader::Elements(..))
    }

    fn parts_with_faces(&self, value: Atom) -> SmallVec<[Atom; 2]> {
        let Some(Object::Summary(answers)) = self.object(value) else { return SmallVec::from_elem(value, 1) };
        answers.iter().filter(|(query, _)| self.shows_faces(*query)).map(|&(_, answer)| answer).collect()
    }

    fn with_faces(&mut self, value: Atom, needs_order: bool, relabel: &impl Fn(Atom) -> Atom) -> Atom {
        match self.object(value) {
            Some(Object::List(elements) | Object::Shuffled(elements)) => {
                let elements =
                    elements.iter().map(|it| Element { value: relabel(it.value), ..*it }).collect();
                self.list(elements, needs_order)
            }
            Some(Object::Summary(answers)) => {
                let mut answers = answers.clone();
                for (query, answer) in &mut answers {
                    if self.shows_faces(*query) {
                        *answer = self.with_faces(*answer, false, relabel);
                    }
                }
                self.store(Object::Summary(answers))
            }
            _ => relabel(value),
        }
    }
}
