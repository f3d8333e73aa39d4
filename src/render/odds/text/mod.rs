//! Odds as tables and charts that fit a terminal.

mod distribution;
mod grid;
mod lines;
mod page;
mod sweep;

use crate::reply::{Reply, Styled};
pub(crate) use page::Block;
use page::Page;

/// A web page scrolls its tables sideways, so they are split or cut only at this many columns.
const WEB_WIDTH: usize = 2000;

/// Where the text will be read, which decides the place of a line chart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Screen {
    /// The chart follows its table, since the last lines are the ones that stay in sight.
    Scrolling,
    /// The chart comes first, since a pane shows the first lines.
    #[cfg(feature = "cli")]
    Pane,
    /// There is no chart and there are no bars, since the page has the SVG.
    Web,
}

pub(crate) fn write(reply: &Reply, width: usize, screen: Screen) -> Styled {
    lay_out(reply, width, screen).out
}

/// The same sentences and tables, for a web page to mark up.
pub(crate) fn blocks(reply: &Reply) -> Vec<Block> {
    let mut page = lay_out(reply, WEB_WIDTH, Screen::Web);
    page.end_text();
    page.blocks
}

fn lay_out(reply: &Reply, width: usize, screen: Screen) -> Page {
    let mut page = Page::new(width, screen);
    match reply {
        Reply::Sweep(sweep) => page.sweep(sweep),
        Reply::Outputs(outputs) => page.outputs(outputs),
        _ => page.question(reply.series()),
    }
    page.pairs(0, &super::figures::contest(reply.contest()));
    if page.is_shortened {
        page.sentence("The table is shortened; `set rows all` shows every row.");
    }
    page
}
