//! An error as it is shown: the cause, the line with the place marked, and the help.

use unicode_width::UnicodeWidthStr;

use super::terminal::one_line;
use crate::error::Error;
use crate::reply::{Role, Styled};
use crate::source::{Place, Span};

/// Characters of a long line that are shown before the place, of the place, and after it.
const BEFORE: usize = 48;
const MARKED: usize = 48;
const AFTER: usize = 32;

pub(super) struct Report {
    pub(super) cause: Styled,
    /// Needs a fixed-width font. This and the next may be empty.
    pub(super) snippet: Styled,
    pub(super) help: Styled,
}

impl Report {
    pub(super) fn of(error: &Error) -> Self {
        let mut cause = Styled::of(Role::Failure, format_args!("error[{}]", error.code()));
        cause.plain(": ").push(Role::Text, error.message());
        let mut help = Styled::default();
        if let Some(text) = error.help() {
            help.push(Role::Name, "help").plain(": ").push(Role::Text, text);
        }
        Self { cause, snippet: error.place().map(snippet).unwrap_or_default(), help }
    }

    pub(super) fn joined(self) -> Styled {
        let mut all = self.cause;
        for part in [self.snippet, self.help].iter().filter(|part| !part.is_empty()) {
            all.new_line().append(part);
        }
        all
    }
}

fn snippet(place: &Place) -> Styled {
    let source = &place.source;
    let start = source.text.floor_char_boundary(place.span.start());
    let before = source.text[..start].rsplit('\n').next().unwrap_or_default();
    let line = source.text[start..].lines().next().unwrap_or_default();
    let marked_length = source.slice(Span::new(start, place.span.end())).len().min(line.len());
    let (marked, after) = line.split_at(marked_length);
    let (before, marked, after) = (last(before, BEFORE), first(marked, MARKED), first(after, AFTER));

    let origin = place.origin();
    let is_numbered = origin.is_some() || source.text.trim_end().contains('\n');
    let number = if is_numbered { place.line().to_string() } else { " ".to_owned() };
    let margin = " ".repeat(number.len());
    let mut out = Styled::default();
    if let Some(origin) = origin {
        out.push(Role::Faint, format_args!("{margin}--> "));
        out.push(Role::Text, format_args!("{}:{number}:{}", last(&origin, 200), place.column()));
    }
    out.new_line().push(Role::Faint, format_args!("{number} | "));
    out.push(Role::Text, format!("{before}{marked}{after}").trim_end());
    out.new_line().push(Role::Faint, format_args!("{margin} | ")).plain(" ".repeat(before.width()));
    out.push(Role::Failure, "^".repeat(marked.width().max(1)));
    out
}

fn first(text: &str, count: usize) -> String {
    match text.char_indices().nth(count) {
        Some((end, _)) => one_line(&text[..end]) + "…",
        None => one_line(text),
    }
}

fn last(text: &str, count: usize) -> String {
    match text.char_indices().nth_back(count) {
        Some((start, cut)) => format!("…{}", one_line(&text[start + cut.len_utf8()..])),
        None => one_line(text),
    }
}
