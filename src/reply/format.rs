//! The output formats.

/// How a [`Reply`](crate::Reply) is written out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// For people: the working, tables and charts.
    #[default]
    Text,
    /// One JSON object on one line.
    Json,
    /// For chat: bold totals and struck-out dice.
    Markdown,
    /// Odds as a spreadsheet. Other replies are written as text.
    Csv,
    /// Odds as a chart. Other replies are written as text.
    Svg,
}
