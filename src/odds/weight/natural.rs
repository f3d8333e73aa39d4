//! Big natural numbers that are added to in place.
//!
//! Exact odds are mostly sums of products of a few words each. [`UBig`] allocates every product, which costs several
//! times the arithmetic, so this does those sums itself and leaves all else to it.

use dashu_int::{DoubleWord, UBig, Word};
use smallvec::SmallVec;

/// On numbers of more words than this, [`UBig`] is quicker.
const LONG: usize = 24;

/// The words from the least significant, with no zero at the end.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Natural(SmallVec<[Word; 3]>);

impl Natural {
    #[inline]
    pub(super) fn words(&self) -> &[Word] {
        &self.0
    }

    #[inline]
    pub(super) fn is_one(&self) -> bool {
        *self.0 == [1]
    }

    pub(crate) fn to_big(&self) -> UBig {
        UBig::from_words(&self.0)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds `a` times `b`, without a loop in the common case of one word each.
    #[inline]
    pub(super) fn add_product(&mut self, a: &Self, b: &Self) {
        match (&mut *self.0, a.words(), b.words()) {
            ([own], &[a], &[b]) if let Some(sum) = a.checked_mul(b).and_then(|it| it.checked_add(*own)) => {
                *own = sum
            }
            ([], &[a], &[b]) if let Some(product) = a.checked_mul(b) => self.0.push(product),
            (_, [], _) => {}
            _ => self.add_long_product(a, b),
        }
    }

    fn add_long_product(&mut self, a: &Self, b: &Self) {
        let (short, long) =
            if a.0.len() <= b.0.len() { (a.words(), b.words()) } else { (b.words(), a.words()) };
        match *short {
            [] => {}
            [word] => self.add_words(&[word], long),
            _ if short.len() <= LONG => self.add_words(short, long),
            _ => self.add_words(&[1], (a.to_big() * b.to_big()).as_words()),
        }
    }

    /// Adds `other`, without a loop in the common case of one word each.
    #[inline]
    pub(super) fn increase(&mut self, other: &Self) {
        match (&mut *self.0, other.words()) {
            (_, []) => {}
            ([], _) => self.clone_from(other),
            ([own], &[word]) if let Some(sum) = own.checked_add(word) => *own = sum,
            _ => self.add_long(other),
        }
    }

    /// Kept apart so that [`Self::increase`] stays small enough to inline.
    fn add_long(&mut self, other: &Self) {
        self.add_words(&[1], &other.0);
    }

    /// Adds the product of two numbers by long multiplication. Neither is zero.
    #[inline(always)]
    fn add_words(&mut self, factors: &[Word], words: &[Word]) {
        let least = factors.len() + words.len() - 1;
        if self.0.len() < least {
            self.widen(least);
        }
        for (place, &factor) in factors.iter().enumerate() {
            let (low, high) = self.0[place..].split_at_mut(words.len());
            let mut carry = 0;
            for (sum, &word) in low.iter_mut().zip(words) {
                let whole = DoubleWord::from(word) * DoubleWord::from(factor)
                    + DoubleWord::from(*sum)
                    + DoubleWord::from(carry);
                (*sum, carry) = (whole as Word, (whole >> Word::BITS) as Word);
            }
            let mut high = high.iter_mut();
            while carry != 0
                && let Some(sum) = high.next()
            {
                *sum = sum.wrapping_add(carry);
                carry = Word::from(*sum < carry);
            }
            if carry != 0 {
                self.0.push(carry);
            }
        }
    }

    /// Pads with zeros to `length` words, and leaves room for a carry.
    fn widen(&mut self, length: usize) {
        if length > self.0.capacity() {
            self.0.grow(length + 1);
        }
        while self.0.len() < length {
            self.0.push(0);
        }
    }

    /// Subtracts `other`, which is no larger.
    pub(super) fn subtract(&mut self, other: &Self) {
        let mut borrows = false;
        for (own, word) in self.0.iter_mut().zip(other.0.iter().copied().chain(std::iter::repeat(0))) {
            (*own, borrows) = own.borrowing_sub(word, borrows);
        }
        self.trim();
    }

    /// Divides, rounding down.
    pub(in crate::odds) fn divide(&mut self, divisor: &Self) {
        let divisor = match *divisor.words() {
            [1] => return,
            [word] if self.0.len() <= LONG => word,
            _ => return *self = Self::from(&(self.to_big() / divisor.to_big())),
        };
        let mut rest = 0;
        for word in self.0.iter_mut().rev() {
            let whole = DoubleWord::from(rest) << Word::BITS | DoubleWord::from(*word);
            let quotient = (whole / DoubleWord::from(divisor)) as Word;
            (*word, rest) = (quotient, word.wrapping_sub(quotient.wrapping_mul(divisor)));
        }
        self.trim();
    }

    /// Drops the zeros at the most significant end.
    fn trim(&mut self) {
        self.0.truncate(self.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
    }
}

impl Clone for Natural {
    /// The derived one would copy word by word.
    #[inline]
    fn clone(&self) -> Self {
        match *self.0 {
            [] => Self::default(),
            [word] => Self(SmallVec::from_buf_and_len([word, 0, 0], 1)),
            _ => Self(SmallVec::from_slice(&self.0)),
        }
    }

    /// Keeps the memory.
    fn clone_from(&mut self, source: &Self) {
        if !self.0.spilled() {
            return *self = source.clone();
        }
        self.clear();
        self.0.extend_from_slice(&source.0);
    }
}

impl From<&UBig> for Natural {
    fn from(number: &UBig) -> Self {
        Self(SmallVec::from_slice(number.as_words()))
    }
}

impl From<u128> for Natural {
    #[inline]
    fn from(mut number: u128) -> Self {
        let mut words = SmallVec::new();
        while number > 0 {
            words.push(number as Word);
            number >>= Word::BITS;
        }
        Self(words)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_agrees_with_the_library() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut number = || {
            let length = [0, 1, 1, 2, 3, 7, 30][random.random_range(0..7)];
            // Words at the extremes make the longest carries.
            let word = |_| [0, 1, Word::MAX, Word::MAX, random.random()][random.random_range(0..5)];
            UBig::from_words(&(0..length).map(word).collect::<Vec<_>>())
        };
        for _ in 0..5000 {
            let [start, a, b, c] = [(); 4].map(|()| number());
            let mut sum = Natural::from(&start);
            sum.add_product(&(&a).into(), &(&b).into());
            assert_eq!(sum, (&(&start + &a * &b)).into());
            sum.increase(&(&c).into());
            sum.subtract(&(&start).into());
            assert_eq!(sum, (&(&a * &b + &c)).into());
            sum.divide(&(&(&a + 1u8)).into());
            assert_eq!(sum, (&((&a * &b + &c) / (&a + 1u8))).into());
        }
        assert_eq!(Natural::from(u128::MAX - 1).to_big(), UBig::from(u128::MAX - 1));
    }
}
