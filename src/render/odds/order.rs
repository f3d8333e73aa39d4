//! The order of rows in tables and charts.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::distribution::Odds;
use crate::value::{Number, Value};

/// Texts are listed in the order that the program writes them. One that it builds, such as `hit for 12`,
/// is placed by its first words, and then by its numbers.
pub(super) struct TextOrder<'a> {
    positions: FxHashMap<&'a str, usize>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Number(Number),
    Words(String),
}

impl<'a> TextOrder<'a> {
    pub(super) fn new(series: &[&'a Odds]) -> Self {
        let mut positions = FxHashMap::default();
        // The rows of a sweep share one list.
        for run in series.chunk_by(|a, b| Arc::ptr_eq(&a.written_texts, &b.written_texts)) {
            for text in run[0].written_texts.iter() {
                let next = positions.len();
                positions.entry(&**text).or_insert(next);
            }
        }
        Self { positions }
    }

    /// Reorders the texts among `values`, which are in the order of outcomes.
    pub(super) fn sort(&self, values: &mut [&Value]) {
        let is_text = |value: &&Value| matches!(value, Value::Text(_));
        let start = values.iter().position(is_text).unwrap_or(values.len());
        let count = values[start..].partition_point(is_text);
        values[start..start + count].sort_by_cached_key(|value| {
            let text = value.to_string();
            (self.position(&text), pieces(&text))
        });
    }

    fn position(&self, text: &str) -> usize {
        let first_words =
            number_in(text).map(|number| &text[..number.start]).filter(|words| !words.is_empty());
        let found = self.positions.get(text).or_else(|| self.positions.get(first_words?));
        found.copied().unwrap_or(usize::MAX)
    }
}

fn pieces(mut text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some(found) = number_in(text) {
        let digits = &text[found.clone()];
        pieces.push(Piece::Words(text[..found.start].to_owned()));
        pieces.push(Number::parse(digits).map_or_else(|| Piece::Words(digits.to_owned()), Piece::Number));
        text = &text[found.end..];
    }
    pieces.push(Piece::Words(text.to_owned()));
    pieces
}

/// Where the first number stands, with its decimals, and with its sign unless that follows a word.
fn number_in(text: &str) -> Option<Range<usize>> {
    let digits_end = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let mut end = digits_end(start);
    if text[end..].starts_with('.') && digits_end(end + 1) > end + 1 {
        end = digits_end(end + 1);
    }
    let is_signed =
        text[..start].strip_suffix('-').is_some_and(|words| words.is_empty() || words.ends_with(' '));
    Some(start - usize::from(is_signed)..end)
}

/// The indices of `keys` in ascending order of key. Equal keys keep their order.
pub(super) fn ascending_indices(keys: &[f64]) -> Vec<usize> {
    let mut indices: Vec<_> = (0..keys.len()).collect();
    indices.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    indices
}
