//! What the operators do with each type.

use super::account::Account;
use super::dice;
use super::tree::{Operator, Prefix};
use super::value::{Value, sum};
use crate::error::{Code, Error, Result};
use crate::odds::die::Precision;
use crate::value::{End, overflow};

impl Operator {
    /// The result for two numbers. `None` for an overflow, and for `d` and `@`, which are not arithmetic.
    #[inline]
    pub(super) fn on_numbers(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide if right == 0 => Some(0),
            Self::Divide => left.checked_div(right),
            Self::Power => power(left, right),
            Self::Compare(comparison) => Some(comparison.accepts(left.cmp(&right)).into()),
            Self::And => Some((left != 0 && right != 0).into()),
            Self::Or => Some((left != 0 || right != 0).into()),
            Self::Dice | Self::At => None,
        }
    }

    /// `first` is the end of a sorted roll at which positions start.
    pub(super) fn apply<W: Precision>(
        self,
        left: &Value<W>,
        right: &Value<W>,
        first: End,
        account: &mut Account<'_>,
    ) -> Result<Value<W>> {
        account.meter.spend((left.numbers().len() + right.numbers().len()) as u64 / 16)?;
        let number = match (self, left, right) {
            (Self::Dice, ..) => return dice::throw(left, right, account),
            (Self::At, Value::Dice(_), _) => {
                return Err(Error::new(Code::Type, "the positions before `@` cannot be a die")
                    .with_help("pass the die to a function whose parameter is `:n`, and use that"));
            }
            (Self::At, _, Value::Dice(pool)) => {
                return dice::at_positions(left.numbers(), pool, first, account);
            }
            (Self::At, _, Value::Sequence(numbers)) => sum_at(left.numbers(), numbers)?,
            (Self::At, _, Value::Number(number)) => sum_at(left.numbers(), &digits(*number, first))?,
            (_, Value::Dice(_), _) | (_, _, Value::Dice(_)) => {
                return self.on_dice(left, right, first, account);
            }
            (Self::Compare(comparison), Value::Sequence(left), Value::Sequence(right)) => {
                comparison.accepts(left.cmp(right)).into()
            }
            (Self::Compare(comparison), Value::Sequence(left), Value::Number(right)) => {
                left.iter().filter(|left| comparison.accepts(i64::cmp(left, right))).count() as i64
            }
            (Self::Compare(comparison), Value::Number(left), Value::Sequence(right)) => {
                right.iter().filter(|right| comparison.accepts(left.cmp(right))).count() as i64
            }
            _ => self.on_numbers(sum(left.numbers())?, sum(right.numbers())?).ok_or_else(overflow)?,
        };
        Ok(Value::Number(number))
    }

    fn on_dice<W: Precision>(
        self,
        left: &Value<W>,
        right: &Value<W>,
        first: End,
        account: &mut Account<'_>,
    ) -> Result<Value<W>> {
        // AnyDice gives the right operand unchanged here, not 0 or 1. Its truth is the same.
        if self == Self::Or && left.is_empty_die() && right.is_dice() {
            return Ok(right.clone());
        }
        // A call that is too deep gives the empty die, so this lets `N + [again]` stop at N.
        if matches!(self, Self::Add | Self::Subtract | Self::Or)
            && left.is_empty_die() != right.is_empty_die()
        {
            let zero = Value::Number(0);
            let [left, right] = [left, right].map(|value| if value.is_empty_die() { &zero } else { value });
            return self.apply(left, right, first, account);
        }
        let (left, right, meter) = (left.total(account)?, right.total(account)?, &mut account.meter);
        let die = match self {
            _ if left.faces().len().min(right.faces().len()) <= 1 => {
                left.pairs(&right, |left, right| self.on_numbers(left, right), meter)
            }
            Self::Add => left.plus(&right, meter),
            Self::Subtract => left.plus(&right.negated(meter)?, meter),
            Self::Compare(comparison) => {
                left.contest(&right, End::Highest, |_, order| comparison.accepts(order).into(), meter)
            }
            _ => left.pairs(&right, |left, right| self.on_numbers(left, right), meter),
        };
        Value::one_die(die?, account)
    }
}

impl Prefix {
    pub(super) fn apply<W: Precision>(
        self,
        operand: &Value<W>,
        account: &mut Account<'_>,
    ) -> Result<Value<W>> {
        account.meter.spend(operand.numbers().len() as u64 / 16)?;
        Ok(Value::Number(match (self, operand) {
            (Self::Length, Value::Number(number)) => digits(*number, End::Lowest).len() as i64,
            (Self::Length, Value::Sequence(numbers)) => numbers.len() as i64,
            (Self::Length, Value::Dice(pool)) => pool.count as i64,
            (Self::Negate, Value::Dice(pool)) => return dice::negated(pool, account).map(Value::Dice),
            (Self::Negate, _) => sum(operand.numbers())?.checked_neg().ok_or_else(overflow)?,
            (Self::Not, Value::Dice(pool)) => {
                let die = pool.total(account)?.map(|total| Some((total == 0).into()), &mut account.meter)?;
                return Value::one_die(die, account);
            }
            (Self::Not, _) => (sum(operand.numbers())? == 0).into(),
        }))
    }
}

/// A negative exponent divides, and so truncates towards zero.
fn power(base: i64, exponent: i64) -> Option<i64> {
    match (base, exponent) {
        (_, 0) | (1, _) => Some(1),
        (-1, _) => Some(if exponent % 2 == 0 { 1 } else { -1 }),
        (0, _) | (_, ..0) => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}

/// Each digit has the sign of the number. `first` is the significance of the first.
fn digits(mut number: i64, first: End) -> smallvec::SmallVec<[i64; 19]> {
    let mut digits = smallvec::smallvec![number % 10];
    while number / 10 != 0 {
        number /= 10;
        digits.push(number % 10);
    }
    if first == End::Highest {
        digits.reverse();
    }
    digits
}

/// The index of a position counted from 1, if it lies among `length` things.
#[inline]
pub(super) fn index(position: i64, length: usize) -> Option<usize> {
    usize::try_from(position).ok()?.checked_sub(1).filter(|&index| index < length)
}

#[inline]
fn sum_at(positions: &[i64], numbers: &[i64]) -> Result<i64> {
    let mut indices = positions.iter().filter_map(|&position| index(position, numbers.len()));
    indices.try_fold(0i64, |sum, index| sum.checked_add(numbers[index])).ok_or_else(overflow)
}
