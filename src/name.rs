//! Dotted names of variables and procedures.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// `text` with each letter and its accents as one character where Unicode has one, which is its form NFC.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

pub(crate) fn is_combining_mark(c: char) -> bool {
    !c.is_ascii() && GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// A name without its `$` or `.`. Names that differ only in case or Unicode composition are equal.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    key: Arc<str>,
    spelling: Arc<str>,
}

impl Name {
    pub(crate) fn new(typed: &str) -> Self {
        let spelling: Arc<str> = if typed.is_ascii() { typed.into() } else { composed(typed).into() };
        let key = if spelling.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            spelling.clone()
        } else {
            // Letter by letter, so that a final sigma folds like any other.
            let folded =
                spelling.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c });
            composed(&String::from_iter(folded)).into()
        };
        Self { key, spelling }
    }

    /// The form that names are compared, sorted and stored by.
    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    /// Whether this is `namespace` itself or a name below it.
    pub(crate) fn is_within(&self, namespace: &Self) -> bool {
        self.key.strip_prefix(namespace.key()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// The name `own` in this namespace.
    pub(crate) fn child(&self, own: &str) -> Self {
        Self::new(&format!("{self}.{own}"))
    }

    /// The first part of a name that has several: the `who` of `who.slots.one`.
    pub(crate) fn owner(&self) -> Option<Self> {
        self.key.split_once('.').map(|(owner, _)| Self::new(owner))
    }

    /// This name with `owner` in place of its first part.
    pub(crate) fn owned_by(&self, owner: &Self) -> Self {
        self.key.split_once('.').map_or_else(|| owner.clone(), |(_, own)| owner.child(own))
    }

    pub(crate) fn is_letter(c: char) -> bool {
        c.is_alphanumeric() || c == '_' || is_combining_mark(c)
    }

    /// How many bytes at the start of `text` form a name.
    pub(crate) fn length_at_start(text: &str) -> usize {
        if !text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return 0;
        }
        let mut end = 0;
        for (index, c) in text.char_indices() {
            if Self::is_letter(c) {
                end = index + c.len_utf8();
            } else if c != '.' || end != index {
                break;
            }
        }
        end
    }

    /// The names that stand in a text without a sign, each with its offset.
    pub(crate) fn words_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
        let mut offset = 0;
        text.split_inclusive(|c| !Self::is_letter(c) && !"$.".contains(c)).filter_map(move |word| {
            let start = offset;
            offset += word.len();
            Some((start, &word[..Self::length_at_start(word)])).filter(|(_, name)| !name.is_empty())
        })
    }

    /// The name that all of `text` spells, if it spells one.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        (!text.is_empty() && Self::length_at_start(text) == text.len()).then(|| Self::new(text))
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}
