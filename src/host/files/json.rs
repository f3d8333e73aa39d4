//! JSON as people write it: a trailing comma passes, and a repeated key is reported.

use std::fmt;

use rustc_hash::FxHashSet;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::error::excerpt;

/// Each path may be long, so their number bounds the memory.
const MOST_REPEATED: usize = 1_000;

/// `text` without a byte order mark, and with a space for each trailing comma, so that the lines
/// and columns of errors stay true.
pub(crate) fn strict(text: &str) -> String {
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
pub(crate) fn explain(text: &str, fault: &serde_json::Error) -> String {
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

/// The path, such as `statistics.Might`, of each key that an object has twice. A parsed value cannot
/// show them, since it keeps only the last. Only the first document is searched, and only for 1,000 keys.
pub(crate) fn repeated_keys(text: &str) -> Vec<String> {
    let mut search = Search::default();
    // Whoever parses the text reports its faults.
    let _ = search.deserialize(&mut serde_json::Deserializer::from_str(text));
    search.repeated
}

#[derive(Default)]
struct Search {
    path: Vec<String>,
    repeated: Vec<String>,
}

impl<'de> DeserializeSeed<'de> for &mut Search {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! pass_over {
    ($($method:ident($($value:ty)?),)*) => {$(
        fn $method<E>(self, $(_: $value)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for &mut Search {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    pass_over! { visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str), }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        while elements.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut seen = FxHashSet::default();
        while let Some(key) = entries.next_key::<String>()? {
            self.path.push(excerpt(&key).into_owned());
            if !seen.insert(key) && self.repeated.len() < MOST_REPEATED {
                self.repeated.push(self.path.join("."));
            }
            entries.next_value_seed(&mut *self)?;
            self.path.pop();
        }
        Ok(())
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
