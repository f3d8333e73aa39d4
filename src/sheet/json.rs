//! JSON as people write it: a trailing comma passes, and a repeated key is kept to be reported.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::error::excerpt;

#[derive(Clone, Debug)]
pub(super) enum Json {
    Null,
    Truth(bool),
    /// In decimal digits.
    Number(String),
    Text(String),
    Array,
    Object(Vec<(String, Json)>),
}

impl Json {
    /// Whether this says "not set".
    pub(super) fn is_blank(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text.trim().is_empty(),
            _ => false,
        }
    }
}

/// What a message calls a value that is out of place.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Truth(truth) => truth.fmt(f),
            Self::Number(digits) => excerpt(digits).fmt(f),
            Self::Text(text) => write!(f, "\"{}\"", excerpt(text)),
            Self::Array => f.write_str("an array"),
            Self::Object(_) => f.write_str("an object"),
        }
    }
}

/// `text` without a byte order mark, and with a space for each trailing comma, so that the lines
/// and columns of errors stay true.
pub(super) fn strict(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    let mut strict = text.as_bytes().to_vec();
    let (mut is_in_text, mut is_escaped) = (false, false);
    let (mut last, mut comma) = (b' ', None);
    for (index, byte) in text.bytes().enumerate() {
        if is_in_text {
            is_in_text = is_escaped || byte != b'"';
            is_escaped = !is_escaped && byte == b'\\';
        } else if !byte.is_ascii_whitespace() {
            if let (b'}' | b']', Some(trailing)) = (byte, comma) {
                strict[trailing] = b' ';
            }
            comma = (byte == b',' && !matches!(last, b'{' | b'[')).then_some(index);
            is_in_text = byte == b'"';
            last = byte;
        }
    }
    // Only ASCII was replaced, so this cannot fail.
    String::from_utf8(strict).unwrap_or_default()
}

/// The parser's complaint about `text`, and the character to blame if a word processor has put one there.
pub(super) fn explain(text: &str, fault: &serde_json::Error) -> String {
    // Column 0 is the end of the line before.
    let (number, column) = match fault.column() {
        0 => (fault.line().saturating_sub(1), usize::MAX),
        column => (fault.line(), column - 1),
    };
    let line = text.lines().nth(number.saturating_sub(1)).unwrap_or_default();
    let (before, after) = line.split_at(line.floor_char_boundary(column));
    let is_curly = |c: &char| "“”„‟«»".contains(*c);
    // A curly quote in place of a closing one is noticed only further on.
    let (culprit, name, wanted) = match (after.chars().next(), before.chars().rfind(is_curly)) {
        (Some(c), _) if is_curly(&c) || "‘’‚".contains(c) => (c, "a curly quote", "a straight `\"`"),
        (Some(c @ ('\u{a0}' | '\u{2007}' | '\u{202f}')), _) => (c, "a non-breaking space", "a plain space"),
        (Some(c @ ('\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')), _) => {
            (c, "an invisible character", "nothing")
        }
        (Some(c), _) if !c.is_ascii() && c.is_whitespace() => (c, "a special space", "a plain space"),
        (Some(c @ ('\u{2010}'..='\u{2015}' | '\u{2212}')), _) => (c, "a dash", "a plain `-`"),
        (_, Some(c)) => (c, "a curly quote", "a straight `\"`"),
        _ => return fault.to_string(),
    };
    format!("{fault}; line {number} has {name} (U+{:04X}) where JSON needs {wanted}", u32::from(culprit))
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyJson)
    }
}

struct AnyJson;

impl<'de> Visitor<'de> for AnyJson {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Json, E> {
        Ok(Json::Truth(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json, E> {
        Ok(Json::Number(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json, E> {
        Ok(Json::Number(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(Json::Number(number.to_string()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Json, A::Error> {
        // Not `IgnoredAny`, which would let arrays nest deeper than the store can read back.
        while elements.next_element::<Json>()?.is_some() {}
        Ok(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Json::Object)
    }
}

#[cfg(test)]
mod tests {
    use super::strict;

    #[test]
    fn only_trailing_commas_go() {
        assert_eq!(strict("{\"a\": [1, 2,\n], }"), "{\"a\": [1, 2 \n]  }");
        for untouched in [r#"{"a": "x,}"}"#, r#"{"a": "\",]"}"#, "{,}"] {
            assert_eq!(strict(untouched), untouched);
        }
        assert_eq!(strict(r#"{"é\\",}"#), r#"{"é\\" }"#);
    }
}
