//! Arithmetic without dice, worked out while a formula is lowered. Roots exist only here, and only
//! where the result is exact: the root is rational, or it is rounded.

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::syntax::dialects::token::{Bracket, Function, Leaf};
use crate::syntax::dialects::tree::{Id, Syntax};
use crate::value::{BinaryOp, Number, Rounding, UnaryOp};

#[derive(Clone, Copy)]
enum Real {
    Exact(Number),
    Irrational(f64),
}

impl Real {
    fn approximate(self) -> f64 {
        match self {
            Self::Exact(number) => number.to_f64(),
            Self::Irrational(float) => float,
        }
    }

    fn power(self, exponent: Self) -> Option<Self> {
        if let (Self::Exact(base), Self::Exact(exponent)) = (self, exponent) {
            let root = |whole: i64| {
                let near = libm::pow(whole as f64, 1.0 / exponent.denominator() as f64).round() as i64;
                let degree = u32::try_from(exponent.denominator()).ok()?;
                if degree == 1 {
                    Some(whole)
                } else {
                    (near.checked_pow(degree) == Some(whole)).then_some(near)
                }
            };
            if let (Some(above), Some(below)) = (root(base.numerator()), root(base.denominator())) {
                return Number::fraction(above.into(), below.into())
                    .ok()?
                    .power(exponent.numerator())
                    .ok()
                    .map(Self::Exact);
            }
        }
        Self::finite(libm::pow(self.approximate(), exponent.approximate()))
    }

    fn finite(float: f64) -> Option<Self> {
        float.is_finite().then_some(Self::Irrational(float))
    }

    fn binary(self, operator: BinaryOp, other: Self) -> Option<Self> {
        let (a, b) = (self.approximate(), other.approximate());
        match (operator, self, other) {
            (BinaryOp::Power, ..) => self.power(other),
            (BinaryOp::Remainder, ..) => {
                let size = self.unary(UnaryOp::Abs)?.binary(BinaryOp::Modulo, other.unary(UnaryOp::Abs)?)?;
                size.binary(BinaryOp::Multiply, self.unary(UnaryOp::Sign)?)
            }
            (_, Self::Exact(a), Self::Exact(b)) => {
                operator.apply(&a.into(), &b.into()).ok()?.scalar_number().map(Self::Exact)
            }
            (BinaryOp::Add, ..) => Self::finite(a + b),
            (BinaryOp::Subtract, ..) => Self::finite(a - b),
            (BinaryOp::Multiply, ..) => Self::finite(a * b),
            (BinaryOp::Divide, ..) => Self::finite(a / b),
            (BinaryOp::Min, ..) => Some(if a <= b { self } else { other }),
            (BinaryOp::Max, ..) => Some(if a >= b { self } else { other }),
            _ => None,
        }
    }

    fn unary(self, operator: UnaryOp) -> Option<Self> {
        match (self, operator) {
            (Self::Exact(number), _) => operator.apply(&number.into()).ok()?.scalar_number().map(Self::Exact),
            (Self::Irrational(float), UnaryOp::Negate) => Self::finite(-float),
            (Self::Irrational(float), UnaryOp::Abs) => Self::finite(float.abs()),
            (Self::Irrational(float), UnaryOp::Round(rounding)) => {
                let round = match rounding {
                    Rounding::Floor => f64::floor,
                    Rounding::Ceil => f64::ceil,
                    Rounding::Nearest => f64::round,
                };
                // Too near a step, the float cannot say which side the true value is on.
                let margin = 1e-11 * float.abs().max(1.0);
                (round(float - margin) == round(float + margin))
                    .then(|| Self::Exact((round(float) as i64).into()))
            }
            _ => None,
        }
    }
}

impl Lowering<'_> {
    /// The value of `id`, if it is known before anything is rolled.
    pub(crate) fn number(&self, id: Id) -> Option<Number> {
        match self.real(id, 0)? {
            Real::Exact(number) => Some(number),
            Real::Irrational(_) => None,
        }
    }

    pub(crate) fn integer(&self, id: Id) -> Option<i64> {
        self.number(id)?.to_integer()
    }

    /// The value of a function, power or inline roll of known numbers. `None` leaves it to the IR.
    pub(super) fn folded(&self, id: Id) -> Result<Option<Number>> {
        if !matches!(self.tree[id], Syntax::Call(..) | Syntax::Power(..) | Syntax::Inline(_)) {
            return Ok(None);
        }
        match self.real(id, 0) {
            Some(Real::Irrational(float)) => {
                let error = Error::new(Code::Calculation, format!("this is irrational, about {float:.3}"));
                Err(self.blame(id, error.with_help("round it with floor(…), ceil(…) or round(…)")))
            }
            Some(Real::Exact(number)) => Ok(Some(number)),
            None => Ok(None),
        }
    }

    fn real(&self, id: Id, depth: usize) -> Option<Real> {
        let real = |id: Id| limits::with_stack(depth, || self.real(id, depth + 1));
        let half = Real::Exact(Number::fraction(1, 2).ok()?);
        match &self.tree[id] {
            _ if depth > limits::DEPTH => None,
            Syntax::Leaf(Leaf::Number(number)) => Some(Real::Exact(*number)),
            Syntax::Leaf(leaf) => self.state.semantics.known(*leaf).map(Real::Exact),
            Syntax::Parenthesized(inner) | Syntax::Inline(inner) | Syntax::Labelled(inner, _) => real(*inner),
            Syntax::Group(Bracket::Curly, entries) if entries.len() == 1 => real(entries[0]),
            Syntax::Unary(operator @ (UnaryOp::Negate | UnaryOp::Plus), operand) => {
                real(*operand)?.unary(*operator)
            }
            Syntax::Chain(first, links) => links
                .iter()
                .try_fold(real(*first)?, |left, &(operator, right)| left.binary(operator, real(right)?)),
            Syntax::Power(base, exponent) => real(*base)?.power(real(*exponent)?),
            Syntax::Call(function, arguments) => match (function, &arguments[..]) {
                (Function::Unary(operator), &[only]) => real(only)?.unary(*operator),
                (Function::Unary(nearest @ UnaryOp::Round(Rounding::Nearest)), &[number, places]) => {
                    let places = real(places).filter(|it| (0.0..=15.0).contains(&it.approximate()))?;
                    let scale = Real::Exact(10.into()).power(places)?;
                    let whole = real(number)?.binary(BinaryOp::Multiply, scale)?.unary(*nearest)?;
                    whole.binary(BinaryOp::Divide, scale)
                }
                (Function::RoundHalfUp, &[only]) => {
                    real(only)?.binary(BinaryOp::Add, half)?.unary(UnaryOp::Round(Rounding::Floor))
                }
                (Function::Truncate, &[only]) => {
                    let number = real(only)?;
                    let rounding = if number.approximate() < 0.0 { Rounding::Ceil } else { Rounding::Floor };
                    number.unary(UnaryOp::Round(rounding))
                }
                (Function::Sqrt, &[only]) => real(only)?.power(half),
                (Function::Pow, &[base, exponent]) => real(base)?.power(real(exponent)?),
                (Function::Modulo, &[left, right]) => real(left)?.binary(BinaryOp::Modulo, real(right)?),
                (Function::Extreme(end), [first, rest @ ..]) => {
                    let operator = BinaryOp::extreme(*end);
                    rest.iter().try_fold(real(*first)?, |left, &right| left.binary(operator, real(right)?))
                }
                _ => None,
            },
            _ => None,
        }
    }
}
