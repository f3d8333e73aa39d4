//! Each kind of reading as a small state that sees a pool's faces in order.

use std::ops::Range;

use super::shape::{Draw, Shape};
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Atoms, Element, Kind};
use crate::odds::interner::Interner;
use crate::odds::meter::{Meter, too_many_outcomes};
use crate::odds::query::{Gauge, Query, Step};
use crate::odds::spread;
use crate::odds::weight::{Count, Weight};
use crate::value::{End, List, Measure, Number, Selection, Value};

/// Faces as whole multiples of one unit, so that fractions and round numbers add as densely as any.
pub(super) struct Scale {
    unit: Number,
    pub(super) scores: Vec<i64>,
}

impl Scale {
    /// What each face adds to an additive gauge. `None` for text and for huge numbers.
    pub(super) fn of(gauge: &Gauge, faces: &[Atom], atoms: &Atoms) -> Option<Self> {
        if *gauge != Gauge::Measure(Measure::Sum) {
            let scores =
                faces.iter().map(|&face| gauge.score(&atoms.element(face))).collect::<Option<_>>()?;
            return Some(Self { unit: Number::ONE, scores });
        }
        let numbers = || faces.iter().map(|&face| atoms.element(face).scalar_number());
        let (mut above, mut below) = (0u64, 1u64);
        for number in numbers() {
            let (numerator, denominator) = (number?.numerator().unsigned_abs(), number?.denominator() as u64);
            above = gcd(above, numerator);
            below = if denominator == 1 {
                below
            } else {
                below.checked_mul(denominator / gcd(below, denominator))?
            };
        }
        let unit = Number::fraction(above.max(1).into(), below.into()).ok()?;
        let score = |number: Option<Number>| {
            let multiple = if unit == Number::ONE { number? } else { number?.over(unit).ok()? };
            multiple.to_integer().filter(|score| score.unsigned_abs() <= Atom::SMALL as u64)
        };
        Some(Self { unit, scores: numbers().map(score).collect::<Option<_>>()? })
    }

    pub(super) fn is_plain(&self) -> bool {
        self.unit == Number::ONE
    }

    pub(super) fn total(&self, score: i64, atoms: &mut Atoms) -> Atom {
        atoms.defer(self.unit.times(score.into()).map(Value::Number))
    }

    /// Whether the sums of `dice` such scores leave few enough gaps to be kept in a dense row.
    pub(super) fn suits_a_row(scores: &[i64], dice: u64) -> bool {
        let span = spread::range(scores) as f64 * dice as f64;
        spread::is_dense(scores) || multisets(scores.len(), dice) >= span && span > 0.0
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if a == 1 || b == 0 { a } else { gcd(b, a % b) }
}

/// How many ways `dice` dice can show `faces` faces, order aside.
fn multisets(faces: usize, dice: u64) -> f64 {
    let (few, many) = (dice.min(faces.saturating_sub(1) as u64), dice.max(faces.saturating_sub(1) as u64));
    (1..=few.min(64)).map(|step| (many + step) as f64 / step as f64).product()
}

/// The faces of all the dice of a shape, ascending.
pub(super) struct Deck<C> {
    pub(super) faces: Vec<Atom>,
    /// For each group: the count of each face, and their denominator.
    pub(super) counts: Vec<(Vec<C>, C)>,
}

impl<C: Count> Deck<C> {
    /// Neighbouring faces that none of `queries` can tell apart become one, unless the dice must differ.
    pub(super) fn of<W: Weight<Count = C>>(
        shape: &Shape<W>,
        queries: &[&Query],
        atoms: &Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<Self> {
        let mut entries = Vec::new();
        let mut counts = Vec::new();
        for (index, group) in shape.groups.iter().enumerate() {
            let (own, denominator) = W::to_counts(&group.die.weights);
            entries.extend(group.die.values().zip(own).map(|((face, _), count)| (face, index, count)));
            counts.push((Vec::new(), denominator));
        }
        meter.spend(entries.len() as u64)?;
        entries.sort_by(|a, b| atoms.rank(a.0, b.0).then(a.0.inline().cmp(&b.0.inline())));
        let is_alike = |a: Atom, b: Atom| {
            let scores_alike = |query: &&Query| {
                let score = query.gauge.score(&atoms.element(a));
                score.is_some() && score == query.gauge.score(&atoms.element(b))
            };
            a == b
                || shape.draw == Draw::Independent && !queries.is_empty() && queries.iter().all(scores_alike)
        };
        let mut faces: Vec<Atom> = Vec::new();
        for (face, group, count) in entries {
            if !faces.last().is_some_and(|&last| is_alike(last, face)) {
                faces.push(face);
                meter.fits(faces.len() * counts.len() * size_of::<C>())?;
                counts.iter_mut().for_each(|(counts, _)| counts.push(C::zero()));
            }
            counts[group].0[faces.len() - 1].add(&count);
        }
        Ok(Self { faces, counts })
    }
}

enum Track {
    Size,
    Sum(Scale),
    /// Sums the place in the deck of the one element that it sees.
    Extreme(End),
    Matches,
    /// The faces as numbers.
    Straight(Vec<i64>),
    /// Remembers everything, as a chain of an earlier link, a face and a count.
    List(Interner<i64>, Option<Kind>),
}

/// The state of an extreme that has nothing to pick from.
const NO_ELEMENT: i64 = -1;

pub(super) struct Reader {
    steps: Vec<Step>,
    track: Track,
}

impl Reader {
    /// `None` if the faces do not suit the query.
    pub(super) fn of<W: Weight>(
        query: &Query,
        shape: &Shape<W>,
        deck: &Deck<W::Count>,
        atoms: &Atoms,
    ) -> Option<Self> {
        let mut steps = [&*shape.steps, &query.steps].concat();
        let track = match query.gauge {
            Gauge::Measure(Measure::Size) => Track::Size,
            Gauge::Measure(Measure::Sum) | Gauge::Tally { .. } => {
                Track::Sum(Scale::of(&query.gauge, &deck.faces, atoms)?)
            }
            Gauge::Measure(Measure::Extreme(end)) => {
                steps.push(Step::Select(Selection::Keep(end), 1));
                Track::Extreme(end)
            }
            Gauge::Measure(Measure::Matches) => deck
                .faces
                .windows(2)
                .all(|pair| atoms.rank(pair[0], pair[1]).is_ne())
                .then_some(Track::Matches)?,
            Gauge::Measure(Measure::Straight) => {
                Track::Straight(deck.faces.iter().map(|face| face.small()).collect::<Option<_>>()?)
            }
        };
        Some(Self { steps, track })
    }

    /// For a shape whose dice are all of one kind.
    pub(super) fn of_list<W: Weight>(shape: &Shape<W>, deck: &Deck<W::Count>) -> Result<Self> {
        let kind = shape.groups.first().and_then(|group| group.kind);
        let reader = Self { steps: shape.steps.clone(), track: Track::List(Interner::new(3), kind) };
        let kept = reader.window(shape.most(), End::Lowest);
        let taken = if shape.draw == Draw::Distinct { shape.most().saturating_sub(1) } else { 0 };
        let lists = multisets(deck.faces.len() - taken as usize, kept.end - kept.start);
        if shape.groups.len() == 1 && lists > limits::OUTCOMES as f64 {
            return Err(too_many_outcomes());
        }
        Ok(reader)
    }

    /// The places that it sees in a list of `size`, counted from the end `from`.
    #[inline]
    pub(super) fn window(&self, size: u64, from: End) -> Range<u64> {
        let mut window = 0..size;
        for step in &self.steps {
            if let Step::Select(selection, count) = *step {
                match selection.dropped(count, window.end - window.start) {
                    (end, dropped) if end == from => window.start += dropped,
                    (_, dropped) => window.end -= dropped,
                }
            }
        }
        window
    }

    pub(super) fn sees_faces(&self) -> bool {
        !matches!(self.track, Track::Size)
    }

    /// Where each reader's words lie in a state, after the first `end`.
    pub(super) fn layout(readers: &[Self], mut end: usize) -> Vec<Range<usize>> {
        let words = |reader: &Self| {
            let start = end;
            end += match reader.track {
                Track::Matches => 2,
                Track::Straight(_) => 3,
                _ => 1,
            };
            start..end
        };
        readers.iter().map(words).collect()
    }

    /// What one die showing the face at `place` adds, if adding is all that this does.
    #[inline]
    pub(super) fn score(&self, place: usize) -> Option<i64> {
        match &self.track {
            Track::Sum(scale) => Some(scale.scores[place]),
            Track::Extreme(_) => Some(place as i64),
            _ => None,
        }
    }

    /// Whether it only adds, and its sums are dense.
    pub(super) fn suits_a_row(&self, size: u64) -> bool {
        let window = self.window(size, End::Lowest);
        match &self.track {
            Track::Sum(scale) => Scale::suits_a_row(&scale.scores, window.end - window.start),
            track => matches!(track, Track::Extreme(_)),
        }
    }

    pub(super) fn start(&self, state: &mut [i64], size: u64) {
        let window = self.window(size, End::Lowest);
        match self.track {
            Track::Size => state[0] = (window.end - window.start) as i64,
            Track::Extreme(_) if window.is_empty() => state[0] = NO_ELEMENT,
            _ => {}
        }
    }

    /// Sees `dice` more dice, at least one, that show the face at `place`.
    #[inline]
    pub(super) fn see(&mut self, state: &mut [i64], place: usize, dice: i64) {
        match (&mut self.track, state) {
            (Track::Matches, [best, current]) => {
                *current += dice;
                *best = (*best).max(*current);
            }
            (Track::Straight(_), [best, run, is_seen @ 0]) => {
                (*run, *is_seen) = (*run + 1, 1);
                *best = (*best).max(*run);
            }
            (Track::List(links, _), [link]) => *link = 1 + links.intern(&[*link, place as i64, dice]) as i64,
            (_, state) => state[0] += self.score(place).unwrap_or(0) * dice,
        }
    }

    /// Moves on from the face at `place` to the one at `next`.
    #[inline]
    pub(super) fn leave(&self, state: &mut [i64], place: usize, next: usize) {
        match (&self.track, state) {
            (Track::Matches, [_, current]) => *current = 0,
            (Track::Straight(numbers), [_, run, is_seen]) => {
                if *is_seen == 0 || numbers[place].abs_diff(numbers[next]) != 1 {
                    *run = 0;
                }
                *is_seen = 0;
            }
            _ => {}
        }
    }

    /// The answer, from the first word of its state.
    pub(super) fn answer(&self, word: i64, faces: &[Atom], atoms: &mut Atoms) -> Atom {
        match &self.track {
            Track::Sum(scale) if !scale.is_plain() => scale.total(word, atoms),
            Track::Extreme(end) => {
                let picked = usize::try_from(word).map(|place| atoms.element(faces[place]).into_list());
                atoms.defer(Measure::Extreme(*end).of(&picked.unwrap_or_else(|_| List::default())))
            }
            Track::List(links, kind) => {
                let (mut elements, mut link) = (Vec::new(), word);
                while let Some(&[earlier, place, dice]) = (link > 0).then(|| links.get(link as usize - 1)) {
                    elements.extend((0..dice).map(|_| Element { value: faces[place as usize], kind: *kind }));
                    link = earlier;
                }
                atoms.list(elements)
            }
            _ => Atom::whole(word),
        }
    }
}
