//! Odds as a table with bars, a spreadsheet or a chart.

mod csv;
mod figures;
mod rows;
mod svg;
mod table;

pub(super) use csv::csv;
pub(crate) use figures::percent;
pub(super) use figures::{Summary, interval};
pub(super) use svg::svg;
pub(super) use table::table;
