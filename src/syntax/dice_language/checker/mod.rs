//! Checks names and types as the parser finds each construct, and adds its nodes to the program.

mod expression;
mod statement;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use expression::Expression;
pub(crate) use statement::{Case, Declaration, Role, Statement};

use super::{Inputs, Type};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Audience, Builder, Node, NodeId, Piece, Print, Program, Slot};
use crate::limits;
use crate::name::composed;
use crate::source::{Source, Span};
use crate::syntax::clean;

pub(crate) struct Checker<'a> {
    source: &'a Arc<Source>,
    inputs: Inputs,
    builder: Builder,
    variables: FxHashMap<String, Variable>,
    /// Gives every variable a value, since its declaration may stand in a branch that is not taken.
    prelude: Vec<NodeId>,
}

#[derive(Clone, Copy)]
struct Variable {
    slot: Slot,
    kind: Type,
}

impl<'a> Checker<'a> {
    pub(super) fn new(source: &'a Arc<Source>, inputs: Inputs) -> Self {
        Self {
            source,
            inputs,
            builder: Builder::default(),
            variables: FxHashMap::default(),
            prelude: Vec::new(),
        }
    }

    pub(super) fn finish(
        mut self,
        body: Vec<Statement>,
        result: Expression,
        expected: Option<Type>,
    ) -> Result<Program> {
        if let Some(expected) = expected {
            self.require(result, expected, || "the result has to be".to_owned())?;
        }
        self.inputs.finish()?;
        let mut steps = std::mem::take(&mut self.prelude);
        steps.extend(body.into_iter().map(|statement| self.node(statement)));
        steps.push(result.node);
        let value = self.builder.add(Node::Sequence(steps), result.span);
        let print = Print { value, audience: Audience::OwnLine, layout: vec![Piece::Result] };
        let root = self.builder.add(Node::Print(print), result.span);
        Ok(self.builder.finish(self.source.clone(), root))
    }

    /// The cleaned and composed spelling of a token.
    fn word(&self, span: Span) -> String {
        composed(&clean(self.source.slice(span))).into_owned()
    }

    fn variable(&self, span: Span) -> Result<Variable> {
        let name = self.word(span);
        self.variables.get(&name).copied().ok_or_else(|| {
            let mut known: Vec<_> =
                self.variables.keys().map(String::as_str).chain(["true", "false"]).collect();
            known.sort_unstable();
            let shown = excerpt(&name);
            Error::new(Code::UnknownName, format!("`{shown}` is not declared"))
                .with_help(format!("declare it first, as in `var {shown}: int`"))
                .suggesting(&name, known)
                .at(self.source, span)
        })
    }

    /// `subject` begins the sentence that goes on "an int, but this is a bool".
    fn require(&self, value: Expression, kind: Type, subject: impl FnOnce() -> String) -> Result<()> {
        if value.kind == kind {
            return Ok(());
        }
        let mut error = Error::new(Code::Type, format!("{} {kind}, but this is {}", subject(), value.kind));
        let typed = excerpt(self.source.slice(value.span));
        match (kind, value.kind) {
            (Type::Bool, Type::Int) => error = error.with_help(format!("compare it, as in `{typed} > 0`")),
            (Type::String, _) => error = error.with_help(format!("join it to a string: `\"\" + ({typed})`")),
            _ => {}
        }
        Err(error.at(self.source, value.span))
    }

    /// The depth of what holds something `depth` levels deep.
    fn around(&self, depth: usize, span: Span) -> Result<usize> {
        if depth < limits::DEPTH { Ok(depth + 1) } else { Err(limits::too_deep().at(self.source, span)) }
    }
}
