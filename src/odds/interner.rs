//! Numbering rows of words, so that equal ones get the same number.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

/// Up to this many rows, a linear search is quicker than hashing, and there is no index.
const FEW: usize = 8;
const EMPTY: u32 = u32::MAX;
/// With fewer rows than this, the cells and the index grow fourfold, and with more twofold.
const MANY: usize = 4096;

/// Numbers slices of one width, in the order met.
#[derive(Clone, Debug)]
pub(super) struct Interner<T> {
    width: usize,
    len: usize,
    cells: Vec<T>,
    /// Rows' numbers by their hashes, with linear probing. Its length is a power of two, and at most half is in use.
    /// The bits that a number leaves free hold those of its hash, which spares reading rows that differ.
    index: Vec<u32>,
}

/// Where a new row goes in the index, and the high bits of its hash.
struct Vacancy {
    slot: u32,
    tag: u32,
}

impl<T: Copy + Eq + Hash> Interner<T> {
    pub(super) fn new(width: usize) -> Self {
        Self { width, len: 0, cells: Vec::new(), index: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn get(&self, number: usize) -> &[T] {
        &self.cells[number * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn find(&self, row: &[T]) -> Option<usize> {
        self.search(row).ok()
    }

    /// The row's number, which is the old `len` if it is new.
    #[inline]
    pub(super) fn intern(&mut self, row: &[T]) -> usize {
        self.search(row).unwrap_or_else(|vacancy| self.append(row, vacancy))
    }

    /// The row's number, or else its slot in the index.
    ///
    /// Much of the time of the odds is spent here. A width that the compiler knows spares it the inner loops.
    fn search(&self, row: &[T]) -> Result<usize, Vacancy> {
        match *row {
            [a] => self.probe(&[a]),
            [a, b] => self.probe(&[a, b]),
            [a, b, c] => self.probe(&[a, b, c]),
            [a, b, c, d] => self.probe(&[a, b, c, d]),
            [a, b, c, d, e] => self.probe(&[a, b, c, d, e]),
            [a, b, c, d, e, f] => self.probe(&[a, b, c, d, e, f]),
            [a, b, c, d, e, f, g] => self.probe(&[a, b, c, d, e, f, g]),
            _ => self.probe(row),
        }
    }

    #[inline(always)]
    fn probe(&self, row: &[T]) -> Result<usize, Vacancy> {
        let is_it = |number: usize| {
            self.cells[number * row.len()..][..row.len()].iter().zip(row).all(|(a, b)| a == b)
        };
        if self.index.is_empty() {
            return (0..self.len).find(|&number| is_it(number)).ok_or(Vacancy { slot: 0, tag: 0 });
        }
        let (hash, low_bits) = (hash(row), self.index.len() as u32 - 1);
        let mut slot = hash;
        loop {
            slot &= low_bits;
            match self.index[slot as usize] {
                EMPTY => return Err(Vacancy { slot, tag: hash & !low_bits }),
                entry if (entry ^ hash) <= low_bits && is_it((entry & low_bits) as usize) => {
                    return Ok((entry & low_bits) as usize);
                }
                _ => slot += 1,
            }
        }
    }

    fn append(&mut self, row: &[T], Vacancy { slot, tag }: Vacancy) -> usize {
        debug_assert_eq!(row.len(), self.width);
        if self.cells.len() == self.cells.capacity() && self.len < MANY {
            self.cells.reserve((3 * self.len).max(4) * self.width);
        }
        self.cells.extend_from_slice(row);
        self.len += 1;
        if 2 * self.len <= self.index.len() {
            self.index[slot as usize] = tag | (self.len as u32 - 1);
        } else if self.len > FEW {
            self.make_index(self.len * if self.len < MANY { 4 } else { 2 });
        }
        self.len - 1
    }

    /// Makes room for so many rows in all, which spares growing by stages.
    pub(super) fn reserve(&mut self, rows: usize) {
        if rows > FEW && 2 * rows > self.index.len() {
            self.cells.reserve(rows * self.width);
            self.make_index(2 * rows);
        }
    }

    fn make_index(&mut self, least_slots: usize) {
        let slots = least_slots.next_power_of_two();
        self.index.clear();
        self.index.resize(slots, EMPTY);
        for (number, row) in (0..).zip(self.cells.chunks_exact(self.width)) {
            let (hash, low_bits) = (hash(row), slots as u32 - 1);
            let mut slot = hash & low_bits;
            while self.index[slot as usize] != EMPTY {
                slot = (slot + 1) & low_bits;
            }
            self.index[slot as usize] = hash & !low_bits | number;
        }
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.cells.clear();
        self.index.clear();
    }

    /// The memory that one more row takes, with room for growth.
    pub(super) fn bytes_per_row(&self) -> usize {
        self.width * size_of::<T>() * 3 / 2 + 16
    }

    pub(super) fn bytes(&self) -> usize {
        self.len * self.bytes_per_row()
    }

    pub(super) fn into_cells(self) -> Vec<T> {
        self.cells
    }
}

/// Numbers pairs of small numbers in the order met, by a table where that is small enough and otherwise by hashing.
pub(super) struct Pairs {
    /// Every second number is less than this.
    width: usize,
    table: Vec<u32>,
    others: FxHashMap<usize, u32>,
    pub(super) pairs: Vec<(u32, u32)>,
}

impl Pairs {
    /// A table may have this many places, and some more for each pair.
    const FREE_PLACES: usize = 1 << 18;
    const PLACES_PER_PAIR: usize = 4;

    pub(super) fn new(width: usize) -> Self {
        Self { width, table: Vec::new(), others: FxHashMap::default(), pairs: Vec::new() }
    }

    /// Forgets all pairs, and keeps the memory.
    pub(super) fn reset(&mut self, width: usize) {
        for (first, second) in self.pairs.drain(..) {
            if let Some(number) = self.table.get_mut(first as usize * self.width + second as usize) {
                *number = EMPTY;
            }
        }
        self.others.clear();
        self.width = width;
    }

    #[inline]
    pub(super) fn intern(&mut self, first: usize, second: usize) -> usize {
        let place = first * self.width + second;
        let number = match self.table.get_mut(place) {
            Some(number) => number,
            None => Self::beyond_table(&mut self.table, &mut self.others, self.pairs.len(), place),
        };
        if *number == EMPTY {
            *number = self.pairs.len() as u32;
            self.pairs.push((first as u32, second as u32));
        }
        *number as usize
    }

    /// Where the number for a place goes: in a longer table, if there are `pairs` enough for that.
    #[inline(never)]
    fn beyond_table<'a>(
        table: &'a mut Vec<u32>,
        others: &'a mut FxHashMap<usize, u32>,
        pairs: usize,
        place: usize,
    ) -> &'a mut u32 {
        if place >= Self::FREE_PLACES + Self::PLACES_PER_PAIR * pairs {
            return others.entry(place).or_insert(EMPTY);
        }
        table.resize((place + 1).next_power_of_two().max(64), EMPTY);
        others.retain(|&place, number| table.get_mut(place).map(|cell| *cell = *number).is_none());
        &mut table[place]
    }
}

#[inline(always)]
fn hash<T: Hash>(row: &[T]) -> u32 {
    let mut hasher = FxHasher::default();
    row.iter().for_each(|cell| cell.hash(&mut hasher));
    // Rows are often points of a grid, which one multiplication alone would hash into runs.
    let hash = hasher.finish();
    ((hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
