//! Replies in each output format. Whatever the format, text that a user wrote stays text.

mod error;
mod json;
mod markdown;
mod odds;
mod terminal;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use odds::text::{Block, blocks};
#[cfg(feature = "cli")]
pub(crate) use odds::{percent, remarks, statistics};
pub(crate) use terminal::printable;
#[cfg(feature = "cli")]
pub(crate) use terminal::{fitted, wrapped};

use self::odds::svg::{self, Background};
use self::odds::text::Screen;
use crate::error::Error;
use crate::reply::{Format, Reply, Styled};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub(crate) format: Format,
    pub(crate) color: bool,
    /// The columns that a chart may fill.
    pub(crate) width: usize,
}

/// The reply, with no newline after its last line.
pub(crate) fn reply(reply: &Reply, options: &Options) -> String {
    let text = |styled: &Styled| terminal::write(&mut styled.runs(), options.color);
    let table = |width| odds::text::write(reply, width, Screen::Scrolling);
    match (reply, options.format) {
        (_, Format::Json) => json::write(reply),
        (Reply::Result(roll), Format::Markdown) => markdown::write(&roll.text),
        (Reply::Result(roll), _) => text(&roll.text),
        (Reply::Message(message), Format::Markdown) => markdown::write(&message.text),
        (Reply::Message(message), _) => text(&message.text),
        (Reply::Error(fault), Format::Markdown) => markdown::error(&error::Report::of(fault)),
        (Reply::Error(fault), _) => text(&error_text(fault)),
        (_, Format::Csv) => odds::csv::write(reply),
        (_, Format::Svg) => svg::write(reply, svg::USUAL_WIDTH, Background::Paper),
        (_, Format::Markdown) => markdown::fenced(&table(markdown::WIDTH)),
        (_, Format::Text) => text(&table(options.width)),
    }
}

/// Like [`reply`], for a person at a terminal, who is also shown the dice behind a bare value.
#[cfg(feature = "cli")]
pub(crate) fn reply_for_person(answer: &Reply, options: &Options) -> String {
    match (answer, options.format) {
        (Reply::Result(roll), Format::Text | Format::Csv | Format::Svg) => {
            terminal::write(&mut roll.text_for_person().runs(), options.color)
        }
        _ => reply(answer, options),
    }
}

/// An error with its place and its help.
pub(crate) fn error_text(error: &Error) -> Styled {
    error::Report::of(error).joined()
}

/// Odds as text for a pane that is `width` columns wide, with any line chart first.
#[cfg(feature = "cli")]
pub(crate) fn pane(reply: &Reply, width: usize) -> Styled {
    odds::text::write(reply, width + 1, Screen::Pane)
}

impl Reply {
    /// The chart of its odds as SVG to put inside a web page, or `None` if it holds no odds.
    ///
    /// It is laid out for `width` pixels, from 280 to 4,000. It has no background, and takes the page's
    /// text colour. Each bar, point and cell can take the focus, and has its value in a `title`.
    pub fn inline_svg(&self, width: u32) -> Option<String> {
        (!self.series().is_empty()).then(|| svg::write(self, width, Background::Page))
    }

    /// The reply as `roll` would print it, without colour, and with no newline at the end.
    pub fn render(&self, format: Format) -> String {
        reply(self, &Options { format, color: false, width: 80 })
    }
}

/// The same as [`Reply::render`] with [`Format::Text`].
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Format::Text))
    }
}
