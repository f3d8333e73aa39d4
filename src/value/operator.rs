//! Operators and functions on values.

use std::cmp::Ordering;

use super::number::division_by_zero;
use super::{End, Number, Record, Value, card_is_no_number, overflow, records_have_no_order};
use crate::error::{Code, Error, Result, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

impl Comparison {
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
            Self::Equal => "==",
            Self::Unequal => "!=",
        }
    }

    /// The same test with its sides exchanged.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            same => same,
        }
    }

    #[inline]
    pub(crate) fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
        }
    }

    pub(crate) fn needs_order(self) -> bool {
        !matches!(self, Self::Equal | Self::Unequal)
    }

    /// Compares values that are not lists. Only numbers and truths are above or below anything.
    #[inline]
    pub(crate) fn holds(self, left: &Value, right: &Value) -> bool {
        match (left.scalar_number(), right.scalar_number()) {
            (Some(a), Some(b)) => self.accepts(a.cmp(&b)),
            _ if self.needs_order() => false,
            _ => left.is_same_as(right) == (self == Self::Equal),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    Floor,
    Ceil,
    /// Halves go away from zero.
    Nearest,
}

impl Rounding {
    pub(crate) fn apply(self, number: Number) -> i64 {
        match self {
            Self::Floor => number.floor(),
            Self::Ceil => number.ceil(),
            Self::Nearest => number.round(),
        }
    }
}

/// Each reads a list as its total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOp {
    Negate,
    /// The value as a number.
    Plus,
    Not,
    /// The value as a condition.
    IsTrue,
    Round(Rounding),
    Abs,
    Sign,
    /// A list's sum; any other value as it is.
    Total,
    /// A text in lower case; any other total as it is.
    LowerCase,
}

impl UnaryOp {
    pub(crate) fn apply(self, operand: &Value) -> Result<Value> {
        Ok(match self {
            Self::Negate => match operand.total()? {
                Value::Record(record) => record.map(Number::negated)?.into(),
                other => other.to_number()?.negated()?.into(),
            },
            Self::Plus => operand.to_number()?.into(),
            Self::Not => (!operand.is_true()?).into(),
            Self::IsTrue => operand.is_true()?.into(),
            Self::Round(rounding) => operand.to_number()?.made_whole(|it| rounding.apply(it)).into(),
            Self::Abs => {
                let number = operand.to_number()?;
                if number < Number::ZERO { number.negated()? } else { number }.into()
            }
            Self::Sign => operand.to_number()?.numerator().signum().into(),
            Self::Total => operand.total()?,
            Self::LowerCase => match operand.total()? {
                Value::Text(text) => Value::text(&text.to_lowercase())?,
                other => other,
            },
        })
    }
}

/// Each reads a list as its total, and needs both operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    /// Joins if either side is text.
    Add,
    /// `+=`, which joins a text only to a text, so that it cannot spoil a number.
    Increase,
    Subtract,
    /// The left record, with the fields of the right one in the places of its own.
    Overlay,
    /// The field of a record that a text names.
    FieldNamed,
    /// A record of one field, from the text that names it and its value.
    RecordOf,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    Min,
    Max,
    /// Ordering text is an error.
    Compare(Comparison),
    /// A pattern of `case`: ordering text is false.
    Match(Comparison),
    /// Toward zero, on whole numbers.
    Quotient,
    /// What `Quotient` leaves.
    Remainder,
    ShiftLeft,
    ShiftRight,
    /// Logical on two truths, else bitwise; likewise the next two.
    BitAnd,
    BitOr,
    BitXor,
}

impl BinaryOp {
    /// The operator that a `min` or a `max` of several numbers is a chain of.
    pub(crate) fn extreme(end: End) -> Self {
        if end == End::Lowest { Self::Min } else { Self::Max }
    }

    #[inline]
    pub(crate) fn apply(self, left: &Value, right: &Value) -> Result<Value> {
        match (self, left, right) {
            (Self::Add | Self::Increase, Value::Number(a), Value::Number(b)) => a.plus(*b).map(Value::Number),
            (Self::Subtract, Value::Number(a), Value::Number(b)) => a.minus(*b).map(Value::Number),
            (Self::Compare(comparison), Value::Number(a), Value::Number(b)) => {
                Ok(comparison.accepts(a.cmp(b)).into())
            }
            _ => self.on_any(left, right),
        }
    }

    fn on_any(self, left: &Value, right: &Value) -> Result<Value> {
        if matches!(left, Value::List(_)) || matches!(right, Value::List(_)) {
            return self.apply(&left.total()?, &right.total()?);
        }
        match (self, left, right) {
            (Self::Increase, _, Value::Text(text)) if !matches!(left, Value::Text(_)) => {
                Err(text_is_no_amount(text, left))
            }
            (Self::FieldNamed, ..) => left.field_named(right),
            (Self::RecordOf, ..) => Record::with_field_named(left, right.clone()).map(Value::Record),
            (Self::Increase, ..) => Self::Add.apply(left, right),
            (Self::Add, Value::Text(_), _) | (Self::Add, _, Value::Text(_)) => {
                Value::text(&format!("{left}{right}"))
            }
            (Self::Compare(_), card, Value::Number(_)) | (Self::Compare(_), Value::Number(_), card)
                if card.is_card() =>
            {
                Err(card_is_no_number(card))
            }
            (Self::Compare(comparison), ..) if !comparison.needs_order() => {
                Ok(comparison.holds(left, right).into())
            }
            (Self::Compare(_), Value::Text(_), Value::Number(_)) => {
                left.to_number().map(Value::from).map_err(|error| {
                    error.with_help(
                        "`case X when >= 4 then true else false end` tests what may be a number or a text",
                    )
                })
            }
            (Self::Match(comparison), ..) => Ok(comparison.holds(left, right).into()),
            (Self::BitAnd, Value::Truth(a), Value::Truth(b)) => Ok((a & b).into()),
            (Self::BitOr, Value::Truth(a), Value::Truth(b)) => Ok((a | b).into()),
            (Self::BitXor, Value::Truth(a), Value::Truth(b)) => Ok((a ^ b).into()),
            (_, Value::Record(_), _) | (_, _, Value::Record(_)) => self.on_records(left, right),
            _ => self.on_numbers(left.to_number()?, right.to_number()?),
        }
    }

    /// At least one operand is a record.
    fn on_records(self, left: &Value, right: &Value) -> Result<Value> {
        match (self, left, right) {
            (Self::Add, Value::Record(a), Value::Record(b)) => a.plus(b).map(Value::Record),
            (Self::Overlay, Value::Record(a), Value::Record(b)) => {
                a.merged(b, |_, _, new| Ok(new.clone())).map(Value::Record)
            }
            (Self::Add, record, zero) | (Self::Add, zero, record) if *zero == Value::ZERO => {
                Ok(record.clone())
            }
            (Self::Subtract, ..) => Self::Add.apply(left, &UnaryOp::Negate.apply(right)?),
            (Self::Multiply, Value::Record(record), factor)
            | (Self::Multiply, factor, Value::Record(record)) => {
                let factor = factor.to_number()?;
                record.map(|field| field.times(factor)).map(Value::Record)
            }
            (Self::Compare(_) | Self::Min | Self::Max, ..) => Err(records_have_no_order()),
            _ => self.on_numbers(left.to_number()?, right.to_number()?),
        }
    }

    fn on_numbers(self, a: Number, b: Number) -> Result<Value> {
        let wholes = || Ok((Value::from(a).to_whole("an operand")?, Value::from(b).to_whole("an operand")?));
        let whole = |compute: fn(i64, i64) -> Result<i64>| {
            wholes().and_then(|(a, b)| compute(a, b)).map(Number::whole)
        };
        let result = match self {
            Self::Compare(comparison) | Self::Match(comparison) => {
                return Ok(comparison.accepts(a.cmp(&b)).into());
            }
            Self::Add | Self::Increase => a.plus(b),
            Self::Subtract => a.minus(b),
            Self::Overlay | Self::RecordOf => Ok(b),
            Self::FieldNamed => Ok(a),
            Self::Multiply => a.times(b),
            Self::Divide => a.over(b),
            Self::FloorDivide => a.floored_over(b),
            Self::Modulo => a.modulo(b),
            Self::Power => a.power(Value::from(b).to_whole("an exponent")?),
            Self::Min => Ok(a.min(b)),
            Self::Max => Ok(a.max(b)),
            Self::Quotient => whole(|a, b| a.checked_div(divisor(b)?).ok_or_else(overflow)),
            Self::Remainder => whole(|a, b| Ok(a.wrapping_rem(divisor(b)?))),
            Self::ShiftLeft => {
                whole(|a, b| i64::try_from(i128::from(a) << shift(b)?.min(64)).map_err(|_| overflow()))
            }
            Self::ShiftRight => whole(|a, b| Ok(a >> shift(b)?.min(63))),
            Self::BitAnd => whole(|a, b| Ok(a & b)),
            Self::BitOr => whole(|a, b| Ok(a | b)),
            Self::BitXor => whole(|a, b| Ok(a ^ b)),
        };
        result.map(Value::Number)
    }
}

fn text_is_no_amount(text: &str, old: &Value) -> Error {
    let message = format!("`+=` cannot add the text \"{}\" to {}", excerpt(text), excerpt(&old.to_string()));
    Error::new(Code::Calculation, message).with_help(
        "a table's rows are texts unless all are plain numbers; for a rolled amount, write the row as \
         `{{2d6}}`; to make a text, use `+`",
    )
}

fn divisor(value: i64) -> Result<i64> {
    if value == 0 { Err(division_by_zero()) } else { Ok(value) }
}

fn shift(places: i64) -> Result<u64> {
    u64::try_from(places)
        .map_err(|_| Error::new(Code::Calculation, format!("cannot shift by {places} places")))
}
