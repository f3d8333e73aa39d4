//! Equations: the notation of `eq`, with expansions and three kinds of group.

mod lower;
pub(crate) mod token;
pub(crate) mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/equation.rs"
);

use std::sync::Arc;

use self::token::Token;
use super::reading::{Stuck, for_parser, parse_error, syntax_error};
use crate::error::{Code, Error, Result};
use crate::ir::{Builder, NodeId};
use crate::limits::Limits;
use crate::name::Name;
use crate::source::{Source, Span};

/// Lowers the equation at `span` to a node that prints its working. `variable` lowers a `$name`.
pub(crate) fn compile(
    source: &Arc<Source>,
    span: Span,
    limits: Limits,
    builder: &mut Builder,
    variable: &mut dyn FnMut(&mut Builder, Name, Span) -> NodeId,
) -> Result<NodeId> {
    let tokens = token::read(&source.text, span, limits).map_err(|fault| fault.located(source))?;
    if tokens.is_empty() {
        let error = Error::new(Code::EmptyRoll, "`eq` has nothing after it");
        return Err(error.with_help("give it an equation, as in `eq (d6 + d8) + 2`").at(source, span));
    }
    let equation = grammar::EquationParser::new().parse(for_parser(&tokens));
    let equation = equation.map_err(|error| parse_error(error, source, explain))?;
    lower::equation(&equation, span, limits, builder, variable).map_err(|fault| fault.located(source))
}

fn explain(stuck: &Stuck<'_, Token>) -> Error {
    match stuck.found {
        None => syntax_error("the equation ends where a number or dice should follow"),
        Some(Token::OpenCurly) => {
            syntax_error("a separation group can only stand at the start of an equation")
        }
        _ if stuck.allows_only("expansion") || stuck.allows_only("}") => {
            syntax_error("a separation group holds one expansion, and nothing else")
                .with_help("write it as in `{4xd6} + 2`")
        }
        _ if stuck.allows("number") => stuck.missing("a number or dice"),
        _ => stuck.missing("an operator"),
    }
}
