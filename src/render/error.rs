//! An error as it is shown: the cause, the line with the place marked, and the help.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::terminal::one_line;
use crate::error::Error;
use crate::reply::{Role, Styled};
use crate::source::{Place, Span};

/// A longer line is cut short round the place.
const WIDTH: usize = 100;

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

/// The line with the place marked, after the name of its file or procedure if it has one.
fn snippet(place: &Place) -> Styled {
    let source = &place.source;
    let start = source.text.floor_char_boundary(place.span.start());
    let before = one_line(source.text[..start].rsplit('\n').next().unwrap_or_default());
    let line = source.text[start..].lines().next().unwrap_or_default();
    let marked_length = source.slice(Span::new(start, place.span.end())).len().min(line.len());
    let [marked, after] =
        [&line[..marked_length], &line[marked_length..]].map(|part| without_middle(&one_line(part)));

    let origin = place.origin().map(|origin| one_line(&origin));
    let is_numbered = origin.is_some() || source.text.trim_end().contains('\n');
    let snippet = Snippet::source(format!("{before}{marked}{after}"))
        .line_start(place.line())
        .line_numbering(is_numbered)
        .path(origin)
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let drawn =
        Renderer::plain().term_width(WIDTH).render(&[Group::with_level(Level::ERROR).element(snippet)]);

    let mut rows: Vec<_> = drawn
        .lines()
        .filter_map(|row| {
            row.split_once("| ")
                .or(row.split_once("--> "))
                .map(|(_, rest)| (&row[..row.len() - rest.len()], rest))
        })
        .collect();
    let marks = rows.pop();
    let mut out = Styled::default();
    for ((margin, text), role) in
        rows.into_iter().map(|row| (row, Role::Text)).chain(marks.map(|row| (row, Role::Failure)))
    {
        out.new_line().push(Role::Faint, margin).push(role, text);
    }
    out
}

/// The ends of a long text. The renderer does not shorten every line by itself.
fn without_middle(text: &str) -> String {
    match (text.char_indices().nth(WIDTH), text.char_indices().nth_back(WIDTH)) {
        (Some((end, _)), Some((start, _))) if end < start => format!("{}...{}", &text[..end], &text[start..]),
        _ => text.to_owned(),
    }
}
