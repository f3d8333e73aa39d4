//! Which die a table is rolled with, and how its rows cover that die.

use std::collections::BTreeSet;

use super::amount;
use super::dice::PlainDice;
use super::faces::{FaceRange, OPEN};
use super::{Numbering, Row, Table};
use crate::name::Name;

pub(super) const USUAL_SIDES: [i64; 7] = [4, 6, 8, 10, 12, 20, 100];

/// Faces on which the same rows apply.
pub(super) struct Stretch {
    pub(super) faces: FaceRange,
    /// The first few of those rows, as indices in written order. Empty for a gap.
    pub(super) rows: Vec<usize>,
}

/// Cuts the numbers from the lowest row to the highest wherever a row starts or ends.
pub(super) fn stretches(rows: &[Row], most_rows: usize) -> Vec<Stretch> {
    let edges = rows.iter().enumerate().flat_map(|(at, row)| [(row.faces.low, at), (row.faces.high + 1, at)]);
    let mut edges = Vec::from_iter(edges);
    edges.sort_unstable();
    let mut open = BTreeSet::new();
    let mut stretches = Vec::new();
    for (&(low, row), &(next, _)) in edges.iter().zip(edges.iter().skip(1)) {
        if !open.remove(&row) {
            open.insert(row);
        }
        if next > low {
            let rows = open.iter().copied().take(most_rows).collect();
            stretches.push(Stretch { faces: FaceRange { low, high: next - 1 }, rows });
        }
    }
    stretches
}

/// From the lowest face of any row to the highest.
pub(super) fn ends(rows: &[Row]) -> FaceRange {
    FaceRange::spanning(rows.iter().map(|row| row.faces)).unwrap_or(FaceRange::one(1))
}

/// The numbers that the roll column spells out: 2 and 12 for `2 or less` and `12+`.
fn written_numbers(rows: &[Row]) -> impl Iterator<Item = i64> {
    rows.iter().flat_map(|row| [row.faces.low, row.faces.high]).filter(|face| face.abs() != OPEN)
}

impl Table {
    /// Gives the table a die that fits its rows, unless it has one.
    pub(super) fn choose_die(&mut self) {
        if self.numbering == Numbering::Order
            && self.die.is_none()
            && let Some(die) = self.mentioned.iter().find(|die| die.fits(self.rows.len()))
        {
            return self.number_by(die.clone());
        }
        // In rows numbered 1, 2, … 9, 0, the last is the 10 of a d10, unless the die has a 0.
        if ends(&self.rows) == (FaceRange { low: 0, high: 9 })
            && self.die.as_ref().is_none_or(|die| die.ends().low > 0)
            && let Some(last) = self.rows.last_mut().filter(|last| last.faces == FaceRange::one(0))
        {
            last.faces = FaceRange::one(10);
        }
        let ends = ends(&self.rows);
        let hinted = self.mentioned.iter().find(|die| die.ends() == ends).or_else(|| {
            let holds_rows =
                |die: &&PlainDice| written_numbers(&self.rows).all(|face| face <= die.ends().high);
            self.mentioned.iter().filter(holds_rows).find(|die| ends.low <= die.ends().low)
        });
        let Some(given) = self.die.clone().or_else(|| hinted.cloned()) else {
            (self.die, self.is_die_inferred) = (inferred(&self.rows), true);
            return;
        };
        // Rows from 00 to 99 read a d100's top face as 0, and rows from 11 to 88 read a d88 as digits.
        let reread = given.sides().and_then(|sides| match ends {
            FaceRange { low: 0, high } if high == sides - 1 => inferred(&self.rows),
            FaceRange { low: 11, high } if high == sides && sides < 100 => as_digits(&self.rows),
            _ => None,
        });
        self.die = reread.or(Some(given));
    }

    /// Each doubt, gap, overlap and empty row, in a sentence that names its faces and its lines.
    pub(super) fn report(&self) -> Vec<String> {
        let (unit, line) = (self.unit, |row: usize| self.rows[row].line);
        let stretches = stretches(&self.rows, 2);
        let totals = self.totals();
        let gap = |faces: FaceRange, place: String| {
            let missed = Vec::from_iter(reached(&totals, faces).map(|faces| faces.to_string()));
            (!missed.is_empty()).then(|| format!("gap: no row for {}, {place}", missed.join(", ")))
        };
        let (Some(first), Some(last)) = (stretches.first(), stretches.last()) else { return Vec::new() };
        let below = FaceRange { low: -OPEN, high: first.faces.low - 1 };
        let mut faults = self.remarks.clone();
        faults.extend(amount::doubt(&self.rows, unit));
        faults.extend(gap(below, format!("before {unit} {}", line(first.rows[0]))));
        for (at, stretch) in stretches.iter().enumerate() {
            faults.extend(match stretch.rows[..] {
                [] => {
                    let (before, after) = (line(stretches[at - 1].rows[0]), line(stretches[at + 1].rows[0]));
                    gap(stretch.faces, format!("between {unit}s {before} and {after}"))
                }
                [winner, loser] => Some(format!(
                    "overlap: {unit}s {0} and {1} both have {2}; {unit} {0} wins",
                    line(winner),
                    line(loser),
                    stretch.faces
                )),
                _ => None,
            });
        }
        let above = FaceRange { low: last.faces.high + 1, high: OPEN };
        faults.extend(gap(above, format!("after {unit} {}", line(last.rows[0]))));
        let empty = self.rows.iter().filter(|row| row.text.is_empty());
        faults.extend(
            empty.map(|row| format!("empty: the row {} on {unit} {} has no text", row.faces, row.line)),
        );
        faults
    }

    /// A sentence on the rows that only an argument can reach, if there are any.
    pub(super) fn out_of_reach(&self) -> Option<String> {
        let (die, totals) = (self.die.as_ref()?, self.totals());
        let mut missed = self.rows.iter().filter(|row| reached(&totals, row.faces).next().is_none());
        let first = missed.next()?;
        let others = match missed.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Some(format!(
            "{die} never gives the row {} ({} {}){others}; an argument can",
            first.faces, self.unit, first.line
        ))
    }

    /// Each stretch of faces that the die can give and some row answers to, with that row.
    pub(super) fn reachable_rows(&self) -> Vec<(FaceRange, &Row)> {
        let totals = self.totals();
        let stretches = stretches(&self.rows, 1).into_iter();
        let rows = stretches.filter_map(|stretch| Some((stretch.faces, &self.rows[*stretch.rows.first()?])));
        rows.flat_map(|(faces, row)| reached(&totals, faces).map(move |faces| (faces, row))).collect()
    }

    /// Gives each total that has no row one that rolls the table again. Yields those that surely come up.
    pub(super) fn roll_again_on_gaps(&mut self, name: &Name) -> Vec<FaceRange> {
        let (ends, own_totals) = (ends(&self.rows), self.totals());
        // Nothing is known of how far a roll goes that is more than plain dice.
        let totals =
            if self.die.is_some() { own_totals.clone() } else { vec![FaceRange { low: -OPEN, high: OPEN }] };
        let inner = stretches(&self.rows, 1).into_iter().filter(|it| it.rows.is_empty()).map(|it| it.faces);
        let (below, above) =
            (FaceRange { low: -OPEN, high: ends.low - 1 }, FaceRange { low: ends.high + 1, high: OPEN });
        let gaps = [below].into_iter().chain(inner).chain([above]);
        let gaps = Vec::from_iter(gaps.flat_map(|gap| reached(&totals, gap)));
        let line = self.first_line();
        self.rows.extend(gaps.iter().map(|&faces| Row { faces, text: format!("{{{{.{name}}}}}"), line }));
        self.rows.sort_by_key(|row| row.faces);
        gaps.into_iter().flat_map(|gap| reached(&own_totals, gap)).collect()
    }

    /// What the die can give. A roll that is not plain dice is taken to give what the rows span.
    pub(super) fn totals(&self) -> Vec<FaceRange> {
        self.die.as_ref().map_or_else(|| vec![ends(&self.rows)], PlainDice::totals)
    }
}

/// The parts of `faces` that lie in the ascending `totals`.
fn reached(totals: &[FaceRange], faces: FaceRange) -> impl Iterator<Item = FaceRange> {
    let first = totals.partition_point(|total| total.high < faces.low);
    totals[first..].iter().map_while(move |total| total.shared_with(faces))
}

/// The die that the rows' numbers suggest: a d66 for 11 to 66, 3d6 for 3 to 18, or 2d6 for `6-` to `10+`.
fn inferred(rows: &[Row]) -> Option<PlainDice> {
    let (low, high) = (written_numbers(rows).min()?, written_numbers(rows).max()?);
    let ends = ends(rows);
    let usual = || USUAL_SIDES.into_iter().find(|&sides| sides >= high).unwrap_or(high);
    let written = match low {
        11 | 111 if let Some(digits) = as_digits(rows) => return Some(digits),
        2..=4 if high % low == 0 && USUAL_SIDES.contains(&(high / low)) => format!("{low}d{}", high / low),
        2.. if ends.low == -OPEN && (9..=12).contains(&high) => "2d6".to_owned(),
        // A last row of `21+` is for modifiers.
        _ if ends.high == OPEN && matches!(high, 21 | 101) => format!("d{}", high - 1),
        _ if ends.high == OPEN => format!("d{}", usual()),
        0 if ends.low == 0 => format!("d{}-1", high + 1),
        _ => return PlainDice::single(high),
    };
    PlainDice::parse(&written)
}

/// Dice that are read as digits, such as a d66 or a d88, if they can give every number of the rows.
fn as_digits(rows: &[Row]) -> Option<PlainDice> {
    let high = written_numbers(rows).max()?;
    let dice = if high == 666 { PlainDice::parse("d666") } else { PlainDice::digits(high / 10, high % 10) }?;
    let totals = dice.totals();
    let fits = |face| reached(&totals, FaceRange::one(face)).next().is_some();
    (high > 20 && written_numbers(rows).all(fits)).then_some(dice)
}
