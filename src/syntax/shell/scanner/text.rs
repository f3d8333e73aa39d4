//! Quoted text. It is read from what was typed, since cleaning would change it.

use super::{NestKind, Scanner};
use crate::error::{Code, Error};
use crate::source::Span;
use crate::syntax::shell::token::Token;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quote {
    Straight,
    /// Any double quote closes it, since editors curl them unevenly.
    Curly,
}

impl Quote {
    pub(super) fn opened_by(c: char) -> Option<Self> {
        match c {
            '"' => Some(Self::Straight),
            '“' | '”' | '„' | '＂' => Some(Self::Curly),
            _ => None,
        }
    }

    pub(super) fn is_closed_by(self, c: char) -> bool {
        c == '"' || (self == Self::Curly && Self::opened_by(c).is_some())
    }
}

fn escaped(c: char) -> Option<char> {
    match c {
        'n' => Some('\n'),
        't' => Some('\t'),
        '"' | '\\' | '{' => Some(c),
        _ => None,
    }
}

/// The characters that a scanned piece of text stands for.
pub(crate) fn unescape(piece: &str) -> String {
    let mut text = String::with_capacity(piece.len());
    let mut chars = piece.chars();
    while let Some(c) = chars.next() {
        text.extend(if c == '\\' { chars.next().and_then(escaped) } else { Some(c) });
    }
    text
}

impl Scanner<'_> {
    pub(super) fn open_text(&mut self, length: usize) {
        self.take(Token::TextOpen, length);
        let opener = self.line.tokens.last().and_then(|open| self.typed[open.span.range()].chars().next());
        self.text_body(opener.and_then(Quote::opened_by).unwrap_or(Quote::Straight));
    }

    /// Scans from the latest token to the closing quote or the next `{{`.
    pub(super) fn text_body(&mut self, quote: Quote) {
        let opener = self.line.tokens.last().map(|opener| opener.span).unwrap_or_default();
        let start = opener.end();
        let mut chars = self.typed[start..].char_indices().map(|(index, c)| (start + index, c)).peekable();
        let (end, ending) = loop {
            match chars.next() {
                None => break (self.typed.len(), None),
                Some((index, '\n')) => break (index, None),
                Some((index, c)) if quote.is_closed_by(c) => {
                    break (index, Some((Token::TextClose, c.len_utf8())));
                }
                Some((index, '{')) if self.typed[index..].starts_with("{{") => {
                    break (index, Some((Token::HoleOpen, 2)));
                }
                Some((index, '\\')) if chars.next_if(|&(_, c)| escaped(c).is_some()).is_none() => {
                    let error = Error::new(Code::Syntax, "this backslash starts no escape")
                        .with_help(r#"the escapes are \n, \t, \", \\ and \{"#);
                    self.problem_at(error, Span::new(index, index + 1));
                }
                Some(_) => {}
            }
        };
        if end > start {
            self.attach_typed(Token::TextPiece, Span::new(start, end));
        }
        let (token, length) = ending.unwrap_or_else(|| {
            let error = Error::new(Code::Syntax, "this text is never closed")
                .with_help("add `\"`; write a new line as `\\n`");
            self.problem_at(error, Span::new(opener.start(), end));
            (Token::TextClose, 0)
        });
        self.attach_typed(token, Span::new(end, end + length));
        if token == Token::HoleOpen {
            self.open(NestKind::Hole(quote));
        }
    }
}
