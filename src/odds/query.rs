//! How much of a value the rest of a program can tell.

use std::ops::Range;
use std::sync::Arc;

use super::atom::Kind;
use crate::pool::{Measure, Pairing, Step, Tally, TallyUse, rules};
use crate::value::{BinaryOp, End, Number, Selection, Value};

/// A list that grows is remembered by at most so many of its last elements.
const LONGEST_TAIL: i64 = 4;

/// One value read from a list: some changes that roll nothing, then a reading of what is left.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub(super) changes: Vec<ListChange>,
    pub(super) reader: Reader,
}

/// A change to a list that rolls nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum ListChange {
    Step(Step),
    /// The elements from one position to another.
    Slice(i64, i64),
    /// A pairing with the pool's partner of this number, after changes of its own.
    With(Pairing, usize, Vec<ListChange>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Reader {
    Measure(Measure),
    Tally(Tally<Value>),
    /// The element at a position.
    Element(i64),
    /// The list itself, sorted from this end, with every element of this kind.
    Elements(Option<Kind>, End),
    /// The sum of several readings of numbers, each times a whole number.
    Combination(Vec<(i64, Query)>),
}

impl ListChange {
    /// Whether it is a keep, a drop or a new order, which leave a stretch of the sorted dice.
    pub(super) fn leaves_a_window(&self) -> bool {
        matches!(self, Self::Step(Step::Select(..) | Step::Sort(_) | Step::Reverse))
    }

    pub(super) fn is_filter(&self) -> bool {
        matches!(self, Self::Step(Step::Filter(_)))
    }

    /// Whether it compares elements by size, which records have not.
    pub(super) fn compares(&self) -> bool {
        match self {
            Self::Step(step) => matches!(step, Step::Select(..) | Step::Sort(_)),
            Self::Slice(..) => false,
            Self::With(pairing, _, changes) => {
                *pairing == Pairing::Beaten || changes.iter().any(Self::compares)
            }
        }
    }

    /// The size of a list of `size` after `changes`, unless that depends on its faces.
    pub(super) fn size_after(changes: &[Self], size: u64) -> Option<u64> {
        changes.iter().try_fold(size, |size, change| match *change {
            Self::Step(Step::Select(selection, count)) => Some(size - selection.dropped(count, size).1),
            Self::Slice(from, to) => rules::slice(from, to, size).ok().map(|kept| kept.end - kept.start),
            ref other => other.leaves_a_window().then_some(size),
        })
    }

    /// The keep and the drop that leave some places of a list which is sorted from `first`.
    pub(super) fn of_sorted_slice(first: End, places: Range<u64>) -> [Self; 2] {
        [Step::Select(Selection::Keep(first), places.end), Step::Select(Selection::Drop(first), places.start)]
            .map(Self::Step)
    }

    /// The end that comes first after all of `changes`, if they leave the list sorted.
    pub(super) fn sorted_from(changes: &[Self]) -> Option<End> {
        changes.iter().fold(None, |first, change| match change {
            Self::Step(Step::Sort(first)) => Some(*first),
            Self::Step(Step::Reverse) => first.map(End::opposite),
            Self::With(Pairing::Append, ..) => None,
            _ => first,
        })
    }
}

impl Query {
    pub(super) fn of(reader: Reader) -> Self {
        Self { changes: Vec::new(), reader }
    }

    /// The position that is read, if the query reads one element and changes nothing first.
    pub(super) fn position(&self) -> Option<i64> {
        match self.reader {
            Reader::Element(position) if self.changes.is_empty() => Some(position),
            _ => None,
        }
    }

    /// The end, if the query reads the greatest or the least element and changes nothing first.
    pub(super) fn extreme(&self) -> Option<End> {
        match self.reader {
            Reader::Measure(Measure::Extreme(end)) if self.changes.is_empty() => Some(end),
            _ => None,
        }
    }

    /// For such an extreme, the operator that takes one more element in.
    pub(super) fn extreme_operator(&self) -> Option<BinaryOp> {
        self.extreme().map(BinaryOp::extreme)
    }

    /// The least position that it reads, if it only reads and adds elements that are counted from the front.
    pub(super) fn least_position(&self) -> Option<u64> {
        match &self.reader {
            Reader::Combination(parts) if self.changes.is_empty() => {
                parts.iter().map(|(_, part)| part.least_position()).min()?
            }
            _ => self.position().filter(|&position| position >= 1).map(|position| position as u64),
        }
    }

    /// The first and the last position that it reads, if it reads only a slice or an element.
    pub(super) fn stretch(&self) -> Option<(i64, i64)> {
        match self.changes.first() {
            Some(&ListChange::Slice(from, to)) => Some((from, to)),
            _ => self.position().map(|position| (position, position)),
        }
    }

    /// The queries that it adds up, or else itself.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match &self.reader {
            Reader::Combination(parts) if self.changes.is_empty() => {
                parts.iter().map(|(_, part)| part).collect()
            }
            _ => vec![self],
        }
    }

    pub(super) fn has_slice(&self) -> bool {
        self.changes.iter().any(|change| matches!(change, ListChange::Slice(..)))
            || matches!(&self.reader, Reader::Combination(parts) if parts.iter().any(|(_, part)| part.has_slice()))
    }

    /// Whether the order of a list matters, from the change at `start` on.
    fn needs_order_from(&self, start: usize) -> bool {
        let changes = &self.changes[start..];
        let reads_order = match &self.reader {
            Reader::Element(_) => true,
            Reader::Combination(parts) => parts.iter().any(|(_, part)| part.needs_order_from(0)),
            Reader::Measure(measure) => measure.reads_order(),
            Reader::Tally(_) | Reader::Elements(..) => false,
        };
        let is_unsorted = |end: usize| ListChange::sorted_from(&changes[..end]).is_none();
        reads_order && is_unsorted(changes.len())
            || (0..changes.len())
                .any(|index| matches!(changes[index], ListChange::Slice(..)) && is_unsorted(index))
    }

    pub(super) fn id(&self, number: u32) -> QueryId {
        QueryId { number, only_counts: self.only_counts(), needs_order: self.needs_order_from(0) }
    }

    fn only_counts(&self) -> bool {
        let counts = matches!(
            self.reader,
            Reader::Measure(Measure::Size) | Reader::Tally(Tally { usage: TallyUse::Count, .. })
        );
        counts && self.changes.iter().all(ListChange::is_filter)
    }

    /// Whether it is a count, or a combination of counts.
    pub(super) fn adds_counts(&self) -> bool {
        match &self.reader {
            Reader::Combination(parts) => {
                self.changes.is_empty() && parts.iter().all(|(_, part)| part.only_counts())
            }
            _ => self.only_counts(),
        }
    }

    /// Whether the answer is the sum of what each element adds by itself.
    pub(super) fn is_by_die(&self) -> bool {
        self.reader.is_additive() && self.changes.iter().all(ListChange::is_filter)
    }

    /// Adds places, counted from the front, between which the order of the elements does not matter to it.
    /// Says whether there are such.
    pub(super) fn add_cuts(&self, cuts: &mut Vec<u64>) -> bool {
        match (&self.reader, self.stretch()) {
            _ if !self.needs_order_from(0) => true,
            (Reader::Combination(parts), _) if self.changes.is_empty() => {
                parts.iter().all(|(_, part)| part.add_cuts(cuts))
            }
            (_, Some((from @ 1.., to @ 0..))) if self.changes.is_empty() || !self.needs_order_from(1) => {
                cuts.extend([from as u64 - 1, to as u64]);
                true
            }
            _ => false,
        }
    }

    /// How many elements it needs from the end of a list, if it reads nothing else and they are few.
    pub(super) fn tail(&self) -> Option<i64> {
        let (from, to) = self.stretch()?;
        [from, to].iter().all(|end| (-LONGEST_TAIL..0).contains(end)).then(|| -from.min(to))
    }

    /// What has to be known of each of several lists, to answer this for them all together. That is its own answer if
    /// answers add up. Otherwise it is the few elements that can matter, such as the highest 3. `None` if all can.
    pub(super) fn of_parts(&self) -> Option<Self> {
        if self.is_by_die() {
            return Some(self.clone());
        }
        let filters = self.changes.iter().take_while(|change| change.is_filter()).count();
        let step = match (self.changes.get(filters), &self.reader) {
            _ if self.needs_order_from(0) => return None,
            (Some(ListChange::Step(step @ (Step::Select(Selection::Keep(_), _) | Step::FirstOfEach))), _) => {
                step.clone()
            }
            (None, &Reader::Measure(Measure::Extreme(end))) => Step::Select(Selection::Keep(end), 1),
            (None, Reader::Measure(Measure::Straight)) => Step::FirstOfEach,
            _ => return None,
        };
        let changes = [&self.changes[..filters], &[ListChange::Step(step)]].concat();
        Some(Self { changes, reader: Reader::Elements(None, End::Lowest) })
    }

    /// What one element adds to the answer, if the answer is such a sum.
    pub(super) fn addend(&self, element: &Value) -> Option<Number> {
        let mut stays = true;
        for change in &self.changes {
            let ListChange::Step(Step::Filter(test)) = change else { return None };
            stays &= test.passes(element);
        }
        if stays { self.reader.addend(element) } else { self.reader.is_additive().then_some(Number::ZERO) }
    }
}

impl Reader {
    pub(super) fn addend(&self, element: &Value) -> Option<Number> {
        match self {
            Self::Measure(Measure::Size) => Some(Number::ONE),
            Self::Measure(Measure::Sum) => element.scalar_number(),
            Self::Tally(tally) => tally.score(element).ok(),
            Self::Combination(parts) => parts.iter().try_fold(Number::ZERO, |sum, (factor, part)| {
                sum.plus(part.addend(element)?.times((*factor).into()).ok()?).ok()
            }),
            _ => None,
        }
    }

    /// Whether the reading of two lists together is the sum of their readings, text aside.
    pub(super) fn is_additive(&self) -> bool {
        match self {
            Self::Combination(parts) => parts.iter().all(|(_, part)| part.is_by_die()),
            _ => matches!(self, Self::Measure(Measure::Sum | Measure::Size) | Self::Tally(_)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct QueryId {
    pub(super) number: u32,
    /// Whether the query only counts the elements that pass tests.
    pub(super) only_counts: bool,
    pub(super) needs_order: bool,
}

impl QueryId {
    pub(super) const SUM: Self = Self { number: 0, only_counts: false, needs_order: false };
    pub(super) const SIZE: Self = Self { number: 1, only_counts: true, needs_order: false };
}

/// What is wanted of a value. Values that differ in nothing wanted are merged.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Demand {
    #[default]
    Nothing,
    /// A list's sum, and any other value as it is.
    Total,
    /// Only a list's answers to these queries, which are sorted. Any other value is wanted as it is.
    Summary(Arc<[QueryId]>),
    /// Every element and its kind, but any value may stand for another that these counts treat alike.
    Classes(Arc<[QueryId]>),
    /// Every element, in any order.
    Unordered,
    Ordered,
}

impl Demand {
    pub(super) fn of(query: QueryId) -> Self {
        Self::Summary(Arc::new([query]))
    }

    pub(super) fn elements(needs_order: bool) -> Self {
        if needs_order { Self::Ordered } else { Self::Unordered }
    }

    /// What is asked of a list, if it is not wanted whole.
    pub(super) fn queries(&self) -> &[QueryId] {
        match self {
            Self::Total => &[QueryId::SUM],
            Self::Summary(queries) | Self::Classes(queries) => queries,
            Self::Nothing | Self::Unordered | Self::Ordered => &[],
        }
    }

    pub(super) fn summary(queries: impl IntoIterator<Item = QueryId>) -> Self {
        let mut queries: Vec<_> = queries.into_iter().collect();
        queries.sort();
        queries.dedup();
        Self::Summary(queries.into())
    }

    /// Whether a list that meets this still has its elements.
    pub(super) fn keeps_elements(&self) -> bool {
        matches!(self, Self::Classes(_) | Self::Unordered | Self::Ordered)
    }

    pub(super) fn needs_order(&self) -> bool {
        *self == Self::Ordered || self.queries().iter().any(|query| query.needs_order)
    }

    /// Whether more than one answer is wanted, so that a pool is better left unrolled.
    pub(super) fn is_rich(&self) -> bool {
        self.keeps_elements() || self.queries().len() > 1
    }

    /// The least that meets this demand and keeps the elements.
    pub(super) fn with_elements(self) -> Self {
        match self {
            Self::Summary(queries) | Self::Classes(queries)
                if queries.iter().all(|query| query.only_counts) =>
            {
                Self::Classes(queries)
            }
            _ => Self::elements(self.needs_order()),
        }
    }

    /// Widens this to meet `other` as well, and says whether that changed it.
    pub(super) fn include(&mut self, other: &Self) -> bool {
        let wider = match (&*self, other) {
            (own, _) if own == other => return false,
            (_, Self::Nothing) => return false,
            (Self::Nothing, _) => other.clone(),
            (Self::Unordered | Self::Ordered, _) | (_, Self::Unordered | Self::Ordered) => {
                Self::elements(self.needs_order() || other.needs_order())
            }
            _ => {
                let both = Self::summary(self.queries().iter().chain(other.queries()).copied());
                if self.keeps_elements() || other.keeps_elements() { both.with_elements() } else { both }
            }
        };
        std::mem::replace(self, wider) != *self
    }
}
