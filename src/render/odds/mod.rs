//! Odds as a table with bars, a spreadsheet or a chart.

mod csv;
mod figures;
mod rows;
mod svg;
mod table;

pub(super) use csv::csv;
pub(super) use figures::{Summary, interval};
#[cfg(feature = "cli")]
pub(crate) use figures::{percent_beside, remarks, statistics};
pub(super) use svg::svg;
pub(super) use table::table;
