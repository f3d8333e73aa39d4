//! The syntax tree of one line. It is an arena, so that dropping it never recurses.

use std::ops::Index;

use super::embedded::Notation;
use super::housekeeping::CommandWord;
use super::modifiers::{self, Modifier};
use super::token::{Function, Shortcut, StackVerb};
pub(crate) use crate::ir::Boost;
use crate::ir::Lifetime;
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, End, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Id(u32);

pub(crate) type Body = Vec<Id>;

#[derive(Debug)]
pub(crate) enum Syntax {
    Integer(i64),
    Decimal,
    Percentage,
    Truth(bool),
    Text(Vec<TextPart>),
    Variable,
    /// Bare words that name a statistic, or may when a procedure runs.
    Statistic,
    Equation(Span),
    Embedded(&'static Notation, Span),

    Term(Term),
    /// A word that stands for this term.
    Shortcut(Id),
    /// A term and its bonus, as the operand of a list verb.
    Set(Id, i64),
    Group(Vec<Id>, Vec<Suffix>),
    List(Vec<Entry>),
    Record(Vec<(Span, Id)>),
    Parenthesized(Id),
    Labelled(Id, Span),
    Index(Id, Range),
    Field(Id, Span),

    Unary(UnaryOp, Id),
    Chain(Id, Vec<(BinaryOp, Id)>),
    Power(Id, Id),
    Compare(Id, Comparison, Id),
    /// `X in LIST` or `X not in A..B`
    Within {
        value: Id,
        is_negated: bool,
        among: Range,
    },
    Logic {
        stops_at: bool,
        operands: Vec<Id>,
    },
    Function(Function, Vec<Id>),
    ListVerb(ListVerb, Option<Id>),
    Stack(StackVerb),
    Boosted(Id, Vec<Boost>),
    /// `X given C`
    Conditioned(Id, Id),

    /// Each argument may have the name of its parameter.
    Call(Span, Vec<(Option<Span>, Id)>),
    Check(Vec<Span>),
    Run(Vec<Span>),
    If(Vec<(Id, Body)>, Option<Body>),
    Case(Id, Vec<(Vec<Pattern>, Body)>, Option<Body>),
    While(Id, Body),
    For(Box<For>),
    Choice(Box<Choice>),
    Break,
    Do(Body),
    Repeat(Id, Id),
    /// The roll after the `#` of `6#4d6`.
    Rerun(Id),

    Roll(Id),
    Rolls(Vec<Id>),
    Display(Id),
    Given(Id),
    Let(Span, Id),
    Save(Lifetime, Span, Option<Id>),
    Update(Id, BinaryOp, Id),
    Define(Span, Vec<Parameter>, Body),
    Command(CommandWord, Vec<CommandOperand>),
    Inquiry(Box<Inquiry>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum CommandOperand {
    Word(Span),
    Value(Id),
    Roll(Id),
}

#[derive(Debug)]
pub(crate) enum TextPart {
    Piece(Span),
    Hole(Id),
}

#[derive(Debug)]
pub(crate) struct Term {
    pub(crate) count: Option<Id>,
    pub(crate) sides: Sides,
    pub(crate) suffixes: Vec<Suffix>,
}

#[derive(Debug)]
pub(crate) enum Sides {
    Numbered(Id),
    Fate,
    Custom(Vec<Entry>),
}

/// A modifier as it stands after a term. A plain number is a test for equality.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Suffix {
    pub(crate) modifier: &'static Modifier,
    pub(crate) test: Option<Pattern>,
    pub(crate) span: Span,
}

/// `1..5`, or one value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub(crate) from: Id,
    pub(crate) to: Option<Id>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) range: Range,
    pub(crate) copies: Option<Id>,
}

impl Entry {
    /// Its value, if it is neither a range nor has copies.
    pub(crate) fn single(&self) -> Option<Id> {
        (self.range.to.is_none() && self.copies.is_none()).then_some(self.range.from)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ListVerb {
    pub(crate) word: Span,
    pub(crate) first: First,
}

/// What stands between a list verb and its list.
#[derive(Clone, Copy, Debug)]
pub(crate) enum First {
    Nothing,
    /// The field to sort by, and the end that comes first.
    Order(Option<Span>, End),
    Test(Pattern),
    Operand(Id),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pattern {
    Test(Comparison, Id),
    Range(Id, Id),
}

#[derive(Debug)]
pub(crate) struct For {
    pub(crate) names: Vec<Span>,
    pub(crate) is_over_subsets: bool,
    pub(crate) lists: Vec<Range>,
    pub(crate) descending: Option<Span>,
    pub(crate) body: Body,
}

/// `best` or `worst`.
#[derive(Debug)]
pub(crate) struct Choice {
    pub(crate) end: End,
    pub(crate) name: Span,
    pub(crate) is_over_subsets: bool,
    pub(crate) options: Range,
    pub(crate) body: Body,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) name: Span,
    pub(crate) default: Option<Id>,
    pub(crate) is_roll: bool,
}

#[derive(Debug)]
pub(crate) struct Inquiry {
    pub(crate) trials: Option<Id>,
    /// Each with the text after its `as`.
    pub(crate) series: Vec<(Id, Option<Span>)>,
    pub(crate) sweep: Vec<(Span, Range)>,
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    nodes: Vec<(Syntax, Span)>,
    /// Where each run of `adv`, `dis` and `crit` ends, in order.
    boost_ends: Vec<usize>,
}

impl Tree {
    pub(crate) fn with_capacity(nodes: usize) -> Self {
        Self { nodes: Vec::with_capacity(nodes), boost_ends: Vec::new() }
    }

    pub(crate) fn add(&mut self, start: u32, syntax: Syntax, end: u32) -> Id {
        self.nodes.push((syntax, span(start, end)));
        Id(self.nodes.len() as u32 - 1)
    }

    pub(crate) fn span(&self, id: Id) -> Span {
        self.nodes[id.0 as usize].1
    }

    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = &Syntax> {
        self.nodes.iter().map(|(syntax, _)| syntax)
    }

    /// What `id` is inside any parentheses.
    pub(crate) fn bare(&self, mut id: Id) -> Id {
        while let Syntax::Parenthesized(inner) = self[id] {
            id = inner;
        }
        id
    }

    /// Applies an operator. A chain on the left grows, so that a long sum stays flat.
    pub(crate) fn chain(&mut self, left: Id, operator: BinaryOp, right: Id) -> Id {
        self.extend(left, right, |syntax| match syntax {
            Syntax::Chain(_, links) => {
                links.push((operator, right));
                None
            }
            _ => Some(Syntax::Chain(left, vec![(operator, right)])),
        })
    }

    pub(crate) fn logic(&mut self, left: Id, stops_at: bool, right: Id) -> Id {
        self.under_boosts(left, right, |tree, right| {
            tree.extend(left, right, |syntax| match syntax {
                Syntax::Logic { stops_at: own, operands } if *own == stops_at => {
                    operands.push(right);
                    None
                }
                _ => Some(Syntax::Logic { stops_at, operands: vec![left, right] }),
            })
        })
    }

    /// A comparison or an `in`, which `test` makes of its last operand.
    pub(crate) fn test(&mut self, left: Id, right: Id, test: impl FnOnce(Id) -> Syntax) -> Id {
        self.under_boosts(left, right, |tree, right| tree.extend(left, right, |_| Some(test(right))))
    }

    pub(crate) fn boosted(&mut self, start: u32, roll: Id, boosts: Vec<Boost>, end: u32) -> Id {
        self.boost_ends.push(end as usize);
        self.add(start, Syntax::Boosted(roll, boosts), end)
    }

    /// Joins two operands. An `adv` that ends the second is for both, as in `1d20 + 5 >= 15 adv`, unless the
    /// first has one of its own.
    fn under_boosts(&mut self, left: Id, right: Id, join: impl FnOnce(&mut Self, Id) -> Id) -> Id {
        let first = self.span(left);
        let ends_by = |offset| self.boost_ends.partition_point(|&end| end <= offset);
        let (&Syntax::Boosted(roll, _), true) =
            (&self[right], ends_by(first.start()) == ends_by(first.end()))
        else {
            return join(self, right);
        };
        let both = join(self, roll);
        if let (Syntax::Boosted(roll, _), span) = &mut self.nodes[right.0 as usize] {
            (*roll, *span) = (both, first.to(*span));
        }
        right
    }

    /// `join` either takes `right` into the left node, or gives a new node that holds both.
    fn extend(&mut self, left: Id, right: Id, join: impl FnOnce(&mut Syntax) -> Option<Syntax>) -> Id {
        let whole = self.span(left).to(self.span(right));
        let node = &mut self.nodes[left.0 as usize];
        match join(&mut node.0) {
            Some(syntax) => self.add(whole.start() as u32, syntax, whole.end() as u32),
            None => {
                node.1 = whole;
                left
            }
        }
    }

    pub(crate) fn shortcut(&mut self, start: u32, shortcut: Shortcut, end: u32) -> Id {
        let term = match shortcut {
            Shortcut::Simple => self.term(start, 2, 6, None, end),
            Shortcut::Check => self.term(start, 1, 20, None, end),
        };
        self.add(start, Syntax::Shortcut(term), end)
    }

    /// `adv` or `dis` as a roll of its own.
    pub(crate) fn edge(&mut self, start: u32, kept: End, end: u32) -> Id {
        let term = self.term(start, 2, 20, Some(if kept == End::Highest { "kh" } else { "kl" }), end);
        self.add(start, Syntax::Shortcut(term), end)
    }

    /// `dnd start stats`: six rolls of 4d6dl1.
    pub(crate) fn starting_statistics(&mut self, start: u32, end: u32) -> Id {
        let term = self.term(start, 4, 6, Some("dl"), end);
        let count = self.add(start, Syntax::Integer(6), end);
        self.add(start, Syntax::Repeat(count, term), end)
    }

    /// `selection` is the spelling of a modifier that keeps or drops one die.
    fn term(&mut self, start: u32, count: i64, sides: i64, selection: Option<&'static str>, end: u32) -> Id {
        let [count, sides, one] =
            [count, sides, 1].map(|number| self.add(start, Syntax::Integer(number), end));
        let suffix = selection.map(|spelling| Suffix {
            modifier: modifiers::named(spelling),
            test: Some(Pattern::Test(Comparison::Equal, one)),
            span: span(start, end),
        });
        let term = Term {
            count: Some(count),
            sides: Sides::Numbered(sides),
            suffixes: suffix.into_iter().collect(),
        };
        self.add(start, Syntax::Term(term), end)
    }
}

impl Index<Id> for Tree {
    type Output = Syntax;

    fn index(&self, id: Id) -> &Syntax {
        &self.nodes[id.0 as usize].0
    }
}

pub(crate) fn span(start: u32, end: u32) -> Span {
    Span::new(start as usize, end as usize)
}
