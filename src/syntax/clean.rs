//! The one place where input is cleaned of what keyboards, word processors and web pages put in it.

use std::borrow::Cow;
use std::ops::Range;

use crate::source::Span;

/// Typed text with ASCII digits, operators and spaces, and the way back to what was typed.
///
/// `×`, curly quotes and letters stay as they are.
#[derive(Clone, Debug)]
pub(crate) struct Cleaned<'a> {
    text: Cow<'a, str>,
    edits: Vec<Edit>,
}

/// One character that was replaced or removed.
#[derive(Clone, Copy, Debug)]
struct Edit {
    typed: Span,
    clean: Span,
}

impl<'a> Cleaned<'a> {
    pub(crate) fn new(typed: &'a str) -> Self {
        if typed.is_ascii() && !typed.contains('\r') {
            return Self { text: typed.into(), edits: Vec::new() };
        }
        let mut text = String::with_capacity(typed.len());
        let mut edits = Vec::new();
        for (at, c) in typed.char_indices() {
            let start = text.len();
            // A CR of its own ends a line: dropping it would join two numbers into one.
            let is_lone_return = c == '\r' && !typed[at + 1..].starts_with('\n');
            push_clean(&mut text, if is_lone_return { '\n' } else { c });
            if !text[start..].starts_with(c) {
                let typed = Span::new(at, at + c.len_utf8());
                edits.push(Edit { typed, clean: Span::new(start, text.len()) });
            }
        }
        Self { text: text.into(), edits }
    }

    /// Cleans a stretch of `typed`. Places still count from the start of `typed`.
    pub(crate) fn within(typed: &'a str, span: Span) -> Self {
        let Self { text, edits } = Self::new(&typed[span.range()]);
        let moved = |own: Span| Span::new(span.start() + own.start(), span.start() + own.end());
        let skipped = Edit { typed: Span::new(0, span.start()), clean: Span::default() };
        let edits = edits.into_iter().map(|edit| Edit { typed: moved(edit.typed), ..edit });
        Self { text, edits: std::iter::once(skipped).chain(edits).collect() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// What was typed for a range of the clean text, without removed characters at either end.
    pub(crate) fn span(&self, clean: Range<usize>) -> Span {
        let start = match self.last_edit(|edit| edit.clean.start() <= clean.start) {
            Some(edit) if clean.start < edit.clean.end() => edit.typed.start(),
            Some(edit) => edit.typed.end() + (clean.start - edit.clean.end()),
            None => clean.start,
        };
        let end = match self.last_edit(|edit| edit.clean.start() < clean.end) {
            Some(edit) => edit.typed.end() + clean.end.saturating_sub(edit.clean.end()),
            None => clean.end,
        };
        Span::new(start, end)
    }

    /// Where an offset in the typed text lies in the clean text.
    pub(crate) fn offset(&self, typed: usize) -> usize {
        match self.last_edit(|edit| edit.typed.start() < typed) {
            Some(edit) => edit.clean.end() + typed.saturating_sub(edit.typed.end()),
            None => typed,
        }
    }

    fn last_edit(&self, is_before: impl FnMut(&Edit) -> bool) -> Option<&Edit> {
        self.edits[..self.edits.partition_point(is_before)].last()
    }
}

/// The clean form of a token or another short text, where the way back is not needed.
pub(crate) fn clean(typed: &str) -> Cow<'_, str> {
    Cleaned::new(typed).text
}

fn push_clean(text: &mut String, typed: char) {
    /// How far the full-width forms lie above their ASCII twins.
    const FULL_WIDTH: u32 = 0xFEE0;
    match typed {
        '\r' | '\u{AD}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{FEFF}' => {}
        '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{FE0E}' | '\u{FE0F}' => {}
        '\u{FF01}'..='\u{FF5E}' => text.extend(char::from_u32(u32::from(typed) - FULL_WIDTH)),
        '\u{2010}'..='\u{2015}' | '\u{2043}' | '\u{2212}' | '\u{2796}' | '\u{2E3A}' | '\u{2E3B}' => {
            text.push('-');
        }
        '\u{FE31}' | '\u{FE32}' | '\u{FE58}' | '\u{FE63}' => text.push('-'),
        '✕' | '✖' | '⨉' | '⨯' => text.push('×'),
        '÷' | '∕' => text.push('/'),
        '∗' => text.push('*'),
        '。' => text.push('.'),
        '≤' | '≦' | '⩽' => text.push_str("<="),
        '≥' | '≧' | '⩾' => text.push_str(">="),
        '≠' => text.push_str("!="),
        _ if !typed.is_ascii() && typed.is_whitespace() => text.push(' '),
        _ => text.push(typed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_digits_and_spaces_become_ascii() {
        let cleaned = Cleaned::new("\u{FEFF}２ｄ６\u{A0}−\u{200B}1 ≥ 4÷2 × “é”\r\n");
        assert_eq!(cleaned.text(), "2d6 -1 >= 4/2 × “é”\n");
    }

    #[test]
    fn places_map_both_ways() {
        let typed = "\u{FEFF}２d6\u{200B} ≥ é4";
        let cleaned = Cleaned::new(typed);
        for (clean, expected) in [("2d6", "２d6"), (">=", "≥"), ("é4", "é4")] {
            let start = cleaned.text().find(clean).unwrap();
            let span = cleaned.span(start..start + clean.len());
            assert_eq!(&typed[span.range()], expected);
            assert_eq!(&cleaned.text()[cleaned.offset(span.start())..cleaned.offset(span.end())], clean);
        }
        let end = cleaned.text().len();
        assert_eq!(cleaned.span(end..end), Span::new(typed.len(), typed.len()));
    }
}
