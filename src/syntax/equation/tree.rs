//! An equation as it was written: a sum of terms, each a product of factors.

use crate::name::Name;
use crate::source::Span;
use crate::value::{BinaryOp, Number};

pub(crate) struct Equation {
    /// How many times a separation group has the terms rolled.
    pub(crate) separation: Option<i64>,
    pub(crate) terms: Vec<Term>,
}

impl Equation {
    pub(crate) fn separated(group: Expansion, span: Span, factors: Vec<Factor>, rest: Vec<Term>) -> Self {
        let factors = Factor::first(Atom::Dice(group.dice), span).followed_by(factors);
        Self { separation: Some(group.times), terms: Term::new(Sign::Plus, factors).followed_by(rest) }
    }
}

pub(crate) struct Term {
    pub(crate) sign: Sign,
    /// At least one.
    pub(crate) factors: Vec<Factor>,
}

impl Term {
    pub(crate) fn new(sign: Sign, factors: Vec<Factor>) -> Self {
        Self { sign, factors }
    }

    pub(crate) fn followed_by(self, mut rest: Vec<Self>) -> Vec<Self> {
        rest.insert(0, self);
        rest
    }
}

pub(crate) struct Factor {
    pub(crate) operator: BinaryOp,
    pub(crate) sign: Sign,
    pub(crate) atom: Atom,
    pub(crate) span: Span,
}

impl Factor {
    /// The sign before a first factor belongs to its term.
    pub(crate) fn first(atom: Atom, span: Span) -> Self {
        Self { operator: BinaryOp::Multiply, sign: Sign::Plus, atom, span }
    }

    pub(crate) fn followed_by(self, mut rest: Vec<Self>) -> Vec<Self> {
        rest.insert(0, self);
        rest
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Plus,
    Minus,
}

impl Sign {
    pub(crate) fn flipped(self) -> Self {
        if self == Self::Plus { Self::Minus } else { Self::Plus }
    }
}

pub(crate) enum Atom {
    Number(Number),
    Variable(Name),
    Dice(Dice),
    Expansion(Expansion),
    /// `( … )`
    VariableGroup(Vec<Term>),
    /// `[ … ]`
    ConstantGroup(Vec<Term>),
}

/// `3x2d6`
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    pub(crate) times: i64,
    pub(crate) dice: Dice,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dice {
    pub(crate) count: i64,
    pub(crate) shape: Shape,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Numbered(i64),
    FromZero(i64),
    Fate,
}
