//! Quoted text and raw words. They are read from what was typed, since cleaning would change them.

use crate::syntax::shell::token::Token;

/// How far to look for the `)` that keeps the spaces of `con=(1d4 + 10)` within one word.
const LONGEST_BRACKET: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quote {
    Straight,
    /// Any double quote closes it, since editors curl them unevenly.
    Curly,
}

impl Quote {
    pub(crate) fn opened_by(c: char) -> Option<Self> {
        match c {
            '"' => Some(Self::Straight),
            '“' | '”' | '„' | '＂' => Some(Self::Curly),
            _ => None,
        }
    }

    fn is_closed_by(self, c: char) -> bool {
        c == '"' || (self == Self::Curly && Self::opened_by(c).is_some())
    }
}

/// Quoted text, up to its closing quote or its next `{{`.
pub(crate) struct TextPiece {
    pub(crate) length: usize,
    /// What ends it, and the length of that. `None` at the end of the line.
    pub(crate) ending: Option<(Token, usize)>,
    /// The offset of the first backslash that starts no escape.
    pub(crate) stray_backslash: Option<usize>,
}

pub(crate) fn text_piece(typed: &str, quote: Quote) -> TextPiece {
    let (mut chars, mut stray_backslash) = (typed.char_indices().peekable(), None);
    let (length, ending) = loop {
        match chars.next() {
            None => break (typed.len(), None),
            Some((index, '\n')) => break (index, None),
            Some((index, c)) if quote.is_closed_by(c) => {
                break (index, Some((Token::TextClose, c.len_utf8())));
            }
            Some((index, '{')) if typed[index..].starts_with("{{") => {
                break (index, Some((Token::HoleOpen, 2)));
            }
            Some((index, '\\')) if chars.next_if(|&(_, c)| escaped(c).is_some()).is_none() => {
                stray_backslash.get_or_insert(index);
            }
            Some(_) => {}
        }
    };
    TextPiece { length, ending, stray_backslash }
}

fn escaped(c: char) -> Option<char> {
    match c {
        'n' => Some('\n'),
        't' => Some('\t'),
        '"' | '\\' | '{' => Some(c),
        _ => None,
    }
}

/// The characters that a piece of text stands for.
pub(crate) fn unescape(piece: &str) -> String {
    let mut text = String::with_capacity(piece.len());
    let mut chars = piece.chars();
    while let Some(c) = chars.next() {
        text.extend(if c == '\\' { chars.next().and_then(escaped) } else { Some(c) });
    }
    text
}

/// The length of the raw word that starts `typed`, and whether its quotes are closed.
/// Outside quotes it ends at a space, a `;`, a `)` that it did not open, or a character that `also_ends` it.
pub(crate) fn raw_word(typed: &str, also_ends: impl Fn(char) -> bool) -> (usize, bool) {
    let closes_soon = |rest: &str| {
        let mut ahead = rest[..rest.floor_char_boundary(LONGEST_BRACKET)].chars();
        ahead.find(|c| "\n;)".contains(*c)) == Some(')')
    };
    let mut depth = 0usize;
    let ends = |rest: &str| match rest.chars().next().unwrap_or_default() {
        '(' => {
            depth += 1;
            false
        }
        ')' => depth.checked_sub(1).map(|outer| depth = outer).is_none(),
        ' ' if depth > 0 && closes_soon(rest) => false,
        c => c.is_whitespace() || c == ';' || also_ends(c),
    };
    walk(typed, ends, |_| {})
}

/// The characters that a raw word stands for.
pub(crate) fn unquote(word: &str) -> String {
    let mut text = String::new();
    walk(word, |_| false, |c| text.push(c));
    text
}

/// Walks a raw word: gives `keep` each character that it stands for, until `ends` accepts the text
/// outside quotes. Returns its length, and whether its quotes are closed.
fn walk(typed: &str, mut ends: impl FnMut(&str) -> bool, mut keep: impl FnMut(char)) -> (usize, bool) {
    let mut quote: Option<Quote> = None;
    let mut chars = typed.char_indices().peekable();
    while let Some((index, c)) = chars.next() {
        match quote {
            _ if c == '\n' => return (index, quote.is_none()),
            None if ends(&typed[index..]) => return (index, true),
            None if Quote::opened_by(c).is_some() => quote = Quote::opened_by(c),
            Some(open) if open.is_closed_by(c) => quote = None,
            Some(_) if index == 1 && starts_network_path(&typed[index..]) => keep(c),
            // Any other backslash stays, as in a Windows path.
            Some(_) if c == '\\' => {
                keep(chars.next_if(|&(_, next)| "\"\\{".contains(next)).map_or(c, |(_, next)| next))
            }
            _ => keep(c),
        }
    }
    (typed.len(), quote.is_none())
}

/// The two backslashes of Windows' `\\server\folder` are not one that is escaped.
fn starts_network_path(text: &str) -> bool {
    text.strip_prefix(r"\\").is_some_and(|server| server.starts_with(char::is_alphanumeric))
}
