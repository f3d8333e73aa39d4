//! Reads a pool of fair dice that all differ, by deciding for each face in turn whether one shows it.

use smallvec::SmallVec;

use super::reader::Reader;
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::meter::Meter;
use crate::odds::table::{Collector, Table};
use crate::odds::weight::Weight;
use crate::value::End;

/// The table of the readers' answers for `size` of the ascending `faces`, reached with `weight`.
pub(super) fn draw<W: Weight>(
    size: u64,
    faces: &[Atom],
    weight: &W,
    mut readers: Vec<Reader>,
    atoms: &mut Atoms,
    meter: &mut Meter<'_>,
) -> Result<Table<W>> {
    // A state is the number of faces taken, then each reader's words.
    let words = Reader::layout(&readers, 1);
    let windows: Vec<_> = readers.iter().map(|reader| reader.window(size, End::Lowest)).collect();
    let mut state = vec![0; words.last().map_or(1, |words| words.end)];
    readers.iter().zip(&words).for_each(|(reader, words)| reader.start(&mut state[words.clone()], size));
    let mut states = Collector::new(state.len());
    states.add(&state, weight.clone(), meter)?;

    for place in 0..faces.len() {
        let (mut next, faces_left) = (Collector::new(state.len()), (faces.len() - place) as u64);
        for (before, weight) in states.rows() {
            let taken = before[0] as u64;
            let ways = [(false, faces_left - (size - taken)), (true, size - taken)];
            for (is_taken, ways) in ways.into_iter().filter(|&(_, ways)| ways > 0) {
                state.copy_from_slice(before);
                state[0] += i64::from(is_taken);
                for ((reader, words), window) in readers.iter_mut().zip(&words).zip(&windows) {
                    if is_taken && window.contains(&taken) {
                        reader.see(&mut state[words.clone()], place, 1);
                    }
                    if place + 1 < faces.len() {
                        reader.leave(&mut state[words.clone()], place, place + 1);
                    }
                }
                next.add(&state, weight.times(&W::ratio(ways, faces_left)), meter)?;
            }
        }
        states = next;
    }

    let mut answers = Collector::new(readers.len());
    for (state, weight) in states.rows() {
        let each = readers.iter().zip(&words);
        let row: SmallVec<[_; 4]> =
            each.map(|(reader, words)| reader.answer(state[words.start], faces, atoms)).collect();
        answers.add(&row, weight.clone(), meter)?;
    }
    Ok(answers.finish_part())
}
