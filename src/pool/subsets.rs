//! The different choices of a list's elements.

use std::cmp::Ordering;

use crate::error::{Code, Error, Result, with_commas};
use crate::limits;
use crate::value::List;

/// Sixteen different elements have just so many.
const MOST_SUBSETS: usize = 1 << 16;

/// Each different choice of elements, in ascending order. Those with fewer elements come first, and among
/// those of one size the ones with lower elements. The order of the list itself therefore changes nothing.
pub(crate) fn subsets(list: &List) -> Result<Vec<List>> {
    Ok(subsets_by(list.items(), &|a, b| a.value.rank(&b.value))?.map(List::new).collect())
}

/// [`subsets`], for any form of element.
pub(crate) fn subsets_by<T: Clone + PartialEq>(
    elements: &[T],
    rank: &dyn Fn(&T, &T) -> Ordering,
) -> Result<impl Iterator<Item = Vec<T>> + use<T>> {
    let (mut copies, mut count) = (Vec::<(&T, usize)>::new(), 1);
    for element in elements {
        match copies.iter_mut().find(|(known, _)| *known == element) {
            Some((_, copies)) => (count, *copies) = (count / (*copies + 1) * (*copies + 2), *copies + 1),
            None => {
                count *= 2;
                copies.push((element, 1));
            }
        }
        if count > MOST_SUBSETS || count * elements.len() > 2 * limits::DICE as usize {
            return Err(too_many_subsets());
        }
    }
    copies.sort_by(|a, b| rank(a.0, b.0));
    // The elements in order, each with the place of the next that differs from it.
    let mut sorted = Vec::with_capacity(elements.len());
    for (element, copies) in copies {
        sorted.extend(std::iter::repeat_n((element.clone(), sorted.len() + copies), copies));
    }
    let mut places = Vec::<usize>::new();
    Ok((0..count).map(move |_| {
        let (subset, size) = (places.iter().map(|&place| sorted[place].0.clone()).collect(), places.len());
        // The last element that has room moves on, and those after it follow. If none has, the subsets grow.
        let moves = (0..size).map(|index| (index, sorted[places[index]].1));
        let moved = moves.rev().find(|&(index, next)| next + size - index <= sorted.len());
        let (index, next) = moved.unwrap_or((0, 0));
        places.truncate(index);
        places.extend((next..).take(size - index + usize::from(moved.is_none())));
        subset
    }))
}

fn too_many_subsets() -> Error {
    let (subsets, elements) = (with_commas(MOST_SUBSETS as u64), with_commas(limits::DICE));
    Error::new(
        Code::Limit,
        format!("this list has more than {subsets} subsets, or {elements} elements in them"),
    )
    .with_help("choose among fewer elements, or choose how many to take: `best n in 0..size $list`")
}
