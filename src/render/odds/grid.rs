//! Chances in rows and columns: of two fields together, or of each text in each of many series.

use std::slice;

use super::figures::series_letter;
use super::rows::{Grouping, Label, Rows};
use crate::distribution::{Odds, Share, View, field_value};

/// More columns than this do not fit a page, so the field with more values goes down the side.
const COLUMNS_ACROSS: usize = 8;

pub(super) struct Grid {
    pub(super) down: Side,
    pub(super) across: Side,
    /// By row, then by column.
    pub(super) cells: Vec<Vec<Share>>,
    /// Says what a cell is, unless it is a plain chance.
    pub(super) remark: Option<String>,
    /// Whether some outcomes share a cell.
    pub(super) is_shortened: bool,
}

pub(super) struct Side {
    pub(super) title: String,
    pub(super) labels: Vec<String>,
    pub(super) is_numeric: bool,
    /// The figure of each label, whatever the other side shows. Empty if that has no meaning.
    pub(super) margin: Vec<Share>,
}

impl Grid {
    /// `margins` are the odds of each of the two fields of `odds`.
    pub(super) fn of_fields(odds: &Odds, margins: [&Odds; 2], groupings: [Grouping; 2]) -> Self {
        let [first, second] = margins;
        let is_turned = second.outcomes.len() > first.outcomes.len().max(COLUMNS_ACROSS);
        let [down, across] = if is_turned { [second, first] } else { margins };
        let (rows, columns) = (
            Rows::new(slice::from_ref(down), groupings[0]),
            Rows::new(slice::from_ref(across), groupings[1]),
        );
        let mut sums = vec![vec![(0.0, 0); columns.labels.len()]; rows.labels.len()];
        for outcome in &odds.outcomes {
            let place =
                |rows: &Rows<'_>, field: &Odds| rows.row_of(field_value(&outcome.value, &field.title));
            if let (Some(row), Some(column)) = (place(&rows, down), place(&columns, across)) {
                add(&mut sums[row][column], (outcome.chance, 1));
            }
        }
        let (down, across) = (Side::new(down, &rows), Side::new(across, &columns));
        let view = odds.layout.view;
        if down.is_numeric {
            for (from, to) in running_steps(view, sums.len()) {
                for column in 0..sums[to].len() {
                    let earlier = sums[from][column];
                    add(&mut sums[to][column], earlier);
                }
            }
        }
        for row in sums.iter_mut().filter(|_| across.is_numeric) {
            for (from, to) in running_steps(view, row.len()) {
                let earlier = row[from];
                add(&mut row[to], earlier);
            }
        }
        let shares =
            |row: Vec<(f64, usize)>| row.into_iter().map(|(sum, count)| odds.share(sum, count)).collect();
        let running: Vec<_> =
            [&down, &across].into_iter().filter(|side| side.is_numeric).map(|side| &*side.title).collect();
        Self {
            remark: (view != View::Chance && !running.is_empty()).then(|| {
                format!("Each figure is the chance of {} that much {}.", view.title(), running.join(" and "))
            }),
            is_shortened: rows.is_shortened() || columns.is_shortened(),
            cells: sums.into_iter().map(shares).collect(),
            down,
            across,
        }
    }

    /// A row for each outcome that is not a number, and a column for each series.
    pub(super) fn of_words(series: &[Odds], rows: &Rows<'_>) -> Self {
        let words = rows.numbers()..rows.labels.len();
        let columns: Vec<_> = series.iter().map(|odds| rows.shares(odds, View::Chance)).collect();
        let side = |labels| Side { title: String::new(), labels, is_numeric: false, margin: Vec::new() };
        Self {
            down: side(rows.labels[words.clone()].iter().map(Label::to_string).collect()),
            across: side((0..series.len()).map(series_letter).collect()),
            cells: words.map(|row| columns.iter().map(|column| column[row]).collect()).collect(),
            remark: None,
            is_shortened: false,
        }
    }
}

impl Side {
    fn new(field: &Odds, rows: &Rows<'_>) -> Self {
        let is_numeric = rows.numbers() == rows.labels.len();
        Self {
            title: field.title.clone(),
            labels: rows.labels.iter().map(Label::to_string).collect(),
            is_numeric,
            margin: rows.shares(field, if is_numeric { field.layout.view } else { View::Chance }),
        }
    }
}

/// Adds a chance, and the count of the outcomes that hold it.
fn add(sum: &mut (f64, usize), more: (f64, usize)) {
    *sum = (sum.0 + more.0, sum.1 + more.1);
}

/// Which cell of a line is added to which, in turn, to make running totals.
fn running_steps(view: View, length: usize) -> Vec<(usize, usize)> {
    match view {
        View::Chance => Vec::new(),
        View::AtLeast => (1..length).rev().map(|from| (from, from - 1)).collect(),
        View::AtMost => (1..length).map(|to| (to - 1, to)).collect(),
    }
}
