//! Where the shell hands random tables, and dice in prose, to [`crate::table`].

use super::shell::embedded::{Embedded, Extent, Notation};
use super::shell::vocabulary::{Token, Verb, verb};
use crate::error::Result;
use crate::ir::{Builder, NodeId};
use crate::reply::{Note, Topic};
use crate::source::Span;
use crate::table;

const READ: Notation =
    Notation { name: "read", extent: Extent::Line, read: |text| table::read(text.source, text.span, text) };

pub(super) const VERBS: &[Verb] = &[verb(
    &["read"],
    Token::Embedded(&READ),
    "read TEXT",
    "Print the text with each roll in it made",
    &["read +4 to hit. Hit: 1d8 + 3 slashing"],
)];

/// Reads what stands between `define NAME table` and the line `end`: any die, a newline, the rows.
pub(super) const ROWS: Notation = Notation {
    name: "table",
    extent: Extent::Line,
    read: |body| table::procedure(body.source, body.span, body),
};

/// Reads a line that is no statement, but holds `[[…]]`.
pub(super) const INLINE_ROLLS: Notation = Notation {
    name: "inline rolls",
    extent: Extent::Line,
    read: |line| table::inline(line.source, line.span, line),
};

impl table::Expressions for Embedded<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        Embedded::builder(self)
    }

    fn value(&mut self, span: Span) -> Result<NodeId> {
        self.expression(span)
    }

    fn rolled(&mut self, span: Span) -> Result<NodeId> {
        Embedded::rolled(self, span)
    }

    fn note(&mut self, text: String) {
        Embedded::note(self, Note::new(Topic::Always, text));
    }
}
