//! Exact fractions of 64-bit integers, and rounded numbers where those cannot hold a result.

mod rounded;

use std::cmp::Ordering;
use std::fmt;

use dashu_int::ops::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};

use self::rounded::Rounded;
use crate::error::{Code, Error, Result};

/// A number: a reduced fraction of 64-bit integers, wherever one can hold it.
///
/// It displays as a decimal where that ends (`3.5`), else as a fraction (`7/3`). A result that is too fine for
/// such a fraction is rounded to about 15 significant digits, of which 12 are shown: see [`Self::is_exact`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    /// For a rounded number, the bits of its mantissa.
    numerator: i64,
    /// For a rounded number, its exponent less [`ROUNDED`], which makes this negative.
    denominator: i64,
}

/// A numerator and a denominator, with room for their products.
type Wide = (i128, i128);

/// More than any exponent of a rounded number.
const ROUNDED: i64 = 1 << 40;

pub(crate) fn overflow() -> Error {
    Error::new(Code::Arithmetic, "overflow: the result does not fit in 64 bits").outgrown()
}

pub(super) fn division_by_zero() -> Error {
    Error::new(Code::Arithmetic, "division by zero")
}

impl Number {
    pub(crate) const ZERO: Self = Self::whole(0);
    pub(crate) const ONE: Self = Self::whole(1);

    pub(crate) const fn whole(numerator: i64) -> Self {
        Self { numerator, denominator: 1 }
    }

    /// Fails unless the fraction fits as it is.
    pub(crate) fn fraction(numerator: i128, denominator: i128) -> Result<Self> {
        if denominator == 0 {
            return Err(division_by_zero());
        }
        let (mut a, mut b) = (numerator.unsigned_abs(), denominator.unsigned_abs());
        while b != 0 {
            (a, b) = (b, a % b);
        }
        let common = i128::try_from(a).map_err(|_| overflow())? * denominator.signum();
        match (i64::try_from(numerator / common), i64::try_from(denominator / common)) {
            (Ok(numerator), Ok(denominator)) => Ok(Self { numerator, denominator }),
            _ => Err(overflow()),
        }
    }

    /// The fraction if it fits, and otherwise the same rounded.
    fn quotient(numerator: i128, denominator: i128) -> Result<Self> {
        match Self::fraction(numerator, denominator) {
            Err(_) if denominator != 0 => {
                Self::too_fine(Rounded::new(numerator as f64 / denominator as f64, 0))
            }
            fitting => fitting,
        }
    }

    /// A result of exact operands that does not fit. If that is because of its size, it is an overflow.
    fn too_fine(result: Rounded) -> Result<Self> {
        if result.exponent >= 63 { Err(overflow()) } else { Self::of_rounded(result) }
    }

    /// A fraction of any length, exactly if it fits. `denominator` is not zero.
    pub(crate) fn of_long_fraction(numerator: IBig, denominator: UBig) -> Result<Self> {
        let common = (&numerator).unsigned_abs().gcd(&denominator);
        let (above, below) = (numerator / &common, IBig::from(denominator / common));
        if let (Ok(numerator), Ok(denominator)) = (i64::try_from(&above), i64::try_from(&below)) {
            return Ok(Self { numerator, denominator });
        }
        let leading = |long: IBig| {
            let dropped = long.bit_len().saturating_sub(100);
            Rounded::new((long >> dropped).to_f64().value(), dropped as i64)
        };
        Self::of_rounded(leading(above).over(leading(below)))
    }

    /// A float that may be off by `error`. If a fraction lies that near which is too simple for this to be
    /// a coincidence, it is that fraction.
    pub(crate) fn of_float(float: f64, error: f64) -> Result<Self> {
        let is_near = |&(above, below): &(i64, i64)| (above as f64 / below as f64 - float).abs() <= error;
        let is_simple = |&(above, below): &(i64, i64)| above != 0 && (below as f64).powi(2) * error < 1e-4;
        match convergents(float).find(is_near).filter(is_simple) {
            Some((above, below)) => Self::fraction(above.into(), below.into()),
            None => Self::of_rounded(Rounded::new(float, 0)),
        }
    }

    /// Whole numbers, halves and the like come out exact, so that each has only one form.
    fn of_rounded(rounded: Rounded) -> Result<Self> {
        let (whole, exponent) = rounded.checked()?.parts();
        let places = -exponent - i64::from(whole.trailing_zeros());
        if whole == 0 {
            Ok(Self::ZERO)
        } else if places <= 20 && exponent <= 0 {
            Self::fraction(whole.into(), 1 << -exponent)
        } else {
            Ok(Self { numerator: rounded.mantissa.to_bits() as i64, denominator: rounded.exponent - ROUNDED })
        }
    }

    fn rounded(self) -> Rounded {
        if self.is_exact() {
            return Rounded::new(self.to_f64(), 0);
        }
        Rounded { mantissa: f64::from_bits(self.numerator as u64), exponent: self.denominator + ROUNDED }
    }

    /// Whether it is a fraction, as opposed to a rounded result that no fraction of 64-bit integers can hold.
    #[inline]
    pub fn is_exact(self) -> bool {
        self.denominator > 0
    }

    /// Itself if it is exact, and otherwise the nearest fraction of the same sign.
    fn nearest_fraction(self) -> (i64, i64) {
        if self.is_exact() {
            return (self.numerator, self.denominator);
        }
        let sign = self.rounded().mantissa.signum() as i64;
        match convergents(self.to_f64()).last() {
            None => (sign * i64::MAX, 1),
            Some((0, _)) => (sign, i64::MAX),
            Some(fraction) => fraction,
        }
    }

    /// Reads `-12`, `3.5`, `7/3`, or a rounded number as `{:#}` writes it. `None` if it is none of these, or does not fit.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Some((whole, exponent)) = text.split_once("*2^") {
            let whole = whole.parse::<i64>().ok().filter(|whole| whole.unsigned_abs() >> 52 == 1)?;
            return Self::of_rounded(Rounded::new(whole as f64, exponent.parse::<i32>().ok()?.into())).ok();
        }
        if let Some((above, below)) = text.split_once('/') {
            return Self::fraction(above.parse::<i64>().ok()?.into(), below.parse::<i64>().ok()?.into()).ok();
        }
        let Some((whole, decimals)) = text.split_once('.') else {
            return text.parse().ok().map(Self::whole);
        };
        if decimals.is_empty() || !decimals.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        // From the last digit back, so that every decimal that `Display` writes is read again.
        let mut part = Self::ZERO;
        for digit in decimals.bytes().rev() {
            let (above, below) = part.wide();
            part = Self::fraction(above + i128::from(digit - b'0') * below, below * 10).ok()?;
        }
        let is_negative = whole.starts_with('-');
        let whole = Self::whole(if matches!(whole, "" | "-" | "+") { 0 } else { whole.parse().ok()? });
        if is_negative { whole.minus(part) } else { whole.plus(part) }.ok().filter(|read| read.is_exact())
    }

    /// The numerator, which carries the sign. For a rounded number, that of the nearest fraction.
    pub fn numerator(self) -> i64 {
        self.nearest_fraction().0
    }

    /// The denominator, always positive. For a rounded number, that of the nearest fraction.
    pub fn denominator(self) -> i64 {
        self.nearest_fraction().1
    }

    /// The number, if it is whole.
    #[inline]
    pub fn to_integer(self) -> Option<i64> {
        (self.denominator == 1).then_some(self.numerator)
    }

    /// The number as a float, which may round it.
    pub fn to_f64(self) -> f64 {
        if self.is_exact() {
            self.numerator as f64 / self.denominator as f64
        } else {
            self.rounded().to_f64()
        }
    }

    fn wide(self) -> Wide {
        let (numerator, denominator) = self.nearest_fraction();
        (numerator.into(), denominator.into())
    }

    /// Both numerators over one denominator, and that denominator.
    fn aligned(self, other: Self) -> (i128, i128, i128) {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        (a * d, c * b, b * d)
    }

    fn combine(
        self,
        other: Self,
        exact: fn(Wide, Wide) -> Wide,
        rounded: fn(Rounded, Rounded) -> Rounded,
    ) -> Result<Self> {
        if !self.is_exact() || !other.is_exact() {
            return Self::of_rounded(rounded(self.rounded(), other.rounded()));
        }
        let (above, below) = exact(self.wide(), other.wide());
        Self::quotient(above, below)
    }

    #[inline]
    pub(crate) fn plus(self, other: Self) -> Result<Self> {
        match self.to_integer().zip(other.to_integer()) {
            Some((a, b)) => a.checked_add(b).map(Self::whole).ok_or_else(overflow),
            None => self.combine(other, |(a, b), (c, d)| (a * d + c * b, b * d), Rounded::plus),
        }
    }

    #[inline]
    pub(crate) fn minus(self, other: Self) -> Result<Self> {
        match self.to_integer().zip(other.to_integer()) {
            Some((a, b)) => a.checked_sub(b).map(Self::whole).ok_or_else(overflow),
            None => self.combine(other, |(a, b), (c, d)| (a * d - c * b, b * d), Rounded::minus),
        }
    }

    pub(crate) fn times(self, other: Self) -> Result<Self> {
        match self.to_integer().zip(other.to_integer()) {
            Some((a, b)) => a.checked_mul(b).map(Self::whole).ok_or_else(overflow),
            None => self.combine(other, |(a, b), (c, d)| (a * c, b * d), Rounded::times),
        }
    }

    pub(crate) fn over(self, other: Self) -> Result<Self> {
        if other == Self::ZERO {
            return Err(division_by_zero());
        }
        self.combine(other, |(a, b), (c, d)| (a * d, b * c), Rounded::over)
    }

    pub(crate) fn floored_over(self, other: Self) -> Result<Self> {
        if !self.is_exact() || !other.is_exact() {
            return Ok(self.over(other)?.made_whole(Self::floor));
        }
        let (a, b, _) = self.aligned(other);
        Self::fraction(floor_div(a, b)?, 1)
    }

    /// The remainder, with the sign of `other`.
    pub(crate) fn modulo(self, other: Self) -> Result<Self> {
        if !self.is_exact() || !other.is_exact() {
            return self.minus(self.floored_over(other)?.times(other)?);
        }
        let (a, b, common) = self.aligned(other);
        Self::quotient(a - floor_div(a, b)? * b, common)
    }

    pub(crate) fn power(self, exponent: i64) -> Result<Self> {
        let base = if exponent < 0 { Self::ONE.over(self)? } else { self };
        // Only 0, 1 and -1 survive large exponents, and for them only the parity counts.
        let magnitude = exponent.unsigned_abs();
        let exponent = if magnitude > 64 { 64 + magnitude % 2 } else { magnitude } as u32;
        match (base.numerator.checked_pow(exponent), base.denominator.checked_pow(exponent)) {
            _ if !base.is_exact() => Self::of_rounded(base.rounded().power(magnitude)?),
            (Some(numerator), Some(denominator)) => Ok(Self { numerator, denominator }),
            _ => Self::too_fine(base.rounded().power(magnitude)?),
        }
    }

    pub(crate) fn negated(self) -> Result<Self> {
        Self::ZERO.minus(self)
    }

    /// The number after `rounding`. One that is too large for 64 bits has no fraction left to lose.
    pub(crate) fn made_whole(self, rounding: impl FnOnce(Self) -> i64) -> Self {
        if self.is_exact() || self.rounded().exponent < 63 { Self::whole(rounding(self)) } else { self }
    }

    pub(crate) fn floor(self) -> i64 {
        let (above, below) = self.nearest_fraction();
        above.div_euclid(below)
    }

    pub(crate) fn ceil(self) -> i64 {
        self.floor() + i64::from(self.denominator() != 1)
    }

    /// Halves go away from zero.
    pub(crate) fn round(self) -> i64 {
        let (above, below) = self.wide();
        ((2 * above + above.signum() * below) / (2 * below)) as i64
    }

    pub(crate) fn is_decimal(self) -> bool {
        let mut rest = self.denominator >> self.denominator.trailing_zeros();
        while rest % 5 == 0 {
            rest /= 5;
        }
        rest == 1 || !self.is_exact()
    }
}

/// Ever nearer fractions, for as long as they fit: the convergents of the float's continued fraction.
fn convergents(float: f64) -> impl Iterator<Item = (i64, i64)> {
    let (whole, exponent) = Rounded::new(float, 0).parts();
    let (mut above, mut below) = match exponent {
        _ if !float.is_finite() => (0, 0),
        ..-126 => (0, 1),
        -126..0 => (i128::from(whole), 1 << -exponent),
        0..64 => (i128::from(whole) << exponent, 1),
        _ => (0, 0),
    };
    let (mut earlier, mut latest) = ((0i64, 1i64), (1i64, 0i64));
    std::iter::from_fn(move || {
        let term = i64::try_from(above.checked_div_euclid(below)?).ok()?;
        (above, below) = (below, above.rem_euclid(below));
        let next = |latest: i64, earlier: i64| term.checked_mul(latest)?.checked_add(earlier);
        (earlier, latest) = (latest, (next(latest.0, earlier.0)?, next(latest.1, earlier.1)?));
        Some(latest)
    })
}

fn floor_div(a: i128, b: i128) -> Result<i128> {
    match b.signum() {
        0 => Err(division_by_zero()),
        sign => Ok((a * sign).div_euclid(b * sign)),
    }
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self::whole(whole)
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.is_exact(), other.is_exact()) {
            (true, true) if self.denominator == other.denominator => self.numerator.cmp(&other.numerator),
            (true, true) => {
                let (a, b, _) = self.aligned(*other);
                a.cmp(&b)
            }
            (false, true) => self.rounded().compare_with_fraction(other.numerator, other.denominator),
            (true, false) => other.cmp(self).reverse(),
            (false, false) => self.rounded().minus(other.rounded()).mantissa.total_cmp(&0.0),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.denominator == 1 {
            return write!(f, "{}", self.numerator);
        }
        if !self.is_exact() {
            return self.rounded().fmt(f);
        }
        if !self.is_decimal() {
            return write!(f, "{}/{}", self.numerator, self.denominator);
        }
        let (above, below) = self.wide();
        write!(f, "{}{}.", if above < 0 { "-" } else { "" }, above.abs() / below)?;
        let mut rest = above.abs() % below;
        while rest != 0 {
            write!(f, "{}", rest * 10 / below)?;
            rest = rest * 10 % below;
        }
        Ok(())
    }
}

/// Reads `-2`, `+.5` or `1e-9`. The JSON reader does it, since `str::parse` would add 12 kB of tables to the browser page.
pub(crate) fn parse_float(text: &str) -> Option<f64> {
    let text = text.strip_prefix('+').filter(|size| !size.starts_with('-')).unwrap_or(text);
    serde_json::from_str(&format!("{}{text}", if text.starts_with('.') { "0" } else { "" })).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn what_is_displayed_is_read_back() {
        for (above, below) in
            [(7_i64, 2_i64), (-7, 3), (-1, 8), (i64::MIN, 1), (i64::MAX, 1 << 62), (1, 1 << 62)]
        {
            let value = Number::fraction(above.into(), below.into()).unwrap();
            assert_eq!(Number::parse(&value.to_string()), Some(value), "{value}");
        }
    }

    #[test]
    fn division_floors_and_rounding_leaves_zero() {
        assert_eq!(number("-7").floored_over(number("2")).unwrap(), number("-4"));
        assert_eq!(number("7").modulo(number("-3")).unwrap(), number("-2"));
        assert_eq!(number("3.5").modulo(number("1/3")).unwrap(), number("1/6"));
        assert_eq!((number("-2.5").round(), number("2.5").round(), number("7/3").round()), (-3, 3, 2));
    }

    #[test]
    fn a_fraction_that_is_too_fine_keeps_its_relative_precision() {
        let tiny = number("1/20").power(300).unwrap();
        assert!(!tiny.is_exact() && Number::ZERO < tiny && tiny < number("1/9223372036854775807"));
        assert_eq!(tiny.to_string(), "4.9090934653e-391");
        assert_eq!(
            Number::ONE.over(tiny).unwrap().made_whole(Number::round).to_string(),
            "2.03703597633e390"
        );
        assert_eq!(tiny.over(tiny).unwrap(), Number::ONE);
        assert_eq!((tiny.floor(), tiny.ceil(), tiny.negated().unwrap().floor()), (0, 1, -1));
        assert_eq!(Number::parse(&format!("{tiny:#}")), Some(tiny));
        assert_eq!(number("-5/6").power(41).unwrap().to_string(), "-0.000566981530664");
        assert_eq!(number("6/5").power(40).unwrap().to_string(), "1469.77156797");
    }

    #[test]
    fn a_float_is_taken_for_a_fraction_only_if_that_is_simple() {
        assert_eq!(Number::of_float(4.2 - 1e-13, 1e-12).unwrap(), number("21/5"));
        assert_eq!(Number::of_float(0.0, 1e-12).unwrap(), Number::ZERO);
        for float in [std::f64::consts::PI, 1e-20] {
            assert_eq!(
                Number::of_float(float, 1e-12).map(|it| (it.is_exact(), it.to_f64())).unwrap(),
                (false, float)
            );
        }
    }

    #[test]
    fn overflow_is_an_error() {
        let least = Number::whole(i64::MIN);
        assert!(least.negated().is_err());
        assert!(least.floored_over(number("-1")).is_err());
        assert!(number("2").power(i64::MAX).is_err());
        assert_eq!(number("-1").power(i64::MAX).unwrap(), number("-1"));
        assert_eq!(number("-2").power(63).unwrap(), least);
    }
}
