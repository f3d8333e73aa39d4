//! The Dice Language: a small typed language for whole mechanics.

pub(crate) mod checker;
mod inputs;
pub(crate) mod operator;
pub(crate) mod token;
mod types;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/dice_language.rs"
);

use std::sync::Arc;

pub(crate) use inputs::Inputs;
pub(crate) use token::{ends_program, is_program, starts_program};
pub(crate) use types::Type;

use self::checker::Checker;
use self::token::Token;
use super::Cleaned;
use super::reading::{Fault, Stop, syntax_error};
use crate::error::{Error, Result, excerpt};
use crate::ir::{Program, Word};
use crate::source::Source;

/// A program whose root prints its value. `inputs` are words such as `life=27`.
pub(crate) fn compile(source: &Arc<Source>, inputs: &[Word]) -> Result<Program> {
    compile_as(source, Inputs::from_words(inputs)?, None)
}

/// Like [`compile`], and refuses a program that returns anything but `expected`.
pub(crate) fn compile_as(source: &Arc<Source>, inputs: Inputs, expected: Option<Type>) -> Result<Program> {
    let cleaned = Cleaned::new(&source.text);
    let tokens = token::read(&cleaned).map_err(|Fault(error, span)| error.at(source, span))?;
    let mut checker = Checker::new(source, inputs);
    let parsed = grammar::ProgramParser::new()
        .parse(&mut checker, tokens.into_iter().map(|(token, span)| (span.start(), token, span.end())));
    let (statements, result) = parsed.map_err(|error| explain(error.into(), source))?;
    checker.finish(statements, result, expected)
}

fn explain(stop: Stop<Token>, source: &Arc<Source>) -> Error {
    let (found, span, expected) = match stop {
        Stop::Refused(error) => return error,
        Stop::Token(token, span, expected) => (Some(token), span, expected),
        Stop::End(span, expected) => (None, span, expected),
    };
    let allows = |name: &str| expected.iter().any(|allowed| allowed.trim_matches('"') == name);
    let here = match found {
        Some(_) => format!("`{}`", excerpt(source.slice(span))),
        None => "the end of the program".to_owned(),
    };
    let missing = |what: &str| syntax_error(format!("{what} should come before {here}"));
    let error = match found {
        _ if allows("number") => missing("a value"),
        _ if allows("switch") => {
            missing("`=` or `switch`").with_help("a statement with a name first assigns: `x = x + 1`")
        }
        _ if expected == ["name"] => syntax_error(format!("a name should stand here, not {here}"))
            .with_help("declare a variable as in `var total: int = 0`"),
        _ if expected == ["\":\""] => missing("`:`"),
        _ if allows("default") => missing("a case or `default:`")
            .with_help("a switch has cases such as `>= 10: 1;`, and ends with `default: 0;`"),
        _ if expected == ["\"while\""] => missing("`while`").with_help("put several statements in `{ … }`"),
        None if !is_program(&source.text) => {
            syntax_error("the program has no `return`").with_help("end it with one, as in `return total`")
        }
        Some(Token::Return) => syntax_error("`return` cannot stand here")
            .with_help("a program has exactly one `return`, last, outside every block, branch and loop"),
        Some(Token::Assign) => syntax_error("`=` cannot stand here").with_help("compare with `==`"),
        Some(Token::While) => {
            syntax_error("this `while` has no `do`").with_help("a loop is written `do { … } while CONDITION`")
        }
        Some(Token::Else) => {
            syntax_error("this `else` has no `if`").with_help("put several statements in `{ … }`")
        }
        _ if allows("var") => syntax_error(format!("{here} cannot stand here")),
        _ if allows(")") => missing("an operator or `)`"),
        _ if allows(":") => missing("an operator or `:`"),
        _ if is_program(&source.text[..span.start()]) => {
            syntax_error(format!("{here} follows the `return`, which has to be last"))
        }
        _ if allows(";") => missing("`;`"),
        _ => syntax_error(format!("{here} cannot stand here")),
    };
    error.at(source, span)
}
