//! The syntax tree of one line.

use super::embedded::Notation;
use super::housekeeping::HousekeepingVerb;
use super::modifiers::{self, Modifier};
use super::token::{Function, Shortcut, StackVerb};
pub(crate) use crate::ir::Boost;
use crate::ir::Lifetime;
use crate::source::Span;
pub(crate) use crate::syntax::tree::Id;
use crate::value::{BinaryOp, Comparison, End, UnaryOp};

pub(crate) type Tree = crate::syntax::tree::Tree<Syntax>;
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
    Embedded(Notation, Span),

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
    /// `+=` or `-=`; without an operator, the `let` of one element.
    Update(Id, Option<BinaryOp>, Id),
    Define(Span, Vec<Parameter>, Body),
    Command(HousekeepingVerb, Vec<CommandOperand>),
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

impl Tree {
    /// What `id` is inside any parentheses.
    pub(crate) fn bare(&self, mut id: Id) -> Id {
        while let Syntax::Parenthesized(inner) = self[id] {
            id = inner;
        }
        id
    }

    /// What `id` is without any `adv`, `dis` or `crit`, and those.
    pub(crate) fn unboosted(&self, id: Id) -> (Id, &[Boost]) {
        if let Syntax::Boosted(roll, boosts) = &self[id] { (*roll, boosts) } else { (id, &[]) }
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

    /// Joins two operands. An `adv` that ends the second is for both, as in `1d20 + 5 >= 15 adv`, unless the
    /// first has one of its own.
    fn under_boosts(&mut self, left: Id, right: Id, join: impl FnOnce(&mut Self, Id) -> Id) -> Id {
        let first = self.span(left);
        let latest = self.nodes().iter().rev().take_while(|(_, span)| span.start() >= first.start());
        let mut of_first = latest.filter(|(_, span)| span.end() <= first.end());
        match self[right] {
            Syntax::Boosted(roll, _)
                if !of_first.any(|(syntax, _)| matches!(syntax, Syntax::Boosted(..))) =>
            {
                let both = join(self, roll);
                if let (Syntax::Boosted(roll, _), span) = self.node_mut(right) {
                    (*roll, *span) = (both, first.to(*span));
                }
                right
            }
            _ => join(self, right),
        }
    }

    pub(crate) fn shortcut(&mut self, start: usize, shortcut: Shortcut, end: usize) -> Id {
        let term = match shortcut {
            Shortcut::Simple => self.term(start, 2, 6, None, end),
            Shortcut::Check => self.term(start, 1, 20, None, end),
        };
        self.add(start, Syntax::Shortcut(term), end)
    }

    /// `adv` or `dis` as a roll of its own.
    pub(crate) fn edge(&mut self, start: usize, kept: End, end: usize) -> Id {
        let term = self.term(start, 2, 20, Some(if kept == End::Highest { "kh" } else { "kl" }), end);
        self.add(start, Syntax::Shortcut(term), end)
    }

    /// `dnd start stats`: six rolls of 4d6dl1.
    pub(crate) fn starting_statistics(&mut self, start: usize, end: usize) -> Id {
        let term = self.term(start, 4, 6, Some("dl"), end);
        let count = self.add(start, Syntax::Integer(6), end);
        self.add(start, Syntax::Repeat(count, term), end)
    }

    /// `selection` is the spelling of a modifier that keeps or drops one die.
    fn term(
        &mut self,
        start: usize,
        count: i64,
        sides: i64,
        selection: Option<&'static str>,
        end: usize,
    ) -> Id {
        let [count, sides, one] =
            [count, sides, 1].map(|number| self.add(start, Syntax::Integer(number), end));
        let suffix = selection.map(|spelling| Suffix {
            modifier: modifiers::named(spelling),
            test: Some(Pattern::Test(Comparison::Equal, one)),
            span: Span::new(start, end),
        });
        let term = Term {
            count: Some(count),
            sides: Sides::Numbered(sides),
            suffixes: suffix.into_iter().collect(),
        };
        self.add(start, Syntax::Term(term), end)
    }
}
