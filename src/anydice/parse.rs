//! From text to a tree, or to an error in plain words.

use std::sync::Arc;

use super::builder::Builder;
use super::token::{self, Token};
use super::tree::{Action, Statement, Tree};
use crate::error::{Error, Result, excerpt};
use crate::source::{Source, Span};
use crate::syntax::Cleaned;
use crate::syntax::reading::{Fault, Stop, syntax_error};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/anydice.rs"
);

const KEYWORDS: [&str; 10] =
    ["output", "named", "function", "result", "if", "else", "loop", "over", "set", "to"];

pub(super) fn parse(source: &Arc<Source>) -> Result<Tree> {
    let tokens =
        token::read(&Cleaned::new(&source.text)).map_err(|Fault(error, span)| error.at(source, span))?;
    let mut builder = Builder::new(source);
    let statements = grammar::ProgramParser::new()
        .parse(&mut builder, tokens.iter().map(|&(token, span)| (span.start(), token, span.end())))
        .map_err(|error| explain(error.into(), &tokens, source))?;
    check_placement(&statements, false).map_err(|Fault(error, span)| error.at(source, span))?;
    Ok(builder.finish(statements))
}

/// Some statements stand only inside functions, and some only outside.
fn check_placement(block: &[Statement], is_in_function: bool) -> Result<(), Fault> {
    for (index, Statement { action, span }) in block.iter().enumerate() {
        let refuse = |message: &str| Err(Fault(syntax_error(message), *span));
        match action {
            Action::Assign(..) => {}
            Action::If(branches, otherwise) => {
                let mut blocks = branches.iter().map(|(_, block)| block).chain([otherwise]);
                blocks.try_for_each(|block| check_placement(block, is_in_function))?;
            }
            Action::Loop(.., body) => check_placement(body, is_in_function)?,
            Action::Result(_) if !is_in_function => {
                return refuse("`result:` can stand only inside a function");
            }
            Action::Result(_) => {
                if let Some(next) = block.get(index + 1) {
                    let error = syntax_error("this follows a `result:`, which has to be last in its block");
                    return Err(Fault(error, next.span));
                }
            }
            Action::Output(..) if is_in_function => return refuse("`output` cannot stand inside a function"),
            Action::Define(_) if is_in_function => {
                return refuse("a function cannot be defined inside another");
            }
            Action::Define(function) => check_placement(&function.body, true)?,
            _ if is_in_function => return refuse("`set` cannot stand inside a function"),
            _ => {}
        }
    }
    Ok(())
}

fn explain(stop: Stop<Token>, tokens: &[(Token, Span)], source: &Arc<Source>) -> Error {
    let (found, span, expected) = match stop {
        Stop::Refused(error) => return error,
        Stop::Token(token, span, expected) => (Some(token), span, expected),
        Stop::End(span, expected) => (None, span, expected),
    };
    let allows = |name: &str| expected.iter().any(|allowed| allowed.trim_matches('"') == name);
    let typed = source.slice(span);
    let here = match found {
        Some(_) => format!("`{}`", excerpt(typed)),
        None => "the end of the program".to_owned(),
    };
    let missing = |what: &str| syntax_error(format!("{what} should come before {here}"));
    let mut error = match found {
        Some(Token::Else) => syntax_error("this `else` does not follow the block of an `if`"),
        _ if expected == ["\":\""] => missing("`:`"),
        _ if expected == ["\"over\""] => missing("`over`"),
        _ if expected == ["\"to\""] => missing("`to`"),
        _ if expected == ["text"] => missing("a text in double quotes"),
        _ if expected == ["variable"] => missing("a variable in capitals"),
        _ if allows("?") => missing("`n`, `s` or `d`"),
        Some(Token::Word) if !allows("word") => syntax_error(format!("the word {here} cannot stand here"))
            .with_help("variables are in capitals, and a call is in square brackets: `[highest 3 of 4d6]`")
            .suggesting(typed, KEYWORDS.into_iter().filter(|keyword| allows(keyword))),
        _ if allows("number") && !allows("]") => missing("a value"),
        _ if allows(",") => missing("an operator or a comma"),
        Some(_) if allows("output") && !allows("word") => {
            syntax_error(format!("{here} cannot start a statement, or go on with the one before"))
        }
        _ if allows("{") && !allows("number") => missing("`{`"),
        Some(_) => syntax_error(format!("{here} cannot stand here")),
        None => syntax_error("the program ends in the middle of a statement"),
    };
    let earlier = &tokens[..tokens.partition_point(|(_, own)| own.start() < span.start())];
    let previous = earlier.last().map(|&(token, span)| (token, source.slice(span)));
    if let Some(help) = help_for_foreign_syntax(previous, found, typed, allows("output") && !allows("word")) {
        error = error.with_help(help);
    }
    error.at(source, span)
}

/// Help for another language's syntax, if the tokens around an error look like that.
fn help_for_foreign_syntax(
    previous: Option<(Token, &str)>,
    found: Option<Token>,
    typed: &str,
    may_start: bool,
) -> Option<&'static str> {
    let is_keyword = |word: &str| KEYWORDS.contains(&&*word.to_ascii_lowercase());
    Some(match (previous, found?) {
        (Some((Token::Equal, _)), Token::Equal) => "compare with a single `=`",
        (Some((Token::And, _)), Token::And) | (Some((Token::Or, _)), Token::Or) => "`&` and `|` are single",
        (Some((Token::Divide, _)), Token::Divide | Token::Times) => "a comment is written `\\ like this \\`",
        (_, Token::Divide | Token::Length) if may_start => "a comment is written `\\ like this \\`",
        (Some((Token::Variable, "D")), Token::Number) => "dice are written with a small `d`: `2d6`",
        (Some((Token::Variable, _)), Token::Equal) => "assign with a colon: `X: 3`",
        (Some((Token::Variable, _)), Token::Number) => "a variable has only capitals and `_`, and no digits",
        (Some((Token::Variable, start)), Token::Word) if is_keyword(&format!("{start}{typed}")) => {
            "keywords are in small letters"
        }
        (Some((Token::Variable, name)), _) if is_keyword(name) => "keywords are in small letters",
        (_, Token::Word) if typed == "legacy" => "`legacy` notation is not supported: rewrite it in today's",
        (None, Token::Number | Token::Dice | Token::OpenSquare) => {
            "to see a roll's odds, write `output` before it"
        }
        _ => return None,
    })
}
