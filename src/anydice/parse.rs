//! From text to a tree, or to an error in plain words.

use std::sync::Arc;

use super::builder::Builder;
use super::token::{self, Token};
use super::tree::{Action, Operator, Statement, Tree};
use crate::error::{Error, Result};
use crate::source::{Source, Span};
use crate::syntax::Cleaned;
use crate::syntax::reading::{Fault, Stuck, for_parser, parse_error, syntax_error};
use crate::value::Comparison;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/anydice.rs"
);

const KEYWORDS: [&str; 10] =
    ["output", "named", "function", "result", "if", "else", "loop", "over", "set", "to"];

pub(super) fn parse(source: &Arc<Source>) -> Result<Tree> {
    let tokens = token::read(&Cleaned::new(&source.text)).map_err(|fault| fault.located(source))?;
    let mut builder = Builder::new(source);
    let statements = grammar::ProgramParser::new()
        .parse(&mut builder, for_parser(&tokens))
        .map_err(|error| parse_error(error, source, |stuck| explain(stuck, &tokens, source)))?;
    check_placement(&statements, false).map_err(|fault| fault.located(source))?;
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

fn explain(stuck: &Stuck<'_, Token>, tokens: &[(Token, Span)], source: &Source) -> Error {
    let earlier = &tokens[..tokens.partition_point(|(_, own)| own.start() < stuck.span.start())];
    let previous = earlier.last().map(|&(token, span)| (token, source.slice(span)));
    help_for_foreign_syntax(previous, stuck).into_iter().fold(cause(stuck), Error::with_help)
}

fn may_start_statement(stuck: &Stuck<'_, Token>) -> bool {
    stuck.allows("output") && !stuck.allows("word")
}

fn cause(stuck: &Stuck<'_, Token>) -> Error {
    let here = stuck.here();
    match stuck.found {
        Some(Token::Else) => syntax_error("this `else` does not follow the block of an `if`"),
        _ if stuck.allows_only(":") => stuck.missing("`:`"),
        _ if stuck.allows_only("over") => stuck.missing("`over`"),
        _ if stuck.allows_only("to") => stuck.missing("`to`"),
        _ if stuck.allows_only("text") => stuck.missing("a text in double quotes"),
        _ if stuck.allows_only("variable") => stuck.missing("a variable in capitals"),
        _ if stuck.allows("?") => stuck.missing("`n`, `s` or `d`"),
        Some(Token::Word) if !stuck.allows("word") => {
            syntax_error(format!("the word {here} cannot stand here"))
                .with_help(
                    "variables are in capitals, and a call is in square brackets: `[highest 3 of 4d6]`",
                )
                .suggesting(stuck.typed, KEYWORDS.into_iter().filter(|keyword| stuck.allows(keyword)))
        }
        _ if stuck.allows("number") && !stuck.allows("]") => stuck.missing("a value"),
        _ if stuck.allows(",") => stuck.missing("an operator or a comma"),
        Some(_) if may_start_statement(stuck) => {
            syntax_error(format!("{here} cannot start a statement, or go on with the one before"))
        }
        _ if stuck.allows("{") && !stuck.allows("number") => stuck.missing("`{`"),
        Some(_) => stuck.misplaced(),
        None => syntax_error("the program ends in the middle of a statement"),
    }
}

/// Help for another language's syntax, if the tokens around an error look like that.
fn help_for_foreign_syntax(
    previous: Option<(Token, &str)>,
    stuck: &Stuck<'_, Token>,
) -> Option<&'static str> {
    const EQUAL: Token = Token::Relation(Operator::Compare(Comparison::Equal));
    const SLASH: Token = Token::Product(Operator::Divide);
    let is_keyword = |word: &str| KEYWORDS.contains(&&*word.to_ascii_lowercase());
    let typed = stuck.typed;
    Some(match (previous, stuck.found?) {
        (Some((EQUAL, _)), EQUAL) => "compare with a single `=`",
        (Some((Token::Logic(first), _)), Token::Logic(second)) if first == second => "`&` and `|` are single",
        (Some((SLASH, _)), Token::Product(_)) => "a comment is written `\\ like this \\`",
        (_, SLASH | Token::Length) if may_start_statement(stuck) => "a comment is written `\\ like this \\`",
        (Some((Token::Variable, "D")), Token::Number) => "dice are written with a small `d`: `2d6`",
        (Some((Token::Variable, _)), EQUAL) => "assign with a colon: `X: 3`",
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
