//! Reads a template's JSON fields as the types that they should have, and reports those that do not.

use serde_json::Value as Json;

use super::problem::{Problems, path_of, suggesting};
use super::rules::Formula;
use crate::error::excerpt;
use crate::limits;
use crate::source::{Origin, Source};
use crate::value::{Comparison, Number};

/// The most statistics, rolls or criticals. Trying the formulas takes time that grows with its square.
const MOST_ENTRIES: usize = 500;
const LONGEST_NAME: usize = 200;

/// A value that is set, and its JSON path.
pub(super) struct Field<'a> {
    pub(super) path: String,
    pub(super) json: &'a Json,
}

pub(super) struct Reader<'a> {
    pub(super) problems: &'a mut Problems,
}

impl Reader<'_> {
    /// The entries of an object whose keys the template's author chooses.
    pub(super) fn named_entries<'j>(&mut self, field: Option<Field<'j>>) -> Vec<(&'j str, Field<'j>)> {
        let Some(field) = field else { return Vec::new() };
        let mut entries = self.entries(&field);
        if entries.len() > MOST_ENTRIES {
            self.problems.refuse(&field.path, format!("more than the limit of {MOST_ENTRIES} entries"));
            entries.clear();
        }
        entries.retain(|(name, entry)| {
            let fits = (1..=LONGEST_NAME).contains(&name.trim().chars().count());
            if !fits {
                self.problems.refuse(&entry.path, format!("a name has 1 to {LONGEST_NAME} characters"));
            }
            fits
        });
        entries
    }

    /// The known keys of an object, in the order asked.
    pub(super) fn fields<'j, const N: usize>(
        &mut self,
        field: Option<Field<'j>>,
        keys: [&str; N],
    ) -> [Option<Field<'j>>; N] {
        let mut found = [const { None }; N];
        for (key, entry) in field.map(|field| self.entries(&field)).unwrap_or_default() {
            match keys.iter().position(|&known| known == key) {
                Some(index) => found[index] = Some(entry).filter(|entry| !is_blank(entry.json)),
                None => self.problems.warn(&entry.path, suggesting("unknown key, ignored", key, &keys)),
            }
        }
        found
    }

    fn entries<'j>(&mut self, field: &Field<'j>) -> Vec<(&'j str, Field<'j>)> {
        let entries = match field.json {
            Json::Object(entries) => Some(entries),
            Json::Null => None,
            _ => self.expected(field, "an object in braces"),
        };
        let entries = entries.into_iter().flatten();
        entries.map(|(key, json)| (key.as_str(), Field { path: path_of(&field.path, key), json })).collect()
    }

    pub(super) fn flag(&mut self, field: Option<Field<'_>>) -> bool {
        let truth = field.and_then(|field| match field.json {
            Json::Bool(truth) => Some(*truth),
            Json::String(text) if let Ok(truth) = text.trim().to_lowercase().parse() => Some(truth),
            _ => self.expected(&field, "true or false"),
        });
        truth.unwrap_or(false)
    }

    pub(super) fn whole(&mut self, field: Option<Field<'_>>) -> Option<i64> {
        let field = field?;
        let number = as_text(field.json).and_then(|digits| parse_whole(&digits));
        number.or_else(|| self.expected(&field, "a whole number of at most 64 bits"))
    }

    pub(super) fn nonzero(&mut self, field: Option<Field<'_>>) -> Option<i64> {
        self.whole(field).filter(|&number| number != 0)
    }

    pub(super) fn formula(&mut self, field: Option<Field<'_>>) -> Option<Formula> {
        let field = field?;
        match as_text(field.json) {
            Some(text) if text.len() <= limits::TEXT_BYTES => {
                Some(Source::new(Origin::Formula(field.path), text.trim()))
            }
            _ => self.expected(&field, "a formula in quotes, of at most 1 MiB,"),
        }
    }

    pub(super) fn sign(&mut self, field: Option<Field<'_>>) -> Option<Comparison> {
        use Comparison::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        let field = field?;
        let comparison = match field.json {
            Json::String(sign) if sign.trim() == "=" => Some(Equal),
            Json::String(sign) => [Less, AtMost, Greater, AtLeast, Equal, Unequal]
                .into_iter()
                .find(|c| c.symbol() == sign.trim()),
            _ => None,
        };
        comparison.or_else(|| self.expected(&field, "one of < <= > >= = == !="))
    }

    fn expected<T>(&mut self, field: &Field<'_>, what: &str) -> Option<T> {
        self.problems.refuse(&field.path, format!("{what} is needed here, not {}", described(field.json)));
        None
    }
}

/// Whether a value says "not set".
pub(super) fn is_blank(json: &Json) -> bool {
    json.is_null() || json.as_str().is_some_and(|text| text.trim().is_empty())
}

/// A text, or the digits of a number.
pub(super) fn as_text(json: &Json) -> Option<String> {
    match json {
        Json::String(text) => Some(text.clone()),
        Json::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// What a message calls a value that is out of place.
pub(super) fn described(json: &Json) -> String {
    match json {
        Json::String(text) => format!("\"{}\"", excerpt(text)),
        Json::Array(_) => "an array".to_owned(),
        Json::Object(_) => "an object".to_owned(),
        _ => json.to_string(),
    }
}

/// Reads `12`, `+12` and `12.0`.
pub(crate) fn parse_whole(text: &str) -> Option<i64> {
    Number::parse(crate::syntax::Cleaned::new(text).text().trim())?.to_integer()
}
