//! Raw words: file names, settings, and the operands of housekeeping verbs.

use super::lexeme::{skip_spaces, word_at_start};
use super::text::Quote;
use super::{NestKind, Scanner};
use crate::error::{Code, Error};
use crate::source::Span;
use crate::syntax::shell::token::Token;
use crate::syntax::shell::vocabulary;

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
            // Any other backslash stays, as in a Windows path.
            Some(_) if c == '\\' => {
                keep(chars.next_if(|&(_, next)| "\"\\{".contains(next)).map_or(c, |(_, next)| next))
            }
            _ => keep(c),
        }
    }
    (typed.len(), quote.is_none())
}

pub(crate) fn unquote(word: &str) -> String {
    let mut text = String::new();
    walk(word, |_| false, |c| text.push(c));
    text
}

impl Scanner<'_> {
    pub(super) fn raw_words(&mut self, verb: Token) {
        loop {
            self.at = self.offset_of(skip_spaces(self.rest()));
            if self.rest().is_empty()
                || self.rest().starts_with(['#', '\n'])
                || self.ends_raw_words(self.rest())
            {
                return;
            }
            let start = self.cleaned.span(self.at..self.text.len()).start();
            let closes_bracket = |c: char| self.is_in_brackets() && ",]}".contains(c);
            let mut depth = 0usize;
            let ends = |rest: &str| match rest.chars().next().unwrap_or_default() {
                '(' => {
                    depth += 1;
                    false
                }
                ')' => depth.checked_sub(1).map(|outer| depth = outer).is_none(),
                '<' | '>' | '=' | '!' => verb == Token::Check,
                c => c.is_whitespace() || c == ';' || closes_bracket(c),
            };
            let (length, is_closed) = walk(&self.typed[start..], ends, |_| {});
            if length == 0 {
                return;
            }
            let span = Span::new(start, start + length);
            if !is_closed {
                self.problem_at(
                    Error::new(Code::Syntax, "this quote is never closed").with_help("add `\"`"),
                    span,
                );
            }
            self.at = self.cleaned.offset(span.end());
            self.add(Token::RawWord, span);
        }
    }

    /// Whether `text` starts with a keyword that belongs to the statement around this one.
    pub(super) fn ends_raw_words(&self, text: &str) -> bool {
        let word = word_at_start(text);
        let stands_alone =
            text[word.len()..].chars().next().is_none_or(|c| c.is_whitespace() || ";)\"".contains(c));
        stands_alone
            && match vocabulary::token_of(word) {
                Some(Token::Versus) => self.context.is_inquiry,
                Some(Token::Do) => self.innermost() == Some(NestKind::LoopCondition),
                Some(Token::Then | Token::Elif | Token::Else | Token::When | Token::End) => {
                    !self.nests.is_empty()
                }
                _ => false,
            }
    }
}
