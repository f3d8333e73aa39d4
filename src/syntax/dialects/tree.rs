//! The syntax tree of a formula in any dialect.

use super::token::{Bracket, Function, Leaf, NamedDie};
use super::vocabulary::Keyword;
use crate::source::Span;
pub(crate) use crate::syntax::tree::Id;
use crate::value::{BinaryOp, Comparison, UnaryOp};

pub(crate) type Tree = crate::syntax::tree::Tree<Syntax>;

#[derive(Debug)]
pub(crate) enum Syntax {
    Leaf(Leaf),
    Dice(Dice),
    /// `2t[loot]`: a count, and the table's token.
    Table(Id, Span),
    Parenthesized(Id),
    /// `[[1d4]]`
    Inline(Id),
    /// Brackets that hold entries: `{a}`, `{a, b}`, `(a, b)`, `(a,)` or `[a, b]`.
    Group(Bracket, Vec<Id>),
    /// Any bracket with modifiers after it.
    Modified(Id, Vec<Modifier>),
    Labelled(Id, Vec<Span>),
    Call(Function, Vec<Id>),
    Unary(UnaryOp, Id),
    Power(Id, Id),
    Chain(Id, Vec<(BinaryOp, Id)>),
    Compare(Id, Vec<(Comparison, Id)>),
    Logic {
        stops_at: bool,
        operands: Vec<Id>,
    },
    Choice(Id, Id, Id),
    /// `3#1d20`
    Repeat(Id, Id),
}

#[derive(Debug)]
pub(crate) struct Dice {
    pub(crate) count: Option<Id>,
    pub(crate) sides: Sides,
    pub(crate) modifiers: Vec<Modifier>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Sides {
    /// A number, or a list of faces.
    Given(Id),
    Named(NamedDie),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Modifier {
    /// `None` if it is only a sign and a number, as in `3d6>4`.
    pub(crate) name: Option<Keyword>,
    pub(crate) sign: Option<Comparison>,
    pub(crate) number: Option<Id>,
    /// All that comes before the number.
    pub(crate) head: Span,
    pub(crate) span: Span,
}

impl Modifier {
    pub(crate) fn flag(name: Option<Keyword>, span: Span) -> Self {
        Self { name, sign: None, number: None, head: span, span }
    }
}

fn is_additive(operator: BinaryOp) -> bool {
    matches!(operator, BinaryOp::Add | BinaryOp::Subtract)
}

impl Tree {
    /// The operands of an operator, function or pair of parentheses.
    pub(crate) fn operands(&self, id: Id) -> Vec<Id> {
        match &self[id] {
            Syntax::Parenthesized(only) | Syntax::Labelled(only, _) | Syntax::Unary(_, only) => vec![*only],
            Syntax::Power(base, exponent) => vec![*base, *exponent],
            Syntax::Call(_, arguments) => arguments.clone(),
            Syntax::Chain(first, links) => [*first].into_iter().chain(links.iter().map(|it| it.1)).collect(),
            Syntax::Compare(first, links) => {
                [*first].into_iter().chain(links.iter().map(|it| it.1)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Applies an operator. A chain of the same precedence on the left grows, so that a long sum stays flat.
    pub(crate) fn chain(&mut self, left: Id, operator: BinaryOp, right: Id) -> Id {
        self.extend(left, right, |syntax| match syntax {
            Syntax::Chain(_, links) if is_additive(links[0].0) == is_additive(operator) => {
                links.push((operator, right));
                None
            }
            _ => Some(Syntax::Chain(left, vec![(operator, right)])),
        })
    }

    pub(crate) fn logic(&mut self, start: usize, stops_at: bool, operands: Vec<Id>, end: usize) -> Id {
        match operands[..] {
            [only] => only,
            _ => self.add(start, Syntax::Logic { stops_at, operands }, end),
        }
    }

    pub(crate) fn bracketed(
        &mut self,
        start: usize,
        bracket: Bracket,
        entries: Vec<Id>,
        ends_in_comma: bool,
        end: usize,
    ) -> Id {
        let syntax = match (bracket, &entries[..], ends_in_comma) {
            (Bracket::Round, &[only], false) => Syntax::Parenthesized(only),
            (Bracket::Inline, &[only], false) => Syntax::Inline(only),
            _ => Syntax::Group(bracket, entries),
        };
        self.add(start, syntax, end)
    }

    /// What `id` is under any labels and parentheses.
    pub(crate) fn bare(&self, mut id: Id) -> Id {
        while let Syntax::Parenthesized(inner) | Syntax::Labelled(inner, _) = self[id] {
            id = inner;
        }
        id
    }

    /// The dice term that `id` is, under any labels and parentheses.
    pub(crate) fn dice(&self, id: Id) -> Option<&Dice> {
        if let Syntax::Dice(dice) = &self[self.bare(id)] { Some(dice) } else { None }
    }

    /// The operands of a sum, each with its `+` or `-`. Anything else is a sum of one operand.
    pub(crate) fn addends(&self, id: Id) -> Vec<(BinaryOp, Id)> {
        match &self[id] {
            Syntax::Chain(first, links) if is_additive(links[0].0) => {
                std::iter::once((BinaryOp::Add, *first)).chain(links.iter().copied()).collect()
            }
            _ => vec![(BinaryOp::Add, id)],
        }
    }
}
