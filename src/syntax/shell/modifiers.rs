//! The modifiers of a dice term, a row each: how one is spelled, what follows it, and what it does.

use crate::ir::{Explosion, NodeId};
use crate::pool::Modifier::{Clamp, Explode, Reroll, RerollUntilClear, Select, Sort, Unique};
use crate::syntax::lowering::term::Step::{self, Edge, Failure, Modify, Success};
use crate::value::End::{Highest, Lowest};
use crate::value::Selection::{Drop, Keep};
use crate::value::Test;

#[derive(Debug)]
pub(crate) struct Modifier {
    pub(super) spelling: &'static str,
    pub(super) form: Form,
}

impl PartialEq for Modifier {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Flag(fn() -> Step),
    Numbered(Argument, fn(NodeId) -> Step),
    /// The number may have a comparison sign before it, or be a range.
    Tested(Argument, fn(Test<NodeId>) -> Step),
}

/// The number after a modifier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Argument {
    /// 1 if it is left out.
    OrOne,
    Required,
    /// Required, so that a minus sign can only be its own.
    Signed,
}

const fn flag(spelling: &'static str, step: fn() -> Step) -> Modifier {
    Modifier { spelling, form: Form::Flag(step) }
}

const fn numbered(spelling: &'static str, number: Argument, step: fn(NodeId) -> Step) -> Modifier {
    Modifier { spelling, form: Form::Numbered(number, step) }
}

const fn tested(spelling: &'static str, number: Argument, step: fn(Test<NodeId>) -> Step) -> Modifier {
    Modifier { spelling, form: Form::Tested(number, step) }
}

/// A spelling may have two rows, and is then the flag unless a number or test follows it.
static MODIFIERS: &[Modifier] = &[
    numbered("kh", Argument::OrOne, |count| Modify(Select(Keep(Highest), count))),
    numbered("kl", Argument::OrOne, |count| Modify(Select(Keep(Lowest), count))),
    numbered("k", Argument::Required, |count| Modify(Select(Keep(Highest), count))),
    numbered("dh", Argument::OrOne, |count| Modify(Select(Drop(Highest), count))),
    numbered("dl", Argument::OrOne, |count| Modify(Select(Drop(Lowest), count))),
    numbered("d", Argument::Required, |count| Modify(Select(Drop(Lowest), count))),
    flag("d", || Edge(Lowest)),
    flag("a", || Edge(Highest)),
    flag("!", || Modify(Explode(Explosion::Add, None))),
    flag("!o", || Modify(Explode(Explosion::Once, None))),
    flag("!!", || Modify(Explode(Explosion::Compound, None))),
    flag("!p", || Modify(Explode(Explosion::Penetrate, None))),
    tested("!", Argument::Required, |test| Modify(Explode(Explosion::Add, Some(test)))),
    tested("!o", Argument::Required, |test| Modify(Explode(Explosion::Once, Some(test)))),
    tested("!!", Argument::Required, |test| Modify(Explode(Explosion::Compound, Some(test)))),
    tested("!p", Argument::Required, |test| Modify(Explode(Explosion::Penetrate, Some(test)))),
    tested("r", Argument::OrOne, |test| Modify(Reroll(test))),
    tested("ro", Argument::OrOne, |test| Modify(Reroll(test))),
    tested("rr", Argument::OrOne, |test| Modify(RerollUntilClear(vec![test]))),
    numbered("min", Argument::Signed, |bound| Modify(Clamp(Lowest, bound))),
    numbered("max", Argument::Signed, |bound| Modify(Clamp(Highest, bound))),
    flag("u", || Modify(Unique)),
    flag("sa", || Modify(Sort(Lowest))),
    flag("sd", || Modify(Sort(Highest))),
    tested("cs", Argument::Signed, Success),
    tested("cf", Argument::Signed, Failure),
];

/// For each byte, a bit for each row whose spelling starts with it.
static ROWS_BY_FIRST_BYTE: [u64; 256] = {
    let (mut rows, mut row) = ([0; 256], 0);
    while row < MODIFIERS.len() {
        rows[MODIFIERS[row].spelling.as_bytes()[0] as usize] |= 1 << row;
        row += 1;
    }
    rows
};

/// The modifier with the longest spelling that starts `text`.
pub(super) fn at_start(text: &str) -> Option<&'static Modifier> {
    let first = text.bytes().next()?.to_ascii_lowercase();
    let is_spelled = |row: &&Modifier| {
        text.as_bytes()
            .get(..row.spelling.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(row.spelling.as_bytes()))
    };
    let mut rows = ROWS_BY_FIRST_BYTE[usize::from(first)];
    let candidates = std::iter::from_fn(|| {
        let row = MODIFIERS.get(rows.trailing_zeros() as usize)?;
        rows &= rows - 1;
        Some(row)
    });
    candidates.filter(is_spelled).max_by_key(|row| {
        let fit = match (row.form, text.as_bytes().get(row.spelling.len())) {
            (Form::Flag(_), _) => 1,
            (_, Some(b'0'..=b'9' | b'(' | b'{' | b'$')) | (Form::Tested(..), Some(b'<' | b'>' | b'=')) => 2,
            (Form::Tested(..), _) if starts_faces(&text[row.spelling.len()..]) => 2,
            _ => 0,
        };
        (row.spelling.len(), fit)
    })
}

/// Whether `text` starts with several faces in brackets, as after the `r` of `4d6r[1, 2]`, and not with a label.
pub(super) fn starts_faces(text: &str) -> bool {
    let Some(inside) = text.strip_prefix('[') else { return false };
    let Some((inside, _)) = inside.split_once([']', '[', '\n']) else { return false };
    let is_value = |entry: &str| {
        !entry
            .split([' ', '+', '-', '*'])
            .any(|word| !word.starts_with('$') && word.contains(char::is_alphabetic))
    };
    inside.contains(',') && inside.split(',').any(is_value)
}

/// For the words that stand for a term with a modifier.
pub(super) fn named(spelling: &'static str) -> &'static Modifier {
    at_start(spelling).unwrap_or(&MODIFIERS[0])
}

impl Modifier {
    pub(super) fn is_count(&self) -> bool {
        matches!(self.spelling, "cs" | "cf")
    }

    pub(super) fn can_take_test(&self) -> bool {
        MODIFIERS.iter().any(|row| row.spelling == self.spelling && matches!(row.form, Form::Tested(..)))
    }

    /// `kh`, `kl`, `dh` and `dl`, which no word starts with, so that they may stand after a space.
    pub(super) fn names_an_end(&self) -> bool {
        matches!(self.spelling.as_bytes(), [b'k' | b'd', b'h' | b'l'])
    }
}
