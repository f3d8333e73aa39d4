//! Text that is not the shell's to read: quoted text, the operands of housekeeping verbs, and what other readers take.

use super::{NestKind, Tokenizer};
use crate::error::{Code, Error};
use crate::source::Span;
use crate::syntax::shell::embedded::{Notation, Reach};
use crate::syntax::shell::housekeeping::Next;
use crate::syntax::shell::scanner::{self, Kind, Lexeme, Quote, TextPiece};
use crate::syntax::shell::token::Token;

impl<'a> Tokenizer<'a> {
    pub(super) fn open_text(&mut self) {
        self.take(Token::TextOpen, self.next);
        let opener = self.typed[self.last_span().range()].chars().next();
        self.text_body(opener.and_then(Quote::opened_by).unwrap_or(Quote::Straight));
    }

    /// Takes the text from the latest token to the closing quote or the next `{{`.
    pub(super) fn text_body(&mut self, quote: Quote) {
        let (opener, start) = (self.last_span(), self.last_span().end());
        let TextPiece { length, ending, stray_backslash } = scanner::text_piece(&self.typed[start..], quote);
        let end = start + length;
        if let Some(at) = stray_backslash {
            let error = Error::new(Code::Syntax, "this backslash starts no escape")
                .with_help(r#"the escapes are \n, \t, \", \\ and \{"#);
            self.note_fault(error, Span::new(start + at, start + at + 1));
        }
        if length > 0 {
            self.attach_typed(Token::TextPiece, Span::new(start, end));
        }
        let (token, length) = ending.unwrap_or_else(|| {
            let error = Error::new(Code::Syntax, "this text is never closed")
                .with_help("add `\"`; write a new line as `\\n`");
            self.note_fault(error, Span::new(opener.start(), end));
            (Token::TextClose, 0)
        });
        self.attach_typed(token, Span::new(end, end + length));
        if token == Token::HoleOpen {
            self.open(NestKind::Hole(quote));
        }
    }

    pub(super) fn command_operands(&mut self) {
        let Some(verb) = self.context.command else { return };
        let typed = self.typed;
        let operands = self.statement().iter().filter_map(|it| match it.token {
            Token::CommandWord => Some(&typed[it.span.range()]),
            token => matches!(token, Token::CommandValue(_)).then_some(""),
        });
        let mut before: Vec<_> = operands.collect();
        while !self.ends_operands() || before.is_empty() && verb.takes(self.next.text()) {
            let upcoming = self.next.before(|c| " ;\n[".contains(c));
            match verb.next(&before, upcoming.text()) {
                Next::Word => {
                    let is_value = before.first().is_some_and(|action| verb.has_stat_line(action));
                    let Some(span) = self.raw_word(Token::CommandWord, if is_value { ":=" } else { "" })
                    else {
                        return;
                    };
                    before.push(&typed[span.range()]);
                    if is_value && matches!(self.next.kind, Kind::Equals | Kind::Symbol(Token::Colon)) {
                        self.skip();
                    }
                }
                Next::Text => {
                    let reach = if self.nests.is_empty() { Reach::Line } else { Reach::Statement };
                    return self.raw_text(Token::CommandWord, reach);
                }
                next @ (Next::Expression | Next::Roll) => {
                    return self.attach(Token::CommandValue(next == Next::Roll), self.next.cut(0));
                }
            }
        }
    }

    /// Whether the comma that is next stands between two values of a stat line.
    pub(super) fn separates_values(&self) -> bool {
        let Some(verb) = self.context.command else { return false };
        let action = self.statement().iter().take(2).find(|it| it.token == Token::CommandWord);
        action.is_some_and(|it| verb.has_stat_line(&self.typed[it.span.range()]))
            && !self.is_in_brackets()
            && self.next.next().kind == Kind::Word
    }

    pub(super) fn raw_text(&mut self, token: Token, reach: Reach) {
        let text =
            if reach == Reach::Line { self.next.rest_of_line() } else { self.rest_of_statement(false) };
        self.attach(token, text);
    }

    /// The text from here to whatever ends the statement outside its own brackets.
    pub(super) fn rest_of_statement(&self, stops_at_comment: bool) -> Lexeme<'a> {
        self.next.up_to(|it, is_inside| match it.kind {
            _ if is_inside => false,
            Kind::Semicolon => true,
            Kind::Close(_) | Kind::Symbol(Token::Comma) => self.is_in_brackets(),
            Kind::Hash => stops_at_comment,
            _ => !it.touches && self.ends_raw_text(it),
        })
    }

    /// The start of `define NAME table`, if that is what this is.
    pub(super) fn table(&mut self) {
        if self.next.is("table") && !self.next.next().is("load") {
            self.attach(Token::Embedded(Notation::Rows), self.next);
            self.open(NestKind::Table);
        }
    }

    pub(super) fn table_rows(&mut self) {
        self.attach(Token::EmbeddedText, self.next.lines_before("end"));
        if self.next.is("end") {
            self.nests.pop();
            self.attach(Token::TableEnd, self.next);
        }
    }

    fn ends_operands(&self) -> bool {
        matches!(self.next.kind, Kind::End | Kind::Hash | Kind::Newline | Kind::Semicolon)
            || self.ends_raw_text(self.next)
    }

    pub(super) fn raw_words(&mut self, verb: Token) {
        let ends = if verb == Token::Check { "<>=!" } else { "" };
        while !self.ends_operands() && self.raw_word(Token::RawWord, ends).is_some() {}
    }

    /// Takes a word, which stops at a space or at any of the characters of `ends`.
    fn raw_word(&mut self, token: Token, ends: &str) -> Option<Span> {
        let (start, is_in_brackets) = (self.span(self.next).start(), self.is_in_brackets());
        let also_ends = |c| ends.contains(c) || is_in_brackets && ",]}".contains(c);
        let (length, is_closed) = scanner::raw_word(&self.typed[start..], also_ends);
        let span = (length > 0).then(|| Span::new(start, start + length))?;
        if !is_closed {
            self.note_fault(
                Error::new(Code::Syntax, "this quote is never closed").with_help("add `\"`"),
                span,
            );
        }
        self.attach_typed(token, span);
        Some(span)
    }

    /// Whether this is a keyword that belongs to the statement around this one.
    pub(super) fn ends_raw_text(&self, word: Lexeme<'_>) -> bool {
        let Some(keyword) = self.keyword_at(word) else { return false };
        let after = word.next();
        let stands_alone = !after.touches
            || matches!(
                after.kind,
                Kind::End | Kind::Newline | Kind::Semicolon | Kind::Quote | Kind::Close(Token::ParenClose)
            );
        stands_alone
            && match keyword {
                Token::Versus => self.context.is_inquiry,
                Token::As | Token::Sweep | Token::LoopDo => true,
                Token::Given => self.context.command.is_none() && after.kind == Kind::Variable,
                _ => keyword.continues_block() && !self.nests.is_empty(),
            }
    }
}
