//! The words and signs of AnyDice, and how to tell its programs from other text.

use logos::Logos;

use super::tree::Operator;
use crate::error::{Error, excerpt};
use crate::source::Span;
use crate::syntax::Cleaned;
use crate::syntax::reading::{Fault, Tokens, syntax_error};
use crate::value::Comparison;

/// Keeps the tree of the longest file within the memory limit.
const MOST_TOKENS: usize = 2_000_000;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\x0B\x0C]+")]
#[logos(skip r"\\[^\\]*\\")]
pub(crate) enum Token {
    #[regex("[0-9]+")]
    Number,
    #[regex("[A-Z_]+")]
    Variable,
    #[regex("[a-z]+", priority = 1)]
    Word,
    /// Web pages and word processors curl the quotes.
    #[regex(r#""[^"]*"|[“”„][^"“”]*["“”]"#)]
    Text,
    #[token("d")]
    Dice,
    #[token("if")]
    If,
    #[token("else")]
    Else,
    #[token("loop")]
    Loop,
    #[token("over")]
    Over,
    #[token("output")]
    Output,
    #[token("named")]
    Named,
    #[token("set")]
    Set,
    #[token("to")]
    To,
    #[token("function")]
    Function,
    #[token("result")]
    Result,
    #[token(":")]
    Colon,
    #[token(",")]
    Comma,
    #[token("..")]
    Range,
    #[token("?")]
    Question,
    #[token("(")]
    OpenRound,
    #[token(")")]
    CloseRound,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("{")]
    OpenCurly,
    #[token("}")]
    CloseCurly,
    #[token("!")]
    Not,
    #[token("#")]
    Length,
    #[token("@")]
    At,
    #[token("^")]
    Power,
    #[token("*", |_| Operator::Multiply)]
    #[token("×", |_| Operator::Multiply)]
    #[token("/", |_| Operator::Divide)]
    Product(Operator),
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("=", |_| Operator::Compare(Comparison::Equal))]
    #[token("!=", |_| Operator::Compare(Comparison::Unequal))]
    #[token("<", |_| Operator::Compare(Comparison::Less))]
    #[token("<=", |_| Operator::Compare(Comparison::AtMost))]
    #[token(">", |_| Operator::Compare(Comparison::Greater))]
    #[token(">=", |_| Operator::Compare(Comparison::AtLeast))]
    Relation(Operator),
    #[token("&", |_| Operator::And)]
    #[token("|", |_| Operator::Or)]
    Logic(Operator),
}

impl Token {
    fn starts_value(self) -> bool {
        use Token::{Dice, Length, Minus, Not, Number, OpenCurly, OpenRound, OpenSquare, Plus, Variable};
        matches!(
            self,
            Number | Variable | Dice | OpenRound | OpenSquare | OpenCurly | Not | Length | Plus | Minus
        )
    }
}

/// The tokens with their places in the typed text. Their brackets match.
pub(super) fn read(cleaned: &Cleaned<'_>) -> Result<Vec<(Token, Span)>, Fault> {
    let mut tokens = Tokens::at_most(MOST_TOKENS, "an AnyDice program");
    for (token, range) in Token::lexer(cleaned.text()).spanned() {
        let Ok(token) = token else {
            let first = cleaned.text()[range.start..].chars().next().unwrap_or_default();
            return Err(Fault(
                unreadable(first, &cleaned.text()[..range.start]),
                cleaned.span(range.start..range.start + first.len_utf8()),
            ));
        };
        tokens.push(token, &cleaned.text()[range.clone()], cleaned.span(range))?;
    }
    tokens.finish()
}

/// `first` starts no token, and follows `before`.
fn unreadable(first: char, before: &str) -> Error {
    let unknown = || syntax_error(format!("`{}` has no meaning in AnyDice", excerpt(&first.to_string())));
    match first {
        '\\' => {
            syntax_error("this comment is never closed").with_help("a comment is written `\\ like this \\`")
        }
        '"' | '“' | '”' | '„' => syntax_error("this text has no closing quote"),
        '\'' | '‘' | '’' => unknown().with_help("a name goes in double quotes"),
        ';' if ["&lt", "&gt", "&amp", "&quot", "&nbsp"].iter().any(|entity| before.ends_with(entity)) => {
            syntax_error("this ends a sign as HTML spells it, such as `&gt;` for `>`")
                .with_help("copy the program from the page as it is shown, not from its source")
        }
        ';' => unknown().with_help("leave it out: nothing ends a statement"),
        '%' => unknown().with_help("write `d100` for `d%`, and `A - A / B * B` for a remainder"),
        '.' => unknown().with_help("numbers are whole, and a range has two dots: `{1..6}`"),
        '…' => unknown().with_help("a range has two dots: `{1..6}`"),
        _ => unknown(),
    }
}

/// Whether a line, outside comments and texts, starts an `output` or a `function:`.
pub(super) fn starts_output_or_function(text: &str) -> bool {
    let mut lexer = Token::lexer(text);
    let mut previous_end = None;
    while let Some(token) = lexer.next() {
        let starts_line = previous_end.is_none_or(|end| text[end..lexer.span().start].contains('\n'));
        previous_end = Some(lexer.span().end);
        let mut ahead = lexer.clone().map_while(Result::ok);
        let is_statement = match token {
            Ok(Token::Output) => ahead.next().is_some_and(Token::starts_value),
            Ok(Token::Function) => {
                ahead.next() == Some(Token::Colon)
                    && matches!(ahead.next(), Some(Token::Word | Token::Variable))
            }
            _ => false,
        };
        if starts_line && is_statement {
            return true;
        }
    }
    false
}
