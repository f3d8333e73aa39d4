//! The words of the Dice Language, and how to tell a program from a shell script.

use logos::Logos;

use super::operator::Infix;
use crate::error::{Result, excerpt};
use crate::name::Name;
use crate::source::Span;
use crate::syntax::reading::{Fault, Tokens, syntax_error};
use crate::syntax::{Cleaned, clean};
use crate::value::{BinaryOp, Comparison};

/// Keeps the longest file within the memory limit.
const MOST_TOKENS: usize = 4_000_000;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\x0B\x0C]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
#[logos(subpattern letter = r"[A-Za-z_\u{80}-\u{D6}\u{D8}-\u{201B}\u{201F}-\u{10FFFF}]")]
pub(crate) enum Token {
    #[regex("[0-9]+", priority = 5)]
    Number,
    /// A lower-case `d6` is a name, until it turns out that no variable has it.
    #[regex("[0-9]+[dDwW][0-9]+|[DW][0-9]+", priority = 6)]
    Dice,
    #[regex(r#""([^"\\\n]|\\[^\n])*"|[“„]([^“”\\\n]|\\[^\n])*[“”]"#, allow_greedy = true)]
    Text,
    #[regex("(?&letter)((?&letter)|[0-9])*", priority = 1)]
    Name,
    /// Such as `4D6kh3` or `1.5`, which must not be read as two words.
    #[regex(r"[0-9]+(\.[0-9]|(?&letter))((?&letter)|[0-9])*", priority = 1)]
    Malformed,
    #[token("true")]
    True,
    #[token("false")]
    False,
    #[token("var")]
    Var,
    #[token("input")]
    Input,
    #[token("if")]
    If,
    #[token("else")]
    Else,
    #[token("do")]
    Do,
    #[token("while")]
    While,
    #[token("switch")]
    Switch,
    #[token("default")]
    Default,
    #[token("return")]
    Return,
    #[token("=")]
    Assign,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token("(")]
    OpenRound,
    #[token(")")]
    CloseRound,
    #[token("{")]
    OpenCurly,
    #[token("}")]
    CloseCurly,
    #[token("!")]
    Not,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    // The other operators have a variant for each level of precedence.
    #[token("*", |_| Infix::Binary(BinaryOp::Multiply))]
    #[token("×", |_| Infix::Binary(BinaryOp::Multiply))]
    #[token("/", |_| Infix::Binary(BinaryOp::Quotient))]
    #[token("%", |_| Infix::Binary(BinaryOp::Remainder))]
    Product(Infix),
    #[token("<<", |_| Infix::Binary(BinaryOp::ShiftLeft))]
    #[token(">>", |_| Infix::Binary(BinaryOp::ShiftRight))]
    Shift(Infix),
    #[token("<", |_| Infix::from(Comparison::Less))]
    #[token("<=", |_| Infix::from(Comparison::AtMost))]
    #[token(">", |_| Infix::from(Comparison::Greater))]
    #[token(">=", |_| Infix::from(Comparison::AtLeast))]
    Order(Infix),
    #[token("==", |_| Infix::from(Comparison::Equal))]
    #[token("!=", |_| Infix::from(Comparison::Unequal))]
    Equality(Infix),
    #[token("&", |_| Infix::Binary(BinaryOp::BitAnd))]
    BitAnd(Infix),
    #[token("^", |_| Infix::Binary(BinaryOp::BitXor))]
    BitXor(Infix),
    #[token("|", |_| Infix::Binary(BinaryOp::BitOr))]
    BitOr(Infix),
    #[token("&&", |_| Infix::And)]
    And(Infix),
    #[token("||", |_| Infix::Or)]
    Or(Infix),
}

pub(super) fn read(cleaned: &Cleaned<'_>) -> Result<Vec<(Token, Span)>, Fault> {
    let mut tokens = Tokens::at_most(MOST_TOKENS, "a program");
    for (token, range) in Token::lexer(cleaned.text()).spanned() {
        let (word, span) = (&cleaned.text()[range.clone()], cleaned.span(range));
        tokens.push(check(token, word).map_err(|error| Fault(error, span))?, word, span)?;
    }
    tokens.finish()
}

fn check(token: Result<Token, ()>, word: &str) -> Result<Token> {
    let unknown = || syntax_error(format!("`{}` has no meaning in the Dice Language", excerpt(word)));
    match token {
        Ok(Token::Malformed) => Err(unknown().with_help("numbers are whole, and dice take no modifiers")),
        Ok(Token::Name) if !word.chars().all(Name::is_letter) => Err(unknown()),
        Ok(token) => Ok(token),
        Err(()) if word.starts_with(['"', '“', '„']) => {
            Err(syntax_error("this text has no closing quote on its line"))
        }
        Err(()) if word == "$" => Err(unknown().with_help("variables are written without `$` here")),
        Err(()) => Err(unknown()),
    }
}

/// Whether the text has a `return` statement.
pub(crate) fn is_program(text: &str) -> bool {
    let mut has_started = false;
    clean(text).lines().any(|line| {
        has_started |= starts_program(line);
        // A script may well say `save return 3`, so there the word has to start a statement.
        line.contains("return")
            && before_return(line)
                .is_some_and(|before| has_started || before.is_empty() || before.ends_with([';', '}']))
    })
}

/// Whether the line begins `var NAME:` or `input NAME:`.
pub(crate) fn starts_program(line: &str) -> bool {
    let line = clean(line);
    let mut tokens = Token::lexer(&line).map(Result::ok);
    matches!(tokens.next(), Some(Some(Token::Var | Token::Input)))
        && tokens.nth(1) == Some(Some(Token::Colon))
}

/// Whether this line of a program holds its `return`.
pub(crate) fn ends_program(line: &str) -> bool {
    before_return(&clean(line)).is_some()
}

/// What stands before a `return` that is no part of a text, a comment or a shell name.
fn before_return(line: &str) -> Option<&str> {
    let mut keywords = Token::lexer(line).spanned().filter(|(token, _)| *token == Ok(Token::Return));
    keywords
        .find_map(|(_, range)| Some(&line[..range.start]).filter(|before| !before.ends_with(['$', '.', '['])))
        .map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_has_a_return_statement() {
        for program in ["return D6", "\u{FEFF}# a\n  return 1", "var a: int = D6 return a", "{} return 1"] {
            assert!(is_program(program), "{program}");
        }
        let scripts =
            ["save return 3\n$return", ".go.return", "\"return\"", "# return", "d6[return]", "returned"];
        for script in scripts {
            assert!(!is_program(script), "{script}");
        }
    }

    #[test]
    fn a_paste_runs_from_a_declaration_to_its_return() {
        assert!(starts_program("  var élan : int") && starts_program("input a: int"));
        assert!(!starts_program("var a") && !starts_program("variable: 1"));
        assert!(ends_program("} while a > 1 return a") && !ends_program("a = \"return\" # return"));
    }
}
