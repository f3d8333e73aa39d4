//! Lays pools and their changes out for a dealer, as supplies and the lists that come of them.

use std::ops::Range;

use smallvec::SmallVec;

use super::shape::{Part, Shape};
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms};
use crate::odds::engine::Engine;
use crate::odds::fold::{Dealer, Derivation, Length, Start, Supply};
use crate::odds::meter::Meter;
use crate::odds::query::ListChange;
use crate::odds::weight::{Count, Semiring, Weight};
use crate::pool::{Pairing, Step};
use crate::value::{End, Selection, Test, Value};

pub(super) struct Layout<W> {
    first: End,
    /// The chance of getting to these supplies.
    weight: W,
    supplies: Vec<Part<W>>,
    lists: Vec<Derivation>,
    sizes: Vec<Size>,
    /// The lists that are filters, each with its test.
    tests: Vec<(usize, Test)>,
}

/// What is known of the size of a list.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) most: u64,
    /// It always has the most.
    pub(super) is_certain: bool,
    /// It follows from the sizes of the supplies, whatever their faces are.
    is_known_at_start: bool,
}

/// The faces of all the supplies, ascending.
pub(super) struct SortedFaces<C> {
    pub(super) ascending: Vec<Atom>,
    /// For each supply, how often it has each face.
    pub(super) counts: Vec<FaceCounts<C>>,
}

pub(super) enum FaceCounts<C> {
    /// The counts, and their denominator.
    Dice(Vec<C>, C),
    Cards(Vec<u64>),
}

impl<W: Weight> Layout<W> {
    pub(super) fn new(first: End) -> Self {
        let (supplies, lists, sizes, tests) = Default::default();
        Self { first, weight: W::one(), supplies, lists, sizes, tests }
    }

    pub(super) fn size(&self, list: usize) -> Size {
        self.sizes[list]
    }

    fn add(&mut self, list: Derivation, size: Size) -> usize {
        self.lists.push(list);
        self.sizes.push(size);
        self.lists.len() - 1
    }

    fn add_dealt(&mut self, supplies: Range<usize>) -> usize {
        let groups = || self.supplies[supplies.clone()].iter().map(|part| &part.group);
        let size = Size {
            most: groups().map(|group| group.most()).sum(),
            is_certain: groups().all(|group| group.counts.len() == 1),
            is_known_at_start: true,
        };
        self.add(Derivation::Dealt(supplies), size)
    }

    /// Adds a pool's groups, and gives a list for each stretch of its places. What lies in none is left out.
    pub(super) fn add_stretches(
        &mut self,
        shape: &Shape<W>,
        stretches: &[Range<u64>],
    ) -> SmallVec<[usize; 4]> {
        let ends = || stretches.iter().flat_map(|stretch| [stretch.start, stretch.end]);
        let (first, mut has_deck) = (self.supplies.len(), false);
        self.weight = self.weight.times(&shape.weight);
        for mut part in shape.parts(|place| ends().filter(|&end| end > place).min()) {
            has_deck &= part.shares_deck;
            if stretches.iter().any(|stretch| stretch.contains(&part.place)) {
                part.shares_deck = std::mem::replace(&mut has_deck, part.group.deck_size.is_some());
                self.supplies.push(part);
            } else {
                self.weight = self.weight.times(&part.group.reach());
            }
        }
        let list = |stretch: &Range<u64>| {
            let [start, end] = [stretch.start, stretch.end]
                .map(|place| first + self.supplies[first..].partition_point(|part| part.place < place));
            self.add_dealt(start..end)
        };
        stretches.iter().map(list).collect()
    }

    /// The list after `changes`. `None` if one of them cannot be made in this order of dealing.
    pub(super) fn changed(
        &mut self,
        list: usize,
        changes: &[ListChange],
        partners: &[usize],
    ) -> Option<usize> {
        changes.iter().try_fold(list, |list, change| {
            let size = self.sizes[list];
            let fewer = Size { most: size.most, is_certain: false, is_known_at_start: false };
            Some(match change {
                ListChange::Slice(..) => return None,
                ListChange::Step(Step::Sort(_) | Step::Reverse) => list,
                &ListChange::Step(Step::Select(selection, count)) => {
                    let selected = match selection {
                        Selection::Drop(_) if count == 0 => return Some(list),
                        Selection::Keep(end) if end == self.first => {
                            Derivation::Take(list, Length::Of(count))
                        }
                        Selection::Drop(end) if end == self.first => {
                            Derivation::Skip(list, Length::Of(count))
                        }
                        _ if !size.is_known_at_start => return None,
                        Selection::Keep(_) => Derivation::Skip(list, Length::AllBut(count)),
                        Selection::Drop(_) => Derivation::Take(list, Length::AllBut(count)),
                    };
                    self.add(
                        selected,
                        Size { most: size.most - selection.dropped(count, size.most).1, ..size },
                    )
                }
                ListChange::Step(Step::Filter(test)) => {
                    self.tests.push((self.lists.len(), test.clone()));
                    self.add(Derivation::Filter(list, Vec::new()), fewer)
                }
                ListChange::Step(Step::FirstOfEach) => self.add(Derivation::Unique(list), fewer),
                ListChange::Step(Step::Matched) => self.add(Derivation::Matched(list), fewer),
                ListChange::With(pairing, ..) if pairing.starts_at() == Some(self.first.opposite()) => {
                    return None;
                }
                ListChange::With(pairing, partner, changes) => {
                    let other = self.changed(partners[*partner], changes, partners)?;
                    let both = Size {
                        most: size.most + self.sizes[other].most,
                        is_certain: size.is_certain && self.sizes[other].is_certain,
                        is_known_at_start: size.is_known_at_start && self.sizes[other].is_known_at_start,
                    };
                    let size = if *pairing == Pairing::Append { both } else { fewer };
                    self.add(Derivation::Pair(*pairing, list, other), size)
                }
            })
        })
    }

    pub(super) fn needs_whole_faces(&self) -> bool {
        self.lists.iter().any(Derivation::needs_whole_faces)
    }

    /// Neighbouring faces become one if the lists treat them alike, and they `are_alike` to what reads those.
    pub(super) fn faces(
        &self,
        are_alike: impl Fn(&Value, &Value) -> bool,
        atoms: &Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<SortedFaces<W::Count>> {
        let (mut entries, mut counts) = (Vec::new(), Vec::new());
        for (supply, Part { group, .. }) in self.supplies.iter().enumerate() {
            let faces = group.die.values();
            if group.deck_size.is_some() {
                let copies = |share| group.cards(share).unwrap_or(0);
                entries.extend(faces.map(|(face, share)| (face, supply, W::Count::zero(), copies(share))));
                counts.push(FaceCounts::Cards(Vec::new()));
            } else {
                let (own, denominator) = W::to_counts(&group.die.weights);
                entries.extend(faces.zip(own).map(|((face, _), count)| (face, supply, count, 0)));
                counts.push(FaceCounts::Dice(Vec::with_capacity(group.die.len()), denominator));
            }
        }
        meter.spend(entries.len() as u64)?;
        entries.sort_by(|a, b| atoms.rank(a.0, b.0).then(a.0.cmp(&b.0)));
        let may_merge = !self.needs_whole_faces();
        let merge = |a: Atom, b: Atom| {
            let (a, b) = (atoms.element(a), atoms.element(b));
            are_alike(&a, &b) && self.tests.iter().all(|(_, test)| test.passes(&a) == test.passes(&b))
        };
        let mut ascending: Vec<Atom> = Vec::with_capacity(entries.len());
        for (face, supply, count, copies) in entries {
            if !ascending.last().is_some_and(|&last| last == face || may_merge && merge(last, face)) {
                ascending.push(face);
                meter.fits(2 * ascending.len() * counts.len() * size_of::<W::Count>())?;
                for counts in &mut counts {
                    match counts {
                        FaceCounts::Dice(counts, _) => counts.push(W::Count::zero()),
                        FaceCounts::Cards(copies) => copies.push(0),
                    }
                }
            }
            match &mut counts[supply] {
                FaceCounts::Dice(counts, _) => counts[ascending.len() - 1].add(&count),
                FaceCounts::Cards(all) => all[ascending.len() - 1] += copies,
            }
        }
        Ok(SortedFaces { ascending, counts })
    }

    /// Each way that the supplies' sizes may be. A dealer's factors add up to the number of ways in which that
    /// many elements can fall, so each chance is divided by that.
    pub(super) fn starts(
        &self,
        faces: &SortedFaces<W::Count>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Start<W>>> {
        let (mut starts, mut taken) = (vec![(SmallVec::new(), self.weight.clone())], 0);
        for (Part { group, shares_deck, .. }, counts) in self.supplies.iter().zip(&faces.counts) {
            taken = if *shares_deck { taken } else { 0 };
            let shares: Vec<_> = match counts {
                FaceCounts::Dice(counts, denominator) => {
                    meter.fits(
                        denominator.bytes_of_power(group.most()).saturating_mul(group.most() as usize),
                    )?;
                    let total = W::Count::sum(counts);
                    let share =
                        |size| W::from_count(W::Count::before_dealing(&total, size), &denominator.pow(size));
                    group.counts.iter().map(|&(size, _)| share(size)).collect()
                }
                FaceCounts::Cards(copies) => {
                    let hands = W::Count::hands(copies.iter().sum::<u64>() - taken, group.most(), meter)?;
                    let share = |size| W::from_count(W::Count::one(), &hands[size as usize]);
                    group.counts.iter().map(|&(size, _)| share(size)).collect()
                }
            };
            taken += group.most();
            let bytes =
                size_of::<Start<W>>() + 8 * self.supplies.len() + shares.last().map_or(0, W::heap_bytes);
            meter.fits((starts.len() * shares.len()).saturating_mul(4 * bytes))?;
            let mut longer = Vec::with_capacity(starts.len() * shares.len());
            for ((size, chance), share) in group.counts.iter().zip(&shares) {
                let chance = chance.times(share);
                for (sizes, reach) in &starts {
                    meter.spend(4 * chance.cost())?;
                    let mut sizes = SmallVec::from_slice(sizes);
                    sizes.push(*size);
                    longer.push((sizes, reach.times(&chance)));
                }
            }
            starts = longer;
        }
        Ok(starts)
    }

    /// The dealer for `outputs`, and its faces in ascending order. `None` if it needs whole faces and two are equal
    /// without being the same, as `1` and `true` are.
    pub(super) fn dealer(
        mut self,
        SortedFaces { ascending, counts }: SortedFaces<W::Count>,
        outputs: Vec<usize>,
        needs_whole_faces: bool,
        atoms: &Atoms,
    ) -> Option<(Dealer<W::Count>, Vec<Atom>)> {
        if (needs_whole_faces || self.needs_whole_faces())
            && ascending.windows(2).any(|pair| atoms.rank(pair[0], pair[1]).is_eq())
        {
            return None;
        }
        for (list, test) in &self.tests {
            if let Derivation::Filter(_, passes) = &mut self.lists[*list] {
                passes.extend(ascending.iter().map(|&face| test.passes(&atoms.element(face))));
            }
        }
        let supply = |(counts, part): (_, &Part<W>)| match counts {
            FaceCounts::Dice(counts, _) => Supply::dice(counts),
            FaceCounts::Cards(copies) => Supply::cards(copies, part.shares_deck),
        };
        let supplies = counts.into_iter().zip(&self.supplies).map(supply).collect();
        let dealer =
            Dealer::new((self.first, ascending.len()), supplies, self.lists, outputs, needs_whole_faces);
        Some((dealer, ascending))
    }
}

/// A dealer of some lists, for a loop over their faces.
pub(in crate::odds) struct Dealing<W: Weight> {
    pub(in crate::odds) dealer: Dealer<W::Count>,
    pub(in crate::odds) faces: Vec<Atom>,
    /// The states that it may start in.
    pub(in crate::odds) starts: Vec<(usize, W)>,
}

impl<W: Weight> Engine<'_, '_, W> {
    /// Adds some pools, rolled or lazy, and gives the list of each after its changes.
    pub(super) fn lay_out(&mut self, layout: &mut Layout<W>, pools: &[Atom]) -> Result<Option<Vec<usize>>> {
        let mut lists = Vec::new();
        for &pool in pools {
            let shape = self.shape_of(pool)?;
            let whole = layout.add_stretches(&shape, &[Shape::<W>::ALL])[0];
            let partners = self.descend(|engine| engine.lay_out(layout, &shape.partners))?;
            match partners.and_then(|partners| layout.changed(whole, &shape.changes, &partners)) {
                Some(list) => lists.push(list),
                None => return Ok(None),
            }
        }
        Ok(Some(lists))
    }

    /// `None` if the lists cannot be dealt from that end.
    pub(in crate::odds) fn dealing(
        &mut self,
        lists: &[Atom],
        first: End,
        needs_whole_faces: bool,
    ) -> Result<Option<Dealing<W>>> {
        let mut layout = Layout::new(first);
        let Some(outputs) = self.lay_out(&mut layout, lists)? else { return Ok(None) };
        let faces = layout.faces(|_, _| false, &self.atoms, &mut self.meter)?;
        let starts = layout.starts(&faces, &mut self.meter)?;
        Ok(layout.dealer(faces, outputs, needs_whole_faces, &self.atoms).map(|(mut dealer, faces)| {
            let starts = starts.into_iter().map(|(sizes, chance)| (dealer.start(&sizes), chance)).collect();
            Dealing { dealer, faces, starts }
        }))
    }
}
