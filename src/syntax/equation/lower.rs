//! Turns an equation into nodes, and into the layout of its working.
//!
//! What stands outside a variable group goes onto each dice term inside it. That is the same as
//! rolling it once and multiplying it by the number of those terms, which is how it is lowered.

use std::borrow::Cow;

use super::tree::{Atom, Dice, Equation, Factor, Shape, Sign, Term};
use crate::error::{Code, Error, Result, with_commas};
use crate::ir::{Audience, Builder, DiceStyle, Node, NodeId, Piece, Pool, PoolSource, Print, Sides};
use crate::limits::{self, Limits};
use crate::name::Name;
use crate::reply::Role;
use crate::source::Span;
use crate::syntax::reading::{Fault, syntax_error};
use crate::value::{BinaryOp, UnaryOp};

/// Numbers, dice terms and groups in an equation, once it is expanded.
const MOST_PARTS: usize = 100_000;

type Lowered<T> = Result<T, Fault>;

pub(super) fn equation(
    equation: &Equation,
    span: Span,
    limits: Limits,
    builder: &mut Builder,
    variable: &mut dyn FnMut(&mut Builder, Name, Span) -> NodeId,
) -> Lowered<NodeId> {
    let mut lowering = Lowering {
        builder,
        variable,
        span,
        lines: Vec::new(),
        line: Vec::new(),
        constant_indent: "  ",
        constants: 0,
        parts: 0,
        limits,
        depth: 0,
    };
    let value = match equation.separation {
        Some(times) => lowering.separated(&equation.terms, times)?,
        None => lowering.single(&equation.terms)?,
    };
    let print = Print { value, audience: Audience::OwnLine, layout: lowering.lines };
    Ok(builder.add(Node::Print(print), span))
}

struct Lowering<'a> {
    builder: &'a mut Builder,
    variable: &'a mut dyn FnMut(&mut Builder, Name, Span) -> NodeId,
    span: Span,
    /// The finished lines of the working, and the one being written.
    lines: Vec<Piece>,
    line: Vec<Piece>,
    constant_indent: &'static str,
    /// The constant groups numbered so far.
    constants: usize,
    parts: usize,
    limits: Limits,
    depth: usize,
}

/// The one variable group of an equation or of a constant group.
struct Spread {
    /// The index of the term that holds it.
    term: usize,
    /// How many times each other term counts.
    shares: i64,
}

impl Lowering<'_> {
    fn single(&mut self, terms: &[Term]) -> Lowered<NodeId> {
        let total = self.scope(terms)?;
        self.write(" = ");
        self.line.push(Piece::Result);
        self.end_line();
        Ok(total)
    }

    fn separated(&mut self, terms: &[Term], times: i64) -> Lowered<NodeId> {
        self.constant_indent = "    ";
        self.write("Rolls:");
        self.end_line();
        let mut totals = Vec::new();
        for number in 1..=times {
            self.line.push(text(Role::Faint, format!("  {number}: ")));
            let total = self.scope(terms)?;
            let (total, mark) = self.builder.marked(total);
            self.write(" = ");
            self.line.push(Piece::Total(mark));
            self.end_line();
            totals.push(total);
        }
        Ok(self.builder.add(Node::Pool(Pool::of(PoolSource::Totals(totals))), self.span))
    }

    /// A whole equation, or the inside of a constant group.
    fn scope(&mut self, terms: &[Term]) -> Lowered<NodeId> {
        self.sum(terms, spread(terms)?)
    }

    fn sum(&mut self, terms: &[Term], spread: Option<Spread>) -> Lowered<NodeId> {
        let mut operands = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            let shares =
                spread.as_ref().filter(|spread| spread.term != index).map_or(1, |spread| spread.shares);
            let (copies, dice) = match &term.factors[..] {
                [Factor { atom: Atom::Expansion(expansion), .. }] => (expansion.times, Some(expansion.dice)),
                _ => (1, None),
            };
            for _ in 0..copies {
                self.write(match (operands.is_empty(), term.sign) {
                    (true, Sign::Plus) => "",
                    (true, Sign::Minus) => "-",
                    (false, Sign::Plus) => " + ",
                    (false, Sign::Minus) => " - ",
                });
                let mut operand = match dice {
                    Some(dice) => self.dice(dice, term.factors[0].span)?,
                    None => self.product(&term.factors)?,
                };
                if shares != 1 {
                    let span = self.builder.span(operand);
                    let shares = self.builder.constant(shares, span);
                    operand = self.builder.binary(operand, BinaryOp::Multiply, shares, span);
                }
                if operands.is_empty() {
                    operand = self.signed(term.sign, operand);
                }
                operands.push((
                    if term.sign == Sign::Plus { BinaryOp::Add } else { BinaryOp::Subtract },
                    operand,
                ));
            }
        }
        Ok(self.chain(operands))
    }

    fn product(&mut self, factors: &[Factor]) -> Lowered<NodeId> {
        let mut operands = Vec::new();
        for factor in factors {
            let symbol = if factor.operator == BinaryOp::Multiply { " * " } else { " / " };
            self.write(if operands.is_empty() { "" } else { symbol });
            self.write(if factor.sign == Sign::Minus { "-" } else { "" });
            self.depth += 1;
            let operand = limits::with_stack(self.depth, || self.atom(&factor.atom, factor.span))?;
            self.depth -= 1;
            operands.push((factor.operator, self.signed(factor.sign, operand)));
        }
        Ok(self.chain(operands))
    }

    fn atom(&mut self, atom: &Atom, span: Span) -> Lowered<NodeId> {
        self.count_part()?;
        match atom {
            Atom::Number(number) => {
                self.write(number.to_string());
                Ok(self.builder.constant(*number, span))
            }
            Atom::Variable(name) => {
                let value = (self.variable)(self.builder, name.clone(), span);
                let number = self.builder.add(Node::Unary(UnaryOp::Plus, value), span);
                let (number, mark) = self.builder.marked(number);
                self.line.push(Piece::Value(mark));
                Ok(number)
            }
            Atom::Dice(dice) => self.dice(*dice, span),
            // Next to `*` or `/`, an expansion stays together.
            Atom::Expansion(expansion) => self
                .bracketed(&[Term::new(Sign::Plus, vec![Factor::first(Atom::Expansion(*expansion), span)])]),
            Atom::VariableGroup(terms) => self.bracketed(terms),
            Atom::ConstantGroup(terms) => self.constant_group(terms),
        }
    }

    fn bracketed(&mut self, terms: &[Term]) -> Lowered<NodeId> {
        self.write("(");
        let total = self.sum(terms, None)?;
        self.write(")");
        Ok(total)
    }

    /// Its line is numbered when it ends, so that an inner group stands above the one that uses it.
    fn constant_group(&mut self, terms: &[Term]) -> Lowered<NodeId> {
        let outer_line = std::mem::take(&mut self.line);
        let total = self.scope(terms)?;
        let (total, mark) = self.builder.marked(total);
        self.constants += 1;
        self.line.insert(0, text(Role::Faint, format!("{}{}: ", self.constant_indent, self.constants)));
        self.end_line();
        self.line = outer_line;
        self.write("[");
        self.line.extend([text(Role::Faint, format!("{}: ", self.constants)), Piece::Value(mark)]);
        self.write("]");
        Ok(total)
    }

    fn dice(&mut self, dice: Dice, span: Span) -> Lowered<NodeId> {
        self.count_part()?;
        let count = self.builder.constant(dice.count, span);
        let sides = match dice.shape {
            Shape::Numbered(sides) => Sides::Numbered(self.builder.constant(sides, span)),
            Shape::FromZero(top) => Sides::FromZero(self.builder.constant(top, span)),
            Shape::Fate => Sides::Fate,
        };
        let pool = self.builder.add(Node::Pool(Pool::dice(count, sides)), span);
        let (pool, mark) = self.builder.marked(pool);
        self.line.push(Piece::Dice(mark, DiceStyle::Added));
        Ok(self.builder.add(Node::Unary(UnaryOp::Total, pool), span))
    }

    fn signed(&mut self, sign: Sign, operand: NodeId) -> NodeId {
        match sign {
            Sign::Plus => operand,
            Sign::Minus => {
                self.builder.add(Node::Unary(UnaryOp::Negate, operand), self.builder.span(operand))
            }
        }
    }

    /// There is at least one operand, and the operator of the first is not used.
    fn chain(&mut self, mut operands: Vec<(BinaryOp, NodeId)>) -> NodeId {
        let (_, first) = operands.remove(0);
        let Some(&(_, last)) = operands.last() else { return first };
        let span = self.builder.span(first).to(self.builder.span(last));
        self.builder.add(Node::Chain(first, operands), span)
    }

    fn count_part(&mut self) -> Lowered<()> {
        self.parts += 1;
        // Each part prints at least one character, and a bot should not expand what it cannot send.
        if self.limits == Limits::Chat && self.parts > limits::CHAT_CHARACTERS {
            let message = "this equation expands to more than 2,000 characters, the chat limit";
            return Err(Fault(Error::new(Code::OutputTooLong, message), self.span));
        }
        if self.parts > MOST_PARTS {
            let message =
                format!("this equation expands to more than {} parts", with_commas(MOST_PARTS as u64));
            return Err(Fault(Error::new(Code::Limit, message), self.span));
        }
        Ok(())
    }

    fn write(&mut self, words: impl Into<Cow<'static, str>>) {
        let words = words.into();
        if !words.is_empty() {
            self.line.push(text(Role::Plain, words));
        }
    }

    fn end_line(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(text(Role::Plain, "\n"));
        }
        self.lines.append(&mut self.line);
    }
}

fn text(role: Role, words: impl Into<Cow<'static, str>>) -> Piece {
    Piece::Text(role, words.into())
}

fn spread(terms: &[Term]) -> Lowered<Option<Spread>> {
    let refuse = |message: &str, factor: &Factor| {
        Err(Fault(
            syntax_error(message).with_help("a constant group, `[ … ]`, can stand anywhere"),
            factor.span,
        ))
    };
    let mut groups = variable_groups(terms);
    let Some((term, group, inside)) = groups.next() else { return Ok(None) };
    if let Some((_, nested, _)) = variable_groups(inside).next() {
        return refuse("a variable group cannot stand inside another", nested);
    }
    if let Some((_, second, _)) = groups.next() {
        return refuse("an equation has only one variable group, and this is a second", second);
    }
    let shares = inside.iter().map(dice_terms).fold(0, i64::saturating_add).max(1);
    if group.operator == BinaryOp::Divide && shares > 1 && terms.len() > 1 {
        return refuse("nothing can go onto the dice of a variable group that divides", group);
    }
    Ok(Some(Spread { term, shares }))
}

/// Each with the index of its term, and the terms inside it.
fn variable_groups(terms: &[Term]) -> impl Iterator<Item = (usize, &Factor, &[Term])> {
    terms.iter().enumerate().flat_map(|(index, term)| {
        term.factors.iter().filter_map(move |factor| match &factor.atom {
            Atom::VariableGroup(inside) => Some((index, factor, inside.as_slice())),
            _ => None,
        })
    })
}

/// How many dice terms a term stands for once it is expanded.
fn dice_terms(term: &Term) -> i64 {
    let counts = term.factors.iter().filter_map(|factor| match factor.atom {
        Atom::Expansion(expansion) if factor.operator == BinaryOp::Multiply => Some(expansion.times),
        Atom::Expansion(_) | Atom::Dice(_) => Some(1),
        _ => None,
    });
    counts.reduce(i64::saturating_mul).unwrap_or(0)
}
