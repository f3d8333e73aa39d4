//! A program as it was read, with its names numbered.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::source::Span;
use crate::value::{Comparison, End};

pub(crate) struct Tree {
    pub(crate) statements: Block,
    /// The name of each [`Variable`].
    pub(crate) variables: Vec<String>,
    /// The words of each [`Signature`], with `_` for a parameter: `highest _ of _`.
    pub(crate) signatures: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Variable(pub(crate) usize);

/// What a call finds its function by: the words, and where the parameters stand among them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Signature(pub(crate) usize);

pub(crate) type Block = Vec<Statement>;

pub(crate) struct Statement {
    pub(crate) action: Action,
    pub(crate) span: Span,
}

pub(crate) enum Action {
    Assign(Variable, Expression),
    /// Conditions with their blocks, then the block for when none holds.
    If(Vec<(Expression, Block)>, Block),
    Loop(Variable, Expression, Block),
    Output(Expression, Option<Vec<TitlePiece>>),
    SetOrder(End),
    SetExplodeDepth(Expression),
    SetFunctionDepth(Expression),
    Define(Function),
    Result(Expression),
}

pub(crate) enum TitlePiece {
    Text(String),
    Variable(Variable, Span),
}

pub(crate) struct Function {
    pub(crate) signature: Signature,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: Block,
}

pub(crate) struct Parameter {
    pub(crate) variable: Variable,
    pub(crate) kind: Kind,
}

/// What a parameter turns its argument into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Any,
    Number,
    Sequence,
    Dice,
}

pub(crate) struct Expression {
    pub(crate) form: Form,
    pub(crate) span: Span,
    /// The levels of expressions within it.
    pub(crate) height: usize,
}

pub(crate) enum Form {
    Number(i64),
    Variable(Variable),
    Prefix(Prefix, Box<Expression>),
    /// The first operand, then each operator applied to the result so far. Being flat, a sum of
    /// any length needs no recursion.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
    Sequence(Vec<Element>),
    /// A sequence without variables or calls, and its numbers once they are known.
    Constant(Vec<Element>, OnceCell<Rc<Vec<i64>>>),
    Call(Signature, Vec<Expression>),
}

/// `first`, `first..last`, and either with `:copies`.
pub(crate) struct Element {
    pub(crate) first: Expression,
    pub(crate) last: Option<Expression>,
    pub(crate) copies: Option<Expression>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Prefix {
    Negate,
    Not,
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Dice,
    At,
    Power,
    Multiply,
    Divide,
    Add,
    Subtract,
    Compare(Comparison),
    And,
    Or,
}

impl Expression {
    pub(crate) fn number(number: i64, span: Span) -> Self {
        Self { form: Form::Number(number), span, height: 0 }
    }
}

impl Element {
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Expression> {
        [&self.first].into_iter().chain(&self.last).chain(&self.copies)
    }
}
