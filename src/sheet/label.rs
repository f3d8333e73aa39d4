//! The names of statistics and rolls, in which case and accents do not matter.

use std::borrow::Cow;
use std::fmt;

use icu_normalizer::DecomposingNormalizerBorrowed;
use smallvec::SmallVec;

use crate::error::excerpt;
use crate::name::{Name, composed, is_combining_mark};

/// A name as a template spells it, such as `Force mentale`.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    spelling: String,
    folded: String,
    key: String,
}

impl Label {
    pub(super) fn new(spelling: &str) -> Self {
        let spelling = composed(&spelling.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned();
        Self { folded: fold(&spelling), key: key_of(&spelling), spelling }
    }

    pub(crate) fn spelling(&self) -> &str {
        &self.spelling
    }

    /// The form that labels are compared by: `force_mentale`.
    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    /// How many bytes at the start of a formula's `text` spell this whole name.
    pub(super) fn length_at_start(&self, text: &str) -> Option<usize> {
        spelled_length(&self.folded, text).or_else(|| spelled_length(&self.key, text))
    }
}

/// Short enough for a message.
impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        excerpt(&self.spelling).fmt(f)
    }
}

/// The words of `text` in lower case and without accents, joined by `_`.
pub(super) fn key_of(text: &str) -> String {
    let folded = fold(text);
    let words = folded
        .split(|c| c == '_' || !Name::is_letter(c))
        .map(|word| word.trim_start_matches(is_combining_mark))
        .filter(|word| !word.is_empty());
    composed(&words.collect::<Vec<_>>().join("_")).into_owned()
}

fn fold(text: &str) -> String {
    decomposed(text).chars().flat_map(fold_char).collect()
}

fn decomposed(text: &str) -> Cow<'_, str> {
    DecomposingNormalizerBorrowed::new_nfd().normalize(text)
}

/// What stands for a character where case and accents do not matter.
pub(super) fn fold_char(c: char) -> SmallVec<[char; 4]> {
    let mut folded = SmallVec::new();
    if c.is_ascii_graphic() {
        folded.push(c.to_ascii_lowercase());
        return folded;
    }
    for c in decomposed(c.encode_utf8(&mut [0; 4])).chars().flat_map(char::to_lowercase) {
        match c {
            // Only accents: in other scripts a mark makes another letter.
            '\u{300}'..='\u{36f}' => {}
            'œ' => folded.extend(['o', 'e']),
            'æ' => folded.extend(['a', 'e']),
            'ß' => folded.extend(['s', 's']),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'ς' => folded.push('σ'),
            '’' => folded.push('\''),
            '\u{2010}'..='\u{2015}' => folded.push('-'),
            c if c.is_whitespace() => folded.push(' '),
            c => folded.push(c),
        }
    }
    folded
}

/// A hyphen in the text never stands for a space in the name: it may be a subtraction.
fn spelled_length(folded_name: &str, text: &str) -> Option<usize> {
    let mut wanted = folded_name;
    let mut is_after_space = false;
    for (index, c) in text.char_indices() {
        let typed = fold_char(c);
        let is_space = *typed == [' '];
        if typed.is_empty() || (is_space && is_after_space && !wanted.is_empty()) {
            continue;
        }
        if wanted.is_empty() {
            // In `mightd6` the name counts the dice.
            let starts_die = c == 'd' && text[index + 1..].starts_with(|c: char| c.is_ascii_digit());
            let runs_on = !starts_die && Name::is_letter(c) && folded_name.ends_with(Name::is_letter);
            return (!runs_on).then_some(index);
        }
        wanted = match typed.iter().try_fold(wanted, |rest, &c| rest.strip_prefix(c)) {
            None if is_space => wanted.strip_prefix(['-', '_'])?,
            rest => rest?,
        };
        is_after_space = is_space;
    }
    wanted.is_empty().then_some(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_ignore_case_accents_and_punctuation() {
        assert_eq!(key_of("Épée  longue"), "epee_longue");
        assert_eq!(key_of("Dexte\u{301}rite\u{301}"), "dexterite");
        assert_eq!(key_of("❤️ Coup d’Œil (bis)"), "coup_d_oeil_bis");
        assert_ne!(key_of("かん"), key_of("がん"));
    }

    #[test]
    fn only_whole_names_match() {
        let matched =
            |name, text: &'static str| Label::new(name).length_at_start(text).map(|end| &text[..end]);
        assert_eq!(matched("Con", "constitution"), None);
        assert_eq!(matched("Con", "CON+1"), Some("CON"));
        assert_eq!(matched("Dextérité", "dexte\u{301}rite\u{301} "), Some("dexte\u{301}rite\u{301}"));
        assert_eq!(matched("Force mentale", "force  mentale*2"), Some("force  mentale"));
        assert_eq!(matched("Force mentale", "force_mentale"), Some("force_mentale"));
        assert_eq!(matched("Force mentale", "force-mentale"), None);
        assert_eq!(matched("Sang-froid", "sang-froid-1"), Some("sang-froid"));
        assert_eq!(matched("Sang-froid", "sang - froid"), None);
        assert_eq!(matched("Sang-froid", "sang  froid"), Some("sang  froid"));
        assert_eq!(matched("Cœur", "COEUR+1"), Some("COEUR"));
    }
}
