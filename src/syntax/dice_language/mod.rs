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
use super::reading::{Stuck, for_parser, parse_error, syntax_error};
use crate::error::{Error, Result};
use crate::ir::{Program, Word};
use crate::source::Source;

/// A program whose root prints its value. `inputs` are words such as `life=27`.
pub(crate) fn compile(source: &Arc<Source>, inputs: &[Word]) -> Result<Program> {
    compile_as(source, Inputs::from_words(inputs)?, None)
}

/// Like [`compile`], and refuses a program that returns anything but `expected`.
pub(crate) fn compile_as(source: &Arc<Source>, inputs: Inputs, expected: Option<Type>) -> Result<Program> {
    let cleaned = Cleaned::new(&source.text);
    let tokens = token::read(&cleaned).map_err(|fault| fault.located(source))?;
    let mut checker = Checker::new(source, inputs);
    let parsed = grammar::ProgramParser::new().parse(&mut checker, for_parser(&tokens));
    let (statements, result) =
        parsed.map_err(|error| parse_error(error, source, |stuck| explain(stuck, &source.text)))?;
    checker.finish(statements, result, expected)
}

fn explain(stuck: &Stuck<'_, Token>, program: &str) -> Error {
    let here = stuck.here();
    match stuck.found {
        _ if stuck.allows("number") => stuck.missing("a value"),
        _ if stuck.allows("switch") => {
            stuck.missing("`=` or `switch`").with_help("a statement with a name first assigns: `x = x + 1`")
        }
        _ if stuck.allows_only("name") => syntax_error(format!("a name should stand here, not {here}"))
            .with_help("declare a variable as in `var total: int = 0`"),
        _ if stuck.allows_only(":") => stuck.missing("`:`"),
        _ if stuck.allows("default") => stuck
            .missing("a case or `default:`")
            .with_help("a switch has cases such as `>= 10: 1;`, and ends with `default: 0;`"),
        _ if stuck.allows_only("while") => {
            stuck.missing("`while`").with_help("put several statements in `{ … }`")
        }
        None if !is_program(program) => {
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
        _ if stuck.allows("var") => stuck.misplaced(),
        _ if stuck.allows(")") => stuck.missing("an operator or `)`"),
        _ if stuck.allows(":") => stuck.missing("an operator or `:`"),
        _ if is_program(&program[..stuck.span.start()]) => {
            syntax_error(format!("{here} follows the `return`, which has to be last"))
        }
        _ if stuck.allows(";") => stuck.missing("`;`"),
        _ => stuck.misplaced(),
    }
}
