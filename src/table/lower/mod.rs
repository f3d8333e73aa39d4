//! From tables and prose to the IR.

mod procedure;
mod rows;
mod sentence;

use std::ops::Range;

pub(crate) use procedure::{procedure, row_nodes};
pub(super) use rows::DistinctRows;
pub(crate) use sentence::{inline, read};

use crate::error::{Code, Error, Result};
use crate::ir::{Audience, Builder, Node, NodeId, Piece, Print};
use crate::source::Span;
use crate::value::{BinaryOp, Value};

/// Implemented by the shell, which lowers the expressions that stand in a text.
pub(crate) trait Expressions {
    fn builder(&mut self) -> &mut Builder;

    /// The value of the expression at `span`, which prints nothing.
    fn value(&mut self, span: Span) -> Result<NodeId>;

    /// The same, printed as `roll` prints it.
    fn rolled(&mut self, span: Span) -> Result<NodeId>;

    /// A remark for a person at a terminal.
    fn note(&mut self, text: String);
}

/// A text that is put together from words and values.
#[derive(Default)]
struct Joined {
    /// Each value, with the words before it.
    values: Vec<(String, NodeId)>,
    last_words: String,
}

impl Joined {
    fn words(&mut self, words: &str) {
        self.last_words.push_str(words);
    }

    fn value(&mut self, value: NodeId) {
        self.values.push((std::mem::take(&mut self.last_words), value));
    }

    fn finish(self, builder: &mut Builder, span: Span) -> NodeId {
        // A row that is only `{{.table}}` stays a bare call, so that the odds can solve "roll again" as a loop.
        if let ([(words, only)], "") = (&self.values[..], self.last_words.as_str())
            && words.is_empty()
        {
            return *only;
        }
        let mut operands = Vec::new();
        for (words, value) in self.values {
            operands.extend([text(builder, &words, span), value]);
        }
        operands.push(text(builder, &self.last_words, span));
        match operands[..] {
            [only] => only,
            _ => {
                let links = operands[1..].iter().map(|&operand| (BinaryOp::Add, operand)).collect();
                builder.add(Node::Chain(operands[0], links), span)
            }
        }
    }
}

fn text(builder: &mut Builder, words: &str, span: Span) -> NodeId {
    builder.constant(Value::Text(words.into()), span)
}

fn message(builder: &mut Builder, value: NodeId, layout: Vec<Piece>, span: Span) -> NodeId {
    builder.add(Node::Print(Print { value, audience: Audience::Message, layout }), span)
}

fn say(builder: &mut Builder, words: &str, span: Span) -> NodeId {
    let words = text(builder, words, span);
    message(builder, words, vec![Piece::Result], span)
}

/// Joins what the statements print into one line, which is shown wherever a `roll` statement's would be.
fn on_one_line(builder: &mut Builder, statements: Vec<NodeId>, span: Span) -> NodeId {
    let sequence = builder.add(Node::Sequence(statements), span);
    let value = builder.add(Node::Body(sequence), span);
    builder.add(Node::Print(Print { value, audience: Audience::Roll, layout: Vec::new() }), span)
}

fn within(outer: Span, inner: Range<usize>) -> Span {
    Span::new(outer.start() + inner.start, outer.start() + inner.end)
}

fn unclosed() -> Error {
    Error::new(Code::Syntax, "this `{{` is not closed on its line")
        .with_help("add `}}`, or write `\\{{` for the braces")
}

fn die_after_insertion() -> Error {
    Error::new(Code::Ambiguous, "the value before this die would be printed, and not be its count")
        .with_help("put the whole roll in the braces, as in `{{($level)d6}}`")
}
