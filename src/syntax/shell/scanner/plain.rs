//! Reads a short sum of plain terms, such as `4d6kh3 + 2`, without the grammar.
//!
//! It never reports a fault: whatever is unusual or wrong is left to the whole language.

use super::lexeme::{self, ModifierLexeme, digits_at_start, skip_spaces};
use crate::ir::{Explosion, PlainSum, PlainTerm};

/// With these, no sum overflows or has too many dice.
const LONGEST_TEXT: usize = 200;
const MOST_DIGITS: usize = 4;

pub(crate) fn plain_sum(text: &str) -> Option<PlainSum> {
    let (mut sum, mut sign) = (PlainSum::default(), 1);
    let mut rest = Some(text).filter(|text| text.len() <= LONGEST_TEXT)?;
    loop {
        rest = skip_spaces(rest);
        let first = number(&mut rest)?;
        match rest.strip_prefix('d') {
            Some(after) => {
                rest = after;
                sum.terms.push((sign, term(first.unwrap_or(1), &mut rest)?));
            }
            None => sum.constant += sign * i64::from(first?),
        }
        (sign, rest) = match skip_spaces(rest).split_at_checked(1) {
            Some(("+", after)) => (1, after),
            Some(("-", after)) => (-1, after),
            _ => return skip_spaces(rest).is_empty().then_some(sum),
        };
    }
}

/// Takes any digits that start `rest`, and gives up if there are many.
fn number(rest: &mut &str) -> Option<Option<u32>> {
    let digits;
    (digits, *rest) = rest.split_at(digits_at_start(rest));
    (digits.len() <= MOST_DIGITS).then(|| digits.parse().ok())
}

/// Takes what follows the `d`.
fn term(count: u32, rest: &mut &str) -> Option<PlainTerm> {
    let sides = number(rest)?.filter(|&sides| sides > 1 && count > 0)?;
    let mut term =
        PlainTerm { count: count as usize, sides, explodes: false, selection: None, success: None };
    while let Some((modifier, length)) = lexeme::first(rest).filter(|_| term.selection.is_none()) {
        *rest = &rest[length..];
        match modifier {
            ModifierLexeme::Explode(Explosion::Add) if !term.explodes => term.explodes = true,
            ModifierLexeme::Select(selection) => {
                let named = number(rest)?.or(Some(1)).filter(|named| (1..=count).contains(named))?;
                term.selection = Some((selection, named.into()));
            }
            _ => return None,
        }
    }
    Some(term)
}
