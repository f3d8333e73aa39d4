//! Stretches of a line that another reader takes as raw text, and lowers into the same program.

use super::glossary::NoGlossary;
use super::lower::Lowering;
use super::parse::{parse, tokens_of_range};
use super::tree::Id;
use super::vocabulary::{Token, Verb, verb};
use crate::error::{Code, Error, Result};
use crate::ir::{Builder, NodeId, Written};
use crate::reply::{Note, Topic};
use crate::source::Span;
use crate::syntax::dialects::{self, Dialect};
use crate::table;

/// A notation with a reader of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Notation {
    Dialect(Dialect),
    /// The text after `read`.
    Prose,
    /// What stands between `define NAME table` and the line `end`: any die, a newline, the rows.
    Rows,
    /// A line that is no statement, but holds `[[…]]`.
    InlineRolls,
}

/// How far a raw text goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
    /// Up to a newline or, outside the text's own brackets, whatever ends the statement around it.
    Statement,
    Line,
}

impl Notation {
    pub(super) fn reach(self) -> Reach {
        if matches!(self, Self::Dialect(_)) { Reach::Statement } else { Reach::Line }
    }
}

const fn dialect(dialect: Dialect) -> Token {
    Token::Embedded(Notation::Dialect(dialect))
}

#[rustfmt::skip]
pub(super) const VERBS: &[Verb] = &[
    verb(&["roll20"], dialect(Dialect::Roll20), "roll20 X", "Roll X as Roll20 reads it", &["roll20 /r 10d10>8f1"]),
    verb(&["foundry"], dialect(Dialect::Foundry), "foundry X", "Roll X as Foundry reads it", &["foundry 5d10x10cs>=8"]),
    verb(&["avrae"], dialect(Dialect::Avrae), "avrae X", "Roll X as Avrae reads it", &["avrae !r 1d20+5 adv"]),
    verb(&["read"], Token::Embedded(Notation::Prose), "read TEXT", "Print the text with each roll in it made", &["read +4 to hit. Hit: 1d8 + 3 slashing"]),
];

impl Lowering<'_> {
    /// A node that prints the working of the text at `span`.
    pub(super) fn embedded(&mut self, notation: Notation, span: Span) -> Result<NodeId> {
        let (source, limits) = (self.source, self.limits);
        let mut shell = Holes { lowering: self, nodes: Vec::new() };
        let node = match notation {
            Notation::Prose => table::read(source, span, &mut shell)?,
            Notation::Rows => table::procedure(source, span, &mut shell)?,
            Notation::InlineRolls => table::inline(source, span, &mut shell)?,
            Notation::Dialect(dialect) => {
                let names = dialects::variables_in(dialect, source.slice(span)).into_iter();
                let locals = Vec::from_iter(
                    names.filter_map(|name| Some((name.clone(), shell.lowering.local(&name)?))),
                );
                dialects::compile(dialect, source, span, limits, shell.lowering.builder, &locals)?
            }
        };
        let holes = shell.nodes;
        if !holes.contains(&node) {
            self.builder.note_written(node, Written::InOtherNotation { holes });
        }
        Ok(node)
    }
}

/// The shell's own expressions inside another notation, which its reader hands back.
struct Holes<'l, 'a> {
    lowering: &'l mut Lowering<'a>,
    nodes: Vec<NodeId>,
}

impl Holes<'_, '_> {
    fn lower(&mut self, span: Span, lower: fn(&mut Lowering<'_>, Id) -> Result<NodeId>) -> Result<NodeId> {
        let source = self.lowering.source;
        let mut line = tokens_of_range(source, span);
        if let Some(signed) = self.lowering.parsed.insertions.get(&span.start()) {
            line.tokens.clone_from(signed);
        }
        let parsed = parse(line, source, &NoGlossary)?;
        let [only] = parsed.statements[..] else {
            return Err(Error::new(Code::Syntax, "one expression is needed here").at(source, span));
        };
        self.lowering.within(&parsed, |lowering| lower(lowering, only)).inspect(|&hole| self.nodes.push(hole))
    }
}

impl table::Expressions for Holes<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        self.lowering.builder
    }

    fn value(&mut self, span: Span) -> Result<NodeId> {
        self.lower(span, |lowering, id| lowering.value(id))
    }

    fn rolled(&mut self, span: Span) -> Result<NodeId> {
        self.lower(span, |lowering, id| lowering.rolled(id))
    }

    fn note(&mut self, text: String) {
        self.lowering.state.notes.push(Note::new(Topic::Always, text));
    }
}
