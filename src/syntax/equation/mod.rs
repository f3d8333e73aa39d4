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
use super::reading::{Fault, Stop, syntax_error};
use crate::error::{Code, Error, Result, excerpt};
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
    let place = |Fault(error, span)| error.at(source, span);
    let tokens = token::read(&source.text, span, limits).map_err(place)?;
    if tokens.is_empty() {
        let error = Error::new(Code::EmptyRoll, "`eq` has nothing after it");
        return Err(error.with_help("give it an equation, as in `eq (d6 + d8) + 2`").at(source, span));
    }
    let equation =
        grammar::EquationParser::new().parse(tokens).map_err(|error| explain(error.into(), source))?;
    lower::equation(&equation, span, limits, builder, variable).map_err(place)
}

fn explain(stop: Stop<Token>, source: &Arc<Source>) -> Error {
    let (error, span) = match stop {
        Stop::Refused(error) => return error,
        Stop::End(span, _) => (syntax_error("the equation ends where a number or dice should follow"), span),
        Stop::Token(Token::OpenCurly, span, _) => {
            (syntax_error("a separation group can only stand at the start of an equation"), span)
        }
        Stop::Token(_, span, expected) if matches!(&expected[..], [only] if only == "expansion" || only == "\"}\"") =>
        {
            let error = syntax_error("a separation group holds one expansion, and nothing else");
            (error.with_help("write it as in `{4xd6} + 2`"), span)
        }
        Stop::Token(_, span, expected) => {
            let missing =
                if expected.iter().any(|name| name == "number") { "a number or dice" } else { "an operator" };
            (syntax_error(format!("{missing} should come before `{}`", excerpt(source.slice(span)))), span)
        }
    };
    error.at(source, span)
}
