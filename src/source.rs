//! Text that programs are read from, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A range of bytes in a [`Source`], as typed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Offsets fit because no source may be longer than `limits::FILE_BYTES` times three.
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end.max(start) as u32 }
    }

    pub(crate) fn start(self) -> usize {
        self.start as usize
    }

    pub(crate) fn end(self) -> usize {
        self.end as usize
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Self) -> Self {
        Self::new(self.start(), last.end())
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// Where a text came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Typed,
    File(String),
    /// The name, without its leading dot.
    Procedure(String),
    /// The JSON path of a template's formula.
    Formula(String),
}

impl Origin {
    /// What an error calls this origin; typed text needs no name.
    pub(crate) fn label(&self) -> Option<String> {
        match self {
            Self::Typed => None,
            Self::File(path) | Self::Formula(path) => Some(path.clone()),
            Self::Procedure(name) => Some(format!(".{name}")),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) origin: Origin,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn new(origin: Origin, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { origin, text: text.into() })
    }

    /// The text of `whole`, with other texts in the places of some of its parts, which are in order.
    pub(crate) fn edited(&self, whole: Span, parts: impl IntoIterator<Item = (Span, String)>) -> String {
        let (mut text, mut from) = (String::new(), whole.start());
        for (part, new) in parts {
            text.extend([self.slice(Span::new(from, part.start())), &new]);
            from = part.end();
        }
        text + self.slice(Span::new(from, whole.end()))
    }

    pub(crate) fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        let end = self.text.floor_char_boundary(span.end());
        &self.text[self.text.floor_char_boundary(span.start()).min(end)..end]
    }
}

/// The place in a line, procedure or file that an error points at.
#[derive(Clone)]
pub struct Place {
    pub(crate) source: Arc<Source>,
    pub(crate) span: Span,
}

impl Place {
    /// The file, procedure or formula, unless the text was typed.
    pub fn origin(&self) -> Option<String> {
        self.source.origin.label()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.before().matches('\n').count() + 1
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.before().chars().rev().take_while(|&c| c != '\n').count() + 1
    }

    fn before(&self) -> &str {
        self.source.slice(Span::new(0, self.span.start()))
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.origin().unwrap_or_default(), self.line(), self.column())
    }
}
