//! Stretches of a line that another reader takes as raw text, and lowers into the same program.

use std::sync::Arc;

use super::lower::Lowering;
use super::parse::parse_range;
use super::tree::Id;
use crate::error::{Code, Error, Result};
use crate::ir::{Builder, NodeId, Slot};
use crate::limits::Limits;
use crate::name::Name;
use crate::reply::Note;
use crate::source::{Source, Span};

/// A notation with a reader of its own.
#[derive(Debug)]
pub(crate) struct Notation {
    pub(crate) name: &'static str,
    pub(crate) extent: Extent,
    /// Gives a node that prints its own working. The shell pushes its value on the stack.
    pub(crate) read: fn(&mut Embedded<'_, '_>) -> Result<NodeId>,
}

impl PartialEq for Notation {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// How much text follows the verb of a notation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extent {
    /// Up to a newline or, outside the text's own brackets, whatever ends the statement around it.
    Statement,
    Line,
}

/// The text that a reader is given, and the program that it adds to.
pub(crate) struct Embedded<'l, 'a> {
    pub(crate) source: &'a Arc<Source>,
    /// As typed, without the verb.
    pub(crate) span: Span,
    pub(crate) limits: Limits,
    pub(super) lowering: &'l mut Lowering<'a>,
    /// The shell's expressions that the reader has asked for.
    pub(super) holes: Vec<NodeId>,
}

impl Embedded<'_, '_> {
    pub(crate) fn builder(&mut self) -> &mut Builder {
        self.lowering.builder
    }

    /// The parameter or local variable of this name, inside a procedure.
    pub(crate) fn local(&self, name: &Name) -> Option<Slot> {
        self.lowering.local(name)
    }

    pub(crate) fn note(&mut self, note: Note) {
        self.lowering.state.notes.push(note);
    }

    /// The value of the shell's expression at `span`. It prints nothing.
    pub(crate) fn expression(&mut self, span: Span) -> Result<NodeId> {
        self.lower(span, |lowering, id| lowering.value(id))
    }

    /// The shell's expression at `span`, as `roll` prints it.
    pub(crate) fn rolled(&mut self, span: Span) -> Result<NodeId> {
        self.lower(span, |lowering, id| lowering.rolled(id))
    }

    fn lower(&mut self, span: Span, lower: fn(&mut Lowering<'_>, Id) -> Result<NodeId>) -> Result<NodeId> {
        let parsed = parse_range(self.source, span)?;
        let [only] = parsed.statements[..] else {
            return Err(Error::new(Code::Syntax, "one expression is needed here").at(self.source, span));
        };
        self.lowering.within(&parsed, |lowering| lower(lowering, only)).inspect(|&hole| self.holes.push(hole))
    }
}
