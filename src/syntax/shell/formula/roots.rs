//! Roots and fractional powers of statistics. They are worked out when a formula is compiled, and
//! only where rounding or luck makes the result exact.

use crate::error::{Code, Error, Result};
use crate::limits;
use crate::syntax::shell::lower::Lowering;
use crate::syntax::shell::token::Function;
use crate::syntax::shell::tree::{Id, Syntax};
use crate::value::{BinaryOp, End, Number, Rounding, UnaryOp, Value};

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
    /// The value of a function or power of statistics and numbers. `None` leaves it to the IR.
    pub(super) fn exact_root(&self, id: Id) -> Result<Option<Value>> {
        if !matches!(self.tree[id], Syntax::Function(..) | Syntax::Power(..)) {
            return Ok(None);
        }
        match self.real(id, 0) {
            Some(Real::Exact(number)) => Ok(Some(number.into())),
            Some(Real::Irrational(float)) => {
                let error = Error::new(Code::Calculation, format!("this is irrational, about {float:.3}"));
                Err(self.blame(id, error.with_help("round it with floor(…), ceil(…) or round(…)")))
            }
            None => Ok(None),
        }
    }

    fn real(&self, id: Id, depth: usize) -> Option<Real> {
        let real = |id: Id| limits::with_stack(depth, || self.real(id, depth + 1));
        match &self.tree[id] {
            _ if depth > limits::DEPTH => None,
            Syntax::Integer(integer) => Some(Real::Exact((*integer).into())),
            Syntax::Decimal => Number::parse(&self.text(self.tree.span(id))).map(Real::Exact),
            Syntax::Statistic | Syntax::Subject => {
                self.formula_constant(id).ok()??.scalar_number().map(Real::Exact)
            }
            Syntax::Parenthesized(inner) => real(*inner),
            Syntax::Group(entries, modifiers) if entries.len() == 1 && modifiers.is_empty() => {
                real(entries[0])
            }
            Syntax::Unary(operator @ (UnaryOp::Negate | UnaryOp::Plus), operand) => {
                real(*operand)?.unary(*operator)
            }
            Syntax::Chain(first, links) => links
                .iter()
                .try_fold(real(*first)?, |left, &(operator, right)| left.binary(operator, real(right)?)),
            Syntax::Power(base, exponent) => real(*base)?.power(real(*exponent)?),
            Syntax::Function(function, arguments) => match (function, &arguments[..]) {
                (Function::Unary(operator), &[only]) => real(only)?.unary(*operator),
                (Function::Sqrt, &[only]) => real(only)?.power(Real::Exact(Number::fraction(1, 2).ok()?)),
                (Function::Pow, &[base, exponent]) => real(base)?.power(real(exponent)?),
                (Function::Extreme(end), [first, rest @ ..]) => {
                    let operator = if *end == End::Lowest { BinaryOp::Min } else { BinaryOp::Max };
                    rest.iter().try_fold(real(*first)?, |left, &right| left.binary(operator, real(right)?))
                }
                _ => None,
            },
            _ => None,
        }
    }
}
