//! Typed handles and variables, and the operators on them.

use std::marker::PhantomData;
use std::ops;

use super::Composer;
use super::composition::{RollId, VariableId};
use crate::value::{BinaryOp, Comparison, UnaryOp, Value};

/// The types of a mechanic's values: `i64`, `bool` and `String`.
#[expect(private_bounds, reason = "no other type may implement this")]
pub trait Scalar: Convert {}

pub(crate) trait Convert: Clone + Default {
    fn into_value(self) -> Value;
    fn from_value(value: &Value) -> Option<Self>;
}

impl Scalar for i64 {}
impl Convert for i64 {
    fn into_value(self) -> Value {
        self.into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        value.scalar_number()?.to_integer()
    }
}

impl Scalar for bool {}
impl Convert for bool {
    fn into_value(self) -> Value {
        self.into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        value.is_true().ok()
    }
}

impl Scalar for String {}
impl Convert for String {
    fn into_value(self) -> Value {
        self.as_str().into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        Some(value.to_string())
    }
}

/// One roll with a value of type `T`. However often it is used, it is rolled once.
///
/// `P<i64>` has `+ - * / % << >> & | ^` and `-`, where `/` and `%` truncate toward zero. `P<bool>` has
/// `& | ^` and `!`. `P<String>` has `+`, which appends a value of any type.
///
/// ```
/// let c = rollsh::Composer::new();
/// let die = c.dice(1, 6);
/// assert_eq!(c.finish(die - die)?.odds()?.outcomes().len(), 1);
/// assert_eq!(c.finish(die - c.dice(1, 6))?.odds()?.outcomes().len(), 11);
/// # Ok::<(), rollsh::Error>(())
/// ```
#[derive(Debug)]
pub struct P<'c, T> {
    pub(super) composer: &'c Composer,
    pub(super) id: RollId,
    pub(super) kind: PhantomData<T>,
}

/// A named place for a value of type `T`, which branches and loops can assign.
#[derive(Debug)]
pub struct Variable<'c, T> {
    pub(super) composer: &'c Composer,
    pub(super) id: VariableId,
    pub(super) kind: PhantomData<T>,
}

// Deriving these would ask for `T: Copy`.
impl<T> Copy for P<'_, T> {}
impl<T> Clone for P<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Variable<'_, T> {}
impl<T> Clone for Variable<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'c, T: Scalar> Variable<'c, T> {
    /// Its value at this point. Later assignments do not change the handle.
    pub fn get(self) -> P<'c, T> {
        self.composer.read(self.id)
    }

    /// Assigns it.
    pub fn set(self, value: impl Operand<'c, T>) {
        self.composer.assign(self.id, value);
    }
}

/// What can stand where a `P<T>` is wanted: a handle, a variable or a plain value.
pub trait Operand<'c, T> {
    /// The handle that it stands for.
    fn into_handle(self, composer: &'c Composer) -> P<'c, T>;
}

impl<'c, T: Scalar> Operand<'c, T> for P<'c, T> {
    fn into_handle(self, _: &'c Composer) -> Self {
        self
    }
}

impl<'c, T: Scalar> Operand<'c, T> for Variable<'c, T> {
    fn into_handle(self, _: &'c Composer) -> P<'c, T> {
        self.get()
    }
}

macro_rules! constants {
    ($($plain:ty => $scalar:ty),*) => {$(
        impl<'c> Operand<'c, $scalar> for $plain {
            fn into_handle(self, composer: &'c Composer) -> P<'c, $scalar> {
                composer.constant(self.into())
            }
        }
    )*};
}

constants!(i64 => i64, bool => bool, String => String, &str => String);

macro_rules! methods {
    ($operand:ty => $result:ty: $($(#[$doc:meta])* $name:ident $operator:expr,)*) => {$(
        $(#[$doc])*
        pub fn $name(self, other: impl Operand<'c, $operand>) -> P<'c, $result> {
            self.composer.binary(self, $operator, other)
        }
    )*};
}

impl<'c, T: Scalar> P<'c, T> {
    methods! { T => bool:
        /// `self == other`
        equals BinaryOp::Compare(Comparison::Equal),
        /// `self != other`
        differs_from BinaryOp::Compare(Comparison::Unequal),
    }
}

impl<'c> P<'c, i64> {
    methods! { i64 => bool:
        /// `self < other`
        less_than BinaryOp::Compare(Comparison::Less),
        /// `self <= other`
        at_most BinaryOp::Compare(Comparison::AtMost),
        /// `self > other`
        greater_than BinaryOp::Compare(Comparison::Greater),
        /// `self >= other`
        at_least BinaryOp::Compare(Comparison::AtLeast),
    }

    methods! { i64 => i64:
        /// The lesser of the two.
        min BinaryOp::Min,
        /// The greater of the two.
        max BinaryOp::Max,
    }
}

macro_rules! operators {
    ($scalar:ty: $($trait:ident $method:ident $operator:ident),*) => {$(
        impl<'c, R: Operand<'c, $scalar>> ops::$trait<R> for P<'c, $scalar> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                self.composer.binary(self, BinaryOp::$operator, other)
            }
        }

        impl<'c> ops::$trait<P<'c, $scalar>> for $scalar {
            type Output = P<'c, $scalar>;

            fn $method(self, other: P<'c, $scalar>) -> Self::Output {
                other.composer.binary(self, BinaryOp::$operator, other)
            }
        }
    )*};
}

operators!(i64: Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Quotient, Rem rem Remainder);
operators!(i64: Shl shl ShiftLeft, Shr shr ShiftRight, BitAnd bitand BitAnd, BitOr bitor BitOr, BitXor bitxor BitXor);
operators!(bool: BitAnd bitand BitAnd, BitOr bitor BitOr, BitXor bitxor BitXor);

impl ops::Neg for P<'_, i64> {
    type Output = Self;

    fn neg(self) -> Self {
        self.composer.unary(UnaryOp::Negate, self)
    }
}

impl ops::Not for P<'_, bool> {
    type Output = Self;

    fn not(self) -> Self {
        self.composer.unary(UnaryOp::Not, self)
    }
}

impl<'c, T: Scalar> ops::Add<P<'c, T>> for P<'c, String> {
    type Output = Self;

    fn add(self, more: P<'c, T>) -> Self {
        self.composer.join(self, more)
    }
}

impl ops::Add<&str> for P<'_, String> {
    type Output = Self;

    fn add(self, more: &str) -> Self {
        self.composer.join(self, more)
    }
}
