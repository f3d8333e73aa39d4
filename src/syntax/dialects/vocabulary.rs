//! How each dialect spells its dice, modifiers, operators and functions. What they do is in the dialect's module.

use crate::ir::Explosion::{self, Add, Compound, CompoundPenetrate, Once, Penetrate};
use crate::spelling::{NamedDie, Spelling, strip_prefix_any_case};
use crate::value::End::{self, Highest, Lowest};
use crate::value::{BinaryOp, Selection};

pub(super) struct Vocabulary {
    /// What a message calls the dialect.
    pub(super) tool: &'static str,
    pub(super) dice: Spelling,
    /// In lower case. Any case matches, and the longest match counts.
    modifiers: &'static [(&'static str, Keyword)],
    /// The symbols that other dialects have, and this one does not.
    pub(super) lacks: &'static [&'static str],
    /// What `%` means.
    pub(super) percent: BinaryOp,
    /// Those of JavaScript's `Math` that it has.
    pub(super) functions: &'static [&'static str],
}

/// What a modifier's name asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Keyword {
    Explode(Explosion),
    /// Until the die no longer matches.
    Reroll,
    /// The same in the shell's spelling, which a template may use too.
    ShellReroll,
    RerollOnce,
    RerollAndAdd,
    Unique,
    Select(Selection),
    /// A keep or a drop whose end, or test, is written after it.
    Keep,
    Drop,
    /// The `l` of `k3l`.
    End(End),
    Advantage,
    Clamp(End),
    Sort(End),
    Successes,
    Failures,
    Even,
    Odd,
    DeductFailures,
    SubtractFailures,
    Margin,
    /// The side of a coin that is called.
    Call,
    /// Only marks the dice that are a success, or a failure.
    Highlight {
        is_success: bool,
    },
    /// Marks equal dice, or counts the faces that have them.
    Match {
        counts: bool,
    },
}

const KEEP_HIGHEST: Keyword = Keyword::Select(Selection::Keep(Highest));
const KEEP_LOWEST: Keyword = Keyword::Select(Selection::Keep(Lowest));
const DROP_HIGHEST: Keyword = Keyword::Select(Selection::Drop(Highest));
const DROP_LOWEST: Keyword = Keyword::Select(Selection::Drop(Lowest));

#[rustfmt::skip]
pub(super) const ROLL20: Vocabulary = Vocabulary {
    tool: "Roll20",
    dice: Spelling {
        named_sides: &[("f", NamedDie::Fate)],
        // `d%` is noticed only to be refused.
        sides_openers: &["(", "[[", "@{", "%"],
        number_openers: &["(", "[[", "@{"],
        modifier_length: |text| ROLL20.modifier_length(text),
        ..Spelling::PLAIN
    },
    modifiers: &[
        ("!", Keyword::Explode(Add)), ("!!", Keyword::Explode(Compound)), ("!p", Keyword::Explode(Penetrate)),
        ("r", Keyword::Reroll), ("ro", Keyword::RerollOnce),
        ("k", KEEP_HIGHEST), ("kh", KEEP_HIGHEST), ("kl", KEEP_LOWEST),
        ("d", DROP_LOWEST), ("dl", DROP_LOWEST), ("dh", DROP_HIGHEST),
        ("f", Keyword::Failures),
        ("cs", Keyword::Highlight { is_success: true }), ("cf", Keyword::Highlight { is_success: false }),
        ("s", Keyword::Sort(Lowest)), ("sa", Keyword::Sort(Lowest)), ("sd", Keyword::Sort(Highest)),
        ("m", Keyword::Match { counts: false }), ("mt", Keyword::Match { counts: true }),
    ],
    lacks: &["//"],
    percent: BinaryOp::Remainder,
    functions: &["floor", "ceil", "round", "abs"],
};

#[rustfmt::skip]
pub(super) const FOUNDRY: Vocabulary = Vocabulary {
    tool: "Foundry",
    dice: Spelling {
        named_sides: &[("f", NamedDie::Fate), ("c", NamedDie::Coin)],
        sides_openers: &["(", "@", "%"],
        number_openers: &["@"],
        modifier_length: |text| FOUNDRY.modifier_length(text),
        ..Spelling::PLAIN
    },
    modifiers: &[
        ("x", Keyword::Explode(Add)), ("xo", Keyword::Explode(Once)),
        ("r", Keyword::RerollOnce), ("rr", Keyword::Reroll),
        ("k", KEEP_HIGHEST), ("kh", KEEP_HIGHEST), ("kl", KEEP_LOWEST),
        ("d", DROP_LOWEST), ("dl", DROP_LOWEST), ("dh", DROP_HIGHEST),
        ("min", Keyword::Clamp(Lowest)), ("max", Keyword::Clamp(Highest)),
        ("cs", Keyword::Successes), ("cf", Keyword::Failures), ("even", Keyword::Even), ("odd", Keyword::Odd),
        ("df", Keyword::DeductFailures), ("sf", Keyword::SubtractFailures), ("ms", Keyword::Margin),
        ("c", Keyword::Call),
    ],
    lacks: &["//", "**"],
    percent: BinaryOp::Remainder,
    functions: &["floor", "ceil", "round", "trunc", "abs", "sign", "min", "max", "sqrt", "pow"],
};

#[rustfmt::skip]
pub(super) const AVRAE: Vocabulary = Vocabulary {
    tool: "Avrae",
    dice: Spelling { letters: &['d'], named_sides: &[("%", NamedDie::Tens)], ..Spelling::PLAIN },
    modifiers: &[
        ("e", Keyword::Explode(Add)),
        ("rr", Keyword::Reroll), ("ro", Keyword::RerollOnce), ("ra", Keyword::RerollAndAdd),
        ("k", Keyword::Keep), ("p", Keyword::Drop),
        ("mi", Keyword::Clamp(Lowest)), ("ma", Keyword::Clamp(Highest)),
    ],
    lacks: &["**", "{", "="],
    percent: BinaryOp::Modulo,
    functions: &[],
};

#[rustfmt::skip]
pub(super) const TEMPLATE: Vocabulary = Vocabulary {
    tool: "a template",
    dice: Spelling {
        letters: &['d', 'D', 'w', 'W'],
        named_sides: &[
            ("%", NamedDie::Percentile), ("00", NamedDie::Percentile),
            ("f.1", NamedDie::SparseFate), ("f.2", NamedDie::Fate), ("f", NamedDie::Fate),
        ],
        sides_openers: &["(", "{", "$", "&", "["],
        number_openers: &["(", "{", "$", "&"],
        modifier_length: |text| TEMPLATE.modifier_length(text),
        starts_operator: super::formula::starts_operator,
    },
    modifiers: &[
        ("!", Keyword::Explode(Add)), ("!!", Keyword::Explode(Compound)), ("!o", Keyword::Explode(Once)),
        ("!p", Keyword::Explode(Penetrate)), ("!!p", Keyword::Explode(CompoundPenetrate)),
        ("r", Keyword::Reroll), ("rr", Keyword::ShellReroll), ("ro", Keyword::RerollOnce), ("u", Keyword::Unique),
        ("kh", KEEP_HIGHEST), ("kl", KEEP_LOWEST), ("dh", DROP_HIGHEST), ("dl", DROP_LOWEST),
        ("k", Keyword::Keep), ("d", Keyword::Drop), ("h", Keyword::End(Highest)), ("l", Keyword::End(Lowest)),
        ("a", Keyword::Advantage), ("min", Keyword::Clamp(Lowest)), ("max", Keyword::Clamp(Highest)),
        ("f", Keyword::Failures),
        ("cs", Keyword::Highlight { is_success: true }), ("cf", Keyword::Highlight { is_success: false }),
        ("s", Keyword::Sort(Lowest)), ("sa", Keyword::Sort(Lowest)), ("sd", Keyword::Sort(Highest)),
    ],
    lacks: &[],
    percent: BinaryOp::Modulo,
    // Any word may be a statistic, so a template looks for its functions itself.
    functions: &[],
};

impl Vocabulary {
    /// The modifier's name that `text` starts with, and its length.
    pub(super) fn modifier_at(&self, text: &str) -> Option<(Keyword, usize)> {
        let matches =
            self.modifiers.iter().filter(|(spelled, _)| strip_prefix_any_case(text, spelled).is_some());
        matches.map(|&(spelled, name)| (name, spelled.len())).max_by_key(|&(_, length)| length)
    }

    fn modifier_length(&self, text: &str) -> Option<usize> {
        self.modifier_at(text).map(|(_, length)| length)
    }
}
