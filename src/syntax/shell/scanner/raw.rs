//! Raw text: the operands of housekeeping verbs, and what other readers take.

use super::lexeme::{skip_spaces, word_at_start};
use super::text::Quote;
use super::{NestKind, Scanner};
use crate::error::{Code, Error};
use crate::source::Span;
use crate::syntax::shell::embedded::Extent;
use crate::syntax::shell::housekeeping::Next;
use crate::syntax::shell::token::Token;

/// How far to look for the `)` that keeps the spaces of `con=(1d4 + 10)` within one word.
const LONGEST_BRACKET: usize = 200;

/// The two backslashes of Windows' `\\server\folder` are not one that is escaped.
fn starts_network_path(text: &str) -> bool {
    text.strip_prefix(r"\\").is_some_and(|server| server.starts_with(char::is_alphanumeric))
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

pub(crate) fn unquote(word: &str) -> String {
    let mut text = String::new();
    walk(word, |_| false, |c| text.push(c));
    text
}

impl<'a> Scanner<'a> {
    pub(super) fn command_operands(&mut self) {
        let Some(verb) = self.context.command else { return };
        let typed = self.typed;
        let operands = self.statement().iter().filter_map(|it| match it.token {
            Token::CommandWord => Some(&typed[it.span.range()]),
            token => matches!(token, Token::CommandValue(_)).then_some(""),
        });
        let mut before: Vec<_> = operands.collect();
        loop {
            self.skip_spaces();
            match verb.next(&before, self.rest()) {
                _ if self.ends_operands()
                    && !(before.is_empty() && verb.takes(word_at_start(self.rest()))) =>
                {
                    return;
                }
                Next::Word => match self.raw_word(Token::CommandWord, false) {
                    Some(span) => before.push(&typed[span.range()]),
                    None => return,
                },
                Next::Text => {
                    let text = if self.nests.is_empty() {
                        self.rest_of_line()
                    } else {
                        self.rest_of_statement(false)
                    };
                    return self.attach(Token::CommandWord, text.len());
                }
                next @ (Next::Expression | Next::Roll) => {
                    return self.attach(Token::CommandValue(next == Next::Roll), 0);
                }
            }
        }
    }

    pub(super) fn embedded_text(&mut self, extent: Extent) {
        self.skip_spaces();
        let text = if extent == Extent::Line { self.rest_of_line() } else { self.rest_of_statement(false) };
        self.attach(Token::EmbeddedText, text.len());
    }

    /// The text from here to whatever ends the statement outside its own brackets.
    pub(super) fn rest_of_statement(&self, stops_at_comment: bool) -> &'a str {
        let rest = self.rest();
        let (mut depth, mut previous) = (0usize, ' ');
        let end = rest.char_indices().find(|&(index, c)| {
            let follows_space = std::mem::replace(&mut previous, c) == ' ';
            match c {
                '\n' => true,
                '(' | '[' | '{' => {
                    depth += 1;
                    false
                }
                ')' | ']' | '}' if depth > 0 => {
                    depth -= 1;
                    false
                }
                _ if depth > 0 => false,
                ')' | ']' | '}' | ',' => self.is_in_brackets(),
                '#' => stops_at_comment,
                _ => c == ';' || (follows_space && self.ends_raw_text(&rest[index..])),
            }
        });
        end.map_or(rest, |(index, _)| &rest[..index]).trim_end()
    }

    /// The rows of `define NAME table`, if that is what this is.
    pub(super) fn table(&mut self) {
        let rest = skip_spaces(self.rest());
        if word_at_start(rest).eq_ignore_ascii_case("table") {
            self.at = self.offset_of(rest);
            self.attach(Token::Embedded(&crate::syntax::table::ROWS), "table".len());
            self.open(NestKind::Table);
        }
    }

    /// Takes the lines up to one that is `end`.
    pub(super) fn table_rows(&mut self) {
        let mut length = 0;
        for line in self.rest().split_inclusive('\n') {
            if line.trim().eq_ignore_ascii_case("end") {
                self.attach(Token::EmbeddedText, length);
                self.at += line.len() - line.trim_start().len();
                self.nests.pop();
                return self.attach(Token::TableEnd, "end".len());
            }
            length += line.len();
        }
        self.attach(Token::EmbeddedText, length);
    }

    fn ends_operands(&self) -> bool {
        self.rest().is_empty() || self.rest().starts_with(['#', '\n', ';']) || self.ends_raw_text(self.rest())
    }

    pub(super) fn raw_words(&mut self, verb: Token) {
        loop {
            self.skip_spaces();
            if self.ends_operands() || self.raw_word(Token::RawWord, verb == Token::Check).is_none() {
                return;
            }
        }
    }

    fn raw_word(&mut self, token: Token, stops_at_comparison: bool) -> Option<Span> {
        let start = self.cleaned.span(self.at..self.text.len()).start();
        let closes_bracket = |c: char| self.is_in_brackets() && ",]}".contains(c);
        let mut depth = 0usize;
        let ends = |rest: &str| match rest.chars().next().unwrap_or_default() {
            '(' => {
                depth += 1;
                false
            }
            ')' => depth.checked_sub(1).map(|outer| depth = outer).is_none(),
            ' ' if depth > 0
                && rest[..rest.floor_char_boundary(LONGEST_BRACKET)]
                    .split(['\n', ';'])
                    .next()
                    .is_some_and(|it| it.contains(')')) =>
            {
                false
            }
            '<' | '>' | '=' | '!' => stops_at_comparison,
            c => c.is_whitespace() || c == ';' || closes_bracket(c),
        };
        let (length, is_closed) = walk(&self.typed[start..], ends, |_| {});
        if length == 0 {
            return None;
        }
        let span = Span::new(start, start + length);
        if !is_closed {
            self.problem_at(
                Error::new(Code::Syntax, "this quote is never closed").with_help("add `\"`"),
                span,
            );
        }
        self.attach_typed(token, span);
        Some(span)
    }

    /// Whether `text` starts with a keyword that belongs to the statement around this one.
    pub(super) fn ends_raw_text(&self, text: &str) -> bool {
        let word = word_at_start(text);
        let stands_alone =
            text[word.len()..].chars().next().is_none_or(|c| c.is_whitespace() || ";)\"".contains(c));
        stands_alone
            && match self.keyword_at(text) {
                Some(Token::Versus) => self.context.is_inquiry,
                Some(Token::As | Token::Sweep | Token::LoopDo) => true,
                Some(Token::Given) => {
                    self.context.command.is_none() && skip_spaces(&text[word.len()..]).starts_with('$')
                }
                Some(token) => token.continues_block() && !self.nests.is_empty(),
                None => false,
            }
    }
}
